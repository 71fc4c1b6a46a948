//! A world at one moment.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The exact state of a world. Its floats read back to the same bits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct State {
    /// Ticks completed.
    pub tick: u64,
    /// Sixteen hex digits that differ if anything here does.
    pub hash: String,
    /// In id order.
    pub food: Vec<Food>,
    /// In id order.
    pub obstacles: Vec<Obstacle>,
    /// In id order.
    pub boids: Vec<Boid>,
}

/// A food.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Food {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    /// How much is left to eat.
    pub amount: f32,
}

/// A round obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Obstacle {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

/// A boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Boid {
    pub id: u32,
    pub species: String,
    pub x: f32,
    pub y: f32,
    pub vx: f32,
    pub vy: f32,
    /// How full it is: null in a species with no `feeding`.
    pub hunger: Option<f32>,
    /// The rule that it followed in the last tick: null if it is new, or none held.
    pub rule: Option<String>,
}
