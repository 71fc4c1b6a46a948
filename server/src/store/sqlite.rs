//! Rooms in SQLite, on disk or in memory.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use flockd_room::storage::{Stored, Write};
use flockd_sim::recording::Record;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior, params};

use super::database;
use super::reserve::Reserve;
use flockd_service::runtime::lock;
use flockd_service::store::Store;
use flockd_service::store::StoreError;

/// Connections that only read, so that a long read holds up no write, and seldom another read.
const READERS: usize = 3;
/// Records of a removed room that one transaction deletes. A larger one would need more free disk.
const SWEEP_RECORDS: usize = 1_000;
/// How long removing a room goes on deleting its records. Each later write deletes some of the rest.
const SWEEP_TIME: Duration = Duration::from_millis(200);
/// The mutex is not fair, so other rooms would get no turn between two transactions without this pause.
const SWEEP_PAUSE: Duration = Duration::from_micros(200);

pub(crate) struct Sqlite {
    /// None in memory, where there is only the writer's connection.
    readers: Vec<Mutex<Connection>>,
    writer: Mutex<Writer>,
}

struct Writer {
    connection: Connection,
    /// Rooms that have been removed, and may still have records.
    removed: BTreeSet<String>,
    reserve: Option<Reserve>,
}

impl Sqlite {
    /// Opens a database, or unless it `must_exist` makes one.
    pub fn open(path: &Path, must_exist: bool) -> Result<Self, StoreError> {
        let reserve = Reserve(path.with_file_name("reserve"));
        let mut opened = database::open(path, must_exist);
        if matches!(opened, Err(StoreError::Full)) {
            reserve.release();
            opened = database::open(path, must_exist);
        }
        let connection = opened?;
        let readers = (0..READERS).map(|_| database::connect(path).map(Mutex::new)).collect::<Result<_, _>>()?;
        reserve.fill();
        let writer = Writer { removed: removed_rooms(&connection)?, connection, reserve: Some(reserve) };
        Ok(Self { readers, writer: writer.into() })
    }

    pub fn in_memory() -> Result<Self, StoreError> {
        let writer = Writer { connection: database::in_memory()?, removed: BTreeSet::new(), reserve: None };
        Ok(Self { readers: Vec::new(), writer: writer.into() })
    }

    /// Runs `read` on the database as it is at one moment.
    pub(super) fn reading<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let free = self.readers.iter().find_map(|reader| reader.try_lock().ok());
        Ok(match free.or_else(|| self.readers.first().map(lock)) {
            Some(mut reader) => read(&*reader.transaction()?),
            None => read(&lock(&self.writer).connection),
        }?)
    }

    /// Runs `write` on the one connection that may. Each of its statements is a transaction.
    pub(super) fn writing<T>(&self, write: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        Ok(write(&lock(&self.writer).connection)?)
    }

    /// Like [`Sqlite::writing`], for what frees space, and so must work on a full disk.
    pub(super) fn deleting<T>(&self, delete: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let mut writer = lock(&self.writer);
        let outcome = writer.delete(|writer| Ok(delete(&writer.connection)?));
        if let Some(reserve) = &writer.reserve {
            reserve.fill();
        }
        outcome
    }
}

/// The names that have records but no room. It steps from name to name, so the records' number does not matter.
fn removed_rooms(connection: &Connection) -> rusqlite::Result<BTreeSet<String>> {
    let sql = "WITH RECURSIVE named (room) AS (
            SELECT min(room) FROM records
            UNION ALL SELECT (SELECT min(room) FROM records WHERE room > named.room) FROM named WHERE room NOT NULL
        ) SELECT room FROM named WHERE room NOT NULL AND room NOT IN (SELECT name FROM rooms)";
    connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
}

pub(super) fn crc(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// A row's body with its checksum. SQLite checks its own structure, but not what the rows hold.
struct Unchecked {
    body: Vec<u8>,
    crc: i64,
}

impl Unchecked {
    fn of(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self { body: row.get_ref(1)?.as_bytes()?.into(), crc: row.get(2)? })
    }

    fn verified(self, what: std::fmt::Arguments, room: &str) -> Result<Vec<u8>, StoreError> {
        if i64::from(crc(&self.body)) == self.crc {
            return Ok(self.body);
        }
        Err(StoreError::Damaged(format!("{what} of the room `{room}` does not match its checksum")))
    }
}

fn next_of(connection: &Connection, room: &str) -> rusqlite::Result<u64> {
    let mut select = connection.prepare_cached("SELECT next FROM rooms WHERE name = ?1")?;
    Ok(select.query_row([room], |row| row.get::<_, i64>(0)).optional()?.unwrap_or(0) as u64)
}

