//! Players' own rules: what they do, what they cannot do, and how they fare when the world changes around them.

use flockd_protocol::Command;
use flockd_protocol::play::PlayerEntry;
use flockd_protocol::state::Boid;
use flockd_scenario::{Checks, Entry, PlayerRule};
use flockd_sim::{CancelToken, Vectors, World};
use serde_json::{Value, json};

use crate::arbitrary::{Arbitrary, Numbers};
use crate::{HasColumns, after, assert_sound, built_in, score, seeds, send, world};

pub fn enter(world: &mut World, player: u32, rules: Value) -> Result<Vec<u32>, String> {
    send(world, json!({ "type": "play", "player": player, "rules": rules }))
}

fn entry_of(world: &World, player: u32) -> PlayerEntry {
    world.entries(&CancelToken::NEVER).into_iter().find(|entry| entry.player.id == player).unwrap()
}

fn owned_by(world: &World, player: u32) -> Vec<Boid> {
    world.state().boids.into_iter().filter(|boid| boid.owner() == Some(player)).collect()
}

/// Ants that stand still, unless a rule sends them east or south at one unit a tick. Each player has two.
fn ants(more: Value) -> World {
    let ants = json!({
        "count": 3, "min_speed": 0, "max_speed": 1, "max_force": 100,
        "variables": { "steps": { "next": "steps + 1" }, "sight": { "start": 50 } },
        "behaviors": {
            "east": { "kind": "force", "formula": "vector(1, 0) - velocity" },
            "south": { "kind": "force", "formula": "vector(0, 1) - velocity" },
            "stop": { "kind": "force", "formula": "-velocity" },
        },
        "rules": [{ "name": "stand", "do": ["stop"] }],
    });
    let mut scenario = json!({ "species": { "ants": ants }, "play": { "species": "ants", "boids": 2, "rules": true } });
    flockd_scenario::merge_patch::apply(&mut scenario, &more);
    world(scenario)
}

/// The velocity that all boids of a player have, to the nearest unit.
#[track_caller]
fn heading(world: &World, player: Option<u32>) -> [i32; 2] {
    let boids = world.state().boids.into_iter().filter(|boid| boid.owner() == player);
    let mut all = Vec::from_iter(boids.map(|boid| [boid.vx, boid.vy].map(|part| part.round() as i32)));
    all.dedup();
    assert_eq!(all.len(), 1, "{all:?}");
    all[0]
}

#[test]
fn each_player_s_boids_follow_the_first_of_their_own_rules_that_holds() {
    let mut world = ants(json!({}));
    enter(&mut world, 1, json!([{ "when": "steps < 3", "do": ["east"] }, { "do": ["south"] }])).unwrap();
    enter(&mut world, 2, json!([{ "when": "steps < 5", "do": ["south"], "set": { "steps": "steps + 2" } }])).unwrap();
    world.advance(2);
    assert_eq!([None, Some(1), Some(2)].map(|player| heading(&world, player)), [[0, 0], [1, 0], [0, 1]]);
    world.advance(8);
    assert_eq!([None, Some(1)].map(|player| heading(&world, player)), [[0, 0], [0, 1]]);
    let fired = |player| Vec::from_iter(entry_of(&world, player).tallies.iter().map(|tally| tally.fired));
    assert_eq!([fired(1), fired(2)], [vec![6, 14, 0], vec![6, 14]]);
    assert_eq!([1, 2].map(|player| owned_by(&world, player)[0].variables()["steps"]), [10.0, 13.0]);

    let why = world.explain(owned_by(&world, 1)[0].id).unwrap();
    assert_eq!((why.rule.as_deref(), why.conditions.len(), &*why.forces[0].behavior), (Some("2"), 2, "south"));
}

/// The rules of a world's first species as a player would enter them, if a player could.
fn as_entry(world: &World) -> Option<Entry> {
    let (name, species) = world.scenario().species.iter().next()?;
    let written = species.rules.as_ref().filter(|rules| rules.iter().all(|rule| rule.add.is_empty()))?;
    let copy = |it: &flockd_scenario::Rule| PlayerRule {
        when: it.when.clone(),
        behaviors: it.behaviors.clone(),
        set: it.set.clone(),
    };
    let rules = Vec::from_iter(written.iter().map(copy));
    // A draw is keyed by the name of its rule.
    let draws = ["random", "normal", "chance"].iter().any(|word| json!(rules).to_string().contains(word));
    (!draws && world.scenario().entry_faults(name, &rules).is_empty()).then(|| Entry { rules, ..Entry::default() })
}

