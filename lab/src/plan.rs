//! The runs of an experiment, and what each one measures.

use std::collections::BTreeSet;

use flockd_protocol::metrics::Columns;
use flockd_sim::{ENGINE, Halt, World};
use flockd_table::{number_cell, text_cell};
use serde_json::{Value, json};

use crate::start::{Source, Start};
use crate::vary::{COMBINATIONS, Vary};

/// Ticks between samples, unless a run is too short for that.
const USUAL_EVERY: u64 = 10;
/// The most ticks between two reports of progress.
const STRETCH: u64 = 100;

/// The cells of one row of the table.
pub type Row = Vec<String>;

/// The ticks of a run, and those of them that count. They are counted from its start.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub ticks: u64,
    pub skip: u64,
    pub every: u64,
    /// Whether only the last tick is sampled.
    pub last: bool,
}

impl Sampling {
    pub fn new(ticks: u64, skip: u64, every: Option<u64>, last: bool) -> Result<Self, String> {
        let has_samples = |every: u64| ticks / every > skip / every;
        match every.unwrap_or(if has_samples(USUAL_EVERY) { USUAL_EVERY } else { 1 }) {
            _ if skip >= ticks => {
                Err(format!("--skip {skip} leaves none of --ticks {ticks}, which includes it. Run more ticks."))
            }
            _ if last && every.is_some() => Err("--last samples only the last tick. Leave out --every.".into()),
            every if has_samples(every) => Ok(Self { ticks, skip, every, last }),
            every => Err(format!("--every {every} samples none of the ticks {} to {ticks}. Lower it.", skip + 1)),
        }
    }

    /// The ticks that are sampled.
    pub fn samples(self) -> impl Iterator<Item = u64> {
        let every = if self.last { self.ticks } else { self.every };
        (self.skip / every + 1..=self.ticks / every).map(move |nth| nth * every)
    }
}

/// Runs are numbered seed by seed. Within a seed, the last path varies fastest.
pub struct Plan {
    pub sources: Vec<Source>,
    /// With several sources, the first of these is `scenario`, and has their names.
    pub varied: Vec<Vary>,
    pub seeds: u64,
    pub sampling: Sampling,
    pub columns: Columns,
    /// The version of the arithmetic that its runs go by.
    pub engine: u32,
    /// For each combination of values, its species.
    species: Vec<Vec<String>>,
}

