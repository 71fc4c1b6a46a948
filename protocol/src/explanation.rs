//! Why a boid steers as it does.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ColumnValues;

/// Ids in one list of neighbors. `neighbor_count` is exact past it.
pub const LISTED_NEIGHBORS: usize = 2_000;
/// Readings of fields in one explanation.
pub const LISTED_READINGS: usize = 64;

/// A boid now, and what it will do in the coming tick if nothing is changed first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Explanation {
    pub tick: u64,
    pub id: u32,
    pub species: String,
    pub x: f32,
    pub y: f32,
    pub vx: f32,
    pub vy: f32,
    #[serde(flatten)]
    pub columns: ColumnValues,
    /// Its species' `cost`, `success`, `death` and `breeding`, as they stand for it now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expressions: Vec<Evaluation>,
    /// Each of its variables after the coming tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub next_variables: Vec<NextValue>,
    /// Each of the scenario's definitions that has one value for this boid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<DefinitionValue>,
    /// Each total over neighbors in its rules, its behaviors and its variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<TotalValue>,
    /// Each reading of a field in those, outside the totals: 64 at most.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldValue>,
    /// What it adds to fields in the coming tick. Each `key` is a field's name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adds: Vec<Evaluation>,
    pub sight: f32,
    /// Degrees to each side of its heading.
    pub view_angle: f32,
    /// The rule that it follows in the coming tick: null if none holds.
    pub rule: Option<String>,
    /// The rule that it followed in the last tick.
    pub last_rule: Option<String>,
    /// Whether it follows a player's rules that the asker may not read. All that comes of those is then left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
    /// Every rule of its species, in order, or of its player, named by their places from 1. The first that holds is `rule`.
    pub conditions: Vec<RuleCheck>,
    /// The ids that any of its flocking behaviors uses, or any of its totals counts.
    pub neighbors: Vec<u32>,
    /// Each behavior of `rule`, in order. A force from `add_forces` comes last, as the `drift` named `added`.
    pub forces: Vec<Force>,
    /// The weighted forces added up.
    pub sum: [f32; 2],
    /// That sum, limited to `max_force`.
    pub force: [f32; 2],
    /// Its velocity after that force, the turn limit, noise and the speed limits, and before any bounce.
    pub next_velocity: [f32; 2],
}

/// One expression, as it stands for one boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Evaluation {
    /// Such as `death.when`.
    pub key: String,
    /// As it is written.
    pub expression: String,
    /// Cut to its range: 1 or 0 for a `when`. A `success` is that against the nearest target, or null with none.
    pub value: Option<f32>,
}

/// What one variable will become.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NextValue {
    /// The variable's name.
    pub name: String,
    /// Its value after the coming tick.
    pub value: f32,
    /// The rule whose `set` gives that. Null if its `next` does, or if it stays as it is.
    pub rule: Option<String>,
    /// That `set` or `next`, as it is written.
    pub expression: Option<String>,
}

/// One definition, as it stands for one boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct DefinitionValue {
    pub name: String,
    /// As it is written.
    pub expression: String,
    /// One number, or the x and y of a vector. Null stands for what is undefined or infinite.
    pub value: Vec<Option<f32>>,
}

/// One total, as it stands for one boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct TotalValue {
    /// Where it is written, such as `definitions.apart` or `variables.phase.next`.
    pub key: String,
    /// As it is written.
    pub expression: String,
    /// One number, or the x and y of a vector. Null stands for what is undefined or infinite.
    pub value: Vec<Option<f32>>,
    pub radius: f32,
    /// How many neighbors count. For `nearest`, that is one at most.
    pub neighbor_count: u32,
    /// Those, in id order: 2,000 at most.
    pub neighbors: Vec<u32>,
}

/// One reading of a field, as it stands for one boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FieldValue {
    /// The field's name.
    pub field: String,
    /// As it is written, such as `scent(10 * heading)`.
    pub expression: String,
    /// The definition that is nothing but this reading, if there is one.
    pub definition: Option<String>,
    /// From the boid to where it is read. Null if that is undefined or infinite.
    pub offset: Option<[f32; 2]>,
    /// One number, or the x and y of a gradient. Null stands for what is undefined.
    pub value: Vec<Option<f32>>,
}

/// One rule, as it stands for one boid.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct RuleCheck {
    pub rule: String,
    pub when: Option<String>,
    pub holds: bool,
    /// Each test in `when`, from left to right.
    pub sensors: Vec<Reading>,
}

/// One test in a condition.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    /// Such as `distance(predator)`.
    pub sensor: String,
    /// A number, true or false. Null if it is undefined or infinite, as the distance to nothing is.
    pub value: serde_json::Value,
    /// Whether this test holds, before any `not` around it.
    pub holds: bool,
    /// Whether it stands under a `not`.
    #[serde(default)]
    pub negated: bool,
    /// For a comparison: `<`, `<=`, `>`, `>=`, `==` or `!=`, with the sensor on its left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comparison: Option<String>,
    /// The number on its right, unless that is undefined or infinite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<f64>,
    /// The name of `value`, if the sensor is a variable with states.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The name of `bound`, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound_state: Option<String>,
    /// Such as `distance(predator) = 312, not under 250`.
    pub text: String,
}

/// What one behavior contributes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Force {
    pub behavior: String,
    pub kind: String,
    pub weight: f32,
    /// The value of its `scale`, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f32>,
    /// Its force times its weight and its scale.
    pub force: [f32; 2],
    /// For separation, alignment and cohesion: whom it uses.
    #[serde(default, flatten)]
    pub zone: Option<Zone>,
    /// What it heads for, flees or swerves from.
    pub target: Option<Target>,
}

/// Where a flocking behavior looks, and whom it finds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Zone {
    pub radius: f32,
    pub inner_radius: f32,
    pub view_angle: f32,
    pub neighbor_count: u32,
    /// In id order, 2,000 at most.
    pub neighbors: Vec<u32>,
}

/// What a behavior reacts to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[allow(missing_docs)]
pub struct Target {
    /// `boid`, `food`, `obstacle`, `wall`, `grass` or `goal`.
    pub kind: String,
    /// For grass, the number of the cell.
    pub id: u32,
    /// The shortest way from the boid to it.
    pub offset: [f32; 2],
}
