//! The thread that drives one room: it gives the room its requests and the time, and carries out what comes of them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::{Problem, RoomCommand};
use flockd_room::people::Actor;
use flockd_room::storage::{RetryKey, StorageError};
use flockd_room::stream::Source;
use flockd_room::{
    BoidQuota, Call, Change, Defaults, Done, Environment, Job, Load, Output, Request, Room, RoomArgs, Time,
};
use flockd_scenario::message::Message;
use flockd_sim::World;
use futures_util::FutureExt;
use tokio::sync::{oneshot, watch};

use super::mailbox::{Caller, Mailbox};
use super::writer::{Report, RoomLog, Writer};
use crate::feed::{Feed, Publisher};
use crate::library::StoredLibrary;
use crate::runtime::{LowPriority, Receiver, Sender, give_way};
use crate::stats::Stats;
use crate::store::Store;
use crate::{messages as msg, runtime};

/// The longest that waiting requests keep the room from its clock.
const TURN: Duration = Duration::from_millis(8);

/// What the rooms of one server have in common.
pub struct Services {
    pub store: Arc<dyn Store>,
    pub library: Arc<StoredLibrary>,
    /// They change when sharing starts or stops.
    pub defaults: watch::Sender<Defaults>,
    pub quota: Arc<BoidQuota>,
    pub stats: Arc<Stats>,
}

impl Services {
    fn environment(&self, name: &str, publisher: &Publisher) -> Environment {
        Environment {
            name: name.into(),
            defaults: self.defaults.borrow().clone(),
            library: self.library.worlds.clone(),
            reservation: self.quota.reservation(),
            audience: publisher.audience.clone(),
            rng: runtime::rng(),
            now: runtime::now(),
        }
    }
}

/// What a room's thread receives.
pub enum Mail {
    Call {
        actor: Actor,
        retry_key: Option<RetryKey>,
        request: Request,
        caller: Caller,
    },
    /// Has the room take a turn now.
    Wake,
    Done(Done),
    Report(Report),
    /// A job has panicked.
    Failed,
    /// Ends the room. One that is being removed need not `save`.
    Close {
        save: bool,
    },
}

pub struct Driver {
    pub name: String,
    pub room: Room,
    pub inbox: Sender<Mail>,
    messages: Receiver<Mail>,
    pub services: Arc<Services>,
    defaults: watch::Receiver<Defaults>,
    publisher: Publisher,
    writer: Writer,
    mailbox: Mailbox,
    /// For the ticks of a heavy room.
    threads: LowPriority,
    /// Whether its own thread gives way to others too.
    gives_way: bool,
}

impl Driver {
    /// A new room, of which nothing is written until it runs.
    pub fn create(name: &str, code: String, args: RoomArgs, services: Arc<Services>) -> Result<Self, Problem> {
        Self::with_room(name, 0, services, |environment, _| Room::create(environment, code, args))
    }

    /// A stored room, unless nothing of it was ever saved.
    pub fn open(name: &str, services: Arc<Services>) -> Result<Option<Self>, StorageError> {
        let stored = services.store.open(name)?;
        if stored.next == 0 {
            return Ok(None);
        }
        Self::with_room(name, stored.next, services, |environment, log| Room::open(environment, stored, log)).map(Some)
    }

    fn with_room<E>(
        name: &str,
        next_record: u64,
        services: Arc<Services>,
        make: impl FnOnce(Environment, &RoomLog) -> Result<Room, E>,
    ) -> Result<Self, E> {
        let (inbox, messages) = runtime::channel();
        let reports = inbox.clone();
        let report = move |report| _ = reports.send(Mail::Report(report));
        let mailbox = Mailbox::default();
        let writer = Writer::spawn(services.store.clone(), name, next_record, mailbox.clone(), report);
        let publisher = Publisher::default();
        let defaults = services.defaults.subscribe();
        let room = make(services.environment(name, &publisher), &writer.log)?;
        Ok(Self {
            name: name.into(),
            room,
            inbox,
            messages,
            services,
            defaults,
            publisher,
            writer,
            mailbox,
            threads: LowPriority::default(),
            gives_way: false,
        })
    }

    /// The same, for a room that matters less than the others.
    pub fn giving_way(self) -> Self {
        Self { gives_way: true, ..self }
    }

    /// Pauses the room before its first tick.
    pub fn pause(&mut self) {
        let request = Change::Commands(RoomCommand::Pause {}.into()).into();
        let id = self.mailbox.register(oneshot::channel().0);
        self.room.submit(Call { id, actor: Actor::Host, retry_key: None, request }, runtime::now());
    }

    pub fn feed(&self) -> Feed {
        self.publisher.feed()
    }

    pub fn log(&self) -> RoomLog {
        self.writer.log.clone()
    }

