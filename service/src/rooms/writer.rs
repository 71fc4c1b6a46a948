//! A room's writes, saved on a thread of their own so that no tick waits for the disk.

use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flockd_room::Log;
use flockd_room::storage::{Commit, PendingAnswer, StorageError, Write};
use flockd_sim::recording::Record;

use super::mailbox::Mailbox;
use crate::runtime::{self, lock};
use crate::store::Store;

/// How long it waits before it tries a failed write again.
const RETRY: Duration = Duration::from_secs(1);

/// What the room is told.
pub enum Report {
    /// Writes fail for this reason and will be tried again, or with none they succeed again.
    Failing(Option<StorageError>),
    /// A request was refused since its change could not be saved, and all that was unsaved has been dropped. So is
    /// every later commit, until the room has gone back to how it was saved and calls [`Writer::resume`].
    Dropped(StorageError),
}

/// The queue needs no bound of its own: each pending answer is a request in flight, and a room whose writes fail stops writing.
enum Order {
    Commit(Commit),
    Resume,
}

/// A room's records, for any thread to read.
#[derive(Clone)]
pub struct RoomLog {
    store: Arc<dyn Store>,
    room: String,
    /// None once the room is closed.
    saver: Arc<Mutex<Option<Saver>>>,
}

pub struct Writer {
    pub log: RoomLog,
    orders: mpsc::Sender<Order>,
    /// Tells the thread of an order.
    wake: runtime::Sender<()>,
}

impl Log for RoomLog {
    fn read(&self, range: Range<u64>) -> Result<Vec<(u64, Record)>, StorageError> {
        let unsaved = lock(&self.saver).as_mut().map_or_else(Vec::new, |saver| {
            saver.carry_out_orders();
            let wanted = (saver.next..).zip(saver.records()).filter(|(number, _)| range.contains(number));
            wanted.map(|(number, record)| (number, record.clone())).collect()
        });
        let mut records = self.store.read(&self.room, range.start..unsaved.first().map_or(range.end, |it| it.0))?;
        records.extend(unsaved);
        Ok(records)
    }
}

impl Writer {
    /// `next` is the number of the room's next record.
    pub fn spawn(
        store: Arc<dyn Store>,
        room: &str,
        next: u64,
        mailbox: Mailbox,
        report: impl Fn(Report) + Send + 'static,
    ) -> Self {
        let (orders, incoming) = mpsc::channel();
        let saver = Arc::new(Mutex::new(Some(Saver {
            store: store.clone(),
            room: room.into(),
            next,
            incoming,
            unsaved: Vec::new(),
            health: Health::Healthy,
            mailbox,
            report: Box::new(report),
        })));
        let log = RoomLog { store, room: room.into(), saver: saver.clone() };
        let (wake, mut wakes) = runtime::channel();
        runtime::spawn_thread(async move {
            while wakes.recv_timeout(RETRY).await != Err(RecvTimeoutError::Disconnected) {
                while wakes.try_recv().is_some() {}
                if let Some(saver) = &mut *lock(&saver) {
                    saver.carry_out_orders();
                }
            }
        });
        Self { log, orders, wake }
    }

    pub fn save(&self, commit: Commit) {
        self.send(Order::Commit(commit));
    }

    pub fn resume(&self) {
        self.send(Order::Resume);
    }

    fn send(&self, order: Order) {
        _ = self.orders.send(order);
        _ = self.wake.send(());
    }

    /// Returns once all has been saved, or has failed to be.
    pub fn close(self) {
        if let Some(mut saver) = lock(&self.log.saver).take() {
            saver.carry_out_orders();
        }
    }
}

enum Health {
    Healthy,
    Failing,
    Dropping(StorageError),
}

struct Saver {
    store: Arc<dyn Store>,
    room: String,
    /// The number of the first record that is not in the store.
    next: u64,
    incoming: mpsc::Receiver<Order>,
    unsaved: Vec<Write>,
    health: Health,
    mailbox: Mailbox,
    report: Box<dyn Fn(Report) + Send>,
}

impl Saver {
    /// Commits that came during the last write share the next one. With none, it tries a failed write again.
    fn carry_out_orders(&mut self) {
        let mut answers = Vec::new();
        while let Ok(order) = self.incoming.try_recv() {
            match order {
                Order::Commit(commit) => {
                    self.unsaved.extend(commit.writes);
                    answers.extend(commit.answers);
                }
                Order::Resume => {
                    self.save(std::mem::take(&mut answers));
                    self.health = Health::Failing;
                }
            }
        }
        self.save(answers);
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        self.unsaved.iter().filter_map(|write| if let Write::Record(record) = write { Some(record) } else { None })
    }

    /// The room hears of a failure before the callers do, so a request that follows a refusal finds nothing changed.
    fn save(&mut self, answers: Vec<PendingAnswer>) {
        let outcome = match &self.health {
            Health::Dropping(error) => Err(error.clone()),
            _ if self.unsaved.is_empty() => Ok(()),
            _ => self.attempt(answers.iter().any(|answer| answer.needs_saving)),
        };
        if !matches!(self.health, Health::Failing) {
            self.unsaved.clear();
        }
        answers.into_iter().for_each(|answer| self.mailbox.deliver(answer.settle(outcome.clone())));
    }

    fn attempt(&mut self, is_awaited: bool) -> Result<(), StorageError> {
        let outcome = self.store.append(&self.room, self.next, &self.unsaved).map_err(StorageError::from);
        let was_healthy = matches!(self.health, Health::Healthy);
        let Err(error) = outcome.clone() else {
            self.next += self.records().count() as u64;
            self.health = Health::Healthy;
            if !was_healthy {
                (self.report)(Report::Failing(None));
            }
            return outcome;
        };
        if was_healthy {
            tracing::error!(room = self.room, "cannot save: {error}");
        }
        self.health = if is_awaited { Health::Dropping(error.clone()) } else { Health::Failing };
        (self.report)(if is_awaited { Report::Dropped(error) } else { Report::Failing(Some(error)) });
        outcome
    }
}
