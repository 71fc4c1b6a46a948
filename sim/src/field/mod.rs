//! Fields: reading them, starting them, and changing them from outside. `update` has their step of the tick.

mod barriers;
mod cells;
mod commands;
mod diffusion;
mod update;

use std::sync::Arc;

use cells::CellContext;
use fearless_simd::prelude::*;
use flockd_protocol::state::FieldCells;
use flockd_scenario::message::Message;
use flockd_scenario::{FittedImage, Scenario};
pub use update::FieldScratch;

use crate::math::lattice::Lattice;
use crate::math::simd::{Floats, Ints, Vec2};
use crate::model::Model;
use crate::model::field::for_cells;
use crate::{CancelToken, World, messages as msg};

/// A field's values, row by row. Copies of a world share them.
pub type Values = Arc<Vec<f32>>;

/// The most cells at whose centers a field with a formula is measured and streamed.
pub const SAMPLES: usize = 1 << 16;
/// A value that is nearer to 0 than this is 0. Some CPUs are a hundred times slower on those that 32 bits barely hold.
const TINY: f32 = 1e-30;

/// The values that a field takes for these results: 0 for an undefined one, and all within a range.
#[inline(always)]
pub fn cut<S: Simd, V: SimdFloat<S, Element = f32>>(results: V, [low, high]: [f32; 2]) -> V {
    results
        .abs()
        .simd_ge(TINY)
        .select(results.max(low).min(high), V::splat(results.token(), 0.0_f32.max(low).min(high)))
}

/// The same, for one.
#[inline(always)]
fn cut_one(result: f32, [low, high]: [f32; 2]) -> f32 {
    (if result.abs() >= TINY { result } else { 0.0 }).clamp(low, high)
}

/// What a pass does to the value of a cell once it has spread: it multiplies it, and cuts it to a range. A field that only
/// fades needs no more, and so is read and written once.
#[derive(Clone, Copy)]
struct Finish {
    factor: f32,
    range: [f32; 2],
}

impl Default for Finish {
    fn default() -> Self {
        Self { factor: 1.0, range: [f32::MIN, f32::MAX] }
    }
}

/// The fields of a world, to be read.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub model: &'a Model,
    pub values: &'a [Values],
}

impl Fields<'_> {
    /// In each lane, the value of the cell that is a `step` from the one under a point. Beyond an edge that wraps is the far
    /// side, and beyond any other the nearest cell.
    #[inline(always)]
    pub fn read<S: Simd>(self, field: u8, points: Vec2<S>, step: [i8; 2]) -> Floats<S> {
        let (simd, values) = (points.x.token(), &self.values[usize::from(field)][..]);
        let undefined = Floats::<S>::splat(simd, f32::NAN);
        let Some(lattice) = &self.model.fields[usize::from(field)].lattice else { return undefined };
        let Vec2::<S> { mut x, mut y } = points;
        let [width, height] = lattice.space.size;
        if lattice.space.wrap && !(x.simd_ge(0.0) & x.simd_lt(width) & y.simd_ge(0.0) & y.simd_lt(height)).all_true() {
            (x, y) = (x - (x / width).floor() * width, y - (y / height).floor() * height);
        }
        let is_defined = x.simd_eq(x) & y.simd_eq(y);
        let inside = Vec2::<S> { x: x.max(0.0), y: y.max(0.0) }.only(is_defined);
        let [mut columns, mut rows] = lattice.steps_at(inside);
        if step != [0; 2] {
            columns = moved::<S>(columns, step[0], lattice.columns, lattice.space.wrap);
            rows = moved::<S>(rows, step[1], lattice.rows, lattice.space.wrap);
        }
        let cells = rows * lattice.columns + columns;
        let mut read = undefined;
        for (value, &cell) in read.as_mut_slice().iter_mut().zip(cells.as_slice()) {
            *value = values.get(cell as usize).copied().unwrap_or(0.0);
        }
        is_defined.select(read, undefined)
    }
}

/// Each of `count` columns or rows, moved `by` one at most.
#[inline(always)]
fn moved<S: Simd>(steps: Ints<S>, by: i8, count: u32, wraps: bool) -> Ints<S> {
    let moved = (steps.bitcast::<S::i32s>() + i32::from(by)).bitcast::<Ints<S>>();
    let across = Ints::<S>::splat(steps.token(), if by < 0 { count - 1 } else { 0 });
    moved.simd_lt(count).select(moved, if wraps { across } else { steps })
}

impl World {
    /// The cells of all its fields.
    pub fn cells(&self) -> usize {
        self.model.fields.iter().map(|field| field.cells()).sum()
    }

