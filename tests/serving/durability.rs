use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use flockd_client::{Client, Command};
use flockd_protocol::Scenario;
use flockd_protocol::api::{Batch, NewBookmark, NewRoom};
use flockd_protocol::state::State;
use flockd_sim::World;
use flockd_sim::recording::{Player, Recording};
use rand::{Rng, SeedableRng};
use serde_json::json;

use super::{KEY, Server, at_home, code_of, eventually};
use crate::folder::Folder;

fn start(folder: &Arc<Folder>, arguments: &str) -> Server {
    Server::start_in(folder, &format!("serve {arguments} --data data --port 0 --key {KEY}"))
}

#[tokio::test]
async fn everything_comes_back_after_a_kill() {
    let folder = Arc::new(Folder::new());
    let link =
        |folder: &Folder| String::from_utf8(at_home(folder, "host --data data").output().unwrap().stdout).unwrap();
    let server = Server::start_in(&folder, "serve worksheet --paused --data data --port 0");
    let first_link = link(&folder);
    let client = Client::new(first_link.trim()).unwrap();
    let (room, token) = (client.room("main"), server.as_guest("POST join", "").await.ok());
    client.create_room(&NewRoom { name: "group".into(), paused: true, ..NewRoom::default() }).await.unwrap();
    room.step(2_000).await.unwrap();
    let policy = serde_json::from_value(json!({ "predator_quota": 3 })).unwrap();
    let commands = vec![
        Command::set("species.prey.sight", 77),
        Command::SetPolicy { policy },
        Command::RemoveParticipant { id: 1 },
    ];
    room.send(Batch { commands, at_tick: None }).await.unwrap();
    room.add_bookmark(&NewBookmark { name: "here".into(), ..NewBookmark::default() }).await.unwrap();
    room.send(Batch { commands: vec![Command::Pause {}], at_tick: Some(5_000) }).await.unwrap();
    let all = async |client: &Client| {
        let room = client.room("main");
        let lists = (room.roster().await.unwrap(), room.scheduled().await.unwrap(), room.runs().await.unwrap());
        (
            client.rooms().await.unwrap(),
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
    server.host().rewind(30, Some(1)).await.unwrap();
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
        Player::new(recording.records).unwrap().play_to(state.tick).unwrap();

        room.send(Command::Resume {}).await.unwrap();
        // One command at least, however few the disk lets through before the kill.
        let first = Command::MoveFood { id: 1, x: (round % 900) as f64, y: 1.0 };
        acknowledged.push((room.send(first.clone()).await.unwrap().tick, json!(first)));
        let (delay, quiet) = (Duration::from_millis(chance.random_range(20..1_500)), round % 4 == 3);
        let killer = tokio::spawn(async move { (tokio::time::sleep(delay).await, drop(server)) });
        while let Ok(summary) = room.summary().await {
            seen = summary.tick;
            let [x, y] = [0; 2].map(|_| chance.random_range(0.0..900.0));
            let command = match chance.random_range(0..40) {
                _ if quiet => continue,
                0 => Command::set("species.prey.sight", x / 10.0),
                1 => Command::Spawn { species: "predator".into(), x: None, y: None, count: None, visit: Some(60) },
                _ => Command::MoveFood { id: 0, x, y },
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
    let statements = [
        ("PRAGMA user_version = 99", "a newer flockd"),
        ("PRAGMA application_id = 7", "not flockd's"),
        ("UPDATE slots SET body = '1' || body WHERE name = 'clock'", "checksum"),
        ("DELETE FROM records", "records are missing"),
    ];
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
async fn a_second_server_on_the_default_folder_runs_unsaved_and_says_so() {
    let folder = Arc::new(Folder::new());
    let (first, second) = (Server::start_in(&folder, "--port 0"), Server::start_in(&folder, "--port 0"));
    assert!(second.banner.contains("running unsaved"), "{}", second.banner);
    assert_eq!(
        [first.guest().client().info().await.unwrap().saved, second.guest().client().info().await.unwrap().saved],
        [true, false]
    );
}

#[tokio::test]
async fn when_writes_fail_changes_are_refused_and_what_was_acknowledged_is_kept() {
    let folder = Arc::new(Folder::new());
    let line = format!("serve worksheet --paused --data data --port 0 --key {KEY}");
    let server = Server::start_after(&folder, "trap '' XFSZ; ulimit -f 1000", &line);
    let (room, mut kept) = (server.host(), 101);
    while room.send(Command::spawn("prey", 1.0, 1.0)).await.is_ok() {
        kept += 1;
    }
    let before = room.state().await.unwrap();
    assert_eq!(code_of(room.send(Command::spawn("prey", 1.0, 1.0)).await), "not_saved");
    assert_eq!(room.state().await.unwrap(), before);
    assert!(room.summary().await.unwrap().status.notice.unwrap().contains("--no-save"));
    eventually("it is logged", async || folder.text("server.log").contains("cannot save")).await;
    drop(server);
    assert_eq!(start(&folder, "").host().summary().await.unwrap().boids, kept);
}

/// What format 1 stored: `worksheet` with commands, a participant, a policy, a bookmark, a rewind and a fork.
#[tokio::test]
async fn the_fixtures_of_format_1_open_whole() {
    let folder = Arc::new(Folder::new());
    fs::create_dir(folder.path("data")).unwrap();
    folder.write("data/flockd.db", include_bytes!("../fixtures/format-1/flockd.db"));
    folder.write("lesson.flock", include_bytes!("../fixtures/format-1/lesson.flock"));
    let expected: State = serde_json::from_str(include_str!("../fixtures/format-1/state.json")).unwrap();

    let server = start(&folder, "");
    let (room, summary) = (server.host(), server.host().summary().await.unwrap());
    assert_eq!(room.state().await.unwrap(), expected);
    assert_eq!(
        (summary.status.run, summary.status.policy.predator_quota, room.roster().await.unwrap().len()),
        (2, 3, 1)
    );
    assert_eq!(
        (room.scheduled().await.unwrap()[0].at_tick, room.scenario().await.unwrap().species["prey"].max_speed),
        (9_000, 4.0)
    );
    let timeline = room.timeline(None).await.unwrap();
    assert_eq!((&timeline.bookmarks[0].name[..], timeline.events.len()), ("Before the hawk", 3));
    assert_eq!(room.client().room("what-if").summary().await.unwrap().tick, 2_000);
    room.rewind(2_100, Some(1)).await.unwrap();
    assert_eq!(room.summary().await.unwrap().status.guest_predators, 1);

    folder.output("replay lesson.flock --state end.json");
    assert_eq!(serde_json::from_str::<State>(&folder.text("end.json")).unwrap(), expected);
}
