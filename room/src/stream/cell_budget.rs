//! How many cells of fields one viewer's link can take in a frame.

use flockd_protocol::message::WINDOW;

use super::Selection;
use super::sample_size::{is_lagging, keeps_up};

/// Cells in a frame: the fewest, the first, and the most.
const FEWEST: usize = 512;
pub const FIRST: usize = 1 << 16;
const MOST: usize = 1 << 19;

#[derive(Clone, Copy)]
pub struct CellBudget {
    cells: usize,
    /// The frame after which it may change again. It is 0 until the viewer first falls behind.
    settled: u64,
}

impl Default for CellBudget {
    fn default() -> Self {
        Self { cells: FIRST, settled: 0 }
    }
}

impl CellBudget {
    /// A `paused` world sends no frames by which it could grow, so a viewer who has never fallen behind gets the most.
    pub fn cells(self, paused: bool) -> usize {
        if paused && self.settled == 0 { MOST } else { self.cells }
    }

    /// Drops to half of what is `held` when the viewer is almost a window `behind`, and then waits until the frames that
    /// were on their way have been `acked`. It grows while the viewer keeps up and could show more: slowly, once it has dropped.
    pub fn adapt(&mut self, sent: u64, acked: u64, behind: u64, held: &Selection) {
        if acked < self.settled || held.field_cells() == 0 {
            return;
        }
        if is_lagging(behind) {
            self.cells = (self.cells.min(held.field_cells()) / 2).max(FEWEST);
            self.settled = sent + if sent > acked { WINDOW } else { 1 };
        } else if keeps_up(behind) && held.is_coarse {
            self.cells = (self.cells + self.cells / if self.settled == 0 { 20 } else { 200 }).min(MOST);
        }
    }
}
