use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::{is_zero, tenths, whole, yes};
use crate::input::{excerpt, suggest};
use crate::limits::{MAGNITUDE, SIDE, WEIGHT};
use crate::message::Message;
use crate::{Behavior, Breeding, Death, Expression, Trait, Variable, VariableValues, limits, messages as msg};

/// A kind of boid: its body, senses, behaviors and rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Species {
    /// Boids at the start. Changing it live brings the population to this number.
    #[serde(default)]
    #[schemars(range(min = 0, max = limits::BOIDS), extend("x-unit" = "boids", "x-usual" = [0, 2000]))]
    pub count: u32,
    /// Whether guests may spawn it. It changes no arithmetic.
    #[serde(default)]
    pub predator: bool,
    /// `#rrggbb`, `energy`, `heading`, `rainbow`, `rule`, a trait, a variable, or a field with a picture. If left out, each species gets a color of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-color" = COLOR_MODES))]
    pub color: Option<String>,
    /// For a `color` that is a trait, a variable or a field with a `text`: one `#rrggbb` for each state, or those of its ramp or its wheel.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::STATES))]
    pub colors: Vec<String>,
    /// The length at which it is drawn.
    #[serde(default = "whole::<10>")]
    #[schemars(range(min = 0, max = 10000), extend("x-unit" = "units", "x-usual" = [2, 40]))]
    pub size: f64,
    /// The length of its trail.
    #[serde(default)]
    #[schemars(range(min = 0, max = 10000), extend("x-unit" = "ticks", "x-usual" = [0, 200]))]
    pub trail: f64,
    /// The slowest that it flies. Where the two conflict, `max_speed` wins.
    #[serde(default)]
    #[schemars(range(min = 0, max = MAGNITUDE))]
    #[schemars(extend("x-unit" = "units a tick", "x-usual" = [0, 20], "x-guest" = true))]
    pub min_speed: f64,
    /// The fastest that it flies.
    #[schemars(range(min = 0, max = MAGNITUDE))]
    #[schemars(extend("x-unit" = "units a tick", "x-usual" = [0, 20], "x-guest" = true))]
    pub max_speed: f64,
    /// The most that its velocity changes in a tick. No limit if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = MAGNITUDE))]
    #[schemars(extend("x-unit" = "units a tick²", "x-usual" = [0, 5], "x-guest" = true))]
    pub max_force: Option<f64>,
    /// The sharpest turn in a tick.
    #[serde(default = "whole::<180>")]
    #[schemars(range(min = 0, max = 180), extend("x-unit" = "degrees", "x-usual" = [0, 180], "x-guest" = true))]
    pub max_turn: f64,
    /// Each tick its heading changes at random, by up to half of this either way.
    #[serde(default)]
    #[schemars(range(min = 0, max = 360), extend("x-unit" = "degrees", "x-usual" = [0, 360], "x-guest" = true))]
    pub noise: f64,
    /// The default radius of its senses.
    #[serde(default = "whole::<60>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 400], "x-guest" = true))]
    pub sight: f64,
    /// How far it sees to each side of its heading: 135 leaves 90 degrees blind.
    #[serde(default = "whole::<180>")]
    #[schemars(range(min = 0, max = 180), extend("x-unit" = "degrees", "x-usual" = [0, 180], "x-guest" = true))]
    pub view_angle: f64,
    /// Flocking takes each neighbor to be where it will be after this long.
    #[serde(default)]
    #[schemars(range(min = 0, max = WEIGHT), extend("x-unit" = "ticks", "x-usual" = [0, 5], "x-guest" = true))]
    pub anticipation: f64,
    /// How far ahead it watches for collisions.
    #[serde(default = "whole::<50>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "ticks", "x-usual" = [0, 200], "x-guest" = true))]
    pub lookahead: f64,
    /// The gap that it wants when passing a boid or an obstacle.
    #[serde(default = "whole::<20>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 100], "x-guest" = true))]
    pub clearance: f64,
    /// Start in a disc of this radius at the center. Anywhere if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 500]))]
    pub start_radius: Option<f64>,
    /// Start and respawn in this rectangle: its left, top, right and bottom. Anywhere if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = 0, max = SIDE)))]
    pub start_area: Option<[f64; 4]>,
    /// Each part of the starting velocity is random, up to this either way.
    #[serde(default = "whole::<1>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units a tick", "x-usual" = [0, 20]))]
    pub start_speed: f64,
    /// Boids placed by hand. They count toward `count`, and raise it if there are more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::PLACED_BOIDS))]
    pub boids: Arc<Vec<PlacedBoid>>,
    /// The numbers of which each boid has its own, by name. `max_speed`, `max_force`, `sight` and `size` take the
    /// place of those keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::TRAITS))]
    pub traits: BTreeMap<String, Trait>,
    /// The numbers that each boid remembers, by name. `max_speed`, `max_force`, `sight` and `size` take the place of
    /// those keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::VARIABLES))]
    pub variables: BTreeMap<String, Variable>,
    /// Gives it energy, which it uses up and gains by eating.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feeding: Option<Feeding>,
    /// Makes it catch another species.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catching: Option<Catching>,
    /// Makes it die.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub death: Option<Death>,
    /// Makes it have children.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub breeding: Option<Breeding>,
    /// The forces that it can steer by, each with a name for rules to use.
    #[serde(default)]
    #[schemars(extend("maxProperties" = limits::BEHAVIORS))]
    pub behaviors: BTreeMap<String, Behavior>,
    /// Each tick it follows the first rule that holds. If left out, one rule, `all`, does every behavior.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::RULES))]
    pub rules: Option<Vec<Rule>>,
    /// Metrics of its own, by name: expressions in which `sum(e)`, `mean(e)`, `sd(e)`, `least(e)` and `most(e)` go over
    /// all its boids.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::VARIABLES))]
    pub metrics: BTreeMap<String, Expression>,
}

