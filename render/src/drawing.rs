//! A finished figure.

use std::collections::BTreeSet;
use std::io::{self, Write};

use tiny_skia::Transform;

use crate::color::WHITE;
use crate::file::{Sheet, png, raster, svg};
use crate::marks::{Mark, Outline, Text};
use crate::plot::frame::{FAINT, MARGIN, SMALL};
use flockd_imaging::font;

/// A finished figure on white paper.
pub struct Drawing {
    pub(crate) size: [u32; 2],
    pub(crate) marks: Vec<Mark>,
}

impl Drawing {
    /// Pixels of a PNG to one of the SVG: about 300 to the inch at the width of a page.
    const SHARPNESS: u32 = 3;

    /// From the baseline of one line of a footnote to the next.
    const LEADING: u32 = 17;

    /// This figure with each of these sentences under it, on as many lines as it takes.
    #[must_use]
    pub fn with_footnotes(mut self, notes: &[String]) -> Self {
        let room = self.size[0] as f32 - 2.0 * MARGIN;
        for note in notes {
            for line in font::wrap(note, room / SMALL) {
                self.marks
                    .push(Mark::Text(Text::new(line, [MARGIN, self.size[1] as f32 + 4.0], SMALL, FAINT).within(room)));
                self.size[1] += Self::LEADING;
            }
        }
        self
    }

    /// Writes it as PNG.
    pub fn write_png(&self, output: impl Write) -> io::Result<()> {
        let scale = Self::SHARPNESS as f32;
        let sheet = Sheet { size: self.size.map(|side| side * Self::SHARPNESS), background: Some(WHITE), paper: None };
        png::paint(output, &sheet, None, |band, top| {
            band.fill(raster::color(WHITE));
            raster::paint(band, &self.marks, Transform::from_scale(scale, scale).post_translate(0.0, -(top as f32)));
        })
    }

    /// Writes it as SVG.
    pub fn write_svg(&self, mut output: impl Write) -> io::Result<()> {
        svg::open(&mut output, &Sheet { size: self.size, background: Some(WHITE), paper: None }, None)?;
        let paper = Mark::Fill(Outline::rectangle([0.0; 2], self.size.map(|side| side as f32)), WHITE);
        [&paper].into_iter().chain(&self.marks).try_for_each(|mark| svg::mark(&mut output, mark))?;
        svg::close(output)
    }

    /// The letters that a PNG shows as empty boxes, because no font on this computer has them.
    pub fn missing_letters(&self) -> String {
        let texts = self.marks.iter().filter_map(|mark| if let Mark::Text(text) = mark { Some(text) } else { None });
        let letters: BTreeSet<char> = texts.flat_map(|text| text.words.chars()).collect();
        letters.into_iter().filter(|&letter| !font::has(letter)).collect()
    }
}
