//! One row of a field, after each cell has given a share to its eight neighbors, as in NetLogo's `diffuse`.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::barriers::{AROUND, Barriers};
use crate::math::lattice::Lattice;
use crate::math::simd::Floats;

#[derive(Clone, Copy)]
pub struct Diffusion {
    /// What a cell keeps of its value, and what it gives to one neighbor.
    kept: f32,
    given: f32,
}

impl Diffusion {
    /// None for a `share` that moves nothing.
    pub fn of(share: f64) -> Option<Self> {
        // The parts add up to exactly 1, so no field grows or shrinks by their rounding.
        let kept = 1.0 - (share as f32).min(1.0);
        (share > 0.0 && kept < 1.0).then_some(Self { kept, given: (1.0 - kept) / 8.0 })
    }

    /// One cell, from the row above, its own and the one below. `parted` has a bit for each neighbor behind a wall.
    #[inline(always)]
    fn cell(self, lattice: &Lattice, rows: [Option<&[f32]>; 3], column: usize, parted: u8) -> f32 {
        let own = rows[1].map_or(0.0, |row| row[column]);
        let mut around = [own; 8];
        for (nth, (value, [across, down])) in around.iter_mut().zip(AROUND).enumerate() {
            if let (Some(row), Some(column), 0) =
                (rows[(down + 1) as usize], lattice.beside(0, column, across), parted >> nth & 1)
            {
                *value = row[column];
            }
        }
        let [a, b, c, d, e, f, g, h] = around;
        own * self.kept + (((a + f) + d) + ((c + h) + e) + (b + g)) * self.given
    }
}

/// Writes the new values of a `row`, from those of the one above, its own and the one below. Beyond an edge that bounces
/// there is none.
#[inline(never)]
#[simd]
pub fn diffuse_row<S: Simd>(
    simd: S,
    diffusion: Diffusion,
    (lattice, barriers): (&Lattice, &Barriers),
    row: usize,
    rows: [Option<&[f32]>; 3],
    out: &mut [f32],
) {
    let (lanes, len) = (Floats::<S>::LEN, out.len());
    match rows {
        [Some(above), Some(own), Some(below)] if len >= lanes + 2 => {
            let (above, own, below) = (&above[..len], &own[..len], &below[..len]);
            let write = {
                #[inline(always)]
                |[above, own, below]: [&[f32]; 3], out: &mut [f32]| {
                    let at = {
                        #[inline(always)]
                        |row: &[f32], first: usize| Floats::<S>::from_slice(simd, &row[first..first + lanes])
                    };
                    let left = (at(above, 0) + at(below, 0)) + at(own, 0);
                    let right = (at(above, 2) + at(below, 2)) + at(own, 2);
                    let around = left + right + (at(above, 1) + at(below, 1));
                    (at(own, 1) * diffusion.kept + around * diffusion.given).store_slice(out);
                }
            };
            let mut first = 0;
            while first + lanes + 2 <= len {
                let some = first..first + lanes + 2;
                write([&above[some.clone()], &own[some.clone()], &below[some]], &mut out[first + 1..first + 1 + lanes]);
                first += lanes;
            }
            let last = len - lanes - 2;
            write([&above[last..], &own[last..], &below[last..]], &mut out[last + 1..len - 1]);
            for column in [0, len - 1] {
                out[column] = diffusion.cell(lattice, rows, column, 0);
            }
        }
        _ => out.iter_mut().enumerate().for_each(|(column, it)| *it = diffusion.cell(lattice, rows, column, 0)),
    }
    for (column, parted) in barriers.in_row(row, len) {
        out[column] = diffusion.cell(lattice, rows, column, parted);
    }
}
