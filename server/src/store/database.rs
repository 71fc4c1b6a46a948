//! Opening the database file: making it, judging whether it is whole, and bringing its format up to date.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite_migration::{M, Migrations};

use flockd_service::store::StoreError;

/// Marks the file as ours: "flkd".
const APPLICATION_ID: i32 = 0x666c_6b64;
/// A larger database is checked row by row as it is read, so that a long history does not slow the start.
const CHECKED_AT_START: u64 = 16 << 20;
/// How long a write waits for another program that has the database locked.
pub const LOCK_PATIENCE: Duration = Duration::from_secs(5);

/// The format of a data folder is the number of these that it has had. Add to them; never change one.
const MIGRATIONS: &[M] = &[
    M::up(
        "PRAGMA application_id = 1718381412;
     CREATE TABLE rooms (name TEXT PRIMARY KEY, next INTEGER NOT NULL) STRICT;
     CREATE TABLE records (room TEXT, seq INTEGER, crc INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (room, seq)) STRICT;
     CREATE TABLE slots (room TEXT, name TEXT, crc INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (room, name)) STRICT;",
    ),
    M::up("-- Format 2 has the same tables, but other values in `slots`, which a reader of format 1 must not see."),
M::up("-- Format 3 likewise."),
];

/// Opens a database, or unless it `must_exist` makes one. One that is refused is left as it is, with its log.
pub fn open(path: &Path, must_exist: bool) -> Result<Connection, StoreError> {
    if !must_exist && !path.exists() && size_of_file(&beside(path, "-wal")) == 0 {
        create(path)?;
    }
    let is_short = is_shorter_than_it_says(path)?;
    let mut connection = connect(path)?;
    // Closing would otherwise move the write-ahead log into a damaged file, and delete it.
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    let blame =
        |error| if is_short && matches!(error, StoreError::Damaged(_)) { StoreError::cut_short() } else { error };
    let format = format_of(&connection).map_err(blame)?;
    // A crash may leave the file short with the rest in the log, so only a full check can tell.
    if is_short || size_of_file(path) <= CHECKED_AT_START {
        check(&connection).map_err(blame)?;
    }
    if format < MIGRATIONS.len() {
        copy(&connection, &path.with_extension(format!("format-{format}.db")))?;
    }
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;")?;
    connection.pragma_update(None, "journal_size_limit", 16 << 20)?;
    migrate(&mut connection)?;
    Ok(connection)
}

pub fn in_memory() -> Result<Connection, StoreError> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection)?;
    Ok(connection)
}

/// One more connection to a database that has been opened.
pub fn connect(path: &Path) -> Result<Connection, StoreError> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    Ok(connection)
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn size_of_file(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

/// The file appears whole or not at all, so an empty one is never a new one.
fn create(path: &Path) -> Result<(), StoreError> {
    let draft = beside(path, ".new");
    _ = fs::remove_file(&draft);
    migrate(&mut connect(&draft)?)?;
    Ok(fs::rename(draft, path)?)
}

fn lost() -> StoreError {
    StoreError::Damaged("the database is missing or empty".into())
}

/// Looks at the header without SQLite, which takes a stub for a new database and then discards its log.
fn is_shorter_than_it_says(path: &Path) -> Result<bool, StoreError> {
    let size = size_of_file(path);
    let mut header = [0; 100];
    match size {
        0 => return Err(lost()),
        1..100 => return Err(StoreError::cut_short()),
        100.. => File::open(path)?.read_exact(&mut header)?,
    }
    let page_bytes = u16::from_be_bytes([header[16], header[17]]);
    let pages = u32::from_be_bytes([header[28], header[29], header[30], header[31]]);
    Ok(header.starts_with(b"SQLite format 3\0") && size < u64::from(pages) * u64::from(page_bytes))
}

fn format_of(connection: &Connection) -> Result<usize, StoreError> {
    let number = |pragma| connection.pragma_query_value(None, pragma, |row| row.get::<_, i32>(0));
    let format = number("user_version")? as usize;
    if number("schema_version")? == 0 {
        Err(lost())
    } else if number("application_id")? != APPLICATION_ID || format == 0 {
        Err(StoreError::Damaged("the database is not flockd's".into()))
    } else if format > MIGRATIONS.len() {
        Err(StoreError::Newer)
    } else {
        Ok(format)
    }
}

fn check(connection: &Connection) -> Result<(), StoreError> {
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(StoreError::Damaged(verdict.replace('\n', " "))) }
}

fn copy(connection: &Connection, to: &Path) -> Result<(), StoreError> {
    _ = fs::remove_file(to);
    // Half a copy would only keep a full disk full.
    connection.execute("VACUUM INTO ?1", [to.to_string_lossy()]).inspect_err(|_| _ = fs::remove_file(to))?;
    Ok(())
}

fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
    Migrations::from_slice(MIGRATIONS).to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => StoreError::Damaged(other.to_string()),
    })
}
