use std::collections::VecDeque;
use std::time::Duration;

use flockd_protocol::api::{Applied, RosterEntry};
use flockd_protocol::frame::{Decoder, Frame};
use flockd_protocol::message::{ClientMessage, RoomView, ServerMessage, VERSION, View};
use flockd_protocol::{AnyCommand, api};
use flockd_scenario::merge_patch;
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config, tungstenite};

use crate::client::CONNECT;
use crate::{Error, Room};

/// The server pings every ten seconds, so this much silence means that it is gone.
const SILENCE: Duration = Duration::from_secs(25);
/// Frames taken in between acks, as on the page.
const ACK_EVERY: u64 = 2;
/// Frames this far apart come from a busy server, which is spared half the acks.
const SPARSE: Duration = Duration::from_millis(150);
/// The wait before the first try to reconnect. It doubles with each try.
const FIRST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How long a stream tries to reconnect before it gives an error.
const PATIENCE: Duration = Duration::from_secs(60);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// Something that a [`Stream`] has taken in.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The world has changed. [`Stream::world`] gives it.
    Frame,
    /// The settings or the scenario have changed. [`Stream::room`] gives them.
    Room,
    /// The latest things that people did, if the view asks for them.
    Activity(Vec<api::Event>),
    /// Everyone who has joined, for the host, if the view asks for activity.
    Roster(Vec<RosterEntry>),
    /// The connection broke and has been made again. Frames in between are lost.
    Reconnected,
}

/// A room, followed live through the binary stream. It reconnects by itself.
///
/// It takes frames in only as they are asked for. A slow reader skips ahead, and is a window of frames behind at most.
pub struct Stream {
    room: Room,
    socket: Option<Socket>,
    decoder: Decoder,
    document: Value,
    view: View,
    /// The view that the server knows of.
    sent_view: View,
    reconnection: Option<Reconnection>,
    /// When the server last sent anything.
    heard: Instant,
    /// What came in while a command's result was awaited.
    backlog: VecDeque<Event>,
    /// On this connection.
    frames: u64,
    acked: u64,
    last_frame: Instant,
    /// The time between the last two frames.
    frame_gap: Duration,
    commands: u64,
    bytes: u64,
}

/// A task that opens the stream again. It outlives the call that started it, which may be canceled at any moment.
struct Reconnection(JoinHandle<Result<Stream, Error>>);

impl Reconnection {
    fn start(room: Room, view: View) -> Self {
        Self(tokio::spawn(async move {
            let began = Instant::now();
            let mut wait = FIRST_WAIT;
            loop {
                // The wait is random, so that a crowd does not come back in step.
                sleep(wait.mul_f64(rand::random_range(0.5..1.5))).await;
                match Stream::open(room.clone(), view).await {
                    Err(error) if error.problem().is_none_or(|it| it.status >= 500) && began.elapsed() < PATIENCE => {}
                    outcome => return outcome,
                }
                wait = LONGEST_WAIT.min(wait * 2);
            }
        }))
    }
}

impl Drop for Reconnection {
    fn drop(&mut self) {
        self.0.abort();
    }
}

enum Incoming {
    Event(Event),
    /// The answer to a command, or with a null id to `auth`.
    Answer(Value, Result<Applied, Error>),
    Other,
}

impl Room {
    /// Follows it live.
    pub async fn stream(&self) -> Result<Stream, Error> {
        self.stream_with(View::default()).await
    }

    /// Follows a part of it, or more, from the first frame on.
    pub async fn stream_with(&self, view: View) -> Result<Stream, Error> {
        Stream::open(self.clone(), view).await
    }
}

impl Stream {
    pub(crate) async fn open(room: Room, view: View) -> Result<Self, Error> {
        let mut stream = Self {
            room,
            socket: None,
            decoder: Decoder::default(),
            document: Value::Null,
            view,
            sent_view: view,
            reconnection: None,
            heard: Instant::now(),
            backlog: VecDeque::new(),
            frames: 0,
            acked: 0,
            last_frame: Instant::now(),
            frame_gap: Duration::ZERO,
            commands: 0,
            bytes: 0,
        };
        stream.connect().await.map(|()| stream)
    }

