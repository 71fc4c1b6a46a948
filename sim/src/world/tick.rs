//! One tick, from start to end. Comments elsewhere number its steps as `docs/scenarios.md` does.
//!
//! After the formulas, `index` sorts each species by cell. `steer` then feeds, steers and moves the boids (steps 1 to 3),
//! with `solid` for those near an obstacle or a wall. `life` settles catches, deaths and births (4 to 6). Last, grass
//! and food come back, and `field` updates the fields (7).

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use flockd_scenario::limits;
use rayon::prelude::*;

use super::World;
use super::game::Game;
use super::scratch::{EVERY_SPECIES, Scratch, TickContext};
use crate::cancel::CancelToken;
use crate::index::particles::ParticlesMut;
use crate::math::simd::{Floats, Ints, WIDEST, store};
use crate::model::Species;
use crate::steer;
use crate::steer::added_forces::Forces;
use crate::steer::{Block, Choice, Evaluator, Scene, SensorCache};

/// A world of no more boids than this stays on the calling thread.
pub const SMALL: usize = 1_024;
/// The same, for the cells of its fields.
const FEW_CELLS: usize = 1 << 17;
/// Boids in one job, at most. With larger jobs, a thread that runs out of work falls asleep before the tick ends.
const JOB: usize = 192;

/// A part of a tick, for those who time it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Laying a grid over each species, and indexing food and obstacles, on one thread.
    Fitting,
    /// Sorting the boids by cell, in parallel.
    Sorting,
    /// Feeding, steering and moving, in parallel.
    Steering,
    /// Catching, death, birth, and refilling food, mostly on one thread. Updating the fields, in parallel.
    Settling,
}

impl World {
    /// Runs `ticks` ticks.
    pub fn advance(&mut self, ticks: u64) {
        self.advance_watched(ticks, |_| {});
    }

    /// Runs `ticks` ticks, and calls `finished` at the end of each phase of each.
    pub fn advance_watched(&mut self, ticks: u64, mut finished: impl FnMut(Phase) + Send) {
        self.run_ticks(ticks, &CancelToken::NEVER, &mut finished);
    }

    /// Runs `ticks` ticks. Returns None if it is canceled, which can happen halfway through a tick.
    pub fn try_advance(mut self, ticks: u64, cancel: &CancelToken) -> Option<Self> {
        self.run_ticks(ticks, cancel, &mut |_| {});
        (!cancel.is_canceled()).then_some(self)
    }

    /// A copy for [`World::try_advance`], which is to take this world's place. It takes the working memory along.
    pub fn successor(&mut self) -> Self {
        let mut copy = self.clone();
        copy.scratch = self.scratch.take();
        copy
    }

    pub(crate) fn run_ticks(&mut self, ticks: u64, cancel: &CancelToken, finished: &mut (dyn FnMut(Phase) + Send)) {
        let parallel = self.is_large();
        let mut run = || (0..ticks).take_while(|_| !cancel.is_canceled()).for_each(|_| self.run_tick(cancel, finished));
        // Entering the pool once saves a handover between threads at every parallel step.
        if parallel && rayon::current_thread_index().is_none() { rayon::scope(|_| run()) } else { run() }
    }

    /// Whether it is worth more threads than the calling one.
    pub fn is_large(&self) -> bool {
        self.population() > SMALL || self.cells() > FEW_CELLS
    }

    pub(crate) fn is_parallel(&self) -> bool {
        self.is_large() && rayon::current_num_threads() > 1
    }

