//! Where the cells of the grass or of a field lie, as a keyframe says it.

use super::FrameError;
use super::bits::{Reader, Writer};

/// Cells in one section.
const CELLS: usize = 1 << 20;

/// The left edge, the top edge and the side of a cell, and then the columns and rows.
#[derive(PartialEq)]
pub(super) struct Place(pub [f32; 3], pub [u32; 2]);

impl Place {
    pub fn write(self, out: &mut Writer) {
        self.0.into_iter().for_each(|length| out.float(length));
        self.1.into_iter().for_each(|count| out.varint(count.into()));
    }

    /// Reads one, and gives its number of cells too.
    pub fn read(input: &mut Reader, out_of_range: FrameError) -> Result<(Self, usize), FrameError> {
        let lengths @ [.., cell] = [input.float()?, input.float()?, input.float()?];
        let counts @ [columns, rows] = [input.count(CELLS)?, input.count(CELLS)?];
        let cells = columns.saturating_mul(rows);
        if cell <= 0.0 || !(1..=CELLS).contains(&cells) {
            return Err(out_of_range);
        }
        Ok((Self(lengths, counts.map(|count| count as u32)), cells))
    }
}
