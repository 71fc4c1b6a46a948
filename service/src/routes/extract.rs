//! What handlers take from a request. Each kind refuses with a problem, and describes itself for the OpenAPI document.

use axum::body::Bytes;
use axum::extract::{FromRequestParts, RawPathParams, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use flockd_protocol::Problem;
use flockd_room::people::{Actor, host_only};
use flockd_room::storage::RetryKey;
use flockd_room::{Request, Response};
use flockd_scenario::input;
use flockd_scenario::input::excerpt;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::app::App;
use super::link::Link;
use super::openapi::{Describe, Operation};
use super::reply::{Json, Refusal, Result};
use crate::messages as msg;
use crate::rooms::RoomHandle;

/// Implements an extractor as an expression of the request's parts and the app.
macro_rules! extractor {
    ($type:ident $(<$t:ident>)?, |$parts:ident, $app:ident| $body:expr) => {
        impl$(<$t: JsonSchema + DeserializeOwned + 'static>)? FromRequestParts<App> for $type$(<$t>)? {
            type Rejection = Refusal;

            async fn from_request_parts($parts: &mut Parts, $app: &App) -> Result<Self> {
                $body
            }
        }
    };
}

/// Who the request says it is from.
pub struct Who(pub Actor);
extractor!(Who, |parts, _app| Ok(Self(parts.extensions.get().cloned().unwrap_or(Actor::Guest(None)))));

/// Proof that the request is the host's.
pub struct Host;
extractor!(Host, |parts, _app| match parts.extensions.get() {
    Some(Actor::Host) => Ok(Self),
    _ => Err(host_only(flockd_room::messages::to_do_this()).into()),
});

/// The room that the path names.
pub struct InRoom(pub RoomHandle);

impl InRoom {
    /// The room's answer to a request, as JSON.
    pub async fn json<T, const STATUS: u16>(
        &self,
        actor: &Actor,
        request: impl Into<Request>,
    ) -> Result<Json<T, STATUS>>
    where
        T: TryFrom<Response, Error = Problem> + Serialize,
    {
        Ok(self.0.ask::<T>(actor, request).await?.into())
    }
}

extractor!(InRoom, |parts, app| {
    let mut room = app.rooms.get(&path_part(parts, "room").await?.unwrap_or_default())?;
    room.retry_key = parts.extensions.get().cloned();
    Ok(Self(room))
});

/// The request's `Content-Type`, which is empty if it has none.
pub struct MediaType(pub String);
extractor!(MediaType, |parts, _app| {
    Ok(Self(parts.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default().into()))
});

/// The request's `Idempotency-Key`.
pub struct Retry(pub Option<RetryKey>);
extractor!(Retry, |parts, _app| Ok(Self(parts.extensions.get().cloned())));

extractor!(Link, |parts, app| Ok(Self(app.rooms.find(&path_part(parts, "room").await?.unwrap_or_default()).await?)));

/// The `{id}` of the path, or 0 in a route that has none.
pub struct Id(pub u32);
extractor!(Id, |parts, _app| {
    let text = path_part(parts, "id").await?.unwrap_or("0".into());
    let bad = |_| Problem::invalid(msg::not_an_id(excerpt(&text)));
    Ok(Self(text.parse().map_err(bad)?))
});

/// The `{name}` of the path, or nothing in a route that has none.
pub struct Name(pub String);
extractor!(Name, |parts, _app| Ok(Self(path_part(parts, "name").await?.unwrap_or_default())));

async fn path_part(parts: &mut Parts, name: &str) -> Result<Option<String>> {
    let all = RawPathParams::from_request_parts(parts, &()).await;
    let all = all.map_err(|_| Problem::invalid(msg::path_not_utf8()))?;
    Ok(all.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into()))
}

/// A request's body, read whole.
#[derive(Clone, Default)]
pub struct RawBody(pub Bytes);
extractor!(RawBody, |parts, _app| Ok(parts.extensions.remove().unwrap_or_default()));

/// A JSON body.
pub struct Body<T>(pub T);
extractor!(Body<T>, |parts, app| Ok(Self(input::from_json(&RawBody::from_request_parts(parts, app).await?.0)?)));

/// The query. A value that reads as JSON is taken as that, and any other, or any `name` or `room`, as text.
pub struct Params<T>(pub T);
extractor!(Params<T>, |parts, _app| {
    let pairs: Vec<(String, String)> =
        serde_urlencoded::from_str(parts.uri.query().unwrap_or_default()).unwrap_or_default();
    let typed = pairs.into_iter().map(|(key, text)| {
        let value = serde_json::from_str(&text).ok().filter(|_| key != "name" && key != "room");
        (key, value.unwrap_or(Value::String(text)))
    });
    Ok(Self(input::conform(typed.collect::<Map<_, _>>().into())?))
});

impl Describe for State<App> {}
impl<T> Describe for axum::Extension<T> {}
impl Describe for InRoom {}
impl Describe for Link {}
impl Describe for Id {}
impl Describe for Retry {}
impl Describe for MediaType {}
impl Describe for Name {}
impl Describe for RawBody {}
impl Describe for Who {}

impl Describe for Host {
    fn describe(operation: &mut Operation) {
        operation.needs_key();
    }
}

impl<T: JsonSchema> Describe for Body<T> {
    fn describe(operation: &mut Operation) {
        let schema = operation.schema::<T>();
        operation.takes("application/json", schema);
    }
}

impl<T: JsonSchema> Describe for Params<T> {
    fn describe(operation: &mut Operation) {
        operation.asks::<T>();
    }
}
