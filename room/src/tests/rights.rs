//! What guests may do, and what is the host's alone.

use flockd_protocol::state::State;
use flockd_scenario::columns::Column;
use serde_json::json;

use super::*;

const GUEST: Actor = Actor::Guest(None);

#[test]
fn guests_steer_within_bounds_and_all_else_is_the_hosts() {
    let mut rig = Rig::new("worksheet");
    let before = rig.hash();
    let patch =
        |prey: Value| Command::Patch { patch: serde_json::from_value(json!({ "species": { "prey": prey } })).unwrap() };
    let of_room = [
        RoomCommand::Pause {},
        RoomCommand::Step { ticks: None },
        RoomCommand::Reset { seed: None, restore: false },
        RoomCommand::Load { scenario: "million".into(), seed: None },
        policy(json!({})),
    ];
    let of_world = [
        Command::RemoveFood { id: 0 },
        Command::RemoveBoid { id: 0 },
        Command::ClearPredators {},
        Command::spawn("prey", 1.0, 1.0),
        Command::set("species.prey.count", 5),
        Command::set("species.prey.predator", true),
        Command::set("species.prey.max_force", Value::Null),
        Command::set("species.prey.rules.escape.when", "speed > 0"),
        Command::set("world.width", 900),
        patch(json!({ "max_speed": 4, "count": 5 })),
        patch(json!({ "feeding": {} })),
    ];
    let mixed = batch([AnyCommand::from(food(0)), RoomCommand::Pause {}.into()], None);
    let batches = of_room.map(Batch::from).into_iter().chain(of_world.map(Batch::from));
    for batch in batches.chain([mixed, batch([food(0)], Some(9))]) {
        assert_eq!(rig.send(&GUEST, batch.clone()).unwrap_err().code, "host_only", "{batch:?}");
    }
    for request in
        [Request::from(Read::Roster), Change::Rewind(Destination::tick(0, None)).into(), Change::ClearRoster.into()]
    {
        assert_eq!(rig.ask::<Applied>(&GUEST, request).unwrap_err().code, "host_only");
    }
    assert_eq!(rig.send(&GUEST, Command::set("species.prey.sight", 5_000)).unwrap_err().code, "guest_range");
    assert_eq!((rig.hash(), rig.events().len()), (before, 0));

    for path in ["species.prey.behaviors.cohesion.radius", "species.prey.view_angle", "parameters.escape_distance"] {
        rig.send(&GUEST, Command::set(path, 100)).unwrap();
    }
}

#[test]
fn a_guest_is_told_what_the_scenario_lacks() {
    let mut rig = Rig::new("benchmark");
    assert!(rig.refusal(&GUEST, hawk()).contains("This scenario has no predator"));
    assert!(rig.refusal(&GUEST, food(0)).contains("no food at all"));
}

#[test]
fn the_policy_binds_guests_and_not_the_host() {
    let mut rig = Rig::new("meadow");
    let student = rig.join();
    let cases = [
        (json!({ "frozen": true }), food(0), "frozen"),
        (json!({ "frozen": false, "move_food": false }), food(0), "not_allowed"),
        (json!({ "spawn": false }), hawk(), "not_allowed"),
        (json!({ "set": false }), Command::set("species.prey.sight", 50), "not_allowed"),
    ];
    for (patch, command, code) in cases {
        rig.host(policy(patch));
        assert_eq!(rig.send(&student, command.clone()).unwrap_err().code, code);
        rig.host(command);
    }
    rig.host(policy(json!({ "spawn": null, "cooldowns": { "spawn": 600 } })));
    rig.send(&student, hawk()).unwrap();
    assert_eq!(rig.send(&student, hawk()).unwrap_err().code, "cooldown");
    assert!(rig.refusal(&GUEST, hawks(2, None)).contains("one predator at a time"));
}

fn hawks(count: u32, visit: Option<u32>) -> Command {
    Command::Spawn {
        species: "predator".into(),
        x: None,
        y: None,
        count: Some(count),
        visit,
        traits: None,
        variables: None,
    }
}

#[test]
fn guests_predators_count_toward_the_quota_until_they_leave() {
    let mut rig = Rig::new("worksheet");
    rig.host(policy(json!({ "predator_quota": 5, "predator_seconds": 30 })));
    // A guest cannot choose how long they stay.
    rig.send(&GUEST, hawks(3, Some(0))).unwrap();
    rig.step(600);
    assert_eq!(rig.send(&GUEST, batch(vec![hawk(); 3], None)).unwrap_err().code, "quota");
    rig.send(&GUEST, batch(vec![hawk(); 2], None)).unwrap();
    rig.host(hawk());

    let counts = |rig: &Rig| (rig.boids(), rig.status().guest_predators);
    rig.step(1_199);
    assert_eq!(counts(&rig), (107, 5));
    rig.step(1);
    assert_eq!(counts(&rig), (104, 2));
    rig.host(Command::ClearPredators {});
    assert_eq!(counts(&rig), (102, 0));
}

#[test]
fn a_hidden_leaderboard_hides_the_recording_and_other_players_boids() {
    let mut rig = Rig::new("hawks");
    rig.player();
    rig.query::<Download>(&GUEST, Query::Recording).unwrap();
    rig.host(policy(json!({ "leaderboard": false })));
    assert!(
        rig.query::<Download>(&GUEST, Query::Recording).is_err_and(|problem| problem.to_string().contains("hidden"))
    );
    rig.recording();
    for (actor, sees_owners) in [(GUEST, false), (Actor::Host, true)] {
        let state: State = rig.query(&actor, Query::State).unwrap();
        assert_eq!(state.boids.iter().any(|boid| boid.columns.get(&Column::Owner).is_some()), sees_owners);
    }
}
