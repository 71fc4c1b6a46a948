//! The runs of a sweep, and what each one measures.

use std::collections::BTreeSet;

use anyhow::Result;
use flockd_protocol::Scenario;
use flockd_protocol::metrics::{Columns, number_cell, text_cell};
use flockd_protocol::scenario::parse_value;
use flockd_sim::{ENGINE, World};
use serde_json::{Value, json};

use super::vary::{COMBINATIONS, Vary};
use crate::failure::bad_input;

/// The cells of one row of the table.
pub type Row = Vec<String>;

/// The ticks of a run, and those of them that count.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub ticks: u64,
    pub skip: u64,
    pub every: u64,
}

/// Runs are numbered seed by seed. Within a seed, the last path varies fastest.
pub struct Plan {
    base: Scenario,
    pub varied: Vec<Vary>,
    pub seeds: u64,
    pub sampling: Sampling,
    pub columns: Columns,
    /// For each combination of values, its species.
    species: Vec<Vec<String>>,
}

impl Plan {
    /// Checks every combination, so that none can fail once the sweep is under way.
    pub fn new(base: Scenario, varied: Vec<Vary>, seeds: u64, sampling: Sampling) -> Result<Self> {
        let combinations = varied.iter().fold(1_usize, |product, vary| product.saturating_mul(vary.values.len()));
        if combinations > COMBINATIONS {
            return Err(bad_input(format!("--vary: that makes over {COMBINATIONS} combinations. Give fewer values.")));
        }
        let mut paths = BTreeSet::new();
        if let Some(vary) = varied.iter().find(|vary| !paths.insert(&vary.path)) {
            return Err(bad_input(format!("--vary {} is given twice. List all its values in one.", vary.path)));
        }
        let mut plan = Self { base, varied, seeds, sampling, columns: Columns::default(), species: Vec::new() };
        for combination in 0..combinations {
            let scenario = plan.scenario(combination)?;
            plan.columns.add_rules(&scenario);
            plan.species.push(scenario.species.into_keys().collect());
        }
        Ok(plan)
    }

    pub fn combinations(&self) -> usize {
        self.species.len()
    }

    pub fn runs(&self) -> u64 {
        self.seeds * self.combinations() as u64
    }

    pub fn combination_of(&self, run: u64) -> usize {
        (run % self.combinations() as u64) as usize
    }

    fn seed_of(&self, run: u64) -> u64 {
        run / self.combinations() as u64 + 1
    }

    /// The species of one run, in the order of its rows.
    pub fn species_of(&self, run: u64) -> &[String] {
        &self.species[self.combination_of(run)]
    }

    /// The species of all runs.
    pub fn species(&self) -> Vec<String> {
        self.species.iter().flatten().collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// Boids of a species, before anything is varied.
    pub fn population(&self, species: &str) -> u32 {
        self.base.species.get(species).map_or(0, |species| species.population())
    }

    /// The value of each varied path.
    pub fn values(&self, mut combination: usize) -> Vec<&str> {
        let mut values = Vec::new();
        for vary in self.varied.iter().rev() {
            values.insert(0, &*vary.values[combination % vary.values.len()]);
            combination /= vary.values.len();
        }
        values
    }

    fn scenario(&self, combination: usize) -> Result<Scenario> {
        let changes = self.varied.iter().map(|vary| &*vary.path).zip(self.values(combination));
        self.base.set_all(changes.clone().map(|(path, value)| (path, parse_value(value)))).map_err(|faults| {
            let flags: Vec<_> = changes.map(|(path, value)| format!("--vary {path}={value}")).collect();
            bad_input(format!("{}: {faults}", flags.join(" ")))
        })
    }

    /// All that decides the rows. More seeds only add to them.
    pub fn recipe(&self) -> Value {
        let Sampling { ticks, skip, every } = self.sampling;
        let varied: Vec<_> = self.varied.iter().map(|it| json!({ "path": it.path, "values": it.values })).collect();
        let scenario = self.base.to_value();
        json!({ "engine": ENGINE, "vary": varied, "ticks": ticks, "skip": skip, "every": every, "scenario": scenario })
    }

    pub fn header(&self) -> Row {
        let paths = self.varied.iter().map(|vary| vary.path.clone());
        paths.chain(["seed".into(), "species".into()]).chain(self.columns.names()).collect()
    }

    /// Whether the table will hold any letter beyond ASCII.
    pub fn has_wide_letters(&self) -> bool {
        let values = self.varied.iter().flat_map(|vary| &vary.values);
        !self.header().iter().chain(&self.species()).chain(values).all(|text| text.is_ascii())
    }

    /// The cells that begin each row of a run.
    pub fn keys(&self, run: u64) -> impl Iterator<Item = Row> {
        let (values, seed) = (self.values(self.combination_of(run)), self.seed_of(run).to_string());
        self.species_of(run).iter().map(move |species| {
            values.iter().copied().chain([&*seed, species]).map(|text| text_cell(text).into()).collect()
        })
    }

    /// Does one run. Tells `ran` of each stretch of ticks.
    pub fn perform(&self, run: u64, ran: impl Fn(u64)) -> Result<Vec<Row>> {
        let Sampling { ticks, skip, every } = self.sampling;
        let mut world = World::new(self.scenario(self.combination_of(run))?, self.seed_of(run));
        let mut measure_at = |tick: u64| {
            let stretch = tick - world.tick();
            world.advance(stretch);
            ran(stretch);
            world.measure().species.values().map(|metrics| self.columns.values(metrics)).collect::<Vec<_>>()
        };
        let first = measure_at(skip);
        let mut means = vec![vec![Mean::default(); self.columns.names().len()]; first.len()];
        for nth in skip / every + 1..=ticks / every {
            let values = measure_at(nth * every).into_iter().flatten();
            means.iter_mut().flatten().zip(values).for_each(|(mean, value)| mean.add(value));
        }
        let last = measure_at(ticks);
        let rows = self.keys(run).enumerate().map(|(species, mut row)| {
            let increase = |at: usize| Some(last[species][at]? - first[species][at]?);
            let cells = means[species].iter().enumerate();
            row.extend(
                cells.map(|(at, mean)| number_cell(if self.columns.is_total(at) { increase(at) } else { mean.get() })),
            );
            row
        });
        Ok(rows.collect())
    }
}

/// The mean of the values that were defined.
#[derive(Clone, Default)]
struct Mean {
    sum: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, value: Option<f64>) {
        if let Some(value) = value {
            (self.sum, self.count) = (self.sum + value, self.count + 1.0);
        }
    }

    fn get(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}
