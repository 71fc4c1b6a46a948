//! Measurements of a world, and their CSV.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Scenario;

/// The columns before those of the rules, and after them.
const MOMENTARY: [&str; 8] =
    ["population", "speed", "polarization", "milling", "nearest", "neighbors", "flocks", "hungry"];
const TOTALS: [&str; 2] = ["bites", "catches"];

/// The measurements of one species. A value that is undefined is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Metrics {
    /// Boids alive.
    pub population: u32,
    /// Mean speed.
    pub speed: Option<f64>,
    /// The length of the mean heading: 1 when all fly one way.
    pub polarization: Option<f64>,
    /// How far they circle their center: 1 for a perfect mill.
    pub milling: Option<f64>,
    /// Mean distance to the nearest of the same species.
    pub nearest: Option<f64>,
    /// Mean number of the same species within `sight`, all round.
    pub neighbors: Option<f64>,
    /// Groups of two or more, linked by distances under `sight`.
    pub flocks: u32,
    /// The share with `hunger <= 0`.
    pub hungry: Option<f64>,
    /// The share that followed each rule in the last tick.
    pub rules: BTreeMap<String, Option<f64>>,
    /// Bites of food so far.
    pub bites: u64,
    /// Boids caught by this species so far.
    pub catches: u64,
}

/// The measurements of every species at one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    /// Ticks completed.
    pub tick: u64,
    /// By name.
    pub species: BTreeMap<String, Metrics>,
}

/// The metrics of a table, in order: one `rules.NAME` for every rule of any species.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    rules: Vec<String>,
}

impl Columns {
    /// The columns for a scenario.
    pub fn of(scenario: &Scenario) -> Self {
        let mut columns = Self::default();
        columns.add_rules(scenario);
        columns
    }

    /// Adds a column for each rule of a scenario that has none.
    pub fn add_rules(&mut self, scenario: &Scenario) {
        for species in scenario.species.values() {
            species.rules().iter().for_each(|rule| self.add_rule(&rule.name));
        }
    }

    /// Adds a column for a rule, unless it has one.
    pub fn add_rule(&mut self, name: &str) {
        if !self.rules.iter().any(|known| known == name) {
            self.rules.push(name.into());
        }
    }

    /// The name of each column.
    pub fn names(&self) -> Vec<String> {
        let rules = self.rules.iter().map(|rule| format!("rules.{rule}"));
        MOMENTARY.map(String::from).into_iter().chain(rules).chain(TOTALS.map(String::from)).collect()
    }

    /// Whether the column at this place is a running total.
    pub fn is_total(&self, column: usize) -> bool {
        column >= MOMENTARY.len() + self.rules.len()
    }

    /// The value in each column.
    pub fn values(&self, m: &Metrics) -> Vec<Option<f64>> {
        let (population, flocks) = (Some(m.population.into()), Some(m.flocks.into()));
        let first = [population, m.speed, m.polarization, m.milling, m.nearest, m.neighbors, flocks, m.hungry];
        let rules = self.rules.iter().map(|rule| m.rules.get(rule).copied().flatten());
        first.into_iter().chain(rules).chain([Some(m.bites as f64), Some(m.catches as f64)]).collect()
    }
}

/// A number as a CSV cell, to six decimals: empty if it is undefined.
#[doc(hidden)]
pub fn number_cell(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| ((value * 1e6).round() / 1e6 + 0.0).to_string())
}

/// Text as a CSV cell. What a spreadsheet would run as a formula gets an apostrophe in front.
#[doc(hidden)]
pub fn text_cell(text: &str) -> Cow<'_, str> {
    let risky = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if risky && !text.parse::<f64>().is_ok_and(f64::is_finite) { format!("'{text}").into() } else { text.into() }
}

/// The cause of a failed write, with its kind intact: a closed pipe is not a full disk.
#[doc(hidden)]
pub fn csv_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

/// Writes samples as CSV: a row for each tick and species.
pub struct Table<W: io::Write> {
    columns: Columns,
    writer: csv::Writer<W>,
}

impl<W: io::Write> Table<W> {
    /// Writes the header. `extra` names columns of text after the metrics.
    pub fn new(output: W, columns: Columns, extra: &[&str]) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(output);
        let names = columns.names();
        writer.write_record(["tick", "species"].into_iter().chain(names.iter().map(|s| &**s)).chain(extra.to_vec()))?;
        Ok(Self { columns, writer })
    }

    /// Writes the rows of one sample.
    pub fn add(&mut self, sample: &Sample, extra: &[&str]) -> io::Result<()> {
        for (species, metrics) in &sample.species {
            let mut row = vec![sample.tick.to_string(), text_cell(species).into()];
            row.extend(self.columns.values(metrics).into_iter().map(number_cell));
            row.extend(extra.iter().map(|text| text_cell(text).into()));
            self.writer.write_record(row).map_err(csv_error)?;
        }
        Ok(())
    }

    /// Flushes, and gives the output back.
    pub fn finish(self) -> io::Result<W> {
        self.writer.into_inner().map_err(|error| error.into_error())
    }
}
