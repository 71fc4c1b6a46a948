//! The steps of a tick that make a world live: the draw for grass, aging, death and birth.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::chance::{Draws, Purpose};
use crate::columns::{Newborn, Row};
use crate::halt::Halt;
use crate::lanes::{Floats, first_lanes, lanes_of, load};
use crate::model::{Column, Fate, Species, constant};
use crate::scratch::{Moment, Place, Scratch};
use crate::steer::{self, Block, Boids, Findings, Scene};
use crate::world::World;

/// The range of a `chance` or a `success`.
pub const CHANCE: [f32; 2] = [0.0, 1.0];
/// Boids in one job.
const JOB: usize = 1_024;

impl World {
    /// What to tell people once a world [is out of ids](World::is_out_of_ids).
    #[doc(hidden)]
    pub const OUT_OF_IDS: &str = "This run has used up its boid ids, so no more boids are born. Reset it.";

    /// The first half of grazing: who gets each cell.
    pub(crate) fn claim_grass(&self, scratch: &Scratch, halt: &Halt) {
        let scene = &scratch.scene(&self.model, self.lawn.as_ref(), self.moment());
        for (species, _) in self.model.species.iter().enumerate().filter(|(_, it)| it.grazes()) {
            let count = self.flocks[species].len();
            let claim = |job: usize| {
                let slots = job * JOB..count.min((job + 1) * JOB);
                dispatch!(self.vectors.0, simd => claim(simd, scene, species, slots, halt));
            };
            match self.is_parallel() {
                true => (0..count.div_ceil(JOB)).into_par_iter().for_each(claim),
                false => (0..count.div_ceil(JOB)).for_each(claim),
            }
        }
    }

    /// Step 5.
    pub(crate) fn age_and_die(&mut self, scratch: &mut Scratch, moment: Moment, halt: &Halt) {
        for (flock, species) in self.flocks.iter_mut().zip(&self.model.species) {
            if let Some(column) = species.column(&Column::Age) {
                flock.optional[column].iter_mut().for_each(|age| *age += 1.0);
            }
        }
        self.choose(scratch, moment, Purpose::Death, halt, |species, _| species.death.as_ref());
        for (species, dead) in scratch.chosen.iter().enumerate() {
            self.flocks[species].deaths += dead.len() as u64;
            self.bury(species, dead);
        }
    }