    /// Waits for the next frame, and returns the world in it.
    pub async fn frame(&mut self) -> Result<Frame, Error> {
        while self.next().await? != Event::Frame {}
        Ok(self.world())
    }

    /// Waits for whatever comes next. It may be dropped half way, as in a `select!`, without loss.
    /// A reconnection that it has begun goes on meanwhile.
    pub async fn next(&mut self) -> Result<Event, Error> {
        loop {
            if let Some(event) = self.backlog.pop_front() {
                return Ok(event);
            }
            match self.receive().await {
                Ok(Incoming::Event(event)) => return Ok(event),
                Ok(_) => {}
                Err(Error::Unreachable(_)) => self.reconnect().await?,
                Err(error) => return Err(error),
            }
        }
    }

    /// Sends a command, and waits until it has applied. If the connection breaks it is not sent again.
    pub async fn command(&mut self, command: impl Into<AnyCommand>) -> Result<Applied, Error> {
        if self.socket.is_none() {
            self.reconnect().await?;
        }
        self.commands += 1;
        self.say(&ClientMessage::Command { id: self.commands.into(), command: command.into(), drag: None }).await?;
        self.answer_to(self.commands.into()).await
    }

    /// Asks for less than everything, or for more.
    pub async fn set_view(&mut self, view: View) -> Result<(), Error> {
        self.view = view;
        self.send_view().await
    }

    /// The world as of the last frame taken in.
    pub fn world(&self) -> Frame {
        self.decoder.frame()
    }

    /// The tick of the last frame taken in.
    pub fn tick(&self) -> u64 {
        self.decoder.tick()
    }

    /// The room's settings and scenario, once they have come, which is before the first frame.
    pub fn room(&self) -> Option<RoomView> {
        serde::Deserialize::deserialize(&self.document).ok()
    }

    /// The bytes of all messages taken in so far.
    pub fn bytes_received(&self) -> u64 {
        self.bytes
    }

    async fn connect(&mut self) -> Result<(), Error> {
        let mut url = self.room.client.url(&["rooms", &self.room.name, "stream"]);
        url.query_pairs_mut()
            .append_pair("v", &VERSION.to_string())
            .append_pair("view", &serde_json::json!(self.view).to_string());
        let config = WebSocketConfig::default().read_buffer_size(4 << 10).max_frame_size(Some(64 << 20));
        let connected =
            timeout(CONNECT, connect_async_with_config(url.as_str().replacen("http", "ws", 1), Some(config), true))
                .await;
        let (socket, _) = connected.map_err(Error::unreachable)?.map_err(|error| match error {
            tungstenite::Error::Http(reply) => {
                Error::from_reply(reply.status().as_u16(), reply.body().as_deref().unwrap_or_default())
            }
            other => Error::unreachable(other),
        })?;
        self.socket = Some(socket);
        if let Some(secret) = self.room.client.secret.clone() {
            self.say(&ClientMessage::Auth { key: Some(secret.clone()), token: Some(secret) }).await?;
            self.answer_to(Value::Null).await?;
        }
        Ok(())
    }

    async fn reconnect(&mut self) -> Result<(), Error> {
        let start = || Reconnection::start(self.room.clone(), self.view);
        let outcome = (&mut self.reconnection.get_or_insert_with(start).0).await;
        self.reconnection = None;
        let mut fresh = outcome.map_err(Error::unreachable)??;
        // The old world and room stand until the new connection has brought its own.
        if fresh.frames == 0 {
            std::mem::swap(&mut fresh.decoder, &mut self.decoder);
        }
        if fresh.document.is_null() {
            fresh.document = self.document.take();
        }
        fresh.backlog.push_front(Event::Reconnected);
        fresh.bytes += self.bytes;
        *self = Self { view: self.view, commands: self.commands, ..fresh };
        Ok(())
    }

