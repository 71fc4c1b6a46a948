//! One solid shape, as all the boids of a block meet it.

use fearless_simd::prelude::*;

use crate::grid::Area;
use crate::lanes::{Floats, Mask, Pair};
use crate::solid::{Point, Shape};

/// The line of a [`Shape`], in every lane.
pub struct Segment<S: Simd> {
    start: Pair<S>,
    direction: Pair<S>,
    length: f32,
}

impl<S: Simd> Segment<S> {
    #[inline(always)]
    pub fn of(simd: S, shape: &Shape, shift: Point) -> Self {
        let [x, y] = (shape.start + shift).rounded();
        let [run, rise] = shape.direction.rounded();
        Self { start: Pair::splat(simd, x, y), direction: Pair::splat(simd, run, rise), length: shape.length as f32 }
    }

    /// From its nearest point to each spot.
    #[inline(always)]
    pub fn away(&self, spots: Pair<S>) -> Pair<S> {
        let offset = spots - self.start;
        offset - self.direction.times(offset.dot(self.direction).max(0.0).min(self.length))
    }

    /// Whether a step keeps more than `margin` to one side of it, however far it is drawn out.
    #[inline(always)]
    pub fn is_beside(&self, from: Pair<S>, to: Pair<S>, margin: f32) -> Mask<S> {
        let before = self.direction.cross(from - self.start);
        let after = self.direction.cross(to - self.start);
        before.min(after).simd_gt(margin) | before.max(after).simd_lt(-margin)
    }

    /// The ticks until a boid at `p`, which is farther off, comes within `berth`. Infinite if it never does.
    #[inline(always)]
    pub fn time_to(&self, p: Pair<S>, v: Pair<S>, berth: f32) -> Floats<S> {
        let never = Floats::<S>::splat(p.x.token(), f32::INFINITY);
        let offset = p - self.start;
        let side = self.direction.cross(offset);
        let to_side = (never.min(berth).copysign(side) - side) / self.direction.cross(v);
        let along = (offset + v.times(to_side)).dot(self.direction);
        let hits = side.abs().simd_ge(berth) & to_side.simd_ge(0.0) & along.simd_ge(0.0) & along.simd_le(self.length);
        let mut time = hits.select(to_side, never);
        for from_end in [offset, offset - self.direction * self.length] {
            let aside = from_end.cross(v);
            let room = v.square() * (berth * berth) - aside * aside;
            let to_end = (-from_end.dot(v) - room.sqrt()) / v.square();
            time = (room.simd_gt(0.0) & from_end.dot(v).simd_lt(0.0) & to_end.simd_lt(time)).select(to_end, time);
        }
        time
    }
}

/// The corners of an area, moved out by `reach`.
#[inline(always)]
pub fn widened([low, high]: Area, reach: f32) -> [Point; 2] {
    [Point::of(low) - Point::of([reach; 2]), Point::of(high) + Point::of([reach; 2])]
}
