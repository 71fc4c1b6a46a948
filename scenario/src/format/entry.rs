use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Expression, limits};

/// What a player brings to a game of rules. A file of rules holds one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// One of the scenario's `play.species`: the first if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub species: Option<String>,
    /// Some of its `play.traits`, by name. Those that are left out are drawn.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::TRAITS))]
    pub traits: BTreeMap<String, f64>,
    /// Each tick, each of the player's boids follows the first that holds.
    #[schemars(length(max = limits::RULES))]
    pub rules: Vec<PlayerRule>,
}

/// A rule that a player writes. It has no name, so it holds no text that is not checked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlayerRule {
    /// The condition, such as `distance(hawks) < 120`. Always, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::CONDITION_LENGTH), extend("x-expression" = true))]
    pub when: Option<String>,
    /// The names of the species' behaviors to steer by.
    #[serde(default, rename = "do")]
    #[schemars(length(max = limits::BEHAVIORS), extend("x-names" = "behaviors"))]
    pub behaviors: Vec<String>,
    /// For some variables, an expression that takes the place of their `next`. Those of the body cannot be set.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::VARIABLES))]
    pub set: BTreeMap<String, Expression>,
}

impl PlayerRule {
    /// Its expressions.
    pub fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.when.iter().map(Cow::from).chain(self.set.values().map(Expression::text))
    }

    /// The characters in those.
    pub fn length(&self) -> usize {
        self.texts().map(|text| text.chars().count()).sum()
    }
}
