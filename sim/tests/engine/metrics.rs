//! Metrics against their definitions, worked out over all pairs.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use flockd_scenario::Edges;
use flockd_scenario::metrics::MetricColumns;
use flockd_sim::World;
use serde_json::json;

use crate::arbitrary::{Arbitrary, Numbers};
use crate::plane::Vector;
use crate::{HasColumns, birds, seeds};

fn plainly(world: &World, name: &str) -> BTreeMap<String, Option<f64>> {
    let (terrain, species) = (&world.scenario().world, &world.scenario().species[name]);
    let boids: Vec<_> = world.state().boids.into_iter().filter(|boid| boid.species == name).collect();
    let p: Vec<_> = boids.iter().map(|boid| Vector::of([boid.x, boid.y])).collect();
    let v: Vec<_> = boids.iter().map(|boid| Vector::of([boid.vx, boid.vy])).collect();
    let n = boids.len();
    let mean = |of: &dyn Fn(usize) -> f64| (n > 0).then(|| (0..n).map(of).sum::<f64>() / n as f64);
    let distance = |a: usize, b: usize| p[a].to(p[b], terrain).length();
    let own =
        |a: usize, name: &str| boids[a].traits().get(name).or(boids[a].variables().get(name)).copied().map(f64::from);
    let sight = |a: usize| own(a, "sight").unwrap_or(species.sight);
    let sees = |a: usize, b: usize| a != b && distance(a, b) < sight(a);
    let linked = |a: usize| (0..n).filter(move |&b| sees(a, b) || sees(b, a));
    let middle = |of: &dyn Fn(usize) -> f64, side: f64| match terrain.edges {
        Edges::Bounce => mean(of).unwrap_or(0.0),
        Edges::Wrap => {
            let Vector(x, y) = (0..n).map(|a| Vector(1.0, 0.0).turned(of(a) / side * 360.0)).sum();
            y.atan2(x) / TAU * side
        }
    };
    let center = Vector(middle(&|a| p[a].0, terrain.width), middle(&|a| p[a].1, terrain.height));

    let mut metrics = BTreeMap::new();
    let mut put = |name: &str, value| _ = metrics.insert(name.into(), value);
    put("population", Some(n as f64));
    for (at, name) in world.scenario().fields.keys().enumerate() {
        let values = world.field(at).values;
        put(&format!("fields.{name}"), Some(crate::validation::mean(values.iter().map(|&it| it.into()))));
    }
    let speed = mean(&|a| v[a].length());
    put("speed_sd", mean(&|a| (v[a].length() - speed.unwrap()).powi(2)).map(f64::sqrt));
    put("speed", speed);
    put("polarization", mean(&|a| v[a].unit().0).zip(mean(&|a| v[a].unit().1)).map(|(x, y)| x.hypot(y)));
    put("milling", mean(&|a| center.to(p[a], terrain).unit().cross(v[a].unit())).map(f64::abs).filter(|_| n > 1));
    let nearest = |a| (0..n).filter(|&b| a != b).map(|b| distance(a, b)).fold(f64::INFINITY, f64::min);
    put("nearest", mean(&nearest).filter(|_| n > 1));
    put("to_center", mean(&|a| center.to(p[a], terrain).length()).filter(|_| n > 1));
    let heading = (0..n).map(|a| v[a].unit()).sum::<Vector>();
    let spread = |way: Vector| {
        let out = |a: usize| center.to(p[a], terrain).cross(way);
        let middle = mean(&out)?;
        mean(&|a| (out(a) - middle).powi(2)).map(f64::sqrt).filter(|_| n > 2)
    };
    put(
        "elongation",
        spread(heading.turned(90.0))
            .zip(spread(heading))
            .map(|(along, across)| along / across)
            .filter(|ratio| (0.0..1e6).contains(ratio)),
    );
    let bearing = |a: usize| {
        let other = (0..n).filter(|&b| a != b).min_by(|&b, &c| distance(a, b).total_cmp(&distance(a, c)))?;
        let to = p[a].to(p[other], terrain);
        let angle = v[a].cross(to).abs().atan2(v[a].0 * to.0 + v[a].1 * to.1);
        (to.length() * v[a].length() > 0.0).then_some(angle.to_degrees())
    };
    let bearings = Vec::from_iter((0..n).filter_map(bearing));
    let of_bearings = |total: f64| (!bearings.is_empty()).then(|| total / bearings.len() as f64);
    put("bearing", of_bearings(bearings.iter().sum()));
    put("beside", of_bearings(bearings.iter().filter(|&&angle| (angle - 90.0).abs() < 45.0).count() as f64));
    put("neighbors", mean(&|a| (0..n).filter(|&b| sees(a, b)).count() as f64));
    put("hungry", species.feeding.as_ref().and_then(|_| mean(&|a| (boids[a].energy() <= Some(0.0)).into())));
    for rule in species.rules().iter() {
        let share = mean(&|a| (boids[a].rule.as_ref() == Some(&rule.name)).into());
        put(&format!("rules.{}", rule.name), share.filter(|_| world.tick() > 0));
    }
    put("energy", species.feeding.as_ref().and_then(|_| mean(&|a| boids[a].energy().unwrap().into())));
    put("age", boids.first().and_then(|boid| boid.age()).and_then(|_| mean(&|a| boids[a].age().unwrap().into())));
    let plain = species.variables.iter().filter(|(_, variable)| variable.states.is_empty() && !variable.wraps);
    for (table, name) in
        species.traits.keys().map(|name| ("traits", name)).chain(plain.map(|(name, _)| ("variables", name)))
    {
        let value = |a: usize| own(a, name).unwrap();
        put(&format!("{table}.{name}"), mean(&value));
        put(&format!("{table}.{name}.sd"), mean(&|a| (value(a) - mean(&value).unwrap()).powi(2)).map(f64::sqrt));
    }
    for (name, variable) in &species.variables {
        for (number, state) in (0..).zip(&variable.states) {
            put(&format!("variables.{name}.{state}"), mean(&|a| (own(a, name) == Some(number.into())).into()));
        }
    }
    put(
        "grass",
        world
            .state()
            .grass
            .map(|it| it.bare.iter().map(|&ticks| f64::from(ticks == 0)).sum::<f64>() / it.bare.len() as f64),
    );
    let (mut visited, mut flocks) = (vec![false; n], 0.0);
    for first in 0..n {
        let (mut open, mut size) = (vec![first], 0);
        while let Some(a) = open.pop() {
            if !std::mem::replace(&mut visited[a], true) {
                open.extend(linked(a));
                size += 1;
            }
        }
        flocks += f64::from(size > 1);
    }
    put("flocks", Some(flocks));
    metrics
}

