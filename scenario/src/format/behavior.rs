use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::defaults::{tenths, whole};
use crate::limits::{MAGNITUDE, WEIGHT};
use crate::{Expression, limits};

/// One force that a boid can steer by. `kind` defaults to the behavior's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Behavior {
    /// Keep away from neighbors.
    Separation(Flocking),
    /// Fly as the neighbors do.
    Alignment(Flocking),
    /// Head for the middle of the neighbors.
    Cohesion(Flocking),
    /// Head for the target at full speed.
    Seek(Targeting),
    /// Head away from the target at full speed.
    Flee(Targeting),
    /// Head for where the target will be.
    Pursue(Targeting),
    /// Head away from where the target will be.
    Evade(Targeting),
    /// Head for the target, and slow down near it.
    Arrive {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// A species, a group, `food`, `grass` or `goal`. The nearest one counts.
        #[schemars(extend("x-names" = "targets"))]
        target: String,
        /// Whether only targets within `sight` and `view_angle` count.
        #[serde(default)]
        in_sight: bool,
        /// It starts to slow down at this distance.
        #[serde(default = "whole::<100>")]
        #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 400], "x-guest" = true))]
        slowing_radius: f64,
    },
    /// Meander at random.
    Wander {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// How strongly it keeps its course.
        #[serde(default = "whole::<20>")]
        #[schemars(range(min = 0, max = WEIGHT), extend("x-unit" = "ticks", "x-usual" = [0, 100], "x-guest" = true))]
        ahead: f64,
        /// How far it strays.
        #[serde(default = "whole::<30>")]
        #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 400], "x-guest" = true))]
        radius: f64,
    },
    /// Swerve from the boid of its own species that it would hit first.
    AvoidCollision {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// The share of its velocity that it sheds meanwhile.
        #[serde(default = "tenths::<1>")]
        #[schemars(range(min = 0, max = WEIGHT), extend("x-usual" = [0, 1], "x-guest" = true))]
        brake: f64,
    },
    /// Swerve from the obstacle that it would hit first.
    AvoidObstacles {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// The share of its velocity that it sheds meanwhile.
        #[serde(default)]
        #[schemars(range(min = 0, max = WEIGHT), extend("x-usual" = [0, 1], "x-guest" = true))]
        brake: f64,
    },
    /// Turn back near an edge.
    StayInside {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// It turns back within this distance of an edge.
        #[serde(default = "whole::<100>")]
        #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 400], "x-guest" = true))]
        margin: f64,
    },
    /// A constant force: wind, or a leader's goal.
    Drift {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// The force to the right.
        #[serde(default)]
        #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE))]
        #[schemars(extend("x-unit" = "units a tick²", "x-usual" = [-5, 5], "x-guest" = true))]
        x: f64,
        /// The force downward.
        #[serde(default)]
        #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE))]
        #[schemars(extend("x-unit" = "units a tick²", "x-usual" = [-5, 5], "x-guest" = true))]
        y: f64,
    },
    /// Any force, written as a formula.
    // A client that is generated from the API names its class after the title, and already has a `Force`.
    #[schemars(title = "force_formula")]
    Force {
        /// What its force is multiplied by.
        #[serde(default = "whole::<1>")]
        #[schemars(schema_with = "weight")]
        weight: f64,
        /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
        scale: Option<Expression>,
        /// An expression that is a vector, such as `steer(mean(birds, 40, other.velocity))`.
        #[schemars(length(max = limits::CONDITION_LENGTH), extend("x-expression" = true))]
        formula: String,
    },
}

/// Which neighbors count, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Flocking {
    /// What its force is multiplied by.
    #[serde(default = "whole::<1>")]
    #[schemars(schema_with = "weight")]
    pub weight: f64,
    /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
    pub scale: Option<Expression>,
    /// Neighbors are closer than this. The species' `sight` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = MAGNITUDE))]
    #[schemars(extend("x-unit" = "units", "x-usual" = [0, 400], "x-guest" = true, "x-follows" = "sight"))]
    pub radius: Option<f64>,
    /// Neighbors are at least this far away.
    #[serde(default)]
    #[schemars(range(min = 0, max = MAGNITUDE), extend("x-unit" = "units", "x-usual" = [0, 400], "x-guest" = true))]
    pub inner_radius: f64,
    /// Neighbors are within this angle of the heading. The species' own if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 180))]
    #[schemars(extend("x-unit" = "degrees", "x-usual" = [0, 180], "x-guest" = true, "x-follows" = "view_angle"))]
    pub view_angle: Option<f64>,
    /// Only this many of the nearest count, and any that tie with the last. All if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = limits::NEAREST), extend("x-unit" = "boids", "x-usual" = [1, 32], "x-guest" = true))]
    pub nearest: Option<u32>,
    /// The species and groups that count as neighbors. Its own if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::SPECIES), extend("x-names" = "species"))]
    pub with: Option<Vec<String>>,
    /// Whether the boid counts itself in the average.
    #[serde(default)]
    pub include_self: bool,
    /// How a neighbor's distance scales its effect: `inverse` for separation and `linear` for cohesion if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub falloff: Option<Falloff>,
    /// How the wish becomes a force.
    #[serde(default)]
    pub response: Response,
}

