//! Three nodes on a real `nats-server`.

use std::sync::Arc;
use std::time::Instant;

use flockd_client::{Command, Room, Stream};
use flockd_protocol::RoomCommand;
use flockd_protocol::api::{Destination, NewRoom};
use flockd_protocol::message::View;
use flockd_protocol::state::State;

use super::broker::Broker;
use super::{Server, batch, code_of, eventually, frame_where};
use crate::folder::Folder;

async fn cluster() -> (Broker, [Server; 3]) {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let nodes = [0; 3].map(|_| broker.node());
    (broker, nodes)
}

/// Some commands and ticks, and the state that they were acknowledged with.
async fn play(room: &Room) -> State {
    for x in 1..20 {
        room.send(Command::spawn("prey", x.into(), 5.0)).await.unwrap();
        room.step(7).await.unwrap();
    }
    room.state().await.unwrap()
}

/// Waits until the room answers again, which must be with `state`, and shows that it goes on for `viewer`.
async fn assert_goes_on(room: &Room, state: &State, viewer: &mut Stream, since: Instant) {
    eventually("the room is back", async || room.send(RoomCommand::Pause {}).await.is_ok()).await;
    println!("back after {:.1} s", since.elapsed().as_secs_f64());
    assert_eq!(&room.state().await.unwrap(), state);
    let tick = room.step(3).await.unwrap().tick;
    assert_eq!(frame_where(viewer, |frame| frame.tick == tick).await.boids.len(), state.boids.len());
}

