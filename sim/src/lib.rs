//! The flocking engine of flockd: a [`World`], its tick, and the commands that change it.
//!
//! This crate has no clock, socket, file or ambient randomness. The same scenario, seed and commands give the same
//! bits on any CPU, vector width and thread count. Large worlds use the current rayon pool.
//!
//! ```
//! use flockd_protocol::Command;
//! use flockd_scenario::Scenario;
//! use flockd_sim::World;
//!
//! let mut world = World::new(Scenario::built_in("meadow")?, 1);
//! world.apply(&Command::spawn("predator", 100.0, 200.0))?;
//! world.advance(60);
//! assert_eq!(world.measure().species["predator"].get("population"), Some(2.0));
//! # Ok::<(), flockd_protocol::Problem>(())
//! ```

mod cancel;
mod field;
mod index;
mod life;
mod math;
pub mod measure;
pub mod messages;
mod model;
pub mod recording;
mod solid;
mod steer;
mod world;

pub use cancel::CancelToken;
#[cfg(target_family = "wasm")]
pub use cancel::with_deadline;
pub use math::random::{mix, tie_order};
pub use math::vectors::Vectors;
pub use measure::neighbors::{Neighbor, Neighborhood};
pub use model::arithmetic::{ENGINE, knows_engine};
pub use world::{CheckpointError, Outcome, Phase, Price, SMALL, World};
