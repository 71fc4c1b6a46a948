//! The language in the engine: how good its functions are, what it draws, and the corners of totals.

use flockd_scenario::Scenario;
use flockd_sim::{Vectors, World};
use serde_json::{Value, json};

use crate::validation::mean;
use crate::{HasColumns, after, assert_near, birds, built_in, scenario, world};

const BOIDS: u32 = 4_000;

fn column(world: &World, name: &str) -> Vec<f64> {
    world.state().boids.iter().map(|boid| boid.variables()[name].into()).collect()
}

/// Boids at rest, whose variables `a`, `b` and so on become these expressions.
fn calculator(expressions: &[&str]) -> Scenario {
    let variables: Value =
        ["a", "b", "c", "d"].iter().zip(expressions).map(|(name, next)| (*name, json!({ "next": next }))).collect();
    scenario(json!({ "species": { "birds": { "count": BOIDS, "max_speed": 0, "variables": variables } } }))
}

/// Each boid's value of each expression, which must have the same bits with any vectors.
fn values<const N: usize>(expressions: [&str; N]) -> [Vec<f64>; N] {
    let worlds = Vec::from_iter(Vectors::available().into_iter().map(|vectors| {
        let mut world = World::new(calculator(&expressions), 1);
        world.use_vectors(vectors);
        world.advance(1);
        world
    }));
    assert!(worlds.iter().all(|world| world.hash() == worlds[0].hash()), "{expressions:?}");
    std::array::from_fn(|nth| column(&worlds[0], ["a", "b", "c", "d"][nth]))
}

#[test]
fn functions_are_good_to_a_few_parts_in_a_million() {
    type Reference = fn(f64) -> f64;
    // Each has its argument, the call, and the size under which an error no longer counts as a share of the result.
    let cases: [(&str, &str, Reference, f64); 12] = [
        ("id / 41 - 82", "exp(#)", f64::exp, 0.0),
        ("(id + 1) * 2499", "log(#)", f64::ln, 0.0),
        ("exp(-id / 50)", "log(#)", f64::ln, 1e-7),
        ("0.98 + id / 100000", "log(#)", f64::ln, 1e-7),
        ("id / 3.7 - 500", "sin(#)", |a| a.to_radians().sin(), 1e-7),
        ("id * 2400.7", "cos(#)", |a| (a % 360.0).to_radians().cos(), 1e-7),
        ("id / 1000000", "sin(#)", |a| a.to_radians().sin(), 1e-30),
        ("(id + 1) / 7", "(#) ^ 2.5", |a| a.powf(2.5), 0.0),
        ("id / 100 - 20", "2.2 ^ (#)", |a| f64::from(2.2_f32).powf(a), 0.0),
        ("id / 20 - 100", "angle(vector(#, -3))", |a| (-3.0_f64).atan2(a).to_degrees(), 0.0),
        ("id * 2400.7 - 4000000", "(#) % -7", |a| -(-a).rem_euclid(7.0), 1e-30),
        ("exp(id / 60 - 60)", "length(vector(#, #))", |a| a.hypot(a), 0.0),
    ];
    for (argument, call, reference, floor) in cases {
        let [arguments, results] = values([argument, &call.replace('#', argument)]);
        for (argument, result) in arguments.into_iter().zip(results) {
            let expected = reference(argument);
            assert!(
                (result - expected).abs() <= 3e-6 * expected.abs().max(floor),
                "{call} of {argument} is {result}, not {expected}"
            );
        }
    }
}

#[test]
fn a_whole_power_is_exact_multiplication_whether_or_not_it_is_known() {
    let [product, known, unknown] =
        values(["(x / 9) * (x / 9) * (x / 9)", "(x / 9) ^ 3", "(-x / 9) ^ (3 + 0 * id) * -1"]);
    assert!(product == known && product == unknown);
    let [exact] =
        values(["(sin(180 * id) == 0) + (cos(90 + 180 * id) == 0) + (sin(90 + 360 * id) == 1) + (exp(0 * id) == 1)"]);
    assert!(exact.iter().all(|&hits| hits == 4.0));
}

