//! The grass from tick to tick.

use std::sync::atomic::AtomicU64;

use flockd_protocol::state::Lawn;

use super::state::World;
use crate::chance::Purpose;

impl World {
    /// The grass, if there is any.
    pub fn lawn(&self) -> Option<&Lawn> {
        self.lawn.as_ref()
    }

    /// A lawn with no cells yet, laid out as the scenario says.
    pub(super) fn bare_lawn(&self) -> Option<Lawn> {
        let world = &self.scenario.world;
        let (cell, shape) = self.scenario.grass.as_ref()?.layout([world.width, world.height]);
        let mut lawn = Lawn::default();
        lawn.cell = cell as f32;
        [lawn.columns, lawn.rows] = shape;
        Some(lawn)
    }

    /// Fits the lawn to the scenario. One whose cells have changed is sown afresh.
    pub(super) fn follow_grass(&mut self) {
        let regrow = self.model.regrow;
        let layout = |lawn: &Lawn| (lawn.cell, lawn.columns, lawn.rows);
        self.lawn = match (self.lawn.take(), self.bare_lawn()) {
            (Some(mut old), Some(new)) if layout(&old) == layout(&new) => {
                old.bare.iter_mut().for_each(|ticks| *ticks = regrow.min(*ticks));
                Some(old)
            }
            (_, new) => new.map(|lawn| self.sown(lawn)),
        };
    }

    fn sown(&self, mut lawn: Lawn) -> Lawn {
        let green = self.scenario.grass.as_ref().map_or(1.0, |grass| grass.start as f32);
        let [whether, how_long] = [0, 1].map(|nth| self.chance().draws(Purpose::Grass, nth));
        let wait = |cell| how_long.below(self.model.regrow as usize, cell) as u32 + 1;
        let cells = 0..lawn.columns * lawn.rows;
        lawn.bare = cells.map(|cell| if whether.uniform(cell) < green { 0 } else { wait(cell) }).collect();
        lawn
    }

    /// The grass's part of step 7. The cells that have `claims` were grazed in this tick.
    pub(crate) fn regrow(&mut self, claims: &mut [AtomicU64]) {
        let Some(lawn) = &mut self.lawn else { return };
        for (ticks, claim) in lawn.bare.iter_mut().zip(claims) {
            *ticks = if std::mem::take(claim.get_mut()) != 0 { self.model.regrow } else { *ticks };
        }
        lawn.bare.iter_mut().for_each(|ticks| *ticks = ticks.saturating_sub(1));
    }
}
