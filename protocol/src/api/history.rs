//! A room's past.

use flockd_scenario::limits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Event;

/// The world after the commands of one tick of one run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Moment {
    pub run: u32,
    pub tick: u64,
}

/// A moment of a room's history. Give one of `tick`, `bookmark` and `before`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Rewind")]
pub struct Destination {
    /// The moment after this tick's commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = limits::WHOLE))]
    pub tick: Option<u64>,
    /// The run of that tick. The present run if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<u32>,
    /// A bookmark's id: the very moment at which it was set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bookmark: Option<u32>,
    /// An event's `record`: the moment just before that change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = limits::WHOLE))]
    pub before: Option<u64>,
}

impl Destination {
    /// The moment after a tick's commands, in a run or else the present one.
    pub fn tick(tick: u64, run: Option<u32>) -> Self {
        Self { tick: Some(tick), run, ..Self::default() }
    }

    /// The moment at which a bookmark was set.
    pub fn bookmark(id: u32) -> Self {
        Self { bookmark: Some(id), ..Self::default() }
    }

    /// The moment just before the change with this [`Event::record`].
    pub fn before(record: u64) -> Self {
        Self { before: Some(record), ..Self::default() }
    }
}

/// A new room to make from a moment of this one: the present, unless `tick`, `bookmark` or `before` is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Fork")]
pub struct NewFork {
    /// The new room's name. Made from this room's if left out.
    #[serde(default)]
    pub name: Option<String>,
    /// The moment.
    #[serde(flatten)]
    pub from: Destination,
    /// Whether it starts paused. As in this room if left out.
    #[serde(default)]
    pub paused: Option<bool>,
    /// A random seed for another future from the same moment. As in this room if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = limits::WHOLE))]
    pub seed: Option<u64>,
}

/// Where a fork came from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ForkedFrom {
    /// The name of the room, which may be gone by now.
    pub room: String,
    /// The tick at which they diverged.
    pub tick: u64,
}

/// One unbroken line of a room's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// Its number.
    pub run: u32,
    /// The moment that a rewind made it from. It shares the past before that.
    pub from: Option<Moment>,
    /// The built-in name or file name of its scenario, or `custom`.
    pub scenario_name: String,
    /// Its scenario's title, if that has one or is in the library.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// When it began, in seconds since 1970. Left out if an earlier flockd began it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub began: Option<u64>,
    /// Its seed.
    pub seed: u64,
    /// The earliest tick from which every tick can be reached. Before it, only bookmarks can.
    pub first_tick: u64,
    /// The last tick that it reached.
    pub last_tick: u64,
    /// Whether the room is on it now.
    pub current: bool,
    /// Whether a command has changed its world.
    #[serde(default)]
    pub changes: bool,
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
pub struct Timeline {
    /// The run.
    #[serde(flatten)]
    pub run: Run,
    /// Its changes, oldest first: the latest 500 each of the host's, of guests' moves of food, and of their others.
    pub events: Vec<Event>,
    /// Every bookmark of the room, in any run.
    pub bookmarks: Vec<Bookmark>,
    /// The ids of those that lie in this run, or in the past that it shares.
    #[serde(default)]
    pub shared_bookmarks: Vec<u32>,
}
