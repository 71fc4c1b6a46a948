//! Feeding, steering and moving, for a [`Block`] of boids at a time.
//!
//! Each lane of a vector is a boid, and each candidate neighbor is broadcast to all lanes. What a lane computes never
//! depends on who shares its block, which is why every vector width and thread count gives the same bits.
//!
//! A large `#[simd]` function is also `#[inline(never)]`. Otherwise every file that calls it compiles a copy of its own.

pub mod added_forces;
pub mod batch;
mod behaviors;
mod block;
mod cache;
mod candidates;
mod each;
mod evaluator;
mod feeding;
mod k_nearest;
mod loops;
mod motion;
mod nearest;
mod nearest_grass;
mod neighbors;
mod plain_sums;
mod players;
mod rules;
mod segment;
mod sensors;
mod threats;
pub mod tile_sums;
mod tiles;
mod totals;

pub use behaviors::aim;
pub use block::{Block, Boids, Scene};
pub use cache::SensorCache;
pub use each::evaluate_each;
pub use evaluator::Evaluator;
pub use feeding::{COST, claim_grass, feed};
pub use motion::{moved, new_velocity};
pub use nearest::nearest;
pub use neighbors::neighbors_of;
pub use rules::{Choice, SCALE, choose, deposited, next_value, weighted};
pub use threats::WALL;
pub use tiles::sum_by_tiles;
