//! The nearest food, boid or goal, and how many are near.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::{Block, View, area_of};
use super::candidates::{Region, RegionFilter, each_within};
use super::nearest_grass::nearest_grass;
use crate::index::Span;
use crate::index::grid::Area;
use crate::math::simd::{Floats, Ints, Mask, lanes_of};
use crate::model::passes::Cone;
use crate::model::{IndexId, Target};

/// With no more targets than this, trying all is quicker than the index.
const FEW: usize = 8;
/// With no more than this, and a limit that leaves most out, filtering all is.
const SOME: usize = 32;
/// What a search costs before its first candidate, in candidates.
const OVERHEAD: f32 = 6.0;

/// Each boid's nearest target.
#[derive(Clone, Copy)]
pub struct Nearest<S: Simd> {
    /// The squared distance: infinite for none.
    pub square: Floats<S>,
    /// Where it is in its index, or the number of its cell.
    pub slot: Ints<S>,
    pub id: Ints<S>,
    /// Of a boid.
    pub species: Ints<S>,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    pub fn none(block: &Block<S>) -> Self {
        let none = Ints::<S>::splat(block.simd, 0);
        Self { square: block.floats(f32::INFINITY), slot: none, id: none, species: none }
    }
}

/// For the `wanted` lanes, the nearest other `target` inside `cone`. The answer is exact
/// where it is within `limit`, and is otherwise only known to be beyond.
#[inline(always)]
pub fn nearest<S: Simd>(block: &Block<S>, target: Target, wanted: Mask<S>, limit: f32, cone: Cone) -> Nearest<S> {
    let items = match target {
        Target::Food => IndexId::Food,
        Target::Grass => return nearest_grass(block, wanted, cone),
        Target::Goal => return nearest_goal(block, cone),
        Target::Boids(species) if species.is_power_of_two() => IndexId::Species(species.trailing_zeros() as usize),
        Target::Boids(_) => return nearest_in_group(block, target, wanted, limit, cone),
    };
    nearest_of(block, items, wanted, limit, cone)
}

#[inline(never)]
#[simd]
fn nearest_in_group<S: Simd>(block: &Block<S>, group: Target, wanted: Mask<S>, limit: f32, cone: Cone) -> Nearest<S> {
    let mut best = Nearest::none(block);
    for items in group.items() {
        let other = nearest_of(block, items, wanted, limit, cone);
        let better = other.square.simd_lt(best.square)
            | (other.square.simd_eq(best.square) & wins_tie(block, items, other.id, best.id));
        best = Nearest {
            square: better.select(other.square, best.square),
            slot: better.select(other.slot, best.slot),
            id: better.select(other.id, best.id),
            species: better.select(other.species, best.species),
        };
    }
    best
}

#[inline(never)]
#[simd]
fn nearest_goal<S: Simd>(block: &Block<S>, cone: Cone) -> Nearest<S> {
    let (goal, has_one) = block.goal();
    let d = block.scene.model.space.fold(goal - block.p);
    let none = Nearest::none(block);
    Nearest { square: (has_one & block.view(cone).contains(d, d.square())).select(d.square(), none.square), ..none }
}

/// Whether it is certain, without a search, that none of these items is within `limit` of any boid of the block.
#[inline(always)]
pub fn is_clear<S: Simd>(block: &Block<S>, items: IndexId, limit: f32) -> bool {
    let index = block.scene.index(items);
    index.len == 0 || index.summed_area.is_clear(&block.area, limit)
}

#[inline(always)]
fn nearest_of<S: Simd>(block: &Block<S>, target: IndexId, wanted: Mask<S>, limit: f32, cone: Cone) -> Nearest<S> {
    match is_clear(block, target, limit) {
        true => Nearest::none(block),
        false => search(block, target, wanted, limit, cone),
    }
}

