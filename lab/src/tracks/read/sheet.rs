//! Making a table long: a row for each time and animal, in one unit of length.

use std::collections::HashMap;

use flockd_protocol::tracks::Choice;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;

use super::clock::{Clock, is_clock};
use super::columns::Columns;
use super::layout::Layout;
use super::numbers::{Numbers, is_gap};
use super::points::Point;
use super::table::Rows;
use super::units::{Length, Time};
use crate::messages as msg;
use crate::tracks::options::Options;
use crate::tracks::remark::Remark;
use crate::tracks::row::{Animal, MOST_ROWS, Row};
use crate::tracks::space::Vector;

/// A position with a lower likelihood than this is a gap.
const LIKELY: f64 = 0.5;

/// What the files of one table share.
#[derive(Default)]
pub struct Shared {
    pub clock: Clock,
    /// The number of each species' name. An empty name stands for none.
    pub species: HashMap<String, u32>,
    /// The first unit of length that is stated.
    pub length: Option<Length>,
    pub rows: usize,
}

/// How many rows were left out for one reason, and where the first of them begins.
#[derive(Clone, Copy, Default)]
pub struct Skipped {
    pub count: usize,
    pub first: usize,
}

impl Skipped {
    pub fn add(&mut self, at: usize, count: usize) {
        self.first = if self.count == 0 { at } else { self.first.min(at) };
        self.count += count;
    }
}

/// The rows of one file in its order, and beside them what is settled once all have been read.
#[derive(Default)]
pub struct Sheet {
    pub rows: Vec<Row>,
    /// Where times are by the clock, each row's date.
    pub dates: Vec<Option<u32>>,
    /// Where there are both times and frames, each row's frame.
    pub frames: Vec<f64>,
    /// For each column that may be the id, each row's animal by it.
    pub ids: Vec<Vec<Animal>>,
    /// For each of the further columns, each row's number.
    pub further: Vec<Vec<Option<f64>>>,
    pub gaps: Skipped,
    pub unlikely: Skipped,
    pub other_table: Option<usize>,
}

/// A point, with the animal that it is of, and what its lengths are multiplied by.
struct Source<'a> {
    point: &'a Point,
    animal: Animal,
    time: Option<usize>,
    scales: Vector,
    velocity_scales: Vector,
}

struct Reader<'a> {
    columns: &'a Columns<'a>,
    layout: &'a Layout,
    further: &'a [Option<usize>],
    shared: &'a mut Shared,
    numbers: Numbers,
    is_by_clock: bool,
    /// Where the file's text begins among those of all files.
    base: usize,
    sheet: Sheet,
}

impl Sheet {
    pub fn read(
        columns: &Columns,
        layout: &Layout,
        further: &[Option<usize>],
        base: usize,
        options: &Options,
        shared: &mut Shared,
    ) -> Result<Self, Remark> {
        let table = columns.table;
        let sources = layout.points.iter().enumerate().map(|(nth, point)| {
            let time = layout.times.get(nth).or(layout.times.first()).copied().or(layout.frame);
            Source::new(columns, layout, point, time, &mut shared.length)
        });
        let mut sources = sources.collect::<Result<Vec<_>, _>>()?;
        let last_column = |source: &Source| source.point.position[0].max(source.point.position[1]);
        sources.sort_by_key(last_column);
        let is_by_clock = sources[0].time.is_some_and(|column| columns.holds_clock(column));
        let (ids, further_values) = (vec![Vec::new(); layout.ids.len()], vec![Vec::new(); further.len()]);
        let sheet = Self { ids, further: further_values, ..Self::default() };
        let mut reader =
            Reader { columns, layout, further, shared, numbers: Numbers::new(options), is_by_clock, base, sheet };
        let (mut rows, mut count) = (table.rows(), 0.0);
        while rows.advance()? {
            if layout.part.as_ref().is_none_or(|(column, part)| rows.cell(*column) == part) {
                let frame = if layout.rows_are_frames { count } else { 0.0 };
                // A row of several animals may end early, where the rest are missing.
                let present = sources.partition_point(|source| last_column(source) < rows.width());
                if present == 0 && sources[0].point.animal.is_none() {
                    let why = msg::row_ends_early(excerpt(rows.cell(0)));
                    return Err(rows.fault(why).into());
                }
                reader.sheet.gaps.add(base + rows.at, sources.len() - present);
                for source in &sources[..present] {
                    reader.add(&rows, source, frame).map_err(|why| rows.fault(why))?;
                }
                count += 1.0;
            }
        }
        reader.numbers.check(table.delimiter, |at| table.line_of(at))?;
        Ok(Self { other_table: rows.other_table, ..reader.sheet })
    }
}

