//! What a guest may do. Whatever is not allowed here is the host's.

use flockd_protocol::api::Policy;
use flockd_protocol::{AnyCommand, Command, Problem, TICKS_PER_SECOND};
use flockd_scenario::input::excerpt;
use flockd_scenario::limits::HORIZON;
use flockd_scenario::message::Message;
use flockd_scenario::{Formulas, Scenario, merge_patch};
use flockd_sim::{Price, World};
use serde_json::Value;

use super::state::State;
use super::terms;
use super::terms::{Access, Action, Terms};
use crate::messages as msg;
use crate::people::host_only;
use crate::practice::authorize_practice;

/// In a larger world, guests could steer every boid into one heap, which costs the square of their number. There they
/// may move only a slider that is marked for `guests`, and add no boids with it.
pub const STEERABLE_BOIDS: usize = 10_000;
/// The peak price that a guest's change may bring about.
pub const AFFORDABLE: Price = Price(2e7);
/// Above that, what a guest's new boids may add to the price.
const SMALL_SHARE: f64 = 0.05;
/// A guest's widest brush, as a share of the world's longer side, and their largest amount in a field with no `range`.
const BRUSH: f64 = 0.1;
const AMOUNT: f64 = 1_000.0;

impl Action {
    pub fn in_words(self) -> Message {
        match self {
            Self::MoveFood => msg::to_move_food(),
            Self::Spawn => msg::to_add_predator(),
            Self::Set => msg::to_change_value(),
            Self::Paint => msg::to_paint(),
        }
    }

    pub fn cooldown(self, Policy { cooldowns, .. }: &Policy) -> f64 {
        match self {
            Self::MoveFood => cooldowns.move_food,
            Self::Spawn => cooldowns.spawn,
            Self::Set => cooldowns.set,
            Self::Paint => 0.0,
        }
    }

    fn is_allowed(self, policy: &Policy) -> bool {
        match self {
            Self::MoveFood => policy.move_food,
            Self::Spawn => policy.spawn,
            Self::Set => policy.set,
            Self::Paint => policy.paint,
        }
    }
}

/// Each path that a `set` or a `patch` writes, with its value.
pub fn edits(command: &Command) -> Vec<(String, &Value)> {
    match command {
        Command::Set { path, value } => vec![(path.clone(), value)],
        Command::Patch { patch } => merge_patch::leaves(patch),
        _ => Vec::new(),
    }
}

/// What a command drags, if it can be one step of a drag: an id, or paths in their usual spelling.
pub fn dragged(command: &AnyCommand, scenario: &Scenario) -> Option<String> {
    match (command, terms(command)) {
        (AnyCommand::World(command), Terms { access: Access::Guest(Action::Set), .. }) => {
            Some(Vec::from_iter(edits(command).iter().map(|(path, _)| scenario.usual_spelling(path))).join(" "))
        }
        (_, terms) => terms.drags.map(|id| id.to_string()),
    }
}

/// The command as it is to apply for a guest, if the guest may give it.
pub fn authorize_guest(command: &AnyCommand, participant: Option<u32>, state: &State) -> Result<AnyCommand, Problem> {
    match (terms(command).access, command) {
        _ if state.settings.is_practice => authorize_practice(command),
        (Access::Anyone, _) => Ok(command.clone()),
        (Access::Player, AnyCommand::World(command)) => authorize_player(command, participant, state).map(Into::into),
        (Access::Guest(action), AnyCommand::World(command)) => authorize_action(action, command, state).map(Into::into),
        (Access::Host, _) | (_, AnyCommand::Room(_)) => Err(host_only(msg::to_send_command(command.kind()))),
    }
}

