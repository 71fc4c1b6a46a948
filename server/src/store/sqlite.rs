//! Rooms in SQLite, on disk or in memory.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use flockd_sim::recording::Record;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};
use rusqlite_migration::{M, Migrations};

use super::{Store, StoreError, Stored, Write};
use crate::lock;

/// Marks the file as ours: "flkd".
const APPLICATION_ID: i32 = 0x666c_6b64;

/// The format of a data folder is the number of these that it has had. Add to them; never change one.
const MIGRATIONS: &[M] = &[M::up(
    "PRAGMA application_id = 1718381412;
     CREATE TABLE rooms (name TEXT PRIMARY KEY, next INTEGER NOT NULL) STRICT;
     CREATE TABLE records (room TEXT, seq INTEGER, crc INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (room, seq)) STRICT;
     CREATE TABLE slots (room TEXT, name TEXT, crc INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (room, name)) STRICT;",
)];

pub(crate) struct Sqlite(Mutex<Connection>);

impl Sqlite {
    /// Opens a database, or unless it `must_exist` makes one.
    pub fn open(path: &Path, must_exist: bool) -> Result<Self, StoreError> {
        Self::open_with(path, must_exist, MIGRATIONS)
    }

    fn open_with(path: &Path, must_exist: bool, migrations: &[M]) -> Result<Self, StoreError> {
        let lost = || StoreError::Damaged("the database is missing or empty".into());
        // Opening an empty file would discard its write-ahead log, which may be all that is left.
        if must_exist && !path.metadata().is_ok_and(|file| file.len() > 0) {
            return Err(lost());
        }
        let connection = Connection::open(path)?;
        let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
        let (format, tables) = (number("user_version")? as usize, number("schema_version")?);
        if tables == 0 && must_exist {
            return Err(lost());
        }
        if tables > 0 && (number("application_id")? != APPLICATION_ID || format == 0) {
            return Err(StoreError::Damaged("the database is not flockd's".into()));
        }
        if format > migrations.len() {
            return Err(StoreError::Newer);
        }
        let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(StoreError::Damaged(verdict.replace('\n', " ")));
        }
        let backup = path.with_extension(format!("format-{format}.db"));
        if (1..migrations.len()).contains(&format) {
            _ = std::fs::remove_file(&backup);
            connection.execute("VACUUM INTO ?1", [backup.to_string_lossy()])?;
        }
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
        connection.pragma_update(None, "journal_size_limit", 16 << 20)?;
        Self::migrated(connection, migrations)
    }

    pub fn in_memory() -> Result<Self, StoreError> {
        Self::migrated(Connection::open_in_memory()?, MIGRATIONS)
    }

    fn migrated(mut connection: Connection, migrations: &[M]) -> Result<Self, StoreError> {
        Migrations::from_slice(migrations).to_latest(&mut connection).map_err(|error| match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
            other => StoreError::Damaged(other.to_string()),
        })?;
        Ok(Self(Mutex::new(connection)))
    }
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// SQLite checks its own structure, but not what the rows hold.
fn verified<T: AsRef<[u8]>>(body: T, expected: u32) -> Result<T, StoreError> {
    if crc(body.as_ref()) == expected { Ok(body) } else { Err(StoreError::Damaged("a checksum does not match".into())) }
}

fn next_of(connection: &Connection, room: &str) -> rusqlite::Result<u64> {
    let mut select = connection.prepare_cached("SELECT next FROM rooms WHERE name = ?1")?;
    Ok(select.query_row([room], |row| row.get::<_, i64>(0)).optional()?.unwrap_or(0) as u64)
}

