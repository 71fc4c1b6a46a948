//! Steps of building, on every built-in scenario.

use flockd_scenario::{Edit, Relation, Scenario, built_in_names};
use serde_json::json;

fn all() -> impl Iterator<Item = (&'static str, Scenario)> {
    built_in_names().map(|name| (name, Scenario::built_in(name).unwrap()))
}

#[track_caller]
fn after(scenario: &Scenario, edit: Edit) -> Scenario {
    let edited = scenario.after(&edit).unwrap_or_else(|faults| panic!("{edit:?}: {faults}")).scenario;
    edited.check().unwrap();
    edited
}

fn relate(species: &str, relation: Relation, other: &str, on: bool) -> Edit {
    Edit::Relate { species: species.into(), relation, other: other.into(), on }
}

#[test]
fn every_part_of_every_built_in_can_be_removed() {
    for (name, scenario) in all() {
        let mut paths = Vec::from_iter(scenario.parameters.keys().map(|it| format!("parameters.{it}")));
        paths.extend(scenario.groups.keys().map(|it| format!("groups.{it}")));
        paths.extend(scenario.grass.as_ref().map(|_| "grass".into()));
        for (key, species) in &scenario.species {
            paths.push(format!("species.{key}"));
            paths.extend(species.behaviors.keys().map(|it| format!("species.{key}.behaviors.{it}")));
            paths.extend(species.traits.keys().map(|it| format!("species.{key}.traits.{it}")));
            paths.extend(species.feeding.as_ref().map(|_| format!("species.{key}.feeding")));
            paths.extend(species.catching.as_ref().map(|_| format!("species.{key}.catching")));
        }
        for path in paths {
            let edited = after(&scenario, Edit::Remove { path: path.clone() });
            assert!(!edited.get(&path).is_ok_and(|value| !value.is_null()), "{name} still has {path}");
            assert!(edited.species.len() + 1 >= scenario.species.len(), "{path} took a species of {name}");
        }
    }
}

#[test]
fn a_removal_takes_only_what_used_it() {
    let hawks = Scenario::built_in("hawks").unwrap();
    let edited = hawks.after(&Edit::Remove { path: "species.hawks".into() }).unwrap();
    let mut removed = edited.removed;
    removed.sort();
    assert_eq!(removed, ["play", "species.starlings.behaviors.flee", "species.starlings.rules.flee"]);
    let starlings = &edited.scenario.species["starlings"];
    assert_eq!(starlings.rules()[..], hawks.species["starlings"].rules()[1..]);
    assert_eq!(edited.scenario.sliders, hawks.sliders);
}

#[test]
fn every_species_can_be_renamed_and_back() {
    for (name, scenario) in all() {
        for species in scenario.species.keys() {
            let renamed = after(&scenario, Edit::RenameSpecies { species: species.clone(), name: " red  fox".into() });
            assert!(renamed.species.contains_key("red_fox") && !renamed.species.contains_key(species));
            let back = after(&renamed, Edit::RenameSpecies { species: "red_fox".into(), name: species.clone() });
            assert_eq!(back, scenario, "{species} of {name}");
        }
    }
}

#[test]
fn a_new_species_keeps_a_color_of_its_own_and_its_sliders_follow_its_name() {
    let mut world = Scenario::from_value(json!({ "world": { "width": 900, "height": 600 } })).unwrap();
    for name in ["red fox", "mice"] {
        world = after(&world, Edit::AddSpecies { name: name.into() });
    }
    let slider = json!({ "label": "Red fox: speed", "path": "species.red_fox.max_speed", "range": [2, 9] });
    world = world.set("sliders", json!([slider])).unwrap();
    world = after(&world, Edit::RenameSpecies { species: "red_fox".into(), name: "cats".into() });
    assert_eq!(["cats", "mice"].map(|name| world.species[name].color.clone().unwrap()), ["#ffb347", "#56c2ff"]);
    assert_eq!(world.sliders[0].label, "Cats: speed");
}

#[test]
fn a_name_that_is_taken_or_odd_is_refused() {
    let meadow = Scenario::built_in("meadow").unwrap();
    for (name, why) in [("prey", "already"), ("food", "already"), ("a.b", "not a valid name"), (" ", "not a valid")] {
        let refusal = meadow.after(&Edit::AddSpecies { name: name.into() }).unwrap_err().to_string();
        assert!(refusal.starts_with("name: ") && refusal.contains(why), "{refusal}");
    }
}

#[test]
fn every_relation_can_be_switched_on_and_off_in_every_built_in() {
    for (_, scenario) in all() {
        let scenario = after(&scenario, Edit::AddSpecies { name: "newts".into() });
        for species in scenario.species.keys() {
            let others = scenario.species.keys().map(String::as_str);
            let pairs =
                others.flat_map(|other| [Relation::Hunts, Relation::Flees, Relation::FlocksWith].map(|it| (it, other)));
            for (relation, other) in pairs.chain([(Relation::Eats, "food"), (Relation::Eats, "grass")]) {
                let off = after(&scenario, relate(species, relation, other, false));
                // A `success` that reads its prey's traits cannot take on prey without them.
                if relation == Relation::Hunts && off.after(&relate(species, relation, other, true)).is_err() {
                    assert!(off.species[species].catching.as_ref().unwrap().success.is_some());
                    continue;
                }
                let on = after(&off, relate(species, relation, other, true));
                assert_ne!(on, off, "{species} {relation:?} {other}");
                assert_eq!(after(&on, relate(species, relation, other, true)), on);
                assert_eq!(after(&off, relate(species, relation, other, false)), off);
            }
        }
    }
}

#[test]
fn a_hunter_of_two_species_gets_a_group_for_as_long_as_it_needs_one() {
    let mut world = Scenario::from_value(json!({ "world": { "width": 900, "height": 600 } })).unwrap();
    for name in ["rabbits", "mice", "foxes"] {
        world = after(&world, Edit::AddSpecies { name: name.into() });
    }
    let one = after(&world, relate("foxes", Relation::Hunts, "rabbits", true));
    let two = after(&one, relate("foxes", Relation::Hunts, "mice", true));
    assert_eq!(two.groups["prey"], ["mice", "rabbits"]);
    assert_eq!(two.get("species.foxes.rules.hunt.when").unwrap(), "sees(prey) and not resting");
    assert_eq!(after(&two, relate("foxes", Relation::Hunts, "mice", false)), one);
    let none = after(&one, relate("foxes", Relation::Hunts, "rabbits", false));
    let foxes = &none.species["foxes"];
    assert_eq!((&foxes.catching, &foxes.behaviors, foxes.rules().len()), (&None, &world.species["foxes"].behaviors, 1));
}