    /// Step 6.
    pub(crate) fn breed(&mut self, scratch: &mut Scratch, moment: Moment, halt: &Halt) {
        self.choose(scratch, moment, Purpose::Birth, halt, |species, alive| {
            species.breeding.as_ref().filter(|breeding| alive < breeding.limit).map(|breeding| &breeding.fate)
        });
        let draws = moment.chance.draws(Purpose::Crowding, 0);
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
                .extend(slots.iter().map(|&slot| (ids[slot as usize], Place { species, slot: slot as usize })));
        }
        scratch.parents.sort_unstable_by_key(|(id, _)| *id);
        for &(_, parent) in scratch.parents.iter().take((u32::MAX - self.next_boid) as usize) {
            self.give_birth(parent);
        }
    }

    fn give_birth(&mut self, Place { species, slot }: Place) {
        let id = self.next_boid;
        let optional = self.inherited(species, Some(slot));
        let way = self.chance().draws(Purpose::Heading, 0).direction(id);
        let share = self.model.species[species].breeding.as_ref().map_or(0.0, |breeding| breeding.share);
        let flock = &mut self.flocks[species];
        let Row { position, velocity: [vx, vy], extra: energy, .. } = flock.boids.get(slot);
        let speed = (vx * vx + vy * vy).sqrt();
        let row = Row { id, position, velocity: way.map(|way| way * speed + 0.0), extra: energy * share + 0.0 };
        flock.boids.extra[slot] -= row.extra;
        flock.push(&Newborn { row, optional });
        flock.births += 1;
        self.next_boid += 1;
        self.game.player(self.owner_at(species, slot)).into_iter().for_each(|player| player.totals.births += 1);
    }

    /// Lists in `scratch.chosen` the boids that their species' fate befalls. `fate` is given each, and how many it has.
    fn choose(
        &self,
        scratch: &mut Scratch,
        moment: Moment,
        purpose: Purpose,
        halt: &Halt,
        fate: fn(&Species, usize) -> Option<&Fate>,
    ) {
        let fate = |species: usize| fate(&self.model.species[species], self.flocks[species].len());
        let fates = || (0..self.flocks.len()).filter_map(|species| Some((species, fate(species)?)));
        scratch.chosen.iter_mut().for_each(Vec::clear);
        if fates().any(|(_, fate)| fate.searches) {
            scratch.index(&self.contents());
        }
        for (species, fate) in fates() {
            let mut verdicts = std::mem::take(&mut scratch.verdicts);
            verdicts.clear();
            verdicts.resize(self.flocks[species].len(), 0);
            let scene = &scratch.scene(&self.model, self.lawn.as_ref(), moment);
            // Boids that search do so best beside those that are near them.
            let boids = if fate.searches { Boids::indexed(scene, species) } else { Boids::of(&self.flocks, species) };
            let trial = Trial { scene, boids, fate, draws: moment.chance.draws(purpose, 0), halt };
            let judge = |(job, verdicts): (usize, &mut [u8])| {
                dispatch!(self.vectors.0, simd => judge(simd, &trial, job * JOB, verdicts));
            };
            match self.is_parallel() {
                true => verdicts.par_chunks_mut(JOB).enumerate().for_each(judge),
                false => verdicts.chunks_mut(JOB).enumerate().for_each(judge),
            }
            let chosen = &mut scratch.chosen[species];
            chosen.reserve(verdicts.len());
            for (first, few) in (0..).step_by(32).zip(verdicts.chunks(32)) {
                if few.iter().fold(0, |any, verdict| any | verdict) != 0 {
                    chosen.extend(few.iter().zip(first..).filter(|(verdict, _)| **verdict != 0).map(|(_, slot)| slot));
                }
            }
            if fate.searches {
                chosen.iter_mut().for_each(|slot| *slot = scratch.flocks[species].origins[*slot as usize]);
                chosen.sort_unstable();
            }
            scratch.verdicts = verdicts;
        }
    }
}

#[inline(never)]
#[simd]
fn claim<S: Simd>(simd: S, scene: &Scene, species: usize, slots: Range<usize>, halt: &Halt) {
    let mut at = slots.start;
    while at < slots.end && !halt.is_set() {
        let count = Floats::<S>::LEN.min(scene.flocks[species].row_of(at).end.min(slots.end) - at);
        steer::claim_grass(&Block::load(simd, scene, species, at, count));
        at += count;
    }
}

/// One fate, put to the boids of one species.
struct Trial<'a> {
    scene: &'a Scene<'a>,
    boids: Boids<'a>,
    fate: &'a Fate,
    draws: Draws,
    halt: &'a Halt,
}

/// Marks those whom it befalls, of the boids from slot `first` on.
#[inline(never)]
#[simd]
fn judge<S: Simd>(simd: S, trial: &Trial, first: usize, verdicts: &mut [u8]) {
    let &Trial { scene, boids, fate, draws, halt } = trial;
    let end = first + verdicts.len();
    let mut findings = Findings::new(&Block::of(simd, scene, boids, first, 1));
    let known = constant(&fate.chance);
    let mut at = first;
    while at < end && !halt.is_set() {
        let row_end = if fate.searches { scene.flocks[boids.species].row_of(at).end.min(end) } else { end };
        let count = Floats::<S>::LEN.min(row_end - at);
        let luck = draws.centered::<S>(load(simd, &boids.columns.id, at)) + 0.5;
        let mut due = first_lanes(simd, count) & luck.simd_lt(known.unwrap_or(1.0));
        // Most chances are small numbers, so most boids need no further look.
        if due.any_true() && (known.is_none() || fate.when.is_some()) {
            let block = &Block::of(simd, scene, boids, at, count);
            findings.forget();
            due = fate.when.as_ref().map_or(due, |when| steer::holds(block, &mut findings, when, due));
            if due.any_true() {
                due &= luck.simd_lt(steer::within(block, &mut findings, &fate.chance, due, CHANCE));
            }
        }
        lanes_of(due).for_each(|lane| verdicts[at - first + lane] = 1);
        at += count;
    }
}
