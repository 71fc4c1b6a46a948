//! Shapes and text as plain data, which can be written as PNG or as SVG. Lengths are pixels.

use flockd_imaging::font;
use tiny_skia::Pixmap;

use crate::color::Color;

pub type Point = [f32; 2];
/// A rectangle's top left and bottom right corner.
pub type Area = [Point; 2];

pub enum Mark {
    Fill(Outline, Color),
    Stroke(Outline, Color, f32),
    /// Rectangles whose edges fall between pixels.
    Boxes(Vec<Area>, Color),
    /// A disc that fades out toward its rim.
    Glow(Point, f32, Color),
    Text(Text),
    /// Pixels that are stretched smoothly over an `area`, and show only inside a `window`.
    Image {
        pixels: Pixmap,
        area: Area,
        window: Area,
    },
    /// Marks that show only inside an area.
    Clipped(Area, Vec<Mark>),
}

#[derive(Clone)]
pub enum Outline {
    Line(Vec<Point>),
    Polygon(Vec<Point>),
    Circle(Point, f32),
}

impl Outline {
    pub fn rectangle([left, top]: Point, [right, bottom]: Point) -> Self {
        Self::Polygon(vec![[left, top], [right, top], [right, bottom], [left, bottom]])
    }
}

/// One line of text.
pub struct Text {
    pub words: String,
    /// A point on its baseline.
    pub at: Point,
    /// The share of its length that lies before that point: 0, 0.5 or 1.
    pub anchor: f32,
    pub size: f32,
    pub color: Color,
    /// Whether it reads from bottom to top.
    pub upright: bool,
}

impl Text {
    pub fn new(words: impl Into<String>, at: Point, size: f32, color: Color) -> Self {
        Self { words: words.into(), at, anchor: 0.0, size, color, upright: false }
    }

    /// This text, in smaller type if it would be longer than `room`.
    pub fn within(self, room: f32) -> Self {
        Self { size: self.size * (room / self.length()).min(1.0), ..self }
    }

    pub fn length(&self) -> f32 {
        font::length(&self.words) * self.size
    }
}
