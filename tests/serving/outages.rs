//! A cluster whose NATS is frozen, short of a server, or full.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::jetstream::Context;
use async_nats::jetstream::stream::{Config, Placement};
use flockd_client::{Command, Room};
use flockd_protocol::RoomCommand;
use flockd_protocol::api::NewRoom;
use serde_json::{Value, json};

use super::broker::{Broker, id_of};
use super::{Server, eventually, frame_where, spare_port};
use crate::folder::Folder;

const LEASES: &str = "KV_flockd_leases";
const THREE_COPIES: &str = "--nats-replicas 3";

fn stream_of(room: &str) -> String {
    format!("flockd_room_{}", id_of(room))
}

/// Three NATS servers, each named and tagged by its index, once they can keep three copies of a stream.
async fn three_brokers() -> Vec<Broker> {
    let ports = [0; 3].map(|_| spare_port());
    let routes = ports.map(|port| format!("nats://127.0.0.1:{port}")).join(", ");
    let mut brokers = Vec::new();
    for (index, port) in ports.into_iter().enumerate() {
        let cluster = format!("cluster {{ name: test, listen: 127.0.0.1:{port}, routes: [{routes}] }}");
        let settings = format!("server_name: n{index}\nserver_tags: [n{index}]\n{cluster}");
        brokers.push(Broker::start(Arc::new(Folder::new()), &settings).await);
    }
    let jetstream = brokers[0].jetstream().await;
    let probe = Config { name: "probe".into(), num_replicas: 3, ..Config::default() };
    eventually("JetStream is ready", async || jetstream.create_stream(&probe).await.is_ok()).await;
    brokers
}

async fn leader_of(jetstream: &Context, stream: &str) -> Option<usize> {
    let leader = jetstream.get_stream(stream).await.ok()?.cached_info().cluster.clone()?.leader?;
    leader.strip_prefix('n')?.parse().ok()
}

/// A change that must be saved, and that leaves the same state however often it applies.
async fn save(room: &Room) -> Result<(), flockd_client::Error> {
    room.send(Command::MoveFood { id: 0, x: 3.0, y: 3.0 }).await.map(drop)
}

async fn until_saving(room: &Room) {
    eventually("the room saves", async || save(room).await.is_ok()).await;
}

async fn until_health_is(node: &Server, status: u16) {
    eventually(&format!("/healthz says {status}"), async || node.as_guest("GET /healthz", "").await.status == status)
        .await;
}

