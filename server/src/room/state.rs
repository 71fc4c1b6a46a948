//! What commands change: the world, the scenario that it came from, and the room's settings.

use flockd_protocol::api::Policy;
use flockd_protocol::input::conform;
use flockd_protocol::{Command, Problem, Scenario, merge_patch};
use flockd_sim::recording::Origin;
use flockd_sim::{Outcome, World};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Site;

/// The settings that survive a restart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub code: String,
    pub paused: bool,
    pub speed: f64,
    /// What the host has set of the policy. The rest follows the server's defaults, which depend on `--share`.
    pub policy: Value,
    pub spotlight: Option<u32>,
    pub removed: Vec<u32>,
    /// Batches scheduled so far, which numbers them.
    pub batches: u32,
    /// A digest of the command line that last started a run here.
    pub opening: Option<String>,
}

/// A copy of this is a draft, on which a batch is tried first.
#[derive(Clone)]
pub struct State {
    pub world: World,
    pub origin: Origin,
    pub settings: Settings,
    pub policy: Policy,
}

impl Settings {
    pub fn new(code: String, paused: bool) -> Self {
        Self {
            code,
            paused,
            speed: 1.0,
            policy: serde_json::json!({}),
            spotlight: None,
            removed: Vec::new(),
            batches: 0,
            opening: None,
        }
    }
}

/// The scenario that a request names or holds.
pub fn origin_of(scenario: &Value) -> Result<Origin, Problem> {
    let (name, scenario) = match scenario {
        Value::String(name) => (name.as_str(), Scenario::built_in(name)?),
        other => ("custom", Scenario::from_value(other.clone())?),
    };
    Ok(Origin { name: name.into(), scenario: scenario.into() })
}

/// The policy that the host's `choices` make of the `usual` one.
pub fn policy_of(usual: &Policy, choices: &Value) -> Result<Policy, Problem> {
    let mut policy = serde_json::json!(usual);
    merge_patch::apply(&mut policy, choices);
    Ok(conform(policy)?)
}

impl State {
    /// Applies any command but `step`. A refused one changes nothing. `held` is the room's share of the server's boids.
    pub fn apply(&mut self, command: &Command, site: &Site, held: usize) -> Result<Outcome, Problem> {
        let settings = &mut self.settings;
        match command {
            Command::Pause {} => settings.paused = true,
            Command::Resume {} => settings.paused = false,
            &Command::SetSpeed { speed } => settings.speed = speed,
            &Command::Reset { seed, restore } => {
                let scenario = if restore { &self.origin.scenario } else { self.world.scenario() };
                site.census.check(held, scenario.population() as usize)?;
                self.world = World::new(scenario.clone(), seed.unwrap_or(self.world.seed()));
                settings.spotlight = None;
            }
            Command::Load { scenario, seed } => {
                let origin = origin_of(scenario)?;
                site.census.check(held, origin.scenario.population() as usize)?;
                self.world = World::new(origin.scenario.clone(), seed.unwrap_or(self.world.seed()));
                (self.origin, settings.spotlight) = (origin, None);
            }
            Command::SetPolicy { policy } => {
                let mut choices = settings.policy.clone();
                merge_patch::apply(&mut choices, &policy.clone().into());
                (self.policy, settings.policy) = (policy_of(&site.policy, &choices)?, choices);
            }
            &Command::Spotlight { id } => {
                if let Some(id) = id.filter(|&id| !self.world.contains(id)) {
                    return Err(Problem::not_found(format!("id: there is no boid {id}. The state lists those alive.")));
                }
                settings.spotlight = id;
            }
            Command::RemoveParticipant { id } if !settings.removed.contains(id) => settings.removed.push(*id),
            Command::Readmit { id } => settings.removed.retain(|other| other != id),
            Command::RemoveParticipant { .. } | Command::ReleaseFood { .. } => {}
            Command::Step { .. } => {
                return Err(Problem::invalid(
                    "commands: `step` takes time, so it cannot be batched or scheduled. Send it alone.",
                ));
            }
            _ => {
                self.world.set_capacity(site.census.room_for(held));
                return self.world.apply(command);
            }
        }
        Ok(Outcome::default())
    }
}
