//! An experiment's means. They come from the table's own cells, so resuming does not change them.

use std::collections::BTreeMap;

use flockd_protocol::input::{excerpt, suggest};
use flockd_render::plot::{Estimate, Series};
use flockd_table::{number_cell, text_cell};

use crate::plan::{Plan, Row};

/// One metric of the runs so far.
pub(crate) struct Readings {
    pub metric: String,
    /// Its place among the plan's columns.
    pub column: usize,
    /// By species and combination, its value for each seed that has one.
    pub values: BTreeMap<String, Vec<Vec<f64>>>,
}

pub struct Summary<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) readings: Vec<Readings>,
    /// The species that were asked for, if any.
    pub(crate) species: Vec<String>,
}

/// The place of the `name` that a flag gives among those `known`.
pub fn place_of(flag: &str, name: &str, known: &[String]) -> Result<usize, String> {
    let unknown = || format!("--{flag}: there is no `{}`. {}", excerpt(name), suggest(name, known));
    known.iter().position(|known| known == name).ok_or_else(unknown)
}

/// Of a series for each species, those `wanted`, or else those that vary. A lone predator's polarization of 1 would
/// only be in the way.
pub fn chosen(wanted: &[String], mut series: Vec<Series>) -> Vec<Series> {
    let means = |series: &Series| Vec::from_iter(series.points.iter().flat_map(|it| it.1).map(|it| it.mean));
    let varies = |series: &Series| {
        means(series).windows(2).any(|pair| (pair[0] - pair[1]).abs() > 1e-5 * pair[0].abs().min(1.0))
    };
    if !wanted.is_empty() {
        series.retain(|series| wanted.contains(&series.name));
    } else if series.iter().any(varies) {
        series.retain(varies);
    } else {
        series.retain(|series| !means(series).is_empty());
    }
    series
}

impl<'a> Summary<'a> {
    pub fn new(plan: &'a Plan, metrics: &[String], species: &[String]) -> Result<Self, String> {
        let known = plan.species();
        species.iter().try_for_each(|name| place_of("species", name, &known).map(drop))?;
        let readings = metrics.iter().map(|metric| {
            let values = known.iter().map(|name| (name.clone(), vec![Vec::new(); plan.combinations()])).collect();
            Ok(Readings { metric: metric.clone(), column: place_of("metric", metric, &plan.columns.names())?, values })
        });
        Ok(Self { plan, readings: readings.collect::<Result<_, String>>()?, species: species.into() })
    }

    pub fn add(&mut self, run: u64, rows: &[Row]) {
        for Readings { column, values, .. } in &mut self.readings {
            for (species, row) in self.plan.species_of(run).iter().zip(rows) {
                if let (Some(values), Ok(value)) = (values.get_mut(species), row[self.plan.cell_of(*column)].parse()) {
                    values[self.plan.combination_of(run)].push(value);
                }
            }
        }
    }

    /// A header, and a row for each metric, species and combination.
    pub fn means(&self) -> Vec<Row> {
        let paths = self.plan.varied.iter().map(|vary| &*vary.path);
        let header = paths.chain(["species", "metric", "mean", "low", "high", "n"]);
        let mut rows: Vec<Row> = vec![header.map(String::from).collect()];
        for readings in &self.readings {
            for Series { name, points } in self.series(readings) {
                rows.extend(points.iter().enumerate().map(|(combination, (_, estimate))| {
                    let keys = self.plan.values(combination).into_iter().chain([&*name, &readings.metric]);
                    // A seed has no value where the species died out, and one value has no interval.
                    let seeds = readings.values[&name][combination].len();
                    let [low, high] = estimate.filter(|_| seeds > 1).map_or([None; 2], |it| it.interval().map(Some));
                    let numbers = [estimate.map(|it| it.mean), low, high, Some(seeds as f64)];
                    keys.map(|text| text_cell(text).into()).chain(numbers.map(number_cell)).collect()
                }));
            }
        }
        rows
    }

    /// A series for each species to show, with the combinations at 0, 1, 2 and so on.
    pub(crate) fn series(&self, readings: &Readings) -> Vec<Series> {
        let series = readings.values.iter().map(|(name, values)| Series {
            name: name.clone(),
            points: values.iter().enumerate().map(|(at, values)| (at as f64, Estimate::of(values))).collect(),
        });
        chosen(&self.species, series.collect())
    }
}
