//! The guests of a room: who they are, how fast they may act, and what they hold.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant};

use flockd_protocol::api::{Batch, Hold, Joined, Participant, Policy, RosterEntry};
use flockd_protocol::{Command, Problem};
use serde::{Deserialize, Serialize};

use super::budget::{Budget, Rate};
use super::journal::Journal;
use super::rights::{Action, host_only, vet_guest};
use super::state::State;
use super::{names, slots};
use crate::access::{digest, secret};

/// A drag ends, and a hold on a food lapses, after this long without a move.
pub const IDLE: Duration = Duration::from_secs(1);
/// Participants that a room remembers. Past this, a newcomer takes the place of the earliest who is absent.
const PARTICIPANTS: usize = 10_000;

/// Commands of one participant.
const PERSONAL: Rate = Rate { per_second: 40.0, burst: 80.0 };
/// Commands of all the guests who have not joined.
const ANONYMOUS: Rate = Rate { per_second: 200.0, burst: 1_000.0 };
/// Work for all of a room's guests, where moving a food counts 1.
const WHOLE_ROOM: Rate = Rate { per_second: 4_000.0, burst: 16_000.0 };
const JOINS: Rate = Rate { per_second: 200.0, burst: 2_000.0 };

/// Who a request says it is from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Actor {
    Host,
    /// With a token, which only the room can judge.
    Guest(Option<String>),
}

/// Who a command is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Author {
    Host,
    Participant(u32),
    Anonymous,
}

/// A participant as stored: a digest stands for the token, and there is no network address.
#[derive(Serialize, Deserialize)]
pub struct Member {
    participant: Participant,
    token_digest: String,
}

/// How one guest has been acting.
#[derive(Default)]
struct Pace {
    budget: Budget,
    /// By kind of action: when they last did it, and to what.
    last: [Option<(Instant, String)>; 3],
}

#[derive(Default)]
pub struct Class {
    members: BTreeMap<u32, Member>,
    by_digest: HashMap<String, u32>,
    names: HashSet<String>,
    paces: HashMap<Author, Pace>,
    /// By food: who holds it, and when they last moved it.
    holds: BTreeMap<u32, (u32, Instant)>,
    work: Budget,
    joins: Budget,
}

impl Class {
    pub fn enroll(&mut self, member: Member) {
        self.by_digest.insert(member.token_digest.clone(), member.participant.id);
        self.names.insert(member.participant.name.clone());
        self.members.insert(member.participant.id, member);
    }

    pub fn identify(&self, token: &str) -> Result<&Participant, Problem> {
        self.by_digest.get(&digest(token.as_bytes())).map(|id| &self.members[id].participant).ok_or_else(|| {
            let detail = "That is neither the host's key nor a token of this room. Check the key, or join again.";
            Problem::new(401, "bad_credentials", detail)
        })
    }

    /// The participant that a token stands for, or else a new one. `needed` tells whose place may not be taken.
    pub fn join(
        &mut self,
        actor: &Actor,
        policy: &Policy,
        needed: impl Fn(u32) -> bool,
        journal: &mut Journal,
        now: Instant,
    ) -> Result<Joined, Problem> {
        if let Actor::Guest(Some(token)) = actor
            && let Ok(participant) = self.identify(token)
        {
            return Ok(Joined { token: token.clone(), participant: participant.clone() });
        }
        if policy.closed && *actor != Actor::Host {
            return Err(Problem::new(
                403,
                "closed",
                "The host has closed this room to newcomers. You can still watch.",
            ));
        }
        self.joins.spend(JOINS, 1.0, now).map_err(|wait| too_fast("Too many are joining at once", wait))?;
        let id = self.members.last_key_value().map_or(1, |(id, _)| id + 1);
        if self.members.len() >= PARTICIPANTS {
            let spare = self.members.keys().copied().find(|&id| !needed(id)).and_then(|id| self.members.remove(&id));
            let full = || crate::full(format!("This room has {PARTICIPANTS} participants. You can still watch."));
            let Member { participant, token_digest } = spare.ok_or_else(full)?;
            self.by_digest.remove(&token_digest);
            self.names.remove(&participant.name);
            self.paces.remove(&Author::Participant(participant.id));
            journal.clear_slot(&slots::member(participant.id));
        }
        let participant =
            Participant { id, name: names::name(id, |name| self.names.contains(name)), color: names::color(id) };
        let token = secret();
        let member = Member { participant: participant.clone(), token_digest: digest(token.as_bytes()) };
        journal.slot(&slots::member(id), &member);
        self.enroll(member);
        Ok(Joined { token, participant })
    }

