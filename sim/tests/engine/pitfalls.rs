//! Faults that other flocking software has had, each as a small case.

use flockd_protocol::Command;
use flockd_scenario::{Scenario, built_in_names};
use flockd_sim::World;
use serde_json::{Value, json};

use crate::plane::Vector;
use crate::twin::Twin;
use crate::{HasColumns, after, assert_near, assert_sound, birds, built_in, scenario, world};

fn flocking() -> Value {
    json!({ "separation": { "radius": 20 }, "alignment": {}, "cohesion": {} })
}

#[test]
fn a_heap_on_one_spot_parts_the_same_way_each_run() {
    let point = json!({ "x": 400, "y": 400 });
    let heap = built_in("worksheet").patch(&json!({
        "food": [point],
        "species": { "prey": { "count": 50, "boids": vec![&point; 50] }, "predator": { "boids": [point] } },
    }));
    let [mut first, mut second] = [(); 2].map(|()| World::new(heap.clone().unwrap(), 1));
    assert_eq!(after(&mut first, 60), after(&mut second, 60));
    assert_sound(&first);
    let mut points: Vec<_> = first.boids(1).map(|boid| boid.position.map(f32::to_bits)).collect();
    points.sort_unstable();
    points.dedup();
    assert_eq!(points.len(), 50);
    assert!(first.measure().species["prey"].get("nearest") > Some(1.0));
}

#[test]
fn two_boids_on_one_spot_are_neighbors_and_part_under_every_setting() {
    for falloff in ["linear", "unit", "inverse"] {
        for (response, anticipation, speed) in [("steer", 0, 0), ("raw", 0, 1), ("direction", 0, 0), ("raw", 99, 1)] {
            let boid = json!({ "x": 9, "y": 9, "vx": speed });
            let mut world = birds(json!({
                "max_speed": 2, "view_angle": 30, "anticipation": anticipation, "boids": [boid, boid],
                "behaviors": { "separation": { "falloff": falloff, "response": response } },
            }));
            assert_eq!([0, 1].map(|id| world.explain(id).unwrap().neighbors), [[1], [0]]);
            assert_eq!(world.measure().species["birds"].get("neighbors"), Some(1.0));
            world.advance(1);
            assert!(world.measure().species["birds"].get("nearest") > Some(0.1), "{falloff}, {response}");
        }
    }
}

#[test]
fn the_offset_across_the_seam_is_the_short_one() {
    let world = birds(json!({
        "max_speed": 2, "boids": [{ "x": 795, "y": 400 }, { "x": 5, "y": 400 }],
        "behaviors": { "cohesion": { "response": "raw" } },
    }));
    assert_eq!([0, 1].map(|id| world.explain(id).unwrap().force), [[10.0, 0.0], [-10.0, 0.0]]);
}

#[test]
fn a_flock_crosses_the_seam_intact() {
    let boid = |nth| json!({ "x": 700 + nth % 5 * 15, "y": 700 + nth / 5 * 15, "vx": 2, "vy": 2 });
    let boids: Vec<_> = (0..25).map(boid).collect();
    let mut world = birds(json!({ "max_speed": 3, "max_force": 0.1, "boids": boids, "behaviors": flocking() }));
    for _ in 0..100 {
        world.advance(1);
        let flock = &world.measure().species["birds"];
        assert!(flock.get("flocks").unwrap() == 1.0 && flock.get("polarization") > Some(0.9), "{flock:?}");
    }
    assert!(world.state().boids.iter().all(|boid| boid.x < 400.0 && boid.y < 400.0));
}

#[test]
fn final_headings_favor_no_direction() {
    let mut behaviors = flocking();
    behaviors["wander"] = json!({ "weight": 0.1 });
    let species = json!({ "count": 20, "start_radius": 50, "max_speed": 3, "noise": 10, "behaviors": behaviors });
    let scenario = scenario(json!({ "species": { "birds": species } }));
    let heading = |seed| {
        let boids = after(&mut World::new(scenario.clone(), seed), 100);
        Vector(1.0, 0.0).turn_to(boids.iter().map(|boid| Vector::of([boid.vx, boid.vy])).sum())
    };
    let headings: Vec<_> = (0..200).map(heading).collect();
    // Rayleigh's test for one direction, for an axis, and for both axes. Chance exceeds 10 once in 22,000 times.
    for harmonic in [1.0, 2.0, 4.0] {
        let sum: Vector = headings.iter().map(|angle| Vector(1.0, 0.0).turned(angle * harmonic)).sum();
        assert!(sum.dot(sum) / 200.0 < 10.0, "harmonic {harmonic}: {sum:?}");
    }
}

