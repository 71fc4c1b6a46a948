//! A room: a state machine that takes requests and the time, and gives answers, writes, pictures and jobs.
//!
//! It has no thread, reads no clock and opens no file. `rooms` drives it.

mod catalog;
mod charts;
mod class;
mod clock;
mod events;
mod history;
mod jobs;
mod journal;
mod machine;
pub mod names;
mod past;
mod play;
mod reads;
mod receipts;
mod replay;
mod requests;
mod rights;
mod roster;
mod schedule;
mod screen;
mod state;
mod steering;
mod stored;
#[cfg(test)]
mod tests;
mod time;
mod upgrade;
mod waiting;
mod weighing;

pub use jobs::{Done, Job, Needs};
pub use journal::{Commit, Reply, Waiter};
pub use machine::{Founding, Request, Room, Setting};
pub use past::{Beginning, Excerpt};
pub use receipts::{RetryKey, key_reused};
pub use replay::{Arrival, Log};
pub use schedule::Witness;
pub use state::{Defaults, origin_of};
pub use time::Load;
