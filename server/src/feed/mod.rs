//! From a room to its viewers.
//!
//! The room publishes only its latest state. Each viewer takes that when it is ready for it: as a delta if it had the
//! one before, and else as a keyframe. So there is no queue to grow, and a slow viewer costs the others nothing.

mod audience;
mod lawn;
mod message;
mod picture;
mod publisher;
mod sample_size;
mod source;
#[cfg(test)]
mod tests;
mod tiles;
mod viewer;

pub use audience::Audience;
pub use message::text;
pub use publisher::{Feed, Publisher};
pub use source::{Relayed, Source};
pub use viewer::{Format, PUBLIC_BOIDS, Viewer};