#[test]
fn a_lone_boid_feels_no_force() {
    let boids = json!([{ "x": 300, "y": 200, "vx": 1, "vy": 0.5 }]);
    let boid = &after(&mut birds(json!({ "max_speed": 3, "boids": boids, "behaviors": flocking() })), 100)[0];
    assert_eq!([boid.x, boid.y, boid.vx, boid.vy], [400.0, 250.0, 1.0, 0.5]);
}

#[test]
fn each_neighbor_counts_once_as_a_radius_is_raised_past_the_world() {
    // On multiples of 40, which are also the borders of cells.
    let boids: Vec<_> = (0..400).map(|nth| json!({ "x": nth % 20 * 40, "y": nth / 20 * 40 })).collect();
    let mut world = birds(json!({ "max_speed": 0, "boids": boids, "behaviors": { "cohesion": {} } }));
    for radius in [40, 41, 80, 300, 400, 401, 2_000] {
        world.apply(&Command::set("species.birds.sight", radius)).unwrap();
        world.advance(1);
        let twin = Twin::new(&world, &world.state());
        for id in 0..400 {
            let zone = world.explain(id).unwrap().forces.remove(0).zone.unwrap();
            assert_eq!(zone.neighbors, twin.decide(id as usize).pulls[0].neighbors, "radius {radius}");
        }
        let each = twin.decide(0).pulls[0].neighbors.len();
        assert_eq!(world.measure().species["birds"].get("neighbors"), Some(each as f64));
    }
    assert_eq!(world.measure().species["birds"].get("neighbors"), Some(399.0));
}

#[test]
fn a_hair_past_an_edge_is_inside_again() {
    for edges in ["wrap", "bounce"] {
        let boids = json!([{ "x": 0, "y": 0, "vx": -0.000001, "vy": -1e-12 }, { "x": 799, "y": 800, "vx": 1 }]);
        let terrain = json!({ "width": 800, "height": 800, "edges": edges });
        let mut world = world(json!({ "world": terrain, "species": { "birds": { "max_speed": 1, "boids": boids } } }));
        world.advance(1);
        assert_sound(&world);
    }
}

#[test]
fn pursuit_of_a_target_at_rest_or_at_the_same_velocity_is_finite() {
    for (max_speed, speed, force) in [(2, 0, 2.0), (2, 1, 1.0), (0, 0, 0.0)] {
        let world = birds(json!({
            "max_speed": max_speed, "boids": [{ "x": 100, "y": 100, "vx": speed }, { "x": 130, "y": 100, "vx": speed }],
            "behaviors": { "pursue": { "target": "birds" }, "avoid_collision": {} },
        }));
        assert_near(world.explain(0).unwrap().force, [force, 0.0]);
    }
}

#[test]
fn a_head_on_pair_swerves_each_to_its_right() {
    let mut world = birds(json!({
        "max_speed": 2, "max_force": 0.3, "sight": 100, "behaviors": { "avoid_collision": { "brake": 0 } },
        "boids": [{ "x": 360, "y": 400, "vx": 2 }, { "x": 440, "y": 400, "vx": -2 }],
    }));
    let boids = after(&mut world, 22);
    assert!(boids[0].y > 405.0 && boids[1].y < 395.0, "{boids:?}");
}

#[test]
fn two_predators_that_reach_one_prey_make_one_catch() {
    let hunter = |x| json!({ "max_speed": 0, "boids": [{ "x": x, "y": 9 }], "catching": { "target": "prey" } });
    let prey = json!({ "max_speed": 0, "boids": [{ "x": 9, "y": 9 }] });
    let mut world = world(json!({ "species": { "far": hunter(4), "near": hunter(10), "prey": prey } }));
    assert_eq!(after(&mut world, 1).iter().map(|boid| boid.id).collect::<Vec<_>>(), [0, 1, 3]);
    assert_eq!(world.measure().species.values().map(|it| it.get("catches").unwrap()).sum::<f64>(), 1.0);
}

/// A scenario in which every key that bears on a run has a bearing.
fn everything() -> Scenario {
    let flocking = json!({ "radius": 70, "inner_radius": 5, "view_angle": 120, "response": "raw", "weight": 0.05 });
    let aim = json!({ "target": "hawk", "weight": 0.1 });
    scenario(json!({
        "world": { "width": 400, "height": 400 },
        "parameters": { "near": 40 },
        "food": [{ "x": 100, "y": 100, "amount": 9 }],
        "obstacles": [{ "x": 250, "y": 250, "radius": 30 }],
        "species": {
            "hawk": { "count": 3, "max_speed": 3, "catching": { "target": "prey", "reach": 35 } },
            "prey": {
                "count": 60, "min_speed": 1, "max_speed": 3, "max_force": 0.9, "max_turn": 20, "noise": 5,
                "view_angle": 140, "anticipation": 1, "lookahead": 9, "start_radius": 190,
                "boids": [{ "x": 20, "y": 30, "vx": 1, "vy": 1, "hunger": 7 }],
                "feeding": { "reach": 40, "full": 600 },
                "rules": [
                    { "name": "run", "when": "distance(hawk) < near", "do": ["flee", "evade"] },
                    { "name": "fly", "do": crate::arbitrary::KINDS },
                ],
                "behaviors": {
                    "separation": flocking, "alignment": flocking, "cohesion": flocking,
                    "seek": aim, "flee": aim, "pursue": aim, "evade": aim, "arrive": aim,
                    "wander": { "weight": 0.1 }, "avoid_collision": {}, "avoid_obstacles": { "brake": 0.1 },
                    "stay_inside": { "weight": 0.1 }, "drift": { "x": 0.1, "y": 0.1 },
                    "force": { "formula": "0.1 * heading" },
                },
            },
        },
    }))
}

