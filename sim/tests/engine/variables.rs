//! Variables and a species' own metrics, alone and with births, games, formulas and edits.

use flockd_protocol::Command;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::{HasColumns, after, birds, built_in, world};

fn command(value: Value) -> Command {
    serde_json::from_value(value).unwrap()
}

fn values(world: &World, name: &str) -> Vec<f32> {
    world.state().boids.iter().map(|boid| boid.variables()[name]).collect()
}

#[test]
fn a_result_is_fitted_to_its_variable() {
    let (ranged, angle) = (json!({ "range": [2, 5] }), json!({ "range": [-180, 180], "wraps": true }));
    let (states, round) = (json!({ "states": ["a", "b", "c"] }), json!({ "states": ["a", "b", "c"], "wraps": true }));
    let cases = [
        (&json!({}), "sqrt(-x)", 0.0),
        (&json!({}), "-x / 0", -1e7),
        (&ranged, "sqrt(-x)", 2.0),
        (&ranged, "x / 0", 5.0),
        (&angle, "190", -170.0),
        (&angle, "-900.5", 179.5),
        (&angle, "180", -180.0),
        (&states, "0.6", 1.0),
        (&states, "7", 2.0),
        (&round, "3", 0.0),
        (&round, "-1", 2.0),
    ];
    for (variable, next, expected) in cases {
        let mut variable = variable.clone();
        variable["next"] = next.into();
        let mut world = birds(json!({ "boids": [{ "x": 9, "y": 9 }], "max_speed": 0, "variables": { "v": variable } }));
        world.advance(1);
        assert_eq!(values(&world, "v"), [expected], "{variable}");
    }
}

#[test]
fn everything_in_the_steering_step_reads_the_old_state() {
    let variables = json!({
        "a": { "start": "id + 1", "next": "b" },
        "b": { "start": "10 * a", "next": "a" },
        "heard": { "next": "sum(birds, 900, other.a)" },
    });
    let behaviors = json!({ "force": { "formula": "vector(a, 0) - velocity" } });
    let mut world = birds(json!({ "count": 2, "max_speed": 99, "variables": variables, "behaviors": behaviors }));
    let boids = after(&mut world, 1);
    assert_eq!(["a", "b", "heard"].map(|name| values(&world, name)), [[10.0, 20.0], [1.0, 2.0], [2.0, 1.0]]);
    assert!((boids[0].vx - 1.0).abs() < 1e-6 && (boids[1].vx - 2.0).abs() < 1e-6);
}

#[test]
fn set_takes_the_place_of_next_also_for_a_boid_that_is_flown() {
    let rules = json!([
        { "name": "first", "when": "id < 2", "set": { "a": 7 }, "do": ["drift"] },
        { "name": "second", "when": "id == 2", "set": { "b": 8 } },
    ]);
    let variables = json!({ "a": { "next": "a + 1" }, "b": { "start": 3 } });
    let behaviors = json!({ "drift": { "x": 1 } });
    let mut world =
        birds(json!({ "count": 4, "max_speed": 1, "variables": variables, "behaviors": behaviors, "rules": rules }));
    world.apply(&command(json!({ "type": "steer", "id": 0, "x": 5, "y": 5 }))).unwrap();
    let boids = after(&mut world, 1);
    assert_eq!([values(&world, "a"), values(&world, "b")], [[7.0, 7.0, 1.0, 1.0], [3.0, 3.0, 8.0, 3.0]]);
    assert_eq!([&boids[0].rule, &boids[1].rule], [&None, &Some("first".into())]);
}

#[test]
fn a_variable_named_for_a_key_takes_its_place() {
    let variables = json!({ "max_speed": { "start": "id", "next": "max_speed - 2" }, "sight": { "start": "900 * (id == 3)" }, "seen": { "next": "neighbors" } });
    let mut world =
        birds(json!({ "count": 4, "max_speed": 1, "variables": variables, "behaviors": { "drift": { "x": 99 } } }));
    let speeds = after(&mut world, 1).into_iter().map(|boid| boid.vx.hypot(boid.vy).round());
    assert_eq!(Vec::from_iter(speeds), [0.0, 1.0, 2.0, 3.0]);
    assert_eq!([values(&world, "max_speed"), values(&world, "seen")], [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 3.0]]);
}

