//! The `--plot` flags, which `run`, `replay` and `sweep` share.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flockd_lab::experiment::{metric_index, species_index};
use flockd_render::Drawing;
use flockd_render::plot::Series;
use flockd_scenario::input::excerpt;

use crate::failure::{bad_input, refused, tell};
use crate::files;
use crate::output::Outputs;

#[derive(clap::Args)]
#[group(id = "figure")]
#[command(group(clap::ArgGroup::new("shown").multiple(true)))]
pub struct Args {
    /// Draw a plot, as .svg or .png
    #[arg(long, value_name = "FILE", group = "shown")]
    pub plot: Option<PathBuf>,
    /// The plot's title [default: what it shows]
    #[arg(long, value_name = "TEXT", requires = "plot")]
    pub title: Option<String>,
    /// The metrics to show, with commas between
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "polarization", requires = "shown")]
    pub metric: Vec<String>,
    /// The species to show [default: those whose metric varies]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "shown")]
    pub species: Vec<String>,
}

impl Args {
    /// Checks the flags against the `metrics` and `species` that there are. Returns the index of each metric to show.
    pub fn check(&self, metrics: &[String], species: &[String]) -> Result<Vec<usize>> {
        check_name(self.plot.as_deref())?;
        self.species.iter().try_for_each(|name| species_index(name, species).map(drop)).map_err(refused)?;
        self.metric.iter().map(|name| metric_index(name, metrics).map_err(refused)).collect()
    }

    /// Of a series for each species, those to show.
    pub fn chosen(&self, series: Vec<Series>) -> Vec<Series> {
        flockd_lab::experiment::chosen(&self.species, series)
    }

    /// The title that was given, or else the `usual` one.
    pub fn title(&self, usual: String) -> String {
        self.title.as_ref().map_or(usual, |title| title.replace(char::is_control, " "))
    }

    pub fn write(&self, drawing: &Drawing, outputs: &mut Outputs) -> Result<()> {
        self.plot.as_ref().map_or(Ok(()), |path| write(path, drawing, outputs))
    }
}

/// Refuses a `--plot` whose name promises no picture.
pub fn check_name(plot: Option<&Path>) -> Result<()> {
    match plot.filter(|path| !files::is_standard(path) && !["svg", "png"].contains(&&*files::extension(path))) {
        Some(path) => Err(bad_input(format!("--plot {}: end the name in .svg or .png.", path.display()))),
        None => Ok(()),
    }
}

pub fn write(path: &Path, drawing: &Drawing, outputs: &mut Outputs) -> Result<()> {
    let mut bytes = Vec::new();
    if files::extension(path) == "png" {
        let missing = drawing.missing_letters();
        if !missing.is_empty() {
            tell(format!(
                "warning: no font on this computer has the letters {}, so {} shows boxes for them. Install one that \
                     has, or write an .svg.",
                excerpt(&missing),
                path.display()
            ));
        }
        drawing.write_png(&mut bytes)?;
    } else {
        drawing.write_svg(&mut bytes)?;
    }
    let mut file = outputs.create(path)?;
    Ok(file.write_all(&bytes).and_then(|()| file.flush())?)
}
