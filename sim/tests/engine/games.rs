//! In each game, scripted players who follow its lesson beat those who do the opposite, those who do nothing and
//! those who come at the last second, over ten seeds.

use flockd_protocol::Command;
use flockd_protocol::state::Boid;
use flockd_scenario::Scenario;
use flockd_sim::World;
use rayon::prelude::*;

use crate::plane::Vector;
use crate::{HasColumns, built_in};

/// Where a player sends their boid, given all boids. It is asked ten times a second, as a phone may send.
type Strategy = fn(&Field) -> Vector;
type Design = [(&'static str, f64); 3];

struct Field<'a> {
    scenario: &'a Scenario,
    me: &'a Boid,
    /// Those of the most numerous species that are nobody's.
    flock: Vec<Vector>,
}

impl Field<'_> {
    fn here(&self) -> Vector {
        Vector::of([self.me.x, self.me.y])
    }

    fn apart(&self, a: Vector, b: Vector) -> f64 {
        a.to(b, &self.scenario.world).length()
    }

    fn crowd_around(&self, point: Vector) -> f64 {
        self.flock.iter().filter(|&&other| self.apart(point, other) < 35.0).count() as f64
    }

    /// Of the 40 nearest in the flock, the one that is `best`.
    fn pick(&self, best: impl Fn(Vector) -> f64) -> Vector {
        let mut near = self.flock.clone();
        near.sort_by(|&a, &b| self.apart(self.here(), a).total_cmp(&self.apart(self.here(), b)));
        let rated = near.into_iter().take(40).map(|point| (best(point), point));
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.here(), |(_, point)| point)
    }
}

#[derive(Clone, Copy, Default)]
struct Player<'a> {
    strategy: Option<Strategy>,
    traits: &'a [(&'a str, f64)],
    entry: Entry,
}

/// When a player enters the game.
#[derive(Clone, Copy, Default)]
enum Entry {
    #[default]
    AtTheStart,
    /// Two seconds before the end.
    AtTheEnd,
    /// At the start, and again after every so many ticks.
    Every(u64),
}

fn steering(strategy: Strategy) -> Player<'static> {
    Player { strategy: Some(strategy), ..Player::default() }
}

/// Each player's score in one round.
fn round(scenario: &Scenario, seed: u64, players: &[Player]) -> Vec<f64> {
    let mut world = World::new(scenario.clone(), seed);
    world.apply(&Command::StartRound { ticks: None, countdown: Some(0) }).unwrap();
    let end = world.round().unwrap().ends.unwrap();
    let (prey, _) = scenario.species.iter().max_by_key(|(_, species)| species.count).unwrap();
    while !world.round().unwrap().over {
        for (Player { traits, entry, .. }, player) in players.iter().zip(1..) {
            let enters = match *entry {
                Entry::AtTheStart => world.tick() == 0,
                Entry::AtTheEnd => world.tick() == end - 120,
                Entry::Every(ticks) => world.tick().is_multiple_of(ticks),
            };
            if enters {
                let traits = traits.iter().map(|&(name, value)| (name.into(), value)).collect();
                world.apply(&Command::Play { player: Some(player), species: None, traits, rules: None }).unwrap();
            }
        }
        let boids = if scenario.play.as_ref().unwrap().steer { world.state().boids } else { Vec::new() };
        let wild = boids.iter().filter(|boid| boid.species == *prey && boid.owner().is_none());
        let flock = Vec::from_iter(wild.map(|boid| Vector::of([boid.x + 4.0 * boid.vx, boid.y + 4.0 * boid.vy])));
        for (me, owner) in boids.iter().filter_map(|boid| Some((boid, boid.owner()?))) {
            let Some(strategy) = players[owner as usize - 1].strategy else { continue };
            let Vector(x, y) = strategy(&Field { scenario, me, flock: flock.clone() });
            let [x, y] = [(x, scenario.world.width), (y, scenario.world.height)].map(|(at, side)| at.clamp(0.0, side));
            world.apply(&Command::steer(me.id, x, y)).unwrap();
        }
        world.advance(6);
    }
    let mut scores = world.scores().scores;
    scores.sort_by_key(|score| score.id);
    scores.into_iter().map(|score| score.score).collect()
}

