//! The boids of a block that follow their players' rules. Each player's conditions run for their own lanes, and each
//! behavior then runs once for all the lanes that need it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_scenario::limits;

use super::block::Block;
use super::cache::SensorCache;
use super::evaluator::Evaluator;
use super::rules::weighted;
use crate::math::simd::{Floats, Ints, Mask, Vec2, WIDEST, lanes_of};
use crate::model::game::PlayerProgram;
use crate::world::flock::PLAYERS_RULE;
use crate::world::game::Game;

/// Calls `visit` with each program that some boids of the block follow, and with their lanes.
#[inline(always)]
fn each_program<'a, S: Simd>(block: &Block<S>, game: &'a Game, mut visit: impl FnMut(&'a PlayerProgram, Mask<S>)) {
    let Some(column) = block.species.owner else { return };
    let owners = block.column(column);
    let mut open = block.live & owners.simd_gt(0.0);
    while let Some(lane) = lanes_of(open).next() {
        let theirs = open & owners.simd_eq(owners[lane]);
        open &= !theirs;
        if let Some(program) = game.program_of(owners[lane] as u32, block.species_at) {
            visit(program, theirs);
        }
    }
}

/// The lanes whose boids follow a player's rules, the rule of each as a flock stores it, and the sum of its forces.
/// `evaluator` has the species' program for steering.
#[inline(never)]
#[simd]
pub fn follow_players<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    game: &Game,
) -> (Mask<S>, Ints<S>, Vec2<S>) {
    let (mut entered, mut rules) = (block.nobody(), Ints::<S>::splat(block.simd, 0));
    let mut behaviors: [&[usize]; WIDEST] = [&[]; WIDEST];
    let mut needed_by = [0_u64; limits::BEHAVIORS];
    each_program(
        block,
        game,
        #[inline(always)]
        |player, lanes| {
            let (mut own, mut undecided) = (Evaluator::new(&player.program), lanes);
            for (rule, number) in player.rules.iter().zip(u32::from(PLAYERS_RULE)..) {
                let followers = match &rule.when {
                    _ if undecided.all_false() => break,
                    Some(when) => own.holds(block, cache, when, undecided),
                    None => undecided,
                };
                for lane in lanes_of(followers) {
                    (rules[lane], behaviors[lane]) = (number, &rule.behaviors);
                    rule.behaviors.iter().for_each(|&behavior| needed_by[behavior] |= 1 << lane);
                }
                undecided &= !followers;
            }
            lanes_of(undecided).for_each(|lane| rules[lane] = u32::from(PLAYERS_RULE) + player.rules.len() as u32);
            entered |= lanes;
        },
    );
    let mut sum = Vec2::<S>::zero(block.simd);
    let mut forces = [sum; limits::BEHAVIORS];
    for (behavior, &lanes) in needed_by.iter().enumerate().filter(|(_, lanes)| **lanes != 0) {
        forces[behavior] = weighted(block, cache, evaluator, behavior, Mask::<S>::from_bitmask(block.simd, lanes));
    }
    // The order is that of each rule's `do`, as it is for the species' own rules.
    for lane in lanes_of(entered) {
        for &behavior in behaviors[lane] {
            sum.x[lane] += forces[behavior].x[lane];
            sum.y[lane] += forces[behavior].y[lane];
        }
    }
    (entered, rules, sum)
}

/// The `values` of the variable at an index after this tick, with those that the boids' players' `rules` set in their place.
#[inline(never)]
#[simd]
pub fn set_by_players<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    game: &Game,
    variable: usize,
    rules: Ints<S>,
    mut values: Floats<S>,
) -> Floats<S> {
    each_program(
        block,
        game,
        #[inline(always)]
        |player, lanes| {
            let mut own = Evaluator::new(&player.program);
            for (sets, number) in player.sets.iter().zip(u32::from(PLAYERS_RULE)..) {
                let followers = lanes & rules.simd_eq(number);
                if let Some((_, root)) = sets.iter().find(|(index, _)| *index == variable && followers.any_true()) {
                    values = followers.select(own.number(block, cache, root, followers), values);
                }
            }
        },
    );
    values
}