    fn run_tick(&mut self, cancel: &CancelToken, finished: &mut dyn FnMut(Phase)) {
        if self.formulas.are_timed() {
            self.follow_formulas();
        }
        if self.game.round.as_ref().is_some_and(|round| self.tick < round.starts) {
            self.tick += 1;
            return;
        }
        let mut scratch = self.scratch.take().unwrap_or_default();
        scratch.player_bites.resize_with(self.game.players.len(), AtomicU32::default);
        scratch.fields.resize_with(self.fields.len(), Default::default);
        scratch.note_grass(self.grass.as_ref(), self.vectors.0);
        let is_indexed = std::mem::take(&mut scratch.is_current);
        if !is_indexed {
            scratch.fit(&self.contents(), EVERY_SPECIES);
        }
        finished(Phase::Fitting);
        if !is_indexed {
            scratch.sort(&self.contents(), EVERY_SPECIES);
        }
        finished(Phase::Sorting);
        self.claim_grass(&scratch, cancel);
        self.feed_first(&mut scratch, cancel);
        for species in 0..self.flocks.len() {
            let mut amounts = std::mem::take(&mut scratch.amounts);
            scratch.strides[species] = self.steer(species, &scratch, &mut amounts, cancel);
            self.take_deposits(species, &amounts, &mut scratch);
            scratch.amounts = amounts;
            self.take_bites(species, &mut scratch);
        }
        (0..self.flocks.len()).for_each(|species| self.adopt_sorted_columns(species, &mut scratch));
        self.forces.0.clear();
        self.tally_rules();
        finished(Phase::Steering);
        let start = self.context();
        self.tick += 1;
        // The steps from here on draw as the next tick's commands will, but the tick is not yet complete for a sensor.
        let context = TickContext { rng: self.rng(), ..start };
        self.catch(&mut scratch, context, cancel);
        self.start_variables_in(&mut scratch, context);
        self.count_lives(&mut scratch.player_bites);
        if self.model.species.iter().any(Species::lives) {
            self.age_and_die(&mut scratch, context, cancel);
            self.breed(&mut scratch, context, cancel);
            self.start_variables_in(&mut scratch, context);
        }
        self.regrow(&mut scratch);
        self.update_fields(&mut scratch, start, cancel);
        scratch.food_indexed &= !self.refill_food();
        self.end_visits();
        self.scratch = Some(scratch);
        self.advance_game(cancel);
        self.start_variables();
        finished(Phase::Settling);
    }

    /// Steps 1 to 3 for one species, which is left in the order of its index. Leaves what it adds to fields in `amounts`.
    /// Returns its longest stride.
    fn steer(&mut self, species: usize, scratch: &Scratch, amounts: &mut Vec<Vec<f32>>, cancel: &CancelToken) -> f32 {
        if self.flocks[species].len() == 0 {
            return 0.0;
        }
        let parallel = self.is_parallel() && self.population() > SMALL;
        let job = if parallel { JOB } else { usize::MAX };
        let scene = scratch.scene(&self.model, self.grass.as_ref(), &self.fields, self.context());
        let tile_sums = steer::sum_by_tiles(&scene, species, self.vectors.0, parallel, cancel);
        let scene = Scene { tile_sums: tile_sums.as_ref(), ..scene };
        let fed_scene = self.feeds_first().then_some(Scene { fed_energies: Some(&scratch.fed_energies), ..scene });
        let flock = &mut self.flocks[species];
        let steering = Steering {
            scene,
            fed_scene,
            bites: &scratch.bites,
            forces: &self.forces,
            game: &self.game,
            player_bites: &scratch.player_bites,
            species,
            vectors: self.vectors.0,
            job,
            cancel,
        };
        let compiled = &self.model.species[species];
        let (properties, others) = flock.columns.split_at_mut(compiled.variable_columns().end);
        amounts.resize_with(amounts.len().max(compiled.deposits.len()), Vec::new);
        let amounts = &mut amounts[..compiled.deposits.len()];
        amounts.iter_mut().for_each(|column| column.resize(flock.rule.len(), 0.0));
        let mut results = properties[compiled.traits.len()..].iter_mut().chain(amounts).peekable();
        steering.split_between_threads(NextState {
            boids: flock.boids.first_mut(flock.rule.len()),
            energy: compiled.energy.map_or(&mut [], |column| &mut others[column - compiled.variable_columns().end]),
            results: results
                .peek()
                .is_some()
                .then(|| std::array::from_fn(|_| results.next().map_or(&mut [][..], |it| it))),
            rules: &mut flock.rule,
        })
    }

    /// Whether some boid steers by the energy of its neighbors, so that all must feed before any steers.
    pub(crate) fn feeds_first(&self) -> bool {
        self.model.feeds_first || self.programs().any(|player| player.program.reads_energy_of_neighbors())
    }

