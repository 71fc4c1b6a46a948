//! The fields' part of step 7: each takes what was added and diffuses, and then all work out `next`.
//!
//! New values go into a spare buffer, row by row, so a copy of the world can keep the old ones.

use std::cell::RefCell;
use std::sync::Arc;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_scenario::language::{Sensor, Symbol};
use flockd_scenario::limits;

use super::barriers::Barriers;
use super::cells::{CellContext, evaluate_row, prepared};
use super::diffusion::{Diffusion, diffuse_row};
use super::{Finish, Values, cut};
use crate::index::particles::Particles;
use crate::math::lattice::Lattice;
use crate::math::random::noise_seed;
use crate::math::simd::{Floats, Vec2, load, store};
use crate::model::program::Expression;
use crate::steer::Evaluator;
use crate::world::scratch::{Scratch, TickContext};
use crate::{CancelToken, World};

/// Cells in one job, at most.
const JOB: usize = 1 << 15;
/// The buffers that a field keeps besides its present one. A room's last two frames each hold one.
const SPARES: usize = 4;

thread_local! {
    /// Three rows of a field with what was added to them.
    static SUMS: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// The working memory of one field.
#[derive(Default)]
pub struct FieldScratch {
    /// What boids have added to each cell in this tick, and whether they have to each row. Empty if none can.
    added: Vec<f32>,
    is_added: Vec<bool>,
    spares: Vec<Values>,
    barriers: Barriers,
}

impl FieldScratch {
    /// A buffer that nothing else holds.
    fn take_spare(&mut self, cells: usize) -> Values {
        self.spares.retain(|spare| spare.len() == cells);
        let free = self.spares.iter().rposition(|spare| Arc::strong_count(spare) == 1);
        free.map_or_else(|| vec![0.0; cells].into(), |at| self.spares.remove(at))
    }

    fn replace(&mut self, values: &mut Values, new: Values) {
        if self.spares.len() == SPARES {
            self.spares.remove(0);
        }
        self.spares.push(std::mem::replace(values, new));
    }

    fn clear_added(&mut self) {
        let columns = self.added.len() / self.is_added.len().max(1);
        for (row, is_added) in self.added.chunks_mut(columns.max(1)).zip(&mut self.is_added) {
            if std::mem::take(is_added) {
                row.fill(0.0);
            }
        }
    }
}

/// What one pass over a field does, in this order.
#[derive(Clone, Copy, Default)]
struct Steps<'a> {
    adds: bool,
    diffusion: Option<Diffusion>,
    finish: Finish,
    next: Option<&'a Expression>,
}

impl World {
    /// Adds up what each boid of a species adds. They go in the order of its index, which no thread or vector changes.
    pub(crate) fn take_deposits(&self, species: usize, amounts: &[Vec<f32>], scratch: &mut Scratch) {
        for (deposit, amounts) in self.model.species[species].deposits.iter().zip(amounts) {
            let Some(lattice) = &self.model.fields[deposit.field].lattice else { continue };
            let (field, index) = (&mut scratch.fields[deposit.field], &scratch.flocks[species]);
            field.added.resize(lattice.cells(), 0.0);
            field.is_added.resize(lattice.dimensions()[1], false);
            let amounts = &amounts[..self.flocks[species].len()];
            dispatch!(self.vectors.0, simd => scatter(simd, lattice, &index.items, amounts, field));
        }
    }

    /// `when` is the start of the tick.
    pub(crate) fn update_fields(&mut self, scratch: &mut Scratch, when: TickContext, cancel: &CancelToken) {
        if self.fields.is_empty() {
            return;
        }
        let model = self.model.clone();
        let mut plans = [None; limits::FIELDS];
        for (at, (field, plan)) in model.fields.iter().zip(&mut plans).enumerate() {
            let own = &mut scratch.fields[at];
            let leaf = |symbol: &Symbol| match symbol {
                Symbol::Own(Sensor::Tick) => when.tick as f64,
                Symbol::Seed => noise_seed(when.seed).into(),
                other => other.constant().unwrap_or(0.0),
            };
            let diffusion = field.diffuse.as_ref().and_then(|share| Diffusion::of(share.value(&leaf)));
            if let (Some(lattice), Some(_)) = (field.lattice, diffusion) {
                own.barriers.follow(&scratch.solids.walls, lattice);
            }
            let adds = own.is_added.contains(&true);
            let spreads = adds || diffusion.is_some();
            let mut steps = Steps { adds, diffusion, ..Steps::default() };
            // A field that no other `next` reads needs only one pass.
            if field.is_shared && spreads {
                let spread = self.rewritten(at, std::mem::take(&mut steps), own, when, cancel);
                own.replace(&mut self.fields[at], spread);
            }
            match (&field.next, field.fading) {
                (Some(next), None) => steps.next = Some(next),
                (_, fading) => steps.finish = Finish { factor: fading.unwrap_or(1.0), range: field.range },
            }
            *plan = (spreads || field.next.is_some()).then_some(steps);
        }
        let all: [Option<Values>; limits::FIELDS] = std::array::from_fn(|at| {
            plans[at].map(|steps| self.rewritten(at, steps, &mut scratch.fields[at], when, cancel))
        });
        for ((values, own), new) in self.fields.iter_mut().zip(&mut scratch.fields).zip(all) {
            own.clear_added();
            if let Some(new) = new {
                own.replace(values, new);
            }
        }
    }

