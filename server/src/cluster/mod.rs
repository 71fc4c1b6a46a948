//! Many servers as one, on NATS.
//!
//! Each room has one owner, which holds its lease in NATS KV and keeps its log in JetStream. Any other node passes
//! requests on to the owner, and takes its frames once for all local viewers. Nothing here votes or tracks members:
//! the lease says who should run a room, and the log's sequence check stops anyone else who thinks that they do.

mod broadcast;
mod calls;
mod leases;
mod log;
mod relay;
mod requests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use async_nats::{ConnectOptions, ServerAddr, jetstream};
use flockd_protocol::Problem;
use flockd_protocol::api::RoomSummary;
use futures_util::future::join_all;
use tokio_util::task::TaskTracker;

pub use requests::{Request, forward};

use self::calls::Calls;
use self::leases::{Lease, Leases};
use self::log::Logs;
use crate::access::{digest, secret};
use crate::http::App;
use crate::lock;
use crate::rooms::{Rooms, name_taken};
use crate::store::{Store, StoreError};

/// How often a node looks for rooms, owners and lapsed leases.
const SURVEY: Duration = Duration::from_millis(500);
/// How long NATS may take over one request.
const TIMEOUT: Duration = Duration::from_secs(2);
/// The most that goes into one message, well within the usual `max_payload` of 1 MiB.
const PIECE: usize = 256 << 10;

/// How to reach the NATS servers of a cluster.
#[derive(Clone)]
#[non_exhaustive]
pub struct Nats {
    /// One or more addresses, with commas between. `tls://` asks for TLS, and `user:password@` or `token@` log in.
    pub url: String,
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The certificate authority to trust in place of the system's.
    pub authority: Option<PathBuf>,
    /// A certificate and its key, where NATS asks for one.
    pub identity: Option<(PathBuf, PathBuf)>,
    /// Copies that JetStream keeps of each new room.
    pub replicas: usize,
}

