//! A message as it goes on a socket.

use axum::extract::ws::Utf8Bytes;
use flockd_protocol::message::ServerMessage;

pub fn text(message: &ServerMessage) -> Utf8Bytes {
    serde_json::to_string(message).expect("a message has only text keys").into()
}
