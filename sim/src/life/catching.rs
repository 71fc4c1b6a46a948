//! Step 4 of a tick: hunters attack their targets.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_scenario::columns::Column;

use super::CHANCE;
use crate::cancel::CancelToken;
use crate::math::random::Purpose;
use crate::model::program::Expression;
use crate::model::{Catching, Prey};
use crate::steer::{Block, Boids, Evaluator, Scene, SensorCache};
use crate::world::scratch::{Attack, BoidSlot, EVERY_SPECIES, Scratch, TickContext};
use crate::world::{Site, World};

impl World {
    pub(crate) fn catch(&mut self, scratch: &mut Scratch, context: TickContext, cancel: &CancelToken) {
        let mut attacks = std::mem::take(&mut scratch.attacks);
        attacks.clear();
        for (species, compiled) in self.model.species.iter().enumerate() {
            let Some(catching) = &compiled.catching else { continue };
            let flock = &self.flocks[species];
            let rests = compiled.column(&Column::Rest).map(|column| &flock.columns[column]);
            attacks.reserve(flock.len());
            for prey in &catching.prey {
                scratch.chosen[prey.species].clear();
                scratch.chosen[prey.species].reserve(attacks.capacity());
            }
            let hunters = (0..flock.len()).take_while(|_| !cancel.is_canceled());
            let rested = hunters.filter(|&slot| rests.is_none_or(|rests| rests[slot] == 0.0));
            attacks
                .extend(rested.filter_map(|slot| self.reached(BoidSlot { species, slot }, catching, scratch, context)));
        }
        let mut successes = attacks.iter().filter_map(|attack| self.prey(attack)?.success.as_ref());
        if successes.any(|success| success.program.searches()) {
            scratch.index(&self.contents(), EVERY_SPECIES);
        }
        let scene = scratch.scene(&self.model, self.grass.as_ref(), &self.fields, context);
        let draws = context.rng.draws(Purpose::Attack, 0);
        for attack in attacks.iter_mut().take_while(|_| !cancel.is_canceled()) {
            let chance = self.success(&scene, attack);
            attack.missed = chance < 1.0 && draws.uniform(attack.hunter) >= chance;
        }
        self.rest(&attacks);
        attacks.retain(|attack| !attack.missed);
        attacks.sort_unstable();
        attacks.dedup_by_key(|catch| catch.victim);
        if !attacks.is_empty() {
            self.resolve_catches(&attacks, &mut scratch.chosen);
        }
        scratch.attacks = attacks;
    }

    /// The nearest target within reach of one hunter and behind nothing solid, now that all have moved.
    ///
    /// The targets are still in the order of their index, and none has moved farther than its species' stride, so
    /// widening the search by that much saves sorting them again.
    fn reached(
        &self,
        hunter_at: BoidSlot,
        catching: &Catching,
        scratch: &Scratch,
        context: TickContext,
    ) -> Option<Attack> {
        let hunters = &self.flocks[hunter_at.species].boids;
        let hunter = hunters.id[hunter_at.slot];
        let point = hunters.position(hunter_at.slot);
        let TickContext { ties, arithmetic, .. } = context;
        let rank = if arithmetic.draws_ties { context.rng.draws(Purpose::Contest, 0).bits(hunter) } else { hunter };
        let is_shielded = |offset| match arithmetic.fences_reach {
            true => scratch.solids.shields(point, offset),
            false => scratch.solids.parts(point, offset),
        };
        let mut best = (catching.reach * catching.reach, 0);
        let mut found = None;
        for &Prey { species, .. } in &catching.prey {
            let targets = &self.flocks[species].boids;
            scratch.flocks[species].near(&[point; 2], catching.reach + scratch.strides[species], |span| {
                for slot in span.slots {
                    let [x, y] = self.model.space.offset(point, targets.position(slot));
                    if x * x + y * y > best.0 {
                        continue;
                    }
                    let victim = targets.id[slot];
                    let place = (x * x + y * y, ties.map_or(victim, |draws| draws.bits(victim)));
                    if place < best && victim != hunter && !is_shielded([x, y]) {
                        best = place;
                        found = Some(Attack {
                            victim,
                            rank,
                            hunter,
                            hunter_at,
                            victim_at: BoidSlot { species, slot },
                            missed: false,
                        });
                    }
                }
            });
        }
        found
    }

    fn prey(&self, attack: &Attack) -> Option<&Prey> {
        let catching = self.model.species[attack.hunter_at.species].catching.as_ref()?;
        catching.prey.iter().find(|prey| prey.species == attack.victim_at.species)
    }

    /// The chance that an attack catches.
    pub(crate) fn success(&self, scene: &Scene, attack: &Attack) -> f32 {
        match self.prey(attack).and_then(|prey| prey.success.as_ref()) {
            Some(success) => dispatch!(self.vectors.0, simd => chance(simd, self, scene, attack, success)),
            None => 1.0,
        }
    }

