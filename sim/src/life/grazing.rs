//! Which cells of grass are green, and who grazes them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::prelude::*;

use crate::math::lattice::Lattice;
use crate::math::simd::{Floats, Ints, Vec2};

/// The grass during a tick.
#[derive(Clone, Copy)]
pub struct GrassView<'a> {
    pub lattice: Lattice,
    /// For each cell, the highest rank among those that want to graze it in this tick, or 0. Empty if none grazes.
    pub claims: &'a [AtomicU64],
    /// A bit for each cell that was green when the tick began, and a spare word.
    pub green: &'a [u64],
    /// The same without the cells that have a claim.
    pub ungrazed: &'a [AtomicU64],
}

impl GrassView<'_> {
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
        let rows = (cells.bitcast::<S::i32s>().to_float::<Floats<S>>() + 0.5) / self.lattice.columns as f32;
        let rows = rows.to_int::<S::i32s>().bitcast::<Ints<S>>();
        Vec2 {
            x: self.lattice.middles::<S>(0, cells - rows * self.lattice.columns),
            y: self.lattice.middles::<S>(1, rows),
        }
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
}