    /// Drives the room until it is closed. If it stops before that, `stopped` is told why, and what the room had half
    /// done is not saved.
    pub async fn run(mut self, stopped: impl FnOnce(Message)) {
        if self.gives_way {
            give_way();
        }
        let outcome = AssertUnwindSafe(self.drive()).catch_unwind().await.unwrap_or_else(|_| Err(msg::room_panicked()));
        match outcome {
            Ok(true) => _ = deliver(self.room.close(), &self.mailbox, &self.writer),
            Ok(false) => {}
            Err(why) => stopped(why),
        }
        drop(self.messages);
        self.writer.close();
    }

    /// Returns whether the room is to be saved.
    async fn drive(&mut self) -> Result<bool, Message> {
        let mut due = runtime::now();
        loop {
            self.follow_defaults();
            self.take_turn(due);
            due = self.room.next_turn(runtime::now());
            let mut next = self.messages.recv_timeout(due - runtime::now()).await.ok();
            let began = runtime::now();
            while let Some(message) = next {
                self.follow_defaults();
                let now = runtime::now();
                let was_stepping = self.room.is_stepping();
                match message {
                    Mail::Call { actor, retry_key, request, caller } => {
                        self.room.submit(Call { id: self.mailbox.register(caller), actor, retry_key, request }, now)
                    }
                    Mail::Wake => {}
                    Mail::Done(done) => self.room.finish(done, now).map_err(|problem| problem.detail)?,
                    Mail::Report(Report::Failing(failure)) => self.room.set_failure(failure),
                    Mail::Report(Report::Dropped(error)) => self.roll_back(error)?,
                    Mail::Failed => return Err(msg::room_panicked()),
                    Mail::Close { save } => return Ok(save),
                }
                // A short step is then saved in one write with the commands that came with it.
                if self.room.is_stepping() && !was_stepping {
                    self.take_turn(now)
                } else {
                    self.deliver_output()
                }
                next = (runtime::now() - began < TURN).then(|| self.messages.try_recv()).flatten();
            }
        }
    }

    fn follow_defaults(&mut self) {
        if self.defaults.has_changed().unwrap_or_default() {
            let policy = self.defaults.borrow_and_update().policy.clone();
            self.room.set_default_policy(policy);
        }
    }

    fn take_turn(&mut self, due: Time) {
        let now = runtime::now();
        let mut run_tick = |world: &mut World, load| {
            let began = runtime::now();
            match load {
                Load::Light => world.advance(1),
                Load::Heavy => self.threads.run(|| world.advance(1)),
            }
            let took = runtime::now() - began;
            self.services.stats.ticked(took, now - due);
            took
        };
        self.room.advance(&mut run_tick, now);
        self.deliver_output();
        if let Some((captions, roster)) = self.room.take_news(now) {
            self.publisher.announce(captions, roster);
        }
        if let Some(update) = self.room.take_update(now) {
            self.publisher.publish(update.status, &update.scenario, update.world.map(Source::World), update.is_paused);
        }
    }

    fn deliver_output(&mut self) {
        let jobs = deliver(self.room.take_output(), &self.mailbox, &self.writer);
        jobs.into_iter().for_each(|job| self.start(job));
    }

    fn start(&self, job: Job) {
        let log = self.log();
        let inbox = self.inbox.clone();
        let stats = self.services.stats.clone();
        runtime::spawn_job(move || {
            let began = runtime::now();
            let is_tick = job.is_tick();
            let run = || match job.is_measuring() {
                true => runtime::measuring(|| job.run(&log)).flatten(),
                false => job.run(&log),
            };
            let done = catch_unwind(AssertUnwindSafe(|| LowPriority::default().run(run)));
            if is_tick && matches!(done, Ok(Some(_))) {
                stats.ticked(runtime::now() - began, Duration::ZERO);
            }
            if let Some(message) = done.map_or(Some(Mail::Failed), |done| done.map(Mail::Done)) {
                _ = inbox.send(message);
            }
        });
    }

    /// Undoes changes that could not be saved, by opening the room again as it was.
    fn roll_back(&mut self, error: StorageError) -> Result<(), Message> {
        let open =
            |stored| Room::open(self.services.environment(&self.name, &self.publisher), stored, &self.writer.log);
        let saved = self.services.store.reread(&self.name).map_err(Into::into).and_then(open);
        let saved = saved.map_err(|_| msg::cannot_be_saved(error.to_string()))?;
        let unsaved = std::mem::replace(&mut self.room, saved);
        self.room.replace(unsaved, error);
        self.writer.resume();
        Ok(())
    }
}

/// Sends a room's answers and its commit on their ways, and returns its jobs.
fn deliver(Output { answers, commit, jobs }: Output, mailbox: &Mailbox, writer: &Writer) -> Vec<Job> {
    if let Some(commit) = commit {
        writer.save(commit);
    }
    answers.into_iter().for_each(|answer| mailbox.deliver(answer));
    jobs
}
