use std::borrow::Cow;
use std::collections::BTreeMap;

use flockd_scenario::limits::{MAGNITUDE, SIDE};
use flockd_scenario::{Entry, PlayerRule, Scenario, VariableValue, VariableValues, limits, merge_patch, wall_points};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

/// A change to a world. Each one that applies is written to the log, so a replay repeats it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Command {
    /// Moves a food. A participant holds it until a second passes without a move. The host's move is a `place_food`.
    MoveFood { id: u32, x: f64, y: f64 },
    /// Moves a food, and writes its place into the scenario.
    PlaceFood { id: u32, x: f64, y: f64 },
    /// Adds a food, at a random point unless one is given.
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
    /// Adds a wall along two or more points.
    AddWall {
        #[schemars(schema_with = "wall_points")]
        points: Vec<[f64; 2]>,
    },
    /// Gives a wall other points.
    MoveWall {
        id: u32,
        #[schemars(schema_with = "wall_points")]
        points: Vec<[f64; 2]>,
    },
    /// Removes a wall.
    RemoveWall { id: u32 },
    /// Adds an amount to each cell of a field whose center is in a disc, or if there is none to the cell under the point.
    Paint {
        field: String,
        x: f64,
        y: f64,
        #[schemars(range(min = 0, max = SIDE))]
        radius: f64,
        /// A negative one takes away.
        #[schemars(range(min = -MAGNITUDE, max = MAGNITUDE))]
        amount: f64,
    },
    /// Gives the cells of a field new values.
    SetField {
        field: String,
        /// Row by row: one for each cell, or with `first` for some of them.
        #[schemars(length(max = limits::FIELD_VALUES))]
        values: Vec<f32>,
        /// The number of the first cell to set, counted row by row from 0.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        first: Option<u32>,
    },
    /// Adds boids, at random points unless one is given.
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
        /// Their traits, by name. Those that are left out are drawn. For the host alone.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("maxProperties" = limits::TRAITS))]
        traits: Option<BTreeMap<String, f64>>,
        /// Their variables, by name: each a number or the name of a state. Those that are left out have their `start`.
        /// For the host alone.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("maxProperties" = limits::VARIABLES))]
        variables: Option<VariableValues>,
    },
    /// Sets some of a boid's variables.
    SetVariables {
        id: u32,
        /// By name: each a number or the name of a state.
        #[schemars(extend("maxProperties" = limits::VARIABLES))]
        variables: VariableValues,
    },
    /// Sets some variables of several boids.
    SetVariablesOfMany {
        ids: Vec<u32>,
        /// By name: a list with a value for each of the `ids`, or with one for all.
        #[schemars(extend("maxProperties" = limits::VARIABLES))]
        variables: BTreeMap<String, Vec<VariableValue>>,
    },
    /// Puts a boid somewhere else, with its velocity as it was.
    MoveBoid { id: u32, x: f64, y: f64 },
    /// Removes a boid.
    RemoveBoid { id: u32 },
    /// Gives a boid a goal to head for, or with no `x` and `y` takes it away. For the host, or the boid's owner.
    Steer {
        id: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        x: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        y: Option<f64>,
    },
    /// Gives several boids goals, and takes those of others away.
    SteerMany {
        /// For each, its id and then x and y.
        #[schemars(schema_with = "ids_with_vectors")]
        #[serde(serialize_with = "briefly")]
        goals: Vec<(u32, f64, f64)>,
        /// The ids of boids that lose their goals.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[schemars(length(max = limits::SPAWN))]
        clear: Vec<u32>,
    },
    /// Adds forces to those of the boids' own behaviors, in the next tick alone. The sum is limited to `max_force`.
    AddForces {
        /// For each, a boid's id and then the force along x and y.
        #[schemars(schema_with = "ids_with_vectors")]
        forces: Vec<(u32, f64, f64)>,
    },
    /// Gives a boid to a player, or with none takes it away.
    SetOwner {
        id: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1, max = limits::PLAYER_ID))]
        player: Option<u32>,
    },
    /// Enters the game, and gives the player boids of their own in place of any that they had. One who steers and
    /// chooses as before keeps theirs, and one who is waiting after a catch waits on. In a game of rules, an entry cannot
    /// change during a round.
    Play {
        /// A participant's id. A participant leaves it out, and the host must give it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1, max = limits::PLAYER_ID))]
        player: Option<u32>,
        /// One of the scenario's `play.species`: the first if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        species: Option<String>,
        /// Some of its `play.traits`, by name. Those that are left out are drawn.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        #[schemars(extend("maxProperties" = limits::TRAITS))]
        traits: BTreeMap<String, f64>,
        /// In a game with `play.rules`, those that their boids follow. An entry without any is steered.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(length(max = limits::RULES))]
        rules: Option<Vec<PlayerRule>>,
    },
    /// Leaves the game, and removes the player's boids.
    Leave {
        /// A participant's id. A participant leaves it out, and the host must give it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        player: Option<u32>,
    },
    /// Gives players other ids, with their boids and scores. A room does so when a moment from elsewhere has ids that
    /// its own participants have.
    RenumberPlayers {
        /// For each, the old id and then the new.
        #[schemars(length(max = limits::SPAWN))]
        ids: Vec<[u32; 2]>,
    },
    /// Starts a round: the boids, the grass and the fields start afresh, every player gets new boids, and all totals go to 0.
    StartRound {
        /// Its length: the scenario's `play.round` if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(min = 1, max = limits::STEP))]
        ticks: Option<u32>,
        /// The ticks for which the world first stands still: 180 if left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(range(max = 3600))]
        countdown: Option<u32>,
    },
    /// Ends the round now. After one that is over, it brings back the live scores.
    EndRound {},
    /// Removes the predators that guests have spawned.
    ClearPredators {},
    /// Changes one value of the scenario. `null` brings back its default.
    Set { path: String, value: Value },
    /// Changes the scenario by a JSON merge patch.
    Patch { patch: serde_json::Map<String, Value> },
    /// Goes on under a whole other scenario, with the boids that the world has.
    Replace { scenario: serde_json::Map<String, Value> },
}

