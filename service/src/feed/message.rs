//! What a viewer is sent.

use bytes::Bytes;
use flockd_protocol::message::ServerMessage;

/// Each kind is that of a WebSocket. Its clones share their bytes.
#[derive(Clone)]
pub enum Message {
    /// JSON.
    Text(Bytes),
    Binary(Bytes),
    Ping(Bytes),
}

impl Message {
    pub fn data(&self) -> &Bytes {
        let (Self::Text(data) | Self::Binary(data) | Self::Ping(data)) = self;
        data
    }
}

impl From<ServerMessage> for Message {
    fn from(message: ServerMessage) -> Self {
        Self::Text(text(&message))
    }
}

pub(super) fn text(message: &ServerMessage) -> Bytes {
    serde_json::to_vec(message).expect("a message has only text keys").into()
}