#[test]
fn in_random_worlds_an_entry_of_the_species_own_rules_gives_the_same_bits_as_those() {
    let mut compared = 0;
    for seed in seeds(150) {
        let scenario = Arbitrary::new(seed, [Numbers::Usual, Numbers::Lattice][seed as usize % 2]).scenario(60);
        let name = scenario.species.keys().next().unwrap();
        let play = json!({ "species": name, "boids": 7, "rules": true });
        let mut world = World::new(scenario.set("play", play).unwrap(), seed);
        let Some(entry) = as_entry(&world) else { continue };
        for player in 1..=3 {
            world.apply_with(Checks::Stored, &Command::enter(Some(player), entry.clone())).unwrap();
        }
        let mut plain = world.without_rules(|_| false);
        let expected = after(&mut plain, 8);
        for vectors in Vectors::available() {
            let mut world = world.clone();
            world.use_vectors(vectors);
            let mut found = after(&mut world, 8);
            found.iter_mut().zip(&expected).for_each(|(found, expected)| found.rule.clone_from(&expected.rule));
            assert!(found == expected, "seed {seed} with {}", vectors.name());
            assert!(entry_of(&world, 1).tallies.iter().any(|tally| tally.fired > 0), "seed {seed}");
        }
        compared += 1;
    }
    assert!(compared >= 30, "{compared}");
}

/// A round of `worksheet_cup` in which so many players each have other rules.
fn cup(players: u32, changes: Value) -> World {
    let mut world = World::new(built_in("worksheet_cup").patch(&changes).unwrap(), 3);
    for player in 1..=players {
        let rules = json!([
            { "when": format!("distance(predator) < {}", 20 + player), "do": ["evade", "separation"] },
            { "when": format!("mean(prey, 30, other.speed) > 2 and random() < 1 / {player}"), "do": ["alignment"] },
            { "when": format!("energy < {}", 3 * player), "do": ["arrive"] },
        ]);
        enter(&mut world, player, rules).unwrap();
    }
    send(&mut world, json!({ "type": "start_round", "countdown": 0 })).unwrap();
    world
}

#[test]
fn a_round_gives_the_same_bits_on_every_vector_width_on_any_threads_and_from_a_checkpoint() {
    let large = json!({ "world": { "width": 6000, "height": 4000 }, "species": { "prey": { "count": 6000 } } });
    for (start, ticks) in [(cup(25, json!({})), 200), (cup(150, large), 12)] {
        let run = |vectors, threads, is_saved: bool| {
            let mut world = start.clone();
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                for _ in 0..2 {
                    world.use_vectors(vectors);
                    world.advance(ticks / 2);
                    if is_saved {
                        world = World::load(&world.save()).unwrap();
                    }
                }
            });
            world.save()
        };
        let first = run(Vectors::default(), 1, false);
        assert!(Vectors::available().into_iter().all(|vectors| run(vectors, 3, true) == first));
    }
}

#[test]
fn tallies_add_up_to_a_player_s_totals() {
    let mut world = cup(10, json!({}));
    world.advance(1_500);
    let mut caught = 0;
    for player in 1..=10 {
        let (tallies, totals) = (entry_of(&world, player).tallies, score(&world, player));
        assert_eq!(tallies.iter().map(|tally| tally.caught).sum::<u64>(), totals.caught);
        assert_eq!(tallies.iter().map(|tally| tally.fired).sum::<u64>(), totals.lifetime + totals.caught);
        caught += totals.caught;
    }
    let mut pack = World::new(built_in("pack"), 1);
    enter(&mut pack, 1, json!([{ "when": "resting", "do": ["wander"] }, { "do": ["pursue"] }])).unwrap();
    pack.advance(6_000);
    let catches = entry_of(&pack, 1).tallies[1].catches;
    assert!(caught > 10 && catches > 3 && catches == score(&pack, 1).catches, "{caught} {catches}");
}

#[test]
fn a_bad_entry_says_where_and_why_and_changes_nothing() {
    let mut world = ants(json!({}));
    let before = world.save();
    let long = json!({ "when": format!("steps > 1{}", " + 1".repeat(100)) });
    let refusals = [
        (json!([{ "do": ["east"] }, { "do": ["eest"] }]), "rules.1.do", "Did you mean `east`?"),
        (json!([{ "when": "stepps > 1" }]), "rules.0.when", "Did you mean `steps`?"),
        (json!([{ "when": "steps >" }]), "rules.0.when", ""),
        (json!([{ "name": "hello" }]), "name", ""),
        (json!([{ "add": { "scent": 1 } }]), "add", ""),
        (json!([{ "set": { "mood": 1 } }]), "rules.0.set.mood", "steps"),
        (json!(vec![json!({}); 33]), "rules", "32"),
        (json!(vec![long; 10]), "rules", "over the limit of 4"),
    ];
    let of_body = ["max_speed", "max_force", "sight", "size"].map(|key| (json!([{ "set": { key: 9 } }]), key, "body"));
    for (rules, path, words) in refusals.into_iter().chain(of_body) {
        let refusal = enter(&mut world, 1, rules).unwrap_err();
        assert!(refusal.contains(path) && refusal.contains(words) && world.save() == before, "{refusal}");
    }
    assert!(enter(&mut World::new(built_in("hawks"), 1), 1, json!([])).unwrap_err().contains("do not write rules"));
}

