//! The bodies and replies of the REST API.

mod class;
mod experiments;
mod history;
mod worlds;

pub use class::{
    Address, Cooldowns, Event, EventAuthor, Hold, Joined, NoPhones, Participant, Players, Policy, Role, RosterEntry,
    ServerInfo, Sharing,
};
pub use experiments::{
    Experiment, ExperimentDesign, ExperimentState, ExperimentSummary, Experiments, Factor, Forecast, NewExperiment,
    NewTournament, Outcome, Point, Predictions, Ranked, RunAsRoom, Varied, Verdict, Vote,
};
use flockd_scenario::message::{Coded, Message};
use flockd_scenario::metrics::Sample;
use flockd_scenario::{is_zero, limits};
pub use history::{Bookmark, Destination, ForkedFrom, Moment, NewBookmark, NewFork, Run, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use worlds::{EditApplied, Handout, HandoutOptions, Library, LibraryEntry, Undone};

use crate::AnyCommand;
use crate::play::Round;
use crate::state::State;

/// What is true of a room apart from its world.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RoomStatus {
    /// Its name in addresses.
    pub name: String,
    /// Its join code: the server's address followed by this opens the room.
    pub code: String,
    /// New after each reset, load or rewind.
    pub run: u32,
    /// The seed of this run.
    pub seed: u64,
    /// The built-in name or file name of the scenario, or `custom`.
    pub scenario_name: String,
    /// The scenario's title, if it has one or is in the library.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The name under which the library keeps the scenario as the host changes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub saved_as: Option<String>,
    /// The change that an undo would take back, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<Coded>,
    /// The change that a redo would put back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redo: Option<Coded>,
    /// The scenario's description.
    pub description: String,
    /// Whether it is paused.
    pub paused: bool,
    /// The pace asked of the clock: 1 is 60 ticks a second.
    pub speed: f64,
    /// When the world is too heavy for that pace: the ticks a second that it reaches.
    pub slowed: Option<f64>,
    /// Open streams.
    pub viewers: u32,
    /// Participants who are connected: the head count.
    pub present: u32,
    /// What guests may do.
    pub policy: Policy,
    /// Who is holding which food.
    pub holds: Vec<Hold>,
    /// The boid that the host has marked on every screen, for as long as it lives and the run lasts.
    pub spotlight: Option<u32>,
    /// Predators that guests have spawned.
    pub guest_predators: u32,
    /// The ids of the participants whom the host has removed.
    pub removed: Vec<u32>,
    /// Something that everyone should know, such as a fault in the watched file or a full disk.
    pub notice: Option<String>,
    /// The same as a code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice_reason: Option<Coded>,
    /// Where it came from, if it is a fork.
    #[serde(default)]
    pub forked_from: Option<ForkedFrom>,
    /// How many are in the game.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub players: u32,
    /// The latest round, if there has been one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub round: Option<Round>,
}

/// A room at a glance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RoomSummary {
    /// Its settings.
    #[serde(flatten)]
    pub status: RoomStatus,
    /// Ticks completed.
    pub tick: u64,
    /// Boids alive.
    pub boids: u32,
}

/// Every room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rooms {
    /// In name order.
    pub rooms: Vec<RoomSummary>,
}

/// A room to create.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewRoom {
    /// Letters, digits, `_` and `-`.
    pub name: String,
    /// A built-in name, a name in the library, or a whole scenario. `meadow` if left out.
    #[serde(default)]
    pub scenario: Value,
    /// Random if left out.
    #[serde(default)]
    #[schemars(range(max = limits::WHOLE))]
    pub seed: Option<u64>,
    /// Whether it starts paused.
    #[serde(default)]
    pub paused: bool,
}

/// A built-in scenario in a menu.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScenarioEntry {
    /// What to load it by.
    pub name: String,
    /// One line about it.
    pub description: String,
}

/// Several commands that apply whole or not at all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    /// In the order in which they apply.
    #[schemars(length(min = 1, max = limits::BATCH))]
    pub commands: Vec<AnyCommand>,
    /// The tick of this run at which to apply them. Now, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = limits::WHOLE))]
    pub at_tick: Option<u64>,
    /// Any number. The host's changes in a row with the same one, such as the steps of a drag, are undone as one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drag: Option<u32>,
}

impl<C: Into<AnyCommand>> From<C> for Batch {
    fn from(command: C) -> Self {
        Self { commands: vec![command.into()], ..Self::default() }
    }
}

/// A batch that waits for its tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scheduled {
    /// What to cancel it by.
    pub id: u32,
    /// When it applies.
    pub at_tick: u64,
    /// What it does.
    pub commands: Vec<AnyCommand>,
}

/// The answer to a change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Applied {
    /// The run in which it applied.
    pub run: u32,
    /// Ticks completed when it applied.
    pub tick: u64,
    /// The ids of the boids, food and obstacles that it added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<u32>,
    /// What the sender should know, such as that a value shows only after a reset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The same as codes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub note_reasons: Vec<Coded>,
    /// For a batch with a future `at_tick`, which has not applied yet: what to cancel it by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheduled: Option<u32>,
}

impl Applied {
    /// Adds to its notes.
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = Message>) -> Self {
        for note in notes {
            self.notes.push(note.to_string());
            self.note_reasons.push(note.coded());
        }
        self
    }
}

/// Ticks to run, with what a controller does before them and wants to see after them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// How many: 1 if left out.
    #[schemars(range(min = 1, max = limits::STEP))]
    pub ticks: Option<u32>,
    /// These apply first, whole or not at all.
    #[schemars(length(max = limits::BATCH))]
    pub commands: Vec<AnyCommand>,
    /// Whether the answer is to have the exact state after the step.
    pub state: bool,
}

/// The answer to a [`Step`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stepped {
    /// The tick that it reached, and what its commands added.
    #[serde(flatten)]
    pub applied: Applied,
    /// The exact state there, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
}

/// A room's measurements now, and their history in this run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MetricsReport {
    /// The present run.
    pub run: u32,
    /// The measurements at the present tick.
    #[serde(flatten)]
    pub now: Sample,
    /// Earlier measurements, oldest first.
    pub history: Vec<Sample>,
    /// Who changed what and when, oldest first.
    pub changes: Vec<Event>,
}

/// What a design would cost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    /// The energy that such a boid loses in a tick at full speed, when it eats nothing.
    pub cost: f64,
}

/// What the choices of `flockd render` come to, for a page that draws in the same way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DrawingStyle {
    /// The palette's colors, each `#rrggbb`. Empty for the page's own.
    pub colors: Vec<String>,
    /// The `#rrggbb` of the background, if it has one.
    pub background: Option<String>,
    /// Whether that is dark.
    pub dark: bool,
}