impl Nats {
    /// Plain settings, with one copy of each room.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), credentials: None, authority: None, identity: None, replicas: 1 }
    }

    async fn connect(&self) -> Result<async_nats::Client, StoreError> {
        let servers: Vec<ServerAddr> =
            self.url.split(',').map(|url| url.trim().parse()).collect::<Result<_, _>>().map_err(broker)?;
        let mut options =
            ConnectOptions::new().name("flockd").request_timeout(Some(TIMEOUT)).subscription_capacity(1_024);
        options = options.reconnect_delay_callback(|tries| Duration::from_millis(100 * tries.min(5) as u64));
        match servers.first().map(|server| (server.username(), server.password())) {
            Some((Some(user), Some(password))) => options = options.user_and_password(user.into(), password.into()),
            Some((Some(token), None)) => options = options.token(token.into()),
            _ => {}
        }
        if let Some(file) = &self.credentials {
            options = options.credentials_file(file).await.map_err(broker)?;
        }
        if let Some(file) = &self.authority {
            options = options.add_root_certificates(file.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = self.identity.clone() {
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        options.connect(servers).await.map_err(broker)
    }
}

fn broker(error: impl ToString) -> StoreError {
    StoreError::Broker(error.to_string())
}

/// A room's name as it can stand in subjects and keys.
fn id_of(room: &str) -> String {
    digest(room.as_bytes())
}

fn between_owners(room: &str) -> Problem {
    let detail = format!("The node that runs `{room}` does not answer. Another takes over in a few seconds.");
    Problem::new(503, "busy", detail).retry_after(2.0)
}

/// A room of the cluster, as last seen.
#[derive(Clone)]
struct Listing {
    code: String,
    owner: Option<String>,
}

pub struct Cluster {
    /// This node's name, new at each start.
    node: String,
    nats: async_nats::Client,
    leases: Leases,
    logs: Arc<Logs>,
    calls: Calls,
    directory: Mutex<BTreeMap<String, Listing>>,
    /// When the look that filled the directory began.
    surveyed: Mutex<Instant>,
    /// The rooms whose leases this node holds or is taking.
    held: Mutex<BTreeSet<String>>,
    /// The tasks that keep those leases.
    tasks: TaskTracker,
    relays: Mutex<HashMap<String, relay::Relay>>,
    broadcasts: Mutex<HashMap<String, broadcast::Inbox>>,
}

impl Cluster {
    pub async fn join(settings: &Nats, tasks: TaskTracker) -> Result<Arc<Self>, StoreError> {
        let (nats, node) = (settings.connect().await?, secret());
        let mut jetstream = jetstream::new(nats.clone());
        jetstream.set_timeout(TIMEOUT);
        let (directory, held, relays, broadcasts) = Default::default();
        let cluster = Self {
            leases: Leases::open(&jetstream, settings.replicas).await?,
            logs: Arc::new(Logs::new(jetstream, settings.replicas)?),
            calls: Calls::new(nats.clone(), &node).await?,
            node,
            nats,
            directory,
            surveyed: Instant::now().into(),
            held,
            tasks,
            relays,
            broadcasts,
        };
        cluster.refresh().await?;
        Ok(Arc::new(cluster))
    }

    pub fn store(&self) -> Arc<dyn Store> {
        self.logs.clone()
    }

    /// Answers other nodes, and takes over rooms that have no owner, until the server stops.
    pub async fn run(self: Arc<Self>, app: App, router: axum::Router) {
        let (answering, cluster) = (app.clone(), self.clone());
        let answer = move |bytes| requests::answer(cluster.clone(), answering.clone(), router.clone(), bytes);
        let survey = async {
            while app.stopping.run_until_cancelled(tokio::time::sleep(SURVEY)).await.is_some() {
                _ = self.refresh().await;
                let orphans: Vec<_> = lock(&self.directory)
                    .iter()
                    .filter(|(_, it)| it.owner.is_none())
                    .map(|(name, _)| name.clone())
                    .collect();
                orphans
                    .into_iter()
                    .for_each(|room| _ = self.tasks.spawn(self.clone().take_over(app.rooms.clone(), room)));
            }
        };
        tokio::select! {
            () = self.calls.serve(answer) => {}
            () = async { (survey.await, app.tasks.wait().await).1 } => {}
        }
    }

    async fn refresh(&self) -> Result<(), StoreError> {
        let began = Instant::now();
        let listings = self.logs.list().await?.into_iter().map(async |(name, code)| {
            let owner = self.leases.owner(&name).await?;
            Ok((name, Listing { code, owner }))
        });
        let found = join_all(listings).await.into_iter().collect::<Result<_, StoreError>>()?;
        // Looks overlap, and one that ends late must not bring back what a later one saw go.
        let mut surveyed = lock(&self.surveyed);
        if began >= *surveyed {
            (*lock(&self.directory), *surveyed) = (found, began);
        }
        Ok(())
    }

    /// Every room's name and join code.
    pub async fn rooms(&self) -> Vec<(String, String)> {
        _ = self.refresh().await;
        lock(&self.directory).iter().map(|(name, listing)| (name.clone(), listing.code.clone())).collect()
    }

    /// Whether there is such a room. One that was made a moment ago on another node is looked up.
    pub async fn knows(&self, room: &str) -> bool {
        let known = || lock(&self.directory).contains_key(room);
        known()
            || self.leases.owner(room).await.is_ok_and(|owner| owner.is_some())
                && self.refresh().await.is_ok()
                && known()
    }

    fn owner(&self, room: &str) -> Option<String> {
        lock(&self.directory).get(room)?.owner.clone()
    }

    /// The summaries of the rooms that other nodes run.
    pub async fn summaries(&self, except: &[RoomSummary]) -> Vec<RoomSummary> {
        let others =
            self.rooms().await.into_iter().filter(|(name, _)| except.iter().all(|own| own.status.name != *name));
        let summary = async |(name, code): (String, String)| {
            self.ask(&name, Request::Summary)
                .await
                .unwrap_or_else(|problem| crate::rooms::stand_in(name, code, problem))
        };
        join_all(others.map(summary)).await
    }

    /// Takes the lease and makes the log of a new room, which this node is about to start.
    pub async fn claim(&self, room: &str, code: &str) -> Result<Lease, Problem> {
        let taken = || name_taken(room);
        let lease = self.leases.take(room, &self.node).await?.ok_or_else(taken)?;
        let made = self.logs.create(room, code).await;
        if made != Ok(true) {
            lease.release().await;
            return Err(made.map_or_else(Problem::from, |_| taken()));
        }
        lock(&self.directory).insert(room.into(), Listing { code: code.into(), owner: Some(self.node.clone()) });
        Ok(lease)
    }

    /// Keeps the lease of a room that has just started here.
    pub fn keep(self: &Arc<Self>, rooms: Arc<Rooms>, lease: Lease) {
        lock(&self.held).insert(lease.room.clone());
        let cluster = self.clone();
        self.tasks.spawn(async move { cluster.hold(&rooms, lease, async { Ok(()) }).await });
    }

    /// Waits until the name of a room that was removed is free again.
    pub async fn until_released(&self, room: &str) {
        lock(&self.directory).remove(room);
        while lock(&self.held).contains(room) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    async fn take_over(self: Arc<Self>, rooms: Arc<Rooms>, room: String) {
        if !lock(&self.held).insert(room.clone()) {
            return;
        }
        // A room that was being removed during the survey has no owner either, and its name must stay free.
        let lease = if self.logs.exists(&room).await { self.leases.take(&room, &self.node).await } else { Ok(None) };
        match lease {
            Ok(Some(lease)) => self.hold(&rooms, lease, rooms.reopen(&room)).await,
            _ => _ = lock(&self.held).remove(&room),
        }
    }

    /// Keeps a room's lease while `opening` starts it and for as long as it runs here, then stops it and lets go.
    async fn hold(&self, rooms: &Rooms, mut lease: Lease, opening: impl Future<Output = Result<(), StoreError>>) {
        let room = lease.room.clone();
        let (mut opening, mut opened) = (std::pin::pin!(opening), None);
        let running = async {
            let outcome = opened.insert(opening.as_mut().await);
            outcome.as_ref().inspect(|()| tracing::info!(room, "this node runs the room")).ok()?;
            let handle = rooms.get(&room).ok()?;
            tokio::select! {
                () = handle.ended() => {}
                () = self.logs.until_overtaken(&room) => tracing::warn!(room, "the room's log has moved on without this node"),
            }
            Some(())
        };
        tokio::select! {
            _ = running => {}
            () = lease.keep() => tracing::warn!(room, "the room's lease has lapsed"),
        }
        if let Err(error) = if let Some(outcome) = opened { outcome } else { opening.await } {
            tracing::error!(room, "cannot open the room: {error}");
            tokio::time::sleep(TIMEOUT).await;
        }
        rooms.abandon(&room).await;
        self.logs.unload(&room);
        lease.release().await;
        lock(&self.held).remove(&room);
    }
}
