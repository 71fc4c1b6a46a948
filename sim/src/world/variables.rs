//! Starting the variables of new boids, and setting them from outside.

use std::collections::BTreeMap;

use flockd_protocol::Problem;
use flockd_scenario::input::{Fault, Faults, excerpt};
use flockd_scenario::{VariableValue, VariableValues};

use super::scratch::{Scratch, TickContext};
use super::state::World;
use crate::cancel::CancelToken;
use crate::messages as msg;
use crate::steer::{Boids, evaluate_each};

/// The value of a variable from when its boid is made until the command or the step of the tick that made it is done.
pub const UNSTARTED: f32 = f32::NAN;

impl World {
    /// The column of a species' variable, and the number that is given for it.
    pub(crate) fn variable_value(
        &self,
        species: usize,
        name: &str,
        given: &VariableValue,
    ) -> Result<(usize, f32), Fault> {
        let written = &self.scenario.species[&self.model.species[species].name];
        let value = written
            .variable_value(name, given)
            .map_err(|why| Fault::new(format!("variables.{}", excerpt(name)), why))?;
        Ok((written.properties().position(|known| known == name).unwrap_or_default(), value as f32 + 0.0))
    }

    /// The same for several, with every mistake in them.
    pub(crate) fn variable_values(&self, species: usize, given: &VariableValues) -> Result<Vec<(usize, f32)>, Problem> {
        let values = Vec::from_iter(given.iter().map(|(name, value)| self.variable_value(species, name, value)));
        let faults = Vec::from_iter(values.iter().filter_map(|value| value.clone().err()));
        if faults.is_empty() { Ok(values.into_iter().flatten().collect()) } else { Err(Faults::from(faults).into()) }
    }

    pub(crate) fn set_variables(&mut self, id: u32, given: &VariableValues) -> Result<(), Problem> {
        let (species, slot) = self.boid_at(id)?;
        for (column, value) in self.variable_values(species, given)? {
            self.flocks[species].columns[column][slot] = value;
        }
        Ok(())
    }

    /// Each variable has a value for each of the `ids`, or one for all.
    pub(crate) fn set_variables_of_many(
        &mut self,
        ids: &[u32],
        given: &BTreeMap<String, Vec<VariableValue>>,
    ) -> Result<(), Problem> {
        if let Some((name, values)) = given.iter().find(|(_, values)| values.len() != 1 && values.len() != ids.len()) {
            let message = msg::wrong_value_count(values.len(), ids.len());
            return Err(Fault::new(format!("variables.{}", excerpt(name)), message).into());
        }
        let mut changes = Vec::new();
        for (nth, (species, slot)) in self.boids_at(ids.iter().copied())?.into_iter().enumerate() {
            for (name, values) in given {
                changes.push((species, slot, self.variable_value(species, name, &values[nth.min(values.len() - 1)])?));
            }
        }
        for (species, slot, (column, value)) in changes {
            self.flocks[species].columns[column][slot] = value;
        }
        Ok(())
    }

    fn has_variables_to_start(&self) -> bool {
        self.flocks.iter().zip(&self.model.species).any(|(flock, it)| flock.has_newcomers && !it.variables.is_empty())
    }

    /// Gives each variable that is [`UNSTARTED`] its `start`, between ticks.
    pub(crate) fn start_variables(&mut self) {
        if self.has_variables_to_start() {
            let mut scratch = Scratch::default();
            scratch.note_grass(self.grass.as_ref(), self.vectors.0);
            self.start_variables_in(&mut scratch, self.context());
        }
    }

    /// The same, in a step of a tick.
    pub(crate) fn start_variables_in(&mut self, scratch: &mut Scratch, context: TickContext) {
        if !self.has_variables_to_start() {
            return;
        }
        let model = self.model.clone();
        scratch.unstarted.resize_with(model.species.len(), Vec::new);
        // No search may come across a NaN, so those of every species are replaced before any variable starts.
        for ((flock, compiled), unstarted) in self.flocks.iter_mut().zip(&model.species).zip(&mut scratch.unstarted) {
            unstarted.clear();
            if !std::mem::take(&mut flock.has_newcomers) || compiled.variables.is_empty() {
                continue;
            }
            unstarted.resize(flock.len(), 0);
            for (nth, variable) in compiled.variables.iter().enumerate() {
                let meanwhile = variable.domain.fitted(0.0) as f32;
                for (bits, value) in unstarted.iter_mut().zip(&mut flock.columns[variable.column]) {
                    *bits |= u16::from(value.is_nan()) << nth;
                    *value = if value.is_nan() { meanwhile } else { *value };
                }
            }
        }
        for (species, compiled) in model.species.iter().enumerate() {
            if !scratch.unstarted[species].is_empty() {
                compiled.start_order.iter().for_each(|&nth| self.start_variable(species, nth, scratch, context));
            }
        }
    }

    fn start_variable(&mut self, species: usize, nth: usize, scratch: &mut Scratch, context: TickContext) {
        let variable = &self.model.species[species].variables[nth];
        if variable.start.program.searches() {
            scratch.index(&self.contents(), variable.start.program.species_searched(species));
        }
        let mut starts = std::mem::take(&mut scratch.starts);
        starts.resize(self.flocks[species].len(), 0.0);
        let is_new = |slot: usize| scratch.unstarted[species][slot] & 1 << nth != 0;
        let scene = scratch.scene(&self.model, self.grass.as_ref(), &self.fields, context);
        let wanted = (&variable.start.program, std::slice::from_ref(&variable.start.root));
        let (boids, take) =
            (Boids::of(&self.flocks, species), &mut |slot: usize, start: &[f32]| starts[slot] = start[0]);
        evaluate_each(self.vectors.0, &scene, boids, wanted, &is_new, &CancelToken::NEVER, take);
        let flock = &mut self.flocks[species];
        let limits_speed = self.model.species[species].max_speed.column == Some(variable.column);
        for slot in (0..flock.len()).filter(|&slot| is_new(slot)) {
            flock.columns[variable.column][slot] = starts[slot];
            let (vx, vy) = (&mut flock.boids.vx[slot], &mut flock.boids.vy[slot]);
            let speed = (*vx * *vx + *vy * *vy).sqrt();
            if limits_speed && speed > starts[slot] {
                (*vx, *vy) = (*vx * (starts[slot] / speed) + 0.0, *vy * (starts[slot] / speed) + 0.0);
            }
        }
        scratch.starts = starts;
    }
}
