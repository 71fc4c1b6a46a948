//! Tables of animals' positions as trackers and people save them: read, measured, and made the start of a scenario.
//!
//! This crate serves flockd's other crates, and may change in any release. It opens no file.
#![doc(hidden)]

mod header;
mod measure;
mod numbers;
mod options;
mod plane;
mod start;
mod table;
mod tree;

pub use options::Options;
pub use plane::Plane;
pub use start::Start;
pub use table::Tracks;
