//! Solid means solid: nothing gets out of a pen of walls and obstacles, and nothing else has changed.

use std::f64::consts::TAU;

use flockd_protocol::Command;
use flockd_protocol::state::Boid;
use flockd_sim::World;
use flockd_sim::recording::{Origin, Record, Replay};
use rand::prelude::*;
use serde_json::{Value, json};

use crate::plane::Vector;
use crate::{after, assert_near, assert_sound, built_in, scenario, seeds, world};

/// A closed outline, and the solid things that cover it.
struct Pen {
    /// Where the world wraps, it may reach past the right and the bottom edge.
    outline: Vec<Vector>,
    walls: Vec<Vec<Vector>>,
    obstacles: Vec<(Vector, f64)>,
}

impl Pen {
    /// Corners around a center, often with deep notches and thin spikes.
    fn outline(rng: &mut StdRng, center: Vector, radius: f64) -> Vec<Vector> {
        let corners = rng.random_range(3..14);
        let mut outline = Vec::new();
        for nth in 0..corners {
            let angle = (f64::from(nth) + rng.random_range(0.0..0.4)) * TAU / f64::from(corners);
            let at = |angle: f64, share: f64| center + Vector(angle.cos(), angle.sin()) * (radius * share);
            let share = rng.random_range(0.3..1.0);
            outline.push(at(angle, share));
            if rng.random_bool(0.3) {
                let width = 10_f64.powf(rng.random_range(-5.0..-1.0));
                outline
                    .extend([at(angle + width / 2.0, if share < 0.6 { 1.0 } else { 0.1 }), at(angle + width, share)]);
            }
        }
        outline
    }

    /// Each side is a wall, a row of obstacles, or two walls whose gap an obstacle stops.
    fn around(rng: &mut StdRng, outline: Vec<Vector>, radius: f64, kinds: &[u32]) -> Self {
        let (mut walls, mut obstacles) = (Vec::new(), Vec::new());
        for (&start, &end) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            let at = |share: f64| start + (end - start) * share;
            let length = (end - start).length();
            let overlap = *[1.001, 1.04, 1.5].choose(rng).unwrap();
            match kinds.choose(rng) {
                Some(1) => {
                    let count = (length / (radius * rng.random_range(0.05..0.2))).ceil();
                    obstacles.extend(
                        (0..=count as u32).map(|nth| (at(f64::from(nth) / count), overlap * length / count / 2.0)),
                    );
                }
                Some(2) => {
                    walls.extend([vec![start, at(0.45)], vec![at(0.55), end]]);
                    obstacles.push((at(0.5), overlap * length * 0.05));
                }
                _ => walls.push(vec![start, end]),
            }
        }
        Self { outline, walls, obstacles }
    }

    fn holds(&self, spot: Vector, size: Vector) -> bool {
        let contains = |spot: Vector| {
            let sides = self.outline.iter().zip(self.outline.iter().cycle().skip(1));
            let crossed = sides
                .filter(|&(&a, &b)| (a.1 > spot.1) != (b.1 > spot.1) && ((b - a).cross(spot - a) > 0.0) == (b.1 > a.1));
            crossed.count() % 2 == 1
        };
        [Vector(0.0, 0.0), Vector(size.0, 0.0), Vector(0.0, size.1), size].into_iter().any(|lap| contains(spot + lap))
    }

    /// Its walls and obstacles, cut up and moved back where they are past an edge.
    fn in_world(&self, size: Vector) -> (Value, Value) {
        let mut walls = Vec::new();
        for wall in &self.walls {
            let (start, along) = (wall[0], wall[1] - wall[0]);
            let mut cuts = vec![0.0, 1.0, (size.0 - start.0) / along.0, (size.1 - start.1) / along.1];
            cuts.retain(|share| (0.0..=1.0).contains(share));
            cuts.sort_by(f64::total_cmp);
            for &[from, to] in cuts.array_windows() {
                let middle = start + along * from.midpoint(to);
                let lap = Vector((middle.0 / size.0).floor() * size.0, (middle.1 / size.1).floor() * size.1);
                let ends = [from, to].map(|share| start + along * share - lap);
                walls.push(json!({ "points": ends.map(|it| [it.0.clamp(0.0, size.0), it.1.clamp(0.0, size.1)]) }));
            }
        }
        let obstacles = self
            .obstacles
            .iter()
            .map(|(it, radius)| json!({ "x": it.0 % size.0, "y": it.1 % size.1, "radius": radius }));
        (walls.into(), obstacles.collect())
    }
}

