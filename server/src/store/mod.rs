//! The data folder, and the SQLite database in it.

mod database;
mod folder;
mod reserve;
mod sqlite;
mod sqlite_records;

pub use folder::{DataFolder, write_private};
pub(crate) use sqlite::Sqlite;
pub(crate) use sqlite_records::SqliteRecords;
