//! The flocking engine of flockd: a [`World`], its tick, and the commands that change it.
//!
//! This crate has no clock, socket, file or ambient randomness. The same scenario, seed and commands give the same
//! bits on any CPU, vector width and thread count. Large worlds use the current rayon pool.
//!
//! ```
//! use flockd_protocol::{Command, Scenario};
//! use flockd_sim::World;
//!
//! let mut world = World::new(Scenario::built_in("meadow")?, 1);
//! world.apply(&Command::spawn("predator", 100.0, 200.0))?;
//! world.advance(60);
//! assert_eq!(world.measure().species["predator"].population, 2);
//! # Ok::<(), flockd_protocol::Problem>(())
//! ```

mod catching;
mod chance;
mod columns;
mod explain;
mod grid;
mod index;
mod lanes;
mod metrics;
mod model;
pub mod recording;
mod sort;
mod space;
mod steer;
mod tick;
mod vectors;
mod world;

pub use tick::Phase;
pub use vectors::Vectors;
pub use world::{CheckpointError, Outcome, World};

/// The version of the arithmetic. It goes up with any change that makes some run come out differently.
pub const ENGINE: u32 = 1;
