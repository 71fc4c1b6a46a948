//! From a long table to tracks that can be measured: in meters, followed, smoothed, with velocities, at common times.

use flockd_protocol::TICKS_PER_SECOND;
use flockd_protocol::tracks::Choice;

use super::align::Grid;
use super::options::{Options, sides};
use super::read::{File, Long, TimeUnit, Velocities};
use super::remark::{Remark, listed};
use super::row::{Animal, BYTES, Row, significant, sort_by_time, sort_by_track, steps};
use super::space::Space;
use super::{globe, link, motion, read};
use crate::messages as msg;

/// Velocities agree with the steps if they account for this share of them.
const AGREEING: std::ops::RangeInclusive<f64> = 0.8..=1.25;
/// How tall people are, in meters.
const PEOPLE: std::ops::RangeInclusive<f64> = 1.2..=2.2;

/// A table with one row or more.
pub struct Tracks {
    /// By time and species.
    pub(crate) rows: Vec<Row>,
    /// The name of each. An empty one stands for none.
    pub(crate) species: Vec<String>,
    /// What the reader should know about how it was read.
    pub notes: Vec<Remark>,
    pub(crate) time_column: Option<String>,
    pub(crate) time_unit: TimeUnit,
    /// How many of its units of time make a second.
    pub(crate) frame_rate: Option<f64>,
    pub length_unit: Option<&'static str>,
    /// Whether the velocities are directions alone.
    pub(crate) lacks_speed: bool,
    pub(crate) has_depth: bool,
    /// What became of a z that varies.
    about_depth: Option<Remark>,
    pub(crate) space: Space,
    /// For each of the further columns that were asked for, its values in the file's order.
    pub(crate) further: Vec<Vec<Option<f64>>>,
}

impl Tracks {
    /// Bytes in all files together at most.
    pub const BYTES: usize = BYTES;

    /// Reads files as one table.
    pub fn read(files: &[File], options: &Options) -> Result<Self, Remark> {
        let mut tracks = Self::with_further(files, options, &[])?;
        tracks.notes.extend(tracks.about_depth.take());
        // A slip in a name makes a species or an animal of its own, which these two notes bring to light.
        if tracks.species.len() > 1 {
            let names = listed(tracks.species_names());
            tracks.note(msg::several_species(tracks.species.len(), &names));
        }
        match tracks.rows.iter().filter(|row| row.velocity.is_none()).count() {
            0 if tracks.lacks_speed => tracks.note(msg::headings_without_speed()),
            0 => {}
            all if all == tracks.rows.len() => tracks.note(msg::no_velocities()),
            some => tracks.note(msg::seen_only_once(some)),
        }
        Ok(tracks)
    }

    /// Also reads the numbers in `further` columns, each of which goes by one of two names.
    pub(crate) fn with_further(files: &[File], options: &Options, further: &[[String; 2]]) -> Result<Self, Remark> {
        let Long { rows, form, velocities, species, length_unit, time_column, z, further, notes } =
            read::read(files, options, further)?;
        let frame_rate = match form.time_unit {
            TimeUnit::Second => Some(1.0),
            TimeUnit::Tick => options.frame_rate.or(Some(TICKS_PER_SECOND.into())),
            TimeUnit::Frame | TimeUnit::Unknown => options.frame_rate.or(form.frame_rate),
        };
        let space = Space(options.wrap.as_deref().map_or(form.wrap, sides).filter(|_| !form.is_degrees));
        let (time_unit, lacks_speed, has_depth) = (form.time_unit, false, false);
        let mut tracks = Self {
            rows,
            species,
            notes,
            time_column,
            time_unit,
            frame_rate,
            length_unit,
            lacks_speed,
            has_depth,
            about_depth: None,
            space,
            further,
        };
        tracks.settle_depth(z);
        if form.is_degrees {
            globe::project(&mut tracks.rows);
        }
        tracks.rows.iter_mut().for_each(|row| row.position = space.inside(row.position));
        tracks.follow_unknown();
        if space.0.is_none() && options.wrap.is_none() && !form.is_degrees {
            motion::check_edges(&tracks.rows)?;
        }
        tracks.settle_velocities(velocities);
        for track in tracks.rows.chunk_by_mut(Row::continues) {
            motion::smooth(track, options.smooth.unwrap_or(1), space);
            motion::fill_in_velocities(track, space);
        }
        tracks.align(options.step)?;
        sort_by_time(&mut tracks.rows);
        Ok(tracks)
    }