/// What to head for or away from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Targeting {
    /// What its force is multiplied by.
    #[serde(default = "whole::<1>")]
    #[schemars(schema_with = "weight")]
    pub weight: f64,
    /// What its force is also multiplied by, for each boid: an expression, such as the name of a trait.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = 1, "x-usual" = [0, 10]))]
    pub scale: Option<Expression>,
    /// A species, a group, `food`, `grass` or `goal`. The nearest one counts.
    #[schemars(extend("x-names" = "targets"))]
    pub target: String,
    /// Whether only targets within `sight` and `view_angle` count.
    #[serde(default)]
    pub in_sight: bool,
}

/// How the offset to a neighbor is scaled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Falloff {
    /// Not at all: far neighbors count most.
    Linear,
    /// To length 1: all count alike.
    Unit,
    /// By the squared distance: near neighbors count most.
    Inverse,
}

/// How a flocking wish becomes a force.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    /// Steer toward full speed along the wish.
    #[default]
    Steer,
    /// Use the raw force as it is.
    Raw,
    /// Use the raw force at length 1.
    Direction,
}

fn weight(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "number", "minimum": -WEIGHT, "maximum": WEIGHT, "x-usual": [0, 10], "x-guest": true })
}

impl Behavior {
    /// What its force is multiplied by.
    pub fn weight(&self) -> f64 {
        use Behavior::*;
        match self {
            Separation(flocking) | Alignment(flocking) | Cohesion(flocking) => flocking.weight,
            Seek(targeting) | Flee(targeting) | Pursue(targeting) | Evade(targeting) => targeting.weight,
            Arrive { weight, .. }
            | Wander { weight, .. }
            | AvoidCollision { weight, .. }
            | AvoidObstacles { weight, .. }
            | StayInside { weight, .. }
            | Drift { weight, .. }
            | Force { weight, .. } => *weight,
        }
    }

    /// What its force is also multiplied by, for each boid.
    pub fn scale(&self) -> Option<&Expression> {
        use Behavior::*;
        match self {
            Separation(flocking) | Alignment(flocking) | Cohesion(flocking) => flocking.scale.as_ref(),
            Seek(targeting) | Flee(targeting) | Pursue(targeting) | Evade(targeting) => targeting.scale.as_ref(),
            Arrive { scale, .. }
            | Wander { scale, .. }
            | AvoidCollision { scale, .. }
            | AvoidObstacles { scale, .. }
            | StayInside { scale, .. }
            | Drift { scale, .. }
            | Force { scale, .. } => scale.as_ref(),
        }
    }

    /// The settings of a separation, alignment or cohesion.
    pub fn flocking(&self) -> Option<&Flocking> {
        match self {
            Self::Separation(flocking) | Self::Alignment(flocking) | Self::Cohesion(flocking) => Some(flocking),
            _ => None,
        }
    }

    /// The falloff, written or defaulted.
    pub fn falloff(&self) -> Falloff {
        let usual = if matches!(self, Self::Separation(_)) { Falloff::Inverse } else { Falloff::Linear };
        self.flocking().and_then(|flocking| flocking.falloff).unwrap_or(usual)
    }

    pub(crate) fn flocking_mut(&mut self) -> Option<&mut Flocking> {
        match self {
            Self::Separation(flocking) | Self::Alignment(flocking) | Self::Cohesion(flocking) => Some(flocking),
            _ => None,
        }
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Seek(aim) | Self::Flee(aim) | Self::Pursue(aim) | Self::Evade(aim) => Some(&mut aim.target),
            Self::Arrive { target, .. } => Some(target),
            _ => None,
        }
    }

    pub(crate) fn target(&self) -> Option<&str> {
        match self {
            Self::Seek(aim) | Self::Flee(aim) | Self::Pursue(aim) | Self::Evade(aim) => Some(&aim.target),
            Self::Arrive { target, .. } => Some(target),
            _ => None,
        }
    }
}
