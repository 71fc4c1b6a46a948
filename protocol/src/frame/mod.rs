//! The binary stream: a lossy, compact picture of the world. `docs/protocol.md` gives the format bit by bit.
//!
//! A frame is a list of sections. Each section continues a chain of its own, or restarts it as a keyframe, so a
//! server can encode each one once and hand any choice of them to any viewer.

mod bits;
mod boids;
mod cells;
mod decode;
mod encode;
mod field;
mod grass;
mod heading;
mod owners;
mod seen;
mod traits;
mod variables;

pub use boids::{Chain, Channel, RawBoid};
pub use decode::Decoder;
pub use encode::{Legend, Prop, Props, assemble, walls_section};
pub use field::{Scale, SeenField};
pub use grass::SeenGrass;
pub use owners::Owners;
pub use seen::{Frame, SeenBoid};
pub use traits::Traits;
pub use variables::Variables;

/// The first byte of every frame.
const FORMAT: u8 = 1;

/// The kinds of section.
const LEGEND: u8 = 1;
const FOOD: u8 = 2;
const OBSTACLES: u8 = 3;
const BOIDS: u8 = 4;
const TRAIT_NAMES: u8 = 5;
const TRAITS: u8 = 6;
const GRASS: u8 = 7;
const WALLS: u8 = 8;
const OWNERS: u8 = 9;
const VARIABLE_NAMES: u8 = 10;
const VARIABLES: u8 = 11;
const FIELD: u8 = 12;

const NO_KEYFRAME: FrameError = FrameError("a delta has no keyframe before it");

/// Why a frame cannot be decoded. The viewer needs a keyframe after it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("bad frame: {0}")]
pub struct FrameError(&'static str);

/// FNV-1a, which ends each frame.
fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
