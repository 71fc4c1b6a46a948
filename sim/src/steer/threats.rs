//! What a boid would hit first if it kept going.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::Block;
use crate::lanes::{Floats, Ints, Mask, Pair};

/// Stands in for a time that would overflow.
pub const LONGEST: f32 = 1e30;

/// Each boid's most pressing threat.
#[derive(Clone, Copy)]
pub struct Threat<S: Simd> {
    /// Ticks to the closest approach: infinite for no threat.
    time: Floats<S>,
    /// From the threat to the boid, at that approach.
    pub gap: Pair<S>,
    pub id: Ints<S>,
}

impl<S: Simd> Threat<S> {
    #[inline(always)]
    pub fn none(block: &Block<S>) -> Self {
        Self { time: block.floats(f32::INFINITY), gap: Pair::zero(block.simd), id: Ints::<S>::splat(block.simd, 0) }
    }

    #[inline(always)]
    pub fn exists(&self) -> Mask<S> {
        self.time.simd_lt(f32::INFINITY)
    }

    /// Keeps the sooner threat in each lane: the lower id on a tie.
    #[inline(always)]
    fn weigh(&mut self, threatens: Mask<S>, time: Floats<S>, gap: Pair<S>, id: u32) {
        let sooner = threatens & (time.simd_lt(self.time) | (time.simd_eq(self.time) & self.id.simd_gt(id)));
        self.time = sooner.select(time, self.time);
        self.gap = gap.or(sooner, self.gap);
        self.id = sooner.select(Ints::<S>::splat(time.token(), id), self.id);
    }
}

/// Among the boids of its own species that each one sees.
#[simd]
pub fn boid_ahead<S: Simd>(block: &Block<S>) -> Threat<S> {
    let (index, kind, view) = (&block.scene.flocks[block.species], block.kind, block.view(block.kind.cone));
    let (others, mut threat) = (&index.things, Threat::none(block));
    index.near(
        &block.area,
        kind.sight,
        #[inline(always)]
        |span| {
            for slot in span.slots {
                let d = block.offset_to(others.position(slot));
                let square = d.square();
                // A boid does not close in on itself, so it needs no telling apart here.
                let closing = block.v - Pair::splat(block.simd, others.vx[slot], others.vy[slot]);
                let time = d.dot(closing) / closing.square();
                let gap = closing.times(time) - d;
                let seen = square.simd_lt(kind.sight * kind.sight) & view.contains(d, square);
                let soon = !closing.is_zero() & time.simd_gt(0.0) & time.simd_le(kind.lookahead);
                threat.weigh(
                    seen & soon & gap.square().simd_lt(kind.clearance * kind.clearance),
                    time,
                    gap,
                    others.id[slot],
                );
            }
        },
    );
    threat
}

/// Among the obstacles, seen or not.
#[simd]
pub fn obstacle_ahead<S: Simd>(block: &Block<S>) -> Threat<S> {
    let (index, kind, mut threat) = (block.scene.obstacles, block.kind, Threat::none(block));
    let (pace, moving) = (block.v.square(), !block.v.is_zero());
    let fastest = block.live.select(pace, block.floats(0.0)).reduce_max().sqrt();
    let reach = fastest * kind.lookahead + kind.clearance + block.scene.largest_obstacle;
    index.near(
        &block.area,
        reach,
        #[inline(always)]
        |span| {
            for slot in span.slots {
                let (d, berth) =
                    (block.offset_to(index.things.position(slot)), index.things.level[slot] + kind.clearance);
                let time = d.dot(block.v) / pace;
                let gap = block.v.times(time.min(kind.lookahead)) - d;
                let threatens = moving & time.simd_gt(0.0) & gap.square().simd_lt(berth * berth);
                threat.weigh(threatens, time, gap, index.things.id[slot]);
            }
        },
    );
    threat
}
