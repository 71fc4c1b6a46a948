//! Shapes and text as plain data, which can be written as PNG or as SVG. Lengths are pixels.

use std::io::{self, Write};

use tiny_skia::Transform;

use crate::color::{Color, WHITE};
use crate::file::{self, raster, svg};

pub type Point = [f32; 2];

pub enum Mark {
    Fill(Outline, Color),
    Stroke(Outline, Color, f32),
    /// A disc that fades out toward its rim.
    Glow(Point, f32, Color),
    Text(Text),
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
        raster::text_length(&self.words) * self.size
    }
}

/// A finished figure on white paper.
pub struct Drawing {
    pub(crate) size: [u32; 2],
    pub(crate) marks: Vec<Mark>,
}

impl Drawing {
    /// Pixels of a PNG to one of the SVG: about 300 to the inch at the width of a page.
    const SHARPNESS: u32 = 3;

    /// Writes it as PNG.
    pub fn write_png(&self, output: impl Write) -> io::Result<()> {
        let scale = Self::SHARPNESS as f32;
        file::write_png(output, self.size.map(|side| side * Self::SHARPNESS), true, None, |band, top| {
            band.fill(raster::color(WHITE));
            raster::paint(band, &self.marks, Transform::from_scale(scale, scale).post_translate(0.0, -(top as f32)));
        })
    }

    /// Writes it as SVG.
    pub fn write_svg(&self, mut output: impl Write) -> io::Result<()> {
        svg::open(&mut output, self.size, Some(WHITE), None)?;
        let paper = Mark::Fill(Outline::rectangle([0.0; 2], self.size.map(|side| side as f32)), WHITE);
        [&paper].into_iter().chain(&self.marks).try_for_each(|mark| svg::mark(&mut output, mark))?;
        svg::close(output)
    }
}
