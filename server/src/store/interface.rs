//! What every place that keeps rooms can do.

use std::collections::BTreeMap;
use std::ops::Range;

use flockd_sim::recording::Record;

use super::error::StoreError;

/// One change to what is kept of a room.
#[derive(Clone, Debug)]
pub(crate) enum Write {
    /// Adds a record under the next sequence number.
    Record(Record),
    /// Replaces a named JSON value, or removes it.
    Slot(String, Option<String>),
    /// Removes the records with these sequence numbers.
    Forget(Range<u64>),
    /// Sets the next sequence number, for copying a log that has gaps.
    SkipTo(u64),
}

/// A room as it was left, but for its records.
#[derive(Default)]
pub(crate) struct Stored {
    /// The sequence number that the next record gets.
    pub next: u64,
    pub slots: BTreeMap<String, String>,
}

/// Durable rooms: for each, a numbered log of records and some named values. Every call may block.
pub(crate) trait Store: Send + Sync {
    fn rooms(&self) -> Result<Vec<String>, StoreError>;

    fn open(&self, room: &str) -> Result<Stored, StoreError>;

    /// What is stored of a room that this server has open.
    fn reread(&self, room: &str) -> Result<Stored, StoreError> {
        self.open(room)
    }

    /// Makes all of `writes` durable or none, provided that the room's next sequence number is still `expected`.
    fn append(&self, room: &str, expected: u64, writes: &[Write]) -> Result<(), StoreError>;

    /// The records in `range` that have not been forgotten, with their numbers.
    fn read(&self, room: &str, range: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError>;

    fn remove(&self, room: &str) -> Result<(), StoreError>;

    /// Tidies up once the last write is done.
    fn close(&self) {}
}
