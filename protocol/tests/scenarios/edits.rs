//! Reading and changing a scenario by path.

use flockd_protocol::scenario::parse_value;
use serde_json::json;

use crate::{assert_says, built_in};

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
