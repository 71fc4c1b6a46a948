//! The data folder when other programs, or a lack of space, get in the way.

use std::fs;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use flockd_client::Command;
use flockd_protocol::api::NewRoom;
use rusqlite::Connection;

use super::{Daemon, KEY, Server, at_home, eventually};
use crate::folder::Folder;

fn line() -> String {
    format!("serve worksheet --paused --seed 1 --data data --port 0 --key {KEY}")
}

/// The server must refuse the folder with these words, and leave the database and its log as they are.
async fn assert_refused(folder: &Folder, words: &str) {
    let files = || ["data/flockd.db", "data/flockd.db-wal"].map(|name| fs::read(folder.path(name)).unwrap_or_default());
    let before = files();
    let log = fs::File::create(folder.path("refusal.log")).unwrap();
    let mut server = Daemon(at_home(folder, &line()).stdout(Stdio::null()).stderr(log).spawn().unwrap());
    eventually("the server stops", async || server.0.try_wait().unwrap().is_some()).await;
    assert!(folder.text("refusal.log").contains(words), "{}", folder.text("refusal.log"));
    assert!(files() == before, "the files were changed");
}

#[tokio::test]
async fn an_emptied_database_is_never_taken_for_a_new_one() {
    let folder = Arc::new(Folder::new());
    Server::start_in(&folder, &line()).host().step(7).await.unwrap();
    let good = folder.bytes("data/flockd.db");
    for (stub, words) in [(&good[..0], "missing or empty"), (&good[..1], "cut short")] {
        folder.write("data/flockd.db", stub);
        assert_refused(&folder, words).await;
    }
    fs::remove_file(folder.path("data/flockd.db")).unwrap();
    assert_refused(&folder, "missing or empty").await;

    // The room was only in the log, and is still there.
    folder.write("data/flockd.db", good);
    let server = Server::start_in(&folder, &line());
    assert_eq!(server.host().summary().await.unwrap().tick, 7);
    assert!(server.interrupt().success());
    folder.write("data/flockd.db", "");
    assert_refused(&folder, "missing or empty").await;
}

#[tokio::test]
async fn a_database_that_is_cut_short_is_called_that() {
    let folder = Arc::new(Folder::new());
    let server = Server::start_in(&folder, &line());
    let new = NewRoom { name: "large".into(), scenario: "benchmark".into(), seed: Some(1), paused: true };
    server.host().client().create_room(&new).await.unwrap();
    assert!(server.interrupt().success());
    let good = folder.bytes("data/flockd.db");
    for length in [4_096, good.len() / 2, good.len() - 100] {
        folder.write("data/flockd.db", &good[..length]);
        assert_refused(&folder, "cut short").await;
    }
    // It is the same after a crash, with a log beside it.
    folder.write("data/flockd.db", &good);
    Server::start_in(&folder, &line()).host().step(1).await.unwrap();
    folder.write("data/flockd.db", &good[..good.len() / 2]);
    assert_refused(&folder, "cut short").await;
}

#[tokio::test]
async fn a_write_waits_for_another_program_that_has_the_database_locked() {
    let folder = Arc::new(Folder::new());
    let server = Server::start_in(&folder, &line());
    let outsider = Connection::open(folder.path("data/flockd.db")).unwrap();
    outsider.execute_batch("BEGIN IMMEDIATE").unwrap();
    let unlock = async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        outsider.execute_batch("COMMIT").unwrap();
    };
    let room = server.host();
    tokio::join!(room.send(Command::spawn("prey", 1.0, 1.0)), unlock).0.unwrap();
}

#[tokio::test]
async fn a_backup_made_as_the_manual_says_opens_while_the_server_runs() {
    let folder = Arc::new(Folder::new());
    let server = Server::start_in(&folder, &line());
    server.host().step(9).await.unwrap();
    fs::create_dir(folder.path("copy")).unwrap();
    let copy = folder.path("copy/flockd.db");
    Connection::open(folder.path("data/flockd.db")).unwrap().execute("VACUUM INTO ?1", [copy.to_str()]).unwrap();
    let restored = Server::start_in(&folder, &line().replace("--data data", "--data copy"));
    assert_eq!(restored.host().state().await.unwrap(), server.host().state().await.unwrap());
}

#[tokio::test]
async fn a_room_can_be_removed_when_no_file_can_grow() {
    let folder = Arc::new(Folder::new());
    let server = Server::start_after(&folder, "trap '' XFSZ; ulimit -f 1000", &line());
    let room = server.host();
    let new = NewRoom { name: "other".into(), scenario: "worksheet".into(), seed: Some(1), paused: true };
    let other = room.client().create_room(&new).await.unwrap();
    while room.send(Command::spawn("prey", 1.0, 1.0)).await.is_ok() {}
    other.remove().await.unwrap();
    drop(server);
    assert_eq!(Server::start_in(&folder, &line()).host().client().rooms().await.unwrap().len(), 1);
}
