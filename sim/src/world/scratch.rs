//! The indexes that a tick searches, and the rest of its working memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64};

use fearless_simd::Level;
use flockd_protocol::state::GrassCells;

use super::flock::Flock;
use super::objects::{Food, Obstacle};
use crate::field::{FieldScratch, Values};
use crate::index::Index;
use crate::index::particles::{Particle, Particles};
use crate::life::grazing::GrassView;
use crate::math::lattice::Lattice;
use crate::math::random::{Draws, TickRng, noise_seed};
use crate::model::arithmetic::Arithmetic;
use crate::model::{Model, Species};
use crate::solid::Solids;
use crate::steer::Scene;

/// A bit for each species.
pub const EVERY_SPECIES: u32 = u32::MAX;

/// What of a world is indexed.
pub struct Contents<'a> {
    pub model: &'a Model,
    pub flocks: &'a [Flock],
    pub food: &'a [Food],
    pub obstacles: &'a [Obstacle],
    pub solids: Solids,
    pub grass: Option<&'a GrassCells>,
    pub arithmetic: Arithmetic,
    pub vectors: Level,
}

/// A hunter that reaches a boid. The order of the fields is the order in which catches count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attack {
    pub victim: u32,
    /// The lowest wins a contest.
    pub rank: u32,
    pub hunter: u32,
    pub hunter_at: BoidSlot,
    pub victim_at: BoidSlot,
    pub missed: bool,
}