fn authorize_action(action: Action, command: &Command, state: &State) -> Result<Command, Problem> {
    check_not_frozen(state)?;
    if !action.is_allowed(&state.policy) {
        return Err(Problem::new(403, "not_allowed", msg::action_not_allowed(action.in_words())));
    }
    // Everyone's practice and the tournament start from this world.
    if state.world.scenario().play.as_ref().is_some_and(|play| play.rules) {
        return Err(Problem::new(403, "not_allowed", msg::world_is_the_hosts()));
    }
    if state.world.is_in_round() {
        let detail = msg::round_under_way(action.in_words());
        return Err(Problem::new(403, "in_round", detail));
    }
    let mut allowed = command.clone();
    let old = state.world.scenario();
    match &mut allowed {
        Command::Spawn { traits: Some(_), .. } => return Err(host_only(msg::to_choose_traits())),
        Command::Spawn { variables: Some(_), .. } => return Err(host_only(msg::to_choose_variables())),
        Command::Spawn { species, count, visit, .. } => {
            check_quota(species, count.unwrap_or(1), state)?;
            check_price_with(&state.world, species, count.unwrap_or(1))?;
            *visit = Some(state.policy.predator_seconds * TICKS_PER_SECOND);
        }
        Command::Paint { field, radius, amount, .. } => check_brush(&state.world, field, *radius, *amount)?,
        Command::Set { path, value } => check_edit(&state.world, &edits(command), &old.set(path, value.clone())?)?,
        Command::Patch { patch } => check_edit(&state.world, &edits(command), &old.patch(&patch.clone().into())?)?,
        _ => {}
    }
    Ok(allowed)
}

fn check_brush(world: &World, name: &str, radius: f64, amount: f64) -> Result<(), Problem> {
    world.field_at(name)?;
    let (terrain, field) = (&world.scenario().world, &world.scenario().fields[name]);
    if !field.is_drawn() {
        return Err(host_only(msg::to_paint_hidden(name)));
    }
    let [low, high] = field.domain().range;
    let (widest, most) = (BRUSH * terrain.width.max(terrain.height), field.range.map_or(AMOUNT, |_| high - low));
    let refusal =
        |key, value, low, high| Err(Problem::new(403, "guest_range", msg::beyond_guest_range(key, value, low, high)));
    if radius > widest {
        return refusal("radius", radius, 0.0, widest);
    }
    if amount.abs() > most { refusal("amount", amount, -most, most) } else { Ok(()) }
}

fn check_not_frozen(state: &State) -> Result<(), Problem> {
    let detail = msg::controls_frozen();
    if state.policy.frozen { Err(Problem::new(403, "frozen", detail)) } else { Ok(()) }
}

/// A `steer`, `play` or `leave`, which a participant gives for themselves alone.
fn authorize_player(command: &Command, participant: Option<u32>, state: &State) -> Result<Command, Problem> {
    let refusal = |detail: Message| Err(Problem::new(403, "not_allowed", detail));
    let Some(me) = participant else {
        return refusal(msg::only_participants_play());
    };
    check_not_frozen(state)?;
    let State { world, policy, .. } = state;
    let mut allowed = command.clone();
    match &mut allowed {
        Command::Play { player: Some(other), .. } | Command::Leave { player: Some(other) } if *other != me => {
            return Err(host_only(msg::to_play_for_another()));
        }
        Command::Play { .. } if !policy.play => return refusal(msg::play_not_allowed()),
        Command::Play { player, species, rules, .. } => {
            let takes_rules = world.scenario().play.as_ref().is_some_and(|play| play.rules && play.steer);
            if takes_rules && rules.is_none() && !policy.steered_entries && !world.is_steered(me) {
                return refusal(msg::steered_entry_not_admitted());
            } else if rules.is_some() && world.price_of_rules(Some(me)) > AFFORDABLE {
                return Err(too_heavy(msg::entries_too_heavy()));
            }
            let play = world.scenario().play.as_ref().filter(|_| !world.has_player(me));
            if let Some((name, play)) = play.and_then(|play| Some((species.as_ref().or(play.species.first())?, play))) {
                check_price_with(world, name, play.boids)?;
            }
            *player = Some(me);
        }
        Command::Leave { player } => *player = Some(me),
        &mut Command::Steer { id, x, y } => {
            if world.owner_of(id)? != Some(me) {
                return Err(Problem::new(403, "not_yours", msg::boid_not_yours(id)));
            }
            let may_steer = match world.is_visitor(id) {
                true => policy.fly_predators,
                false => policy.play && world.scenario().play.as_ref().is_none_or(|play| play.steer),
            };
            if !may_steer || world.author_of(id)?.is_some() {
                return refusal(msg::cannot_be_steered());
            }
            world.goal(x, y)?;
        }
        _ => {}
    }
    Ok(allowed)
}