    /// The field at an index in name order. One with a formula is worked out for 65,536 cells at most, whose side is a power
    /// of two.
    pub fn field(&self, field: usize) -> FieldCells {
        let sides = std::iter::successors(Some(1.0 / 256.0), |side| Some(side * 2.0));
        let mut fitting = sides.filter(|&side| Lattice::covering(self.model.space, side).cells() <= SAMPLES);
        self.field_sampled(field, fitting.next().unwrap_or(1.0))
    }

    /// The same, where one with a formula is worked out for cells with this `side`.
    pub fn field_sampled(&self, field: usize, side: f32) -> FieldCells {
        self.stored_field(field).unwrap_or_else(|| {
            let lattice = Lattice::covering(self.model.space, side);
            let Lattice { cell, columns, rows, .. } = lattice;
            FieldCells { cell, columns, rows, values: self.worked_out(field, "formula", lattice).into() }
        })
    }

    /// The same, if it has cells.
    pub(crate) fn stored_field(&self, field: usize) -> Option<FieldCells> {
        let Lattice { cell, columns, rows, .. } = self.model.fields[field].lattice?;
        Some(FieldCells { cell, columns, rows, values: self.fields[field].clone() })
    }

    /// Gives every field its first values.
    pub(crate) fn start_fields(&mut self) {
        self.fields.fill(Values::default());
        self.start_empty_fields();
    }

    /// Fits the fields to the scenario, after an `old` one. A field whose cells or pixels have changed starts afresh.
    /// Returns notes on what shows only later.
    pub(crate) fn follow_fields(&mut self, old: &Scenario, old_model: &Model) -> Vec<Message> {
        let (mut notes, mut old_values) = (Vec::new(), std::mem::take(&mut self.fields));
        for ((name, written), field) in self.scenario.fields.iter().zip(&self.model.fields) {
            let has_same_cells = |&at: &usize| {
                old_model.fields[at].lattice.zip(field.lattice).is_some_and(|(was, now)| was.matches(&now))
                    && old.fields[name].pixels == written.pixels
            };
            let Some(at) = old.field_at(name).filter(has_same_cells) else {
                self.fields.push(Values::default());
                continue;
            };
            let mut values = std::mem::take(&mut old_values[at]);
            if old_model.fields[at].range != field.range {
                Arc::make_mut(&mut values).iter_mut().for_each(|value| *value = cut_one(*value, field.range));
            }
            self.fields.push(values);
            notes.extend((old.fields[name].start != written.start).then(|| msg::field_shows_after_reset(name)));
        }
        self.start_empty_fields();
        notes
    }

    fn start_empty_fields(&mut self) {
        let all = self.model.fields.iter().zip(&self.fields).enumerate();
        let empty = all.filter_map(|(at, (field, values))| Some((at, field.lattice.filter(|_| values.is_empty())?)));
        let mut empty = Vec::from_iter(empty);
        if empty.is_empty() {
            return;
        }
        let order = self.scenario.field_start_order();
        empty.sort_by_key(|(field, _)| order.iter().position(|it| it == field));
        for (field, lattice) in empty {
            let (pixels, range) =
                (&self.scenario.fields[&self.model.fields[field].name].pixels, self.model.fields[field].range);
            self.fields[field] = Arc::new(match pixels.as_ref().and_then(|it| it.fitted(&self.scenario.world)) {
                Some(image) => brightness(image, lattice).map(|value| cut_one(value, range)).collect(),
                None => self.worked_out(field, "start", lattice),
            });
        }
    }

    /// The values that the expression at `key` of a field gives the cells of a lattice, or else 0.
    fn worked_out(&self, field: usize, key: &str, lattice: Lattice) -> Vec<f32> {
        let (name, range) = (&self.model.fields[field].name, self.model.fields[field].range);
        let mut values = vec![cut_one(0.0, range); lattice.cells()];
        if let Some((_, written)) = self.scenario.fields[name].expressions().find(|(known, _)| *known == key) {
            let expression = for_cells(&self.scenario, name, key, written);
            let cells = CellContext::new(self, field, lattice, self.context(), &CancelToken::NEVER);
            cells.fill(&expression, &mut values);
        }
        values
    }
}

/// That of a picture in each cell.
fn brightness(image: FittedImage, lattice: Lattice) -> impl Iterator<Item = f32> {
    (0..lattice.rows).flat_map(move |row| {
        (0..lattice.columns).map(move |column| {
            let low = [column, row].map(|step| f64::from(step) * f64::from(lattice.cell));
            let high = [0, 1].map(|axis| (low[axis] + f64::from(lattice.cell)).min(lattice.space.size[axis].into()));
            image.brightness([low, high]) as f32
        })
    })
}
