//! Players and rounds, as a world holds them.
//!
//! A checkpoint has these types as JSON, so a field may be added with a default, but never renamed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Game {
    /// In id order.
    pub players: Vec<Player>,
    /// The latest.
    pub round: Option<Round>,
    /// Rounds so far.
    pub rounds: u32,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: u32,
    pub species: String,
    /// Those that they chose.
    pub traits: BTreeMap<String, f64>,
    pub totals: Totals,
    /// The tick at which they get new boids for those that they have lost.
    pub back_at: Option<u64>,
    /// The species that last caught one of theirs, and that hunter's owner.
    pub caught_by: Option<(String, Option<u32>)>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// As of the last tick's catching.
    pub alive: u32,
    pub lifetime: u64,
    pub catches: u64,
    pub bites: u64,
    pub births: u64,
    pub caught: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// The tick at which its countdown ends.
    pub starts: u64,
    pub ends: Option<u64>,
    /// Once it is over, each player as they then stood, with their score.
    pub result: Option<Vec<(Player, f64)>>,
}

impl Game {
    /// The place of a player in the list.
    pub fn place_of(&self, id: u32) -> Option<usize> {
        self.players.binary_search_by_key(&id, |player| player.id).ok()
    }

    pub fn player(&mut self, id: Option<u32>) -> Option<&mut Player> {
        self.place_of(id?).map(|at| &mut self.players[at])
    }
}
