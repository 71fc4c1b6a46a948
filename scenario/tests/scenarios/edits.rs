//! Reading and changing a scenario by path.

use flockd_scenario::{Scenario, parse_value};
use serde_json::json;

use crate::{assert_says, built_in, prey, read};

#[test]
fn a_path_names_a_value_whether_written_or_defaulted() {
    let cases = [
        ("species.prey.rules.feed.when", json!("hunger <= 0 and distance(food) < 300")),
        ("species.prey.feeding.start.1", json!(1000.0)),
        ("species.prey.behaviors.cohesion.radius", json!(60.0)),
        ("species.prey.behaviors.cohesion.with", json!(["prey"])),
        ("species.prey.behaviors.separation.falloff", json!("inverse")),
        ("parameters.escape_distance", json!(250.0)),
        ("food.0.x", json!(null)),
    ];
    cases.into_iter().for_each(|(path, value)| assert_eq!(built_in("worksheet").get(path).unwrap(), value, "{path}"));
    assert_eq!(built_in("vicsek").get("species.particles.rules.all.do").unwrap(), json!(["alignment"]));
}

#[test]
fn a_radius_follows_sight_until_it_is_set_and_again_once_it_is_unset() {
    let (radius, sight) = ("species.prey.behaviors.cohesion.radius", "species.prey.sight");
    let own = built_in("worksheet").set_all([(radius, json!(9)), (sight, json!(80))]).unwrap();
    assert_eq!(own.get(radius).unwrap(), 9.0);
    assert_eq!(own.set(radius, json!(null)).unwrap().get(radius).unwrap(), 80.0);
}

#[test]
fn an_unknown_path_is_refused_with_a_suggestion() {
    let cases = [
        ("species.pray.max_speed", "Did you mean `prey`?"),
        ("species.prey.max_sped", "Did you mean `max_speed`?"),
        ("species.prey.rules.escap.when", "Did you mean `escape`?"),
        ("species.prey.behaviors.cohesoin", "Did you mean `cohesion`?"),
        ("parameters.escape", "Did you mean `escape_distance`?"),
        ("escape_distance", "Did you mean `parameters.escape_distance`?"),
        ("cohesion.weight", "Did you mean `species.prey.behaviors.cohesion.weight`?"),
        ("species.predator.feeding.full", "Set `species.predator.feeding` first"),
        ("food.1.x", "Choose from: 0."),
        ("world.width.x", "End the path"),
    ];
    for (path, words) in cases {
        assert_says(built_in("worksheet").set(path, json!(1)).unwrap_err(), words);
    }
}

#[test]
fn changes_are_checked_together() {
    let (meadow, narrow) = (built_in("meadow"), ("world.width", json!(500)));
    assert_says(meadow.set_all([narrow.clone()]).unwrap_err(), "obstacles.1.x");
    assert_eq!(meadow.set_all([narrow, ("obstacles.1.x", json!(9))]).unwrap().world.width, 500.0);
}

#[test]
fn a_slider_goes_with_what_it_controls() {
    let patch = json!({ "species": { "birds": { "behaviours": { "cohesion": null } } } });
    let labels = built_in("benchmark").patch(&patch).unwrap().sliders.into_iter().map(|slider| slider.label);
    assert_eq!(Vec::from_iter(labels), ["Separation", "Alignment"]);
}

#[test]
fn a_typed_value_needs_no_quotes() {
    let cases = [
        ("5", json!(5)),
        (".5", json!(0.5)),
        ("true", json!(true)),
        ("#ff0000", json!("#ff0000")),
        ("speed < 2", json!("speed < 2")),
        ("{ x = 1 }", json!({ "x": 1 })),
        ("['a', 'b']", json!(["a", "b"])),
        ("nan", json!("nan")),
    ];
    cases.into_iter().for_each(|(text, value)| assert_eq!(parse_value(text), value));
}

#[test]
fn removing_what_is_in_use_names_each_use_at_its_own_path() {
    let scenario = read(prey(
        "feeding = {}\ncatching.target = 'hawk'\nbehaviors = { flee.target = 'hawk', cohesion.with = ['prey', 'hawk'] }\n\
         rules = [{ name = 'run', when = 'sees(hawk) and distance(hawk) < near and hunger > 0', do = ['flee'] }]\n\
         [parameters]\nnear = 9\n[species.hawk]\nmax_speed = 1",
    ));
    let cases: [(&str, &[&str]); 4] = [
        ("species.hawk", &["catching.target", "behaviors.cohesion.with.1", "behaviors.flee.target", "rules.run.when"]),
        ("species.prey.behaviors.flee", &["rules.run.do.0"]),
        ("species.prey.feeding", &["rules.run.when"]),
        ("parameters.near", &["rules.run.when"]),
    ];
    for (removed, uses) in cases {
        let patch = removed.rsplit('.').fold(json!(null), |inner, key| json!({ key: inner }));
        for faults in [scenario.set(removed, json!(null)).unwrap_err(), scenario.patch(&patch).unwrap_err()] {
            let paths = faults.list().iter().map(|fault| fault.path.trim_start_matches("species.prey."));
            assert_eq!(Vec::from_iter(paths), uses);
            faults.list().iter().for_each(|fault| assert_says(fault, "is in use by the"));
            assert_says(faults, "the rule `run` of `prey`");
        }
    }
    assert_says(scenario.set("species.prey.catching.target", json!("hwak")).unwrap_err(), "is not a species");
}

