//! The cells of grass: where they are, and which are green.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;
use flockd_protocol::state::GrassCells;

use crate::math::simd::{Floats, Ints, Vec2};
use crate::math::space::Space;

/// The grass during a tick.
#[derive(Clone, Copy)]
pub struct GrassView<'a> {
    pub grass: &'a GrassCells,
    /// For each cell, the highest rank among those that want to graze it in this tick, or 0. Empty if none grazes.
    pub claims: &'a [AtomicU64],
    /// A bit for each cell that was green when the tick began, and a spare word.
    pub green: &'a [u64],
    /// The same without the cells that have a claim.
    pub ungrazed: &'a [AtomicU64],
    pub space: Space,
}

impl GrassView<'_> {
    fn dimensions(&self) -> [usize; 2] {
        [self.grass.columns as usize, self.grass.rows as usize]
    }

    /// The column or row of a coordinate.
    fn step(&self, axis: usize, at: f32) -> usize {
        ((at / self.grass.cell) as u32 as usize).min(self.dimensions()[axis] - 1)
    }

    /// The middle of as much of a column or row as is in the world.
    #[inline(always)]
    pub fn middle(&self, axis: usize, step: usize) -> f32 {
        let start = step as f32 * self.grass.cell;
        (start + (start + self.grass.cell).min(self.space.size[axis])) / 2.0
    }

    /// The column and the row of the point in each lane.
    #[inline(always)]
    pub fn steps_at<S: Simd>(&self, p: Vec2<S>) -> [Ints<S>; 2] {
        let GrassCells { cell, columns, rows, .. } = *self.grass;
        let column = (p.x / cell).min((columns - 1) as f32).to_int::<S::i32s>().bitcast();
        [column, (p.y / cell).min((rows - 1) as f32).to_int::<S::i32s>().bitcast()]
    }

    /// The cell under the point in each lane.
    #[inline(always)]
    pub fn cells_at<S: Simd>(&self, p: Vec2<S>) -> Ints<S> {
        let [column, row] = self.steps_at(p);
        row * self.grass.columns + column
    }

    /// Whether the world's edges cut no cell short.
    #[inline(always)]
    pub fn has_whole_cells(&self) -> bool {
        self.dimensions().map(|count| count as f32 * self.grass.cell) == self.space.size
    }

    /// [`GrassView::middle`], in each lane.
    #[inline(always)]
    pub fn middles<S: Simd>(&self, axis: usize, steps: Ints<S>) -> Floats<S> {
        let start = steps.bitcast::<S::i32s>().to_float::<Floats<S>>() * self.grass.cell;
        (start + (start + self.grass.cell).min(self.space.size[axis])) / 2.0
    }

    /// [`GrassView::is_green`], as a bit for each of the 32 cells from `first` on.
    #[inline(always)]
    pub fn green_bits(&self, first: usize, fed: bool) -> u32 {
        let word = first / 64;
        let [low, high] = match fed {
            true => [self.ungrazed[word].load(Relaxed), self.ungrazed[word + 1].load(Relaxed)],
            false => [self.green[word], self.green[word + 1]],
        };
        ((u128::from(high) << 64 | u128::from(low)) >> (first % 64)) as u32
    }

    /// Enters a boid of this `rank` in the draw for a cell.
    pub fn claim(&self, cell: usize, rank: u64) {
        self.claims[cell].fetch_max(rank, Relaxed);
        self.ungrazed[cell / 64].fetch_and(!(1 << (cell % 64)), Relaxed);
    }

    /// The center of the cell in each lane.
    #[inline(always)]
    pub fn centers<S: Simd>(&self, cells: Ints<S>) -> Vec2<S> {
        // With a million cells at most, the half keeps a rounded quotient in its row.
        let rows = (cells.bitcast::<S::i32s>().to_float::<Floats<S>>() + 0.5) / self.grass.columns as f32;
        let rows = rows.to_int::<S::i32s>().bitcast::<Ints<S>>();
        Vec2 { x: self.middles::<S>(0, cells - rows * self.grass.columns), y: self.middles::<S>(1, rows) }
    }

    /// Whether a cell is green, before this tick's grazing or once all have `fed`.
    pub fn is_green(&self, cell: usize, fed: bool) -> bool {
        (if fed { self.ungrazed[cell / 64].load(Relaxed) } else { self.green[cell / 64] }) >> (cell % 64) & 1 == 1
    }

    /// The id of the boid that grazes a cell in this tick.
    pub fn grazer(&self, cell: usize) -> Option<u32> {
        let is_claimed = (self.green[cell / 64] ^ self.ungrazed[cell / 64].load(Relaxed)) >> (cell % 64) & 1 == 1;
        is_claimed.then(|| self.claims[cell].load(Relaxed) as u32)
    }

    /// Visits the offset to each green cell whose center is within `radius` of a point, and to some beyond.
    pub fn near(&self, point: [f32; 2], radius: f32, fed: bool, mut visit: impl FnMut([f32; 2])) {
        let [columns, rows] = [0, 1].map(|axis| self.stretches(axis, point[axis], radius));
        for row in rows.into_iter().flatten() {
            for column in columns.clone().into_iter().flatten() {
                if self.is_green(row * self.dimensions()[0] + column, fed) {
                    visit(self.space.offset(point, [self.middle(0, column), self.middle(1, row)]));
                }
            }
        }
    }

    /// The columns or rows within `radius` of a coordinate, each once.
    #[inline(always)]
    pub fn stretches(&self, axis: usize, at: f32, radius: f32) -> [Range<usize>; 2] {
        let side = self.space.size[axis];
        let reach = radius + side * 1e-6;
        let between = |low: f32, high: f32| self.step(axis, low)..self.step(axis, high) + 1;
        let direct = between(at - reach, at + reach);
        let across = match (self.space.wrap && at - reach < 0.0, self.space.wrap && at + reach >= side) {
            (true, false) => self.step(axis, at - reach + side).max(direct.end)..self.dimensions()[axis],
            (false, true) => 0..between(0.0, at + reach - side).end.min(direct.start),
            (true, true) | (false, false) => 0..0,
        };
        [direct, across]
    }
}
