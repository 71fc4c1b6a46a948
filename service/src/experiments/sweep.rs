//! An experiment that measures a metric, for each combination of some values.

use std::time::Duration;

use flockd_lab::experiment::{
    Ending, Label, Plan, Row, Sampling, Start, Summary, Vary, metric_index, metric_label, species_index,
};
use flockd_protocol::Problem;
use flockd_protocol::api::{Experiment, ExperimentDesign, ExperimentSummary, Factor, Outcome, Predictions};
use flockd_scenario::message::{Message, counted};
use flockd_sim::CancelToken;

use super::design::Design;
use super::limits::{Limits, check_rights};
use crate::messages as msg;
use crate::runtime::now;

/// How long one trial goes on.
const TRIAL: Duration = Duration::from_millis(20);
/// The shares of a run after which a trial begins.
const STAGES: [f64; 2] = [0.25, 0.75];
/// What saving a run and taking the next one take, roughly.
const HANDLING: Duration = Duration::from_millis(5);

pub struct Sweep {
    pub plan: Plan,
    /// Those that are shown: the one asked for, and in a scenario without it the most numerous.
    pub(super) species: Vec<String>,
    /// The metric's index among the plan's columns.
    pub(super) column: usize,
    pub(super) measured: Label,
}

impl Sweep {
    /// Holds a new design to the limits, and to what its author may do.
    pub(super) fn checked(design: &Design) -> Result<Self, Problem> {
        let size = Limits::of(design);
        size.check_counts(design, &varied(design))?;
        if design.vary.len() + design.files.len() > 3 {
            return Err(Problem::invalid(msg::too_many_to_vary()));
        } else if design.predict && Vary::combinations(&varied(design)) * design.files.len() < 2 {
            return Err(Problem::invalid(msg::nothing_to_predict()));
        }
        if design.author.is_some() {
            for file in &design.files {
                check_rights(design, file.open(0).map_err(Problem::invalid)?.start.scenario())?;
            }
        }
        let mut starts = Vec::new();
        let sweep =
            Self::within(design, size.boids as usize, |start| starts.push(start.clone())).map_err(Problem::invalid)?;
        size.check_work(design, &starts)?;
        if sweep.species.len() > 1 && !design.vary.is_empty() {
            return Err(Problem::invalid(msg::species_differ()));
        }
        Ok(sweep)
    }

    /// Makes no world of over `capacity` boids on the way. Shows each combination's start to `visit`.
    pub(super) fn within(design: &Design, capacity: usize, visit: impl FnMut(&Start)) -> Result<Self, Message> {
        let sources = design.files.iter().map(|file| file.open(capacity)).collect::<Result<_, _>>()?;
        let sampling =
            Sampling::new(design.ticks.into(), design.skip.into(), design.every.map(u64::from), design.last)?;
        let mut plan = Plan::new(sources, varied(design), design.seeds.into(), sampling, design.engine, visit)?;
        if let Some(names) = &design.columns {
            plan.keep_columns(&Vec::from_iter(names.iter().map(String::as_str)));
        }
        design.species.iter().try_for_each(|name| species_index(name, &plan.species()).map(drop))?;
        let mut species = Vec::from_iter(design.species.clone());
        for all in plan.sources.iter().map(|source| &source.start.scenario().species) {
            if !species.iter().any(|name| all.contains_key(name)) {
                species.extend(all.iter().max_by_key(|(_, it)| it.population()).map(|(name, _)| name.clone()));
            }
        }
        let column = metric_index(&design.metric, plan.columns.names())?;
        let measured = metric_label(&design.metric).of(&species.join(" or "));
        Ok(Self { column, plan, species, measured })
    }

    /// The metric that is shown, and how its species fared, in the `rows` of a run.
    pub(super) fn reading(&self, run: u32, rows: &[Row]) -> (Option<f64>, Ending) {
        let Self { plan, species, column, .. } = self;
        let place = species.iter().find_map(|shown| plan.species_of(run.into()).iter().position(|it| it == shown));
        let row = place.and_then(|at| rows.get(at));
        let value = row.and_then(|row| row.get(plan.cell_of(*column))?.parse().ok());
        (value, row.map(|row| plan.ending_of(row)).unwrap_or_default())
    }