#[test]
fn a_list_of_names_needs_no_quotes_but_text_in_brackets_stays_text() {
    let typed = |path: &str, text: &str| built_in("worksheet").set(path, parse_value(text))?.get(path);
    assert_eq!(
        typed("species.prey.rules.feed.do", "[separation, cohesion]").unwrap(),
        json!(["separation", "cohesion"])
    );
    assert_eq!(typed("description", "[draft]").unwrap(), "[draft]");
    assert_says(typed("species.prey.rules.feed.do", "[separation").unwrap_err(), "Put quotes around each name");
    assert_says(typed("species.prey.catching", "{target=predator}").unwrap_err(), "Put quotes around the text");
}

#[test]
fn every_spelling_of_a_path_is_the_same_path() {
    let worksheet = built_in("worksheet");
    let cases = [
        ("species.prey.behaviours.cohesion.weight", "species.prey.behaviors.cohesion.weight"),
        ("species.prey.rules.0.when", "species.prey.rules.escape.when"),
        ("food.+00.amount", "food.0.amount"),
    ];
    cases.into_iter().for_each(|(path, usual)| assert_eq!(worksheet.usual_spelling(path), usual));
    let twice = json!({ "species": { "prey": { "colour": "rule", "color": "heading" } } });
    assert_says(worksheet.patch(&twice).unwrap_err(), "two spellings");
    // Names are the user's own, so these are two parameters.
    let slider = "[[sliders]]\nlabel = 'a'\npath = 'parameters.colour'\nrange = [0, 1]";
    let scenario = read(prey(&format!("[parameters]\ncolor = 0\ncolour = 0\n{slider}")));
    assert_eq!(scenario.guest_range("parameters.color").unwrap(), None);
}

#[test]
fn a_slider_opens_a_number_of_the_hosts_to_guests_only_if_it_says_so() {
    let slider = "[[sliders]]\nlabel = 'a'\npath = 'species.prey.count'\nrange = [5, 50]";
    assert_eq!(read(prey(slider)).guest_range("species.prey.count").unwrap(), None);
    let opened = read(prey(&format!("{slider}\nguests = true")));
    assert_eq!(opened.guest_range("species.prey.count").unwrap(), Some([5.0, 50.0]));
    assert_eq!(opened.guest_range("world.width").unwrap(), None);
}

#[test]
fn placed_boids_come_through_the_changes_that_leave_them_alone_and_follow_the_others() {
    let slider = "[[sliders]]\nlabel = 'a'\npath = 'species.hawk.boids.0.x'\nrange = [0, 9]";
    let hawk = "[species.hawk]\nmax_speed = 1\nboids = [{ x = 5, y = 6 }]";
    let scenario = read(prey(&format!("boids = [{{ x = 700, y = 2 }}]\n{hawk}\n{slider}")));
    let first_x = |edited: Result<Scenario, _>| {
        let edited = edited.unwrap();
        assert_eq!((&edited.species["hawk"], &edited.sliders), (&scenario.species["hawk"], &scenario.sliders));
        edited.species["prey"].boids.first().map(|boid| boid.x)
    };
    assert_eq!(first_x(scenario.set("species.prey.sight", json!(9))), Some(700.0));
    assert_eq!(first_x(scenario.patch(&json!({ "species": { "prey": { "sight": 9 } } }))), Some(700.0));
    assert_eq!(first_x(scenario.set("species.prey.boids.0.x", json!(9))), Some(9.0));
    assert_eq!(first_x(scenario.set("species.prey", json!({ "max_speed": 1 }))), None);
    assert_eq!(first_x(scenario.patch(&json!({ "species": { "prey": { "boids": null } } }))), None);
    assert_eq!(scenario.get("species.prey").unwrap()["boids"][0]["x"], 700.0);
    assert_says(scenario.set("world.width", json!(500)).unwrap_err(), "species.prey.boids.0.x");
}
