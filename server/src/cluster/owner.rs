//! This node as an owner of rooms: it takes and keeps their leases, and answers other nodes about them.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use bytes::Bytes;
use flockd_protocol::Problem;
use flockd_room::storage::StorageError;
use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use super::chunks::{pack, unpack};
use super::directory::REFRESH;
use super::leases::Lease;
use super::nats::{TIMEOUT, id_of};
use super::node::{Claim, Cluster};
use super::requests::{Request, listed, mapped};
use crate::messages as msg;
use flockd_service::rooms::{Rooms, between_owners};
use flockd_service::runtime::lock;

#[derive(Clone)]
struct Owner {
    cluster: Arc<Cluster>,
    rooms: Arc<Rooms>,
    /// Answers the HTTP requests that other nodes pass on.
    service: Router,
}

/// Answers other nodes, and takes over rooms that have no owner, until the server stops and its `tasks` are done.
pub async fn run(
    cluster: Arc<Cluster>,
    rooms: Arc<Rooms>,
    service: Router,
    tasks: TaskTracker,
    stopping: CancellationToken,
) {
    let owner = Owner { cluster: cluster.clone(), rooms, service };
    let refresh = async {
        while stopping.run_until_cancelled(sleep(REFRESH)).await.is_some() {
            _ = cluster.directory.refresh().await;
            for room in cluster.directory.orphans() {
                tasks.spawn(owner.clone().take_over(room));
            }
        }
        tasks.wait().await;
    };
    let keep_new_rooms = async {
        let mut claims = cluster.claims.lock().await;
        while let Some(Claim { lease, started }) = claims.recv().await {
            let owner = owner.clone();
            tasks.spawn(async move { owner.hold(lease, started.cancelled().map(Ok)).await });
        }
    };
    tokio::select! {
        () = cluster.owners.calls.serve(|bytes| owner.clone().answer(bytes)) => {}
        () = keep_new_rooms => {}
        () = refresh => {}
    }
}

impl Owner {
    async fn take_over(self, room: String) {
        let Cluster { held, streams, leases, node, .. } = &*self.cluster;
        if !lock(held).insert(room.clone()) {
            return;
        }
        // A room that was being removed during the refresh has no owner either, and its name must stay free.
        let exists = matches!(streams.describe(&id_of(&room)).await, Ok(Some(_)));
        let lease = if exists { leases.take(&room, node).await } else { Ok(None) };
        match lease {
            Ok(Some(lease)) => self.hold(lease, self.rooms.reopen(&room)).await,
            Ok(None) | Err(_) => _ = lock(held).remove(&room),
        }
    }

    /// Keeps a room's lease while `opening` starts it and for as long as it runs here, then stops it and lets go.
    async fn hold(&self, mut lease: Lease, opening: impl Future<Output = Result<(), StorageError>>) {
        let room = lease.room.clone();
        let mut opening = std::pin::pin!(opening);
        let mut opened = None;
        let running = async {
            let outcome = opened.insert(opening.as_mut().await);
            outcome.as_ref().inspect(|()| tracing::info!(room, "this node runs the room")).ok()?;
            let handle = self.rooms.get(&room).ok()?;
            tokio::select! {
                () = handle.ended() => {}
                () = self.until_removed(&room) => handle.feed.audience.mark_removed(),
                () = self.cluster.logs.until_overtaken(&room) => tracing::warn!(room, "the room's log has moved on without this node"),
            }
            Some(())
        };
        tokio::select! {
            _ = running => {}
            () = lease.keep() => tracing::warn!(room, "the room's lease has lapsed"),
        }
        if let Err(error) = if let Some(outcome) = opened { outcome } else { opening.await } {
            tracing::error!(room, "cannot open the room: {error}");
            sleep(TIMEOUT).await;
        }
        self.rooms.abandon(&room).await;
        self.cluster.logs.unload(&room);
        lease.release().await;
        lock(&self.cluster.held).remove(&room);
    }

    /// Waits until a room's stream has been deleted from under it.
    async fn until_removed(&self, room: &str) {
        while self.cluster.directory.has(room) {
            sleep(REFRESH).await;
        }
    }

    /// The reply to another node's request.
    async fn answer(self, bytes: Vec<u8>) -> Vec<u8> {
        match self.outcome(&bytes).await {
            Ok((value, body)) => pack(&Ok::<_, Problem>(value), &body),
            Err(problem) => pack(&Err::<Value, _>(problem), &[]),
        }
    }

    async fn outcome(self, bytes: &[u8]) -> Result<(Value, Bytes), Problem> {
        let unknown = || Problem::new(503, "stopped", msg::cluster_versions_differ());
        let ((name, request), body): ((String, Request), _) = unpack(bytes).ok_or_else(unknown)?;
        let room = self.rooms.get(&name).map_err(|_| between_owners(&name))?;
        match request {
            Request::Room(actor, request) => {
                Ok((serde_json::json!(room.resolve(&actor, *request).await?), Bytes::new()))
            }
            Request::Attend(viewer_report) => {
                self.cluster.broadcasts.report_viewers(room, viewer_report);
                Ok((Value::Null, Bytes::new()))
            }
            Request::Http { method, uri, headers } => {
                let request = axum::http::Request::builder().method(&method[..]).uri(uri);
                let mut request = request.body(Body::from(body.to_vec())).map_err(|_| unknown())?;
                *request.headers_mut() = mapped(headers);
                let Ok(response) = self.service.oneshot(request).await;
                let (parts, body) = response.into_parts();
                let body = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
                Ok((json!((parts.status.as_u16(), listed(&parts.headers))), body))
            }
        }
    }
}
