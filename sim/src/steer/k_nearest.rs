//! How far each boid's k-th nearest neighbor is. That is then its radius, and the sums go as for any other.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::{Block, area_of};
use super::candidates::{Batch, CandidateBuffer, Candidates, Gathering, Region, gather};
use super::loops::{Candidate, Viewpoint, flags};
use crate::math::simd::{Floats, Mask, larger_square, smaller_square};
use crate::model::passes::{Cone, Zone};

/// The largest k.
const MOST: usize = 32;
/// This many of the shortest distances are kept in registers.
const IN_REGISTERS: usize = 8;
/// The first search is wide enough for about this many times k, so that few boids need a second.
const OVERSAMPLING: f32 = 2.5;
/// It takes a boid to have at most this many times the room of an average one.
const SPARSEST: f32 = 4.0;
/// Lanes search in smaller groups once the index offers them more candidates than this for each.
const SPLIT_THRESHOLD: usize = 40;

/// The squared distance of each boid's k-th nearest in a zone. It is at least the zone's square where there are fewer.
#[inline(never)]
#[simd]
pub fn kth_square<S: Simd>(
    block: &Block<S>,
    with: &[usize],
    zone: &Zone,
    stacked: bool,
    buffer: &mut Option<CandidateBuffer>,
) -> Floats<S> {
    let k = zone.nearest.map_or(1, |k| k as usize).clamp(1, MOST);
    let [width, height] = block.scene.model.space.size;
    let limit = zone.outer.min(width + height + block.species.anticipation * fastest(block, with));
    let how = if stacked { Gathering::Whole } else { Gathering::Filtered { velocities: false } };
    let viewpoint = Viewpoint::new(block, zone.cone);
    let unknown = block.floats(f32::INFINITY);
    let mut found = unknown;
    let mut radii = block.floats(first_guess(block, with, zone, k).max((width + height) * 1e-6).min(limit));
    let mut open = block.live;
    while open.any_true() {
        for (lanes, region) in LaneGroups::new(block, with, open, radii) {
            // With the first places taken, the k-th shortest ends up in the last.
            let mut shortest = [unknown; MOST];
            shortest[..IN_REGISTERS.saturating_sub(k)].fill(block.floats(-1.0));
            let shortest = &mut shortest[..k.max(IN_REGISTERS)];
            for &species in with {
                gather(block, species, &region, how, buffer, |candidates: &Candidates, batches: &[Batch]| {
                    for batch in batches {
                        let insert_sorted = match viewpoint.flags(candidates, batch) {
                            flags::NONE | flags::SELF => insert_sorted::<S, { flags::SELF }>,
                            flags::ALL => insert_sorted::<S, { flags::ALL }>,
                            _ => insert_sorted::<S, { flags::BOTH }>,
                        };
                        insert_sorted(&viewpoint, candidates, batch.span.slots.clone(), zone, shortest);
                    }
                });
            }
            found = lanes.select(shortest[shortest.len() - 1], found);
            // The region reaches farther from a boid in its middle than from one at its edge.
            let [low, high] = region.area;
            let inset =
                (block.p.x - low[0]).min(-block.p.x + high[0]).min(block.p.y - low[1]).min(-block.p.y + high[1]);
            let searched = inset + region.radius;
            open &= !(lanes & (found.simd_le(searched * searched) | searched.simd_ge(limit)));
            radii = lanes.select((found.sqrt() * 1.001).min(searched * 2.0).min(limit), radii);
        }
    }
    found
}

#[inline(always)]
fn fastest<S: Simd>(block: &Block<S>, with: &[usize]) -> f32 {
    with.iter().map(|&species| block.scene.fastest[species]).fold(0.0, f32::max)
}

/// A radius that would hold enough neighbors, if all around were as crowded as the block is.
#[inline(always)]
fn first_guess<S: Simd>(block: &Block<S>, with: &[usize], zone: &Zone, k: usize) -> f32 {
    let [low, high] = block.area;
    let each = (high[0] - low[0]) * (high[1] - low[1]) / block.live.to_bitmask().count_ones() as f32;
    // A block may span the gap between two flocks.
    let density: f32 = with.iter().map(|&species| block.scene.flocks[species].density).sum();
    let each = each.min(SPARSEST / density);
    let view = if zone.cone == Cone::ALL_ROUND { 1.0 } else { 1.5 };
    (zone.inner * zone.inner + OVERSAMPLING * view * k as f32 * each / std::f32::consts::PI).sqrt()
}

/// Merges candidates into each boid's `shortest` squared distances, which are in rising order.
#[inline(never)]
#[simd]
fn insert_sorted<S: Simd, const FLAGS: usize>(
    viewpoint: &Viewpoint<S>,
    candidates: &Candidates,
    slots: Range<usize>,
    zone: &Zone,
    shortest: &mut [Floats<S>],
) {
    let (first, rest) = shortest.split_first_chunk_mut::<IN_REGISTERS>().expect("there are that many places");
    let mut in_registers = *first;
    let inner = zone.inner * zone.inner;
    viewpoint.each::<FLAGS>(
        candidates,
        slots,
        #[inline(always)]
        |Candidate { by, square, .. }| {
            let mut longer = (by & square.simd_ge(inner)).select(square, Floats::<S>::splat(by.token(), f32::INFINITY));
            for place in &mut in_registers {
                (*place, longer) = (smaller_square::<S>(*place, longer), larger_square::<S>(*place, longer));
            }
            for place in &mut *rest {
                (*place, longer) = (smaller_square::<S>(*place, longer), larger_square::<S>(*place, longer));
            }
        },
    );
    *first = in_registers;
}

/// Lanes that do well to search together, each group with the region that it needs.
///
/// A straggler's radius can be a hundred times that of the boids beside it, and take in a whole flock.
pub struct LaneGroups<'a, S: Simd> {
    block: &'a Block<'a, S>,
    with: &'a [usize],
    radii: Floats<S>,
    /// The lanes that are left, as bits.
    left: u64,
}

impl<'a, S: Simd> LaneGroups<'a, S> {
    #[inline(always)]
    pub fn new(block: &'a Block<S>, with: &'a [usize], lanes: Mask<S>, radii: Floats<S>) -> Self {
        Self { block, with, radii, left: lanes.to_bitmask() }
    }
}

impl<S: Simd> Iterator for LaneGroups<'_, S> {
    type Item = (Mask<S>, Region);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.left == 0 {
            return None;
        }
        let (bits, region) = next_group(self.block, self.with, self.left, self.radii);
        self.left &= !bits;
        Some((Mask::<S>::from_bitmask(self.block.simd, bits), region))
    }
}

/// The first of the lanes `bits`, and as many after it as it pays to take along.
#[inline(never)]
#[simd]
fn next_group<S: Simd>(block: &Block<S>, with: &[usize], mut bits: u64, radii: Floats<S>) -> (u64, Region) {
    loop {
        let lanes = Mask::<S>::from_bitmask(block.simd, bits);
        let radius = lanes.select(radii, block.floats(0.0)).reduce_max();
        let region = Region { area: area_of(block.p, lanes), radius };
        let count = bits.count_ones() as usize;
        let mut offered = 0;
        for &species in with {
            let index = &block.scene.flocks[species];
            index.near(&region.area, region.reach(block, species), |span| offered += span.slots.len());
        }
        if count == 1 || offered <= SPLIT_THRESHOLD * count {
            return (bits, region);
        }
        let later = (0..count / 2).fold(bits, |bits, _| bits & (bits - 1));
        bits &= !later;
    }
}
