//! The questions about a table whose headings name no position, with the answers that its first rows suggest.

use std::collections::HashMap;

use flockd_scenario::input::excerpt;

use super::clock::is_clock;
use super::columns::Columns;
use super::heading::Role;
use super::numbers::roughly;
use crate::messages as msg;
use crate::tracks::remark::Remark;
use crate::tracks::row::median;

pub fn ask_for_columns(columns: &Columns) -> Remark {
    let table = columns.table;
    let named = |roles: &[Role]| roles.iter().find_map(|&role| columns.with(role).next());
    let numbers = |column: usize| table.sampled(column).map(roughly);
    let spare = Vec::from_iter(columns.spare());
    let numeric = Vec::from_iter(spare.iter().copied().filter(|&column| numbers(column).all(|cell| cell.is_some())));

    // Positions have decimals, and do not rise in even steps as a time in seconds does.
    let is_measured = |&&column: &&usize| {
        numbers(column).flatten().any(|number| number.fract() != 0.0) && !is_even(numbers(column).flatten())
    };
    let mut measured = Vec::from_iter(numeric.iter().filter(is_measured).copied());
    if measured.len() < 2 {
        measured = numeric[numeric.len().min(4).saturating_sub(2)..].to_vec();
    }
    let mut measured = measured.into_iter();
    let x = named(&[Role::X, Role::Easting, Role::Longitude]).or_else(|| measured.next());
    let y = named(&[Role::Y, Role::Northing, Role::Latitude]).or_else(|| measured.next());

    let (named_time, named_id) = (named(&[Role::Time, Role::Frame, Role::Date]), named(&[Role::Id]));
    let mut rest = Vec::from_iter(spare.into_iter().filter(|&column| ![x, y].contains(&Some(column))).take(2));
    let is_time = |column: usize| numeric.contains(&column) || table.sampled(column).all(is_clock);
    // The id is the column along which an animal moves least.
    rest.sort_by(|&a, &b| {
        is_time(a).cmp(&is_time(b)).then(stride(columns, a, x.zip(y)).total_cmp(&stride(columns, b, x.zip(y))))
    });
    let time = named_time.or_else(|| rest.pop_if(|&mut column| is_time(column)));
    let id = named_id.or(rest.first().copied());

    let questions = [
        ("time", msg::which_time(), time, named_time.is_none() && !columns.chosen.settles(Role::Time)),
        ("id", msg::which_id(), id, named_id.is_none() && !columns.chosen.settles(Role::Id)),
        ("x", msg::which_x(), x, true),
        ("y", msg::which_y(), y, true),
    ];
    let open = questions.into_iter().filter(|(.., is_open)| *is_open);
    let text = if table.names.iter().all(String::is_empty) {
        let first = Vec::from_iter(table.sample.first().into_iter().flatten().take(12)).join(" ");
        msg::no_header(excerpt(&first))
    } else {
        let header = table.names[..table.names.len().min(20)].join(", ");
        msg::header_lacks_position(excerpt(&header))
    };
    if x.is_none() || y.is_none() {
        return msg::positions_need_numbers(text).into();
    }
    Remark {
        text,
        questions: open.map(|(role, prompt, likeliest, _)| columns.question(role, prompt, likeliest)).collect(),
    }
}

/// Whether some numbers take three values or more, which are evenly spaced.
fn is_even(numbers: impl Iterator<Item = f64>) -> bool {
    let mut numbers = Vec::from_iter(numbers);
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    let steps = Vec::from_iter(numbers.array_windows().map(|[a, b]| b - a));
    steps.len() >= 2 && steps.iter().all(|step| (step / steps[0] - 1.0).abs() < 0.05)
}

/// The median distance from one of the first rows to the next that has the same cell in a column.
fn stride(columns: &Columns, column: usize, position: Option<(usize, usize)>) -> f64 {
    let mut last = HashMap::new();
    let steps = columns.table.sample.iter().filter_map(|row| {
        let (x, y) = position?;
        let [x, y] = [roughly(row.get(x)?)?, roughly(row.get(y)?)?];
        last.insert(row.get(column)?, [x, y]).map(|[from_x, from_y]| (x - from_x).hypot(y - from_y))
    });
    median(steps).unwrap_or(f64::INFINITY)
}
