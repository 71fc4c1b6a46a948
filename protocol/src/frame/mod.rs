//! The binary stream: a lossy, compact picture of the world. `docs/protocol.md` gives the format bit by bit.
//!
//! A frame is a list of sections. Each section continues a chain of its own, or restarts it as a keyframe, so a
//! server can encode each one once and hand any choice of them to any viewer.

mod bits;
mod boids;
mod decode;
mod encode;
mod heading;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use boids::Sighting;
#[doc(hidden)]
pub use boids::{Chain, Channel};
pub use decode::Decoder;
#[doc(hidden)]
pub use encode::{Legend, Prop, Props, assemble};

use crate::state::{Food, Obstacle};

/// The first byte of every frame.
const FORMAT: u8 = 1;

/// The kinds of section.
const LEGEND: u8 = 1;
const FOOD: u8 = 2;
const OBSTACLES: u8 = 3;
const BOIDS: u8 = 4;

/// The world as a viewer sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Frame {
    /// Ticks completed.
    pub tick: u64,
    /// The run that the tick belongs to.
    pub run: u32,
    /// In id order.
    pub food: Vec<Food>,
    /// In id order.
    pub obstacles: Vec<Obstacle>,
    /// In id order.
    pub boids: Vec<SeenBoid>,
}

/// A boid as a viewer sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SeenBoid {
    /// Never reused in a run.
    pub id: u32,
    /// The name of its species.
    pub species: String,
    /// Within 0.25 of the truth.
    pub x: f32,
    /// Within 0.25 of the truth.
    pub y: f32,
    /// Degrees clockwise from the x axis: within 13 of the truth, and within 1 in a paused world.
    pub heading: f32,
    /// Rounded up to a multiple of 4. Null in a species with no `feeding`.
    pub hunger: Option<f32>,
    /// The rule that it followed in the last tick.
    pub rule: Option<String>,
}

/// Why a frame cannot be decoded. The viewer needs a keyframe after it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("bad frame: {0}")]
pub struct FrameError(&'static str);

/// FNV-1a, which ends each frame.
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
