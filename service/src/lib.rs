//! All that flockd serves: rooms that tick, the host's own worlds, experiments, and the routes that reach them.
//!
//! It opens no socket and no file. flockd's server puts it behind HTTP with SQLite or NATS as its store, and a browser
//! runs it in a worker with IndexedDB. What differs between the two, which is threads and clocks, is in [`runtime`].
#![allow(missing_docs)]

pub mod experiments;
pub mod feed;
pub mod handout;
pub mod library;
pub mod messages;
pub mod rooms;
pub mod routes;
pub mod runtime;
pub mod stats;
pub mod store;
