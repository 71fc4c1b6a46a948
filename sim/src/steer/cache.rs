//! What has been found out about one block, so that no search is made twice.

use fearless_simd::prelude::*;

use super::block::Block;
use super::candidates::CandidateBuffer;
use super::nearest::{Nearest, count, nearest};
use super::neighbors::{Sums, sum_neighbors};
use super::threats::{Threat, boid_ahead, obstacle_ahead};
use super::tiles::look_up;
use crate::math::simd::{Floats, Mask, Vec2};
use crate::model::passes::Cone;
use crate::model::{IndexId, Target};

const PASSES: usize = 4;

/// The costly findings about one block, each made when it is first needed.
pub struct SensorCache<S: Simd> {
    /// Which pass each of `sums` is of. Few species have more passes than this holds; theirs may be walked twice.
    tile_sums: [Option<usize>; PASSES],
    sums: [Sums<S>; PASSES],
    /// The steering force of each role, and the pass that they are of. Several rules may use them.
    pub steering: (Option<usize>, [Vec2<S>; 3]),
    /// For boids, then for obstacles.
    threats: [Option<Threat<S>>; 2],
    seen: Option<Floats<S>>,
    /// The last search for a nearest target, and the boids for which it found one within its limit.
    found: Option<(Target, Cone, Mask<S>)>,
    nearest: Nearest<S>,
    buffer: Option<CandidateBuffer>,
}

impl<S: Simd> SensorCache<S> {
    #[inline(always)]
    pub fn new(block: &Block<S>) -> Self {
        Self {
            tile_sums: [None; PASSES],
            sums: [Sums::zero(block); PASSES],
            steering: (None, [block.v; 3]),
            threats: [None; 2],
            seen: None,
            found: None,
            nearest: Nearest::none(block),
            buffer: None,
        }
    }

    /// Makes it ready for another block.
    #[inline(always)]
    pub fn forget(&mut self) {
        (self.tile_sums, self.threats[0], self.threats[1], self.seen) = ([None; PASSES], None, None, None);
        (self.found, self.steering.0) = (None, None);
    }

    #[inline(always)]
    pub fn sums(&mut self, block: &Block<S>, pass: usize) -> &Sums<S> {
        let place = pass % PASSES;
        if self.tile_sums[place].replace(pass) != Some(pass) {
            match block.scene.tile_sums {
                Some(tile_sums) => look_up(block, tile_sums, pass, &mut self.sums[place]),
                None => sum_neighbors(block, &block.species.passes[pass], &mut self.buffer, &mut self.sums[place]),
            }
        }
        &self.sums[place]
    }

    #[inline(always)]
    pub fn threat(&mut self, block: &Block<S>, obstacles: bool) -> &Threat<S> {
        let place = &mut self.threats[usize::from(obstacles)];
        match place {
            Some(threat) => threat,
            None => place.insert(if obstacles { obstacle_ahead(block) } else { boid_ahead(block) }),
        }
    }

    /// As [`nearest`]. A rule often heads for the very target that its condition has just measured.
    #[inline(always)]
    pub fn nearest(
        &mut self,
        block: &Block<S>,
        target: Target,
        wanted: Mask<S>,
        limit: f32,
        cone: Cone,
    ) -> &Nearest<S> {
        let known = matches!(self.found, Some((was, seen, found)) if was == target && seen == cone && (wanted & !found).all_false());
        // Grass may be eaten between one look and the next.
        if !known || target == Target::Grass {
            self.nearest = nearest(block, target, wanted, limit, cone);
            self.found = Some((target, cone, wanted & self.nearest.square.simd_lt(limit * limit.abs())));
        }
        &self.nearest
    }

    /// How many of its own species each boid sees.
    #[inline(always)]
    pub fn seen(&mut self, block: &Block<S>) -> Floats<S> {
        *self
            .seen
            .get_or_insert_with(|| count(block, IndexId::Species(block.species_at), block.sight, block.species.cone))
    }
}
