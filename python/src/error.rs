//! The one exception, and reading the JSON that the package sends.

use std::fmt::Display;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::Value;

pyo3::create_exception!(flockd, Error, PyValueError, "A mistake, with its place and its fix. Nothing was changed.");

pub fn refusal(why: impl Display) -> PyErr {
    Error::new_err(why.to_string())
}

pub fn parsed(json: &str) -> PyResult<Value> {
    serde_json::from_str(json).map_err(refusal)
}
