//! Vectors, totals, definitions, variables and a species' own metrics: their mistakes, their limits and their edits.

use flockd_scenario::{Edit, Scenario, built_in_names};
use serde_json::json;

use crate::{assert_says, built_in, faults, prey, read};

#[test]
fn each_slip_is_met_with_its_place_and_its_fix() {
    let force = |formula: &str| format!("behaviors.force.formula = '{formula}'");
    let next = |expression: &str| format!("variables.v.next = '{expression}'");
    let slips = [
        (force("speed"), "formula", "a force is a vector"),
        (force("velocity + 1"), "formula", "cannot be added"),
        (force("velocity * heading"), "formula", "dot(u, v)"),
        (force("1 / velocity"), "formula", "length()"),
        (force("if(1, heading, 0)"), "formula", "a vector is needed"),
        (force("other.offset"), "formula", "inside a total"),
        (force("sum(pray, 9, other.offset)"), "formula", "Did you mean `prey`?"),
        (force("sum(prey, 9, offset)"), "formula", "other.offset"),
        (force("sum(prey, 9, other.ofset)"), "formula", "Did you mean `offset`?"),
        (force("sum(food, 9, other.offset)"), "formula", "goes over boids"),
        (force("mean(other.offset)"), "formula", "a species and a radius"),
        (force("steer(heading, 2)"), "formula", "Write it as steer(v)"),
        (next("velocity"), "v.next", "a number is needed"),
        (next("least(prey, 9, other.offset)"), "v.next", "a number is needed"),
        (next("sum(prey, 9, sum(prey, 9, 1))"), "v.next", "inside another"),
        (next("sum(prey, 9, other.energy)"), "v.next", "`feeding = {}`"),
        (next("from_center.x"), "v.next", "only in a metric"),
        (next("speed ** 2"), "v.next", "speed ^ 2"),
        (next("v-1"), "v.next", "v - 1"),
        ("variables.v.start = 'sum(prey, 9, 1)'".into(), "v.start", "cannot go over neighbors"),
        ("variables.v.start = 'v + 1'".into(), "v.start", "circle"),
        ("variables.v.wraps = true".into(), "v.wraps", "needs a `range`"),
        ("variables.v = { states = ['a'], range = [0, 1] }".into(), "v.range", "Remove its `range`"),
        ("variables = { v.states = ['a', 'b'], w.states = ['b'] }".into(), "w.states.0", "same place"),
        ("variables.v = {}\ntraits.v.start = 1".into(), "v", "has this name too"),
        ("variables.v = {}\n[parameters]\nv = 1".into(), "v", "has this name too"),
        ("variables.v = {}\nrules = [{ name = 'a', set = { w = 1 } }]".into(), "set.w", "`variables`"),
        ("variables.v.states = ['a']\nboids = [{ x = 1, y = 1, variables.v = 'b' }]".into(), "variables.v", "`states`"),
        ("metrics.m = 'speed'".into(), "metrics.m", "inside sum()"),
        ("metrics.m = 'mean(random())'".into(), "metrics.m", "cannot draw"),
        ("metrics.m = 'mean(velocity)'".into(), "metrics.m", "a number is needed"),
        ("metrics.speed = 'mean(x)'".into(), "metrics.speed", "have a column"),
        ("[formulas]\n'species.prey.sight' = 'normal()'".into(), "species.prey.sight", "cannot draw"),
        (next("a") + "\n[definitions]\na = 'other.id'", "v.next", "the definition `a` does not fit here"),
    ];
    for (lines, place, words) in slips {
        let report = faults(prey(&lines));
        assert_says(&report, words);
        assert!(report.list().len() == 1 && report.list()[0].path.ends_with(place), "{report}");
    }
    assert_says(faults(prey("[definitions]\na = 'b + 1'\nb = 'a'")), "`a` needs `b` needs `a`");
}

