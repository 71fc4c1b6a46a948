//! The types of a scenario file.
//!
//! The attributes on these types are the one statement of each key's range, unit and help. They drive the checks,
//! the published JSON Schema and the page's forms. `x-usual` is the span of a slider, and `x-guest` marks a value
//! that guests may set within that span.
//!
//! A range or a count in an attribute is also what the engine is safe for, so stored scenarios are held to it and it
//! may never narrow. Anything stricter belongs in `check/`, which stored scenarios skip.
//!
//! The lists that can be long are shared between copies of a scenario, so that a formula can make a copy in every tick.

mod behavior;
mod brief;
mod defaults;
mod entry;
mod expression;
mod field;
mod life;
mod pixels;
mod play;
mod species;
mod variable;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use behavior::{Behavior, Falloff, Flocking, Response, Targeting};
pub use defaults::is_zero;
pub use entry::{Entry, PlayerRule};
pub use expression::Expression;
pub use field::{Field, HIDDEN};
pub use life::{BODY_TRAITS, Breeding, Death, Grass, Start, Trait};
pub use pixels::{FittedImage, Pixels};
pub use play::Play;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub(crate) use species::COLOR_MODES;
pub use species::{Catching, Feeding, PlacedBoid, Rule, SPECIES_COLORS, Species};
pub use variable::{Domain, Variable, VariableStart, VariableValue, VariableValues};

use crate::input::Schema;
use crate::limits;

/// The name by which conditions and behaviors refer to food.
pub const FOOD: &str = "food";
/// The name by which they refer to the grass, unless a species or a group has it.
pub(crate) const GRASS: &str = "grass";
/// Likewise for the point that a boid has been sent to.
pub(crate) const GOAL: &str = "goal";

/// A flocking world: its size, its species and their rules, food and obstacles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = limits::NAME_LENGTH))]
    pub title: Option<String>,
    /// One line for menus.
    #[serde(default)]
    #[schemars(length(max = limits::DESCRIPTION_LENGTH))]
    pub description: String,
    /// The size and edges of the world.
    pub world: Terrain,
    /// Named numbers that expressions can use, and that sliders and sweeps can change.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::SLIDERS))]
    pub parameters: BTreeMap<String, Parameter>,
    /// Names for expressions. Each stands for its expression wherever it is used.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::SLIDERS))]
    pub definitions: BTreeMap<String, Expression>,
    /// Values that follow from the parameters and `tick`: an expression for each path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::SLIDERS, "x-paths" = true))]
    pub formulas: BTreeMap<String, Expression>,
    /// Numbers at every place, such as scent or light, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::FIELDS))]
    pub fields: BTreeMap<String, Field>,
    /// Grass for grazers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grass: Option<Grass>,
    /// The food at the start.
    #[serde(default)]
    #[schemars(length(max = limits::FOOD))]
    pub food: Arc<Vec<PlacedFood>>,
    /// The round obstacles at the start.
    #[serde(default)]
    #[schemars(length(max = limits::OBSTACLES))]
    pub obstacles: Arc<Vec<PlacedObstacle>>,
    /// The walls at the start.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::WALL_SEGMENTS))]
    pub walls: Arc<Vec<PlacedWall>>,
    /// Words that the page writes on the ground. No boid senses them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::SLIDERS))]
    pub signs: Vec<Sign>,
    /// Names for several species together, which can stand wherever one picks out other boids.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "groups")]
    pub groups: BTreeMap<String, Vec<String>>,
    /// The kinds of boid, by name.
    #[serde(default)]
    #[schemars(extend("maxProperties" = limits::SPECIES))]
    pub species: BTreeMap<String, Species>,
    /// Lets participants take part with boids of their own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub play: Option<Play>,
    /// The controls that a page shows first.
    #[serde(default)]
    #[schemars(length(max = limits::SLIDERS))]
    pub sliders: Vec<Slider>,
    /// The charts that a page shows first: metrics, `histogram.NAME` of a trait or of a variable that is drawn, or `predators_against_prey`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::SLIDERS))]
    pub charts: Vec<String>,
    /// The pace at which a room starts: 1 is 60 ticks a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.01, max = 32), extend("default" = 1, "x-usual" = [0.1, 4]))]
    pub speed: Option<f64>,
}

/// Whether two lists are equal. A formula leaves most of them shared, which takes no time to tell.
pub fn is_same<T: PartialEq>(one: &Arc<T>, other: &Arc<T>) -> bool {
    Arc::ptr_eq(one, other) || one == other
}

fn groups(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let members = serde_json::json!({ "type": "array", "items": { "type": "string" }, "maxItems": limits::SPECIES, "x-names": "species" });
    schemars::json_schema!({ "type": "object", "additionalProperties": members, "maxProperties": limits::SPECIES })
}

