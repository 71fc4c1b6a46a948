//! The JSON messages on a room's stream. `docs/protocol.md` describes the conversation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::{Applied, Event, Participant, Role, RoomStatus, RosterEntry};
use crate::frame::Frame;
use crate::{AnyCommand, Problem};

/// The version of the conversation, as `hello` states it.
pub const VERSION: u32 = 1;
/// Binary frames that the server sends ahead of the client's last `ack`.
pub const WINDOW: u64 = 8;

/// What a client says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClientMessage {
    /// Says who the client is. The answer is `welcome` or `error`.
    Auth {
        /// The host's key.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        key: Option<String>,
        /// A participant's token.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        token: Option<String>,
    },
    /// Asks for a change. The answer is the `result` with the same `id`.
    Command {
        /// The client's own label.
        id: Value,
        /// The change.
        command: AnyCommand,
        /// As in a batch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        drag: Option<u32>,
    },
    /// Reports the binary frames taken in so far.
    Ack {
        /// Counted from the start of this connection.
        frames: u64,
    },
    /// Asks for less than everything, or for more. It replaces the last `view`.
    View(View),
}

/// What a viewer wants to be sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct View {
    /// The part of the world on screen, as `[left, top, right, bottom]`. With it, a huge world comes as a bounded
    /// stream: every boid there when they are few enough, and else an even sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<[f64; 4]>,
    /// The pixels that `area` is wide on screen. With it, a field comes no finer than they can show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixels: Option<u32>,
    /// Frames without boids, for a weak link.
    pub controls_only: bool,
    /// Nothing at all, for a hidden tab.
    pub hidden: bool,
    /// `activity` messages, and for the host `roster` messages.
    pub activity: bool,
}

/// What the server says, besides binary frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ServerMessage {
    /// Always the first message.
    Hello {
        /// The version of the conversation.
        protocol: u32,
        /// The version of flockd.
        server: String,
        /// Changes whenever the page does, so that an old page knows to reload.
        page: String,
    },
    /// The room's settings and scenario, whole. Comes before the first frame.
    Room { room: Box<RoomView> },
    /// A JSON merge patch to the last `room`. Comes before the frame that it applies to.
    RoomPatch { patch: Value },
    /// Answers `auth`.
    Welcome { role: Role, participant: Option<Participant> },
    /// Answers a `command`: with `run` and `tick` if it applied, and else with `error`.
    Result {
        id: Value,
        #[serde(flatten)]
        applied: Option<Applied>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<Problem>,
    },
    /// Refuses a message other than a `command`.
    Error { error: Problem },
    /// Says, after two quiet seconds, that the server is still there.
    Heartbeat {},
    /// The latest things that people did in this run, oldest first. It replaces the last `activity`.
    Activity { events: Vec<Event> },
    /// Every participant. For the host alone.
    Roster { participants: Vec<RosterEntry> },
    /// The world, with `?format=json`.
    Frame(Frame),
    /// A message from a later version, to be skipped.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// All that a page needs besides frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RoomView {
    /// The room's settings.
    #[serde(flatten)]
    pub status: RoomStatus,
    /// The scenario as it now is. A list of food, obstacles or walls that is over 500 long is left empty.
    pub scenario: Value,
}