    async fn send_view(&mut self) -> Result<(), Error> {
        self.say(&ClientMessage::View(self.view)).await?;
        self.sent_view = self.view;
        Ok(())
    }

    async fn say(&mut self, message: &ClientMessage) -> Result<(), Error> {
        let text = serde_json::to_string(message).map_err(Error::garbled)?;
        let sent = self.socket()?.send(Message::text(text)).await;
        sent.map_err(Error::unreachable).inspect_err(|_| self.socket = None)
    }

    fn socket(&mut self) -> Result<&mut Socket, Error> {
        self.socket.as_mut().ok_or_else(|| Error::Unreachable("the connection is closed".into()))
    }

    async fn answer_to(&mut self, id: Value) -> Result<Applied, Error> {
        loop {
            match self.receive().await? {
                Incoming::Answer(answered, outcome) if answered == id => return outcome,
                // Each kind of event stands for the latest of something, so one of a kind is enough.
                Incoming::Event(event) => {
                    self.backlog.retain(|earlier| std::mem::discriminant(earlier) != std::mem::discriminant(&event));
                    self.backlog.push_back(event);
                }
                _ => {}
            }
        }
    }

    async fn receive(&mut self) -> Result<Incoming, Error> {
        if self.sent_view != self.view {
            self.send_view().await?;
        }
        // Before reading rather than after, so that no wait comes between taking a frame in and reporting it.
        if self.frames >= self.acked + if self.frame_gap > SPARSE { 2 * ACK_EVERY } else { ACK_EVERY } {
            self.say(&ClientMessage::Ack { frames: self.frames }).await?;
            self.acked = self.frames;
        }
        // The deadline does not start over with each call, since each may be canceled long before it.
        let incoming = match timeout_at(self.heard + SILENCE, self.socket()?.next()).await {
            Ok(Some(Ok(message))) => self.take_in(message),
            Ok(Some(Err(error))) => Err(Error::unreachable(error)),
            Ok(None) | Err(_) => Err(Error::Unreachable("the connection was lost".into())),
        };
        incoming.inspect_err(|_| self.socket = None)
    }

    fn take_in(&mut self, message: Message) -> Result<Incoming, Error> {
        self.bytes += message.len() as u64;
        self.heard = Instant::now();
        let text = match message {
            Message::Binary(frame) => {
                self.frames += 1;
                self.frame_gap = self.heard - self.last_frame;
                self.last_frame = self.heard;
                return self.decoder.read(&frame).map(|()| Incoming::Event(Event::Frame)).map_err(Error::garbled);
            }
            Message::Text(text) => text,
            _ => return Ok(Incoming::Other),
        };
        Ok(match serde_json::from_str(&text).map_err(Error::garbled)? {
            ServerMessage::Room { room } => {
                self.document = serde_json::json!(room);
                Incoming::Event(Event::Room)
            }
            ServerMessage::RoomPatch { patch } => {
                merge_patch::apply(&mut self.document, &patch);
                Incoming::Event(Event::Room)
            }
            ServerMessage::Activity { events } => Incoming::Event(Event::Activity(events)),
            ServerMessage::Roster { participants } => Incoming::Event(Event::Roster(participants)),
            ServerMessage::Result { id, error: Some(problem), .. } => {
                Incoming::Answer(id, Err(Error::Refused(problem.into())))
            }
            ServerMessage::Result { id, applied, .. } => {
                Incoming::Answer(id, applied.ok_or_else(|| Error::garbled("an empty result")))
            }
            ServerMessage::Welcome { .. } => Incoming::Answer(Value::Null, Ok(Applied::default())),
            ServerMessage::Error { error } => Incoming::Answer(Value::Null, Err(Error::Refused(error.into()))),
            _ => Incoming::Other,
        })
    }
}
