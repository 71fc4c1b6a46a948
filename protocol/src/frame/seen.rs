//! What a frame decodes to.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::field::SeenField;
use super::grass::SeenGrass;
use crate::state::{Food, Obstacle, Wall};

/// The world as a viewer sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Frame {
    /// Ticks completed.
    pub tick: u64,
    /// The run that the tick belongs to.
    pub run: u32,
    /// In id order.
    pub food: Vec<Food>,
    /// In id order.
    pub obstacles: Vec<Obstacle>,
    /// In id order.
    pub boids: Vec<SeenBoid>,
    /// In id order. Left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub walls: Vec<Wall>,
    /// Left out if there is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grass: Option<SeenGrass>,
    /// Those that are drawn, by name. Left out if there are none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, SeenField>,
}

/// A boid as a viewer sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeenBoid {
    /// Never reused in a run.
    pub id: u32,
    /// The name of its species.
    pub species: String,
    /// Within 0.25 of the truth.
    pub x: f32,
    /// Within 0.25 of the truth.
    pub y: f32,
    /// Its velocity in units a tick: along its heading, at the speed that took it here from the frame before.
    #[serde(default)]
    pub vx: f32,
    /// As `vx`.
    #[serde(default)]
    pub vy: f32,
    /// Degrees clockwise from the x axis: within 13 of the truth, and within 1 in a paused world.
    pub heading: f32,
    /// Rounded up to a multiple of 4. Null in a species with no `feeding`.
    pub hunger: Option<f32>,
    /// The rule that it followed in the last tick.
    pub rule: Option<String>,
    /// Each within an 8,000th of its range of the truth. Left out if its species has none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub traits: BTreeMap<String, f32>,
    /// Those by which it is drawn: the one that its species' `color` names, and `size`. A state is exact, and any other is
    /// rounded to one of 8 to 128 levels. Left out if there are none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, f32>,
    /// The id of the participant whose it is. Left out if it is nobody's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<u32>,
}
