//! The state of a world, and reading it.

mod checkpoint;
mod commands;
mod population;
mod props;
mod recipe;

use std::sync::Arc;

use flockd_protocol::frame::Sighting;
use flockd_protocol::state::{Boid, Food, Obstacle, State};
use flockd_protocol::{Scenario, limits};

pub use checkpoint::CheckpointError;
pub use commands::Outcome;

use crate::Vectors;
use crate::chance::{Chance, mix};
use crate::columns::{Flock, NO_RULE};
use crate::model::Model;
use crate::tick::Scratch;

/// A scenario under way. A clone is an independent world that runs on identically.
#[derive(Clone)]
pub struct World {
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) model: Arc<Model>,
    seed: u64,
    pub(crate) tick: u64,
    /// In the order of the model's kinds.
    pub(crate) flocks: Vec<Flock>,
    /// In id order.
    pub(crate) food: Vec<Patch>,
    /// In id order.
    pub(crate) obstacles: Vec<Rock>,
    /// In id order.
    visits: Vec<Visit>,
    pub(crate) next_boid: u32,
    next_food: u32,
    next_obstacle: u32,
    /// The most boids that a command may bring it to.
    capacity: usize,
    pub(crate) vectors: Vectors,
    pub(crate) scratch: Scratch,
}

/// A food.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    pub amount: f32,
    /// What it refills to.
    full: f32,
    /// Its place in the scenario's list, unless a command added it.
    listed: Option<u32>,
}

/// An obstacle.
#[derive(Clone, Copy)]
pub(crate) struct Rock {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    pub radius: f32,
    /// Its place in the scenario's list, unless a command added it.
    listed: Option<u32>,
}

/// The stay of a boid that a guest spawned.
#[derive(Clone, Copy)]
struct Visit {
    id: u32,
    /// The tick at which it leaves.
    until: u64,
}

impl World {
    /// The world at tick 0. The scenario must have come through its checks, as all do that
    /// [`Scenario`]'s own functions give.
    pub fn new(scenario: impl Into<Arc<Scenario>>, seed: u64) -> Self {
        let scenario = scenario.into();
        let mut world = Self::empty(scenario.clone(), seed);
        world.follow_props(None);
        for (species, written) in scenario.species.values().enumerate() {
            world.populate(species, written);
        }
        world
    }

    fn empty(scenario: Arc<Scenario>, seed: u64) -> Self {
        Self {
            model: Arc::new(Model::new(&scenario)),
            flocks: vec![Flock::default(); scenario.species.len()],
            scenario,
            seed,
            tick: 0,
            food: Vec::new(),
            obstacles: Vec::new(),
            visits: Vec::new(),
            next_boid: 0,
            next_food: 0,
            next_obstacle: 0,
            capacity: limits::BOIDS as usize,
            vectors: Vectors::default(),
            scratch: Scratch::default(),
        }
    }

    /// Runs on these vector instructions in place of the widest.
    pub fn use_vectors(&mut self, vectors: Vectors) {
        self.vectors = vectors;
    }

    /// Refuses commands that would raise the population above `boids`. It is no part of the state.
    pub fn set_capacity(&mut self, boids: usize) {
        self.capacity = boids.min(limits::BOIDS as usize);
    }

    /// The scenario, with every change made so far.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    /// What chance in this world depends on.
    pub fn seed(&self) -> u64 {
        self.seed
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
    pub fn food(&self) -> impl ExactSizeIterator<Item = Food> {
        self.food.iter().map(|patch| {
            let mut food = Food::default();
            (food.id, food.x, food.y, food.amount) = (patch.id, patch.x, patch.y, patch.amount);
            food
        })
    }

    /// The obstacles, in id order.
    pub fn obstacles(&self) -> impl ExactSizeIterator<Item = Obstacle> {
        self.obstacles.iter().map(|rock| {
            let mut obstacle = Obstacle::default();
            (obstacle.id, obstacle.x, obstacle.y, obstacle.radius) = (rock.id, rock.x, rock.y, rock.radius);
            obstacle
        })
    }

    /// The boids of the species at this place in name order. They come in no particular order.
    pub fn boids(&self, species: usize) -> impl ExactSizeIterator<Item = Sighting> + Clone {
        (0..self.flocks[species].len()).map(move |at| self.boid(species, at))
    }

    /// The boid at one place of [`World::boids`].
    #[inline]
    pub fn boid(&self, species: usize, at: usize) -> Sighting {
        let flock = &self.flocks[species];
        let (boid, rule) = (flock.boids.get(at), Some(flock.rule[at]).filter(|&rule| rule != NO_RULE));
        Sighting { id: boid.id, position: boid.position, velocity: boid.velocity, hunger: boid.level, rule }
    }

    /// The exact state.
    pub fn state(&self) -> State {
        let mut state = State::default();
        (state.tick, state.hash) = (self.tick, format!("{:016x}", self.hash()));
        (state.food, state.obstacles) = (self.food().collect(), self.obstacles().collect());
        state.boids.reserve_exact(self.population());
        for (species, kind) in self.model.kinds.iter().enumerate() {
            state.boids.extend(self.boids(species).map(|seen| {
                let mut boid = Boid::default();
                (boid.id, boid.species) = (seen.id, kind.name.clone());
                ([boid.x, boid.y], [boid.vx, boid.vy]) = (seen.position, seen.velocity);
                boid.hunger = kind.feeding.as_ref().map(|_| seen.hunger);
                boid.rule = seen.rule.map(|rule| kind.rules[usize::from(rule)].name.clone());
                boid
            }));
        }
        state.boids.sort_unstable_by_key(|boid| boid.id);
        state
    }

    /// A digest of all that [`World::state`] shows.
    pub fn hash(&self) -> u64 {
        let digest = |kind: usize, id: u32, values: &[f32]| {
            values.iter().fold(mix((kind as u64) << 32 | u64::from(id)), |hash, x| mix(hash ^ u64::from(x.to_bits())))
        };
        let food = self.food().map(|food| digest(0, food.id, &[food.x, food.y, food.amount]));
        let obstacles = self.obstacles().map(|rock| digest(1, rock.id, &[rock.x, rock.y, rock.radius]));
        let boids = (0..self.flocks.len()).flat_map(|species| {
            self.boids(species).map(move |Sighting { id, position: [x, y], velocity: [vx, vy], hunger, rule }| {
                digest(2 + species, id, &[x, y, vx, vy, hunger, rule.map_or(-1.0, f32::from)])
            })
        });
        // A sum of digests that each include an id needs no sorting.
        mix(food.chain(obstacles).chain(boids).fold(mix(!self.tick), u64::wrapping_add))
    }

    pub(crate) fn chance(&self) -> Chance {
        Chance::new(self.seed, self.tick)
    }

    /// A boid's species, and its place in that flock.
    pub(crate) fn locate(&self, id: u32) -> Option<(usize, usize)> {
        self.flocks.iter().enumerate().find_map(|(species, flock)| Some((species, flock.find(id)?)))
    }
}
