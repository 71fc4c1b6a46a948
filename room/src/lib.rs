//! A room: one world that many people share, with its history, its people and their rights.
//!
//! It is a state machine. It starts no thread, reads no clock, opens no file and has no source of randomness, so the
//! same code can run in a server, in a test and in a browser. A driver supplies those, and keeps this contract:
//!
//! 1. Make the room with [`Room::create`], or with [`Room::open`] from what was stored.
//! 2. Pass in each [`Call`] with [`Room::submit`], and each finished [`Job`] with [`Room::finish`]. Call
//!    [`Room::advance`] at the time that [`Room::next_turn`] names.
//! 3. After any of those, take the [`Output`]. Deliver its answers. Store its commit whole or not at all, and then
//!    deliver the answers that waited for it. Run its jobs, on other threads if there are any.
//! 4. After `advance`, send viewers what [`Room::take_update`] and [`Room::take_news`] return.
//!
//! Every call gets one [`Answer`], with the call's id. If a commit that a call waits for cannot be stored, open the room
//! again from the store, and hand the old one to [`Room::replace`].
#![allow(missing_docs)]

mod building;
mod clock;
mod commands;
mod dispatch;
mod history;
mod jobs;
mod library;
pub mod limits;
pub mod messages;
pub mod people;
mod practice;
mod queries;
mod quota;
mod reads;
mod request;
mod response;
mod room;
pub mod storage;
pub mod stream;
#[cfg(test)]
mod tests;
mod ticking;
mod time;
mod waiting;

pub use building::undo::Direction;
pub use commands::state::Defaults;
pub use history::replay::{Log, Restored};
pub use history::transfer::{ForkJob, RunStart};
pub use jobs::{Done, Job};
pub use library::{Library, SavedWorld};
pub use practice::Practice;
pub use queries::{Download, ExperimentSource, QueryJob};
pub use quota::BoidQuota;
pub use request::{Call, CallId, Cause, Change, Query, Read, Request};
pub use response::{Answer, Response, StepResult};
pub use room::{Environment, Output, Room, RoomArgs};
pub use ticking::Load;
pub use time::Time;
