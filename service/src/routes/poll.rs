//! The stream over plain HTTP, for networks that block WebSocket.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use flockd_protocol::message::{ServerMessage, View};
use flockd_room::Time;
use flockd_room::people::{Actor, secret};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::App;
use super::extract::{InRoom, Params, Who};
use super::link::{HEARTBEAT, Link};
use super::openapi::Api;
use super::reply::Result;
use crate::feed::{Format, Message, Viewer};
use crate::rooms::AnyRoom;
use crate::runtime::{self, lock, now, sleep, timeout};

pub const SESSION: &str = "flockd-session";
const MEDIA_TYPE: &str = "application/vnd.flockd.messages";
/// How long a session waits for its next poll.
const LAPSE: Duration = Duration::from_secs(20);

pub fn routes(api: &mut Api) {
    api.tag = "Streaming";
    api.add("GET /rooms/{room}/poll", "poll", "Follow a room without a WebSocket", poll).gives(MEDIA_TYPE, json!({}));
}

/// Sessions between polls. Each name is good for one poll, so a reply that is lost on the way starts a new
/// conversation rather than a broken chain.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<String, Session>>);

struct Session {
    room: String,
    actor: Actor,
    viewer: Viewer,
    parked: Time,
}

impl Sessions {
    /// Drops those that nobody has come back for, for as long as it is polled.
    pub(super) async fn sweep(&self) {
        loop {
            sleep(LAPSE / 4).await;
            lock(&self.0).retain(|_, session| now() - session.parked < LAPSE);
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct PollQuery {
    /// The `Flockd-Session` header of the last reply.
    session: Option<String>,
    /// The fields of a `view` message, as JSON.
    #[serde(default)]
    view: View,
}

async fn poll(
    State(app): State<App>,
    InRoom(room): InRoom,
    Who(actor): Who,
    Params(query): Params<PollQuery>,
) -> Result<Response> {
    let name = room.name.clone();
    let link = Link(AnyRoom::Here(room));
    let mut out = Vec::new();
    let known = query.session.and_then(|name| lock(&app.sessions.0).remove(&name));
    let mut session = match known.filter(|session| session.room == name) {
        Some(session) => session,
        None => {
            let (viewer, hello) = link.admit(&app, Format::Binary)?;
            out.push(hello);
            Session { room: name, actor: Actor::Guest(None), viewer, parked: now() }
        }
    };
    if actor != session.actor {
        session.viewer.identify(false, None);
        out.push(
            link.identify(&mut session.viewer, &actor)
                .await
                .unwrap_or_else(|error| ServerMessage::Error { error }.into()),
        );
        session.actor = actor;
    }
    // A browser has no link that fewer boids would spare. There a poll is late only because a tick was slow.
    session.viewer.polled(if cfg!(target_family = "wasm") { Duration::ZERO } else { now() - session.parked });
    session.viewer.set_view(query.view);
    let open = gather(&mut session.viewer, &mut out).await;

    let mut body = Vec::new();
    for message in out {
        body.push(matches!(message, Message::Binary(_)).into());
        let data = message.data();
        body.extend((data.len() as u32).to_le_bytes());
        body.extend_from_slice(data);
    }
    app.stats().bytes.inc_by(body.len() as u64);
    // The letter keeps the name from reading as a number.
    let name = format!("s{}", secret(&mut runtime::rng()));
    if open {
        lock(&app.sessions.0).insert(name.clone(), Session { parked: now(), ..session });
    }
    Ok(([(header::CONTENT_TYPE.as_str(), MEDIA_TYPE), (SESSION, &name)], body).into_response())
}

/// Waits until there is something in `out`, if only a heartbeat. Returns whether the room is still there.
async fn gather(viewer: &mut Viewer, out: &mut Vec<Message>) -> bool {
    let deadline = now() + HEARTBEAT;
    loop {
        viewer.catch_up(out).await;
        if !out.is_empty() {
            return true;
        }
        let changed = timeout(deadline - now(), viewer.changed()).await;
        if !matches!(changed, Some(Ok(()))) {
            out.push(ServerMessage::Heartbeat {}.into());
            return changed.is_none();
        }
    }
}
