//! The frame codec, against streams whose bytes are pinned for the JavaScript decoder too.

use flockd_protocol::frame::{
    Chain, Channel, Decoder, Frame, Legend, Owners, Props, RawBoid, Scale, SeenField, SeenGrass, Traits, Variables,
    assemble, walls_section,
};
use flockd_protocol::state::Wall;
use flockd_scenario::Scenario;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn legend(width: f64, edges: &str) -> Legend {
    let rules = json!([{ "name": "flee", "do": [] }, { "name": "散歩", "do": [] }]);
    let species = json!({ "hawk": { "max_speed": 1 }, "möwe": { "max_speed": 1, "feeding": {}, "rules": rules } });
    let world = json!({ "width": width, "height": 600, "edges": edges });
    Legend::new(7, &Scenario::from_value(json!({ "world": world, "species": species })).unwrap())
}

const GULLS: Channel = Channel { species: 1, part: 0, thinning: 0 };

/// Boids on zigzag paths, of which some are at rest, some crawl, some come and go and some cross the edge.
fn gulls(tick: u64, width: f32) -> Vec<RawBoid> {
    let present = (0..14_u32).filter(|id| !(tick / 6 + u64::from(*id)).is_multiple_of(7));
    let gull = |id: u32| {
        let (speed, bend) = ([0.0, 0.01, 2.9, -3.3][id as usize % 4], (tick / 5 % 3) as f32 - 1.0);
        let x = (width - 20.0 + speed * tick as f32 + 4.0 * id as f32).rem_euclid(width);
        RawBoid {
            id: id * id * id + u32::from(id == 13) * 4_000_000_000,
            position: [x, 300.0 + speed * bend * id as f32],
            velocity: [speed, speed * bend],
            energy: 20.0 * id as f32 - 1.5 * tick as f32,
            rule: [None, Some(0), Some(1)][(tick as usize / 4 + id as usize) % 3],
        }
    };
    present.map(gull).collect()
}

/// A frame of a stream, the keyframe of the same moment, and the truth.
type Step = (Vec<u8>, Vec<u8>, Vec<RawBoid>);

fn stream(width: f64, edges: &str, population: usize) -> Vec<Step> {
    let legend = legend(width, edges);
    let (mut frames, mut last) = (Vec::new(), None::<(u64, Chain, Vec<_>)>);
    for tick in [0, 3, 6, 9, 9, 10, 12, 18, 21, 24] {
        let mut boids = gulls(tick, width as f32);
        let still = last.as_ref().is_some_and(|last| last.0 == tick);
        boids[2].position[1] += f32::from(still) * 200.0;
        let food: Vec<_> =
            (0..3).filter(|id| *id != tick / 9).map(|id| (id as u32, [1.5, 2.5, (id * tick) as f32])).collect();
        let (chain, delta) = match &last {
            None => (Chain::start(&legend, GULLS, population, &boids), None),
            Some((then, chain, eaten)) => {
                let (chain, section) = chain.advance(&legend, population, &boids, tick - then, still).unwrap();
                let from_the_future = [99, 2, 0xff, 0xff];
                (
                    chain,
                    Some(assemble(tick, [&Props::Food.section(Some(eaten), &food)[..], &from_the_future, &section])),
                )
            }
        };
        let rocks = Props::Obstacles.section(None, &[(4, [100.0, 200.0, 30.5])]);
        let key = assemble(tick, [&legend.section()[..], &Props::Food.section(None, &food), &rocks, &chain.keyframe()]);
        frames.push((delta.unwrap_or(key.clone()), key, boids));
        last = Some((tick, chain, food));
    }
    frames
}

fn living_legend() -> Legend {
    let rules = json!([{ "name": "flee", "do": [] }, { "name": "散歩", "do": [] }]);
    let traits = json!({ "bold": { "start": 0, "range": [-1, 1] }, "size": { "start": 7 } });
    let gull = json!({ "max_speed": 1, "feeding": {}, "rules": rules, "traits": traits });
    let world = json!({ "width": 800, "height": 600 });
    let scenario = json!({ "world": world, "species": { "hawk": { "max_speed": 1 }, "möwe": gull } });
    Legend::new(7, &Scenario::from_value(scenario).unwrap())
}

fn boldness(id: u32) -> f32 {
    (id % 19) as f32 / 9.0 - 1.0
}

