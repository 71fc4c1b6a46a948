//! This node as a member of the cluster, and the others as it reaches them.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::jetstream;
use axum::http;
use axum::http::StatusCode;
use bytes::Bytes;
use flockd_protocol::Problem;
use flockd_room::people::{Actor, secret};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::broadcast::Broadcasts;
use super::calls::Calls;
use super::directory::Directory;
use super::leases::{Lease, Leases};
use super::log::Logs;
use super::nats::{Nats, TIMEOUT, connected};
use super::record_store::JetStreamRecords;
use super::relay::Relays;
use super::requests::{Headers, Owners, Request, listed, mapped};
use super::streams::{Description, Streams};
use super::work_queue::WorkQueue;
use crate::messages as msg;
use flockd_service::experiments::Lab;
use flockd_service::feed::Feed;
use flockd_service::rooms::{Peers, name_taken};
use flockd_service::runtime::lock;
use flockd_service::store::{Collection, RecordStore, Store, StoreError};

/// The lease of a room that this node is making.
pub struct Claim {
    pub lease: Lease,
    /// Fires once the room has started.
    pub started: CancellationToken,
}

pub struct Cluster {
    /// This node's name, new at each start.
    pub node: String,
    pub leases: Leases,
    pub streams: Streams,
    pub logs: Arc<Logs>,
    pub directory: Arc<Directory>,
    pub owners: Arc<Owners>,
    pub broadcasts: Arc<Broadcasts>,
    /// The rooms whose leases this node holds or is taking.
    pub held: Mutex<BTreeSet<String>>,
    /// New leases, for the task that keeps them.
    pub claims: tokio::sync::Mutex<mpsc::UnboundedReceiver<Claim>>,
    claimed: mpsc::UnboundedSender<Claim>,
    relays: Arc<Relays>,
}

impl Cluster {
    pub async fn join(settings: &Nats) -> Result<Arc<Self>, StoreError> {
        let nats = settings.connect().await?;
        let node = secret(&mut rand::rng());
        let mut jetstream = jetstream::new(nats.clone());
        jetstream.set_timeout(TIMEOUT);
        let streams = Streams::new(jetstream, settings.replicas).await?;
        let leases = Leases::open(nats.clone(), &streams).await?;
        let logs = Arc::new(Logs::new(streams.clone())?);
        let directory = Arc::new(Directory::new(nats.clone(), streams.clone(), leases.clone()));
        if directory.refresh().await.is_err() {
            // One slow answer should not keep a node out.
            directory.refresh().await?;
        }
        let calls = Calls::new(nats.clone(), &node).await?;
        let owners = Arc::new(Owners { nats: nats.clone(), directory: directory.clone(), calls });
        let (claimed, claims) = mpsc::unbounded_channel();
        Ok(Arc::new(Self {
            relays: Relays::new(nats.clone(), node.clone(), directory.clone(), owners.clone()),
            broadcasts: Broadcasts::new(nats, node.clone()),
            held: Mutex::default(),
            claims: claims.into(),
            node,
            leases,
            streams,
            logs,
            directory,
            owners,
            claimed,
        }))
    }

    pub fn store(&self) -> Arc<dyn Store> {
        self.logs.clone()
    }

    /// The experiments that all nodes share.
    pub fn lab(&self) -> Lab {
        let queue = WorkQueue::new(self.owners.nats.clone(), self.streams.clone());
        Lab::new(self.records(Collection::Experiments), Box::new(queue))
    }

    pub fn records(&self, collection: Collection) -> Box<dyn RecordStore> {
        JetStreamRecords::new(self.owners.nats.clone(), self.streams.clone(), collection)
    }
}

impl Peers for Cluster {
    fn rooms(&self) -> BoxFuture<'_, Vec<(String, String)>> {
        self.directory.refresh().map(|_| self.directory.rooms()).boxed()
    }

    fn knows<'a>(&'a self, room: &'a str) -> BoxFuture<'a, bool> {
        self.directory.knows(room).boxed()
    }

    fn ask<'a>(
        &'a self,
        room: &'a str,
        actor: Actor,
        request: flockd_room::Request,
    ) -> BoxFuture<'a, Result<Value, Problem>> {
        Box::pin(async move { Ok(self.owners.ask(room, Request::Room(actor, request.into()), &[]).await?.0) })
    }

    fn forward<'a>(
        &'a self,
        room: &'a str,
        request: http::Request<Bytes>,
    ) -> BoxFuture<'a, Result<http::Response<Bytes>, Problem>> {
        Box::pin(async move {
            let (parts, body) = request.into_parts();
            let request = Request::Http {
                method: parts.method.to_string(),
                uri: parts.uri.to_string(),
                headers: listed(&parts.headers),
            };
            let ((status, headers), body): ((u16, Headers), _) = self.owners.ask(room, request, &body).await?;
            let mut response = http::Response::new(body.into());
            *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
            *response.headers_mut() = mapped(headers);
            Ok(response)
        })
    }

    fn feed(&self, room: &str) -> Feed {
        self.relays.feed(room)
    }

    fn claim<'a>(&'a self, room: &'a str, code: &'a str) -> BoxFuture<'a, Result<DropGuard, Problem>> {
        Box::pin(async move {
            let lease = self.leases.take(room, &self.node).await?.ok_or_else(|| name_taken(room))?;
            let description = Description { name: room.into(), code: code.into() };
            let made = self.streams.create(&description).await;
            if made != Ok(true) {
                lease.release().await;
                return Err(made.map_or_else(Problem::from, |_| name_taken(room)));
            }
            self.logs.begin(room);
            self.directory.add(description, &self.node);
            lock(&self.held).insert(room.into());
            let started = CancellationToken::new();
            _ = self.claimed.send(Claim { lease, started: started.clone() });
            Ok(started.drop_guard())
        })
    }

    fn remove<'a>(&'a self, room: &'a str) -> BoxFuture<'a, Result<(), Problem>> {
        Box::pin(async move {
            connected(&self.owners.nats)?;
            self.streams.delete(room).await?;
            self.directory.remove(room);
            Ok(())
        })
    }

    fn health(&self) -> Result<(), Problem> {
        self.directory.health().map_err(|error| Problem::new(503, "busy", msg::node_cannot_serve(&error)))
    }

    fn until_released<'a>(&'a self, room: &'a str) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            self.directory.remove(room);
            while lock(&self.held).contains(room) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        })
    }
}