    pub(super) fn summary(&self, design: &Design) -> Summary<'_> {
        Summary::new(&self.plan, std::slice::from_ref(&design.metric), &self.species)
            .expect("the metric and the species have been checked")
    }

    /// About how long all runs take on so many cores. It times a few ticks of a few combinations, with
    /// the values that their formulas give early and late in a run.
    pub fn time(&self, design: &Design, cores: usize, cancel: &CancelToken) -> Option<Duration> {
        let Sampling { ticks, skip, every, last } = self.plan.sampling;
        let samples = 2 + if last { 1 } else { (ticks - skip) / every };
        let combinations = self.plan.combinations() as u64;
        let mut tried = vec![0, combinations / 2, combinations - 1];
        tried.dedup();
        let mut total = Duration::ZERO;
        let trials =
            Vec::from_iter(tried.iter().flat_map(|&run| STAGES.map(|share| (run, (share * ticks as f64) as u64))));
        for &(run, later) in &trials {
            let began = now();
            let elapsed = || now() - began;
            let mut world = self.plan.world(run);
            world.skip_to_formulas_after(later);
            let making = elapsed();
            let mut ran = 0;
            while ran == 0 || ran < ticks && elapsed() < making + TRIAL {
                world = world.try_advance(1, cancel)?;
                ran += 1;
            }
            let ticking = elapsed() - making;
            world.try_measure(cancel)?;
            let measuring = elapsed() - making - ticking;
            total += HANDLING + making + ticking.mul_f64(ticks as f64 / ran as f64) + measuring * samples as u32;
        }
        let at_once = Limits::of(design).lanes.min(cores as u32);
        Some(total / trials.len() as u32 * (self.plan.runs() as u32).div_ceil(at_once))
    }
}

fn varied(design: &Design) -> Vec<Vary> {
    design.vary.iter().cloned().map(|(path, values)| Vary { path, values }).collect()
}

/// The experiment as it looks before any run or vote.
pub(super) fn blank(design: &Design, Sweep { plan, species, column, measured }: &Sweep) -> Experiment {
    let (factors, labels, settings) = (plan.factors(), plan.labels(), plan.settings());
    let scenario = plan.sources[0].start.scenario();
    let paths = plan.paths().iter().map(|vary| Some(scenario.usual_spelling(&vary.path)));
    let paths = std::iter::repeat_n(None, factors.len() - plan.paths().len()).chain(paths);
    let described = factors.iter().zip(paths).map(|(factor, path)| {
        let slider = scenario.sliders.iter().find(|slider| Some(scenario.usual_spelling(&slider.path)) == path);
        Factor { path, slider: slider.map(|slider| slider.label.clone()), values: factor.values.clone() }
    });
    let outcome = |(at, label): (usize, &String)| Outcome {
        label: label.clone(),
        setting: settings[at].clone(),
        x: factors[0].numbers.as_ref().filter(|_| factors.len() == 1).map(|numbers| numbers[at]),
        ..Outcome::default()
    };
    Experiment {
        summary: ExperimentSummary {
            room: design.room.clone(),
            title: design.title.clone().unwrap_or_else(|| plan.title(std::slice::from_ref(measured))),
            author: design.author(),
            runs: plan.runs() as u32,
            created: design.created,
            design: ExperimentDesign {
                has_title: design.title.is_some(),
                metric: design.metric.clone(),
                species: species.clone(),
                factors: described.collect(),
                seeds: design.seeds,
                ticks: design.ticks,
                skip: design.skip,
                last: design.last,
                from_tick: plan.sources[0].start.tick(),
                entries: None,
            },
            ..ExperimentSummary::default()
        },
        changed: Vec::from_iter(factors.iter().map(|factor| factor.label.to_string())).join(", "),
        measured: measured.to_string(),
        method: format!("{} of each, {}", counted(design.seeds, "repeat"), plan.method(&[*column])),
        notes: design.notes(),
        files: design.files.iter().filter(|file| !file.is_built_in()).map(|file| file.name.clone()).collect(),
        command: design.command(species),
        outcomes: labels.iter().enumerate().map(outcome).collect(),
        predictions: design.predict.then(|| Predictions {
            question: format!("Which gives the highest {}?", measured.in_sentence()),
            choices: labels.into_iter().chain(["No clear difference".into()]).collect(),
            ..Predictions::default()
        }),
        ..Experiment::default()
    }
}
