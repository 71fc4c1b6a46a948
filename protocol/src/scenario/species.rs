use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Behavior, tenths, whole};
use crate::limits::{self, MAGNITUDE, SIDE, WEIGHT};

/// A kind of boid: its body, senses, behaviors and rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Species {
    /// Boids at the start. Changing it live brings the population to this number.
    #[serde(default)]
    #[schemars(range(min = 0, max = limits::BOIDS), extend("x-unit" = "boids", "x-usual" = [0, 2000]))]
    pub count: u32,
    /// Whether guests may spawn it. It changes no arithmetic.
    #[serde(default)]
    pub predator: bool,
    /// `#rrggbb`, `hunger`, `heading`, `rainbow` or `rule`. If left out, each species gets a color of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-color" = COLOR_MODES))]
    pub color: Option<String>,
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
    /// Each part of the starting velocity is random, up to this either way.
    #[serde(default = "whole::<1>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units a tick", "x-usual" = [0, 20]))]
    pub start_speed: f64,
    /// Boids placed by hand. They count toward `count`, and raise it if there are more.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = limits::PLACED_BOIDS))]
    pub boids: Vec<PlacedBoid>,
    /// Makes it grow hungry and eat food.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feeding: Option<Feeding>,
    /// Makes it catch another species.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub catching: Option<Catching>,
    /// The forces that it can steer by, each with a name for rules to use.
    #[serde(default)]
    #[schemars(extend("maxProperties" = limits::BEHAVIORS))]
    pub behaviors: BTreeMap<String, Behavior>,
    /// Each tick it follows the first rule that holds. If left out, one rule, `all`, does every behavior.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::RULES))]
    pub rules: Option<Vec<Rule>>,
}

pub(super) const COLOR_MODES: [&str; 4] = ["hunger", "heading", "rainbow", "rule"];

impl Species {
    /// Boids at the start.
    pub fn population(&self) -> u32 {
        self.count.max(self.boids.len() as u32)
    }

    /// The rules, written or defaulted.
    pub fn rules(&self) -> Cow<'_, [Rule]> {
        match &self.rules {
            Some(rules) => rules.into(),
            None => vec![Rule { name: "all".into(), when: None, behaviors: self.behaviors.keys().cloned().collect() }]
                .into(),
        }
    }
}

/// A boid as the scenario places it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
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
    /// How full it is. Drawn from `feeding.start` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE))]
    pub hunger: Option<f64>,
}

/// How a species eats. `hunger` is really fullness: it falls until the boid eats, and 0 or less is hungry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Feeding {
    /// `hunger` starts at random between these two.
    #[serde(default = "usual_start")]
    #[schemars(inner(range(min = -MAGNITUDE, max = MAGNITUDE)))]
    pub start: [f64; 2],
    /// It eats only while `hunger` is under this.
    #[serde(default = "whole::<1000>")]
    #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE), extend("x-usual" = [0, 2000]))]
    pub full: f64,
    /// It eats when its nearest food is closer than this.
    #[serde(default = "whole::<10>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 100]))]
    pub reach: f64,
    /// What a bite adds to `hunger`.
    #[serde(default = "whole::<100>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 500]))]
    pub gain: f64,
    /// What a bite takes from the food.
    #[serde(default = "tenths::<5>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 10]))]
    pub bite: f64,
    /// What `hunger` loses in a tick without a bite.
    #[serde(default = "whole::<1>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-usual" = [0, 10]))]
    pub decay: f64,
}

fn usual_start() -> [f64; 2] {
    [100.0, 1000.0]
}

/// How a species catches another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Catching {
    /// The species that it catches.
    #[schemars(extend("x-names" = "species"))]
    pub target: String,
    /// It catches its nearest target when that is closer than this.
    #[serde(default = "whole::<8>")]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 50]))]
    pub reach: f64,
    /// Whether a new boid appears at a random spot for each one caught.
    #[serde(default = "yes")]
    pub respawn: bool,
}

fn yes() -> bool {
    true
}

/// A condition, and what to do while it holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// Its name, unique in the species.
    pub name: String,
    /// The condition, such as `distance(predator) < 250`. Always, if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::CONDITION_LENGTH))]
    pub when: Option<String>,
    /// The names of the behaviors to steer by.
    #[serde(rename = "do")]
    #[schemars(length(max = limits::BEHAVIORS), extend("x-names" = "behaviors"))]
    pub behaviors: Vec<String>,
}
