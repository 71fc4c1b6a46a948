//! What `run` and `replay` write about a world as it goes.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::value_parser;
use flockd_protocol::limits;
use flockd_protocol::metrics::{Columns, Sample, Table};
use flockd_render::plot::{Estimate, Lines, Series};
use flockd_sim::World;
use flockd_table::text_cell;

use crate::output::{Outputs, Writer};
use crate::{figure, files, interruption};

#[derive(clap::Args)]
#[group(id = "observer")]
pub struct Args {
    /// Write the final state, as JSON. Any FILE may be - for standard output
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Write the metrics of each species over time, as CSV
    #[arg(long, value_name = "FILE")]
    metrics: Option<PathBuf>,
    /// Write each boid's position and velocity over time, as CSV
    #[arg(long, value_name = "FILE")]
    trajectories: Option<PathBuf>,
    /// Sample at each multiple of this many ticks
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=limits::WHOLE))]
    pub every: u64,
    #[command(flatten)]
    figure: figure::Args,
}

impl Args {
    fn files(&self) -> [(&str, Option<&Path>); 4] {
        let Self { state, metrics, trajectories, figure, .. } = self;
        [("--state", state), ("--metrics", metrics), ("--trajectories", trajectories), ("--plot", &figure.plot)]
            .map(|(flag, path)| (flag, path.as_deref()))
    }

    /// Checks that the files can be made, that their names fit their formats, and that none of them is `input`.
    pub fn check(&self, input: &str) -> Result<Outputs> {
        let outputs = Outputs::check(input, self.files())?;
        files::check_format("--state", self.state.as_deref(), "json")?;
        files::check_format("--metrics", self.metrics.as_deref(), "csv")?;
        files::check_format("--trajectories", self.trajectories.as_deref(), "csv")?;
        Ok(outputs)
    }

    /// Whether anything but the final state is asked for.
    pub fn samples(&self) -> bool {
        self.metrics.is_some() || self.trajectories.is_some() || self.figure.plot.is_some()
    }

    /// Where words for people go: to standard output, unless a file does.
    pub fn console(&self) -> Box<dyn Write> {
        let taken = self.files().iter().any(|(_, path)| path.is_some_and(files::is_standard));
        if taken { Box::new(io::stderr()) } else { Box::new(io::stdout()) }
    }
}

pub struct Observer<'a> {
    args: &'a Args,
    outputs: Outputs,
    columns: Columns,
    table: Option<Table<Writer>>,
    trajectories: Option<flockd_table::Writer<Writer>>,
    /// The columns that end a trajectory's row: `age` and `traits.NAME`, in a scenario that has those.
    of_life: Vec<String>,
    /// Whether a trajectory's row ends with `wrap`, which tells `flockd measure` the size of a world that wraps.
    wraps: bool,
    /// For each metric to plot, its column and its series by species.
    curves: Vec<(usize, BTreeMap<String, Series>)>,
}

impl<'a> Observer<'a> {
    /// Opens the files, for a run that has these metrics and species, and whose edges ever wrap or never do.
    pub fn new(
        args: &'a Args,
        mut outputs: Outputs,
        columns: Columns,
        species: &[String],
        wraps: bool,
    ) -> Result<Self> {
        let names = columns.names();
        let shown = args.figure.check(&names, species)?;
        let curves = shown.into_iter().filter(|_| args.figure.plot.is_some()).map(|at| (at, BTreeMap::new()));
        let mut open = |path: &Option<PathBuf>| {
            path.as_deref().map(|path| outputs.create_table(path, names.iter().chain(species))).transpose()
        };
        let table = open(&args.metrics)?.map(|file| Table::new(file, columns.clone(), &[])).transpose()?;
        let is_of_one =
            |name: &&String| *name == "age" || name.strip_prefix("traits.").is_some_and(|it| !it.contains('.'));
        let of_life = Vec::from_iter(names.iter().filter(is_of_one).cloned());
        let mut trajectories = open(&args.trajectories)?.map(flockd_table::Writer::new);
        if let Some(writer) = &mut trajectories {
            let always = ["tick", "id", "species", "x", "y", "vx", "vy", "hunger", "rule"];
            writer.row((always, &of_life, wraps.then_some("wrap").as_slice()))?;
        }
        Ok(Self { args, outputs, columns, table, trajectories, of_life, wraps, curves: curves.collect() })
    }

    /// Samples the world, if its tick is one to sample.
    pub fn observe(&mut self, world: &World) -> Result<()> {
        interruption::check()?;
        if !world.tick().is_multiple_of(self.args.every) {
            return Ok(());
        }
        if self.table.is_some() || !self.curves.is_empty() {
            let sample = world.measure();
            self.table.iter_mut().try_for_each(|table| table.add(&sample, &[]))?;
            self.trace(&sample);
        }
        let Some(writer) = &mut self.trajectories else { return Ok(()) };
        let wrap = self.wraps.then(|| world.scenario().world.wrap().unwrap_or_default());
        for boid in world.state().boids {
            let species = text_cell(&boid.species);
            let rule = boid.rule.as_deref().map(text_cell);
            let row = (world.tick(), boid.id, species, boid.x, boid.y, boid.vx, boid.vy, boid.hunger, rule);
            let value = |column: &String| match column.strip_prefix("traits.") {
                Some(name) => boid.traits.get(name).map(f32::to_string),
                None => boid.age.map(|age| age.to_string()),
            };
            writer.row((row, Vec::from_iter(self.of_life.iter().map(value)), wrap.as_slice()))?;
        }
        Ok(())
    }

    fn trace(&mut self, sample: &Sample) {
        for (name, metrics) in &sample.species {
            let values = self.columns.values(metrics);
            for (column, curves) in &mut self.curves {
                let series = curves.entry(name.clone()).or_insert(Series { name: name.clone(), points: Vec::new() });
                series.points.push((sample.tick as f64, Estimate::of(values[*column].as_slice())));
            }
        }
    }

    /// Completes the files. `name` is that of the scenario or recording.
    pub fn finish(mut self, world: &World, name: &str) -> Result<()> {
        let Args { state, every, figure, .. } = self.args;
        self.table.map_or(Ok(()), |table| table.finish()?.flush())?;
        self.trajectories.map_or(Ok(()), |writer| writer.finish()?.flush())?;
        if let Some(path) = state {
            let mut file = self.outputs.create(path)?;
            serde_json::to_writer(&mut file, &world.state()).map_err(io::Error::from)?;
            writeln!(file).and_then(|()| file.flush())?;
        }
        let panels = self.curves.into_iter().map(|(_, curves)| figure.chosen(curves.into_values().collect()));
        let plot = Lines {
            title: figure.title(format!("{name}: {} over time", figure.metric.join(", "))),
            note: format!("Seed {}, {} ticks, sampled every {every}", world.seed(), world.tick()),
            across: "Tick".into(),
            categories: None,
            panels: figure.metric.iter().map(|it| flockd_lab::metric_label(it).to_string()).zip(panels).collect(),
        };
        figure.write(&plot.draw(), &mut self.outputs)?;
        self.outputs.finish()
    }
}