impl Writer {
    /// A transaction that began by reading could not wait for another program's lock, and would fail at once.
    fn begin(&mut self) -> rusqlite::Result<rusqlite::Transaction<'_>> {
        self.connection.transaction_with_behavior(TransactionBehavior::Immediate)
    }

    fn append(&mut self, room: &str, expected: u64, writes: &[Write]) -> Result<(), StoreError> {
        let transaction = self.begin()?;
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

    /// Moves all of the write-ahead log into the database, and returns the log's space back.
    fn empty_log(&self) {
        // A reader may be in the way, and waiting for it would hold up every room.
        _ = self.connection.execute_batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
        _ = self.connection.busy_timeout(database::LOCK_PATIENCE);
    }

    /// Deleting is a write like any other, so on a full disk this makes space for it.
    fn delete<T>(&mut self, delete: impl Fn(&mut Self) -> Result<T, StoreError>) -> Result<T, StoreError> {
        let wants_space = |outcome: &_| matches!(outcome, Err(StoreError::Full | StoreError::Unwritable(_)));
        let mut outcome = delete(self);
        if wants_space(&outcome) {
            self.empty_log();
            if let Some(reserve) = &self.reserve {
                reserve.release();
            }
            outcome = delete(self);
        }
        outcome
    }

    /// Deletes some records of a removed room.
    fn sweep(&mut self, room: &str) -> Result<(), StoreError> {
        let sql = "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE room = ?1 LIMIT ?2)";
        if self.removed.contains(room)
            && self.delete(|it| Ok(it.connection.execute(sql, params![room, SWEEP_RECORDS as i64])?))? < SWEEP_RECORDS
        {
            self.removed.remove(room);
            self.empty_log();
            if let Some(reserve) = &self.reserve {
                reserve.fill();
            }
        }
        Ok(())
    }
}

impl Store for Sqlite {
    fn rooms(&self) -> Result<Vec<String>, StoreError> {
        self.reading(|it| {
            it.prepare("SELECT name FROM rooms ORDER BY name")?.query_map([], |row| row.get(0))?.collect()
        })
    }

    fn open(&self, room: &str) -> Result<Stored, StoreError> {
        let (next, rows) = self.reading(|connection| {
            let mut select = connection.prepare("SELECT name, body, crc FROM slots WHERE room = ?1")?;
            let rows = select.query_map([room], |row| Ok((row.get::<_, String>(0)?, Unchecked::of(row)?)))?;
            Ok((next_of(connection, room)?, rows.collect::<Result<Vec<_>, _>>()?))
        })?;
        let slots = rows.into_iter().map(|(name, row)| {
            let body = row.verified(format_args!("the value `{name}`"), room)?;
            Ok((name, String::from_utf8_lossy(&body).into_owned()))
        });
        Ok(Stored { next, slots: slots.collect::<Result<_, StoreError>>()? })
    }

    fn append(&self, room: &str, expected: u64, writes: &[Write]) -> Result<(), StoreError> {
        // A new room must not inherit records from a removed one of its name.
        while lock(&self.writer).removed.contains(room) {
            lock(&self.writer).sweep(room)?;
            sleep(SWEEP_PAUSE);
        }
        let mut writer = lock(&self.writer);
        if let Some(removed) = writer.removed.first().cloned()
            && writer.sweep(&removed) == Err(StoreError::Locked)
        {
            return Err(StoreError::Locked);
        }
        writer.append(room, expected, writes)
    }

