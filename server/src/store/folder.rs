//! The data folder: a lock, the database and the host's key.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::sqlite::Sqlite;
use crate::access::Key;
use flockd_service::store::StoreError;

const DATABASE: &str = "flockd.db";
const KEY: &str = "host.key";

/// A data folder that this process alone is using.
pub struct DataFolder {
    path: PathBuf,
    pub(crate) database: Sqlite,
    /// The system lets go of it when the process ends, however that happens.
    pub(crate) lock: File,
}

impl DataFolder {
    /// Opens the folder, or makes it. One that is damaged or newer is refused and left as it is.
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        fs::create_dir_all(path)?;
        // The superuser could write there all the same, although its owner has made it read-only.
        let read_only = |path: &Path| fs::metadata(path).is_ok_and(|it| it.permissions().readonly());
        if cfg!(unix) && read_only(path) || read_only(&path.join(DATABASE)) {
            return Err(StoreError::Unwritable("it is read-only".into()));
        }
        // Windows cannot lock a file that is open only for appending.
        let lock = File::options().create(true).write(true).truncate(false).open(path.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        // The key is written after the database, so a key alone means that the database was lost.
        Ok(Self { path: path.into(), database: Sqlite::open(&path.join(DATABASE), path.join(KEY).exists())?, lock })
    }

    /// The folder's own host key, made on first use.
    pub fn key(&self) -> Result<Key, StoreError> {
        let path = self.path.join(KEY);
        if !path.exists() {
            write_private(&path, Key::random().reveal())?;
        }
        Key::new(fs::read_to_string(path)?.trim()).map_err(|why| StoreError::Damaged(format!("in {KEY}, {why}")))
    }
}

/// Writes a file that only its owner can read. It appears whole or not at all.
pub fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension("new");
    _ = fs::remove_file(&draft);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(&draft)?;
    writeln!(file, "{text}")?;
    file.sync_all()?;
    fs::rename(draft, path)
}
