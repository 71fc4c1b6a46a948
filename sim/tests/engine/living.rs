//! Each living scenario shows what it promises, over ten seeds. `docs/validation.md` gives the references.

use std::collections::BTreeMap;

use flockd_scenario::Scenario;
use flockd_scenario::metrics::Metrics;
use serde_json::{Value, json};

use crate::{built_in, each_seed};

fn with(name: &str, changes: Value) -> Scenario {
    built_in(name).set_all(changes.as_object().unwrap().iter().map(|(path, value)| (&**path, value.clone()))).unwrap()
}

/// For each seed, the metrics after some ticks.
fn after(scenario: &Scenario, ticks: u64) -> Vec<BTreeMap<String, Metrics>> {
    each_seed(scenario, |mut world| {
        world.advance(ticks);
        world.measure().species
    })
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let [middle_a, middle_b] = [a, b].map(|values| mean(values.iter().copied()));
    mean(a.iter().zip(b).map(|(a, b)| (a - middle_a) * (b - middle_b)))
}

#[test]
fn wolves_and_sheep_survive_and_swing_as_in_the_original_with_the_wolves_behind() {
    let runs = each_seed(&built_in("wolves"), |mut world| {
        world.advance(499);
        let counts = (500..=2_000).map(|_| {
            world.advance(1);
            (world.boids(0).len() as f64, world.boids(1).len() as f64)
        });
        let (sheep, wolves): (Vec<_>, Vec<_>) = counts.unzip();
        assert!(sheep.iter().chain(&wolves).all(|&count| count > 0.0));
        let fit = |lag: usize| covariance(&sheep[..sheep.len() - lag], &wolves[lag..]);
        let lag = (0..120).max_by(|&a, &b| fit(a).total_cmp(&fit(b))).unwrap();
        let swing = |counts: &[f64]| covariance(counts, counts).sqrt();
        [mean(sheep.clone()), swing(&sheep), mean(wolves.clone()), swing(&wolves), lag as f64]
    });
    let [sheep, sheep_swing, wolves, wolf_swing, lag] = std::array::from_fn(|at| mean(runs.iter().map(|run| run[at])));
    let lags = Vec::from_iter(runs.iter().map(|run| run[4]));
    println!("sheep {sheep:.0} ({sheep_swing:.0}), wolves {wolves:.0} ({wolf_swing:.0}), lags {lags:?}");
    for (found, reference, share) in
        [(sheep, 161.0, 0.1), (wolves, 76.0, 0.15), (sheep_swing, 25.0, 0.25), (wolf_swing, 14.0, 0.25)]
    {
        assert!((found / reference - 1.0).abs() < share, "{found} against {reference}");
    }
    assert!((48.0..77.0).contains(&lag), "{lags:?}");
}

#[test]
fn flocking_evolves_with_or_without_confusion_and_not_by_chance() {
    let outcome = |changes: Value| {
        let runs = after(&with("evolution", changes.clone()), 20_000);
        let sociability = mean(runs.iter().map(|run| run["finches"].get("traits.sociability").unwrap()));
        let lost = mean(
            runs.iter().map(|run| run["finches"].get("caught").unwrap() + run["finches"].get("deaths").unwrap_or(0.0)),
        );
        println!("{changes}: sociability {sociability:.2}, {lost:.0} lost");
        (sociability, lost)
    };
    let by_lot = json!({
        "species.hawks.count": 0, "species.finches.death": { "chance": 0.0006 }, "species.finches.breeding": { "limit": 150 },
    });
    let [given, unconfused, tireless, drift] = [
        json!({}),
        json!({ "parameters.confusion": 0 }),
        json!({ "species.hawks.rules.climb.do": ["pursue"] }),
        by_lot,
    ]
    .map(outcome);
    for ((found, _), [low, high]) in
        [(given, [0.71, 0.8]), (unconfused, [0.86, 0.88]), (tireless, [0.29, 0.55]), (drift, [0.17, 0.27])]
    {
        assert!((low - 0.04..high + 0.04).contains(&found), "{found} against {low} to {high}");
    }
    assert!((1.6..2.6).contains(&(unconfused.1 / given.1)), "{unconfused:?} against {given:?}");
}

#[test]
fn an_ecosystem_lasts_until_its_hunters_need_no_room() {
    let survivors = |scenario: &Scenario, ticks| {
        after(scenario, ticks)
            .iter()
            .filter(|run| run.values().all(|species| species.get("population").unwrap() > 0.0))
            .count()
    };
    assert_eq!(survivors(&built_in("ecosystem"), 25_000), 10);
    assert_eq!(survivors(&with("ecosystem", json!({ "parameters.territory": 0 })), 10_000), 0);
}

#[test]
fn hawks_take_far_more_loners_than_flockers_even_when_no_crowd_confuses_them() {
    for (confusion, times) in [(1, 6.0), (0, 3.0)] {
        for run in after(&with("safety", json!({ "parameters.confusion": confusion })), 3_600) {
            let [flockers, loners] = ["flockers", "loners"].map(|name| run[name].get("caught").unwrap());
            assert!(flockers > 0.0 && loners > times * flockers, "{flockers} flockers and {loners} loners");
        }
    }
}

#[test]
fn speed_and_sight_rise_in_both_species_and_stay_well_inside_their_ranges() {
    let scenario = built_in("arms_race");
    for run in after(&scenario, 25_000) {
        for (name, species) in &scenario.species {
            for (key, it) in &species.traits {
                let found = run[name].get(&format!("traits.{key}")).unwrap();
                assert!(found > it.start.ends()[1] && found < 0.75 * it.span()[1], "{key} of {name}: {found}");
            }
        }
    }
}

#[test]
fn a_school_mills_while_its_zones_widen_and_not_when_they_narrow_again() {
    let scenario = with("zones", json!({ "formulas.parameters.zone": "min(tick, 6000 - tick) / 12" }));
    let runs = each_seed(&scenario, |mut world| {
        // At both of these ticks the zones are 75 wide.
        [900, 5_100].map(|tick| {
            world.advance(tick - world.tick());
            let fish = &world.measure().species["fish"];
            [fish.get("polarization").unwrap(), fish.get("milling").unwrap()]
        })
    });
    let [widening, narrowing] = [0, 1].map(|way| [0, 1].map(|metric| mean(runs.iter().map(|run| run[way][metric]))));
    println!("polarization and milling: {widening:.2?} while widening, {narrowing:.2?} while narrowing");
    assert!(widening[0] < 0.35 && widening[1] > 0.65 && narrowing[0] > 0.65 && narrowing[1] < 0.35);
}
