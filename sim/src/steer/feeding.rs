//! Step 1 of a tick: boids eat, or lose energy.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_scenario::limits::MAGNITUDE;

use super::block::{Block, Scene};
use super::cache::SensorCache;
use super::evaluator::Evaluator;
use super::nearest::{Nearest, nearest};
use crate::math::random::Purpose;
use crate::math::simd::{Floats, Mask, lanes_of};
use crate::model::passes::Cone;
use crate::model::{Feeding, Target};

/// The range of a `cost`.
pub const COST: [f32; 2] = [-MAGNITUDE as f32, MAGNITUDE as f32];

/// Updates the block's energy, and calls `bite` with each biter's slot and its food's index in the list.
/// `cost` has the species' program for that.
#[inline(always)]
pub fn feed<S: Simd>(
    block: &mut Block<S>,
    cache: &mut SensorCache<S>,
    cost: &mut Evaluator<S>,
    mut bite: impl FnMut(usize, usize),
) {
    let Some(feeding) = &block.species.feeding else { return };
    let (_, eats, food) = find_biters(block, feeding);
    let mut energy = eats.select(block.energy + feeding.gain, block.energy - feeding.decay);
    if feeding.graze > 0.0 {
        energy = after_grazing(&*block, feeding, energy);
    }
    if let Some(root) = &feeding.cost {
        block.fed = false;
        cost.forget();
        energy -= cost.within(block, cache, root, block.live, COST);
        block.fed = true;
    }
    block.energy = energy;
    for lane in lanes_of(eats) {
        bite(block.at + lane, food.id[lane] as usize);
    }
}

/// The boids that are under `full`, those of them that bite a food, and that food.
#[inline(always)]
fn find_biters<S: Simd>(block: &Block<S>, feeding: &Feeding) -> (Mask<S>, Mask<S>, Nearest<S>) {
    let hungry = block.live & block.energy.simd_lt(feeding.full);
    let mut food = nearest(block, Target::Food, hungry, feeding.reach, Cone::ALL_ROUND);
    if block.scene.arithmetic.fences_reach && !block.scene.solids.is_empty() {
        for lane in lanes_of(hungry & food.square.simd_lt(feeding.reach * feeding.reach)) {
            (food.square[lane], food.id[lane]) = nearest_open_food(block.scene, block.p.lane(lane), feeding.reach);
        }
    }
    (hungry, hungry & food.square.simd_lt(feeding.reach * feeding.reach), food)
}

/// The squared distance and the id of the nearest food within `reach` of a point and behind nothing solid. With none,
/// the distance is `reach`.
#[inline(never)]
fn nearest_open_food(scene: &Scene, point: [f32; 2], reach: f32) -> (f32, u32) {
    let mut best = (reach * reach, 0);
    scene.food.near(&[point; 2], reach, |span| {
        for slot in span.slots {
            let [x, y] = scene.model.space.offset(point, scene.food.items.position(slot));
            let found = (x * x + y * y, scene.food.items.id[slot]);
            if found < best && !scene.solids.shields_food(point, [x, y]) {
                best = found;
            }
        }
    });
    best
}

/// Enters each boid that wants the green cell under it in the draw for that cell. All must do so before any feeds.
#[inline(always)]
pub fn claim_grass<S: Simd>(block: &Block<S>) {
    let (Some(feeding), Some(grass)) = (&block.species.feeding, &block.scene.grass) else { return };
    let (hungry, eats, _) = find_biters(block, feeding);
    let cells = grass.lattice.cells_at(block.p);
    for lane in lanes_of(hungry & !eats).filter(|&lane| grass.is_green(cells[lane] as usize, false)) {
        grass.claim(cells[lane] as usize, block.scene.rng.draws(Purpose::Grazing, 0).rank(block.id[lane]));
    }
}

/// `energy`, except for the boids that have won their cell.
#[simd]
fn after_grazing<S: Simd>(block: &Block<S>, feeding: &Feeding, mut energy: Floats<S>) -> Floats<S> {
    let Some(grass) = &block.scene.grass else { return energy };
    let cells = grass.lattice.cells_at(block.p);
    for lane in lanes_of(block.live) {
        if grass.grazer(cells[lane] as usize) == Some(block.id[lane]) {
            energy[lane] = block.energy[lane] + feeding.graze;
        }
    }
    energy
}
