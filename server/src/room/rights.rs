//! What a guest may do. Whatever is not allowed here is the host's.

use flockd_protocol::api::Policy;
use flockd_protocol::input::{Faults, excerpt};
use flockd_protocol::{Command, Problem, Scenario, TICKS_PER_SECOND};
use serde_json::Value;

use super::state::State;

/// In a larger world, guests could steer every boid into one heap, which costs the square of their number.
const STEERABLE_BOIDS: u64 = 10_000;
/// Pairs of neighbors in a tick, with boids spread evenly, that a guest's radius may bring about.
const AFFORDABLE_PAIRS: f64 = 2e7;

/// The kinds of thing that guests do.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    MoveFood,
    Spawn,
    Set,
}

impl Action {
    /// The kind of a command, and what it acts on.
    pub fn of(command: &Command) -> Option<(Self, String)> {
        match command {
            Command::MoveFood { id, .. } => Some((Self::MoveFood, id.to_string())),
            Command::Spawn { species, .. } => Some((Self::Spawn, species.clone())),
            Command::Set { .. } | Command::Patch { .. } => {
                Some((Self::Set, edits(command).into_iter().map(|(path, _)| path).collect::<Vec<_>>().join(" ")))
            }
            _ => None,
        }
    }

    pub fn in_words(self) -> &'static str {
        ["move food", "add a predator", "change a value"][self as usize]
    }

    pub fn cooldown(self, Policy { cooldowns, .. }: &Policy) -> f64 {
        [cooldowns.move_food, cooldowns.spawn, cooldowns.set][self as usize]
    }

    fn is_allowed(self, policy: &Policy) -> bool {
        [policy.move_food, policy.spawn, policy.set][self as usize]
    }
}

/// Each path that a `set` or a `patch` writes, with its value.
pub fn edits(command: &Command) -> Vec<(String, &Value)> {
    fn leaves(path: String, value: &Value) -> Vec<(String, &Value)> {
        match value.as_object().filter(|table| !table.is_empty()) {
            Some(table) => table.iter().flat_map(|(key, value)| leaves(format!("{path}.{key}"), value)).collect(),
            None => vec![(path, value)],
        }
    }
    match command {
        Command::Set { path, value } => vec![(path.clone(), value)],
        Command::Patch { patch } => patch.iter().flat_map(|(key, value)| leaves(key.clone(), value)).collect(),
        _ => Vec::new(),
    }
}

pub fn host_only(what: &str) -> Problem {
    Problem::new(403, "host_only", format!("Only the host may {what}. Send the key as `Authorization: Bearer KEY`."))
}

/// The command as it is to apply for a guest, if the policy lets guests give it.
pub fn vet_guest(command: &Command, state: &State) -> Result<Command, Problem> {
    if matches!(command, Command::ReleaseFood { .. }) {
        return Ok(command.clone());
    }
    let (action, _) = Action::of(command).ok_or_else(|| host_only(&format!("send `{}`", command.kind())))?;
    if state.policy.frozen {
        return Err(Problem::new(403, "frozen", "The host has frozen the controls. Wait until they are given back."));
    }
    if !action.is_allowed(&state.policy) {
        return Err(Problem::new(
            403,
            "not_allowed",
            format!("The host does not let guests {} just now.", action.in_words()),
        ));
    }
    let (mut vetted, old) = (command.clone(), state.world.scenario());
    match &mut vetted {
        Command::Spawn { species, count, visit, .. } => {
            vet_spawn(species, count.unwrap_or(1), state)?;
            *visit = Some(state.policy.predator_seconds * TICKS_PER_SECOND);
        }
        Command::Set { path, value } => vet_edit(old, &edits(command), || old.set(path, value.clone()))?,
        Command::Patch { patch } => vet_edit(old, &edits(command), || old.patch(&patch.clone().into()))?,
        _ => {}
    }
    Ok(vetted)
}

fn vet_spawn(species: &str, count: u32, State { world, policy, .. }: &State) -> Result<(), Problem> {
    world.species_at(species)?;
    let all = &world.scenario().species;
    if !all[species].predator {
        let none = if all.values().any(|it| it.predator) { "" } else { " (this scenario has no predator)" };
        return Err(host_only(&format!("spawn `{species}`, which is not a predator species{none}")));
    }
    let (quota, present) = (policy.predator_quota as usize, world.visitors().len());
    if count as usize > quota {
        let detail =
            format!("count: {count} is over this room's quota of {quota} predators from guests. Ask for fewer.");
        return Err(Problem::new(403, "not_allowed", detail));
    }
    let Some(to_leave) = (present + count as usize).checked_sub(quota + 1) else { return Ok(()) };
    let mut departures: Vec<u64> = world.visitors().flatten().collect();
    departures.sort_unstable();
    let wait = departures.get(to_leave).map(|tick| (tick - world.tick()) as f64 / f64::from(TICKS_PER_SECOND));
    let until =
        wait.map_or("The host can clear them.".into(), |wait| format!("There is room again in {} s.", wait.ceil()));
    let detail = format!("Guests have {present} predators in this room, and its quota is {quota}. {until}");
    Err(Problem::new(429, "quota", detail).retry_after(wait.unwrap_or(30.0)))
}

/// `edited` is costly, and the world does the same again, so it is called only where the verdict depends on it.
fn vet_edit(
    old: &Scenario,
    edits: &[(String, &Value)],
    edited: impl FnOnce() -> Result<Scenario, Faults>,
) -> Result<(), Problem> {
    let allowed = vet_values(old, edits);
    if allowed.is_ok() && (old.population() as f64).powi(2) <= AFFORDABLE_PAIRS {
        return Ok(());
    }
    // A mistake, such as a misspelled path, is named as one before it is refused as the host's.
    let new = edited()?;
    allowed.and_then(|()| vet_weight(old, &new))
}

fn vet_values(old: &Scenario, edits: &[(String, &Value)]) -> Result<(), Problem> {
    for (path, value) in edits {
        let range = old.guest_range(path).ok().flatten();
        let (Some([low, high]), Some(value)) = (range, value.as_f64()) else {
            return Err(host_only(&format!(
                "set `{}` like this: guests set steering values, to numbers",
                excerpt(path)
            )));
        };
        if !(low..=high).contains(&value) {
            let detail = format!("{path}: {value} is beyond what guests may set. Give {low} to {high}.");
            return Err(Problem::new(403, "guest_range", detail));
        }
    }
    Ok(())
}

fn vet_weight(old: &Scenario, new: &Scenario) -> Result<(), Problem> {
    let too_heavy = |detail: String| Err(Problem::new(403, "too_heavy", detail));
    if old.population() > STEERABLE_BOIDS {
        return too_heavy(format!(
            "With over {STEERABLE_BOIDS} boids a change could stall the room, so only the host steers."
        ));
    }
    if pairs(new) > AFFORDABLE_PAIRS.max(pairs(old)) {
        return too_heavy("With this many boids, so wide a reach would stall the room. Give a smaller value.".into());
    }
    Ok(())
}

/// About how many pairs of boids a tick looks at.
fn pairs(scenario: &Scenario) -> f64 {
    let (total, area) = (scenario.population() as f64, scenario.world.width * scenario.world.height);
    let each = scenario.species.values().map(|species| {
        let radii = species.behaviors.values().filter_map(|behavior| behavior.flocking()?.radius);
        let reach = radii.fold(species.sight, f64::max) + species.anticipation * species.max_speed;
        f64::from(species.population()) * total * (9.0 * reach * reach / area).min(1.0)
    });
    each.sum()
}