/// A paused room with about 20 bytes a boid in its log.
async fn make_room(node: &Server, name: &str, boids: u32) -> Room {
    let species = json!({ "a": { "count": boids, "max_speed": 2 } });
    let scenario = json!({ "world": { "width": 9000, "height": 9000 }, "food": [{}], "species": species });
    node.host()
        .client()
        .create_room(&NewRoom { name: name.into(), scenario, seed: Some(1), paused: true })
        .await
        .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn rooms_are_back_within_ten_seconds_when_one_of_three_nats_servers_freezes() {
    let brokers = three_brokers().await;
    let owner = brokers[0].node_at(&brokers[0].url(), THREE_COPIES);
    let other = brokers[1].node_at(&brokers[1].url(), THREE_COPIES);
    let jetstream = brokers[1].jetstream().await;
    // It is the worst one to lose: the owner is connected to it, and it leads both streams.
    for stream in [LEASES, &stream_of("main")] {
        eventually("the first server leads", async || {
            let leader = leader_of(&jetstream, stream).await;
            if leader.is_some_and(|index| index != 0) {
                _ = jetstream.request::<_, _, Value>(format!("STREAM.LEADER.STEPDOWN.{stream}"), &json!({})).await;
            }
            leader == Some(0)
        })
        .await;
    }
    let room = other.host();
    let mut viewer = other.guest().stream().await.unwrap();
    until_saving(&room).await;
    let state = room.state().await.unwrap();

    brokers[0].signal("STOP");
    let frozen = Instant::now();
    let election = async {
        let leads = async || leader_of(&jetstream, &stream_of("main")).await.is_some_and(|index| index != 0);
        eventually("another server leads", leads).await;
        frozen.elapsed()
    };
    let recovery = async {
        until_saving(&room).await;
        frozen.elapsed()
    };
    let (elected, back) = tokio::join!(election, recovery);
    println!("NATS had a leader after {elected:.1?}, and the room saved again after {back:.1?}");
    // Now and then a vote is split, and NATS alone takes longer.
    assert!(back < Duration::from_secs(10).max(elected + Duration::from_secs(5)), "{elected:?}, {back:?}");
    eventually("both nodes serve it", async || owner.host().state().await.is_ok_and(|seen| seen == state)).await;
    let tick = room.step(3).await.unwrap().tick;
    frame_where(&mut viewer, |frame| frame.tick == tick).await;
    until_health_is(&owner, 200).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_health_check_fails_while_the_only_nats_server_is_frozen() {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let node = broker.node();
    until_health_is(&node, 200).await;
    broker.signal("STOP");
    until_health_is(&node, 503).await;
    node.as_guest("GET /healthz", "").await.assert_refused(503, "cannot reach NATS");
    broker.signal("CONT");
    until_health_is(&node, 200).await;
    until_saving(&node.host()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_with_no_leader_holds_up_no_takeover_and_is_not_a_removed_room() {
    let mut brokers = three_brokers().await;
    let owner = brokers[0].node_at(&brokers[0].url(), THREE_COPIES);
    let maker = brokers[1].node_at(&brokers[1].url(), "");
    let lonely = make_room(&maker, "lonely", 10).await.state().await.unwrap();
    let jetstream = brokers[0].jetstream().await;
    let lost = leader_of(&jetstream, &stream_of("lonely")).await.unwrap();
    let placement = Some(Placement { cluster: None, tags: vec![format!("n{lost}")] });
    jetstream.create_stream(Config { name: "foreign".into(), placement, ..Config::default() }).await.unwrap();
    let survivor = brokers[(lost + 1) % 3].url();
    let witness = brokers[0].node_at(&survivor, "");
    brokers[lost].stop();
    drop([owner, maker]);

    until_saving(&witness.host()).await;
    until_health_is(&witness, 200).await;
    assert_eq!(witness.host().client().rooms().await.unwrap().len(), 2);
    let newcomer = brokers[0].node_at(&survivor, "");
    for node in [&witness, &newcomer] {
        assert_eq!(node.as_guest("GET /api/v1/rooms/lonely", "").await.status, 503);
    }
    newcomer.as_host("POST /api/v1/rooms", r#"{"name": "lonely"}"#).await.assert_refused(409, "already");
    brokers[lost].restart().await;
    let room = newcomer.host().client().room("lonely");
    eventually("the room is back", async || room.state().await.is_ok_and(|state| state == lonely)).await;
}

/// Fills the store from a stream that is not flockd's, and keeps it full until it holds no more than so many leases.
async fn fill(jetstream: &Context, leases_left: u64) {
    jetstream.get_or_create_stream(Config { name: "filler".into(), ..Config::default() }).await.unwrap();
    let mut leases = jetstream.get_stream(LEASES).await.unwrap();
    eventually("the leases have expired", async || {
        let have_expired = leases.info().await.unwrap().state.messages <= leases_left;
        for size in [100_000, 1_000, 1] {
            while jetstream.publish("filler", vec![0; size].into()).await.unwrap().await.is_ok() {}
        }
        have_expired
    })
    .await;
}

async fn assert_a_full_store_is_survived(settings: &str, renewable_leases: u64) {
    let broker = Broker::start(Arc::new(Folder::new()), settings).await;
    let jetstream = broker.jetstream().await;
    let owner = broker.node();
    let other = broker.node();
    for name in ["first", "second"] {
        make_room(&owner, name, 20_000).await;
    }
    let room = other.host();
    room.send(RoomCommand::Resume {}).await.unwrap();
    fill(&jetstream, renewable_leases).await;
    assert!(save(&room).await.unwrap_err().to_string().contains("JetStream store is full"));
    room.send(RoomCommand::Pause {}).await.unwrap();
    let status = room.summary().await.unwrap().status;
    assert!(status.paused && status.notice.is_some(), "{status:?}");
    room.client().room("first").remove().await.unwrap();
    until_saving(&room).await;
    let state = room.state().await.unwrap();
    let log = broker.folder.text("server.log");
    assert!(!log.contains("lapsed") && !log.contains("moved on"), "{log}");

    // With the owner gone and the store full again, no node can take a room, but any can remove one.
    drop(owner);
    other.signal("STOP");
    fill(&jetstream, 0).await;
    other.signal("CONT");
    room.client().room("second").remove().await.unwrap();
    eventually("the room is back", async || room.state().await.is_ok_and(|seen| seen == state)).await;
    assert_eq!(room.client().rooms().await.unwrap().len(), 1);
}

fn account_with(limits: &str) -> String {
    format!("accounts {{ A {{ jetstream {{ {limits} }}, users: [{{ user: a, password: a }}] }} }}\nno_auth_user: a")
}

#[tokio::test(flavor = "multi_thread")]
async fn rooms_can_be_paused_and_removed_when_the_servers_store_is_full() {
    assert_a_full_store_is_survived("jetstream { store_dir: nats, max_file_store: 4MB }", 0).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn rooms_can_be_paused_and_removed_when_the_accounts_store_is_full() {
    // This limit lets a lease replace itself, and a message that it refuses leaves a gap in the stream.
    assert_a_full_store_is_survived(&account_with("max_file: 4MB"), 3).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn in_an_account_that_demands_sizes_a_log_starts_small_and_grows() {
    let broker =
        Broker::start(Arc::new(Folder::new()), &account_with("max_file: 100MB, max_bytes_required: true")).await;
    let jetstream = broker.jetstream().await;
    let size_of = async |room| jetstream.get_stream(stream_of(room)).await.unwrap().cached_info().config.max_bytes;
    let owner = broker.node();
    make_room(&owner, "large", 400_000).await;
    assert!(size_of("large").await > size_of("main").await);
    assert!(owner.interrupt().success());
    let next = broker.node();
    let room = next.host().client().room("large");
    eventually("it opens whole", async || room.summary().await.is_ok_and(|it| it.boids == 400_000)).await;
}
