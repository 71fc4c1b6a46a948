//! The nearest green cell. A block first looks through a small window around each boid, all at once. Only a boid that sees
//! farther, and has found nothing there, goes on by itself.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::{Block, View};
use super::nearest::Nearest;
use crate::life::grazing::GrassView;
use crate::math::simd::{Floats, Ints, Mask, Vec2, WIDEST, first_lanes, lanes_of, load};
use crate::model::passes::Cone;

/// The cells along a side of a window.
const WINDOW: u32 = 7;

/// Grass counts only within `sight`.
#[inline(never)]
#[simd]
pub fn nearest_grass<S: Simd>(block: &Block<S>, wanted: Mask<S>, cone: Cone) -> Nearest<S> {
    let mut best = Nearest::none(block);
    let Some(grass) = &block.scene.grass else { return best };
    let (view, cell) = (block.view(cone), grass.lattice.cell);
    let (mut open, mut first_radius) = (wanted, 2.0 * cell);
    if grass.lattice.columns.min(grass.lattice.rows) >= WINDOW {
        (best.square, best.slot) = nearest_in_window(block, grass, wanted, &view);
        // Every center outside the window is farther than this, also where the world's edge cuts a cell short.
        let covered = cell * (WINDOW as f32 / 2.0 - if grass.lattice.has_whole_cells() { 0.01 } else { 1.01 });
        open &= best.square.simd_ge(covered * covered) & block.sight.simd_gt(covered);
        first_radius = 2.0 * covered;
    }
    for lane in lanes_of(open) {
        let (sight, point, view) = (block.sight[lane], block.p.lane(lane), view.of_lane(lane));
        let mut radius = sight.min(first_radius).min(best.square[lane].sqrt());
        (best.square[lane], best.slot[lane]) = loop {
            let found: (f32, u32) = nearest_green_cell(block, grass, point, radius, &view);
            if found.0.sqrt() <= radius || radius >= sight {
                break found;
            }
            radius = found.0.sqrt().min(2.0 * radius).min(sight);
        };
    }
    let is_found = wanted & best.square.simd_lt(block.sight * block.sight);
    Nearest { square: is_found.select(best.square, block.floats(f32::INFINITY)), id: best.slot, ..best }
}

/// The columns or rows of each boid's window, in rising order: the first `wrapped` of the world, and the rest from `first` on.
struct WindowSide<S: Simd> {
    first: Ints<S>,
    wrapped: Ints<S>,
}

impl<S: Simd> WindowSide<S> {
    #[inline(always)]
    fn around(steps: Ints<S>, count: u32, wraps: bool) -> Self {
        let first = steps.bitcast::<S::i32s>() - (WINDOW / 2) as i32;
        let last_start = (count - WINDOW) as i32;
        let first =
            if wraps { first.simd_lt(0).select(first + count as i32, first) } else { first.max(0).min(last_start) };
        Self { first: first.bitcast(), wrapped: (first - last_start).max(0).bitcast() }
    }

    #[inline(always)]
    fn step(&self, nth: u32) -> Ints<S> {
        self.wrapped.simd_gt(nth).select(Ints::<S>::splat(self.first.token(), nth), self.first + nth - self.wrapped)
    }
}

/// The squared distance and the number of the nearest green cell in view, of those in each boid's window. Of several at one
/// distance, the lowest counts.
#[inline(always)]
fn nearest_in_window<S: Simd>(
    block: &Block<S>,
    grass: &GrassView,
    wanted: Mask<S>,
    view: &View<S>,
) -> (Floats<S>, Ints<S>) {
    const SIDE: usize = WINDOW as usize;
    let (simd, width, [column, row]) = (block.simd, grass.lattice.columns, grass.lattice.steps_at(block.p));
    let columns = WindowSide::<S>::around(column, width, grass.lattice.space.wrap);
    let rows = WindowSide::<S>::around(row, grass.lattice.rows, grass.lattice.space.wrap);
    let (mut steps, mut starts, mut offsets) = ([column; SIDE], [row; SIDE], [block.p; SIDE]);
    for nth in 0..SIDE {
        let [column, row] = [columns.step(nth as u32), rows.step(nth as u32)];
        let centers = Vec2::<S> { x: grass.lattice.middles::<S>(0, column), y: grass.lattice.middles::<S>(1, row) };
        (steps[nth], starts[nth], offsets[nth]) = (column, row * width, grass.lattice.space.fold(centers - block.p));
    }
    let mut green = [[0_u32; WIDEST]; SIDE];
    for lane in lanes_of(wanted) {
        let (first, wrapped) = (columns.first[lane] as usize, columns.wrapped[lane]);
        for (green, start) in green.iter_mut().zip(&starts) {
            let (start, green) = (start[lane] as usize, &mut green[lane % WIDEST]);
            *green = grass.green_bits(start + first, block.fed) << wrapped;
            if wrapped > 0 {
                *green |= grass.green_bits(start, block.fed) & ((1 << wrapped) - 1);
            }
        }
    }
    let (mut least, mut best) = (block.floats(f32::INFINITY), column);
    for row in 0..SIDE {
        let green = load::<S, Ints<S>>(simd, &green[row], 0);
        for column in 0..SIDE {
            let d = Vec2::<S> { x: offsets[column].x, y: offsets[row].y };
            let is_green = (green << (31 - column as u32)).bitcast::<S::i32s>().simd_lt(0);
            let is_nearer = is_green & view.contains(d, d.square()) & d.square().simd_lt(least);
            (least, best) = (is_nearer.select(d.square(), least), is_nearer.select(starts[row] + steps[column], best));
        }
    }
    (least, best)
}

/// The same for one boid, of the cells within `radius` of it and some beyond. Here each lane is a cell.
#[inline(always)]
fn nearest_green_cell<S: Simd>(
    block: &Block<S>,
    grass: &GrassView,
    point: [f32; 2],
    radius: f32,
    view: &View<S>,
) -> (f32, u32) {
    let (simd, width) = (block.simd, grass.lattice.columns as usize);
    let (columns, rows) = (grass.lattice.stretches(0, point[0], radius), grass.lattice.stretches(1, point[1], radius));
    let (mut least, mut best) = (block.floats(f32::INFINITY), Ints::<S>::splat(simd, 0));
    for columns in columns {
        for first in columns.clone().step_by(Floats::<S>::LEN) {
            let steps = Ints::<S>::from_fn(simd, |lane| lane as u32) + first as u32;
            let x = grass
                .lattice
                .space
                .fold(Vec2::<S> { x: grass.lattice.middles::<S>(0, steps) - point[0], y: block.floats(0.0) })
                .x;
            let inside = first_lanes(simd, columns.end - first);
            for rows in &rows {
                for row in rows.clone() {
                    let d = Vec2::<S> {
                        x,
                        y: block.floats(grass.lattice.space.offset(point, [point[0], grass.lattice.middle(1, row)])[1]),
                    };
                    let (square, cells): (Floats<S>, _) = (d.square(), steps + (row * width) as u32);
                    let is_nearer = square.simd_lt(least) | (square.simd_eq(least) & cells.simd_lt(best));
                    let green = Mask::<S>::from_bitmask(simd, grass.green_bits(row * width + first, block.fed).into());
                    let counts = inside & green & view.contains(d, square);
                    (least, best) =
                        ((counts & is_nearer).select(square, least), (counts & is_nearer).select(cells, best));
                }
            }
        }
    }
    let square = least.reduce_min();
    (square, least.simd_eq(square).select(best, Ints::<S>::splat(simd, u32::MAX)).reduce_min())
}
