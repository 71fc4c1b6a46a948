use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::{is_zero, yes};
use crate::{Expression, limits};

/// How participants take part with boids of their own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Play {
    /// The species that a participant may play.
    #[schemars(length(min = 1, max = limits::SPECIES), extend("x-names" = "species", "x-or-one" = true))]
    pub species: Vec<String>,
    /// How many boids each gets.
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = 100), extend("x-unit" = "boids", "x-usual" = [1, 20]))]
    pub boids: u32,
    /// Whether they may give their boids goals. If so, a boid that they lose comes back after a second.
    #[serde(default = "yes")]
    pub steer: bool,
    /// The traits that they may choose, within each one's `range`.
    #[serde(default)]
    #[schemars(length(max = limits::TRAITS), extend("x-names" = "traits", "x-or-one" = true))]
    pub traits: Vec<String>,
    /// Whether each player writes the rules of their own boids. One who does cannot steer them.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(extend("default" = false))]
    pub rules: bool,
    /// An expression that is worked out for each of a player's boids after each tick, and added to their `points`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reward: Option<Expression>,
    /// What a learning agent senses, in place of the usual features: expressions by name. A vector gives two numbers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::OBSERVATIONS))]
    pub observe: BTreeMap<String, Expression>,
    /// An expression of a player's `alive`, `lifetime`, `steered`, `catches`, `bites`, `births`, `caught` and `points`,
    /// of parameters, and of metrics such as `sheep.rules.penned`. With a `reward`, the default is `points`.
    #[serde(default = "lifetime")]
    pub score: Expression,
    /// What the score counts, in the words that follow the number, such as `% of the sheep in the pen`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = limits::NAME_LENGTH))]
    pub counts: Option<String>,
    /// The length of a round. Until the host ends it, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = limits::STEP), extend("x-unit" = "ticks", "x-usual" = [600, 18_000]))]
    pub round: Option<u32>,
}

impl Play {
    /// The expressions that are worked out for a player's boid, each with its path.
    pub fn expressions_of_boids(&self) -> impl Iterator<Item = (String, &Expression)> {
        let observed = self.observe.iter().map(|(name, expression)| (format!("play.observe.{name}"), expression));
        self.reward.iter().map(|reward| ("play.reward".into(), reward)).chain(observed)
    }
}

fn one() -> u32 {
    1
}

fn lifetime() -> Expression {
    Expression::Text("lifetime".into())
}
