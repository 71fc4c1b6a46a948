//! Which columns are read, and as what.

use std::collections::HashSet;

use flockd_protocol::tracks::Choice;
use flockd_scenario::input::excerpt;

use super::clock::is_clock;
use super::columns::Columns;
use super::guess::ask_for_columns;
use super::heading::Role;
use super::numbers::{is_gap, roughly};
use super::points;
use super::points::Point;
use super::units::Time;
use crate::messages as msg;
use crate::tracks::options::{Options, sides};
use crate::tracks::remark::{Remark, listed};

/// The most columns that are tried as the id.
const TRIED_IDS: usize = 8;
/// The most different cells that are collected of a column of zones or body parts.
const DISTINCT: usize = 1_000;
/// The fewest rows that can be told to lie along a path.
const PATH_ROWS: usize = 30;

pub struct Layout {
    pub points: Vec<Point>,
    pub is_degrees: bool,
    /// The UTM zone, where a column says.
    pub zone: Option<String>,
    /// One column of times, or one for each point. With none, the frame is the time.
    pub times: Vec<usize>,
    pub frame: Option<usize>,
    /// The dates beside a column of times of day.
    pub date: Option<usize>,
    /// Whether rows with no time are frames, or else all of one time.
    pub rows_are_frames: bool,
    /// The columns that may hold the id, and whether their headings say so.
    pub ids: Vec<usize>,
    pub are_ids_named: bool,
    pub species: Option<usize>,
    /// The column of body parts, and the one that is read.
    pub part: Option<(usize, String)>,
    pub heading: Option<usize>,
    pub wrap: Option<[f64; 2]>,
}

impl Layout {
    /// `is_one_of_many` tells that there are other files. The `reserved` columns are read for another purpose.
    pub fn new(
        columns: &Columns,
        options: &Options,
        is_one_of_many: bool,
        reserved: &[usize],
        notes: &mut Vec<Remark>,
    ) -> Result<Self, Remark> {
        let (table, chosen) = (columns.table, columns.chosen);
        let first = |role: Role| columns.with(role).next();
        let (coordinates, zone) = coordinates(columns, is_one_of_many)?;
        let part = first(Role::Part).filter(|&column| table.is_filled(column)).map(|column| {
            let parts = distinct(columns, column)?;
            let part =
                points::choose_part(&Vec::from_iter(parts.iter().map(String::as_str)), options.part.as_deref(), notes)?;
            Ok::<_, Remark>((column, part.to_owned()))
        });
        let part = part.transpose()?;
        let points = points::points(columns, coordinates, options.part.as_deref().filter(|_| part.is_none()), notes)?;
        let is_wide = points[0].animal.is_some();
        let named_ids = Vec::from_iter(columns.with(Role::Id).filter(|_| !is_wide).take(TRIED_IDS));
        let spare = Vec::from_iter(columns.spare().filter(|column| !reserved.contains(column)));
        // A compass heading is only known to be one beside NetLogo's `xcor`.
        let is_compass =
            |&column: &usize| columns.is_picked(column) || columns.headings[points[0].position[0]].words == ["xcor"];
        let mut layout = Self {
            is_degrees: coordinates[0] == Role::Longitude,
            zone,
            times: Vec::new(),
            frame: best(columns, Role::Frame),
            date: None,
            rows_are_frames: is_wide || columns.counts_rows || named_ids.is_empty() && is_one_of_many,
            are_ids_named: !named_ids.is_empty(),
            ids: named_ids,
            species: first(Role::Species),
            part,
            heading: first(Role::Heading).filter(is_compass),
            wrap: first(Role::Wrap).and_then(|column| sides(table.sampled(column).next()?)),
            points,
        };
        layout.find_times(columns, &spare, notes)?;
        if layout.ids.is_empty() && !is_wide && !chosen.settles(Role::Id) {
            let is_label = |cell: &str| roughly(cell).is_none_or(|number| number.fract() == 0.0) && !is_clock(cell);
            let labels =
                spare.iter().filter(|&&column| !layout.times.contains(&column) && table.sampled(column).all(is_label));
            layout.ids = labels.copied().take(TRIED_IDS).collect();
        }
        Ok(layout)
    }

    fn find_times(&mut self, columns: &Columns, spare: &[usize], notes: &mut Vec<Remark>) -> Result<(), Remark> {
        let table = columns.table;
        let holds_clock = |column: usize| columns.holds_clock(column);
        let date = columns.with(Role::Date).find(|&column| table.is_filled(column));
        if let Some(time) = best(columns, Role::Time) {
            let alike = Vec::from_iter(
                columns.with(Role::Time).filter(|&other| columns.headings[other].rank == columns.headings[time].rank),
            );
            self.times = if alike.len() == self.points.len() { alike } else { vec![time] };
            self.date = date.filter(|_| holds_clock(time));
        } else if self.frame.is_none() && !columns.chosen.settles(Role::Time) {
            self.times.extend(date.filter(|&column| holds_clock(column)));
        }
        let mut ids = HashSet::new();
        let ids_recur = self.ids.first().is_some_and(|&column| !table.sampled(column).all(|id| ids.insert(id)));
        let lacks_time = self.times.iter().all(|&time| Some(time) == date) && self.frame.is_none();
        if !lacks_time || columns.chosen.settles(Role::Time) || self.are_ids_named && !ids_recur {
            return Ok(());
        }
        let is_time = |&column: &usize| {
            let heading = &columns.headings[column];
            let has_unit = heading.unit.time.is_some() && heading.unit.length.is_none();
            let has_name = heading.words.iter().any(|word| word == "time" || word == "frame");
            holds_clock(column) || (has_unit || has_name) && is_rising(columns, column)
        };
        if let Some(time) = spare.iter().copied().find(is_time) {
            let others = spare.iter().copied().filter(|&other| other != time);
            let text = msg::time_chosen(table.title(time));
            let choices = columns.choices("time", [time].into_iter().chain(others.filter(is_time)));
            notes.push(Remark::asking(text, msg::which_time(), choices));
            (self.times, self.date) = (vec![time], date.filter(|_| holds_clock(time)));
        } else if self.times.is_empty() {
            // The numbers that pandas and R give to rows have no heading.
            let is_index = |column: usize| {
                column == 0 && table.names[0].is_empty() && table.names.iter().any(|name| !name.is_empty())
            };
            let rising =
                Vec::from_iter(spare.iter().copied().filter(|&column| !is_index(column) && is_rising(columns, column)));
            if !rising.is_empty() {
                return Err(Remark::asking(msg::no_time_column(), msg::which_time(), columns.choices("time", rising)));
            }
        }
        Ok(())
    }
}

