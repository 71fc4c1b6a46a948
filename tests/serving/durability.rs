use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use flockd_client::{Client, Command, Room};
use flockd_protocol::RoomCommand;
use flockd_protocol::api::{Batch, Destination, NewBookmark, NewRoom};
use flockd_scenario::Scenario;
use flockd_sim::World;
use flockd_sim::recording::{Recording, Replay};
use rand::{Rng, SeedableRng};
use serde_json::json;

use super::{KEY, Server, at_home, batch, code_of, eventually};
use crate::folder::Folder;

pub(super) fn start(folder: &Arc<Folder>, arguments: &str) -> Server {
    Server::start_in(folder, &format!("serve {arguments} --data data --port 0 --key {KEY}"))
}

#[tokio::test]
async fn everything_comes_back_after_a_kill() {
    let folder = Arc::new(Folder::new());
    let link =
        |folder: &Folder| String::from_utf8(at_home(folder, "host --data data").output().unwrap().stdout).unwrap();
    let server = Server::start_in(&folder, "serve worksheet --paused --seed 1 --data data --port 0");
    let first_link = link(&folder);
    let client = Client::new(first_link.trim()).unwrap();
    let (room, token) = (client.room("main"), server.as_guest("POST join", "").await.ok());
    client.create_room(&NewRoom { name: "group".into(), paused: true, ..NewRoom::default() }).await.unwrap();
    room.step(2_000).await.unwrap();
    let policy = serde_json::from_value(json!({ "predator_quota": 3 })).unwrap();
    let commands = vec![
        Command::set("species.prey.sight", 77).into(),
        RoomCommand::SetPolicy { policy }.into(),
        RoomCommand::RemoveParticipant { id: 1 }.into(),
    ];
    room.send(Batch { commands, at_tick: None, drag: None }).await.unwrap();
    room.add_bookmark(&NewBookmark { name: "here".into(), ..NewBookmark::default() }).await.unwrap();
    room.send(batch([RoomCommand::Pause {}], Some(5_000))).await.unwrap();
    let all = async |client: &Client| {
        let room = client.room("main");
        let lists = (room.roster().await.unwrap(), room.scheduled().await.unwrap(), room.runs().await.unwrap());
        // The steps of undo are saved with the clock, up to a second after their changes.
        let mut rooms = client.rooms().await.unwrap();
        rooms.iter_mut().for_each(|room| room.status.undo = None);
        (
            rooms,
            room.state().await.unwrap(),
            room.scenario().await.unwrap(),
            room.timeline(None).await.unwrap().bookmarks,
            lists,
        )
    };
    let before = all(&client).await;
    drop(server);

    let server = Server::start_in(&folder, "--data data --port 0");
    assert!(server.banner.contains("Resumed run 1 at tick 2000"), "{}", server.banner);
    assert_eq!(link(&folder).split('#').nth(1), first_link.split('#').nth(1));
    assert_eq!(all(&Client::new(link(&folder).trim()).unwrap()).await, before);
    let bearer = format!("Bearer {}", token["token"].as_str().unwrap());
    assert_eq!(server.ask("POST join", &[("authorization", &bearer)], "").await.ok(), token);
    let stored = ["flockd.db", "flockd.db-wal"]
        .map(|name| String::from_utf8_lossy(&folder.bytes(&format!("data/{name}"))).into_owned())
        .concat();
    assert!(
        stored.contains(token["name"].as_str().unwrap())
            && !stored.contains("127.0.0.1")
            && !stored.contains(&bearer[7..])
    );
}

#[tokio::test]
async fn the_same_command_line_resumes_and_another_starts_a_new_run() {
    let folder = Arc::new(Folder::new());
    let lines = [
        ("worksheet", 1, ""),
        ("worksheet", 1, "Resumed"),
        ("", 1, "Resumed"),
        ("worksheet --fresh", 2, "new run"),
        ("worksheet --seed 5", 3, "new run"),
        ("worksheet --seed 5 --set species.prey.count=9", 4, "new run"),
        ("worksheet --seed 5 --set species.prey.count=9", 4, "Resumed"),
        ("vicsek", 5, "new run"),
    ];
    for (arguments, run, words) in lines {
        let server = start(&folder, &format!("{arguments} --paused"));
        assert!(server.banner.contains(words), "{arguments}: {}", server.banner);
        assert_eq!(server.host().step(10).await.unwrap().run, run, "{arguments}");
        assert!(server.interrupt().success());
    }
    let server = start(&folder, "");
    server.host().rewind(&Destination::tick(30, Some(1))).await.unwrap();
    assert_eq!(server.host().summary().await.unwrap().status.scenario_name, "worksheet");
}

