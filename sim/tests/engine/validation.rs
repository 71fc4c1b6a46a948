//! Each built-in scenario shows what it promises, over ten seeds. `docs/validation.md` gives the references.

use std::ops::RangeInclusive;

use flockd_protocol::Command;
use flockd_protocol::state::Boid;
use flockd_scenario::Scenario;
use flockd_scenario::metrics::MetricColumns;
use flockd_sim::World;
use rayon::prelude::*;

use crate::plane::Vector;
use crate::{built_in, each_seed};

pub fn with(name: &str, path: &str, value: f64) -> Scenario {
    built_in(name).set(path, value.into()).unwrap()
}

/// Each of some readings, as its mean over every 20th of these ticks, for the seeds 1 to 10.
pub fn by_seed<const N: usize>(
    scenario: &Scenario,
    ticks: RangeInclusive<u64>,
    read: impl Fn(&World) -> [f64; N] + Sync,
) -> [Vec<f64>; N] {
    let run = |mut world: World| {
        let samples = ticks.clone().filter(|tick| tick % 20 == 0).map(|tick| {
            world.advance(tick - world.tick());
            read(&world)
        });
        let samples: Vec<_> = samples.collect();
        std::array::from_fn(|at| mean(samples.iter().map(|sample| sample[at]).filter(|value| !value.is_nan())))
    };
    let runs: Vec<[f64; N]> = each_seed(scenario, run);
    std::array::from_fn(|at| runs.iter().map(|run| run[at]).collect())
}

