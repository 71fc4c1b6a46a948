//! What one node asks of a room's owner.

use std::sync::Arc;

use axum::http::HeaderMap;
use flockd_protocol::Problem;
use flockd_room::people::Actor;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::broadcast::ViewerReport;
use super::calls::Calls;
use super::chunks::{pack, unpack};
use super::directory::{Directory, REFRESH};
use super::nats::{TIMEOUT, connected};
use flockd_service::rooms::between_owners;

pub type Headers = Vec<(String, Vec<u8>)>;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// A whole HTTP request, whose body follows.
    Http {
        method: String,
        uri: String,
        headers: Headers,
    },
    Attend(ViewerReport),
    #[serde(untagged)]
    Room(Actor, Box<flockd_room::Request>),
}

/// The way to whichever node runs a room.
pub struct Owners {
    pub nats: async_nats::Client,
    pub directory: Arc<Directory>,
    pub calls: Calls,
}

impl Owners {
    /// Asks a room's owner, and gives up if the room changes hands meanwhile.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        room: &str,
        request: Request,
        body: &[u8],
    ) -> Result<(T, Vec<u8>), Problem> {
        let connected = || connected(&self.nats).is_ok();
        let owner = self.directory.owner(room).filter(|_| connected()).ok_or_else(|| between_owners(room))?;
        let deposed = async {
            while self.directory.owner(room).is_some_and(|now| now == owner) && connected() {
                tokio::time::sleep(REFRESH / 2).await;
            }
            // The reply to removing a room may be a step behind the news that it is gone.
            tokio::time::sleep(TIMEOUT).await;
        };
        let request = pack(&(room, request), body);
        let reply = tokio::select! {
            reply = self.calls.call(&owner, &request) => reply,
            () = deposed => None,
        };
        let (outcome, tail) =
            reply.as_deref().and_then(unpack::<Result<T, Problem>>).ok_or_else(|| between_owners(room))?;
        Ok((outcome?, tail.into()))
    }
}

pub fn listed(headers: &HeaderMap) -> Headers {
    headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().into())).collect()
}

pub fn mapped(headers: Headers) -> HeaderMap {
    headers.into_iter().filter_map(|(name, value)| Some((name.try_into().ok()?, value.try_into().ok()?))).collect()
}
