//! Keeping the library. Rooms read and write it in memory; this stores their changes, and reads other nodes'.
//!
//! A world is one record, whose key is a digest of its name and whose body is [`Stored`] as JSON, compressed with gzip.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use flockd_protocol::Problem;
use flockd_room::people::digest;
use flockd_room::{Library, SavedWorld};
use flockd_scenario::Scenario;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{Mutex, Notify};
use tokio_util::sync::CancellationToken;

use crate::runtime::blocking;
use crate::store::{KeyedRecord, RecordStore, StoreError};
use crate::{messages as msg, runtime};

/// The least time between two writes, so that a drag makes few.
const PACE: Duration = Duration::from_millis(250);
/// How often a failed write is tried again, and a cluster's other nodes are looked after.
const CHECK: Duration = Duration::from_secs(2);

/// A field that is added needs a default.
#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    /// In seconds since 1970.
    saved: u64,
    /// None for a world that was removed.
    scenario: Option<Value>,
}

pub struct StoredLibrary {
    pub worlds: Arc<Library>,
    store: Box<dyn RecordStore>,
    /// Whether other nodes write to the store too.
    is_shared: bool,
    changed: Arc<Notify>,
    /// It is held while the store is written or read.
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The number of the last record that was read.
    read: u64,
    /// The bodies that this node has written and not yet read back, by key.
    written: HashMap<String, Vec<u8>>,
}

impl StoredLibrary {
    pub fn new(store: Box<dyn RecordStore>, is_shared: bool) -> Arc<Self> {
        let changed = Arc::new(Notify::new());
        let notify = changed.clone();
        let worlds = Library::new(runtime::unix_time, move || notify.notify_one());
        Arc::new(Self { worlds, store, is_shared, changed, progress: Mutex::default() })
    }

    /// Stores every change made here so far, and takes in those that are stored.
    pub async fn sync(self: &Arc<Self>) -> Result<(), Problem> {
        // It runs to its end even if the caller goes away, since it takes the changes that it is to store.
        let library = self.clone();
        let failed = || Err(Problem::new(503, "stopped", msg::request_failed()));
        runtime::spawn(async move { library.write_and_read().await }).await.unwrap_or_else(failed)
    }

    async fn write_and_read(&self) -> Result<(), Problem> {
        let refusal = |error: &StoreError| Problem::new(503, "not_saved", msg::library_storage_failed(error));
        let progress = &mut *self.progress.lock().await;
        let mut outcome = Ok(());
        for (name, world) in self.worlds.take_unsaved() {
            let (key, owned) = (digest(name.as_bytes()), name.clone());
            let body = blocking(move || encode(owned, world)).await;
            match self.store.write(KeyedRecord { id: 0, key: key.clone(), body: body.clone() }, true).await {
                Ok(_) => _ = progress.written.insert(key, body),
                Err(error) => {
                    self.worlds.put_back(name, refusal(&error).detail);
                    outcome = Err(refusal(&error));
                }
            }
        }
        for (number, KeyedRecord { key, body, .. }) in
            self.store.since(progress.read).await.map_err(|it| refusal(&it))?
        {
            progress.read = number;
            if progress.written.remove(&key).is_some_and(|own| own == body) {
                continue;
            }
            match blocking(move || decode(&body)).await {
                Some((name, world)) => self.worlds.insert_stored(&name, world),
                None => tracing::error!(key, "a world of the library is damaged, and was left as it is"),
            }
        }
        outcome
    }

    /// Takes in other nodes' changes. If the store is away, what is in memory must do.
    pub async fn refresh(self: &Arc<Self>) {
        if self.is_shared {
            _ = self.sync().await;
        }
    }

    /// Stores changes as they come, until the server stops.
    pub async fn run(self: Arc<Self>, stopping: CancellationToken) {
        let mut has_failed = false;
        loop {
            tokio::select! {
                () = self.changed.notified() => {}
                () = runtime::sleep(CHECK), if has_failed || self.is_shared => {}
                () = stopping.cancelled() => return,
            }
            has_failed = self.sync().await.is_err();
            runtime::sleep(PACE).await;
        }
    }
}

fn encode(name: String, world: Option<SavedWorld>) -> Vec<u8> {
    let (saved, scenario) = world.map_or((0, None), |world| (world.saved, Some(world.scenario.to_value())));
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    let json = serde_json::to_vec(&Stored { name, saved, scenario }).expect("a scenario has only text keys");
    std::io::Write::write_all(&mut packer, &json)
        .and_then(|()| packer.finish())
        .expect("writing to memory does not fail")
}

fn decode(body: &[u8]) -> Option<(String, Option<SavedWorld>)> {
    let json = std::io::read_to_string(GzDecoder::new(body)).ok()?;
    let Stored { name, saved, scenario } = serde_json::from_str(&json).ok()?;
    let scenario = scenario.map(Scenario::from_stored).transpose().ok()?;
    Some((name, scenario.map(|scenario| SavedWorld { scenario: scenario.into(), saved })))
}