/// The colors that tell species apart on a dark ground, as `0xrrggbb`.
pub const SPECIES_COLORS: [u32; 8] = [0xffb347, 0x56c2ff, 0xff7ab8, 0x5fe3b1, 0xf5ec6b, 0xb49bff, 0xff8266, 0xc9d3e6];
pub(crate) const COLOR_MODES: [&str; 5] = ["hunger", "heading", "rainbow", "rule", "energy"];

impl Species {
    /// Boids at the start.
    pub fn population(&self) -> u32 {
        self.count.max(self.boids.len() as u32)
    }

    /// The most boids that it starts with or breeds to.
    pub fn most(&self) -> u32 {
        self.population().max(self.breeding.as_ref().map_or(0, |breeding| breeding.limit))
    }

    /// What is wrong with `value` as one boid's trait `name`, if anything.
    pub fn trait_fault(&self, name: &str, value: f64) -> Option<Message> {
        let Some([low, high]) = self.traits.get(name).map(Trait::span) else {
            return Some(msg::unknown_trait(excerpt(name), suggest(name, self.traits.keys())));
        };
        (!(low..=high).contains(&value)).then(|| msg::trait_out_of_range(value, low, high))
    }

    /// The names of its traits, and then of its variables.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        self.traits.keys().chain(self.variables.keys()).map(String::as_str)
    }

    /// Whether it has a trait or a variable of this name.
    pub fn has_property(&self, name: &str) -> bool {
        self.traits.contains_key(name) || self.variables.contains_key(name)
    }

    /// The rules, written or defaulted.
    pub fn rules(&self) -> Cow<'_, [Rule]> {
        match &self.rules {
            Some(rules) => rules.into(),
            None => vec![Rule::new("all", None, self.behaviors.keys().cloned().collect())].into(),
        }
    }
}

