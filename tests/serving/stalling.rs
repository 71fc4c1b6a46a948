//! A room whose tick would take hours. Nothing here is timed: were a request to wait for that tick, it would never end.

use std::sync::Arc;

use flockd_client::Command;
use flockd_protocol::RoomCommand;
use flockd_protocol::api::{Destination, NewRoom};
use serde_json::json;

use super::durability::start;
use super::{PATIENCE, Server, eventually};
use crate::folder::Folder;

/// Each boid looks at every other 32 times, in the long loop.
fn write_scenario(folder: &Folder) {
    let behaviors = (0..32).map(|nth| (format!("b{nth}"), json!({ "kind": "cohesion", "inner_radius": 1 })));
    let birds =
        json!({ "count": 200_000, "max_speed": 2, "sight": 2, "behaviors": serde_json::Map::from_iter(behaviors) });
    folder.write(
        "slow.json",
        json!({ "world": { "width": 9_000, "height": 9_000 }, "species": { "birds": birds } }).to_string(),
    );
}

/// Runs the room into such a tick, and returns the tick that it stands at.
async fn stall(server: &Server, command: Command) -> u64 {
    let applied = server.host().send(command).await.unwrap();
    assert!(applied.notes[0].contains("One tick will now take"), "{applied:?}");
    server.host().send(RoomCommand::Resume {}).await.unwrap();
    eventually("it shows as slowed", async || server.host().summary().await.unwrap().status.slowed.is_some()).await;
    applied.tick
}

fn far_sight() -> Command {
    Command::set("species.birds.sight", 20_000)
}

async fn in_time(test: impl Future<Output = ()>) {
    tokio::time::timeout(2 * PATIENCE, test).await.expect("something waited for the tick");
}

#[tokio::test]
async fn pause_undo_the_list_other_rooms_and_removal_do_not_wait_for_it() {
    let folder = Arc::new(Folder::new());
    write_scenario(&folder);
    let server = start(&folder, "slow.json --paused --seed 1");
    let room = server.host();
    in_time(async {
        let heap = Command::Spawn {
            species: "birds".into(),
            x: Some(1.0),
            y: Some(1.0),
            count: Some(100_000),
            visit: None,
            traits: None,
            variables: None,
        };
        let tick = stall(&server, heap).await;
        assert_eq!(room.send(RoomCommand::Pause {}).await.unwrap().tick, tick);
        let record = room.timeline(None).await.unwrap().events[0].record.unwrap();
        room.rewind(&Destination::before(record)).await.unwrap();
        assert_eq!(room.summary().await.unwrap().boids, 200_000);

        stall(&server, far_sight()).await;
        let light = NewRoom { name: "light".into(), scenario: "benchmark".into(), ..NewRoom::default() };
        let light = room.client().create_room(&light).await.unwrap();
        light.step(20).await.unwrap();
        light.metrics(None).await.unwrap();
        assert_eq!(room.client().rooms().await.unwrap().len(), 2);
        light.remove().await.unwrap();
        room.send(Command::set("species.birds.sight", 2)).await.unwrap();
        room.step(1).await.unwrap();

        stall(&server, far_sight()).await;
        room.remove().await.unwrap();
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_a_stop_nor_a_start_waits_for_it() {
    let folder = Arc::new(Folder::new());
    write_scenario(&folder);
    let server = start(&folder, "slow.json --paused --seed 1");
    in_time(async {
        server.host().step(1).await.unwrap();
        stall(&server, far_sight()).await;
        let restart = async |old: Server, arguments: &'static str, kills: bool| {
            let folder = folder.clone();
            let restart = move || {
                if kills {
                    drop(old)
                } else {
                    assert!(old.interrupt().success())
                }
                start(&folder, arguments)
            };
            tokio::task::spawn_blocking(restart).await.unwrap()
        };
        let server = restart(restart(server, "", true).await, "", false).await;
        assert_eq!(server.host().scenario().await.unwrap().species["birds"].sight, 20_000.0);
        let server = restart(server, "worksheet --fresh --paused", true).await;
        assert_eq!(server.host().step(1).await.unwrap().run, 2);
    })
    .await;
}