fn covariance(one: &[f64], other: &[f64]) -> f64 {
    let means = [one, other].map(|values| mean(values.iter().copied()));
    mean(one.iter().zip(other).map(|(a, b)| (a - means[0]) * (b - means[1])))
}

#[test]
fn each_place_draws_for_itself_and_for_each_boid_and_tick() {
    let mut world = World::new(calculator(&["random()", "random()", "normal()", "random() - random()"]), 1);
    world.advance(1);
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| column(&world, name));
    world.advance(1);
    assert!(a.iter().all(|value| (0.0..1.0).contains(value)));
    assert!((mean(a.clone()) - 0.5).abs() < 0.02 && (covariance(&a, &a) * 12.0 - 1.0).abs() < 0.05);
    assert!(mean(c.clone()).abs() < 0.05 && (covariance(&c, &c) - 1.0).abs() < 0.07);
    assert!((mean(c.iter().map(|value| f64::from(value.abs() > 1.96))) - 0.05).abs() < 0.012);
    assert!((covariance(&d, &d) * 6.0 - 1.0).abs() < 0.07);
    for other in [&b, &column(&world, "a"), &[&a[1..], &a[..1]].concat()] {
        assert!((covariance(&a, other) * 12.0).abs() < 0.05);
    }
}

#[test]
fn a_definition_draws_once_for_a_boid_unless_it_reads_the_neighbor() {
    let next = |expression: &str| json!({ "next": expression });
    let spread = |term: &str| next(&format!("most(birds, 900, {term}) - least(birds, 900, {term})"));
    let variables = json!({
        "twice": next("luck - luck"), "own": spread("luck"), "each": spread("pair"), "same": next("sum(birds, 900, pair - pair)"),
        "plain": next("mean(birds, 900, random())"),
    });
    let mut world = world(json!({
        "definitions": { "luck": "random()", "pair": "random() + 0 * other.id" },
        "species": { "birds": { "count": 400, "max_speed": 0, "variables": variables } },
    }));
    world.advance(1);
    assert!(["twice", "own", "same"].iter().all(|name| column(&world, name).iter().all(|&value| value == 0.0)));
    assert!(column(&world, "each").iter().all(|&spread| spread > 0.9));
    let means = column(&world, "plain");
    assert!((covariance(&means, &means) * 12.0 * 399.0 - 1.0).abs() < 0.25, "the pairs' draws are not independent");
}

#[test]
fn noise_is_smooth_has_hills_about_one_apart_and_follows_the_seed() {
    let [line, plane, later] = values(["noise(id / 20)", "noise(id / 20, 0, 0)", "noise(id / 20, 3, 7.5)"]);
    assert!(line == plane && line != later && later.iter().all(|value| (0.0..=1.0).contains(value)));
    assert!(line.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.25));
    let hills = line.windows(3).filter(|three| three[1] > three[0] && three[1] >= three[2]).count();
    assert!((140..260).contains(&hills), "{hills} hills in a length of 200");
    let mut other = World::new(calculator(&["noise(id / 20)"]), 2);
    other.advance(1);
    assert_ne!(column(&other, "a"), line);
}

/// An expression's value for a boid at (100, 100) that flies right, with others 3 right, 4 below, 5 left and 10 above.
fn among_four(expression: &str) -> f32 {
    let places = [[100, 100], [103, 100], [100, 104], [95, 100], [100, 90]];
    let boids = Vec::from_iter(places.map(|[x, y]| json!({ "x": x, "y": y, "vx": 1 })));
    let species = json!({ "boids": boids, "max_speed": 1, "sight": 4.5, "view_angle": 100, "variables": { "a": { "next": expression } } });
    after(&mut birds(species), 1)[0].variables()["a"]
}

