//! The host's own worlds, on one server and in a cluster.

use std::sync::Arc;

use flockd_client::Command;
use serde_json::{Value, json};

use super::broker::Broker;
use super::durability::start;
use super::{Server, eventually};
use crate::folder::Folder;

const POND: &str =
    "title = \"Our pond\"\nworld = { width = 300, height = 200 }\nspecies.fish = { count = 9, max_speed = 2 }";

async fn names(server: &Server) -> Vec<Value> {
    let worlds = server.as_host("GET /api/v1/library", "").await.ok();
    worlds["worlds"].as_array().unwrap().iter().map(|world| world["name"].clone()).collect()
}

#[tokio::test]
async fn a_world_is_found_again_whatever_ran_in_between() {
    let folder = Arc::new(Folder::new());
    let server = start(&folder, "classic --paused");
    server.as_host("PUT /api/v1/library/pond", POND).await.ok();
    server.as_host("PUT /api/v1/library/old", POND).await.ok();
    server.as_host("DELETE /api/v1/library/old", "").await.ok();
    server.as_host("POST edits", json!({ "type": "add_species", "name": "red fox" })).await.ok();
    let built = server.as_host("GET scenario", "").await.ok();
    server.as_host("PUT scenario", json!("mill")).await.ok();
    assert!(server.interrupt().success());

    let server = start(&folder, "hawks --paused");
    assert_eq!(names(&server).await, ["classic-2", "pond"]);
    assert_eq!(server.as_host("GET /api/v1/library/classic-2", "").await.ok(), built);
    server.as_host("PUT scenario", json!("classic-2")).await.ok();
    assert_eq!(server.as_guest("GET scenario", "").await.ok(), built);
    assert_eq!(server.host().summary().await.unwrap().status.title.unwrap(), "Classic 2");
}

#[tokio::test]
async fn a_worlds_name_works_wherever_a_built_ins_does() {
    let server = Server::start("worksheet --paused");
    let entry = server.as_host("PUT /api/v1/library/pond", POND).await.ok();
    assert!(entry["title"] == "Our pond" && entry["saved"].as_u64().unwrap() > 1_700_000_000);
    let room = server.as_host("POST /api/v1/rooms", json!({ "name": "group", "scenario": "pond" })).await.ok();
    assert_eq!((&room["boids"], &room["saved_as"]), (&json!(9), &json!("pond")));
    let against = json!({ "against": "pond", "seeds": 1, "ticks": 1 });
    assert_eq!(server.as_host("POST /api/v1/experiments", &against).await.ok()["files"], json!(["pond.toml"]));
    let load = json!({ "commands": [{ "type": "load", "scenario": "pond" }], "at_tick": 2 });
    server.as_host("POST commands", load).await.ok();
    server.as_host("POST step", json!({ "ticks": 2 })).await;
    assert_eq!(server.host().summary().await.unwrap().boids, 9);
    server.as_host("PUT scenario", json!("pnod")).await.assert_refused(400, "`pond`");

    server.as_host("PATCH policy", json!({ "experiments": true })).await.ok();
    let token = format!("Bearer {}", server.as_guest("POST join", "").await.ok()["token"].as_str().unwrap());
    let as_student = server.ask("POST /api/v1/experiments", &[("authorization", &token)], &against).await;
    as_student.assert_refused(400, "not a built-in");
}

#[tokio::test]
async fn a_bad_name_or_scenario_changes_nothing() {
    let server = Server::start("--paused");
    server.as_host("PUT /api/v1/library/meadow", POND).await.assert_refused(400, "built-in");
    server.as_host("PUT /api/v1/library/a.b", POND).await.assert_refused(400, "not a valid name");
    server.as_host("PUT /api/v1/library/pond", "world = {}").await.assert_refused(400, "width");
    server.as_host("GET /api/v1/library/pond", "").await.assert_refused(404, "no world");
    assert!(names(&server).await.is_empty());
}

#[tokio::test]
async fn a_long_list_is_not_sent_again_at_each_step_of_a_drag() {
    let server = Server::start("worksheet --paused");
    let room = server.host();
    room.send(Command::set("obstacles", vec![json!({ "x": 9, "y": 9, "radius": 1 }); 600])).await.unwrap();
    let mut socket = server.socket("").await;
    assert_eq!(socket.expect("room").await["room"]["scenario"]["obstacles"], json!([]));
    room.send(Command::MoveObstacle { id: 5, x: 50.0, y: 9.0, radius: None }).await.unwrap();
    assert!(socket.expect("room_patch").await.to_string().len() < 300);
    assert_eq!(room.scenario().await.unwrap().obstacles[5].x, 50.0);
}

#[tokio::test(flavor = "multi_thread")]
async fn every_node_of_a_cluster_has_the_library_and_it_outlasts_them() {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let nodes = [0; 2].map(|_| broker.node());
    nodes[1].as_host("PUT /api/v1/library/pond", POND).await.ok();
    nodes[1].as_host("PUT scenario", json!("pond")).await.ok();
    nodes[1].host().send(Command::AddObstacle { x: 5.0, y: 5.0, radius: 2.0 }).await.unwrap();
    let has_rock =
        async |node: &Server| node.as_host("GET /api/v1/library/pond", "").await.ok()["obstacles"][0]["x"] == 5.0;
    eventually("the other node has the change", async || has_rock(&nodes[1]).await && has_rock(&nodes[0]).await).await;
    drop(nodes);
    assert!(has_rock(&broker.node()).await);
}

#[tokio::test]
async fn a_world_is_edited_as_brief_text_while_it_keeps_its_boids() {
    let server = Server::start("lanes --paused");
    let room = server.host();
    room.step(5).await.unwrap();
    let before = room.state().await.unwrap();
    let text = server.as_host("GET /api/v1/rooms/main/scenario?format=toml&defaults=false", "").await.text;
    assert!(!text.contains("view_angle"), "{text}");
    let replace = "PUT /api/v1/rooms/main/scenario?replace=true";
    server
        .as_host(replace, text.replace("pace * forward", "pace * foreward"))
        .await
        .assert_refused(400, "Did you mean `forward`?");
    server.as_guest(replace, &text).await.assert_refused(403, "host");
    server.as_host(replace, text.replace("pace = 1.3", "pace = 2")).await.ok();
    assert_eq!(
        (room.state().await.unwrap().boids, room.scenario().await.unwrap().parameters["pace"].0),
        (before.boids, 2.0)
    );
    server.as_host("POST /api/v1/rooms/main/undo", "").await.ok();
    assert_eq!(room.scenario().await.unwrap().parameters["pace"].0, 1.3);
}