/// A change to a room that leaves the present run's log alone: to its clock, its people, or which run it is on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum RoomCommand {
    /// Lets go of a food at once.
    ReleaseFood { id: u32 },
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
    /// Starts a new run from the name of a built-in scenario or of a world in the library, or from a whole scenario.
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

/// A command of either kind, as REST and the WebSocket take it. Its `type` says which it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[allow(missing_docs)]
pub enum AnyCommand {
    World(Command),
    Room(RoomCommand),
}

fn ids_with_vectors(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let entry = json!({ "type": "array", "items": { "type": "number" }, "minItems": 3, "maxItems": 3 });
    schemars::json_schema!({ "type": "array", "items": entry, "maxItems": limits::SPAWN })
}

/// A lesson logs millions of goals, so whole numbers go without their `.0`.
fn briefly<S: Serializer>(goals: &[(u32, f64, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    let brief =
        |number: f64| if number == f64::from(number as u32) { Value::from(number as u32) } else { number.into() };
    serializer.collect_seq(goals.iter().map(|&(id, x, y)| (id, brief(x), brief(y))))
}

impl<'de> Deserialize<'de> for AnyCommand {
    /// The derived code would say only that no variant fits, and not which field is wrong.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let command = Command::deserialize(&json).map(Self::World);
        command.or_else(|error| RoomCommand::deserialize(&json).map(Self::Room).map_err(|_| D::Error::custom(error)))
    }
}

impl JsonSchema for AnyCommand {
    fn schema_name() -> Cow<'static, str> {
        "Command".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let both = [Command::json_schema(generator), RoomCommand::json_schema(generator)];
        let variants = Vec::from_iter(both.iter().filter_map(|schema| schema.get("oneOf")?.as_array()).flatten());
        schemars::json_schema!({ "description": "A change to a room or to its world.", "oneOf": variants })
    }
}

impl From<Command> for AnyCommand {
    fn from(command: Command) -> Self {
        Self::World(command)
    }
}

impl From<RoomCommand> for AnyCommand {
    fn from(command: RoomCommand) -> Self {
        Self::Room(command)
    }
}

impl AnyCommand {
    /// Its `type`.
    pub fn kind(&self) -> String {
        json!(self)["type"].as_str().unwrap_or_default().into()
    }
}

impl Command {
    /// Whether it only guides boids, as a controller may in every tick.
    pub fn is_steering(&self) -> bool {
        matches!(
            self,
            Self::Steer { .. } | Self::SteerMany { .. } | Self::AddForces { .. } | Self::SetVariablesOfMany { .. }
        )
    }

    /// Spawns one boid at a position.
    pub fn spawn(species: &str, x: f64, y: f64) -> Self {
        Self::Spawn {
            species: species.into(),
            x: Some(x),
            y: Some(y),
            count: None,
            visit: None,
            traits: None,
            variables: None,
        }
    }

    /// Enters a player in the game's first species, with no traits chosen and no rules.
    pub fn play(player: Option<u32>) -> Self {
        Self::Play { player, species: None, traits: BTreeMap::new(), rules: None }
    }

    /// Enters a player in a game of rules.
    pub fn enter(player: Option<u32>, Entry { species, traits, rules }: Entry) -> Self {
        Self::Play { player, species, traits, rules: Some(rules) }
    }

    /// Gives a boid a goal.
    pub fn steer(id: u32, x: f64, y: f64) -> Self {
        Self::Steer { id, x: Some(x), y: Some(y) }
    }

    /// Goes on under another scenario.
    pub fn replace(scenario: &Scenario) -> Self {
        Self::Replace { scenario: serde_json::from_value(scenario.to_value()).expect("a scenario is a table") }
    }

    /// This change, which has led from one scenario to an `edited` one, with all that it did to the fields written out.
    pub fn with_fields_of(&self, edited: &Scenario, before: &Scenario) -> Self {
        let Self::Patch { patch } = self else { return Self::replace(edited) };
        let mut patch = patch.clone();
        patch
            .extend(merge_patch::between(&json!(before.fields), &json!(edited.fields)).map(|it| ("fields".into(), it)));
        Self::Patch { patch }
    }

    /// Changes one value of the scenario.
    pub fn set(path: &str, value: impl Into<Value>) -> Self {
        Self::Set { path: path.into(), value: value.into() }
    }
}
