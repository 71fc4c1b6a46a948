//! The speed of fields: beside a plain copy of their memory, and in `slime` beside `benchmark`.
//!
//! ```sh
//! cargo bench -p flockd-sim --bench fields
//! ```
//!
//! Those that are compared take turns, and each counts with its quickest turn.

#![expect(clippy::disallowed_types, reason = "the engine has no clock, but its benchmark needs one")]

use std::hint::black_box;
use std::time::Instant;

use flockd_scenario::Scenario;
use flockd_sim::World;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::json;

const TURNS: usize = 15;
const REPEATS: u32 = 4;

/// The seconds that each job takes.
fn race<const N: usize>(mut jobs: [(&ThreadPool, &mut (dyn FnMut() + Send)); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..TURNS {
        for ((pool, job), best) in jobs.iter_mut().zip(&mut best) {
            pool.install(|| {
                // The first brings its memory back into the cache.
                job();
                let start = Instant::now();
                (0..REPEATS).for_each(|_| job());
                *best = best.min(start.elapsed().as_secs_f64() / f64::from(REPEATS));
            });
        }
    }
    best
}

fn warmed(name: &str, boids: u32, side: Option<u32>) -> World {
    let scaled = Scenario::built_in(name).and_then(|it| it.scaled(boids)).expect("it is built in");
    let patch = side.map_or(json!({}), |side| json!({ "world": { "width": side, "height": side } }));
    let mut world = World::new(scaled.patch(&patch).expect("the patch is sound"), 1);
    world.advance(400);
    world
}

fn main() {
    let [one, two] = [1, 2].map(|it| ThreadPoolBuilder::new().num_threads(it).build().expect("threads start"));
    let fading = Scenario::read("fading.toml", include_bytes!("../../benches/fading.toml")).expect("it is sound").0;
    println!("| cells | ns a cell, to diffuse and fade | to copy | times a copy |\n|---|---|---|---|");
    for side in [500, 1_000, 2_000] {
        let sized = fading.patch(&json!({ "world": { "width": side, "height": side } })).expect("the patch is sound");
        let mut world = World::new(sized, 1);
        let [mut from, mut to] = [(); 2].map(|()| world.field(0).values.to_vec());
        let mut copy = || {
            black_box(&mut to).copy_from_slice(&from);
            std::mem::swap(&mut from, &mut to);
        };
        let cells = side * side;
        let [ours, plain] =
            race([(&one, &mut || world.advance(1)), (&one, &mut copy)]).map(|it| it * 1e9 / f64::from(cells));
        println!("| {cells} | {ours:.3} | {plain:.3} | {:.2} |", ours / plain);
    }

    const BOIDS: u32 = 200_000;
    let (mut flock, mut slime) = (warmed("benchmark", BOIDS, None), warmed("slime", BOIDS, Some(1_000)));
    let mut shared = slime.clone();
    let [baseline, alone, together] =
        race([(&one, &mut || flock.advance(1)), (&one, &mut || slime.advance(1)), (&two, &mut || shared.advance(1))])
            .map(|seconds| f64::from(BOIDS) / seconds / 1e6);
    println!("\n`benchmark`: {baseline:.1} million updates a second");
    println!("`slime` on a million cells: {alone:.1}, {:.2} of that", alone / baseline);
    println!("on two threads: {together:.1}, {:.2} times as many", together / alone);
}
