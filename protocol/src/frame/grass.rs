//! The section that carries grass. A viewer counts bare cells down by itself, so only the grazed ones travel.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bits::{Reader, Writer};
use super::cells::Place;
use super::encode::section;
use super::{FrameError, GRASS, NO_KEYFRAME};

/// The grass as a viewer sees it: all of it, or of much grass a part or a sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SeenGrass {
    /// The left edge of its first column.
    pub x: f32,
    /// The top edge of its first row.
    pub y: f32,
    /// The side of a cell. In a sample, that of the square for which one cell stands.
    pub cell: f32,
    /// Cells across.
    pub columns: u32,
    /// Cells down.
    pub rows: u32,
    /// Row by row, the ticks until each cell is green: 0 if it is.
    pub bare: Vec<u32>,
}

impl SeenGrass {
    fn place(&self) -> Place {
        Place([self.x, self.y, self.cell], [self.columns, self.rows])
    }

    /// The section that lets a viewer join here.
    pub fn keyframe(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.bits(1, 8);
        self.place().write(&mut out);
        self.corrections(out, std::iter::repeat(0))
    }

    /// The section for a viewer who had `old` that many `ticks` ago. Returns none if those were other cells.
    pub fn delta(&self, old: &Self, ticks: u64) -> Option<Vec<u8>> {
        let ticks = u32::try_from(ticks).ok().filter(|_| old.place() == self.place())?;
        let mut out = Writer::default();
        out.bits(0, 8);
        out.varint(ticks.into());
        Some(self.corrections(out, old.bare.iter().map(|left| left.saturating_sub(ticks))))
    }

    fn corrections(&self, mut out: Writer, expected: impl Iterator<Item = u32>) -> Vec<u8> {
        let cells = (0..).zip(&self.bare).zip(expected);
        let wrong: Vec<(u32, u32)> =
            cells.filter_map(|((index, &left), expected)| (left != expected).then_some((index, left))).collect();
        // Cells that were just grazed all have nearly the same time to go, so they are counted from the longest.
        let longest = wrong.iter().map(|&(_, left)| left).max().unwrap_or(0);
        out.varint(longest.into());
        out.rising(wrong.iter().map(|&(index, _)| index));
        out.column(&wrong.iter().map(|&(_, left)| longest - left).collect::<Vec<_>>());
        section(GRASS, out)
    }

    /// Reads a section. `known` is the grass of the frame before.
    pub(super) fn read(input: &mut Reader, known: Option<Self>) -> Result<Self, FrameError> {
        const OUT_OF_RANGE: FrameError = FrameError("the grass is out of range");
        let mut grass = if input.bits(8)? & 1 == 1 {
            let (Place([x, y, cell], [columns, rows]), cells) = Place::read(input, OUT_OF_RANGE)?;
            Self { x, y, cell, columns, rows, bare: vec![0; cells] }
        } else {
            let mut grass = known.ok_or(NO_KEYFRAME)?;
            let ticks = input.count(u32::MAX as usize)? as u32;
            grass.bare.iter_mut().for_each(|left| *left = left.saturating_sub(ticks));
            grass
        };
        let longest = input.count(u32::MAX as usize)? as u32;
        let indexes = input.rising(grass.bare.len(), grass.bare.len() as u64)?;
        for (&index, less) in indexes.iter().zip(input.column(indexes.len())?) {
            grass.bare[index as usize] = longest.checked_sub(less).ok_or(OUT_OF_RANGE)?;
        }
        Ok(grass)
    }
}
