//! Work that may take long. A room hands it out, goes on answering, and cancels it when it is no longer wanted.

use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::Problem;
use flockd_scenario::metrics::Sample;
use flockd_sim::{CancelToken, World};

use crate::history::catalog::Segment;
use crate::history::replay::{Log, Restored, play, records_of, replay, unplayable};
use crate::history::transfer::RunStart;
use crate::storage::journal::{Journal, ReplyTo};
use crate::{Time, messages as msg};

/// A sample for the charts that takes longer is left out.
const MEASURING: Duration = Duration::from_secs(10);

/// What must not be under way when a request is carried out.
#[derive(Clone, Copy, PartialEq)]
pub enum Precondition {
    /// It does not touch the world, or it replaces the world.
    Nothing,
    /// It reads the world, so a room that has been opened must have caught up.
    World,
    /// It changes the world, so there must be no slow tick either. A guest waits for that.
    GuestsTurn,
    /// The host waits only a moment, and then the tick is canceled.
    HostsTurn,
}

enum Task {
    Tick(Box<World>),
    CatchUp(Segment),
    Rewind(Segment),
    Measure(Arc<World>),
}

pub struct Job {
    task: Task,
    cancel: CancelToken,
}

pub enum Finished {
    Tick(World),
    CatchUp(Result<Restored, Problem>),
    Rewind(Result<RunStart, Problem>),
    Measure(Sample),
}

/// What a job has come to, for the room that handed it out.
pub struct Done {
    finished: Box<Finished>,
    cancel: CancelToken,
}

impl Job {
    pub fn is_tick(&self) -> bool {
        matches!(self.task, Task::Tick(_))
    }

    pub fn is_measuring(&self) -> bool {
        matches!(self.task, Task::Measure(_))
    }

    /// Returns nothing if it was canceled halfway.
    pub fn run(self, log: &dyn Log) -> Option<Done> {
        let Self { task, cancel } = self;
        let finished = match task {
            Task::Tick(world) => Finished::Tick(world.try_advance(1, &cancel)?),
            Task::Measure(world) => Finished::Measure(world.try_measure(&cancel)?),
            Task::CatchUp(segment) => Finished::CatchUp(records_of(&segment, log).and_then(|records| {
                // Nothing is ever thinned out of the open segment.
                let is_whole = records.len() as u64 == segment.records.end - segment.records.start;
                if is_whole {
                    play(records, segment.last_tick, &cancel)
                } else {
                    Err(unplayable("records are missing"))
                }
            })),
            Task::Rewind(segment) => {
                let start = |restored: Restored| RunStart { from: Some(segment.end()), ..restored.into() };
                Finished::Rewind(replay(&segment, log, &cancel).map(start))
            }
        };
        Some(Done { finished: finished.into(), cancel })
    }
}

impl Done {
    /// Nothing, if the room has canceled the job meanwhile.
    pub(crate) fn wanted(self) -> Option<Finished> {
        (!self.cancel.is_canceled()).then_some(*self.finished)
    }
}

/// A job that is under way. Dropping this cancels it.
pub struct JobHandle {
    cancel: CancelToken,
    pub began: Time,
}

impl Drop for JobHandle {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// A room's jobs: one of each kind at most.
#[derive(Default)]
pub struct Jobs {
    pub tick: Option<JobHandle>,
    pub catch_up: Option<JobHandle>,
    pub rewind: Option<(JobHandle, ReplyTo)>,
    pub measure: Option<JobHandle>,
    /// Those that have yet to be handed out.
    pub new: Vec<Job>,
}

impl Jobs {
    fn start(&mut self, task: Task, began: Time) -> JobHandle {
        let cancel = CancelToken::default();
        self.new.push(Job { task, cancel: cancel.clone() });
        JobHandle { cancel, began }
    }

    /// Runs a slow tick on a copy, so that canceling it leaves the world as it was.
    pub fn start_tick(&mut self, world: &mut World, now: Time) {
        self.tick = Some(self.start(Task::Tick(world.successor().into()), now));
    }

    pub fn start_catch_up(&mut self, segment: Segment, now: Time) {
        self.catch_up = Some(self.start(Task::CatchUp(segment), now));
    }

    pub fn start_rewind(&mut self, segment: Segment, reply: ReplyTo, journal: &mut Journal, now: Time) {
        self.cancel_rewind(journal);
        self.rewind = Some((self.start(Task::Rewind(segment), now), reply));
    }

    pub fn start_measure(&mut self, world: Arc<World>, now: Time) {
        self.measure = Some(self.start(Task::Measure(world), now));
    }

    pub fn cancel_overdue(&mut self, now: Time) {
        self.measure.take_if(|handle| now - handle.began > MEASURING);
    }

    fn cancel_rewind(&mut self, journal: &mut Journal) {
        let detail = msg::rewind_superseded();
        if let Some((_, reply)) = self.rewind.take() {
            journal.refuse(reply, Problem::new(409, "superseded", detail));
        }
    }

    /// Cancels all, for a new run.
    pub fn cancel_all(&mut self, journal: &mut Journal) {
        self.cancel_rewind(journal);
        *self = Self::default();
    }

    /// Whether a request with this precondition can be carried out now.
    pub fn allow(&self, precondition: Precondition) -> bool {
        match precondition {
            Precondition::Nothing => true,
            Precondition::World => self.catch_up.is_none(),
            Precondition::GuestsTurn | Precondition::HostsTurn => self.catch_up.is_none() && self.tick.is_none(),
        }
    }
}