/// Each of 35 cells is grazed every 23 ticks, and is then bare for 10.
fn grass(tick: u64) -> SeenGrass {
    let mut grass = SeenGrass::default();
    [grass.x, grass.y, grass.cell] = [40.0, 80.0, 12.5];
    [grass.columns, grass.rows] = [7, 5];
    grass.bare = (0..35).map(|cell| 10_u32.saturating_sub((tick as u32 + 7 * cell) % 23)).collect();
    grass
}

/// One wall stays, one moves now and then, and one comes and goes.
fn walls(tick: u64) -> Vec<Wall> {
    let ids = [0, 2, 300].into_iter().filter(|&id| id != 2 || (6..18).contains(&tick));
    let wall =
        |id: u32| Wall { id, points: vec![[1.5, 2.5], [800.0, (u64::from(id) * (tick / 20)) as f32], [0.0, 600.0]] };
    ids.map(wall).collect()
}

/// The gulls with traits, over grass and among walls.
fn living_stream() -> Vec<Step> {
    let legend = living_legend();
    let (mut frames, mut last) = (Vec::new(), None::<(u64, Chain, Traits)>);
    for tick in [0, 3, 6, 9, 9, 10, 12, 18, 21, 24] {
        let boids = gulls(tick, 800.0);
        let values = [boids.iter().map(|boid| boldness(boid.id)).collect(), vec![7.0; boids.len()]];
        let traits = Traits::new(&legend, 1, boids.iter().map(|boid| boid.id).zip(0..), &[&values[0], &values[1]]);
        let (chain, delta) = match &last {
            None => (Chain::start(&legend, GULLS, 14, &boids), None),
            Some((then, chain, known)) => {
                let (chain, moves) = chain.advance(&legend, 14, &boids, tick - then, tick == *then).unwrap();
                let grazed = grass(tick).delta(&grass(*then), tick - then).unwrap();
                (
                    chain,
                    Some(
                        [walls_section(&walls(*then), &walls(tick)), grazed, moves, traits.delta(known).unwrap()]
                            .concat(),
                    ),
                )
            }
        };
        let props = [Props::Food, Props::Obstacles].map(|kind| kind.section(None, &[])).concat();
        let start = [legend.section(), props, walls_section(&[], &walls(tick)), grass(tick).keyframe()].concat();
        let key = assemble(tick, [&start[..], &chain.keyframe(), &traits.keyframe()]);
        frames.push((delta.map_or(key.clone(), |sections| assemble(tick, [&sections[..]])), key, boids));
        last = Some((tick, chain, traits));
    }
    frames
}

/// Some gulls are never owned, some always, and some change hands.
fn owner(id: u32, tick: u64) -> u32 {
    [0, 1_000_000 + id % 5, (tick / 10 % 2) as u32 * 3][id as usize % 3]
}

/// The gulls with owners.
fn owned_stream() -> Vec<Step> {
    let legend = legend(800.0, "wrap");
    let (mut frames, mut last) = (Vec::new(), None::<(u64, Chain, Owners)>);
    for tick in [0, 3, 6, 9, 9, 10, 12, 18, 21, 24] {
        let boids = gulls(tick, 800.0);
        let owners = Owners::new(boids.iter().map(|boid| (boid.id, owner(boid.id, tick))));
        let (chain, delta) = match &last {
            None => (Chain::start(&legend, GULLS, 14, &boids), None),
            Some((then, chain, known)) => {
                let (chain, moves) = chain.advance(&legend, 14, &boids, tick - then, tick == *then).unwrap();
                let delta = assemble(tick, [&moves[..], &owners.delta(known, &chain)]);
                (chain, Some(delta))
            }
        };
        let props = [Props::Food, Props::Obstacles].map(|kind| kind.section(None, &[])).concat();
        let key = assemble(tick, [&legend.section()[..], &props, &chain.keyframe(), &owners.keyframe(&chain)]);
        frames.push((delta.unwrap_or(key.clone()), key, boids));
        last = Some((tick, chain, owners));
    }
    frames
}

/// The gulls' `mood`, which seldom changes, and their `size`, which from tick 12 on always does.
fn mood_and_size(id: u32, tick: u64) -> [f32; 2] {
    [((u64::from(id) + tick / 10 * u64::from(id == 8)) % 3) as f32, (u64::from(id) + tick.max(12)) as f32 % 20.0]
}

