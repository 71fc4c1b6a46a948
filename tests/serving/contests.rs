//! Games of rules on real servers: practice rooms, tournaments, and what other guests can find out.

use std::io::Read;
use std::sync::Arc;

use flockd_client::{Command, Room, RoomCommand};
use flockd_protocol::api::NewTournament;
use flockd_scenario::Entry;
use serde_json::{Value, json};

use super::broker::Broker;
use super::durability::start;
use super::experiments::{assert_the_command_repeats, finished};
use super::{Server, batch, code_of, eventually};
use crate::folder::{Folder, rows};

/// A number that only one student's rules have.
const SECRET: &str = "87.654";

fn entry(distance: &str) -> Entry {
    let rules = json!([{ "when": format!("distance(predator) < {distance}"), "do": ["evade"] }, { "do": ["arrive"] }]);
    serde_json::from_value(json!({ "rules": rules })).unwrap()
}

async fn author(server: &Server, entry: &Entry) -> Room {
    let (student, _) = server.guest().join().await.unwrap();
    student.enter(entry).await.unwrap();
    student
}

async fn tournament(server: &Server, seeds: u32, ticks: u32) -> u32 {
    server.host().create_tournament(&NewTournament { seeds, ticks: Some(ticks) }).await.unwrap().summary.id
}

/// Whether an answer holds the secret, also if it is compressed.
fn tells(answer: &[u8]) -> bool {
    let mut all = answer.to_vec();
    for start in (0..answer.len().min(64)).map(|start| &answer[start..]) {
        _ = flate2::read::MultiGzDecoder::new(start).read_to_end(&mut all);
    }
    all.windows(SECRET.len()).any(|window| window == SECRET.as_bytes())
}

/// The routes that give the secret to the holder of a key or token, out of all that the server reads by.
async fn routes_that_tell(server: &Server, key: &str, ids: &[u32]) -> Vec<String> {
    let document = server.as_guest("GET /openapi.json", "").await.ok();
    let routes = document["paths"].as_object().unwrap().iter().filter(|(_, item)| item.get("get").is_some());
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let mut telling = Vec::new();
    for (route, _) in routes.filter(|(route, _)| !route.ends_with("/stream")) {
        let path = route.replace("{room}", "main").replace("{name}", "prey");
        for id in &ids[..if path.contains("{id}") { ids.len() } else { 1 }] {
            let url = format!("{}{}", server.url, &path.replace("{id}", &id.to_string())[1..]);
            if tells(&client.get(url).bearer_auth(key).send().await.unwrap().bytes().await.unwrap()) {
                telling.push(route.trim_start_matches("/api/v1/").replace("rooms/{room}/", ""));
            }
        }
    }
    telling.sort();
    telling.dedup();
    telling
}

#[tokio::test]
async fn no_route_gives_a_student_s_rules_to_another_until_the_host_shows_them() {
    let server = Server::start("worksheet_cup --paused");
    let (host, ann) = (server.host(), author(&server, &entry(SECRET)).await);
    let bob = server.as_guest("POST join", "").await.ok()["token"].as_str().unwrap().to_owned();
    let mut socket = server.socket("").await;
    host.start_round(Some(10)).await.unwrap();
    host.step(195).await.unwrap();
    ann.enter(&entry(&format!("{SECRET}1"))).await.unwrap();
    let hers = host.start_round(Some(10)).await.unwrap().ids[0];
    host.step(2).await.unwrap();
    host.send(batch([Command::enter(Some(8), entry(SECRET))], Some(9_999))).await.unwrap();
    let sweep = json!({ "from_moment": true, "vary": [{ "path": "species.prey.sight", "values": [9] }], "seeds": 1, "ticks": 1 });
    let sweep = server.as_host("POST /api/v1/experiments", sweep).await.ok()["id"].as_u64().unwrap() as u32;
    let ids = [tournament(&server, 1, 1).await, sweep, hers];
    finished(host.client(), ids[0]).await;
    ann.practice(&entry(SECRET), Some(1)).await.unwrap();

    let to_host = routes_that_tell(&server, super::KEY, &ids).await;
    for route in ["boids/{id}", "checkpoint", "entries", "entries.csv", "experiments/{id}/source", "recording"] {
        assert!(to_host.iter().any(|telling| telling == route), "the search misses {route}: {to_host:?}");
    }
    assert_eq!(routes_that_tell(&server, &bob, &ids).await, [""; 0]);
    host.send(Command::set("description", "The end")).await.unwrap();
    loop {
        let message = socket.next().await.into_data();
        assert!(!tells(&message));
        if String::from_utf8_lossy(&message).contains("The end") {
            break;
        }
    }
    server.as_host("PATCH policy", json!({ "shown_entry": 1 })).await.ok();
    assert_eq!(routes_that_tell(&server, &bob, &ids).await, ["boids/{id}", "checkpoint", "entries", "entries.csv"]);
}