/// The answers to whether to leave out the positions that a tracker doubts.
pub fn about_unlikely(text: Message, is_refusal: bool) -> Remark {
    let leave_out = Choice::new("column", "", msg::leave_them_out());
    let choices = [leave_out, Choice::new("column", "valid=", msg::take_them_anyway())];
    Remark::asking(text, msg::what_about_doubted(), choices.into_iter().skip(is_refusal.into()))
}

impl<'a> Source<'a> {
    fn new(
        columns: &Columns,
        layout: &Layout,
        point: &'a Point,
        time: Option<usize>,
        length: &mut Option<Length>,
    ) -> Result<Self, Remark> {
        let unit_of = |column: Option<usize>| columns.headings[column?].unit.length;
        let [x, y] = point.position;
        let own = if layout.is_degrees { Some(Length::METER) } else { unit_of(Some(x)).or(unit_of(Some(y))) };
        *length = length.or(own);
        let scale = |column: Option<usize>| {
            unit_of(column).or(own).zip(*length).map_or(Some(1.0), |(unit, length)| unit.in_units_of(length))
        };
        let mut scales = [1.0; 3];
        for (axis, column) in
            [Some(x), Some(y), point.z].into_iter().enumerate().skip(if layout.is_degrees { 2 } else { 0 })
        {
            scales[axis] = scale(column).ok_or_else(|| {
                let (title, unit) = (columns.table.title(column.unwrap_or(x)), length.map_or("", |length| length.name));
                msg::unit_not_convertible(&title, unit)
            })?;
        }
        let [vx, vy] = point.velocity.map_or([None; 2], |pair| pair.map(Some));
        let velocity_scales = [vx, vy, point.vz].map(|column| {
            let per = column.and_then(|column| columns.headings[column].unit.time).unwrap_or(Time::Frame);
            // Velocities in a unit that does not fit the positions are left out.
            scale(column).unwrap_or(f64::NAN) / per.in_seconds(1.0)
        });
        Ok(Self {
            point,
            animal: point.animal.as_ref().map_or(Animal::UNKNOWN, Animal::named),
            time,
            scales,
            velocity_scales,
        })
    }
}

