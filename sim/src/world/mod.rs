//! A world, and all that is done to it between ticks.

mod checkpoint;
mod commands;
mod editing;
mod entries;
pub mod flock;
mod food_and_obstacles;
pub mod game;
mod goals;
pub mod objects;
mod players;
mod population;
mod price;
mod projection;
mod rewards;
mod rounds;
pub mod scratch;
mod state;
mod tick;
mod to_scenario;
mod variables;
mod walls;

pub use checkpoint::CheckpointError;
pub(crate) use checkpoint::{has_players_rules, seed_of};
pub use commands::Outcome;
pub(crate) use commands::within;
pub(crate) use population::Site;
pub use price::Price;
pub(crate) use projection::Projection;
pub use state::World;
pub use tick::{Phase, SMALL};
