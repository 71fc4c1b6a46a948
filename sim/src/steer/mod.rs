//! Feeding, steering and moving, for a [`Block`] of boids at a time.
//!
//! Each lane of a vector is a boid, and each candidate neighbor is broadcast to all lanes. What a lane computes never
//! depends on who shares its block, which is why every vector width and thread count gives the same bits.
//!
//! A large `#[simd]` function is also `#[inline(never)]`. Otherwise every file that calls it compiles a copy of its own.

mod behaviors;
mod block;
mod candidates;
mod closest;
mod expressions;
mod feeding;
mod findings;
mod loops;
mod motion;
mod nearest;
mod neighbors;
mod rules;
mod segment;
mod threats;
mod tiles;

pub use behaviors::aim;
pub use block::{Block, Boids, Scene};
pub use expressions::{holds, operand, within};
pub use feeding::{COST, claim_grass, feed};
pub use findings::Findings;
pub use motion::{moved, new_velocity};
pub use nearest::nearest;
pub use neighbors::neighbors_of;
pub use rules::{SCALE, choose, weighted};
pub use threats::WALL;
pub use tiles::survey_by_tiles;
