//! Numbers, as cells spell them.

use std::borrow::Cow;

use flockd_protocol::tracks::Choice;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;

use crate::messages as msg;
use crate::tracks::options::Options;
use crate::tracks::remark::Remark;

/// What spreadsheets, R, NumPy and trackers write where they have no value.
const GAPS: [&str; 15] =
    ["", "na", "nan", "n/a", "#n/a", "null", "none", "-", "?", "<na>", "nat", "missing", "inf", "-inf", "infinity"];
/// Sums of the squares of numbers up to this stay finite.
const LARGEST: f64 = 1e30;
const MARKS: [char; 2] = ['.', ','];
/// Besides the other mark, these may stand between thousands.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

pub fn is_gap(cell: &str) -> bool {
    !cell.starts_with(|first: char| first.is_ascii_digit()) && GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(cell))
}

/// Whether a cell looks like a number, a date or a time, in any spelling.
pub fn is_numeral(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '−', '.']).starts_with(|first: char| first.is_ascii_digit())
        && cell.ends_with(|last: char| last.is_ascii_digit() || last == '.')
        && cell
            .chars()
            .all(|letter| letter.is_ascii_digit() || ".,:/+-−eE".contains(letter) || SPACERS.contains(&letter))
}

/// The number in a cell, with its last mark as the decimal one. That is enough to tell what a column holds.
pub fn roughly(cell: &str) -> Option<f64> {
    plain(cell, last_mark(cell).unwrap_or(0))?.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The index in `MARKS` of the last one in a cell.
fn last_mark(cell: &str) -> Option<usize> {
    cell.bytes().rfind(|byte| matches!(byte, b'.' | b',')).map(|byte| usize::from(byte == b','))
}

/// Reads the numbers of one table, which must agree on their decimal mark.
pub struct Numbers {
    /// The index in `MARKS` of the one that was asked for.
    given: Option<usize>,
    /// For each mark, the first cell that was read with it, and where its row begins.
    first: [Option<(String, usize)>; 2],
    /// Whether some cell's mark cannot have been one between thousands.
    is_sure: bool,
}

impl Numbers {
    pub fn new(options: &Options) -> Self {
        Self {
            given: options.decimal.as_ref().map(|name| usize::from(name == "comma")),
            first: [None, None],
            is_sure: false,
        }
    }

    /// The number in a cell of the row that begins `at`, or none for a gap. An error says what the cell is instead.
    pub fn read(&mut self, cell: &str, at: usize) -> Result<Option<f64>, Message> {
        if is_gap(cell) {
            return Ok(None);
        }
        let last = last_mark(cell);
        let mark = self.given.or(last).unwrap_or(0);
        if last.is_some() {
            self.first[mark].get_or_insert_with(|| (cell.into(), at));
            self.is_sure = self.is_sure || !is_grouped(cell, |it| it == MARKS[mark]);
        }
        let number = plain(cell, mark).and_then(|text| text.parse::<f64>().ok()).ok_or_else(msg::is_not_a_number)?;
        // Adding 0 makes −0 the same time as 0.
        if number.abs() <= LARGEST { Ok(Some(number + 0.0)) } else { Err(msg::is_too_large_a_number()) }
    }

    /// Refuses a table whose numbers could be read in another way. `line` gives the line on which a row begins.
    pub fn check(&self, delimiter: u8, line: impl Fn(usize) -> usize) -> Result<(), Remark> {
        let quote = |(cell, at): &(String, usize)| msg::cell_in_line(excerpt(cell), line(*at));
        let doubt = match (&self.first, delimiter) {
            _ if self.given.is_some() => return Ok(()),
            ([Some(point), Some(comma)], _) => msg::decimal_marks_differ(quote(point), quote(comma)),
            ([Some(cell), None], b';') | ([None, Some(cell)], b',' | b'\t' | b' ' | b'|') if !self.is_sure => {
                msg::decimal_mark_ambiguous(quote(cell))
            }
            _ => return Ok(()),
        };
        let choices = [("point", msg::marks_with_point()), ("comma", msg::marks_with_comma())];
        Err(Remark::asking(
            doubt,
            msg::which_decimal_mark(),
            choices.map(|(mark, label)| Choice::new("decimal", mark, label)),
        ))
    }
}

/// Whether this is a whole number with a separator before each three digits.
fn is_grouped(text: &str, is_separator: impl Fn(char) -> bool) -> bool {
    let mut groups = text.trim_start_matches(['-', '+', '−']).split(is_separator);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// A number with a decimal point, a hyphen for its minus, and nothing between its thousands.
fn plain(cell: &str, mark: usize) -> Option<Cow<'_, str>> {
    if mark == 0 && cell.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+')) {
        return Some(cell.into());
    }
    let is_separator = |it: char| it == MARKS[1 - mark] || SPACERS.contains(&it);
    let whole = cell.split(MARKS[mark]).next()?;
    let is_sound = !cell[whole.len()..].contains(is_separator)
        && (!whole.contains(is_separator) || is_grouped(whole, is_separator));
    let usual = |it| match it {
        '−' => '-',
        ',' => '.',
        other => other,
    };
    is_sound.then(|| cell.chars().filter(|&it| !is_separator(it)).map(usual).collect())
}
