//! A game's `reward` and `observe`, which are both worked out on the world as a tick has left it.

use flockd_scenario::limits::MAGNITUDE;

use super::scratch::{EVERY_SPECIES, Scratch};
use super::state::World;
use crate::cancel::CancelToken;
use crate::model::program::{Program, Root};
use crate::steer::{Boids, evaluate_each};

/// A value that is undefined counts as 0, and any other is cut to the largest magnitude.
fn bounded(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-MAGNITUDE as f32, MAGNITUDE as f32) + 0.0 }
}

impl World {
    /// Adds the `reward` of each player's boid to their `points`.
    pub(crate) fn add_rewards(&mut self, cancel: &CancelToken) {
        if self.game.players.is_empty() || self.model.species.iter().all(|species| species.reward.is_none()) {
            return;
        }
        self.start_variables();
        let model = self.model.clone();
        for (species, compiled) in model.species.iter().enumerate() {
            let Some(reward) = &compiled.reward else { continue };
            let mut game = std::mem::take(&mut self.game);
            let wanted = (&reward.program, std::slice::from_ref(&reward.root));
            self.evaluate_owned(species, wanted, cancel, &mut |owner, _, values| {
                if let Some(player) = game.player(Some(owner)) {
                    player.totals.points += f64::from(bounded(values[0]));
                }
            });
            self.game = game;
        }
    }

    /// The name of each number that the game's `observe` gives. There are none if it has no such table.
    pub fn observed(&self) -> &[String] {
        let mut names = self.model.species.iter().map(|species| &species.observations.names[..]);
        names.find(|names| !names.is_empty()).unwrap_or_default()
    }

    /// Calls `take` with the species, the index in [`World::boids`] and the observed numbers of each boid that has an
    /// owner. It changes nothing of the state.
    pub fn observe(&mut self, mut take: impl FnMut((usize, usize), &mut dyn Iterator<Item = f32>)) {
        let model = self.model.clone();
        for (species, compiled) in model.species.iter().enumerate().filter(|(_, it)| !it.observations.roots.is_empty())
        {
            let wanted = (&compiled.observations.program, &compiled.observations.roots[..]);
            self.evaluate_owned(species, wanted, &CancelToken::NEVER, &mut |_, slot, values| {
                take((species, slot), &mut values.iter().copied().map(bounded));
            });
        }
    }

    /// Calls `take` with the owner, the slot and the `wanted` values of each boid of a species that has an owner.
    fn evaluate_owned(
        &mut self,
        species: usize,
        wanted: (&Program, &[Root]),
        cancel: &CancelToken,
        take: &mut dyn FnMut(u32, usize, &[f32]),
    ) {
        let mut scratch: Box<Scratch> = self.scratch.take().unwrap_or_default();
        scratch.note_grass(self.grass.as_ref(), self.vectors.0);
        if wanted.0.searches() && !scratch.is_current {
            scratch.index(&self.contents(), EVERY_SPECIES);
            scratch.is_current = true;
        }
        let scene = scratch.scene(&self.model, self.grass.as_ref(), &self.fields, self.context());
        let owners = self.owners(species).unwrap_or_default();
        let is_owned = |slot: usize| owners.get(slot).is_some_and(|&owner| owner != 0.0);
        let take = &mut |slot: usize, values: &[f32]| take(owners[slot] as u32, slot, values);
        evaluate_each(self.vectors.0, &scene, Boids::of(&self.flocks, species), wanted, &is_owned, cancel, take);
        self.scratch = Some(scratch);
    }

    /// Notes that the boids or the scenario have changed between two ticks.
    pub(crate) fn outdate_indexes(&mut self) {
        if let Some(scratch) = &mut self.scratch {
            scratch.is_current = false;
        }
    }
}
