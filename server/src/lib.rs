//! The flockd server: the HTTP, WebSocket and page through which people share rooms, and the stores that keep those.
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
mod cluster;
mod connections;
mod experiment_threads;
mod http;
mod limits;
mod listeners;
mod main_room;
pub mod messages;
mod sharing;
mod store;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use access::{Key, WebAddress};
use cluster::Cluster;
pub use cluster::Nats;
use flockd_protocol::api::Address;
use flockd_room::{BoidQuota, Defaults};
use flockd_service::experiments::{Lab, LocalQueue};
use flockd_service::library::StoredLibrary;
use flockd_service::rooms::{Peers, Rooms, Services};
use flockd_service::stats::Stats;
pub use flockd_service::store::StoreError;
use flockd_service::store::{Collection, RecordStore, Store};
pub use http::blank_web_page;
use http::{App, Settings, Shared};
use listeners::Listeners;
pub use listeners::listen;
pub use main_room::{MainRoom, Opened, Opening};
use sharing::{Sharing, Switch, default_policy};
pub use store::{DataFolder, write_private};
use store::{Sqlite, SqliteRecords};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};

/// What retention leaves of one room's history.
const HISTORY_ON_DISK: u64 = 256 << 20;
const HISTORY_IN_MEMORY: u64 = 64 << 20;
/// How long requests and sockets get to finish when the server stops.
const GRACE: Duration = Duration::from_millis(500);
/// How long the library's last changes get.
const LAST_SAVE: Duration = Duration::from_secs(5);

/// How a server is set up.
pub struct Config {
    /// The host's key.
    pub key: Key,
    /// Where rooms are kept. With none they last as long as the server.
    pub data: Option<DataFolder>,
    /// The cluster to join, which then keeps the rooms in place of `data`. All its nodes need the same key.
    pub nats: Option<Nats>,
    /// Whether others can reach it at first. That limits guests' predators, and puts `/metrics` behind the key.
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
        Self {
            key,
            data: None,
            nats: None,
            share: false,
            public_url: None,
            allow_origins: Vec::new(),
            max_viewers: 10_000,
            max_rooms: 100,
            max_boids: 4_000_000,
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
    listeners: Listeners,
    switches: mpsc::Receiver<Switch>,
    _folder_lock: Option<std::fs::File>,
}

impl Server {
    /// Opens every stored room. One that is damaged stays stopped, and says so.
    pub async fn new(mut config: Config, listener: TcpListener) -> Result<Self, StoreError> {
        let listeners = Listeners::new(listener)?;
        let (database, folder_lock) = config.data.take().map(|folder| (folder.database, folder.lock)).unzip();
        let on_disk = database.is_some();
        let cluster = match &config.nats {
            Some(nats) => Some(Cluster::join(nats).await?),
            None => None,
        };
        let (store, lab, worlds): (Arc<dyn Store>, _, Box<dyn RecordStore>) = match &cluster {
            Some(cluster) => (cluster.store(), cluster.lab(), cluster.records(Collection::Library)),
            None => {
                let database = Arc::new(database.map_or_else(Sqlite::in_memory, Ok)?);
                let records = |collection| SqliteRecords::new(database.clone(), collection);
                let lab = Lab::new(records(Collection::Experiments), Box::new(LocalQueue::default()));
                (database.clone(), lab, records(Collection::Library))
            }
        };
        let defaults = watch::Sender::new(Defaults {
            policy: default_policy(config.is_public()),
            history_bytes: if on_disk { HISTORY_ON_DISK } else { HISTORY_IN_MEMORY },
        });
        let library = StoredLibrary::new(worlds, cluster.is_some());
        // Each route of the library tries again, and says why it cannot be read.
        _ = library.sync().await;
        let services = Services {
            store,
            library,
            defaults,
            quota: BoidQuota::new(config.max_boids),
            stats: Arc::new(Stats::default()),
        };
        let peers = cluster.clone().map(|cluster| cluster as Arc<dyn Peers>);
        let rooms = Rooms::new(services, config.max_rooms, peers);
        let settings = Settings {
            is_switchable: listeners.can_switch() && config.public_url.is_none() && cluster.is_none(),
            key: config.key,
            public_url: config.public_url,
            allow_origins: config.allow_origins,
            max_viewers: config.max_viewers,
            port: listeners.port(),
            saved: on_disk || cluster.is_some(),
        };
        let (sharing, switches) = Sharing::new(config.share);
        let app = Shared::start(settings, sharing, rooms, lab);
        app.rooms.recover(false).await?;
        tokio::spawn(experiment_threads::run(app.service.clone()));
        let router = http::router(app.clone());
        if let Some(cluster) = cluster {
            tokio::spawn(cluster::run(
                cluster,
                app.rooms.clone(),
                http::for_peers(router.clone()),
                app.tasks.clone(),
                app.stopping.clone(),
            ));
        }
        Ok(Self { app, router, listeners, switches, _folder_lock: folder_lock })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.app.settings.port
    }

    /// Where other devices may reach it, the likeliest first.
    pub fn addresses(&self) -> Vec<Address> {
        self.app.addresses()
    }

    /// Whether it is shared with the network, now and after each switch.
    pub fn sharing(&self) -> watch::Receiver<bool> {
        self.app.sharing.subscribe()
    }

    /// The room `main`.
    pub fn main_room(&self) -> MainRoom {
        MainRoom(self.app.rooms.clone())
    }

    /// Answers requests until `stop` is ready or the host quits. Then closes every socket and saves every room.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let app = self.app;
        tokio::select! {
            () = connections::accept(self.listeners, self.switches, app.clone(), self.router) => {}
            () = stop => {}
            () = app.quitting.cancelled() => {}
        }
        app.stopping.cancel();
        app.tasks.close();
        app.rooms.close().await;
        if let Ok(Err(problem)) = tokio::time::timeout(LAST_SAVE, app.library().sync()).await {
            tracing::error!("{problem}");
        }
        _ = tokio::time::timeout(GRACE, app.tasks.wait()).await;
    }
}
