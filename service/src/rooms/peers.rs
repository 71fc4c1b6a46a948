//! Rooms that other nodes run, whatever carries the requests to them.

use std::sync::Arc;

use axum::http::{Request, Response};
use bytes::Bytes;
use flockd_protocol::Problem;
use flockd_room::people::Actor;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::DropGuard;

use super::handle::RoomHandle;
use crate::feed::Feed;
use crate::messages as msg;

/// The other nodes of a cluster.
pub trait Peers: Send + Sync {
    /// The name and join code of every room, this node's too.
    fn rooms(&self) -> BoxFuture<'_, Vec<(String, String)>>;

    /// Whether any node has such a room.
    fn knows<'a>(&'a self, room: &'a str) -> BoxFuture<'a, bool>;

    /// Has the room's owner answer, as JSON.
    fn ask<'a>(
        &'a self,
        room: &'a str,
        actor: Actor,
        request: flockd_room::Request,
    ) -> BoxFuture<'a, Result<Value, Problem>>;

    /// Has the routes of the room's owner answer.
    fn forward<'a>(&'a self, room: &'a str, request: Request<Bytes>)
    -> BoxFuture<'a, Result<Response<Bytes>, Problem>>;

    /// The room's feed, as this node receives it.
    fn feed(&self, room: &str) -> Feed;

    /// Takes a name for a new room. Drop the guard once the room has started: the name is then held while it runs.
    fn claim<'a>(&'a self, room: &'a str, code: &'a str) -> BoxFuture<'a, Result<DropGuard, Problem>>;

    /// Removes a room whose owner does not answer, or that no node can open.
    fn remove<'a>(&'a self, room: &'a str) -> BoxFuture<'a, Result<(), Problem>>;

    /// Whether this node can reach the others and their rooms.
    fn health(&self) -> Result<(), Problem>;

    /// Waits until the name of a room that this node has removed is free again.
    fn until_released<'a>(&'a self, room: &'a str) -> BoxFuture<'a, ()>;
}

/// A room, wherever it runs.
#[derive(Clone)]
pub enum AnyRoom {
    Here(RoomHandle),
    /// The room of that name, on another node.
    Elsewhere(Arc<dyn Peers>, String),
}

impl AnyRoom {
    /// `T` is the type that the request names.
    pub async fn ask<T>(&self, actor: &Actor, request: impl Into<flockd_room::Request>) -> Result<T, Problem>
    where
        T: TryFrom<flockd_room::Response, Error = Problem>,
    {
        let response = match self {
            Self::Here(room) => room.resolve(actor, request.into()).await?,
            Self::Elsewhere(peers, room) => {
                flockd_room::Response::Json(peers.ask(room, actor.clone(), request.into()).await?)
            }
        };
        response.try_into()
    }

    /// Has `seat` put a viewer on the room's feed, and then lets the room know.
    pub fn watch<T>(&self, seat: impl FnOnce(Feed) -> T) -> T {
        match self {
            Self::Here(room) => {
                let viewer = seat(room.feed.clone());
                room.wake();
                viewer
            }
            Self::Elsewhere(peers, room) => seat(peers.feed(room)),
        }
    }
}

pub fn between_owners(room: &str) -> Problem {
    let detail = msg::between_owners(room);
    Problem::new(503, "busy", detail).retry_after(2.0)
}
