//! The host's own worlds: the library, and building a world in a room.

use flockd_scenario::message::Coded;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Applied, Destination};

/// The host's own worlds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Library {
    /// The one that was saved last comes first.
    pub worlds: Vec<LibraryEntry>,
}

/// One of the host's own worlds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LibraryEntry {
    /// What to load it by.
    pub name: String,
    /// Its scenario's `title`, or else one made from its name.
    pub title: String,
    /// One line about it.
    pub description: String,
    /// When it was last saved, in seconds since 1970.
    pub saved: u64,
}

/// The answer to a step of building.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EditApplied {
    /// Where it applied.
    #[serde(flatten)]
    pub applied: Applied,
    /// The paths of what a removal took with it. A slider's ends in its label.
    pub removed: Vec<String>,
}

/// The answer to an undo or a redo.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Undone {
    /// Where it applied.
    #[serde(flatten)]
    pub applied: Applied,
    /// The change that was taken back or put back.
    pub action: Coded,
    /// If boids have been lost or altered since that change: the rewind that brings them back as they were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rewind: Option<Destination>,
}

/// What the author of a link or a web page chooses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HandoutOptions {
    /// It is shown above the world.
    #[schemars(length(max = 500))]
    pub question: String,
    /// Whether the world comes with only its sliders and charts.
    pub only_sliders: bool,
    /// Whether it opens paused.
    pub paused: bool,
}

/// A world to hand out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Handout {
    /// The scenario, the seed and the options. In a link, this follows `#world=`.
    pub world: String,
}
