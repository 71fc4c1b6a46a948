//! Feeding, steering and moving, for a [`Block`] of boids at a time.
//!
//! Each lane of a vector is a boid, and each candidate neighbor is broadcast to all lanes. What a lane computes never
//! depends on who shares its block, which is why every vector width and thread count gives the same bits.

mod behaviors;
mod motion;
mod nearest;
mod neighbors;
mod rules;
mod threats;

use fearless_simd::prelude::*;

pub use behaviors::{force, quarry};
pub use motion::{moved, new_velocity};
pub use nearest::{feed, nearest};
pub use neighbors::is_neighbor;
pub use rules::{Memo, choose, holds, read};

use crate::chance::Chance;
use crate::grid::Area;
use crate::index::Index;
use crate::lanes::{Floats, Ints, Mask, Pair, load};
use crate::model::{Cone, Kind, Model, Pass, Target};

/// The world as it was when the tick began. Every boid reads this and nothing newer.
pub struct Scene<'a> {
    pub model: &'a Model,
    pub chance: Chance,
    pub flocks: &'a [Index],
    /// The top speed in each flock, where some species anticipates.
    pub fastest: &'a [f32],
    pub food: &'a Index,
    pub obstacles: &'a Index,
    pub largest_obstacle: f32,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub fn index(&self, target: Target) -> &'a Index {
        match target {
            Target::Food => self.food,
            Target::Species(species) => &self.flocks[species],
        }
    }
}

/// Boids of one species that lie side by side in one row of its index.
pub struct Block<'a, S: Simd> {
    pub simd: S,
    pub scene: &'a Scene<'a>,
    pub species: usize,
    pub kind: &'a Kind,
    /// The slot of the first lane.
    pub at: usize,
    /// The lanes that hold a boid.
    pub live: Mask<S>,
    pub area: Area,
    pub slot: Ints<S>,
    pub id: Ints<S>,
    pub p: Pair<S>,
    pub v: Pair<S>,
    /// The velocity at length 1, or zero at rest.
    pub heading: Pair<S>,
    pub hunger: Floats<S>,
}

impl<S: Simd> ExtractToken for Block<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<'a, S: Simd> Block<'a, S> {
    /// The `count` boids from slot `at` on.
    #[inline(always)]
    pub fn load(simd: S, scene: &'a Scene<'a>, species: usize, at: usize, count: usize) -> Self {
        let boids = &scene.flocks[species].things;
        let lane = Ints::<S>::from_fn(simd, |lane| lane as u32);
        let live = lane.simd_lt(count as u32);
        let p = Pair { x: load(simd, &boids.x, at), y: load(simd, &boids.y, at) };
        let v = Pair { x: load(simd, &boids.vx, at), y: load(simd, &boids.vy, at) };
        Self {
            simd,
            scene,
            species,
            kind: &scene.model.kinds[species],
            at,
            live,
            area: area_of(p, live),
            slot: lane + at as u32,
            id: load(simd, &boids.id, at),
            p,
            v,
            heading: v.unit(),
            hunger: load(simd, &boids.level, at),
        }
    }

    #[inline(always)]
    pub fn floats(&self, value: f32) -> Floats<S> {
        Floats::<S>::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn nobody(&self) -> Mask<S> {
        Mask::<S>::splat(self.simd, false)
    }

    /// The shortest offset from each boid to a spot.
    #[inline(always)]
    pub fn offset_to(&self, [x, y]: [f32; 2]) -> Pair<S> {
        self.scene.model.space.fold(Pair::splat(self.simd, x, y) - self.p)
    }

    /// Each boid's slot in the index of `target`, or one that no thing has.
    #[inline(always)]
    pub fn slot_in(&self, target: Target) -> Ints<S> {
        if target == Target::Species(self.species) { self.slot } else { Ints::<S>::splat(self.simd, u32::MAX) }
    }

    /// How far from the block a boid of `species` can be and still count in `pass`.
    #[inline(always)]
    pub fn reach(&self, pass: &Pass, species: usize) -> f32 {
        pass.reach + self.kind.anticipation * self.scene.fastest[species]
    }

    /// Each boid's view through `cone`. One at rest sees all round.
    #[inline(always)]
    pub fn view(&self, cone: Cone) -> View<S> {
        let edge = self.v.is_zero().select(self.floats(Cone::ALL_ROUND.0), self.floats(cone.0));
        View { heading: self.heading, edge }
    }
}

/// What each boid of a block can see.
#[derive(Clone, Copy)]
pub struct View<S: Simd> {
    heading: Pair<S>,
    edge: Floats<S>,
}

impl<S: Simd> View<S> {
    /// Whether the offset `d`, whose squared length is `square`, lies in the cone.
    #[inline(always)]
    pub fn contains(&self, d: Pair<S>, square: Floats<S>) -> Mask<S> {
        let along = self.heading.dot(d);
        (along * along.abs()).simd_ge(self.edge * square)
    }
}

/// The rectangle around the chosen lanes of `p`. It only narrows searches, so it may cross lanes.
#[inline(always)]
fn area_of<S: Simd>(p: Pair<S>, lanes: Mask<S>) -> Area {
    let far = Pair::<S>::splat(lanes.token(), f32::MAX, f32::MAX);
    let (low, high) = (p.or(lanes, far), p.or(lanes, -far));
    [[low.x.reduce_min(), low.y.reduce_min()], [high.x.reduce_max(), high.y.reduce_max()]]
}
