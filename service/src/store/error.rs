//! What can go wrong with stored rooms, in words for the user.

use std::io;

use flockd_protocol::Problem;
use flockd_room::storage::StorageError;
use flockd_scenario::message::{Arg, ToArg};

/// Why stored data cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    /// Another flockd has the folder.
    #[error("another flockd is using it. Stop that one, or choose another folder with --data")]
    InUse,
    /// A later version wrote it.
    #[error("a newer flockd wrote it. Upgrade, or choose another folder with --data")]
    Newer,
    /// It is not as flockd left it.
    #[error("it is damaged ({0}), and was left as it is. Restore a backup, or choose another folder with --data")]
    Damaged(String),
    /// The disk has no room.
    #[error("the disk is full. Free some space, or run with --no-save")]
    Full,
    /// The system refused, as with a read-only folder.
    #[error("it cannot be written ({0}). Check its permissions, choose another with --data, or run with --no-save")]
    Unwritable(String),
    /// Someone else has appended to the room since this writer last did.
    #[error("another server has taken the room over")]
    Overtaken,
    /// NATS refused, or did not answer.
    #[error("cannot reach NATS ({0}). Check that it runs with JetStream, and the --nats flags")]
    Broker(String),
    /// JetStream is at a limit of its storage.
    #[error("the JetStream store is full. Remove a room, or raise the storage limit in NATS")]
    BrokerFull,
    /// A browser's database refused.
    #[error("this browser did not keep it ({0}). Download what you need")]
    Browser(String),
    /// Another program has had the database locked for seconds.
    #[error("another program keeps the database locked. Close that program, or end its transaction")]
    Locked,
}

impl ToArg for StoreError {
    fn to_arg(&self) -> Arg {
        Arg::Text(self.to_string())
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        StorageError::from(error).into()
    }
}

impl From<StoreError> for StorageError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Damaged(why) => Self::Damaged(why),
            other => Self::Unavailable(other.to_string()),
        }
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::Full,
            _ => Self::Unwritable(error.to_string()),
        }
    }
}

#[cfg(feature = "rusqlite")]
impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::*;
        use rusqlite::ffi;
        let Some(failure) = error.sqlite_error() else { return Self::Damaged(error.to_string()) };
        match failure.code {
            _ if failure.extended_code == ffi::SQLITE_IOERR_SHORT_READ => Self::cut_short(),
            _ if failure.extended_code == ffi::SQLITE_IOERR_SHMSIZE => Self::Full,
            DiskFull => Self::Full,
            DatabaseBusy | DatabaseLocked => Self::Locked,
            ReadOnly | CannotOpen | PermissionDenied | SystemIoFailure => Self::Unwritable(error.to_string()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

impl StoreError {
    /// The database ends too soon.
    pub fn cut_short() -> Self {
        Self::Damaged("the database is cut short".into())
    }
}