    /// The rows of each time.
    pub(crate) fn moments(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.time == b.time)
    }

    /// The names that the species are measured under.
    pub fn species_names(&self) -> impl Iterator<Item = &str> {
        (0..self.species.len() as u32).map(|species| self.species_name(species))
    }

    pub(crate) fn species_name(&self, species: u32) -> &str {
        Some(&*self.species[species as usize]).filter(|name| !name.is_empty()).unwrap_or("animals")
    }

    /// What its times count, if that is known: `second`, `frame` or `tick`.
    pub fn time_unit(&self) -> Option<&'static str> {
        self.time_unit.name()
    }

    fn note(&mut self, note: impl Into<Remark>) {
        self.notes.push(note.into());
    }

    /// Keeps a z that varies, unless it only tells how tall each person is. `z` is the answer that would keep that too.
    fn settle_depth(&mut self, z: Option<Choice>) {
        let heights = || self.rows.iter().map(|row| row.position[2]);
        let climbs = self.rows.iter().any(|row| row.velocity.is_some_and(|[.., vz]| vz != 0.0));
        self.has_depth = climbs || heights().any(|height| height != self.rows[0].position[2]);
        let is_kept_by_each = steps(&self.rows).next().is_some()
            && steps(&self.rows).all(|[from, to]| from.position[2] == to.position[2]);
        let are_people =
            [1.0, 100.0, 1000.0].iter().any(|meter| heights().all(|height| PEOPLE.contains(&(height / meter))));
        let (prompt, flat) = (msg::does_z_count(), Choice::new("column", "z=", msg::answer_no()));
        if let Some(z) = z.map(|z| Choice::new("column", z.value, msg::answer_yes())).filter(|_| self.has_depth) {
            self.has_depth = !(is_kept_by_each && are_people);
            self.about_depth = Some(match self.has_depth {
                true => Remark::asking(msg::three_dimensions(), prompt, [z, flat]),
                false => Remark::asking(msg::z_is_height(), prompt, [flat, z]),
            });
        }
        if !self.has_depth {
            for row in &mut self.rows {
                row.position[2] = 0.0;
                row.velocity = row.velocity.map(|[x, y, _]| [x, y, 0.0]);
            }
        }
    }

    /// Links the rows that have no animal into tracks, as far as that is safe.
    fn follow_unknown(&mut self) {
        if self.rows.iter().all(|row| row.animal != Animal::UNKNOWN) {
            return;
        }
        self.rows.sort_unstable_by_key(|row| row.animal);
        let unknown = self.rows.partition_point(|row| row.animal == Animal::UNKNOWN);
        let needs_steps = self.rows[..unknown].iter().any(|row| row.velocity.is_none());
        if link::link(&mut self.rows[..unknown], self.space) && needs_steps {
            self.note(msg::followed_by_nearest());
        }
        sort_by_track(&mut self.rows);
    }

    /// Brings the table's velocities to its unit of time, and drops them if its positions say otherwise.
    fn settle_velocities(&mut self, velocities: Velocities) {
        let has_steps = steps(&self.rows).next().is_some();
        if velocities == Velocities::Headings {
            self.lacks_speed = !has_steps;
            return self.scale_velocities((!has_steps).then_some(1.0));
        }
        let comparison = motion::compare(&self.rows, self.space);
        let mut scale = 1.0;
        if velocities == Velocities::PerSecond {
            if self.frame_rate.is_none() && !has_steps {
                (self.time_unit, self.frame_rate) = (TimeUnit::Second, Some(1.0));
            }
            // Velocities per second beside steps per frame tell the frame rate.
            let implied = comparison
                .as_ref()
                .filter(|found| found.alignment > 0.9)
                .map(|found| significant(1.0 / found.ratio, 3));
            self.frame_rate = self.frame_rate.or(implied.filter(|rate| (0.01..=2000.0).contains(rate)));
            scale = self.frame_rate.map_or(1.0, f64::recip);
        }
        // A simulation's velocities are exact, even where it wrote too few ticks for its steps to show that.
        let is_exact = self.time_unit == TimeUnit::Tick;
        match comparison.filter(|found| !is_exact && !AGREEING.contains(&(found.ratio / scale))) {
            None => self.scale_velocities(Some(scale)),
            Some(_) => {
                self.scale_velocities(None);
                self.note(msg::velocities_do_not_fit());
            }
        }
    }

    /// Multiplies all velocities, or drops them.
    fn scale_velocities(&mut self, scale: Option<f64>) {
        for row in &mut self.rows {
            row.velocity = row.velocity.zip(scale).map(|(velocity, scale)| velocity.map(|part| part * scale));
        }
    }

    fn align(&mut self, step: Option<f64>) -> Result<(), Remark> {
        let are_seconds = self.time_unit == TimeUnit::Second;
        let Some(grid) =
            step.map(|step| Grid::Even { origin: 0.0, step }).or_else(|| Grid::of(&self.rows, are_seconds))
        else {
            return Ok(());
        };
        self.rows = grid.align(std::mem::take(&mut self.rows), are_seconds, self.space)?;

        match (grid, step) {
            (_, Some(step)) if self.rows.is_empty() => {
                return Err(msg::step_misses_times(step).into());
            }
            (_, Some(_)) => {}
            (Grid::Bursts(bursts), None) => self.note(msg::interpolated_to_common_times(bursts.len())),
            (Grid::Even { step, .. }, None) => {
                let unit = self.time_unit().map_or(String::new(), |unit| format!(" {unit}s"));
                self.note(msg::interpolated_to_step(step, &unit));
            }
        }
        Ok(())
    }
}
