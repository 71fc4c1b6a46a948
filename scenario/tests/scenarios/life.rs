//! Traits, life, groups and formulas as people write them.

use flockd_scenario::Scenario;
use serde_json::{Value, json};

use crate::{assert_says, built_in, faults, prey, read};

#[test]
fn each_slip_is_met_with_its_place_and_its_fix() {
    let hunter = "[species.hawk]\nmax_speed = 1\ncatching = { target = 'prey', success = ";
    let slips = [
        ("death.when = 'age-1 > 5'", "prey.death.when", "`age - 1`"),
        ("death.when = 'agee > 5'", "prey.death.when", "Did you mean `age`?"),
        ("death.when = true", "prey.death.when", "not an expression"),
        ("death.when = 'energy < 0'", "prey.death.when", "Give it `feeding = {}`"),
        ("death.chance = 'resting'", "prey.death.chance", "no `catching`"),
        ("death.chance = 'on_grass'", "prey.death.chance", "no `grass`"),
        ("death.chance = 'target.age'", "prey.death.chance", "Only a `success`"),
        ("death.chance = 'distance'", "prey.death.chance", "in parentheses"),
        (
            "breeding.chance = 'neighbors(prey, far)'",
            "prey.breeding.chance",
            "`far` is not a number, `sight` or one of the `parameters`",
        ),
        ("breeding.share = 50", "prey.breeding.share", "from 0 to 1"),
        ("breeding.limit = 2000000\n[species.b]\nmax_speed = 1\ncount = 1", "species", "Lower a `breeding.limit`"),
        ("behaviors.seek = { target = 'grass' }", "seek.target", "no `grass`"),
        ("behaviors.wander.scale = '0,5'", "wander.scale", "decimal comma"),
        ("traits.bold = 0.5", "traits.bold", "not a table"),
        ("traits.bold = {}", "traits.bold", "`start` is missing"),
        ("traits.bold.start = [2, 1]", "bold.start", "Put the lower one first"),
        ("traits.bold = { start = 2, range = [0, 1] }", "bold.start", "within 0 to 1"),
        ("traits.sight.start = [-1, 1]", "sight.start", "from 0 to"),
        ("traits.bold.start = 1\ncolor = 'bould'", "prey.color", "Did you mean `bold`?"),
        ("traits.bold.start = 1\nboids = [{ x = 1, y = 1, traits.bold = 2 }]", "boids.0.traits.bold", "Give 1 to 1"),
        ("start_area = [9, 9, 1, 1]", "start_area", "left, top, right and bottom"),
        (&format!("{hunter}'target.energy' }}"), "catching.success", "its target has no `energy`"),
        (
            &format!("{hunter}'target.bold' }}"),
            "catching.success",
            "a trait or variable of each species that it catches",
        ),
        ("[grass]\ncell = 0.5\nregrow = 9", "grass.cell", "Give 0.81 or more"),
        ("[groups]\nall = ['pray']", "groups.all.0", "Did you mean `prey`?"),
        ("[groups]\nprey = ['prey']", "groups.prey", "Give the group another"),
        ("[formulas]\n'species.prey.sigt' = 1", "formulas.species.prey.sigt", "Did you mean `sight`?"),
        ("[formulas]\n'species.prey.sight' = 'speed'", "formulas.species.prey.sight", "all that a formula reads"),
        ("[formulas]\n'species.prey.predator' = 1", "formulas.species.prey.predator", "not a number"),
        ("[formulas]\n'world.width' = 'tick'", "formulas.world.width", "cannot have a formula"),
        (
            "[parameters]\na = 1\nb = 1\n[formulas]\n'parameters.a' = 'b'\n'parameters.b' = 'a'",
            "formulas.parameters.a",
            "`parameters.a` needs `parameters.b` needs `parameters.a`",
        ),
    ];
    for (lines, place, words) in slips {
        let report = faults(prey(lines));
        assert_says(&report, words);
        assert!(report.list().len() == 1 && report.list()[0].path.ends_with(place), "{report}");
    }
}

#[test]
fn what_does_nothing_draws_a_warning() {
    let mistakes = [
        ("traits.bold = { start = 0, mutation = 0.1 }", "Give it a `range`"),
        ("feeding.graze = 3", "no `grass`"),
        ("catching = { target = 'prey', gain = 3 }", "no energy"),
        ("breeding.chance = 4", "0.05 for 5%"),
    ];
    for (lines, words) in mistakes {
        assert_says(Scenario::read("test", prey(lines).as_bytes()).unwrap().1.as_warnings().concat(), words);
    }
}

#[test]
fn other_ways_to_write_it_give_the_same_scenario() {
    let pairs = [
        ("[formulas]\n'species.prey.sight' = 'tick'", "[formulas]\nspecies.prey.sight = 'tick'"),
        ("rules = [{ name = 'a', when = '1', do = [] }]", "rules = [{ name = 'a', when = 1, do = [] }]"),
        ("feeding = {}", "feeding.graze = 0"),
    ];
    for (one, other) in pairs {
        assert_eq!(read(prey(one)).to_value(), read(prey(other)).to_value());
    }
    let with_key = prey("traits.max_speed.start = [1, 3]");
    assert_eq!(read(with_key.replace("max_speed = 3\n", "")), read(with_key));
}

#[test]
fn a_key_that_is_left_out_reads_as_its_default() {
    let meadow = built_in("meadow");
    let paths =
        ["species.prey.feeding.graze", "species.predator.catching.success", "species.prey.behaviors.evade.scale"];
    assert_eq!(paths.map(|path| meadow.get(path).unwrap()), [0, 1, 1]);
}

#[test]
fn a_value_with_a_formula_cannot_be_set_by_hand_until_that_is_gone() {
    let (zones, path) = (built_in("zones"), "species.fish.behaviors.cohesion.radius");
    let patch = json!({ "species": { "fish": { "behaviors": { "cohesion": { "radius": 9 } } } } });
    for refused in [
        zones.set(path, json!(9)),
        zones.set(&path.replace("behaviors", "behaviours"), Value::Null),
        zones.patch(&patch),
    ] {
        assert_says(refused.unwrap_err(), "the formula \"zone + 140\"");
    }
    let freed = zones.set(&format!("formulas.{path}"), Value::Null).unwrap();
    assert_eq!(freed.set(path, json!(9)).unwrap().get(path).unwrap(), 9.0);
}

#[test]
fn removing_what_an_expression_needs_names_that_expression() {
    let removals = [
        (
            "evolution",
            "species.finches.traits.sociability",
            "the trait `sociability` is in use by the behavior `alignment`",
        ),
        (
            "evolution",
            "parameters.confusion",
            "the parameter `confusion` is in use by the `catching.success` of `hawks`",
        ),
        ("wolves", "species.sheep.feeding", "`feeding` is in use by the `death.when` of `sheep`"),
        ("safety", "groups.birds", "the group `birds` is in use"),
        ("safety", "species.loners", "the species `loners` is in use by the group `birds`"),
        ("ecosystem", "grass", "`grass` is in use by the behavior `seek`"),
        ("zones", "parameters.zone", "the parameter `zone` is in use by the formula for"),
    ];
    for (name, path, words) in removals {
        assert_says(built_in(name).set(path, Value::Null).unwrap_err(), words);
    }
}
