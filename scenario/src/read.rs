//! Reading a scenario that someone wrote, or one that flockd stored.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::edit::draft::{DetachedBoids, Draft};
use crate::input::{Document, Fault, Faults, Format, conform, conform_and, decode};
use crate::message::Message;
use crate::{OpenPicture, PlacedBoid, Scenario, check, limits};

#[derive(Deserialize, JsonSchema)]
struct PlacedBoids(#[schemars(length(max = limits::PLACED_BOIDS))] Vec<PlacedBoid>);

impl Scenario {
    /// Reads a TOML or JSON file called `name`. Returns the scenario, and warnings about what is legal but surely
    /// a mistake.
    pub fn read(name: &str, bytes: &[u8]) -> Result<(Self, Faults), Faults> {
        Self::read_opening(name, bytes, None)
    }

    /// The same, where a `picture` may name a file if there is a way to `open` that.
    pub fn read_opening(name: &str, bytes: &[u8], open: Option<OpenPicture>) -> Result<(Self, Faults), Faults> {
        let text = decode(name, bytes)?;
        let document = Document::parse(name, &text, name.to_lowercase().ends_with(".json").then_some(Format::Json))?;
        let mut detached = DetachedBoids::default();
        // A list with a fault in it stays where it is, and is reported with the other faults.
        let value = document.value_without(&mut |keys, list| match keys {
            [top, species, key] if top == "species" && key == "boids" => {
                let fits = list.as_array().is_some_and(|list| list.len() <= limits::PLACED_BOIDS);
                let sound = fits.then(|| conform(list.clone()).ok()).flatten();
                sound.map(|PlacedBoids(boids)| detached.0.insert(species.to_string(), boids.into())).is_some()
            }
            _ => false,
        })?;
        let scenario =
            checked(Draft { value, detached }, None, open).map_err(|faults| document.locate(&faults.into()))?;
        let warnings = document.locate(&scenario.warnings());
        Ok((scenario, warnings))
    }

    /// Checks a scenario given as JSON.
    pub fn from_value(value: Value) -> Result<Self, Faults> {
        Self::from_value_opening(value, None)
    }

    /// The same, where a `picture` may name a file if there is a way to `open` that.
    pub fn from_value_opening(value: Value, open: Option<OpenPicture>) -> Result<Self, Faults> {
        Ok(checked(Draft { value, detached: DetachedBoids::default() }, None, open)?)
    }

    /// Checks it again. A scenario whose fields were changed directly must pass this before a world is made from it.
    pub fn check(&self) -> Result<(), Faults> {
        let mut faults = self.engine_faults();
        if let Err(others) = checked(Draft::of(self, |_| false), None, None) {
            faults.retain(|fault| others.iter().all(|other| other.path != fault.path));
            faults.extend(others);
        }
        if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
    }

    /// Reads the JSON that any release wrote for a scenario. It demands only what the engine needs to run it, so a
    /// check that came later locks nobody out of their own data.
    pub fn from_stored<'de>(json: impl Deserializer<'de>) -> Result<Self, Faults> {
        Self::deserialize(json).map_err(|error| Fault::new("", Message::verbatim(error)))?.if_runnable()
    }
}

/// Puts a draft through every check. `before` is the scenario that it is a change of, if it is one.
pub(crate) fn checked(
    Draft { mut value, detached }: Draft,
    before: Option<&Scenario>,
    open: Option<OpenPicture>,
) -> Result<Scenario, Vec<Fault>> {
    if let Some(table) = value.as_object_mut() {
        table.shift_remove("$schema");
    }
    fill_in_max_speeds(&mut value);
    if let Some(play) = value.get_mut("play").and_then(Value::as_object_mut).filter(|it| it.contains_key("reward")) {
        play.entry("score").or_insert("points".into());
    }
    conform_and(value, |scenario: &mut Scenario| {
        detached.put_back(scenario);
        [scenario.make_pixels(before, open), check::faults(scenario, before)].concat()
    })
}

/// A species whose `max_speed` is a trait or a variable need not have the key too. It gets the highest that the boids
/// start at, or 1 if an expression says that.
pub(crate) fn fill_in_max_speeds(scenario: &mut Value) {
    let all = scenario.get_mut("species").and_then(Value::as_object_mut);
    for species in all.into_iter().flat_map(|all| all.values_mut()) {
        let highest = |start: &Value| start.as_f64().or(start[1].as_f64());
        let of_variable = species["variables"].get("max_speed").map(|it| highest(&it["start"]).unwrap_or(1.0));
        let speed = highest(&species["traits"]["max_speed"]["start"]).or(of_variable);
        if let (Some(speed), Some(table)) = (speed, species.as_object_mut()) {
            table.entry("max_speed").or_insert(speed.clamp(0.0, limits::MAGNITUDE).into());
        }
    }
}
