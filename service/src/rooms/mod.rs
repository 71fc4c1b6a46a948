//! The rooms of a server by name, and what drives each: its threads, its timers and the wall clock.

mod driver;
mod handle;
mod mailbox;
mod peers;
mod practice;
mod registry;
mod writer;

pub use driver::Services;
pub use handle::RoomHandle;
pub use peers::{AnyRoom, Peers, between_owners};
pub use practice::home_of;
pub use registry::{Rooms, name_taken, random_seed};
