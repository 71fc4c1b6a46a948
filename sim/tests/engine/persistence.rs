//! Checkpoints and recordings, under random commands and under damage.

use flockd_protocol::Command;
use flockd_scenario::Scenario;
use flockd_sim::recording::{Error, Origin, Record, Recording, Replay};
use flockd_sim::{ENGINE, World};
use serde_json::json;

use crate::arbitrary::{Arbitrary, Numbers};
use crate::{assert_sound, built_in, seeds};

#[test]
fn saving_halfway_changes_nothing() {
    let mut straight = World::new(built_in("meadow"), 1);
    straight.advance(500);
    let mut resumed = World::load(&straight.save()).unwrap();
    straight.advance(500);
    resumed.advance(500);
    assert_eq!(resumed.state(), straight.state());
}

/// Gives two worlds the same random commands. One of them is saved and loaded after each.
fn assert_survives_commands(numbers: Numbers) {
    let (mut accepted, mut refused) = (0, 0);
    for seed in seeds(30) {
        let mut arbitrary = Arbitrary::new(seed, numbers);
        let mut straight = World::new(arbitrary.scenario(60), seed);
        let mut resumed = straight.clone();
        for step in 0..20 {
            let (command, before) = (arbitrary.command(&straight), straight.save());
            let outcome = straight.apply(&command);
            assert_eq!(resumed.apply(&command), outcome);
            assert!(outcome.is_ok() || straight.save() == before, "seed {seed}: {command:?} left a mark");
            *(if outcome.is_ok() { &mut accepted } else { &mut refused }) += 1;
            straight.advance(step % 4);
            resumed.advance(step % 4);
            assert_sound(&straight);
            assert_readable(&straight);
            assert!(resumed.save() == straight.save(), "seed {seed}: the two parted after {command:?}");
            resumed = World::load(&resumed.save()).unwrap_or_else(|error| panic!("seed {seed}, {command:?}: {error}"));
        }
    }
    assert!(accepted > refused && refused > 0, "{accepted} accepted, {refused} refused");
}

fn assert_readable(world: &World) {
    let brief = world.scenario().to_brief_toml();
    assert_eq!(&Scenario::read("brief.toml", brief.as_bytes()).unwrap().0, &**world.scenario());
    let reasons: Vec<_> = world.state().boids.iter().take(3).map(|boid| world.explain(boid.id).unwrap()).collect();
    let report = format!("{:?} {reasons:?}", world.measure());
    assert!(![" inf,", "inf]", "[inf", "inf)", "-inf", "NaN"].iter().any(|it| report.contains(it)), "{report}");
}

#[test]
fn saving_between_random_commands_changes_nothing() {
    assert_survives_commands(Numbers::Usual);
}

#[test]
fn the_most_extreme_legal_values_keep_a_world_finite_and_loadable() {
    assert_survives_commands(Numbers::Extreme);
}

fn small_world() -> (World, Origin) {
    let scenario = built_in("meadow").set("species.prey.count", json!(12)).unwrap();
    (World::new(scenario.clone(), 5), Origin { name: "meadow".into(), scenario: scenario.into() })
}

/// Each way to cut `bytes` short, and to flip one bit in one of them.
fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).flat_map(|at| {
        let mut flipped = bytes.to_vec();
        flipped[at] ^= 1 << (at % 8);
        [bytes[..at].to_vec(), flipped]
    })
}

#[test]
fn a_damaged_checkpoint_is_an_error() {
    let bytes = small_world().0.save();
    for (nth, damaged) in damaged(&bytes).chain([[&bytes[..], &[0]].concat()]).enumerate() {
        assert!(World::load(&damaged).is_err(), "damage at byte {} went unnoticed", nth / 2);
    }
}

#[test]
fn a_checkpoint_with_an_unknown_section_asks_for_a_newer_flockd() {
    let mut bytes = small_world().0.save();
    bytes.truncate(bytes.len() - 4);
    bytes.extend(b"WIND\x01\0\0\0x");
    let mut crc = flate2::Crc::new();
    crc.update(&bytes);
    bytes.extend(crc.sum().to_le_bytes());
    let why = World::load(&bytes).err().unwrap().to_string();
    assert!(why.contains("`WIND`") && why.contains("newer flockd"), "{why}");
}

/// 90 ticks with two commands, a hash and a checkpoint on the way. Also returns the world at the end.
fn recorded() -> (Vec<Record>, World) {
    let (mut world, origin) = small_world();
    let mut records = vec![Record::checkpoint(&world, &origin)];
    for command in [Command::spawn("predator", 10.0, 20.0), Command::set("species.prey.max_speed", 5)] {
        world.advance(15);
        world.apply(&command).unwrap();
        records.extend([Record::commands(world.tick(), &[command]), Record::hash(&world)]);
        world.advance(30);
        records.push(Record::checkpoint(&world, &origin));
    }
    (records, world)
}

fn played(records: Vec<Record>) -> Result<Replay, Error> {
    let mut replay = Replay::new(Recording::read(&Recording { records }.write())?.records)?;
    replay.play_to(replay.last_tick()).map(|()| replay)
}

/// The record with some text in its head replaced.
fn reworded(Record(bytes): &Record, from: &str, to: &str) -> Record {
    let (head, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    Record([str::from_utf8(head).unwrap().replace(from, to).as_bytes(), rest].concat())
}

#[test]
fn a_recording_plays_to_the_state_that_it_was_made_from() {
    let (records, world) = recorded();
    let replay = played(records).unwrap();
    assert_eq!((replay.world().state(), replay.checked(), replay.other_engine()), (world.state(), 4, None));
}

#[test]
fn a_changed_command_shows_at_the_next_hash() {
    let records = recorded().0.iter().map(|record| reworded(record, r#""x":10.0"#, r#""x":11.0"#)).collect();
    assert!(matches!(played(records), Err(Error::Diverged { tick: 15, .. })));
}

#[test]
fn a_recording_from_another_engine_plays_and_says_so() {
    let (records, world) = recorded();
    let (ours, theirs) = (format!(r#""engine":{ENGINE}"#), format!(r#""engine":{}"#, ENGINE + 1));
    // Moving the spawn stands in for other arithmetic: the ticks between checkpoints come out differently.
    let foreign = |record| reworded(&reworded(record, &ours, &theirs), r#""x":10.0"#, r#""x":11.0"#);
    let replay = played(records.iter().map(foreign).collect()).unwrap();
    assert_eq!((replay.world().state(), replay.checked(), replay.other_engine()), (world.state(), 0, Some(ENGINE + 1)));
}

#[test]
fn a_damaged_recording_is_an_error() {
    let recording = Recording { records: recorded().0 };
    let bytes = recording.write();
    // A few bytes of the header, such as gzip's time stamp, have no bearing on the content.
    let unnoticed: Vec<_> = damaged(&bytes).filter_map(|damaged| Recording::read(&damaged).ok()).collect();
    assert!(unnoticed.len() <= 12 && unnoticed.iter().all(|read| *read == recording), "{}", unnoticed.len());
}

#[test]
fn records_out_of_order_or_without_their_checkpoints_are_an_error() {
    let records = recorded().0;
    let reversed = records.iter().rev().cloned().collect();
    for records in [reversed, records[1..].to_vec(), records[..2].to_vec(), Vec::new()] {
        assert!(matches!(played(records), Err(Error::Damaged(_))));
    }
}
