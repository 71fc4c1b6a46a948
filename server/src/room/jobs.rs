//! Work that may take long. A room hands it out, goes on answering, and gives it up when it is no longer wanted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use flockd_protocol::api::{Applied, Batch};
use flockd_protocol::metrics::Sample;
use flockd_protocol::{Command, Problem};
use flockd_sim::{Halt, World};

use super::catalog::Segment;
use super::journal::Reply;
use super::past::Beginning;
use super::replay::{Arrival, Log, play, records_of, replay, unplayable};
use crate::access::Actor;

/// A sample for the charts that takes longer is left out.
const MEASURING: Duration = Duration::from_secs(10);

/// What must not be under way when a request is carried out.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// It does not touch the world, or it replaces the world.
    Nothing,
    /// It reads the world, so a room that has been opened must have caught up.
    World,
    /// It changes the world, so there must be no slow tick either. A guest waits for that.
    GuestsTurn,
    /// The host waits only a moment, and then the tick is given up.
    HostsTurn,
}

impl Needs {
    pub fn of(actor: &Actor, batch: &Batch) -> Self {
        let needs_world =
            |it: &Command| matches!(it, Command::Spotlight { .. } | Command::Reset { restore: false, .. });
        match actor {
            _ if batch.at_tick.is_some() => Self::World,
            Actor::Host if batch.commands.iter().any(Command::changes_world) => Self::HostsTurn,
            Actor::Guest(_) if batch.commands.iter().any(Command::changes_world) => Self::GuestsTurn,
            _ if batch.commands.iter().any(needs_world) => Self::World,
            _ => Self::Nothing,
        }
    }
}

enum Task {
    Tick(Box<World>),
    CatchUp(Segment),
    Rewind(Segment),
    Measure(Arc<World>),
}

pub struct Job {
    task: Task,
    halt: Halt,
}

pub enum Finished {
    Tick(World),
    CatchUp(Result<Arrival, Problem>),
    Rewind(Result<Beginning, Problem>),
    Measure(Sample),
}

/// What a job has come to, for the room that handed it out.
pub struct Done {
    finished: Box<Finished>,
    halt: Halt,
}

impl Job {
    pub fn is_tick(&self) -> bool {
        matches!(self.task, Task::Tick(_))
    }

    /// Gives nothing if it was given up halfway.
    pub fn run(self, log: &dyn Log) -> Option<Done> {
        let Self { task, halt } = self;
        let finished = match task {
            Task::Tick(world) => Finished::Tick(world.try_advance(1, &halt)?),
            Task::Measure(world) => Finished::Measure(world.try_measure(&halt)?),
            Task::CatchUp(segment) => Finished::CatchUp(records_of(&segment, log).and_then(|records| {
                // Nothing is ever thinned out of the open segment.
                let is_whole = records.len() as u64 == segment.records.end - segment.records.start;
                if is_whole { play(records, segment.last_tick, &halt) } else { Err(unplayable("records are missing")) }
            })),
            Task::Rewind(segment) => {
                let beginning = |arrival: Arrival| Beginning { from: Some(segment.end()), ..arrival.into() };
                Finished::Rewind(replay(&segment, log, &halt).map(beginning))
            }
        };
        Some(Done { finished: finished.into(), halt })
    }
}

impl Done {
    /// Nothing, if the room has given the job up meanwhile.
    pub fn wanted(self) -> Option<Finished> {
        (!self.halt.is_set()).then_some(*self.finished)
    }
}

/// A job that is under way. Dropping this gives it up.
pub struct Ticket {
    halt: Halt,
    pub began: Instant,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.halt.set();
    }
}

/// A room's jobs: one of each kind at most.
#[derive(Default)]
pub struct Jobs {
    pub tick: Option<Ticket>,
    pub catch_up: Option<Ticket>,
    pub rewind: Option<(Ticket, Reply<Applied>)>,
    pub measure: Option<Ticket>,
    /// Those that have yet to be handed out.
    pub new: Vec<Job>,
}

impl Jobs {
    fn start(&mut self, task: Task, began: Instant) -> Ticket {
        let halt = Halt::default();
        self.new.push(Job { task, halt: halt.clone() });
        Ticket { halt, began }
    }

    /// Runs a slow tick on a copy, so that giving it up leaves the world as it was.
    pub fn start_tick(&mut self, world: &mut World, now: Instant) {
        self.tick = Some(self.start(Task::Tick(world.successor().into()), now));
    }

    pub fn start_catch_up(&mut self, segment: Segment, now: Instant) {
        self.catch_up = Some(self.start(Task::CatchUp(segment), now));
    }

    pub fn start_rewind(&mut self, segment: Segment, reply: Reply<Applied>, now: Instant) {
        self.give_up_rewind();
        self.rewind = Some((self.start(Task::Rewind(segment), now), reply));
    }

    pub fn start_measure(&mut self, world: Arc<World>, now: Instant) {
        self.measure = Some(self.start(Task::Measure(world), now));
    }

    pub fn give_up_overdue(&mut self, now: Instant) {
        self.measure.take_if(|ticket| now - ticket.began > MEASURING);
    }

    fn give_up_rewind(&mut self) {
        let detail = "A later rewind, reset or load came first, so this rewind was dropped.";
        self.rewind.take().into_iter().for_each(|(_, reply)| reply.send(Err(Problem::new(409, "superseded", detail))));
    }

    /// Gives up all, for a new run.
    pub fn give_up(&mut self) {
        self.give_up_rewind();
        *self = Self::default();
    }

    /// Whether a request with these needs can be carried out now.
    pub fn allow(&self, needs: Needs) -> bool {
        match needs {
            Needs::Nothing => true,
            Needs::World => self.catch_up.is_none(),
            Needs::GuestsTurn | Needs::HostsTurn => self.catch_up.is_none() && self.tick.is_none(),
        }
    }
}
