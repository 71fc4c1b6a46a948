//! The flockd server: rooms that tick, and the HTTP, WebSocket and page through which people share them.
//!
//! It prints nothing and handles no signals: a [`Server`] is a value that is given a listener.
//!
//! ```no_run
//! use flockd_server::{Config, Key, Server, listen};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let listener = listen("127.0.0.1:0".parse()?)?;
//! let server = Server::new(Config::new(Key::random()), listener).await?;
//! server.run(std::future::pending()).await;
//! # Ok(()) }
//! ```

mod access;
mod addresses;
mod census;
mod cluster;
mod connections;
mod feed;
mod http;
mod main_room;
mod room;
mod rooms;
mod stats;
mod store;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use flockd_protocol::Problem;
use flockd_protocol::api::{Address, Policy};
use tokio::net::TcpListener;
use tokio_util::task::TaskTracker;

pub use access::{Key, WebAddress};
pub use cluster::Nats;
pub use connections::listen;
pub use main_room::{MainRoom, Opened, Opening};
#[doc(hidden)]
pub use store::write_private;
pub use store::{DataFolder, StoreError};

use census::Census;
use cluster::Cluster;
use http::{App, Shared};
use room::Site;
use rooms::Rooms;
use stats::Stats;
use store::{Sqlite, Store};

/// What retention leaves of one room's history: on disk, and in memory.
const HISTORY_BYTES: [u64; 2] = [256 << 20, 64 << 20];
/// How long requests and sockets get to finish when the server stops.
const GRACE: Duration = Duration::from_secs(3);

/// How a server is set up.
#[non_exhaustive]
pub struct Config {
    /// The host's key.
    pub key: Key,
    /// Where rooms are kept. With none they last as long as the server.
    pub data: Option<DataFolder>,
    /// The cluster to join, which then keeps the rooms in place of `data`. All its nodes need the same key.
    pub nats: Option<Nats>,
    /// Whether others can reach it. That limits guests' predators, and puts `/metrics` behind the key.
    pub share: bool,
    /// The address under which a proxy serves it.
    pub public_url: Option<WebAddress>,
    /// Other origins whose pages may call it, or `*`.
    pub allow_origins: Vec<String>,
    /// Open streams, in all rooms.
    pub max_viewers: usize,
    /// Rooms.
    pub max_rooms: usize,
    /// Boids, in all rooms.
    pub max_boids: usize,
}

impl Config {
    /// A server for this computer alone, which keeps nothing.
    pub fn new(key: Key) -> Self {
        let (max_viewers, max_rooms, max_boids) = (10_000, 100, 4_000_000);
        Self {
            key,
            data: None,
            nats: None,
            share: false,
            public_url: None,
            allow_origins: Vec::new(),
            max_viewers,
            max_rooms,
            max_boids,
        }
    }

    /// Whether others can reach the server, directly or through a proxy.
    fn is_public(&self) -> bool {
        self.share || self.public_url.is_some()
    }
}

/// A server whose stored rooms are ticking, and which answers once it is [run](Server::run).
pub struct Server {
    app: App,
    router: axum::Router,
    listener: TcpListener,
    _folder_lock: Option<std::fs::File>,
}

impl Server {
    /// Opens every stored room.
    pub async fn new(mut config: Config, listener: TcpListener) -> Result<Self, StoreError> {
        let (database, folder_lock) = config.data.take().map(|folder| (folder.database, folder.lock)).unzip();
        let (on_disk, tasks) = (database.is_some(), TaskTracker::new());
        let cluster = match &config.nats {
            Some(nats) => Some(Cluster::join(nats, tasks.clone()).await?),
            None => None,
        };
        let store: Arc<dyn Store> = match &cluster {
            Some(cluster) => cluster.store(),
            None => Arc::new(database.map_or_else(Sqlite::in_memory, Ok)?),
        };
        let mut policy = Policy::default();
        if config.is_public() {
            (policy.predator_quota, policy.predator_seconds) = (5, 30);
        }
        let (census, stats) = (Census::new(config.max_boids), Arc::new(Stats::new()));
        let site = Site { store, history_bytes: HISTORY_BYTES[usize::from(!on_disk)], policy, census, stats };
        let (rooms, port) =
            (Arc::new(Rooms::new(site, config.max_rooms, cluster.clone())), listener.local_addr()?.port());
        let app = Arc::new(Shared::new(config, rooms.clone(), tasks, port, on_disk || cluster.is_some()));
        blocking(move || rooms.recover()).await?;
        let router = http::router(app.clone());
        if let Some(cluster) = cluster {
            tokio::spawn(cluster.run(app.clone(), router.clone()));
        }
        Ok(Self { app, router, listener, _folder_lock: folder_lock })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.app.port
    }

    /// Where other devices may reach it, the likeliest first.
    pub fn addresses(&self) -> Vec<Address> {
        self.app.addresses()
    }

    /// The room `main`.
    pub fn main_room(&self) -> MainRoom {
        MainRoom(self.app.clone())
    }

    /// Answers requests until `stop` is ready. Then closes every socket and saves every room.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let app = self.app;
        tokio::select! {
            () = connections::accept(self.listener, app.clone(), self.router) => {}
            () = stop => {}
        }
        app.stopping.cancel();
        app.tasks.close();
        app.rooms.close().await;
        _ = tokio::time::timeout(GRACE, app.tasks.wait()).await;
    }
}

/// Locks a mutex. What ours guard stays usable after a panic, and one room's must not spread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` on a thread that may block. A panic there goes on here.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and will drop this task.
        Err(Err(_)) => std::future::pending().await,
    }
}

fn full(detail: String) -> Problem {
    Problem::new(503, "full", detail).retry_after(5.0)
}