/// Refuses rows with no time and no id that lie along a path, as those of one animal do, and a crowd's do not.
pub fn check_one_time(columns: &Columns, layout: &Layout) -> Result<(), Remark> {
    let Point { position: [x, y], velocity, .. } = layout.points[0];
    let has_time = layout.rows_are_frames || !layout.times.is_empty() || layout.frame.is_some();
    if has_time || layout.are_ids_named || velocity.is_some() || columns.chosen.settles(Role::Time) {
        return Ok(());
    }
    let points = Vec::from_iter(
        columns.table.sample.iter().filter_map(|row| Some([roughly(row.get(x)?)?, roughly(row.get(y)?)?])),
    );
    let quartiles = |lag: usize| {
        let mut distances =
            Vec::from_iter(points.iter().zip(&points[lag..]).map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1])));
        distances.sort_unstable_by(f64::total_cmp);
        [1, 2, 3].map(|quarters| distances[quarters * distances.len() / 4])
    };
    if points.len() < PATH_ROWS {
        return Ok(());
    }
    // Rows that were laid out on a grid or a ring are near each other too, but at even distances.
    let ([short, step, long], [_, far, _]) = (quartiles(1), quartiles(PATH_ROWS / 2));
    if 2.5 * step >= far || long <= 1.2 * short {
        return Ok(());
    }
    let choices = [("time=row", msg::one_animal_over_time()), ("time=", msg::many_animals_at_once())];
    let text = msg::rows_ambiguous();
    Err(Remark::asking(text, msg::what_are_rows(), choices.map(|(value, label)| Choice::new("column", value, label))))
}

/// Of the columns with a role that are not empty, one with a known unit, and then the one with the most usual name.
fn best(columns: &Columns, role: Role) -> Option<usize> {
    let is_empty = |column: usize| !columns.table.is_filled(column);
    let has_unit = |column: usize| {
        columns.headings[column].unit.time.is_some_and(|unit| unit != Time::Frame) || columns.holds_clock(column)
    };
    let best = columns
        .with(role)
        .min_by_key(|&column| (is_empty(column), !has_unit(column), columns.headings[column].rank))?;
    // An empty one is only taken, and then refused, if the table has no other time.
    let is_alone = columns.with(Role::Time).chain(columns.with(Role::Frame)).all(is_empty);
    (!is_empty(best) || is_alone).then_some(best)
}

/// Whether the first rows of a column are numbers that rise, apart from where another animal's rows begin.
fn is_rising(columns: &Columns, column: usize) -> bool {
    let Some(numbers) = columns.table.sampled(column).map(roughly).collect::<Option<Vec<_>>>() else { return false };
    let count = |is_it: fn(&f64, &f64) -> bool| numbers.array_windows().filter(|[a, b]| is_it(a, b)).count();
    numbers.len() > 2 && count(f64::lt) > 0 && 4 * count(f64::gt) <= count(f64::le)
}

/// The roles of the columns that give the position, and their UTM zone. Meters of different zones do not fit together.
fn coordinates(columns: &Columns, is_one_of_many: bool) -> Result<([Role; 2], Option<String>), Remark> {
    let all = points::coordinates(columns);
    let &best = all.first().ok_or_else(|| ask_for_columns(columns))?;
    let Some(column) = columns.with(Role::Zone).next().filter(|_| best[0] == Role::Easting) else {
        return Ok((best, None));
    };
    let zones = distinct(columns, column)?;
    match all.iter().find(|[x, _]| *x == Role::Longitude) {
        Some(&degrees) if zones.len() > 1 || is_one_of_many => Ok((degrees, None)),
        None if zones.len() > 1 => Err(msg::several_utm_zones(listed(zones)).into()),
        _ => Ok((best, zones.into_iter().next())),
    }
}

/// The different cells of a column, in the order in which they first come.
fn distinct(columns: &Columns, column: usize) -> Result<Vec<String>, Remark> {
    let (mut rows, mut seen, mut cells) = (columns.table.rows(), HashSet::new(), Vec::new());
    while rows.advance()? {
        let cell = rows.cell(column);
        if !is_gap(cell) && !seen.contains(cell) {
            if cells.len() == DISTINCT {
                let name = excerpt(&columns.table.names[column]);
                return Err(msg::too_many_distinct(&name, DISTINCT).into());
            }
            seen.insert(cell.to_owned());
            cells.push(cell.to_owned());
        }
    }
    Ok(cells)
}
