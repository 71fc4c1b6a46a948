//! Velocities: those that a table gives, checked against its positions, and those of its steps.
//!
//! All rows here are sorted by track.

use std::array::from_fn;

use flockd_protocol::tracks::Choice;

use super::remark::Remark;
use super::row::{GAP, Row, median, significant, steps, usual_interval};
use super::space::{Space, Vector, bounds, dot, length, moved};
use crate::messages as msg;

/// Comparisons with the table's velocities look at about this many steps.
const COMPARED: usize = 100_000;

/// The step from one row to another, over the time between. Times that all but coincide give none.
fn velocity(from: &Row, to: &Row, space: Space) -> Option<Vector> {
    let velocity = space.offset(from.position, to.position).map(|way| way / (to.time - from.time));
    velocity.iter().all(|part| part.abs() < 1e100).then_some(velocity)
}

/// Gives each row that has no velocity that of the step which led to it, as in the engine, and the first that of the
/// step after it.
pub fn fill_in_velocities(track: &mut [Row], space: Space) {
    for at in 1..track.len() {
        let step = velocity(&track[at - 1], &track[at], space);
        track[at - 1..=at].iter_mut().for_each(|row| row.velocity = row.velocity.or(step));
    }
}

/// How a table's velocities compare with its steps. Both are medians, so jitter and a few jumps do not show in them.
pub struct Comparison {
    /// How much of the way that the velocities promise is gone: 1 where they agree.
    pub ratio: f64,
    /// The cosine of the angle between the two.
    pub alignment: f64,
}

/// Compares the two, if the table has both.
pub fn compare(rows: &[Row], space: Space) -> Option<Comparison> {
    let each = steps(rows).step_by(rows.len().div_ceil(COMPARED)).filter_map(|[from, to]| {
        let (last, step) = (to.velocity.or(from.velocity)?, velocity(from, to, space)?);
        let given = moved(from.velocity.unwrap_or(last), last, 1.0).map(|sum| sum / 2.0);
        match (length(given), length(step)) {
            (0.0, 0.0) => None,
            (0.0, _) | (_, 0.0) => Some((0.0, 0.0)),
            (promised, gone) => Some((dot(given, step) / promised / promised, dot(given, step) / promised / gone)),
        }
    });
    let (ratios, cosines): (Vec<_>, Vec<_>) = each.unzip();
    Some(Comparison { ratio: median(ratios)?, alignment: median(cosines)? })
}

/// Refuses tracks in which animals leave at one side and go on from the other.
pub fn check_edges(rows: &[Row]) -> Result<(), Remark> {
    let way = |from: &Row, to: &Row| Space(None).offset(from.position, to.position);
    let Some(stride) = median(steps(rows).map(|[from, to]| length(way(from, to)))) else { return Ok(()) };
    let [low, high] = bounds(rows.iter().map(|row| row.position));
    let [width, height] = [0, 1].map(|axis| high[axis] - low[axis]);
    let wraps = [(0, width), (1, height)].map(|(axis, side)| {
        let (mut jumps, mut crossings) = (0, 0);
        for (at, [from, to]) in rows.array_windows().enumerate().filter(|(_, [from, to])| to.continues(from)) {
            let jump = way(from, to)[axis];
            if jump.abs() > side / 2.0 {
                let before = rows[..at].last().filter(|before| from.continues(before)).map(|before| way(before, from));
                let before = before.filter(|&step| length(step) <= 3.0 * stride);
                let was_leaving = from.velocity.or(before).is_some_and(|heading| heading[axis] * jump < 0.0);
                let short_way = Space(Some([width, height])).offset(from.position, to.position);
                jumps += 1;
                crossings += usize::from(was_leaving && length(short_way) <= 2.0 * stride);
            }
        }
        5.0 * stride < side && 2 * crossings > jumps
    });
    if wraps == [false; 2] {
        return Ok(());
    }
    let text = msg::edges_may_wrap(significant(width, 5), significant(height, 5));
    // An axis that nobody crosses has an unknown length, and one twice its span is as good as endless.
    let [width, height] = [(0, width), (1, height)].map(|(axis, side)| match wraps[axis] {
        true => round_side(side, stride.min(0.03 * side)),
        false => round_side(2.0 * side.max(stride), side.max(stride)),
    });
    let choices = [
        Choice::new("wrap", format!("{width}x{height}"), msg::edges_wrap(width, height)),
        Choice::new("wrap", "none", msg::edges_do_not_wrap()),
    ];
    Err(Remark::asking(text, msg::do_edges_wrap(), choices))
}

