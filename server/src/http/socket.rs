//! The WebSocket: frames out, commands in.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use axum::Extension;
use axum::extract::FromRequestParts;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Batch};
use flockd_protocol::message::{ClientMessage, ServerMessage, View};
use flockd_room::limits::{Rate, TokenBucket};
use flockd_room::people::Actor;
use flockd_scenario::input;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, OptionFuture};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tungstenite::error::ProtocolError;

use super::gate::MESSAGE_BYTES;
use super::state::App;
use crate::messages as msg;
use crate::sharing::Admission;
use flockd_service::feed::{self, Format, Viewer};
use flockd_service::routes::extract::{Params, Who};
use flockd_service::routes::link::{HEARTBEAT, Link};
use flockd_service::routes::openapi::{Api, Describe};
use flockd_service::routes::reply::{Refusal, Result};

/// The library's default is 128 KiB for each socket, which a crowd cannot afford. It is zeroed for each read.
const READ_BUFFER: usize = 512;
const PING: Duration = Duration::from_secs(10);
/// A client that sends nothing for this long, not even a pong, is gone.
const SILENCE: Duration = Duration::from_secs(45);
const SEND_DEADLINE: Duration = Duration::from_secs(15);
/// How long the closing handshake may take.
const CLOSE_HANDSHAKE: Duration = Duration::from_secs(1);
/// Commands that one socket may have waiting behind the one under way.
const WAITING: usize = 128;
/// Messages from a guest, where each KiB counts as one more. Beyond this the socket is simply read more slowly.
const MESSAGE_RATE: Rate = Rate { per_second: 300.0, burst: 1_200.0 };

const GOING_AWAY: u16 = 1001;
const PROTOCOL_ERROR: u16 = 1002;
const NOT_UTF_8: u16 = 1007;
const TOO_BIG: u16 = 1009;
const ROOM_STOPPED: u16 = 1011;
const ROOM_REMOVED: u16 = 4004;

pub fn routes(api: &mut Api) {
    api.tag = "Streaming";
    api.add("GET /rooms/{room}/stream", "stream", "Follow a room on a WebSocket", upgrade).upgrades("A WebSocket.");
}

#[derive(Deserialize, JsonSchema)]
struct StreamQuery {
    /// The latest version of the protocol that the client speaks.
    #[schemars(range(min = 1))]
    #[serde(rename = "v")]
    _version: Option<u32>,
    /// How frames are written.
    #[serde(default)]
    format: Format,
    /// The fields of a first `view` message, as JSON. It spares a viewer of a huge world one whole keyframe.
    #[serde(default)]
    view: View,
}

/// The handshake or what is wrong with it, and what ends the socket when sharing stops.
struct Upgrade(std::result::Result<WebSocketUpgrade, WebSocketUpgradeRejection>, Admission);

impl<S: Send + Sync> FromRequestParts<S> for Upgrade {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Self(
            WebSocketUpgrade::from_request_parts(parts, state).await,
            parts.extensions.remove().unwrap_or_default(),
        ))
    }
}

impl Describe for Upgrade {}

async fn upgrade(
    Extension(app): Extension<App>,
    link: Link,
    Who(actor): Who,
    Params(query): Params<StreamQuery>,
    Upgrade(upgrade, Admission(unshared)): Upgrade,
) -> Result<Response> {
    let upgrade = match upgrade {
        Ok(upgrade) => upgrade,
        Err(rejection) => return Ok(refuse_upgrade(&rejection)),
    };
    let (mut viewer, hello) = link.admit(&app, query.format)?;
    viewer.set_view(query.view);
    let limited = upgrade
        .read_buffer_size(READ_BUFFER)
        .write_buffer_size(0)
        .max_message_size(MESSAGE_BYTES)
        .max_frame_size(MESSAGE_BYTES);
    Ok(limited.on_upgrade(move |socket| {
        let tasks = app.tasks.clone();
        let session = Session {
            app,
            link,
            viewer,
            socket,
            actor: Actor::Guest(None),
            out: vec![hello],
            waiting: VecDeque::new(),
            running: None,
            message_budget: TokenBucket::default(),
        };
        tasks.track_future(session.run(actor, unshared))
    }))
}

