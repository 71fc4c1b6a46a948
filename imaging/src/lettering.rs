//! Text as white letters on black.

use image::{Rgb, RgbImage};
use tiny_skia::{FillRule, LineJoin, Mask, PathBuilder, Stroke, Transform};

use crate::{Image, font};

/// From one baseline to the next, and what the strokes are widened by, in type of size 1.
const LEADING: f32 = 1.2;
const BOLDER: f32 = 0.075;
/// The share of the width or the height that the letters take.
const FILL: f32 = 0.86;

/// Why text gives no picture.
#[derive(Debug, PartialEq)]
pub enum LetteringError {
    /// No font on this computer has these letters.
    Missing(String),
    /// It has nothing to see.
    Blank,
}

impl Image {
    /// `text`, as large as fits into a picture of this size. Lines are centered, and break at spaces where that helps.
    pub fn lettering(text: &str, [width, height]: [u32; 2]) -> Result<Self, LetteringError> {
        let missing = String::from_iter(text.chars().filter(|&letter| !letter.is_whitespace() && !font::has(letter)));
        if !missing.is_empty() {
            return Err(LetteringError::Missing(missing));
        }
        let room = [width as f32, height as f32];
        let mut letters = PathBuilder::new();
        for (nth, line) in best_lines(text, room).iter().enumerate() {
            let placed = Transform::from_translate(-font::length(line) / 2.0, nth as f32 * LEADING);
            font::outline(line, placed).iter().for_each(|outline| letters.push_path(outline));
        }
        let letters = letters.finish().ok_or(LetteringError::Blank)?;
        let bounds = letters.compute_tight_bounds().ok_or(LetteringError::Blank)?;
        let size = FILL * (room[0] / (bounds.width() + BOLDER)).min(room[1] / (bounds.height() + BOLDER));
        let placed =
            Transform::from_translate(-(bounds.left() + bounds.right()) / 2.0, -(bounds.top() + bounds.bottom()) / 2.0)
                .post_scale(size, size)
                .post_translate(room[0] / 2.0, room[1] / 2.0);
        let letters = letters.transform(placed).ok_or(LetteringError::Blank)?;
        let rim =
            letters.stroke(&Stroke { width: BOLDER * size, line_join: LineJoin::Round, ..Stroke::default() }, 1.0);
        let mut mask = Mask::new(width, height).ok_or(LetteringError::Blank)?;
        for path in [letters].iter().chain(&rim) {
            mask.fill_path(path, FillRule::Winding, true, Transform::identity());
        }
        Ok(Self(RgbImage::from_fn(width, height, |x, y| Rgb([mask.data()[(y * width + x) as usize]; 3]))))
    }
}

/// The lines that allow the largest type.
fn best_lines(text: &str, [width, height]: [f32; 2]) -> Vec<String> {
    let typed = Vec::from_iter(text.trim().lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    let longest = |lines: &[String]| lines.iter().map(|line| font::length(line)).fold(0.0, f32::max);
    let size = |lines: &Vec<String>| (width / longest(lines)).min(height / (lines.len() as f32 * LEADING));
    let whole = longest(&typed);
    let tries = (1..=12_u8).rev().map(|parts| {
        Vec::from_iter(typed.iter().flat_map(|line| font::wrap(line, 2.0 * whole / f32::from(parts + 1))))
    });
    tries.max_by(|one, other| size(one).total_cmp(&size(other))).unwrap_or_default()
}