#[test]
fn a_child_and_a_replacement_start_afresh() {
    let variables = json!({ "born": { "start": "tick + 100" }, "clock": { "next": "clock + 1" } });
    let breeding = json!({ "when": "clock == 3", "limit": 2 });
    let mut family = birds(json!({ "count": 1, "max_speed": 1, "variables": variables, "breeding": breeding }));
    family.advance(5);
    assert_eq!([values(&family, "born"), values(&family, "clock")], [[100.0, 102.0], [5.0, 2.0]]);

    let hawk = json!({ "count": 1, "max_speed": 0, "catching": { "target": "prey", "reach": 900, "success": "target.clock == 3" } });
    let mut hunt =
        world(json!({ "species": { "hawk": hawk, "prey": { "count": 1, "max_speed": 1, "variables": variables } } }));
    let prey = after(&mut hunt, 4).pop().unwrap();
    assert_eq!((prey.id, prey.variables()["clock"]), (2, 1.0));
}

#[test]
fn a_player_s_boids_start_afresh_in_each_round_and_a_score_can_read_their_metrics() {
    let species = json!({ "count": 3, "max_speed": 1, "variables": { "clock": { "start": 5, "next": "clock + 1" } }, "metrics": { "youngest": "least(clock)" } });
    let mut world =
        world(json!({ "species": { "birds": species }, "play": { "species": ["birds"], "score": "birds.youngest" } }));
    world.advance(20);
    world.apply(&command(json!({ "type": "play", "player": 1 }))).unwrap();
    world.advance(10);
    assert_eq!(world.present_scores(), [15.0]);
    world.apply(&command(json!({ "type": "start_round", "countdown": 0 }))).unwrap();
    world.advance(2);
    assert_eq!(world.present_scores(), [7.0]);
}

#[test]
fn a_total_s_radius_follows_a_formula() {
    let boids = Vec::from_iter([100, 115, 125].map(|x| json!({ "x": x, "y": 9 })));
    let mut world = world(json!({
        "parameters": { "reach": 0 }, "formulas": { "parameters.reach": "10 * tick" },
        "species": { "birds": { "boids": boids, "max_speed": 0, "variables": { "near": { "next": "sum(birds, reach, 1)" } } } },
    }));
    assert_eq!([(); 4].map(|()| after(&mut world, 1)[0].variables()["near"]), [0.0, 0.0, 1.0, 2.0]);
}

#[test]
fn variables_can_be_given_and_set_and_a_bad_one_changes_nothing() {
    let variables = json!({ "health": { "states": ["well", "ill"] }, "load": { "start": 2, "range": [0, 9] } });
    let placed = json!([{ "x": 1, "y": 1, "variables": { "health": "ill" } }]);
    let mut world = birds(json!({ "boids": placed, "count": 2, "max_speed": 1, "variables": variables }));
    let accepted = [
        json!({ "type": "spawn", "species": "birds", "variables": { "load": 9 } }),
        json!({ "type": "set_variables", "id": 1, "variables": { "health": 1, "load": 0.5 } }),
        json!({ "type": "set_variables_of_many", "ids": [2, 1], "variables": { "health": ["ill", "well"] } }),
    ];
    accepted.into_iter().for_each(|it| _ = world.apply(&command(it)).unwrap());
    assert_eq!([values(&world, "health"), values(&world, "load")], [[1.0, 0.0, 1.0], [2.0, 0.5, 9.0]]);
    let before = world.save();
    let refused = [
        (json!({ "type": "set_variables", "id": 0, "variables": { "load": 1, "helth": 0 } }), "Did you mean `health`?"),
        (json!({ "type": "set_variables", "id": 0, "variables": { "health": "il" } }), "Did you mean `ill`?"),
        (json!({ "type": "set_variables", "id": 0, "variables": { "health": 0.5 } }), "variables.health"),
        (json!({ "type": "spawn", "species": "birds", "variables": { "load": 10 } }), "0 to 9"),
        (json!({ "type": "set_variables_of_many", "ids": [0, 1], "variables": { "load": [1, 99] } }), "0 to 9"),
        (json!({ "type": "set_variables_of_many", "ids": [0, 7], "variables": { "load": [1] } }), "7"),
        (
            json!({ "type": "set_variables_of_many", "ids": [0, 1, 2], "variables": { "load": [1, 2] } }),
            "variables.load",
        ),
    ];
    for (bad, words) in refused {
        let problem = world.apply(&command(bad)).unwrap_err().to_string();
        assert!(problem.contains(words) && world.save() == before, "{problem}");
    }
}