/// A boid as the scenario places it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlacedBoid {
    /// From the left edge.
    #[schemars(range(min = 0, max = SIDE), extend("x-unit" = "units"))]
    pub x: f64,
    /// From the top edge.
    #[schemars(range(min = 0, max = SIDE), extend("x-unit" = "units"))]
    pub y: f64,
    /// Velocity to the right.
    #[serde(default)]
    #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE), extend("x-unit" = "units a tick"))]
    pub vx: f64,
    /// Velocity downward.
    #[serde(default)]
    #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE), extend("x-unit" = "units a tick"))]
    pub vy: f64,
    /// Its energy. Drawn from `feeding.start` if left out.
    #[serde(default, rename = "hunger", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE))]
    pub energy: Option<f64>,
    /// Its traits, by name. Those that are left out are drawn.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::TRAITS))]
    pub traits: BTreeMap<String, f64>,
    /// Its variables, by name: each a number or the name of a state. Those that are left out have their `start`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::VARIABLES))]
    pub variables: VariableValues,
}

/// How a species eats. Its energy, also called `hunger`, falls until the boid eats, and 0 or less is hungry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Feeding {
    /// Energy starts at random between these two.
    #[serde(default = "usual_start")]
    #[schemars(inner(range(min = -MAGNITUDE, max = MAGNITUDE)))]
    pub start: [f64; 2],
    /// It eats only while its energy is under this.
    #[serde(default = "whole::<1000>")]
    #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE), extend("x-usual" = [0, 2000]))]
    pub full: f64,
    /// It eats when its nearest food is closer than this.
    #[serde(default = "whole::<10>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 100]))]
    pub reach: f64,
    /// What a bite adds to its energy.
    #[serde(default = "whole::<100>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 500]))]
    pub gain: f64,
    /// What a bite takes from the food.
    #[serde(default = "tenths::<5>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 10]))]
    pub bite: f64,
    /// The energy that it loses in a tick in which it eats nothing.
    #[serde(default = "whole::<1>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 10]))]
    pub decay: f64,
    /// What a green cell of grass adds to its energy. With 0 it does not graze.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("default" = 0, "x-usual" = [0, 100], "x-guest" = true))]
    pub graze: f64,
    /// The energy that it loses in every tick, on top of all else: an expression, such as `0.1 * speed`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = 0, "x-usual" = [0, 10]))]
    pub cost: Option<Expression>,
}

fn usual_start() -> [f64; 2] {
    [100.0, 1000.0]
}

/// How a species catches another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Catching {
    /// The species or group that it catches.
    #[schemars(extend("x-names" = "species"))]
    pub target: String,
    /// It attacks its nearest target when that is closer than this.
    #[serde(default = "whole::<8>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 50]))]
    pub reach: f64,
    /// Whether a new boid appears at a random point for each one caught, with the traits of a survivor.
    #[serde(default = "yes")]
    pub respawn: bool,
    /// What a catch adds to its energy.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("default" = 0, "x-usual" = [0, 500], "x-guest" = true))]
    pub gain: f64,
    /// The chance that an attack catches: an expression, in which `target.` stands for the boid under attack.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = 1, "x-usual" = [0, 1]))]
    pub success: Option<Expression>,
    /// For how long after an attack it makes no other.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[schemars(range(max = MAGNITUDE), extend("default" = 0, "x-unit" = "ticks", "x-usual" = [0, 300], "x-guest" = true))]
    pub rest: u32,
}

/// A condition, and what to do while it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Its name, unique in the species.
    pub name: String,
    /// The condition, such as `distance(predator) < 250`. Always, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::CONDITION_LENGTH), extend("x-expression" = true))]
    pub when: Option<String>,
    /// The names of the behaviors to steer by.
    #[serde(default, rename = "do")]
    #[schemars(length(max = limits::BEHAVIORS), extend("x-names" = "behaviors"))]
    pub behaviors: Vec<String>,
    /// For some variables, an expression that takes the place of their `next`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::VARIABLES))]
    pub set: BTreeMap<String, Expression>,
    /// For some fields, an expression that is added to the cell under the boid.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = limits::FIELDS))]
    pub add: BTreeMap<String, Expression>,
    /// The `#rrggbb` of those that follow it, in a species whose `color` is `rule`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-color" = []))]
    pub color: Option<String>,
}

impl Rule {
    pub(crate) fn new(name: impl Into<String>, when: Option<String>, behaviors: Vec<String>) -> Self {
        Self { name: name.into(), when, behaviors, set: BTreeMap::new(), add: BTreeMap::new(), color: None }
    }
}