    fn read(&self, room: &str, range: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError> {
        let sql = "SELECT seq, body, crc FROM records WHERE room = ?1 AND seq >= ?2 AND seq < ?3
            AND EXISTS (SELECT 1 FROM rooms WHERE name = ?1) ORDER BY seq";
        let rows: Vec<_> = self.reading(|connection| {
            let row = |row: &Row| Ok((row.get::<_, i64>(0)? as u64, Unchecked::of(row)?));
            connection
                .prepare_cached(sql)?
                .query_map(params![room, range.start as i64, range.end as i64], row)?
                .collect()
        })?;
        rows.into_iter()
            .map(|(seq, row)| Ok((seq, Record(row.verified(format_args!("record {seq}"), room)?))))
            .collect()
    }

    fn remove(&self, room: &str) -> Result<(), StoreError> {
        lock(&self.writer).delete(|writer| {
            let transaction = writer.begin()?;
            transaction.execute("DELETE FROM slots WHERE room = ?1", [room])?;
            transaction.execute("DELETE FROM rooms WHERE name = ?1", [room])?;
            transaction.commit()?;
            writer.removed.insert(room.into());
            Ok(())
        })?;
        // The room is gone from here on, whatever becomes of its records.
        let began = Instant::now();
        loop {
            let mut writer = lock(&self.writer);
            if writer.sweep(room).is_err() || !writer.removed.contains(room) || began.elapsed() > SWEEP_TIME {
                return Ok(());
            }
            drop(writer);
            sleep(SWEEP_PAUSE);
        }
    }

    /// After this, a copy of the database's one file is whole.
    fn close(&self) {
        lock(&self.writer).empty_log();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use tempfile::TempDir;

    use super::*;

    fn record(text: &str) -> Write {
        Write::Record(Record(text.into()))
    }

    fn on_disk() -> (TempDir, PathBuf, Sqlite) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("flockd.db");
        let store = Sqlite::open(&path, false).unwrap();
        (folder, path, store)
    }

    fn number(path: &Path, sql: &str) -> i64 {
        Connection::open(path).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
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
        lock(&store.writer).connection.pragma_update(None, "max_page_count", 20).unwrap();
        assert_eq!(store.append("a", 0, &[record("small"), record(&"x".repeat(200_000))]), Err(StoreError::Full));
        assert_eq!(store.rooms().unwrap(), [""; 0]);
    }

    #[test]
    fn format_1_is_copied_and_then_marked_so_that_its_release_refuses_it() {
        let (folder, path, store) = on_disk();
        store.append("a", 0, &[record("kept")]).unwrap();
        drop(store);
        Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 1").unwrap();
        assert_eq!(Sqlite::open(&path, true).unwrap().rooms().unwrap(), ["a"]);
        for (path, format) in [(path, 3), (folder.path().join("flockd.format-1.db"), 1)] {
            assert_eq!(number(&path, "PRAGMA user_version"), format);
            assert_eq!(number(&path, "SELECT count(*) FROM records"), 1);
        }
    }

    #[test]
    fn a_bad_checksum_names_its_row_and_room() {
        let (_folder, path, store) = on_disk();
        store.append("a", 0, &[record("good"), record("good"), Write::Slot("clock".into(), Some("1".into()))]).unwrap();
        let damage = "UPDATE records SET body = x'00' WHERE seq = 1; UPDATE slots SET body = CAST(x'ff' AS TEXT)";
        Connection::open(path).unwrap().execute_batch(damage).unwrap();
        assert!(store.read("a", 0..2).unwrap_err().to_string().contains("record 1 of the room `a`"));
        assert!(store.open("a").err().unwrap().to_string().contains("the value `clock` of the room `a`"));
    }

    #[test]
    fn a_read_under_way_holds_up_no_write_and_sees_none() {
        let (_folder, _, store) = on_disk();
        store.append("a", 0, &[record("old")]).unwrap();
        let seen = store.reading(|connection| {
            let before = next_of(connection, "a")?;
            assert!(store.writer.try_lock().is_ok());
            store.append("a", 1, &[record("new")]).unwrap();
            assert_eq!(store.read("a", 0..9).unwrap().len(), 2);
            Ok([before, next_of(connection, "a")?])
        });
        assert_eq!(seen, Ok([1, 1]));
    }

    #[test]
    fn the_start_does_not_read_a_long_history() {
        let (_folder, path, store) = on_disk();
        store.append("long", 0, &[record(&"x".repeat(20 << 20))]).unwrap();
        store.append("short", 0, &[record("kept")]).unwrap();
        drop(store);
        // Any look at the whole would come upon this hole.
        let mut bytes = fs::read(&path).unwrap();
        bytes[10 << 20..11 << 20].fill(0);
        fs::write(&path, bytes).unwrap();
        let store = Sqlite::open(&path, true).unwrap();
        assert_eq!(store.read("short", 0..1).unwrap(), [(0, Record("kept".into()))]);
        assert!(matches!(store.read("long", 0..1), Err(StoreError::Damaged(_))));
    }

    #[test]
    fn records_that_a_removal_left_behind_are_never_seen_and_go_with_later_writes() {
        let (_folder, path, store) = on_disk();
        for room in ["a", "b", "c"] {
            store.append(room, 0, &vec![record("old"); SWEEP_RECORDS + 1]).unwrap();
        }
        drop(store);
        // This is what a crash leaves just after the first step of each removal.
        Connection::open(&path).unwrap().execute_batch("DELETE FROM rooms WHERE name != 'b'").unwrap();
        let store = Sqlite::open(&path, true).unwrap();
        assert_eq!(store.read("a", 0..9).unwrap(), []);
        store.append("c", 0, &[record("new")]).unwrap();
        store.append("c", 1, &[]).unwrap();
        assert_eq!(store.read("c", 0..9).unwrap(), [(0, Record("new".into()))]);
        assert_eq!(number(&path, "SELECT count(*) FROM records"), SWEEP_RECORDS as i64 + 2);
    }
}
