//! The recipe for a world. `docs/scenarios.md` is its manual.
//!
//! The attributes on these types are the one statement of each key's range, unit and help. They drive the checks,
//! the published JSON Schema and the page's forms. `x-usual` is the span of a slider, and `x-guest` marks a value
//! that guests may set within that span.

mod behavior;
mod built_in;
mod check;
mod edit;
mod species;
mod warnings;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use behavior::{Behavior, Falloff, Flocking, Response, Targeting};
pub use built_in::{built_in, built_in_names};
#[doc(hidden)]
pub use check::name_fault;
pub use edit::parse_value;
pub use species::{Catching, Feeding, PlacedBoid, Rule, Species};

use crate::input::{self, Document, Faults, Format, Schema};
use crate::limits;

/// The name by which conditions and behaviors refer to food.
pub const FOOD: &str = "food";

/// A flocking world: its size, its species and their rules, food and obstacles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// One line for menus.
    #[serde(default)]
    #[schemars(length(max = limits::DESCRIPTION_LENGTH))]
    pub description: String,
    /// The size and edges of the world.
    pub world: Terrain,
    /// Named numbers that conditions can use, and that sliders and sweeps can change.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::SLIDERS))]
    pub parameters: BTreeMap<String, Parameter>,
    /// The food at the start.
    #[serde(default)]
    #[schemars(length(max = limits::FOOD))]
    pub food: Vec<PlacedFood>,
    /// The round obstacles at the start.
    #[serde(default)]
    #[schemars(length(max = limits::OBSTACLES))]
    pub obstacles: Vec<PlacedObstacle>,
    /// The kinds of boid, by name.
    #[serde(default)]
    #[schemars(extend("maxProperties" = limits::SPECIES))]
    pub species: BTreeMap<String, Species>,
    /// The controls that a page shows first.
    #[serde(default)]
    #[schemars(length(max = limits::SLIDERS))]
    pub sliders: Vec<Slider>,
}

/// The value of a named parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Parameter(#[schemars(range(min = -limits::MAGNITUDE, max = limits::MAGNITUDE))] pub f64);

/// The size and edges of the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Terrain {
    /// From the left edge to the right.
    #[schemars(range(min = 1, max = limits::SIDE), extend("x-unit" = "units", "x-usual" = [200, 4000]))]
    pub width: f64,
    /// From the top edge to the bottom.
    #[schemars(range(min = 1, max = limits::SIDE), extend("x-unit" = "units", "x-usual" = [200, 4000]))]
    pub height: f64,
    /// What happens to a boid at an edge.
    #[serde(default)]
    pub edges: Edges,
}

/// What happens to a boid at an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Edges {
    /// It comes back on the other side.
    #[default]
    Wrap,
    /// It is reflected.
    Bounce,
}

/// A food as the scenario places it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlacedFood {
    /// From the left edge. Random if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units"))]
    pub x: Option<f64>,
    /// From the top edge. Random if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units"))]
    pub y: Option<f64>,
    /// How much there is to eat. Once it is gone, the food refills and moves.
    #[schemars(range(min = 0, max = limits::MAGNITUDE), extend("x-usual" = [0, 1000]))]
    pub amount: f64,
}

impl Default for PlacedFood {
    fn default() -> Self {
        Self { x: None, y: None, amount: 255.0 }
    }
}

/// A round obstacle as the scenario places it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PlacedObstacle {
    /// Its center, from the left edge.
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units"))]
    pub x: f64,
    /// Its center, from the top edge.
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units"))]
    pub y: f64,
    /// From its center to its rim.
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units", "x-usual" = [5, 300]))]
    pub radius: f64,
}

/// A control for one number of the scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Slider {
    /// The words beside it.
    #[schemars(length(min = 1, max = limits::NAME_LENGTH))]
    pub label: String,
    /// The number that it sets, such as `species.prey.max_speed`.
    #[schemars(length(max = 300))]
    pub path: String,
    /// Its lowest and highest value.
    pub range: [f64; 2],
}

impl Scenario {
    /// Reads a TOML or JSON file called `name`. Gives the scenario, and warnings about what is legal but surely
    /// a mistake.
    pub fn read(name: &str, bytes: &[u8]) -> Result<(Self, Faults), Faults> {
        let format = name.to_lowercase().ends_with(".json").then_some(Format::Json);
        let document = Document::parse(name, bytes, format)?;
        let scenario = Self::from_value(document.value()).map_err(|faults| document.locate(&faults))?;
        let warnings = document.locate(&scenario.warnings());
        Ok((scenario, warnings))
    }

    /// Checks a scenario given as JSON.
    pub fn from_value(mut value: Value) -> Result<Self, Faults> {
        if let Some(table) = value.as_object_mut() {
            table.shift_remove("$schema");
        }
        input::conform_and(value, Self::faults)
    }

    /// The scenario as JSON, with each default written out unless it follows another value.
    pub fn to_value(&self) -> Value {
        serde_json::to_value(self).expect("a scenario has only text keys")
    }

    /// The scenario as a TOML file.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a scenario has no nulls")
    }

    /// Boids of all species at the start.
    pub fn population(&self) -> u64 {
        self.species.values().map(|species| u64::from(species.population())).sum()
    }

    /// The JSON Schema of a scenario file.
    pub fn schema() -> Value {
        let mut schema = Schema::of::<Self>().0.clone();
        schema["properties"]["$schema"] = serde_json::json!({ "type": "string" });
        let behaviors = &mut schema["properties"]["species"]["additionalProperties"]["properties"]["behaviors"];
        // A behavior that is named for its kind need not state it, and then fits several variants.
        let mut named = serde_json::Map::new();
        for variant in behaviors["additionalProperties"]["oneOf"].as_array().into_iter().flatten() {
            let (mut variant, kind) = (variant.clone(), &variant["properties"]["kind"]["const"]);
            if let Some(required) = variant["required"].as_array_mut() {
                required.retain(|key| key != "kind");
            }
            let other_kind = serde_json::json!({ "$ref": "#/$defs/behavior" });
            let choice = serde_json::json!({ "anyOf": [variant, other_kind] });
            named.insert(kind.as_str().unwrap_or_default().into(), choice);
        }
        let any = std::mem::replace(
            &mut behaviors["additionalProperties"],
            serde_json::json!({ "$ref": "#/$defs/behavior" }),
        );
        behaviors["properties"] = named.into();
        schema["$defs"] = serde_json::json!({ "behavior": any });
        schema
    }
}

/// A default of `N` tenths, for serde.
fn tenths<const N: u32>() -> f64 {
    f64::from(N) / 10.0
}

/// A default of `N`, for serde.
fn whole<const N: u32>() -> f64 {
    N.into()
}
