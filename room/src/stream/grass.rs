//! The grass that a viewer gets: all of it, or of much grass a part or a sample.

use flockd_protocol::frame::SeenGrass;

use super::window::Window;

/// Grass of up to this many cells is always streamed whole, and no window on more grass has more.
pub const CELLS: usize = 1 << 15;
/// All the grass of a world.
#[derive(Clone, Copy)]
pub struct GrassGrid<'a> {
    pub cell: f32,
    /// Columns and rows.
    pub size: [u32; 2],
    pub bare: &'a [u32],
}

impl GrassGrid<'_> {
    pub fn whole(self) -> Window {
        Window::whole(self.size)
    }

    /// The finest window that shows `area`.
    pub fn window(self, area: [f64; 4]) -> Window {
        if self.bare.len() <= CELLS {
            return self.whole();
        }
        Window::showing(area, self.size, self.cell).find(|window| window.cells() <= CELLS).unwrap_or(self.whole())
    }

    pub fn seen_through(self, window: Window) -> SeenGrass {
        let [columns, rows] = [0, 1].map(|axis| window.steps(axis));
        let mut grass = SeenGrass::default();
        [grass.x, grass.y] = window.first.map(|first| first as f32 * self.cell);
        grass.cell = self.cell * window.stride as f32;
        [grass.columns, grass.rows] = window.size();
        for row in rows {
            grass.bare.extend(columns.clone().map(|column| self.bare[(row * self.size[0] + column) as usize]));
        }
        grass
    }
}