/// How deep a boid is in the obstacle that it is deepest in.
fn depth(world: &World, spot: Vector) -> f64 {
    let into = |it: flockd_protocol::state::Obstacle| {
        f64::from(it.radius) - Vector::of([it.x, it.y]).to(spot, &world.scenario().world).length()
    };
    world.obstacles().map(into).fold(f64::MIN, f64::max)
}

fn spot(boid: &Boid) -> Vector {
    Vector::of([boid.x, boid.y])
}

#[test]
fn nothing_gets_into_or_out_of_a_pen() {
    let (mut steps, mut moves, mut penned) = (0, 0, 0);
    for seed in seeds(240) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let side = *[1.0, 100.0, 1_000.0, 1_000.0, 999_999.0].choose(rng).unwrap();
        let size = Vector(side, (side * rng.random_range(0.7..1.0_f64)).max(1.0).round());
        let wraps = rng.random_bool(0.6);
        let radius = 0.45 * size.1;
        let center = if wraps && rng.random_bool(0.6) { size * 0.97 } else { size * 0.5 };
        let outline = Pen::outline(rng, center, radius);
        let kinds: &[u32] = [&[0][..], &[1], &[0, 1, 2]].choose(rng).unwrap();
        let mut pen = Pen::around(rng, outline, radius, kinds);
        for _ in 0..rng.random_range(0..4) {
            let near = *pen.outline.choose(rng).unwrap() + Vector(rng.random(), rng.random()) * (0.03 * radius);
            pen.obstacles.push((near, rng.random_range(0.0..0.2) * radius));
        }
        let (walls, obstacles) = pen.in_world(size);
        let speed = side * *[0.002, 0.02, 0.2, 1.0].choose(rng).unwrap();
        let mut push = || speed * rng.random_range(-1.0..1.0);
        let birds = json!({
            "count": 60, "max_speed": speed, "start_speed": speed, "min_speed": speed * (seed % 2) as f64,
            "noise": (seed % 3 * 30), "behaviors": { "drift": { "x": push(), "y": push(), "weight": 0.2 } },
        });
        let terrain = json!({ "width": size.0, "height": size.1, "edges": if wraps { "wrap" } else { "bounce" } });
        let value = json!({ "world": terrain, "walls": walls, "obstacles": obstacles, "species": { "birds": birds } });
        let mut world = World::new(scenario(value), seed);

        // One that starts in an obstacle may leave it by either side.
        let mut last = world.state().boids;
        let is_free = |boid: &Boid| depth(&world, spot(boid)) < 0.0;
        let sides = Vec::from_iter(last.iter().map(|boid| is_free(boid).then(|| pen.holds(spot(boid), size))));
        penned += sides.iter().filter(|&&side| side == Some(true)).count();
        for tick in 1..=60 {
            let now = after(&mut world, 1);
            for ((boid, before), inside) in now.iter().zip(&last).zip(&sides) {
                let Some(inside) = *inside else { continue };
                let what = || format!("seed {seed}, tick {tick}: {before:?} became {boid:?}");
                assert_eq!(pen.holds(spot(boid), size), inside, "{}", what());
                assert!(depth(&world, spot(boid)) < 1e-6 * side, "{}", what());
                steps += 1;
                moves += usize::from((spot(boid) - spot(before)).length() > 1e-4 * side);
            }
            last = now;
        }
        assert_sound(&world);
    }
    // Holding every boid still would keep them in too.
    assert!(penned > 1_000 && moves * 2 > steps, "{penned} in pens, and {moves} moves in {steps} steps");
}

/// A hundred boids that fly right at `speed` from x = 300, between y = `top` and `bottom`.
fn charge(obstacles: Value, speed: f64, [top, bottom]: [f64; 2]) -> World {
    let boids = (0..100).map(|nth| json!({ "x": 300, "y": top + (bottom - top) * f64::from(nth) / 99.0, "vx": speed }));
    let birds = json!({ "max_speed": speed, "boids": Value::from_iter(boids) });
    let terrain = json!({ "width": 100_000, "height": 800, "edges": "bounce" });
    world(json!({ "world": terrain, "obstacles": obstacles, "species": { "birds": birds } }))
}

