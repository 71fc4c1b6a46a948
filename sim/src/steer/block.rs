//! A block of boids, one in each lane of a vector, and the scene that they see.

use fearless_simd::prelude::*;

use super::tile_sums::TileSums;
use crate::field::{Fields, Values};
use crate::index::Index;
use crate::index::grid::Area;
use crate::index::particles::Particles;
use crate::life::grazing::GrassView;
use crate::math::random::{Draws, TickRng};
use crate::math::simd::{Floats, Ints, Mask, Vec2, first_lanes, load};
use crate::model::arithmetic::Arithmetic;
use crate::model::passes::Cone;
use crate::model::{Attribute, IndexId, Model, Radius, Species};
use crate::solid::Solids;
use crate::world::flock::Flock;

/// The world as it was when the tick began. Every boid reads this and nothing newer.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub model: &'a Model,
    pub rng: TickRng,
    /// That of the draws in expressions. It is the same all through a tick.
    pub expression_rng: TickRng,
    pub noise_seed: f32,
    /// The ticks completed.
    pub tick: f32,
    /// What `from_center` is measured from.
    pub center: [f32; 2],
    /// Each flock's energies once all have fed, in the steering step of a world whose boids read their neighbors'.
    pub fed_energies: Option<&'a [Vec<f32>]>,
    pub flocks: &'a [Index],
    /// The top speed in each flock, where some species anticipates.
    pub fastest: &'a [f32],
    pub food: &'a Index,
    pub obstacles: &'a Index,
    pub largest_obstacle: f32,
    pub solids: &'a Solids,
    pub arithmetic: Arithmetic,
    /// What orders boids at one distance. With none, their ids do.
    pub ties: Option<Draws>,
    /// For the species that is steering, if its neighbors have been added up already.
    pub tile_sums: Option<&'a TileSums>,
    pub grass: Option<GrassView<'a>>,
    pub fields: &'a [Values],
}

impl<'a> Scene<'a> {
    /// The radius of the obstacle in a slot of its index.
    #[inline(always)]
    pub fn obstacle_radius(&self, slot: usize) -> f32 {
        self.obstacles.columns[0][slot]
    }

    #[inline(always)]
    pub fn fields(&self) -> Fields<'a> {
        Fields { model: self.model, values: self.fields }
    }

    /// The energies of a species in the order of its index, if it has any.
    #[inline(always)]
    pub fn energies(&self, species: usize) -> Option<&'a Vec<f32>> {
        let column = self.model.species[species].energy?;
        Some(self.fed_energies.map_or(&self.flocks[species].columns[column], |fed| &fed[species]))
    }

    #[inline(always)]
    pub fn index(&self, items: IndexId) -> &'a Index {
        match items {
            IndexId::Food => self.food,
            IndexId::Species(species) => &self.flocks[species],
        }
    }
}

/// The boids of one species, in the order of its index or of its flock.
#[derive(Clone, Copy)]
pub struct Boids<'a> {
    pub species: usize,
    pub particles: &'a Particles,
    columns: &'a [Vec<f32>],
}

impl<'a> Boids<'a> {
    #[inline(always)]
    pub fn indexed(scene: &Scene<'a>, species: usize) -> Self {
        Self { species, particles: &scene.flocks[species].items, columns: &scene.flocks[species].columns }
    }

    pub fn new(species: usize, particles: &'a Particles, columns: &'a [Vec<f32>]) -> Self {
        Self { species, particles, columns }
    }

    pub fn of(flocks: &'a [Flock], species: usize) -> Self {
        Self { species, particles: &flocks[species].boids, columns: &flocks[species].columns }
    }
}

/// Boids of one species that lie side by side in one row of its index, or in its flock.
pub struct Block<'a, S: Simd> {
    pub simd: S,
    pub scene: &'a Scene<'a>,
    /// The index of their species in the model.
    pub species_at: usize,
    pub species: &'a Species,
    /// The slot of the first lane.
    pub at: usize,
    /// The lanes that hold a boid.
    pub live: Mask<S>,
    pub area: Area,
    pub slot: Ints<S>,
    pub id: Ints<S>,
    pub p: Vec2<S>,
    pub v: Vec2<S>,
    pub energy: Floats<S>,
    /// Whether it sees the grass as this tick's grazing has left it.
    pub fed: bool,
    pub max_speed: Floats<S>,
    pub max_force: Floats<S>,
    pub sight: Floats<S>,
    /// No boid of the block sees farther.
    pub widest_sight: f32,
    columns: &'a [Vec<f32>],
    /// For a block of one hunter, the one boid that it attacks.
    pub victim: Option<&'a Self>,
}

impl<S: Simd> ExtractToken for Block<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<'a, S: Simd> Block<'a, S> {
    /// The `count` boids from slot `at` of their index on.
    #[inline(always)]
    pub fn load(simd: S, scene: &'a Scene<'a>, species: usize, at: usize, count: usize) -> Self {
        Self::of(simd, scene, Boids::indexed(scene, species), at, count)
    }