fn moody_legend() -> Legend {
    let variables = json!({ "mood": { "states": ["sad", "calm", "glad"] }, "size": {}, "secret": {} });
    let rules = json!([{ "name": "flee" }, { "name": "散歩" }]);
    let gull = json!({ "max_speed": 1, "feeding": {}, "rules": rules, "color": "mood", "variables": variables });
    let species = json!({ "hawk": { "max_speed": 1 }, "möwe": gull });
    let scenario =
        Scenario::from_value(json!({ "world": { "width": 800, "height": 600 }, "species": species })).unwrap();
    Legend::new(7, &scenario).with_variables(&scenario, |_, name, _| [0.0, if name == "mood" { 2.0 } else { 20.0 }])
}

fn moods(legend: &Legend, ids: &[u32], tick: u64) -> Variables {
    let columns = [0, 1].map(|nth| Vec::from_iter(ids.iter().map(|&id| mood_and_size(id, tick)[nth])));
    Variables::new(legend, 1, ids.iter().copied().zip(0..), &[&columns[0], &columns[1]])
}

/// The gulls, drawn by two variables.
fn moody_stream() -> Vec<Step> {
    let legend = moody_legend();
    let (mut frames, mut last) = (Vec::new(), None::<(u64, Chain, Variables)>);
    for tick in [0, 3, 6, 9, 9, 10, 12, 18, 21, 24] {
        let boids = gulls(tick, 800.0);
        let variables = moods(&legend, &Vec::from_iter(boids.iter().map(|boid| boid.id)), tick);
        let (chain, delta) = match &last {
            None => (Chain::start(&legend, GULLS, 14, &boids), None),
            Some((then, chain, known)) => {
                let (chain, moves) = chain.advance(&legend, 14, &boids, tick - then, tick == *then).unwrap();
                (chain, Some(assemble(tick, [&moves[..], &variables.delta(known)])))
            }
        };
        let props = [Props::Food, Props::Obstacles].map(|kind| kind.section(None, &[])).concat();
        let key = assemble(tick, [&legend.section()[..], &props, &chain.keyframe(), &variables.keyframe()]);
        frames.push((delta.unwrap_or(key.clone()), key, boids));
        last = Some((tick, chain, variables));
    }
    frames
}

/// A stripe that moves on every third tick. From tick 12 on it comes in larger cells.
fn scent(tick: u64) -> SeenField {
    let (cell, columns, rows) = if tick < 12 { (20.0, 40, 5) } else { (40.0, 20, 3) };
    let shade = |nth: u32| [63, 30, 2].get((nth % columns).abs_diff(tick as u32 / 3) as usize).copied().unwrap_or(0);
    let scale = Scale { low: -0.5, high: 4.0 + tick as f32, root: tick % 2 == 1 };
    SeenField { x: 0.0, y: 80.0, cell, columns, rows, scale, shades: (0..columns * rows).map(shade).collect() }
}

/// Two fields, of which one goes away.
fn scented_stream() -> Vec<Step> {
    let (legend, ticks) = (legend(800.0, "wrap").section(), [0, 3, 4, 9, 9, 12, 15, 18]);
    let start = [legend, Props::Food.section(None, &[]), Props::Obstacles.section(None, &[])].concat();
    let step = |(nth, &tick): (usize, &u64)| {
        let names = &["scent", "sugar"][..if tick < 15 { 2 } else { 1 }];
        let keyframes = Vec::from_iter(names.iter().flat_map(|name| scent(tick).keyframe(name)));
        let key = assemble(tick, [&start[..], &keyframes]);
        let delta = |name: &&str| scent(tick).delta(name, &scent(ticks[nth - 1])).unwrap_or(scent(tick).keyframe(name));
        let frame =
            if nth == 0 { key.clone() } else { assemble(tick, [&Vec::from_iter(names.iter().flat_map(delta))[..]]) };
        (frame, key, Vec::new())
    };
    ticks.iter().enumerate().map(step).collect()
}

