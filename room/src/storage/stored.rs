//! A room's named values, as database format 3 stores them. `docs/history.md` lists them.
//!
//! These types are a promise: a field may be added with a default, but never renamed or given another meaning. They
//! hold no type of the API but `Metrics` and `Coded`, which are maps by name, so that the others are free to change.

use std::collections::BTreeMap;

use flockd_scenario::message::Coded;
use flockd_scenario::metrics::Metrics;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Stored, Write};
use crate::storage::StorageError;

/// A value that is stored under `NAME`, or as one of many under `NAME.ID`.
pub trait Slot: Serialize + DeserializeOwned {
    const NAME: &str;

    fn write(&self) -> Write {
        Write::Slot(Self::NAME.into(), Some(json(self)))
    }

    fn write_as(&self, id: impl std::fmt::Display) -> Write {
        Write::Slot(format!("{}.{id}", Self::NAME), Some(json(self)))
    }

    fn erase(id: impl std::fmt::Display) -> Write {
        Write::Slot(format!("{}.{id}", Self::NAME), None)
    }

    fn read(stored: &Stored) -> Result<Self, StorageError> {
        let missing = || StorageError::Damaged(format!("its `{}` is missing", Self::NAME));
        parse(Self::NAME, stored.slots.get(Self::NAME).ok_or_else(missing)?)
    }

    /// All of them, in no particular order.
    fn read_all(stored: &Stored) -> Result<Vec<Self>, StorageError> {
        let named = stored.slots.range(format!("{}.", Self::NAME)..format!("{}/", Self::NAME));
        named.map(|(name, text)| parse(name, text)).collect()
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a stored value has only text keys")
}

pub fn parse<T: DeserializeOwned>(name: &str, text: &str) -> Result<T, StorageError> {
    serde_json::from_str(text).map_err(|error| StorageError::Damaged(format!("its `{name}` cannot be read: {error}")))
}

macro_rules! slots {
    ($($type:ident $name:literal),*) => {$(
        impl Slot for $type {
            const NAME: &str = $name;
        }
    )*};
}
slots!(Settings "settings", Clock "clock", Bookmarks "bookmarks", Run "run", Roster "roster",
    Member "member", Batch "batch", Event "event",
    Sample "sample", Receipt "receipt", UndoStep "undo");

#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub code: String,
    pub paused: bool,
    pub speed: f64,
    /// A merge patch of the server's default policy.
    pub policy: Value,
    pub spotlight: Option<u32>,
    pub removed: Vec<u32>,
    pub batches: u32,
    /// A digest of the command line that last started a run.
    pub opening: Option<String>,
    /// A room's name and a tick.
    #[serde(default)]
    pub forked_from: Option<(String, u64)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_trial: bool,
}

/// The tick that the present run has reached.
#[derive(Serialize, Deserialize)]
pub struct Clock(pub u64);

#[derive(Serialize, Deserialize)]
pub struct Bookmarks {
    pub bookmarks: Vec<Bookmark>,
    pub next_bookmark: u32,
}

#[derive(Serialize, Deserialize)]
pub struct LogPosition {
    pub run: u32,
    pub tick: u64,
    pub record: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub id: u32,
    pub from: Option<LogPosition>,
    pub scenario_name: String,
    pub seed: u64,
    pub last_tick: u64,
    pub empty: bool,
    pub changes: bool,
    /// The number of its first record.
    pub start: Option<u64>,
    #[serde(default)]
    pub kept: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    #[serde(default)]
    pub segments: Vec<Segment>,
    #[serde(default)]
    pub label: RunLabel,
}

/// What tells a run from the others, for people.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunLabel {
    /// The name of its scenario in the library.
    pub saved_as: Option<String>,
    pub title: Option<String>,
    /// In seconds since 1970.
    pub began: Option<u64>,
}

/// A change of the host's that can be taken back, or put back. It has `scenarios`, or a `position`, or is lost.
#[derive(Serialize, Deserialize)]
pub struct UndoStep {
    /// It rises with each.
    pub id: u64,
    pub is_redo: bool,
    pub what: String,
    pub action: Coded,
    /// The one to restore, and the one that the change left.
    pub scenarios: Option<[Value; 2]>,
    /// The change's first record, and the boids of each species just before that.
    pub boids: Option<(u64, BTreeMap<String, usize>)>,
    /// The end of the run that the change left.
    pub position: Option<LogPosition>,
}

/// The first part of a run, in which a player's id need not be that of the room's participant.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Imported {
    /// Its last tick, and the record after its last.
    pub end: (u64, u64),
    /// The ids up to this one are the participants' all the same.
    pub known_up_to: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Roster {
    /// The highest id that has stood for anyone.
    pub last_id: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Segment {
    pub run: u32,
    /// Its first record, and the one after its last.
    pub records: [u64; 2],
    /// Its first tick and its last.
    pub ticks: [u64; 2],
    pub checkpoint_bytes: u64,
    pub log_bytes: u64,
    pub boids: u64,
    pub engine: u32,
    pub seed: u64,
}

/// Also in a recording's notes, where its `record` counts the recording's own from 0.
#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    pub id: u32,
    pub name: String,
    #[serde(rename = "place")]
    pub position: LogPosition,
}

/// A digest stands for the token, and there is no network address.
#[derive(Serialize, Deserialize)]
pub struct Member {
    pub participant: Participant,
    pub token_digest: String,
}

#[derive(Serialize, Deserialize)]
pub struct Participant {
    pub id: u32,
    pub name: String,
    pub color: String,
}

/// Scheduled commands, each as a record holds it.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub id: u32,
    pub at_tick: u64,
    pub commands: Vec<Value>,
}

/// Also in a recording's notes, as a [`Bookmark`] is.
#[derive(Serialize, Deserialize)]
pub struct Event {
    /// It rises with each.
    pub id: u64,
    pub run: u32,
    pub tick: u64,
    pub record: Option<u64>,
    pub who: String,
    pub color: Option<String>,
    pub kind: String,
    pub what: String,
    /// Left out before format 3. `migrate::author_of` then gives it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// Left out before format 3, which had only the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Coded>,
    pub inherited: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Sample {
    pub run: u32,
    pub tick: u64,
    pub species: BTreeMap<String, Metrics>,
}

/// The answer to a request that came with an `Idempotency-Key`.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    /// It rises with each.
    pub number: u64,
    /// Digests of the sender with the key, and of the request.
    pub key: String,
    pub request: String,
    pub from_host: bool,
    pub answer: Value,
    /// Whether it is a `step` that has yet to reach the tick in its answer.
    pub unfinished: bool,
}

/// The `notes` of a recording. The samples come in notes of their own, before the rest.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub events: Vec<Event>,
    pub bookmarks: Vec<Bookmark>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Sample>,
    /// A digest that stands for the room, if all its players were participants there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub room: Option<String>,
}
