//! The routes under `/api/v1` that need no network. Whoever serves them puts an `Actor` and a [`RawBody`] among the
//! extensions of each request.

mod app;
mod commands;
mod experiments;
pub mod extract;
mod history;
pub mod link;
pub mod openapi;
mod play;
pub mod poll;
mod portable;
mod reader;
mod reads;
pub mod reply;
mod rooms;
mod style;
mod tracks;
mod worlds;

pub use app::{App, Shared};
pub use extract::RawBody;
use openapi::Api;

/// The routes, to which a server adds its own.
pub fn api() -> Api {
    let mut api = Api::new();
    rooms::routes(&mut api);
    style::routes(&mut api);
    reads::routes(&mut api);
    tracks::routes(&mut api);
    commands::routes(&mut api);
    worlds::routes(&mut api);
    play::routes(&mut api);
    history::routes(&mut api);
    experiments::routes(&mut api);
    poll::routes(&mut api);
    api
}
