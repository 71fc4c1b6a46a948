//! Changing the scenario of a world that is under way.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_scenario::columns::Column;
use flockd_scenario::message::Message;
use flockd_scenario::{Checks, Scenario, Species, is_same, limits};

use super::entries::outdated;
use super::flock::{Flock, NO_RULE};
use super::state::World;
use crate::model::Model;
use crate::{messages as msg, model};

/// What has changed a scenario.
enum Source {
    Edit,
    /// They change only numbers.
    Formulas,
}

impl World {
    /// Goes on under `new` and its formulas. `recounted` tells which species had their `count` written, if only with
    /// the same number. Returns notes on what shows only later.
    pub(crate) fn edit(
        &mut self,
        checks: Checks,
        new: Scenario,
        recounted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Message>, Problem> {
        let mut formulas = self.formulas_of(&new);
        let new = formulas.applied(&new, self.tick).unwrap_or(new);
        formulas.mark_applied(self.tick);
        if checks == Checks::All && formulas.are_timed() {
            self.check_room_ahead(&new, &formulas)?;
        }
        let notes = self.change_scenario(new, Source::Edit, recounted)?;
        self.formulas = formulas;
        Ok(notes)
    }

    /// Sets what the formulas come to at this tick.
    pub(crate) fn follow_formulas(&mut self) {
        let Some(new) = self.formulas.applied(&self.scenario, self.tick) else { return };
        // A server's cap is no part of the state, so it must not decide this. Only a world that is full refuses.
        let capacity = std::mem::replace(&mut self.capacity, limits::BOIDS as usize);
        if self.change_scenario(new, Source::Formulas, |_| false).is_ok() {
            self.formulas.mark_applied(self.tick);
        }
        self.capacity = capacity;
    }

    /// The living boids of the species that has this name, if there is one.
    pub fn alive(&self, name: &str) -> usize {
        self.scenario.species.keys().position(|known| known == name).map_or(0, |at| self.flocks[at].len())
    }

    /// The boids that each species of `new` has once the world goes on under that.
    pub(crate) fn counts_under(&self, new: &Scenario, recounted: impl Fn(&str) -> bool) -> Vec<usize> {
        let old = &self.scenario.species;
        let wanted = |(name, species): (&String, &Species)| match old.keys().position(|known| known == name) {
            Some(at) if old[name].count == species.count && !recounted(name) => self.flocks[at].len(),
            Some(at) => species.count as usize + self.uncounted(at),
            None => species.population() as usize,
        };
        new.species.iter().map(wanted).collect()
    }

    /// Carries over to the food, obstacles and walls what has changed in the scenario since `old`.
    pub(crate) fn follow_lists(&mut self, old: &Scenario) {
        let new = self.scenario.clone();
        let reshaped = old.world != new.world;
        if reshaped || !is_same(&old.obstacles, &new.obstacles) {
            self.follow_obstacles(&old.obstacles);
        }
        if reshaped || !is_same(&old.food, &new.food) {
            self.follow_food(&old.food);
        }
        if reshaped || !is_same(&old.walls, &new.walls) {
            self.follow_walls(&old.walls);
        }
    }

    fn change_scenario(
        &mut self,
        new: Scenario,
        source: Source,
        recounted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Message>, Problem> {
        let (old, new) = (self.scenario.clone(), Arc::new(new));
        let counts = self.counts_under(&new, &recounted);
        let born = new.species.keys().zip(&counts).map(|(name, count)| count.saturating_sub(self.alive(name))).sum();
        let model = Model::new(&new, |name| self.is_steerable(name));
        self.check_room_for(
            model.species.iter().zip(&counts).map(|(species, &count)| species.most(count)).sum(),
            born,
        )?;
        self.check_props(
            new.food.len().saturating_sub(old.food.len()),
            new.obstacles.len().saturating_sub(old.obstacles.len()),
        )?;
        if !is_same(&old.walls, &new.walls) {
            self.check_listed_walls(&new.walls)?;
        }

        self.outdate_indexes();
        let mut flocks: Vec<_> = old.species.keys().zip(std::mem::take(&mut self.flocks)).collect();
        let mut carry_over =
            |name: String| flocks.iter_mut().find(|(known, _)| **known == name).map(|(_, flock)| std::mem::take(flock));
        let flock =
            |species: &model::Species| carry_over(species.name.clone()).unwrap_or(Flock::new(species.columns.len()));
        self.flocks = model.species.iter().map(flock).collect();
        self.scenario = new.clone();
        let old_model = std::mem::replace(&mut self.model, Arc::new(model));
        self.follow_lists(&old);
        if old.world != new.world || old.grass != new.grass {
            self.follow_grass();
        }
        let mut notes = self.follow_fields(&old, &old_model);
        let broken = self.broken_entries();
        self.follow_play();
        match source {
            Source::Edit => self.compile_players(),
            Source::Formulas => self.compile_players_that(outdated((&old, &old_model), (&new, &self.model))),
        }
        notes.extend(Some(self.broken_entries()).filter(|&now| now > broken).map(msg::entries_no_longer_fit));

        for (species, (name, now)) in new.species.iter().enumerate() {
            let Some(before) = old.species.get(name) else {
                self.populate(species, now);
                continue;
            };
            let mut flock = std::mem::take(&mut self.flocks[species]);
            self.adapt(&mut flock, before, now, old.world != new.world);
            keep_states(&mut flock, before, now);
            let was = old_model.species.iter().find(|it| it.name == *name);
            self.adapt_columns(&mut flock, was.map_or(&[], |it| &it.columns), species);
            if before.count != now.count || recounted(name) {
                flock.added = 0;
            }
            self.flocks[species] = flock;
            self.resize(species, counts[species]);
            let later = |key| msg::shows_after_reset(name, &key);
            notes.extend(starting_keys(before, now).map(later));
        }
        if old.grass.as_ref().zip(new.grass.as_ref()).is_some_and(|(old, new)| old.start != new.start) {
            notes.push(msg::grass_shows_after_reset());
        }
        self.prune_visits();
        self.start_variables();
        Ok(notes)
    }

    /// Gives living boids the columns that their species has now, in place of those that it had `before`.
    fn adapt_columns(&self, flock: &mut Flock, before: &[Column], species: usize) {
        let compiled = &self.model.species[species];
        let mut old = std::mem::take(&mut flock.columns);
        for (nth, column) in compiled.columns.iter().enumerate() {
            let first = |&id| self.initial_value(species, nth, id);
            let mut values = match before.iter().position(|it| it == column) {
                Some(place) => std::mem::take(&mut old[place]),
                None => flock.boids.id.iter().map(first).collect(),
            };
            let [low, high] = compiled.ranges[nth];
            match column {
                // The world may have shrunk.
                Column::GoalX => clamp(&mut values, low, self.model.space.size[0].next_down()),
                Column::GoalY => clamp(&mut values, low, self.model.space.size[1].next_down()),
                // It has no bounds, and a placed boid's -0 keeps its bits.
                Column::Energy => {}
                Column::Variable(_) => {
                    let domain = compiled.variables[nth - compiled.traits.len()].domain;
                    let misfits =
                        |value: &&mut f32| **value < low || **value > high || domain.is_whole && value.fract() > 0.0;
                    values
                        .iter_mut()
                        .filter(misfits)
                        .for_each(|value| *value = domain.fitted((*value).into()) as f32 + 0.0);
                    flock.has_newcomers |= !before.contains(column);
                }
                _ => clamp(&mut values, low, high),
            }
            flock.columns.push(values);
        }
    }

    /// Fits living boids to their changed species and world.
    fn adapt(&self, flock: &mut Flock, before: &Species, now: &Species, reshaped: bool) {
        let old_rules = before.rules();
        let rules = now.rules();
        if old_rules != rules {
            let places: Vec<_> =
                old_rules.iter().map(|old| rules.iter().position(|rule| rule.name == old.name)).collect();
            for rule in &mut flock.rule {
                *rule = places.get(usize::from(*rule)).copied().flatten().map_or(NO_RULE, |place| place as u8);
            }
        }
        let boids = &mut flock.boids;
        if reshaped {
            boids.x.iter_mut().zip(&mut boids.y).for_each(|(x, y)| [*x, *y] = self.model.space.inside([*x, *y]));
        }
    }
}

/// Where a variable's states have changed places, keeps each boid in the state of the same name.
fn keep_states(flock: &mut Flock, before: &Species, now: &Species) {
    for (values, (name, was)) in flock.columns.iter_mut().skip(before.traits.len()).zip(&before.variables) {
        let Some(states) = now.variables.get(name).map(|it| &it.states).filter(|states| **states != was.states) else {
            continue;
        };
        for value in values {
            let place = was.states.get(*value as usize).and_then(|old| states.iter().position(|state| state == old));
            *value = place.map_or(*value, |place| place as f32);
        }
    }
}

fn clamp(values: &mut [f32], low: f32, high: f32) {
    values.iter_mut().for_each(|value| *value = value.clamp(low, high) + 0.0);
}

/// The changed keys that matter only when a boid is made.
fn starting_keys(before: &Species, now: &Species) -> impl Iterator<Item = String> {
    let feeding = before.feeding.as_ref().zip(now.feeding.as_ref());
    let changed = [
        ("boids", !is_same(&before.boids, &now.boids)),
        ("start_radius", before.start_radius != now.start_radius),
        ("start_area", before.start_area != now.start_area),
        ("start_speed", before.start_speed != now.start_speed),
        ("feeding.start", feeding.is_some_and(|(before, now)| before.start != now.start)),
    ];
    let traits =
        now.traits.iter().filter(|(name, it)| before.traits.get(*name).is_some_and(|was| was.start != it.start));
    let keys = changed.into_iter().filter(|(_, changed)| *changed).map(|(key, _)| key.into());
    let variables =
        now.variables.iter().filter(|(name, it)| before.variables.get(*name).is_some_and(|was| was.start != it.start));
    let keys = keys.chain(traits.map(|(name, _)| format!("traits.{name}.start")));
    keys.chain(variables.map(|(name, _)| format!("variables.{name}.start")))
}