impl Store for Sqlite {
    fn rooms(&self) -> Result<Vec<String>, StoreError> {
        let connection = lock(&self.0);
        let mut select = connection.prepare("SELECT name FROM rooms ORDER BY name")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn open(&self, room: &str) -> Result<Stored, StoreError> {
        let connection = lock(&self.0);
        let mut select = connection.prepare("SELECT name, body, crc FROM slots WHERE room = ?1")?;
        let slots = select.query_and_then([room], |row| Ok((row.get(0)?, verified(row.get(1)?, row.get(2)?)?)))?;
        Ok(Stored { slots: slots.collect::<Result<_, StoreError>>()?, next: next_of(&connection, room)? })
    }

    fn append(&self, room: &str, expected: u64, writes: &[Write]) -> Result<(), StoreError> {
        let mut connection = lock(&self.0);
        let transaction = connection.transaction()?;
        if next_of(&transaction, room)? != expected {
            return Err(StoreError::Overtaken);
        }
        let run = |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
        let mut next = expected as i64;
        for write in writes {
            match write {
                Write::Record(Record(body)) => {
                    next += 1;
                    run("INSERT INTO records VALUES (?1, ?2, ?3, ?4)", params![room, next - 1, crc(body), body])
                }
                Write::Slot(name, Some(body)) => {
                    run("REPLACE INTO slots VALUES (?1, ?2, ?3, ?4)", params![room, name, crc(body.as_bytes()), body])
                }
                Write::SkipTo(seq) => {
                    next = *seq as i64;
                    continue;
                }
                Write::Slot(name, None) => run("DELETE FROM slots WHERE room = ?1 AND name = ?2", params![room, name]),
                Write::Forget(range) => run(
                    "DELETE FROM records WHERE room = ?1 AND seq >= ?2 AND seq < ?3",
                    params![room, range.start as i64, range.end as i64],
                ),
            }?;
        }
        run("REPLACE INTO rooms VALUES (?1, ?2)", params![room, next])?;
        Ok(transaction.commit()?)
    }

    fn read(&self, room: &str, range: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError> {
        let connection = lock(&self.0);
        let sql = "SELECT seq, body, crc FROM records WHERE room = ?1 AND seq >= ?2 AND seq < ?3 ORDER BY seq";
        let mut select = connection.prepare_cached(sql)?;
        let rows = select.query_and_then(params![room, range.start as i64, range.end as i64], |row| {
            Ok((row.get::<_, i64>(0)? as u64, Record(verified(row.get(1)?, row.get(2)?)?)))
        });
        rows?.collect()
    }

    fn remove(&self, room: &str) -> Result<(), StoreError> {
        let mut connection = lock(&self.0);
        let transaction = connection.transaction()?;
        for rows in ["records WHERE room", "slots WHERE room", "rooms WHERE name"] {
            transaction.execute(&format!("DELETE FROM {rows} = ?1"), [room])?;
        }
        Ok(transaction.commit()?)
    }

    /// Moves all of the write-ahead log into the database, so that a copy of that one file is whole.
    fn close(&self) {
        _ = lock(&self.0).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use ErrorCode::*;
        match error.sqlite_error_code() {
            Some(DiskFull) => Self::Full,
            Some(DatabaseBusy | DatabaseLocked) => Self::InUse,
            Some(ReadOnly | CannotOpen | PermissionDenied | SystemIoFailure) => Self::Unwritable(error.to_string()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(text: &str) -> Write {
        Write::Record(Record(text.into()))
    }

    #[test]
    fn a_writer_that_has_been_overtaken_changes_nothing() {
        let store = Sqlite::in_memory().unwrap();
        store.append("a", 0, &[record("first")]).unwrap();
        let late = [Write::Slot("x".into(), Some("1".into())), record("late")];
        assert_eq!(store.append("a", 0, &late), Err(StoreError::Overtaken));
        assert_eq!(store.read("a", 0..9).unwrap(), [(0, Record("first".into()))]);
        assert!(store.open("a").unwrap().slots.is_empty());
    }

    #[test]
    fn a_full_disk_is_named_and_keeps_no_part_of_the_write() {
        let store = Sqlite::in_memory().unwrap();
        lock(&store.0).pragma_update(None, "max_page_count", 20).unwrap();
        assert_eq!(store.append("a", 0, &[record("small"), record(&"x".repeat(200_000))]), Err(StoreError::Full));
        assert_eq!(store.rooms().unwrap(), [""; 0]);
    }

    #[test]
    fn the_data_is_copied_before_a_migration() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("flockd.db");
        Sqlite::open(&path, false).unwrap().append("a", 0, &[record("kept")]).unwrap();
        let later = [MIGRATIONS, &[M::up("DELETE FROM records")]].concat();
        assert!(Sqlite::open_with(&path, true, &later).unwrap().read("a", 0..1).unwrap().is_empty());
        let copy = Sqlite::open(&folder.path().join("flockd.format-1.db"), true).unwrap();
        assert_eq!(copy.read("a", 0..1).unwrap(), [(0, Record("kept".into()))]);
        assert_eq!(Sqlite::open(&path, false).err(), Some(StoreError::Newer));
    }
}
