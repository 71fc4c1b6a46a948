//! Goals, players and rounds in small worlds whose outcome can be worked out by hand.

use flockd_protocol::Command;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::{HasColumns, after, built_in, score, send, world};

fn play(world: &mut World, player: u32) -> Vec<u32> {
    send(world, json!({ "type": "play", "player": player })).unwrap()
}

#[test]
fn any_boid_can_be_flown_to_a_goal_and_follows_its_rules_again_without_one() {
    let (mut world, mut untouched) = (World::new(built_in("meadow"), 1), World::new(built_in("meadow"), 1));
    for command in [Command::steer(5, 9.0, 9.0), Command::Steer { id: 5, x: None, y: None }] {
        world.apply(&command).unwrap();
    }
    assert_eq!(after(&mut world, 30), after(&mut untouched, 30));
    assert_eq!(world.hash(), untouched.hash());

    world.apply(&Command::steer(0, 800.0, 100.0)).unwrap();
    let why = world.explain(0).unwrap();
    assert_eq!((why.rule.as_deref(), &*why.forces[0].behavior, why.goal()), (None, "goal", Some([800.0, 100.0])));
    let mut world = World::load(&world.save()).unwrap();
    let hawk = after(&mut world, 1_500).remove(0);
    assert!((hawk.x - 800.0).hypot(hawk.y - 100.0) < 5.0, "{hawk:?}");
}

#[test]
fn a_bad_command_says_why_and_changes_nothing() {
    let mut world = World::new(built_in("designers"), 1);
    let before = world.save();
    let refusals = [
        (json!({ "type": "steer", "id": 0, "x": 5 }), "y: it is missing"),
        (json!({ "type": "steer", "id": 0, "x": 5, "y": 801 }), "from 0 to 800"),
        (json!({ "type": "steer_many", "goals": [[0, 1, 1], [999, 1, 1]] }), "no boid 999"),
        (json!({ "type": "play" }), "participant's token"),
        (json!({ "type": "play", "player": 1, "species": "foxes" }), "Choose from: grazers"),
        (json!({ "type": "play", "player": 1, "traits": { "teeth": 2 } }), "Give 0 to 1"),
        (json!({ "type": "play", "player": 1, "traits": { "teath": 1 } }), "Did you mean `teeth`?"),
        (json!({ "type": "end_round" }), "No round"),
    ];
    for (command, words) in refusals {
        let refusal = send(&mut world, command).unwrap_err();
        assert!(refusal.contains(words) && world.save() == before, "{refusal}");
    }
    assert!(
        send(&mut World::new(built_in("meadow"), 1), json!({ "type": "play", "player": 1 }))
            .unwrap_err()
            .contains("no game")
    );
}

/// Cats and mice that all start at one position, beside a food.
fn cats_and_mice(play: Value) -> World {
    let still = |more: Value| {
        let mut species = json!({ "max_speed": 0, "start_area": [9, 9, 9, 9] });
        flockd_scenario::merge_patch::apply(&mut species, &more);
        species
    };
    let cats = still(json!({ "catching": { "target": "mice", "rest": 1_000 } }));
    let mice = still(json!({ "feeding": { "full": 1e6 }, "breeding": { "when": "age == 3", "limit": 50 } }));
    world(
        json!({ "species": { "cats": cats, "mice": mice }, "food": [{ "x": 9, "y": 9, "amount": 1e6 }], "play": play }),
    )
}

#[test]
fn a_player_who_is_caught_is_told_by_whom_and_comes_back_a_second_later() {
    let mut world = cats_and_mice(json!({ "species": ["mice", "cats"], "score": "catches - caught" }));
    play(&mut world, 4);
    send(&mut world, json!({ "type": "play", "player": 7, "species": "cats" })).unwrap();
    world.advance(60);
    let mouse = score(&world, 4);
    assert_eq!((mouse.alive, mouse.caught, mouse.bites, mouse.place, mouse.score), (0, 1, 1, 2, -1.0));
    assert_eq!((mouse.caught_by.as_deref(), mouse.caught_by_player), (Some("cats"), Some(7)));
    assert_eq!((score(&world, 7).catches, score(&world, 7).lifetime, world.population()), (1, 60, 1));
    assert_eq!(after(&mut world, 1).pop().unwrap().owner(), Some(4));
}

