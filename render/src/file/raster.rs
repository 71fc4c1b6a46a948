//! Marks as pixels.

use tiny_skia::{
    FillRule, FilterQuality, GradientStop, LineJoin, Mask, Paint, Path, PathBuilder, Pattern, Pixmap, RadialGradient,
    Rect, SpreadMode, Stroke, Transform,
};

use crate::color::Color;
use crate::marks::{Mark, Outline, Text};
use flockd_imaging::font;

/// How a glow thins out: shares of its radius, and of its opacity.
pub const GLOW: [(f32, f32); 4] = [(0.0, 1.0), (0.4, 0.34), (0.7, 0.09), (1.0, 0.0)];

pub fn clear([width, height]: [u32; 2]) -> Pixmap {
    Pixmap::new(width, height).expect("a picture has at least one pixel")
}

pub fn color(color: Color) -> tiny_skia::Color {
    let [red, green, blue, opacity] = color.bytes();
    tiny_skia::Color::from_rgba8(red, green, blue, opacity)
}

pub fn paint(pixmap: &mut Pixmap, marks: &[Mark], transform: Transform) {
    for mark in marks {
        draw(pixmap, mark, transform, None);
    }
}

/// Returns none for a mark with nothing to show.
fn draw(pixmap: &mut Pixmap, mark: &Mark, transform: Transform, mask: Option<&Mask>) -> Option<()> {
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
        Mark::Boxes(boxes, ink) => {
            paint.set_color(color(*ink));
            paint.anti_alias = false;
            for &[[left, top], [right, bottom]] in boxes {
                pixmap.fill_rect(
                    Rect::from_ltrb(left, top, right, bottom)?.transform(transform)?,
                    &paint,
                    Transform::identity(),
                    mask,
                );
            }
            return Some(());
        }
        &Mark::Glow([x, y], radius, ink) => {
            let stops = GLOW.map(|(at, share)| GradientStop::new(at, color(ink.with_opacity(ink.opacity() * share))));
            let center = (x, y).into();
            let unmoved = Transform::identity();
            paint.shader = RadialGradient::new(center, 0.0, center, radius, stops.into(), SpreadMode::Pad, unmoved)?;
            PathBuilder::from_circle(x, y, radius)?
        }
        &Mark::Image { ref pixels, area: [low, high], window } => {
            let [across, down] = [(0, pixels.width()), (1, pixels.height())]
                .map(|(axis, count)| (high[axis] - low[axis]) / count as f32);
            let placed = Transform::from_row(across, 0.0, 0.0, down, low[0], low[1]);
            paint.shader = Pattern::new(pixels.as_ref(), SpreadMode::Pad, FilterQuality::Bicubic, 1.0, placed);
            path(&Outline::rectangle(window[0], window[1]))?
        }
        Mark::Text(text) => {
            paint.set_color(color(text.color));
            text_path(text)?
        }
        &Mark::Clipped([low, high], ref marks) => {
            let mut mask = Mask::new(pixmap.width(), pixmap.height())?;
            mask.fill_path(&path(&Outline::rectangle(low, high))?, FillRule::Winding, false, transform);
            marks.iter().for_each(|mark| _ = draw(pixmap, mark, transform, Some(&mask)));
            return Some(());
        }
    };
    let bounds = path.bounds().transform(transform)?;
    let shows = bounds.bottom() >= 0.0 && bounds.top() <= pixmap.height() as f32;
    // Smaller shapes than this are not drawn, and the library would log each.
    let has_area = bounds.width().min(bounds.height()) > 0.001;
    (shows && has_area).then(|| pixmap.fill_path(&path, &paint, FillRule::Winding, transform, mask))
}

fn path(outline: &Outline) -> Option<Path> {
    let points = match outline {
        &Outline::Circle([x, y], radius) => return PathBuilder::from_circle(x, y, radius),
        Outline::Line(points) | Outline::Polygon(points) => points,
    };
    let ([x, y], rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(*x, *y);
    rest.iter().for_each(|&[x, y]| path.line_to(x, y));
    if matches!(outline, Outline::Polygon(_)) {
        path.close();
    }
    path.finish()
}

fn text_path(text: &Text) -> Option<Path> {
    let placed = Transform::from_translate(-font::length(&text.words) * text.anchor, 0.0)
        .post_scale(text.size, text.size)
        .post_rotate(if text.upright { -90.0 } else { 0.0 })
        .post_translate(text.at[0], text.at[1]);
    font::outline(&text.words, placed)
}