/// The path of every number and switch in `value`, each with another value.
fn changes(path: &str, value: &Value) -> Vec<(String, Value)> {
    let inner = |(step, value): (String, &Value)| changes(format!("{path}.{step}").trim_start_matches('.'), value);
    match value {
        Value::Object(table) => table.iter().map(|(key, value)| (key.clone(), value)).flat_map(inner).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(at, it)| (at.to_string(), it)).flat_map(inner).collect(),
        Value::Bool(on) => vec![(path.into(), json!(!on))],
        Value::Number(number) => vec![(path.into(), json!(number.as_f64().unwrap() * 0.5))],
        _ => Vec::new(),
    }
}

/// The hashes at the start and after 200 ticks.
fn outcome(scenario: Scenario) -> [u64; 2] {
    let mut world = World::new(scenario, 1);
    [0, 200].map(|ticks| {
        world.advance(ticks);
        world.hash()
    })
}

#[test]
fn each_parameter_alone_changes_the_run() {
    let base = everything();
    let words = [
        ("world.edges", json!("bounce")),
        ("species.hawk.catching.target", json!("hawk")),
        ("species.prey.behaviors.seek.target", json!("food")),
        ("species.prey.behaviors.cohesion.with", json!(["hawk"])),
        ("species.prey.behaviors.cohesion.falloff", json!("unit")),
        ("species.prey.behaviors.separation.falloff", json!("unit")),
        ("species.prey.behaviors.alignment.response", json!("steer")),
    ];
    let mut all = changes("", &base.to_value());
    all.retain(|(path, _)| !path.starts_with("species.hawk") || path.contains("catching"));
    all.extend(words.map(|(path, value)| (path.into(), value)));
    all.iter_mut()
        .filter(|(path, _)| path.starts_with("world.") && path != "world.edges")
        .for_each(|it| it.1 = json!(410));
    assert!(all.len() > 70);
    let unchanged = outcome(base.clone());
    all.retain(|(path, value)| outcome(base.set(path, value.clone()).unwrap()) == unchanged);
    let idle: Vec<_> = all.iter().map(|(path, _)| path.trim_start_matches("species.prey.")).collect();
    // The first three are for pages alone, and the last draws a warning.
    assert_eq!(idle, ["predator", "size", "trail", "behaviors.separation.include_self"]);
}

#[test]
fn each_slider_of_a_built_in_changes_its_run() {
    for name in built_in_names() {
        let mut scenario = built_in(name);
        let shrink = if scenario.population() < 10_000 { 1.0 } else { 300.0 / scenario.population() as f64 };
        scenario.world.width *= shrink.sqrt();
        scenario.world.height *= shrink.sqrt();
        for species in scenario.species.values_mut() {
            species.count = ((f64::from(species.count) * shrink) as u32).max(1);
        }
        for slider in scenario.sliders.iter().filter(|slider| !slider.path.ends_with(".trail")) {
            let [low, high] = slider.range;
            let ends = [low, high.min(low + 1_000.0)].map(|end| scenario.set(&slider.path, end.into()).unwrap());
            let mut worlds = ends.map(|scenario| World::new(scenario, 1));
            // Some only matter once a player comes near.
            for world in worlds.iter_mut().filter(|_| scenario.play.as_ref().is_some_and(|play| play.steer)) {
                world.apply(&Command::play(Some(1))).unwrap();
                let id = world.state().boids.iter().find(|boid| boid.owner().is_some()).unwrap().id;
                let steer = json!({ "type": "steer", "id": id, "x": 400, "y": 400 });
                world.apply(&serde_json::from_value(steer).unwrap()).unwrap();
            }
            // Some only matter once a boid is old enough to breed.
            let parts = (0..60).any(|_| {
                worlds.iter_mut().for_each(|world| world.advance(50));
                worlds[0].hash() != worlds[1].hash()
            });
            assert!(parts, "{name}: {}", slider.label);
        }
    }
}