#[test]
fn entering_again_or_leaving_skips_no_wait_and_wipes_no_penalty() {
    for leaves in [false, true] {
        let mut world = cats_and_mice(json!({ "species": ["mice", "cats"], "score": "0 - 5 * caught" }));
        send(&mut world, json!({ "type": "spawn", "species": "cats" })).unwrap();
        play(&mut world, 1);
        world.advance(10);
        if leaves {
            send(&mut world, json!({ "type": "leave", "player": 1 })).unwrap();
            world = World::load(&world.save()).unwrap();
        }
        assert_eq!((play(&mut world, 1), score(&world, 1).score), (vec![], -5.0));
        assert_eq!((after(&mut world, 50).len(), after(&mut world, 1).len()), (1, 2));
        send(&mut world, json!({ "type": "start_round" })).unwrap();
        assert_eq!(score(&world, 1).score, 0.0);
    }
}

#[test]
fn entering_again_neither_moves_a_boid_nor_ends_its_rest() {
    let mut world = cats_and_mice(json!({ "species": "cats" }));
    play(&mut world, 1);
    let cat = send(&mut world, json!({ "type": "start_round", "countdown": 0 })).unwrap();
    send(&mut world, json!({ "type": "spawn", "species": "mice" })).unwrap();
    world.advance(1);
    assert_eq!(play(&mut world, 1), cat);
    send(&mut world, json!({ "type": "leave", "player": 1 })).unwrap();
    assert!(play(&mut world, 1).is_empty());
    let boids = after(&mut world, 60);
    assert_eq!(boids.iter().find(|boid| boid.owner() == Some(1)).unwrap().rest(), Some(940));
}

#[test]
fn players_keep_their_boids_and_scores_under_new_ids_and_a_copy_can_hide_them() {
    let mut world = cats_and_mice(json!({ "species": ["mice", "cats"], "score": "catches - caught" }));
    play(&mut world, 1);
    send(&mut world, json!({ "type": "play", "player": 2, "species": "cats" })).unwrap();
    world.advance(5);
    let taken = send(&mut world, json!({ "type": "renumber_players", "ids": [[1, 2]] })).unwrap_err();
    assert!(taken.contains("2 is taken"), "{taken}");
    send(&mut world, json!({ "type": "renumber_players", "ids": [[1, 9], [2, 5]] })).unwrap();
    let world = World::load(&world.save()).unwrap();
    assert_eq!((score(&world, 9).caught_by_player, score(&world, 5).score, score(&world, 5).alive), (Some(5), 1.0, 1));

    let hidden = World::load(&world.as_seen_by(Some(9)).save()).unwrap();
    assert_eq!((hidden.player_ids(), hidden.population()), (vec![9], world.population()));
}

#[test]
fn children_count_for_their_parents_owner_until_the_player_tries_again_or_leaves() {
    let mut world = cats_and_mice(json!({ "species": "mice", "steer": false, "boids": 2 }));
    play(&mut world, 1);
    play(&mut world, 2);
    world.advance(6);
    let first = score(&world, 1);
    assert_eq!((first.alive, first.births, first.lifetime, first.bites, first.place), (6, 4, 18, 18, 1));
    assert_eq!((first.score, score(&world, 2).place), (18.0, 1));
    assert_eq!((play(&mut world, 1).len(), score(&world, 1).alive, world.population()), (2, 2, 8));
    send(&mut world, json!({ "type": "leave", "player": 2 })).unwrap();
    assert_eq!((world.players(), world.population()), (1, 2));
}

#[test]
fn a_round_starts_afresh_stands_still_for_its_countdown_and_keeps_its_result() {
    let mut world = World::new(built_in("herding"), 1);
    play(&mut world, 1);
    world.apply(&Command::MoveBoid { id: 0, x: 1_000.0, y: 400.0 }).unwrap();
    world.advance(10);
    assert_eq!(score(&world, 1).score, 2.5);

    send(&mut world, json!({ "type": "start_round", "ticks": 20, "countdown": 30 })).unwrap();
    let start = world.state().boids;
    assert_eq!((after(&mut world, 30), score(&world, 1).lifetime), (start.clone(), 0));
    world.apply(&Command::MoveBoid { id: start[0].id, x: 1_000.0, y: 400.0 }).unwrap();
    world.advance(20);
    world.apply(&Command::MoveBoid { id: start[1].id, x: 1_000.0, y: 300.0 }).unwrap();
    let mut world = World::load(&world.save()).unwrap();
    world.advance(5);
    let round = world.round().unwrap();
    assert_eq!((round.number, round.starts, round.ends, round.over), (1, 40, Some(60), true));
    assert_eq!((score(&world, 1).score, score(&world, 1).lifetime), (2.5, 20));
    world.apply(&Command::EndRound {}).unwrap();
    assert_eq!((world.round(), score(&world, 1).score), (None, 5.0));
}