#[test]
fn totals_go_over_the_others_that_are_closer_than_the_radius_all_round() {
    let cases = [
        ("sum(birds, 10, 1)", 3.0),
        ("sum(birds, sight, 1)", 2.0),
        ("sum(birds, 11, 1, other.seen)", 3.0),
        ("mean(birds, 10, other.distance)", 4.0),
        ("least(birds, 11, other.offset.y)", -10.0),
        ("most(birds, 11, -other.distance)", -3.0),
        ("nearest(birds, 11, other.id, other.offset.x < 1)", 2.0),
        ("nearest(birds, 11, other.direction).x", 1.0),
        // With nobody, each is zero.
        ("least(birds, 1, 7) + most(birds, 1, 7) + mean(birds, 1, 7) + nearest(birds, 1, 7) + 1", 1.0),
        // A term that is undefined or infinite leaves its neighbor out, also of the count.
        ("mean(birds, 11, 15 / other.offset.x)", 1.0),
        ("mean(birds, 11, sqrt(other.offset.y) + 3)", 11.0 / 3.0),
        ("sum(birds, 11, vector(1, 1 / other.offset.x)).x", 2.0),
        ("nearest(birds, 11, other.id + 0 / (other.id - 1))", 2.0),
    ];
    for (expression, expected) in cases {
        assert_eq!(among_four(expression), expected, "{expression}");
    }
}

#[test]
fn a_force_that_is_undefined_or_infinite_is_zero() {
    for formula in
        ["vector(1, sqrt(-x))", "vector(1, x / 0)", "heading * 1e30 * 1e30", "unit(vector(0, 0))", "steer(0 * heading)"]
    {
        let behaviors = json!({ "force": { "formula": formula }, "drift": { "y": 1 } });
        let boid = &after(
            &mut birds(json!({ "boids": [{ "x": 9, "y": 9, "vx": 1 }], "max_speed": 9, "behaviors": behaviors })),
            1,
        )[0];
        assert_near([boid.vx, boid.vy], [1.0, 1.0]);
    }
}

#[test]
fn one_tick_of_reynolds_is_one_of_benchmark() {
    let mut flock = World::new(built_in("benchmark"), 1);
    flock.advance(100);
    let placed = Value::from_iter(
        flock.state().boids.iter().map(|it| json!({ "x": it.x, "y": it.y, "vx": it.vx, "vy": it.vy })),
    );
    let [ours, theirs] = ["reynolds", "benchmark"]
        .map(|name| after(&mut World::new(built_in(name).set("species.birds.boids", placed.clone()).unwrap(), 1), 1));
    let gaps = Vec::from_iter(ours.iter().zip(&theirs).map(|(a, b)| (a.vx - b.vx).hypot(a.vy - b.vy)));
    // Where the neighbors nearly cancel, rounding turns the sum.
    assert!(gaps.len() == 10_000 && gaps.iter().all(|&gap| gap < 1e-3));
    assert!(mean(gaps.into_iter().map(f64::from)) < 1e-6);
}

#[test]
fn an_explanation_has_each_definition_and_the_neighbors_of_each_total() {
    let boids = Vec::from_iter([100, 103, 95, 120].map(|x| json!({ "x": x, "y": 100 })));
    let behaviors = json!({ "force": { "formula": "pull + nearest(birds, 30, other.offset, other.id > 1)" } });
    let world = world(json!({
        "definitions": { "pull": "sum(birds, 10, gap)", "gap": "other.offset", "broken": "sqrt(-x)" },
        "species": { "birds": { "boids": boids, "max_speed": 9, "behaviors": behaviors } },
    }));
    let why = world.explain(0).unwrap();
    let definitions = Vec::from_iter(why.definitions.iter().map(|it| (&*it.name, &it.value[..])));
    assert_eq!(definitions, [("broken", &[None][..]), ("pull", &[Some(-2.0), Some(0.0)])]);
    let totals = Vec::from_iter(why.totals.iter().map(|it| (&*it.key, it.radius, &it.neighbors[..])));
    assert_eq!(totals, [("definitions.pull", 10.0, &[1, 2][..]), ("behaviors.force.formula", 30.0, &[2])]);
    assert_eq!(why.next_velocity, [-7.0, 0.0]);
}
