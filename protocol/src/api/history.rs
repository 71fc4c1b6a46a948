//! A room's past.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Event;
use crate::limits;

/// The world after the commands of one tick of one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Moment {
    pub run: u32,
    pub tick: u64,
}

/// A moment to go back to, or forward to in a run that was left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rewind {
    /// The moment after this tick's commands.
    #[schemars(range(max = limits::WHOLE))]
    pub tick: u64,
    /// The present run if left out.
    #[serde(default)]
    pub run: Option<u32>,
}

/// A new room to make from a moment of this one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fork {
    /// The new room's name. Made from this room's if left out.
    #[serde(default)]
    pub name: Option<String>,
    /// The moment after this tick's commands. The run's last if left out.
    #[serde(default)]
    #[schemars(range(max = limits::WHOLE))]
    pub tick: Option<u64>,
    /// The present run if left out.
    #[serde(default)]
    pub run: Option<u32>,
    /// Whether its clock stands. As in this room if left out.
    #[serde(default)]
    pub paused: Option<bool>,
}

/// One unbroken line of a room's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Run {
    /// Its number.
    pub run: u32,
    /// The moment that a rewind made it from. It shares the past before that.
    pub from: Option<Moment>,
    /// The built-in name or file name of its scenario, or `custom`.
    pub scenario_name: String,
    /// Its seed.
    pub seed: u64,
    /// The earliest tick from which every tick can be reached. Before it, only bookmarks can.
    pub first_tick: u64,
    /// The last tick that it reached.
    pub last_tick: u64,
    /// Whether the room is on it now.
    pub current: bool,
}

/// A name for a moment. Retention never takes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Bookmark {
    /// What to remove it by.
    pub id: u32,
    /// The host's words.
    pub name: String,
    /// What to rewind to.
    #[serde(flatten)]
    pub moment: Moment,
}

/// A bookmark to set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NewBookmark {
    /// The host's words.
    #[schemars(length(min = 1, max = limits::NAME_LENGTH))]
    pub name: String,
    /// The run's last tick if left out.
    #[serde(default)]
    #[schemars(range(max = limits::WHOLE))]
    pub tick: Option<u64>,
    /// The present run if left out.
    #[serde(default)]
    pub run: Option<u32>,
}

/// A run with what happened in it, the past that it shares included.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Timeline {
    /// The run.
    #[serde(flatten)]
    pub run: Run,
    /// The latest 500 changes, oldest first.
    pub events: Vec<Event>,
    /// Every bookmark of the room, in any run.
    pub bookmarks: Vec<Bookmark>,
}
