//! Moments, runs, recordings and restarts.

use flockd_protocol::RoomCommand;
use flockd_sim::recording::{Recording, Replay};
use serde_json::json;

use super::*;

#[test]
fn a_bookmark_and_before_name_a_position_among_the_commands_of_one_tick() {
    let mut rig = Rig::new("worksheet");
    rig.host(food(0));
    let bookmark = rig.bookmark("No hawks yet");
    (0..3).for_each(|_| _ = rig.host(hawk()));
    let [before_food, before_third_hawk] = [0, 3].map(|nth| rig.before(nth));
    rig.rewind(&Destination::bookmark(bookmark.id));
    assert_eq!((rig.boids(), rig.events()), (101, vec!["moved the food".into()]));
    rig.rewind(&before_third_hawk);
    assert_eq!((rig.boids(), rig.events().len()), (103, 3));
    rig.rewind(&before_food);
    assert_eq!((rig.hash(), rig.events().len()), (Rig::new("worksheet").hash(), 0));
    assert!(rig.timeline(None).shared_bookmarks.is_empty());
    rig.rewind(&Destination::tick(0, Some(1)));
    assert_eq!((rig.boids(), rig.timeline(None).shared_bookmarks), (104, vec![bookmark.id]));
}

#[test]
fn a_run_says_whether_it_was_changed_though_no_tick_passed() {
    let mut rig = Rig::new("worksheet");
    rig.step(10);
    rig.rewind(&Destination::tick(5, None));
    rig.host(hawk());
    rig.restart();
    rig.rewind(&Destination::tick(2, Some(1)));
    assert_eq!(Vec::from_iter(rig.runs().iter().map(|run| run.changes)), [false, true, false]);
}

#[test]
fn a_fork_has_its_parents_policy_and_past_and_may_have_another_seed() {
    let mut rig = Rig::new("meadow");
    rig.host(RoomCommand::SetPolicy { policy: serde_json::from_value(json!({ "predator_quota": 3 })).unwrap() });
    rig.step(20);
    let unchanged = rig.hash();
    rig.host(hawk());
    let (mut same, mut other) = (rig.fork(&Destination::default(), None), rig.fork(&Destination::default(), Some(9)));
    let status = other.status();
    assert_eq!((status.policy.predator_quota, status.seed, status.forked_from.unwrap().tick), (3, 9, 20));
    assert_eq!([same.hash(), other.hash()], [rig.hash(); 2]);
    [&mut rig, &mut same, &mut other].into_iter().for_each(|rig| rig.step(600));
    assert!(same.hash() == rig.hash() && other.hash() != rig.hash());
    Replay::new(Recording::read(&other.recording()).unwrap().records).unwrap().play_to(620).unwrap();
    assert!(other.timeline(None).events[0].inherited);
    other.rewind(&other.before(0));
    assert_eq!(other.hash(), unchanged);
}

#[test]
fn a_command_that_comes_while_a_rewind_replays_stays_out_of_the_new_run() {
    let mut rig = Rig::new("worksheet");
    rig.step(5);
    let (expected, answer) = (rig.hash(), rig.start_rewind(&Destination::tick(5, None)));
    rig.host(food(0));
    rig.wait(&answer).unwrap();
    assert_eq!((rig.hash(), rig.events().len()), (expected, 0));
    rig.step(5);
    Replay::new(Recording::read(&rig.recording()).unwrap().records).unwrap().play_to(10).unwrap();
}

#[test]
fn a_later_rewind_or_reset_drops_a_rewind_that_is_under_way() {
    let mut rig = Rig::new("worksheet");
    rig.step(50);
    let answers = [10, 20].map(|tick| rig.start_rewind(&Destination::tick(tick, None)));
    let late: Vec<_> = rig.jobs.drain(..).filter_map(|job| job.run(&rig.disk)).collect();
    rig.host(RoomCommand::Reset { seed: Some(7), restore: false });
    late.into_iter().for_each(|done| rig.room.finish(done, rig.now).unwrap());
    assert_eq!(answers.map(|answer| answer.take().unwrap().unwrap_err().code), ["superseded"; 2]);
    assert_eq!((rig.room.applied().run, rig.room.tick(), rig.room.world().seed()), (2, 0, 7));
}

