//! A room on a store in memory, with no thread and on a time that the tests set.

mod building;
mod charts;
mod entries;
mod fields;
mod guards;
mod guests;
mod history;
mod life;
mod model;
mod people;
mod play;
mod rights;
mod slow;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::api::{
    Applied, Batch, Bookmark, Destination, Joined, MetricsReport, NewBookmark, NewFork, Participant, Players, Policy,
    RoomStatus, Run, Scheduled, Timeline,
};
use flockd_protocol::{AnyCommand, Command, Problem, RoomCommand};
use flockd_sim::recording::Record;
use flockd_sim::{CancelToken, World};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;

use crate::clock::PERIOD;
use crate::people::Actor;
use crate::storage::{Commit, RetryKey, StorageError, Stored, Write};
use crate::*;

#[derive(Default)]
struct Disk {
    records: BTreeMap<u64, Record>,
    slots: BTreeMap<String, String>,
    next: u64,
}

impl Disk {
    fn write(&mut self, write: Write) {
        match write {
            Write::Record(record) => {
                self.records.insert(self.next, record);
                self.next += 1;
            }
            Write::Slot(name, Some(value)) => _ = self.slots.insert(name, value),
            Write::Slot(name, None) => _ = self.slots.remove(&name),
            Write::Forget(range) => self.records.retain(|number, _| !range.contains(number)),
            Write::SkipTo(next) => self.next = next,
        }
    }

    fn open(&self, environment: Environment) -> Room {
        Room::open(environment, Stored { next: self.next, slots: self.slots.clone() }, self).unwrap()
    }
}

impl Log for Disk {
    fn read(&self, range: Range<u64>) -> Result<Vec<(u64, Record)>, StorageError> {
        Ok(self.records.range(range).map(|(&number, record)| (number, record.clone())).collect())
    }
}

type Answers = Rc<RefCell<BTreeMap<CallId, Result<Response, Problem>>>>;

/// A call whose answer is a `T`.
struct Pending<T>(CallId, Answers, PhantomData<T>);

impl<T: TryFrom<Response, Error = Problem>> Pending<T> {
    /// The answer, if it has come.
    fn take(&self) -> Option<Result<T, Problem>> {
        self.1.borrow_mut().remove(&self.0).map(|outcome| outcome?.try_into())
    }
}

/// Stands in for the driver.
struct Rig {
    room: Room,
    disk: Disk,
    now: Time,
    last_call: CallId,
    answers: Answers,
    /// Those that have been handed out, and not run yet.
    jobs: Vec<Job>,
    /// How long each tick is said to take.
    tick_time: Duration,
    /// Of the last tick.
    load: Load,
    bytes_written: usize,
}

fn library() -> Arc<Library> {
    Library::new(|| 1_800_000_000, || {})
}

fn start(scenario: impl Into<Value>) -> RunStart {
    RunStart::new(library().origin_of(&scenario.into()).unwrap(), 1)
}

fn environment(library: Arc<Library>, now: Time) -> Environment {
    Environment {
        library,
        name: "main".into(),
        defaults: Defaults { policy: Policy::default(), history_bytes: 1 << 30 },
        reservation: BoidQuota::new(2_000_000).reservation(),
        audience: Arc::default(),
        rng: StdRng::seed_from_u64(now.0.as_nanos() as u64),
        now,
    }
}

fn policy(patch: Value) -> RoomCommand {
    RoomCommand::SetPolicy { policy: serde_json::from_value(patch).unwrap() }
}

fn batch(commands: impl IntoIterator<Item = impl Into<AnyCommand>>, at_tick: Option<u64>) -> Batch {
    Batch { commands: commands.into_iter().map(Into::into).collect(), at_tick, drag: None }
}

fn food(id: u32) -> Command {
    Command::MoveFood { id, x: 1.0, y: 1.0 }
}

fn hawk() -> Command {
    Command::spawn("predator", 1.0, 1.0)
}

