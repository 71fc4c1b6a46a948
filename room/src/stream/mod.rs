//! From a world to the frames that viewers get. The driver keeps the latest [`Snapshot`], and asks it for each viewer's.

mod audience;
mod cell_budget;
mod field;
mod grass;
pub(crate) mod pacing;
mod sample_size;
mod snapshot;
mod source;
#[cfg(test)]
mod tests;
mod tiles;
mod window;

pub use audience::{Audience, Seat};
pub use cell_budget::CellBudget;
pub use field::Detail;
pub use sample_size::SampleSize;
pub use snapshot::{Selection, Snapshot};
pub use source::{Relayed, Source};
pub use tiles::HUGE;

/// Above this many boids, the exact state and JSON frames are the host's alone.
pub const PUBLIC_BOIDS: usize = 10_000;
/// Likewise for the exact state, and the cells of its fields.
pub const PUBLIC_CELLS: usize = 1_000_000;

/// Locks a mutex. What ours guard stays usable after a panic.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