#[test]
fn a_recording_keeps_its_events_bookmarks_and_checkpoints_and_leaves_the_run_before_it_whole() {
    let mut rig = Rig::new("worksheet");
    rig.step(700);
    let (bookmark, at_bookmark) = (rig.bookmark("<b>Here</b>"), rig.hash());
    rig.host(hawk());
    rig.step(40_000);
    let (file, runs) = (rig.recording(), rig.runs());
    rig.open_recording(&file);
    assert_eq!((rig.runs()[0].first_tick, rig.runs()[0].last_tick), (runs[0].first_tick, runs[0].last_tick));
    let timeline = rig.timeline(None);
    assert_eq!((&timeline.bookmarks[0].name, &timeline.shared_bookmarks[..]), (&bookmark.name, &[1][..]));
    let replayed = rig.room.history.locate(&Destination::tick(40_000, None)).unwrap();
    assert!(replayed.last_tick - replayed.first_tick < 20_000, "{replayed:?}");
    for destination in [rig.before(0), Destination::bookmark(1)] {
        rig.rewind(&destination);
        assert_eq!(rig.hash(), at_bookmark);
    }
}

#[test]
fn a_recording_with_notes_that_no_room_would_write_is_refused() {
    let mut rig = Rig::new("worksheet");
    rig.host(hawk());
    let Recording { records } = Recording::read(&rig.recording()).unwrap();
    let at = records.len() - 2;
    for (right, wrong) in [(r#""color":null"#, r#""color":"url(x)""#), (r#""record":1"#, r#""record":0"#)] {
        let mut records = records.clone();
        records[at].0 = String::from_utf8_lossy(&records[at].0).replace(right, wrong).into();
        assert!(RunStart::recorded(Recording { records }).err().unwrap().to_string().contains("notes are damaged"));
    }
}

#[test]
fn the_spotlight_ends_with_its_boid_and_with_its_run() {
    let mut rig = Rig::new("worksheet");
    let spotlight = |rig: &Rig| rig.status().spotlight;
    let visitor = Command::Spawn {
        species: "predator".into(),
        x: None,
        y: None,
        count: None,
        visit: Some(5),
        traits: None,
        variables: None,
    };
    let id = rig.host(visitor).ids.pop();
    rig.host(RoomCommand::Spotlight { id });
    rig.step(4);
    assert_eq!(spotlight(&rig), id);
    rig.step(1);
    assert_eq!(spotlight(&rig), None);
    rig.host(RoomCommand::Spotlight { id: Some(100) });
    rig.rewind(&Destination::tick(1, None));
    assert_eq!(spotlight(&rig), None);
}

#[test]
fn a_scheduled_pause_ends_a_step_unless_that_has_just_arrived() {
    let mut rig = Rig::new("worksheet");
    for tick in [10, 30] {
        rig.host(batch([RoomCommand::Pause {}], Some(tick)));
    }
    let refusal = rig.send(&Actor::Host, RoomCommand::Step { ticks: Some(100) }).unwrap_err();
    assert_eq!((refusal.status, rig.room.tick()), (409, 10));
    assert_eq!(rig.host(RoomCommand::Step { ticks: Some(20) }).tick, 30);
}

#[test]
fn scheduling_writes_each_batch_once_and_a_batch_may_build_on_an_earlier_one() {
    let mut rig = Rig::new("worksheet");
    let at = |tick, command| batch([command], Some(tick));
    rig.host(at(1, Command::AddFood { x: None, y: None, amount: None }));
    (2..2_000).for_each(|tick| _ = rig.host(at(tick, food(1))));
    assert_eq!(rig.send(&Actor::Host, at(5, food(2))).unwrap_err().status, 404);
    rig.restart();
    assert_eq!(rig.scheduled().len(), 1_999);
    rig.step(2_000);
    assert!(rig.scheduled().is_empty() && rig.room.notice.is_none());
    assert!(rig.bytes_written < 2 << 20, "{}", rig.bytes_written);
}

#[test]
fn a_crash_sets_the_clock_back_by_a_second_at_most() {
    let mut rig = Rig::new("meadow");
    rig.host(RoomCommand::Resume {});
    (0..200).for_each(|_| rig.turn(PERIOD));
    let reached = rig.room.tick();
    rig.restart();
    assert!(reached >= 200 && (reached - 61..reached).contains(&rig.room.tick()), "{}", rig.room.tick());
    let mut world = World::new(rig.room.world().scenario().clone(), 1);
    world.advance(rig.room.tick());
    assert_eq!(rig.hash(), world.hash());
}

#[test]
fn a_retry_after_a_crash_gets_the_first_answer_and_a_step_only_finishes() {
    let mut rig = Rig::new("worksheet");
    let first = rig.submit(&Actor::Host, hawk(), Some("a")).take().unwrap();
    rig.tick_time = PERIOD;
    let step = RoomCommand::Step { ticks: Some(100) };
    rig.submit(&Actor::Host, step.clone(), Some("b"));
    (0..80).for_each(|_| rig.turn(PERIOD));
    rig.restart();
    assert!((1..100).contains(&rig.room.tick()));
    assert_eq!((rig.submit(&Actor::Host, hawk(), Some("a")).take().unwrap(), rig.boids()), (first, 102));
    for _ in 0..2 {
        let answer = rig.submit(&Actor::Host, step.clone(), Some("b"));
        assert_eq!((rig.wait(&answer).unwrap().tick, rig.room.tick()), (100, 100));
    }
}

#[test]
fn data_of_an_unknown_engine_resumes_with_its_commands_and_says_that_ticks_may_differ() {
    let mut rig = Rig::new("meadow");
    rig.step(1);
    rig.host(hawk());
    let other = |text: &[u8]| {
        let at = text.windows(10).position(|it| it == format!("\"engine\":{}", flockd_sim::ENGINE).as_bytes());
        at.map_or(text.into(), |at| [&text[..at + 9], b"9", &text[at + 10..]].concat())
    };
    rig.disk.records.values_mut().for_each(|record| record.0 = other(&record.0));
    rig.disk.slots.values_mut().for_each(|json| *json = String::from_utf8(other(json.as_bytes())).unwrap());
    rig.restart();
    assert_eq!((rig.room.tick(), rig.boids()), (1, 402));
    assert!(rig.room.notice.as_ref().unwrap().to_string().contains("may differ"));
    assert_eq!(rig.room.history.open_segment().engine, flockd_sim::ENGINE);
}

#[test]
fn a_scenario_brings_its_own_speed_and_takes_it_away_again() {
    let slow =
        json!({ "speed": 0.25, "world": { "width": 9, "height": 9 }, "species": { "snails": { "max_speed": 1 } } });
    let load = |scenario: Value| RoomCommand::Load { scenario, seed: None };
    let mut rig = Rig::new(slow.clone());
    let mut speeds = vec![rig.status().speed];
    let commands = [
        RoomCommand::SetSpeed { speed: 2.0 },
        RoomCommand::Reset { seed: None, restore: false },
        RoomCommand::Reset { seed: None, restore: true },
        load("classic".into()),
        RoomCommand::SetSpeed { speed: 4.0 },
        load("meadow".into()),
        load(slow),
    ];
    for command in commands {
        rig.host(command);
        speeds.push(rig.status().speed);
    }
    assert_eq!(speeds, [0.25, 2.0, 2.0, 0.25, 1.0, 4.0, 4.0, 0.25]);
    rig.rewind(&Destination::tick(0, Some(4)));
    assert_eq!(rig.status().speed, 1.0);
}

#[test]
fn the_end_of_a_run_that_the_host_changed_outlasts_a_history_with_no_room() {
    let mut rig = Rig::new("worksheet");
    rig.host(Command::set("species.prey.max_speed", 4));
    rig.step(4_000);
    let end = rig.hash();
    rig.host(RoomCommand::Load { scenario: "worksheet".into(), seed: None });
    rig.step(10);
    rig.host(RoomCommand::Load { scenario: "classic".into(), seed: None });
    let mut cramped = environment(library(), rig.now);
    cramped.defaults.history_bytes = 1;
    rig.room = rig.disk.open(cramped);
    rig.save();
    rig.run_jobs();
    rig.step(2_000);
    rig.restart();
    assert_eq!(Vec::from_iter(rig.runs().iter().map(|run| run.run)), [1, 3]);
    rig.rewind(&Destination::tick(4_000, Some(1)));
    assert_eq!(rig.hash(), end);
}

#[test]
fn an_opened_recording_has_its_charts() {
    let mut rig = Rig::new("wolves");
    rig.step(900);
    rig.run_jobs();
    let populations = |rig: &mut Rig| {
        Vec::from_iter(rig.charts().history.iter().map(|it| (it.tick, it.species["sheep"].get("population"))))
    };
    let mut other = Rig::new("meadow");
    other.open_recording(&rig.recording());
    other.restart();
    assert!(populations(&mut rig).len() > 50);
    assert_eq!(populations(&mut other)[..50], populations(&mut rig)[..50]);
}

#[test]
fn a_rewound_run_shares_the_past_and_has_a_future_of_its_own() {
    let mut rig = Rig::new("worksheet");
    rig.step(700);
    rig.host(hawk());
    rig.step(1_100);
    rig.host(Command::set("species.prey.max_speed", 4));
    let first_end = rig.hash();
    rig.rewind(&Destination::tick(1_000, None));
    assert_eq!(rig.room.world().scenario().species["prey"].max_speed, 3.0);
    rig.host(Command::RemoveBoid { id: 101 });
    rig.step(1_500);

    let Timeline { run, events, .. } = rig.timeline(None);
    assert_eq!(
        (run.from.map(|from| (from.run, from.tick)), run.first_tick, run.last_tick),
        (Some((1, 1_000)), 0, 2_500)
    );
    assert_eq!(
        Vec::from_iter(events.iter().map(|it| (it.tick, &it.kind[..]))),
        [(700, "spawn"), (1_000, "remove_boid")]
    );
    assert!(rig.charts().history.iter().map(|sample| sample.tick).eq((0..2_500).step_by(15)));
    Replay::new(Recording::read(&rig.recording()).unwrap().records).unwrap().play_to(2_500).unwrap();
    rig.rewind(&Destination::tick(1_800, Some(1)));
    assert_eq!(rig.hash(), first_end);
}

#[test]
fn retention_takes_old_runs_but_never_a_bookmark() {
    let mut rig = Rig::new("worksheet");
    rig.step(40);
    let (marked, hash) = (rig.bookmark("keep"), rig.hash());
    for _ in 0..420 {
        rig.host(RoomCommand::Reset { seed: None, restore: false });
    }
    let runs = rig.runs();
    assert_eq!((runs.len(), runs[0].run, runs[1].run), (401, 1, 22));
    rig.rewind(&Destination::tick(40, Some(1)));
    assert_eq!(rig.hash(), hash);
    rig.as_host::<Applied>(Change::RemoveBookmark(marked.id));
    let refusal = rig.ask::<Applied>(&Actor::Host, Change::Rewind(Destination::tick(40, Some(1)))).unwrap_err();
    assert_eq!(refusal.code, "not_found");
}

#[test]
fn a_reset_keeps_the_changes_unless_told_to_restore() {
    let mut rig = Rig::new("meadow");
    let fresh = rig.hash();
    let notes = rig.host(Command::set("species.prey.start_radius", 50)).notes;
    assert!(notes[0].contains("reset to see it"), "{notes:?}");
    rig.step(5);
    rig.host(RoomCommand::Reset { seed: None, restore: false });
    assert!(rig.room.world().state().boids[1..].iter().all(|boid| (boid.x - 800.0).hypot(boid.y - 450.0) <= 50.01));
    rig.host(RoomCommand::Reset { seed: None, restore: true });
    assert_eq!(rig.hash(), fresh);
}

#[test]
fn scheduled_commands_apply_at_their_tick() {
    let mut rig = Rig::new("meadow");
    let mut world = World::clone(&rig.room.world());
    let (add, nudge) = (Command::AddFood { x: None, y: None, amount: None }, food(2));
    let at = |tick, command: &Command| batch([command.clone()], Some(tick));
    assert!(rig.refusal(&Actor::Host, at(30, &nudge)).contains("no food 2"));
    rig.host(at(20, &add));
    rig.host(at(30, &nudge));
    let canceled = rig.host(at(25, &Command::RemoveFood { id: 0 })).scheduled.unwrap();
    assert_eq!(Vec::from_iter(rig.scheduled().iter().map(|it| it.at_tick)), [20, 25, 30]);
    rig.as_host::<Applied>(Change::CancelScheduled(canceled));
    rig.step(40);
    for (ticks, command) in [(20, &add), (10, &nudge)] {
        world.advance(ticks);
        world.apply(command).unwrap();
    }
    world.advance(10);
    assert_eq!(rig.hash(), world.hash());
    assert!(rig.refusal(&Actor::Host, at(39, &add)).contains("past"));
}