    /// The `count` of these boids from slot `at` on.
    #[inline(always)]
    pub fn of(simd: S, scene: &'a Scene<'a>, boids: Boids<'a>, at: usize, count: usize) -> Self {
        let Boids { species, particles: boids, columns } = boids;
        let live = first_lanes(simd, count);
        let p = Vec2 { x: load(simd, &boids.x, at), y: load(simd, &boids.y, at) };
        let v = Vec2 { x: load(simd, &boids.vx, at), y: load(simd, &boids.vy, at) };
        let compiled = &scene.model.species[species];
        let sight = own::<S>(simd, compiled.sight, columns, at);
        let widest_sight = match compiled.sight.column {
            Some(_) => live.select(sight, Floats::<S>::splat(simd, 0.0)).reduce_max(),
            None => compiled.sight.most,
        };
        Self {
            simd,
            scene,
            species_at: species,
            species: compiled,
            at,
            live,
            area: area_of(p, live),
            slot: Ints::<S>::from_fn(simd, |lane| lane as u32) + at as u32,
            id: load(simd, &boids.id, at),
            p,
            v,
            energy: own::<S>(simd, Attribute { most: 0.0, column: compiled.energy }, columns, at),
            fed: true,
            max_speed: own::<S>(simd, compiled.max_speed, columns, at),
            max_force: own::<S>(simd, compiled.max_force, columns, at),
            sight,
            widest_sight,
            columns,
            victim: None,
        }
    }

    /// Each boid's goal, and which have one.
    #[inline(always)]
    pub fn goal(&self) -> (Vec2<S>, Mask<S>) {
        let Some([x, y]) = self.species.goal else { return (self.p, self.nobody()) };
        let goal = Vec2::<S> { x: self.column(x), y: self.column(y) };
        (goal, goal.x.simd_ge(0.0))
    }

    /// A radius for each boid, and the widest of them.
    #[inline(always)]
    pub fn radius(&self, radius: Radius) -> (Floats<S>, f32) {
        match radius {
            Radius::Fixed(radius) => (self.floats(radius), radius),
            Radius::Sight => (self.sight, self.widest_sight),
        }
    }

    /// Each boid's value in one of its species' columns.
    #[inline(always)]
    pub fn column(&self, column: usize) -> Floats<S> {
        load(self.simd, &self.columns[column], self.at)
    }

    #[inline(always)]
    pub fn floats(&self, value: f32) -> Floats<S> {
        Floats::<S>::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn nobody(&self) -> Mask<S> {
        Mask::<S>::splat(self.simd, false)
    }

    /// The shortest offset from each boid to a point.
    #[inline(always)]
    pub fn offset_to(&self, [x, y]: [f32; 2]) -> Vec2<S> {
        self.scene.model.space.fold(Vec2::splat(self.simd, x, y) - self.p)
    }

    /// Each boid's id, if it can be among these items, and else one that no item has.
    #[inline(always)]
    pub fn id_among(&self, items: IndexId) -> Ints<S> {
        if items == IndexId::Food { Ints::<S>::splat(self.simd, u32::MAX) } else { self.id }
    }

    /// Each boid's view through `cone`. One at rest sees all around.
    #[inline(always)]
    pub fn view(&self, cone: Cone) -> View<S> {
        let all_round = self.floats(Cone::ALL_ROUND.0);
        if cone == Cone::ALL_ROUND {
            return View { heading: Vec2::zero(self.simd), edge: all_round };
        }
        View { heading: self.v.unit(), edge: self.v.is_zero().select(all_round, self.floats(cone.0)) }
    }
}

/// Each boid's value of a key.
#[inline(always)]
fn own<S: Simd>(simd: S, key: Attribute, columns: &[Vec<f32>], at: usize) -> Floats<S> {
    match key.column {
        Some(column) => load(simd, &columns[column], at),
        None => Floats::<S>::splat(simd, key.most),
    }
}

/// What each boid of a block can see.
#[derive(Clone, Copy)]
pub struct View<S: Simd> {
    heading: Vec2<S>,
    edge: Floats<S>,
}

impl<S: Simd> View<S> {
    /// That of one boid, in every lane.
    #[inline(always)]
    pub fn of_lane(&self, lane: usize) -> Self {
        let (simd, [x, y]) = (self.edge.token(), self.heading.lane(lane));
        Self { heading: Vec2::splat(simd, x, y), edge: Floats::<S>::splat(simd, self.edge[lane]) }
    }

    /// Whether the offset `d`, whose squared length is `square`, lies in the cone.
    #[inline(always)]
    pub fn contains(&self, d: Vec2<S>, square: Floats<S>) -> Mask<S> {
        let along = self.heading.dot(d);
        (along * along.abs()).simd_ge(self.edge * square)
    }
}

/// The rectangle around the chosen lanes of `p`. It only narrows searches, so it may cross lanes.
#[inline(always)]
pub fn area_of<S: Simd>(p: Vec2<S>, lanes: Mask<S>) -> Area {
    let far = Vec2::<S>::splat(lanes.token(), f32::MAX, f32::MAX);
    let (low, high) = (p.or(lanes, far), p.or(lanes, -far));
    [[low.x.reduce_min(), low.y.reduce_min()], [high.x.reduce_max(), high.y.reduce_max()]]
}
