//! Measurements of a world, and the rows and columns that they make in a table.

use std::collections::BTreeMap;
use std::io;

use flockd_table::{Writer, number_cell, text_cell};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Scenario;

/// The columns before those of the rules, and after them.
const MOMENTARY: [&str; 8] =
    ["population", "speed", "polarization", "milling", "nearest", "neighbors", "flocks", "hungry"];
const TOTALS: [&str; 2] = ["bites", "catches"];
/// The columns that only some scenarios have. Those of traits come before that of grass.
const LIFE_TOTALS: [&str; 3] = ["births", "deaths", "caught"];
const LIFE_MEANS: [&str; 2] = ["energy", "age"];
const GRASS: &str = "grass";
/// The measures of field studies, with which a table ends.
const FIELD: [&str; 4] = ["to_center", "elongation", "bearing", "beside"];

/// The measurements of one species. A value that is undefined is null, or from `births` on left out.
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
    /// Boids born by `breeding` so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub births: Option<u64>,
    /// Boids dead by `death` so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deaths: Option<u64>,
    /// Boids lost to hunters so far.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caught: Option<u64>,
    /// Mean energy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energy: Option<f64>,
    /// Mean age, in ticks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub age: Option<f64>,
    /// Each trait's mean under its name, and its standard deviation under `NAME.sd`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub traits: BTreeMap<String, Option<f64>>,
    /// The share of the world's cells of grass that are green.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grass: Option<f64>,
    /// Mean distance to their center.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to_center: Option<f64>,
    /// How far they spread along their mean heading, over how far across it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elongation: Option<f64>,
    /// Mean angle from the heading to the nearest of the same species, in degrees: 0 is ahead, and 180 behind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bearing: Option<f64>,
    /// The share whose nearest of the same species is to one side, rather than ahead or behind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beside: Option<f64>,
}

/// The measurements of every species at one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    /// Ticks completed.
    pub tick: u64,
    /// By name.
    pub species: BTreeMap<String, Metrics>,
}

/// The metrics of a table, in order: one `rules.NAME` for every rule of any species, then those of life, and last those
/// of field studies.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    rules: Vec<String>,
    /// The names of the columns that not every table has.
    life: Vec<String>,
}

impl Columns {
    /// The columns for a scenario.
    pub fn of(scenario: &Scenario) -> Self {
        let mut columns = Self::default();
        columns.add_rules(scenario);
        columns.add_life(scenario);
        columns
    }

    /// Adds a column for each rule of a scenario that has none.
    pub fn add_rules(&mut self, scenario: &Scenario) {
        for species in scenario.species.values() {
            species.rules().iter().for_each(|rule| self.add_rule(&rule.name));
        }
    }

    /// Adds the columns from `births` on for what a scenario has, unless they are there.
    #[doc(hidden)]
    pub fn add_life(&mut self, scenario: &Scenario) {
        let all = || scenario.species.values();
        let has = [
            all().any(|it| it.breeding.is_some()),
            all().any(|it| it.death.is_some()),
            all().any(|it| it.catching.is_some()),
            all().any(|it| it.feeding.is_some()),
            (0..scenario.species.len()).any(|place| scenario.has_age(place)),
        ];
        let plain = LIFE_TOTALS.into_iter().chain(LIFE_MEANS).zip(has).filter(|(_, has)| *has).map(|(name, _)| name);
        plain.chain(scenario.grass.as_ref().map(|_| GRASS)).for_each(|name| self.add_of_life(name.into()));
        all().flat_map(|it| it.traits.keys()).for_each(|name| self.add_trait(name));
        FIELD.into_iter().for_each(|name| self.add_of_life(name.into()));
    }

    /// The columns for tracks from elsewhere: those of a scenario with no rules and no life.
    #[doc(hidden)]
    pub fn of_tracks() -> Self {
        Self { rules: Vec::new(), life: FIELD.map(String::from).into() }
    }

    /// Adds a column for each value of a sample that has none.
    #[doc(hidden)]
    pub fn add_measured(&mut self, sample: &Sample) {
        for metrics in sample.species.values() {
            metrics.rules.keys().for_each(|rule| self.add_rule(rule));
            metrics.traits.keys().filter(|key| !key.contains('.')).for_each(|name| self.add_trait(name));
            let plain = LIFE_TOTALS.into_iter().chain(LIFE_MEANS).chain([GRASS]).chain(FIELD);
            plain.filter(|name| metrics.of_life(name).is_some()).for_each(|name| self.add_of_life(name.into()));
        }
    }