fn refuse_upgrade(rejection: &WebSocketUpgradeRejection) -> Response {
    let detail = match rejection {
        WebSocketUpgradeRejection::InvalidWebSocketVersionHeader(_) => msg::websocket_version(),
        WebSocketUpgradeRejection::WebSocketKeyHeaderMissing(_) => msg::websocket_key_missing(),
        _ => msg::not_a_websocket(),
    };
    ([(header::SEC_WEBSOCKET_VERSION, "13")], Refusal::from(Problem::invalid(detail))).into_response()
}

struct Session {
    app: App,
    link: Link,
    viewer: Viewer,
    socket: WebSocket,
    actor: Actor,
    out: Vec<feed::Message>,
    /// One command is under way at a time, so they apply in the order sent, `step` included.
    waiting: VecDeque<(Value, Actor, Batch)>,
    running: Option<BoxFuture<'static, (Value, std::result::Result<Applied, Problem>)>>,
    message_budget: TokenBucket,
}

/// Why a session ends: what to close with, unless the client is gone.
type End = Option<(u16, &'static str)>;

/// How to end after a message that could not be read.
fn end_after(error: axum::Error) -> End {
    match *error.into_inner().downcast().ok()? {
        tungstenite::Error::Capacity(_) => Some((TOO_BIG, "a message was over 64 KiB")),
        tungstenite::Error::Utf8(_) => Some((NOT_UTF_8, "a text message was not UTF-8")),
        tungstenite::Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => None,
        tungstenite::Error::Protocol(_) => Some((PROTOCOL_ERROR, "a frame broke the WebSocket protocol")),
        _ => None,
    }
}

impl Session {
    async fn run(mut self, actor: Actor, unshared: CancellationToken) {
        // Every viewer holds this future, which would hold one that is handed over by value twice.
        let ended = unshared.run_until_cancelled(pin!(self.serve(actor))).await;
        let Self { mut socket, viewer, .. } = self;
        drop(viewer);
        if let Some((code, reason)) = ended.flatten() {
            let handshake = async {
                _ = socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
                while let Some(Ok(_)) = socket.recv().await {}
            };
            _ = timeout(CLOSE_HANDSHAKE, handshake).await;
        }
    }

    async fn serve(&mut self, actor: Actor) -> End {
        if actor != Actor::Guest(None) {
            self.authenticate(actor).await;
        }
        let mut last_received = Instant::now();
        let mut pinged = last_received;
        let mut has_sent = true;
        let mut heartbeat = interval_at(last_received + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.start_next_command();
            self.viewer.catch_up(&mut self.out).await;
            has_sent |= !self.out.is_empty();
            self.flush().await?;
            tokio::select! {
                biased;
                changed = self.viewer.changed() => if changed.is_err() { return self.ending() },
                Some((id, outcome)) = OptionFuture::from(self.running.as_mut()) => {
                    self.running = None;
                    self.answer(id, outcome);
                }
                message = self.socket.recv() => match message? {
                    Ok(Message::Close(_)) => {
                        // The library has queued its answer, and sends it with the next read.
                        _ = timeout(CLOSE_HANDSHAKE, self.socket.recv()).await;
                        return None;
                    }
                    Ok(message) => {
                        last_received = Instant::now();
                        self.handle(message).await;
                    }
                    Err(error) => return end_after(error),
                },
                now = heartbeat.tick() => {
                    // A room of this node ends its feed when the server stops, but one that is relayed does not.
                    if self.app.stopping.is_cancelled() {
                        return self.ending();
                    }
                    if now.saturating_duration_since(last_received) > SILENCE {
                        return None;
                    }
                    if !std::mem::take(&mut has_sent) && !self.viewer.view().hidden {
                        self.out.push(ServerMessage::Heartbeat {}.into());
                    }
                    if now.saturating_duration_since(pinged) >= PING {
                        pinged = now;
                        self.out.push(feed::Message::Ping(Default::default()));
                    }
                    self.flush().await?;
                }
            }
        }
    }

    /// Why the room has no more to send.
    fn ending(&self) -> End {
        Some(if self.app.stopping.is_cancelled() {
            (GOING_AWAY, "the server is stopping")
        } else if self.viewer.room_is_removed() {
            (ROOM_REMOVED, "the room was removed")
        } else {
            (ROOM_STOPPED, "the room has stopped")
        })
    }

    /// Sends what is in `out`. Returns none if the client is gone, or takes too long.
    async fn flush(&mut self) -> Option<()> {
        for message in self.out.drain(..) {
            self.app.stats().bytes.inc_by(message.data().len() as u64);
            let message = match message {
                feed::Message::Text(json) => Message::Text(json.try_into().ok()?),
                feed::Message::Binary(frame) => Message::Binary(frame),
                feed::Message::Ping(data) => Message::Ping(data),
            };
            timeout(SEND_DEADLINE, self.socket.send(message)).await.ok()?.ok()?;
        }
        Some(())
    }

    async fn handle(&mut self, message: Message) {
        let size = message.clone().into_data().len();
        if self.actor != Actor::Host {
            while let Err(wait) =
                self.message_budget.spend(MESSAGE_RATE, 1.0 + (size >> 10) as f64, flockd_service::runtime::now())
            {
                sleep(Duration::from_secs_f64(wait)).await;
            }
        }
        match message {
            Message::Text(text) => self.handle_text(&text).await,
            Message::Binary(_) => self.refuse(Problem::invalid(msg::binary_message())),
            Message::Pong(count) => {
                self.viewer.ack(count.first_chunk().map_or(0, |it| u64::from_le_bytes(*it)), Format::Json)
            }
            Message::Ping(_) | Message::Close(_) => {}
        }
    }

    async fn handle_text(&mut self, text: &str) {
        // Acks are most of what a crowd says, so they skip the careful reading.
        if let Ok(ClientMessage::Ack { frames }) = serde_json::from_str(text) {
            return self.viewer.ack(frames, Format::Binary);
        }
        let mut fields: Value = match input::from_json::<serde_json::Map<String, Value>>(text.as_bytes()) {
            Ok(fields) => fields.into(),
            Err(faults) => return self.refuse(faults.into()),
        };
        if fields["type"] == "command" {
            return self.handle_command(
                fields["id"].take(),
                fields["command"].take(),
                fields["drag"].as_u64().map(|drag| drag as u32),
            );
        }
        match input::conform(fields) {
            Ok(ClientMessage::Auth { key: Some(key), .. }) if self.app.settings.key.matches(&key) => {
                self.authenticate(Actor::Host).await
            }
            Ok(ClientMessage::Auth { key, token }) => self.authenticate(Actor::Guest(token.or(key))).await,
            Ok(ClientMessage::View(view)) => self.viewer.set_view(view),
            Ok(ClientMessage::Ack { frames }) => self.viewer.ack(frames, Format::Binary),
            Ok(_) => {}
            Err(faults) => self.refuse(faults.into()),
        }
    }

    fn handle_command(&mut self, id: Value, command: Value, drag: Option<u32>) {
        match input::conform(command) {
            Ok(command) if self.waiting.len() < WAITING => {
                self.waiting.push_back((
                    id,
                    self.actor.clone(),
                    Batch { commands: vec![command], at_tick: None, drag },
                ));
            }
            Ok(_) => {
                let detail = msg::too_many_waiting_commands(WAITING);
                self.answer(id, Err(Problem::new(429, "rate", detail).retry_after(1.0)));
            }
            Err(faults) => self.answer(id, Err(faults.into())),
        }
    }

    async fn authenticate(&mut self, actor: Actor) {
        // Asking the room takes a large future, which is needed only now.
        match Box::pin(self.link.identify(&mut self.viewer, &actor)).await {
            Ok(welcome) => {
                self.actor = actor;
                self.out.push(welcome);
            }
            Err(problem) => self.refuse(problem),
        }
    }

    fn start_next_command(&mut self) {
        if self.running.is_none()
            && let Some((id, actor, batch)) = self.waiting.pop_front()
        {
            self.running = Some(self.link.clone().change(actor, batch).map(|outcome| (id, outcome)).boxed());
        }
    }

    fn answer(&mut self, id: Value, outcome: std::result::Result<Applied, Problem>) {
        let error = outcome.as_ref().err().cloned().inspect(|problem| self.app.stats().refused(&problem.code));
        self.out.push(ServerMessage::Result { id, applied: outcome.ok(), error }.into());
    }

    fn refuse(&mut self, error: Problem) {
        self.app.stats().refused(&error.code);
        self.out.push(ServerMessage::Error { error }.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_small_since_a_crowd_holds_thousands() {
        fn size_of_future<F: Future>(_: fn(Session, Actor, CancellationToken) -> F) -> usize {
            size_of::<F>()
        }
        let bytes = size_of_future(Session::run);
        assert!(bytes < 3_500, "{bytes}");
    }
}
