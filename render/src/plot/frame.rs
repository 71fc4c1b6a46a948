//! What all plots share: the title, the axes and their labels.

use super::axis::Axis;
use crate::color::Color;
use crate::marks::{Mark, Outline, Point, Text};

pub const WIDTH: f32 = 720.0;
pub const INK: Color = Color::hex(0x1b2233);
pub const FAINT: Color = Color::hex(0x555f75);
pub const GRID: Color = Color::hex(0xe3e6ec);
/// The size of the type on axes.
pub const SMALL: f32 = 12.0;
pub const MARGIN: f32 = 20.0;
/// Where the title and its note end.
pub const HEAD: f32 = 68.0;
/// The room under a plot for its labels.
pub const FOOT: f32 = 58.0;

pub fn heading(title: &str, note: &str) -> Vec<Mark> {
    let lines = [Text::new(title, [MARGIN, 30.0], 17.0, INK), Text::new(note, [MARGIN, 50.0], SMALL, FAINT)];
    lines.map(|line| Mark::Text(line.within(WIDTH - 2.0 * MARGIN))).into()
}

/// The rectangle that data is drawn in.
pub struct Frame {
    pub x: Axis,
    pub y: Axis,
    /// The top left and the bottom right corner.
    pub corners: [Point; 2],
}

impl Frame {
    /// Where a frame can begin, to leave room for the labels of `y` and its name.
    pub fn left_of(y: &Axis) -> f32 {
        let lengths = y.labels.iter().map(|(_, label)| Text::new(label, [0.0; 2], SMALL, INK).length());
        MARGIN + 32.0 + lengths.fold(0.0, f32::max)
    }

    pub fn point(&self, x: f64, y: f64) -> Point {
        let [[left, top], [right, bottom]] = self.corners;
        [left + self.x.share(x) * (right - left), bottom - self.y.share(y) * (bottom - top)]
    }

    pub fn grid(&self) -> impl Iterator<Item = Mark> {
        let [[left, _], [right, _]] = self.corners;
        let heights = self.y.labels.iter().map(|&(value, _)| self.point(0.0, value)[1]);
        heights.map(move |y| Mark::Stroke(Outline::Line(vec![[left, y], [right, y]]), GRID, 1.0))
    }

    /// The two axes. A plot above another has no `x_name`.
    pub fn axes(&self, x_name: Option<&str>, y_name: &str) -> Vec<Mark> {
        let [[left, top], [right, bottom]] = self.corners;
        let line = |points: &[Point]| Mark::Stroke(Outline::Line(points.into()), FAINT, 1.0);
        let text = |words: &str, at, size, anchor| Text { anchor, ..Text::new(words, at, size, INK) };
        let mut marks = vec![line(&[[left, top], [left, bottom], [right, bottom]])];
        for (value, label) in &self.x.labels {
            let [x, _] = self.point(*value, 0.0);
            let room = 0.92 * (right - left) / self.x.labels.len() as f32;
            marks.push(line(&[[x, bottom], [x, bottom + 4.0]]));
            marks.push(Mark::Text(text(label, [x, bottom + 19.0], SMALL, 0.5).within(room)));
        }
        for (value, label) in &self.y.labels {
            let y = self.point(0.0, *value)[1];
            marks.extend([
                line(&[[left - 4.0, y], [left, y]]),
                Mark::Text(text(label, [left - 8.0, y + 4.0], SMALL, 1.0)),
            ]);
        }
        let x_name =
            x_name.map(|name| text(name, [(left + right) / 2.0, bottom + 42.0], 13.0, 0.5).within(right - left));
        let y_name = Text { upright: true, ..text(y_name, [MARGIN + 11.0, (top + bottom) / 2.0], 13.0, 0.5) };
        marks.extend(x_name.into_iter().chain([y_name.within(bottom - top)]).map(Mark::Text));
        marks
    }
}
