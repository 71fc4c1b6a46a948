//! Text in the built-in font, with right-to-left scripts in their order and Arabic letters joined.

use std::sync::LazyLock;

use rustybuzz::ttf_parser::{GlyphId, OutlineBuilder, Tag};
use rustybuzz::{Direction, Face, Feature, UnicodeBuffer};
use tiny_skia::{Path, PathBuilder, Transform};
use unicode_bidi::{Level, ParagraphBidiInfo};

static FONT: LazyLock<Face> =
    LazyLock::new(|| Face::from_slice(dejavu::sans::regular(), 0).expect("the font is built in"));

/// A line of glyphs, in font units.
#[derive(Default)]
struct Line {
    /// Each glyph, with the place of its origin.
    glyphs: Vec<(GlyphId, [f32; 2])>,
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
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(word);
        buffer.set_direction(direction);
        // Kerning and optional ligatures would move the captions of pictures that are made again from a recipe.
        let plain = [b"kern", b"liga"].map(|feature| Feature::new(Tag::from_bytes(feature), 0, ..));
        // With kerning off, rustybuzz 0.20 leaves right-to-left text reversed.
        let shaped = rustybuzz::shape(&FONT, if direction == Direction::LeftToRight { &plain } else { &[] }, buffer);
        for (glyph, place) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let origin = [self.length + place.x_offset as f32, place.y_offset as f32];
            self.glyphs.push((GlyphId(glyph.glyph_id as u16), origin));
            self.length += place.x_advance as f32;
        }
    }
}

/// Whether the font has a glyph for `letter`.
pub fn has(letter: char) -> bool {
    FONT.glyph_index(letter).is_some()
}

/// The length of `text` in type of size 1.
pub fn length(text: &str) -> f32 {
    Line::of(text).length / FONT.units_per_em() as f32
}

/// The outline of `text` in type of size 1, from the origin on, and then `placed`. None if there is nothing to see.
pub fn outline(text: &str, placed: Transform) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), origin: [0.0; 2] };
    for (glyph, origin) in Line::of(text).glyphs {
        pen.origin = origin;
        FONT.outline_glyph(glyph, &mut pen);
    }
    let scale = 1.0 / FONT.units_per_em() as f32;
    pen.path.finish()?.transform(placed.pre_scale(scale, -scale))
}

/// Traces glyphs side by side.
struct Pen {
    path: PathBuilder,
    origin: [f32; 2],
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.origin[0] + x, self.origin[1] + y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.origin[0] + x, self.origin[1] + y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.origin[0] + x1, self.origin[1] + y1, self.origin[0] + x, self.origin[1] + y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(
            self.origin[0] + x1,
            self.origin[1] + y1,
            self.origin[0] + x2,
            self.origin[1] + y2,
            self.origin[0] + x,
            self.origin[1] + y,
        );
    }

    fn close(&mut self) {
        self.path.close();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glyphs(text: &str) -> Vec<GlyphId> {
        Line::of(text).glyphs.into_iter().map(|(glyph, _)| glyph).collect()
    }

    fn one_by_one(letters: impl Iterator<Item = char>) -> Vec<GlyphId> {
        letters.map(|letter| FONT.glyph_index(letter).unwrap()).collect()
    }

    #[test]
    fn hebrew_runs_from_right_to_left_within_a_line() {
        assert_eq!(glyphs("of אב גד."), one_by_one("of ".chars().chain("אב גד".chars().rev()).chain(['.'])));
    }

    #[test]
    fn arabic_letters_join() {
        // The final and the initial form of the letter beh, from left to right.
        assert_eq!(glyphs("بب"), one_by_one("\u{fe90}\u{fe91}".chars()));
    }
}
