//! The engine against its twin, one tick at a time, and each boid's explanation against the tick that follows.

use std::collections::BTreeMap;

use flockd_protocol::Scenario;
use flockd_protocol::explanation::Explanation;
use flockd_protocol::scenario::Behavior;
use flockd_protocol::state::State;
use flockd_sim::World;
use rand::prelude::*;
use serde_json::json;

use crate::arbitrary::{Arbitrary, KINDS, Numbers};
use crate::plane::{Vector, ZERO};
use crate::twin::Twin;
use crate::{built_in, seeds};

/// How often each thing came up, which shows that the random cases reach it.
#[derive(Debug, Default)]
struct Tally(BTreeMap<String, usize>);

impl Tally {
    fn add(&mut self, what: &str, times: usize) {
        *self.0.entry(what.into()).or_default() += times;
    }

    fn of(&self, what: &str) -> usize {
        self.0.get(what).copied().unwrap_or(0)
    }
}

#[test]
fn random_worlds_have_every_kind_of_behavior() {
    let schema = Scenario::schema();
    let kinds = schema["$defs"]["behavior"]["oneOf"].as_array().unwrap().iter();
    assert_eq!(kinds.map(|it| it["properties"]["kind"]["const"].as_str().unwrap()).collect::<Vec<_>>(), KINDS);
}

#[test]
fn random_worlds_follow_the_twin() {
    let mut tally = Tally::default();
    for seed in seeds(100) {
        let mut arbitrary = Arbitrary::new(seed, Numbers::Usual);
        let mut world = World::new(arbitrary.scenario(240), seed);
        check_tick(&mut world, &mut tally);
        world.advance(seed % 20);
        _ = world.apply(&arbitrary.command(&world));
        check_tick(&mut world, &mut tally);
    }
    for what in KINDS.into_iter().chain(["bite", "catch", "refill", "bounce"]) {
        assert!(tally.of(what) >= 20, "too little of {what}: {tally:?}");
    }
    assert!(tally.of("too close to call") * 100 < tally.of("boid"), "{tally:?}");
}

