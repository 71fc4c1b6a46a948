//! Where rooms are kept. A room reaches its storage only through [`Store`].

mod folder;
mod sqlite;

use std::collections::BTreeMap;
use std::ops::Range;

use flockd_protocol::Problem;
use flockd_sim::recording::Record;

pub use folder::{DataFolder, write_private};
pub(crate) use sqlite::Sqlite;

/// Why stored data cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Another flockd has the folder.
    #[error("another flockd is using it. Stop that one, or choose another folder with --data")]
    InUse,
    /// A later version wrote it.
    #[error("a newer flockd wrote it. Upgrade, or choose another folder with --data")]
    Newer,
    /// It is not as flockd left it.
    #[error("it is damaged ({0}), and was left as it is. Restore a backup, or choose another folder with --data")]
    Damaged(String),
    /// The disk has no room.
    #[error("the disk is full. Free some space, or run with --no-save")]
    Full,
    /// The system refused, as with a read-only folder.
    #[error("it cannot be written ({0}). Check its permissions, choose another with --data, or run with --no-save")]
    Unwritable(String),
    /// Someone else has appended to the room since this writer last did.
    #[error("another server has taken the room over")]
    Overtaken,
    /// NATS refused, or did not answer.
    #[error("NATS is not to be had ({0}). Check that it runs with JetStream, and the --nats flags")]
    Broker(String),
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Problem::new(503, "not_saved", format!("The room's storage has failed: {error}."))
    }
}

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

    /// Makes all of `writes` durable or none, provided that the room's next sequence number is still `expected`.
    fn append(&self, room: &str, expected: u64, writes: &[Write]) -> Result<(), StoreError>;

    /// The records in `range` that have not been forgotten, with their numbers.
    fn read(&self, room: &str, range: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError>;

    fn remove(&self, room: &str) -> Result<(), StoreError>;

    /// Tidies up once the last write is done.
    fn close(&self) {}
}
