//! Expressions, traits and life in small worlds whose outcome can be worked out by hand.

use flockd_protocol::Command;
use flockd_scenario::Scenario;
use flockd_scenario::metrics::Metrics;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::{HasColumns, after, assert_sound, birds, world};

fn metrics(world: &World, species: &str) -> Metrics {
    world.measure().species.remove(species).unwrap()
}

fn set(world: &mut World, path: &str, value: Value) -> Vec<String> {
    world.apply(&Command::set(path, value)).unwrap().notes.iter().map(ToString::to_string).collect()
}

/// Boids at rest on these points.
fn standing(points: impl IntoIterator<Item = (u32, u32)>) -> Value {
    points.into_iter().map(|(x, y)| json!({ "x": x, "y": y })).collect()
}

#[test]
fn a_scale_is_cut_to_its_range_and_is_nothing_where_undefined() {
    let cases = [
        ("2 * x / y", 4.0),
        ("1 / 0", 1e3),
        ("-distance(food)", -1e3),
        ("0 * distance(food)", 0.0),
        ("sqrt(-1 - x) + 5", 0.0),
    ];
    for (scale, expected) in cases {
        let drift = json!({ "drift": { "x": 1, "weight": 0.5, "scale": scale } });
        let mut world = birds(json!({ "max_speed": 1e4, "boids": standing([(20, 10)]), "behaviors": drift }));
        assert_eq!(world.explain(0).unwrap().forces[0].scale, Some(expected), "{scale}");
        assert_eq!(after(&mut world, 1)[0].vx, expected / 2.0, "{scale}");
    }
}

#[test]
fn a_name_that_a_scenario_has_hides_a_new_word_and_leaves_a_released_condition_as_it_was() {
    let rule = |when: &str| json!([{ "name": "yes", "when": when, "do": [] }]);
    for when in ["speed < speed", "x == 7 and age == 9 and y == 10", "speed < not", "distance(grass) == 5"] {
        let species = json!({
            "birds": { "max_speed": 1, "boids": standing([(20, 10)]), "rules": rule(when) },
            "grass": { "max_speed": 1, "boids": standing([(25, 10)]) },
        });
        let parameters = json!({ "speed": 1, "x": 7, "age": 9, "not": 1 });
        let mut world =
            world(json!({ "species": species, "parameters": parameters, "grass": { "cell": 800, "regrow": 1 } }));
        let boid = after(&mut world, 1).remove(0);
        assert_eq!((boid.rule.as_deref(), boid.age()), (Some("yes"), None), "{when}");
    }
}

#[test]
fn a_cell_feeds_one_grazer_of_any_id_and_is_then_bare_for_regrow_ticks() {
    let feeding = json!({ "start": [0, 0], "full": 1e6, "decay": 1, "graze": 10, "cost": "0.25 * on_grass" });
    let species =
        json!({ "birds": { "max_speed": 0, "boids": standing([(1, 1), (2, 2), (3, 3), (4, 4)]), "feeding": feeding } });
    let mut world = world(json!({ "species": species, "grass": { "cell": 100, "regrow": 3 } }));
    let totals = [(); 4].map(|()| after(&mut world, 1).iter().map(|boid| boid.energy().unwrap()).sum::<f32>());
    assert_eq!(totals, [6.0, 2.0, -2.0, 4.0]);
    for boid in after(&mut world, 5_996) {
        let meals = (boid.energy().unwrap() + 6_000.0 + 2_000.0 * 0.25) / 11.0;
        assert!((430.0..570.0).contains(&meals), "boid {} got {meals} of 2000", boid.id);
    }
}

#[test]
fn bare_cells_start_with_an_even_draw_of_ticks_to_go() {
    let world = world(json!({ "grass": { "cell": 8, "regrow": 4, "start": 0.2 } }));
    for ticks in 0..=4 {
        let cells = world.grass().unwrap().bare.iter().filter(|&&it| it == ticks).count();
        assert!((1_850..2_150).contains(&cells), "{cells} cells have {ticks} to go");
    }
}

#[test]
fn a_hunter_rests_after_a_miss_as_after_a_catch() {
    let catching = json!({ "target": "prey", "rest": 2, "success": "tick > 0", "gain": 5, "respawn": false });
    let hawk = json!({ "max_speed": 0, "boids": standing([(9, 9)]), "catching": catching, "feeding": { "start": [0, 0], "decay": 0 } });
    let mut world =
        world(json!({ "species": { "hawk": hawk, "prey": { "max_speed": 0, "boids": standing([(9, 9); 3]) } } }));
    let energies = [(); 8].map(|()| after(&mut world, 1)[0].energy().unwrap());
    assert_eq!(energies, [0.0, 0.0, 0.0, 5.0, 5.0, 5.0, 10.0, 10.0]);
    assert_eq!((metrics(&world, "prey").get("caught"), metrics(&world, "hawk").get("caught")), (Some(2.0), Some(0.0)));
}

