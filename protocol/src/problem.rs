use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::input::{Fault, Faults};

/// Why a request was refused, as in RFC 9457.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{detail}")]
#[non_exhaustive]
pub struct Problem {
    /// The HTTP status, also when the refusal travels over a WebSocket.
    pub status: u16,
    /// The kind of refusal, in a few words.
    pub title: String,
    /// The kind of refusal, for programs: `invalid`, `not_found`, `host_only`, `cooldown` and so on.
    pub code: String,
    /// What was wrong and how to fix it.
    pub detail: String,
    /// Seconds after which the same request may succeed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<f64>,
    /// Each mistake in the input, with its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Fault>,
}

impl Problem {
    /// A refusal whose title is its `code` in words.
    pub fn new(status: u16, code: &str, detail: impl Into<String>) -> Self {
        let mut title = code.replace('_', " ");
        if let Some(initial) = title.get_mut(..1) {
            initial.make_ascii_uppercase();
        }
        Self { status, title, code: code.into(), detail: detail.into(), retry_after: None, errors: Vec::new() }
    }

    /// A value is not allowed.
    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(400, "invalid", detail)
    }

    /// Something that was named does not exist.
    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(404, "not_found", detail)
    }

    /// The request does not fit the present state.
    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(409, "conflict", detail)
    }

    /// Says how long to wait, rounded up to a tenth of a second.
    pub fn retry_after(self, seconds: f64) -> Self {
        Self { retry_after: Some((seconds * 10.0).ceil() / 10.0), ..self }
    }
}

impl From<Faults> for Problem {
    fn from(faults: Faults) -> Self {
        Self { errors: faults.list().to_vec(), ..Self::invalid(faults.to_string()) }
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Faults::from(fault).into()
    }
}
