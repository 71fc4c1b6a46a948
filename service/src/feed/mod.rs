//! From a room to its viewers.
//!
//! The room publishes only its latest state. Each viewer takes that when it is ready for it: as a delta if it had the
//! one before, and else as a keyframe. So there is no queue to grow, and a slow viewer costs the others nothing.

mod message;
mod publisher;
mod viewer;

pub use message::Message;
pub use publisher::{Feed, Publisher};
pub use viewer::{Format, Viewer};