#[test]
fn metrics_are_those_of_all_pairs() {
    for seed in seeds(120) {
        let (numbers, ticks) = if seed % 3 == 0 { (Numbers::Lattice, 0) } else { (Numbers::Usual, seed % 5) };
        let mut world = World::new(Arbitrary::new(seed, numbers).scenario(300), seed);
        world.advance(ticks);
        let columns = MetricColumns::of(world.scenario());
        for (species, found) in world.measure().species {
            let expected = plainly(&world, &species);
            let mut unchecked = vec!["bites", "catches", "births", "deaths", "caught"];
            // On a lattice a boid may lie on the very center, or just opposite, where rounding picks its direction.
            // So do a parent and its newborn that are all of their species. Rounding also picks among equally near ones.
            if numbers == Numbers::Lattice || expected["nearest"] == Some(0.0) {
                unchecked.extend(["milling", "to_center", "elongation", "bearing", "beside"]);
            }
            for name in columns.names().iter().filter(|name| !unchecked.contains(&name.as_str())) {
                let (found, expected) = (found.get(name), expected.get(name).copied().flatten());
                let alike =
                    found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() < 1e-3 * (1.0 + b.abs()));
                assert!(alike, "seed {seed}, {name} of {species}: {found:?}, not {expected:?}");
            }
        }
    }
}

#[test]
fn a_ring_that_circles_the_corner_of_a_torus_is_a_perfect_mill() {
    let boid = |nth| {
        let out = Vector(1.0, 0.0).turned(f64::from(nth) * 10.0);
        json!({ "x": (out.0 * 100.0 + 800.0) % 800.0, "y": (out.1 * 100.0 + 800.0) % 800.0, "vx": -out.1, "vy": out.0 })
    };
    let ring = &birds(json!({ "max_speed": 1, "boids": Vec::from_iter((0..36).map(boid)) })).measure().species["birds"];
    assert!(
        ring.get("milling") > Some(0.999) && ring.get("polarization") < Some(0.001) && ring.get("flocks") == Some(1.0),
        "{ring:?}"
    );
}

#[test]
fn what_takes_more_boids_or_a_tick_is_undefined() {
    let measure = |count| birds(json!({ "max_speed": 1, "count": count })).measure().species.remove("birds").unwrap();
    let (none, one) = (measure(0), measure(1));
    assert_eq!(
        ["speed", "speed_sd", "polarization", "neighbors", "nearest", "rules.all"].map(|it| none.get(it)),
        [None; 6]
    );
    assert_eq!(["milling", "nearest", "hungry", "rules.all"].map(|it| one.get(it)), [None; 4]);
    assert_eq!(["population", "neighbors", "flocks", "speed_sd"].map(|it| one.get(it)), [1.0, 0.0, 0.0, 0.0].map(Some));
}
