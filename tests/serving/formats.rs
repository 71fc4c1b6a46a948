//! What each format version stored opens whole, and what was recorded replays bit for bit.

use std::fs;
use std::sync::Arc;

use flockd_protocol::api::Destination;
use flockd_protocol::state::State;
use flockd_sim::recording::{Recording, Replay};

use super::durability::start;
use super::{KEY, Server};
use crate::folder::Folder;

fn serve(database: &[u8]) -> Server {
    serve_as("", database)
}

fn serve_as(arguments: &str, database: &[u8]) -> Server {
    let folder = Arc::new(Folder::new());
    fs::create_dir(folder.path("data")).unwrap();
    folder.write("data/flockd.db", database);
    start(&folder, arguments)
}

/// A later engine must play these by the arithmetic that made them, or this fails.
#[test]
fn released_recordings_replay_with_every_hash_compared() {
    let recordings: [(&[u8], _); 7] = [
        (include_bytes!("../fixtures/format-1/lesson.flock"), None),
        // Every kind of command, among obstacles that overlap.
        (include_bytes!("../fixtures/format-1/commands.flock"), Some(0x0213_26cd_ad9a_f87a)),
        // With notes.
        (include_bytes!("../fixtures/format-2/lesson.flock"), Some(0x3e39_bea6_9367_34e1)),
        // Checkpoints of format 2 and engine 2: life, grass, a formula, `nearest`, a wall, a seam, players and a round.
        (include_bytes!("../fixtures/format-2/game.flock"), Some(0x66a4_e20a_ca74_7f27)),
        // Checkpoints of format 3 and engine 3, with charts, an added obstacle and a player who has left.
        (include_bytes!("../fixtures/format-3/hawks.flock"), Some(0x3709_f023_606d_efe7)),
        // Checkpoints with tagged sections. The first has every section but that of fields.
        (include_bytes!("../fixtures/format-3/sections.flock"), Some(0x3c24_2a2b_88f2_e3f1)),
        // Fields, with paint, a word and a wall.
        (include_bytes!("../fixtures/format-3/fields.flock"), Some(0xf892_7080_1ef7_faf1)),
    ];
    for (file, hash) in recordings {
        let mut player = Replay::new(Recording::read(file).unwrap().records).unwrap();
        player.play_to(player.last_tick()).unwrap();
        assert!(player.checked() > 0 && player.other_engine().is_none());
        assert!(hash.is_none_or(|hash| hash == player.world().hash()));
    }
}

/// What format 1 stored: `worksheet` with commands, a participant, a policy, a bookmark, a rewind and a fork.
#[tokio::test]
async fn a_folder_of_format_1_opens_whole_and_again_once_it_is_upgraded() {
    let expected: State = serde_json::from_str(include_str!("../fixtures/format-1/state.json")).unwrap();
    let server = serve(include_bytes!("../fixtures/format-1/flockd.db"));
    assert_holds_the_lesson(&server, &expected).await;
    let folder = server.folder.clone();
    server.interrupt();
    let server = start(&folder, "");
    assert_holds_the_lesson(&server, &expected).await;
    server.host().rewind(&Destination::tick(2_100, Some(1))).await.unwrap();
    assert_eq!(server.host().summary().await.unwrap().status.guest_predators, 1);

    folder.write("lesson.flock", include_bytes!("../fixtures/format-1/lesson.flock"));
    folder.output("replay lesson.flock --state end.json");
    assert_eq!(serde_json::from_str::<State>(&folder.text("end.json")).unwrap(), expected);
}

async fn assert_holds_the_lesson(server: &Server, expected: &State) {
    let room = server.host();
    assert_eq!(&room.state().await.unwrap(), expected);
    let status = room.summary().await.unwrap().status;
    assert_eq!((status.run, status.policy.predator_quota, room.roster().await.unwrap().len()), (2, 3, 1));
    assert_eq!(room.scheduled().await.unwrap()[0].at_tick, 9_000);
    assert_eq!(room.scenario().await.unwrap().species["prey"].max_speed, 4.0);
    let timeline = room.timeline(None).await.unwrap();
    assert_eq!(
        (&timeline.bookmarks[0].name[..], timeline.events.len(), timeline.run.first_tick),
        ("Before the hawk", 3, 0)
    );
    assert_eq!(room.client().room("what-if").summary().await.unwrap().tick, 2_000);
}

