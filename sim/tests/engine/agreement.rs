//! The engine against its twin, one tick at a time, and each boid's explanation against the tick that follows.

use std::collections::BTreeMap;

use flockd_protocol::explanation::Explanation;
use flockd_protocol::state::State;
use flockd_scenario::{Behavior, Scenario};
use flockd_sim::{ENGINE, World};
use serde_json::json;

use crate::arbitrary::{Arbitrary, KINDS, Numbers};
use crate::plane::{Vector, ZERO};
use crate::steps::{Step, Tally, check_life, nudged, ticked, with_grazers};
use crate::twin::Twin;
use crate::{HasColumns, built_in, seeds};

#[test]
fn random_worlds_have_every_kind_of_behavior() {
    let schema = Scenario::schema();
    let kinds = schema["$defs"]["behavior"]["oneOf"].as_array().unwrap().iter();
    assert_eq!(kinds.map(|it| it["properties"]["kind"]["const"].as_str().unwrap()).collect::<Vec<_>>(), KINDS);
}

#[test]
fn random_worlds_follow_the_twin() {
    let mut tally = Tally::default();
    for seed in seeds(120) {
        let mut arbitrary = Arbitrary::new(seed, Numbers::Usual);
        let mut world = World::new(arbitrary.scenario(240), seed);
        check_tick(&mut world, &mut tally);
        world.advance(seed % 20);
        _ = world.apply(&arbitrary.command(&world));
        // Nothing moves during a round's countdown.
        world.advance(world.round().map_or(0, |round| round.starts.saturating_sub(world.tick())));
        _ = world.apply(&arbitrary.goals(&world));
        check_tick(&mut world, &mut tally);
    }
    let life = [
        "graze",
        "contest for grass",
        "toward grass",
        "toward a goal",
        "flown",
        "scale",
        "miss",
        "death",
        "birth",
        "birth at the limit",
        "heir",
        "total",
        "set",
        "next",
        "set while flown",
        "reading of a field",
        "add",
        "changed cell",
    ];
    for what in KINDS.into_iter().chain(["bite", "catch", "refill", "bounce", "slide", "wall ahead"]).chain(life) {
        assert!(tally.of(what) >= 20, "too little of {what}: {tally:?}");
    }
    assert!(tally.of("too close to call") * 100 < tally.of("boid"), "{tally:?}");
    tally.assert_fair(["attack", "death", "birth"]);
}

#[test]
fn built_in_worlds_follow_the_twin() {
    for name in [
        "meadow",
        "worksheet",
        "natural",
        "canvas",
        "vicsek",
        "mill",
        "leaders",
        "wolves",
        "evolution",
        "doorway",
        "swarmalators",
        "lanes",
        "ants",
    ] {
        let (mut world, mut tally) = (World::new(built_in(name), 1), Tally::default());
        for _ in 0..4 {
            check_tick(&mut world, &mut tally);
            world.advance(150);
        }
        assert!(tally.of("too close to call") * 50 < tally.of("boid"), "{name}: {tally:?}");
    }
}

#[test]
fn ties_and_borders_fall_exactly_as_in_the_twin() {
    for seed in seeds(60) {
        let mut scenario = Arbitrary::new(seed, Numbers::Lattice).scenario(240);
        scenario.species.values_mut().for_each(|species| species.anticipation = 0.0);
        let world = World::new(scenario, seed);
        let state = world.state();
        let moved = ticked(&world, Step::Moving);
        let twin = with_grazers(Twin::new(&moved, &state), &moved.state(), &mut Tally::default());
        for (at, boid) in state.boids.iter().enumerate() {
            assert_eq!(choices(&world.explain(boid.id).unwrap()), twin_choices(&twin, at), "seed {seed}: {boid:?}");
        }
    }
}

#[test]
fn a_world_of_several_chunks_follows_the_twin() {
    for seed in seeds(6) {
        let mut world = World::new(Arbitrary::new(seed, Numbers::Usual).scenario(6_000), seed);
        world.advance(1);
        let (before, moved) = (world.state(), ticked(&world, Step::Moving));
        let after = moved.state();
        let twin = with_grazers(Twin::new(&moved, &before), &after, &mut Tally::default());
        let sample = before.boids.iter().enumerate().step_by(before.boids.len() / 60 + 1);
        let sample: Vec<_> = sample.map(|(at, boid)| (at, world.explain(boid.id).unwrap())).collect();
        for (at, why) in &sample {
            check_boid(&twin, *at, why, &after, &mut Tally::default());
        }
    }
}

