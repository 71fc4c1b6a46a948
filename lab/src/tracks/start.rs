//! Making a table, or a saved state, the boids that a scenario starts with.

use std::collections::{BTreeMap, BTreeSet};

use flockd_protocol::TICKS_PER_SECOND;
use flockd_protocol::state::State;
use flockd_scenario::columns::Column;
use flockd_scenario::input::{excerpt, suggest};
use flockd_scenario::message::Message;
use flockd_scenario::{PlacedBoid, Scenario};

use super::assemble::Tracks;
use super::options::Options;
use super::read::File;
use super::remark::Remark;
use crate::messages as msg;
use flockd_scenario::VariableValue;

struct Animal {
    species: Option<String>,
    position: [f64; 2],
    velocity: [f64; 2],
    /// Whether that is a direction alone.
    lacks_speed: bool,
    energy: Option<f64>,
    /// Its traits and variables.
    properties: BTreeMap<String, f64>,
}

/// The animals of a file.
pub struct Start {
    animals: Vec<Animal>,
    /// What the reader should know about how they were read and placed.
    pub notes: Vec<Remark>,
}

impl Start {
    /// Takes out of a scenario all that gives it boids: their counts and places, the formulas that set those, and the
    /// parameters that only those formulas used.
    pub fn clear(scenario: &mut Scenario) {
        let written = scenario.clone();
        let key_of =
            |path: &str| written.usual_spelling(path).strip_prefix("species.")?.split('.').nth(1).map(String::from);
        scenario.formulas.retain(|path, _| !matches!(key_of(path).as_deref(), Some("count" | "boids")));
        scenario.sliders.retain(|slider| key_of(&slider.path).as_deref() != Some("boids"));
        for species in scenario.species.values_mut() {
            (species.count, species.boids) = (0, Default::default());
        }
        // The one warning about a parameter is that nothing uses it.
        let unused = |scenario: &Scenario| {
            let warnings = scenario.warnings();
            BTreeSet::from_iter(
                warnings.list().iter().filter_map(|it| it.path.strip_prefix("parameters.").map(String::from)),
            )
        };
        let unused_before = unused(&written);
        while let Some(name) =
            unused(scenario).difference(&unused_before).find(|name| scenario.parameters.contains_key(*name))
        {
            let is_its = |path: &str| written.usual_spelling(path).strip_prefix("parameters.") == Some(name);
            scenario.parameters.remove(name);
            scenario.formulas.retain(|path, _| !is_its(path));
            scenario.sliders.retain(|slider| !is_its(&slider.path));
        }
    }

    /// Reads a state, or the first time of a table with those traits and variables that the `scenario` has.
    pub fn read(file: File, options: &Options, scenario: &Scenario) -> Result<Self, Remark> {
        let mut start = Self { animals: Vec::new(), notes: Vec::new() };
        let head = File { bytes: &file.bytes[..file.bytes.len().min(1024)], ..file };
        if head.text().is_ok_and(|text| text.trim_start().starts_with('{')) {
            start.read_state(&file.text()?)?;
        } else {
            start.read_table(file, options, scenario)?;
        }
        Ok(start)
    }

    fn read_state(&mut self, text: &str) -> Result<(), Message> {
        let state: State = serde_json::from_str(text).map_err(|error| msg::not_a_state(&error))?;
        self.animals.extend(state.boids.into_iter().map(|boid| {
            Animal {
                species: Some(boid.species),
                position: [boid.x, boid.y].map(f64::from),
                velocity: [boid.vx, boid.vy].map(f64::from),
                lacks_speed: false,
                energy: boid.columns.get(&Column::Energy).map(f64::from),
                properties: boid
                    .columns
                    .0
                    .iter()
                    .filter_map(|(column, value)| Some((column.property()?.into(), (*value).into())))
                    .collect(),
            }
        }));
        Ok(())
    }

