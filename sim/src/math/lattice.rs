//! Square cells that cover the world, as grass and fields have them.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::simd::{Floats, Ints, Vec2};
use super::space::Space;

/// Cells from (0, 0) on, numbered row by row. The world's edges may cut off those of the last column and row.
#[derive(Clone, Copy)]
pub struct Lattice {
    /// The side of a cell.
    pub cell: f32,
    pub columns: u32,
    pub rows: u32,
    pub space: Space,
}

impl Lattice {
    /// One with cells of this side.
    pub fn covering(space: Space, cell: f32) -> Self {
        let [columns, rows] = space.size.map(|side| ((side / cell).ceil() as u32).max(1));
        Self { cell, columns, rows, space }
    }

    pub fn dimensions(&self) -> [usize; 2] {
        [self.columns as usize, self.rows as usize]
    }

    pub fn cells(&self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// Whether the two have the same cells.
    pub fn matches(&self, other: &Self) -> bool {
        (self.cell, self.columns, self.rows) == (other.cell, other.columns, other.rows)
    }

    /// The column or row of a coordinate.
    pub fn step(&self, axis: usize, at: f32) -> usize {
        ((at / self.cell) as u32 as usize).min(self.dimensions()[axis] - 1)
    }

    /// The middle of as much of a column or row as is in the world.
    #[inline(always)]
    pub fn middle(&self, axis: usize, step: usize) -> f32 {
        let start = step as f32 * self.cell;
        (start + (start + self.cell).min(self.space.size[axis])) / 2.0
    }

    /// [`Lattice::middle`], in each lane.
    #[inline(always)]
    pub fn middles<S: Simd>(&self, axis: usize, steps: Ints<S>) -> Floats<S> {
        let start = steps.bitcast::<S::i32s>().to_float::<Floats<S>>() * self.cell;
        (start + (start + self.cell).min(self.space.size[axis])) / 2.0
    }

    /// The column and the row of the point in each lane, which is in the world.
    #[inline(always)]
    pub fn steps_at<S: Simd>(&self, p: Vec2<S>) -> [Ints<S>; 2] {
        let column = (p.x / self.cell).min((self.columns - 1) as f32).to_int::<S::i32s>().bitcast();
        [column, (p.y / self.cell).min((self.rows - 1) as f32).to_int::<S::i32s>().bitcast()]
    }

    /// The cell under the point in each lane.
    #[inline(always)]
    pub fn cells_at<S: Simd>(&self, p: Vec2<S>) -> Ints<S> {
        let [column, row] = self.steps_at(p);
        row * self.columns + column
    }

    /// Whether the world's edges cut no cell short.
    #[inline(always)]
    pub fn has_whole_cells(&self) -> bool {
        self.dimensions().map(|count| count as f32 * self.cell) == self.space.size
    }

    /// The column or row that is `by` from another: across an edge that wraps, and else none.
    #[inline(always)]
    pub fn beside(&self, axis: usize, step: usize, by: isize) -> Option<usize> {
        let count = self.dimensions()[axis];
        let across = self.space.wrap.then_some(if by < 0 { count - 1 } else { 0 });
        step.checked_add_signed(by).filter(|&step| step < count).or(across)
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

    /// Visits each cell whose center is within `radius` of a point, and some beyond, with the offset to that center.
    #[inline(always)]
    pub fn near(&self, point: [f32; 2], radius: f32, mut visit: impl FnMut(usize, [f32; 2])) {
        let [columns, rows] = [0, 1].map(|axis| self.stretches(axis, point[axis], radius));
        for row in rows.into_iter().flatten() {
            for column in columns.clone().into_iter().flatten() {
                let center = [self.middle(0, column), self.middle(1, row)];
                visit(row * self.dimensions()[0] + column, self.space.offset(point, center));
            }
        }
    }
}
