//! What the tests of the real program cannot bring about.

use flockd_protocol::api::RoomSummary;
use flockd_protocol::state::State;
use flockd_protocol::{Command, RoomCommand};
use flockd_room::people::Actor;
use flockd_room::{Change, Query, Read, RoomArgs, RunStart};

use crate::{Config, Key, Server, listen};

#[tokio::test]
async fn a_room_that_panics_stops_alone_and_can_be_opened_again() {
    let listener = listen("127.0.0.1:0".parse().unwrap()).unwrap();
    let server = Server::new(Config::new(Key::random()), listener).await.unwrap();
    let rooms = &server.app.rooms;
    for name in ["doomed", "other"] {
        let meadow = server.app.library().worlds.origin_of(&"meadow".into()).unwrap();
        rooms.create(name, RoomArgs::new(RunStart::new(meadow, 1), true)).await.unwrap();
    }
    let [doomed, other] = ["doomed", "other"].map(|name| rooms.get(name).unwrap());
    doomed.apply(&Actor::Host, Command::spawn("predator", 1.0, 1.0)).await.unwrap();
    // The engine panics on a scenario that was never checked.
    let mut unchecked = flockd_scenario::Scenario::built_in("meadow").unwrap();
    unchecked.species.remove("predator");
    let reload = Change::Reload { name: "meadow".into(), saved: Ok((unchecked.into(), String::new())) };
    assert_eq!(doomed.ask::<bool>(&Actor::Host, reload).await.unwrap_err().code, "stopped");
    doomed.ended().await;
    let refusal = doomed.ask::<RoomSummary>(&Actor::Host, Read::Summary).await.unwrap_err();
    assert!(refusal.to_string().contains("A restart brings it back"));

    other.apply(&Actor::Host, RoomCommand::Step { ticks: Some(5) }).await.unwrap();
    rooms.reopen("doomed").await.unwrap();
    let state = rooms.get("doomed").unwrap().resolve(&Actor::Host, Read::Query(Query::State).into()).await.unwrap();
    assert_eq!(State::try_from(state).unwrap().boids.len(), 402);
}
