//! What a room has to write, and the answers that wait until that is saved.

use flockd_protocol::Problem;
use flockd_sim::recording::Record;
use serde::Serialize;
use serde_json::{Value, json};

use super::Write;
use super::receipts::{Receipts, RetryKey};
use crate::storage::StorageError;
use crate::{Answer, CallId, Response, messages as msg};

/// Where the answer to a call goes.
pub struct ReplyTo {
    pub id: CallId,
    pub key: Option<RetryKey>,
}

/// An answer that goes out once a commit has been stored, or has failed to be.
pub struct PendingAnswer {
    id: CallId,
    response: Response,
    /// Whether a failure refuses the call. The room must then go back to how it was last stored.
    pub needs_saving: bool,
}

impl PendingAnswer {
    /// The answer, given how the commit went.
    pub fn settle(mut self, saved: Result<(), StorageError>) -> Answer {
        let Err(error) = saved else { return (self.id, Ok(self.response)) };
        let applied = match &mut self.response {
            Response::Applied(applied) if !self.needs_saving => &mut **applied,
            Response::Step(step) if !self.needs_saving => &mut step.applied,
            _ => return (self.id, Err(error.into())),
        };
        *applied = std::mem::take(applied).with_notes([msg::applied_but_unsaved(error.to_string())]);
        (self.id, Ok(self.response))
    }
}

/// Writes that are stored whole or not at all.
#[derive(Default)]
pub struct Commit {
    pub writes: Vec<Write>,
    pub answers: Vec<PendingAnswer>,
}

#[derive(Default)]
pub struct Journal {
    next: u64,
    pending: Commit,
    /// Those that wait for no commit.
    pub answers: Vec<Answer>,
    pub receipts: Receipts,
    /// Why the last write failed, until a later one succeeds. Meanwhile the room writes next to nothing.
    pub failure: Option<StorageError>,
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
        Some(std::mem::take(&mut self.pending)).filter(|it| !it.writes.is_empty() || !it.answers.is_empty())
    }

    /// Whether a change could be saved now.
    pub fn check(&self) -> Result<(), Problem> {
        self.failure.clone().map_or(Ok(()), |error| Err(error.into()))
    }

    /// The answer that an earlier call with the same key has had.
    pub fn finished_receipt(&self, reply: &ReplyTo) -> Result<Option<&Value>, Problem> {
        let receipt = reply.key.as_ref().map_or(Ok(None), |key| self.receipts.find(key))?;
        Ok(receipt.filter(|receipt| !receipt.unfinished).map(|receipt| &receipt.answer))
    }

    pub fn keep_receipt(&mut self, key: Option<&RetryKey>, answer: &impl Serialize, unfinished: bool) {
        if let Some(key) = key {
            self.pending.writes.extend(self.receipts.keep(key.clone(), json!(answer), unfinished));
        }
    }

    pub fn refuse(&mut self, reply: ReplyTo, problem: Problem) {
        self.answers.push((reply.id, Err(problem)));
    }

    /// Answers a refusal at once, and a success once all that has been written is stored.
    pub fn reply_when_saved(&mut self, reply: ReplyTo, outcome: Result<Response, Problem>) {
        match outcome {
            Ok(response) => {
                self.keep_receipt(reply.key.as_ref(), &response, false);
                self.pending.answers.push(PendingAnswer { id: reply.id, response, needs_saving: true });
            }
            Err(problem) => self.refuse(reply, problem),
        }
    }

    /// Answers a change to the clock, which holds even if it cannot be stored: a full disk is when a host wants to pause.
    pub fn reply_saved_or_not(&mut self, reply: ReplyTo, response: Response) {
        self.keep_receipt(reply.key.as_ref(), &response, false);
        let answer = PendingAnswer { id: reply.id, response, needs_saving: false };
        match self.failure.clone() {
            Some(error) => self.answers.push(answer.settle(Err(error))),
            None => self.pending.answers.push(answer),
        }
    }
}
