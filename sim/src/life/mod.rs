//! The steps of a tick for living worlds: the draw for grass, aging, death and birth.

pub mod catching;
pub mod grass;
pub mod grazing;

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_scenario::columns::Column;
use rayon::prelude::*;

use crate::cancel::CancelToken;
use crate::index::particles::Particle;
use crate::math::random::{Draws, Purpose};
use crate::math::simd::{Floats, first_lanes, lanes_of, load};
use crate::model::{LifeEvent, Species};
use crate::steer;
use crate::steer::{Block, Boids, Evaluator, Scene, SensorCache};
use crate::world::World;
use crate::world::flock::NewBoid;
use crate::world::scratch::{BoidSlot, Scratch, TickContext};

/// The range of a `chance` or a `success`.
pub const CHANCE: [f32; 2] = [0.0, 1.0];
/// Boids in one job.
const JOB: usize = 1_024;

impl World {
    /// The first half of grazing: who gets each cell.
    pub(crate) fn claim_grass(&self, scratch: &Scratch, cancel: &CancelToken) {
        let scene = &scratch.scene(&self.model, self.grass.as_ref(), &self.fields, self.context());
        for (species, _) in self.model.species.iter().enumerate().filter(|(_, it)| it.grazes()) {
            let count = self.flocks[species].len();
            let claim = |job: usize| {
                let slots = job * JOB..count.min((job + 1) * JOB);
                dispatch!(self.vectors.0, simd => claim(simd, scene, species, slots, cancel));
            };
            match self.is_parallel() {
                true => (0..count.div_ceil(JOB)).into_par_iter().for_each(claim),
                false => (0..count.div_ceil(JOB)).for_each(claim),
            }
        }
    }

    /// Step 5.
    pub(crate) fn age_and_die(&mut self, scratch: &mut Scratch, context: TickContext, cancel: &CancelToken) {
        for (flock, species) in self.flocks.iter_mut().zip(&self.model.species) {
            if let Some(column) = species.column(&Column::Age) {
                flock.columns[column].iter_mut().for_each(|age| *age += 1.0);
            }
        }
        self.choose(scratch, context, Purpose::Death, cancel, |species, _| species.death.as_ref());
        for (species, dead) in scratch.chosen.iter().enumerate() {
            self.flocks[species].deaths += dead.len() as u64;
            self.remove_boids(species, dead);
        }
    }

    /// Step 6.
    pub(crate) fn breed(&mut self, scratch: &mut Scratch, context: TickContext, cancel: &CancelToken) {
        self.choose(scratch, context, Purpose::Birth, cancel, |species, alive| {
            species.breeding.as_ref().filter(|breeding| alive < breeding.limit).map(|breeding| &breeding.event)
        });
        let draws = context.rng.draws(Purpose::Crowding, 0);
        scratch.parents.clear();
        for (species, slots) in scratch.chosen.iter_mut().enumerate() {
            let ids = &self.flocks[species].boids.id;
            let room = self.model.species[species].most(ids.len()) - ids.len();
            if slots.len() > room {
                slots.select_nth_unstable_by_key(room, |&slot| draws.rank(ids[slot as usize]));
                slots.truncate(room);
            }
            scratch.parents.reserve(slots.capacity());
            scratch
                .parents
                .extend(slots.iter().map(|&slot| (ids[slot as usize], BoidSlot { species, slot: slot as usize })));
        }
        scratch.parents.sort_unstable_by_key(|(id, _)| *id);
        for &(_, parent) in scratch.parents.iter().take((u32::MAX - self.next_boid) as usize) {
            self.give_birth(parent);
        }
    }

    fn give_birth(&mut self, BoidSlot { species, slot }: BoidSlot) {
        let id = self.next_boid;
        let mut columns = self.inherited(species, Some(slot));
        let way = self.rng().draws(Purpose::Heading, 0).direction(id);
        let share = self.model.species[species].breeding.as_ref().map_or(0.0, |breeding| breeding.share);
        let flock = &mut self.flocks[species];
        let Particle { position, velocity: [vx, vy], .. } = flock.boids.get(slot);
        let speed = (vx * vx + vy * vy).sqrt();
        if let Some(energy) = self.model.species[species].energy {
            columns[energy] = flock.columns[energy][slot] * share + 0.0;
            flock.columns[energy][slot] -= columns[energy];
        }
        flock.push(&NewBoid {
            particle: Particle { id, position, velocity: way.map(|way| way * speed + 0.0) },
            columns,
        });
        flock.births += 1;
        self.next_boid += 1;
        if let Some(player) = self.game.player(self.owner_at(species, slot)) {
            player.totals.births += 1;
        }
    }

