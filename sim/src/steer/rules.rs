//! Which rule each boid follows, and the force that it adds up to.

use fearless_simd::prelude::*;
use flockd_protocol::limits::WEIGHT;

use super::behaviors::force;
use super::block::Block;
use super::expressions::{holds, is_ruled_out, within};
use super::findings::Findings;
use crate::columns::NO_RULE;
use crate::lanes::{Ints, Mask, Pair};

/// The range of a `scale`.
pub const SCALE: [f32; 2] = [-WEIGHT as f32, WEIGHT as f32];
/// A scaled force is cut to this on each axis, so that the square of a sum of them stays finite.
const STRONGEST: f32 = 1e17;

/// Each boid's rule, and that rule's weighted forces added up.
#[inline(always)]
pub fn choose<S: Simd>(block: &Block<S>, findings: &mut Findings<S>) -> (Ints<S>, Pair<S>) {
    let mut chosen = Ints::<S>::splat(block.simd, NO_RULE.into());
    let mut sum = Pair::zero(block.simd);
    let mut undecided = block.live;
    let species = block.species;
    for (index, rule) in species.flying.iter().map(|it| (NO_RULE.into(), it)).chain(species.rules.iter().enumerate()) {
        let followers = match &rule.when {
            Some(when) if is_ruled_out(block, when) => continue,
            Some(when) => holds(block, findings, when, undecided),
            None => undecided,
        };
        if followers.all_false() {
            continue;
        }
        chosen = followers.select(Ints::<S>::splat(block.simd, index as u32), chosen);
        for &behavior in &rule.behaviors {
            sum.add_where(followers, weighted(block, findings, behavior, followers));
        }
        undecided &= !followers;
    }
    (chosen, sum)
}

/// The force of the species' behavior number `behavior` in the `asked` lanes, times its weight and its scale.
#[inline(always)]
pub fn weighted<S: Simd>(block: &Block<S>, findings: &mut Findings<S>, behavior: usize, asked: Mask<S>) -> Pair<S> {
    let factors = &block.species.behaviors[behavior];
    let force = force(block, findings, behavior, asked) * factors.weight;
    let Some(scale) = &factors.scale else { return force };
    let Pair::<S> { x, y } = force.times(within(block, findings, scale, asked, SCALE));
    Pair { x: x.max(-STRONGEST).min(STRONGEST), y: y.max(-STRONGEST).min(STRONGEST) }
}
