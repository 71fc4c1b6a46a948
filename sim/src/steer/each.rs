//! Working out expressions for the boids of a whole species, outside the steering step.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use flockd_scenario::limits;

use super::{Block, Boids, Evaluator, Scene, SensorCache};
use crate::cancel::CancelToken;
use crate::math::simd::{Floats, Mask, WIDEST, lanes_of};
use crate::model::program::{Program, Root};

/// A program, and some of its numbers.
type Wanted<'a> = (&'a Program, &'a [Root]);

/// Calls `take` with the slot and the values of each boid of a `flock` that `is_wanted`, in an order that the vector width
/// does not change. If the program searches, the scene must have been indexed, and in a species with no columns the slots
/// are those of its index.
pub fn evaluate_each(
    vectors: Level,
    scene: &Scene,
    flock: Boids,
    wanted: Wanted,
    is_wanted: &dyn Fn(usize) -> bool,
    cancel: &CancelToken,
    take: &mut dyn FnMut(usize, &[f32]),
) {
    dispatch!(vectors, simd => evaluate_blocks(simd, scene, flock, wanted, is_wanted, cancel, take));
}

#[inline(never)]
#[simd]
fn evaluate_blocks<S: Simd>(
    simd: S,
    scene: &Scene,
    flock: Boids,
    wanted: Wanted,
    is_wanted: &dyn Fn(usize) -> bool,
    cancel: &CancelToken,
    take: &mut dyn FnMut(usize, &[f32]),
) {
    let (program, roots) = wanted;
    // Boids that search do so best beside those that are near them.
    let index = program.searches().then(|| &scene.flocks[flock.species]);
    let boids = if index.is_some() { Boids::indexed(scene, flock.species) } else { flock };
    let origin = |slot: usize| index.and_then(|index| index.origins.get(slot)).map_or(slot, |&origin| origin as usize);
    let mut evaluator = Evaluator::new(program);
    let mut values = [[0.0; 2 * limits::OBSERVATIONS]; WIDEST];
    let (mut at, len) = (0, flock.particles.len());
    while at < len && !cancel.is_canceled() {
        let count = Floats::<S>::LEN.min(index.map_or(len, |index| index.row_of(at).end) - at);
        let lanes = (0..count).fold(0, |bits, lane| bits | u64::from(is_wanted(origin(at + lane))) << lane);
        if lanes != 0 {
            let (block, asked) = (&Block::of(simd, scene, boids, at, count), Mask::<S>::from_bitmask(simd, lanes));
            let cache = &mut SensorCache::new(block);
            evaluator.forget();
            for (nth, root) in roots.iter().enumerate() {
                let numbers = evaluator.number(block, cache, root, asked);
                lanes_of(asked).for_each(|lane| values[lane][nth] = numbers[lane]);
            }
            lanes_of(asked).for_each(|lane| take(origin(at + lane), &values[lane][..roots.len()]));
        }
        at += count;
    }
}
