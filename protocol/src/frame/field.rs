//! The section that carries a field, as a shade for each cell. Only the cells whose shade has changed travel.

use std::collections::BTreeMap;

use flockd_scenario::Field;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bits::{Reader, Writer, unzigzag, zigzag};
use super::cells::Place;
use super::encode::section;
use super::{FIELD, FrameError, NO_KEYFRAME};

/// The highest shade.
const FULL: u8 = 63;
/// A scale that follows a field stays while its ends are off by less than this share of its span, and else moves by the
/// second share of the way in each frame.
const SLACK: f32 = 0.1;
const PACE: f32 = 0.08;

/// How strongly each value of a field is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Scale {
    /// The value of the shade 0.
    pub low: f32,
    /// The value of the shade 63.
    pub high: f32,
    /// Whether a shade goes with the square root of the way from `low` to `high`, so that faint trails show.
    pub root: bool,
}

impl Scale {
    /// That of a field with these values: its `range` if it has one. Any other follows the values, gently if there is a
    /// scale from the frame `before`.
    pub fn of(field: &Field, values: &[f32], before: Option<Self>) -> Self {
        if field.range.is_some() {
            let [low, high] = field.domain().range.map(|end| end as f32);
            return Self { low, high, root: false };
        }
        let [low, high] = extremes(values);
        let now = match field.formula {
            Some(_) if low < high => Self { low, high, root: false },
            // The span is at least 1, so that a scent which has faded away is not drawn.
            _ => Self {
                low: low.min(0.0),
                high: high.max(low.min(0.0) + 1.0),
                root: low >= 0.0 && field.pixels.is_none(),
            },
        };
        let Some(old) = before else { return now };
        let follow = |from: f32, to: f32| {
            if (to - from).abs() <= SLACK * (old.high - old.low) { from } else { from + PACE * (to - from) }
        };
        Self { low: follow(old.low, now.low), high: follow(old.high, now.high), ..now }
    }

    /// How strongly a value is drawn, from 0 to 1.
    #[inline]
    pub fn strength(self, value: f32) -> f32 {
        let share = ((value - self.low) / (self.high - self.low).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        if self.root { share.sqrt() } else { share }
    }

    /// The shade of a value.
    #[inline]
    pub fn shade(self, value: f32) -> u8 {
        (self.strength(value) * f32::from(FULL) + 0.5) as u8
    }

    /// The value that a shade stands for.
    pub fn value(self, shade: u8) -> f32 {
        let strength = f32::from(shade) / f32::from(FULL);
        self.low + (self.high - self.low) * if self.root { strength * strength } else { strength }
    }
}

/// The least and the most of some values. They are found in lanes, which the compiler makes vectors of.
fn extremes(values: &[f32]) -> [f32; 2] {
    let (mut lows, mut highs) = ([f32::MAX; 16], [f32::MIN; 16]);
    let (whole, rest) = values.as_chunks::<16>();
    for some in whole {
        for lane in 0..16 {
            lows[lane] = if some[lane] < lows[lane] { some[lane] } else { lows[lane] };
            highs[lane] = if some[lane] > highs[lane] { some[lane] } else { highs[lane] };
        }
    }
    [
        lows.iter().chain(rest).copied().fold(f32::MAX, f32::min),
        highs.iter().chain(rest).copied().fold(f32::MIN, f32::max),
    ]
}

/// A field as a viewer sees it: all of it or a part, in its own cells or in larger ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeenField {
    /// The left edge of its first column.
    pub x: f32,
    /// The top edge of its first row.
    pub y: f32,
    /// The side of a cell.
    pub cell: f32,
    /// Cells across.
    pub columns: u32,
    /// Cells down.
    pub rows: u32,
    /// What the shades stand for.
    #[serde(flatten)]
    pub scale: Scale,
    /// Row by row, how strongly each cell is drawn: from 0 to 63.
    pub shades: Vec<u8>,
}

impl SeenField {
    fn place(&self) -> Place {
        Place([self.x, self.y, self.cell], [self.columns, self.rows])
    }

    /// The section that lets a viewer join here. Each cell is taken to be like the one before it.
    pub fn keyframe(&self, name: &str) -> Vec<u8> {
        let mut out = self.start(name, true);
        self.place().write(&mut out);
        self.corrections(out, [0].iter().chain(&self.shades))
    }

    /// The section for a viewer who had `old`. Returns none if those were other cells.
    pub fn delta(&self, name: &str, old: &Self) -> Option<Vec<u8>> {
        (old.place() == self.place()).then(|| self.corrections(self.start(name, false), old.shades.iter()))
    }

    fn start(&self, name: &str, is_keyframe: bool) -> Writer {
        let mut out = Writer::default();
        out.bits(u32::from(is_keyframe) | u32::from(self.scale.root) << 1, 8);
        out.text(name);
        [self.scale.low, self.scale.high].into_iter().for_each(|end| out.float(end));
        out
    }

    fn corrections<'a>(&self, mut out: Writer, expected: impl Iterator<Item = &'a u8>) -> Vec<u8> {
        let (mut cells, mut changes, mut count) = (vec![0; self.shades.len()], vec![0; self.shades.len()], 0);
        // Which cells change is hard to foresee, so this takes no branch on it.
        for ((cell, &shade), &expected) in (0..).zip(&self.shades).zip(expected) {
            (cells[count], changes[count]) = (cell, zigzag(i32::from(shade) - i32::from(expected)).wrapping_sub(1));
            count += usize::from(shade != expected);
        }
        out.rising(cells[..count].iter().copied());
        out.column(&changes[..count]);
        section(FIELD, out)
    }

    /// Reads a section, and the field's name. `known` has the fields of the frame before.
    pub(super) fn read(input: &mut Reader, known: &mut BTreeMap<String, Self>) -> Result<(String, Self), FrameError> {
        const OUT_OF_RANGE: FrameError = FrameError("a field is out of range");
        let (flags, name) = (input.bits(8)?, input.name()?);
        let scale = Scale { low: input.float()?, high: input.float()?, root: flags & 2 != 0 };
        let is_keyframe = flags & 1 == 1;
        let mut field = if is_keyframe {
            let (Place([x, y, cell], [columns, rows]), cells) = Place::read(input, OUT_OF_RANGE)?;
            Self { x, y, cell, columns, rows, scale, shades: vec![0; cells] }
        } else {
            Self { scale, ..known.remove(&name).ok_or(NO_KEYFRAME)? }
        };
        let cells = input.rising(field.shades.len(), field.shades.len() as u64)?;
        // A byte wraps around, and what is then out of range is found below.
        for (&cell, change) in cells.iter().zip(input.column(cells.len())?) {
            let shade = &mut field.shades[cell as usize];
            *shade = shade.wrapping_add(unzigzag(change.wrapping_add(1)) as u8);
        }
        for cell in (1..field.shades.len()).take_while(|_| is_keyframe) {
            field.shades[cell] = field.shades[cell].wrapping_add(field.shades[cell - 1]);
        }
        if field.shades.iter().all(|&shade| shade <= FULL) { Ok((name, field)) } else { Err(OUT_OF_RANGE) }
    }
}
