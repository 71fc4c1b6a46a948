//! The speed of every built-in scenario and of each costly setting, beside that of `benchmark`.
//!
//! ```sh
//! cargo bench -p flockd-sim --bench rates
//! cargo bench -p flockd-sim --bench rates -- walls   # only the tables with that in their title
//! ```
//!
//! The worlds take turns on one thread, and each counts with its quickest turn, so a busy minute hits all alike.

#![expect(clippy::disallowed_types, reason = "the engine has no clock, but its benchmark needs one")]

use std::f64::consts::TAU;
use std::time::Instant;

use flockd_scenario::{Scenario, built_in_names};
use flockd_sim::{Vectors, World};
use rand::prelude::*;
use serde_json::{Value, json};

const BOIDS: u32 = 50_000;
const WARM_UP: u64 = 400;
const TURNS: usize = 15;
/// A turn is as many ticks as make about this many updates.
const UPDATES: usize = 20_000;

fn built_in(name: &str) -> Scenario {
    Scenario::built_in(name).expect("it is built in")
}

fn scaled(name: &str, boids: u32) -> Scenario {
    built_in(name).scaled(boids).expect("that many are allowed")
}

fn patched(scenario: &Scenario, patch: Value) -> Scenario {
    scenario.patch(&patch).expect("the patch is sound")
}

fn warmed(scenario: Scenario, ticks: u64) -> World {
    let mut world = World::new(scenario, 1);
    world.advance(ticks);
    world
}

/// `benchmark`, with the same keys given to all three of its behaviors.
fn with_all(boids: u32, keys: Value) -> Scenario {
    let behaviors = json!({ "separation": keys, "alignment": keys, "cohesion": keys });
    patched(&scaled("benchmark", boids), json!({ "species": { "birds": { "behaviors": behaviors } } }))
}

fn two_species() -> Scenario {
    let mixed = with_all(BOIDS, json!({ "with": ["birds"] })).to_value();
    let mut half = mixed["species"]["birds"].clone();
    half["count"] = (BOIDS / 2).into();
    for behavior in half["behaviors"].as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
        behavior["with"] = json!(["birds", "others"]);
    }
    patched(&scaled("benchmark", BOIDS), json!({ "species": { "birds": half, "others": half } }))
}

/// `benchmark` with so many segments of this length, strewn at random.
fn walled(boids: u32, walls: u32, length: f64) -> Scenario {
    let scenario = scaled("benchmark", boids);
    let mut rng = StdRng::seed_from_u64(1);
    let wall = |_| {
        let [x, y] = [(); 2].map(|()| rng.random_range(length..scenario.world.width - length));
        let (sine, cosine) = libm::sincos(rng.random_range(0.0..TAU));
        json!({ "points": [[x, y], [x + length * cosine, y + length * sine]] })
    };
    patched(&scenario, json!({ "walls": Value::from_iter((0..walls).map(wall)) }))
}

/// Two squares of 5,000 boids each, `gap` apart on both axes in a huge world, with these keys in each behavior.
fn clumps(gap: f64, keys: Value) -> World {
    let mut rng = StdRng::seed_from_u64(1);
    let boid = |nth: u32| {
        let [x, y] = [(); 2].map(|()| 1e4 + f64::from(nth % 2) * gap + rng.random_range(0.0..1_400.0));
        json!({ "x": x, "y": y })
    };
    let birds = json!({ "count": 0, "boids": Value::from_iter((0..10_000).map(boid)) });
    let patch = json!({ "world": { "width": 1e6, "height": 1e6 }, "species": { "birds": birds } });
    warmed(patched(&with_all(10_000, keys), patch), 1)
}

/// Each world's updates a second, at its quickest.
fn race(worlds: &[(String, World)], vectors: Vectors) -> Vec<f64> {
    let mut copies = Vec::from_iter(worlds.iter().map(|(_, world)| world.clone()));
    let mut best = vec![0.0_f64; worlds.len()];
    for _ in 0..TURNS {
        for (world, best) in copies.iter_mut().zip(&mut best) {
            world.use_vectors(vectors);
            // The first tick brings it back into the cache.
            world.advance(1);
            let boids = world.population();
            let ticks = UPDATES / boids.max(1) + 1;
            let start = Instant::now();
            world.advance(ticks as u64);
            *best = best.max((ticks * boids) as f64 / start.elapsed().as_secs_f64());
        }
    }
    best
}

/// Whether the command line names no table, or a part of this one's title.
fn is_wanted(title: &str) -> bool {
    let mut wanted = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).peekable();
    wanted.peek().is_none() || wanted.any(|part| title.contains(&part))
}