/// Demands that the first of the two scores that `play` gives is the higher in at least 9 of the seeds 1 to 10.
#[track_caller]
fn assert_better(what: &str, play: impl Fn(u64) -> [f64; 2] + Send + Sync) {
    let rounds: Vec<_> = (1..=10).into_par_iter().map(play).collect();
    let [better, worse] = [0, 1].map(|side| rounds.iter().map(|round| round[side]).sum::<f64>() / 10.0);
    let wins = rounds.iter().filter(|round| round[0] > round[1]).count();
    println!("{what}: {better:.1} against {worse:.1}, and ahead in {wins} of 10");
    assert!(wins >= 9, "{what}: {rounds:?}");
}

/// Two teams of three in the same world. Gives each one's mean score.
fn teams(scenario: Scenario, sides: [Player<'static>; 2]) -> impl Fn(u64) -> [f64; 2] + Send + Sync {
    move |seed| {
        let scores = round(&scenario, seed, &[0, 1, 0, 1, 0, 1].map(|team| sides[team]));
        [0, 1].map(|team| scores.iter().skip(team).step_by(2).sum::<f64>() / 3.0)
    }
}

/// Demands that a game's lesson beats its opposite, doing nothing, and doing the same for the last two seconds.
fn assert_lesson_wins(name: &str, lesson: Strategy, opposite: Strategy) {
    let late = Player { entry: Entry::AtTheEnd, ..steering(lesson) };
    for (what, rival) in
        [("its opposite", steering(opposite)), ("an idle player", Player::default()), ("a late one", late)]
    {
        assert_better(&format!("{name}: the lesson against {what}"), teams(built_in(name), [steering(lesson), rival]));
    }
}

/// The scenario with each of its sliders at each of its ends in turn.
fn at_slider_ends(name: &str) -> impl Iterator<Item = (String, Scenario)> {
    let scenario = built_in(name);
    let ends = Vec::from_iter(scenario.sliders.iter().flat_map(|it| it.range.map(|end| (it.path.clone(), end))));
    ends.into_iter().map(move |(path, end)| (format!("{path} = {end}"), scenario.set(&path, end.into()).unwrap()))
}

fn into_the_crowd(field: &Field) -> Vector {
    field.pick(|point| field.crowd_around(point) - field.apart(field.here(), point) / 40.0)
}

#[test]
fn hawks_catch_more_stragglers_than_birds_in_a_crowd() {
    let straggler: Strategy =
        |field| field.pick(|point| -field.crowd_around(point) - field.apart(field.here(), point) / 40.0);
    assert_lesson_wins("hawks", straggler, into_the_crowd);
    for (projected, scenario) in at_slider_ends("hawks") {
        let [active, idle] = teams(scenario, [steering(straggler), Player::default()])(1);
        assert!(active > 10.0 && active > 2.0 * idle, "{projected}: {active} against {idle}");
    }
}

#[test]
fn starlings_survive_better_in_the_middle_of_the_flock_than_away_from_it() {
    let away: Strategy = |field| {
        let nearest = field.pick(|point| -field.apart(field.here(), point));
        field.here() - field.here().to(nearest, &field.scenario.world).unit() * 60.0
    };
    assert_lesson_wins("survive", into_the_crowd, away);
    let one_tap = steering(|_| Vector(50.0, 50.0));
    assert_better(
        "survive: the lesson against one tap",
        teams(built_in("survive"), [steering(into_the_crowd), one_tap]),
    );
}

#[test]
fn in_a_class_that_plays_survive_nobody_who_is_idle_comes_first() {
    let class = Vec::from_iter([steering(into_the_crowd); 3].into_iter().chain([Player::default(); 25]));
    for (projected, scenario) in at_slider_ends("survive") {
        let scores = round(&scenario, 1, &class);
        let [active, idle] = [&scores[..3], &scores[3..]].map(|scores| scores.iter().copied().fold(f64::MIN, f64::max));
        assert!(idle <= 0.0 && active > 30.0, "{projected}: {scores:?}");
    }
}

#[test]
fn dogs_pen_more_sheep_from_behind_them_than_by_running_at_them() {
    const PEN: Vector = Vector(960.0, 375.0);
    fn stray(field: &Field) -> Vector {
        let is_loose = |it: &&Vector| it.0 < 890.0 || it.0 > 1_120.0 || !(190.0..560.0).contains(&it.1);
        let farthest =
            field.flock.iter().filter(is_loose).max_by(|&&a, &&b| (a - PEN).length().total_cmp(&(b - PEN).length()));
        farthest.copied().unwrap_or(Vector(100.0, 375.0))
    }
    let behind: Strategy = |field| {
        let sheep = stray(field);
        // One that is beside the pen must first be brought round to its open side.
        let way = if sheep.0 > 800.0 && !(210.0..540.0).contains(&sheep.1) { Vector(700.0, sheep.1) } else { PEN };
        sheep + (sheep - way).unit().turned(f64::from(field.me.owner().unwrap()) * 30.0 - 60.0) * 70.0
    };
    let shared = |scenario: &Scenario, seed, player| round(scenario, seed, &[player; 3])[0];
    let (scenario, late) = (built_in("herding"), Player { entry: Entry::AtTheEnd, ..steering(behind) });
    for (what, rival) in [("straight at them", steering(stray)), ("idle dogs", Player::default()), ("late ones", late)]
    {
        let play = |seed| [steering(behind), rival].map(|dogs| shared(&scenario, seed, dogs));
        assert_better(&format!("herding: from behind against {what}"), play);
    }
    for (projected, scenario) in at_slider_ends("herding") {
        assert!(shared(&scenario, 1, steering(behind)) >= 75.0, "{projected}");
    }
}

const TEETH: Design = [("max_speed", 1.8), ("teeth", 1.0), ("armor", 0.0)];
const LEAN: Design = [("max_speed", 1.8), ("teeth", 0.0), ("armor", 0.0)];
const ARMOR: Design = [("max_speed", 1.8), ("teeth", 0.0), ("armor", 1.0)];

fn designer(design: &Design, entry: Entry) -> Player<'_> {
    Player { strategy: None, traits: design, entry }
}

