//! The guests of a room: how fast they may act, and what they hold.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use flockd_protocol::api::{Batch, Hold, Joined, Participant, Policy};
use flockd_protocol::{AnyCommand, Command, Problem, RoomCommand};
use flockd_scenario::Scenario;
use flockd_scenario::message::Message;
use rand::rngs::StdRng;

use super::roster::Roster;
use super::{Actor, host_only};
use crate::commands::rights::{authorize_guest, dragged};
use crate::commands::state::State;
use crate::commands::terms::{Access, Cost, terms};
use crate::limits::{Rate, TokenBucket};
use crate::storage::journal::Journal;
use crate::{Time, messages as msg};

/// A drag ends, and a hold on a food lapses, after this long without a move.
pub const IDLE: Duration = Duration::from_secs(1);

/// Commands of one participant.
const PERSONAL: Rate = Rate { per_second: 40.0, burst: 80.0 };
/// Commands of all the guests who have not joined.
const ANONYMOUS: Rate = Rate { per_second: 200.0, burst: 1_000.0 };
/// Work for all of a room's guests, where moving a food counts 1.
const WHOLE_ROOM: Rate = Rate { per_second: 4_000.0, burst: 16_000.0 };
const JOINS: Rate = Rate { per_second: 200.0, burst: 2_000.0 };

/// Who a command is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Author {
    Host,
    Participant(u32),
    Anonymous,
}

/// How one guest has been acting.
#[derive(Default)]
struct Activity {
    budget: TokenBucket,
    /// By kind of action: when they last did it, and what they dragged.
    last: [Option<(Time, Option<String>)>; 4],
}

#[derive(Default)]
pub struct Guests {
    pub roster: Roster,
    activity: HashMap<Author, Activity>,
    /// By food: who holds it, and when they last moved it.
    holds: BTreeMap<u32, (u32, Time)>,
    work: TokenBucket,
    joins: TokenBucket,
}

impl Guests {
    pub fn new(roster: Roster) -> Self {
        Self { roster, ..Self::default() }
    }

    /// A new participant. `needed` tells whose place may not be taken.
    pub fn join(
        &mut self,
        actor: &Actor,
        policy: &Policy,

        needed: impl Fn(u32) -> bool,
        rng: &mut StdRng,
        journal: &mut Journal,
        now: Time,
    ) -> Result<Joined, Problem> {
        if policy.closed && *actor != Actor::Host {
            let detail = msg::closed_to_newcomers();
            return Err(Problem::new(403, "closed", detail));
        }
        self.joins.spend(JOINS, 1.0, now).map_err(|wait| too_fast(msg::too_many_joins(), wait))?;
        let joined = self.roster.add(needed, rng, journal)?;
        self.activity.retain(|author, _| !matches!(*author, Author::Participant(id) if self.roster.get(id).is_none()));
        Ok(joined)
    }

    /// Decides whether an actor may send this batch at all, and charges their budget for it.
    pub fn admit(&mut self, actor: &Actor, batch: &Batch, state: &State, now: Time) -> Result<Author, Problem> {
        let (author, rate) = match actor {
            Actor::Host => return Ok(Author::Host),
            Actor::Guest(None) => (Author::Anonymous, ANONYMOUS),
            Actor::Guest(Some(token)) => (Author::Participant(self.roster.identify(token)?.id), PERSONAL),
        };
        let commands = &batch.commands;
        let budget = &mut self.activity.entry(author).or_default().budget;
        budget.spend(rate, commands.len() as f64, now).map_err(|wait| too_fast(msg::sending_too_fast(), wait))?;
        match author {
            _ if batch.at_tick.is_some() => return Err(host_only(msg::to_schedule())),
            Author::Participant(id) if state.settings.removed.contains(&id) => {
                return Err(Problem::new(403, "removed", msg::you_were_removed()));
            }
            Author::Anonymous if state.policy.closed => {
                return Err(Problem::new(403, "closed", msg::closed_to_anonymous()));
            }
            _ => {}
        }
        let spawned = commands.iter().map(|command| match command {
            AnyCommand::World(Command::Spawn { count, .. }) => count.unwrap_or(1),
            _ => 0,
        });
        if state.policy.cooldowns.spawn > 0.0 && spawned.sum::<u32>() > 1 {
            return Err(Problem::new(403, "not_allowed", msg::one_predator_at_a_time()));
        }
        // A batch of several is first tried on a copy of the world.
        let per_scan = state.world.population() / 2_000 + state.world.cells() / 10_000;
        let compiling = state.world.price_of_compiling().time().as_micros() as usize / 25;
        let extra = |command| match terms(command).cost {
            Cost::Edit => 15 + state.world.scenario().listed() / 10 + compiling,
            Cost::Rules(length) => 15 + per_scan + length / 10,
            Cost::Scan | Cost::Rebuild => 15 + per_scan,
            Cost::Disc(_) => state.world.cells() / 40_000,
            Cost::Small | Cost::Lookup | Cost::Place | Cost::Cells(_) => 0,
        };
        let work =
            commands.len() + commands.iter().map(extra).sum::<usize>() + if commands.len() > 1 { per_scan } else { 0 };
        self.work.spend(WHOLE_ROOM, work as f64, now).map_err(|wait| too_fast(msg::guests_too_busy(), wait))?;
        Ok(author)
    }

