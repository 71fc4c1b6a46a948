//! Dates and times of day, as cells spell them.

use std::collections::HashMap;

use flockd_protocol::tracks::Choice;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;
use time::{Date, Month};

use super::numbers::roughly;
use crate::messages as msg;
use crate::tracks::options::Options;
use crate::tracks::remark::Remark;
use crate::tracks::row::Row;

const DAY: f64 = 86_400.0;
const HOUR: f64 = 3600.0;
const JULIAN_DAY_OF_1970: i32 = 2_440_588;
const SERIAL_OF_1970: i32 = 25_569;
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Whether a cell is a date, a time of day or both, and no plain number.
pub fn is_clock(cell: &str) -> bool {
    let (date, time) = split(cell);
    (date.is_empty() || days(date) != [None; 2])
        && (time.is_empty() || TimeOfDay::parse(time).is_some())
        && !cell.is_empty()
}

/// The days in a cell that a spreadsheet saved as a number, if they make a date from 1954 to 2119.
pub fn serial(cell: &str) -> Option<f64> {
    roughly(cell).filter(|days| (20_000.0..80_000.0).contains(days))
}

/// A cell's date and its time of day, either of which may be empty.
fn split(cell: &str) -> (&str, &str) {
    let Some(colon) = cell.find(':') else { return (cell, "") };
    let (date, time) = cell.split_at(cell[..colon].trim_end_matches(|last: char| last.is_ascii_digit()).len());
    (
        date.trim_end_matches(['T', 't', ',', '_']).trim_end_matches(|last: char| last.is_whitespace() || last == ','),
        time,
    )
}

/// The days from 1970 to a date, if its day comes before its month and if it comes after. Most spellings fit one order.
fn days(date: &str) -> [Option<i32>; 2] {
    let parts = Vec::from_iter(date.split(|letter: char| !letter.is_alphanumeric()).filter(|part| !part.is_empty()));
    let of = |year: &str, month: &str, day: &str| {
        let named = MONTHS.iter().position(|name| month.to_lowercase().starts_with(name)).map(|index| index as u8 + 1);
        let month = Month::try_from(named.or(month.parse().ok())?).ok()?;
        let year = match (year.len(), year.parse::<i32>().ok()?) {
            (2, year) => year + if year < 70 { 2000 } else { 1900 },
            (4, year) => year,
            _ => return None,
        };
        Some(Date::from_calendar_date(year, month, day.parse().ok()?).ok()?.to_julian_day() - JULIAN_DAY_OF_1970)
    };
    let is_word = |part: &str| part.starts_with(char::is_alphabetic);
    match parts[..] {
        // pandas writes a duration as `0 days 00:00:01`.
        [count, "day" | "days"] => [count.parse().ok(); 2],
        [year, month, day] if year.len() == 4 && !is_word(year) => [of(year, month, day); 2],
        [month, day, year] if is_word(month) => [of(year, month, day); 2],
        [day, month, year] if is_word(month) || date.contains('.') => [of(year, month, day); 2],
        [first, second, year] => [of(year, second, first), of(year, first, second)],
        _ => [None; 2],
    }
}

struct TimeOfDay {
    /// From midnight in UTC. Two numbers count as hours and minutes.
    seconds: f64,
    /// Whether it is two numbers that could also be minutes and seconds, and whether they must be.
    is_short: bool,
    is_stopwatch: bool,
}