#[test]
fn a_costly_entry_is_refused_at_its_costliest_rule_however_many_have_entered() {
    let total = |nth: u32| format!("sum(prey, 600, sin({nth} * other.distance) * exp(other.speed)) > 0");
    let heavy = Vec::from_iter((1..=4).map(total)).join(" or ");
    let rules = json!([{ "when": "sees(predator)", "do": ["evade"] }, { "when": &heavy, "do": ["wander"] }]);
    let refusals = [0, 60].map(|players| enter(&mut cup(players, json!({})), 99, rules.clone()).unwrap_err());
    assert!(refusals[0].contains("rules.1") && refusals[0].contains("may take 0.25%"), "{}", refusals[0]);
    assert_eq!(refusals[0], refusals[1]);
    // A small radius saves nothing among boids that crowd at the food.
    let nearby = json!([{ "when": heavy.replace("600", "25") }]);
    assert!(enter(&mut cup(0, json!({})), 1, nearby).is_err());
    let rich = [
        "distance(predator) < 90 and mean(predator, 150, other.speed) > 2",
        "neighbors(prey, 40) > 5 or collision_ahead",
        "length(mean(prey, 80, other.offset, other.teammate)) > 30",
        "neighbors > 3 and sees(predator) and sees(food)",
    ];
    enter(&mut cup(0, json!({})), 1, rich.iter().map(|when| json!({ "when": when })).collect()).unwrap();
}

#[test]
fn a_review_points_out_rules_that_can_never_fire() {
    let rules = json!([{ "when": "steps < 9" }, { "when": "steps < 5" }, {}, { "when": "steps > 20" }]);
    let review = ants(json!({})).review(serde_json::from_value(json!({ "rules": rules })).unwrap()).unwrap();
    assert!(review.errors.is_empty());
    assert_eq!(Vec::from_iter(review.warnings.iter().map(|fault| &*fault.path)), ["rules.1", "rules.3"]);
}

#[test]
fn an_entry_is_fixed_for_a_round_and_has_rules_or_is_steered() {
    let (mut world, [east, south]) = (ants(json!({})), ["east", "south"].map(|way| json!([{ "do": [way] }])));
    enter(&mut world, 1, east.clone()).unwrap();
    let hers = send(&mut world, json!({ "type": "start_round", "countdown": 0, "ticks": 20 })).unwrap();
    world.advance(5);
    assert_eq!(enter(&mut world, 1, east.clone()).unwrap(), hers);
    assert!(world.apply(&Command::steer(hers[0], 1.0, 1.0)).unwrap_err().to_string().contains("cannot be steered"));
    for _ in 0..2 {
        assert!(enter(&mut world, 1, south.clone()).unwrap_err().contains("cannot change during a round"));
        assert_eq!(world.apply(&Command::play(Some(1))).unwrap_err().code, "in_round");
        world.apply(&Command::Leave { player: Some(1) }).unwrap();
    }
    // She waits for her boids, as if they had been caught.
    assert!(enter(&mut world, 1, east).unwrap().is_empty());
    world.advance(70);
    assert_eq!(entry_of(&world, 1).tallies[0].fired, 10);

    enter(&mut world, 1, south).unwrap();
    world.advance(1);
    assert_eq!((heading(&world, Some(1)), entry_of(&world, 1).score), ([0, 1], None));
    let steered = world.apply(&Command::play(Some(1))).unwrap().ids[0];
    world.apply(&Command::steer(steered, 1.0, 1.0)).unwrap();
    assert_eq!(entry_of(&world, 1).rules, None);
}

#[test]
fn young_follow_their_parent_s_player_s_rules_and_rules_read_values_that_follow_formulas() {
    let breeding = json!({ "when": "tick == 1", "chance": 1, "limit": 100 });
    let more = json!({ "parameters": { "turn": 0 }, "species": { "ants": { "breeding": breeding } }, "play": { "steer": false } });
    let mut world = ants(more);
    enter(&mut world, 1, json!([{ "when": "turn < 5", "do": ["east"] }, { "do": ["south"] }])).unwrap();
    world.apply(&Command::set("formulas", json!({ "parameters.turn": "tick" }))).unwrap();
    world.advance(4);
    assert!(owned_by(&world, 1).len() > 2 && heading(&world, Some(1)) == [1, 0]);
    world.advance(3);
    assert_eq!(heading(&world, Some(1)), [0, 1]);
}

