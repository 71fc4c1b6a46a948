//! What `scripts/fuzz` feeds with random bytes. Each target panics where flockd breaks a promise.

use flockd_protocol::Command;
use flockd_protocol::frame::{Chain, Channel, Decoder, Legend, Props, Scale, SeenField, assemble};
use flockd_scenario::{Scenario, input};
use flockd_sim::World;
use flockd_sim::recording::{Origin, Record, Recording, Replay};
use serde_json::json;

/// A larger world is valid, but too slow to try many of.
const BOIDS: usize = 200;
const CELLS: u64 = 20_000;
/// Stands between the frames or records of one input.
const GAP: &[u8; 4] = b"\xff--\xff";

/// One kind of input.
pub struct Target {
    /// What `scripts/fuzz` calls it.
    pub name: &'static str,
    /// Valid inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Whether flockd takes the whole input.
    pub accepts: fn(&[u8]) -> bool,
}

/// Every target.
pub const TARGETS: [Target; 5] = [
    Target { name: "frames", seeds: frame_seeds, accepts: frames },
    Target { name: "expressions", seeds: expression_seeds, accepts: expression },
    Target { name: "scenarios", seeds: scenario_seeds, accepts: scenario },
    Target { name: "commands", seeds: command_seeds, accepts: commands },
    Target { name: "recordings", seeds: recording_seeds, accepts: recording },
];

fn meadow() -> World {
    thread_local!(static MEADOW: World = {
        let changes = [("species.prey.count", json!(20)), ("world.height", json!(700)), ("sliders", json!([]))];
        World::new(Scenario::built_in("meadow").unwrap().set_all(changes).unwrap(), 1)
    });
    let mut world = MEADOW.with(World::clone);
    world.set_capacity(BOIDS);
    world
}

fn pieces(mut rest: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(at) = rest.windows(GAP.len()).position(|window| window == GAP) {
        pieces.push(&rest[..at]);
        rest = &rest[at + GAP.len()..];
    }
    pieces.push(rest);
    pieces
}

/// The start of a world's first field.
fn seen_field(world: &World) -> Option<SeenField> {
    let written = world.scenario().fields.values().next()?;
    let cells = world.field(0);
    let scale = Scale::of(written, &cells.values, None);
    let shades = Vec::from_iter(cells.values.iter().take(99).map(|&value| scale.shade(value)));
    Some(SeenField { x: 0.0, y: 0.0, cell: cells.cell, columns: shades.len() as u32, rows: 1, scale, shades })
}

/// The sections of a keyframe and of two deltas.
fn sections(mut world: World) -> Vec<Vec<u8>> {
    let (legend, count) = (Legend::new(1, world.scenario()), world.population());
    let sighted = |world: &World| {
        let mut boids: Vec<_> = world.boids(world.scenario().species.len() - 1).collect();
        boids.sort_unstable_by_key(|boid| boid.id);
        boids
    };
    let channel = Channel { species: world.scenario().species.len() as u8 - 1, ..Channel::default() };
    let mut chain = Chain::start(&legend, channel, count, &sighted(&world));
    let food: Vec<_> = world.food().map(|food| (food.id, [food.x, food.y, food.amount])).collect();
    let mut frames = vec![[legend.section(), Props::Food.section(None, &food), chain.keyframe()].concat()];
    let mut shown = seen_field(&world);
    frames[0].extend(shown.iter().flat_map(|field| field.keyframe("first")));
    for ticks in [1, 2] {
        world.advance(ticks);
        let Some((next, delta)) = chain.advance(&legend, count, &sighted(&world), ticks, false) else { break };
        chain = next;
        let field = seen_field(&world);
        let changes = field.as_ref().zip(shown).and_then(|(field, old)| field.delta("first", &old));
        frames.push([delta, changes.unwrap_or_default()].concat());
        shown = field;
    }
    frames
}