#[test]
fn each_survivor_is_as_likely_to_be_the_parent_of_a_respawned_boid() {
    let placed = [0, 1, 2, 3, 4].map(|nth| json!({ "x": 100 * nth, "y": 9, "traits": { "mark": nth } }));
    let prey = json!({ "max_speed": 0, "boids": placed, "traits": { "mark": { "start": 9, "range": [0, 9] } } });
    let hawks = json!({ "max_speed": 0, "boids": standing([(100, 9), (200, 9)]), "catching": { "target": "prey" } });
    let scenario = world(json!({ "species": { "hawks": hawks, "prey": prey } })).scenario().clone();
    let mut heirs = [0; 5];
    for seed in 0..600 {
        after(&mut World::new(scenario.clone(), seed), 1)[5..]
            .iter()
            .for_each(|it| heirs[it.traits()["mark"] as usize] += 1);
    }
    assert!(heirs[1] + heirs[2] == 0 && [0, 3, 4].iter().all(|&at| (340..460).contains(&heirs[at])), "{heirs:?}");
}

#[test]
fn a_population_that_explodes_stops_at_its_limit_and_no_id_is_favored_there() {
    let traits = json!({ "mark": { "start": [0, 1] } });
    let mut world = birds(json!({ "count": 1_000, "max_speed": 1, "traits": traits, "breeding": { "limit": 1_300 } }));
    let boids = after(&mut world, 1);
    let parent = |mark: f32| boids.iter().position(|boid| boid.traits()["mark"] == mark).unwrap();
    let parents = Vec::from_iter(boids[1_000..].iter().map(|child| parent(child.traits()["mark"])));
    assert!(parents.is_sorted() && (430..570).contains(&parents[150]), "{parents:?}");
    world.advance(5);
    assert_eq!((world.population(), metrics(&world, "birds").get("births")), (1_300, Some(300.0)));
}

#[test]
fn a_mutation_is_an_even_draw_that_is_cut_to_the_range() {
    let traits = json!({ "mark": { "start": 1, "range": [0, 9], "mutation": 2 } });
    let mut world = birds(json!({ "count": 4_000, "max_speed": 1, "traits": traits, "breeding": {} }));
    let marks = Vec::from_iter(after(&mut world, 1)[4_000..].iter().map(|child| child.traits()["mark"].ceil() as u32));
    let counts = [0, 1, 2, 3].map(|mark| marks.iter().filter(|&&it| it == mark).count());
    assert!(counts.iter().all(|count| (900..1_100).contains(count)), "{counts:?}");
}

#[test]
fn a_world_that_runs_out_of_ids_stops_breeding_and_says_so() {
    let mut bytes = birds(json!({ "count": 3, "max_speed": 1, "breeding": {} })).save();
    let next_id = bytes.windows(4).position(|tag| tag == b"NEXT").unwrap() + 8;
    bytes[next_id..next_id + 4].copy_from_slice(&(u32::MAX - 5).to_le_bytes());
    let (body, sum) = bytes.split_last_chunk_mut().unwrap();
    let mut crc = flate2::Crc::new();
    crc.update(body);
    *sum = crc.sum().to_le_bytes();
    let mut world = World::load(&bytes).unwrap();
    assert!(!world.is_out_of_ids());
    world.advance(5);
    assert!(world.is_out_of_ids() && world.population() == 8);
    assert_eq!(World::load(&world.save()).unwrap().state(), world.state());
}

