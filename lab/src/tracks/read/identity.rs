//! Telling from the rows which of some columns is the id.

use flockd_protocol::tracks::Choice;
use flockd_scenario::message::Message;

use super::columns::Columns;
use super::layout::Layout;
use super::numbers::is_numeral;
use super::sheet::Sheet;
use crate::messages as msg;
use crate::tracks::remark::{Remark, listed};
use crate::tracks::row::{Animal, Row, median};
use crate::tracks::space::Space;

/// What the rows look like if one column is their id.
struct Trial {
    /// The column's index among those that are tried.
    nth: usize,
    tracks: usize,
    steps: usize,
    /// Steps that take an animal to two places at one time.
    clashes: usize,
    /// The median length of a step.
    stride: f64,
    /// Whether most steps take about the same time.
    is_regular: bool,
}

impl Trial {
    fn new(nth: usize, rows: &[Row], id: impl Fn(usize) -> Animal) -> Self {
        let known = (0..rows.len()).filter(|&at| id(at) != Animal::UNKNOWN);
        let mut order = Vec::from_iter(known.map(|at| ((rows[at].species, id(at)), rows[at].time, at)));
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        let pairs = order.array_windows().filter(|[a, b]| a.0 == b.0);
        let steps =
            Vec::from_iter(pairs.map(|[a, b]| (b.1 - a.1, Space(None).square(rows[a.2].position, rows[b.2].position))));
        let interval = median(steps.iter().map(|step| step.0)).unwrap_or(0.0);
        let usual = steps.iter().filter(|step| (step.0 - interval).abs() < interval / 4.0).count();
        Self {
            nth,
            tracks: order.len() - steps.len(),
            steps: steps.len(),
            clashes: steps.iter().filter(|&&(time, square)| time == 0.0 && square > 0.0).count(),
            stride: median(steps.iter().map(|step| step.1)).map_or(f64::INFINITY, f64::sqrt),
            is_regular: 10 * usual >= 7 * steps.len(),
        }
    }

    /// Whether it makes tracks, with at most the odd row twice.
    fn is_sound(&self) -> bool {
        self.steps > 0 && 20 * self.clashes < self.steps
    }
}

/// The index among the layout's `ids` of the one that is the id, if any is.
pub fn choose(
    sheet: &Sheet,
    columns: &Columns,
    layout: &Layout,
    notes: &mut Vec<Remark>,
) -> Result<Option<usize>, Remark> {
    let filled =
        Vec::from_iter((0..sheet.ids.len()).filter(|&nth| sheet.ids[nth].iter().any(|&id| id != Animal::UNKNOWN)));
    if filled.is_empty() || layout.are_ids_named && filled.len() == 1 {
        return Ok(filled.first().copied());
    }
    let trials = Vec::from_iter(filled.iter().map(|&nth| Trial::new(nth, &sheet.rows, |at| sheet.ids[nth][at])));
    let column = |trial: &Trial| layout.ids[trial.nth];
    let ask = |text: Message, trials: &[&Trial]| {
        Remark::asking(text, msg::which_id(), columns.choices("id", trials.iter().map(|trial| column(trial))))
    };
    let doubt = |trials: &[&Trial]| {
        let names = listed(trials.iter().map(|trial| &columns.table.names[column(trial)]));
        ask(msg::id_ambiguous(&names), trials)
    };
    let agree = |trials: &[&Trial]| {
        trials.iter().all(|trial| (trial.tracks, trial.stride) == (trials[0].tracks, trials[0].stride))
    };

    let mut sound = Vec::from_iter(trials.iter().filter(|trial| trial.is_sound()));
    if layout.are_ids_named {
        // If none is sound, one that recurs is taken, and its clashes are reported.
        let fallback = trials
            .iter()
            .find(|trial| trial.steps > 0)
            .filter(|_| sheet.rows.iter().any(|row| row.time != sheet.rows[0].time));
        let fallback = fallback.or_else(|| trials.iter().min_by_key(|trial| trial.clashes));
        return if agree(&sound) {
            Ok(sound.first().copied().or(fallback).map(|trial| trial.nth))
        } else {
            Err(doubt(&sound))
        };
    }
    // A column with any other heading must explain the rows better than one animal does.
    let alone = Trial::new(0, &sheet.rows, |_| Animal::named(()));
    let is_near = |trial: &Trial| trial.stride < alone.stride / 2.0;
    sound.retain(|trial| {
        trial.tracks > alone.tracks
            && trial.steps >= trial.tracks
            && (is_near(trial) || trial.is_regular && !alone.is_regular)
    });
    let has_names = |trial: &Trial| !columns.table.sampled(column(trial)).any(is_numeral);
    let sure = Vec::from_iter(sound.iter().copied().filter(|trial| is_near(trial) || has_names(trial)));
    match sure.first() {
        Some(first) if agree(&sure) => {
            notes.push(ask(msg::id_chosen(columns.table.title(column(first))), &[first]));
            Ok(Some(first.nth))
        }
        _ if sound.is_empty() => Ok(None),
        _ => Err(doubt(&sound)),
    }
}

/// Refuses rows with no id that come in bursts, and jump within a burst a good part of the way that they go between
/// two. That is how the collars of a herd look.
pub fn check_one_animal(rows: &[Row]) -> Result<(), Remark> {
    let mut order = Vec::from_iter(rows);
    order.sort_unstable_by(|a, b| a.species.cmp(&b.species).then(a.time.total_cmp(&b.time)));
    let pairs = order.array_windows().filter(|[a, b]| a.species == b.species);
    let steps =
        Vec::from_iter(pairs.map(|[a, b]| (b.time - a.time, Space(None).square(a.position, b.position).sqrt())));
    let interval = median(steps.iter().map(|step| step.0)).unwrap_or(0.0);
    let (pauses, within): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.0 > 20.0 * interval);
    let stride = |steps: &[(f64, f64)]| median(steps.iter().map(|step| step.1)).unwrap_or(0.0);
    if pauses.len() < 3 || 50 * pauses.len() < within.len() || 20.0 * stride(&within) <= stride(&pauses) {
        return Ok(());
    }
    let text = msg::rows_jump_about();
    Err(Remark::asking(text, msg::is_one_animal(), [Choice::new("column", "id=", msg::rows_of_one_animal())]))
}