impl Reader<'_> {
    fn wrong(&self, rows: &Rows, column: usize, what: Message) -> Message {
        let (cell, title) = (excerpt(rows.cell(column)), self.columns.table.title(column));
        msg::bad_cell(&cell, &title, &what)
    }

    fn number(&mut self, rows: &Rows, column: usize) -> Result<Option<f64>, Message> {
        self.numbers.read(rows.cell(column), rows.at).map_err(|what| self.wrong(rows, column, what))
    }

    /// The vector in some columns, unless one of them has a gap. With no column for it, z is 0.
    fn vector(
        &mut self,
        rows: &Rows,
        [x, y]: [usize; 2],
        z: Option<usize>,
        scales: Vector,
    ) -> Result<Option<Vector>, Message> {
        let (x, y) = (self.number(rows, x)?, self.number(rows, y)?);
        let z = z.map_or(Ok(Some(0.0)), |column| self.number(rows, column))?;
        let vector = x.zip(y).zip(z).map(|((x, y), z)| [x * scales[0], y * scales[1], z * scales[2]]);
        Ok(vector.filter(|vector| vector.iter().all(|part| part.is_finite())))
    }

    fn is_likely(&mut self, rows: &Rows, column: usize) -> Result<bool, Message> {
        let word = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(rows.cell(column)));
        word.map_or_else(
            || Ok(self.number(rows, column)?.is_none_or(|likelihood| likelihood >= LIKELY)),
            |word| Ok(word == 1),
        )
    }

    /// A row's time, and its date if it is by the clock.
    fn time(&mut self, rows: &Rows, column: usize) -> Result<(f64, Option<u32>), Message> {
        if !self.is_by_clock {
            let time = self.number(rows, column)?.ok_or_else(|| self.wrong(rows, column, msg::is_no_time()))?;
            return Ok((self.columns.headings[column].unit.time.unwrap_or(Time::Frame).in_seconds(time), None));
        }
        let date = self.layout.date.map_or("", |column| rows.cell(column));
        self.shared.clock.read(rows.cell(column), date).ok_or_else(|| match self.layout.date {
            Some(beside) if is_clock(rows.cell(column)) => self.wrong(rows, beside, msg::is_not_a_date()),
            _ => self.wrong(rows, column, msg::is_not_a_time()),
        })
    }

    fn species(&mut self, rows: &Rows) -> Result<u32, Message> {
        let cell = self.layout.species.map_or("", |column| rows.cell(column));
        // NetLogo writes `{breed wolves}`, and `{all-turtles}` for none.
        let name = match cell.strip_prefix('{').and_then(|inside| inside.strip_suffix('}')) {
            Some(inside) => inside.strip_prefix("breed ").unwrap_or(""),
            None if is_gap(cell) => "",
            None => cell,
        };
        let species = &mut self.shared.species;
        if let Some(&known) = species.get(name) {
            return Ok(known);
        }
        species.insert(legible(name)?.into(), species.len() as u32);
        Ok(species.len() as u32 - 1)
    }

    fn add(&mut self, rows: &Rows, source: &Source, frame: f64) -> Result<(), Message> {
        let (Source { point, .. }, layout, at) = (source, self.layout, self.base + rows.at);
        let Some(position) = self.vector(rows, point.position, point.z, source.scales)? else {
            self.sheet.gaps.add(at, 1);
            return Ok(());
        };
        if !point.valid.map_or(Ok(true), |column| self.is_likely(rows, column))? {
            self.sheet.unlikely.add(at, 1);
            return Ok(());
        }
        for (axis, most) in [(0, 360.0), (1, 90.0)] {
            if layout.is_degrees && position[axis].abs() > most {
                return Err(self.wrong(rows, point.position[axis], msg::is_not_degrees(most)));
            }
        }
        let lacks_id = layout.are_ids_named && layout.ids.iter().all(|&column| is_gap(rows.cell(column)));
        let (time, date) = match source.time.map_or(Ok((frame, None)), |column| self.time(rows, column)) {
            Err(_) if lacks_id => {
                self.sheet.gaps.add(at, 1);
                return Ok(());
            }
            time => time?,
        };
        let velocity = match (point.velocity, layout.heading) {
            (Some(pair), _) => self.vector(rows, pair, point.vz, source.velocity_scales)?,
            (None, Some(column)) => self.number(rows, column)?.map(|degrees| {
                let (east, north) = degrees.to_radians().sin_cos();
                [east, north, 0.0]
            }),
            (None, None) => None,
        };
        if self.is_by_clock {
            self.sheet.dates.push(date);
        }
        if let Some(column) = layout.frame.filter(|_| !layout.times.is_empty()) {
            let frame = self.number(rows, column).ok().flatten();
            self.sheet.frames.push(frame.unwrap_or(f64::NAN));
        }
        for (&column, ids) in layout.ids.iter().zip(&mut self.sheet.ids) {
            let id = if layout.are_ids_named { legible(rows.cell(column))? } else { rows.cell(column) };
            ids.push(if is_gap(id) { Animal::UNKNOWN } else { Animal::named(id) });
        }
        for (nth, column) in self.further.iter().enumerate() {
            if let Some(column) = *column {
                let value = self.number(rows, column)?;
                self.sheet.further[nth].push(value);
            }
        }
        self.shared.rows += 1;
        if self.shared.rows > MOST_ROWS {
            return Err(msg::too_many_positions(MOST_ROWS));
        }
        let (species, nth) = (self.species(rows)?, self.sheet.rows.len() as u32);
        self.sheet.rows.push(Row { time, position, velocity, animal: source.animal, species, nth, at: at as u32 });
        Ok(())
    }
}

/// Refuses text that lost letters in decoding. Two such names could become one, and `µm` would become `m`.
pub fn legible(name: &str) -> Result<&str, Message> {
    if name.contains(char::REPLACEMENT_CHARACTER) {
        return Err(msg::cell_not_utf8(excerpt(name)));
    }
    Ok(name)
}