/// A world must run on, stay finite, and be fit to save, measure, explain and stream.
fn assert_sound(world: &World) {
    let mut loaded = World::load(&world.save()).expect("a saved world loads");
    let mut straight = world.clone();
    [&mut loaded, &mut straight].into_iter().for_each(|world| world.advance(2));
    assert!(loaded.save() == straight.save(), "a loaded world runs on differently");
    World::load(&loaded.save()).expect("a world still loads after running");
    let columns = (0..world.scenario().species.len()).flat_map(|species| straight.columns(species));
    let fields = straight.state().fields;
    assert!(fields.values().flat_map(|it| it.values.iter()).all(|it| it.is_finite()), "a cell has an undefined number");
    assert!(columns.flat_map(|(_, values)| values).all(|value| value.is_finite()), "a boid has an undefined number");
    let reason = straight.state().boids.last().map(|boid| straight.explain(boid.id).unwrap());
    let numbers =
        straight.measure().species.into_values().flat_map(|it| Vec::from_iter(it.iter().map(|(_, value)| value)));
    assert!(numbers.flatten().all(f64::is_finite) && reason.iter().flat_map(|it| it.sum).all(f32::is_finite));
    assert!(world.scenario().species.is_empty() || frames(&sections(straight).join(&GAP[..])), "its stream is refused");
}

fn frame_seeds() -> Vec<Vec<u8>> {
    let canvas = World::new(Scenario::built_in("canvas").unwrap(), 1);
    [meadow(), living_meadow(), canvas].map(|world| sections(world).join(&GAP[..])).into()
}

/// Each piece is the sections of a frame, which get a valid checksum.
fn frames(bytes: &[u8]) -> bool {
    let mut decoder = Decoder::default();
    pieces(bytes).into_iter().zip(0..).all(|(sections, tick)| {
        if decoder.read(&assemble(tick, [sections])).is_err() {
            return false;
        }
        assert!(decoder.population() <= 8 * bytes.len(), "boids come from nowhere");
        let mut relayed = Decoder::default();
        relayed.read(&decoder.keyframe()).expect("what a node takes in, it can pass on");
        assert!(relayed.frame() == decoder.frame(), "a relayed keyframe shows another world");
        true
    })
}

fn expression_seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "hunger <= 0 and distance(food) < alarm_distance",
        "not (sees(predator) || speed >= 1.5e0) && !collision_ahead",
        "obstacle_ahead or neighbors > 3",
        "min(energy, max(age, -x)) / abs(y - tick) * sqrt(bold) + neighbors(grass, 30) * on_grass != resting",
        "0 * distance(grass) - 1e30 * 1e30 / sight + (neighbors(all, alarm_distance) == 2)",
        "1 / (1 + target.neighbors(prey, 30) * target.bold)",
        "(tick - 1) / 0 * alarm_distance",
        "exp(log(x) ^ -2.5 % sin(phase)) * floor(normal()) + sign(noise(x, y, tick)) - max(cos(1e30), random(), pi)",
        "if(mood == glad, limit(rotate(heading, id), 2), steer(offset(food)) / 0) + direction(angle(position)) * 1e30",
        "mean(all, sight, unit(other.offset) / other.distance ^ 9, other.seen) - nearest(prey, 1e7, gap * other.heading)",
        "least(prey, 90, cross(other.velocity, velocity)) * most(prey, alarm_distance, other.energy / other.phase) + pull.x",
        "scent(1e30 * heading) / gradient(scent).x + hill(gradient(hill) / 0) - soil(vector(-x, scent))",
        "0.9 * scent + soil(vector(9, -1e7)) * gradient(hill).y / random()",
        "length(mean(from_center * phase)) / sd(sum(prey, 50, gap))",
    ];
    seeds.map(Vec::from).into()
}

/// `meadow`, with grass, fields and definitions, and with prey that have traits and variables, hunt one another, die and breed.
fn living_meadow() -> World {
    let traits = json!({ "bold": { "start": [-1, 1], "mutation": 1 }, "sight": { "start": [0, 90] } });
    let catching = json!({ "target": "prey", "reach": 300, "rest": 1, "gain": 9 });
    let variables =
        json!({ "phase": { "range": [0, 360], "wraps": true }, "mood": { "states": ["sad", "glad"] }, "free": {} });
    let definitions = json!({ "gap": "other.distance - 9", "pull": "sum(prey, 40, other.offset)" });
    let prey = json!({ "variables": variables, "traits": traits, "catching": catching, "death": { "chance": 0 }, "breeding": { "limit": 40 } });
    let scent = json!({ "cell": 50, "start": "x", "diffuse": 0.5 });
    let fields =
        json!({ "scent": scent, "soil": { "cell": 333, "range": [1, 2] }, "hill": { "formula": "y * scent" } });
    let patch = json!({ "fields": fields, "definitions": definitions, "grass": { "cell": 90, "regrow": 2 }, "groups": { "all": ["prey", "predator"] }, "species": { "prey": prey } });
    let mut world = meadow();
    world.apply(&Command::Patch { patch: patch.as_object().unwrap().clone() }).unwrap();
    world.apply(&Command::set("species.prey.feeding.graze", 5)).unwrap();
    world
}

