//! Models that are written as formulas show their published results. `docs/validation.md` gives the references.

use flockd_sim::World;
use serde_json::json;

use crate::plane::Vector;
use crate::validation::{assert_within, by_seed, mean, means, with};
use crate::{HasColumns, built_in, each_seed, metric, scenario};

#[test]
fn reynolds_has_the_statistics_of_benchmark() {
    let [ours, theirs] = ["reynolds", "benchmark"].map(|name| {
        let smaller = [("species.birds.count", 2_500), ("world.width", 1_000), ("world.height", 1_000)];
        let scenario = built_in(name).set_all(smaller.map(|(path, value)| (path, json!(value)))).unwrap();
        means(&scenario, 101..=400, ["speed", "nearest", "neighbors"])
    });
    println!("reynolds {ours:.3?}, benchmark {theirs:.3?}");
    assert_within(ours, theirs, 0.03);
}

#[test]
fn vicsek_s_exact_rule_has_the_reference_order() {
    for (eta, expected, margin) in [(57.3, 0.947, 0.005), (171.9, 0.567, 0.02), (229.2, 0.273, 0.025)] {
        let [found] = means(&with("vicsek_1995", "parameters.eta", eta), 1_001..=4_000, ["polarization"]);
        assert!((found - expected).abs() < margin, "{found} at {eta}");
    }
}

#[test]
fn swarmalators_reach_the_four_published_states() {
    let states = [
        ([0.1, 1.0], [1.0, 0.0, 0.0]),
        ([0.1, -1.0], [0.0; 3]),
        ([1.0, 0.0], [0.0, 1.0, 0.0]),
        ([1.0, -0.75], [0.0, 0.76, 3.0]),
    ];
    for ([j, k], expected) in states {
        let scenario = with("swarmalators", "parameters.J", j).set("parameters.K", k.into()).unwrap();
        let found = means(&scenario, 1_001..=1_300, ["synchrony", "rainbow", "speed"]);
        println!("J = {j}, K = {k}: {found:.3?}");
        assert!((0..3).all(|nth| (found[nth] - expected[nth]).abs() < [0.08, 0.04, 0.3][nth]), "{j}, {k}: {found:?}");
    }
}

#[test]
fn an_epidemic_reaches_more_people_the_more_they_move() {
    let [at_rest, as_given, mixed] = [0, 2, 200].map(|speed| {
        let speeds = ["species.people.min_speed", "species.people.max_speed"].map(|path| (path, json!(speed)));
        means(&built_in("epidemic").set_all(speeds).unwrap(), 2_500..=2_500, ["ever_ill"])[0]
    });
    println!("{at_rest:.3} at rest, {as_given:.3} as given, {mixed:.3} well mixed");
    assert!((0.03..0.06).contains(&at_rest) && (0.70..0.78).contains(&as_given) && (0.77..0.84).contains(&mixed));
}

#[test]
fn fireflies_come_to_flash_together() {
    let ticks = each_seed(&built_in("fireflies"), |mut world| {
        while world.tick() < 2_000
            && mean(world.state().boids.iter().map(|it| f64::from(it.variables()["clock"] == 0.0))) < 0.9
        {
            world.advance(1);
        }
        world.tick() as f64
    });
    println!("90% flash together at {ticks:?}");
    assert!((447.0..738.0).contains(&mean(ticks.clone())) && ticks.iter().all(|&tick| tick < 1_200.0));
}

/// The share that the first fright startles, and the speed at which the alarm reaches the last of them.
fn alarm(mut world: World) -> [f64; 2] {
    world.advance(301);
    let start = world.state().boids;
    let (mut reached, mut speed) = (vec![false; start.len()], 0.0);
    for ticks in 1..150 {
        world.advance(1);
        for (at, boid) in world.state().boids.iter().enumerate() {
            if boid.variables()["mood"] == 1.0 && !std::mem::replace(&mut reached[at], true) {
                speed = Vector::of([start[at].x - start[0].x, start[at].y - start[0].y]).length() / f64::from(ticks);
            }
        }
    }
    [mean(reached.into_iter().map(f64::from)), speed]
}

