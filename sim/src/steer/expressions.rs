//! The value of an expression for each boid of a block. A sensor is read only if some lane needs it.
//!
//! An undefined value is NaN for as long as it is worked on. [`within`] is the only way for one to leave this file.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::expression::{Comparison, Function, Operator, Shape};

use super::block::Block;
use super::findings::Findings;
use super::nearest::{count, is_clear};
use crate::lanes::{Floats, Mask, lanes_of};
use crate::model::{Expression, Sensor, Target, constant};
use crate::passes::Cone;

/// The value in the `asked` lanes, cut to a range. One that is undefined counts as 0.
#[inline(always)]
pub fn within<S: Simd>(
    block: &Block<S>,
    findings: &mut Findings<S>,
    expression: &Expression,
    asked: Mask<S>,
    [low, high]: [f32; 2],
) -> Floats<S> {
    let value = operand(block, findings, expression, asked, f32::INFINITY);
    value.abs().simd_gt(0.0).select(value, block.floats(0.0)).max(low).min(high)
}

/// Whether a condition is the usual one of a rule for fleeing, and plainly holds for no boid of the block.
#[inline(always)]
pub fn is_ruled_out<S: Simd>(block: &Block<S>, condition: &Expression) -> bool {
    let Shape::Compare(Comparison::Under, sides) = &condition.shape else { return false };
    match (&sides[0].shape, constant(&sides[1])) {
        (&Shape::Leaf(Sensor::Distance(target @ Target::Boids(_))), Some(limit)) => {
            target.things().all(|things| is_clear(block, things, limit))
        }
        _ => false,
    }
}

/// Those of the `asked` lanes for which a condition holds.
#[inline(never)]
#[simd]
pub fn holds<S: Simd>(block: &Block<S>, findings: &mut Findings<S>, condition: &Expression, asked: Mask<S>) -> Mask<S> {
    if asked.all_false() {
        return asked;
    }
    let mut open = asked;
    match &condition.shape {
        Shape::Not(inner) => asked & !holds(block, findings, inner, asked),
        Shape::All(parts) => {
            for part in parts {
                open = holds(block, findings, part, open);
            }
            open
        }
        Shape::Any(parts) => {
            for part in parts {
                open &= !holds(block, findings, part, open);
            }
            asked & !open
        }
        Shape::Compare(comparison, sides) => {
            let [left, right] = &**sides;
            let limits = [right, left].map(|other| constant(other).unwrap_or(f32::INFINITY));
            let left = operand(block, findings, left, asked, limits[0]);
            let right = operand(block, findings, right, asked, limits[1]);
            let outcome = match comparison {
                Comparison::Under => left.simd_lt(right),
                Comparison::AtMost => left.simd_le(right),
                Comparison::Over => left.simd_gt(right),
                Comparison::AtLeast => left.simd_ge(right),
                Comparison::Equal => left.simd_eq(right),
                Comparison::Unequal => left.simd_lt(right) | left.simd_gt(right),
            };
            asked & outcome
        }
        &Shape::Leaf(Sensor::Threat { obstacles }) => asked & findings.threat(block, obstacles).exists(),
        Shape::Number(_) | Shape::Leaf(_) | Shape::Call(..) | Shape::Chain(..) => {
            asked & operand(block, findings, condition, asked, f32::INFINITY).abs().simd_gt(0.0)
        }
    }
}

/// The value in the `asked` lanes. If it is a lone distance, it is exact only up to `limit`.
#[inline(always)]
pub fn operand<S: Simd>(
    block: &Block<S>,
    findings: &mut Findings<S>,
    expression: &Expression,
    asked: Mask<S>,
    limit: f32,
) -> Floats<S> {
    match &expression.shape {
        &Shape::Number(number) => block.floats(number as f32),
        &Shape::Leaf(Sensor::Constant(number)) => block.floats(number),
        Shape::Leaf(Sensor::Energy) => block.hunger,
        &Shape::Leaf(Sensor::Column(column)) => block.column(column),
        Shape::Leaf(sensor) => read(block, findings, sensor, asked, limit),
        _ => work_out(block, findings, expression, asked),
    }
}