impl Plan {
    /// Checks every combination, so that none can fail once the runs are under way. Shows each to `visit`.
    pub fn new(
        sources: Vec<Source>,
        mut varied: Vec<Vary>,
        seeds: u64,
        sampling: Sampling,
        mut visit: impl FnMut(&Start),
    ) -> Result<Self, String> {
        let mut names = BTreeSet::new();
        for Source { name, start } in &sources {
            if start.scenario().species.is_empty() {
                return Err(format!("{name} has no species, so there is nothing to measure."));
            } else if !names.insert(name) {
                return Err(format!(
                    "--against: two of the scenarios are named {name}. Choose another, or rename one."
                ));
            }
        }
        let base = sources.first().ok_or("There is nothing to start from.")?.start.scenario();
        let mut paths = BTreeSet::new();
        if let Some(vary) = varied.iter().find(|vary| !paths.insert(base.usual_spelling(&vary.path))) {
            return Err(format!("--vary {} is given twice. List all its values in one.", vary.path));
        }
        if sources.len() > 1 {
            let values = sources.iter().map(|source| source.name.clone()).collect();
            varied.insert(0, Vary { path: "scenario".into(), values });
        }
        let combinations = Vary::combinations(&varied);
        if combinations > COMBINATIONS {
            return Err(format!("--vary: that makes over {COMBINATIONS} combinations. Give fewer values."));
        }
        let columns = Columns::default();
        let mut plan = Self { sources, varied, seeds, sampling, columns, engine: ENGINE, species: Vec::new() };
        for combination in 0..combinations {
            let start = plan.start(combination)?;
            visit(&start);
            plan.columns.add_rules(start.scenario());
            plan.columns.add_life(start.scenario());
            plan.species.push(start.scenario().species.keys().cloned().collect());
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

    pub fn seed_of(&self, run: u64) -> u64 {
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

    /// Boids of a species in the first scenario, before anything is varied.
    pub fn population(&self, species: &str) -> u32 {
        self.sources[0].start.scenario().species.get(species).map_or(0, |species| species.population())
    }

    /// For each varied path, the place of its value.
    pub(crate) fn places(&self, mut combination: usize) -> Vec<usize> {
        let mut places = Vec::new();
        for vary in self.varied.iter().rev() {
            places.insert(0, combination % vary.values.len());
            combination /= vary.values.len();
        }
        places
    }

    /// The value of each varied path.
    pub fn values(&self, combination: usize) -> Vec<&str> {
        self.varied.iter().zip(self.places(combination)).map(|(vary, at)| &*vary.values[at]).collect()
    }

    /// What is varied, apart from the scenario itself.
    pub fn paths(&self) -> &[Vary] {
        &self.varied[usize::from(self.sources.len() > 1)..]
    }

    pub fn source(&self, combination: usize) -> &Source {
        &self.sources[if self.sources.len() > 1 { self.places(combination)[0] } else { 0 }]
    }

    fn start(&self, combination: usize) -> Result<Start, String> {
        let values = self.values(combination).split_off(self.varied.len() - self.paths().len());
        let changes: Vec<_> = self.paths().iter().map(|vary| &*vary.path).zip(values).collect();
        let source = self.source(combination);
        source.start.changed(&changes).map_err(|why| {
            let flags: Vec<_> = changes.iter().map(|(path, value)| format!("--vary {path}={value}")).collect();
            let place = if self.sources.len() > 1 { format!(" in {}", source.name) } else { String::new() };
            format!("{}{place}: {why}", flags.join(" "))
        })
    }

    /// All that decides the rows. More seeds only add to them.
    pub fn recipe(&self) -> Value {
        let Sampling { ticks, skip, every, last } = self.sampling;
        let varied: Vec<_> = self.varied.iter().map(|it| json!({ "path": it.path, "values": it.values })).collect();
        let mut recipe = json!({ "engine": self.engine, "vary": varied, "ticks": ticks, "skip": skip, "every": every });
        recipe["scenario"] = self.sources[0].start.scenario().to_value();
        let others = self.sources[1..].iter().map(|it| json!([it.start.scenario().to_value(), it.start.moment()]));
        let optional = [
            ("last", last.then_some(Value::Bool(true))),
            ("start", self.sources[0].start.moment()),
            ("against", (others.len() > 0).then(|| others.collect())),
        ];
        optional.into_iter().filter_map(|(key, value)| Some((key, value?))).for_each(|(key, it)| recipe[key] = it);
        recipe
    }

    pub fn header(&self) -> Row {
        let paths = self.varied.iter().map(|vary| vary.path.clone());
        paths.chain(["seed".into(), "species".into()]).chain(self.columns.names()).collect()
    }

    /// The place in a row of the metric at this place of the columns.
    pub fn cell_of(&self, column: usize) -> usize {
        self.varied.len() + 2 + column
    }

    /// All text that the table will hold.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        let values = self.varied.iter().flat_map(|vary| vary.values.iter().cloned());
        self.header().into_iter().chain(self.species()).chain(values)
    }

    /// The cells that begin each row of a run.
    pub fn keys(&self, run: u64) -> impl Iterator<Item = Row> {
        let values = self.values(self.combination_of(run));
        let seed = self.seed_of(run).to_string();
        self.species_of(run).iter().map(move |species| {
            values.iter().copied().chain([&*seed, species]).map(|text| text_cell(text).into()).collect()
        })
    }

    /// The world in which a run begins.
    pub fn world(&self, run: u64) -> World {
        let start = self.start(self.combination_of(run)).expect("every combination has been checked");
        let mut world = start.world(self.seed_of(run));
        world.use_engine(self.engine);
        world
    }

    /// Does one run, unless it is halted. Tells `ran` of each stretch of ticks.
    pub fn perform(&self, run: u64, halt: &Halt, mut ran: impl FnMut(u64)) -> Option<Vec<Row>> {
        let mut world = Some(self.world(run));
        let mut now = 0;
        let mut measure_at = |tick: u64| {
            while now < tick {
                let stretch = STRETCH.min(tick - now);
                world = world.take()?.try_advance(stretch, halt);
                now += stretch;
                ran(stretch);
            }
            let sample = world.as_ref()?.try_measure(halt)?;
            Some(sample.species.values().map(|metrics| self.columns.values(metrics)).collect::<Vec<_>>())
        };
        let first = measure_at(self.sampling.skip)?;
        let mut means = vec![vec![Mean::default(); self.columns.names().len()]; first.len()];
        for tick in self.sampling.samples() {
            let values = measure_at(tick)?.into_iter().flatten();
            means.iter_mut().flatten().zip(values).for_each(|(mean, value)| mean.add(value));
        }
        let last = measure_at(self.sampling.ticks)?;
        let rows = self.keys(run).enumerate().map(|(species, mut row)| {
            let increase = |at: usize| Some(last[species][at]? - first[species][at]?);
            let cells = means[species].iter().enumerate();
            row.extend(
                cells.map(|(at, mean)| number_cell(if self.columns.is_total(at) { increase(at) } else { mean.get() })),
            );
            row
        });
        Some(rows.collect())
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
            self.sum += value;
            self.count += 1.0;
        }
    }

    fn get(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}