    /// These columns, less those from `births` on that are not among `names`.
    #[doc(hidden)]
    pub fn only(mut self, names: &[&str]) -> Self {
        self.life.retain(|name| names.contains(&name.as_str()));
        self
    }

    /// A `row` that ends with these columns, with `extra` cells before those that not every table has.
    fn with_extra(&self, mut row: Vec<String>, extra: &[&str]) -> Vec<String> {
        let at = row.len() - self.life.len();
        row.splice(at..at, extra.iter().map(|text| text_cell(text).into()));
        row
    }

    fn add_trait(&mut self, name: &str) {
        self.add_of_life(format!("traits.{name}"));
        self.add_of_life(format!("traits.{name}.sd"));
    }

    fn add_of_life(&mut self, name: String) {
        if !self.life.contains(&name) {
            self.life.push(name);
            let place = |name: &String| LIFE_TOTALS.iter().chain(&LIFE_MEANS).position(|known| known == name);
            let of_field = |name: &String| FIELD.iter().position(|known| known == name);
            self.life.sort_by_key(|name| (of_field(name), name == GRASS, place(name).unwrap_or(usize::MAX)));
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
        let always = MOMENTARY.map(String::from).into_iter().chain(rules).chain(TOTALS.map(String::from));
        always.chain(self.life.iter().cloned()).collect()
    }

    /// Whether the column at this place is a running total.
    pub fn is_total(&self, column: usize) -> bool {
        let totals = TOTALS.len() + self.life.iter().filter(|name| LIFE_TOTALS.contains(&name.as_str())).count();
        column.checked_sub(MOMENTARY.len() + self.rules.len()).is_some_and(|at| at < totals)
    }

    /// The value in each column.
    pub fn values(&self, m: &Metrics) -> Vec<Option<f64>> {
        let population = Some(m.population.into());
        let flocks = Some(m.flocks.into());
        let first = [population, m.speed, m.polarization, m.milling, m.nearest, m.neighbors, flocks, m.hungry];
        let rules = self.rules.iter().map(|rule| m.rules.get(rule).copied().flatten());
        let always = first.into_iter().chain(rules).chain([Some(m.bites as f64), Some(m.catches as f64)]);
        always.chain(self.life.iter().map(|name| m.of_life(name))).collect()
    }
}

impl Metrics {
    /// The value in the column of this name.
    #[doc(hidden)]
    pub fn named(&self, column: &str) -> Option<f64> {
        if let Some(rule) = column.strip_prefix("rules.") {
            return *self.rules.get(rule)?;
        }
        let always = Columns::default();
        let place = always.names().iter().position(|name| name == column);
        place.map_or_else(|| self.of_life(column), |place| always.values(self)[place])
    }

    /// The value in one of the columns from `births` on.
    fn of_life(&self, column: &str) -> Option<f64> {
        match column {
            "births" => self.births.map(|total| total as f64),
            "deaths" => self.deaths.map(|total| total as f64),
            "caught" => self.caught.map(|total| total as f64),
            "energy" => self.energy,
            "age" => self.age,
            GRASS => self.grass,
            "to_center" => self.to_center,
            "elongation" => self.elongation,
            "bearing" => self.bearing,
            "beside" => self.beside,
            _ => *self.traits.get(column.strip_prefix("traits.")?)?,
        }
    }
}

/// Writes samples as CSV: a row for each tick and species.
pub struct Table<W: io::Write> {
    columns: Columns,
    writer: Writer<W>,
}

impl<W: io::Write> Table<W> {
    /// Writes the header. `extra` names columns of text, which come after `catches`.
    pub fn new(output: W, columns: Columns, extra: &[&str]) -> io::Result<Self> {
        let mut writer = Writer::new(output);
        let names = ["tick", "species"].map(String::from).into_iter().chain(columns.names());
        writer.row(columns.with_extra(names.collect(), extra))?;
        Ok(Self { columns, writer })
    }

    /// Writes the rows of one sample.
    pub fn add(&mut self, sample: &Sample, extra: &[&str]) -> io::Result<()> {
        for (species, metrics) in &sample.species {
            let mut row = vec![sample.tick.to_string(), text_cell(species).into()];
            row.extend(self.columns.values(metrics).into_iter().map(number_cell));
            self.writer.row(self.columns.with_extra(row, extra))?;
        }
        Ok(())
    }

    /// Flushes, and gives the output back.
    pub fn finish(self) -> io::Result<W> {
        self.writer.finish()
    }
}
