//! One tick, from start to end.

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use crate::World;
use crate::catching::Catch;
use crate::columns::{Columns, Row, Rows};
use crate::index::Index;
use crate::lanes::{Floats, WIDEST, store};
use crate::steer::{self, Block, Memo, Scene};

/// A world of no more boids than this stays on the calling thread.
const SMALL: usize = 1_024;
/// Boids in one job, at most. With larger jobs, a thread that runs out of work falls asleep before the tick ends.
const JOB: usize = 192;

/// A part of a tick, for those who time it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Phase {
    /// Laying a grid over each species, and indexing food and obstacles, on one thread.
    Fitting,
    /// Sorting the boids by cell, in parallel.
    Sorting,
    /// Feeding, steering and moving, in parallel.
    Steering,
    /// Catching, and refilling food, on one thread.
    Settling,
}

/// The working memory of a tick, kept so that the next one allocates nothing. It is no part of the state.
#[derive(Default)]
pub struct Scratch {
    pub flocks: Vec<Index>,
    fastest: Vec<f32>,
    /// How far any boid of each hunted species moved in this tick.
    pub strides: Vec<f32>,
    food: Index,
    obstacles: Index,
    largest_obstacle: f32,
    /// Whether `food` and `obstacles` show the world as it is.
    pub props_indexed: bool,
    unsorted: Columns,
    /// For each food, by one species in this tick.
    bites: Vec<AtomicU32>,
    pub catches: Vec<Catch>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Scratch {
    /// Sorts the world into its indexes.
    pub fn index(&mut self, world: &World) {
        self.fit(world);
        self.sort(world);
    }

    fn sort(&mut self, world: &World) {
        for ((index, flock), kind) in self.flocks.iter_mut().zip(&world.flocks).zip(&world.model.kinds) {
            index.sort(&flock.boids, kind.feeding.is_some(), world.vectors.0);
        }
    }

    fn fit(&mut self, world: &World) {
        let (kinds, space, level) = (&world.model.kinds, world.model.space, world.vectors.0);
        self.flocks.resize_with(kinds.len(), Index::default);
        self.fastest.resize(kinds.len(), 0.0);
        self.strides.resize(kinds.len(), 0.0);
        let anticipated = kinds.iter().any(|kind| kind.anticipation > 0.0);
        for (species, flock) in world.flocks.iter().enumerate() {
            self.flocks[species].fit(&flock.boids, kinds[species].usual_radius, space, level);
            if anticipated {
                let squares = flock.boids.vx.iter().zip(&flock.boids.vy).map(|(vx, vy)| vx * vx + vy * vy);
                self.fastest[species] = squares.fold(0.0, f32::max).sqrt();
            }
        }
        if !std::mem::replace(&mut self.props_indexed, true) {
            let mut rebuild = |index: &mut Index, props: &mut dyn Iterator<Item = [f32; 3]>| {
                self.unsorted.resize(0);
                for ([x, y, size], id) in props.zip(0..) {
                    self.unsorted.push(Row { id, position: [x, y], velocity: [0.0; 2], level: size });
                }
                index.fit(&self.unsorted, 0.0, space, level);
                index.sort(&self.unsorted, true, level);
            };
            rebuild(&mut self.food, &mut world.food.iter().map(|food| [food.x, food.y, 0.0]));
            rebuild(&mut self.obstacles, &mut world.obstacles.iter().map(|rock| [rock.x, rock.y, rock.radius]));
            self.largest_obstacle = world.obstacles.iter().map(|rock| rock.radius).fold(0.0, f32::max);
            self.bites.resize_with(world.food.len(), AtomicU32::default);
        }
    }

    /// What boids see, once [`Scratch::index`] has run.
    pub fn scene<'a>(&'a self, model: &'a crate::model::Model, chance: crate::chance::Chance) -> Scene<'a> {
        let Self { flocks, fastest, food, obstacles, largest_obstacle, .. } = self;
        Scene { model, chance, flocks, fastest, food, obstacles, largest_obstacle: *largest_obstacle }
    }
}

impl World {
    /// Runs `ticks` ticks.
    pub fn advance(&mut self, ticks: u64) {
        self.advance_watched(ticks, |_| {});
    }

    /// Runs `ticks` ticks, and calls `finished` at the end of each phase of each.
    pub fn advance_watched(&mut self, ticks: u64, mut finished: impl FnMut(Phase) + Send) {
        let parallel = self.is_large();
        let mut run = || (0..ticks).for_each(|_| self.run_tick(&mut finished));
        // Entering the pool once saves a handover between threads at every parallel step.
        if parallel && rayon::current_thread_index().is_none() { rayon::scope(|_| run()) } else { run() }
    }

