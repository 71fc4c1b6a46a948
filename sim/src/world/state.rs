//! The state of a world, and reading it.

use std::collections::BTreeMap;
use std::sync::Arc;

use flockd_protocol::frame::RawBoid;
use flockd_protocol::state::{Boid, GrassCells, State};
use flockd_protocol::{ColumnValues, state};
use flockd_scenario::columns::Column;
use flockd_scenario::{Formulas, Scenario, limits};

use super::flock::{Flock, PLAYERS_RULE};
use super::game::Game;
use super::objects::{Food, Obstacle, Wall};
use super::scratch::{Contents, Scratch, TickContext};
use crate::field::Values;
use crate::math::random::{Purpose, TickRng, mix, noise_seed};
use crate::math::vectors::Vectors;
use crate::model::Model;
use crate::model::arithmetic::{Arithmetic, ENGINE};
use crate::solid::{Solids, SolidsCache};
use crate::steer::added_forces::Forces;

/// A scenario under way. A clone is an independent world that runs on identically.
#[derive(Clone)]
pub struct World {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) model: Arc<Model>,
    pub(crate) formulas: Formulas,
    pub(crate) seed: u64,
    pub(crate) tick: u64,
    /// In the order of the model's species.
    pub(crate) flocks: Vec<Flock>,
    /// In id order.
    pub(crate) food: Vec<Food>,
    /// In id order.
    pub(crate) obstacles: Vec<Obstacle>,
    /// In id order.
    pub(crate) walls: Arc<Vec<Wall>>,
    pub(crate) solids: SolidsCache,
    pub(crate) grass: Option<GrassCells>,
    /// In the order of the model's fields. One with a formula has none.
    pub(crate) fields: Vec<Values>,
    pub(crate) game: Game,
    /// What `add_forces` has handed in for the next tick.
    pub(crate) forces: Forces,
    /// In id order.
    pub(crate) visits: Vec<Visit>,
    pub(crate) next_boid: u32,
    pub(crate) next_food: u32,
    pub(crate) next_obstacle: u32,
    pub(crate) next_wall: u32,
    pub(crate) arithmetic: Arithmetic,
    /// The most boids that a command may bring it to.
    pub(crate) capacity: usize,
    pub(crate) vectors: Vectors,
    /// Taken out while a tick runs.
    pub(crate) scratch: Option<Box<Scratch>>,
}

/// The stay of a boid that a guest spawned.
#[derive(Clone, Copy)]
pub(crate) struct Visit {
    pub(crate) id: u32,
    /// The tick at which it leaves.
    pub(crate) until: u64,
}

impl World {
    /// The world at tick 0. The scenario must have been checked, as every one is that was read, set or patched.
    pub fn new(scenario: impl Into<Arc<Scenario>>, seed: u64) -> Self {
        Self::with_engine(scenario, seed, ENGINE)
    }

    /// The same, by the arithmetic of an earlier [`ENGINE`], or by today's for an unknown one.
    pub fn with_engine(scenario: impl Into<Arc<Scenario>>, seed: u64, version: u32) -> Self {
        let arithmetic = Arithmetic::of(version);
        let scenario = scenario.into();
        let scenario = formulas_of(&scenario, arithmetic, seed).applied(&scenario, 0).map_or(scenario, Arc::new);
        let mut world = Self::empty(scenario.clone(), seed, arithmetic);
        world.follow_obstacles(&[]);
        world.follow_food(&[]);
        world.follow_walls(&[]);
        world.follow_grass();
        world.start_fields();
        for (species, written) in scenario.species.values().enumerate() {
            world.populate(species, written);
        }
        world.start_variables();
        world
    }

    pub(crate) fn empty(scenario: Arc<Scenario>, seed: u64, arithmetic: Arithmetic) -> Self {
        let model = Model::new(&scenario, |_| false);
        Self {
            flocks: model.species.iter().map(|species| Flock::new(species.columns.len())).collect(),
            fields: vec![Values::default(); model.fields.len()],
            model: Arc::new(model),
            formulas: formulas_of(&scenario, arithmetic, seed),
            scenario,
            seed,
            tick: 0,
            food: Vec::new(),
            obstacles: Vec::new(),
            walls: Arc::default(),
            solids: SolidsCache::default(),
            grass: None,
            game: Game::default(),
            forces: Forces::default(),
            visits: Vec::new(),
            next_boid: 0,
            next_food: 0,
            next_obstacle: 0,
            next_wall: 0,
            arithmetic,
            capacity: limits::BOIDS as usize,
            vectors: Vectors::default(),
            scratch: None,
        }
    }

