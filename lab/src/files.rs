//! Opening the scenario or recording that a user names, for the command line and for Python.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flockd_scenario::input::{Fault, Faults};
use flockd_scenario::message::Message;
use flockd_scenario::{Scenario, built_in, limits};
use flockd_sim::recording::{Recording, UNPACKED_BYTES};

use crate::messages as msg;

/// Whether `source` names a file rather than a built-in scenario.
pub fn is_file(source: &str) -> bool {
    built_in(source).is_err() && (source.contains(['.', '/', '\\']) || Path::new(source).is_file())
}

/// What titles call a source: a file's name without its folders.
pub fn name_of(source: &str) -> String {
    Path::new(source).file_name().map_or(source.into(), |name| name.to_string_lossy().into())
}

/// The built-in scenario or the file that `source` names, and its warnings.
pub fn scenario(source: &str) -> Result<(Scenario, Faults), Faults> {
    let bytes = match is_file(source) {
        true => read(source, limits::DOCUMENT_BYTES).map_err(|message| Fault::new("", message))?,
        false => built_in(source)?.into(),
    };
    if Recording::is_one(&bytes) {
        return Err(Fault::new("", msg::recording_is_no_scenario(source)).into());
    }
    let folder = Path::new(source).parent().unwrap_or(Path::new(""));
    Scenario::read_opening(source, &bytes, Some(&|name| picture(&folder.join(name).to_string_lossy())))
}

/// The bytes of the file that a field's `picture` names.
pub fn picture(path: &str) -> Result<Vec<u8>, Message> {
    read(path, limits::PICTURE_BYTES)
}

/// Whether `source` is a file that is meant to be a recording.
pub fn is_recording(source: &str) -> bool {
    is_file(source) && (source.ends_with(".flock") || read(source, 8).is_ok_and(|start| Recording::is_one(&start)))
}

pub fn recording(path: &str) -> Result<Recording, Message> {
    Recording::read(&read(path, UNPACKED_BYTES)?)
        .map_err(|error| msg::cannot_open_recording_file(path, error.to_string()))
}

/// A file's first `limit` bytes and one more, which is enough to tell that it is too long.
pub fn read(path: &str, limit: usize) -> Result<Vec<u8>, Message> {
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    outcome.map(|_| bytes).map_err(|error| msg::cannot_read_file(path, error.to_string()))
}