    /// Works out the energy that each boid has after step 1, if some boid steers by that.
    pub(crate) fn feed_first(&self, scratch: &mut Scratch, cancel: &CancelToken) {
        if !self.feeds_first() {
            return;
        }
        let mut all = std::mem::take(&mut scratch.fed_energies);
        all.resize_with(self.flocks.len(), Vec::new);
        let scene = &scratch.scene(&self.model, self.grass.as_ref(), &self.fields, self.context());
        for (species, energies) in all.iter_mut().enumerate().filter(|(at, _)| self.model.species[*at].energy.is_some())
        {
            energies.resize(self.flocks[species].len(), 0.0);
            let feed = |(job, energies): (usize, &mut [f32])| {
                dispatch!(self.vectors.0, simd => feed_rows(simd, scene, species, job * SMALL, energies, cancel));
            };
            match self.is_parallel() {
                true => energies.par_chunks_mut(SMALL).enumerate().for_each(feed),
                false => energies.chunks_mut(SMALL).enumerate().for_each(feed),
            }
        }
        scratch.fed_energies = all;
    }

    /// Puts a flock's columns in the order in which steering has left its boids. Steering has written the energy and
    /// the variables itself.
    fn adopt_sorted_columns(&mut self, species: usize, scratch: &mut Scratch) {
        let pairs = self.flocks[species].columns.iter_mut().zip(&mut scratch.flocks[species].columns);
        for (column, (own, sorted)) in pairs.enumerate() {
            let compiled = &self.model.species[species];
            if Some(column) != compiled.energy && !compiled.variable_columns().contains(&column) {
                std::mem::swap(own, sorted);
            }
        }
    }

    fn take_bites(&mut self, species: usize, scratch: &mut Scratch) {
        let Some(feeding) = &self.model.species[species].feeding else { return };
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
    /// The scene once all have fed, where that shows.
    fed_scene: Option<Scene<'a>>,
    bites: &'a [AtomicU32],
    forces: &'a Forces,
    game: &'a Game,
    /// For each of its players.
    player_bites: &'a [AtomicU32],
    species: usize,
    vectors: Level,
    /// The most boids that are not worth sharing out.
    job: usize,
    cancel: &'a CancelToken,
}

/// Where steering writes the next state of a run of boids.
struct NextState<'a> {
    boids: ParticlesMut<'a>,
    /// Empty in a species with no `feeding`.
    energy: &'a mut [f32],
    /// A column for each variable and then for each deposit, and empty ones after those. None in a species with neither.
    results: Option<[&'a mut [f32]; limits::VARIABLES + limits::FIELDS]>,
    rules: &'a mut [u8],
}

impl NextState<'_> {
    /// The first `count`, and the rest.
    fn split(mut self, count: usize) -> (Self, Self) {
        let boids = self.boids.split(count);
        let energy = self.energy.split_at_mut(count.min(self.energy.len()));
        let rules = self.rules.split_at_mut(count);
        let results =
            self.results.as_mut().map(|all| all.each_mut().map(|it| it.split_off_mut(count..).unwrap_or_default()));
        (
            Self { boids: boids.0, energy: energy.0, results: self.results, rules: rules.0 },
            Self { boids: boids.1, energy: energy.1, results, rules: rules.1 },
        )
    }
}