    fn rewritten(
        &self,
        field: usize,
        steps: Steps,
        scratch: &mut FieldScratch,
        when: TickContext,
        cancel: &CancelToken,
    ) -> Values {
        let mut values = scratch.take_spare(self.fields[field].len());
        if let Some(lattice) = self.model.fields[field].lattice {
            let job = if self.is_parallel() { JOB } else { usize::MAX };
            let pass = Pass { context: CellContext::new(self, field, lattice, when, cancel), steps, scratch, job };
            pass.split_between_threads(0, Arc::make_mut(&mut values).as_mut_slice());
        }
        values
    }
}

#[simd]
fn scatter<S: Simd>(simd: S, lattice: &Lattice, boids: &Particles, amounts: &[f32], field: &mut FieldScratch) {
    let (added, is_added) = (&mut field.added[..], &mut field.is_added[..]);
    for (nth, amounts) in amounts.chunks(Floats::<S>::LEN).enumerate() {
        let first = nth * Floats::<S>::LEN;
        let [columns, rows] =
            lattice.steps_at::<S>(Vec2 { x: load(simd, &boids.x, first), y: load(simd, &boids.y, first) });
        let cells = rows * lattice.columns + columns;
        for ((&amount, &cell), &row) in amounts.iter().zip(cells.as_slice()).zip(rows.as_slice()) {
            if amount != 0.0 {
                added[cell as usize] += amount;
                is_added[row as usize] = true;
            }
        }
    }
}

/// One pass over a field.
struct Pass<'a> {
    context: CellContext<'a>,
    steps: Steps<'a>,
    scratch: &'a FieldScratch,
    /// The most cells that are not worth sharing out.
    job: usize,
}

impl<'a> Pass<'a> {
    /// Writes the new values of the rows from `first` on.
    fn split_between_threads(&self, first: usize, out: &mut [f32]) {
        let columns = self.context.lattice.dimensions()[0];
        let half = out.len() / columns / 2;
        if out.len() <= self.job || half == 0 {
            return SUMS.with_borrow_mut(|sums| {
                sums.resize(sums.len().max(3 * columns), 0.0);
                dispatch!(self.context.vectors, simd => write_rows(simd, self, first, sums, out));
            });
        }
        let (upper, lower) = out.split_at_mut(half * columns);
        rayon::join(|| self.split_between_threads(first, upper), || self.split_between_threads(first + half, lower));
    }

    /// The old values of a row, and what is added to them if anything is.
    #[inline(always)]
    fn row(&self, row: usize) -> (&'a [f32], Option<&'a [f32]>) {
        let CellContext { fields, own, lattice, .. } = self.context;
        let cells = row * lattice.dimensions()[0]..(row + 1) * lattice.dimensions()[0];
        let is_added = self.steps.adds && self.scratch.is_added[row];
        (&fields.values[own][cells.clone()], is_added.then(|| &self.scratch.added[cells]))
    }

    /// Writes the sum of those two into `sum`, if anything is added.
    #[inline(always)]
    fn add(&self, row: Option<usize>, sum: &mut [f32]) {
        if let Some((old, Some(added))) = row.map(|row| self.row(row)) {
            sum.iter_mut().zip(old).zip(added).for_each(|((sum, old), added)| *sum = old + added);
        }
    }
}

#[inline(never)]
#[simd]
fn write_rows<S: Simd>(simd: S, pass: &Pass, first: usize, sums: &mut [f32], out: &mut [f32]) {
    let &Pass { ref context, steps, scratch, .. } = pass;
    let (lattice, columns, finish) = (&context.lattice, context.lattice.dimensions()[0], steps.finish);
    let mut evaluator = steps.next.map(|next| Evaluator::new(&next.program));
    let next = steps.next.zip(evaluator.as_mut()).map(|(next, it)| (next, prepared(simd, context, next, it)));
    let mut sums = sums.chunks_mut(columns);
    let mut sums: [&mut [f32]; 3] = std::array::from_fn(|_| sums.next().unwrap_or_default());
    if steps.diffusion.is_some() {
        pass.add(lattice.beside(1, first, -1), sums[1]);
        pass.add(Some(first), sums[2]);
    }
    for (row, out) in (first..).zip(out.chunks_mut(columns)).take_while(|_| !context.cancel.is_canceled()) {
        match (steps.diffusion, pass.row(row)) {
            (Some(diffusion), _) => {
                sums.rotate_left(1);
                pass.add(lattice.beside(1, row, 1), sums[2]);
                let rows = [0, 1, 2].map(|nth| {
                    let (old, added) = pass.row(lattice.beside(1, row, nth as isize - 1)?);
                    Some(if added.is_some() { &*sums[nth] } else { old })
                });
                diffuse_row(simd, (diffusion, finish), (lattice, &scratch.barriers), row, rows, out);
            }
            (None, (_, Some(_))) => pass.add(Some(row), out),
            (None, (old, None)) => out.copy_from_slice(old),
        }
        if let Some((next, registers)) = next {
            evaluate_row(simd, context, next, registers, row, out);
        } else if steps.diffusion.is_none() {
            for at in (0..columns).step_by(Floats::<S>::LEN) {
                let values: Floats<S> = load(simd, out, at);
                store(cut(values * finish.factor, finish.range), out, at);
            }
        }
    }
}
