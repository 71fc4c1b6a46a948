//! What has been found out about one block, so that no search is made twice.

use fearless_simd::prelude::*;

use super::block::Block;
use super::candidates::Tray;
use super::nearest::{Nearest, count, nearest};
use super::neighbors::{Sums, survey};
use super::threats::{Threat, boid_ahead, obstacle_ahead};
use super::tiles::look_up;
use crate::lanes::{Floats, Mask};
use crate::model::{Target, Things};
use crate::passes::Cone;

const PASSES: usize = 4;

/// The costly findings about one block, each made when it is first needed.
pub struct Findings<S: Simd> {
    /// Which pass each of `sums` is of. Few species have more passes than this holds; theirs may be walked twice.
    surveyed: [Option<usize>; PASSES],
    sums: [Sums<S>; PASSES],
    /// For boids, then for obstacles.
    threats: [Option<Threat<S>>; 2],
    seen: Option<Floats<S>>,
    /// The last search for a nearest target, and the boids for which it found one within its limit.
    found: Option<(Target, Cone, Mask<S>)>,
    nearest: Nearest<S>,
    tray: Option<Tray>,
}

impl<S: Simd> Findings<S> {
    #[inline(always)]
    pub fn new(block: &Block<S>) -> Self {
        Self {
            surveyed: [None; PASSES],
            sums: [Sums::zero(block); PASSES],
            threats: [None; 2],
            seen: None,
            found: None,
            nearest: Nearest::none(block),
            tray: None,
        }
    }

    /// Makes it ready for another block.
    #[inline(always)]
    pub fn forget(&mut self) {
        (self.surveyed, self.threats[0], self.threats[1], self.seen) = ([None; PASSES], None, None, None);
        self.found = None;
    }

    #[inline(always)]
    pub fn sums(&mut self, block: &Block<S>, pass: usize) -> &Sums<S> {
        let place = pass % PASSES;
        if self.surveyed[place].replace(pass) != Some(pass) {
            match block.scene.surveyed {
                Some(surveyed) => look_up(block, surveyed, pass, &mut self.sums[place]),
                None => survey(block, &block.species.passes[pass], &mut self.tray, &mut self.sums[place]),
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
            .get_or_insert_with(|| count(block, Things::Species(block.species_at), block.sight, block.species.cone))
    }
}