    /// Whether it is worth more threads than the calling one.
    fn is_large(&self) -> bool {
        self.population() > SMALL
    }

    fn run_tick(&mut self, finished: &mut dyn FnMut(Phase)) {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.fit(self);
        finished(Phase::Fitting);
        scratch.sort(self);
        finished(Phase::Sorting);
        for species in 0..self.flocks.len() {
            scratch.strides[species] = self.steer(species, &scratch);
            self.take_bites(species, &mut scratch);
        }
        finished(Phase::Steering);
        self.tick += 1;
        self.catch(&mut scratch);
        scratch.props_indexed &= !self.refill_food();
        self.end_visits();
        self.scratch = scratch;
        finished(Phase::Settling);
    }

    /// Steps 1 to 3 for one species, which is left in the order of its index. Gives its longest stride.
    fn steer(&mut self, species: usize, scratch: &Scratch) -> f32 {
        let job = if self.is_large() && rayon::current_num_threads() > 1 { JOB } else { usize::MAX };
        let (scene, flock) = (scratch.scene(&self.model, self.chance()), &mut self.flocks[species]);
        let steering = Steering { scene, bites: &scratch.bites, species, level: self.vectors.0, job };
        steering.share_out(flock.boids.rows(flock.rule.len()), &mut flock.rule)
    }

    fn take_bites(&mut self, species: usize, scratch: &mut Scratch) {
        let Some(feeding) = &self.model.kinds[species].feeding else { return };
        for (food, bites) in self.food.iter_mut().zip(&mut scratch.bites) {
            let bites = std::mem::take(bites.get_mut());
            food.amount -= feeding.bite * bites as f32;
            self.flocks[species].bites += u64::from(bites);
        }
    }
}

/// The steering of one species.
struct Steering<'a> {
    scene: Scene<'a>,
    bites: &'a [AtomicU32],
    species: usize,
    level: Level,
    /// The most boids that are not worth sharing out.
    job: usize,
}

impl Steering<'_> {
    /// Writes the next state of some boids. Gives their longest stride.
    fn share_out(&self, next: Rows, rules: &mut [u8]) -> f32 {
        if next.len() <= self.job {
            return dispatch!(self.level, simd => steer_rows(simd, self, next, rules));
        }
        // A cut between two blocks leaves no more vectors half empty than there were.
        let middle = next.first + next.len() / 2;
        let count = next.len() / 2 - (middle - self.scene.flocks[self.species].row_of(middle).start) % WIDEST;
        let ((before, after), rules) = (next.split(count), rules.split_at_mut(count));
        let strides = rayon::join(|| self.share_out(before, rules.0), || self.share_out(after, rules.1));
        strides.0.max(strides.1)
    }
}

#[simd]
fn steer_rows<S: Simd>(simd: S, steering: &Steering, next: Rows, rules: &mut [u8]) -> f32 {
    let (&Steering { ref scene, bites, species, .. }, Rows { first, id, floats: [x, y, vx, vy, hunger] }) =
        (steering, next);
    let (index, end) = (&scene.flocks[species], first + id.len());
    let mut memo = Memo::new(&Block::load(simd, scene, species, first, 1));
    let mut stride = Floats::<S>::splat(simd, 0.0);
    let (mut at, mut row_end) = (first, first);
    while at < end {
        if at == row_end {
            row_end = index.row_of(at).end.min(end);
        }
        let count = Floats::<S>::LEN.min(row_end - at);
        let mut block = Block::load(simd, scene, species, at, count);
        memo.forget();
        steer::feed(&mut block, |food| _ = bites[food].fetch_add(1, Ordering::Relaxed));
        let (rule, sum) = steer::choose(&block, &mut memo);
        let (p, v) = steer::moved(&block, steer::new_velocity(&block, sum.limit(block.kind.max_force)));
        if block.kind.hunted {
            stride = block.live.select(stride.max(scene.model.space.fold(p - block.p).square()), stride);
        }
        // Lanes without a boid spill into the next block, which overwrites them.
        let place = at - first;
        store(block.id, id, place);
        store(p.x, x, place);
        store(p.y, y, place);
        store(v.x, vx, place);
        store(v.y, vy, place);
        if block.kind.feeding.is_some() {
            store(block.hunger, hunger, place);
        }
        match rules.get_mut(place..place + Floats::<S>::LEN) {
            Some(whole) => whole.iter_mut().zip(rule.as_slice()).for_each(|(slot, rule)| *slot = *rule as u8),
            None => rules[place..].iter_mut().zip(rule.as_slice()).for_each(|(slot, rule)| *slot = *rule as u8),
        }
        at += count;
    }
    stride.reduce_max().sqrt()
}