#[test]
fn a_live_edit_keeps_what_the_boids_remember() {
    let variables =
        json!({ "load": { "start": "3 * id" }, "mood": { "states": ["sad", "calm", "glad"], "start": "id" } });
    let mut world = birds(json!({ "count": 3, "max_speed": 1, "variables": variables }));
    let changes = json!({ "added": { "start": "load + 1" }, "load": { "range": [1, 5] }, "mood": { "states": ["glad", "sad", "calm"] } });
    world
        .apply(&command(json!({ "type": "patch", "patch": { "species": { "birds": { "variables": changes } } } })))
        .unwrap();
    assert_eq!(
        ["added", "load", "mood"].map(|name| values(&world, name)),
        [[2.0, 4.0, 6.0], [1.0, 3.0, 5.0], [1.0, 2.0, 0.0]]
    );
}

#[test]
fn a_species_own_metrics_go_over_all_its_boids() {
    let boids = Vec::from_iter([790, 0, 10, 40].map(|x| json!({ "x": x, "y": 9, "vx": 1 })));
    let metrics = [
        ("total", "sum(id) + tick", Some(6.0)),
        ("deviation", "sd(2 * (id % 2))", Some(1.0)),
        ("span", "most(from_center.x) - least(from_center.x)", Some(50.0)),
        ("flow", "length(sum(velocity)) / mean(speed)", Some(4.0)),
        ("crowding", "mean(sum(birds, 15, 1))", Some(1.0)),
        ("defined", "mean(6 / id)", Some(11.0 / 3.0)),
        ("undefined", "sqrt(-mean(speed))", None),
    ];
    let written: Value = metrics.iter().map(|(name, text, _)| (*name, *text)).collect();
    let mut world = birds(json!({ "boids": boids, "max_speed": 1, "metrics": written }));
    let found = world.measure().species.remove("birds").unwrap();
    for (name, _, expected) in metrics {
        let is_alike = found.get(name).zip(expected).map_or(found.get(name) == expected, |(a, b)| (a - b).abs() < 1e-4);
        assert!(is_alike, "{name}: {:?}", found.get(name));
    }
    world.apply(&Command::set("species.birds.boids", json!([]))).unwrap();
    world.apply(&Command::set("species.birds.count", 0)).unwrap();
    assert_eq!(world.measure().species["birds"].get("flow"), None);
}

#[test]
fn an_explanation_names_states_and_says_what_each_variable_will_become() {
    let scenario = built_in("epidemic").set("parameters.recovery", json!(1)).unwrap();
    let why = World::new(scenario, 1).explain(0).unwrap();
    let (next, reading) = (&why.next_variables[0], &why.conditions[0].sensors[0]);
    assert_eq!((next.value, next.rule.as_deref(), next.expression.as_deref()), (2.0, Some("recover"), Some("immune")));
    assert_eq!((reading.state.as_deref(), reading.bound_state.as_deref()), (Some("ill"), Some("well")));
    assert_eq!(reading.text, "health = ill, not equal to well");
}
