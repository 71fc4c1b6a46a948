//! What a viewer gets of a field: as fine as its screen shows, and no finer than its link takes.

use flockd_protocol::frame::{Scale, SeenField};
use flockd_protocol::state::FieldCells;

use super::window::Window;

/// A field of up to this many cells is sent whole, wherever a viewer looks, so that all viewers share its sections.
pub const FEW: usize = 1 << 14;
/// A cell is at least this many pixels wide on screen.
const SMALLEST: f64 = 1.5;
/// A window's cell is the mean of up to this many columns and rows of those in it.
const SAMPLES: u32 = 4;

/// How much of the grass and the fields a viewer wants.
#[derive(Clone, Copy)]
pub struct Detail {
    /// As a `View` has them.
    pub area: Option<[f64; 4]>,
    pub pixels: Option<u32>,
    /// The cells of all fields that its link takes in a frame.
    pub cells: usize,
}

/// All of one field.
pub struct FieldGrid {
    pub cells: FieldCells,
    pub scale: Scale,
}

impl FieldGrid {
    /// That which a node of a cluster has been sent, to be passed on.
    pub fn from_seen(seen: &SeenField) -> Self {
        let &SeenField { cell, columns, rows, scale, .. } = seen;
        let values = Vec::from_iter(seen.shades.iter().map(|&shade| scale.value(shade))).into();
        Self { cells: FieldCells { cell, columns, rows, values }, scale }
    }

    pub fn whole(&self) -> Window {
        Window::whole([self.cells.columns, self.cells.rows])
    }

    /// The finest window with no more than `detail.cells`, and whether the viewer could show a finer one.
    pub fn window(&self, detail: Detail) -> (Window, bool) {
        let area = detail.area.unwrap_or([0.0, 0.0, f64::MAX, f64::MAX]);
        let pixel =
            detail.pixels.zip(detail.area).map_or(0.0, |(pixels, it)| (it[2] - it[0]).abs() / f64::from(pixels));
        let is_shown = |window: &Window| f64::from(self.cells.cell) * f64::from(window.stride) >= SMALLEST * pixel;
        let windows = Window::showing(area, self.whole().end, self.cells.cell).filter(is_shown).map(|part| {
            let all = Window { stride: part.stride, ..self.whole() };
            if all.cells() <= FEW.min(detail.cells) { all } else { part }
        });
        let fitting = windows.enumerate().find(|(_, window)| window.cells() <= detail.cells);
        let one_cell = Window { stride: self.cells.columns.max(self.cells.rows), ..self.whole() };
        fitting.map_or((one_cell, false), |(nth, window)| (window, nth > 0))
    }

    pub fn seen_through(&self, window: Window) -> SeenField {
        let (FieldCells { cell, columns: width, ref values, .. }, scale) = (self.cells.clone(), self.scale);
        let row_at = |row: u32| &values[(row * width) as usize..][window.first[0] as usize..window.end[0] as usize];
        let ([columns, rows], stride) = (window.size(), window.stride as usize);
        let gap = (window.stride / SAMPLES).max(1) as usize;
        let (mut shades, mut sums) = (Vec::with_capacity(window.cells()), Vec::new());
        for top in window.steps(1) {
            if stride == 1 {
                shades.extend(row_at(top).iter().map(|&value| scale.shade(value)));
                continue;
            }
            let sampled = (top..(top + window.stride).min(window.end[1])).step_by(gap);
            sums.clear();
            sums.resize(row_at(top).len(), 0.0);
            for row in sampled.clone() {
                sums.iter_mut().zip(row_at(row)).for_each(|(sum, value)| *sum += value);
            }
            let mean = |sums: &[f32]| {
                sums.iter().step_by(gap).sum::<f32>() / (sums.len().div_ceil(gap) * sampled.len()) as f32
            };
            shades.extend(sums.chunks(stride).map(|sums| scale.shade(mean(sums))));
        }
        let [x, y] = window.first.map(|first| first as f32 * cell);
        SeenField { x, y, cell: cell * window.stride as f32, columns, rows, scale, shades }
    }
}
