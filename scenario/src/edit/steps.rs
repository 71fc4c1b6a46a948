//! Changes that take several edits of a scenario together, as one step of building a world.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Checks;
use super::relations::Relation;
use crate::input::{Fault, Faults, excerpt, suggest};
use crate::{SPECIES_COLORS, Scenario, Species, messages as msg, name_fault};

/// One step of building a world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Edit {
    /// Adds a species that flocks with its own kind. Spaces in its name become `_`.
    AddSpecies { name: String },
    /// Gives a species another name, also wherever the scenario names it. Its boids start afresh.
    RenameSpecies { species: String, name: String },
    /// Makes a species hunt, flee, flock with or eat `other`, or stops that.
    Relate { species: String, relation: Relation, other: String, on: bool },
    /// Removes what is at a path, such as `species.hawks` or `grass`, and all that cannot do without it.
    Remove {
        #[schemars(length(max = 300))]
        path: String,
    },
}

/// What an [`Edit`] comes to.
#[derive(Debug)]
pub struct Edited {
    /// The scenario after it.
    pub scenario: Scenario,
    /// The paths of what a removal took with it.
    pub removed: Vec<String>,
}

impl Scenario {
    /// This scenario after one step of building.
    pub fn after(&self, edit: &Edit) -> Result<Edited, Faults> {
        let draft = match edit {
            Edit::Remove { path } => return self.without(std::slice::from_ref(path)),
            Edit::AddSpecies { name } => {
                let mut draft = self.clone();
                draft.species.insert(self.new_species_name(name)?, self.new_species());
                draft
            }
            Edit::RenameSpecies { species, name } if *species == underscored(name) => self.clone(),
            Edit::RenameSpecies { species, name } => {
                self.check_species("species", species)?;
                self.with_species_renamed(species, &self.new_species_name(name)?)?
            }
            Edit::Relate { species, relation, other, on } => {
                self.check_species("species", species)?;
                self.with_relation(species, *relation, other, *on)?
            }
        };
        Ok(Edited { scenario: self.replace_with(Checks::All, draft.to_value())?, removed: Vec::new() })
    }

    pub(super) fn check_species(&self, field: &str, name: &str) -> Result<(), Fault> {
        let unknown = || Fault::new(field, msg::unknown_species(excerpt(name), suggest(name, self.species.keys())));
        self.species.get(name).map(drop).ok_or_else(unknown)
    }

    fn new_species_name(&self, typed: &str) -> Result<String, Fault> {
        let name = underscored(typed);
        let taken = || self.subject(&name).map(|_| msg::species_name_taken(&name));
        match name_fault(&Vec::from_iter(typed.split_whitespace()).join(" "), true).or_else(taken) {
            Some(message) => Err(Fault::new("name", message)),
            None => Ok(name),
        }
    }

    /// The first is a flock. A later one is likely to hunt, so it is few, larger and a little faster.
    fn new_species(&self) -> Species {
        let flock = self.species.values().max_by_key(|species| species.population());
        let (count, size, speed, force) = match flock {
            None => (120, 12.0, 3.0, 0.15),
            Some(flock) => (6, (1.5 * flock.size).min(100.0), (1.25 * flock.max_speed).clamp(1.0, 20.0), 0.2),
        };
        // An automatic color would change whenever a species came before it in the alphabet.
        let uses = |color: &String| self.species.values().filter(|it| it.color.as_ref() == Some(color)).count();
        let color = SPECIES_COLORS.iter().map(|rgb| format!("#{rgb:06x}")).min_by_key(uses);
        let behaviors = json!({
            "separation": { "kind": "separation", "radius": 20, "weight": 1.5 },
            "alignment": { "kind": "alignment" },
            "cohesion": { "kind": "cohesion" },
            "avoid_obstacles": { "kind": "avoid_obstacles", "weight": 3 },
        });
        let species = json!({
            "count": count, "size": size, "trail": 10, "min_speed": speed / 2.0, "max_speed": speed,
            "max_force": force, "noise": 6, "sight": 90, "color": color, "behaviors": behaviors,
        });
        serde_json::from_value(species).expect("these are a species' keys")
    }
}

fn underscored(name: &str) -> String {
    Vec::from_iter(name.split_whitespace()).join("_")
}