/// Format 1 cut a run short when a recording was opened after it. This one has 700 ticks and a bookmark at 300.
#[tokio::test]
async fn a_run_that_a_recording_damaged_is_repaired() {
    let server = serve(include_bytes!("../fixtures/format-1/after-a-recording.db"));
    let room = server.host();
    let (end, run) = (room.state().await.unwrap(), room.runs().await.unwrap().remove(0));
    assert_eq!((run.first_tick, run.last_tick), (0, 700));
    assert_eq!(room.rewind(&Destination::bookmark(1)).await.unwrap().tick, 300);
    room.rewind(&Destination::tick(700, Some(1))).await.unwrap();
    let mut player = Replay::new(Recording::read(&room.recording().await.unwrap()).unwrap().records).unwrap();
    assert_eq!(player.world().tick(), 0);
    player.play_to(700).unwrap();
    assert_eq!(player.world().state(), end);
}

/// What format 2 stores: a lesson like that of format 1, with charts, events that name records, and a retry's key.
#[tokio::test]
async fn a_folder_of_format_2_opens_whole() {
    let server = serve(include_bytes!("../fixtures/format-2/flockd.db"));
    let room = server.host();
    assert_eq!(room.state().await.unwrap().hash, "3e39bea6936734e1");
    assert_eq!((room.roster().await.unwrap().len(), room.scheduled().await.unwrap()[0].at_tick), (1, 9_000));
    assert!(room.metrics(None).await.unwrap().history.iter().map(|sample| sample.tick).eq((0..=90).step_by(15)));
    let fork = room.client().room("what if").summary().await.unwrap().status;
    assert_eq!((fork.seed, fork.policy.predator_quota, fork.forked_from.unwrap().tick), (2, 3, 90));
    let bearer = format!("Bearer {KEY}");
    let headers = [("authorization", &bearer[..]), ("idempotency-key", "hawk")];
    assert_eq!(server.ask("POST species/predator/boids", &headers, r#"{"x": 9, "y": 9}"#).await.ok()["tick"], 45);

    for opens_recording in [false, true] {
        if opens_recording {
            room.open_recording(include_bytes!("../fixtures/format-2/lesson.flock")).await.unwrap();
        }
        let timeline = room.timeline(None).await.unwrap();
        assert_eq!(timeline.bookmarks.len(), 1);
        room.rewind(&Destination::bookmark(timeline.bookmarks[0].id)).await.unwrap();
        let at_bookmark = room.state().await.unwrap();
        room.rewind(&Destination::before(timeline.events[1].record.unwrap())).await.unwrap();
        assert_eq!((at_bookmark.tick, at_bookmark.boids.len()), (45, 101));
        assert_eq!(room.state().await.unwrap(), at_bookmark);
    }
}

/// Each has a short run of `hawks` that the host changed, and then a round of three players, of whom one has left.
#[tokio::test]
async fn a_game_of_formats_2_and_3_goes_on_under_the_command_that_began_it() {
    let folders: [(&[u8], _); 2] = [
        (include_bytes!("../fixtures/format-2/hawks.db"), "3f8af52fbd971a18"),
        (include_bytes!("../fixtures/format-3/hawks.db"), "3709f023606defe7"),
    ];
    for (database, hash) in folders {
        let server = serve_as("hawks --seed 1 --paused", database);
        let room = server.host();
        assert_eq!((&*room.state().await.unwrap().hash, room.runs().await.unwrap().len()), (hash, 2));
        assert_eq!(server.as_guest("POST join", "").await.ok()["id"], 4);
        room.step(30).await.unwrap();
        room.rewind(&Destination::bookmark(1)).await.unwrap();
        let scores = server.as_guest("GET scores", "").await.ok()["scores"].take();
        let names = Vec::from_iter(scores.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()));
        assert!(names.len() == 3 && names.iter().all(|name| !name.starts_with("Player")), "{names:?}");
        room.rewind(&Destination::tick(20, Some(1))).await.unwrap();
        assert_eq!(room.summary().await.unwrap().boids, 40);
    }
}
