//! A request about a room that runs elsewhere is passed on whole, so there is one set of routes.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use flockd_protocol::api::Applied;
use flockd_room::people::Actor;
use percent_encoding::percent_decode_str;

use super::state::App;
use flockd_service::rooms::{AnyRoom, between_owners, home_of};
use flockd_service::routes::RawBody;
use flockd_service::routes::reply::{Json, Result};

/// Marks a request that another node has passed on, so that it is not passed on again.
#[derive(Clone)]
struct Forwarded;

/// The routes as they answer what other nodes pass on.
pub fn for_peers(router: Router) -> Router {
    router.layer(Extension(Forwarded))
}

/// The room whose owner must answer at this path, and whether the path is the room itself.
/// Only sockets are served where they arrive.
fn room_in(path: &str) -> Option<(String, bool)> {
    let rest = path.strip_prefix("/api/v1/rooms/")?;
    let (room, route) = rest.split_once('/').unwrap_or((rest, ""));
    let name = percent_decode_str(room).decode_utf8_lossy();
    (route != "stream").then(|| (home_of(&name).into(), rest == room && home_of(&name) == name))
}

pub async fn to_owner(State(app): State<App>, request: Request, next: Next) -> Result<Response> {
    let Some((room, is_whole_room)) = room_in(request.uri().path()) else { return Ok(next.run(request).await) };
    let Ok(AnyRoom::Elsewhere(peers, room)) = app.rooms.find(&room).await else { return Ok(next.run(request).await) };
    let (mut parts, _) = request.into_parts();
    if parts.extensions.get::<Forwarded>().is_some() {
        return Err(between_owners(&room).into());
    }
    // This node has judged the origin, and will compress the reply.
    parts.headers.remove(header::ORIGIN);
    parts.headers.remove(header::ACCEPT_ENCODING);
    parts.headers.insert(header::HOST, HeaderValue::from_static("localhost"));
    let RawBody(body) = parts.extensions.remove().unwrap_or_default();
    let removes = is_whole_room && parts.method == Method::DELETE && parts.extensions.get() == Some(&Actor::Host);
    match peers.forward(&room, Request::from_parts(parts, body)).await {
        // While the store is full no node can take a room, and removing one is the way out.
        Err(_) if removes => {
            peers.remove(&room).await?;
            Ok(Json::<Applied>::from(Applied::default()).into_response())
        }
        outcome => Ok(outcome?.map(Body::from)),
    }
}
