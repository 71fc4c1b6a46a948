//! Where rooms are kept. A room reaches its storage only through [`Store`].

mod database;
mod error;
mod folder;
mod interface;
mod record_store;
mod reserve;
mod sqlite;
mod sqlite_records;
mod unsaved;

pub use error::StoreError;
pub use folder::{DataFolder, write_private};
pub(crate) use interface::Store;
pub(crate) use record_store::{Collection, KeyedRecord, RecordStore};
pub(crate) use sqlite::Sqlite;
pub(crate) use sqlite_records::SqliteRecords;
pub(crate) use unsaved::Unsaved;
