//! Experiments on one server, and in a cluster.

use std::sync::Arc;

use flockd_client::{Client, Command};
use flockd_protocol::RoomCommand;
use flockd_protocol::api::{Experiment, ExperimentState, NewExperiment, RunAsRoom};
use serde_json::{Value, json};

use super::broker::Broker;
use super::{KEY, Server, code_of, eventually};
use crate::folder::{Folder, rows};

const SPEED: &str = "species.prey.max_speed";

fn new(fields: Value) -> NewExperiment {
    serde_json::from_value(fields).unwrap()
}

fn speeds(seeds: u32, ticks: u32) -> NewExperiment {
    new(json!({ "vary": [{ "path": SPEED, "values": [1, 4] }], "seeds": seeds, "ticks": ticks, "metric": "speed" }))
}

async fn create(client: &Client, new: &NewExperiment) -> u32 {
    client.create_experiment(new).await.unwrap().summary.id
}

pub async fn finished(client: &Client, id: u32) -> Experiment {
    let is_done = async || client.experiment(id).await.is_ok_and(|it| it.summary.state == ExperimentState::Done);
    eventually("the experiment is done", is_done).await;
    client.experiment(id).await.unwrap()
}

/// Does what the page tells a user to: saves the files, and runs the command.
pub async fn assert_the_command_repeats(client: &Client, id: u32) -> Experiment {
    let experiment = finished(client, id).await;
    let folder = Folder::new();
    for (at, name) in experiment.files.iter().enumerate() {
        folder.write(name, client.experiment_source(id, at).await.unwrap());
    }
    folder.output(experiment.command.strip_prefix("flockd ").unwrap());
    assert_eq!(folder.text("table.csv"), String::from_utf8(client.experiment_table(id).await.unwrap()).unwrap());
    assert_eq!(folder.text("figure.svg"), String::from_utf8(client.experiment_svg(id).await.unwrap()).unwrap());
    experiment
}

async fn student(server: &Server) -> Client {
    let token = server.as_guest("POST join", "").await.ok()["token"].as_str().unwrap().to_owned();
    server.guest().client().clone().with_key(token)
}

#[tokio::test]
async fn the_command_that_it_shows_gives_the_same_table_and_figure() {
    let server = Server::start("worksheet --paused");
    let (room, host) = (server.host(), server.host().client().clone());
    let plain = assert_the_command_repeats(&host, create(&host, &speeds(6, 40)).await).await;
    assert!(plain.files.is_empty() && plain.command.starts_with("flockd sweep worksheet --vary"), "{plain:?}");
    assert_eq!([&plain.changed, &plain.measured], ["Prey speed (units a tick)", "Speed of prey (units a tick)"]);
    let verdict = plain.verdict.unwrap();
    assert!(verdict.answer == Some(1) && verdict.sentence.contains("more than chance"), "{verdict:?}");

    room.send(Command::set("species.prey.sight", 71.3)).await.unwrap();
    room.step(33).await.unwrap();
    room.send(Command::spawn("predator", 5.0, 5.0)).await.unwrap();
    server.as_host("POST fork", json!({ "name": "what if" })).await.ok();
    let rule = json!({ "path": "species.prey.rules.escape.when", "values": ["distance(predator) < 250", 0] });
    let cases = [
        (json!({ "vary": [rule], "title": "It's $5 \"more\"!", "last": true }), vec!["main.toml"]),
        (json!({ "from_moment": true, "vary": [{ "path": SPEED, "values": ["1:2:0.5"] }, rule] }), vec!["main.flock"]),
        (json!({ "against": "meadow", "skip": 10, "every": 4, "metric": "bites" }), vec!["main.toml"]),
        (json!({ "against_room": "what if", "from_moment": true }), vec!["main.flock", "what if.flock"]),
    ];
    for (fields, files) in cases {
        let mut new = new(fields);
        (new.seeds, new.ticks) = (2, 30);
        assert_eq!(assert_the_command_repeats(&host, create(&host, &new).await).await.files, files);
    }
    let other = create(&host, &new(json!({ "against": "mill", "seeds": 1, "ticks": 1 }))).await;
    let other = assert_the_command_repeats(&host, other).await;
    assert!(other.measured.contains("of prey or fish") && other.outcomes.iter().all(|it| it.mean.is_some()));
    assert!(host.experiment_png(1).await.unwrap().starts_with(b"\x89PNG"));
}

