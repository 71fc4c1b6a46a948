//! A simulated student's part in a game.

use std::time::Duration;

use flockd_client::{Command, Error, Room, Stream};
use flockd_protocol::api::Applied;
use flockd_scenario::{PlayerRule, Scenario, Species};
use rand::seq::IteratorRandom;
use rand::{random_range, rng};

/// How often a player steers.
pub const STEERING: Duration = Duration::from_millis(100);

/// How many rules one writes, in a game of rules.
const RULES: usize = 8;

/// One player's boid, and the finger that it follows.
#[derive(Default)]
pub struct Player {
    boid: Option<u32>,
    finger: [f64; 2],
}

impl Player {
    /// Moves the finger on and steers, or with no boid enters the game with a design and any rules at random.
    pub async fn act(&mut self, scenario: &Scenario, stream: &mut Stream) -> Result<Option<Applied>, Error> {
        let size = [scenario.world.width, scenario.world.height];
        let Some(id) = self.boid else {
            let applied = stream.command(entry(scenario)).await?;
            self.boid = applied.ids.first().copied();
            self.finger = size.map(|side| random_range(0.0..side));
            return Ok(Some(applied));
        };
        if scenario.play.as_ref().is_some_and(|play| !play.steer || play.rules) {
            return Ok(None);
        }
        self.finger = [0, 1].map(|axis| (self.finger[axis] + random_range(-40.0..40.0)).round().clamp(0.0, size[axis]));
        match stream.command(Command::steer(id, self.finger[0], self.finger[1])).await {
            // It was caught, or a round has begun.
            Err(Error::Refused(problem)) if problem.status == 404 => {
                self.boid = None;
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

fn entry(scenario: &Scenario) -> Command {
    let offered = scenario.play.iter().flat_map(|play| &play.traits);
    let species = scenario.play.as_ref().and_then(|play| scenario.species.get(play.species.first()?));
    let traits = offered.filter_map(|name| {
        let [low, high] = species?.traits.get(name)?.span();
        Some((name.clone(), random_range(low..=high)))
    });
    let written = species.filter(|_| scenario.play.as_ref().is_some_and(|play| play.rules));
    let rules = written.map(|species| (0..RULES).map(|nth| rule(scenario, species, nth)).collect());
    Command::Play { player: None, species: None, traits: traits.collect(), rules }
}

/// Each rule but the last has a condition that seldom holds, so that most are tried in every tick.
fn rule(scenario: &Scenario, species: &Species, nth: usize) -> PlayerRule {
    let other = scenario.species.keys().choose(&mut rng()).cloned().unwrap_or_default();
    let [near, far] = [random_range(5..40), random_range(40..120)];
    let conditions = [
        format!("distance({other}) < {near}"),
        format!("neighbors({other}, {far}) > {near}"),
        format!("distance(food) < {far} and speed < 0.{near}"),
        format!("sees({other}) and distance({other}) > {far}"),
        format!("neighbors > {near} or collision_ahead"),
        format!("mean({other}, {far}, other.speed) > {near}"),
        format!("sin({near} * tick + id) > 0.9"),
    ];
    let behaviors = species.behaviors.keys().cloned().choose_multiple(&mut rng(), 2);
    PlayerRule { when: conditions.into_iter().nth(nth), behaviors, ..PlayerRule::default() }
}

/// Reads the top of the leaderboard once a second, as a phone does.
pub async fn watch_scores(room: Room) {
    tokio::time::sleep(Duration::from_secs(1).mul_f64(random_range(0.0..1.0))).await;
    loop {
        _ = room.scores(Some(3)).await;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
