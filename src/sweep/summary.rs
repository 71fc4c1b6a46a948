//! A sweep's means and its figure. They come from the table's own cells, so resuming does not change them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flockd_protocol::metrics::{number_cell, text_cell};
use flockd_render::Drawing;
use flockd_render::plot::{Estimate, HeatMap, Lines, Series};

use super::plan::{Plan, Row, Sampling};
use super::table::encoded;
use super::vary::Vary;
use crate::failure::bad_input;
use crate::{figure, output};

/// By species and combination, a metric's value for each seed.
type Readings = BTreeMap<String, Vec<Vec<f64>>>;

pub struct Summary<'a> {
    plan: &'a Plan,
    figure: &'a figure::Args,
    /// Each metric to show, with its column.
    metrics: Vec<(usize, Readings)>,
}

impl<'a> Summary<'a> {
    pub fn new(plan: &'a Plan, figure: &'a figure::Args) -> Result<Self> {
        let columns = figure.check(&plan.columns.names(), &plan.species())?;
        if figure.plot.is_some() && plan.varied.len() > 2 {
            return Err(bad_input("--plot shows one or two --vary paths. Fix the others with --set, or leave it out."));
        } else if figure.plot.is_some() && plan.varied.len() == 2 && figure.metric.len().max(figure.species.len()) > 1 {
            return Err(bad_input("--plot: a heat map shows one --metric of one --species. Give one of each."));
        }
        let empty = || plan.species().into_iter().map(|name| (name, vec![Vec::new(); plan.combinations()])).collect();
        Ok(Self {
            plan,
            figure,
            metrics: columns.into_iter().map(|at| (plan.varied.len() + 2 + at, empty())).collect(),
        })
    }

    pub fn add(&mut self, run: u64, rows: &[Row]) {
        for (column, by_species) in &mut self.metrics {
            for (species, row) in self.plan.species_of(run).iter().zip(rows) {
                if let (Some(values), Ok(value)) = (by_species.get_mut(species), row[*column].parse()) {
                    values[self.plan.combination_of(run)].push(value);
                }
            }
        }
    }

    /// Writes a row for each metric, species and combination.
    pub fn write_means(&self, path: &Path) -> Result<()> {
        let paths = self.plan.varied.iter().map(|vary| &*vary.path);
        let mut rows = vec![paths.chain(["species", "metric", "mean", "low", "high"]).map(String::from).collect()];
        for (nth, metric) in self.figure.metric.iter().enumerate() {
            for Series { name, points } in self.series(nth, |at| at as f64) {
                rows.extend(points.iter().enumerate().map(|(combination, (_, estimate))| {
                    let keys = self.plan.values(combination).into_iter().chain([&*name, metric]);
                    let interval = estimate.filter(|_| self.plan.seeds > 1).map(|it| it.interval());
                    let numbers = [estimate.map(|it| it.mean), interval.map(|it| it[0]), interval.map(|it| it[1])];
                    keys.map(|text| text_cell(text).into()).chain(numbers.map(number_cell)).collect::<Row>()
                }));
            }
        }
        let mut file = output::create(path)?;
        Ok(file.write_all(&encoded(&rows)?).and_then(|()| file.flush())?)
    }

    /// Writes the figure, if one was asked for. `name` is the scenario's.
    pub fn write_plot(&self, name: &str) -> Result<()> {
        match &self.plan.varied[..] {
            _ if self.figure.plot.is_none() => Ok(()),
            [across, up] => self.figure.write(&self.heat_map(name, across, up)),
            varied => self.figure.write(&self.lines(name, &varied[0])),
        }
    }

    /// The chosen species' series for the `nth` metric, with each combination at its `place`.
    fn series(&self, nth: usize, place: impl Fn(usize) -> f64) -> Vec<Series> {
        let series = self.metrics[nth].1.iter().map(|(name, values)| {
            let mut points: Vec<_> = values.iter().enumerate().map(|(at, it)| (place(at), Estimate::of(it))).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            Series { name: name.clone(), points }
        });
        self.figure.chosen(series.collect())
    }

    fn note(&self, what: &str) -> String {
        let (Sampling { ticks, skip, every }, seeds) = (self.plan.sampling, self.plan.seeds);
        let of = if seeds == 1 { "One seed".into() } else { format!("{what} of {seeds} seeds") };
        format!("{of}, over ticks {} to {ticks}, sampled every {every}", skip + 1)
    }

    fn lines(&self, name: &str, vary: &Vary) -> Drawing {
        let number = |value: &String| value.parse().ok().filter(|number: &f64| number.is_finite());
        let numbers: Option<Vec<f64>> = vary.values.iter().map(number).collect();
        let place = |at: usize| numbers.as_ref().map_or(at as f64, |numbers| numbers[at]);
        let metrics = &self.figure.metric;
        let plot = Lines {
            title: format!("{name}: {} by {}", metrics.join(", "), short_name(vary)),
            note: self.note("Mean and 95% confidence interval"),
            across: vary.path.clone(),
            categories: numbers.is_none().then(|| vary.values.clone()),
            panels: metrics.iter().enumerate().map(|(nth, metric)| (metric.clone(), self.series(nth, place))).collect(),
        };
        plot.draw()
    }

    fn heat_map(&self, name: &str, across: &Vary, up: &Vary) -> Drawing {
        let metric = &self.figure.metric[0];
        let most = self.series(0, |at| at as f64).into_iter().max_by_key(|series| self.plan.population(&series.name));
        let Series { name: species, points } =
            most.unwrap_or(Series { name: "no species".into(), points: vec![(0.0, None); self.plan.combinations()] });
        let plot = HeatMap {
            title: format!("{name}: {metric} by {} and {}", short_name(across), short_name(up)),
            note: self.note("Mean"),
            across: (across.path.clone(), across.values.clone()),
            up: (up.path.clone(), up.values.clone()),
            quantity: format!("{metric} of {species}"),
            values: points.into_iter().map(|(_, estimate)| estimate.map(|it| it.mean)).collect(),
        };
        plot.draw()
    }
}

/// The telling end of a path: `noise`, or `cohesion weight`.
fn short_name(vary: &Vary) -> String {
    match vary.path.split('.').collect::<Vec<_>>()[..] {
        ["species", _, "behaviors" | "rules", part, key] | ["species", _, part, key] => format!("{part} {key}"),
        [.., last] => last.into(),
        [] => String::new(),
    }
}