#[test]
fn built_in_worlds_follow_the_twin() {
    for name in ["meadow", "worksheet", "natural", "canvas", "vicsek", "mill", "leaders"] {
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
        let twin = Twin::new(world.scenario(), &state);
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
        let (scenario, before) = (world.scenario().clone(), world.state());
        let twin = Twin::new(&scenario, &before);
        let sample = before.boids.iter().enumerate().step_by(before.boids.len() / 60 + 1);
        let sample: Vec<_> = sample.map(|(at, boid)| (at, world.explain(boid.id).unwrap())).collect();
        world.advance(1);
        let after = world.state();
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

/// Runs one tick, and holds all five of its steps to the twin.
fn check_tick(world: &mut World, tally: &mut Tally) {
    let (scenario, before, totals) = (world.scenario().clone(), world.state(), world.measure().species);
    let reasons: Vec<_> = before.boids.iter().map(|boid| world.explain(boid.id).unwrap()).collect();
    let leaving = world.visitors().flatten().any(|tick| tick == before.tick + 1);
    world.advance(1);
    let (after, new_totals, seed) = (world.state(), world.measure().species, world.seed());

    let twin = Twin::new(&scenario, &before);
    let (mut moved, mut amounts) = (twin.clone(), BTreeMap::new());
    let (mut bites, mut catches) = (BTreeMap::new(), BTreeMap::new());
    for (at, why) in reasons.iter().enumerate() {
        check_boid(&twin, at, why, &after, tally);
        let alive = after.boids.iter().find(|boid| boid.id == why.id).map(|boid| Vector::of([boid.x, boid.y]));
        moved.things[at].p = alive.unwrap_or_else(|| twin.moved(at, Vector::of(why.next_velocity)).0);
        if let Some(food) = twin.decide(at).bite {
            *amounts.entry(food).or_insert(0.0) += scenario.species[&why.species].feeding.as_ref().unwrap().bite;
            *bites.entry(&why.species).or_insert(0) += 1;
            tally.add("bite", 1);
        }
    }

    let caught = moved.catches();
    let respawns = |hunter: &str| scenario.species[hunter].catching.as_ref().unwrap().respawn;
    let born = caught.iter().filter(|(_, hunter)| respawns(&hunter.species)).count();
    let left = reasons.iter().map(|why| why.id).filter(|&id| caught.iter().all(|(victim, _)| victim.id != id));
    if !leaving {
        let ids: Vec<_> = after.boids.iter().map(|boid| boid.id).collect();
        assert_eq!(ids[..ids.len() - born], left.collect::<Vec<_>>(), "seed {seed}: the survivors");
    }
    caught.iter().for_each(|(_, hunter)| *catches.entry(&hunter.species).or_insert(0) += 1);
    tally.add("catch", caught.len());
    for (name, now) in &new_totals {
        let expected = [&bites, &catches].map(|counts| counts.get(name).copied().unwrap_or(0));
        assert_eq!([now.bites - totals[name].bites, now.catches - totals[name].catches], expected, "seed {seed}");
    }

    for (old, new) in before.food.iter().zip(&after.food) {
        let left = f64::from(old.amount) - amounts.get(&old.id).unwrap_or(&0.0);
        assert_eq!((old.x, old.y) == (new.x, new.y), left >= 0.0, "seed {seed}: {old:?} became {new:?}");
        assert!(left < 0.0 || (left - f64::from(new.amount)).abs() < 1e-2, "seed {seed}: {old:?} became {new:?}");
        tally.add("refill", usize::from(left < 0.0));
    }
}

fn check_boid(twin: &Twin, at: usize, why: &Explanation, after: &State, tally: &mut Tally) {
    tally.add("boid", 1);
    why.forces.iter().for_each(|it| tally.add(&it.kind, usize::from(it.force != [0.0; 2])));
    let expected = Outcome::of_twin(twin, at, why);
    let mut found = Outcome {
        choices: choices(why),
        forces: why.forces.iter().map(|it| Vector::of(it.force)).collect(),
        velocity: without_noise(twin, why, expected.velocity),
        ..expected.clone()
    };
    if let Some(boid) = after.boids.iter().find(|boid| boid.id == why.id) {
        // The tick does just what was explained, to the bit.
        assert_eq!((&boid.rule, [boid.vx, boid.vy].map(f32::abs)), (&why.rule, why.next_velocity.map(f32::abs)));
        (found.hunger, found.moved) =
            (boid.hunger.unwrap_or(0.0).into(), (Vector::of([boid.x, boid.y]), Vector::of([boid.vx, boid.vy])));
        tally.add("bounce", usize::from([boid.vx, boid.vy] != why.next_velocity));
    }
    if !found.is_like(&expected, twin, 1e-3) {
        // 32 bits may fall on the other side of an edge. Then the twin too changes its mind at a slight nudge.
        let fickle = (0..40).any(|seed| !Outcome::of_twin(&nudged(twin, seed), at, why).is_like(&expected, twin, 5e-4));
        assert!(
            fickle,
            "{why:?}\nengine: {found:?}\ntwin: {expected:?}\n{:?}",
            twin.scenario.species[&why.species].behaviors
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
    moved: (Vector, Vector),
}

impl Outcome {
    /// The twin's answer. What it cannot know, because it is drawn, it takes from `why`.
    fn of_twin(twin: &Twin, at: usize, why: &Explanation) -> Self {
        let (decision, species) = (twin.decide(at), &twin.scenario.species[&why.species]);
        let weighted = decision.pulls.iter().zip(&why.forces).map(|(pull, told)| {
            let (behavior, told) = (&species.behaviors[&told.behavior], Vector::of(told.force));
            match (pull.force, behavior) {
                (Some(force), _) => force * behavior.weight(),
                (None, &Behavior::Wander { weight, ahead, radius, .. }) => {
                    let v = twin.things[at].v;
                    (possible_whim(v * ahead, radius, told * weight.recip() + v) * species.max_speed - v) * weight
                }
                (None, _) => told,
            }
        });
        let (forces, next): (Vec<_>, _) = (weighted.collect(), Vector::of(why.next_velocity));
        let velocity = twin.velocity(at, forces.iter().copied().sum());
        let velocity = velocity.unwrap_or(next.unit() * species.min_speed.min(species.max_speed));
        Self { hunger: decision.hunger, choices: twin_choices(twin, at), forces, velocity, moved: twin.moved(at, next) }
    }

    fn is_like(&self, other: &Self, twin: &Twin, share: f64) -> bool {
        let alike = |a: &Vector, b: &Vector| (*a - *b).length() <= share * (0.2 + a.length());
        (self.hunger - other.hunger).abs() < 1e-3
            && self.choices == other.choices
            && self.forces.iter().zip(&other.forces).all(|(a, b)| alike(a, b))
            && alike(&self.velocity, &other.velocity)
            && self.moved.0.to(other.moved.0, &twin.scenario.world).length()
                < 2e-3 * (twin.scenario.world.width / 2e3).max(1.0)
            && alike(&self.moved.1, &other.moved.1)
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

/// The twin with every position and velocity off by about as much as 32 bits round them.
fn nudged<'a>(twin: &Twin<'a>, seed: u64) -> Twin<'a> {
    let (mut twin, mut rng) = (twin.clone(), StdRng::seed_from_u64(seed));
    let side = twin.scenario.world.width.max(twin.scenario.world.height);
    let mut error = |size: f64| Vector(rng.random_range(-1.0..1.0), rng.random_range(-1.0..1.0)) * (size * 3e-7);
    twin.gap_error = error(side);
    for thing in &mut twin.things {
        thing.p = thing.p + error(side);
        thing.v = if thing.v == ZERO { ZERO } else { thing.v + error(thing.v.length()) };
    }
    twin
}
