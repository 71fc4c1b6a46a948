//! A tick's price is known before it runs, and a tick can be given up.

use flockd_protocol::Command;
use flockd_scenario::Scenario;
use flockd_sim::{CancelToken, World};
use serde_json::json;

use super::{built_in, world};

fn heap(count: u32) -> Command {
    Command::Spawn {
        species: "birds".into(),
        x: Some(9.0),
        y: Some(9.0),
        count: Some(count),
        visit: None,
        traits: None,
        variables: None,
    }
}

#[test]
fn the_price_follows_the_living_boids_their_reach_and_their_density() {
    let mut world = World::new(built_in("benchmark"), 1);
    let (usual, boids) = (world.price().0, world.population() as f64);
    assert!((50.0..400.0).contains(&(usual / boids)), "{} pairs a boid", usual / boids);
    let far_sighted = world.scenario().set("species.birds.sight", 20_000.into()).unwrap();
    assert!(world.peak_price_under(&far_sighted).0 >= boids * boids);
    world.apply(&heap(100_000)).unwrap();
    assert!((5e9..2e10).contains(&world.price().0), "{:?}", world.price());
}

#[test]
fn a_formula_pays_for_its_neighbors_and_for_what_it_does_with_each() {
    let price = |formula: &str| {
        let birds = json!({ "count": 5_000, "max_speed": 2, "behaviors": { "force": { "formula": formula } } });
        crate::birds(birds).price().0
    };
    let plain = price("sum(birds, 50, other.offset)");
    assert!(price("velocity") < plain / 3.0);
    assert!(price("sum(birds, 500, other.offset)") > 20.0 * plain);
    let terms = Vec::from_iter((1..20).map(|nth| format!("exp(other.distance / {nth})")));
    assert!(price(&format!("sum(birds, 50, other.offset * ({}))", terms.join(" + "))) > 5.0 * plain);
    // Totals of one X and R share their search.
    assert!(price("sum(birds, 50, other.offset) + mean(birds, 50, other.offset)") < 1.3 * plain);
}

#[test]
fn hunters_pay_for_a_heap_of_targets_however_far_away() {
    let price = |start_radius: f64| {
        let hawks = json!({ "count": 20_000, "max_speed": 2, "behaviors": { "pursue": { "target": "birds" } } });
        let species =
            json!({ "birds": { "count": 20_000, "max_speed": 2, "start_radius": start_radius }, "hawks": hawks });
        world(json!({ "species": species })).price().0
    };
    assert!(price(0.0) > 1e8 && price(600.0) < 3e7, "{} and {}", price(0.0), price(600.0));
}

#[test]
fn a_boid_that_sees_next_to_nothing_pays_for_looking_everywhere() {
    let price = |view_angle: f64| {
        let seek = json!({ "seek": { "target": "birds", "in_sight": true } });
        let birds =
            json!({ "count": 20_000, "max_speed": 2, "sight": 900, "view_angle": view_angle, "behaviors": seek });
        world(json!({ "species": { "birds": birds } })).price().0
    };
    assert!(price(0.001) > 4e8 && price(180.0) < 1e7, "{} and {}", price(0.001), price(180.0));
}

#[test]
fn the_nearest_few_cost_little_at_any_radius_and_a_buried_flock_much() {
    let price = |changes: Vec<(&str, serde_json::Value)>| {
        World::new(built_in("benchmark").set_all(changes).unwrap(), 1).price().0
    };
    let usual = price(vec![]);
    let cohesion = "species.birds.behaviors.cohesion";
    assert!(price(vec![(cohesion, json!({ "radius": 1e4, "nearest": 7 }))]) < 10.0 * usual);
    assert!(price(vec![(cohesion, json!({ "radius": 1e4, "nearest": 7, "view_angle": 0.1 }))]) > 50.0 * usual);
    assert!(price(vec![("obstacles", json!([{ "x": 0, "y": 0, "radius": 1e4 }]))]) > 50.0 * usual);
}

