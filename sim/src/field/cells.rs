//! Working out an expression for the cells of a field. Each step is run over a batch of a row's cells before the next.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

use super::{Fields, cut};
use crate::math::lattice::Lattice;
use crate::math::operations::{Operands, apply};
use crate::math::random::{Purpose, TickRng, noise_seed, to_unit};
use crate::math::simd::{Floats, Ints, Vec2, load, store};
use crate::model::Sensor;
use crate::model::graph::Node;
use crate::model::program::{BATCH, Expression};
use crate::steer::Evaluator;
use crate::steer::batch::{Batch, Mapping};
use crate::world::scratch::TickContext;
use crate::{CancelToken, World};

/// What the expressions of one field read.
#[derive(Clone, Copy)]
pub struct CellContext<'a> {
    pub fields: Fields<'a>,
    /// The index of the field.
    pub own: usize,
    pub lattice: Lattice,
    pub vectors: Level,
    pub cancel: &'a CancelToken,
    rng: TickRng,
    noise_seed: f32,
    tick: f32,
}

impl<'a> CellContext<'a> {
    pub fn new(world: &'a World, own: usize, lattice: Lattice, when: TickContext, cancel: &'a CancelToken) -> Self {
        Self {
            fields: Fields { model: &world.model, values: &world.fields },
            own,
            lattice,
            vectors: world.vectors.0,
            cancel,
            rng: TickRng::new(when.seed, when.tick),
            noise_seed: noise_seed(when.seed),
            tick: when.tick as f32,
        }
    }

    pub fn range(&self) -> [f32; 2] {
        self.fields.model.fields[self.own].range
    }

    /// Gives each cell its value of an expression.
    pub fn fill(&self, expression: &Expression, values: &mut [f32]) {
        dispatch!(self.vectors, simd => fill(simd, self, expression, values));
    }
}

#[simd]
fn fill<S: Simd>(simd: S, context: &CellContext, expression: &Expression, values: &mut [f32]) {
    let mut evaluator = Evaluator::new(&expression.program);
    let registers = prepared(simd, context, expression, &mut evaluator);
    for (row, values) in values.chunks_mut(context.lattice.dimensions()[0]).enumerate() {
        evaluate_row(simd, context, expression, registers, row, values);
    }
}

/// A batch for each node of an expression, with the values of those that are the same in every cell.
#[inline(never)]
#[simd]
pub fn prepared<'a, S: Simd>(
    simd: S,
    context: &CellContext,
    Expression { program, .. }: &Expression,
    evaluator: &'a mut Evaluator<S>,
) -> &'a [Batch<S>] {
    let registers = evaluator.batches(simd);
    let sensed = program.steps.iter().filter_map(|step| match step.node {
        Node::Sensor(index) if program.sensors[index as usize] == Sensor::Tick => Some((step.id, context.tick)),
        Node::Sensor(index) if program.sensors[index as usize] == Sensor::Seed => Some((step.id, context.noise_seed)),
        _ => None,
    });
    for (id, number) in program.constants.iter().copied().chain(sensed) {
        registers[id as usize].iter().for_each(|register| register.set(Floats::<S>::splat(simd, number)));
    }
    registers
}

/// Replaces the field's own `values` in one row by those of an expression, cut to the field's range.
#[inline(never)]
#[simd]
pub fn evaluate_row<S: Simd>(
    simd: S,
    context: &CellContext,
    Expression { program, root }: &Expression,
    registers: &[Batch<S>],
    row: usize,
    values: &mut [f32],
) {
    let (lanes, lattice, range) = (Floats::<S>::LEN, &context.lattice, context.range());
    let counting = Ints::<S>::from_fn(simd, |lane| lane as u32);
    for (nth, values) in values.chunks_mut(BATCH * lanes).enumerate() {
        let (column, len) = (nth * BATCH * lanes, values.len().div_ceil(lanes).min(BATCH));
        let cell = row * lattice.dimensions()[0] + column;
        for step in &program.steps[root.steps.clone()] {
            let result = &registers[step.id as usize];
            let mapping = {
                #[inline(always)]
                |[a, b, c]: [u32; 3]| {
                    let arguments = [&registers[a as usize], &registers[b as usize], &registers[c as usize]];
                    Mapping { result, arguments, len }
                }
            };
            match step.node {
                Node::Apply(operation, arguments) => apply(simd, operation, mapping(arguments)),
                Node::Cell { field, point: [x, y], step } => mapping([x, y, y]).map(
                    #[inline(always)]
                    |x, y, _| context.fields.read::<S>(field, Vec2 { x, y }, step),
                ),
                Node::Draw(place) => {
                    let draws = context.rng.draws(Purpose::Expression, place);
                    for (register, first) in result[..len].iter().zip((cell as u32..).step_by(lanes)) {
                        register.set(to_unit::<S>(draws.bits_of::<S>(counting + first)));
                    }
                }
                Node::Sensor(index) => match program.sensors[index as usize] {
                    Sensor::Column(field) if field == context.own => load_batch(simd, values, result),
                    Sensor::Column(field) => {
                        let other = context.fields.values[field].get(cell..cell + values.len());
                        load_batch(simd, other.unwrap_or(values), result);
                    }
                    Sensor::Position(0) => {
                        for (register, first) in result[..len].iter().zip((column as u32..).step_by(lanes)) {
                            register.set(lattice.middles::<S>(0, counting + first));
                        }
                    }
                    Sensor::Position(_) => {
                        let y = Floats::<S>::splat(simd, lattice.middle(1, row));
                        result[..len].iter().for_each(|register| register.set(y));
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        let (results, whole) = (&registers[root.register], values.len() / lanes);
        for (values, result) in values.chunks_exact_mut(lanes).zip(results) {
            cut(result.get(), range).store_slice(values);
        }
        if whole < len {
            store(cut(results[whole].get(), range), values, whole * lanes);
        }
    }
}

#[inline(always)]
fn load_batch<S: Simd>(simd: S, values: &[f32], batch: &Batch<S>) {
    let (lanes, whole) = (Floats::<S>::LEN, values.len() / Floats::<S>::LEN);
    for (values, register) in values.chunks_exact(lanes).zip(batch) {
        register.set(Floats::<S>::from_slice(simd, values));
    }
    if whole * lanes < values.len() {
        batch[whole].set(load(simd, values, whole * lanes));
    }
}
