//! Which neighboring cells a wall parts: those with one between their centers.

use std::sync::Arc;

use crate::math::lattice::Lattice;
use crate::solid::{Capsule, CapsuleGrid, Point};

/// The steps to a cell's eight neighbors. The opposite of the nth is the nth from the end.
pub const AROUND: [[isize; 2]; 8] = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]];

#[derive(Default)]
pub struct Barriers {
    /// What it was made for.
    of: Option<(Arc<CapsuleGrid>, Lattice)>,
    /// Each cell that a wall parts from a neighbor, in order, with a bit for each of [`AROUND`] that it is parted from.
    cells: Vec<(u32, u8)>,
}

impl Barriers {
    /// Brings it up to date. A change of the world's size or edges makes new `walls`.
    pub fn follow(&mut self, walls: &Arc<CapsuleGrid>, lattice: Lattice) {
        if self.of.as_ref().is_some_and(|(known, cells)| Arc::ptr_eq(known, walls) && cells.matches(&lattice)) {
            return;
        }
        self.of = Some((walls.clone(), lattice));
        let mut parted = vec![0; if walls.is_empty() { 0 } else { lattice.cells() }];
        let laps: &[f64] = if lattice.space.wrap { &[-1.0, 0.0, 1.0] } else { &[0.0] };
        let [width, height] = lattice.space.size.map(f64::from);
        for (wall, [across, down]) in walls
            .all()
            .iter()
            .flat_map(|wall| laps.iter().flat_map(move |across| laps.iter().map(move |down| (wall, [across, down]))))
        {
            mark(
                &Capsule { start: wall.start + Point([across * width, down * height]), ..*wall },
                lattice,
                &mut parted,
            );
        }
        self.cells = (0..).zip(parted).filter(|(_, bits)| *bits != 0).collect();
    }

    /// Those of its cells that are in a row, each as its column and its bits.
    pub fn in_row(&self, row: usize, columns: usize) -> impl Iterator<Item = (usize, u8)> {
        let [first, end] = [row, row + 1].map(|row| self.cells.partition_point(|it| (it.0 as usize) < row * columns));
        self.cells[first..end].iter().map(move |&(cell, bits)| (cell as usize - row * columns, bits))
    }
}

/// Sets the bits of the cells that one segment parts.
fn mark(wall: &Capsule, lattice: Lattice, parted: &mut [u8]) {
    let (cell, [start, end]) = (f64::from(lattice.cell), [wall.start, wall.start + wall.direction * wall.length]);
    // The columns or rows whose centers can be within a cell of a stretch.
    let near = |axis: usize, one: f64, other: f64| {
        let [first, end] = [one.min(other) / cell - 2.0, one.max(other) / cell + 3.0].map(|step| step as usize);
        first..end.min(lattice.dimensions()[axis])
    };
    for row in near(1, start.0[1], end.0[1]) {
        let x_at = |y: f64, otherwise: f64| {
            let share = if start.0[1] == end.0[1] { otherwise } else { (y - start.0[1]) / (end.0[1] - start.0[1]) };
            start.0[0] + (end.0[0] - start.0[0]) * share.clamp(0.0, 1.0)
        };
        for column in near(0, x_at((row as f64 - 1.0) * cell, 0.0), x_at((row as f64 + 2.0) * cell, 1.0)) {
            let own = [column, row];
            let center = Point::of([0, 1].map(|axis| lattice.middle(axis, own[axis])));
            for (nth, step) in AROUND.into_iter().enumerate().skip(AROUND.len() / 2) {
                let [Some(column), Some(row)] = [0, 1].map(|axis| lattice.beside(axis, own[axis], step[axis])) else {
                    continue;
                };
                let other = [0, 1].map(|axis| {
                    let beside = [column, row][axis];
                    let has_wrapped = beside as isize != own[axis] as isize + step[axis];
                    let lap = if has_wrapped { step[axis] as f64 * f64::from(lattice.space.size[axis]) } else { 0.0 };
                    f64::from(lattice.middle(axis, beside)) + lap
                });
                if wall.crosses(&Capsule::line(center, Point(other) - center)) {
                    parted[own[1] * lattice.dimensions()[0] + own[0]] |= 1 << nth;
                    parted[row * lattice.dimensions()[0] + column] |= 1 << (AROUND.len() - 1 - nth);
                }
            }
        }
    }
}
