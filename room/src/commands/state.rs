//! What commands change: the world, the scenario that it came from, and the room's settings.

use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::api::Policy;
use flockd_protocol::{AnyCommand, Problem, RoomCommand};
use flockd_scenario::input::conform;
use flockd_scenario::{Scenario, limits, merge_patch};
use flockd_sim::recording::Origin;
use flockd_sim::{Outcome, World};
use serde_json::Value;

use super::terms;
use super::terms::Cost;
use crate::quota::Reservation;
use crate::storage::stored;
use crate::{Environment, Library, messages as msg};

/// What every room of a server starts from.
#[derive(Clone)]
pub struct Defaults {
    /// The policy before the host changes it. It depends on whether the server is shared.
    pub policy: Policy,
    /// The bound on one room's history.
    pub history_bytes: u64,
}

/// The settings that survive a restart.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub code: String,
    pub paused: bool,
    pub speed: f64,
    /// What the host has set of the policy, as a merge patch.
    pub policy_patch: Value,
    pub spotlight: Option<u32>,
    pub removed: Vec<u32>,
    /// Batches scheduled so far, which numbers them.
    pub batches: u32,
    /// A digest of the command line that last started a run here.
    pub command_line: Option<String>,
    /// A room's name and a tick.
    pub forked_from: Option<(String, u64)>,
    /// Whether it is for trying something out, until it loads a scenario.
    pub is_trial: bool,
    /// Whether it is one participant's practice room. Such a room is never opened again, so this is not stored.
    pub is_practice: bool,
}

impl From<stored::Settings> for Settings {
    fn from(stored: stored::Settings) -> Self {
        let stored::Settings {
            code,
            paused,
            speed,
            policy,
            spotlight,
            removed,
            batches,
            opening,
            forked_from,
            is_trial,
        } = stored;
        Self {
            code,
            paused,
            speed,
            policy_patch: policy,
            spotlight,
            removed,
            batches,
            command_line: opening,
            forked_from,
            is_trial,
            is_practice: false,
        }
    }
}

impl Settings {
    pub fn new(code: String, paused: bool) -> Self {
        Self {
            code,
            paused,
            speed: 1.0,
            policy_patch: serde_json::json!({}),
            spotlight: None,
            removed: Vec::new(),
            batches: 0,
            command_line: None,
            forked_from: None,
            is_trial: false,
            is_practice: false,
        }
    }

    /// Takes up the speed at which a scenario starts. If it states none, the host's choice stays, but not a speed that
    /// was meant for the scenario that is `left`.
    pub fn take_speed(&mut self, scenario: &Scenario, left: &Scenario) {
        self.speed = scenario.speed.or(left.speed.map(|_| 1.0)).unwrap_or(self.speed);
    }

    pub fn stored(&self) -> stored::Settings {
        let Self {
            code,
            paused,
            speed,
            policy_patch,
            spotlight,
            removed,
            batches,
            command_line,
            forked_from,
            is_trial,
            is_practice: _,
        } = self.clone();
        stored::Settings {
            code,
            paused,
            speed,
            policy: policy_patch,
            spotlight,
            removed,
            batches,
            opening: command_line,
            forked_from,
            is_trial,
        }
    }
}

/// A copy of this is a draft, on which a batch is tried first.
#[derive(Clone)]
pub struct State {
    pub world: World,
    pub origin: Origin,
    pub settings: Settings,
    pub policy: Policy,
    pub library: Arc<Library>,
    default_policy: Policy,
}

fn patched(policy: &Policy, policy_patch: &Value) -> Value {
    let mut policy = serde_json::json!(policy);
    merge_patch::apply(&mut policy, policy_patch);
    policy
}

impl State {
    /// The host's choices were checked when they were made, so here they need only be readable.
    pub fn new(
        world: World,
        origin: Origin,
        settings: Settings,
        environment: &Environment,
    ) -> serde_json::Result<Self> {
        let (default_policy, library) = (environment.defaults.policy.clone(), environment.library.clone());
        let policy = serde_json::from_value(patched(&default_policy, &settings.policy_patch))?;
        Ok(Self { world, origin, settings, policy, library, default_policy })
    }

    /// Changes the policy wherever the host has not chosen.
    pub fn set_default_policy(&mut self, default: Policy) {
        // The choices were readable over the old default, and no default changes that.
        if let Ok(policy) = serde_json::from_value(patched(&default, &self.settings.policy_patch)) {
            self.policy = policy;
        }
        self.default_policy = default;
    }