/// The text is tried in every place that takes an expression.
fn expression(bytes: &[u8]) -> bool {
    thread_local!(static LIVING: World = living_meadow());
    let text = String::from_utf8_lossy(bytes);
    let of_prey = json!({
        "rules": [{ "name": "a", "when": text, "do": ["cohesion"] }, { "name": "b", "do": ["evade", "separation"] }],
        "behaviors": { "cohesion": { "scale": text }, "evade": { "scale": text } },
        "feeding": { "cost": text }, "death": { "chance": format!("({text}) / 2") }, "breeding": { "when": text },
    });
    let places = [
        Command::Patch { patch: json!({ "species": { "prey": of_prey } }).as_object().unwrap().clone() },
        Command::set("species.prey.catching.success", &*text),
        Command::set("formulas.species.prey.max_speed", &*text),
        Command::set("species.prey.behaviors.alignment", json!({ "kind": "force", "formula": text })),
        Command::set("species.prey.variables.phase.next", &*text),
        Command::set("species.prey.variables.free.next", &*text),
        Command::set("species.prey.variables.max_force", json!({ "start": text, "next": text })),
        Command::set("species.prey.rules.0.set.mood", &*text),
        Command::set("species.prey.metrics.own", &*text),
        Command::set("species.prey.rules.0.add.scent", &*text),
        Command::set("fields.scent.next", &*text),
        Command::set("fields.soil.diffuse", &*text),
        Command::set("fields.more", json!({ "cell": 99, "start": text })),
        Command::set("fields.hill.formula", &*text),
    ];
    let mut world = LIVING.with(World::clone);
    let accepted = places.iter().filter(|command| world.apply(command).is_ok()).count() > 0;
    if accepted {
        assert_sound(&world);
    }
    accepted
}

fn scenario_seeds() -> Vec<Vec<u8>> {
    let few = |name| {
        let mut scenario = Scenario::built_in(name).unwrap();
        scenario.species.values_mut().for_each(|species| species.count = species.count.min(20));
        [scenario.to_toml().into_bytes(), scenario.to_value().to_string().into_bytes()]
    };
    flockd_scenario::built_in_names().flat_map(few).collect()
}

fn scenario(bytes: &[u8]) -> bool {
    let name = if bytes.starts_with(b"{") { "mine.json" } else { "mine.toml" };
    let (scenario, warnings) = match Scenario::read(name, bytes) {
        Ok(read) => read,
        Err(faults) => {
            assert!(!faults.to_string().is_empty(), "a refusal gives no reason");
            return false;
        }
    };
    warnings.as_warnings();
    let again = Scenario::read("again.toml", scenario.to_toml().as_bytes()).expect("a written scenario reads back");
    assert!(again.0 == scenario, "a written scenario reads back as another");
    let is_small = scenario.population() <= BOIDS as u64 && scenario.cells() <= CELLS;
    if is_small && !scenario.formulas.keys().any(|path| path.ends_with("count")) {
        assert_sound(&World::new(scenario, 1));
    }
    true
}

