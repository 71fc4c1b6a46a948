//! A room's writes, batched on a thread of their own so that no tick waits for the disk.

use std::ops::Range;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use flockd_sim::recording::Record;
use serde::Serialize;

use crate::lock;
use crate::store::{Store, StoreError, Write};

/// How long the writer waits before it tries a failed write again.
const RETRY: Duration = Duration::from_secs(1);

/// Told whether everything written so far is durable.
type Waiter = Box<dyn FnOnce(Result<(), StoreError>) + Send>;

/// The queue needs no bound of its own: each waiter is a request in flight, and the room stops writing while
/// [`Journal::failure`] stands.
pub struct Journal {
    next: u64,
    pending: Vec<Write>,
    queue: Sender<(Vec<Write>, Option<Waiter>)>,
    failure: Arc<Mutex<Option<StoreError>>>,
    writer: JoinHandle<()>,
}

impl Journal {
    pub fn new(store: Arc<dyn Store>, room: &str, next: u64) -> Self {
        let (queue, incoming) = mpsc::channel();
        let failure = Arc::default();
        let writer = Writer { store, room: room.into(), expected: next, failure: Arc::clone(&failure) };
        Self { next, pending: Vec::new(), queue, failure, writer: std::thread::spawn(|| writer.run(incoming)) }
    }

    /// The sequence number that the next record gets.
    pub fn next(&self) -> u64 {
        self.next
    }

    pub fn record(&mut self, record: Record) {
        self.next += 1;
        self.pending.push(Write::Record(record));
    }

    pub fn slot(&mut self, name: &str, value: &impl Serialize) {
        self.pending.push(Write::Slot(name.into(), Some(serde_json::json!(value).to_string())));
    }

    pub fn clear_slot(&mut self, name: &str) {
        self.pending.push(Write::Slot(name.into(), None));
    }

    pub fn forget(&mut self, range: Range<u64>) {
        self.pending.push(Write::Forget(range));
    }

    /// Sends off what has been written since the last commit, as one whole.
    pub fn commit(&mut self) {
        if !self.pending.is_empty() {
            _ = self.queue.send((std::mem::take(&mut self.pending), None));
        }
    }

    /// Commits, and calls `then` once all is durable, or has failed to be.
    pub fn commit_then(&mut self, then: impl FnOnce(Result<(), StoreError>) + Send + 'static) {
        _ = self.queue.send((std::mem::take(&mut self.pending), Some(Box::new(then))));
    }

    /// Why the last write failed, until a later try succeeds.
    pub fn failure(&self) -> Option<StoreError> {
        lock(&self.failure).clone()
    }

    /// Waits for what has been committed, and drops the rest.
    pub fn close(self) {
        drop(self.queue);
        _ = self.writer.join();
    }
}

struct Writer {
    store: Arc<dyn Store>,
    room: String,
    expected: u64,
    failure: Arc<Mutex<Option<StoreError>>>,
}

impl Writer {
    fn run(mut self, incoming: Receiver<(Vec<Write>, Option<Waiter>)>) {
        let mut unsaved = Vec::new();
        loop {
            let first = incoming.recv_timeout(if unsaved.is_empty() { Duration::MAX } else { RETRY });
            let closing = matches!(first, Err(RecvTimeoutError::Disconnected));
            let mut waiters = Vec::new();
            for (writes, waiter) in first.into_iter().chain(incoming.try_iter()) {
                unsaved.extend(writes);
                waiters.extend(waiter);
            }
            let outcome = self.save(&mut unsaved);
            waiters.into_iter().for_each(|waiter| waiter(outcome.clone()));
            if closing {
                return;
            }
        }
    }

    fn save(&mut self, writes: &mut Vec<Write>) -> Result<(), StoreError> {
        let outcome = if writes.is_empty() { Ok(()) } else { self.store.append(&self.room, self.expected, writes) };
        if outcome.is_ok() {
            self.expected += writes.drain(..).filter(|write| matches!(write, Write::Record(_))).count() as u64;
        }
        let before = std::mem::replace(&mut *lock(&self.failure), outcome.clone().err());
        if let (None, Err(error)) = (before, &outcome) {
            tracing::error!(room = self.room, "cannot save: {error}");
        }
        outcome
    }
}
