//! A scenario is the recipe for a world. This crate has its file format, its expression language and its checker.
//! `docs/scenarios.md` is its manual.
//!
//! It opens no socket and reads no clock. The only files that it opens are the system's fonts, for a field's `text`.

mod built_in;
mod check;
pub mod columns;
mod edit;
mod format;
pub mod input;
pub mod language;
pub mod limits;
pub mod merge_patch;
pub mod message;
pub mod messages;
pub mod metrics;
mod pictures;
mod read;

pub use built_in::{built_in, built_in_names};
pub use check::name_fault;
pub use edit::{Checks, Edit, Edited, Formulas, Relation, parse_value};
pub use format::*;
pub use pictures::OpenPicture;
