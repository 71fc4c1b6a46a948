//! The metrics of tracks.

use flockd_protocol::metrics::{Metrics, TracksReport, TracksSample};
use flockd_sim::Halt;
use flockd_sim::shape::{Shape, middle};

use crate::plane::Plane;
use crate::table::{Row, Tracks};
use crate::tree::Tree;

/// The most times in a report.
const SAMPLES: usize = 1_200;
/// What the animals of a table with no species are called.
const ANIMALS: &str = "animals";

impl Tracks {
    /// The metrics at each time, oldest first.
    pub fn samples(&self, sight: f64) -> impl Iterator<Item = TracksSample> {
        self.moments().map(move |rows| self.sample(rows, sight, &Halt::NEVER))
    }

    /// As many of those as a chart needs, unless it is halted first.
    pub fn report(&self, sight: f64, halt: &Halt) -> Option<TracksReport> {
        let picked = self.moments().step_by(self.moments().count().div_ceil(SAMPLES));
        let mut report = TracksReport::default();
        report.samples = picked.take_while(|_| !halt.is_set()).map(|rows| self.sample(rows, sight, halt)).collect();
        report.time_column = self.time_column.clone();
        report.notes = self.notes.clone();
        (!halt.is_set()).then_some(report)
    }

    fn sample(&self, rows: &[Row], sight: f64, halt: &Halt) -> TracksSample {
        let species = rows.chunk_by(|a, b| a.species == b.species).map(|rows| {
            let name = self.species.get(rows[0].species as usize).map_or(ANIMALS, String::as_str);
            (name.into(), metrics(rows, self.plane, sight, halt))
        });
        TracksSample { time: rows[0].time, species: species.collect() }
    }
}

fn metrics(rows: &[Row], plane: Plane, sight: f64, halt: &Halt) -> Metrics {
    let center = [0, 1].map(|axis| middle(rows.iter().map(|row| row.position[axis]), plane.0.map(|it| it[axis])));
    let mut shape = Shape::default();
    rows.iter().for_each(|row| shape.add(plane.offset(center, row.position), row.velocity));
    let tree = Tree::new(rows.iter().map(|row| row.position), plane);
    let mut nearest = 0.0;
    for (slot, &(_, row)) in tree.spots.iter().enumerate() {
        let Some([x, y]) = tree.nearest(slot) else { continue };
        nearest += (x * x + y * y).sqrt();
        rows[row].velocity.into_iter().for_each(|velocity| shape.add_nearest([x, y], velocity));
    }
    let (links, flocks) = tree.links_and_flocks(sight, halt);
    let mut metrics = shape.metrics();
    metrics.nearest = (rows.len() > 1).then(|| nearest / rows.len() as f64);
    metrics.neighbors = Some(2.0 * links as f64 / rows.len() as f64);
    metrics.flocks = flocks;
    metrics
}