#[tokio::test]
async fn thirty_students_practice_at_once_each_in_a_room_that_no_list_has() {
    let server = Server::start("worksheet_cup --paused --set play.round=30 --max-rooms 2");
    let before = server.host().state().await.unwrap();
    let tries = (0..30).map(async |nth| {
        let (student, _) = server.guest().join().await.unwrap();
        let entry = entry(&(50 + nth).to_string());
        // A double click.
        let (first, own) = tokio::join!(student.practice(&entry, Some(5)), student.practice(&entry, Some(5)));
        let own = own.unwrap();
        assert_eq!(first.unwrap().name(), own.name());
        eventually("her try is over", async || own.summary().await.unwrap().status.paused).await;
        let [tried] = &own.entries().await.unwrap()[..] else { panic!("she is not alone") };
        assert_eq!(tried.rules.as_ref(), Some(&entry.rules));
        assert_eq!(own.stream().await.unwrap().frame().await.unwrap().tick, 30);
        own
    });
    let rooms = futures_util::future::join_all(tries).await;
    assert_eq!(server.host().client().rooms().await.unwrap().len(), 1);
    assert_eq!(server.host().state().await.unwrap(), before);
    let anothers = rooms[1].client().room(rooms[0].name());
    assert_eq!(code_of(anothers.entries().await), "bad_credentials");
    let anyones = server.guest().client().room(rooms[0].name());
    assert!(anyones.entries().await.unwrap().is_empty() && anyones.step(1).await.is_err());
    assert_eq!(code_of(server.guest().client().room("main~guess").summary().await), "not_found");
}

#[tokio::test]
async fn a_check_reads_a_file_of_rules_and_marks_each_mistake() {
    let server = Server::start("worksheet_cup --paused");
    let toml = "\u{feff}[[rules]]\r\nwhen = 'distance(predatr) < 9'\r\ndo = ['evade']\r\n[[rules]]\r\ndo = ['fly']\r\n";
    let review = server.as_guest("POST entries/check", toml).await.ok();
    let paths = Vec::from_iter(review["errors"].as_array().unwrap().iter().map(|fault| fault["path"].clone()));
    assert_eq!(Value::from(paths), json!(["rules.0.when", "rules.1.do.0"]), "{review}");
    server.as_guest("POST entries/check", "{ \"rules\": [").await.assert_refused(400, "not valid JSON");
    assert!(server.host().entries().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_tournament_ranks_the_entries_repeats_from_its_files_and_survives_a_kill() {
    let folder = Arc::new(Folder::new());
    let server = start(&folder, "worksheet_cup --paused --seed 1");
    assert!(
        server.host().create_tournament(&NewTournament::default()).await.unwrap_err().to_string().contains("Nobody")
    );
    let ann = author(&server, &entry("90")).await;
    author(&server, &Entry::default()).await;
    server.host().send(Command::play(Some(7))).await.unwrap();
    server.host().send(Command::set("species.predator.count", 5)).await.unwrap();
    assert_eq!(code_of(ann.create_tournament(&NewTournament::default()).await), "host_only");
    let id = tournament(&server, 12, 400).await;
    let done = assert_the_command_repeats(server.host().client(), id).await;
    let places = Vec::from_iter(done.ranking.iter().map(|it| (it.player.id, it.best_place, it.worst_place)));
    assert_eq!(places, [(1, Some(1), Some(1)), (2, Some(2), Some(2))]);
    let table = server.as_host(&format!("GET /api/v1/experiments/{id}/entries.csv"), "").await.text;
    let table = rows(table.trim_start_matches('\u{feff}'));
    assert_eq!((&*table[0]["when"], table[0]["score"].parse()), ("distance(predator) < 90", Ok(done.ranking[0].mean)));

    server.as_host("PATCH policy", json!({ "leaderboard": false })).await.ok();
    assert_eq!(code_of(ann.client().experiment(id).await), "host_only");
    server.as_host("PATCH policy", json!({ "shown_experiment": id })).await.ok();
    assert_eq!(ann.client().experiment(id).await.unwrap().ranking, done.ranking);

    let entries = server.host().entries().await.unwrap();
    server.signal("KILL");
    drop(server);
    let server = start(&folder, "worksheet_cup --paused --seed 1");
    assert_eq!(server.host().entries().await.unwrap(), entries);
    assert_eq!(finished(server.host().client(), id).await.ranking, done.ranking);
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_cluster_she_practices_and_the_host_ranks_through_any_node() {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let nodes = [0; 2].map(|_| broker.node());
    nodes[0].host().send(RoomCommand::Load { scenario: "worksheet_cup".into(), seed: Some(1) }).await.unwrap();
    for node in &nodes {
        let own = author(node, &entry("90")).await.practice(&entry("50"), Some(1)).await.unwrap();
        own.send(RoomCommand::Pause {}).await.unwrap();
        assert_eq!(own.entries().await.unwrap()[0].rules, Some(entry("50").rules));
        assert!(own.state().await.unwrap().boids.len() > 20);
    }
    let id = tournament(&nodes[1], 6, 50).await;
    assert_eq!(assert_the_command_repeats(nodes[0].host().client(), id).await.ranking.len(), 2);
}