impl TimeOfDay {
    /// Reads `7:00:01.5`, `7:00 PM` or `07:00:01+01:00`.
    fn parse(time: &str) -> Option<Self> {
        let (digits, rest) = time.split_at(
            time.find(|letter: char| !letter.is_ascii_digit() && !":.,".contains(letter)).unwrap_or(time.len()),
        );
        let mut parts = digits.split(':');
        let mut hours = f64::from(parts.next()?.parse::<u32>().ok()?);
        let mut sixtieths =
            parts.map(|part| part.replace(',', ".").parse::<f64>().ok().filter(|part| (0.0..60.0).contains(part)));
        let (minutes, seconds) = (sixtieths.next()??, sixtieths.next().map_or(Some(None), |part| part.map(Some))?);
        let suffix = rest.trim().to_lowercase();
        let mut zone = &*suffix;
        for (mark, after_noon) in [("am", 0.0), ("pm", 12.0)] {
            if let Some(rest) = zone.strip_prefix(mark).filter(|_| hours <= 12.0) {
                (hours, zone) = (hours % 12.0 + after_noon, rest.trim());
            }
        }
        let is_short = seconds.is_none() && suffix.is_empty();
        sixtieths.next().is_none().then_some(Self {
            seconds: hours * HOUR + minutes * 60.0 + seconds.unwrap_or(0.0) - offset(zone)?,
            is_short,
            is_stopwatch: is_short && (hours > 24.0 || digits.contains(['.', ','])),
        })
    }
}