#[test]
fn strays_far_from_a_flock_follow_the_twin() {
    let strays = (0..40).map(|nth| json!({ "x": nth % 5 * 4_990 + nth % 2 * 30, "y": nth % 4 * 6_660 + nth / 20 * 9 }));
    let changes = [
        ("world", json!({ "width": 20_000, "height": 20_000 })),
        ("species.prey.count", json!(700)),
        ("species.prey.start_radius", json!(200)),
        ("species.prey.boids", strays.collect()),
    ];
    let mut world = World::new(built_in("meadow").set_all(changes).unwrap(), 1);
    (0..3).for_each(|_| check_tick(&mut world, &mut Tally::default()));
}

/// Today's index skips the gap between them. Engine 2's does not, so its tick finds their neighbors by tiles. An
/// explanation never does, yet must agree to the bit.
#[test]
fn clumps_far_apart_follow_the_twin() {
    for (seed, engine) in seeds(12).flat_map(|seed| [(seed, 2), (seed, ENGINE)]) {
        let mut scenario = Arbitrary::new(seed, Numbers::Usual).scenario(0).to_value();
        let side = 30_000;
        (scenario["world"]["width"], scenario["world"]["height"]) = (side.into(), side.into());
        for name in ["scent", "soil"] {
            scenario.pointer_mut(&format!("/fields/{name}/cell")).into_iter().for_each(|cell| *cell = 700.into());
        }
        for (_, species) in scenario["species"].as_object_mut().unwrap() {
            // One clump lies around a corner of the world.
            let spot = |nth: u32, step: u32| (side - 100 + nth % 2 * side / 2 + nth * step % 293) % side;
            let boids =
                (0..1_400).map(|nth| json!({ "x": spot(nth, 37), "y": spot(nth, 101 + nth / 300), "vx": nth % 3 }));
            (species["boids"], species["count"]) = (boids.collect(), 0.into());
            species["breeding"] = json!(null);
            if engine == 2 {
                species["feeding"]["reach"] = 0.into();
                let behaviors = species["behaviors"].as_object_mut().unwrap().values_mut();
                behaviors.for_each(|it| _ = it.as_object_mut().unwrap().remove("nearest"));
            }
        }
        let world = World::with_engine(crate::scenario(scenario), seed, engine);
        let (before, moved) = (world.state(), ticked(&world, Step::Moving));
        let after = moved.state();
        let mut twin = Twin::new(&moved, &before);
        twin.seed.take_if(|_| engine == 2);
        let twin = with_grazers(twin, &after, &mut Tally::default());
        for (at, boid) in before.boids.iter().enumerate().step_by(before.boids.len() / 41) {
            check_boid(&twin, at, &world.explain(boid.id).unwrap(), &after, &mut Tally::default());
        }
    }
}

/// Runs one tick, and holds all its steps to the twin.
fn check_tick(world: &mut World, tally: &mut Tally) {
    let (before, totals, seed) = (world.state(), world.measure().species, world.seed());
    let reasons: Vec<_> = before.boids.iter().map(|boid| world.explain(boid.id).unwrap()).collect();
    let moved = ticked(world, Step::Moving);
    let after = moved.state();

    let twin = with_grazers(Twin::new(&moved, &before), &after, tally);
    let (mut amounts, mut bites) = (BTreeMap::new(), BTreeMap::new());
    for (at, why) in reasons.iter().enumerate() {
        check_boid(&twin, at, why, &after, tally);
        if let Some(food) = twin.decide(at).bite {
            *amounts.entry(food).or_insert(0.0) += twin.scenario.species[&why.species].feeding.as_ref().unwrap().bite;
            *bites.entry(&why.species).or_insert(0) += 1;
            tally.add("bite", 1);
        }
    }
    for (name, now) in &moved.measure().species {
        assert_eq!(
            now.get("bites").unwrap() - totals[name].get("bites").unwrap(),
            f64::from(bites.get(name).copied().unwrap_or(0)),
            "seed {seed}"
        );
    }
    // A visitor that leaves is in none of the states that the later steps are read from.
    if after.boids.len() == before.boids.len() {
        check_life(world, &twin, &moved, tally);
    }
    check_fields(&twin, &reasons, &after, tally);
    world.advance(1);

    if let (Some(old), Some(new), Some(grass)) = (&before.grass, &after.grass, &twin.scenario.grass) {
        let left =
            |(cell, &ticks)| if twin.grazers.contains_key(&cell) { grass.regrow - 1 } else { u32::max(ticks, 1) - 1 };
        assert_eq!(Vec::from_iter((0..).zip(&old.bare).map(left)), new.bare, "seed {seed}");
    }
    for (old, new) in before.food.iter().zip(&after.food) {
        let left = f64::from(old.amount) - amounts.get(&old.id).unwrap_or(&0.0);
        // One that has run out may find no open place if it lies inside an obstacle, and then stays.
        let is_boxed_in = left < 0.0 && twin.solids.holds(Vector::of([old.x, old.y]));
        assert!(
            is_boxed_in || ((old.x, old.y) == (new.x, new.y)) == (left >= 0.0),
            "seed {seed}: {old:?} became {new:?}"
        );
        assert!(left < 0.0 || (left - f64::from(new.amount)).abs() < 1e-2, "seed {seed}: {old:?} became {new:?}");
        tally.add("refill", usize::from(left < 0.0));
    }
}

