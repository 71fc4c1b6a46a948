//! Reading what people write: text in any common encoding, then TOML or JSON, then a checked type.
//!
//! Keys, types and ranges are stated once, on the Rust types. [`conform`] holds a value against the JSON Schema
//! derived from them, so that it can report every mistake at once, each with a fix.

mod conform;
mod document;
mod fault;
mod recover;
mod schema;
mod suggest;
mod text;

pub(crate) use conform::conform_and;
pub use conform::{conform, from_file, from_json};
pub(crate) use document::Document;
pub use fault::{Fault, Faults};
pub(crate) use schema::{Schema, join};
pub(crate) use suggest::american;
pub use suggest::{choices, excerpt, nearest, suggest};
pub(crate) use text::{Format, decode};