fn fence() -> Value {
    (0..8).map(|nth| json!({ "x": 500, "y": (nth * 115).min(800), "radius": 60 })).collect()
}

#[test]
fn a_fence_of_obstacles_that_leaked_under_engine_1_holds() {
    for speed in [2.0, 30.0, 400.0] {
        let past = |engine: u32| {
            let mut world = charge(fence(), speed, [3.0, 797.0]);
            world.use_engine(engine);
            after(&mut world, (400.0 / speed) as u64 * 3).iter().filter(|boid| boid.x > 500.0).count()
        };
        assert!(past(1) > 10, "at {speed}: {}", past(1));
        assert_eq!(past(2), 0, "at {speed}");
    }
}

#[test]
fn a_long_step_may_clip_a_rim_but_not_pass_through() {
    let rock = || json!([{ "x": 500, "y": 400, "radius": 60 }]);
    let clipping = after(&mut charge(rock(), 400.0, [341.0, 356.0]), 1);
    assert!(clipping.iter().all(|boid| boid.x == 700.0));
    let head_on = after(&mut charge(rock(), 400.0, [398.0, 402.0]), 1);
    assert!(head_on.iter().all(|boid| boid.x < 445.0));
}

#[test]
fn a_boid_that_is_put_among_overlapping_obstacles_is_out_of_all_after_a_tick() {
    let heap = (0..30).map(|nth| json!({ "x": 300 + nth % 6 * 40, "y": 300 + nth / 6 * 40, "radius": 35 }));
    let birds = json!({ "count": 300, "max_speed": 2, "start_radius": 100 });
    let mut world = world(json!({ "obstacles": Value::from_iter(heap), "species": { "birds": birds } }));
    assert!(after(&mut world, 1).iter().all(|boid| (-20.0..1e-3).contains(&depth(&world, spot(boid)))));
}

#[test]
fn a_run_in_which_nothing_went_wrong_keeps_its_bits() {
    // Blind to the rocks, they run into them all the time.
    let blind = built_in("meadow").set("species.prey.behaviors.avoid_obstacles.weight", json!(0)).unwrap();
    let [old, new] = [1, 2].map(|engine| {
        let mut world = World::new(blind.clone(), 1);
        world.use_engine(engine);
        let on_rim = |_| after(&mut world, 10).iter().filter(|boid| depth(&world, spot(boid)).abs() < 1e-3).count();
        assert!((0..100).map(on_rim).sum::<usize>() > 100);
        world.hash()
    });
    assert_eq!(old, new);
}

