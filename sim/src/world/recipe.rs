//! Changing the scenario of a world that is under way.

use std::sync::Arc;

use flockd_protocol::scenario::Species;
use flockd_protocol::{Problem, Scenario};

use super::World;
use crate::columns::{Flock, NO_RULE};
use crate::model::Model;

impl World {
    /// Goes on under `new`. `recounted` tells which species had their `count` written, if only with the same number.
    /// Gives notes on what shows only later.
    pub(super) fn change_scenario(
        &mut self,
        new: Scenario,
        recounted: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>, Problem> {
        let (old, new) = (self.scenario.clone(), Arc::new(new));
        let alive =
            |name: &String| old.species.keys().position(|known| known == name).map_or(0, |at| self.flocks[at].len());
        let wanted = |(name, species): (&String, &Species)| match old.species.get(name) {
            Some(before) if before.count == species.count && !recounted(name) => alive(name),
            Some(_) => species.count as usize,
            None => species.population() as usize,
        };
        let counts: Vec<usize> = new.species.iter().map(wanted).collect();
        let born = new.species.keys().zip(&counts).map(|(name, count)| count.saturating_sub(alive(name))).sum();
        self.check_room_for(counts.iter().sum(), born)?;
        self.check_props(
            new.food.len().saturating_sub(old.food.len()),
            new.obstacles.len().saturating_sub(old.obstacles.len()),
        )?;

        let mut flocks: Vec<_> = old.species.keys().zip(std::mem::take(&mut self.flocks)).collect();
        let mut carry_over =
            |name| flocks.iter_mut().find(|(known, _)| *known == name).map(|(_, flock)| std::mem::take(flock));
        self.flocks = new.species.keys().map(|name| carry_over(name).unwrap_or_default()).collect();
        (self.scenario, self.model) = (new.clone(), Arc::new(Model::new(&new)));
        self.follow_props(Some(&old));

        let mut notes = Vec::new();
        for (species, (name, now)) in new.species.iter().enumerate() {
            let Some(before) = old.species.get(name) else {
                self.populate(species, now);
                continue;
            };
            let mut flock = std::mem::take(&mut self.flocks[species]);
            self.adapt(&mut flock, before, now, old.world != new.world);
            self.flocks[species] = flock;
            self.resize(species, counts[species]);
            let later = |key| format!("species.{name}.{key} does not change the boids now alive: reset to see it.");
            notes.extend(starting_keys(before, now).map(later));
        }
        self.tidy_visits();
        Ok(notes)
    }

    /// Fits living boids to their changed species and world.
    fn adapt(&self, flock: &mut Flock, before: &Species, now: &Species, reshaped: bool) {
        let (old_rules, rules) = (before.rules(), now.rules());
        if old_rules != rules {
            let places: Vec<_> =
                old_rules.iter().map(|old| rules.iter().position(|rule| rule.name == old.name)).collect();
            for rule in &mut flock.rule {
                *rule = places.get(usize::from(*rule)).copied().flatten().map_or(NO_RULE, |place| place as u8);
            }
        }
        let boids = &mut flock.boids;
        if before.feeding.is_some() != now.feeding.is_some() {
            boids.level.iter_mut().zip(&boids.id).for_each(|(hunger, &id)| *hunger = self.first_hunger(now, id));
        }
        if reshaped {
            boids.x.iter_mut().zip(&mut boids.y).for_each(|(x, y)| [*x, *y] = self.model.space.inside([*x, *y]));
        }
    }
}

/// The changed keys that matter only when a boid is made.
fn starting_keys(before: &Species, now: &Species) -> impl Iterator<Item = &'static str> {
    let feeding = before.feeding.as_ref().zip(now.feeding.as_ref());
    let changed = [
        ("boids", before.boids != now.boids),
        ("start_radius", before.start_radius != now.start_radius),
        ("start_speed", before.start_speed != now.start_speed),
        ("feeding.start", feeding.is_some_and(|(before, now)| before.start != now.start)),
    ];
    changed.into_iter().filter(|(_, changed)| *changed).map(|(key, _)| key)
}
