//! Players and rounds, as a world holds them.
//!
//! A checkpoint has these types as JSON, so a field may be added with a default, but never renamed.

use std::collections::BTreeMap;
use std::sync::Arc;

use flockd_protocol::play::RuleTally;
use flockd_scenario::{PlayerRule, is_zero, limits};
use serde::{Deserialize, Serialize};

use super::flock::PLAYERS_RULE;
use crate::model::game::PlayerProgram;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Game {
    /// In id order.
    pub players: Vec<Player>,
    /// Those who have left since the round began, earliest first. Entering again takes up where they were.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<Player>,
    /// The latest.
    pub round: Option<Round>,
    /// Rounds so far.
    pub rounds: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Player {
    pub id: u32,
    pub species: String,
    /// Those that they chose.
    pub traits: BTreeMap<String, f64>,
    /// None for one who steers, and in a game without rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Arc<[PlayerRule]>>,
    /// Those rules compiled, while the player is in a game that takes them.
    #[serde(skip)]
    pub program: Option<Arc<PlayerProgram>>,
    /// One for each rule, and one for none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tallies: Vec<RuleTally>,
    pub totals: Totals,
    /// The tick at which they get new boids for those that they have lost.
    pub back_at: Option<u64>,
    /// The tick until which any new boid of theirs rests, since they gave up one that was resting.
    #[serde(default)]
    pub rests_until: u64,
    /// The species that last caught one of theirs, and that hunter's owner.
    pub caught_by: Option<(String, Option<u32>)>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// As of the last tick's catching.
    pub alive: u32,
    pub lifetime: u64,
    #[serde(default)]
    pub steered: u64,
    pub catches: u64,
    pub bites: u64,
    pub births: u64,
    pub caught: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub points: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Round {
    /// The tick at which its countdown ends.
    pub starts: u64,
    pub ends: Option<u64>,
    /// Once it is over, each player as they then stood, with their score.
    pub result: Option<Vec<(Player, f64)>>,
}

impl Player {
    /// Sets all that is counted for them to 0.
    pub fn clear_totals(&mut self) {
        (self.totals, self.caught_by) = (Totals::default(), None);
        self.tallies = vec![RuleTally::default(); self.rules.as_ref().map_or(0, |rules| rules.len() + 1)];
    }

    /// The tally for a `rule` as a flock stores it, if that is one of theirs.
    pub fn tally(&mut self, rule: u8) -> Option<&mut RuleTally> {
        self.tallies.get_mut(usize::from(rule.checked_sub(PLAYERS_RULE)?))
    }

    /// Whether they have made the same choices.
    pub fn has_entry_of(&self, other: &Self) -> bool {
        (&self.species, &self.traits, &self.rules) == (&other.species, &other.traits, &other.rules)
    }
}

impl Game {
    /// Whether it holds the rules of any player.
    pub fn has_rules(&self) -> bool {
        self.entries().any(|player| player.rules.is_some())
    }

    /// The rules that this player's boids of a species follow, if they have any.
    #[inline]
    pub fn program_of(&self, id: u32, species: usize) -> Option<&PlayerProgram> {
        self.players[self.place_of(id)?].program.as_deref().filter(|program| program.species == species)
    }

    /// Whether a round has been started, and is not over.
    pub fn is_in_round(&self) -> bool {
        self.round.as_ref().is_some_and(|round| round.result.is_none())
    }

    /// Every entry that it has of a player: in the game, absent, or in a round's result.
    pub fn entries(&self) -> impl Iterator<Item = &Player> {
        let finished = self.round.iter().flat_map(|round| &round.result).flatten().map(|(player, _)| player);
        self.players.iter().chain(&self.absent).chain(finished)
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Player> {
        let finished = self.round.iter_mut().flat_map(|round| &mut round.result).flatten().map(|(player, _)| player);
        self.players.iter_mut().chain(&mut self.absent).chain(finished)
    }

    /// Whether it has the invariants that the tick relies on.
    pub fn is_valid(&self) -> bool {
        let fits = |Player { id, totals, tallies, .. }: &Player| {
            let Totals { alive: _, lifetime, steered, catches, bites, births, caught, points: _ } = *totals;
            let of_rules = tallies.iter().flat_map(|tally| [tally.fired, tally.caught, tally.catches]);
            *id <= limits::PLAYER_ID
                && of_rules.chain([lifetime, steered, catches, bites, births, caught]).all(|total| total < 1 << 62)
        };
        self.players.len().max(self.absent.len()) <= limits::PLAYERS
            && self.players.is_sorted_by(|a, b| a.id < b.id)
            && self.players.iter().chain(&self.absent).all(fits)
    }

    /// The index of a player in the list.
    pub fn place_of(&self, id: u32) -> Option<usize> {
        self.players.binary_search_by_key(&id, |player| player.id).ok()
    }

    pub fn player(&mut self, id: Option<u32>) -> Option<&mut Player> {
        self.place_of(id?).map(|at| &mut self.players[at])
    }
}
