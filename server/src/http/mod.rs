//! The routes that only a server has, and the layers around all routes.

mod assets;
mod forward;
mod gate;
mod idempotency;
mod page;
mod router;
mod server;
mod socket;
mod state;

pub use forward::for_peers;
pub use page::blank_web_page;
pub use router::router;
pub use state::{App, Settings, Shared};