#[tokio::test(flavor = "multi_thread")]
async fn every_node_serves_every_room_alike() {
    let (_broker, nodes) = cluster().await;
    let mut viewers =
        futures_util::future::try_join_all(nodes.iter().map(async |node| node.guest().stream().await)).await.unwrap();
    for (round, node) in nodes.iter().cycle().take(6).enumerate() {
        let mut socket = node.host().stream().await.unwrap();
        socket.command(Command::MoveFood { id: 0, x: round as f64, y: 9.0 }).await.unwrap();
        node.host().send(Command::set("species.prey.sight", 61 + round)).await.unwrap();
        let (tick, mut frames) = (node.host().step(3).await.unwrap().tick, Vec::new());
        for viewer in &mut viewers {
            frames.push(frame_where(viewer, |frame| frame.tick == tick).await);
            assert_eq!(viewer.room().unwrap().scenario["species"]["prey"]["sight"], (61 + round) as f64);
        }
        assert!(frames[0].food[0].x == round as f32 && frames[0] == frames[1] && frames[0] == frames[2]);
    }

    // One participant, one quota and one head count, whichever node is asked.
    let token = nodes[1].as_guest("POST join", "").await.ok()["token"].as_str().unwrap().to_owned();
    let mut phone = nodes[2].guest().client().clone().with_key(token).room("main").stream().await.unwrap();
    assert_eq!(code_of(phone.command(RoomCommand::Pause {}).await), "host_only");
    nodes[1].guest().send(batch(vec![Command::spawn("predator", 1.0, 1.0); 5], None)).await.unwrap();
    assert_eq!(code_of(phone.command(Command::spawn("predator", 1.0, 1.0)).await), "quota");
    let counts = async || nodes[1].guest().summary().await.map(|it| (it.status.viewers, it.status.present)).unwrap();
    eventually("all are counted", async || counts().await == (4, 1)).await;

    // Only the route of that name is served where it arrives.
    nodes[1].as_host("PATCH species/stream", "{}").await.assert_refused(404, "species: there is no `stream`");

    // Its checkpoints, keyframes and state are all past the payload limit of NATS.
    let scenario = serde_json::json!({ "world": { "width": 9000, "height": 9000 }, "species": { "a": { "count": 200_000, "max_speed": 2 } } });
    let big = nodes[1]
        .host()
        .client()
        .create_room(&NewRoom { name: "big".into(), scenario, seed: Some(1), paused: true })
        .await
        .unwrap();
    let elsewhere = nodes[2].host().client().room("big");
    let (mut whole, state) = (elsewhere.stream().await.unwrap(), elsewhere.state().await.unwrap());
    assert_eq!(whole.frame().await.unwrap(), big.stream().await.unwrap().frame().await.unwrap());
    let mut part =
        elsewhere.stream_with(View { area: Some([0.0, 0.0, 500.0, 500.0]), ..View::default() }).await.unwrap();
    assert!(state.boids.len() == 200_000 && (500..5_000).contains(&part.frame().await.unwrap().boids.len()));
    let listed = nodes[0].guest().client().rooms().await.unwrap();
    assert_eq!(Vec::from_iter(listed.iter().map(|it| it.boids)), [200_000, 106]);
    assert_eq!(
        nodes[0].as_guest(&format!("GET /{}", listed[0].status.code), "").await.headers["location"],
        "./?room=big"
    );
    nodes[0].as_host("POST /api/v1/rooms", r#"{"name": "big"}"#).await.assert_refused(409, "already");
    elsewhere.remove().await.unwrap();
    nodes[0].as_host("POST /api/v1/rooms", r#"{"name": "big"}"#).await.ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn every_node_shows_grass_traits_and_what_formulas_change() {
    let (_broker, nodes) = cluster().await;
    let room = nodes[0].host();
    room.send(RoomCommand::Load { scenario: "wolves".into(), seed: None }).await.unwrap();
    let bold = serde_json::json!({ "start": [0, 1] });
    room.send(Command::set("species.sheep.traits.bold", bold)).await.unwrap();
    room.send(Command::set("formulas.species.sheep.sight", "30 + tick")).await.unwrap();
    let mut viewers =
        futures_util::future::try_join_all(nodes.iter().map(async |node| node.guest().stream().await)).await.unwrap();
    for _ in 0..4 {
        let tick = room.step(3).await.unwrap().tick;
        let state = room.state().await.unwrap();
        let sight = room.scenario().await.unwrap().species["sheep"].sight;
        assert!(sight > 30.0);
        for viewer in &mut viewers {
            let frame = frame_where(viewer, |frame| frame.tick == tick).await;
            assert_eq!(frame.grass.unwrap().bare, state.grass.as_ref().unwrap().bare);
            assert_eq!(frame.boids.len(), state.boids.len());
            for (seen, boid) in frame.boids.iter().zip(&state.boids).filter(|(_, boid)| boid.species == "sheep") {
                assert!((seen.traits["bold"] - boid.columns.traits()["bold"]).abs() < 2e-4);
            }
            assert_eq!(viewer.room().unwrap().scenario["species"]["sheep"]["sight"], sight);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_node_sets_variables_and_shows_those_that_are_drawn() {
    let (_broker, nodes) = cluster().await;
    let room = nodes[0].host();
    room.send(RoomCommand::Load { scenario: "epidemic".into(), seed: None }).await.unwrap();
    let mut viewers =
        futures_util::future::try_join_all(nodes.iter().map(async |node| node.guest().stream().await)).await.unwrap();
    for (id, node) in (100..).zip(&nodes) {
        let request = format!("PUT /api/v1/rooms/main/boids/{id}/variables");
        node.as_host(&request, r#"{ "variables": { "health": "immune" } }"#).await.ok();
        let tick = room.step(9).await.unwrap().tick;
        let state = room.state().await.unwrap();
        assert_eq!(state.boids[id].columns.variables()["health"], 2.0);
        for viewer in &mut viewers {
            let frame = frame_where(viewer, |frame| frame.tick == tick).await;
            assert_eq!(frame.boids.len(), state.boids.len());
            for (seen, exact) in frame.boids.iter().zip(state.boids.iter().map(|boid| boid.columns.variables())) {
                assert!(
                    seen.variables["health"] == exact["health"] && (seen.variables["size"] - exact["size"]).abs() < 0.2
                );
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_node_takes_pictures_and_paint_and_shows_fields() {
    let (_broker, nodes) = cluster().await;
    let room = nodes[0].host();
    room.send(RoomCommand::Load { scenario: "ants".into(), seed: None }).await.unwrap();
    let mut viewers =
        futures_util::future::try_join_all(nodes.iter().map(async |node| node.guest().stream().await)).await.unwrap();
    for (nth, node) in (1..).zip(&nodes) {
        node.host().set_picture("sugar", &format!("{nth}.png"), crate::fields::flag()).await.unwrap();
        let paint =
            Command::Paint { field: "sugar".into(), x: 50.0 * f64::from(nth), y: 9.0, radius: 20.0, amount: 2.0 };
        node.host().send(paint).await.unwrap();
        let tick = room.step(30).await.unwrap().tick;
        let exact = node.guest().field("sugar").await.unwrap();
        assert_eq!(exact, room.state().await.unwrap().fields["sugar"]);
        for viewer in &mut viewers {
            let seen = &frame_where(viewer, |frame| frame.tick == tick).await.fields["sugar"];
            assert!(exact.values.iter().map(|&value| seen.scale.shade(value)).eq(seen.shades.iter().copied()));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn when_the_owner_is_killed_another_takes_over_with_every_command() {
    let (_broker, [owner, second, third]) = cluster().await;
    let (room, mut viewer) = (second.host(), third.guest().stream().await.unwrap());
    // Enough writes that the log has been compacted.
    for _ in 0..1_100 {
        room.send(Command::MoveFood { id: 0, x: 3.0, y: 3.0 }).await.unwrap();
    }
    let early = play(&room).await;
    let first = room.send_once("once", Command::spawn("prey", 1.0, 1.0)).await.unwrap();
    let state = play(&room).await;
    drop(owner);
    assert_goes_on(&room, &state, &mut viewer, Instant::now()).await;
    assert_eq!(room.send_once("once", Command::spawn("prey", 1.0, 1.0)).await.unwrap(), first);
    room.rewind(&Destination::tick(early.tick - 7, None)).await.unwrap();
    room.step(7).await.unwrap();
    assert_eq!(third.host().state().await.unwrap(), early);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_owner_that_wakes_after_its_lease_cannot_write() {
    let (broker, [owner, second, third]) = cluster().await;
    let (room, mut viewer) = (second.host(), third.guest().stream().await.unwrap());
    let (state, mut stale) = (play(&room).await, owner.host().stream().await.unwrap());
    owner.signal("STOP");
    assert_goes_on(&room, &state, &mut viewer, Instant::now()).await;
    let state = play(&room).await;
    // It finds this command waiting on a socket to its own copy of the room.
    let (refused, ()) = tokio::join!(stale.command(Command::RemoveFood { id: 0 }), async {
        tokio::task::yield_now().await;
        owner.signal("CONT");
    });
    assert!(refused.is_err(), "{refused:?}");
    eventually("it serves the true room", async || owner.host().state().await.is_ok_and(|seen| seen == state)).await;
    frame_where(&mut stale, |frame| frame.tick == state.tick).await;

    // What is in the log is the same, and a clean stop hands it on.
    [owner, second, third].into_iter().for_each(|node| assert!(node.interrupt().success()));
    let fresh = broker.node();
    eventually("a new node has it", async || fresh.host().state().await.is_ok_and(|seen| seen == state)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn rooms_outlast_a_restart_of_the_broker() {
    let (mut broker, [_owner, second, third]) = cluster().await;
    let (room, mut viewer) = (second.host(), third.guest().stream().await.unwrap());
    let state = play(&room).await;
    broker.restart().await;
    assert_goes_on(&room, &state, &mut viewer, Instant::now()).await;

    // And an outage that is longer than a lease.
    let state = play(&room).await;
    broker.stop();
    // What is refused like this may yet apply, so it is a command that changes nothing.
    assert_eq!(code_of(room.send(RoomCommand::Pause {}).await), "busy");
    eventually("the owner lets go", async || broker.folder.text("server.log").contains("lease has lapsed")).await;
    broker.restart().await;
    assert_goes_on(&room, &state, &mut viewer, Instant::now()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nodes_that_start_at_once_share_one_room() {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let nodes = std::thread::scope(|scope| [0; 3].map(|_| scope.spawn(|| broker.node())).map(|it| it.join().unwrap()));
    assert_eq!(nodes.iter().filter(|node| node.banner.contains("Joined the cluster")).count(), 2);
    for (node, tick) in nodes.iter().zip(1..) {
        assert_eq!(node.host().step(1).await.unwrap().tick, tick);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_room_with_a_space_in_its_name_is_reached_through_any_node() {
    let (_broker, [owner, other, _]) = cluster().await;
    let new = NewRoom { name: "Group 1".into(), paused: true, ..NewRoom::default() };
    let code = owner.host().client().create_room(&new).await.unwrap().summary().await.unwrap().status.code;
    let room = other.host().client().room("Group 1");
    let mut viewer = room.stream().await.unwrap();
    room.step(2).await.unwrap();
    frame_where(&mut viewer, |frame| frame.tick == 2).await;
    assert_eq!(other.as_guest(&format!("GET /{code}"), "").await.headers["location"], "./?room=Group%201");
    room.remove().await.unwrap();
}
