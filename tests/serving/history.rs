use flockd_client::{Command, Room};
use flockd_protocol::api::{Destination, NewBookmark, NewFork};
use flockd_protocol::state::State;
use flockd_sim::recording::{Recording, Replay};

use super::{KEY, Server, code_of, frame_where};

/// Plays across two checkpoints with commands on the way. Returns the state after the commands of some ticks.
async fn play(room: &Room) -> Vec<State> {
    let mut states = vec![room.state().await.unwrap()];
    for (ticks, command) in [
        (700, Command::spawn("predator", 9.0, 9.0)),
        (1_100, Command::set("species.prey.max_speed", 4)),
        (1, Command::MoveFood { id: 0, x: 5.0, y: 5.0 }),
        (2_000, Command::set("species.prey.count", 50)),
    ] {
        room.step(ticks).await.unwrap();
        room.send(command).await.unwrap();
        states.push(room.state().await.unwrap());
    }
    states
}

#[tokio::test]
async fn a_rewind_reaches_any_moment_and_keeps_the_future() {
    let server = Server::start("worksheet --paused");
    let (room, mut viewer) = (server.host(), server.guest().stream().await.unwrap());
    let states = play(&room).await;
    for (state, run) in states.iter().rev().chain(&states).zip(2..) {
        assert_eq!(room.rewind(&Destination::tick(state.tick, Some(1))).await.unwrap().run, run);
        assert_eq!(&room.state().await.unwrap(), state);
        frame_where(&mut viewer, |frame| (frame.run, frame.tick) == (run, state.tick)).await;
    }
    server.as_host("POST rewind", r#"{"tick": 9999}"#).await.assert_refused(409, "Give 0 to 3801");
    assert_eq!(code_of(room.rewind(&Destination::tick(0, Some(99))).await), "not_found");
}

#[tokio::test]
async fn a_fork_stays_identical_to_its_parent_until_changed_and_outlives_it() {
    let server = Server::start("worksheet --paused");
    let room = server.host();
    let states = play(&room).await;
    let early = room
        .fork(&NewFork { from: Destination::tick(700, None), name: Some("early".into()), ..NewFork::default() })
        .await
        .unwrap();
    let twin = room.fork(&NewFork::default()).await.unwrap();
    assert_eq!((twin.name(), early.state().await.unwrap()), ("main-2", states[1].clone()));
    for room in [&room, &twin] {
        room.step(300).await.unwrap();
    }
    assert_eq!(twin.state().await.unwrap(), room.state().await.unwrap());
    room.remove().await.unwrap();
    twin.rewind(&Destination::tick(states[4].tick, None)).await.unwrap();
    assert_eq!(twin.state().await.unwrap(), states[4]);
}

#[tokio::test]
async fn a_recording_opens_as_a_room_with_its_past() {
    let server = Server::start("worksheet --paused");
    let states = play(&server.host()).await;
    let recording = server.guest().recording().await.unwrap();
    // Most of it is the charts.
    assert!(recording.len() < 60_000, "{}", recording.len());
    server.folder.write("lesson.flock", &recording);
    let copy = Server::start_in(&server.folder, &format!("serve lesson.flock --paused --no-save --port 0 --key {KEY}"));
    assert_eq!(copy.host().state().await.unwrap(), states[4]);
    for state in &states {
        copy.host().rewind(&Destination::tick(state.tick, Some(1))).await.unwrap();
        assert_eq!(&copy.host().state().await.unwrap(), state);
    }
    server.folder.write("cut.flock", &recording[..recording.len() - 9]);
    server.folder.assert_ends("serve cut.flock --no-save --port 0", 2, "cut off or damaged");
}

#[tokio::test]
async fn a_bookmark_a_change_and_a_recording_lead_to_the_very_moment() {
    let server = Server::start("worksheet --paused");
    let room = server.host();
    let start = room.state().await.unwrap();
    let bookmark = room.add_bookmark(&NewBookmark { name: "Start".into(), ..Default::default() }).await.unwrap();
    room.send(Command::spawn("predator", 1.0, 1.0)).await.unwrap();
    room.step(30).await.unwrap();
    let fork = NewFork {
        name: Some(" Group 1 ".into()),
        from: Destination::bookmark(bookmark.id),
        seed: Some(5),
        paused: None,
    };
    let fork = room.fork(&fork).await.unwrap();
    assert_eq!((fork.name(), fork.summary().await.unwrap().status.seed), ("Group 1", 5));
    assert_eq!(fork.state().await.unwrap(), start);

    fork.open_recording(room.recording().await.unwrap()).await.unwrap();
    assert_eq!(fork.state().await.unwrap(), room.state().await.unwrap());
    let record = fork.timeline(None).await.unwrap().events[0].record.unwrap();
    fork.rewind(&Destination::before(record)).await.unwrap();
    assert_eq!(fork.state().await.unwrap(), start);

    server.as_host("POST rewind", "{}").await.assert_refused(400, "Give a `tick`, a `bookmark` or `before`");
    server.as_host("POST rewind", r#"{"tick": 1, "bookmark": 1}"#).await.assert_refused(400, "Give only one");
    server.as_host("POST fork", r#"{"bookmark": 9}"#).await.assert_refused(404, "no bookmark 9");
    server.as_host("POST fork", r#"{"bookmrk": 1}"#).await.assert_refused(400, "bookmark");
    server.as_host("POST rewind", r#"{"before": 99}"#).await.assert_refused(404, "number 99");
    server.as_host("PUT recording", "[world]").await.assert_refused(400, "does not begin as a recording does");
    assert_eq!(room.summary().await.unwrap().status.run, 1);
}

#[tokio::test]
async fn the_live_scenario_gives_back_what_the_host_built_under_its_name() {
    let server = Server::start("worksheet --paused");
    let room = server.host();
    room.send(Command::AddObstacle { x: 40.0, y: 50.0, radius: 9.0 }).await.unwrap();
    room.send(Command::AddFood { x: None, y: None, amount: None }).await.unwrap();
    let built = room.state().await.unwrap();
    assert_eq!((room.scenario().await.unwrap().food.len(), room.live_scenario().await.unwrap().food.len()), (2, 2));
    let file = server.as_guest("GET scenario?live=true&format=toml", "").await.text;
    server.as_host("PUT scenario?name=2026", file).await.ok();
    let loaded = room.state().await.unwrap();
    assert_eq!((loaded.food, loaded.obstacles), (built.food, built.obstacles));
    let timeline = room.timeline(None).await.unwrap();
    assert_eq!((&timeline.run.scenario_name[..], &timeline.events[0].what[..]), ("2026", "loaded 2026"));
}

#[tokio::test]
async fn a_checkpoint_is_the_present_with_its_added_forces_and_no_past() {
    let server = Server::start("worksheet --paused");
    let room = server.host();
    let push = || Command::AddForces { forces: vec![(3, 0.5, 0.0)] };
    assert_eq!(code_of(server.guest().send(push()).await), "host_only");
    room.step(40).await.unwrap();
    room.send(push()).await.unwrap();
    let checkpoint = Recording::read(&server.guest().checkpoint().await.unwrap()).unwrap();
    assert_eq!(checkpoint.records.len(), 1);
    let (mut world, _) = Replay::new(checkpoint.records).unwrap().finish();
    world.advance(2);
    room.step(2).await.unwrap();
    assert_eq!(world.state().boids, room.state().await.unwrap().boids);

    server.folder.write("run.flock", room.recording().await.unwrap());
    assert!(server.folder.output("replay run.flock").contains(&format!("{:016x}", world.hash())));
}
