//! Text, with right-to-left scripts in their order and Arabic letters joined. It is set in the built-in font, but for
//! letters that only one of the system's fonts has.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use fontdb::{Database, FaceInfo, ID, Style, Weight};
use rustybuzz::ttf_parser::{GlyphId, OutlineBuilder};
use rustybuzz::{Direction, Face, UnicodeBuffer, ttf_parser};
use tiny_skia::{Path, PathBuilder, Transform};
use unicode_bidi::{Level, ParagraphBidiInfo};

static FONT: LazyLock<Face> = LazyLock::new(|| Face::from_slice(font_file(), 0).expect("the font is built in"));

#[cfg(not(target_family = "wasm"))]
use dejavu::sans::regular as font_file;

/// A browser downloads the font apart from the code, and gives the function that returns it.
#[cfg(target_family = "wasm")]
pub static FONT_FILE: std::sync::OnceLock<fn() -> &'static [u8]> = std::sync::OnceLock::new();

#[cfg(target_family = "wasm")]
fn font_file() -> &'static [u8] {
    FONT_FILE.get().expect("the worker sets it first")()
}

/// The system's fonts, and their order of preference: upright, of normal weight and sans-serif first.
static SYSTEM: LazyLock<(Database, Vec<ID>)> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    let rank = |face: &&FaceInfo| {
        let name = face.post_script_name.clone();
        (
            face.style != Style::Normal,
            face.weight.0.abs_diff(Weight::NORMAL.0),
            face.monospaced,
            !name.contains("Sans"),
            name,
        )
    };
    // macOS has a font that draws a box for every letter.
    let mut faces = Vec::from_iter(fonts.faces().filter(|face| !face.post_script_name.contains("LastResort")));
    faces.sort_by_cached_key(rank);
    let order = faces.iter().map(|face| face.id).collect();
    (fonts, order)
});

/// The system's font for a letter that the built-in one lacks. Pictures in a font, such as emoji, have no outline.
fn fallback(letter: char) -> Option<ID> {
    static KNOWN: LazyLock<Mutex<HashMap<char, Option<ID>>>> = LazyLock::new(Mutex::default);
    if FONT.glyph_index(letter).is_some() {
        return None;
    }
    let draws = |data: &[u8], index| {
        let face = ttf_parser::Face::parse(data, index).ok()?;
        face.glyph_bounding_box(face.glyph_index(letter)?)
    };
    let (fonts, order) = &*SYSTEM;
    let find = || order.iter().copied().find(|&id| fonts.with_face_data(id, draws).flatten().is_some());
    *KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(letter).or_insert_with(find)
}

/// Calls `visit` with a system font, or else the built-in one, and with its scale to the built-in font's units.
fn with_face(font: Option<ID>, visit: impl FnOnce(&Face, f32)) {
    let Some(id) = font else { return visit(&FONT, 1.0) };
    SYSTEM.0.with_face_data(id, |data, index| {
        Face::from_slice(data, index).map(|face| visit(&face, FONT.units_per_em() as f32 / face.units_per_em() as f32))
    });
}

/// A line of glyphs, in the built-in font's units.
#[derive(Default)]
struct Line {
    /// Each glyph, with the system's font that it is from, if any, and the position of its origin.
    glyphs: Vec<(GlyphId, Option<ID>, [f32; 2])>,
    length: f32,
}

impl Line {
    /// Sets `text` as a part of a left-to-right page, as an SVG viewer does.
    fn of(text: &str) -> Self {
        let mut line = Self::default();
        if text.is_empty() {
            return line;
        }
        let paragraph = ParagraphBidiInfo::new(text, Some(Level::ltr()));
        let (levels, runs) = paragraph.visual_runs(0..text.len());
        for run in runs {
            // Shaping takes one script at a time, and a run may change its script between words.
            let words = text[run.clone()].split_inclusive(' ');
            match levels[run.start].is_rtl() {
                true => words.rev().for_each(|word| line.add(word, Direction::RightToLeft)),
                false => words.for_each(|word| line.add(word, Direction::LeftToRight)),
            }
        }
        line
    }

