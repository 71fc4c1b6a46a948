//! Rooms that other nodes run, with no word on how those are reached.

use std::sync::Arc;

use axum::http::{Request, Response};
use bytes::Bytes;
use flockd_protocol::Problem;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio_util::sync::DropGuard;

use super::handle::RoomHandle;
use super::question::{Question, answer};
use crate::feed::Feed;

/// The other nodes of a cluster.
pub trait Peers: Send + Sync {
    /// The name and join code of every room, this node's too.
    fn rooms(&self) -> BoxFuture<'_, Vec<(String, String)>>;

    /// Whether any node has such a room.
    fn knows<'a>(&'a self, room: &'a str) -> BoxFuture<'a, bool>;

    /// Has the room's owner [`answer`].
    fn ask<'a>(&'a self, room: &'a str, question: Question) -> BoxFuture<'a, Result<Value, Problem>>;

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
    /// `T` is what the question's variant says that it gives.
    pub async fn ask<T: DeserializeOwned>(&self, question: Question) -> Result<T, Problem> {
        let value = match self {
            Self::Here(room) => answer(room, question).await,
            Self::Elsewhere(peers, room) => peers.ask(room, question).await,
        };
        let unreadable = |error| Problem::new(503, "stopped", format!("The room's answer cannot be read: {error}."));
        serde_json::from_value(value?).map_err(unreadable)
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
    let detail = format!("The node that runs `{room}` does not answer. Another takes over in a few seconds.");
    Problem::new(503, "busy", detail).retry_after(2.0)
}
