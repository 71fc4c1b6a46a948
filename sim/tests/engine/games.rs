//! In each game, scripted players who follow its lesson beat those who do the opposite, over ten seeds.

use flockd_protocol::state::Boid;
use flockd_protocol::{Command, Scenario};
use flockd_sim::World;
use rayon::prelude::*;

use crate::built_in;
use crate::plane::Vector;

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

    fn crowd_around(&self, spot: Vector) -> f64 {
        self.flock.iter().filter(|&&other| self.apart(spot, other) < 35.0).count() as f64
    }

    /// Of the 40 nearest in the flock, the one that is `best`.
    fn pick(&self, best: impl Fn(Vector) -> f64) -> Vector {
        let mut near = self.flock.clone();
        near.sort_by(|&a, &b| self.apart(self.here(), a).total_cmp(&self.apart(self.here(), b)));
        let rated = near.into_iter().take(40).map(|spot| (best(spot), spot));
        rated.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.here(), |(_, spot)| spot)
    }
}

/// How a player steers, and the traits that they choose.
type Player<'a> = (Option<Strategy>, &'a [(&'a str, f64)]);

/// Each player's score in one round.
fn round(scenario: &Scenario, seed: u64, players: &[Player]) -> Vec<f64> {
    let mut world = World::new(scenario.clone(), seed);
    for ((_, traits), player) in players.iter().zip(1..) {
        let traits = traits.iter().map(|&(name, value)| (name.into(), value)).collect();
        world.apply(&Command::Play { player: Some(player), species: None, traits }).unwrap();
    }
    world.apply(&Command::StartRound { ticks: None, countdown: Some(0) }).unwrap();
    let (prey, _) = scenario.species.iter().max_by_key(|(_, species)| species.count).unwrap();
    while !world.round().unwrap().over {
        let boids = if scenario.play.as_ref().unwrap().steer { world.state().boids } else { Vec::new() };
        let wild = boids.iter().filter(|boid| boid.species == *prey && boid.owner.is_none());
        let flock = Vec::from_iter(wild.map(|boid| Vector::of([boid.x + 4.0 * boid.vx, boid.y + 4.0 * boid.vy])));
        for (me, owner) in boids.iter().filter_map(|boid| Some((boid, boid.owner?))) {
            let Some(strategy) = players[owner as usize - 1].0 else { continue };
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

/// Two teams of three in the same world.
fn teams(name: &str, strategies: [Strategy; 2]) -> impl Fn(u64) -> [f64; 2] + Send + Sync {
    let scenario = built_in(name);
    move |seed| {
        let scores = round(&scenario, seed, &[0, 1, 0, 1, 0, 1].map(|team| (Some(strategies[team]), &[][..])));
        [0, 1].map(|team| scores.iter().skip(team).step_by(2).sum::<f64>() / 3.0)
    }
}

fn into_the_crowd(field: &Field) -> Vector {
    field.pick(|spot| field.crowd_around(spot) - field.apart(field.here(), spot) / 40.0)
}

#[test]
fn hawks_catch_more_stragglers_than_birds_in_a_crowd() {
    let straggler: Strategy =
        |field| field.pick(|spot| -field.crowd_around(spot) - field.apart(field.here(), spot) / 40.0);
    assert_better("hawks: stragglers against the crowd", teams("hawks", [straggler, into_the_crowd]));
}

#[test]
fn starlings_survive_better_in_the_middle_of_the_flock_than_away_from_it() {
    let away: Strategy = |field| {
        let nearest = field.pick(|spot| -field.apart(field.here(), spot));
        field.here() - field.here().to(nearest, &field.scenario.world).unit() * 60.0
    };
    assert_better("survive: the middle against alone", teams("survive", [into_the_crowd, away]));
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
        sheep + (sheep - way).unit().turned(f64::from(field.me.owner.unwrap()) * 30.0 - 60.0) * 70.0
    };
    let scenario = built_in("herding");
    let shared = |seed, strategy| round(&scenario, seed, &[(Some(strategy), &[][..]); 3])[0];
    assert_better("herding: from behind against straight at them", |seed| [behind, stray].map(|it| shared(seed, it)));
}

#[test]
fn each_design_of_grazer_loses_to_another() {
    let design = |teeth, armor| [("max_speed", 1.8), ("teeth", teeth), ("armor", armor)];
    let circle: [(&str, Design); 3] =
        [("teeth", design(1.0, 0.0)), ("lean", design(0.0, 0.0)), ("armor", design(0.0, 1.0))];
    let scenario = built_in("designers");
    for ((winner, first), (loser, second)) in circle.iter().zip(circle.iter().cycle().skip(1)) {
        assert_better(&format!("designers: {winner} against {loser}"), |seed| {
            let scores = round(&scenario, seed, &[first, second, first, second].map(|design| (None, &design[..])));
            [scores[0] + scores[2], scores[1] + scores[3]]
        });
    }
}