/// `FLOCKD_KILLS=100` makes it a long test.
#[tokio::test(flavor = "multi_thread")]
async fn no_acknowledged_command_is_lost_to_a_kill_at_a_random_moment() {
    let (folder, mut chance) = (Arc::new(Folder::new()), rand::rngs::StdRng::seed_from_u64(1));
    let (mut acknowledged, mut seen, mut setback) = (Vec::new(), 0, 0);
    let rounds = std::env::var("FLOCKD_KILLS").map_or(4, |text| text.parse().unwrap());
    for round in 0..=rounds {
        let server = start(&folder, "meadow --seed 1 --paused");
        let (room, state) = (server.host(), server.host().state().await.unwrap());
        setback = setback.max(seen - state.tick.min(seen));
        let recording = Recording::read(&room.recording().await.unwrap()).unwrap();
        let heads =
            recording.records.iter().filter_map(|record| serde_json::from_slice::<serde_json::Value>(&record.0).ok());
        let logged: Vec<_> = heads
            .filter(|head| head["commands"].is_array())
            .map(|head| (head["tick"].as_u64().unwrap(), head["commands"][0].clone()))
            .collect();
        let mut rest = logged.iter();
        assert!(acknowledged.iter().all(|wanted| rest.any(|found| found == wanted)), "round {round} lost a command");
        let mut world = World::new(Scenario::built_in("meadow").unwrap(), 1);
        for (tick, command) in &logged {
            world.advance(tick - world.tick());
            world.apply(&serde_json::from_value(command.clone()).unwrap()).unwrap();
        }
        world.advance(state.tick - world.tick());
        assert_eq!(world.state(), state, "round {round}");
        Replay::new(recording.records).unwrap().play_to(state.tick).unwrap();

        room.send(RoomCommand::Resume {}).await.unwrap();
        // One command at least, however few the disk lets through before the kill.
        let first = Command::PlaceFood { id: 1, x: (round % 900) as f64, y: 1.0 };
        acknowledged.push((room.send(first.clone()).await.unwrap().tick, json!(first)));
        let (delay, quiet) = (Duration::from_millis(chance.random_range(20..1_500)), round % 4 == 3);
        let killer = tokio::spawn(async move { (tokio::time::sleep(delay).await, drop(server)) });
        while let Ok(summary) = room.summary().await {
            seen = summary.tick;
            let [x, y] = [0; 2].map(|_| chance.random_range(0.0..900.0));
            let command = match chance.random_range(0..40) {
                _ if quiet => continue,
                0 => Command::set("species.prey.sight", x / 10.0),
                1 => Command::Spawn {
                    species: "predator".into(),
                    x: None,
                    y: None,
                    count: None,
                    visit: Some(60),
                    traits: None,
                    variables: None,
                },
                _ => Command::PlaceFood { id: 0, x, y },
            };
            acknowledged.extend(room.send(command.clone()).await.map(|applied| (applied.tick, json!(command))));
        }
        killer.await.unwrap();
    }
    println!(
        "{rounds} kills, {} commands acknowledged, none lost; the clock went back {setback} ticks at most",
        acknowledged.len()
    );
}

