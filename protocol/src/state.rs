//! A world at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ColumnValues;

/// The exact state of a world. Its floats read back to the same bits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct State {
    /// Ticks completed.
    pub tick: u64,
    /// Sixteen hex digits that differ if anything here does.
    pub hash: String,
    /// In id order.
    pub food: Vec<Food>,
    /// In id order.
    pub obstacles: Vec<Obstacle>,
    /// In id order. Left out if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub walls: Vec<Wall>,
    /// Left out in a scenario with no grass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grass: Option<GrassCells>,
    /// Those that have cells, by name. Left out if there are none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, FieldCells>,
    /// In id order.
    pub boids: Vec<Boid>,
}

/// A wall.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Wall {
    pub id: u32,
    /// The points that straight lines join, each `[x, y]`.
    pub points: Vec<[f32; 2]>,
}

/// The grass: square cells from (0, 0) on. The world's edge may cut off those of the last column and row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct GrassCells {
    /// The side of a cell.
    pub cell: f32,
    pub columns: u32,
    pub rows: u32,
    /// For each cell, row by row, the ticks until it is green: 0 if it is.
    pub bare: Vec<u32>,
}

/// A field: square cells from (0, 0) on. The world's edge may cut off those of the last column and row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct FieldCells {
    /// The side of a cell.
    pub cell: f32,
    pub columns: u32,
    pub rows: u32,
    /// Each cell's, row by row.
    pub values: Arc<Vec<f32>>,
}

/// A food.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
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
pub struct Obstacle {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

/// A boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Boid {
    pub id: u32,
    pub species: String,
    pub x: f32,
    pub y: f32,
    pub vx: f32,
    pub vy: f32,
    /// The rule that it followed in the last tick: null if it is new, or none held.
    pub rule: Option<String>,
    /// Its energy, traits and whatever else its species has.
    #[serde(flatten)]
    pub columns: ColumnValues,
}
