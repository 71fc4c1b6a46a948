//! Running a [`Program`] for a block of boids. A step is run only if some boid needs it and it has not been run yet.
//!
//! An undefined value is NaN for as long as it is worked on.

use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::Block;
use super::cache::SensorCache;
use super::sensors::read;
use super::totals::{TotalBuffer, run_pass};
use crate::math::operations::{Single, apply, holds};
use crate::math::random::{Purpose, to_unit};
use crate::math::simd::{Floats, Mask, Vec2};
use crate::model::graph::Node;
use crate::model::program::{Condition, Program, Root};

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
    /// It is None only for a program with no nodes, and while it is being dropped.
    registers: Option<Box<Registers<S>>>,
}

impl<S: Simd> Drop for Evaluator<'_, S> {
    fn drop(&mut self) {
        if let Some(registers) = self.registers.take() {
            POOL.with_borrow_mut(|pool| pool.push(registers));
        }
    }
}

impl<'a, S: Simd> Evaluator<'a, S> {
    #[inline(never)]
    pub fn new(simd: S, program: &'a Program) -> Self {
        let registers = (program.nodes > 0).then(|| {
            let kept = POOL.with_borrow_mut(Vec::pop).and_then(|kept| kept.downcast().ok());
            let mut registers = kept.unwrap_or_else(|| {
                Box::new(Registers::<S> { values: Vec::new(), known: Vec::new(), buffer: TotalBuffer::default() })
            });
            prepare(simd, program, &mut registers);
            registers
        });
        Self { program, registers }
    }

    /// Runs `work`, and gives the squared distance and the id of each neighbor that a total counted for the first boid.
    pub fn counting(&mut self, work: impl FnOnce(&mut Self)) -> Vec<(f32, u32)> {
        if let Some(registers) = &mut self.registers {
            registers.buffer.counted = Some(Vec::new());
        }
        work(self);
        self.registers.as_mut().and_then(|registers| registers.buffer.counted.take()).unwrap_or_default()
    }

    /// Makes it ready for another block.
    #[inline(always)]
    pub fn forget(&mut self) {
        if let Some(registers) = &mut self.registers {
            registers.known.fill(0);
        }
    }

    /// The value in the `asked` lanes.
    #[inline(always)]
    pub fn number(&mut self, block: &Block<S>, cache: &mut SensorCache<S>, root: &Root, asked: Mask<S>) -> Floats<S> {
        let registers = self.registers.as_mut().expect("a program with a root has nodes");
        if !root.steps.is_empty() {
            run(block, cache, self.program, registers, root.steps.clone(), asked);
        }
        registers.values[root.register]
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
        Vec2 {
            x: self.number(block, cache, x, asked),
            y: self.number(block, cache, &Root { steps: 0..0, ..*y }, asked),
        }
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
            Condition::Test(root) => asked & holds::<S>(self.number(block, cache, root, asked)),
            _ => joined(block, cache, self, condition, asked),
        }
    }
}

#[simd]
fn prepare<S: Simd>(simd: S, program: &Program, registers: &mut Registers<S>) {
    let Registers { values, known, .. } = registers;
    values.resize(values.len().max(program.registers), Floats::<S>::splat(simd, 0.0));
    for &(id, number) in &program.constants {
        values[id as usize] = Floats::<S>::splat(simd, number);
    }
    known.clear();
    known.resize(program.nodes, 0);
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
                run_pass(block, program, pass, &mut registers.values, &mut registers.buffer);
            }
            // These are never steps of a checked expression.
            Node::Constant(_) | Node::Neighbor(_) | Node::Finite(_) | Node::Fold { .. } => {
                values[id] = block.floats(0.0)
            }
        }
    }
}