#[test]
fn traits_follow_live_changes_and_a_spawn_may_give_them() {
    let mut world = birds(json!({ "count": 50, "max_speed": 1 }));
    set(&mut world, "species.birds.traits.size", json!({ "start": [2, 8] }));
    let sizes = |world: &World| Vec::from_iter(world.state().boids.iter().map(|boid| boid.traits()["size"]));
    let drawn = sizes(&world);
    set(&mut world, "species.birds.traits.bold", json!({ "start": 1 }));
    assert!(sizes(&world) == drawn && metrics(&world, "birds").get("traits.size.sd") > Some(1.0));
    let notes = set(&mut world, "species.birds.traits.size", json!({ "start": 4, "range": [4, 5] }));
    assert!(notes[0].contains("traits.size.start"));
    assert_eq!(sizes(&world), Vec::from_iter(drawn.iter().map(|size| size.clamp(4.0, 5.0))));

    let spawn = |name: &str, value| Command::Spawn {
        species: "birds".into(),
        x: Some(1.0),
        y: Some(1.0),
        count: None,
        visit: None,
        traits: Some([(name.into(), value)].into()),
        variables: None,
    };
    let written = serde_json::to_vec(&spawn("size", 4.5)).unwrap();
    world.apply(&flockd_scenario::input::from_json(&written).unwrap()).unwrap();
    for (command, words) in [(spawn("size", 6.0), "Give 4 to 5"), (spawn("sise", 4.0), "Did you mean `size`?")] {
        assert!(world.apply(&command).unwrap_err().to_string().contains(words));
    }
    assert_eq!(sizes(&world)[50..], [4.5]);
}

#[test]
fn formulas_are_followed_in_order_at_the_start_and_before_each_tick_and_only_when_they_change() {
    let formulas = json!({
        "parameters.a": "b * 2", "parameters.b": "tick + c", "species.birds.sight": "a - 5", "species.birds.count": "2.6 * (tick >= 3)",
    });
    let parameters = json!({ "a": 0, "b": 0, "c": 1 });
    let mut world = world(
        json!({ "species": { "birds": { "count": 9, "max_speed": 1 } }, "parameters": parameters, "formulas": formulas }),
    );
    let read = |world: &World| (world.scenario().species["birds"].sight, world.population());
    let mut seen = vec![read(&world)];
    for _ in 0..4 {
        world.advance(1);
        seen.push(read(&world));
    }
    assert_eq!(seen, [(0.0, 0), (0.0, 0), (0.0, 0), (1.0, 0), (3.0, 3)]);
    assert_eq!(world.explain(0).unwrap().sight, 5.0);
    world.apply(&Command::RemoveBoid { id: 0 }).unwrap();
    set(&mut world, "parameters.c", json!(11));
    assert_eq!(read(&world), (25.0, 2));
    world.advance(2);
    assert_eq!(read(&world), (27.0, 2));
}

#[test]
fn no_formula_makes_a_world_unsound() {
    let scenario = Scenario::built_in("arms_race").unwrap();
    let paths =
        ["grass.cell", "grass.regrow", "species.hares.traits.sight.range.0", "species.foxes.traits.max_speed.start.1"];
    for path in paths.into_iter().chain([
        "species.hares.feeding.start.0",
        "species.foxes.catching.rest",
        "species.hares.breeding.share",
    ]) {
        let formula = json!("(tick - 2) * 1e30 / (tick - 2 != 0)");
        let mut world = World::new(scenario.set(&format!("formulas.{path}"), formula).unwrap(), 1);
        for _ in 0..5 {
            world.advance(1);
            assert_sound(&world);
            assert_eq!(World::load(&world.save()).unwrap().hash(), world.hash(), "{path}");
        }
    }
}

#[test]
fn asking_why_gives_each_expression_its_value() {
    let hawk = json!({
        "max_speed": 0, "boids": standing([(9, 9)]), "traits": { "bold": { "start": 0.5 } },
        "feeding": { "start": [8, 8], "cost": "bold * 4" }, "catching": { "target": "prey", "success": "target.x / 100" },
        "death": { "when": "energy < 0" }, "breeding": { "chance": "energy" },
        "rules": [{ "name": "dive", "when": "2 > bold and energy < x / 2 or resting", "do": [] }],
    });
    let world = world(json!({ "species": { "hawk": hawk, "prey": { "max_speed": 0, "boids": standing([(25, 9)]) } } }));
    let why = world.explain(0).unwrap();
    let values = Vec::from_iter(why.expressions.iter().map(|it| (&*it.key, it.value.unwrap())));
    let expected = [
        ("feeding.cost", 2.0),
        ("catching.success", 0.25),
        ("death.when", 0.0),
        ("death.chance", 1.0),
        ("breeding.chance", 1.0),
    ];
    assert_eq!((values, why.traits()["bold"], why.age()), (expected.into(), 0.5, Some(0)));
    let readings = Vec::from_iter(why.conditions[0].sensors.iter().map(|it| &*it.text));
    assert_eq!(readings, ["bold = 0.5, under 2", "energy = 5, not under x / 2 = 4.5", "resting: no"]);
}