/// `check_boid` has held what the `reasons` say is added to the twin.
fn check_fields(twin: &Twin, reasons: &[Explanation], after: &State, tally: &mut Tally) {
    let added = reasons
        .iter()
        .zip(&twin.things)
        .flat_map(|(why, boid)| why.adds.iter().map(|it| (&*it.key, boid.p, it.value.unwrap().into())));
    let spread = twin.spread(&Vec::from_iter(added));
    for (name, cells) in &after.fields {
        let largest = spread.fields.values().flat_map(|it| it.values.iter()).fold(1.0, |most, it| it.abs().max(most));
        for (cell, &found) in cells.values.iter().enumerate() {
            let is_like = |nudge| (spread.next(name, cell, nudge) - f64::from(found)).abs() < 1e-4 * f64::from(largest);
            let nudges = [ZERO, Vector(1e-4, 1e-4), Vector(-1e-4, 1e-4), Vector(1e-4, -1e-4), Vector(-1e-4, -1e-4)];
            let expected = || (spread.next(name, cell, ZERO), &twin.scenario.fields, twin.seed);
            assert!(nudges.into_iter().any(is_like), "cell {cell} of {name} is {found}: {:?}", expected());
            tally.add("changed cell", usize::from(found != twin.fields[name].values[cell]));
        }
    }
}

fn check_boid(twin: &Twin, at: usize, why: &Explanation, after: &State, tally: &mut Tally) {
    tally.add("boid", 1);
    why.forces.iter().for_each(|it| tally.add(&it.kind, usize::from(it.force != [0.0; 2])));
    tally.add("scale", why.forces.iter().filter(|it| it.scale.is_some() && it.force != [0.0; 2]).count());
    tally.add("toward grass", why.forces.iter().flat_map(|it| &it.target).filter(|it| it.kind == "grass").count());
    tally.add("wall ahead", why.forces.iter().flat_map(|it| &it.target).filter(|it| it.kind == "wall").count());
    tally.add("flown", why.forces.iter().filter(|it| it.behavior == "goal").count());
    tally.add(
        "toward a goal",
        why.forces
            .iter()
            .filter(|it| it.behavior != "goal")
            .flat_map(|it| &it.target)
            .filter(|it| it.kind == "goal")
            .count(),
    );
    tally.add("reading of a field", why.fields.len());
    tally.add("add", why.adds.len());
    tally.add("total", why.totals.iter().filter(|total| total.neighbor_count > 0).count());
    for next in why.next_variables.iter().filter(|next| next.value != why.variables()[&next.name]) {
        let what = match (&next.rule, &why.rule) {
            (None, _) => "next",
            (Some(_), Some(_)) => "set",
            (Some(_), None) => "set while flown",
        };
        tally.add(what, 1);
    }
    let expected = Outcome::of_twin(twin, at, why);
    let added = why.adds.iter().map(|it| it.value.unwrap());
    let mut found = Outcome {
        choices: choices(why),
        forces: why.forces.iter().map(|it| Vector::of(it.force)).collect(),
        velocity: without_noise(twin, why, expected.velocity),
        results: why.next_variables.iter().map(|next| next.value).chain(added).map(f64::from).collect(),
        ..expected.clone()
    };
    if let Some(boid) = after.boids.iter().find(|boid| boid.id == why.id) {
        // The tick does just what was explained, to the bit.
        let slid = [boid.vx, boid.vy].map(f32::abs) != why.next_velocity.map(f32::abs);
        assert!(boid.rule == why.rule && !(slid && after.walls.is_empty()), "{boid:?} after {why:?}");
        let explained = why.next_variables.iter().map(|next| next.value);
        assert!(boid.variables().into_values().eq(explained), "{boid:?} after {why:?}");
        tally.add("slide", usize::from(slid));
        (found.hunger, found.moved) =
            (boid.energy().unwrap_or(0.0).into(), Some((Vector::of([boid.x, boid.y]), Vector::of([boid.vx, boid.vy]))));
        tally.add("bounce", usize::from([boid.vx, boid.vy] != why.next_velocity));
    }
    if !found.is_like(&expected, twin, 1e-3) {
        // 32 bits may fall on the other side of an edge. Then the twin too changes its mind at a slight nudge.
        let fickle = (0..40).any(|seed| !Outcome::of_twin(&nudged(twin, seed), at, why).is_like(&expected, twin, 5e-4));
        assert!(
            fickle,
            "{why:?}\nengine: {found:?}\ntwin: {expected:?}\n{:?}",
            twin.scenario.species[&why.species].expressions()
        );
        tally.add("too close to call", 1);
    }
}