#[tokio::test]
async fn a_point_opens_as_a_room_that_pauses_on_the_same_number() {
    let server = Server::start("worksheet --paused");
    let host = server.host().client().clone();
    server.host().step(25).await.unwrap();
    for (from_moment, end) in [(false, 20), (true, 45)] {
        let mut new = speeds(2, 20);
        (new.from_moment, new.last, new.metric) = (from_moment, true, "polarization".into());
        let id = create(&host, &new).await;
        let points = finished(&host, id).await.outcomes.remove(1).points;
        assert_ne!(points[0].value, points[1].value, "each repeat has a seed of its own");
        let run = RunAsRoom { run: points[1].run, ..RunAsRoom::default() };
        let room = host.open_run(id, &run).await.unwrap();
        eventually("it has paused", async || room.summary().await.unwrap().status.paused).await;
        let now = room.metrics(None).await.unwrap().now;
        assert_eq!(now.tick, end);
        assert!((now.species["prey"].get("polarization").unwrap() - points[1].value.unwrap()).abs() < 1e-6);
    }
}

#[tokio::test]
async fn a_killed_server_goes_on_with_its_experiments() {
    let folder = Arc::new(Folder::new());
    let start = || Server::start_in(&folder, &format!("serve worksheet --paused --data data --port 0 --key {KEY}"));
    let server = start();
    let host = server.host().client().clone();
    let removed = create(&host, &speeds(1, 1)).await;
    let canceled = create(&host, &speeds(1, 1_000_000)).await;
    assert_eq!(host.cancel_experiment(canceled).await.unwrap().summary.state, ExperimentState::Canceled);
    host.remove_experiment(removed).await.unwrap();
    let id = create(&host, &speeds(40, 300)).await;
    eventually("a run is done", async || host.experiment(id).await.unwrap().summary.done > 0).await;
    drop(server);

    let server = start();
    let host = server.host().client().clone();
    assert_the_command_repeats(&host, id).await;
    let states: Vec<_> = host.experiments().await.unwrap().iter().map(|it| (it.id, it.state)).collect();
    assert_eq!(states, [(id, ExperimentState::Done), (canceled, ExperimentState::Canceled)]);
    assert_eq!(code_of(host.start_experiment(canceled).await), "conflict");
    host.remove_experiment(id).await.unwrap();
    assert_eq!(create(&host, &speeds(1, 1)).await, id + 1);
}

#[tokio::test]
async fn the_class_predicts_first_and_sees_the_votes_only_afterward() {
    let server = Server::start("worksheet --paused");
    let host = server.host().client().clone();
    let mut new = speeds(4, 20);
    new.predict = true;
    let id = create(&host, &new).await;
    let [ada, bo, cy] = [student(&server).await, student(&server).await, student(&server).await];
    for (voter, choice) in [(&ada, 0), (&bo, 1), (&ada, 1), (&cy, 2)] {
        voter.vote(id, choice).await.unwrap();
    }
    assert_eq!(code_of(ada.vote(id, 3).await), "invalid");
    assert_eq!(code_of(server.guest().client().vote(id, 0).await), "not_allowed");
    assert_eq!(code_of(ada.start_experiment(id).await), "host_only");
    let open = ada.experiment(id).await.unwrap();
    let predictions = open.predictions.unwrap();
    assert_eq!((open.summary.done, predictions.voters, predictions.votes), (0, 3, vec![]));
    assert_eq!(predictions.choices, ["1", "4", "No clear difference"]);

    host.start_experiment(id).await.unwrap();
    assert_eq!(code_of(cy.vote(id, 1).await), "conflict");
    assert_eq!(finished(&ada, id).await.predictions.unwrap().votes, [0, 2, 1]);
}