#[test]
fn a_new_name_hides_a_sensor_but_no_function() {
    let names = "variables = { id = {}, sum = {}, pi.states = ['heading'] }\n";
    let scenario = read(prey(&format!(
        "{names}metrics.m = 'sum(sum + id + pi + heading + position)'\n[definitions]\nposition = 1"
    )));
    assert_eq!(scenario.warnings().to_string(), "");
}

#[test]
fn totals_and_definitions_have_their_limits() {
    let totals = |count: usize| Vec::from_iter((1..=count).map(|radius| format!("sum(prey, {radius}, 1)"))).join(" + ");
    let variables = |count: usize, each: usize| {
        prey(&String::from_iter((0..count).map(|nth| format!("variables.v{nth}.next = '{}'\n", totals(each)))))
    };
    read(variables(4, 16));
    assert_says(faults(variables(1, 17)), "limit of 16 totals");
    assert_says(faults(variables(5, 13)), "limit of 64");
    assert_says(faults(variables(17, 1)), "16");

    // Written out, the last of these has two to the 60th parts.
    let doubling = |count: usize| {
        let lines = String::from_iter((1..=count).map(|nth| format!("d{nth} = 'd{0} + d{0}'\n", nth - 1)));
        prey(&format!("variables.v.next = 'd{count}'\n[definitions]\nd0 = 'x'\n{lines}"))
    };
    read(doubling(8));
    assert_says(faults(doubling(60)), "limit of 2000 parts");
    let nested = String::from_iter(
        (1..20).map(|nth| format!("d{nth} = '{}d{}{}'\n", "abs(".repeat(30), nth - 1, ")".repeat(30))),
    );
    assert_says(
        faults(prey(&format!("variables.v.next = 'd19'\n[definitions]\nd0 = 'x'\n{nested}"))),
        "deeper than the limit",
    );
}

#[test]
fn removing_a_variable_takes_what_used_it() {
    let edited = built_in("epidemic").after(&Edit::Remove { path: "species.people.variables.health".into() }).unwrap();
    let people = &edited.scenario.species["people"];
    assert!(people.metrics.is_empty() && people.color.is_none() && edited.scenario.charts.is_empty());
    assert!(built_in("epidemic").set("species.people.variables.health", json!(null)).is_err());
}

#[test]
fn a_brief_file_is_the_same_scenario_without_its_defaults() {
    for scenario in built_in_names().map(built_in) {
        assert_eq!(read(scenario.to_brief_toml()), scenario);
    }
    let full = built_in("reynolds").set("species.birds.behaviors.cohesion.scale", json!(1)).unwrap();
    let brief = full.to_brief_toml();
    assert!(
        brief.contains("world = { width = 2000, height = 2000 }\n")
            && brief.contains("scale = 1,")
            && !brief.contains("view_angle"),
        "{brief}"
    );
}

#[test]
fn each_name_that_an_editor_offers_can_be_used() {
    let lines = "feeding = {}\ncatching.target = 'prey'\n[grass]\ncell = 99\nregrow = 1\n[fields.field]\ncell = 99";
    let scenario = read(prey(&format!("{lines}\n[play]\nspecies = 'prey'")));
    let language = &Scenario::schema()["x-language"];
    let names = Vec::from_iter(language.as_object().unwrap().values().flat_map(|names| names.as_array().unwrap()));
    assert!(names.len() > 55);
    for name in names.into_iter().map(|name| name.as_str().unwrap()) {
        let (start, arguments) = name.split_once('(').unwrap_or((name, ""));
        let value = |argument| match argument {
            "X" => "prey",
            "R" => "9",
            "u" | "v" => "heading",
            "" | "field" => argument,
            _ => "x",
        };
        let arguments = Vec::from_iter(arguments.trim_end_matches(')').split(", ").map(value)).join(", ");
        let text = match name.contains('(') {
            true => format!("{start}({arguments})"),
            false => format!("sum(prey, 9, {name})"),
        };
        scenario.set("definitions.tried", text.into()).unwrap_or_else(|faults| panic!("{name}: {faults}"));
    }
}
