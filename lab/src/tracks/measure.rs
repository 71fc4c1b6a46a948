//! The metrics of tracks.

use std::array::from_fn;

use flockd_protocol::tracks::{TracksReport, TracksSample};
use flockd_scenario::message::Message;
use flockd_scenario::metrics::Metrics;
use flockd_sim::CancelToken;
use flockd_sim::measure::group::{Group, middle};

use super::assemble::Tracks;
use super::row::{Row, median, significant};
use super::space::length;
use super::tree::Tree;
use crate::messages as msg;

/// The most times in a report.
const SAMPLES: usize = 1_200;
/// The usual sight is this many times the median distance to the nearest neighbor, which is taken from at most so many
/// times, and so many animals of each.
const SIGHT: f64 = 3.0;
const SIGHT_TIMES: usize = 100;
const SIGHT_ANIMALS: usize = 1_000;

impl Tracks {
    /// A sight that suits how far apart the animals keep. There is none if no two are ever apart at one time.
    fn usual_sight(&self) -> Option<f64> {
        let groups = || self.moments().flat_map(by_species).filter(|rows| rows.len() > 1);
        let distances = groups().step_by(groups().count().div_ceil(SIGHT_TIMES).max(1)).flat_map(|rows| {
            let tree = self.tree(rows);
            let slots = (0..rows.len()).step_by(rows.len().div_ceil(SIGHT_ANIMALS));
            slots.filter_map(move |slot| tree.nearest(slot).map(length))
        });
        median(distances.filter(|&distance| distance > 0.0)).map(|distance| significant(SIGHT * distance, 2))
    }

    /// The `sight` that was given, or else the usual one, with a note that states it.
    pub fn sight(&mut self, given: Option<f64>) -> f64 {
        if let Some(sight) = given {
            return sight;
        }
        let Some(sight) = self.usual_sight() else { return 1.0 };
        let unit = self.length_unit.map_or(String::new(), |unit| format!(" {unit}"));
        self.notes.push(msg::sight_chosen(sight, unit).into());
        sight
    }

    /// How much was read, and in which units, as in `up to 4 animals at 6 times, in m and seconds`.
    pub fn summary(&self) -> Message {
        let (times, most) = self.moments().fold((0, 0), |(times, most), rows| (times + 1, rows.len().max(most)));
        let animals = msg::animal_count(most);
        let animals = if times * most == self.rows.len() { animals } else { msg::up_to(&animals) };
        let time_unit = self.time_unit().filter(|_| times > 1).map(|unit| format!("{unit}s"));
        let units = Vec::from_iter(self.length_unit.map(String::from).into_iter().chain(time_unit));
        let units = match &units[..] {
            [length, time] => msg::in_units(length, time),
            [unit] => msg::in_unit(unit),
            _ => Message::default(),
        };
        msg::animals_at_times(&animals, times, &units)
    }

    /// The metrics at each time, oldest first.
    pub fn samples(&self, sight: f64) -> impl Iterator<Item = TracksSample> {
        self.moments().map(move |rows| self.sample(rows, sight, &CancelToken::NEVER))
    }

    /// As many samples as a chart needs, unless it is canceled first.
    pub fn report(mut self, sight: Option<f64>, cancel: &CancelToken) -> Option<TracksReport> {
        let sight = self.sight(sight);
        let picked = self.moments().step_by(self.moments().count().div_ceil(SAMPLES));
        let samples =
            picked.take_while(|_| !cancel.is_canceled()).map(|rows| self.sample(rows, sight, cancel)).collect();
        let (time_unit, length_unit) = (self.time_unit().map(String::from), self.length_unit.map(String::from));
        let summary = msg::table_has(self.summary());
        let Self { time_column, frame_rate, notes, .. } = self;
        let questions = notes.iter().flat_map(|note| note.questions.clone()).collect();
        let notes = Vec::from_iter([summary].into_iter().chain(notes.into_iter().map(|note| note.text)));
        let about = TracksReport::noting(&notes, questions);
        let report = TracksReport { time_column, time_unit, frame_rate, length_unit, sight, samples, ..about };
        (!cancel.is_canceled()).then_some(report)
    }

    fn tree(&self, rows: &[Row]) -> Tree {
        Tree::new(rows.iter().map(|row| row.position), self.space)
    }

    fn sample(&self, rows: &[Row], sight: f64, cancel: &CancelToken) -> TracksSample {
        let species =
            by_species(rows).map(|rows| (self.species_name(rows[0].species).into(), self.metrics(rows, sight, cancel)));
        TracksSample { time: rows[0].time, species: species.collect() }
    }

    fn metrics(&self, rows: &[Row], sight: f64, cancel: &CancelToken) -> Metrics {
        let center = from_fn(|axis| middle(rows.iter().map(|row| row.position[axis]), self.space.side(axis)));
        let mut group = Group::default();
        rows.iter().for_each(|row| group.add(self.space.offset(center, row.position), row.velocity));
        if self.lacks_speed {
            group.speeds = Default::default();
        }
        let tree = self.tree(rows);
        for (slot, &(_, row)) in tree.points.iter().enumerate() {
            let Some(offset) = tree.nearest(slot) else { continue };
            group.nearest += length(offset);
            if let Some(velocity) = rows[row].velocity {
                group.add_nearest(offset, velocity);
            }
        }
        let (links, flocks) = tree.links_and_flocks(sight, cancel);
        (group.neighbors, group.flocks) = (2 * links, flocks);
        group.metrics()
    }
}

fn by_species(moment: &[Row]) -> impl Iterator<Item = &[Row]> {
    moment.chunk_by(|a, b| a.species == b.species)
}
