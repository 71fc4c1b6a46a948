//! What every place that keeps rooms can do.

use std::ops::Range;

use flockd_room::storage::{Stored, Write};
use flockd_sim::recording::Record;

use super::error::StoreError;

/// Durable rooms: for each, a numbered log of records and some named values. Every call may block.
pub trait Store: Send + Sync {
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
