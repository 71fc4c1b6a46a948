//! Taking part in a room's game.

use flockd_protocol::Command;
use flockd_protocol::api::{Applied, Experiment, NewTournament, Participant, Players, RoomSummary};
use flockd_protocol::play::{Entries, PlayerEntry, Scores};
use flockd_scenario::Entry;
use reqwest::Method;
use serde_json::Value;

use crate::client::{bytes, json};
use crate::{Error, Room};

impl Room {
    /// Enters the game as the participant that has [joined](Room::join), and returns the ids of their boids.
    pub async fn play(&self, species: Option<&str>, traits: &[(&str, f64)]) -> Result<Vec<u32>, Error> {
        let traits = traits.iter().map(|&(name, value)| (name.into(), value)).collect();
        Ok(self
            .send(Command::Play { player: None, species: species.map(String::from), traits, rules: None })
            .await?
            .ids)
    }

    /// Enters a game of rules in the same way.
    pub async fn enter(&self, entry: &Entry) -> Result<Vec<u32>, Error> {
        Ok(self.send(Command::enter(None, entry.clone())).await?.ids)
    }

    /// Starts a try of these rules in the participant's own practice room, and returns that.
    pub async fn practice(&self, entry: &Entry, seed: Option<u64>) -> Result<Self, Error> {
        let made: RoomSummary = json(self.post("practice", entry).query(&[("seed", seed)])).await?;
        Ok(self.client().room(&made.status.name))
    }

    /// The entries whose rules the asker may read.
    pub async fn entries(&self) -> Result<Vec<PlayerEntry>, Error> {
        Ok(json::<Entries>(self.get("entries")).await?.entries)
    }

    /// Plays the entries over many seeds, as an experiment. It answers at once, and the rounds follow.
    pub async fn create_tournament(&self, new: &NewTournament) -> Result<Experiment, Error> {
        json(self.post("tournaments", new)).await
    }

    /// Leaves the game.
    pub async fn leave(&self) -> Result<Applied, Error> {
        self.send(Command::Leave { player: None }).await
    }

    /// Starts a round, of the scenario's length unless one is given.
    pub async fn start_round(&self, ticks: Option<u32>) -> Result<Applied, Error> {
        self.send(Command::StartRound { ticks, countdown: None }).await
    }

    /// Ends the round now.
    pub async fn end_round(&self) -> Result<Applied, Error> {
        self.send(Command::EndRound {}).await
    }

    /// How the players stand: all of them, or the `top` few and the asker.
    pub async fn scores(&self, top: Option<u32>) -> Result<Scores, Error> {
        json(self.get("scores").query(&[("top", top)])).await
    }

    /// The scores as CSV.
    pub async fn scores_csv(&self) -> Result<String, Error> {
        let table = String::from_utf8(bytes(self.get("scores.csv")).await?).map_err(Error::garbled)?;
        Ok(table.trim_start_matches('\u{feff}').into())
    }

    /// Everyone who has a boid or a score.
    pub async fn players(&self) -> Result<Vec<Participant>, Error> {
        Ok(json::<Players>(self.get("players")).await?.players)
    }

    /// The energy that a boid of a species with these traits would lose in a tick at full speed.
    pub async fn cost(&self, species: &str, traits: &[(&str, f64)]) -> Result<f64, Error> {
        let traits = Value::from_iter(traits.iter().copied()).to_string();
        let answer: Value =
            json(self.request(Method::GET, &["species", species, "cost"]).query(&[("traits", traits)])).await?;
        answer["cost"].as_f64().ok_or_else(|| Error::garbled("the answer has no cost"))
    }
}
