//! Living worlds against the server's cap on boids, and in guests' hands.

use flockd_protocol::RoomCommand;
use serde_json::json;

use super::*;

/// A paused room on a server that holds 1,000 boids.
fn small_server(formulas: Value) -> Rig {
    let ants = json!({ "count": 2, "max_speed": 1, "breeding": { "limit": 500 }, "behaviors": { "cohesion": {} } });
    let species = json!({ "ants": ants, "bees": { "max_speed": 1 } });
    let world = json!({ "width": 900, "height": 900 });
    let mut rig =
        Rig::new(json!({ "world": world, "species": species, "parameters": { "p": 0 }, "formulas": formulas }));
    rig.room.reservation = BoidQuota::new(1_000).reservation();
    rig
}

#[test]
fn a_breeding_limit_counts_toward_the_cap_before_any_is_born() {
    let mut rig = small_server(json!({}));
    let wolves = RoomCommand::Load { scenario: "wolves".into(), seed: None };
    for command in [
        Command::set("species.bees.count", 501).into(),
        Command::set("species.ants.breeding.limit", 1_001).into(),
        AnyCommand::from(wolves),
    ] {
        assert!(rig.send(&Actor::Host, command).unwrap_err().to_string().contains("1000"));
    }
    rig.host(Command::set("species.bees.count", 500));
    rig.host(Command::spawn("ants", 1.0, 1.0));
    rig.step(30);
    assert_eq!(rig.room.world().population(), 1_000);
}

#[test]
fn a_formula_that_passes_the_cap_pauses_the_room_and_says_why() {
    let mut rig = small_server(json!({ "species.bees.count": "100 * tick" }));
    assert!(
        rig.send(&Actor::Host, RoomCommand::Step { ticks: Some(100) }).unwrap_err().to_string().contains("formula")
    );
    assert_eq!((rig.room.world().tick(), rig.room.world().boids(1).len()), (6, 500));
    assert!(rig.room.notice.as_ref().unwrap().to_string().contains("too many boids"));
}

#[test]
fn a_guest_sets_neither_traits_nor_a_value_that_has_a_formula() {
    let mut rig = small_server(json!({ "species.ants.sight": "p + 1" }));
    let student = rig.join();
    assert!(rig.send(&student, Command::set("species.ants.sight", 5)).unwrap_err().to_string().contains("p + 1"));
    rig.host(Command::set("species.bees.predator", true));
    let spawn = |traits| Command::Spawn {
        species: "bees".into(),
        x: None,
        y: None,
        count: None,
        visit: None,
        traits,
        variables: None,
    };
    assert_eq!(rig.send(&student, spawn(Some(BTreeMap::new()))).unwrap_err().code, "host_only");
    rig.send(&student, spawn(None)).unwrap();
}

#[test]
fn a_living_world_comes_back_from_a_restart_and_a_rewind_as_it_was() {
    for name in ["wolves", "arms_race", "zones"] {
        let mut rig = Rig::new(name);
        rig.host(Command::set(
            "parameters",
            json!({ "lambs": 0.1, "cubs": 0.1, "speed_cost": 2, "sight_cost": 1, "zone": 9 }),
        ));
        rig.host(Command::set("formulas.parameters.zone", "tick"));
        rig.step(40);
        let halfway = rig.room.world().save();
        rig.step(40);
        let end = rig.room.world().save();
        let charts = rig.charts().history;
        rig.restart();
        assert_eq!(rig.charts().history, charts);
        assert!(rig.room.world().save() == end, "{name}");
        rig.rewind(&Destination::tick(40, None));
        assert!(rig.room.world().save() == halfway, "{name}");
    }
}

#[test]
fn variables_come_back_from_a_restart_a_rewind_and_a_recording_as_they_were() {
    let mut rig = Rig::new("epidemic");
    let cure = |id| {
        serde_json::from_value::<Command>(
            json!({ "type": "set_variables", "id": id, "variables": { "health": "immune" } }),
        )
        .unwrap()
    };
    rig.step(20);
    rig.host(cure(3));
    rig.host(Command::set(
        "species.people.variables.days",
        json!({ "start": "random()", "next": "days + (health == ill)" }),
    ));
    rig.step(20);
    let halfway = rig.room.world().save();
    rig.step(1);
    rig.host(cure(4));
    rig.step(20);
    let (end, charts, recording) = (rig.room.world().save(), rig.charts().history, rig.recording());
    assert!(charts.last().unwrap().species["people"].get("ever_ill") > Some(0.01));
    rig.restart();
    assert!(rig.charts().history == charts && rig.room.world().save() == end);
    rig.rewind(&Destination::tick(40, None));
    assert!(rig.room.world().save() == halfway);
    let mut other = Rig::new("meadow");
    other.open_recording(&recording);
    other.rewind(&Destination::tick(40, None));
    assert_eq!(other.hash(), rig.hash());
}

#[test]
fn a_guest_sets_no_variable_and_writes_no_formula() {
    let mut rig = Rig::new("lanes");
    rig.host(Command::set("species.walkers.predator", true));
    let (student, before) = (rig.join(), rig.hash());
    let commands = json!([
        { "type": "set_variables", "id": 0, "variables": { "way": 1 } },
        { "type": "set_variables_of_many", "ids": [0], "variables": { "way": [1] } },
        { "type": "spawn", "species": "walkers", "variables": { "way": 1 } },
        { "type": "set", "path": "species.walkers.behaviors.walk.formula", "value": "heading" },
        { "type": "set", "path": "species.walkers.variables.way.next", "value": 1 },
        { "type": "set", "path": "definitions.forward", "value": 1 },
    ]);
    for command in serde_json::from_value::<Vec<Command>>(commands).unwrap() {
        assert_eq!(rig.send(&student, command.clone()).unwrap_err().code, "host_only", "{command:?}");
    }
    assert_eq!(rig.hash(), before);
}
