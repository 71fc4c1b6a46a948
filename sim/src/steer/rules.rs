//! Which rule each boid follows, the force that it adds up to, what its variables become, and what it adds to fields.

use fearless_simd::prelude::*;
use flockd_scenario::limits::{MAGNITUDE, WEIGHT};

use super::behaviors::force;
use super::block::Block;
use super::cache::SensorCache;
use super::evaluator::Evaluator;
use super::players::{follow_players, set_by_players};
use crate::field::cut;
use crate::math::simd::{Floats, Ints, Mask, Vec2};
use crate::model::Deposit;
use crate::model::program::Root;
use crate::world::flock::NO_RULE;
use crate::world::game::Game;

/// The range of a `scale`.
pub const SCALE: [f32; 2] = [-WEIGHT as f32, WEIGHT as f32];
/// A scaled force is cut to this on each axis, so that the square of a sum of them stays finite.
const STRONGEST: f32 = 1e17;

/// What the rules make of a block.
pub struct Choice<S: Simd> {
    /// The rule whose forces each boid steers by, as a flock stores it.
    pub rule: Ints<S>,
    /// The rule whose `set` and `add` apply. It differs for a boid that flies to a goal in place of following its rules.
    pub matched: Ints<S>,
    /// The weighted forces, added up.
    pub sum: Vec2<S>,
}

/// `evaluator` has the species' program for steering.
#[inline(always)]
pub fn choose<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    game: &Game,
) -> Choice<S> {
    let species = block.species;
    let none = Ints::<S>::splat(block.simd, NO_RULE.into());
    let (mut matched, mut sum, mut lanes) = (none, Vec2::zero(block.simd), block.live);
    if species.takes_rules {
        let (entered, rules, forces) = follow_players(block, cache, evaluator, game);
        (matched, sum, lanes) = (entered.select(rules, none), forces, lanes & !entered);
    }
    let flown = if species.goal_behavior.is_some() { lanes & block.goal().1 } else { block.nobody() };
    let mut undecided =
        if species.variables.is_empty() && species.deposits.is_empty() { lanes & !flown } else { lanes };
    // Turn 0 is that of the boids that fly to a goal, and each rule has a turn after it.
    for turn in usize::from(flown.all_false())..species.rules.len() + 1 {
        let (steered, behaviors) = match turn.checked_sub(1) {
            None => (flown, species.goal_behavior.as_slice()),
            Some(index) => {
                let rule = &species.rules[index];
                let followers = match &rule.when {
                    Some(when) if evaluator.is_ruled_out(block, when) => continue,
                    Some(when) => evaluator.holds(block, cache, when, undecided),
                    None => undecided,
                };
                matched = followers.select(Ints::<S>::splat(block.simd, index as u32), matched);
                undecided &= !followers;
                (followers & !flown, &rule.behaviors[..])
            }
        };
        if steered.all_false() {
            continue;
        }
        for &behavior in behaviors {
            sum.add_where(steered, weighted(block, cache, evaluator, behavior, steered));
        }
    }
    Choice { rule: flown.select(none, matched), matched, sum }
}

/// The force of the species' behavior number `behavior` in the `asked` lanes, times its weight and its scale.
#[inline(always)]
pub fn weighted<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    behavior: usize,
    asked: Mask<S>,
) -> Vec2<S> {
    let factors = &block.species.behaviors[behavior];
    let force = force(block, cache, evaluator, behavior, asked) * factors.weight;
    let Some(scale) = &factors.scale else { return force };
    let Vec2::<S> { x, y } = force.times(evaluator.within(block, cache, scale, asked, SCALE));
    Vec2 { x: x.max(-STRONGEST).min(STRONGEST), y: y.max(-STRONGEST).min(STRONGEST) }
}

/// Each boid's value of the variable at an index after this tick, given the rule that each has `matched`.
#[inline(always)]
pub fn next_value<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    game: &Game,
    index: usize,
    matched: Ints<S>,
) -> Floats<S> {
    let variable = &block.species.variables[index];
    let values = by_rule(block, cache, evaluator, &variable.updates, matched, block.column(variable.column));
    if block.species.takes_rules { set_by_players(block, cache, game, index, matched, values) } else { values }
}

/// What each boid adds to a field in this tick, given the rule that each has `matched`.
#[inline(always)]
pub fn deposited<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    deposit: &Deposit,
    matched: Ints<S>,
) -> Floats<S> {
    const WIDEST_RANGE: f32 = 2.0 * MAGNITUDE as f32;
    let amounts = by_rule(block, cache, evaluator, &deposit.amounts, matched, block.floats(0.0));
    cut(amounts, [-WIDEST_RANGE, WIDEST_RANGE])
}

/// For each boid, the first of the `expressions` that is of its rule or of none, and else its `value`.
#[inline(always)]
fn by_rule<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    expressions: &[(Option<u32>, Root)],
    matched: Ints<S>,
    mut value: Floats<S>,
) -> Floats<S> {
    let mut open = block.live;
    for (rule, update) in expressions {
        let chosen = if let Some(rule) = *rule { open & matched.simd_eq(rule) } else { open };
        if chosen.any_true() {
            value = chosen.select(evaluator.number(block, cache, update, chosen), value);
            open &= !chosen;
        }
    }
    value
}
