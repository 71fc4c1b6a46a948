//! What crosses a wire in flockd: scenarios, commands, messages and frames.
//!
//! This crate opens no file or socket and reads no clock. Everything that people write enters through
//! [`input`], which holds it against the JSON Schema of the type that it is meant to be.
//!
//! Items that are hidden from this documentation serve flockd's other crates, and may change in any release.

pub mod api;
mod command;
pub mod explanation;
#[doc(hidden)]
pub mod expression;
pub mod frame;
pub mod input;
pub mod limits;
pub mod merge_patch;
pub mod message;
pub mod metrics;
pub mod play;
mod problem;
pub mod scenario;
pub mod state;
pub mod tracks;

pub use command::{Command, SpawnWithTraits};
pub use problem::Problem;
pub use scenario::Scenario;

/// Ticks in a second of world time.
pub const TICKS_PER_SECOND: u32 = 60;
/// Frames that a running room streams in a second.
pub const FRAMES_PER_SECOND: u32 = 20;
