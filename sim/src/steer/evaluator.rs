//! Running a [`Program`] for a block of boids. A step is run only if some boid needs it and it has not been run yet.
//!
//! An undefined value is NaN for as long as it is worked on.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_scenario::language::Comparison;

use super::batch::Batch;
use super::block::Block;
use super::cache::SensorCache;
use super::nearest::is_clear;
use super::plain_sums::add_plain_sums;
use super::sensors::read;
use super::totals::{TotalBuffer, run_pass};
use crate::math::operations::{Single, apply, compare, holds};
use crate::math::random::{Purpose, to_unit};
use crate::math::simd::{Floats, Mask, Vec2};
use crate::model::graph::Node;
use crate::model::program::{BATCH, Condition, Program, Root};
use crate::model::{Sensor, Target};

thread_local! {
    /// The [`Registers`] that are not in use, kept so that a steady tick allocates nothing.
    static POOL: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

struct Registers<S: Simd> {
    values: Vec<Floats<S>>,
    /// For each node, the lanes in which its register has its value for this block.
    known: Vec<u16>,
    buffer: TotalBuffer,
}

/// A program, and what it has found out about one block.
pub struct Evaluator<'a, S: Simd> {
    program: &'a Program,
    /// They are taken from the pool when they are first needed.
    registers: Option<Box<Registers<S>>>,
    /// Whether what they know is of another block.
    is_stale: bool,
}

impl<S: Simd> Drop for Evaluator<'_, S> {
    fn drop(&mut self) {
        if let Some(registers) = self.registers.take() {
            POOL.with_borrow_mut(|pool| pool.push(registers));
        }
    }
}

impl<'a, S: Simd> Evaluator<'a, S> {
    #[inline(always)]
    pub fn new(program: &'a Program) -> Self {
        Self { program, registers: None, is_stale: true }
    }

    #[inline(always)]
    fn registers(&mut self, simd: S) -> &mut Registers<S> {
        let registers = self.registers.get_or_insert_with(|| prepared(simd, self.program));
        if std::mem::take(&mut self.is_stale) {
            registers.known.fill(0);
        }
        registers
    }

    /// Runs `work`, and gives the squared distance and the id of each neighbor that a total counted for the first boid.
    pub fn counting(&mut self, simd: S, work: impl FnOnce(&mut Self)) -> Vec<(f32, u32)> {
        self.registers(simd).buffer.counted = Some(Vec::new());
        work(self);
        self.registers(simd).buffer.counted.take().unwrap_or_default()
    }

    /// A batch of registers for each node, in place of one. It then runs no block.
    pub fn batches(&mut self, simd: S) -> &[Batch<S>] {
        let count = self.program.nodes * BATCH;
        let values = &mut self.registers(simd).values;
        values.resize(values.len().max(count), Floats::<S>::splat(simd, 0.0));
        Cell::from_mut(&mut values[..count]).as_slice_of_cells().as_chunks().0
    }

    /// Makes it ready for another block.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.is_stale = true;
    }

    /// The value in the `asked` lanes.
    #[inline(always)]
    pub fn number(&mut self, block: &Block<S>, cache: &mut SensorCache<S>, root: &Root, asked: Mask<S>) -> Floats<S> {
        match *root {
            Root { known: Some(number), .. } => block.floats(number),
            Root { column: Some(column), .. } => block.column(column),
            _ => values_for(block, cache, self, root, asked)[root.register],
        }
    }

    /// The same for two numbers that were compiled together.
    #[inline(always)]
    pub fn vector(
        &mut self,
        block: &Block<S>,
        cache: &mut SensorCache<S>,
        [x, y]: &[Root; 2],
        asked: Mask<S>,
    ) -> Vec2<S> {
        let values = values_for(block, cache, self, x, asked);
        Vec2 { x: values[x.register], y: values[y.register] }
    }

    /// The value in the `asked` lanes, cut to a range. One that is undefined counts as 0.
    #[inline(always)]
    pub fn within(
        &mut self,
        block: &Block<S>,
        cache: &mut SensorCache<S>,
        root: &Root,
        asked: Mask<S>,
        [low, high]: [f32; 2],
    ) -> Floats<S> {
        let value = self.number(block, cache, root, asked);
        holds::<S>(value).select(value, block.floats(0.0)).max(low).min(high)
    }

    /// Whether a condition is the usual one of a rule for fleeing, and plainly holds for no boid of the block.
    #[inline(always)]
    pub fn is_ruled_out(&self, block: &Block<S>, condition: &Condition) -> bool {
        let &Condition::Against { sensor, comparison: Comparison::Less, bound } = condition else { return false };
        let Sensor::Distance(target @ Target::Boids(_), _) = self.program.sensors[sensor] else { return false };
        target.items().all(|items| is_clear(block, items, bound))
    }

    /// Those of the `asked` lanes for which a condition holds.
    #[inline(always)]
    pub fn holds(
        &mut self,
        block: &Block<S>,
        cache: &mut SensorCache<S>,
        condition: &Condition,
        asked: Mask<S>,
    ) -> Mask<S> {
        match condition {
            _ if asked.all_false() => asked,
            &Condition::Against { sensor, comparison, bound } => {
                asked
                    & compare::<S>(
                        comparison,
                        read(block, cache, &self.program.sensors[sensor], asked),
                        block.floats(bound),
                    )
            }
            _ => joined(block, cache, self, condition, asked),
        }
    }
}

