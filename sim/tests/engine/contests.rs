//! In each game of rules, over ten seeds: thoughtful rules beat the starting ones, those beat none, and no behavior wins alone.

use flockd_protocol::Command;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::entries::enter;
use crate::{built_in, each_seed, score};

/// All entries play each round together, as in a class.
fn assert_thought_wins(name: &str, thoughtful: Value) {
    let scenario = built_in(name);
    let species = &scenario.species[&scenario.play.as_ref().unwrap().species[0]];
    let start = species.rules.iter().flatten().map(|rule| json!({ "when": rule.when, "do": rule.behaviors }));
    let mut entries = vec![("thoughtful", thoughtful), ("start", start.collect()), ("none", json!([]))];
    entries.extend(species.behaviors.keys().map(|only| (&**only, json!([{ "do": [only] }]))));
    let rounds = each_seed(&scenario, |mut world: World| {
        entries.iter().zip(1..).for_each(|((_, rules), player)| _ = enter(&mut world, player, rules.clone()).unwrap());
        world.apply(&Command::StartRound { ticks: None, countdown: Some(0) }).unwrap();
        world.advance(world.round().unwrap().ends.unwrap());
        Vec::from_iter((1..=entries.len() as u32).map(|player| score(&world, player).score))
    });
    let mean = |at: usize| rounds.iter().map(|round| round[at]).sum::<f64>() / 10.0;
    let wins = |a: usize, b: usize| rounds.iter().filter(|round| round[a] > round[b]).count();
    for (at, (entry, _)) in entries.iter().enumerate() {
        println!("{name}: {entry} {:.1}, behind thoughtful in {} of 10", mean(at), wins(0, at));
    }
    assert!(wins(0, 1) >= 9 && wins(1, 2) == 10, "{rounds:?}");
    for (at, (only, _)) in entries.iter().enumerate().skip(3) {
        assert!(mean(at) < mean(1) && wins(0, at) >= 9, "{only} alone: {rounds:?}");
    }
}

#[test]
fn in_the_cup_prey_do_best_that_stay_by_the_food_and_flee_in_time() {
    let rules = json!([{ "when": "distance(predator) < 100", "do": ["evade"] }, { "do": ["arrive"] }]);
    assert_thought_wins("worksheet_cup", rules);
}

#[test]
fn in_pack_wolves_do_best_that_stay_together() {
    let rules = json!([{ "when": "farthest_packmate > 60", "do": ["join_my_pack"] }, { "do": ["pursue"] }]);
    assert_thought_wins("pack", rules);
}