    /// Stops showing a player's rules. In another run the same id may have others, or stand for someone else.
    pub fn hide_entry(&mut self) {
        self.policy.shown_entry = None;
        merge_patch::apply(&mut self.settings.policy_patch, &serde_json::json!({ "shown_entry": null }));
    }

    /// Applies any command but `step`, and says about how long that took. A refused one changes nothing.
    pub fn apply(&mut self, command: &AnyCommand, reservation: &Reservation) -> Result<(Outcome, Duration), Problem> {
        let boids_before = self.world.population();
        let outcome = match command {
            AnyCommand::World(command) => {
                self.world.set_capacity(reservation.most());
                self.world.apply(command)?
            }
            AnyCommand::Room(command) => self.apply_to_room(command, reservation).map(|()| Outcome::default())?,
        };
        let boids = self.world.population();
        // In nanoseconds on an ordinary laptop.
        let compiling = || self.world.price_of_compiling().time().as_nanos() as usize;
        let editing = || 100_000 + 200 * self.world.scenario().listed() + compiling();
        let making = |boids: usize| 150 * boids;
        let took = match terms(command).cost {
            Cost::Small => 1_000 + making(boids.abs_diff(boids_before)),
            Cost::Lookup => boids / 2,
            Cost::Scan => 4 * boids,
            Cost::Rules(length) => 4 * boids + 200 * length,
            Cost::Cells(cells) => 1_000 + 20 * cells,
            Cost::Disc(radius) => {
                let world = &self.world.scenario().world;
                let share = (4.0 * radius * radius / (world.width * world.height)).min(1.0);
                1_000 + (3.0 * share * self.world.cells() as f64) as usize
            }
            Cost::Place => 2_000 + 20 * self.world.scenario().listed(),
            Cost::Edit => editing() + making(boids.abs_diff(boids_before)),
            Cost::Rebuild => editing() + making(boids) + 5 * self.world.cells(),
        };
        Ok((outcome, Duration::from_nanos(took as u64)))
    }

    fn apply_to_room(&mut self, command: &RoomCommand, reservation: &Reservation) -> Result<(), Problem> {
        let settings = &mut self.settings;
        match command {
            RoomCommand::Pause {} => settings.paused = true,
            RoomCommand::Resume {} => settings.paused = false,
            &RoomCommand::SetSpeed { speed } => settings.speed = speed,
            &RoomCommand::Reset { seed, restore } => {
                let scenario =
                    &if restore { self.origin.scenario.clone() } else { self.world.placed_scenario().into() };
                let world = new_world(scenario, seed.unwrap_or(self.world.seed()), reservation)?;
                if restore {
                    settings.take_speed(scenario, self.world.scenario());
                }
                self.world = world;
            }
            RoomCommand::Load { scenario, seed } => {
                let origin = self.library.origin_of(scenario)?;
                let world = new_world(&origin.scenario, seed.unwrap_or(self.world.seed()), reservation)?;
                settings.take_speed(&origin.scenario, self.world.scenario());
                self.world = world;
                self.origin = origin;
                settings.is_trial = false;
            }
            RoomCommand::SetPolicy { policy } => {
                let mut policy_patch = settings.policy_patch.clone();
                merge_patch::apply(&mut policy_patch, &policy.clone().into());
                self.policy = conform(patched(&self.default_policy, &policy_patch))?;
                settings.policy_patch = policy_patch;
            }
            &RoomCommand::Spotlight { id } => {
                if let Some(id) = id.filter(|&id| !self.world.contains(id)) {
                    return Err(Problem::not_found(msg::no_boid_to_spotlight(id)));
                }
                settings.spotlight = id;
            }
            RoomCommand::RemoveParticipant { id } if !settings.removed.contains(id) => settings.removed.push(*id),
            RoomCommand::Readmit { id } => settings.removed.retain(|other| other != id),
            RoomCommand::RemoveParticipant { .. } | RoomCommand::ReleaseFood { .. } => {}
            RoomCommand::Step { .. } => {
                return Err(Problem::invalid(msg::step_in_batch()));
            }
        }
        Ok(())
    }
}

/// A world at tick 0, if the server has room for all that births and formulas may bring it to.
fn new_world(scenario: &Arc<Scenario>, seed: u64, reservation: &Reservation) -> Result<World, Problem> {
    reservation.check(scenario.most_boids_within(limits::HORIZON) as usize)?;
    Ok(World::new(scenario.clone(), seed))
}