/// Runs the steps that lead to a root, and gives all registers.
#[inline(never)]
#[simd]
fn values_for<'a, S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &'a mut Evaluator<S>,
    root: &Root,
    asked: Mask<S>,
) -> &'a [Floats<S>] {
    let (program, registers) = (evaluator.program, evaluator.registers(block.simd));
    run(block, cache, program, registers, root.steps.clone(), asked);
    &registers.values
}

/// Registers that hold a program's constants.
#[inline(never)]
#[simd]
fn prepared<S: Simd>(simd: S, program: &Program) -> Box<Registers<S>> {
    let kept = POOL.with_borrow_mut(Vec::pop).and_then(|kept| kept.downcast().ok());
    let mut registers = kept.unwrap_or_else(|| {
        Box::new(Registers { values: Vec::new(), known: Vec::new(), buffer: TotalBuffer::default() })
    });
    let Registers { values, known, .. } = &mut *registers;
    values.resize(values.len().max(program.registers), Floats::<S>::splat(simd, 0.0));
    for &(id, number) in &program.constants {
        values[id as usize] = Floats::<S>::splat(simd, number);
    }
    known.resize(program.nodes, 0);
    registers
}

#[inline(never)]
#[simd]
fn joined<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    condition: &Condition,
    asked: Mask<S>,
) -> Mask<S> {
    let mut open = asked;
    match condition {
        Condition::Test(root) => asked & holds::<S>(evaluator.number(block, cache, root, asked)),
        Condition::Against { .. } => evaluator.holds(block, cache, condition, asked),
        Condition::Not(inner) => asked & !evaluator.holds(block, cache, inner, asked),
        Condition::All(parts) => {
            for part in parts {
                open = evaluator.holds(block, cache, part, open);
            }
            open
        }
        Condition::Any(parts) => {
            for part in parts {
                open &= !evaluator.holds(block, cache, part, open);
            }
            asked & !open
        }
    }
}

#[inline(never)]
#[simd]
fn run<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    program: &Program,
    registers: &mut Registers<S>,
    steps: Range<usize>,
    asked: Mask<S>,
) {
    let lanes = asked.to_bitmask() as u16;
    for step in &program.steps[steps] {
        let id = step.id as usize;
        if lanes & !registers.known[id] == 0 {
            continue;
        }
        registers.known[id] = lanes | step.free_lanes;
        let values = &mut registers.values[..];
        match step.node {
            Node::Apply(operation, [a, b, c]) => {
                let arguments = [values[a as usize], values[b as usize], values[c as usize]];
                apply(block.simd, operation, Single { arguments, result: &mut values[id] });
            }
            Node::Cell { field, point: [x, y], step } => {
                values[id] =
                    block.scene.fields().read::<S>(field, Vec2 { x: values[x as usize], y: values[y as usize] }, step);
            }
            Node::Sensor(index) => values[id] = read(block, cache, &program.sensors[index as usize], asked),
            Node::Draw(place) => {
                let draws = block.scene.expression_rng.draws(Purpose::Expression, place);
                values[id] = to_unit::<S>(draws.bits_of::<S>(block.id));
            }
            Node::Pass(index) => {
                let pass = &program.passes[index as usize];
                if !pass.inputs.is_empty() {
                    run(block, cache, program, registers, pass.inputs.clone(), block.live);
                }
                match pass.plain.as_ref().filter(|_| registers.buffer.counted.is_none()) {
                    Some(sums) => add_plain_sums(block, program, pass, sums, &mut registers.values),
                    None => run_pass(block, program, pass, &mut registers.values, &mut registers.buffer),
                }
            }
            // These are never steps of a checked expression.
            Node::Constant(_) | Node::Neighbor(_) | Node::Finite(_) | Node::Fold { .. } => {
                values[id] = block.floats(0.0)
            }
        }
    }
}
