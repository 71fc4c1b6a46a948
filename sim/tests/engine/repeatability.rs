//! One seed gives one run, whatever it runs on and whoever looks at it.

use flockd_protocol::Command;
use flockd_scenario::Scenario;
use flockd_sim::{Vectors, World};
use serde_json::json;

use crate::arbitrary::{Arbitrary, Numbers};
use crate::{built_in, seeds};

/// Compares whole checkpoints, which unlike hashes also hold the order that later sums depend on.
fn assert_one_run(name: &str, scenario: &Scenario, ticks: u64, thread_counts: &[usize]) {
    let run = |vectors: Vectors, threads: usize| {
        let mut world = World::new(scenario.clone(), 7);
        world.use_vectors(vectors);
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            world.advance(ticks);
            (world.hash(), world.save(), world.measure())
        })
    };
    let first = run(Vectors::default(), 1);
    let widths = Vectors::available().into_iter().skip(1).map(|vectors| (vectors, 1));
    for (vectors, threads) in widths.chain(thread_counts.iter().map(|&threads| (Vectors::default(), threads))) {
        assert!(run(vectors, threads) == first, "{name} differs with {} on {threads} threads", vectors.name());
    }
}

#[test]
fn built_in_worlds_give_the_same_bits_on_every_vector_width() {
    #[cfg(target_arch = "x86_64")]
    assert!(Vectors::available().len() > 1);
    for name in ["meadow", "worksheet", "classic", "natural", "canvas", "crystal", "vicsek", "mill", "leaders"] {
        assert_one_run(name, &built_in(name), 300, &[2]);
    }
    for name in ["vicsek_1995", "swarmalators", "epidemic", "fireflies", "startle", "lanes", "particle_life"] {
        assert_one_run(name, &built_in(name), 40, &[2]);
    }
    for name in ["ants", "slime", "shade", "wind", "portrait"] {
        assert_one_run(name, &built_in(name), 60, &[2, 3, 8]);
    }
}

#[test]
fn random_worlds_give_the_same_bits_on_every_vector_width() {
    for seed in seeds(120) {
        let numbers = [Numbers::Usual, Numbers::Lattice, Numbers::Extreme][seed as usize % 3];
        assert_one_run(&format!("seed {seed}"), &Arbitrary::new(seed, numbers).scenario(120), 10, &[]);
    }
}

#[test]
fn large_worlds_give_the_same_bits_on_any_number_of_threads() {
    let larger = [("world.width", 9_000), ("world.height", 6_000), ("species.prey.count", 21_000)];
    let hunted = larger.into_iter().chain([("species.predator.count", 1_500)]);
    let meadow = built_in("meadow").set_all(hunted.map(|(path, value)| (path, json!(value)))).unwrap();
    assert_one_run("a large meadow", &meadow, 20, &[2, 3, 8]);
    let benchmark = built_in("benchmark").set("species.birds.count", json!(13_001)).unwrap();
    assert_one_run("benchmark", &benchmark, 20, &[2, 3, 8]);
    assert_one_run("reynolds", &built_in("reynolds"), 20, &[2, 3]);
    assert_one_run(
        "a large epidemic",
        &built_in("epidemic").set("species.people.count", json!(13_001)).unwrap(),
        20,
        &[2, 3],
    );
    // Sums of such amounts depend on their order.
    let uneven = json!({
        "world": { "width": 411, "height": 397 }, "walls": [{ "points": [[10, 20], [300, 380]] }],
        "species": { "specks": { "start_radius": 30, "rules": [{ "name": "lay", "add": { "trail": "random()" } }] } },
    });
    assert_one_run("a crowd of specks", &built_in("slime").patch(&uneven).unwrap(), 20, &[2, 3, 8]);
    assert_one_run("murmuration", &built_in("murmuration"), 20, &[2, 8]);
}

#[test]
fn a_crowd_in_one_cell_or_one_row_gives_the_same_bits_on_any_number_of_threads() {
    for (path, value) in [("species.birds.start_radius", 0), ("world.height", 10)] {
        let changes = [("species.birds.count", json!(4_500)), (path, json!(value))];
        assert_one_run(path, &built_in("benchmark").set_all(changes).unwrap(), 2, &[2, 5]);
    }
}

#[test]
fn looking_at_a_world_changes_nothing() {
    let (mut alone, mut watched) = (World::new(built_in("meadow"), 3), World::new(built_in("meadow"), 3));
    alone.advance(200);
    for _ in 0..200 {
        watched.explain(watched.state().boids[5].id).unwrap();
        watched.measure();
        watched.save();
        watched.apply(&Command::RemoveFood { id: 99 }).unwrap_err();
        watched.advance(1);
    }
    assert!(alone.save() == watched.save());
}

#[test]
fn each_seed_gives_another_run() {
    let mut hashes = [0, 1, 2, 1 << 32, (1 << 53) - 1].map(|seed| World::new(built_in("meadow"), seed).hash());
    hashes.sort_unstable();
    assert!(hashes.is_sorted_by(|a, b| a < b));
}
