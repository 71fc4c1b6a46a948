use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::{self, MAGNITUDE, SIDE};

/// A change to a room. It has this one form in REST, on a WebSocket and in recordings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Command {
    /// Moves a food. A participant holds it until a second passes without a move.
    MoveFood { id: u32, x: f64, y: f64 },
    /// Lets go of a food at once.
    ReleaseFood { id: u32 },
    /// Adds a food, at a random spot unless one is given.
    AddFood {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        x: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        y: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 0, max = MAGNITUDE))]
        amount: Option<f64>,
    },
    /// Removes a food.
    RemoveFood { id: u32 },
    /// Adds a round obstacle.
    AddObstacle {
        x: f64,
        y: f64,
        #[schemars(range(min = 0, max = SIDE))]
        radius: f64,
    },
    /// Moves an obstacle, and resizes it if a radius is given.
    MoveObstacle {
        id: u32,
        x: f64,
        y: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 0, max = SIDE))]
        radius: Option<f64>,
    },
    /// Removes an obstacle.
    RemoveObstacle { id: u32 },
    /// Adds boids, at random spots unless one is given.
    Spawn {
        species: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        x: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        y: Option<f64>,
        /// How many: 1 if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1, max = limits::SPAWN))]
        count: Option<u32>,
        /// Makes them visitors, which leave after this many ticks (0: never) and count toward the predator quota.
        /// The room's policy sets it for a guest.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        visit: Option<u32>,
    },
    /// Puts a boid somewhere else, with its velocity as it was.
    MoveBoid { id: u32, x: f64, y: f64 },
    /// Removes a boid.
    RemoveBoid { id: u32 },
    /// Removes the predators that guests have spawned.
    ClearPredators {},
    /// Changes one value of the scenario. `null` brings back its default.
    Set { path: String, value: Value },
    /// Changes the scenario by a JSON merge patch.
    Patch { patch: serde_json::Map<String, Value> },

    /// Stops the clock.
    Pause {},
    /// Starts the clock.
    Resume {},
    /// Runs this many ticks (1 if left out) as fast as it can, paused or not. It cannot be part of a batch.
    Step {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1, max = limits::STEP))]
        ticks: Option<u32>,
    },
    /// Sets the pace of the clock: 1 is 60 ticks a second.
    SetSpeed {
        #[schemars(range(min = 0.01, max = 32))]
        speed: f64,
    },
    /// Starts a new run from the scenario as it now is, or with `restore` as it was loaded.
    Reset {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(max = limits::WHOLE))]
        seed: Option<u64>,
        #[serde(default)]
        restore: bool,
    },
    /// Starts a new run from a built-in scenario's name, or a whole scenario.
    Load {
        scenario: Value,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(max = limits::WHOLE))]
        seed: Option<u64>,
    },
    /// Changes what guests may do, by a JSON merge patch of the policy.
    SetPolicy { policy: serde_json::Map<String, Value> },
    /// Marks a boid on every screen, or with no id none.
    Spotlight {
        #[serde(default)]
        id: Option<u32>,
    },
    /// Bars a participant from acting.
    RemoveParticipant { id: u32 },
    /// Lets a removed participant act again.
    Readmit { id: u32 },
}

impl Command {
    /// Whether it changes the world in place, and so belongs in the log of a run.
    pub fn changes_world(&self) -> bool {
        use Command::*;
        matches!(
            self,
            MoveFood { .. }
                | AddFood { .. }
                | RemoveFood { .. }
                | AddObstacle { .. }
                | MoveObstacle { .. }
                | RemoveObstacle { .. }
                | Spawn { .. }
                | MoveBoid { .. }
                | RemoveBoid { .. }
                | ClearPredators {}
                | Set { .. }
                | Patch { .. }
        )
    }

    /// Spawns one boid at a spot.
    pub fn spawn(species: &str, x: f64, y: f64) -> Self {
        Self::Spawn { species: species.into(), x: Some(x), y: Some(y), count: None, visit: None }
    }

    /// Changes one value of the scenario.
    pub fn set(path: &str, value: impl Into<Value>) -> Self {
        Self::Set { path: path.into(), value: value.into() }
    }

    /// Its `type`.
    pub fn kind(&self) -> String {
        serde_json::json!(self)["type"].as_str().unwrap_or_default().into()
    }
}