impl Rig {
    /// A paused room of a built-in or a whole scenario, on seed 1.
    fn new(scenario: impl Into<Value>) -> Self {
        Self::create("CODE", RoomArgs::new(start(scenario), true))
    }

    fn create(code: &str, args: RoomArgs) -> Self {
        Self::with_library(library(), code, args)
    }

    fn with_library(library: Arc<Library>, code: &str, args: RoomArgs) -> Self {
        let now = Time::default();
        let mut rig = Self {
            room: Room::create(environment(library, now), code.into(), args).unwrap(),
            disk: Disk::default(),
            now,
            last_call: 0,
            answers: Answers::default(),
            jobs: Vec::new(),
            tick_time: Duration::ZERO,
            load: Load::Light,
            bytes_written: 0,
        };
        rig.save();
        rig
    }

    fn deliver(&mut self, Output { answers, commit, jobs }: Output) {
        let Commit { writes, answers: waiting } = commit.unwrap_or_default();
        for write in writes {
            if let Write::Slot(name, value) = &write {
                self.bytes_written += name.len() + value.as_ref().map_or(0, String::len);
            }
            self.disk.write(write);
        }
        let saved = waiting.into_iter().map(|answer| answer.settle(Ok(())));
        for (id, outcome) in answers.into_iter().chain(saved) {
            assert!(self.answers.borrow_mut().insert(id, outcome).is_none(), "call {id} has two answers");
        }
        self.jobs.extend(jobs);
    }

    fn save(&mut self) {
        let output = self.room.take_output();
        self.deliver(output);
    }

    fn run_jobs(&mut self) {
        for job in std::mem::take(&mut self.jobs) {
            if let Some(done) = job.run(&self.disk) {
                self.room.finish(done, self.now).unwrap();
            }
        }
        self.save();
    }

    /// Lets some time pass, and returns the room one turn.
    fn turn(&mut self, after: Duration) {
        self.now += after;
        let mut run_tick = |world: &mut World, load| {
            world.advance(1);
            self.load = load;
            self.tick_time
        };
        self.room.advance(&mut run_tick, self.now);
        self.save();
    }

    /// Gives the room turns and runs its jobs until the answer has come.
    fn wait<T: TryFrom<Response, Error = Problem>>(&mut self, pending: &Pending<T>) -> Result<T, Problem> {
        for _ in 0..100_000 {
            if let Some(outcome) = pending.take() {
                return outcome;
            }
            self.run_jobs();
            self.turn(Duration::ZERO);
        }
        panic!("no answer came");
    }

    fn call<T>(&mut self, actor: &Actor, request: impl Into<Request>, key: Option<&str>) -> Pending<T> {
        self.last_call += 1;
        let retry_key = key.map(|key| RetryKey { key: key.into(), request: "the same".into(), from_host: true });
        self.room
            .submit(Call { id: self.last_call, actor: actor.clone(), retry_key, request: request.into() }, self.now);
        self.save();
        Pending(self.last_call, self.answers.clone(), PhantomData)
    }

    fn ask<T: TryFrom<Response, Error = Problem>>(
        &mut self,
        actor: &Actor,
        request: impl Into<Request>,
    ) -> Result<T, Problem> {
        let pending = self.call(actor, request, None);
        self.wait(&pending)
    }

    #[track_caller]
    fn as_host<T: TryFrom<Response, Error = Problem>>(&mut self, request: impl Into<Request>) -> T {
        self.ask(&Actor::Host, request).unwrap()
    }

    fn query<T: TryFrom<Response, Error = Problem>>(&mut self, actor: &Actor, query: Query) -> Result<T, Problem> {
        self.ask::<QueryJob>(actor, Read::Query(query))?.run(&self.disk, &CancelToken::NEVER)?.try_into()
    }