/// The seconds by which a zone such as `+01:00`, `-0500` or `utc` is ahead of UTC.
fn offset(zone: &str) -> Option<f64> {
    let zone = ["z", "utc", "gmt"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    if zone.is_empty() {
        return Some(0.0);
    }
    let digits = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let number = digits.parse::<u16>().ok().filter(|_| digits.len() <= 4)?;
    let minutes = f64::from(if digits.len() > 2 { number / 100 * 60 + number % 100 } else { number * 60 });
    Some(minutes * if zone.starts_with('-') { -60.0 } else { 60.0 })
}

/// Reads the dates and times of all files, whose spelling is settled once they have all been seen.
#[derive(Default)]
pub struct Clock {
    /// Each date's index in `days`.
    indexes: HashMap<String, u32>,
    days: Vec<[Option<i32>; 2]>,
    /// The first cell that has no date.
    undated: Option<String>,
    /// The first time such as `9:15`, and whether any has three numbers, or must be minutes and seconds.
    short: Option<String>,
    has_seconds: bool,
    is_stopwatch: bool,
}

/// How the times that a clock gave become seconds.
pub struct Calendar {
    /// For each date, the seconds from 1970 to its midnight.
    midnights: Vec<f64>,
    /// What the times of day are divided by.
    divisor: f64,
}

impl Clock {
    /// The seconds into its day, and its date's index, of a cell that may have a `date` in another column.
    pub fn read(&mut self, cell: &str, date: &str) -> Option<(f64, Option<u32>)> {
        let (own_date, time) = split(cell);
        let date = if own_date.is_empty() { split(date).0 } else { own_date };
        let seconds = match time {
            "" if date.is_empty() || cell.is_empty() => return None,
            "" => serial(cell).map_or(0.0, |days| (days.fract() * DAY * 1000.0).round() / 1000.0),
            time => {
                let time = TimeOfDay::parse(time)?;
                if time.is_short && date.is_empty() {
                    self.short.get_or_insert_with(|| cell.into());
                    self.is_stopwatch |= time.is_stopwatch;
                } else {
                    self.has_seconds = true;
                }
                time.seconds
            }
        };
        if date.is_empty() {
            self.undated.get_or_insert_with(|| cell.into());
            return Some((seconds, None));
        }
        let serial = serial(date).map(|days| days as i32);
        let date = serial.map_or(date, |_| date.split(['.', ',']).next().unwrap_or(date));
        if !self.indexes.contains_key(date) {
            let days = serial.map_or_else(|| days(date), |serial| [Some(serial - SERIAL_OF_1970); 2]);
            self.days.push(Some(days).filter(|days| *days != [None; 2])?);
            self.indexes.insert(date.into(), self.days.len() as u32 - 1);
        }
        Some((seconds, Some(self.indexes[date])))
    }

    pub fn has_dates(&self) -> bool {
        !self.days.is_empty()
    }

    pub fn settle(&self, options: &Options) -> Result<Calendar, Remark> {
        let given = Options::TIMES.iter().position(|form| Some(*form) == options.times.as_deref());
        let choices = |first: usize, labels: [Message; 2]| {
            [0, 1].map(|nth| Choice::new("times", Options::TIMES[first + nth], labels[nth].clone()))
        };
        if let (Some(cell), true) = (&self.undated, self.has_dates()) {
            return Err(msg::time_lacks_date(excerpt(cell)).into());
        }
        let is_stopwatch = match (&self.short, given) {
            (None, _) | (_, Some(2)) => false,
            (Some(cell), _) if self.has_seconds && (self.is_stopwatch || given == Some(3)) => {
                return Err(msg::time_lacks_hours(excerpt(cell)).into());
            }
            (Some(cell), given) if given != Some(3) && !self.has_seconds && !self.is_stopwatch => {
                let choices = choices(2, [msg::hours_and_minutes(), msg::minutes_and_seconds()]);
                let text = msg::time_ambiguous(excerpt(cell));
                return Err(Remark::asking(text, msg::which_times(), choices));
            }
            _ => !self.has_seconds,
        };
        let example = |is_it: &dyn Fn([Option<i32>; 2]) -> bool| {
            let fitting = self.indexes.iter().filter(|(_, index)| is_it(self.days[**index as usize]));
            fitting.min_by_key(|(_, index)| **index).map(|(date, _)| excerpt(date))
        };
        let order = match ([0, 1].map(|order| example(&|days| days[order].is_none())), given) {
            ([None, _], Some(0)) | ([None, Some(_)], None | Some(2..)) => 0,
            ([_, None], Some(1)) | ([Some(_), None], None | Some(2..)) => 1,
            ([None, None], _) => match example(&|[one, other]| one != other) {
                None => 0,
                Some(date) => {
                    let choices = choices(0, [msg::day_first(), msg::month_first()]);
                    return Err(Remark::asking(msg::date_ambiguous(&date), msg::which_comes_first(), choices));
                }
            },
            ([Some(date), _], Some(0)) | ([_, Some(date)], _) => {
                return Err(msg::date_order_differs(&date).into());
            }
        };
        let midnights = self.days.iter().map(|days| f64::from(days[order].unwrap_or_default()) * DAY).collect();
        Ok(Calendar { midnights, divisor: if is_stopwatch { 60.0 } else { 1.0 } })
    }
}

impl Calendar {
    pub fn seconds(&self, of_day: f64, date: Option<u32>) -> f64 {
        of_day / self.divisor + date.map_or(0.0, |index| self.midnights[index as usize])
    }
}

/// Puts times of day that come after midnight on the next day. Returns whether there were any.
pub fn pass_midnight(rows: &mut [Row]) -> bool {
    // Rows that lie within half a day around midnight need no order to tell.
    let mut times = Vec::from_iter(rows.iter().map(|row| row.time));
    times.sort_unstable_by(f64::total_cmp);
    let daytime = times.array_windows().find(|[a, b]| b - a >= DAY / 2.0).map(|[a, _]| *a);
    let across_midnight = times[0] + DAY - times[times.len() - 1];
    if let Some(morning) = daytime.filter(|_| (0.0..=DAY / 4.0).contains(&across_midnight)) {
        rows.iter_mut().filter(|row| row.time <= morning).for_each(|row| row.time += DAY);
        return true;
    }
    // Longer ones must be in order: the clock only ever falls back by most of a day.
    rows.sort_unstable_by_key(|row| (row.species, row.animal, row.at));
    let mut has_passed = false;
    for track in rows.chunk_by_mut(|a, b| (a.species, a.animal) == (b.species, b.animal)) {
        if track.array_windows().all(|[a, b]| b.time >= a.time || a.time - b.time > DAY / 2.0) {
            let (mut last, mut days) = (track[0].time, 0.0);
            for row in track {
                days += f64::from(row.time < last);
                (last, row.time) = (row.time, row.time + days * DAY);
            }
            has_passed |= days > 0.0;
        }
    }
    has_passed
}