#[inline(never)]
#[simd]
fn work_out<S: Simd>(
    block: &Block<S>,
    findings: &mut Findings<S>,
    expression: &Expression,
    asked: Mask<S>,
) -> Floats<S> {
    match &expression.shape {
        Shape::Call(function, inner) => {
            let inner = operand(block, findings, inner, asked, f32::INFINITY);
            match function {
                Function::Negative => -inner,
                Function::Abs => inner.abs(),
                Function::Sqrt => inner.sqrt(),
            }
        }
        Shape::Chain(first, rest) => {
            let mut left = operand(block, findings, first, asked, f32::INFINITY);
            for (operator, right) in rest {
                let right = operand(block, findings, right, asked, f32::INFINITY);
                // CPUs differ in what their own minimum makes of NaN.
                let undefined = !left.simd_eq(left);
                left = match operator {
                    Operator::Plus => left + right,
                    Operator::Minus => left - right,
                    Operator::Times => left * right,
                    Operator::Over => left / right,
                    Operator::Min => (left.simd_le(right) | undefined).select(left, right),
                    Operator::Max => (left.simd_ge(right) | undefined).select(left, right),
                };
            }
            left
        }
        _ => one_where(block, holds(block, findings, expression, asked)),
    }
}

#[inline(always)]
fn one_where<S: Simd>(block: &Block<S>, yes: Mask<S>) -> Floats<S> {
    yes.select(block.floats(1.0), block.floats(0.0))
}

#[inline(never)]
#[simd]
fn read<S: Simd>(
    block: &Block<S>,
    findings: &mut Findings<S>,
    sensor: &Sensor,
    asked: Mask<S>,
    limit: f32,
) -> Floats<S> {
    match *sensor {
        Sensor::Constant(number) => block.floats(number),
        Sensor::Distance(target) => findings.nearest(block, target, asked, limit, Cone::ALL_ROUND).square.sqrt(),
        Sensor::Sees(target) => {
            let found = findings.nearest(block, target, asked, block.widest_sight, block.species.cone);
            one_where(block, found.square.simd_lt(block.sight * block.sight))
        }
        Sensor::Within(Target::Grass, radius) => green_cells(block, asked, Some(radius)),
        Sensor::Within(Target::Goal, radius) => one_where(
            block,
            findings.nearest(block, Target::Goal, asked, radius, Cone::ALL_ROUND).square.simd_lt(radius * radius),
        ),
        Sensor::Within(target, radius) => {
            let mut total = block.floats(0.0);
            for things in target.things() {
                total += count(block, things, block.floats(radius), Cone::ALL_ROUND);
            }
            total
        }
        Sensor::Neighbors => findings.seen(block),
        Sensor::Threat { obstacles } => one_where(block, findings.threat(block, obstacles).exists()),
        Sensor::Energy => block.hunger,
        Sensor::Speed => block.v.length(),
        Sensor::Tick => block.floats(block.scene.tick),
        Sensor::X => block.p.x,
        Sensor::Y => block.p.y,
        Sensor::OnGrass => green_cells(block, asked, None),
        Sensor::Column(column) => block.column(column),
        Sensor::Resting(None) => block.floats(0.0),
        Sensor::Resting(Some(column)) => one_where(block, block.column(column).simd_gt(0.0)),
        Sensor::OfTarget(ref sensor) => of_victim(block, sensor),
    }
}

#[cold]
#[simd]
fn of_victim<S: Simd>(block: &Block<S>, sensor: &Sensor) -> Floats<S> {
    match block.victim {
        Some(victim) => read(victim, &mut Findings::new(victim), sensor, victim.live, f32::INFINITY),
        None => block.floats(0.0),
    }
}

/// How many green cells have their center closer than `radius` to each boid, or with none are under it.
#[simd]
fn green_cells<S: Simd>(block: &Block<S>, asked: Mask<S>, radius: Option<f32>) -> Floats<S> {
    let mut counts = block.floats(0.0);
    let Some(pasture) = &block.scene.pasture else { return counts };
    for lane in lanes_of(asked) {
        let spot = block.p.lane(lane);
        let mut count = 0;
        match radius {
            Some(it) => pasture.near(spot, it, block.fed, |_, [x, y]| count += u32::from(x * x + y * y < it * it)),
            None => count = pasture.is_green(pasture.cell_at(spot), block.fed).into(),
        }
        counts[lane] = count as f32;
    }
    counts
}