#[inline(never)]
#[simd]
fn search<S: Simd>(block: &Block<S>, target: IndexId, wanted: Mask<S>, limit: f32, cone: Cone) -> Nearest<S> {
    let index = block.scene.index(target);
    let mut best = Nearest::none(block);
    if let IndexId::Species(species) = target {
        best.species = Ints::<S>::splat(block.simd, species as u32);
    }
    let view = (cone != Cone::ALL_ROUND).then(
        #[inline(always)]
        || block.view(cone),
    );
    if index.len <= FEW {
        for slot in 0..index.len {
            consider(block, target, view, slot, &mut best);
        }
        return best;
    }
    let [width, height] = block.scene.model.space.size;
    let limit = limit.max(0.0).min(width + height);
    if index.len <= SOME && limit < index.spacing {
        let filter = RegionFilter::new(block, &Region { area: block.area, radius: limit });
        let all = Span { slots: 0..index.len, folded: block.scene.model.space.wrap };
        let mut visit = {
            #[inline(always)]
            |slot| consider(block, target, view, slot, &mut best)
        };
        filter.each_in(block, index, all, &mut visit);
        return best;
    }
    let mut open = wanted;
    let mut radius = limit.min(index.spacing.max((width + height) * 1e-5));
    while open.any_true() {
        let candidates = |[low, high]: Area| {
            OVERHEAD + index.density * (high[0] - low[0] + 2.0 * radius) * (high[1] - low[1] + 2.0 * radius)
        };
        let mut area = block.area;
        let mut alone = false;
        if candidates(area) > 2.0 * OVERHEAD {
            // Boids that are far apart in a crowd of targets do better to search one by one.
            area = area_of(block.p, open);
            alone = open.to_bitmask().count_ones() as f32 * candidates([[0.0; 2]; 2]) < candidates(area);
        }
        for lane in lanes_of(open).take(if alone { usize::MAX } else { 1 }) {
            let area = if alone { [block.p.lane(lane); 2] } else { area };
            each_within(
                block,
                index,
                &Region { area, radius },
                #[inline(always)]
                |slot| consider(block, target, view, slot, &mut best),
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
fn consider<S: Simd>(block: &Block<S>, target: IndexId, view: Option<View<S>>, slot: usize, best: &mut Nearest<S>) {
    let items = &block.scene.index(target).items;
    let d = block.offset_to(items.position(slot));
    let id = items.id[slot];
    let square = d.square();
    let mut better = square.simd_lt(best.square);
    let tied = square.simd_eq(best.square);
    if tied.any_true() {
        better |= tied & wins_tie(block, target, Ints::<S>::splat(block.simd, id), best.id);
    }
    better &= block.id_among(target).simd_ne(id);
    if let Some(view) = view {
        better &= view.contains(d, square);
    }
    best.square = better.select(square, best.square);
    best.slot = better.select(Ints::<S>::splat(block.simd, slot as u32), best.slot);
    best.id = better.select(Ints::<S>::splat(block.simd, id), best.id);
}

/// Whether an item counts as nearer than a `rival` at the same distance: a boid by a draw, a food by its lower id.
#[inline(always)]
pub fn wins_tie<S: Simd>(block: &Block<S>, items: IndexId, id: Ints<S>, rival: Ints<S>) -> Mask<S> {
    match block.scene.ties.filter(|_| items != IndexId::Food) {
        Some(draws) => draws.bits_of::<S>(id).simd_lt(draws.bits_of::<S>(rival)),
        None => id.simd_lt(rival),
    }
}

/// How many other items each boid has inside `cone` and closer than its `radius`.
#[inline(never)]
#[simd]
pub fn count<S: Simd>(block: &Block<S>, items: IndexId, radius: Floats<S>, cone: Cone) -> Floats<S> {
    let index = block.scene.index(items);
    let own = block.id_among(items);
    let view = block.view(cone);
    let mut count = block.floats(0.0);
    index.near(
        &block.area,
        block.live.select(radius, block.floats(0.0)).reduce_max(),
        #[inline(always)]
        |span| {
            for slot in span.slots {
                let d = block.offset_to(index.items.position(slot));
                let square = d.square();
                let seen = square.simd_lt(radius * radius) & view.contains(d, square);
                count = (seen & own.simd_ne(index.items.id[slot])).select(count + 1.0, count);
            }
        },
    );
    count
}
