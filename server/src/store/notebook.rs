//! Where experiments are kept: pages in the order in which they were written.

use futures_util::future::BoxFuture;

use super::error::StoreError;

/// One fact about an experiment, such as its design, a vote or a run's rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Page {
    pub experiment: u32,
    /// Letters, digits and `-`. An experiment has one page of each key.
    pub key: String,
    pub body: Vec<u8>,
}

/// Every server that shares a notebook reads the same pages in the same order, and so comes to the same experiments.
pub(crate) trait Notebook: Send + Sync {
    /// The pages after the one with this number, with their numbers. Those begin at 1, and are never used again.
    fn since(&self, after: u64) -> BoxFuture<'_, Result<Vec<(u64, Page)>, StoreError>>;

    /// Makes a page durable, and tells whether it did. Only with `replace` does it take the place of one of its key.
    fn write(&self, page: Page, replace: bool) -> BoxFuture<'_, Result<bool, StoreError>>;

    /// Removes an experiment's pages. This works in a full store too.
    fn erase(&self, experiment: u32) -> BoxFuture<'_, Result<(), StoreError>>;
}
