//! Formulas: what they set, what they may come to, and that their results make a scenario that can be read again.

use flockd_protocol::Command;
use flockd_scenario::{Scenario, built_in_names, limits};
use flockd_sim::World;
use serde_json::{Value, json};

use crate::arbitrary::{Arbitrary, Numbers};
use crate::{built_in, scenario, seeds, world};

/// The path of every number in a scenario's JSON.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    let inner = |(step, value): (String, &Value)| numbers(value, format!("{path}.{step}").trim_start_matches('.'));
    match value {
        Value::Number(_) => vec![path.into()],
        Value::Array(items) => {
            items.iter().take(2).zip(0..).map(|(it, at)| (format!("{at}"), it)).flat_map(inner).collect()
        }
        Value::Object(table) => table.iter().map(|(key, it)| (key.clone(), it)).flat_map(inner).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_formula_sets_any_number_and_leaves_a_scenario_that_reads_back() {
    let built_ins = ["designers", "doorway", "meadow"].map(built_in);
    let random = seeds(4).map(|seed| Arbitrary::new(seed, Numbers::Usual).scenario(6));
    let mut tried = 0;
    for mut plain in built_ins.into_iter().chain(random) {
        plain.formulas.clear();
        plain.species.values_mut().for_each(|species| species.count = species.count.min(3));
        let paths = numbers(&plain.to_value(), "");
        let is_cell = |path: &str| path.starts_with("fields.") && path.ends_with(".cell");
        for path in paths.iter().filter(|it| !it.starts_with("world.") && !it.starts_with("sliders.") && !is_cell(it)) {
            let formula = plain.set(&format!("formulas.{path}"), "1 + 2500 * tick".into()).unwrap();
            let mut world = World::new(formula, 1);
            assert_eq!(world.scenario().get(path).unwrap().as_f64(), Some(1.0), "{path}");
            world.advance(2);
            for download in [world.scenario().to_toml(), world.live_scenario().to_toml()] {
                Scenario::read("download.toml", download.as_bytes())
                    .unwrap_or_else(|faults| panic!("{path}: {faults}"));
            }
            tried += 1;
        }
    }
    assert!(tried > 300, "{tried}");
}

#[test]
fn a_coordinate_stays_in_the_world_so_that_its_formula_can_be_removed() {
    for (edges, x) in [("wrap", 49.0), ("bounce", 100.0)] {
        let mut world = world(json!({
            "world": { "width": 100, "height": 100, "edges": edges },
            "obstacles": [{ "x": 0, "y": 5, "radius": 1 }],
            "formulas": { "obstacles.0.x": "tick" },
        }));
        world.advance(250);
        world.apply(&Command::set("formulas.obstacles.0.x", Value::Null)).unwrap();
        assert_eq!(world.scenario().obstacles[0].x, x);
        assert!((f64::from(world.obstacles().next().unwrap().x) - x).abs() < 1e-4);
        world.scenario().check().unwrap();
    }
}

fn counted(formula: &str) -> Scenario {
    scenario(json!({ "species": { "birds": { "max_speed": 1 } }, "formulas": { "species.birds.count": formula } }))
}

#[test]
fn the_most_boids_are_never_fewer_than_a_formula_gives_and_seldom_many_more() {
    let formulas = [
        "100 + 1500000 * (tick >= 30)",
        "5 + 900 * (tick == 4321)",
        "tick * (2000 - tick) / 1000",
        "min(tick, 6000 - tick) / 20",
        "abs(tick - 700) * (not (tick > 900 or tick < 5))",
        "sqrt(tick) + 3000 / (tick + 1)",
        "1000 * (tick != 0 and tick <= 1)",
    ];
    for formula in formulas {
        let scenario = counted(formula);
        let formulas = flockd_scenario::Formulas::of(&scenario);
        let count = |tick| formulas.applied(&scenario, tick).map_or(0, |it| it.population());
        let (exact, bound) = ((0..10_000).map(count).max().unwrap(), scenario.most_boids_within(10_000));
        assert!((exact..=exact * 3 / 2).contains(&bound), "{formula}: {bound} for {exact}");
    }
    assert_eq!(counted("9 / (tick - 5)").most_boids_within(10), u64::from(limits::BOIDS));
}

#[test]
fn a_formula_that_would_pass_the_capacity_is_refused_when_it_is_set() {
    let mut world = World::new(counted("10"), 1);
    world.set_capacity(5_000);
    let set = |formula: &str| Command::set("formulas.species.birds.count", formula);
    assert!(world.apply(&set("100 + 1500000 * (tick >= 30)")).unwrap_err().to_string().contains("1500100 boids"));
    world.apply(&set("tick / 100")).unwrap();
    assert_eq!((world.most_boids_within(1), world.most_boids()), (0, 2_160));
}

#[test]
fn no_built_in_has_a_warning_about_its_expressions() {
    built_in_names().for_each(|name| assert_eq!(built_in(name).warnings().to_string(), "", "{name}"));
}
