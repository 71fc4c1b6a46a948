//! Every route of the server.

mod app;
mod assets;
mod commands;
mod experiments;
mod extract;
mod forward;
mod gate;
mod history;
mod idempotency;
mod link;
mod openapi;
mod page;
mod play;
mod poll;
mod portable;
mod reader;
mod reads;
mod reply;
mod rooms;
mod router;
mod server;
mod socket;
mod tracks;
mod worlds;

pub use app::{App, Settings, Shared};
pub use forward::for_peers;
pub use router::router;
