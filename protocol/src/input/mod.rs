//! Reading what people write: text in any common encoding, then TOML or JSON, then a checked type.
//!
//! Keys, types and ranges are stated once, on the Rust types. [`conform`] holds a value against the JSON Schema
//! derived from them, so that it can report every mistake at once, each with a fix.

mod document;
mod fault;
mod salvage;
mod schema;
mod suggest;
mod text;

pub(crate) use document::{Document, Format};
pub use fault::{Fault, Faults};
pub use schema::conform;
pub(crate) use schema::{Schema, conform_and};
pub(crate) use suggest::american;
#[doc(hidden)]
pub use suggest::suggest;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

/// Reads a JSON request body as a `T`. An empty body stands for `{}`.
pub fn from_json<T: JsonSchema + DeserializeOwned + 'static>(bytes: &[u8]) -> Result<T, Faults> {
    let bytes = if bytes.trim_ascii().is_empty() { b"{}" } else { bytes };
    conform(Document::parse("body", bytes, Some(Format::Json))?.into_value())
}

/// Cuts a user's text to a length that fits in a message.
#[doc(hidden)]
pub fn excerpt(text: &str) -> String {
    let mut kept: String = text.chars().take(80).map(|c| if c.is_control() { '\u{fffd}' } else { c }).collect();
    if text.chars().nth(80).is_some() {
        kept.push('…');
    }
    kept
}