    /// Runs on these vector instructions in place of the widest.
    pub fn use_vectors(&mut self, vectors: Vectors) {
        self.vectors = vectors;
    }

    /// Goes on by the arithmetic of an earlier [`ENGINE`], or by today's for an unknown one. It is no part of the state.
    pub fn use_engine(&mut self, version: u32) {
        self.arithmetic = Arithmetic::of(version);
        self.formulas = self.formulas_of(&self.scenario);
        self.outdate_indexes();
    }

    /// Refuses commands that would let the population rise above `boids`. It is no part of the state.
    pub fn set_capacity(&mut self, boids: usize) {
        self.capacity = boids.min(limits::BOIDS as usize);
    }

    /// The scenario, with every change made so far.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// The random seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Goes on from here with another random seed.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        self.formulas = std::mem::take(&mut self.formulas).seeded(noise_seed(seed).into());
    }

    /// Ticks completed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Boids alive.
    pub fn population(&self) -> usize {
        self.flocks.iter().map(Flock::len).sum()
    }

    /// Whether a boid is alive.
    pub fn contains(&self, id: u32) -> bool {
        self.locate(id).is_some()
    }

    /// The food, in id order.
    pub fn food(&self) -> impl ExactSizeIterator<Item = state::Food> {
        self.food.iter().map(|&Food { id, x, y, amount, .. }| state::Food { id, x, y, amount })
    }

    /// The obstacles, in id order.
    pub fn obstacles(&self) -> impl ExactSizeIterator<Item = state::Obstacle> {
        self.obstacles.iter().map(|&Obstacle { id, x, y, radius, .. }| state::Obstacle { id, x, y, radius })
    }

    /// The walls, in id order.
    pub fn walls(&self) -> impl ExactSizeIterator<Item = state::Wall> {
        self.walls.iter().map(|wall| state::Wall { id: wall.id, points: wall.points.clone() })
    }

    /// The boids of the species at this index in name order. They come in no particular order.
    pub fn boids(&self, species: usize) -> impl ExactSizeIterator<Item = RawBoid> + Clone {
        (0..self.flocks[species].len()).map(move |at| self.boid(species, at))
    }

    /// The boid at one index of [`World::boids`].
    #[inline]
    pub fn boid(&self, species: usize, at: usize) -> RawBoid {
        let flock = &self.flocks[species];
        let boid = flock.boids.get(at);
        let rule = Some(flock.rule[at]).filter(|&rule| rule < PLAYERS_RULE);
        let energy = self.model.species[species].energy.map_or(0.0, |column| flock.columns[column][at]);
        RawBoid { id: boid.id, position: boid.position, velocity: boid.velocity, energy, rule }
    }

    /// Each boid's id, and its x, y, vx and vy, in the order of [`World::boids`].
    pub fn motion(&self, species: usize) -> (&[u32], [&[f32]; 4]) {
        let boids = &self.flocks[species].boids;
        (&boids.id, boids.floats().map(Vec::as_slice))
    }

    /// Each column of a species, with its boids' values in the order of [`World::boids`].
    pub fn columns(&self, species: usize) -> impl Iterator<Item = (&Column, &[f32])> {
        self.model.species[species].columns.iter().zip(self.flocks[species].columns.iter().map(Vec::as_slice))
    }

    /// The values of one column, if the species has it.
    pub fn column(&self, species: usize, column: &Column) -> Option<&[f32]> {
        Some(&self.flocks[species].columns[self.model.species[species].column(column)?])
    }

    /// The shortest way from one point in the world to another.
    #[inline]
    pub fn offset(&self, from: [f32; 2], to: [f32; 2]) -> [f32; 2] {
        self.model.space.offset(from, to)
    }

    /// The point in the world that stands for one beyond its edges.
    pub fn inside(&self, point: [f32; 2]) -> [f32; 2] {
        self.model.space.inside(point)
    }

    /// The exact state of the boid at one index of [`World::boids`].
    pub(crate) fn exact(&self, species: usize, at: usize) -> Boid {
        let compiled = &self.model.species[species];
        let RawBoid { id, position: [x, y], velocity: [vx, vy], rule, .. } = self.boid(species, at);
        let rule = rule.map(|rule| compiled.rules[usize::from(rule)].name.clone());
        let values =
            self.columns(species).filter_map(|(column, values)| Some((column.clone(), column.shown(values[at])?)));
        Boid { id, species: compiled.name.clone(), x, y, vx, vy, rule, columns: ColumnValues(values.collect()) }
    }

    /// The exact state.
    pub fn state(&self) -> State {
        let mut boids = Vec::with_capacity(self.population());
        for (species, flock) in self.flocks.iter().enumerate() {
            boids.extend((0..flock.len()).map(|at| self.exact(species, at)));
        }
        boids.sort_unstable_by_key(|boid| boid.id);
        State {
            tick: self.tick,
            hash: format!("{:016x}", self.hash()),
            food: self.food().collect(),
            obstacles: self.obstacles().collect(),
            walls: self.walls().collect(),
            grass: self.grass.clone(),
            fields: BTreeMap::from_iter(
                (self.model.fields.iter().enumerate())
                    .filter_map(|(at, it)| Some((it.name.clone(), self.stored_field(at)?))),
            ),
            boids,
        }
    }

    /// A digest of all that [`World::state`] shows.
    pub fn hash(&self) -> u64 {
        let digest = |kind: usize, id: u32, values: &[f32]| {
            values.iter().fold(mix((kind as u64) << 32 | u64::from(id)), |hash, x| mix(hash ^ u64::from(x.to_bits())))
        };
        let food = self.food().map(|food| digest(0, food.id, &[food.x, food.y, food.amount]));
        let obstacles =
            self.obstacles().map(|obstacle| digest(1, obstacle.id, &[obstacle.x, obstacle.y, obstacle.radius]));
        let boids = (0..self.flocks.len()).flat_map(|species| {
            self.boids(species).enumerate().map(move |(at, boid)| {
                let RawBoid { id, position: [x, y], velocity: [vx, vy], energy, rule } = boid;
                let always = digest(2 + species, id, &[x, y, vx, vy, energy, rule.map_or(-1.0, f32::from)]);
                // A boid with no value in a column hashes as if its species had no such column.
                let others = self.columns(species).filter(|(column, _)| **column != Column::Energy);
                let values = others.filter_map(|(column, values)| column.shown(values[at]));
                values.fold(always, |hash, value| mix(hash ^ u64::from(value.to_bits())))
            })
        });
        let cells = self.grass.iter().flat_map(|grass| grass.bare.iter().zip(0..));
        let grass = cells.map(|(&ticks, cell)| digest(2 + limits::SPECIES, cell, &[ticks as f32]));
        let walls = self.walls.iter().map(|wall| digest(3 + limits::SPECIES, wall.id, wall.points.as_flattened()));
        let fields = self.fields.iter().enumerate().flat_map(|(field, values)| {
            values.chunks(4).zip(0..).map(move |(values, nth)| digest(4 + limits::SPECIES + field, nth, values))
        });
        // A sum of digests that each include an id needs no sorting.
        mix(food
            .chain(obstacles)
            .chain(boids)
            .chain(grass)
            .chain(walls)
            .chain(fields)
            .fold(mix(!self.tick), u64::wrapping_add))
    }

    pub(crate) fn contents(&self) -> Contents<'_> {
        let Self { model, flocks, food, obstacles, grass, vectors, .. } = self;
        let (solids, arithmetic) = (self.solids(), self.arithmetic);
        Contents { model, flocks, food, obstacles, solids, grass: grass.as_ref(), arithmetic, vectors: vectors.0 }
    }

    pub(crate) fn solids(&self) -> Solids {
        self.solids.get(&self.obstacles, &self.walls, self.model.space)
    }

    /// The start of the coming tick.
    pub(crate) fn context(&self) -> TickContext {
        let (rng, arithmetic) = (self.rng(), self.arithmetic);
        TickContext {
            rng,
            seed: self.seed,
            tick: self.tick,
            ties: arithmetic.draws_ties.then(|| rng.draws(Purpose::Tie, 0)),
            arithmetic,
        }
    }

    /// The formulas of a scenario, as this world would follow them.
    pub(crate) fn formulas_of(&self, scenario: &Scenario) -> Formulas {
        formulas_of(scenario, self.arithmetic, self.seed)
    }

    pub(crate) fn rng(&self) -> TickRng {
        TickRng::new(self.seed, self.tick)
    }

    /// A boid's species, and its index in that flock.
    pub(crate) fn locate(&self, id: u32) -> Option<(usize, usize)> {
        self.flocks.iter().enumerate().find_map(|(species, flock)| Some((species, flock.find(id)?)))
    }
}

fn formulas_of(scenario: &Scenario, arithmetic: Arithmetic, seed: u64) -> Formulas {
    let formulas = Formulas::of(scenario).seeded(noise_seed(seed).into());
    if arithmetic.confines_formulas { formulas } else { formulas.unconfined() }
}
