//! What waits for a tick: scheduled batches, and `step` requests.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use flockd_protocol::api::{Applied, Scheduled};
use flockd_protocol::{Command, Problem};
use flockd_sim::World;
use serde_json::json;

use super::journal::{Journal, Reply};
use super::state::State;
use super::stored::{self, Slot};
use crate::store::{StoreError, Stored};

/// Commands that may wait for their tick in one room.
const COMMANDS: usize = 5_000;
/// `step` requests that may be under way in one room.
const STEPS: usize = 64;

/// A batch's tick and id, which is the order in which they apply.
type Key = (u64, u32);

#[derive(Default)]
pub struct Schedule {
    batches: BTreeMap<Key, Vec<Command>>,
    commands: usize,
    /// The state after the batches up to one, so that many that build on one another are each tried once.
    foreseen: Option<(Key, Box<State>)>,
}

impl Schedule {
    pub fn open(stored: &Stored) -> Result<Self, StoreError> {
        let mut schedule = Self::default();
        for stored::Batch { id, at_tick, commands } in stored::Batch::read_all(stored)? {
            let unreadable = |error| StoreError::Damaged(format!("its batch {id} cannot be read: {error}"));
            let commands: Vec<_> = serde_json::from_value(commands.into()).map_err(unreadable)?;
            schedule.commands += commands.len();
            schedule.batches.insert((at_tick, id), commands);
        }
        Ok(schedule)
    }

    /// Adds a batch, if it fits the `present` state or else the state after the batches before it.
    /// `rehearse` tries commands on a draft.
    pub fn add(
        &mut self,
        Scheduled { id, at_tick, commands }: Scheduled,
        present: &State,
        rehearse: impl Fn(&mut State, &[Command]) -> Result<(), Problem>,
        journal: &mut Journal,
    ) -> Result<(), Problem> {
        if self.commands + commands.len() > COMMANDS {
            return Err(Problem::conflict(format!("{COMMANDS} commands at most may wait. Cancel some first.")));
        }
        // Which boids will be alive then cannot be known.
        let of_boids = |it: &Command| {
            matches!(it, Command::MoveBoid { .. } | Command::RemoveBoid { .. } | Command::Spotlight { .. })
        };
        let foreseeable: Vec<_> = commands.iter().filter(|it| !of_boids(it)).cloned().collect();
        let key = (at_tick, id);
        self.foreseen.take_if(|(last, _)| *last > key);
        if rehearse(&mut present.clone(), &foreseeable).is_err() {
            let (last, draft) = self.foreseen.get_or_insert_with(|| ((0, 0), present.clone().into()));
            for (earlier, commands) in self.batches.range((last.0, last.1 + 1)..key) {
                _ = rehearse(draft, commands);
                *last = *earlier;
            }
            rehearse(&mut draft.clone(), &foreseeable)?;
        }
        journal
            .write(stored::Batch { id, at_tick, commands: commands.iter().map(|it| json!(it)).collect() }.write_as(id));
        self.commands += commands.len();
        self.batches.insert(key, commands);
        Ok(())
    }

    /// Notes that the present state has changed in a way that later batches may depend on.
    pub fn reconsider(&mut self) {
        self.foreseen = None;
    }

    fn remove(&mut self, key: Key, journal: &mut Journal) -> Vec<Command> {
        let commands = self.batches.remove(&key).unwrap_or_default();
        self.commands -= commands.len();
        self.reconsider();
        journal.write(stored::Batch::erase(key.1));
        commands
    }

    pub fn cancel(&mut self, id: u32, journal: &mut Journal) -> Result<(), Problem> {
        let gone = || Problem::not_found(format!("id: no batch {id} is waiting. It may have applied already."));
        self.remove(*self.batches.keys().find(|key| key.1 == id).ok_or_else(gone)?, journal);
        Ok(())
    }

    pub fn clear(&mut self, journal: &mut Journal) {
        while self.take_due(u64::MAX, journal).is_some() {}
        self.reconsider();
    }

    pub fn is_due(&self, tick: u64) -> bool {
        self.batches.first_key_value().is_some_and(|(key, _)| key.0 <= tick)
    }

    /// The next batch whose tick has come.
    pub fn take_due(&mut self, tick: u64, journal: &mut Journal) -> Option<Vec<Command>> {
        let key = *self.batches.keys().next().filter(|_| self.is_due(tick))?;
        Some(self.remove(key, journal))
    }

    /// Soonest first.
    pub fn list(&self) -> Vec<Scheduled> {
        self.batches
            .iter()
            .map(|(&(at_tick, id), commands)| Scheduled { id, at_tick, commands: commands.clone() })
            .collect()
    }
}

/// Is shown the world at the end of a step.
pub type Witness = Box<dyn FnOnce(Arc<World>) + Send>;

/// A `step` request under way.
pub struct Step {
    /// Its answer, with the tick that it waits for.
    pub goal: Applied,
    /// Whether commands came with it, which must be saved before it is answered.
    pub has_changes: bool,
    pub witness: Option<Witness>,
    pub reply: Reply<Applied>,
}

/// Soonest first.
#[derive(Default)]
pub struct Steps(VecDeque<Step>);

impl Steps {
    /// The tick that the first waits for.
    pub fn next(&self) -> Option<u64> {
        self.0.front().map(|step| step.goal.tick)
    }

    /// The tick that the last waits for.
    pub fn last(&self) -> Option<u64> {
        self.0.back().map(|step| step.goal.tick)
    }

    pub fn check_room(&self) -> Result<(), Problem> {
        let detail = || format!("{STEPS} steps are under way already. Wait for their answers.");
        if self.0.len() < STEPS { Ok(()) } else { Err(Problem::new(429, "rate", detail()).retry_after(1.0)) }
    }

    pub fn add(&mut self, step: Step) {
        self.0.insert(self.0.partition_point(|earlier| earlier.goal.tick <= step.goal.tick), step);
    }

    /// One that has reached its tick.
    pub fn take_done(&mut self, tick: u64) -> Option<Step> {
        self.0.pop_front_if(|step| step.goal.tick <= tick)
    }

    /// Refuses those that wait for `from` or a later tick.
    pub fn cancel(&mut self, from: u64, why: &str) {
        for Step { goal, reply, .. } in self.0.split_off(self.0.partition_point(|step| step.goal.tick < from)) {
            reply.send(Err(Problem::conflict(format!("The step did not reach tick {}: {why}.", goal.tick))));
        }
    }
}
