//! Games on a real server: by REST, by socket, by script and by crowd.

use std::process::Command as Process;
use std::sync::Arc;

use flockd_client::Command;
use flockd_protocol::api::{Destination, Stepped};
use flockd_protocol::play::Scores;
use flockd_scenario::columns::Column;
use serde_json::{Value, json};

use super::durability::start;
use super::{KEY, Server, code_of};
use crate::folder::Folder;

#[tokio::test]
async fn a_round_of_designers_is_scored_saved_as_a_table_and_survives_a_kill() {
    let folder = Arc::new(Folder::new());
    let server = start(&folder, "designers --paused --seed 1");
    let (ann, who) = server.guest().join().await.unwrap();
    assert!(ann.cost("grazers", &[("teeth", 1.0)]).await.unwrap() > ann.cost("grazers", &[]).await.unwrap());
    assert_eq!(ann.play(None, &[("teeth", 0.75)]).await.unwrap().len(), 8);
    assert_eq!(code_of(ann.start_round(None).await), "host_only");
    server.host().start_round(Some(300)).await.unwrap();
    server.host().step(500).await.unwrap();
    let scores = ann.scores(None).await.unwrap();
    assert!(
        scores.round.unwrap().over && scores.scores[0].name == who.name && scores.scores[0].births > 0,
        "{scores:?}"
    );
    let table = ann.scores_csv().await.unwrap();
    let [header, row] = Vec::from_iter(table.lines())[..] else { panic!("{table}") };
    assert!(
        header.ends_with("births,caught,traits.teeth,steered")
            && row.starts_with(&format!("1,1,{},", who.name))
            && row.ends_with(",0.75,0")
    );

    server.signal("KILL");
    drop(server);
    let server = start(&folder, "designers --paused --seed 1");
    assert_eq!(server.guest().scores(None).await.unwrap(), Scores { now: None, ..scores });
    assert_eq!(server.guest().players().await.unwrap(), [who]);
}

#[tokio::test]
async fn a_player_steers_on_a_socket_and_a_rewind_takes_that_back() {
    let server = Server::start("survive --paused");
    let (ann, _) = server.guest().join().await.unwrap();
    let boid = ann.play(None, &[]).await.unwrap()[0];
    server.host().step(1).await.unwrap();
    ann.stream().await.unwrap().command(Command::steer(boid, 20.0, 30.5)).await.unwrap();
    assert_eq!(ann.explain(boid).await.unwrap().columns.get(&Column::GoalY), Some(30.5));
    server.host().rewind(&Destination::tick(0, None)).await.unwrap();
    let why = ann.explain(boid).await.unwrap();
    assert_eq!([Column::Owner, Column::GoalY].map(|column| why.columns.get(&column)), [Some(1.0), None]);
}

#[tokio::test]
async fn one_step_acts_steps_and_observes_and_a_retry_does_none_of_it_twice() {
    let server = Server::start("herding --paused");
    let host = server.host();
    let body = json!({ "commands": [{ "type": "spawn", "species": "dogs" }, Command::steer(40, 600.0, 9.0)], "ticks": 3, "state": true });
    let headers = [("authorization", &*format!("Bearer {KEY}")), ("idempotency-key", "one")];
    for _ in 0..2 {
        let answer = server.ask("POST /api/v1/rooms/main/step", &headers, &body).await.ok();
        let Stepped { applied, state, .. } = serde_json::from_value(answer).unwrap();
        assert_eq!((applied.tick, applied.ids), (3, vec![40]));
        assert_eq!(state.unwrap(), host.state().await.unwrap());
    }
    assert_eq!(
        code_of(host.act(vec![Command::steer(40, 1.0, 1.0), Command::steer(99, 1.0, 1.0)], 1).await),
        "not_found"
    );
    let state = host.state().await.unwrap();
    assert_eq!((state.tick, state.boids.len(), state.boids[40].columns.get(&Column::GoalX)), (3, 41, Some(600.0)));

    host.resume().await.unwrap();
    let running = host.act(Vec::new(), 5).await.unwrap();
    assert_eq!(running.state.unwrap().tick, running.applied.tick);
}

#[tokio::test]
async fn the_python_hawk_plays_and_catches() {
    let server = Server::start("hawks --set parameters.confusion=0 --set species.hawks.catching.reach=200");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/hawk.py");
    let output = Process::new("python3")
        .args([script, "--url", &server.url, "--catches", "2"])
        .env("no_proxy", "*")
        .output()
        .unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(" catches."), "{output:?}");
    assert_eq!(server.guest().summary().await.unwrap().status.players, 0);
}

#[tokio::test]
async fn a_crowd_plays() {
    let server = Server::start("hawks");
    let report: Value = serde_json::from_str(
        &server.folder.output(&format!("crowd {} --viewers 5 --seconds 2 --play --json --real", server.url)),
    )
    .unwrap();
    assert!(report["actions"].as_u64() > Some(5) && report["actions_refused"] == 0, "{report}");
    assert!(server.guest().state().await.unwrap().boids.iter().any(|boid| boid.columns.get(&Column::GoalX).is_some()));
    let meadow = Server::start("meadow");
    meadow.folder.assert_ends(&format!("crowd {} --viewers 1 --play --real", meadow.url), 2, "has no game");
}
