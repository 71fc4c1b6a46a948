//! Means with their intervals, one under another.

use super::Estimate;
use super::axis::Axis;
use super::frame::{FAINT, FOOT, GRID, HEAD, INK, MARGIN, SMALL, WIDTH, heading};
use crate::Drawing;
use crate::color::LIGHT;
use crate::marks::{Mark, Outline, Text};

/// The height of a row, and the room for its name.
const ROW: f32 = 22.0;
const NAMES: f32 = 170.0;

/// A row for each thing that is compared.
pub struct Ranking {
    /// The headline.
    pub title: String,
    /// How the data was made.
    pub note: String,
    /// The name of the horizontal axis.
    pub across: String,
    /// From top to bottom.
    pub rows: Vec<(String, Estimate)>,
}

impl Ranking {
    /// Lays the plot out.
    pub fn draw(&self) -> Drawing {
        let axis = Axis::of_numbers(self.rows.iter().flat_map(|(_, estimate)| estimate.interval()), true).padded();
        let (left, right, bottom) = (MARGIN + NAMES, WIDTH - MARGIN, HEAD + ROW * self.rows.len() as f32);
        let x_of = |value: f64| left + axis.share(value) * (right - left);
        let text = |words: &str, at, size, anchor| Text { anchor, ..Text::new(words, at, size, INK) };
        let mut marks = heading(&self.title, &self.note);
        for (value, label) in &axis.labels {
            let x = x_of(*value);
            marks.push(Mark::Stroke(Outline::Line(vec![[x, HEAD], [x, bottom]]), GRID, 1.0));
            marks.push(Mark::Text(text(label, [x, bottom + 19.0], SMALL, 0.5)));
        }
        marks.push(Mark::Stroke(Outline::Line(vec![[left, bottom], [right, bottom]]), FAINT, 1.0));
        marks.push(Mark::Text(
            text(&self.across, [(left + right) / 2.0, bottom + 42.0], 13.0, 0.5).within(right - left),
        ));
        for (nth, (name, estimate)) in self.rows.iter().enumerate() {
            let (y, color) = (HEAD + ROW * (nth as f32 + 0.5), LIGHT.series(0));
            marks.extend([
                Mark::Text(text(name, [left - 10.0, y + 4.0], SMALL, 1.0).within(NAMES - 10.0)),
                Mark::Stroke(Outline::Line(estimate.interval().map(|end| [x_of(end), y]).into()), color, 2.0),
                Mark::Fill(Outline::Circle([x_of(estimate.mean), y], 4.0), color),
            ]);
        }
        Drawing { size: [WIDTH as u32, (bottom + FOOT) as u32], marks }
    }
}
