//! Where rooms are kept. A room reaches its storage only through [`Store`].

mod database;
mod error;
mod folder;
mod interface;
mod notebook;
mod reserve;
mod sqlite;
mod sqlite_notebook;

pub use error::StoreError;
pub use folder::{DataFolder, write_private};
pub(crate) use interface::{Store, Stored, Write};
pub(crate) use notebook::{Notebook, Page};
pub(crate) use sqlite::Sqlite;