    /// Lists in `scratch.chosen` the boids to which a death or a birth happens. `event` is given each, and how many it
    /// has.
    fn choose(
        &self,
        scratch: &mut Scratch,
        context: TickContext,
        purpose: Purpose,
        cancel: &CancelToken,
        event: fn(&Species, usize) -> Option<&LifeEvent>,
    ) {
        let event = |species: usize| event(&self.model.species[species], self.flocks[species].len());
        let events = || (0..self.flocks.len()).filter_map(|species| Some((species, event(species)?)));
        scratch.chosen.iter_mut().for_each(Vec::clear);
        let searching = events().filter(|(_, event)| event.program.searches());
        if let wanted @ 1.. = searching.fold(0, |bits, (species, event)| bits | event.program.species_searched(species))
        {
            scratch.index(&self.contents(), wanted);
        }
        for (species, event) in events() {
            let mut is_chosen = std::mem::take(&mut scratch.is_chosen);
            is_chosen.clear();
            is_chosen.resize(self.flocks[species].len(), 0);
            let scene = &scratch.scene(&self.model, self.grass.as_ref(), &self.fields, context);
            // Boids that search do so best beside those that are near them.
            let boids = if event.program.searches() {
                Boids::indexed(scene, species)
            } else {
                Boids::of(&self.flocks, species)
            };
            let draw_of = EventDraw { scene, boids, event, draws: context.rng.draws(purpose, 0), cancel };
            let draw_events = |(job, is_chosen): (usize, &mut [u8])| {
                dispatch!(self.vectors.0, simd => draw_events(simd, &draw_of, job * JOB, is_chosen));
            };
            match self.is_parallel() {
                true => is_chosen.par_chunks_mut(JOB).enumerate().for_each(draw_events),
                false => is_chosen.chunks_mut(JOB).enumerate().for_each(draw_events),
            }
            let chosen = &mut scratch.chosen[species];
            chosen.reserve(is_chosen.len());
            for (first, few) in (0..).step_by(32).zip(is_chosen.chunks(32)) {
                if few.iter().fold(0, |any, chosen| any | chosen) != 0 {
                    chosen.extend(few.iter().zip(first..).filter(|(chosen, _)| **chosen != 0).map(|(_, slot)| slot));
                }
            }
            if event.program.searches() {
                chosen.iter_mut().for_each(|slot| *slot = scratch.flocks[species].origins[*slot as usize]);
                chosen.sort_unstable();
            }
            scratch.is_chosen = is_chosen;
        }
    }
}

#[inline(never)]
#[simd]
fn claim<S: Simd>(simd: S, scene: &Scene, species: usize, slots: Range<usize>, cancel: &CancelToken) {
    let mut at = slots.start;
    while at < slots.end && !cancel.is_canceled() {
        let count = Floats::<S>::LEN.min(scene.flocks[species].row_of(at).end.min(slots.end) - at);
        steer::claim_grass(&Block::load(simd, scene, species, at, count));
        at += count;
    }
}

/// One kind of event, tried for the boids of one species.
struct EventDraw<'a> {
    scene: &'a Scene<'a>,
    boids: Boids<'a>,
    event: &'a LifeEvent,
    draws: Draws,
    cancel: &'a CancelToken,
}

/// Marks those to which it happens, of the boids from slot `first` on.
#[inline(never)]
#[simd]
fn draw_events<S: Simd>(simd: S, draw_of: &EventDraw, first: usize, is_chosen: &mut [u8]) {
    let &EventDraw { scene, boids, event, draws, cancel } = draw_of;
    let end = first + is_chosen.len();
    let mut cache = SensorCache::new(&Block::of(simd, scene, boids, first, 1));
    let mut evaluator = Evaluator::new(&event.program);
    let (known, searches) = (event.chance.known, event.program.searches());
    let mut at = first;
    while at < end && !cancel.is_canceled() {
        let row_end = if searches { scene.flocks[boids.species].row_of(at).end.min(end) } else { end };
        let count = Floats::<S>::LEN.min(row_end - at);
        let luck = draws.centered::<S>(load(simd, &boids.particles.id, at)) + 0.5;
        let mut due = first_lanes(simd, count) & luck.simd_lt(known.unwrap_or(1.0));
        // Most chances are small numbers, so most boids need no further look.
        if due.any_true() && (known.is_none() || event.when.is_some()) {
            let block = &Block::of(simd, scene, boids, at, count);
            cache.forget();
            evaluator.forget();
            if let Some(when) = &event.when {
                due = evaluator.holds(block, &mut cache, when, due);
            }
            if due.any_true() {
                due &= luck.simd_lt(evaluator.within(block, &mut cache, &event.chance, due, CHANCE));
            }
        }
        lanes_of(due).for_each(|lane| is_chosen[at - first + lane] = 1);
        at += count;
    }
}