#[test]
fn an_alarm_outruns_the_fish_and_dies_out_in_a_sparse_school() {
    let dense = each_seed(&built_in("startle"), alarm);
    let sparse = each_seed(&with("startle", "parameters.spacing", 60.0), alarm);
    println!("share and speed in a dense school {dense:.2?}\nin a sparse one {sparse:.3?}");
    // A fish that darts swims at 3.
    assert!(dense.iter().all(|&[share, speed]| share > 0.95 && speed > 6.0));
    assert!(sparse.iter().all(|&[share, _]| share < 0.1));
}

#[test]
fn walkers_form_lanes_and_then_get_on_faster() {
    let read = |world: &World| ["lane_order", "progress"].map(|name| metric(world, name));
    let [early, late] = [60..=100, 1_501..=2_000].map(|ticks| by_seed(&built_in("lanes"), ticks, read));
    let [ghosts, _] = by_seed(&with("lanes", "parameters.push", 0.0), 1_501..=2_000, read);
    println!("order and progress early {early:.2?}\nlate {late:.2?}\norder with no push {ghosts:.2?}");
    assert!((0..10).all(|seed| late[0][seed] > 0.6 && late[1][seed] > early[1][seed] && ghosts[seed].abs() < 0.1));
}

#[test]
fn particles_sort_themselves_never_come_to_rest_and_differ_by_their_laws() {
    let zoos = [10.0, 3.0, 4.0].map(|laws| {
        let read = |world: &World| ["among_their_own", "speed"].map(|name| metric(world, name));
        by_seed(&with("particle_life", "parameters.laws", laws), 301..=400, read)
    });
    println!("among their own, and speed: {zoos:.2?}");
    // Well mixed, a quarter of a particle's neighbors are of its kind.
    assert!(zoos.iter().all(|[sorted, speed]| sorted.iter().all(|&it| it > 0.35) && speed.iter().all(|&it| it > 0.15)));
    let speeds = zoos.map(|[_, speed]| mean(speed));
    assert!((0..3).all(|nth| (speeds[nth] / speeds[(nth + 1) % 3]).ln().abs() > 0.2), "{speeds:?}");
}

#[test]
fn kuramoto_s_oscillators_have_the_order_that_theory_gives() {
    // The frequencies are the quantiles of a Lorentzian with a half width of 0.5, so the critical coupling is 1.
    let phase = json!({
        "start": [0, 360], "range": [0, 360], "wraps": true,
        "next": "phase + 0.05 * 180 / pi * (0.5 * cos(place) / sin(place) + K * mean(all, 2000, sin(other.phase - phase)))",
    });
    let all = json!({ "count": 300, "max_speed": 0, "variables": { "phase": phase }, "metrics": { "order": "length(mean(direction(phase)))" } });
    for coupling in [0.5_f64, 1.5, 2.0, 4.0] {
        let definitions = json!({ "place": "180 * (id + 0.5) / 300" });
        let model =
            scenario(json!({ "parameters": { "K": coupling }, "definitions": definitions, "species": { "all": all } }));
        let [order] = means(&model, 601..=1_000, ["order"]);
        let expected = (1.0 - 1.0 / coupling).max(0.0).sqrt();
        println!("K = {coupling}: {order:.3}, and in theory {expected:.3}");
        assert!((order - expected).abs() < if coupling < 1.0 { 0.1 } else { 0.02 });
    }
}

#[test]
fn d_orsogna_s_particles_mill_at_the_published_radius() {
    // With 100 units to a length and steps of 0.01, a velocity is the same number as in the paper.
    let formula = "0.01 * ((1.6 - 0.5 * speed ^ 2) * velocity + sum(all, 9000, other.direction * (0.5 / 2 * exp(-r / 2) - exp(-r / 0.5) / 0.5)))";
    for (count, expected) in [(100, 1.70), (200, 1.38)] {
        let all = json!({ "count": count, "max_speed": 99, "start_radius": 150, "behaviors": { "force": { "formula": formula } } });
        let world = json!({ "width": 20_000, "height": 20_000 });
        let model = scenario(
            json!({ "world": world, "definitions": { "r": "other.distance / 100" }, "species": { "all": all } }),
        );
        let [radius] = means(&model, 3_001..=4_000, ["to_center"]);
        println!("{count}: {:.3}", radius / 100.0);
        assert_within([radius / 100.0], [expected], 0.02);
    }
}