#[tokio::test]
async fn a_folder_that_cannot_be_used_is_named_and_left_alone() {
    let folder = Arc::new(Folder::new());
    let server = Server::start_in(&folder, "serve --data data --port 0");
    let refused = |words: &str| {
        let before = folder.bytes("data/flockd.db");
        let mut process = at_home(&folder, "serve --data data --port 0")
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // One that starts after all prints its banner, and must not be waited for.
        if process.stdout.take().unwrap().read(&mut [0]).unwrap() > 0 {
            process.kill().unwrap();
        }
        let output = process.wait_with_output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(words),
            "{words}: {output:?}"
        );
        assert!(folder.bytes("data/flockd.db") == before, "{words}: the database was changed");
    };
    refused("another flockd is using it");
    server.interrupt();
    let (good, database) = (folder.bytes("data/flockd.db"), folder.path("data/flockd.db"));
    let statements = [("PRAGMA user_version = 99", "a newer flockd"), ("PRAGMA application_id = 7", "not flockd's")];
    for (statement, words) in statements {
        rusqlite::Connection::open(&database).unwrap().execute_batch(statement).unwrap();
        refused(words);
        fs::write(&database, &good).unwrap();
    }
    for bytes in [&good[..good.len() / 2], b"my holiday photos, all of them", b""] {
        fs::write(&database, bytes).unwrap();
        refused("damaged");
    }
    rusqlite::Connection::open(&database).unwrap().execute_batch("PRAGMA journal_mode = WAL").unwrap();
    refused("missing or empty");
    fs::write(&database, &good).unwrap();
    fs::set_permissions(folder.path("data"), PermissionsExt::from_mode(0o555)).unwrap();
    refused("read-only");
    fs::set_permissions(folder.path("data"), PermissionsExt::from_mode(0o755)).unwrap();
    assert!(start(&folder, "").banner.contains("Resumed"));
}

