//! No boid gains by its id or its name, and nothing reaches through what is solid.

use flockd_protocol::Command;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::{HasColumns, after, built_in, scenario, world};

#[track_caller]
fn assert_even([one, other]: [u64; 2]) {
    let (gap, total) = (one.abs_diff(other) as f64, (one + other) as f64);
    assert!(total >= 200.0 && gap < 3.0 * total.sqrt(), "{one} against {other}");
}

#[test]
fn hunters_that_differ_only_in_name_catch_as_many() {
    let hunters = json!({
        "count": 3, "max_speed": 3, "max_force": 0.3,
        "catching": { "target": "mice" }, "behaviors": { "pursue": { "target": "mice" } },
    });
    let mice = json!({ "count": 20, "max_speed": 1, "behaviors": { "wander": {} } });
    let mut world = world(json!({
        "world": { "width": 600, "height": 600 },
        "species": { "mice": mice, "kites": hunters, "owls": hunters },
    }));
    world.advance(20_000);
    assert_even(["kites", "owls"].map(|name| world.measure().species[name].get("catches").unwrap() as u64));
}

#[test]
fn of_two_boids_at_one_distance_each_is_as_often_chased_and_as_often_attacked() {
    // With the short reach, the hawk must first choose a side to fly to.
    for reach in [1, 50] {
        let still = |x: u32| json!({ "max_speed": 0, "boids": [{ "x": x, "y": 400 }] });
        let hawk = json!({
            "max_speed": if reach == 1 { 4 } else { 0 }, "boids": [{ "x": 400, "y": 400 }],
            "catching": { "target": "prey", "reach": reach, "rest": 99 }, "behaviors": { "seek": { "target": "prey" } },
        });
        let species = json!({ "ants": still(380), "bees": still(420), "hawk": hawk });
        let scenario = scenario(json!({ "groups": { "prey": ["ants", "bees"] }, "species": species }));
        let mut caught = [0; 2];
        for seed in 0..200 {
            let mut world = World::new(scenario.clone(), seed);
            world.advance(6);
            caught[usize::from(world.contains(0))] += 1;
        }
        assert_even(caught);
    }
}

#[track_caller]
fn assert_clear(world: &World) {
    for (boid, rock) in world.state().boids.iter().flat_map(|boid| world.obstacles().map(move |rock| (boid, rock))) {
        let [x, y] = world.offset([boid.x, boid.y], [rock.x, rock.y]);
        assert!(x.hypot(y) > rock.radius - 1e-3, "{boid:?} is in {rock:?}");
    }
}

#[test]
fn no_boid_starts_respawns_or_enters_in_an_obstacle() {
    (1..=10).for_each(|seed| assert_clear(&World::new(built_in("meadow"), seed)));
    let mut world = world(json!({
        "obstacles": [{ "x": 400, "y": 400, "radius": 390 }],
        "play": { "species": "mice", "boids": 20 },
        "species": {
            "cats": { "count": 30, "max_speed": 0, "catching": { "target": "mice", "reach": 900 } },
            "mice": { "count": 50, "max_speed": 0 },
            "moles": { "count": 5, "max_speed": 0, "start_radius": 9 },
        },
    }));
    let commands = [
        json!({ "type": "set", "path": "species.mice.count", "value": 90 }),
        json!({ "type": "spawn", "species": "mice", "count": 40 }),
        json!({ "type": "spawn", "species": "mice", "count": 40, "x": 200 }),
        json!({ "type": "play", "player": 1 }),
        json!({ "type": "start_round", "countdown": 0 }),
    ];
    for command in commands {
        world.apply(&serde_json::from_value(command).unwrap()).unwrap();
        assert_clear(&world);
        world.advance(1);
        assert_clear(&world);
    }
    assert!(world.measure().species["cats"].get("catches").unwrap() > 20.0);
}

/// A line of obstacles that overlap, from the top of the world to its bottom.
fn hedge(x: u32) -> Value {
    (0..=66).map(|nth| json!({ "x": x, "y": nth * 3, "radius": 1.8 })).collect()
}

fn fenced(fence: &(&str, Value), mut more: Value) -> World {
    more["world"] = json!({ "width": 200, "height": 198, "edges": "bounce" });
    more[fence.0] = fence.1.clone();
    world(more)
}

fn fences() -> [(&'static str, Value); 2] {
    [("walls", json!([{ "points": [[100, 0], [100, 198]] }])), ("obstacles", hedge(100))]
}

#[test]
fn no_boid_eats_or_attacks_through_a_fence() {
    for fence in fences() {
        let goat = json!({
            "max_speed": 0, "boids": [{ "x": 97, "y": 50, "hunger": 50 }], "feeding": {},
            "catching": { "target": "hen", "reach": 20 },
        });
        let hen = json!({ "max_speed": 0, "boids": [{ "x": 103, "y": 52 }] });
        let mut world =
            fenced(&fence, json!({ "food": [{ "x": 103, "y": 50 }], "species": { "goat": goat, "hen": hen } }));
        assert_eq!(
            (after(&mut world, 5)[0].energy(), world.measure().species["goat"].get("catches").unwrap()),
            (Some(45.0), 0.0)
        );
        // A food on its own side counts, though it is farther.
        world.apply(&Command::AddFood { x: Some(89.0), y: Some(50.0), amount: None }).unwrap();
        assert_eq!(after(&mut world, 1)[0].energy(), Some(145.0));
        assert_eq!(Vec::from_iter(world.food().map(|food| food.amount)), [255.0, 254.5]);
    }
}

#[test]
fn food_refills_all_over_its_own_side_of_a_fence() {
    let pen = ("walls", json!([{ "points": [[8, 8], [30, 8], [30, 30], [8, 30], [8, 8]] }]));
    for (fence, [left, right]) in fences().into_iter().zip([[50.0, 100.0]; 2]).chain([(pen, [8.0, 30.0])]) {
        let goat = json!({ "max_speed": 0, "boids": [{ "x": 20, "y": 20 }], "feeding": { "reach": 500, "full": 1e7 } });
        let mut world =
            fenced(&fence, json!({ "food": [{ "x": 15, "y": 15, "amount": 0 }], "species": { "goat": goat } }));
        let mut thirds = [0; 3];
        for _ in 0..300 {
            world.advance(1);
            let food = world.food().next().unwrap();
            assert!(food.x < right, "{food:?} beyond {fence:?}");
            thirds[(3.0 * (food.x - left) / (right - left)) as usize] += 1;
        }
        assert!(thirds.iter().all(|&times| times > 60), "{thirds:?} within {fence:?}");
    }
}

#[test]
fn a_count_leaves_the_players_boids_alone() {
    let mut world = World::new(built_in("designers"), 1);
    for player in 1..=10 {
        world.apply(&Command::play(Some(player))).unwrap();
    }
    for count in [25, 3, 0] {
        world.apply(&Command::set("species.grazers.count", count)).unwrap();
        assert_eq!((world.owned().count(), world.boids(1).len()), (80, 80 + count));
    }
}
