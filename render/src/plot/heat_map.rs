//! A value over two parameters.

use super::axis::Axis;
use super::frame::{FOOT, Frame, GRID, HEAD, INK, MARGIN, SMALL, WIDTH, heading};
use crate::Drawing;
use crate::color::{Color, WHITE, gradient};
use crate::marks::{Mark, Outline, Text};

/// From low to high. They get steadily lighter, so they also read in gray and to the color-blind.
const SHADES: [Color; 5] =
    [Color::hex(0x1d1147), Color::hex(0x30508f), Color::hex(0x238f8c), Color::hex(0x74c768), Color::hex(0xf8ea6a)];
const HEIGHT: f32 = 380.0;
/// The room to the right of the map for its key.
const KEY: f32 = 120.0;

/// A grid of values, drawn as colors.
pub struct HeatMap {
    /// The headline.
    pub title: String,
    /// How the data was made.
    pub note: String,
    /// The name of the horizontal axis, and that of each column.
    pub across: (String, Vec<String>),
    /// The name of the vertical axis, and that of each row from the bottom up.
    pub up: (String, Vec<String>),
    /// What the colors stand for.
    pub quantity: String,
    /// Column by column. An undefined value is drawn gray.
    pub values: Vec<Option<f64>>,
}

impl HeatMap {
    /// Lays the plot out.
    pub fn draw(&self) -> Drawing {
        let [x, y] = [&self.across, &self.up].map(|(_, names)| Axis::of_names(names));
        let frame = Frame { corners: [[Frame::left_of(&y), HEAD], [WIDTH - KEY, HEAD + HEIGHT]], x, y };
        let scale = Axis::of_numbers(self.values.iter().flatten().copied(), true);
        let decimals =
            scale.labels.iter().filter_map(|(_, label)| label.split_once('.')).map(|it| it.1.len() + 1).max();

        let mut marks = heading(&self.title, &self.note);
        for (at, value) in self.values.iter().enumerate() {
            let (column, row) = ((at / self.up.1.len()) as f64, (at % self.up.1.len()) as f64);
            // On whole pixels, so that no seam shows between cells.
            let corner = |side: f64| frame.point(column + side, row - side).map(f32::round);
            let (low, high) = (corner(-0.5), corner(0.5));
            let shade = value.map_or(GRID, |value| gradient(&SHADES, scale.share(value)));
            marks.push(Mark::Fill(Outline::rectangle(low, high), shade));
            let words = value.map_or("–".into(), |value| format!("{value:.0$}", decimals.unwrap_or(0)));
            let [x, y] = frame.point(column, row);
            let ink = if shade.luma() < 0.5 { WHITE } else { INK };
            let text = Text { anchor: 0.5, ..Text::new(words, [x, y + 4.0], 11.0, ink) };
            if text.length() + 6.0 < high[0] - low[0] && high[1] - low[1] > 16.0 {
                marks.push(Mark::Text(text));
            }
        }
        marks.extend(frame.axes(Some(&self.across.0), &self.up.0));
        self.key(&mut marks, &scale);
        Drawing { size: [WIDTH as u32, (HEAD + HEIGHT + FOOT) as u32], marks }
    }

    fn key(&self, marks: &mut Vec<Mark>, scale: &Axis) {
        let (left, bottom) = (WIDTH - KEY + 16.0, HEAD + HEIGHT);
        for step in (0..HEIGHT as u16).step_by(4).map(f32::from) {
            let strip = Outline::rectangle([left, HEAD], [left + 14.0, bottom - step]);
            marks.push(Mark::Fill(strip, gradient(&SHADES, (step + 2.0) / HEIGHT)));
        }
        for (value, label) in &scale.labels {
            let at = [left + 19.0, bottom - scale.share(*value) * HEIGHT + 4.0];
            marks.push(Mark::Text(Text::new(label, at, SMALL, INK).within(48.0)));
        }
        let name = Text::new(&self.quantity, [WIDTH - MARGIN, HEAD + HEIGHT / 2.0], 13.0, INK);
        marks.push(Mark::Text(Text { anchor: 0.5, upright: true, ..name }.within(HEIGHT)));
    }
}
