//! The nearest food or boid.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{Block, area_of};
use crate::grid::Area;
use crate::lanes::{Floats, Ints, Mask, lanes_of};
use crate::model::{Cone, Target};

/// With no more targets than this, trying all is quicker than the index.
const FEW: usize = 8;
/// What a search costs before its first candidate, in candidates.
const OVERHEAD: f32 = 6.0;

/// Each boid's nearest target.
#[derive(Clone, Copy)]
pub struct Nearest<S: Simd> {
    /// The squared distance: infinite for none.
    pub square: Floats<S>,
    /// Where it is in its index.
    pub slot: Ints<S>,
    pub id: Ints<S>,
}

/// For the `wanted` lanes, the nearest other `target` inside `cone`: the lowest id on a tie. The answer is exact
/// where it is within `limit`, and is otherwise only known to be beyond.
#[simd]
pub fn nearest<S: Simd>(block: &Block<S>, target: Target, wanted: Mask<S>, limit: f32, cone: Cone) -> Nearest<S> {
    let (index, none) = (block.scene.index(target), Ints::<S>::splat(block.simd, 0));
    let mut best = Nearest { square: block.floats(f32::INFINITY), slot: none, id: none };
    if index.len <= FEW {
        consider(block, target, cone, 0..index.len, &mut best);
        return best;
    }
    let [width, height] = block.scene.model.space.size;
    let (limit, density) = (limit.clamp(0.0, width + height), index.density());
    let (mut open, mut radius) = (wanted, limit.min(density.sqrt().recip().max((width + height) * 1e-5)));
    while open.any_true() {
        // Boids that are far apart in a crowd of targets do better to search one by one.
        let together = area_of(block.p, open);
        let candidates = |[low, high]: Area| {
            OVERHEAD + density * (high[0] - low[0] + 2.0 * radius) * (high[1] - low[1] + 2.0 * radius)
        };
        let alone = open.to_bitmask().count_ones() as f32 * candidates([[0.0; 2]; 2]) < candidates(together);
        for lane in lanes_of(open).take(if alone { usize::MAX } else { 1 }) {
            let area = if alone { [block.p.lane(lane); 2] } else { together };
            index.near(
                &area,
                radius,
                #[inline(always)]
                |span| consider(block, target, cone, span.slots, &mut best),
            );
        }
        if radius >= limit {
            break;
        }
        let distance = best.square.sqrt();
        open &= distance.simd_gt(radius);
        radius = open.select(distance.min(3.0 * radius), block.floats(0.0)).reduce_max().min(limit);
    }
    best
}

#[inline(always)]
fn consider<S: Simd>(
    block: &Block<S>,
    target: Target,
    cone: Cone,
    slots: std::ops::Range<usize>,
    best: &mut Nearest<S>,
) {
    let (things, own) = (&block.scene.index(target).things, block.slot_in(target));
    let view = block.view(cone);
    for slot in slots {
        let (d, id) = (block.offset_to(things.position(slot)), things.id[slot]);
        let square = d.square();
        let mut better = square.simd_lt(best.square) | (square.simd_eq(best.square) & best.id.simd_gt(id));
        better &= own.simd_ne(slot as u32);
        if cone != Cone::ALL_ROUND {
            better &= view.contains(d, square);
        }
        best.square = better.select(square, best.square);
        best.slot = better.select(Ints::<S>::splat(block.simd, slot as u32), best.slot);
        best.id = better.select(Ints::<S>::splat(block.simd, id), best.id);
    }
}

/// Step 1 of a tick. Updates the block's hunger, and calls `bite` with each bitten food's place in its list.
#[inline(always)]
pub fn feed<S: Simd>(block: &mut Block<S>, mut bite: impl FnMut(usize)) {
    let Some(feeding) = &block.kind.feeding else { return };
    let peckish = block.live & block.hunger.simd_lt(feeding.full);
    let food = nearest(&*block, Target::Food, peckish, feeding.reach, Cone::ALL_ROUND);
    let eats = peckish & food.square.simd_lt(feeding.reach * feeding.reach);
    block.hunger = eats.select(block.hunger + feeding.gain, block.hunger - feeding.decay);
    for lane in lanes_of(eats) {
        bite(food.id[lane] as usize);
    }
}