/// The same for metrics of the most numerous species, and averaged over the seeds too.
pub fn means<const N: usize>(scenario: &Scenario, ticks: RangeInclusive<u64>, metrics: [&str; N]) -> [f64; N] {
    let columns = MetricColumns::of(scenario);
    let names = columns.names();
    let read = |world: &World| {
        let values = columns.values(
            &world
                .measure()
                .species
                .into_values()
                .max_by_key(|it| it.get("population").map(|boids| boids as u32))
                .unwrap(),
        );
        metrics.map(|metric| values[names.iter().position(|name| name == metric).unwrap()].unwrap())
    };
    by_seed(scenario, ticks, read).map(mean)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[track_caller]
pub fn assert_within<const N: usize>(found: [f64; N], expected: [f64; N], share: f64) {
    let close = found.iter().zip(expected).all(|(found, expected)| (found / expected - 1.0).abs() <= share);
    assert!(close, "found {found:?}, expected {expected:?}");
}

fn position(boid: &Boid) -> Vector {
    Vector::of([boid.x, boid.y])
}

fn heading(boid: &Boid) -> Vector {
    Vector::of([boid.vx, boid.vy]).unit()
}

#[test]
fn vicsek_loses_its_order_as_noise_rises() {
    let order = |noise| means(&with("vicsek", "species.particles.noise", noise), 1_001..=4_000, ["polarization"])[0];
    for (noise, expected) in [(28.6, 0.986), (57.3, 0.947), (114.6, 0.797), (171.9, 0.567)] {
        let found = order(noise);
        assert!((found - expected).abs() < 0.05, "{found} at {noise}");
    }
    assert_within([order(360.0)], [(std::f64::consts::PI / 1_600.0).sqrt()], 0.1);
}

#[test]
fn mill_swarms_mills_and_schools_as_its_alignment_zone_widens() {
    let states = [0.0, 50.0, 150.0].map(|radius| {
        let scenario = with("mill", "species.fish.behaviors.alignment.radius", radius);
        let level = |value| {
            if value > 0.65 {
                "high"
            } else if value < 0.35 {
                "low"
            } else {
                "between"
            }
        };
        means(&scenario, 2_001..=3_000, ["polarization", "milling"]).map(level)
    });
    assert_eq!(states, [["low", "low"], ["low", "high"], ["high", "low"]]);
}

#[test]
fn leaders_keep_the_group_whole_and_steer_it_as_truly_as_published() {
    // The accuracy of the group's way over each 50 steps, and the share that is within 300 units of one member.
    let lead = |scenario: Scenario, goal: Vector| {
        let [cosine, together] = by_seed(&scenario, 501..=2_000, |world| {
            let boids = world.state().boids;
            let last = position(&boids[boids.len() - 1]);
            let close = boids.iter().filter(|boid| position(boid).to(last, &scenario.world).length() < 300.0);
            let mut later = world.clone();
            later.advance(50);
            let moves =
                boids.iter().zip(later.state().boids).map(|(a, b)| position(a).to(position(&b), &scenario.world));
            [moves.sum::<Vector>().unit().dot(goal.unit()), close.count() as f64 / boids.len() as f64]
        });
        [1.0 - (1.0 - mean(cosine)).sqrt(), mean(together)]
    };
    let accuracies = [1.0, 5.0, 10.0, 25.0].map(|informed| {
        let scenario = with("leaders", "species.informed.count", informed);
        let scenario = scenario.set("species.naive.count", (50.0 - informed).into()).unwrap();
        let [accuracy, together] = lead(scenario, Vector(1.0, 0.0));
        println!("{informed} informed: accuracy {accuracy:.2}, together {together:.3}");
        assert!(together > 0.94, "{informed} informed: {together}");
        accuracy
    });
    assert!(accuracies.is_sorted(), "{accuracies:?}");
    assert_within([accuracies[1], accuracies[2]], [0.70, 0.88], 0.12);
    for goal in [Vector(-0.7, 0.7), Vector(0.7, -0.7)] {
        let scenario = with("leaders", "species.informed.behaviors.drift.x", goal.0);
        let [accuracy, together] =
            lead(scenario.set("species.informed.behaviors.drift.y", goal.1.into()).unwrap(), goal);

        assert!(accuracy > 0.5 && together > 0.94, "{goal:?}: {accuracy} and {together}");
    }
}

#[test]
fn canvas_flies_as_the_original_does_and_stays_on_the_canvas() {
    let hundred = with("canvas", "species.boids.count", 100.0);
    let found = means(&hundred, 5_001..=6_000, ["speed", "polarization", "nearest", "neighbors"]);
    assert_within(found, [12.5, 0.93, 16.0, 26.0], 0.15);
    let at_wall = |boid: &&Boid| boid.x.min(boid.y).min(1_280.0 - boid.x).min(720.0 - boid.y) < 15.0;
    let [strays] = by_seed(&hundred, 1..=2_000, |world| [world.state().boids.iter().filter(at_wall).count() as f64]);
    assert!(strays.iter().all(|&count| count < 1.0), "{strays:?}");
}

#[test]
fn too_low_a_speed_limit_makes_a_trembling_crystal() {
    let slowed = with("canvas", "species.boids.count", 100.0).set("species.boids.max_speed", 0.5.into()).unwrap();
    for (scenario, ticks) in [(slowed, 5_001..=6_000), (built_in("crystal"), 601..=1_200)] {
        let [nearest, speed, order] = means(&scenario, ticks, ["nearest", "speed", "polarization"]);
        assert_within([nearest], [20.0], 0.05);
        assert!(speed > 0.35 && order < 0.25, "speed {speed}, polarization {order}");
    }
}

#[test]
fn worksheet_prey_use_all_four_rules_and_align_most_when_they_escape() {
    let scenario = built_in("worksheet");
    let shares = means(&scenario, 1..=5_000, ["rules.escape", "rules.dodge", "rules.feed", "rules.roam"]);
    assert_within(shares, [0.25, 0.1, 0.1, 0.55], 0.3);
    let [escaping, roaming] = by_seed(&scenario, 1..=2_000, |world| {
        let prey = &world.state().boids[1..];
        ["escape", "roam"].map(|rule| {
            let pairs = prey
                .iter()
                .filter(|it| it.rule.as_deref() == Some(rule))
                .flat_map(|a| prey.iter().map(move |b| (a, b)));
            let near =
                pairs.filter(|(a, b)| a.id != b.id && position(a).to(position(b), &scenario.world).length() < 60.0);
            mean(near.map(|(a, b)| heading(a).dot(heading(b))))
        })
    });
    let [escaping, roaming] = [escaping, roaming].map(mean);
    println!("alignment with neighbors: {escaping:.2} escaping, {roaming:.2} roaming");
    assert!(escaping > roaming + 0.25);
}

#[test]
fn natural_flocks_merge_and_answer_to_each_radius() {
    assert_within([20, 300].map(|tick| means(&built_in("natural"), tick..=tick, ["flocks"])[0]), [35.0, 10.0], 0.3);
    let ratio = |behavior: &str, radii: [f64; 2], metric| {
        let path = format!("species.birds.behaviors.{behavior}.radius");
        let [narrow, wide] = radii.map(|radius| means(&with("natural", &path, radius), 301..=1_000, [metric])[0]);
        wide / narrow
    };
    assert!(ratio("alignment", [50.0, 150.0], "polarization") > 1.15);
    assert!(ratio("cohesion", [50.0, 200.0], "flocks") < 0.6);
    assert!(ratio("separation", [15.0, 50.0], "nearest") > 1.9);
}

#[test]
fn classic_shows_what_each_rule_is_for() {
    let measure = |scenario| means(&scenario, 501..=1_500, ["nearest", "polarization", "neighbors"]);
    let without = |behavior| measure(with("classic", &format!("species.boids.behaviors.{behavior}.weight"), 0.0));
    let [nearest, order, neighbors] = measure(built_in("classic"));
    assert!(order > 0.75 && without("alignment")[1] < 0.25);
    assert!(without("separation")[0] < nearest / 4.0);
    assert!(without("cohesion")[2] < neighbors * 0.85);
}

#[test]
fn meadow_prey_flock_feed_swerve_and_are_caught() {
    let read = |world: &World| {
        let all = world.measure().species;
        let [flock, feed, swerve, escape] =
            ["flock", "feed", "swerve", "escape"].map(|it| all["prey"].get(&format!("rules.{it}")).unwrap());
        [flock, feed, swerve, escape, all["prey"].get("bites").unwrap(), all["predator"].get("catches").unwrap()]
    };
    let readings = by_seed(&built_in("meadow"), 1..=2_000, read);
    assert!(readings.iter().flatten().all(|&reading| reading > 0.0), "{readings:?}");
}

#[test]
fn murmuration_stays_a_few_dense_clouds_under_attack() {
    let [neighbors, flocks, escaping] = by_seed(&built_in("murmuration"), 301..=600, |world| {
        let starlings = &world.measure().species["starlings"];
        [starlings.get("neighbors").unwrap(), starlings.get("flocks").unwrap(), starlings.get("rules.escape").unwrap()]
    });
    assert!(neighbors.iter().all(|count| (30.0..200.0).contains(count)), "{neighbors:?}");
    assert!(
        flocks.iter().all(|&count| count < 40.0) && escaping.iter().all(|&share| share > 0.01),
        "{flocks:?} {escaping:?}"
    );
}

#[test]
fn benchmark_and_million_have_one_density_and_gather_into_flocks() {
    for name in ["benchmark", "million"] {
        let mut patch = built_in(name);
        assert_within([patch.world.width * patch.world.height / patch.population() as f64], [400.0], 0.03);
        (patch.world.width, patch.world.height, patch.species.get_mut("birds").unwrap().count) = (600.0, 600.0, 900);
        let [neighbors, order] = means(&patch, 400..=400, ["neighbors", "polarization"]);
        // Spread evenly and at random, they would have 12.6 neighbors and a polarization of 0.03.
        assert!(neighbors > 16.0 && order > 0.3, "{name}: {neighbors} neighbors, polarization {order}");
    }
}

#[test]
fn a_predator_dropped_into_a_playground_scatters_the_flock() {
    for (name, seed) in ["natural", "canvas", "classic"].into_iter().flat_map(|name| (1..=10).map(move |it| (name, it)))
    {
        let mut world = World::new(built_in(name), seed);
        world.advance(300);
        let boid = world.state().boids.remove(0);
        assert!(
            world.scenario().species["predator"].predator
                && world.measure().species["predator"].get("population").unwrap() == 0.0
        );
        world.apply(&Command::spawn("predator", (boid.x + 5.0).into(), boid.y.into())).unwrap();
        let why = world.explain(boid.id).unwrap();
        assert!(why.rule.as_deref() == Some("escape") && why.forces[0].force != [0.0; 2], "{name}: {why:?}");
    }
}

#[test]
fn starlings_break_into_fewer_pieces_than_their_twin_with_a_fixed_radius() {
    const RADIUS: f64 = 20.0;
    let fixed = serde_json::json!({ "nearest": null, "radius": RADIUS });
    let starlings = serde_json::json!({ "behaviors": { "alignment": fixed, "cohesion": fixed } });
    let patch = serde_json::json!({ "formulas": null, "species": { "starlings": starlings } });
    let twin = built_in("starlings").patch(&patch).unwrap();
    // Sight plays no part in the flying. It is what the metrics count neighbors and flocks by.
    let [neighbors] = means(&twin.set("species.starlings.sight", RADIUS.into()).unwrap(), 301..=900, ["neighbors"]);
    let pieces = |falcons: u32| {
        let attacked = |scenario: &Scenario| scenario.set("species.falcon.count", falcons.into()).unwrap();
        [&built_in("starlings"), &twin].map(|scenario| means(&attacked(scenario), 301..=900, ["flocks"])[0])
    };
    let [calm, attacked] = [0, 1].map(pieces);
    println!("the twin has {neighbors:.1} neighbors. Pieces: {calm:.1?} in calm, and {attacked:.1?} under attack");
    assert_within([neighbors], [7.0], 0.1);
    assert!(attacked[0] < 0.8 * attacked[1] && attacked[0] - calm[0] < attacked[1] - calm[1]);
}

#[test]
fn doorway_empties_sooner_through_a_wider_door() {
    let ticks = [10.0, 30.0, 60.0, 120.0, 240.0].map(|door| {
        let scenario = with("doorway", "parameters.door", door);
        mean((1..=10_u64).into_par_iter().map(|seed| ticks_to_leave(&scenario, seed)).collect::<Vec<_>>())
    });
    println!("the last is out after {ticks:.0?} ticks");
    assert!(ticks[..4].array_windows().all(|[narrow, wide]| *wide < 0.9 * narrow) && ticks[4] < ticks[3], "{ticks:?}");
}

#[test]
fn doorway_empties_before_the_next_crowd_wherever_its_sliders_stand() {
    (0..8_u64).into_par_iter().for_each(|corner| {
        let plain = built_in("doorway");
        let ends =
            plain.sliders.iter().zip(0..).map(|(it, nth)| (&*it.path, it.range[(corner >> nth & 1) as usize].into()));
        let scenario = plain.set_all(ends).unwrap();
        (1..=3).for_each(|seed| _ = ticks_to_leave(&scenario, seed));
    });
}

/// Demands that the first crowd all leave by the door, before the next one comes.
fn ticks_to_leave(scenario: &Scenario, seed: u64) -> f64 {
    let mut world = World::new(scenario.clone(), seed);
    let [door, wait] = ["door", "wait"].map(|name| world.scenario().parameters[name].0);
    let mut inside: Vec<u32> = world.boids(0).map(|boid| boid.id).collect();
    inside.sort_unstable();
    while !inside.is_empty() && (world.tick() as f64) < wait {
        world.advance(1);
        for boid in world.boids(0).filter(|boid| boid.position[0] > 780.0) {
            let Ok(at) = inside.binary_search(&boid.id) else { continue };
            assert!(f64::from(boid.position[1] - 360.0).abs() < door / 2.0 + 3.0, "{boid:?} missed the door");
            inside.remove(at);
        }
    }
    assert_eq!(inside, [0; 0], "{:?}, seed {seed}", scenario.parameters);
    world.tick() as f64
}