impl Steering<'_> {
    fn count_bite(&self, slot: usize, food: usize) {
        self.bites[food].fetch_add(1, Ordering::Relaxed);
        let owners =
            self.scene.model.species[self.species].owner.map(|it| &self.scene.flocks[self.species].columns[it]);
        if let Some(player) = owners.and_then(|owners| self.game.place_of(owners[slot] as u32)) {
            self.player_bites[player].fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Writes the next state of some boids. Returns their longest stride.
    fn split_between_threads(&self, next: NextState) -> f32 {
        let len = next.boids.len();
        if len <= self.job {
            return dispatch!(self.vectors, simd => steer_rows(simd, self, next));
        }
        // A cut between two blocks leaves no more vectors half empty than there were.
        let middle = next.boids.first + len / 2;
        let count = len / 2 - (middle - self.scene.flocks[self.species].row_of(middle).start) % WIDEST;
        let (before, after) = next.split(count);
        let strides = rayon::join(|| self.split_between_threads(before), || self.split_between_threads(after));
        strides.0.max(strides.1)
    }
}

#[simd]
fn steer_rows<S: Simd>(simd: S, steering: &Steering, next: NextState) -> f32 {
    let &Steering { ref scene, species, .. } = steering;
    let NextState { boids: ParticlesMut { first, id, floats: [x, y, vx, vy] }, energy, mut results, rules } = next;
    let index = &scene.flocks[species];
    let end = first + id.len();
    let mut cache = SensorCache::new(&Block::load(simd, scene, species, first, 1));
    let compiled = &scene.model.species[species];
    let mut cost = Evaluator::new(&compiled.feeding_program);
    let mut evaluator = Evaluator::new(&compiled.steering_program);
    let mut stride = Floats::<S>::splat(simd, 0.0);
    let mut at = first;
    let mut row_end = first;
    while at < end && !steering.cancel.is_canceled() {
        if at == row_end {
            row_end = index.row_of(at).end.min(end);
        }
        let count = Floats::<S>::LEN.min(row_end - at);
        let mut block = Block::load(simd, scene, species, at, count);
        cache.forget();
        evaluator.forget();
        steer::feed(&mut block, &mut cache, &mut cost, |slot, food| steering.count_bite(slot, food));
        if let Some(fed_scene) = &steering.fed_scene {
            block.scene = fed_scene;
        }
        let Choice { rule, matched, sum } = steer::choose(&block, &mut cache, &mut evaluator, steering.game);
        let sum = steering.forces.added_to(&block, sum);
        let force = if compiled.max_force.most.is_finite() { sum.limit(block.max_force) } else { sum };
        let (p, v) = steer::moved(&block, steer::new_velocity(&block, force));
        if block.species.hunted {
            stride = block.live.select(stride.max(scene.model.space.fold(p - block.p).square()), stride);
        }
        // Lanes without a boid spill into the next block, which overwrites them.
        let place = at - first;
        store(block.id, id, place);
        store(p.x, x, place);
        store(p.y, y, place);
        store(v.x, vx, place);
        store(v.y, vy, place);
        if block.species.feeding.is_some() {
            store(block.energy, energy, place);
        }
        if let Some(columns) = &mut results {
            store_results(&block, &mut cache, &mut evaluator, steering.game, matched, columns, place);
        }
        match rules.get_mut(place..place + Floats::<S>::LEN) {
            Some(whole) => whole.iter_mut().zip(rule.as_slice()).for_each(|(slot, rule)| *slot = *rule as u8),
            None => rules[place..].iter_mut().zip(rule.as_slice()).for_each(|(slot, rule)| *slot = *rule as u8),
        }
        at += count;
    }
    stride.reduce_max().sqrt()
}

/// Writes what a block's variables become, and what it adds to fields, into their `columns`, from `place` on.
#[inline(never)]
#[simd]
fn store_results<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    game: &Game,
    matched: Ints<S>,
    columns: &mut [&mut [f32]],
    place: usize,
) {
    for (variable, column) in columns[..block.species.variables.len()].iter_mut().enumerate() {
        store(steer::next_value(block, cache, evaluator, game, variable, matched), column, place);
    }
    for (deposit, column) in block.species.deposits.iter().zip(&mut columns[block.species.variables.len()..]) {
        store(steer::deposited(block, cache, evaluator, deposit, matched), column, place);
    }
}

/// Writes the energy after feeding of the boids from slot `first` on.
#[inline(never)]
#[simd]
fn feed_rows<S: Simd>(
    simd: S,
    scene: &Scene,
    species: usize,
    first: usize,
    energies: &mut [f32],
    cancel: &CancelToken,
) {
    let mut cost = Evaluator::new(&scene.model.species[species].feeding_program);
    let (mut at, end) = (first, first + energies.len());
    while at < end && !cancel.is_canceled() {
        let count = Floats::<S>::LEN.min(scene.flocks[species].row_of(at).end.min(end) - at);
        let mut block = Block::load(simd, scene, species, at, count);
        let cache = &mut SensorCache::new(&block);
        steer::feed(&mut block, cache, &mut cost, |_, _| {});
        store(block.energy, energies, at - first);
        at += count;
    }
}