#[tokio::test]
async fn students_run_small_experiments_one_at_a_time_once_the_host_lets_them() {
    let server = Server::start("worksheet --paused");
    let [ada, bo] = [student(&server).await, student(&server).await];
    assert_eq!(code_of(ada.create_experiment(&speeds(1, 1)).await), "not_allowed");
    server.as_host("PATCH policy", json!({ "experiments": true })).await.ok();
    let refused = [
        (json!({ "seeds": 61 }), "too_large"),
        (json!({ "seeds": 1, "ticks": 10_001 }), "too_large"),
        (json!({ "title": "Hello" }), "host_only"),
        (json!({ "vary": [{ "path": "species.prey.count", "values": [9] }] }), "host_only"),
        (json!({ "vary": [{ "path": SPEED, "values": [9_000] }] }), "not_allowed"),
        (json!({ "vary": [{ "path": "species.prey.rules.feed.when", "values": ["speed > 1"] }] }), "host_only"),
    ];
    for (fields, code) in refused {
        assert_eq!(code_of(ada.create_experiment(&new(fields.clone())).await), code, "{fields}");
    }

    // A student's runs take turns with the host's, however many of those came first.
    let host = server.host().client().clone();
    let long = create(&host, &speeds(1_000, 200)).await;
    let slow = create(&ada, &speeds(30, 10_000)).await;
    assert_eq!(code_of(ada.create_experiment(&speeds(1, 1)).await), "conflict");
    assert_eq!(code_of(bo.cancel_experiment(slow).await), "host_only");
    ada.cancel_experiment(slow).await.unwrap();
    finished(&bo, create(&bo, &speeds(2, 10)).await).await;
    assert_eq!(host.cancel_experiment(long).await.unwrap().summary.state, ExperimentState::Canceled);

    for _ in 0..5 {
        finished(&ada, create(&ada, &speeds(1, 1)).await).await;
    }
    assert_eq!(code_of(ada.experiment(slow).await), "not_found");
    assert_eq!(host.experiments().await.unwrap().len(), 7);
}

