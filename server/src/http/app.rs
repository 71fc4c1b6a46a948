//! What every handler can reach.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::{Address, Applied, RoomSummary};
use flockd_room::RoomArgs;
use flockd_sim::CancelToken;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::assets::Assets;
use crate::access::{Gate, Key, WebAddress};
use crate::experiments::Lab;
use crate::library::StoredLibrary;
use crate::limits::connection_capacity;
use crate::rooms::Rooms;
use crate::sharing::{Sharing, default_policy};
use crate::stats::Stats;
use crate::threads::blocking;
use crate::{addresses, messages as msg};

/// Connections beyond the viewers' own, for pages that are loading and for REST.
const SPARE_CONNECTIONS: usize = 4_000;

pub type App = Arc<Shared>;

/// How the routes are set up.
pub struct Settings {
    pub key: Key,
    pub public_url: Option<WebAddress>,
    /// Whether the host may start and stop sharing, and quit.
    pub is_switchable: bool,
    pub allow_origins: Vec<String>,
    pub max_viewers: usize,
    pub port: u16,
    /// Whether rooms outlast the server.
    pub saved: bool,
}

pub struct Shared {
    pub settings: Settings,
    pub rooms: Arc<Rooms>,
    pub lab: Arc<Lab>,
    pub max_connections: usize,
    pub sharing: Sharing,
    /// The host has asked the server to stop.
    pub quitting: CancellationToken,
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
    pub(super) max_viewers: usize,
    pub(super) gate: Gate,
    pub(super) assets: Assets,
    pub(super) permits: Permits,
}

/// Permits for work off the rooms' threads, so that readers cannot take every core. The host's reads have their room's.
pub(super) struct Permits {
    /// Guests' reads of small worlds, and of large ones.
    pub small: Arc<Semaphore>,
    pub large: Arc<Semaphore>,
    /// Making new rooms and runs.
    pub making: Arc<Semaphore>,
}

pub(super) type Permit = Option<OwnedSemaphorePermit>;

pub(super) async fn acquire(permits: &Arc<Semaphore>) -> Permit {
    permits.clone().acquire_owned().await.ok()
}

/// Cancels work whose request has gone away.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Shared {
    pub fn new(settings: Settings, sharing: Sharing, rooms: Arc<Rooms>, lab: Lab, tasks: TaskTracker) -> Self {
        let max_connections = connection_capacity(settings.max_viewers + SPARE_CONNECTIONS);
        Self {
            // Some connections stay free, so that those inside can still send requests.
            max_viewers: settings.max_viewers.min(max_connections - max_connections / 6),
            gate: Gate::new(settings.public_url.clone(), &settings.allow_origins),
            settings,
            rooms,
            lab: lab.into(),
            max_connections,
            sharing,
            quitting: CancellationToken::new(),
            stopping: CancellationToken::new(),
            tasks,
            assets: Assets::new(),
            permits: Permits {
                small: Semaphore::new(2).into(),
                large: Semaphore::new(1).into(),
                making: Semaphore::new(4).into(),
            },
        }
    }

    pub fn library(&self) -> &Arc<StoredLibrary> {
        &self.rooms.services.library
    }

    pub fn stats(&self) -> &Arc<Stats> {
        &self.rooms.services.stats
    }

    /// Whether others can reach the server, directly or through a proxy.
    pub fn is_public(&self) -> bool {
        self.sharing.is_on() || self.settings.public_url.is_some()
    }

    /// Brings everything that depends on sharing in line with the listeners.
    pub fn set_sharing(&self, on: bool) {
        self.sharing.note_switched(on);
        self.rooms.services.defaults.send_modify(|defaults| defaults.policy = default_policy(self.is_public()));
    }

    pub fn addresses(&self) -> Vec<Address> {
        let public = self
            .settings
            .public_url
            .iter()
            .map(|url| Address { url: url.to_string(), network: "Public address".into() });
        public
            .chain(if self.sharing.is_on() { addresses::of_this_computer(self.settings.port) } else { Vec::new() })
            .collect()
    }

    /// Makes a room, to which no experiment of an earlier room of that name belongs.
    pub(super) async fn create_room(&self, name: &str, args: RoomArgs) -> Result<RoomSummary, Problem> {
        self.rooms.check_name(name).await?;
        self.lab.detach(name.trim()).await?;
        self.rooms.create(name, args).await
    }

    pub(super) async fn remove_room(&self, name: &str) -> Result<Applied, Problem> {
        let removed = self.rooms.remove(name).await?;
        // If this fails, it is done before another room gets the name.
        _ = self.lab.detach(name).await;
        Ok(removed)
    }

    /// Runs `work` on a thread that may block, and then gives up the `permit`. The work is canceled if the request is
    /// dropped or the server stops.
    pub(super) async fn work<T: Send + 'static>(
        &self,
        permit: Permit,
        work: impl FnOnce(&CancelToken) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let guard = CancelOnDrop(CancelToken::default());
        let cancel = guard.0.clone();
        let done = self.stopping.run_until_cancelled(blocking(move || (work(&cancel), permit).0)).await;
        done.unwrap_or_else(|| Err(Problem::new(503, "stopped", msg::server_stopping())))
    }

    /// Runs `work` to its end even if the sender hangs up, for what must not be left half done.
    pub(super) async fn detached<T: Send + 'static, F>(
        self: &Arc<Self>,
        work: impl FnOnce(App) -> F,
    ) -> std::result::Result<T, Problem>
    where
        F: Future<Output = std::result::Result<T, Problem>> + Send + 'static,
    {
        let failed = |_| Err(Problem::new(503, "stopped", msg::request_failed()));
        self.tasks.spawn(work(self.clone())).await.unwrap_or_else(failed)
    }
}
