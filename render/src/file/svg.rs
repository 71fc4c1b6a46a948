//! Marks as SVG.

use std::io::{self, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::raster::GLOW;
use super::{Sheet, png};
use crate::color::Color;
use crate::marks::{Area, Mark, Outline, Point, Text};

/// XML tools refuse a text of over 10 MB, so a recipe goes in parts of this many bytes.
const RECIPE_PART: usize = 1 << 20;

/// The attribute that marks the `nth` part of a recipe, from 1.
fn recipe_id(nth: usize) -> String {
    if nth == 1 { r#"id="flockd-recipe""#.into() } else { format!(r#"id="flockd-recipe-{nth}""#) }
}

/// Begins a file. The background is a style and not a shape, so that a plotter does not trace it.
pub fn open(out: &mut impl Write, sheet: &Sheet, recipe: Option<&str>) -> io::Result<()> {
    let [columns, rows] = sheet.size;
    let [width, height] = match sheet.paper {
        Some(paper) => paper.sides.map(|side| format!("{}{}", (side * 1e4).round() / 1e4, paper.unit)),
        None => sheet.size.map(|side| side.to_string()),
    };
    let style = sheet.background.map_or(String::new(), |color| format!(r#" style="background-color:{color}""#));
    write!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape""#
    )?;
    write!(out, r#" width="{width}" height="{height}" viewBox="0 0 {columns} {rows}"{style}"#)?;
    writeln!(out, r#" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round">"#)?;
    let mut rest = recipe.unwrap_or_default();
    let parts = std::iter::from_fn(|| {
        let part;
        (part, rest) = rest.split_at(rest.floor_char_boundary(RECIPE_PART));
        (!part.is_empty()).then_some(part)
    });
    parts
        .zip(1..)
        .try_for_each(|(part, nth)| writeln!(out, "<metadata {}>{}</metadata>", recipe_id(nth), escaped(part)))
}

pub fn close(mut out: impl Write) -> io::Result<()> {
    writeln!(out, "</svg>")?;
    out.flush()
}

pub fn recipe_in(mut text: &str) -> Option<String> {
    let parts = (1..).map_while(|nth| {
        let (_, content) = text.split_once(&recipe_id(nth))?.1.split_once('>')?;
        let part;
        (part, text) = content.split_once('<')?;
        Some(part)
    });
    let recipe = Some(parts.collect::<String>()).filter(|recipe| !recipe.is_empty())?;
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
        let [width, opacity] = [width, opacity].map(short);
        writeln!(out, r#"<path stroke-width="{width}" stroke-opacity="{opacity}" d="{}"/>"#, path_data(points))?;
    }
    writeln!(out, "</g>")
}

pub fn mark(out: &mut impl Write, mark: &Mark) -> io::Result<()> {
    match *mark {
        Mark::Fill(ref outline, color) => writeln!(out, "<{} {}/>", element(outline), ink("fill", color)),
        Mark::Stroke(ref outline, color, width) => {
            let element = element(outline);
            let ink = ink("stroke", color);
            writeln!(out, r#"<{element} fill="none" {ink} stroke-width="{}"/>"#, short(width))
        }
        Mark::Boxes(ref boxes, color) => {
            // XML tools refuse a very long attribute.
            boxes.chunks(10_000).try_for_each(|boxes| {
                let outline = |[[left, top], [right, bottom]]: &Area| format!("M{left} {top}H{right}V{bottom}H{left}Z");
                writeln!(out, r#"<path d="{}" {}/>"#, String::from_iter(boxes.iter().map(outline)), ink("fill", color))
            })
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
            let [x, y] = at.map(short);
            let anchor = ["start", "middle", "end"][(anchor * 2.0) as usize];
            let turn = if upright { format!(r#" transform="rotate(-90 {x} {y})""#) } else { String::new() };
            write!(out, r#"<text x="{x}" y="{y}" font-size="{}" text-anchor="{anchor}""#, short(size))?;
            writeln!(out, " {}{turn}>{}</text>", ink("fill", color), escaped(words))
        }
        Mark::Image { ref pixels, area, window } => {
            let sheet = Sheet { size: [pixels.width(), pixels.height()], background: None, paper: None };
            let mut file = Vec::new();
            png::write_whole(&mut file, &sheet, &pixels.clone().take_demultiplied())?;
            open_window(out, window)?;
            let [x, y, width, height] = rectangle(area);
            write!(out, r#"<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none""#)?;
            writeln!(out, r#" href="data:image/png;base64,{}"/></svg>"#, BASE64_STANDARD.encode(file))
        }
        Mark::Clipped(window, ref marks) => {
            open_window(out, window)?;
            marks.iter().try_for_each(|inner| self::mark(out, inner))?;
            writeln!(out, "</svg>")
        }
    }
}

/// An inner `svg` clips what is in it, and needs no id that would have to be unique.
fn open_window(out: &mut impl Write, window: Area) -> io::Result<()> {
    let [x, y, width, height] = rectangle(window);
    writeln!(out, r#"<svg x="{x}" y="{y}" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}">"#)
}

/// Its x, y, width and height.
fn rectangle([low, high]: Area) -> [f64; 4] {
    [low[0], low[1], high[0] - low[0], high[1] - low[1]].map(short)
}

fn element(outline: &Outline) -> String {
    match *outline {
        Outline::Line(ref points) => format!(r#"path d="{}""#, path_data(points)),
        Outline::Polygon(ref points) => format!(r#"path d="{}Z""#, path_data(points)),
        Outline::Circle([x, y], radius) => {
            format!(r#"circle cx="{}" cy="{}" r="{}""#, short(x), short(y), short(radius))
        }
    }
}

fn path_data(points: &[Point]) -> String {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_recipe_goes_in_parts_that_xml_tools_take_and_comes_back_whole() {
        let recipe = "é<&x".repeat(2_200_001);
        let mut file = Vec::new();
        open(&mut file, &Sheet { size: [9, 9], background: None, paper: None }, Some(&recipe)).unwrap();
        let text = String::from_utf8(file).unwrap();
        assert!(text.split('<').all(|between_tags| between_tags.len() < 10_000_000));
        assert!(recipe_in(&text) == Some(recipe));
    }
}
