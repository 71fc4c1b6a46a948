//! The store of rooms that are not kept.

use std::ops::Range;

use flockd_room::storage::{Stored, Write};
use flockd_sim::recording::Record;

use super::error::StoreError;
use super::interface::Store;

/// It takes every write, and holds nothing.
pub struct Unsaved;

impl Store for Unsaved {
    fn rooms(&self) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    fn open(&self, _: &str) -> Result<Stored, StoreError> {
        Ok(Stored::default())
    }

    fn append(&self, _: &str, _: u64, _: &[Write]) -> Result<(), StoreError> {
        Ok(())
    }

    fn read(&self, _: &str, _: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError> {
        Ok(Vec::new())
    }

    fn remove(&self, _: &str) -> Result<(), StoreError> {
        Ok(())
    }
}
