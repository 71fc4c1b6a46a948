//! Players, their scores, and rounds.

use std::collections::BTreeMap;

use flockd_scenario::input::Fault;
use flockd_scenario::{Entry, PlayerRule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::Participant;

/// Each shows against both a dark and a light page.
const COLORS: [&str; 12] = [
    "#e5484d", "#e8730c", "#b58a00", "#5c9e1f", "#1fa06b", "#0f9fa8", "#2b8fe6", "#6478f0", "#9066ee", "#c050d8",
    "#e0479e", "#a6805a",
];

/// The color of the participant with this id, as `#rrggbb`.
pub fn color(id: u32) -> &'static str {
    // Five steps at a time, so that those who join together differ most.
    COLORS[id as usize % COLORS.len() * 5 % COLORS.len()]
}

/// How the players stand: now, or once a round is over at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scores {
    /// Ticks completed.
    pub tick: u64,
    /// The latest round, if there has been one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<Round>,
    /// How many have a score, listed or not.
    pub players: u32,
    /// Whether the host hides the leaderboard. A guest then gets only their own entry.
    pub hidden: bool,
    /// Best first.
    pub scores: Vec<Score>,
    /// For a participant who is in the game: how they stand at this tick, also once a round is over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub now: Option<Standing>,
}

/// What is happening to one player's boids.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    /// Their boids that are alive.
    pub alive: u32,
    /// Boids that theirs have caught.
    pub catches: u64,
    /// Boids of theirs that were caught.
    pub caught: u64,
    /// The species that last caught one of theirs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught_by: Option<String>,
    /// The player whose boid that was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught_by_player: Option<Participant>,
    /// The ticks until one of their boids may attack again.
    pub rest: u32,
}

/// How one player stands. The totals are of all their boids, since they entered or the round began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Score {
    /// The participant's.
    pub id: u32,
    /// The participant's, or `Player` and the id for one who is not on the roster.
    pub name: String,
    /// The participant's: `#rrggbb`.
    pub color: String,
    /// From 1, and the same for those who tie. 0 while the leaderboard is hidden from the asker.
    pub place: u32,
    /// What the scenario's `play.score` comes to.
    pub score: f64,
    /// Their boids that are alive.
    pub alive: u32,
    /// Ticks lived.
    pub lifetime: u64,
    /// Those of them in which the boid had a goal.
    #[serde(default)]
    pub steered: u64,
    /// Boids that theirs have caught.
    pub catches: u64,
    /// Bites of food.
    pub bites: u64,
    /// Children.
    pub births: u64,
    /// Boids of theirs that were caught.
    pub caught: u64,
    /// What the scenario's `play.reward` has added up to.
    #[serde(default)]
    pub points: f64,
    /// What they play.
    pub species: String,
    /// The traits that they chose.
    pub traits: BTreeMap<String, f64>,
    /// The species that last caught one of theirs, and after it in parentheses the player, if it was one's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught_by: Option<String>,
    /// The id of that player.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught_by_player: Option<u32>,
}

/// A round of a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Round {
    /// From 1.
    pub number: u32,
    /// The tick at which its countdown ends.
    pub starts: u64,
    /// The tick at which it ends. Left out if it lasts until the host ends it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<u64>,
    /// Whether it has ended.
    pub over: bool,
}

/// The entries of a game of rules. `flockd tournament` reads this as a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entries {
    /// In the order of the players' ids.
    pub entries: Vec<PlayerEntry>,
}

/// What one player has entered, and how it has done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PlayerEntry {
    /// Whose it is.
    #[serde(flatten)]
    pub player: Participant,
    /// What they play.
    pub species: String,
    /// The traits that they chose.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub traits: BTreeMap<String, f64>,
    /// Left out if they steer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<PlayerRule>>,
    /// Its score now, or in the round that is over. Left out if it was not in that round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// One for each rule, and a last one for the ticks in which none held. They cover the same ticks as the score.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tallies: Vec<RuleTally>,
}

/// What has happened to a player's boids under one rule. A checkpoint holds it, so a field is never renamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RuleTally {
    /// The ticks in which a boid followed it, added up over the boids.
    pub fired: u64,
    /// Boids that were caught in such a tick.
    pub caught: u64,
    /// Boids that they caught in such a tick.
    pub catches: u64,
}

/// What the game makes of an entry, which has not been entered by this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EntryReview {
    /// As it was read.
    pub entry: Entry,
    /// Why it would be refused. The path of a rule's fault begins with `rules.` and the rule's place, from 0.
    pub errors: Vec<Fault>,
    /// Its rules that can never fire.
    pub warnings: Vec<Fault>,
}
