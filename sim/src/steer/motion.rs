//! From a force to a new velocity, and from that to a new position.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Block, area_of};
use crate::chance::Purpose;
use crate::lanes::{Ints, Pair};

/// The velocity after `force`, the turn limit, noise and the speed limits.
#[inline(always)]
pub fn new_velocity<S: Simd>(block: &Block<S>, force: Pair<S>) -> Pair<S> {
    let (kind, chance) = (block.kind, block.scene.chance);
    let mut new = block.v + force;
    if let Some([cosine, sine]) = kind.max_turn {
        let (along, across) = (block.v.dot(new), block.v.cross(new));
        // The sine of (turn − limit), which unlike a cosine stays precise for small limits.
        let too_sharp = (across.abs() * cosine).simd_gt(along * sine) | (across.simd_eq(0.0) & along.simd_lt(0.0));
        let turn =
            Pair { x: block.floats(cosine), y: across.simd_lt(0.0).select(block.floats(-sine), block.floats(sine)) };
        new = block.heading.rotated(turn).times(new.length()).or(too_sharp & !block.v.is_zero(), new);
    }
    if kind.noise > 0.0 {
        new = new.rotated(Pair::at_angle(chance.draws(Purpose::Noise, 0).centered::<S>(block.id) * kind.noise));
    }
    let slow = new.length().simd_lt(kind.min_speed);
    new = new.limit(kind.max_speed);
    if slow.any_true() {
        let mut heading = block.heading.or(new.is_zero(), new.unit());
        if heading.is_zero().any_true() {
            heading = chance.draws(Purpose::Heading, 0).directions::<S>(block.id).or(heading.is_zero(), heading);
        }
        new = (heading * kind.min_speed).or(slow, new);
    }
    new
}

/// Step 3 of a tick: the position and velocity after moving at `v`, obstacles and edges.
#[inline(always)]
pub fn moved<S: Simd>(block: &Block<S>, v: Pair<S>) -> (Pair<S>, Pair<S>) {
    let p = if block.scene.obstacles.len > 0 { outside_obstacles(block, block.p + v) } else { block.p + v };
    block.scene.model.space.confine(p, v)
}

/// Puts each boid on the rim of every obstacle that it is in, in the order of their list.
#[simd]
fn outside_obstacles<S: Simd>(block: &Block<S>, mut p: Pair<S>) -> Pair<S> {
    let (simd, space, index) = (block.simd, &block.scene.model.space, block.scene.obstacles);
    let (mut open, mut next) = (block.live, Ints::<S>::splat(simd, 0));
    while open.any_true() {
        if space.wrap {
            p = space.confine(p, p).0;
        }
        // The first obstacle from `next` on that holds each boid.
        let (mut first, mut from_center, mut radius) = (Ints::<S>::splat(simd, u32::MAX), p, block.floats(0.0));
        index.near(
            &area_of(p, open),
            block.scene.largest_obstacle,
            #[inline(always)]
            |span| {
                for slot in span.slots {
                    let ([x, y], size, place) =
                        (index.things.position(slot), index.things.level[slot], index.things.id[slot]);
                    let d = space.fold(p - Pair::splat(simd, x, y));
                    let inside = d.square().simd_lt(size * size) & next.simd_le(place) & first.simd_gt(place);
                    first = inside.select(Ints::<S>::splat(simd, place), first);
                    from_center = d.or(inside, from_center);
                    radius = inside.select(block.floats(size), radius);
                }
            },
        );
        open &= first.simd_ne(u32::MAX);
        if open.any_true() {
            // From the very center, it goes out to the right.
            let outward = Pair::splat(simd, 1.0, 0.0).or(from_center.is_zero(), from_center.unit());
            p = (p - from_center + outward.times(radius)).or(open, p);
            next = first + 1;
        }
    }
    p
}
