//! Where experiments and the library are kept: records in the order in which they were written.

use futures_util::future::BoxFuture;

use super::error::StoreError;

/// One fact, such as an experiment's design, a vote, a run's rows or a world of the library.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyedRecord {
    /// What it belongs to, such as an experiment.
    pub id: u32,
    /// Letters, digits and `-`. An id has one record of each key.
    pub key: String,
    pub body: Vec<u8>,
}

/// What one store holds.
#[derive(Clone, Copy)]
pub enum Collection {
    Experiments,
    Library,
}

/// Every server that shares a store reads the same records in the same order, and so comes to the same state.
pub trait RecordStore: Send + Sync {
    /// The records after the one with this number, with their numbers. Those begin at 1, and are never used again.
    fn since(&self, after: u64) -> BoxFuture<'_, Result<Vec<(u64, KeyedRecord)>, StoreError>>;

    /// Makes a record durable, and tells whether it did. Only with `replace` does it take the place of one of its key.
    fn write(&self, record: KeyedRecord, replace: bool) -> BoxFuture<'_, Result<bool, StoreError>>;

    /// Removes the records of an id. This works in a full store too.
    fn erase(&self, id: u32) -> BoxFuture<'_, Result<(), StoreError>>;
}
