//! The grass from tick to tick.

use std::sync::atomic::AtomicU64;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use flockd_protocol::state::GrassCells;

use crate::math::random::Purpose;
use crate::math::simd::{Ints, load};
use crate::world::World;
use crate::world::scratch::Scratch;

impl World {
    /// The grass, if there is any.
    pub fn grass(&self) -> Option<&GrassCells> {
        self.grass.as_ref()
    }

    /// Grass with no cells yet, laid out as the scenario says.
    pub(crate) fn empty_grass(&self) -> Option<GrassCells> {
        let world = &self.scenario.world;
        let (cell, [columns, rows]) = self.scenario.grass.as_ref()?.layout([world.width, world.height]);
        Some(GrassCells { cell: cell as f32, columns, rows, bare: Vec::new() })
    }

    /// Fits the grass to the scenario. If its cells have changed, it starts afresh.
    pub(crate) fn follow_grass(&mut self) {
        let regrow = self.model.regrow;
        let layout = |grass: &GrassCells| (grass.cell, grass.columns, grass.rows);
        self.grass = match (self.grass.take(), self.empty_grass()) {
            (Some(mut old), Some(new)) if layout(&old) == layout(&new) => {
                old.bare.iter_mut().for_each(|ticks| *ticks = regrow.min(*ticks));
                Some(old)
            }
            (_, new) => new.map(|grass| self.new_grass_cells(grass)),
        };
    }

    fn new_grass_cells(&self, mut grass: GrassCells) -> GrassCells {
        let green = self.scenario.grass.as_ref().map_or(1.0, |grass| grass.start as f32);
        let [whether, how_long] = [0, 1].map(|nth| self.rng().draws(Purpose::Grass, nth));
        let wait = |cell| how_long.below(self.model.regrow as usize, cell) as u32 + 1;
        let cells = 0..grass.columns * grass.rows;
        grass.bare = cells.map(|cell| if whether.uniform(cell) < green { 0 } else { wait(cell) }).collect();
        grass
    }

    /// The grass's part of step 7. The cells that were claimed were grazed in this tick.
    pub(crate) fn regrow(&mut self, Scratch { claims, green, ungrazed, .. }: &mut Scratch) {
        let Some(grass) = &mut self.grass else { return };
        for (word, (green, ungrazed)) in green.iter().zip(ungrazed).enumerate() {
            let mut bits = *green ^ *ungrazed.get_mut();
            while bits != 0 {
                let cell = 64 * word + bits.trailing_zeros() as usize;
                (grass.bare[cell], *claims[cell].get_mut()) = (self.model.regrow, 0);
                bits &= bits - 1;
            }
        }
        dispatch!(self.vectors.0, simd => count_down(simd, &mut grass.bare));
    }
}

impl Scratch {
    /// Notes which cells are green. None of them has a claim yet.
    pub(crate) fn note_grass(&mut self, grass: Option<&GrassCells>, vectors: Level) {
        let Some(grass) = grass else { return };
        self.green.resize(grass.bare.len() / 64 + 2, 0);
        dispatch!(vectors, simd => mark_green(simd, &grass.bare, &mut self.green));
        self.ungrazed.clear();
        self.ungrazed.extend(self.green.iter().map(|&bits| AtomicU64::new(bits)));
    }
}

#[simd]
fn mark_green<S: Simd>(simd: S, bare: &[u32], green: &mut [u64]) {
    let (whole, rest) = bare.as_chunks::<64>();
    for (cells, bits) in whole.iter().zip(&mut *green) {
        *bits = 0;
        for at in (0..64).step_by(Ints::<S>::LEN) {
            *bits |= load::<S, Ints<S>>(simd, cells, at).simd_eq(0).to_bitmask() << at;
        }
    }
    green[whole.len()] = rest.iter().rev().fold(0, |bits, &ticks| bits << 1 | u64::from(ticks == 0));
}

#[simd]
fn count_down<S: Simd>(_: S, ticks: &mut [u32]) {
    ticks.iter_mut().for_each(|ticks| *ticks = ticks.saturating_sub(1));
}
