//! What one node asks of a room's owner.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Router, extract};
use flockd_protocol::{Command, Problem};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower::ServiceExt;

use super::broadcast::Attendance;
use super::calls::{pack, unpack};
use super::{Cluster, SURVEY, TIMEOUT, between_owners};
use crate::http::{App, RawBody, Refusal};
use crate::room::Actor;

type Headers = Vec<(String, Vec<u8>)>;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// A whole HTTP request, whose body follows. The owner's own routes answer it, so there is one set of them.
    Http {
        method: String,
        uri: String,
        headers: Headers,
    },
    Summary,
    Identify(String),
    Change(Actor, Command),
    Attend(Attendance),
}

/// Marks a request that another node has passed on, so that it is not passed on again.
#[derive(Clone)]
struct Forwarded;

impl Cluster {
    /// Asks a room's owner, and gives up if the room changes hands meanwhile.
    async fn ask_with<T: DeserializeOwned>(
        &self,
        room: &str,
        request: Request,
        body: &[u8],
    ) -> Result<(T, Vec<u8>), Problem> {
        // The library would hold a request until NATS is back, long after its sender was refused.
        let connected = || self.nats.connection_state() == async_nats::connection::State::Connected;
        let owner = self.owner(room).filter(|_| connected()).ok_or_else(|| between_owners(room))?;
        let deposed = async {
            while self.owner(room).is_some_and(|now| now == owner) && connected() {
                tokio::time::sleep(SURVEY / 2).await;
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

    pub async fn ask<T: DeserializeOwned>(&self, room: &str, request: Request) -> Result<T, Problem> {
        self.ask_with(room, request, &[]).await.map(|(value, _)| value)
    }
}

fn listed(headers: &HeaderMap) -> Headers {
    headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().into())).collect()
}

fn mapped(headers: Headers) -> HeaderMap {
    headers.into_iter().filter_map(|(name, value)| Some((name.try_into().ok()?, value.try_into().ok()?))).collect()
}

/// Passes a request about a room that another node runs on to that node. Only sockets are served where they arrive.
pub async fn forward(State(app): State<App>, request: extract::Request, next: Next) -> Result<Response, Refusal> {
    let path = request.uri().path().strip_prefix("/api/v1/rooms/");
    let room = path
        .map(|path| path.split_once('/').unwrap_or((path, "")))
        .filter(|(_, route)| *route != "stream")
        .map(|(room, _)| percent_encoding::percent_decode_str(room).decode_utf8_lossy().into_owned());
    let (Some(cluster), Some(room)) = (&app.rooms.cluster, room.filter(|room| app.rooms.get(room).is_err())) else {
        return Ok(next.run(request).await);
    };
    if !cluster.knows(&room).await {
        return Ok(next.run(request).await);
    }
    let (mut parts, _) = request.into_parts();
    if parts.extensions.get::<Forwarded>().is_some() {
        return Err(between_owners(&room).into());
    }
    // This node has judged the origin, and will compress the reply.
    parts.headers.remove(header::ORIGIN);
    parts.headers.remove(header::ACCEPT_ENCODING);
    parts.headers.insert(header::HOST, header::HeaderValue::from_static("localhost"));
    let RawBody(body) = parts.extensions.remove().unwrap_or_default();
    let request =
        Request::Http { method: parts.method.to_string(), uri: parts.uri.to_string(), headers: listed(&parts.headers) };
    let ((status, headers), body): ((u16, Headers), _) = cluster.ask_with(&room, request, &body).await?;
    Ok((StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY), mapped(headers), Body::from(body))
        .into_response())
}

/// The owner's side of every request.
pub async fn answer(cluster: Arc<Cluster>, app: App, router: Router, bytes: Vec<u8>) -> Vec<u8> {
    let mut tail = Default::default();
    let outcome: Result<Value, Problem> = async {
        let unknown = || Problem::new(503, "stopped", "The nodes of this cluster run different versions of flockd.");
        let ((name, request), body): ((String, Request), _) = unpack(&bytes).ok_or_else(unknown)?;
        let room = app.rooms.get(&name).map_err(|_| between_owners(&name))?;
        Ok(match request {
            Request::Summary => json!(room.read(|room, now| room.summary(now)).await?),
            Request::Identify(token) => json!(room.read(move |room, _| room.identify(&token)).await??),
            Request::Change(actor, command) => json!(room.change(actor, command.into()).await?),
            Request::Attend(attendance) => json!(cluster.attend(room, attendance)),
            Request::Http { method, uri, headers } => {
                let request = extract::Request::builder().method(&method[..]).uri(uri).extension(Forwarded);
                let mut request = request.body(Body::from(body.to_vec())).map_err(|_| unknown())?;
                *request.headers_mut() = mapped(headers);
                let Ok(response) = router.oneshot(request).await;
                let (parts, body) = response.into_parts();
                tail = axum::body::to_bytes(body, usize::MAX).await.unwrap_or_default();
                json!((parts.status.as_u16(), listed(&parts.headers)))
            }
        })
    }
    .await;
    pack(&outcome, &tail)
}
