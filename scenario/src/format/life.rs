//! What makes a world live: traits, grass, death and birth.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::defaults::{tenths, whole};
use crate::limits::{MAGNITUDE, SIDE};
use crate::{Expression, limits};

/// The traits that take the place of their species' key, each with the most that it can be.
pub const BODY_TRAITS: [(&str, f64); 4] =
    [("max_speed", MAGNITUDE), ("max_force", MAGNITUDE), ("sight", MAGNITUDE), ("size", 10_000.0)];

/// A number of which each boid has its own, and which its children inherit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trait {
    /// What a boid with no parent has: a number, or two between which it is drawn.
    pub start: Start,
    /// The lowest and the highest that it can be. Those of `start` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = -MAGNITUDE, max = MAGNITUDE)))]
    pub range: Option<[f64; 2]>,
    /// A child's value is its parent's, changed at random by up to this either way.
    #[serde(default)]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 1], "x-guest" = true))]
    pub mutation: f64,
    /// What it does, for a player who chooses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = limits::DESCRIPTION_LENGTH))]
    pub description: Option<String>,
}

/// The first value of a trait.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Start {
    /// The same for every boid.
    Number(f64),
    /// Drawn evenly between these two.
    Between([f64; 2]),
}

impl Start {
    /// The lowest and the highest.
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::Number(number) => [number; 2],
            Self::Between(ends) => ends,
        }
    }
}

impl JsonSchema for Start {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Start".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["number", "array"],
            "minimum": -MAGNITUDE,
            "maximum": MAGNITUDE,
            "items": { "type": "number", "minimum": -MAGNITUDE, "maximum": MAGNITUDE },
            "minItems": 2,
            "maxItems": 2,
        })
    }
}

impl Trait {
    /// Its `range`, written or defaulted, with the lower end first.
    pub fn span(&self) -> [f64; 2] {
        let [low, high] = self.range.unwrap_or(self.start.ends());
        [low.min(high), low.max(high)]
    }
}

/// Square cells of grass, which grazers eat bare and which grow back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Grass {
    /// The side of a cell.
    #[schemars(range(min = 0.001, max = SIDE), extend("x-unit" = "units", "x-usual" = [5, 100]))]
    pub cell: f64,
    /// How long a cell stays bare.
    #[schemars(range(min = 1, max = MAGNITUDE), extend("x-unit" = "ticks", "x-usual" = [1, 3000], "x-guest" = true))]
    pub regrow: u32,
    /// The share of the cells that are green at the start.
    #[serde(default = "whole::<1>")]
    #[schemars(range(min = 0, max = 1), extend("x-usual" = [0, 1]))]
    pub start: f64,
}

impl Grass {
    /// The side of a cell in a world of this size, and the columns and rows. It is `cell`, unless that makes too many.
    pub fn layout(&self, size: [f64; 2]) -> (f64, [u32; 2]) {
        let shape = |side: f64| size.map(|length| (length / side).ceil());
        let fits = |side: &f64| shape(*side).iter().product::<f64>() <= limits::GRASS_CELLS as f64;
        let side = std::iter::successors(Some(self.cell), |side| Some(side * 1.01)).find(fits).unwrap_or(SIDE);
        (side, shape(side).map(|count| count as u32))
    }
}

/// When a boid dies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Death {
    /// The condition, such as `energy < 0`. Always, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Expression>,
    /// The chance that it dies in a tick in which that holds.
    #[serde(default = "certain")]
    #[schemars(extend("x-usual" = [0, 1]))]
    pub chance: Expression,
}

/// When a boid has a child.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Breeding {
    /// The condition, such as `energy > 100`. Always, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub when: Option<Expression>,
    /// The chance that it has a child in a tick in which that holds.
    #[serde(default = "certain")]
    #[schemars(extend("x-usual" = [0, 1]))]
    pub chance: Expression,
    /// The share of its energy that a parent gives to the child.
    #[serde(default = "tenths::<5>")]
    #[schemars(range(min = 0, max = 1), extend("x-usual" = [0, 1]))]
    pub share: f64,
    /// None is born while the species has this many.
    #[serde(default = "usual_limit")]
    #[schemars(range(min = 0, max = limits::BOIDS), extend("x-unit" = "boids", "x-usual" = [0, 10_000]))]
    pub limit: u32,
}

fn certain() -> Expression {
    Expression::Number(1.0)
}

fn usual_limit() -> u32 {
    10_000
}