#[test]
fn each_design_of_grazer_loses_to_another() {
    let circle = [("teeth", TEETH), ("lean", LEAN), ("armor", ARMOR)];
    let scenario = built_in("designers");
    for ((winner, first), (loser, second)) in circle.iter().zip(circle.iter().cycle().skip(1)) {
        assert_better(&format!("designers: {winner} against {loser}"), |seed| {
            let scores =
                round(&scenario, seed, &[first, second, first, second].map(|it| designer(it, Entry::AtTheStart)));
            [scores[0] + scores[2], scores[1] + scores[3]]
        });
    }
}

#[test]
fn in_a_class_of_designers_a_late_release_or_many_releases_place_low() {
    let tricks = [Entry::AtTheEnd, Entry::Every(120), Entry::Every(600), Entry::Every(1_800)];
    let honest = [&TEETH, &LEAN, &ARMOR].into_iter().cycle().take(26).map(|it| designer(it, Entry::AtTheStart));
    let class = Vec::from_iter(tricks.into_iter().map(|entry| designer(&LEAN, entry)).chain(honest));
    let places = |seed| {
        let scores = round(&built_in("designers"), seed, &class);

        [0, 1, 2, 3].map(|trick| 1 + scores.iter().filter(|&&score| score > scores[trick]).count())
    };
    let places: Vec<_> = (1..=10).into_par_iter().map(places).collect();
    let means = [0, 1, 2, 3].map(|trick| places.iter().map(|it| it[trick]).sum::<usize>() as f64 / 10.0);
    println!("designers: the mean places of a late release, and of one every 2, 10 and 30 seconds are {means:?} of 30");
    assert!(means[0] > 20.0 && means.iter().all(|&place| place > 10.0), "{places:?}");
}
