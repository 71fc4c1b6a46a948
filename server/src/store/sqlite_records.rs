//! A collection of records in the rooms' database. Its table is made with its first record, so a database may have none.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rusqlite::{Connection, Row, params};

use super::sqlite::{Sqlite, crc};
use flockd_service::runtime::blocking;
use flockd_service::store::StoreError;
use flockd_service::store::{Collection, KeyedRecord, RecordStore};

pub(crate) struct SqliteRecords {
    database: Arc<Sqlite>,
    /// The stored names of its table, and of the column of ids.
    table: &'static str,
    id: &'static str,
}

impl SqliteRecords {
    pub fn new(database: Arc<Sqlite>, collection: Collection) -> Box<Self> {
        let (table, id) = match collection {
            Collection::Experiments => ("notebook", "experiment"),
            Collection::Library => ("library", "id"),
        };
        Box::new(Self { database, table, id })
    }
}

fn records(connection: &Connection, table: &str, after: u64) -> rusqlite::Result<Vec<(u64, KeyedRecord)>> {
    // `Connection::table_exists` would answer from the schema as this connection last saw it.
    if !connection.prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = ?1")?.exists([table])? {
        return Ok(Vec::new());
    }
    let read = |row: &Row| {
        let mut record = KeyedRecord { id: row.get(1)?, key: row.get(2)?, body: row.get(4)? };
        // Its reader then finds it unreadable: a run is done again, and a design or a world is passed over.
        if i64::from(crc(&record.body)) != row.get::<_, i64>(3)? {
            record.body.clear();
        }
        Ok((row.get::<_, i64>(0)? as u64, record))
    };
    let sql = format!("SELECT * FROM {table} WHERE seq > ?1 ORDER BY seq");
    connection.prepare_cached(&sql)?.query_map([after as i64], read)?.collect()
}

impl RecordStore for SqliteRecords {
    fn since(&self, after: u64) -> BoxFuture<'_, Result<Vec<(u64, KeyedRecord)>, StoreError>> {
        let (database, table) = (self.database.clone(), self.table);
        blocking(move || database.reading(|connection| records(connection, table, after))).boxed()
    }

    fn write(&self, record: KeyedRecord, replace: bool) -> BoxFuture<'_, Result<bool, StoreError>> {
        let (database, table, id) = (self.database.clone(), self.table, self.id);
        let write = move |connection: &Connection| {
            let create = format!(
                "CREATE TABLE IF NOT EXISTS {table} (
                 seq INTEGER PRIMARY KEY AUTOINCREMENT, {id} INTEGER NOT NULL, key TEXT NOT NULL,
                 crc INTEGER NOT NULL, body BLOB NOT NULL, UNIQUE ({id}, key)) STRICT"
            );
            connection.execute(&create, [])?;
            let otherwise = if replace { "REPLACE" } else { "IGNORE" };
            let sql = format!("INSERT OR {otherwise} INTO {table} VALUES (NULL, ?1, ?2, ?3, ?4)");
            Ok(connection.execute(&sql, params![record.id, record.key, crc(&record.body), record.body])? > 0)
        };
        blocking(move || database.writing(write)).boxed()
    }

    fn erase(&self, id: u32) -> BoxFuture<'_, Result<(), StoreError>> {
        let (database, sql) = (self.database.clone(), format!("DELETE FROM {} WHERE {} = ?1", self.table, self.id));
        blocking(move || database.deleting(|connection: &Connection| connection.execute(&sql, [id])).map(drop)).boxed()
    }
}
