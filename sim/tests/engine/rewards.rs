//! A game's `reward` and `observe`, against sums worked out from the state.

use flockd_protocol::Command;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::plane::Vector;
use crate::{HasColumns, after, built_in, score};

fn game(play: Value) -> World {
    let mut world = World::new(built_in("worksheet_cup").patch(&json!({ "play": play })).unwrap(), 2);
    [1, 2].into_iter().for_each(|player| _ = world.apply(&Command::play(Some(player))).unwrap());
    world
}

/// For each boid of a player: its id, its speed, and the way to each predator.
fn seen_by(world: &World, player: u32) -> Vec<(u32, f64, Vec<Vector>)> {
    let boids = world.state().boids;
    let theirs = boids.iter().filter(|boid| boid.owner() == Some(player));
    Vec::from_iter(theirs.map(|me| {
        let hunters = boids.iter().filter(|boid| boid.species == "predator");
        let ways = hunters.map(|it| Vector::of([me.x, me.y]).to(Vector::of([it.x, it.y]), &world.scenario().world));
        (me.id, Vector::of([me.vx, me.vy]).length(), ways.collect())
    }))
}

fn nearest(ways: &[Vector]) -> f64 {
    ways.iter().map(|way| way.length()).fold(f64::MAX, f64::min)
}

#[test]
fn points_add_up_the_reward_of_each_of_a_player_s_boids_after_each_tick() {
    let (mut world, mut plain) =
        (game(json!({ "reward": "distance(predator) / 100 - speed", "score": null })), game(json!({})));
    let mut expected = [0.0; 2];
    for _ in 0..300 {
        assert!(after(&mut world, 1) == after(&mut plain, 1), "a reward changes how boids move");
        for (sum, player) in expected.iter_mut().zip(1..) {
            *sum += seen_by(&world, player).iter().map(|(_, speed, ways)| nearest(ways) / 100.0 - speed).sum::<f64>();
        }
    }
    let world = World::load(&world.save()).unwrap();
    for (expected, player) in expected.into_iter().zip(1..) {
        let found = score(&world, player);
        assert!((found.points - expected).abs() < 0.01 && found.score == found.points, "{found:?} for {expected}");
    }
}

#[test]
fn a_reward_that_is_undefined_counts_as_nothing_and_a_round_starts_from_no_points() {
    let mut world = game(json!({ "reward": "if(tick < 3, sqrt(-1 - speed), 1)", "score": "2 * points" }));
    world.advance(4);
    assert_eq!(score(&world, 1).score, 20.0);
    world.apply(&Command::StartRound { ticks: Some(6), countdown: Some(10) }).unwrap();
    world.advance(30);
    assert_eq!(score(&world, 1).points, 30.0);
}

#[test]
fn observations_are_of_the_present_state_also_right_after_a_command() {
    let observe = json!({ "near": "distance(predator)", "pull": "sum(predator, 300, other.offset)" });
    let mut world = game(json!({ "observe": observe, "reward": "neighbors(predator, 50)", "score": null }));
    assert_eq!(world.observed(), ["near", "pull.x", "pull.y"]);
    for turn in 0..20 {
        world.advance(3);
        if turn % 2 == 0 {
            world.apply(&Command::spawn("predator", 50.0 * f64::from(turn), 400.0)).unwrap();
        }
        let (before, mut rows) = (world.save(), Vec::new());
        world.observe(|place, values| rows.push((place, Vec::from_iter(values.map(f64::from)))));
        let expected = [seen_by(&world, 1), seen_by(&world, 2)].concat();
        assert!(rows.len() == expected.len() && world.save() == before);
        for ((species, at), row) in rows {
            let (.., ways) = expected.iter().find(|(id, ..)| *id == world.boid(species, at).id).unwrap();
            let close = ways.iter().filter(|way| way.length() < 300.0);
            let (x, y) = close.fold((0.0, 0.0), |(x, y), way| (x + way.0, y + way.1));
            assert!(row.iter().zip([nearest(ways), x, y]).all(|(a, b)| (a - b).abs() < 0.01), "{row:?}");
        }
    }
}
