//! A bounded stream of many cells: a viewer gets those under its screen, and in a wide view fewer and larger ones.

/// A window's edges fall on multiples of this many of its cells, so that it outlasts a short pan and can be shared.
const BLOCK: u32 = 16;

/// Every `stride`th column and row of some cells, from `first` to before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Window {
    pub first: [u32; 2],
    pub end: [u32; 2],
    pub stride: u32,
}

impl Window {
    /// All of so many columns and rows.
    pub fn whole(size: [u32; 2]) -> Self {
        Self { first: [0; 2], end: size, stride: 1 }
    }

    /// Those that show an `area` of so many columns and rows, from the finest on.
    pub fn showing(area: [f64; 4], size: [u32; 2], cell: f32) -> impl Iterator<Item = Self> {
        let cell_at = move |at: usize| ((area[at] / f64::from(cell)) as u32).min(size[at % 2] - 1);
        (0..24).map(move |power| {
            let block = BLOCK << power;
            let first = [0, 1].map(|axis| cell_at(axis).min(cell_at(axis + 2)) / block * block);
            let end = [0, 1].map(|axis| (cell_at(axis).max(cell_at(axis + 2)) / block + 1) * block);
            Self { first, end: [0, 1].map(|axis| end[axis].min(size[axis])), stride: 1 << power }
        })
    }

    /// Its own columns and rows.
    pub fn size(self) -> [u32; 2] {
        [0, 1].map(|axis| (self.end[axis] - self.first[axis]).div_ceil(self.stride))
    }

    pub fn cells(self) -> usize {
        self.size().iter().product::<u32>() as usize
    }

    /// The first column or row of each of its own.
    pub fn steps(self, axis: usize) -> impl Iterator<Item = u32> + Clone {
        (self.first[axis]..self.end[axis]).step_by(self.stride as usize)
    }
}
