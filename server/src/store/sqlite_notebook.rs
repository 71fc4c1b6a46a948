//! Experiments in the rooms' database. Their table is made with its first page, so a database may have none.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rusqlite::{Connection, Row, params};

use super::error::StoreError;
use super::notebook::{Notebook, Page};
use super::sqlite::{Sqlite, crc};
use crate::threads::blocking;

const TABLE: &str = "CREATE TABLE IF NOT EXISTS notebook (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, experiment INTEGER NOT NULL, key TEXT NOT NULL,
    crc INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE (experiment, key)) STRICT";

fn pages(connection: &Connection, after: u64) -> rusqlite::Result<Vec<(u64, Page)>> {
    // `Connection::table_exists` would answer from the schema as this connection last saw it.
    if !connection.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = 'notebook'")?.exists([])? {
        return Ok(Vec::new());
    }
    let read = |row: &Row| {
        let mut page = Page { experiment: row.get(1)?, key: row.get(2)?, body: row.get(4)? };
        // Its reader then finds it unreadable: a run is done again, and an experiment's design is passed over.
        if i64::from(crc(&page.body)) != row.get::<_, i64>(3)? {
            page.body.clear();
        }
        Ok((row.get::<_, i64>(0)? as u64, page))
    };
    connection
        .prepare_cached("SELECT * FROM notebook WHERE seq > ?1 ORDER BY seq")?
        .query_map([after as i64], read)?
        .collect()
}

impl Notebook for Arc<Sqlite> {
    fn since(&self, after: u64) -> BoxFuture<'_, Result<Vec<(u64, Page)>, StoreError>> {
        let database = self.clone();
        blocking(move || database.reading(|connection| pages(connection, after))).boxed()
    }

    fn write(&self, page: Page, replace: bool) -> BoxFuture<'_, Result<bool, StoreError>> {
        let database = self.clone();
        let write = move |connection: &Connection| {
            connection.execute(TABLE, [])?;
            let otherwise = if replace { "REPLACE" } else { "IGNORE" };
            let sql = format!("INSERT OR {otherwise} INTO notebook VALUES (NULL, ?1, ?2, ?3, ?4)");
            Ok(connection.execute(&sql, params![page.experiment, page.key, crc(&page.body), page.body])? > 0)
        };
        blocking(move || database.writing(write)).boxed()
    }

    fn erase(&self, experiment: u32) -> BoxFuture<'_, Result<(), StoreError>> {
        let database = self.clone();
        let erase = move |it: &Connection| it.execute("DELETE FROM notebook WHERE experiment = ?1", [experiment]);
        blocking(move || database.deleting(erase).map(drop)).boxed()
    }
}