    fn submit(&mut self, actor: &Actor, batch: impl Into<Batch>, key: Option<&str>) -> Pending<Applied> {
        self.call(actor, Change::Commands(batch.into()), key)
    }

    fn send(&mut self, actor: &Actor, batch: impl Into<Batch>) -> Result<Applied, Problem> {
        self.ask(actor, Change::Commands(batch.into()))
    }

    #[track_caller]
    fn host(&mut self, batch: impl Into<Batch>) -> Applied {
        self.send(&Actor::Host, batch).unwrap()
    }

    fn step(&mut self, ticks: u32) {
        self.host(RoomCommand::Step { ticks: Some(ticks) });
    }

    fn join(&mut self) -> Actor {
        Actor::Guest(Some(self.ask::<Joined>(&Actor::Guest(None), Change::Join).unwrap().token))
    }

    fn bookmark(&mut self, name: &str) -> Bookmark {
        self.as_host(Change::AddBookmark(NewBookmark { name: name.into(), ..NewBookmark::default() }))
    }

    fn start_rewind(&mut self, destination: &Destination) -> Pending<Applied> {
        self.call(&Actor::Host, Change::Rewind(destination.clone()), None)
    }

    #[track_caller]
    fn rewind(&mut self, destination: &Destination) -> Applied {
        self.as_host(Change::Rewind(destination.clone()))
    }

    fn fork(&mut self, from: &Destination, seed: Option<u64>) -> Self {
        let job: ForkJob =
            self.as_host(Read::Fork(NewFork { from: from.clone(), seed, paused: Some(true), name: None }));
        Self::with_library(self.room.state.library.clone(), "CODE", job.run(&self.disk, &CancelToken::NEVER).unwrap())
    }

    fn recording(&mut self) -> Vec<u8> {
        self.query::<Download>(&Actor::Host, Query::Recording).unwrap().bytes
    }

    fn open_recording(&mut self, file: &[u8]) {
        self.as_host::<Applied>(Change::StartRun(RunStart::from_file(file).unwrap().into(), Cause::Recording));
    }

    /// Opens the room again from what is saved, and returns the old one. The new one has yet to catch up.
    fn crash(&mut self) -> Room {
        // The time seeds the new room's random numbers.
        self.now += Duration::from_nanos(1);
        let new = self.disk.open(environment(self.room.state.library.clone(), self.now));
        let old = std::mem::replace(&mut self.room, new);
        self.jobs.clear();
        self.save();
        old
    }

    fn restart(&mut self) {
        self.crash();
        self.run_jobs();
    }

    fn hash(&self) -> u64 {
        self.room.world().hash()
    }

    fn boids(&self) -> usize {
        self.room.world().population()
    }

    fn status(&self) -> RoomStatus {
        self.room.summary(self.now).status
    }

    fn runs(&self) -> Vec<Run> {
        self.room.history.runs()
    }

    fn timeline(&self, run: Option<u32>) -> Timeline {
        self.room.history.timeline(run).unwrap()
    }

    fn scheduled(&mut self) -> Vec<Scheduled> {
        self.as_host(Read::Scheduled)
    }

    fn players(&mut self) -> Vec<Participant> {
        self.as_host::<Players>(Read::Players).players
    }

    fn charts(&mut self) -> MetricsReport {
        self.query(&Actor::Host, Query::Metrics { since: None }).unwrap()
    }

    /// The message with which a command is refused, after its code.
    #[track_caller]
    fn refusal(&mut self, actor: &Actor, batch: impl Into<Batch>) -> String {
        let problem = self.send(actor, batch).unwrap_err();
        format!("{}: {problem}", problem.code)
    }

    /// What the present run's events say was done.
    fn events(&self) -> Vec<String> {
        self.timeline(None).events.into_iter().map(|event| event.what).collect()
    }

    /// The moment before the timeline's `nth` event.
    fn before(&self, nth: usize) -> Destination {
        Destination::before(self.timeline(None).events[nth].record.unwrap())
    }
}