fn streams() -> [(&'static str, Vec<Step>); 7] {
    [
        ("few", stream(800.0, "wrap", 14)),
        ("crowd", stream(1e6, "wrap", 9_999)),
        ("walls", stream(801.3, "bounce", 400)),
        ("living", living_stream()),
        ("owned", owned_stream()),
        ("moody", moody_stream()),
        ("scented", scented_stream()),
    ]
}

fn decode(decoder: &mut Decoder, bytes: &[u8]) -> Frame {
    decoder.read(bytes).unwrap();
    decoder.frame()
}

#[test]
fn a_decoded_boid_is_as_near_the_truth_as_promised() {
    for (_, frames) in streams() {
        let mut decoder = Decoder::default();
        for (index, (bytes, _, truth)) in frames.iter().enumerate() {
            let frame = decode(&mut decoder, bytes);
            assert_eq!(frame.boids.len(), truth.len());
            for (seen, truth) in frame.boids.iter().zip(truth) {
                assert_eq!((seen.id, seen.species.as_str()), (truth.id, "möwe"));
                assert!((seen.x - truth.position[0]).abs() <= 0.25 && (seen.y - truth.position[1]).abs() <= 0.25);
                assert!((0.0..4.0).contains(&(seen.hunger.unwrap() - truth.energy)));
                assert_eq!(seen.rule.as_deref(), truth.rule.map(|rule| ["flee", "散歩"][rule as usize]));
                let turn = (seen.heading - truth.velocity[1].atan2(truth.velocity[0]).to_degrees()).rem_euclid(360.0);
                let allowed = if index == 4 { 1.0 } else { 13.0 };
                assert!(truth.velocity == [0.0; 2] || turn.min(360.0 - turn) <= allowed, "{seen:?} {truth:?}");
            }
        }
    }
}

#[test]
fn grass_and_walls_arrive_exactly_and_traits_as_near_as_promised() {
    let mut decoder = Decoder::default();
    for (bytes, ..) in living_stream() {
        let frame = decode(&mut decoder, &bytes);
        assert_eq!((frame.grass, frame.walls), (Some(grass(frame.tick)), walls(frame.tick)));
        for boid in frame.boids {
            assert!((boid.traits["bold"] - boldness(boid.id)).abs() <= 2.0 / 8_000.0 && boid.traits["size"] == 7.0);
        }
    }
}

#[test]
fn the_shades_of_a_field_arrive_exactly_and_travel_only_when_they_change() {
    let mut decoder = Decoder::default();
    for (bytes, ..) in scented_stream() {
        let Frame { tick, fields, .. } = decode(&mut decoder, &bytes);
        assert_eq!(Vec::from_iter(fields.into_values()), vec![scent(tick); if tick < 15 { 2 } else { 1 }]);
    }
    assert!(scent(4).delta("scent", &scent(3)).unwrap().len() < 20);
}

#[test]
fn a_scale_is_the_range_or_else_follows_the_values_gently() {
    let mut field = flockd_scenario::Field { cell: Some(1.0), ..Default::default() };
    let first = Scale::of(&field, &[0.0, 25.0, 100.0], None);
    assert_eq!([0.0, 25.0, 100.0].map(|value| first.shade(value)), [0, 32, 63]);
    assert_eq!(Scale::of(&field, &[0.0, 105.0], Some(first)), first);
    assert!((101.0..200.0).contains(&Scale::of(&field, &[0.0, 1_000.0], Some(first)).high));
    assert_eq!(Scale::of(&field, &[1e-6], None).shade(1e-6), 0);
    field.range = Some([-1.0, 2.0]);
    assert_eq!(Scale::of(&field, &[0.0], Some(first)), Scale { low: -1.0, high: 2.0, root: false });
}

#[test]
fn owners_arrive_exactly_and_travel_only_when_they_change() {
    let mut decoder = Decoder::default();
    for (bytes, ..) in owned_stream() {
        let frame = decode(&mut decoder, &bytes);
        for boid in frame.boids {
            assert_eq!(boid.owner.unwrap_or(0), owner(boid.id, frame.tick));
        }
    }
    let survivors = Chain::start(&living_legend(), GULLS, 1, &[RawBoid { id: 5, ..RawBoid::default() }]);
    let before = Owners::new([(4, 1), (5, 2)].into_iter());
    assert!(Owners::new([(5, 2)].into_iter()).delta(&before, &survivors).is_empty());
}

#[test]
fn only_the_variables_that_are_drawn_travel_and_in_a_byte_a_boid_at_most() {
    let mut decoder = Decoder::default();
    for (bytes, ..) in moody_stream() {
        let frame = decode(&mut decoder, &bytes);
        for boid in frame.boids {
            let [mood, size] = mood_and_size(boid.id, frame.tick);
            assert!(
                boid.variables.len() == 2
                    && boid.variables["mood"] == mood
                    && (boid.variables["size"] - size).abs() < 0.16
            );
        }
    }
    let (legend, ids) = (moody_legend(), Vec::from_iter(0..1_000));
    let [first, same, one_changed, all_changed] = [0, 1, 10, 17].map(|tick| moods(&legend, &ids, tick));
    let [none, few, all] = [same, one_changed, all_changed].map(|now| now.delta(&first).len());
    // A section's kind, length and first bit take four bytes.
    assert!(none == 0 && few < 10 && all == 1_004, "{none}, {few} and {all} bytes");
}

#[test]
fn a_boid_that_flies_straight_is_seen_with_its_velocity() {
    let legend = legend(800.0, "wrap");
    for velocity in [[3.0, -4.0], [-0.5, 0.0], [0.0, 0.0]] {
        let at = |tick: f32| {
            [RawBoid { position: velocity.map(|speed: f32| 300.0 + speed * tick), velocity, ..RawBoid::default() }]
        };
        let chain = Chain::start(&legend, GULLS, 1, &at(0.0));
        let (_, moves) = chain.advance(&legend, 1, &at(2.0), 2, true).unwrap();
        let mut decoder = Decoder::default();
        for frame in [assemble(0, [&legend.section()[..], &chain.keyframe()]), assemble(2, [&moves[..]])] {
            let seen = &decode(&mut decoder, &frame).boids[0];
            assert!((seen.vx - velocity[0]).hypot(seen.vy - velocity[1]) < 0.07, "{seen:?}");
        }
    }
}

#[test]
fn a_trait_that_has_changed_takes_a_keyframe() {
    let traits = |bold: f32| Traits::new(&living_legend(), 1, [(5, 0)].into_iter(), &[&[bold], &[7.0]]);
    assert_eq!((traits(0.5).delta(&traits(0.5)), traits(0.6).delta(&traits(0.5))), (Some(Vec::new()), None));
}

#[test]
fn a_viewer_who_joins_at_any_keyframe_sees_what_the_others_see() {
    for (_, frames) in streams() {
        for join in 0..frames.len() {
            let (mut early, mut late) = (Decoder::default(), Decoder::default());
            frames[..join].iter().for_each(|frame| early.read(&frame.0).unwrap());
            for (index, (delta, key, _)) in frames.iter().enumerate().skip(join) {
                assert_eq!(decode(&mut early, delta), decode(&mut late, if index == join { key } else { delta }));
                assert_eq!(&early.keyframe(), key);
            }
        }
    }
}

#[test]
fn every_cut_and_every_flipped_bit_is_an_error() {
    let frames = stream(800.0, "wrap", 14);
    let mut joined = Decoder::default();
    joined.read(&frames[0].0).unwrap();
    for bytes in [&frames[0].0, &frames[1].0] {
        for at in 0..bytes.len() * 8 {
            let mut flipped = bytes.clone();
            flipped[at / 8] ^= 1 << (at % 8);
            assert!(joined.clone().read(&flipped).is_err());
            assert!(joined.clone().read(&bytes[..at / 8]).is_err());
        }
    }
}

/// `FLOCKD_EFFORT=100` tries a hundred times as many cases.
fn effort() -> u32 {
    std::env::var("FLOCKD_EFFORT").map_or(1, |text| text.parse().unwrap())
}

proptest! {
    #![proptest_config(Config { cases: 4_000 * effort(), rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damage_under_a_valid_checksum_never_panics_or_conjures_boids(
        which in 0..2_usize,
        kind in 0..4_usize,
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let frames = [living_stream, owned_stream, scented_stream, || stream(800.0, "wrap", 14)][kind]();
        let mut decoder = Decoder::default();
        decoder.read(&frames[0].0).unwrap();
        let mut sections = frames[which].0[2..frames[which].0.len() - 4].to_vec();
        for (at, byte) in damage {
            *at.get_mut(&mut sections) = byte;
        }
        let most = if decoder.read(&assemble(3, [&sections[..]])).is_ok() { 14 + sections.len() } else { 0 };
        prop_assert!(decoder.frame().boids.len() <= most);
    }
}

