//! A checked scenario, read as the command line reads it.

use flockd_lab::files::picture;
use flockd_lab::tracks::Start;
use flockd_sim::recording::Origin;
use pyo3::prelude::*;
use serde_json::Value;

use crate::error::{parsed, refusal};
use crate::tracks::Source;

/// The scenario, and the notes about the table that it starts from.
#[pyclass(frozen, module = "flockd._engine")]
pub struct Scenario(pub Origin, Vec<String>);

#[pymethods]
impl Scenario {
    /// `source` is a name, a path or a table, and `changes` is a table from paths to values. `start` has the
    /// animals that take the place of its boids, and what their lengths are multiplied by.
    #[new]
    #[pyo3(signature = (source, changes, start=None))]
    fn new(py: Python, source: &str, changes: &str, start: Option<(Source, Option<f64>)>) -> PyResult<Self> {
        py.detach(|| {
            let (name, mut scenario) = match parsed(source)? {
                Value::String(source) => {
                    (flockd_lab::files::name_of(&source), flockd_lab::files::scenario(&source).map_err(refusal)?.0)
                }
                table => (
                    "custom".into(),
                    flockd_scenario::Scenario::from_value_opening(table, Some(&picture)).map_err(refusal)?,
                ),
            };
            // Before the changes, which can then ask for more boids than the table has.
            if start.is_some() {
                Start::clear(&mut scenario);
            }
            if let Some(changes) = parsed(changes)?.as_object().filter(|changes| !changes.is_empty()) {
                let changes = changes.iter().map(|(path, value)| (path.as_str(), value.clone()));
                scenario = scenario.set_opening(changes.collect(), &picture).map_err(refusal)?;
            }
            let (scenario, notes) = match &start {
                Some((table, scale)) => table.place(scenario, *scale)?,
                None => (scenario, Vec::new()),
            };
            Ok(Self(Origin { name, scenario: scenario.into() }, notes))
        })
    }

    fn warnings(&self) -> Vec<String> {
        self.0.scenario.warnings().list().iter().map(ToString::to_string).chain(self.1.clone()).collect()
    }
}

#[pyfunction]
pub fn built_in_names() -> Vec<&'static str> {
    flockd_scenario::built_in_names().collect()
}

#[pyfunction]
pub fn is_recording(source: &str) -> bool {
    flockd_lab::files::is_recording(source)
}
