//! Which rule each boid follows, and the force that it adds up to.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::condition::Comparison;

use super::neighbors::{Sums, count_seen, survey};
use super::threats::{Threat, boid_ahead, obstacle_ahead};
use super::{Block, force, nearest};
use crate::columns::NO_RULE;
use crate::lanes::{Floats, Ints, Mask, Pair};
use crate::model::{Check, Cone, Gauge};

const PASSES: usize = 4;

/// The costly findings about one block, each made when it is first needed.
pub struct Memo<S: Simd> {
    /// Which pass each of `sums` is of. Few species have more passes than this holds; theirs may be walked twice.
    surveyed: [Option<usize>; PASSES],
    sums: [Sums<S>; PASSES],
    /// For boids, then for obstacles.
    threats: [Option<Threat<S>>; 2],
    seen: Option<Floats<S>>,
}

impl<S: Simd> Memo<S> {
    #[inline(always)]
    pub fn new(block: &Block<S>) -> Self {
        Self { surveyed: [None; PASSES], sums: [Sums::zero(block); PASSES], threats: [None; 2], seen: None }
    }

    /// Makes it ready for another block.
    #[inline(always)]
    pub fn forget(&mut self) {
        (self.surveyed, self.threats[0], self.threats[1], self.seen) = ([None; PASSES], None, None, None);
    }

    #[inline(always)]
    pub fn sums(&mut self, block: &Block<S>, pass: usize) -> &Sums<S> {
        let place = pass % PASSES;
        if self.surveyed[place].replace(pass) != Some(pass) {
            survey(block, &block.kind.passes[pass], &mut self.sums[place]);
        }
        &self.sums[place]
    }

    #[inline(always)]
    pub fn threat(&mut self, block: &Block<S>, obstacles: bool) -> &Threat<S> {
        let find = || if obstacles { obstacle_ahead(block) } else { boid_ahead(block) };
        self.threats[usize::from(obstacles)].get_or_insert_with(find)
    }
}

/// Each boid's rule, and that rule's weighted forces added up.
#[inline(always)]
pub fn choose<S: Simd>(block: &Block<S>, memo: &mut Memo<S>) -> (Ints<S>, Pair<S>) {
    let (mut chosen, mut sum) = (Ints::<S>::splat(block.simd, NO_RULE.into()), Pair::zero(block.simd));
    let mut undecided = block.live;
    for (index, rule) in block.kind.rules.iter().enumerate() {
        let followers = rule.when.as_ref().map_or(undecided, |when| holds(block, memo, when, undecided));
        if followers.all_false() {
            continue;
        }
        chosen = followers.select(Ints::<S>::splat(block.simd, index as u32), chosen);
        for &urge in &rule.urges {
            sum.add_where(followers, force(block, memo, urge, followers) * block.kind.urges[urge].1);
        }
        undecided &= !followers;
    }
    (chosen, sum)
}

/// Those of the `asked` lanes for which a condition holds.
#[simd]
pub fn holds<S: Simd>(block: &Block<S>, memo: &mut Memo<S>, check: &Check, asked: Mask<S>) -> Mask<S> {
    if asked.all_false() {
        return asked;
    }
    let mut open = asked;
    match check {
        Check::Not(inner) => asked & !holds(block, memo, inner, asked),
        Check::All(parts) => {
            for part in parts {
                open = holds(block, memo, part, open);
            }
            open
        }
        Check::Any(parts) => {
            for part in parts {
                open &= !holds(block, memo, part, open);
            }
            asked & !open
        }
        &Check::Threat { obstacles } => asked & memo.threat(block, obstacles).exists(),
        &Check::Sees(target) => {
            let sight = block.kind.sight;
            asked & nearest(block, target, asked, sight, block.kind.cone).square.simd_lt(sight * sight)
        }
        &Check::Compare(gauge, comparison, bound) => {
            let value = read(block, memo, gauge, asked, bound);
            let outcome = match comparison {
                Comparison::Under => value.simd_lt(bound),
                Comparison::AtMost => value.simd_le(bound),
                Comparison::Over => value.simd_gt(bound),
                Comparison::AtLeast => value.simd_ge(bound),
            };
            asked & outcome
        }
    }
}

/// A sensor's value in the `asked` lanes. A distance is exact only up to `limit`.
#[inline(always)]
pub fn read<S: Simd>(block: &Block<S>, memo: &mut Memo<S>, gauge: Gauge, asked: Mask<S>, limit: f32) -> Floats<S> {
    match gauge {
        Gauge::Distance(target) => nearest(block, target, asked, limit, Cone::ALL_ROUND).square.sqrt(),
        Gauge::Hunger => block.hunger,
        Gauge::Speed => block.v.length(),
        Gauge::Neighbors => *memo.seen.get_or_insert_with(|| count_seen(block)),
    }
}
