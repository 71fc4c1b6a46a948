//! Marks as SVG.

use std::io::{self, Write};

use super::raster::GLOW;
use crate::color::Color;
use crate::marks::{Mark, Outline, Point, Text};

const RECIPE_ID: &str = r#"id="flockd-recipe""#;

/// Begins a file. The background is a style and not a shape, so that a plotter does not trace it.
pub fn open(out: &mut impl Write, size: [u32; 2], background: Option<Color>, recipe: Option<&str>) -> io::Result<()> {
    let [width, height] = size;
    let style = background.map_or(String::new(), |color| format!(r#" style="background-color:{color}""#));
    write!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape""#
    )?;
    write!(out, r#" width="{width}" height="{height}" viewBox="0 0 {width} {height}"{style}"#)?;
    writeln!(out, r#" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round">"#)?;
    recipe.map_or(Ok(()), |recipe| writeln!(out, "<metadata {RECIPE_ID}>{}</metadata>", escaped(recipe)))
}

pub fn close(mut out: impl Write) -> io::Result<()> {
    writeln!(out, "</svg>")?;
    out.flush()
}

pub fn recipe_in(text: &str) -> Option<String> {
    let (_, content) = text.split_once(RECIPE_ID)?.1.split_once('>')?;
    let recipe = content.split_once('<')?.0;
    // An editor that saves the file again may escape quotes too.
    Some(recipe.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&"))
}

fn escaped(text: &str) -> String {
    let printable = text.replace(|c: char| c < ' ' || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Writes the lines of one pen as a layer, which is how plotter software tells pens apart.
pub fn layer<'a>(
    out: &mut impl Write,
    number: usize,
    color: Color,
    lines: impl Iterator<Item = (&'a [Point], f32, f32)>,
) -> io::Result<()> {
    write!(out, r#"<g inkscape:groupmode="layer" inkscape:label="{number} {color}""#)?;
    writeln!(out, r#" fill="none" stroke="{color}">"#)?;
    for (points, width, opacity) in lines {
        let (width, opacity) = (short(width), short(opacity));
        writeln!(out, r#"<path stroke-width="{width}" stroke-opacity="{opacity}" d="{}"/>"#, course(points))?;
    }
    writeln!(out, "</g>")
}

pub fn mark(out: &mut impl Write, mark: &Mark) -> io::Result<()> {
    match *mark {
        Mark::Fill(ref outline, color) => writeln!(out, "<{} {}/>", element(outline), ink("fill", color)),
        Mark::Stroke(ref outline, color, width) => {
            let (element, ink) = (element(outline), ink("stroke", color));
            writeln!(out, r#"<{element} fill="none" {ink} stroke-width="{}"/>"#, short(width))
        }
        Mark::Glow(center, radius, color) => {
            let id = format!("glow-{}", [center[0], center[1]].map(|at| at.to_bits().to_string()).join("-"));
            write!(out, r#"<radialGradient id="{id}">"#)?;
            for (at, share) in GLOW {
                let opacity = short(color.opacity() * share);
                write!(out, r#"<stop offset="{at}" stop-color="{color}" stop-opacity="{opacity}"/>"#)?;
            }
            writeln!(out, r#"</radialGradient><{} fill="url(#{id})"/>"#, element(&Outline::Circle(center, radius)))
        }
        Mark::Text(Text { ref words, at, anchor, size, color, upright }) => {
            let ([x, y], anchor) = (at.map(short), ["start", "middle", "end"][(anchor * 2.0) as usize]);
            let turn = if upright { format!(r#" transform="rotate(-90 {x} {y})""#) } else { String::new() };
            write!(out, r#"<text x="{x}" y="{y}" font-size="{}" text-anchor="{anchor}""#, short(size))?;
            writeln!(out, " {}{turn}>{}</text>", ink("fill", color), escaped(words))
        }
    }
}

fn element(outline: &Outline) -> String {
    match *outline {
        Outline::Line(ref points) => format!(r#"path d="{}""#, course(points)),
        Outline::Polygon(ref points) => format!(r#"path d="{}Z""#, course(points)),
        Outline::Circle([x, y], radius) => {
            format!(r#"circle cx="{}" cy="{}" r="{}""#, short(x), short(y), short(radius))
        }
    }
}

fn course(points: &[Point]) -> String {
    let step =
        |(nth, &[x, y]): (usize, &Point)| format!("{}{} {}", if nth == 0 { 'M' } else { 'L' }, short(x), short(y));
    points.iter().enumerate().map(step).collect()
}

fn ink(property: &str, color: Color) -> String {
    match color.opacity() {
        1.0 => format!(r#"{property}="{color}""#),
        opacity => format!(r#"{property}="{color}" {property}-opacity="{}""#, short(opacity)),
    }
}

/// To two decimals, or under 1 to four.
fn short(value: f32) -> f64 {
    let steps = if value.abs() < 1.0 { 1e4 } else { 1e2 };
    (f64::from(value) * steps).round() / steps + 0.0
}
