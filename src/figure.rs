//! The `--plot` flags, which `run`, `replay` and `sweep` share.

use std::path::PathBuf;

use anyhow::Result;
use flockd_protocol::input::{excerpt, suggest};
use flockd_render::Drawing;
use flockd_render::plot::Series;

use crate::failure::bad_input;
use crate::output;

#[derive(clap::Args)]
#[group(id = "figure")]
#[command(group(clap::ArgGroup::new("shown").multiple(true)))]
pub struct Args {
    /// Draw a figure, as .svg or .png
    #[arg(long, value_name = "FILE", group = "shown")]
    pub plot: Option<PathBuf>,
    /// The metrics to show
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "polarization", requires = "shown")]
    pub metric: Vec<String>,
    /// The species to show [default: those whose metric varies]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "shown")]
    pub species: Vec<String>,
}

impl Args {
    /// Checks the flags against the `metrics` and `species` that there are. Gives the place of each metric to show.
    pub fn check(&self, metrics: &[String], species: &[String]) -> Result<Vec<usize>> {
        let is_picture = |path: &PathBuf| ["svg", "png"].contains(&&*output::extension(path));
        if let Some(path) = self.plot.as_ref().filter(|path| !output::is_standard(path) && !is_picture(path)) {
            return Err(bad_input(format!("--plot {}: end the name in .svg or .png.", path.display())));
        }
        let place = |flag: &str, name: &str, known: &[String]| {
            let unknown = || bad_input(format!("--{flag}: there is no `{}`. {}", excerpt(name), suggest(name, known)));
            known.iter().position(|known| known == name).ok_or_else(unknown)
        };
        self.species.iter().try_for_each(|name| place("species", name, species).map(drop))?;
        self.metric.iter().map(|name| place("metric", name, metrics)).collect()
    }

    /// Of a series for each species, those to show. A lone predator's polarization of 1 would only be in the way.
    pub fn chosen(&self, mut series: Vec<Series>) -> Vec<Series> {
        let means = |series: &Series| Vec::from_iter(series.points.iter().flat_map(|it| it.1).map(|it| it.mean));
        let varies = |series: &Series| means(series).windows(2).any(|pair| (pair[0] - pair[1]).abs() > 1e-5);
        if !self.species.is_empty() {
            series.retain(|series| self.species.contains(&series.name));
        } else if series.iter().any(varies) {
            series.retain(varies);
        } else {
            series.retain(|series| !means(series).is_empty());
        }
        series
    }

    pub fn write(&self, drawing: &Drawing) -> Result<()> {
        let Some(path) = &self.plot else { return Ok(()) };
        let mut file = output::create(path)?;
        if output::extension(path) == "png" { drawing.write_png(&mut file) } else { drawing.write_svg(&mut file) }?;
        Ok(std::io::Write::flush(&mut file)?)
    }
}