/// Prints a table of rates on the widest vectors and on AVX2, each also as a share of the first world's.
fn compare(title: &str, worlds: &[(String, World)]) {
    if !is_wanted(title) {
        return;
    }
    let all = Vectors::available();
    let vectors = Vec::from_iter(all.iter().filter(|it| it.name() == all[0].name() || it.name() == "avx2"));
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let rates = Vec::from_iter(vectors.iter().map(|&&vectors| one_thread.install(|| race(worlds, vectors))));
    let names = Vec::from_iter(vectors.iter().map(|it| it.name()));
    println!("\n| {title} | boids | neighbors | {} |", names.join(" | "));
    println!("|---|---|---|{}", "---|".repeat(names.len()));
    for (at, (name, world)) in worlds.iter().enumerate() {
        let most =
            world.measure().species.into_values().max_by_key(|it| it.get("population").map(|boids| boids as u32));
        let neighbors = most.and_then(|it| it.get("neighbors")).unwrap_or(0.0);
        let cells = Vec::from_iter(rates.iter().map(|it| format!("{:.1} ({:.2})", it[at] / 1e6, it[at] / it[0])));
        println!("| {name} | {} | {neighbors:.0} | {} |", world.population(), cells.join(" | "));
    }
}

fn compare_settings() {
    let plain = scaled("benchmark", BOIDS);
    let birds = |keys: Value| patched(&plain, json!({ "species": { "birds": keys } }));
    let settings = [
        ("`benchmark`", plain.clone()),
        ("`view_angle = 135`", birds(json!({ "view_angle": 135 }))),
        ("`anticipation = 2`", birds(json!({ "anticipation": 2 }))),
        ("cohesion's `inner_radius = 16`", birds(json!({ "behaviors": { "cohesion": { "inner_radius": 16 } } }))),
        ("separation's `falloff` unit", birds(json!({ "behaviors": { "separation": { "falloff": "unit" } } }))),
        ("separation's `falloff` linear", birds(json!({ "behaviors": { "separation": { "falloff": "linear" } } }))),
        ("two species that flock together", two_species()),
        ("`nearest = 7` within 40", with_all(BOIDS, json!({ "nearest": 7, "radius": 40 }))),
        ("`nearest = 7` in the whole world", with_all(BOIDS, json!({ "nearest": 7, "radius": 1e5 }))),
        ("1,000 walls, 20 long", walled(BOIDS, 1_000, 20.0)),
        ("1,000 walls, 100 long", walled(BOIDS, 1_000, 100.0)),
    ];
    let mut worlds = Vec::from_iter(settings.iter().map(|(name, it)| (name.to_string(), warmed(it.clone(), WARM_UP))));
    // Some settings crowd the flocks, which costs more than the setting does. This tells the two apart.
    for (name, scenario) in &settings[1..6] {
        let mut world = worlds[0].1.clone();
        let species = scenario.to_value()["species"]["birds"].take();
        world.apply(&flockd_protocol::Command::set("species.birds", species)).expect("the species is sound");
        worlds.push((format!("{name}, just switched on"), world));
    }
    let others = ["murmuration", "meadow", "mill"];
    worlds.extend(others.map(|name| (format!("`{name}`"), warmed(scaled(name, BOIDS), WARM_UP))));
    compare("setting", &worlds);
}

fn main() {
    if is_wanted("setting") {
        compare_settings();
    }

    if is_wanted("formulas") {
        let morse = Scenario::read("morse.toml", include_bytes!("../../benches/morse.toml")).expect("it is sound").0;
        let worlds = [
            ("`benchmark`", warmed(scaled("benchmark", BOIDS), WARM_UP)),
            ("`reynolds`", warmed(scaled("reynolds", BOIDS), WARM_UP)),
            ("`reynolds`, ten times as many", warmed(scaled("reynolds", 10 * BOIDS), WARM_UP)),
            ("a Morse force", warmed(morse, 0)),
            ("`ecosystem`", warmed(scaled("ecosystem", BOIDS), WARM_UP)),
        ];
        compare("formulas", &worlds.map(|(name, world)| (name.into(), world)));
    }
    if is_wanted("`nearest = 7`") {
        let ranked = |boids| warmed(with_all(boids, json!({ "nearest": 7, "radius": 1e5 })), WARM_UP / 4);
        compare("`nearest = 7`", &[("some".into(), ranked(BOIDS)), ("ten times as many".into(), ranked(10 * BOIDS))]);
    }
    for (title, keys) in
        [("two flocks", json!({})), ("two flocks, `nearest = 7`", json!({ "nearest": 7, "radius": 1e5 }))]
    {
        compare(
            title,
            &[("side by side".into(), clumps(1_500.0, keys.clone())), ("far apart".into(), clumps(8e5, keys))],
        );
    }
    for boids in [1_000, 10_000] {
        let fixed = patched(&walled(boids, 10_000, 2.0), json!({ "species": { "birds": { "noise": 10 } } }));
        let timed = patched(&fixed, json!({ "formulas": { "species.birds.noise": "10 + tick / 1000000" } }));
        compare(
            "10,000 walls",
            &[("no formula".into(), warmed(fixed, 50)), ("a formula on `noise`".into(), warmed(timed, 50))],
        );
    }

    if is_wanted("built-in") {
        let names = ["benchmark"].into_iter().chain(built_in_names().filter(|&name| name != "benchmark"));
        compare("built-in", &Vec::from_iter(names.map(|name| (format!("`{name}`"), warmed(built_in(name), WARM_UP)))));
    }
}
