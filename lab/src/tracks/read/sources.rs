//! The files of a table once they are read: whose rows they hold, and which of those are left out or clash.

use std::collections::HashSet;

use flockd_protocol::tracks::Choice;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;

use super::columns::Columns;
use super::heading::Role;
use super::identity;
use super::layout::Layout;
use super::numbers::roughly;
use super::sheet::{Sheet, Skipped, about_unlikely};
use crate::messages as msg;
use crate::tracks::remark::Remark;
use crate::tracks::row::{Animal, Row, steps};

/// A file whose table has been found and read.
pub struct Source<'a> {
    pub name: &'a str,
    /// Where its text begins among those of all files.
    pub base: usize,
    pub columns: Columns<'a>,
    pub layout: Layout,
}

impl Source<'_> {
    /// Gives each row the animal of its id. A file with no id and one row for each time is of one animal.
    pub fn name_animals(&self, sheet: &mut Sheet, notes: &mut Vec<Remark>) -> Result<(), Remark> {
        let id = identity::choose(sheet, &self.columns, &self.layout, notes)?;
        let Sheet { rows, ids, gaps, .. } = sheet;
        if let Some(ids) = id.map(|nth| &ids[nth]) {
            rows.iter_mut().zip(ids).for_each(|(row, &id)| row.animal = id);
            rows.iter().filter(|row| row.animal == Animal::UNKNOWN).for_each(|row| gaps.add(row.at as usize, 1));
            rows.retain(|row| row.animal != Animal::UNKNOWN);
        } else if self.layout.points[0].animal.is_none() {
            let mut times = HashSet::new();
            if rows.iter().all(|row| times.insert((row.species, row.time.to_bits()))) {
                if !self.columns.chosen.settles(Role::Id) {
                    identity::check_one_animal(rows)?;
                }
                rows.iter_mut().for_each(|row| row.animal = Animal::named(("file", self.base)));
            }
        }
        ids.clear();
        Ok(())
    }
}

/// All files, for messages about their rows.
pub struct Sources<'a>(pub &'a [Source<'a>]);

impl Sources<'_> {
    /// The file of the row that begins `at` among all texts, and where it begins in that file.
    fn find(&self, at: usize) -> (&Source<'_>, usize) {
        let source = &self.0[self.0.partition_point(|source| source.base <= at) - 1];
        (source, at - source.base)
    }

    fn line(&self, at: usize) -> Message {
        let (source, at) = self.find(at);
        let file = (self.0.len() > 1).then(|| msg::of_file(excerpt(source.name)));
        msg::line_of_file(source.columns.table.line_of(at), &file)
    }

    /// Notes on what was left out.
    pub fn about_skipped(&self, sheets: &[Sheet], is_nothing_left: bool) -> Result<Vec<Remark>, Remark> {
        let counted = |pick: fn(&Sheet) -> Skipped| {
            let first = sheets.iter().map(pick).find(|skipped| skipped.count > 0)?.first;
            Some(msg::rows_and_first(sheets.iter().map(|sheet| pick(sheet).count).sum::<usize>(), self.line(first)))
        };
        let mut notes = Vec::new();
        notes.extend(counted(|sheet| sheet.gaps).map(|rows| msg::rows_are_gaps(&rows).into()));
        if let Some(rows) = counted(|sheet| sheet.unlikely) {
            let doubted = msg::low_likelihood();
            if is_nothing_left {
                return Err(about_unlikely(msg::all_positions_doubted(&doubted), true));
            }
            notes.push(about_unlikely(msg::doubted_are_gaps(&doubted, &rows), false));
        }
        let other = sheets.iter().zip(self.0).find_map(|(sheet, source)| Some(source.base + sheet.other_table?));
        notes.extend(other.map(|at| msg::second_table(self.line(at)).into()));
        Ok(notes)
    }

    /// Leaves one row for each animal and time, of rows that are sorted by track. Two in different places are refused,
    /// unless they are among the few fixes of a collar that share a time stamp.
    pub fn remove_repeats(
        &self,
        rows: &mut Vec<Row>,
        has_time: bool,
        has_dates: bool,
    ) -> Result<Option<Remark>, Remark> {
        let repeats = || steps(rows).filter(|[a, b]| a.time == b.time);
        let clashes = || repeats().filter(|[a, b]| a.position != b.position);
        if let Some([one, other]) = clashes().next()
            && (!has_dates || 20 * clashes().count() > rows.len())
        {
            return Err(self.about_clash([one, other].map(|row| row.at as usize), has_time));
        }
        let note = repeats().map(|[_, later]| later.at).min().map(|at| {
            let (count, line) = (repeats().count(), self.line(at as usize));
            msg::repeated_rows(count, &line).into()
        });
        rows.dedup_by(|later, earlier| later.continues(earlier) && later.time == earlier.time);
        Ok(note)
    }

    /// The refusal of two rows that have one animal in two places, with the columns that could tell them apart.
    fn about_clash(&self, rows: [usize; 2], has_time: bool) -> Remark {
        let lines = msg::two_lines(self.line(rows[0]), self.line(rows[1]));
        let [one, other] = rows.map(|at| {
            let (source, at) = self.find(at);
            let mut rows = source.columns.table.rows_from(at);
            rows.advance().ok();
            rows
        });
        let Source { columns, layout, .. } = self.find(rows[0]).0;
        let is_one_file = self.find(rows[0]).0.base == self.find(rows[1]).0.base;
        let differing =
            Vec::from_iter(columns.spare().filter(|&column| is_one_file && one.cell(column) != other.cell(column)));
        if !has_time {
            let text = msg::same_id_without_time(&lines);
            let mut choices = columns.choices("time", differing);
            *choices.last_mut().expect("the last is for no column") =
                Choice::new("column", "id=", msg::rows_of_one_time());
            return Remark::asking(text, msg::which_time(), choices);
        }
        let is_label = |&column: &usize| roughly(one.cell(column)).is_none_or(|number| number.fract() == 0.0);
        let labeled = |role: &str, column: usize, label: fn(String) -> Message| {
            Choice::new("column", columns.choice(role, column).value, label(excerpt(&columns.table.names[column])))
        };
        let each = differing.into_iter().filter(is_label).flat_map(|column| {
            [labeled("species", column, msg::column_is_group), labeled("id", column, msg::column_is_id)]
        });
        let no_id = match is_one_file {
            true => Choice::new("column", "id=", msg::ids_not_used()),
            false => Choice::new("column", "id=", msg::files_have_own_animals()),
        };
        let text = msg::two_positions_at_once(&lines);
        match layout.points[0].animal {
            Some(_) => msg::remove_one(&text).into(),
            None => Remark::asking(msg::remove_if_mistake(text), msg::what_tells_rows_apart(), each.chain([no_id])),
        }
    }
}
