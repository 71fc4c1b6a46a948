//! One row of a field, after each cell has given a share to its eight neighbors, as in NetLogo's `diffuse`.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::barriers::{AROUND, Barriers};
use super::{Finish, cut, cut_one};
use crate::math::lattice::Lattice;

/// Cells in one step, whatever the CPU: sliding a vector needs a length that is known here.
const LANES: usize = 16;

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
pub(super) fn diffuse_row<S: Simd>(
    simd: S,
    (diffusion, Finish { factor, range }): (Diffusion, Finish),
    (lattice, barriers): (&Lattice, &Barriers),
    row: usize,
    rows: [Option<&[f32]>; 3],
    out: &mut [f32],
) {
    let len = out.len();
    let diffusion = Diffusion { kept: diffusion.kept * factor, given: diffusion.given * factor };
    let one = |column: usize, parted: u8| cut_one(diffusion.cell(lattice, rows, column, parted), range);
    match rows {
        [Some(above), Some(own), Some(below)] if len >= 2 * LANES => {
            // Of some cells: their values, the sums of the two above and below, and the sums of all three.
            let read = {
                #[inline(always)]
                |rows: [&[f32]; 3]| {
                    let at = {
                        #[inline(always)]
                        |nth: usize| f32x16::from_slice(simd, rows[nth])
                    };
                    let (own, ends) = (at(1), at(0) + at(2));
                    [own, ends, ends + own]
                }
            };
            let write = {
                #[inline(always)]
                |before: f32x16<S>, [own, ends, sums]: [f32x16<S>; 3], after: f32x16<S>, out: &mut [f32]| {
                    let around = before.slide::<{ LANES - 1 }>(sums) + sums.slide::<1>(after) + ends;
                    cut(own * diffusion.kept + around * diffusion.given, range).store_slice(out);
                }
            };
            let read_at = {
                #[inline(always)]
                |at: usize| read([&above[at..at + LANES], &own[at..at + LANES], &below[at..at + LANES]])
            };
            let mut here = read_at(0);
            let mut before = here[2];
            let [ups, owns, downs] = [above, own, below].map(|row| row[LANES..len].chunks_exact(LANES));
            for (((above, own), below), out) in ups.zip(owns).zip(downs).zip(out.chunks_exact_mut(LANES)) {
                let next = read([above, own, below]);
                write(before, here, next[2], out);
                (before, here) = (here[2], next);
            }
            let whole = len / LANES * LANES;
            write(before, here, before, &mut out[whole - LANES..whole]);
            write(read_at(len - 2 * LANES)[2], read_at(len - LANES), before, &mut out[len - LANES..]);
            for column in [0, len - 1] {
                out[column] = one(column, 0);
            }
        }
        _ => out.iter_mut().enumerate().for_each(|(column, it)| *it = one(column, 0)),
    }
    for (column, parted) in barriers.in_row(row, len) {
        out[column] = one(column, parted);
    }
}