fn check_quota(species: &str, count: u32, State { world, policy, settings, .. }: &State) -> Result<(), Problem> {
    world.species_at(species)?;
    let all = &world.scenario().species;
    if !all[species].predator {
        let none = if all.values().any(|it| it.predator) { Message::default() } else { msg::no_predator_species() };
        return Err(host_only(msg::to_spawn_non_predator(species, &none)));
    }
    let quota = policy.predator_quota as usize;
    if count as usize > quota {
        let detail = match quota {
            0 => msg::predators_not_allowed(),
            _ => msg::over_predator_quota(count, quota),
        };
        return Err(Problem::new(403, "not_allowed", detail));
    }
    let present = world.visitors().len();
    let Some(to_leave) = (present + count as usize).checked_sub(quota + 1) else { return Ok(()) };
    let mut departures: Vec<u64> = world.visitors().flatten().collect();
    departures.sort_unstable();
    let refusal = |until: Message| {
        let detail = msg::predator_quota_full(present, quota, &until);
        Problem::new(429, "quota", detail)
    };
    Err(match departures.get(to_leave) {
        None => refusal(msg::host_can_clear()).retry_after(30.0),
        Some(_) if settings.paused => refusal(msg::none_leaves_while_paused()),
        Some(tick) => {
            let wait = (tick - world.tick()) as f64 / f64::from(TICKS_PER_SECOND) / settings.speed;
            refusal(msg::room_again_in(wait.ceil())).retry_after(wait)
        }
    })
}

/// `new` is the scenario with the edits, so a mistake such as a misspelled path has been named as one before this.
fn check_edit(world: &World, edits: &[(String, &Value)], new: &Scenario) -> Result<(), Problem> {
    check_guest_ranges(world.scenario(), edits)?;
    let peak = Formulas::of(new).at_peak(new, world.tick()..=world.tick() + HORIZON);
    let boids = world.population().max(peak.as_ref().unwrap_or(new).population() as usize);
    let is_offered = |path: &String| world.scenario().sliders.iter().any(|it| it.guests && it.path == *path);
    let is_vouched_for = boids == world.population() && edits.iter().all(|(path, _)| is_offered(path));
    if boids > STEERABLE_BOIDS && !is_vouched_for {
        let detail = msg::too_many_boids_to_steer(STEERABLE_BOIDS);
        return Err(too_heavy(detail));
    }
    let price = world.peak_price_under(new);
    if price > AFFORDABLE && price > world.peak_price(HORIZON) {
        return Err(too_heavy(msg::change_too_heavy()));
    }
    Ok(())
}

fn check_guest_ranges(old: &Scenario, edits: &[(String, &Value)]) -> Result<(), Problem> {
    for (path, value) in edits {
        let range = old.guest_range(path).ok().flatten();
        let (Some([low, high]), Some(value)) = (range, value.as_f64()) else {
            return Err(host_only(msg::to_set_value(excerpt(path))));
        };
        if !(low..=high).contains(&value) {
            let detail = msg::beyond_guest_range(path, value, low, high);
            return Err(Problem::new(403, "guest_range", detail));
        }
    }
    Ok(())
}

/// Refuses boids that each take a large share of a world that is slow already, or that they make slow.
fn check_price_with(world: &World, species: &str, count: u32) -> Result<(), Problem> {
    let Ok(species) = world.species_at(species) else { return Ok(()) };
    let price = world.peak_price_with(species, count as usize);
    if price > AFFORDABLE && price.0 > world.peak_price(HORIZON).0 * (1.0 + SMALL_SHARE) {
        return Err(too_heavy(msg::boids_too_heavy()));
    }
    Ok(())
}

fn too_heavy(detail: Message) -> Problem {
    Problem::new(403, "too_heavy", detail)
}