#[test]
fn a_tick_is_priced_with_what_its_formulas_change() {
    let formulas =
        [("species.birds.count", "100 + 300000 * (tick >= 30)"), ("species.birds.sight", "40 + 9000 * (tick >= 30)")];
    for (path, formula) in formulas {
        let scenario = built_in("benchmark").set(&format!("formulas.{path}"), formula.into()).unwrap();
        let mut world = World::new(scenario, 1);
        world.advance(29);
        let (usual, ahead) = (world.price().0, world.peak_price(2).0);
        assert!(world.peak_price(1).0 < 4e6 && usual < 4e6 && ahead > 9e7, "{path}: {usual}, and then {ahead}");
        world.advance(1);
        assert!(world.price().0 > 9e7, "{path}: {:?}", world.price());
    }
}

#[test]
fn the_peak_price_counts_births_and_the_smallest_cell_of_grass() {
    let grazers = json!({ "count": 50, "max_speed": 1, "sight": 200, "behaviors": { "seek": { "target": "grass" } } });
    let plain = crate::scenario(json!({ "grass": { "cell": 40, "regrow": 9 }, "species": { "goats": grazers } }));
    let peak = |path: &str, value| World::new(plain.set(path, value).unwrap(), 1).peak_price(1_000).0;
    let usual = World::new(plain.clone(), 1).peak_price(1_000).0;
    assert!(peak("species.goats.breeding", json!({ "limit": 50_000 })) > 500.0 * usual);
    assert!(peak("formulas.grass.cell", json!("40 - 39 * (tick == 700)")) > 500.0 * usual);
    assert!(peak("formulas.grass.cell", json!("40 - 39 * (tick == 1700)")) == usual);
}

#[test]
fn two_flocks_that_follow_their_nearest_cost_no_more_far_apart() {
    let price = |gap: f64| {
        let spot = |nth: u32, step: u32| 1e4 + f64::from(nth % 2) * gap + f64::from(nth * step % 1_409);
        let boids =
            Vec::from_iter((0..10_000).map(|nth| json!({ "x": spot(nth, 37), "y": spot(nth, 101 + nth / 1_409) })));
        let birds =
            json!({ "max_speed": 2, "boids": boids, "behaviors": { "cohesion": { "nearest": 7, "radius": 1e5 } } });
        world(json!({ "world": { "width": 1e6, "height": 1e6 }, "species": { "birds": birds } })).price().0
    };
    assert!(price(8e5) < 3.0 * price(1_500.0), "{} against {}", price(8e5), price(1_500.0));
}

#[test]
fn a_tick_or_a_measurement_that_would_take_hours_stops_when_it_is_halted() {
    let scenario = built_in("million").set("species.birds.sight", 20_000.into()).unwrap();
    let (world, cancel) = (World::new(scenario, 1), CancelToken::default());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    std::thread::scope(|scope| {
        let tick = scope.spawn(|| pool.install(|| world.clone().try_advance(1, &cancel)).is_none());
        let measurement = scope.spawn(|| world.try_measure(&cancel).is_none());
        std::thread::sleep(std::time::Duration::from_millis(200));
        cancel.cancel();
        assert!(tick.join().unwrap() && measurement.join().unwrap());
    });
}

#[test]
fn the_live_scenario_starts_with_the_food_and_obstacles_as_they_stand() {
    let slider = |path| json!({ "label": "Size", "path": path, "range": [1, 90] });
    let mut world = world(json!({
        "food": [{}],
        "obstacles": [{ "x": 1, "y": 1, "radius": 5 }, { "x": 2, "y": 2, "radius": 6 }],
        "sliders": [slider("obstacles.0.radius"), slider("obstacles.1.radius")],
        "formulas": { "obstacles.0.y": "1 + tick", "obstacles.1.y": "2 + tick" },
    }));
    world.apply(&Command::RemoveObstacle { id: 0 }).unwrap();
    world.apply(&Command::AddObstacle { x: 0.1, y: 800.0, radius: 7.0 }).unwrap();
    world.apply(&Command::AddFood { x: None, y: None, amount: Some(3.0) }).unwrap();
    let (live, _) = Scenario::read("live.toml", world.live_scenario().to_toml().as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(live.sliders.iter().map(|it| &it.path)), ["obstacles.0.radius"]);
    assert_eq!(live.to_value()["formulas"], json!({ "obstacles.0.y": "2 + tick" }));
    assert_eq!((live.obstacles[0].radius, live.obstacles[1].x), (6.0, 0.1));
    let again = World::new(live, 2);
    assert!(again.food().eq(world.food()));
    assert!(again.obstacles().map(|it| [it.x, it.y]).eq(world.obstacles().map(|it| [it.x, it.y])));
}