    fn add(&mut self, word: &str, direction: Direction) {
        let letters = Vec::from_iter(word.chars().map(|letter| (letter, fallback(letter))));
        let mut parts = Vec::from_iter(letters.chunk_by(|one, next| one.1 == next.1));
        if direction == Direction::RightToLeft {
            parts.reverse();
        }
        for part in parts {
            self.shape(&String::from_iter(part.iter().map(|it| it.0)), part[0].1, direction);
        }
    }

    fn shape(&mut self, word: &str, font: Option<ID>, direction: Direction) {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(word);
        buffer.set_direction(direction);
        with_face(font, |face, scale| {
            let shaped = rustybuzz::shape(face, &[], buffer);
            for (glyph, position) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
                let origin = [self.length + position.x_offset as f32 * scale, position.y_offset as f32 * scale];
                self.glyphs.push((GlyphId(glyph.glyph_id as u16), font, origin));
                self.length += position.x_advance as f32 * scale;
            }
        });
    }
}

/// Whether any font has a glyph for `letter`.
pub fn has(letter: char) -> bool {
    FONT.glyph_index(letter).is_some() || fallback(letter).is_some()
}

/// `text`, broken at spaces into lines that are no longer than `room` in type of size 1.
pub fn wrap(text: &str, room: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if length(&format!("{line} {word}")) <= room => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// The length of `text` in type of size 1.
pub fn length(text: &str) -> f32 {
    Line::of(text).length / FONT.units_per_em() as f32
}

/// The outline of `text` in type of size 1, from the origin on, and then `placed`. None if there is nothing to see.
pub fn outline(text: &str, placed: Transform) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), origin: [0.0; 2], scale: 1.0 };
    for (glyph, font, origin) in Line::of(text).glyphs {
        with_face(font, |face, scale| {
            (pen.origin, pen.scale) = (origin, scale);
            face.outline_glyph(glyph, &mut pen);
        });
    }
    let scale = 1.0 / FONT.units_per_em() as f32;
    pen.path.finish()?.transform(placed.pre_scale(scale, -scale))
}

/// Traces glyphs side by side.
struct Pen {
    path: PathBuilder,
    origin: [f32; 2],
    scale: f32,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> (f32, f32) {
        (self.origin[0] + x * self.scale, self.origin[1] + y * self.scale)
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.at(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.at(x1, y1), self.at(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) = (self.at(x1, y1), self.at(x2, y2), self.at(x, y));
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glyphs(text: &str) -> Vec<GlyphId> {
        Line::of(text).glyphs.into_iter().map(|(glyph, ..)| glyph).collect()
    }

    fn one_by_one(letters: impl Iterator<Item = char>) -> Vec<GlyphId> {
        letters.map(|letter| FONT.glyph_index(letter).unwrap()).collect()
    }

    #[test]
    fn hebrew_runs_from_right_to_left_within_a_line() {
        assert_eq!(glyphs("of אב גד."), one_by_one("of ".chars().chain("אב גד".chars().rev()).chain(['.'])));
    }

    /// `scripts/test` installs fonts that have them.
    #[test]
    fn chinese_and_thai_come_from_the_systems_fonts_at_the_right_size() {
        for word in ["鸟群", "ฝูงนก"] {
            let line = Line::of(&format!("a{word}"));
            assert!(line.glyphs[1..].iter().all(|(glyph, font, _)| glyph.0 != 0 && font.is_some()), "{word}");
            let height = outline(word, Transform::identity()).unwrap().bounds().height();
            assert!((0.5..1.5).contains(&height), "{word}: {height}");
        }
        assert!((length("鸟群") - 2.0).abs() < 0.1);
        assert!(!has('\u{10fffd}'));
    }

    #[test]
    fn a_footnote_breaks_at_spaces() {
        assert_eq!(wrap("one two three", length("one two")), ["one two", "three"]);
    }

    #[test]
    fn arabic_letters_join() {
        // The final and the initial form of the letter beh, from left to right.
        assert_eq!(glyphs("بب"), one_by_one("\u{fe90}\u{fe91}".chars()));
    }
}
