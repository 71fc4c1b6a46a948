//! Things sorted by cell, so that those near an area are a few slices.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::columns::Columns;
use crate::grid::{Area, Grid};
use crate::lanes::{Floats, Ints, WIDEST, load, store};
use crate::space::Space;

/// Things in one job of a parallel sort. Fewer than this are sorted on the calling thread.
const CHUNK: usize = 4_096;

#[derive(Default)]
pub struct Index {
    /// In cell order, with slack for a last vector after `len`.
    pub things: Columns,
    pub len: usize,
    pub grid: Grid,
    /// Where each cell starts in `things`, and then `len`.
    starts: Vec<u32>,
    /// The cell of each thing in the source.
    cells: Vec<u32>,
    /// The lowest and highest cell in each chunk of the source.
    extents: Vec<[u32; 2]>,
    /// Where each sorted thing is in the source.
    order: Vec<u32>,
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
        self.cells.resize(self.len, 0);
        self.order.resize(self.len, 0);
        self.extents.resize(self.len.div_ceil(CHUNK), [0; 2]);
        self.things.resize(self.len + WIDEST);
    }

    /// Sorts what it was fitted to by cell, keeping the order within a cell. The column `level` is left out
    /// unless it `has_levels`.
    pub fn sort(&mut self, source: &Columns, has_levels: bool, level: Level) {
        let grid = &self.grid;
        (self.cells.par_chunks_mut(CHUNK), &mut self.extents, source.x.par_chunks(CHUNK), source.y.par_chunks(CHUNK))
            .into_par_iter()
            .for_each(|(cells, extent, x, y)| *extent = dispatch!(level, simd => locate(simd, grid, x, y, cells)));
        let bands = rayon::current_num_threads().min(self.extents.len());
        let sorter = Sorter { cells: &self.cells, extents: &self.extents };
        sorter.sort(0, &mut self.starts[1..], 0, &mut self.order, bands);

        let Columns { id, x, y, vx, vy, level: levels } = &mut self.things;
        let [x, y, vx, vy, levels] = [x, y, vx, vy, levels].map(|column| column.par_chunks_mut(CHUNK));
        (self.order.par_chunks(CHUNK), id.par_chunks_mut(CHUNK), x, y, vx, vy, levels).into_par_iter().for_each(
            |(order, id, x, y, vx, vy, levels)| {
                // All columns at once, so that their cache misses overlap.
                for (((((&at, id), x), y), vx), vy) in order.iter().zip(id).zip(x).zip(y).zip(vx).zip(vy) {
                    let at = at as usize;
                    (*id, *x, *y, *vx, *vy) = (source.id[at], source.x[at], source.y[at], source.vx[at], source.vy[at]);
                }
                if has_levels {
                    levels.iter_mut().zip(order).for_each(|(level, &at)| *level = source.level[at as usize]);
                }
            },
        );
    }

    /// The slots of the row that holds `slot`.
    #[inline(always)]
    pub fn row_of(&self, slot: usize) -> Range<usize> {
        let columns = self.grid.shape[0];
        let first = self.cells[self.order[slot] as usize] as usize / columns * columns;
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

/// Finds each thing's cell, as [`Grid`] does for a search. Gives the lowest and the highest.
#[simd]
fn locate<S: Simd>(simd: S, grid: &Grid, x: &[f32], y: &[f32], cells: &mut [u32]) -> [u32; 2] {
    let lanes = Floats::<S>::LEN;
    for at in (0..cells.len()).step_by(lanes) {
        let mut cell = Ints::<S>::splat(simd, 0);
        for (axis, column) in [(1, y), (0, x)] {
            let place: Floats<S> = if at + lanes <= column.len() {
                load(simd, column, at)
            } else {
                Floats::<S>::from_fn(simd, |lane| column[(at + lane).min(column.len() - 1)])
            };
            let step = ((place - grid.area[0][axis]) * grid.scale[axis]).max(0.0).min((grid.shape[axis] - 1) as f32);
            cell = cell * grid.shape[axis] as u32 + step.to_int::<S::i32s>().bitcast::<Ints<S>>();
        }
        store(cell, cells, at);
    }
    let (mut low, mut high) = (u32::MAX, 0);
    for &cell in &*cells {
        (low, high) = (low.min(cell), high.max(cell));
    }
    [low, high]
}

/// A stable counting sort, split into bands of cells. The source is nearly sorted from the last tick, so each band
/// reads little but its own chunks.
struct Sorter<'a> {
    cells: &'a [u32],
    extents: &'a [[u32; 2]],
}

impl Sorter<'_> {
    /// Sorts the things in the cells from `first` on, one for each of `ends`, into `order`, which begins at slot
    /// `base`. Leaves in `ends` where each cell ends.
    fn sort(&self, first: u32, ends: &mut [u32], base: u32, order: &mut [u32], bands: usize) {
        if bands > 1 && ends.len() >= bands {
            let (low, high) = ends.split_at_mut(ends.len() * (bands / 2) / bands);
            let middle = first + low.len() as u32;
            let count = self.count(first..middle);
            let (before, after) = order.split_at_mut(count);
            rayon::join(
                || self.sort(first, low, base, before, bands / 2),
                || self.sort(middle, high, base + count as u32, after, bands - bands / 2),
            );
            return;
        }
        let band = first..first + ends.len() as u32;
        ends.fill(0);
        for (_, cells) in self.chunks(&band) {
            for cell in cells {
                if let Some(count) = ends.get_mut(cell.wrapping_sub(first) as usize) {
                    *count += 1;
                }
            }
        }
        let mut next = base;
        for start in &mut *ends {
            next += std::mem::replace(start, next);
        }
        for (offset, cells) in self.chunks(&band) {
            for (cell, at) in cells.iter().zip(offset..) {
                if let Some(slot) = ends.get_mut(cell.wrapping_sub(first) as usize) {
                    order[(*slot - base) as usize] = at;
                    *slot += 1;
                }
            }
        }
    }

    /// The chunks that may have a thing in `band`, each with its place in the source.
    fn chunks(&self, band: &Range<u32>) -> impl Iterator<Item = (u32, &[u32])> {
        let all = (0..).step_by(CHUNK).zip(self.cells.chunks(CHUNK)).zip(self.extents);
        all.filter(|(_, [low, high])| *low < band.end && *high >= band.start).map(|(chunk, _)| chunk)
    }

    fn count(&self, band: Range<u32>) -> usize {
        let inside = |(offset, cells): (u32, &[u32])| match self.extents[offset as usize / CHUNK] {
            [low, high] if band.contains(&low) && band.contains(&high) => cells.len(),
            _ => cells.iter().filter(|cell| band.contains(cell)).count(),
        };
        self.chunks(&band).map(inside).sum()
    }
}
