//! What a room has to write, and the answers that wait until that is saved.

use flockd_protocol::Problem;
use flockd_protocol::api::Applied;
use flockd_sim::recording::Record;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::receipts::{Receipts, RetryKey};
use crate::store::{StoreError, Write};

/// Where the answer to a request goes.
pub struct Reply<T> {
    pub key: Option<RetryKey>,
    send: Box<dyn FnOnce(Result<T, Problem>) + Send>,
}

impl<T> Reply<T> {
    pub fn new(key: Option<RetryKey>, send: impl FnOnce(Result<T, Problem>) + Send + 'static) -> Self {
        Self { key, send: Box::new(send) }
    }

    pub fn send(self, outcome: Result<T, Problem>) {
        (self.send)(outcome);
    }
}

/// An answer that goes out once a commit has been saved, or has failed to be.
pub struct Waiter {
    /// Whether a failure refuses the request. The room must then go back to how it was last saved.
    pub needs_saving: bool,
    pub tell: Box<dyn FnOnce(Result<(), StoreError>) + Send>,
}

/// Writes that are saved whole or not at all.
#[derive(Default)]
pub struct Commit {
    pub writes: Vec<Write>,
    pub waiters: Vec<Waiter>,
}

#[derive(Default)]
pub struct Journal {
    next: u64,
    pending: Commit,
    pub receipts: Receipts,
    /// Why the last write failed, until a later one succeeds. Meanwhile the room writes next to nothing.
    pub failure: Option<StoreError>,
}

impl Journal {
    pub fn open(next: u64, receipts: Receipts) -> Self {
        Self { next, receipts, ..Self::default() }
    }

    /// The number that the next record gets.
    pub fn next(&self) -> u64 {
        self.next
    }

    pub fn record(&mut self, record: Record) {
        self.next += 1;
        self.pending.writes.push(Write::Record(record));
    }

    /// Adds a write other than a record.
    pub fn write(&mut self, write: Write) {
        self.pending.writes.push(write);
    }

    /// All that has been written and answered since the last call.
    pub fn commit(&mut self) -> Option<Commit> {
        Some(std::mem::take(&mut self.pending)).filter(|it| !it.writes.is_empty() || !it.waiters.is_empty())
    }

    /// Whether a change could be saved now.
    pub fn check(&self) -> Result<(), Problem> {
        self.failure.clone().map_or(Ok(()), |error| Err(error.into()))
    }

    /// Gives the reply back, unless its request has been answered before and has just got that answer again.
    pub fn unless_answered<T: DeserializeOwned>(&self, reply: Reply<T>) -> Option<Reply<T>> {
        match reply.key.as_ref().map_or(Ok(None), |key| self.receipts.find(key)) {
            Ok(Some(receipt)) if !receipt.unfinished => {
                let unreadable = |error: serde_json::Error| StoreError::Damaged(error.to_string()).into();
                reply.send(T::deserialize(&receipt.answer).map_err(unreadable));
            }
            Ok(_) => return Some(reply),
            Err(problem) => reply.send(Err(problem)),
        }
        None
    }

    pub fn keep_receipt(&mut self, key: Option<&RetryKey>, answer: &impl Serialize, unfinished: bool) {
        if let Some(key) = key {
            self.pending.writes.extend(self.receipts.keep(key.clone(), json!(answer), unfinished));
        }
    }

    /// Answers a refusal at once, and a success once all that has been written is saved.
    pub fn answer<T: Serialize + Send + 'static>(&mut self, outcome: Result<T, Problem>, reply: Reply<T>) {
        let Ok(value) = outcome else { return reply.send(outcome) };
        self.keep_receipt(reply.key.as_ref(), &value, false);
        let tell = |saved: Result<(), StoreError>| reply.send(saved.map(|()| value).map_err(Problem::from));
        self.pending.waiters.push(Waiter { needs_saving: true, tell: Box::new(tell) });
    }

    /// Answers a change to the clock, which holds even if it cannot be saved: a full disk is when a host wants to pause.
    pub fn answer_saved_or_not(&mut self, mut applied: Applied, reply: Reply<Applied>) {
        self.keep_receipt(reply.key.as_ref(), &applied, false);
        let tell = move |saved: Result<(), StoreError>| {
            applied.notes.extend(saved.err().map(|error| format!("This has applied, but is not saved yet: {error}.")));
            reply.send(Ok(applied));
        };
        match self.failure.clone() {
            Some(error) => tell(Err(error)),
            None => self.pending.waiters.push(Waiter { needs_saving: false, tell: Box::new(tell) }),
        }
    }
}
