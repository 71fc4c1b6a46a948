//! A world, and all that is done to it between ticks.

mod checkpoint;
mod commands;
mod editing;
mod flying;
mod lawn;
mod playing;
mod population;
mod props;
mod state;
mod walls;

pub use checkpoint::CheckpointError;
pub(crate) use checkpoint::seed_of;
pub use commands::Outcome;
pub use state::{ENGINE, World, knows_engine};
