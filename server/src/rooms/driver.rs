//! The thread that drives one room: it gives the room its requests and the time, and carries out what comes of them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use flockd_protocol::Problem;
use flockd_sim::World;
use tokio::sync::watch;

use super::writer::{Report, RoomLog, Writer};
use crate::census::Census;
use crate::feed::{Feed, Publisher, Source};
use crate::room::{Defaults, Done, Founding, Job, Load, Needs, Request, Room, Setting};
use crate::stats::Stats;
use crate::store::{Store, StoreError};
use crate::threads::LowPriority;

/// The longest that waiting requests keep the room from its clock.
const TURN: Duration = Duration::from_millis(8);

/// What the rooms of one server have in common.
pub struct Services {
    pub store: Arc<dyn Store>,
    /// They change when sharing starts or stops.
    pub defaults: watch::Sender<Defaults>,
    pub census: Arc<Census>,
    pub stats: Arc<Stats>,
}

impl Services {
    fn setting(&self, name: &str, publisher: &Publisher) -> Setting {
        Setting {
            name: name.into(),
            defaults: self.defaults.borrow().clone(),
            share: self.census.share(),
            audience: publisher.audience.clone(),
            now: Instant::now(),
        }
    }
}

pub enum Message {
    Request(Needs, Request),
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
    pub inbox: Sender<Message>,
    messages: Receiver<Message>,
    services: Arc<Services>,
    defaults: watch::Receiver<Defaults>,
    publisher: Publisher,
    writer: Writer,
    /// For the ticks of a heavy room.
    threads: LowPriority,
}

impl Driver {
    /// A new room, of which nothing is written until it runs.
    pub fn create(name: &str, code: String, founding: Founding, services: Arc<Services>) -> Result<Self, Problem> {
        Self::around(name, 0, services, |setting, _| Room::create(setting, code, founding))
    }

    /// A stored room, unless nothing of it was ever saved.
    pub fn open(name: &str, services: Arc<Services>) -> Result<Option<Self>, StoreError> {
        let stored = services.store.open(name)?;
        if stored.next == 0 {
            return Ok(None);
        }
        Self::around(name, stored.next, services, |setting, log| Room::open(setting, stored, log)).map(Some)
    }

    fn around<E>(
        name: &str,
        next_record: u64,
        services: Arc<Services>,
        make: impl FnOnce(Setting, &RoomLog) -> Result<Room, E>,
    ) -> Result<Self, E> {
        let (inbox, messages) = mpsc::channel();
        let reports = inbox.clone();
        let report = move |report| _ = reports.send(Message::Report(report));
        let writer = Writer::spawn(services.store.clone(), name, next_record, report);
        let publisher = Publisher::new();
        let defaults = services.defaults.subscribe();
        let room = make(services.setting(name, &publisher), &writer.log)?;
        Ok(Self {
            name: name.into(),
            room,
            inbox,
            messages,
            services,
            defaults,
            publisher,
            writer,
            threads: LowPriority::default(),
        })
    }

    pub fn feed(&self) -> Feed {
        self.publisher.feed()
    }

    pub fn log(&self) -> RoomLog {
        self.writer.log.clone()
    }

    /// Drives the room until it is closed. If it stops before that, `stopped` is told why, and what the room had half
    /// done is not saved.
    pub fn run(mut self, stopped: impl FnOnce(String)) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.drive())).unwrap_or_else(|_| Err(panicked()));
        match outcome {
            Ok(true) => self.room.close().into_iter().for_each(|commit| self.writer.save(commit)),
            Ok(false) => {}
            Err(why) => stopped(why),
        }
        drop(self.messages);
        self.writer.close();
    }

    /// Gives whether the room is to be saved.
    fn drive(&mut self) -> Result<bool, String> {
        let mut due = Instant::now();
        loop {
            self.follow_defaults();
            self.take_turn(due);
            due = self.room.next_turn(Instant::now());
            let mut next = self.messages.recv_timeout(due.saturating_duration_since(Instant::now())).ok();
            let began = Instant::now();
            while let Some(message) = next {
                self.follow_defaults();
                let now = Instant::now();
                let was_stepping = self.room.is_stepping();
                match message {
                    Message::Request(needs, request) => self.room.submit(needs, request, now),
                    Message::Done(done) => self.room.finish(done, now).map_err(|problem| problem.detail)?,
                    Message::Report(Report::Failing(failure)) => self.room.set_failure(failure),
                    Message::Report(Report::Dropped(error)) => self.go_back(error)?,
                    Message::Failed => return Err(panicked()),
                    Message::Close { save } => return Ok(save),
                }
                // A short step is then saved in one write with the commands that came with it.
                if self.room.is_stepping() && !was_stepping {
                    self.take_turn(now)
                } else {
                    self.hand_out()
                }
                next = (began.elapsed() < TURN).then(|| self.messages.try_recv().ok()).flatten();
            }
        }
    }

    fn follow_defaults(&mut self) {
        if self.defaults.has_changed().unwrap_or_default() {
            let policy = self.defaults.borrow_and_update().policy.clone();
            self.room.set_default_policy(policy);
        }
    }

    fn take_turn(&mut self, due: Instant) {
        let now = Instant::now();
        let mut run_tick = |world: &mut World, load| {
            let began = Instant::now();
            match load {
                Load::Light => world.advance(1),
                Load::Heavy => self.threads.run(|| world.advance(1)),
            }
            let took = began.elapsed();
            self.services.stats.ticked(took, now.saturating_duration_since(due));
            took
        };
        self.room.advance(&mut run_tick, now);
        self.hand_out();
        if let Some((captions, roster)) = self.room.take_news(now) {
            self.publisher.announce(captions, roster);
        }
        if let Some(picture) = self.room.take_picture(now) {
            self.publisher.publish(
                picture.status,
                &picture.scenario,
                picture.world.map(Source::World),
                picture.is_paused,
            );
        }
    }

    fn hand_out(&mut self) {
        let (commit, jobs) = self.room.take_output();
        commit.into_iter().for_each(|commit| self.writer.save(commit));
        jobs.into_iter().for_each(|job| self.start(job));
    }

    fn start(&self, job: Job) {
        let log = self.log();
        let inbox = self.inbox.clone();
        let stats = self.services.stats.clone();
        std::thread::spawn(move || {
            let began = Instant::now();
            let is_tick = job.is_tick();
            let done = catch_unwind(AssertUnwindSafe(|| LowPriority::default().run(|| job.run(&log))));
            if is_tick && matches!(done, Ok(Some(_))) {
                stats.ticked(began.elapsed(), Duration::ZERO);
            }
            if let Some(message) = done.map_or(Some(Message::Failed), |done| done.map(Message::Done)) {
                _ = inbox.send(message);
            }
        });
    }

    /// Undoes changes that could not be saved, by opening the room again as it was.
    fn go_back(&mut self, error: StoreError) -> Result<(), String> {
        let open = |stored| Room::open(self.services.setting(&self.name, &self.publisher), stored, &self.writer.log);
        let saved = self.services.store.reread(&self.name).and_then(open);
        let saved = saved.map_err(|_| format!("It cannot be saved: {error}."))?;
        let unsaved = std::mem::replace(&mut self.room, saved);
        self.room.replace(unsaved, error);
        self.writer.resume();
        Ok(())
    }
}

fn panicked() -> String {
    "It failed inside the server. A restart brings it back as it was last saved.".into()
}
