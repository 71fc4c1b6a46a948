//! A checked scenario, read as the command line reads it.

use flockd_protocol::scenario;
use flockd_sim::recording::Origin;
use pyo3::prelude::*;
use serde_json::Value;

use crate::error::{parsed, refusal};

#[pyclass(frozen, module = "flockd._engine")]
pub struct Scenario(pub Origin);

#[pymethods]
impl Scenario {
    /// `source` is a name, a path or a table, and `changes` is a table from paths to values.
    #[new]
    fn new(py: Python, source: &str, changes: &str) -> PyResult<Self> {
        py.detach(|| {
            let (name, mut scenario) = match parsed(source)? {
                Value::String(source) => (flockd::name_of(&source), flockd::as_written(&source).map_err(refusal)?.0),
                table => ("custom".into(), flockd_protocol::Scenario::from_value(table).map_err(refusal)?),
            };
            if let Some(changes) = parsed(changes)?.as_object().filter(|changes| !changes.is_empty()) {
                let changes = changes.iter().map(|(path, value)| (path.as_str(), value.clone()));
                scenario = scenario.set_all(changes).map_err(refusal)?;
            }
            Ok(Self(Origin { name, scenario: scenario.into() }))
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.0.scenario.warnings().list().iter().map(ToString::to_string).collect()
    }
}

#[pyfunction]
pub fn built_in_names() -> Vec<&'static str> {
    scenario::built_in_names().collect()
}

#[pyfunction]
pub fn is_recording(source: &str) -> bool {
    flockd::is_recording(source)
}
