//! What a place that keeps rooms, experiments and the library must do.

mod error;
mod interface;
mod record_store;
mod unsaved;

pub use error::StoreError;
pub use interface::Store;
pub use record_store::{Collection, KeyedRecord, RecordStore};
pub use unsaved::Unsaved;
