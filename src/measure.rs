//! `flockd measure`: the metrics of tracks from elsewhere.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use flockd_protocol::metrics::Columns;
use flockd_table::{Writer, number_cell, text_cell};
use flockd_tracks::{Plane, Tracks};

use crate::failure::{bad_input, tell};
use crate::source::{self, Reading, positive};

#[derive(clap::Args)]
pub struct Args {
    /// A table with a row for each time and animal: x, y, id, and tick, frame or time. - is standard input
    file: String,
    /// Animals nearer than this are neighbors, and of one flock. In the table's own unit
    #[arg(long, value_name = "LENGTH", default_value_t = 60.0, value_parser = positive)]
    sight: f64,
    /// The width and height of a simulated world whose edges wrap, as in 1600x900
    #[arg(long, value_name = "WxH", value_parser = sides)]
    wrap: Option<[f64; 2]>,
    #[command(flatten)]
    reading: Reading,
}

fn sides(text: &str) -> Result<[f64; 2], &'static str> {
    let (width, height) = text.split_once('x').ok_or("give a width and a height, as in 1600x900")?;
    Ok([positive(width)?, positive(height)?])
}

pub fn run(args: Args) -> Result<()> {
    let tracks = Tracks::read(&source::table(&args.file)?, &args.reading.options(), Plane(args.wrap));
    let tracks = tracks.map_err(|why| bad_input(format!("{}: {why}", args.file)))?;
    tracks.notes.iter().for_each(|note| tell(format!("note: {}: {note}", args.file)));
    let columns = Columns::of_tracks();
    let mut writer = Writer::new(BufWriter::new(io::stdout().lock()));
    writer.row((["tick", "species"], columns.names()))?;
    for sample in tracks.samples(args.sight) {
        for (species, metrics) in &sample.species {
            // Tracks do not tell of bites and catches.
            let values = columns.values(metrics).into_iter().enumerate();
            let cells = values.map(|(column, value)| number_cell(value.filter(|_| !columns.is_total(column))));
            writer.row((sample.time.to_string(), text_cell(species), Vec::from_iter(cells)))?;
        }
    }
    Ok(writer.finish()?.flush()?)
}