#[test]
fn what_engine_1_recorded_replays_as_it_was_seen_and_goes_on_solid() {
    let mut world = charge(fence(), 2.0, [3.0, 797.0]);
    world.use_engine(1);
    let origin = Origin { name: "fence".into(), scenario: world.scenario().clone() };
    let as_engine_1 = |world: &World| {
        let Record(mut bytes) = Record::checkpoint(world, &origin);
        let at =
            bytes.windows(10).position(|it| it == format!(r#""engine":{}"#, flockd_sim::ENGINE).as_bytes()).unwrap();
        bytes[at + 9] = b'1';
        Record(bytes)
    };
    let past = |world: &World| world.state().boids.iter().filter(|boid| boid.x > 500.0).count();
    let first = as_engine_1(&world);
    world.advance(130);
    let leaked = past(&world);
    let mut player = Replay::new(vec![first, Record::hash(&world), as_engine_1(&world)]).unwrap();
    player.play_to(130).unwrap();
    assert_eq!((player.checked(), player.other_engine()), (2, None));
    let (mut resumed, _) = player.finish();
    resumed.advance(500);
    world.advance(500);
    assert!(leaked > 0 && past(&resumed) < past(&world), "{leaked}, {}, {}", past(&resumed), past(&world));
}

fn walled(species: Value) -> World {
    world(json!({ "walls": [{ "points": [[400, 100], [400, 300], [400, 700]] }], "species": species }))
}

#[test]
fn a_boid_slides_along_a_wall_and_over_its_joints() {
    let birds = json!({ "max_speed": 5, "boids": [{ "x": 398, "y": 280, "vx": 3, "vy": 4 }] });
    let boid = &after(&mut walled(json!({ "birds": birds })), 10)[0];
    assert!((399.99..400.0).contains(&boid.x), "{boid:?}");
    assert_near([boid.y, boid.vy], [320.0, 4.0]);
    assert_eq!(boid.vx, 0.0);
}

#[test]
fn a_boid_minds_a_wall_ahead_and_says_which() {
    let birds = json!({
        "max_speed": 3, "max_force": 0.3, "behaviors": { "avoid_obstacles": {} },
        "boids": [{ "x": 300, "y": 400, "vx": 2.9, "vy": 0.5 }],
    });
    let mut world = walled(json!({ "birds": birds }));
    let why = world.explain(0).unwrap();
    let target = why.forces[0].target.as_ref().unwrap();
    assert_eq!((&*target.kind, target.id, target.offset), ("wall", 0, [100.0, 0.0]));
    assert_near(why.force, [-0.3, 0.0]);
    assert!((0..100).all(|_| after(&mut world, 1)[0].x < 381.0));
}

#[test]
fn a_wall_blocks_catching_but_not_sight() {
    let at = |x: u32| json!({ "x": x, "y": 400 });
    let mut world = walled(json!({
        "birds": { "max_speed": 0, "boids": [at(402), at(392)] },
        "hawk": {
            "max_speed": 0, "boids": [at(399)], "catching": { "target": "birds", "reach": 10, "respawn": false },
            "behaviors": { "seek": { "target": "birds", "in_sight": true } },
        },
    }));
    assert_eq!(world.explain(2).unwrap().forces[0].target.as_ref().unwrap().id, 0);
    assert_eq!(Vec::from_iter(after(&mut world, 5).iter().map(|boid| boid.id)), [0, 2]);
    world.apply(&Command::RemoveWall { id: 0 }).unwrap();
    assert_eq!(after(&mut world, 1).len(), 1);
}

#[test]
fn walls_are_added_moved_and_removed_live_and_follow_the_list() {
    let mut world = walled(json!({}));
    let ids = |world: &World| Vec::from_iter(world.walls().map(|wall| (wall.id, wall.points[0])));
    let line = |x: f64| vec![[x, 0.0], [800.0, 800.0]];
    assert_eq!(world.apply(&Command::AddWall { points: line(1.0) }).unwrap().ids, [1]);
    world.apply(&Command::MoveWall { id: 0, points: line(2.0) }).unwrap();
    world.apply(&Command::set("description", "Another change leaves them be")).unwrap();
    assert_eq!(ids(&world), [(0, [2.0, 0.0]), (1, [1.0, 0.0])]);
    let again = World::new(world.live_scenario(), 1);
    assert_eq!(again.state().walls, World::load(&world.save()).unwrap().state().walls);
    world.apply(&Command::set("walls.0.points.0.0", 410)).unwrap();
    assert_eq!(ids(&world), [(0, [410.0, 0.0]), (1, [1.0, 0.0])]);
    world.apply(&Command::set("walls", json!([{ "points": line(3.0) }]))).unwrap();
    assert_eq!(ids(&world), [(0, [3.0, 0.0])]);

    let hash = world.hash();
    let refused = [
        (Command::AddWall { points: vec![[1.0, 1.0]] }, "two or more points"),
        (Command::AddWall { points: line(801.0) }, "points.0.0: 801 is not allowed"),
        (Command::AddWall { points: vec![[0.0; 2]; 10_001] }, "10001 segments"),
        (Command::set("walls", json!([{ "points": vec![[0; 2]; 10_001] }, { "points": line(1.0) }])), "10001 segments"),
        (Command::MoveWall { id: 1, points: line(1.0) }, "there is no wall 1. Choose from: 0."),
    ];
    for (command, words) in refused {
        let problem = world.apply(&command).unwrap_err();
        assert!(problem.to_string().contains(words), "{problem}");
        assert_eq!(world.hash(), hash);
    }
    world.apply(&Command::RemoveWall { id: 0 }).unwrap();
    assert_ne!(world.hash(), hash);
}