    /// The command as it is to apply, if its author may give it now.
    pub fn authorize(
        &self,
        author: Author,
        command: &AnyCommand,
        state: &State,
        now: Time,
    ) -> Result<AnyCommand, Problem> {
        if author == Author::Host {
            return match command {
                AnyCommand::Room(RoomCommand::RemoveParticipant { id } | RoomCommand::Readmit { id })
                    if self.roster.get(*id).is_none() =>
                {
                    Err(Problem::not_found(msg::no_such_participant(id)))
                }
                _ => Ok(command.clone()),
            };
        }
        let participant = if let Author::Participant(id) = author { Some(id) } else { None };
        let allowed = authorize_guest(command, participant, state)?;
        if let AnyCommand::World(Command::MoveFood { id, .. }) = command
            && let Some(&(holder, since)) = self.holds.get(id)
            && author != Author::Participant(holder)
            && now - since < IDLE
        {
            let name = self.roster.get(holder).map_or("Someone", |holder| &holder.name);
            let wait = (IDLE - (now - since)).as_secs_f64();
            let detail = msg::food_is_held(name);
            return Err(Problem::new(409, "held", detail).retry_after(wait));
        }
        if let Access::Guest(action) = terms(command).access
            && let Some((then, last)) = self.activity.get(&author).and_then(|pace| pace.last[action as usize].as_ref())
        {
            let dragging = || now - *then < IDLE && last.is_some() && *last == dragged(command, state.world.scenario());
            let wait = action.cooldown(&state.policy) - (now - *then).as_secs_f64();
            if wait > 0.0 && !dragging() {
                let detail = msg::cooldown(wait.ceil(), action.in_words());
                return Err(Problem::new(429, "cooldown", detail).retry_after(wait));
            }
        }
        Ok(allowed)
    }

    /// Notes commands that have applied, for cooldowns and holds.
    pub fn remember(&mut self, author: Author, commands: &[AnyCommand], scenario: &Scenario, now: Time) {
        for command in commands {
            match (command, author) {
                (&AnyCommand::World(Command::MoveFood { id, .. }), Author::Participant(holder)) => {
                    self.holds.retain(|_, (other, _)| *other != holder);
                    self.holds.insert(id, (holder, now));
                }
                (AnyCommand::Room(RoomCommand::ReleaseFood { id }), Author::Participant(me)) => {
                    self.holds.retain(|food, it| (food, it.0) != (id, me))
                }
                (
                    AnyCommand::Room(RoomCommand::ReleaseFood { id }) | AnyCommand::World(Command::RemoveFood { id }),
                    Author::Host,
                ) => _ = self.holds.remove(id),
                _ => {}
            }
            if let (Access::Guest(action), Some(pace)) = (terms(command).access, self.activity.get_mut(&author)) {
                pace.last[action as usize] = Some((now, dragged(command, scenario)));
            }
        }
    }

    pub fn release_all(&mut self) {
        self.holds.clear();
    }

    pub fn holds(&self, now: Time) -> Vec<Hold> {
        let live = self.holds.iter().filter(|(_, (_, since))| now - *since < IDLE);
        live.filter_map(|(&food, (id, _))| Some(Hold { food, by: self.roster.get(*id)?.clone() })).collect()
    }

    /// The participant who is this author.
    pub fn participant(&self, author: Author) -> Option<&Participant> {
        if let Author::Participant(id) = author { self.roster.get(id) } else { None }
    }
}

fn too_fast(why: Message, wait: f64) -> Problem {
    Problem::new(429, "rate", msg::try_again_in(&why, wait.ceil())).retry_after(wait)
}