/// A rule, and the neighbors and target of each of its behaviors.
type Choices = (Option<String>, Vec<(Vec<u32>, Option<u32>)>);

fn choices(why: &Explanation) -> Choices {
    let used = why.forces.iter().map(|force| {
        let zone = force.zone.as_ref();
        (zone.map_or(Vec::new(), |zone| zone.neighbors.clone()), force.target.as_ref().map(|target| target.id))
    });
    (why.rule.clone(), used.collect())
}

fn twin_choices(twin: &Twin, at: usize) -> Choices {
    let decision = twin.decide(at);
    let listed = |ids: Vec<u32>| ids.into_iter().take(flockd_protocol::explanation::LISTED_NEIGHBORS).collect();
    (decision.rule, decision.pulls.into_iter().map(|pull| (listed(pull.neighbors), pull.target)).collect())
}

/// One boid's tick.
#[derive(Clone, Debug)]
struct Outcome {
    hunger: f64,
    choices: Choices,
    forces: Vec<Vector>,
    velocity: Vector,
    /// What its variables become, and then what it adds to fields.
    results: Vec<f64>,
    moved: Option<(Vector, Vector)>,
}

impl Outcome {
    /// The twin's answer. What it cannot know, because it is drawn, it takes from `why`.
    fn of_twin(twin: &Twin, at: usize, why: &Explanation) -> Self {
        let (decision, species) = (twin.decide(at), &twin.scenario.species[&why.species]);
        let weighted = decision.pulls.iter().zip(&why.forces).map(|(pull, told)| {
            let Some(behavior) = species.behaviors.get(&told.behavior) else { return pull.force.unwrap_or(ZERO) };
            let told = Vector::of(told.force);
            match (pull.force, behavior) {
                (Some(force), _) => force * behavior.weight() * pull.scale,
                (None, &Behavior::Wander { weight, ahead, radius, .. }) => {
                    let (v, weight) = (twin.things[at].v, weight * pull.scale);
                    if weight == 0.0 {
                        return ZERO;
                    }
                    (possible_whim(v * ahead, radius, told * weight.recip() + v) * twin.max_speed(at) - v) * weight
                }
                (None, _) => told,
            }
        });
        let (forces, next): (Vec<_>, _) = (weighted.collect(), Vector::of(why.next_velocity));
        let velocity = twin.velocity(at, forces.iter().copied().sum());
        let velocity = velocity.unwrap_or(next.unit() * species.min_speed.min(twin.max_speed(at)));
        let (choices, moved) = (twin_choices(twin, at), twin.moved(at, next));
        let results = [decision.variables, decision.adds].concat();
        Self { hunger: decision.hunger, choices, forces, velocity, results, moved }
    }

    fn is_like(&self, other: &Self, twin: &Twin, share: f64) -> bool {
        let alike = |a: &Vector, b: &Vector| (*a - *b).length() <= share * (0.2 + a.length());
        // Between an edge and something solid, rounding decides how often a boid bounces.
        let terrain = &twin.scenario.world;
        let is_wedged =
            |Vector(x, y): Vector| [x, y, terrain.width - x, terrain.height - y].iter().any(|&room| room < 1e-3);
        (self.hunger - other.hunger).abs() < share * self.hunger.abs().max(1e3) / 1e3
            && self.choices == other.choices
            && self.forces.iter().zip(&other.forces).all(|(a, b)| alike(a, b))
            && self.results.len() == other.results.len()
            && self.results.iter().zip(&other.results).all(|(a, b)| alike(&Vector(*a, 0.0), &Vector(*b, 0.0)))
            && alike(&self.velocity, &other.velocity)
            && self.moved.zip(other.moved).is_none_or(|(ours, theirs)| {
                ours.0.to(theirs.0, &twin.scenario.world).length() < 2e-3 * (twin.scenario.world.width / 2e3).max(1.0)
                    && (alike(&ours.1, &theirs.1) || is_wedged(ours.0))
            })
    }
}

/// The direction nearest to `told` that leads to a point on the circle around `center`.
fn possible_whim(center: Vector, radius: f64, told: Vector) -> Vector {
    if center.length() <= radius {
        return told.unit();
    }
    let widest = (radius / center.length()).asin().to_degrees();
    center.unit().turned(center.turn_to(told).clamp(-widest, widest))
}

/// The engine's new velocity, turned back toward `quiet` as far as its species' noise can account for.
fn without_noise(twin: &Twin, why: &Explanation, quiet: Vector) -> Vector {
    let (noisy, most) = (Vector::of(why.next_velocity), twin.scenario.species[&why.species].noise / 2.0);
    noisy.turned(noisy.turn_to(quiet).clamp(-most, most))
}