fn command_seeds() -> Vec<Vec<u8>> {
    let behaviors =
        json!({ "wander": {}, "avoid_collision": {}, "drift": { "x": 1e7 }, "alignment": { "response": "raw" } });
    let seeds = [
        json!([{ "type": "move_food", "id": 0, "x": 1, "y": 2 }, { "type": "add_food", "amount": 5 }]),
        json!([{ "type": "remove_food", "id": 1 }, { "type": "add_obstacle", "x": 5, "y": 5, "radius": 900 }]),
        json!([{ "type": "move_obstacle", "id": 1, "x": 0, "y": 0 }, { "type": "remove_obstacle", "id": 0 }]),
        json!([{ "type": "spawn", "species": "predator", "x": 9, "y": 9, "count": 9, "visit": 2 }, { "type": "clear_predators" }]),
        json!([{ "type": "move_boid", "id": 3, "x": 0, "y": 0 }, { "type": "remove_boid", "id": 0 }]),
        json!([{ "type": "set", "path": "species.prey.variables.v", "value": { "start": [0, 1] } }, { "type": "set_variables", "id": 3, "variables": { "v": 9 } }]),
        json!([{ "type": "set", "path": "fields.f", "value": { "cell": 99, "text": "a", "diffuse": 1 } }, { "type": "paint", "field": "f", "x": 1, "y": 2, "radius": 300, "amount": -1e7 }, { "type": "set_field", "field": "f", "values": [9], "first": 3 }]),
        json!([{ "type": "set", "path": "play", "value": { "species": "prey", "boids": 2, "rules": true, "reward": "speed" } }, { "type": "play", "player": 1, "rules": [{ "when": "sum(prey, 50, other.teammate) > 0", "do": ["evade"] }, {}] }, { "type": "start_round", "countdown": 0 }]),
        json!([{ "type": "set", "path": "species.prey.max_speed", "value": 1e7 }, { "type": "set", "path": "world.edges", "value": "bounce" }]),
        json!([{ "type": "patch", "patch": { "species": { "ants": { "count": 9, "max_speed": 1e-9, "anticipation": 1, "behaviors": behaviors } } } }]),
    ];
    seeds
        .map(|commands| commands.as_array().unwrap().iter().map(|it| format!("{it}\n")).collect::<String>().into())
        .into()
}

/// Each line is a command, and a tick follows it.
fn commands(bytes: &[u8]) -> bool {
    let (mut world, mut refused) = (meadow(), 0);
    for line in bytes.trim_ascii().split(|&byte| byte == b'\n') {
        let before = world.hash();
        if !input::from_json(line).is_ok_and(|command| world.apply(&command).is_ok()) {
            assert_eq!(world.hash(), before, "a refused command left a mark");
            refused += 1;
            continue;
        }
        world.advance(1);
    }
    assert_sound(&world);
    refused == 0
}

fn recording_seeds() -> Vec<Vec<u8>> {
    let (mut world, command) = (meadow(), Command::spawn("predator", 10.0, 20.0));
    let origin = Origin { name: "meadow".into(), scenario: world.scenario().clone() };
    let mut records = vec![Record::checkpoint(&world, &origin)];
    let alone = records[0].0.clone();
    world.advance(1);
    world.apply(&command).unwrap();
    records.extend([Record::commands(1, &[command]), Record::hash(&world), Record::checkpoint(&world, &origin)]);
    vec![alone, records.into_iter().map(|record| record.0).collect::<Vec<_>>().join(&GAP[..])]
}

/// Each piece is a record. A checkpoint in it gets a valid checksum, and the whole a valid wrapping.
fn recording(bytes: &[u8]) -> bool {
    let sealed = |piece: &[u8]| {
        let mut bytes = piece.to_vec();
        let checkpoint = bytes.splitn_mut(2, |&byte| byte == b'\n').nth(1);
        if let Some((body, sum)) = checkpoint.and_then(|it| it.split_last_chunk_mut()) {
            let mut crc = flate2::Crc::new();
            crc.update(body);
            *sum = crc.sum().to_le_bytes();
        }
        Record(bytes)
    };
    let file = Recording { records: pieces(bytes).into_iter().map(sealed).collect() }.write();
    let Ok(mut player) = Recording::read(&file).and_then(|read| Replay::new(read.records)) else { return false };
    let first = player.world().tick();
    let played = (first..first + 3).all(|tick| player.play_to(tick).is_ok() && player.world().population() <= BOIDS);
    if played && player.world().tick() < 1 << 52 {
        assert_sound(player.world());
    }
    played
}

#[test]
fn each_target_accepts_its_seeds_and_refuses_some_of_them_damaged() {
    for Target { name, seeds, accepts } in TARGETS {
        let mut refused = 0;
        for (nth, seed) in seeds().iter().enumerate() {
            assert!(accepts(seed), "{name} refuses its seed {nth}");
            for at in (0..seed.len()).step_by(seed.len() / 8 + 1) {
                refused += usize::from(!accepts(&[&seed[..at], &[seed[at] ^ 1], &seed[at + 1..]].concat()));
            }
        }
        assert!(refused > 0, "{name} refuses nothing");
    }
}
