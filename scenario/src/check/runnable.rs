//! What the engine needs of a scenario: numbers and counts within their ranges, and references that lead somewhere.
//!
//! Stored scenarios are held to this and to nothing else. Whatever a release has accepted must pass it forever.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::edit::draft::Draft;
use crate::input::{Fault, Faults, Schema, join};
use crate::language::{Missing, Mistake, Resolved, Subject};
use crate::{Field, Scenario, Species, limits, messages as msg};

impl Scenario {
    /// Whatever would keep the engine from running it.
    pub(crate) fn engine_faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        check_ranges(Schema::of::<Self>(), &Draft::of(self, |_| false).value, &String::new, &mut faults);
        let segments: usize = self.walls.iter().map(|wall| wall.points.len().saturating_sub(1)).sum();
        if segments > limits::WALL_SEGMENTS || self.walls.iter().any(|wall| wall.points.len() < 2) {
            faults.push(Fault::new("walls", msg::unusable_walls()));
        }
        if self.most_boids() > limits::BOIDS.into() {
            faults.push(Fault::new("species", msg::over_world_capacity()));
        }
        let is_usable = |(name, field): (&String, &Field)| {
            let compiles = |(key, it)| !self.read_of_field(name, key, it).mistakes.iter().any(is_fatal);
            (field.cell.is_some() || field.formula.is_some())
                && name.chars().count() <= limits::NAME_LENGTH
                && field.expressions().all(compiles)
        };
        if self.cells() > limits::FIELD_CELLS || !self.fields.iter().all(is_usable) {
            faults.push(Fault::new("fields", msg::unusable_fields()));
        }
        for (name, species) in &self.species {
            let path = join("species", name);
            if !has_boids_in_range(species) {
                faults.push(Fault::new(&path, msg::placed_boid_out_of_range()));
            }
            let is_played = self.play.as_ref().is_some_and(|play| play.species.contains(name));
            if !self.resolves_references_of(species) || is_played && !compile(self.read_for_players(species)) {
                faults.push(Fault::new(&path, msg::dangling_reference()));
            }
            // The state repeats these names for every boid.
            let rules = species.rules.iter().flatten().map(|rule| &rule.name);
            let names =
                rules.chain(species.traits.keys()).chain(species.variables.keys()).chain(species.metrics.keys());
            if names.chain([name]).any(|name| name.chars().count() > limits::NAME_LENGTH) {
                faults.push(Fault::new(&path, msg::name_too_long()));
            }
        }
        faults
    }

    pub(crate) fn if_runnable(self) -> Result<Self, Faults> {
        let faults = self.engine_faults();
        if faults.is_empty() { Ok(self) } else { Err(faults.into()) }
    }

    fn resolves_references_of(&self, species: &Species) -> bool {
        let is_target = |name: &str| self.subject(name).is_some();
        let are_boids = |name: &String| matches!(self.subject(name), Some(Subject::Boids(_)));
        let behaviors = species.behaviors.values();
        compile(self.read_all(species))
            && species.variables.keys().all(|name| !species.traits.contains_key(name))
            && species.catching.iter().all(|catching| are_boids(&catching.target))
            && behaviors.clone().filter_map(|behavior| behavior.target()).all(is_target)
            && behaviors.filter_map(|behavior| behavior.flocking()?.with.as_ref()).flatten().all(are_boids)
    }
}

/// Whether the expressions of one species can be compiled together.
fn compile<T>(mut expressions: impl Iterator<Item = (T, Resolved)>) -> bool {
    let mut totals = BTreeSet::new();
    let are_sound = expressions.all(|(_, mut resolved)| {
        totals.append(&mut resolved.totals);
        !resolved.mistakes.iter().any(is_fatal)
    });
    are_sound && totals.len() <= limits::TOTALS_OF_SPECIES
}

/// A name that stands for nothing counts as 0. A species, a function or a size that the engine cannot have does not.
fn is_fatal(mistake: &Mistake) -> bool {
    matches!(mistake.missing, None | Some(Missing::Subject(_) | Missing::Function(_)))
}

/// Checks each number and count in `value` against its schema.
fn check_ranges(schema: Schema, value: &Value, path: &dyn Fn() -> String, faults: &mut Vec<Fault>) {
    let schema = schema.narrowed(value);
    let mut check_count = |count: usize, keyword: &str| {
        if let Some(limit) = schema.0[keyword].as_u64().filter(|&limit| count as u64 > limit) {
            faults.push(Fault::new(path(), msg::over_count_limit(limit)));
        }
    };
    match value {
        Value::Object(table) => {
            check_count(table.len(), "maxProperties");
            for (key, entry) in table {
                if let Some(child) = schema.child(&Value::Null, key) {
                    check_ranges(child, entry, &|| join(&path(), key), faults);
                }
            }
        }
        Value::Array(items) => {
            check_count(items.len(), "maxItems");
            for (index, item) in items.iter().enumerate() {
                check_ranges(Schema(&schema.0["items"]), item, &|| join(&path(), &index.to_string()), faults);
            }
        }
        // JSON has null for a number that is not finite.
        Value::Number(_) | Value::Null => {
            let range = schema.range();
            if value.as_f64().is_none_or(|number| !range.contains(&number)) {
                let (low, high) = range.into_inner();
                faults.push(Fault::new(path(), msg::out_of_range(low, high)));
            }
        }
        Value::Bool(_) | Value::String(_) => {}
    }
}

fn has_boids_in_range(species: &Species) -> bool {
    species.boids.iter().all(|boid| {
        let numbers =
            [boid.x, boid.y, boid.vx, boid.vy].into_iter().chain(boid.energy).chain(boid.traits.values().copied());
        numbers.into_iter().all(|number| number.abs() <= limits::MAGNITUDE)
    })
}