#[tokio::test]
async fn a_second_server_on_the_default_folder_saves_beside_it_and_says_how_to_come_back() {
    let folder = Arc::new(Folder::new());
    let start = |more: &str| Server::start_in(&folder, &format!("--paused --port 0 --key {KEY} {more}"));
    let (first, second) = (start(""), start(""));
    second.host().step(7).await.unwrap();
    let way_back =
        |server: &Server| server.banner.lines().find_map(|it| Some(it.split_once(": flockd ")?.1.to_owned()));
    let flags = way_back(&second).unwrap();
    assert!(flags.ends_with("flockd-2\"") && way_back(&first).is_none(), "{}", second.banner);
    drop([first, second]);

    let first = start("");
    assert_eq!((way_back(&first), first.host().summary().await.unwrap().tick), (Some(flags.clone()), 0));
    for more in ["", &flags] {
        assert_eq!(start(more).host().summary().await.unwrap().tick, 7);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_log_that_cannot_be_written_costs_no_work() {
    let folder = Arc::new(Folder::new());
    let line = format!("serve worksheet --paused --seed 1 --data data --port 0 --key {KEY} --log debug");
    let server = Server::start_after(&folder, "exec 2>/dev/full", &line);
    // A database that is locked for longer than a write waits makes the room's writer log.
    let outsider = rusqlite::Connection::open(folder.path("data/flockd.db")).unwrap();
    outsider.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(server.host().step(3).await.unwrap().notes[0].contains("not saved yet"));
    outsider.execute_batch("COMMIT").unwrap();
    eventually("it saves again", async || server.host().step(331).await.is_ok()).await;
    let tick = server.host().summary().await.unwrap().tick;
    assert!(server.interrupt().success());
    assert_eq!(start(&folder, "").host().summary().await.unwrap().tick, tick);
}

#[tokio::test]
async fn a_damaged_room_is_named_and_stops_alone() {
    let statements = [
        ("UPDATE slots SET body = '1' || body WHERE room = 'main' AND name = 'clock'", "checksum"),
        ("DELETE FROM records WHERE room = 'main'", "records are missing"),
        // Only the replay in the background comes upon this one.
        ("UPDATE records SET crc = 0 WHERE room = 'main' AND seq = 1", "checksum"),
    ];
    for (statement, words) in statements {
        let folder = Arc::new(Folder::new());
        let room = start(&folder, "worksheet --paused");
        room.as_host("POST fork", json!({ "name": "sound" })).await.ok();
        for _ in 0..2 {
            room.host().send(Command::spawn("prey", 1.0, 1.0)).await.unwrap();
        }
        drop(room);
        rusqlite::Connection::open(folder.path("data/flockd.db")).unwrap().execute_batch(statement).unwrap();
        let server = start(&folder, "worksheet --paused");
        server.host().client().room("sound").step(1).await.unwrap();
        eventually("it has stopped", async || server.as_host("GET state", "").await.text.contains(words)).await;
        server.as_host("GET state", "").await.assert_refused(503, "The room `main` has stopped");
        assert!(server.host().client().rooms().await.unwrap()[0].status.notice.as_ref().unwrap().contains(words));
        assert!(folder.text("server.log").contains("`main`"));
        server.host().remove().await.unwrap();
        server.as_host("POST /api/v1/rooms", json!({ "name": "main" })).await.ok();
    }
}

#[tokio::test]
async fn on_a_full_disk_a_refused_change_changes_nothing_and_pause_and_the_recording_work() {
    let folder = Arc::new(Folder::new());
    let line = format!("serve worksheet --paused --seed 1 --data data --port 0 --key {KEY}");
    let server = Server::start_after(&folder, "trap '' XFSZ; ulimit -f 1000", &line);
    let spawn =
        async |room: &Room, nth: usize| room.send_once(&nth.to_string(), Command::spawn("prey", 1.0, 1.0)).await;
    let room = server.host();
    let mut added = 0;
    while spawn(&room, added).await.is_ok() {
        added += 1;
    }
    let before = room.state().await.unwrap();
    assert_eq!(before.boids.len(), 101 + added);
    // The room's own small writes may yet find some space.
    eventually("it says so", async || {
        assert_eq!(code_of(spawn(&room, added).await), "not_saved");
        room.summary().await.unwrap().status.notice.is_some_and(|notice| notice.contains("--no-save"))
    })
    .await;
    assert_eq!(room.state().await.unwrap(), before);
    assert!(folder.text("server.log").contains("cannot save"));

    room.send(RoomCommand::Resume {}).await.unwrap();
    eventually("the world runs on", async || room.summary().await.unwrap().tick > 10).await;
    assert!(room.send(RoomCommand::Pause {}).await.unwrap().notes[0].contains("not saved"));
    let mut player = Replay::new(Recording::read(&room.recording().await.unwrap()).unwrap().records).unwrap();
    player.play_to(player.last_tick()).unwrap();
    assert_eq!(player.world().state(), room.state().await.unwrap());
    drop(server);

    let server = start(&folder, "--paused");
    for nth in [0, added, added] {
        spawn(&server.host(), nth).await.unwrap();
    }
    assert_eq!(server.host().state().await.unwrap().boids.len(), 102 + added);
}

#[tokio::test]
async fn a_retry_after_a_restart_gets_the_first_answer() {
    let folder = Arc::new(Folder::new());
    let requests = [
        ("POST species/prey/boids", "{}"),
        ("POST step", r#"{"ticks": 9}"#),
        ("POST bookmarks", r#"{"name": "here"}"#),
        ("POST rewind", r#"{"tick": 4}"#),
        ("POST fork", "{}"),
        ("POST /api/v1/rooms", r#"{"name": "Group 1"}"#),
    ];
    let bearer = format!("Bearer {KEY}");
    let mut rounds = Vec::new();
    for _ in 0..2 {
        let (server, mut answers) = (start(&folder, "worksheet --paused"), Vec::new());
        for (request, body) in requests {
            let headers = [("authorization", &bearer[..]), ("idempotency-key", request)];
            answers.push(server.ask(request, &headers, body).await.ok());
        }
        let room = server.host();
        rounds.push((
            answers,
            room.state().await.unwrap(),
            room.runs().await.unwrap(),
            room.client().rooms().await.unwrap().len(),
        ));
    }
    assert_eq!(rounds[0], rounds[1]);
    let headers = [("authorization", &bearer[..]), ("idempotency-key", "POST step")];
    start(&folder, "").ask("POST pause", &headers, "").await.assert_refused(422, "key_reused");
}

#[tokio::test]
async fn a_hangup_stops_the_server_cleanly_unless_it_is_ignored() {
    let folder = Arc::new(Folder::new());
    let line = format!("serve --data data --port 0 --key {KEY}");
    let ignoring = Server::start_after(&folder, "trap '' HUP", &line);
    ignoring.signal("HUP");
    ignoring.host().step(300).await.unwrap();
    drop(ignoring);
    // The test itself may have been started with hangups ignored.
    let mut server = Server::start_after(&folder, r#"set -- --default-signal=HUP "$0" "$@"; exec env "$@""#, &line);
    let mut socket = server.socket("").await;
    server.signal("HUP");
    assert_eq!(socket.close_code().await, 1001);
    assert!(server.process.0.wait().unwrap().success());
}