/// Where a boid is kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BoidSlot {
    pub species: usize,
    pub slot: usize,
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
    pub solids: Solids,
    /// Whether `food` shows the world as it is.
    pub food_indexed: bool,
    /// Whether every index does, between two ticks. The next tick then need not make them again.
    pub is_current: bool,
    unsorted: Particles,
    /// For each food, by one species in this tick.
    pub bites: Vec<AtomicU32>,
    /// For each player, the bites of their boids in this tick.
    pub player_bites: Vec<AtomicU32>,
    /// For each cell of grass, as [`GrassView`] has them.
    pub claims: Vec<AtomicU64>,
    pub green: Vec<u64>,
    pub ungrazed: Vec<AtomicU64>,
    /// For each field.
    pub fields: Vec<FieldScratch>,
    /// For each field that one species adds to, what each of its boids adds, in the order of its index.
    pub amounts: Vec<Vec<f32>>,
    /// For each species, as a [`Scene`] has them.
    pub fed_energies: Vec<Vec<f32>>,
    /// For each boid of each species, a bit for each variable that has yet to start.
    pub unstarted: Vec<Vec<u16>>,
    /// For each boid of one species, the `start` of one of those.
    pub starts: Vec<f32>,
    pub attacks: Vec<Attack>,
    /// For each species, the slots of those that are caught, that die or that breed.
    pub chosen: Vec<Vec<u32>>,
    /// For each boid of one species, whether it is among those.
    pub is_chosen: Vec<u8>,
    /// Those that breed, each with its id.
    pub parents: Vec<(u32, BoidSlot)>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Scratch {
    /// Indexes of its own, for looking at a world without running it.
    pub fn of(contents: &Contents) -> Self {
        let mut scratch = Self::default();
        scratch.note_grass(contents.grass, contents.vectors);
        scratch.index(contents, EVERY_SPECIES);
        scratch
    }

    /// Indexes the boids where they are now, for each species that has a bit in `wanted`. The others' must not be read.
    pub fn index(&mut self, contents: &Contents, wanted: u32) {
        self.fit(contents, wanted);
        self.sort(contents, wanted);
    }

    pub fn sort(&mut self, contents: &Contents, wanted: u32) {
        for (at, flock) in contents.flocks.iter().enumerate().filter(|(at, _)| wanted >> at & 1 == 1) {
            self.flocks[at].sort(&flock.boids, &flock.columns, contents.vectors);
        }
    }

    /// Lays a grid over each `wanted` species, and indexes the food and obstacles if they have changed.
    pub fn fit(&mut self, contents: &Contents, wanted: u32) {
        let &Contents { model: &Model { space, ref species, .. }, flocks, food, obstacles, grass, vectors, .. } =
            contents;
        let skips_gaps = contents.arithmetic.skips_gaps;
        self.flocks.resize_with(species.len(), Index::default);
        self.fastest.resize(species.len(), 0.0);
        self.strides.resize(species.len(), 0.0);
        self.chosen.resize_with(species.len(), Vec::new);
        let grazed = grass.filter(|_| species.iter().any(Species::grazes));
        self.claims.resize_with(grazed.map_or(0, |grass| grass.bare.len()), AtomicU64::default);
        let anticipated = species.iter().any(|species| species.anticipation > 0.0);
        let population = flocks.iter().map(Flock::len).sum();
        for (at, flock) in flocks.iter().enumerate().filter(|(at, _)| wanted >> at & 1 == 1) {
            self.flocks[at].summed_area.take(&flock.boids, population, space);
            let radius = species[at].index_radius(at, species[at].extremes(&flock.columns));
            self.flocks[at].fit(&flock.boids, radius, space, skips_gaps, vectors);
            if anticipated {
                let squares = flock.boids.vx.iter().zip(&flock.boids.vy).map(|(vx, vy)| vx * vx + vy * vy);
                self.fastest[at] = squares.fold(0.0, f32::max).sqrt();
            }
        }
        let mut rebuild = |index: &mut Index, positions: &mut dyn Iterator<Item = [f32; 2]>, columns: &[Vec<f32>]| {
            self.unsorted.resize(0);
            for (position, id) in positions.zip(0..) {
                self.unsorted.push(Particle { id, position, velocity: [0.0; 2] });
            }
            index.summed_area.take(&self.unsorted, population, space);
            index.fit(&self.unsorted, 0.0, space, skips_gaps, vectors);
            index.sort(&self.unsorted, columns, vectors);
        };
        if !std::mem::replace(&mut self.food_indexed, true) {
            rebuild(&mut self.food, &mut food.iter().map(|food| [food.x, food.y]), &[]);
            self.bites.resize_with(food.len(), AtomicU32::default);
        }
        if !Arc::ptr_eq(&self.solids.obstacles, &contents.solids.obstacles) {
            let radii = [obstacles.iter().map(|obstacle| obstacle.radius).collect()];
            rebuild(&mut self.obstacles, &mut obstacles.iter().map(|obstacle| [obstacle.x, obstacle.y]), &radii);
            self.largest_obstacle = obstacles.iter().map(|obstacle| obstacle.radius).fold(0.0, f32::max);
        }
        self.solids = contents.solids.clone();
    }

    /// What boids see, once it has been fitted and sorted.
    pub fn scene<'a>(
        &'a self,
        model: &'a Model,
        grass: Option<&'a GrassCells>,
        fields: &'a [Values],
        context: TickContext,
    ) -> Scene<'a> {
        let Self { flocks, fastest, food, obstacles, largest_obstacle, claims, green, ungrazed, .. } = self;
        let TickContext { rng, seed, tick, ties, arithmetic } = context;
        let grass = grass.map(|&GrassCells { cell, columns, rows, .. }| GrassView {
            lattice: Lattice { cell, columns, rows, space: model.space },
            claims,
            green,
            ungrazed,
        });
        Scene {
            model,
            rng,
            expression_rng: TickRng::new(seed, tick),
            noise_seed: noise_seed(seed),
            tick: tick as f32,
            center: [0.0; 2],
            fed_energies: None,
            flocks,
            fastest,
            food,
            obstacles,
            largest_obstacle: *largest_obstacle,
            solids: &self.solids,
            arithmetic,
            ties,
            tile_sums: None,
            grass,
            fields,
        }
    }
}

/// When a step of a tick takes place.
#[derive(Clone, Copy)]
pub struct TickContext {
    pub rng: TickRng,
    pub seed: u64,
    /// The ticks completed.
    pub tick: u64,
    /// As a [`Scene`] has them. They are the same all through a tick.
    pub ties: Option<Draws>,
    pub arithmetic: Arithmetic,
}
