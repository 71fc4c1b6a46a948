//! Things sorted by cell, so that those near an area are a few slices.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use crate::columns::Columns;
use crate::grid::{Area, Grid};
use crate::lanes::WIDEST;
use crate::sort::{Sorter, Source};
use crate::space::Space;

#[derive(Default)]
pub struct Index {
    /// In cell order, with slack for a last vector after `len`.
    pub things: Columns,
    pub len: usize,
    pub grid: Grid,
    /// Where each cell starts in `things`, and then `len`.
    starts: Vec<u32>,
    sorter: Sorter,
}

/// Candidates that lie side by side in an index.
pub struct Span {
    pub slots: Range<usize>,
    /// Whether offsets to them may cross an edge of the world.
    pub folded: bool,
}

impl Index {
    /// Lays the grid over `source`, on the calling thread. `radius` is the usual one of searches.
    pub fn fit(&mut self, source: &Columns, radius: f32, space: Space, level: Level) {
        self.len = source.len();
        let bounds = dispatch!(level, simd => bounds(simd, source));
        self.grid = Grid::new(without_strays(bounds, source), bounds, self.len, radius, space);
        // The number of cells drifts with the area. Reserving the most there can be keeps ticks from allocating.
        self.starts.reserve_exact((2 * self.len + 4).saturating_sub(self.starts.len()));
        self.starts.resize(self.grid.cells() + 1, 0);
        self.things.resize(self.len + WIDEST);
    }

    /// Sorts what it was fitted to by cell, keeping the order within a cell. The column `level` is left out
    /// unless it `has_levels`.
    pub fn sort(&mut self, source: &Columns, has_levels: bool, level: Level) {
        let (source, sorted) = (Source { things: source, has_levels }, self.things.rows(self.len));
        self.sorter.sort(source, &self.grid, sorted, &mut self.starts[1..], level);
    }

    /// The slots of the row that holds `slot`.
    #[inline(always)]
    pub fn row_of(&self, slot: usize) -> Range<usize> {
        let columns = self.grid.shape[0];
        let first = self.grid.cell(1, self.things.y[slot]) * columns;
        self.starts[first] as usize..self.starts[first + columns] as usize
    }

    /// Visits every thing within `radius` of `area`, and some beyond, each once and in rising order of slot.
    ///
    /// So a sum over true neighbors has one order, whatever the area, and one result on every vector width.
    #[inline(always)]
    pub fn near(&self, area: &Area, radius: f32, mut visit: impl FnMut(Span)) {
        let columns = self.grid.near(0, area, radius);
        for (rows, across_y) in self.grid.near(1, area, radius) {
            for row in rows {
                let starts = &self.starts[row * self.grid.shape[0]..];
                for (columns, across_x) in &columns {
                    let slots = starts[columns.start] as usize..starts[columns.end] as usize;
                    if !slots.is_empty() {
                        visit(Span { slots, folded: across_y || *across_x });
                    }
                }
            }
        }
    }

    /// Things to a square unit, where there are any.
    #[inline(always)]
    pub fn density(&self) -> f32 {
        self.len as f32 / self.grid.cells() as f32 * self.grid.scale[0] * self.grid.scale[1]
    }
}

#[simd]
fn bounds<S: Simd>(_: S, things: &Columns) -> Area {
    let mut area = [[0.0; 2]; 2];
    for (axis, column) in [&things.x, &things.y].into_iter().enumerate().filter(|(_, column)| !column.is_empty()) {
        // No coordinate is negative, so their bits sort as they do, and whole numbers vectorize.
        let (mut low, mut high) = (u32::MAX, 0);
        for x in column {
            (low, high) = (low.min(x.to_bits()), high.max(x.to_bits()));
        }
        (area[0][axis], area[1][axis]) = (f32::from_bits(low), f32::from_bits(high));
    }
    area
}

/// `bounds`, cut back to a wide berth around the bulk of the things. In a huge world, one stray would otherwise
/// stretch the cells until a whole flock lay in one.
fn without_strays(mut bounds: Area, things: &Columns) -> Area {
    const SAMPLE: usize = 64;
    for (axis, column) in [&things.x, &things.y].into_iter().enumerate().filter(|_| things.len() >= 8 * SAMPLE) {
        let mut sample: [f32; SAMPLE] = std::array::from_fn(|nth| column[nth * (column.len() / SAMPLE)]);
        sample.sort_unstable_by_key(|x| x.to_bits());
        let (low, high) = (sample[SAMPLE / 8], sample[SAMPLE * 7 / 8]);
        let berth = 3.0 * (high - low);
        (bounds[0][axis], bounds[1][axis]) = (bounds[0][axis].max(low - berth), bounds[1][axis].min(high + berth));
    }
    bounds
}