    /// Counts down each hunter's rest, and starts one for those that attacked.
    fn rest(&mut self, attacks: &[Attack]) {
        for (species, compiled) in self.model.species.iter().enumerate() {
            let (Some(catching), Some(column)) = (&compiled.catching, compiled.column(&Column::Rest)) else { continue };
            let rests = &mut self.flocks[species].columns[column];
            rests.iter_mut().for_each(|rest| *rest = (*rest - 1.0).max(0.0));
            let own = attacks.iter().filter(|attack| attack.hunter_at.species == species);
            own.for_each(|attack| rests[attack.hunter_at.slot] = catching.rest);
        }
    }

    /// Feeds the hunters, and replaces or removes their victims. `lost` is for the victims' slots, by species.
    fn resolve_catches(&mut self, catches: &[Attack], lost: &mut [Vec<u32>]) {
        let model = self.model.clone();
        let catching = |catch: &Attack| model.species[catch.hunter_at.species].catching.as_ref();
        lost.iter_mut().for_each(Vec::clear);
        for catch @ Attack { hunter_at, victim_at, .. } in catches {
            let hunters = &mut self.flocks[hunter_at.species];
            hunters.catches += 1;
            if let Some(energy) = model.species[hunter_at.species].energy {
                hunters.columns[energy][hunter_at.slot] += catching(catch).map_or(0.0, |it| it.gain);
            }
            self.flocks[victim_at.species].caught += 1;
            let [winner, loser] = [hunter_at, victim_at].map(|it| self.owner_at(it.species, it.slot));
            let [hunters_rule, victims_rule] = [hunter_at, victim_at].map(|it| self.flocks[it.species].rule[it.slot]);
            if let Some(player) = self.game.player(winner) {
                player.totals.catches += 1;
                if let Some(tally) = player.tally(hunters_rule) {
                    tally.catches += 1;
                }
            }
            if let Some(player) = self.game.player(loser) {
                player.totals.caught += 1;
                if let Some(tally) = player.tally(victims_rule) {
                    tally.caught += 1;
                }
                player.caught_by = Some((model.species[hunter_at.species].name.clone(), winner));
            }
            lost[victim_at.species].push(victim_at.slot as u32);
        }
        lost.iter_mut().for_each(|slots| slots.sort_unstable());
        let first_new = self.next_boid;
        for catch @ &Attack { victim, victim_at: BoidSlot { species, slot }, .. } in catches {
            // Players who steer have a fixed number of boids, which come back in their own time.
            let is_fixed = self.boids_kept_up() > 0;
            let comes_back =
                is_fixed && self.owner_at(species, slot).is_some_and(|id| self.game.place_of(id).is_some());
            if catching(catch).is_some_and(|it| it.respawn) && !comes_back && self.next_boid < u32::MAX {
                let mut columns = self.inherited(species, self.survivor(species, &lost[species]));
                if let Some(owner) = model.species[species].owner.filter(|_| is_fixed) {
                    columns[owner] = 0.0;
                }
                let successor = self.new_boid(species, Site::Anywhere, [None; 2], columns);
                self.flocks[species].replace(slot, &successor);
                self.transfer_visit(victim, Some(successor.particle.id));
            }
        }
        for (species, slots) in lost.iter_mut().enumerate() {
            slots.retain(|&slot| self.flocks[species].boids.id[slot as usize] < first_new);
            self.remove_boids(species, slots);
        }
    }

    /// The slot of the next boid's parent, drawn evenly from those that are not among the rising slots of the `lost`.
    fn survivor(&self, species: usize, lost: &[u32]) -> Option<usize> {
        let survivors = Some(self.flocks[species].len() - lost.len()).filter(|&count| count > 0)?;
        let nth = self.rng().draws(Purpose::Parent, 0).below(survivors, self.next_boid);
        // The lost that come before it are those with no more than `nth` survivors before them.
        let mut before = 0..lost.len();
        while !before.is_empty() {
            let middle = before.start.midpoint(before.end);
            before = if lost[middle] as usize - middle <= nth { middle + 1..before.end } else { before.start..middle };
        }
        Some(nth + before.start)
    }
}

#[inline(never)]
#[simd]
fn chance<S: Simd>(simd: S, world: &World, scene: &Scene, attack: &Attack, success: &Expression) -> f32 {
    let Attack { hunter_at, victim_at, .. } = attack;
    let victim = Block::of(simd, scene, Boids::of(&world.flocks, victim_at.species), victim_at.slot, 1);
    let mut hunter = Block::of(simd, scene, Boids::of(&world.flocks, hunter_at.species), hunter_at.slot, 1);
    hunter.victim = Some(&victim);
    let cache = &mut SensorCache::new(&hunter);
    Evaluator::new(&success.program).within(&hunter, cache, &success.root, hunter.live, CHANCE)[0]
}
