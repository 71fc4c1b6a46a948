//! The cells of a spatial index, and which of them lie near an area.

use std::ops::Range;

use super::extent::Extent;
use crate::math::space::Space;

/// A row holds about this many items at least, so that few vectors are left half empty at its end.
const PER_ROW: usize = 32;
/// Cells for each item at most, which bounds memory in a huge world with a tiny radius.
const CELLS_EACH: usize = 1;
/// Cells across a radius at most. Narrow cells make the candidates of a row one tight slice.
const COLUMNS_PER_RADIUS: f32 = 8.0;

/// A rectangle: its lowest and its highest x and y.
pub type Area = [[f32; 2]; 2];

/// Cells laid over the area that most of some items take up, numbered row by row. The outer cells hold the strays.
#[derive(Clone, Default)]
pub struct Grid {
    pub extents: [Extent; 2],
    /// Around all items, strays included.
    bounds: Area,
    /// Columns and rows.
    pub dimensions: [usize; 2],
    /// Cells to a world unit.
    pub scale: [f32; 2],
    space: Space,
    /// More than any rounding error in an offset.
    margin: f32,
}

/// Neighboring columns or rows, and whether they are reached across an edge of the world.
type Stretch = (Range<usize>, bool);

/// One or two of those, which do not overlap, in rising order.
#[derive(Clone)]
pub struct Stretches {
    next: Option<Stretch>,
    last: Option<Stretch>,
}

impl Stretches {
    #[inline(always)]
    fn one(cells: Range<usize>, across: bool) -> Self {
        Self { next: Some((cells, across)), last: None }
    }
}

impl Iterator for Stretches {
    type Item = Stretch;

    #[inline(always)]
    fn next(&mut self) -> Option<Stretch> {
        std::mem::replace(&mut self.next, self.last.take())
    }
}

impl Grid {
    /// A grid over `count` items within `bounds`, to be searched with about this `radius`. `coordinate` is given an
    /// axis and an item's index.
    pub fn over(
        count: usize,
        coordinate: impl Fn(usize, usize) -> f32,
        bounds: Area,
        radius: f32,
        space: Space,
        skips_gaps: bool,
    ) -> Self {
        let bulk_of = |axis: usize| Extent::of_bulk(count, |at| coordinate(axis, at), bounds[0][axis], bounds[1][axis]);
        // An array's `map` would copy each of these large values several times.
        let bulk = [bulk_of(0), bulk_of(1)];
        // Where there are enough items to fill the bounds a radius apart, the cells are as small as they need to be.
        let [width, height] = [0, 1].map(|axis| bounds[1][axis] - bounds[0][axis]);
        let is_sparse = width * height > radius * radius * count as f32;
        if skips_gaps
            && is_sparse
            && let Some(closed) = Extent::without_gaps(count, &coordinate, &bulk)
        {
            return Self::new(closed, bounds, count, radius, space);
        }
        Self::new(bulk, bounds, count, radius, space)
    }

    /// One cell over the whole world.
    pub fn whole(space: Space) -> Self {
        Self::new(space.size.map(|side| Extent::between(0.0, side)), [[0.0; 2], space.size], 0, 0.0, space)
    }

    fn new(extents: [Extent; 2], bounds: Area, count: usize, radius: f32, space: Space) -> Self {
        let margin = space.margin();
        let [width, height] = extents.each_ref().map(|extent| extent.length().max(margin));
        let spacing = (width * height / count.max(1) as f32).sqrt();
        let rows = ((height / (radius * 1.001 + 2.0 * margin).max(spacing)) as usize).clamp(1, count / PER_ROW + 1);
        let columns =
            ((width * COLUMNS_PER_RADIUS / radius.max(margin)) as usize).clamp(1, CELLS_EACH * count / rows + 1);
        Self {
            extents,
            bounds,
            dimensions: [columns, rows],
            scale: [columns as f32 / width, rows as f32 / height],
            space,
            margin,
        }
    }

    pub fn cells(&self) -> usize {
        self.dimensions[0] * self.dimensions[1]
    }

    /// The column or row of a coordinate. It never falls as the coordinate rises.
    #[inline(always)]
    pub fn cell(&self, axis: usize, at: f32) -> usize {
        let extent = &self.extents[axis];
        let place = (extent.close(at) - extent.low) * self.scale[axis];
        ((if place > 0.0 { place } else { 0.0 }) as u32 as usize).min(self.dimensions[axis] - 1)
    }

    #[inline(always)]
    fn between(&self, axis: usize, low: f32, high: f32) -> Range<usize> {
        if (high < self.bounds[0][axis]) | (low > self.bounds[1][axis]) {
            return 0..0;
        }
        self.cell(axis, low)..self.cell(axis, high) + 1
    }

    /// Whether an edge of the world is within `radius` of `area`.
    #[inline(always)]
    pub fn nears_edge(&self, [low, high]: &Area, radius: f32) -> bool {
        let reach = radius * 1.0001 + self.margin;
        (0..2).any(|axis| low[axis] < reach || high[axis] + reach >= self.space.size[axis])
    }

    /// The columns and the rows within `radius` of `area`.
    #[inline(always)]
    pub fn near(&self, area: &Area, radius: f32) -> [Stretches; 2] {
        let reach = radius * 1.0001 + self.margin;
        [self.along(0, area[0][0] - reach, area[1][0] + reach), self.along(1, area[0][1] - reach, area[1][1] + reach)]
    }

    #[inline(always)]
    fn along(&self, axis: usize, low: f32, high: f32) -> Stretches {
        match self.space.wrap & ((low < 0.0) | (high >= self.space.size[axis])) {
            true => self.around(axis, low, high),
            false => Stretches::one(self.between(axis, low, high), false),
        }
    }

    /// The columns or rows from `low` to `high`, where one of those lies across an edge.
    #[inline(never)]
    fn around(&self, axis: usize, low: f32, high: f32) -> Stretches {
        let side = self.space.size[axis];
        let direct = (self.between(axis, low, high), false);
        let [first, second] = match (low < 0.0, high >= side) {
            (true, false) => [direct, (self.between(axis, low + side, side), true)],
            (false, _) => [(self.between(axis, 0.0, high - side), true), direct],
            (true, true) => return Stretches::one(0..self.dimensions[axis], true),
        };
        if !second.0.is_empty() && first.0.end > second.0.start {
            return Stretches::one(0..self.dimensions[axis], true);
        }
        Stretches { next: Some(first), last: Some(second) }
    }
}
