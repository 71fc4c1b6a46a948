//! Limits and prices go by what a world can become.

use flockd_protocol::RoomCommand;
use flockd_scenario::{Scenario, built_in_names};
use serde_json::json;

use super::*;

#[test]
fn a_tick_in_which_a_formula_makes_a_million_boids_is_a_job_also_after_a_restart() {
    let formulas = json!({ "species.birds.count": "100 + 1500000 * (tick >= 30)" });
    let birds = json!({ "max_speed": 2, "behaviors": { "cohesion": {} } });
    let mut rig = Rig::new(
        json!({ "world": { "width": 800, "height": 800 }, "species": { "birds": birds }, "formulas": formulas }),
    );
    rig.step(30);
    for _ in 0..2 {
        rig.host(RoomCommand::Resume {});
        rig.turn(PERIOD);
        rig.turn(PERIOD);
        assert_eq!((rig.room.tick(), rig.boids(), rig.jobs.iter().any(Job::is_tick)), (30, 100, true));
        assert!(rig.submit(&Actor::Host, RoomCommand::Pause {}, None).take().unwrap().is_ok());
        rig.restart();
    }
}

#[test]
fn a_guest_s_slider_is_priced_in_a_small_world_too() {
    let by_formula = json!({
    "formulas": { "species.birds.sight": "10 + reach * (tick > 600)" },
    "species": { "birds": { "count": 4_000, "max_speed": 2, "behaviors": { "cohesion": { "inner_radius": 1 } } } },
    });
    let by_grass = json!({
    "grass": { "cell": 4, "regrow": 100_000, "start": 0 },
    "formulas": { "species.birds.sight": "reach" },
    "species": { "birds": { "count": 500, "max_speed": 2, "behaviors": { "seek": { "target": "grass" } } } },
    });
    for mut scenario in [by_formula, by_grass] {
        scenario["world"] = json!({ "width": 4_000, "height": 4_000 });
        scenario["parameters"] = json!({ "reach": 10 });
        scenario["sliders"] = json!([{ "label": "Reach", "path": "parameters.reach", "range": [10, 5_000] }]);
        let mut rig = Rig::new(scenario);
        let student = rig.join();
        assert_eq!(rig.send(&student, Command::set("parameters.reach", 5_000)).unwrap_err().code, "too_heavy");
        rig.send(&student, Command::set("parameters.reach", 20)).unwrap();
    }
}

#[test]
fn in_a_large_world_guests_move_only_the_sliders_that_are_marked_for_them_and_add_no_boids() {
    let mut rig = Rig::new("slime");
    let student = rig.join();
    let count = json!({ "label": "Specks", "path": "species.specks.count", "range": [1, 30_000], "guests": true });
    rig.host(Command::set("sliders.0", count));
    rig.send(&student, Command::set("parameters.turn", 30)).unwrap();
    for command in [Command::set("species.specks.max_speed", 2), Command::set("species.specks.count", 24_001)] {
        assert!(rig.refusal(&student, command).contains("only the host steers"));
    }
}

#[test]
fn guests_can_move_every_built_in_slider_to_both_ends_but_in_a_game_of_rules() {
    for name in built_in_names().filter(|name| !["million", "benchmark"].contains(name)) {
        let scenario = Scenario::built_in(name).unwrap();
        for slider in &scenario.sliders {
            let Some(ends) = scenario.guest_range(&slider.path).unwrap() else { continue };
            for value in ends {
                let mut rig = Rig::new(name);
                let student = rig.join();
                let outcome = rig.send(&student, Command::set(&slider.path, value));
                let takes_rules = scenario.play.as_ref().is_some_and(|play| play.rules);
                assert_eq!(outcome.is_err(), takes_rules, "{name}: {} = {value}: {outcome:?}", slider.path);
            }
        }
    }
}