#[test]
fn whatever_number_a_formula_changes_rules_do_what_they_would_if_they_were_entered_afresh() {
    let conditions = [
        "speed > pace",
        "neighbors(prey, reach) > 2",
        "hurry > 0",
        "glow > 0.5",
        "slope > 0.5",
        "sum(prey, 60, other.seen) > 1",
        "sees(predator) or collision_ahead or neighbors > 2",
        "mood > 0.5",
    ];
    let more = json!({
        "parameters": { "pace": 1, "reach": 9, "haste": 1 }, "definitions": { "hurry": "speed - haste" },
        "fields": { "glow": { "formula": "sin(x + 99 * haste)" }, "slope": { "formula": "x / 600", "range": [0, 1] } },
        "species": { "prey": { "variables": { "mood": { "range": [0, 1] } } } },
    });
    let scenario = built_in("worksheet_cup").patch(&more).unwrap();
    for (path, formula) in [
        ("parameters.pace", "tick % 4"),
        ("parameters.reach", "1 + 90 * (tick % 2)"),
        ("parameters.haste", "tick % 4"),
        ("species.prey.view_angle", "10 + 160 * (tick % 2)"),
        ("species.prey.sight", "10 + 160 * (tick % 2)"),
        ("species.prey.max_speed", "1 + tick % 4"),
        ("species.predator.catching.rest", "tick % 2"),
    ] {
        let mut world = World::new(scenario.set("formulas", json!({ path: formula })).unwrap(), 1);
        for (when, player) in conditions.into_iter().zip(1..) {
            let rules =
                json!([{ "when": when, "do": ["cohesion"] }, { "do": ["arrive"], "set": { "mood": "x / 600" } }]);
            enter(&mut world, player, rules).unwrap();
        }
        let mut reloaded = world.clone();
        world.advance(30);
        for _ in 0..30 {
            reloaded.advance(1);
            reloaded = World::load(&reloaded.save()).unwrap();
        }
        assert!(world.save() == reloaded.save(), "{path}");
    }
}

#[test]
fn a_rule_that_the_host_s_change_breaks_is_skipped_until_it_fits_again() {
    let mut world = ants(json!({}));
    let east = world.scenario().to_value()["species"]["ants"]["behaviors"]["east"].clone();
    enter(&mut world, 1, json!([{ "do": ["east"] }, { "do": ["south"] }])).unwrap();
    let outcome = world.apply(&Command::set("species.ants.behaviors.east", Value::Null)).unwrap();
    assert!(format!("{outcome:?}").contains("entries_no_longer_fit"), "{outcome:?}");
    let mut world = World::load(&world.save()).unwrap();
    world.advance(1);
    assert_eq!(heading(&world, Some(1)), [0, 1]);
    world.apply(&Command::set("species.ants.behaviors.east", east)).unwrap();
    world.advance(1);
    assert_eq!(heading(&world, Some(1)), [1, 0]);
    world.apply(&Command::set("play.rules", false)).unwrap();
    world.advance(1);
    assert_eq!(heading(&world, Some(1)), [0, 0]);
}

#[test]
fn entries_outlast_any_command_in_random_worlds() {
    for seed in seeds(60) {
        let mut arbitrary = Arbitrary::new(seed, [Numbers::Usual, Numbers::Extreme][seed as usize % 2]);
        let scenario = arbitrary.scenario(30);
        let play = json!({ "species": scenario.species.keys().next(), "boids": 3, "rules": true, "reward": "speed" });
        let mut world = World::new(scenario.set("play", play).unwrap(), seed);
        let Some(entry) = as_entry(&world) else { continue };
        for player in 1..=3 {
            world.apply_with(Checks::Stored, &Command::enter(Some(player), entry.clone())).unwrap();
        }
        for _ in 0..25 {
            _ = world.apply(&arbitrary.command(&world));
            let mut loaded = World::load(&world.save()).unwrap();
            assert!(after(&mut world, 2) == after(&mut loaded, 2) && world.save() == loaded.save(), "seed {seed}");
            assert_sound(&world);
            world.state().boids.iter().rev().take(3).for_each(|boid| _ = world.explain(boid.id).unwrap());
        }
    }
}

#[test]
fn teammates_are_the_boids_of_the_same_player_or_of_nobody() {
    let mates = json!({ "next": "sum(ants, 2000, other.teammate)" });
    let mut world = ants(json!({ "species": { "ants": { "variables": { "mates": mates } } }, "play": { "boids": 4 } }));
    [1, 2].into_iter().for_each(|player| _ = enter(&mut world, player, json!([])).unwrap());
    for boid in after(&mut world, 1) {
        assert_eq!(boid.variables()["mates"], if boid.owner().is_some() { 3.0 } else { 2.0 });
    }
}
