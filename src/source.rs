//! What the verbs start from: a built-in scenario, a scenario file or a recording, and `--set`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use flockd_protocol::scenario::{self, parse_value};
use flockd_protocol::{Scenario, limits};
use flockd_sim::recording::{self, Origin, Recording};

use crate::failure::bad_input;

/// The `--set` flag.
#[derive(clap::Args, Clone, Default)]
pub struct Changes {
    /// Change a value of the scenario, as in species.prey.max_speed=5. May be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
}

impl Changes {
    pub fn apply(&self, scenario: Scenario) -> Result<Scenario> {
        let changes = self.set.iter().map(|change| match change.split_once('=') {
            Some((path, value)) => Ok((path.trim(), parse_value(value.trim()))),
            None => Err(bad_input(format!("--set {change} has no value. Write --set {change}=VALUE."))),
        });
        scenario.set_all(changes.collect::<Result<Vec<_>>>()?).map_err(|faults| bad_input(format!("--set: {faults}")))
    }
}

/// Reads `--seed`.
pub fn seed(text: &str) -> Result<u64, String> {
    let seed = text.parse().ok().filter(|&seed| seed <= limits::WHOLE);
    seed.ok_or_else(|| format!("give a whole number from 0 to {}", limits::WHOLE))
}

/// Runs `work` on this many threads, or on all cores.
pub fn on_threads<T: Send>(threads: Option<u16>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build()?.install(work)
}

/// Whether `source` names a file rather than a built-in scenario.
pub fn is_file(source: &str) -> bool {
    scenario::built_in(source).is_err() && (source.contains(['.', '/', '\\']) || Path::new(source).is_file())
}

/// The scenario that `source` names, with `changes` made. Its warnings go to standard error.
pub fn scenario(source: &str, changes: &Changes) -> Result<Origin> {
    let bytes = match is_file(source) {
        true => read(source, limits::DOCUMENT_BYTES)?,
        false => scenario::built_in(source).map_err(bad_input)?.into(),
    };
    if Recording::is_one(&bytes) {
        return Err(bad_input(format!("{source} is a recording, not a scenario. Try `flockd replay {source}`.")));
    }
    let (scenario, warnings) = Scenario::read(source, &bytes).map_err(bad_input)?;
    warnings.as_warnings().iter().for_each(|warning| eprintln!("{warning}\n"));
    let name = Path::new(source).file_name().map_or(source.into(), |name| name.to_string_lossy().into());
    Ok(Origin { name, scenario: changes.apply(scenario)?.into() })
}

/// Whether `source` is a file that is meant to be a recording.
pub fn is_recording(source: &str) -> bool {
    is_file(source) && (source.ends_with(".flock") || read(source, 8).is_ok_and(|start| Recording::is_one(&start)))
}

pub fn recording(path: &str) -> Result<Recording> {
    let bytes = read(path, recording::UNPACKED_BYTES)?;
    Recording::read(&bytes).map_err(|error| bad_input(format!("cannot open the recording {path}: {error}.")))
}

/// A file's first `limit` bytes and one more, which is enough to tell that it is too long.
fn read(path: &str, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    outcome.map(|_| bytes).map_err(|error| bad_input(format!("cannot read {path}: {error}. Check the path.")))
}