/// A span rounded up to as few digits as add at most `slack` to it.
fn round_side(span: f64, slack: f64) -> f64 {
    let magnitude = span.log10().floor() as i32;
    let rounded_up = |digits: i32| {
        let unit = 10_f64.powi(magnitude + 1 - digits);
        significant((span / unit).ceil() * unit, 6)
    };
    (1..=6).map(rounded_up).find(|side| *side <= span + slack).unwrap_or(span)
}

/// Moves each row onto the straight line that best fits the `window` rows around it: a Savitzky–Golay filter (1964) of
/// the first order. Away from a track's ends, and at even times, that is the mean of those rows.
pub fn smooth(track: &mut [Row], window: usize, space: Space) {
    if window < 2 {
        return;
    }
    let Some(interval) = usual_interval(track) else { return };
    let window = window | 1;
    let longest_gap = interval * (window as f64 / 2.0).max(GAP);
    for run in track.chunk_by_mut(|from, to| to.time - from.time <= longest_gap).filter(|run| run.len() > 2) {
        // The way that was gone, which does not jump at an edge that wraps.
        let mut path = vec![(run[0].time, run[0].position)];
        for [from, to] in run.array_windows() {
            path.push((to.time, moved(path[path.len() - 1].1, space.offset(from.position, to.position), 1.0)));
        }
        let window = window.min(path.len());
        let (mut fit, mut first) = (LineFit::of(&path[..window]), 0);
        for (at, row) in run.iter_mut().enumerate() {
            if at > window / 2 && first + window < path.len() {
                fit.add(path[first], -1.0);
                fit.add(path[first + window], 1.0);
                first += 1;
                // Summing afresh now and then keeps rounding from building up.
                if first % window == 0 {
                    fit = LineFit::of(&path[first..first + window]);
                }
            }
            row.position = space.inside(fit.at(row.time).unwrap_or(row.position));
            row.velocity = None;
        }
    }
}

/// The sums of a least-squares line through positions over time, taken from a nearby origin.
#[derive(Default)]
struct LineFit {
    origin: (f64, Vector),
    count: f64,
    times: f64,
    squared_times: f64,
    offsets: Vector,
    products: Vector,
}

impl LineFit {
    fn of(samples: &[(f64, Vector)]) -> Self {
        let mut fit = Self { origin: samples[0], ..Self::default() };
        samples.iter().for_each(|&sample| fit.add(sample, 1.0));
        fit
    }

    fn add(&mut self, (time, position): (f64, Vector), weight: f64) {
        let (time, offset) = (time - self.origin.0, moved(position, self.origin.1, -1.0));
        self.count += weight;
        self.times += weight * time;
        self.squared_times += weight * time * time;
        self.offsets = moved(self.offsets, offset, weight);
        self.products = moved(self.products, offset, weight * time);
    }

    fn at(&self, time: f64) -> Option<Vector> {
        let mean_time = self.times / self.count;
        let spread = self.squared_times - self.times * mean_time;
        let position = from_fn(|axis| {
            let slope = (self.products[axis] - self.offsets[axis] * mean_time) / spread;
            self.origin.1[axis] + self.offsets[axis] / self.count + slope * (time - self.origin.0 - mean_time)
        });
        position.iter().all(|part| part.is_finite()).then_some(position)
    }
}