#[tokio::test]
async fn what_cannot_be_run_is_refused_with_the_reason_and_leaves_nothing() {
    let server = Server::start("worksheet --paused");
    let vary = |path: &str, values: Value| json!([{ "path": path, "values": values }]);
    let cases = [
        (json!({ "room": "mian" }), 404, "main"),
        (json!({ "metric": "order" }), 400, "metric: there is no `order`"),
        (json!({ "species": "fish" }), 400, "species: there is no `fish`"),
        (json!({ "skip": 600 }), 400, "skip 600 leaves none of ticks 600"),
        (json!({ "predict": true }), 400, "nothing to choose between"),
        (json!({ "against": "medow" }), 400, "meadow"),
        (json!({ "vary": vary(SPEED, json!([1, 1.0])) }), 400, "listed twice"),
        (json!({ "vary": vary(SPEED, json!([-1])) }), 400, "vary species.prey.max_speed=-1"),
        (json!({ "vary": vary(SPEED, json!(["1:61:1"])) }), 400, "61 combinations, and an experiment may have 60"),
        (json!({ "vary": vary(SPEED, json!([1, 2, 3])), "seeds": 999 }), 400, "2,997 runs"),
        (json!({ "vary": vary("species.prey.count", json!([200_000])) }), 400, "200,001 boids"),
        (json!({ "seeds": 100, "ticks": 1_000_000 }), 400, "boid updates"),
        (json!({ "from_moment": true, "vary": vary("species.prey.start_radius", json!([9])) }), 400, "under way"),
    ];
    for (fields, status, words) in cases {
        for route in ["experiments", "experiments/forecast"] {
            server.as_host(&format!("POST /api/v1/{route}"), &fields).await.assert_refused(status, words);
        }
    }
    let host = server.host().client().clone();
    let [short, long] = [speeds(1, 10), speeds(1_000, 10_000)];
    let (short, long) =
        (host.forecast_experiment(&short).await.unwrap(), host.forecast_experiment(&long).await.unwrap());
    assert!((short.runs, long.runs) == (2, 2_000) && long.seconds > short.seconds, "{short:?} {long:?}");
    server.host().send(Command::set("species.prey.count", 10_000)).await.unwrap();
    server.as_host("POST /api/v1/experiments", "{}").await.assert_refused(400, "10001 boids");
    assert_eq!(host.experiments().await.unwrap(), []);
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_cluster_a_node_that_dies_loses_no_run() {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let (first, second) = (broker.node(), broker.node());
    let (doomed, other) = (second.host().client().clone(), first.host().client().clone());
    let mut new = speeds(20, 60);
    (new.from_moment, new.predict) = (true, true);
    let id = create(&doomed, &new).await;
    student(&first).await.vote(id, 1).await.unwrap();

    // With the other node stopped, this one is sure to have runs in hand when it is killed.
    first.signal("STOP");
    doomed.start_experiment(id).await.unwrap();
    let jetstream = broker.jetstream().await;
    let queue = async || {
        let stream = jetstream.get_stream("flockd_runs").await.ok()?;
        Some((stream.cached_info().state.messages, stream.consumer_info("nodes").await.ok()?.num_ack_pending))
    };
    eventually("a run is taken", async || queue().await.is_some_and(|(_, taken)| taken > 0)).await;
    drop(second);
    first.signal("CONT");

    let experiment = assert_the_command_repeats(&other, id).await;
    assert_eq!(experiment.predictions.unwrap().votes, [0, 1, 0]);
    eventually("the queue is empty", async || queue().await == Some((0, 0))).await;

    let third = broker.node();
    let late = third.host().client().clone();
    assert_eq!(rows(&String::from_utf8(late.experiment_table(id).await.unwrap()).unwrap()).len(), 80);
    late.remove_experiment(id).await.unwrap();
    assert_eq!(code_of(other.experiment(id).await), "not_found");
}

#[tokio::test]
async fn it_runs_the_world_that_the_host_sees_and_names_what_was_changed() {
    let server = Server::start("meadow --paused");
    let host = server.host().client().clone();
    server.as_host("POST fork", json!({ "name": "hunted" })).await.ok();
    let hunted = host.room("hunted");
    server.as_host("POST /api/v1/rooms/hunted/species/predator/boids", json!({ "count": 7 })).await.ok();
    server.as_host("POST /api/v1/rooms/hunted/walls", json!({ "points": [[9, 9], [99, 9]] })).await.ok();
    hunted.send(Command::set(SPEED, 2.5)).await.unwrap();
    let fields =
        json!({ "against_room": "hunted", "species": "predator", "metric": "population", "seeds": 2, "ticks": 5 });
    let id = create(&host, &new(fields)).await;
    let experiment = assert_the_command_repeats(&host, id).await;
    assert_eq!(Vec::from_iter(experiment.outcomes.iter().map(|it| it.mean)), [Some(1.0), Some(8.0)]);
    let figure = String::from_utf8(host.experiment_svg(id).await.unwrap()).unwrap();
    for words in ["In hunted, changed from meadow", "= 8 (was 1)", "= 2.5 (was", "1 more wall"] {
        assert!(experiment.notes[0].contains(words), "{:?}", experiment.notes);
    }
    assert!(figure.contains("In hunted, changed from meadow"));
}

#[tokio::test]
async fn runs_that_died_out_or_stood_at_their_limit_are_counted_apart() {
    let server = Server::start("worksheet --paused");
    let host = server.host().client().clone();
    let flies = json!({ "count": 9, "max_speed": 1, "death": { "when": "age >= life" }, "breeding": { "when": "life > 99", "limit": 12 } });
    let scenario =
        json!({ "world": { "width": 99, "height": 99 }, "parameters": { "life": 1 }, "species": { "flies": flies } });
    server.host().send(RoomCommand::Load { scenario, seed: None }).await.unwrap();
    let fields = json!({ "vary": [{ "path": "parameters.life", "values": [50, 999] }], "seeds": 2, "ticks": 300 });
    let experiment = assert_the_command_repeats(&host, create(&host, &new(fields)).await).await;
    let first = |at: usize| &experiment.outcomes[at].points[0];
    assert_eq!((first(0).value, first(0).died_at, first(0).at_limit), (None, Some(50), false));
    assert_eq!((first(1).value.is_some(), first(1).died_at, first(1).at_limit), (true, None, true));
    let figure = String::from_utf8(host.experiment_svg(experiment.summary.id).await.unwrap()).unwrap();
    for text in [figure, experiment.verdict.unwrap().sentence] {
        assert!(text.contains("died out in 2 of 2 runs") && text.contains("breeding limit in 2 of 2"), "{text}");
    }
}

#[tokio::test]
async fn a_new_room_does_not_inherit_a_removed_one_s_experiments_or_vote() {
    let server = Server::start("worksheet --paused");
    let host = server.host().client().clone();
    let room =
        async || server.as_host("POST /api/v1/rooms", json!({ "name": "7b", "scenario": "worksheet" })).await.ok();
    room().await;
    let mut new = speeds(1, 1);
    (new.room, new.predict) = ("7b".into(), true);
    let id = create(&host, &new).await;
    host.room("7b").remove().await.unwrap();
    room().await;
    assert_eq!(server.as_guest("GET /api/v1/experiments?room=7b", "").await.ok()["experiments"], json!([]));
    assert_ne!(host.experiment(id).await.unwrap().summary.state, ExperimentState::Predicting);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_whose_queue_nats_refuses_says_so() {
    let broker = Broker::start(Arc::new(Folder::new()), "").await;
    let subjects = vec!["flockd.runs.x.y.z".into()];
    let in_the_way = async_nats::jetstream::stream::Config { name: "other".into(), subjects, ..Default::default() };
    let jetstream = broker.jetstream().await;
    jetstream.create_stream(in_the_way).await.unwrap();
    let node = broker.node();
    let host = node.host().client().clone();
    let id = create(&host, &speeds(1, 1)).await;
    let notice = host.experiment(id).await.unwrap().notice.unwrap_or_default();
    assert!(notice.contains("overlap"), "{notice}");
    jetstream.delete_stream("other").await.unwrap();
    assert_eq!(finished(&host, id).await.notice, None);
}

#[tokio::test]
async fn the_experiment_on_show_is_the_hosts_to_remove_and_then_leaves_the_screens() {
    let server = Server::start("worksheet --paused");
    server.as_host("PATCH policy", json!({ "experiments": true })).await.ok();
    let ada = student(&server).await;
    let shown = create(&ada, &speeds(1, 1)).await;
    server.as_host("PATCH policy", json!({ "shown_experiment": shown, "hide_verdict": true })).await.ok();
    let mut last = shown;
    for _ in 0..8 {
        finished(&ada, last).await;
        last = create(&ada, &speeds(1, 1)).await;
    }
    assert_eq!(code_of(ada.remove_experiment(shown).await), "conflict");
    assert_eq!(server.as_host("POST fork", json!({})).await.ok()["policy"].get("shown_experiment"), None);
    server.host().client().remove_experiment(shown).await.unwrap();
    let policy = server.host().summary().await.unwrap().status.policy;
    assert_eq!((policy.shown_experiment, policy.hide_verdict), (None, false));
}

#[tokio::test]
async fn a_stopped_experiment_says_how_far_it_came() {
    let server = Server::start("worksheet --paused");
    let id = create(server.host().client(), &NewExperiment { predict: true, ..speeds(10, 5) }).await;
    let stopped = server.as_host(&format!("POST /api/v1/experiments/{id}/cancel"), "").await.ok();
    assert!(stopped["method"].as_str().unwrap().starts_with("Stopped after 0 of 20 runs."), "{stopped}");
    assert!(stopped["created"].is_u64() && stopped["design"]["factors"][0]["slider"] == "Prey speed");
}