    /// Decides whether an actor may send this batch at all, and charges their budget for it.
    pub fn admit(&mut self, actor: &Actor, batch: &Batch, state: &State, now: Instant) -> Result<Author, Problem> {
        let (author, rate) = match actor {
            Actor::Host => return Ok(Author::Host),
            Actor::Guest(None) => (Author::Anonymous, ANONYMOUS),
            Actor::Guest(Some(token)) => (Author::Participant(self.identify(token)?.id), PERSONAL),
        };
        let commands = &batch.commands;
        let budget = &mut self.paces.entry(author).or_default().budget;
        budget.spend(rate, commands.len() as f64, now).map_err(|wait| too_fast("You are sending too fast", wait))?;
        match author {
            _ if batch.at_tick.is_some() => return Err(host_only("schedule commands with `at_tick`")),
            Author::Participant(id) if state.settings.removed.contains(&id) => {
                return Err(Problem::new(
                    403,
                    "removed",
                    "The host has removed you. You can watch until they readmit you.",
                ));
            }
            Author::Anonymous if state.policy.closed => {
                return Err(Problem::new(
                    403,
                    "closed",
                    "The host has closed this room to guests who have not joined.",
                ));
            }
            _ => {}
        }
        let spawned =
            commands.iter().map(|it| if let Command::Spawn { count, .. } = it { count.unwrap_or(1) } else { 0 });
        if state.policy.cooldowns.spawn > 0.0 && spawned.sum::<u32>() > 1 {
            return Err(Problem::new(
                403,
                "not_allowed",
                "count: under a cooldown, guests add one predator at a time.",
            ));
        }
        // Changing the scenario takes longer the more it lists, and a batch is first tried on a copy of the world.
        let scenario = state.world.scenario();
        let listed = scenario.food.len()
            + scenario.obstacles.len()
            + scenario.species.values().map(|it| it.boids.len()).sum::<usize>();
        let edits = commands.iter().filter(|it| matches!(Action::of(it), Some((Action::Set, _)))).count();
        let copied = if commands.len() > 1 { state.world.population() / 2_000 } else { 0 };
        let work = commands.len() + edits * (15 + listed / 10) + copied;
        self.work
            .spend(WHOLE_ROOM, work as f64, now)
            .map_err(|wait| too_fast("The room's guests are too busy", wait))?;
        Ok(author)
    }

    /// The command as it is to apply, if its author may give it now.
    pub fn vet(&self, author: Author, command: &Command, state: &State, now: Instant) -> Result<Command, Problem> {
        if author == Author::Host {
            return match command {
                Command::RemoveParticipant { id } | Command::Readmit { id } if !self.members.contains_key(id) => {
                    Err(Problem::not_found(format!("id: there is no participant {id}. The roster lists them.")))
                }
                _ => Ok(command.clone()),
            };
        }
        let vetted = vet_guest(command, state)?;
        if let Command::MoveFood { id, .. } = command
            && let Some(&(holder, since)) = self.holds.get(id)
            && author != Author::Participant(holder)
            && now - since < IDLE
        {
            let (name, wait) = (self.name_of(Author::Participant(holder)).0, (IDLE - (now - since)).as_secs_f64());
            let detail = format!("{name} is holding that food. It is free a second after they stop moving it.");
            return Err(Problem::new(409, "held", detail).retry_after(wait));
        }
        if let Some((action, subject)) = Action::of(command)
            && let Some((then, last)) = self.paces.get(&author).and_then(|pace| pace.last[action as usize].as_ref())
        {
            let dragging = action != Action::Spawn && *last == subject && now - *then < IDLE;
            let wait = action.cooldown(&state.policy) - (now - *then).as_secs_f64();
            if wait > 0.0 && !dragging {
                let detail = format!("Wait {} s before you {} again.", wait.ceil(), action.in_words());
                return Err(Problem::new(429, "cooldown", detail).retry_after(wait));
            }
        }
        Ok(vetted)
    }

    /// Notes commands that have applied, for cooldowns and holds.
    pub fn remember(&mut self, author: Author, commands: &[Command], now: Instant) {
        for command in commands {
            match (command, author) {
                (&Command::MoveFood { id, .. }, Author::Participant(holder)) => {
                    self.holds.retain(|_, (other, _)| *other != holder);
                    self.holds.insert(id, (holder, now));
                }
                (Command::ReleaseFood { id }, Author::Participant(me)) => {
                    self.holds.retain(|food, it| (food, it.0) != (id, me))
                }
                (Command::ReleaseFood { id } | Command::RemoveFood { id }, Author::Host) => _ = self.holds.remove(id),
                _ => {}
            }
            if let (Some((action, subject)), Some(pace)) = (Action::of(command), self.paces.get_mut(&author)) {
                pace.last[action as usize] = Some((now, subject));
            }
        }
    }

    pub fn let_go(&mut self) {
        self.holds.clear();
    }

    pub fn holds(&self, now: Instant) -> Vec<Hold> {
        let live = self.holds.iter().filter(|(_, (_, since))| now - *since < IDLE);
        live.filter_map(|(&food, (id, _))| Some(Hold { food, by: self.members.get(id)?.participant.clone() })).collect()
    }

    /// What captions call an author, and their color.
    pub fn name_of(&self, author: Author) -> (String, Option<String>) {
        match author {
            Author::Host => ("The host".into(), None),
            Author::Participant(id) if let Some(Member { participant, .. }) = self.members.get(&id) => {
                (participant.name.clone(), Some(participant.color.clone()))
            }
            _ => ("A guest".into(), None),
        }
    }

    pub fn roster(&self, present: &HashSet<u32>, removed: &[u32]) -> Vec<RosterEntry> {
        let entry = |(id, member): (&u32, &Member)| {
            let mut entry = RosterEntry::default();
            (entry.participant, entry.removed) = (member.participant.clone(), removed.contains(id));
            entry.present = present.contains(id) && !entry.removed;
            entry
        };
        self.members.iter().map(entry).collect()
    }
}

fn too_fast(why: &str, wait: f64) -> Problem {
    Problem::new(429, "rate", format!("{why}. Try again in {} s.", wait.ceil())).retry_after(wait)
}
