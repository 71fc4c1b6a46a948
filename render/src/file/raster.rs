//! Marks as pixels.

use std::sync::LazyLock;

use tiny_skia::{
    FillRule, GradientStop, LineJoin, Paint, Path, PathBuilder, Pixmap, RadialGradient, SpreadMode, Stroke, Transform,
};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

use crate::color::Color;
use crate::marks::{Mark, Outline, Text};

/// How a glow thins out: shares of its radius, and of its opacity.
pub const GLOW: [(f32, f32); 4] = [(0.0, 1.0), (0.4, 0.34), (0.7, 0.09), (1.0, 0.0)];

static FONT: LazyLock<Face> = LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the font is built in"));

pub fn clear([width, height]: [u32; 2]) -> Pixmap {
    Pixmap::new(width, height).expect("a picture has at least one pixel")
}

pub fn color(color: Color) -> tiny_skia::Color {
    let [red, green, blue, opacity] = color.bytes();
    tiny_skia::Color::from_rgba8(red, green, blue, opacity)
}

pub fn paint(pixmap: &mut Pixmap, marks: &[Mark], transform: Transform) {
    for mark in marks {
        draw(pixmap, mark, transform);
    }
}

/// Gives none for a mark with nothing to show.
fn draw(pixmap: &mut Pixmap, mark: &Mark, transform: Transform) -> Option<()> {
    let mut paint = Paint::default();
    let path = match mark {
        Mark::Fill(outline, ink) => {
            paint.set_color(color(*ink));
            path(outline)?
        }
        &Mark::Stroke(ref outline, ink, width) => {
            paint.set_color(color(ink));
            path(outline)?.stroke(&Stroke { width, line_join: LineJoin::Round, ..Stroke::default() }, transform.sx)?
        }
        &Mark::Glow([x, y], radius, ink) => {
            let stops = GLOW.map(|(at, share)| GradientStop::new(at, color(ink.with_opacity(ink.opacity() * share))));
            let (center, unmoved) = ((x, y).into(), Transform::identity());
            paint.shader = RadialGradient::new(center, 0.0, center, radius, stops.into(), SpreadMode::Pad, unmoved)?;
            PathBuilder::from_circle(x, y, radius)?
        }
        Mark::Text(text) => {
            paint.set_color(color(text.color));
            lettering(text)?
        }
    };
    let bounds = path.bounds().transform(transform)?;
    let shows = bounds.bottom() >= 0.0 && bounds.top() <= pixmap.height() as f32;
    // Smaller shapes than this are not drawn, and the library would log each.
    let has_area = bounds.width().min(bounds.height()) > 0.001;
    (shows && has_area).then(|| pixmap.fill_path(&path, &paint, FillRule::Winding, transform, None))
}

fn path(outline: &Outline) -> Option<Path> {
    let points = match outline {
        &Outline::Circle([x, y], radius) => return PathBuilder::from_circle(x, y, radius),
        Outline::Line(points) | Outline::Polygon(points) => points,
    };
    let (mut path, ([x, y], rest)) = (PathBuilder::new(), points.split_first()?);
    path.move_to(*x, *y);
    rest.iter().for_each(|&[x, y]| path.line_to(x, y));
    if matches!(outline, Outline::Polygon(_)) {
        path.close();
    }
    path.finish()
}

/// Each letter's glyph, or the font's empty box, and how far it advances in font units.
fn glyphs(words: &str) -> impl Iterator<Item = (GlyphId, f32)> {
    let glyphs = words.chars().map(|letter| FONT.glyph_index(letter).unwrap_or_default());
    glyphs.map(|glyph| (glyph, FONT.glyph_hor_advance(glyph).unwrap_or(0).into()))
}

/// The length of `words` in type of size 1.
pub fn text_length(words: &str) -> f32 {
    glyphs(words).map(|(_, advance)| advance).sum::<f32>() / f32::from(FONT.units_per_em())
}

fn lettering(text: &Text) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), left: 0.0 };
    for (glyph, advance) in glyphs(&text.words) {
        FONT.outline_glyph(glyph, &mut pen);
        pen.left += advance;
    }
    let scale = text.size / f32::from(FONT.units_per_em());
    let placed = Transform::from_translate(-pen.left * text.anchor, 0.0)
        .post_scale(scale, -scale)
        .post_rotate(if text.upright { -90.0 } else { 0.0 })
        .post_translate(text.at[0], text.at[1]);
    pen.path.finish()?.transform(placed)
}

/// Traces glyphs side by side.
struct Pen {
    path: PathBuilder,
    left: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.left + x1, y1, self.left + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.left + x1, y1, self.left + x2, y2, self.left + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
