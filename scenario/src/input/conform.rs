//! From a value to a checked type, with every mistake reported at once.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::fault::REPORTED;
use super::recover::recover;
use super::{Document, Fault, Faults, Format, Schema, decode};
use crate::message::Message;

/// Reads a JSON request body as a `T`. An empty body stands for `{}`.
pub fn from_json<T: JsonSchema + DeserializeOwned + 'static>(bytes: &[u8]) -> Result<T, Faults> {
    let text = decode("body", if bytes.trim_ascii().is_empty() { b"{}" } else { bytes })?;
    conform(Document::parse("body", &text, Some(Format::Json))?.value()?)
}

/// Has `read` take the content of the TOML or JSON file called `name`. Its faults get their lines in the file.
pub fn from_file<T>(name: &str, bytes: &[u8], read: impl FnOnce(Value) -> Result<T, Faults>) -> Result<T, Faults> {
    let text = decode(name, bytes)?;
    let document = Document::parse(name, &text, name.to_lowercase().ends_with(".json").then_some(Format::Json))?;
    read(document.value()?).map_err(|faults| document.locate(&faults))
}

/// Checks `value` against the schema of `T`, and converts it if nothing is wrong.
pub fn conform<T: JsonSchema + DeserializeOwned + 'static>(value: Value) -> Result<T, Faults> {
    Ok(conform_and(value, |_| Vec::new())?)
}

/// Like [`conform`], with a further `check` of what a schema cannot state. The faults of both come together.
pub(crate) fn conform_and<T: JsonSchema + DeserializeOwned + 'static>(
    mut value: Value,
    check: impl FnOnce(&mut T) -> Vec<Fault>,
) -> Result<T, Vec<Fault>> {
    let schema = Schema::of::<T>();
    let mut faults = Vec::new();
    schema.check(&mut value, "", &mut faults);
    let mut guessed = Vec::new();
    if faults.len() >= REPORTED || !faults.is_empty() && recover(schema, &mut value, "", &mut guessed).is_none() {
        return Err(faults);
    }
    match serde_json::from_value(value) {
        Ok(mut converted) => {
            let within = |outer: &str, inner: &str| format!("{inner}.").starts_with(&format!("{outer}."));
            let stands = |fault: &Fault| !guessed.iter().any(|it| within(it, &fault.path) || within(&fault.path, it));
            faults.extend(check(&mut converted).into_iter().filter(stands));
            if faults.is_empty() { Ok(converted) } else { Err(faults) }
        }
        Err(error) if faults.is_empty() => Err(vec![Fault::new("", Message::verbatim(error))]),
        Err(_) => Err(faults),
    }
}