/// The value of a named parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Parameter(#[schemars(range(min = -limits::MAGNITUDE, max = limits::MAGNITUDE))] pub f64);

/// The size and edges of the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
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

impl Terrain {
    /// Its size if its edges wrap, as a table of trajectories states it: `1600x900`.
    pub fn wrap(&self) -> Option<String> {
        (self.edges == Edges::Wrap).then(|| format!("{}x{}", self.width, self.height))
    }
}

/// What happens to a boid at an edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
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

/// A wall as the scenario places it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlacedWall {
    /// Two or more points, each `[x, y]`, which straight lines join.
    #[schemars(schema_with = "wall_points")]
    pub points: Vec<[f64; 2]>,
}

/// The name of a place in the world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sign {
    /// What it says.
    #[schemars(length(min = 1, max = limits::NAME_LENGTH))]
    pub text: String,
    /// From the left edge.
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units"))]
    pub x: f64,
    /// From the top edge.
    #[schemars(range(min = 0, max = limits::SIDE), extend("x-unit" = "units"))]
    pub y: f64,
}

/// The schema of the points of a wall.
pub fn wall_points(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let coordinate = serde_json::json!({ "type": "number", "minimum": 0, "maximum": limits::SIDE });
    let point = serde_json::json!({ "type": "array", "items": coordinate, "minItems": 2, "maxItems": 2 });
    schemars::json_schema!({ "type": "array", "items": point, "minItems": 2, "maxItems": limits::WALL_SEGMENTS + 1 })
}

/// A control for one number of the scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slider {
    /// The words beside it.
    #[schemars(length(min = 1, max = limits::NAME_LENGTH))]
    pub label: String,
    /// The number that it sets, such as `species.prey.max_speed`.
    #[schemars(length(max = 300))]
    pub path: String,
    /// Its lowest and highest value.
    pub range: [f64; 2],
    /// Lets guests move it, within its range, even if its number is otherwise the host's alone.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub guests: bool,
}

impl Scenario {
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

    /// The most boids that it starts with or breeds to.
    pub fn most_boids(&self) -> u64 {
        self.species.values().map(|species| u64::from(species.most())).sum()
    }

    /// The boids, food, obstacles and points of walls that it lists one by one.
    pub fn listed(&self) -> usize {
        let points: usize = self.walls.iter().map(|wall| wall.points.len()).sum();
        let boids: usize = self.species.values().map(|species| species.boids.len()).sum();
        self.food.len() + self.obstacles.len() + points + boids
    }

    /// Its `title`, or else the `name` that it goes by, as a title: `Arms race 2` for `arms_race-2`.
    pub fn title_or(&self, name: &str) -> String {
        self.title.clone().unwrap_or_else(|| titled(name))
    }

    /// Copies of two scenarios in which each long list or picture that is the same in both is left out, to be compared quickly.
    pub fn without_common_lists(both: [&Self; 2]) -> [Self; 2] {
        fn clear_if_same<T: PartialEq>(one: &mut Arc<Vec<T>>, other: &mut Arc<Vec<T>>) {
            if is_same(one, other) {
                (*one, *other) = Default::default();
            }
        }
        let [mut one, mut other] = both.map(Self::clone);
        clear_if_same(&mut one.food, &mut other.food);
        clear_if_same(&mut one.obstacles, &mut other.obstacles);
        clear_if_same(&mut one.walls, &mut other.walls);
        for (name, field) in &mut one.fields {
            if let Some(other) = other.fields.get_mut(name).filter(|other| other.pixels == field.pixels) {
                (field.pixels, other.pixels) = (None, None);
            }
        }
        for (name, species) in &mut one.species {
            if let Some(other) = other.species.get_mut(name) {
                clear_if_same(&mut species.boids, &mut other.boids);
            }
        }
        [one, other]
    }

    /// The JSON Schema of a scenario file.
    pub fn schema() -> Value {
        let mut schema = Schema::of::<Self>().0.clone();
        schema["properties"]["$schema"] = serde_json::json!({ "type": "string" });
        let behaviors = &mut schema["properties"]["species"]["additionalProperties"]["properties"]["behaviors"];
        // A behavior that is named for its kind need not state it, and then fits several variants.
        let mut named = serde_json::Map::new();
        for variant in behaviors["additionalProperties"]["oneOf"].as_array().into_iter().flatten() {
            let kind = &variant["properties"]["kind"]["const"];
            let mut variant = variant.clone();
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
        schema["x-language"] = crate::language::vocabulary();
        schema["$defs"] = serde_json::json!({ "behavior": any });
        schema
    }
}

/// A name as people write it: `Red fox` for `red_fox`.
pub(crate) fn titled(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if matches!(letter, '_' | '-') { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The name that is `wanted` if that is not taken, and else the first free one of `prefix` with 2, 3 and so on.
pub fn first_free(wanted: &str, prefix: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{prefix}{number}"));
    [wanted.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
