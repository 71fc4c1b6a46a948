//! A simulated student's part in a game.

use std::time::Duration;

use flockd_client::{Command, Error, Room, Stream};
use flockd_protocol::api::Applied;
use flockd_scenario::Scenario;
use rand::random_range;

/// How often a player steers.
pub const STEERING: Duration = Duration::from_millis(100);

/// One player's boid, and the finger that it follows.
#[derive(Default)]
pub struct Player {
    boid: Option<u32>,
    finger: [f64; 2],
}

impl Player {
    /// Moves the finger on and steers, or with no boid enters the game with a design at random.
    pub async fn act(&mut self, scenario: &Scenario, stream: &mut Stream) -> Result<Option<Applied>, Error> {
        let size = [scenario.world.width, scenario.world.height];
        let Some(id) = self.boid else {
            let applied = stream.command(entry(scenario)).await?;
            self.boid = applied.ids.first().copied();
            self.finger = size.map(|side| random_range(0.0..side));
            return Ok(Some(applied));
        };
        if scenario.play.as_ref().is_some_and(|play| !play.steer) {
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
    Command::Play { player: None, species: None, traits: traits.collect(), rules: None }
}

/// Reads the top of the leaderboard once a second, as a phone does.
pub async fn watch_scores(room: Room) {
    tokio::time::sleep(Duration::from_secs(1).mul_f64(random_range(0.0..1.0))).await;
    loop {
        _ = room.scores(Some(3)).await;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