    fn read_table(&mut self, file: File, options: &Options, scenario: &Scenario) -> Result<(), Remark> {
        let columns = scenario.species.values().flat_map(|species| {
            species.properties().filter_map(|name| Some((name, Column::of_property(species, name)?.name())))
        });
        let columns = BTreeSet::from_iter(columns);
        let mut further = vec![["hunger", "energy"].map(String::from)];
        further.extend(columns.iter().map(|(name, heading)| [heading.clone(), (*name).into()]));
        // Only the first step of each animal is used, so nobody is asked about edges that are crossed later.
        let wrap = options.wrap.clone().or(Some("none".into()));
        let tracks = Tracks::with_further(&[file], &Options { wrap, ..options.clone() }, &further)?;
        let mut first = Vec::from_iter(tracks.moments().next().into_iter().flatten());
        first.sort_by_key(|row| row.nth);
        self.notes.clone_from(&tracks.notes);
        if tracks.has_depth {
            self.notes.push(msg::z_left_out().into());
        }
        if first.len() < tracks.rows.len() {
            self.notes.push(msg::first_time_taken(first[0].time).into());
            if tracks.frame_rate.is_none() {
                let unit = tracks.time_unit().unwrap_or("unit of its times");
                self.notes.push(msg::frame_taken_as_tick(unit).into());
            }
        }
        let per_tick =
            tracks.frame_rate.filter(|_| !tracks.lacks_speed).map_or(1.0, |rate| rate / f64::from(TICKS_PER_SECOND));
        self.animals.extend(first.into_iter().map(|row| {
            let mut values = tracks.further.iter().map(|column| *column.get(row.nth as usize)?);
            let ([x, y, _], [vx, vy, _]) = (row.position, row.velocity.unwrap_or_default());
            Animal {
                species: Some(tracks.species[row.species as usize].clone()).filter(|name| !name.is_empty()),
                position: [x, y],
                velocity: [vx * per_tick, vy * per_tick],
                lacks_speed: tracks.lacks_speed,
                energy: values.next().flatten(),
                properties: columns
                    .iter()
                    .zip(values)
                    .filter_map(|((name, _), value)| Some(((*name).into(), value?)))
                    .collect(),
            }
        }));
        Ok(())
    }

    /// Multiplies all lengths, and moves the middle of the animals to the middle of the world.
    pub fn scale(&mut self, factor: f64, scenario: &Scenario) {
        for (axis, side) in [scenario.world.width, scenario.world.height].into_iter().enumerate() {
            let positions = || self.animals.iter().map(|animal| animal.position[axis]);
            let middle =
                positions().fold(f64::INFINITY, f64::min).midpoint(positions().fold(f64::NEG_INFINITY, f64::max));
            for animal in &mut self.animals {
                animal.position[axis] = side / 2.0 + (animal.position[axis] - middle) * factor;
                animal.velocity[axis] *= if animal.lacks_speed { 1.0 } else { factor };
            }
        }
    }

    /// Places the animals in a scenario, at `most` so many of a species. One whose `count` is higher gets the rest at
    /// random.
    pub fn place(&self, mut scenario: Scenario, most: usize) -> Result<Scenario, Message> {
        let (width, height) = (scenario.world.width, scenario.world.height);
        for animal in &self.animals {
            let Animal { position: [x, y], velocity: [vx, vy], .. } = *animal;
            if !((0.0..=width).contains(&x) && (0.0..=height).contains(&y)) {
                return Err(msg::animal_outside_world(x, y, width, height));
            }
            let name = species_of(animal, &scenario)?;
            let species = scenario.species.get_mut(&name).expect("it was found among them");
            if species.boids.len() == most {
                return Err(msg::too_many_animals(&name, most));
            }

            let speed = if animal.lacks_speed { species.min_speed.midpoint(species.max_speed) } else { 1.0 };
            let energy = animal.energy.filter(|_| species.feeding.is_some());
            let (traits, variables) = Default::default();
            let mut boid = PlacedBoid { x, y, vx: vx * speed, vy: vy * speed, energy, traits, variables };
            for (name, &value) in &animal.properties {
                let Some(column) = Column::of_property(species, name) else { continue };
                // The engine has 32 bits, so a value that it wrote may lie just outside of the range.
                let [low, high] = column.range(species);
                let value =
                    Some(value.clamp(low, high)).filter(|&nearest| nearest as f32 == value as f32).unwrap_or(value);
                match column {
                    Column::Variable(_) => _ = boid.variables.insert(name.clone(), VariableValue::Number(value)),
                    _ => _ = boid.traits.insert(name.clone(), value),
                }
            }
            std::sync::Arc::make_mut(&mut species.boids).push(boid);
            species.count = species.population();
        }
        scenario.check().map_err(Message::verbatim)?;
        Ok(scenario)
    }
}

/// The species that an animal names, in any case. With none, it is the only one, or the only one that does not hunt.
fn species_of(animal: &Animal, scenario: &Scenario) -> Result<String, Message> {
    let all = &scenario.species;
    let fitting = all.iter().filter(|(name, species)| match &animal.species {
        Some(named) if all.contains_key(named) => named == *name,
        Some(named) => named.to_lowercase() == name.to_lowercase(),
        None => all.len() == 1 || !species.predator && species.catching.is_none(),
    });
    match (&Vec::from_iter(fitting)[..], &animal.species) {
        ([(only, _)], _) => Ok(only.to_string()),
        (_, Some(named)) => Err(msg::animal_species_unknown(excerpt(named), suggest(named, all.keys()))),
        (_, None) => {
            let names = Vec::from_iter(all.keys().map(String::as_str)).join(", ");
            Err(msg::species_column_missing(&names))
        }
    }
}