/// A keyframe of one boid, whose columns are all zeros but for a rule that is 0 in its low eight bits.
const RULE_256: [u8; 16] = [4, 14, 1, 1, 0, 0, 1, 3, 1, 0x1f, 0xe0, 0xff, 0xff, 0x53, 0x80, 0x1f];

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Run with `UPDATE_GOLDEN=1` to write the file again after a deliberate change.
#[test]
fn the_golden_frames_are_what_the_codec_makes() {
    let good = streams().map(|(name, frames)| {
        let mut decoder = Decoder::default();
        let frames =
            frames.iter().map(|(bytes, ..)| json!({ "hex": hex(bytes), "frame": decode(&mut decoder, bytes) }));
        json!({ "name": name, "frames": frames.collect::<Value>() })
    });
    let (frames, legend) = (stream(800.0, "wrap", 14), legend(800.0, "wrap").section());
    let (living, grass) = (living_legend().section(), grass(0).keyframe());
    let one_gull = Chain::start(&living_legend(), GULLS, 1, &gulls(0, 800.0)[..1]).keyframe();
    let cell_of_1 = [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x3f];
    let bad = [
        ("a delta first", frames[1].0.clone()),
        ("cut off", frames[0].0[..60].to_vec()),
        ("empty", Vec::new()),
        ("a section longer than the frame", assemble(0, [&legend[..], &[4, 100, 1]])),
        (
            "four billion boids",
            assemble(0, [&legend[..], &[4, 12, 1, 0, 0, 0, 1, 3, 0xff, 0xff, 0xff, 0xff, 0x0f, 31]]),
        ),
        ("a channel twice", assemble(0, [&legend[..], &[4, 7, 1, 1, 0, 0, 1, 3, 0], &[4, 7, 1, 1, 0, 0, 1, 3, 0]])),
        ("a world of no height", assemble(0, [&[1, 11, 0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0, 0, 0][..]])),
        ("rule 256", assemble(0, [&legend[..], &RULE_256])),
        ("an unknown species", assemble(0, [&legend[..], &[4, 7, 1, 2, 0, 0, 1, 3, 0]])),
        ("a delta of an unknown channel", assemble(0, [&legend[..], &[4, 11, 0, 0, 0, 0, 1, 3, 0, 0, 0, 0, 0]])),
        ("traits of no boids", assemble(0, [&living[..], &[6, 3, 0, 0, 0]])),
        ("too few traits", assemble(0, [&living[..], &one_gull, &[6, 2, 0, 0]])),
        ("owners of no boids", assemble(0, [&legend[..], &[9, 1, 0]])),
        ("an owner of a second boid of one", assemble(0, [&legend[..], &one_gull, &[9, 3, 1, 0xc0, 0x0f]])),
        ("variables of no boids", assemble(0, [&legend[..], &[11, 1, 1]])),
        ("too few variables", assemble(0, [&moody_legend().section()[..], &one_gull, &[11, 1, 1]])),
        ("three variables", assemble(0, [&legend[..], &[10, 1, 3]])),
        ("variables of nine bits", assemble(0, [&legend[..], &[10, 22, 0, 2], &[0; 9], &[255], &[0; 9], &[1]])),
        ("nine traits", assemble(0, [&legend[..], &[5, 1, 9]])),
        ("names of traits twice", assemble(0, [&living[..], &[5, 2, 0, 0]])),
        ("grass twice", assemble(0, [&legend[..], &grass, &grass])),
        ("a delta of no grass", assemble(0, [&legend[..], &[7, 4, 0, 1, 0, 0]])),
        ("four million cells", assemble(0, [&legend[..], &[7, 19], &cell_of_1, &[0x80, 0x10, 0x80, 0x10, 0, 0]])),
        ("a field twice", assemble(0, [&legend[..], &scent(0).keyframe("a"), &scent(0).keyframe("a")])),
        ("a delta of no field", assemble(0, [&legend[..], &scent(3).delta("a", &scent(0)).unwrap()])),
        ("shade 64", assemble(0, [&legend[..], &SeenField { shades: vec![64; 200], ..scent(0) }.keyframe("a")])),
        (
            "a field of four million cells",
            assemble(0, [&legend[..], &SeenField { rows: 100_000, ..scent(0) }.keyframe("a")]),
        ),
        ("a wall of more points than bytes", assemble(0, [&legend[..], &[8, 7, 0, 0, 1, 0, 0xff, 0xff, 0x7f]])),
    ];
    let refused = bad.map(|(name, bytes)| {
        assert!(Decoder::default().read(&bytes).is_err(), "{name}");
        json!({ "name": name, "hex": hex(&bytes) })
    });
    let golden = json!({ "streams": good, "refused": refused }).to_string().replace("{\"hex\"", "\n{\"hex\"") + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden_frames.json");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(path, &golden).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == golden, "the codec no longer makes {path}");
}
