//! What reading a field means.

use super::interpret::Place;
use super::{Interpreter, Node, Operation, Sensor, Symbol, Value};
use crate::{Domain, Edges, Terrain};

/// `NAME`, `NAME(v)` or `gradient(NAME)`.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldReading<L> {
    /// The field's index in name order.
    pub field: usize,
    /// Whether it is read where the boid under attack is.
    pub of_target: bool,
    /// The v of `NAME(v)`.
    pub offset: Option<Node<L>>,
    /// Whether it is `gradient(NAME)`.
    pub is_gradient: bool,
    /// What gives the field's values.
    pub source: FieldSource<L>,
}

/// What gives a field's values.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum FieldSource<L> {
    /// Cells with this side.
    Cells(f64),
    /// Its formula, written out. The spans in that are of the formula's text.
    Formula { tree: Node<L>, domain: Domain, world: Terrain },
}

impl FieldReading<Symbol> {
    pub(super) fn interpret<I: Interpreter>(&self, with: &mut I, place: Place<I>) -> Value<I::Number> {
        let whose = if self.of_target { Symbol::Target } else { Symbol::Own };
        let mut point = place.unwrap_or_else(|| with.read(&whose(Sensor::Position)).vector());
        if let Some(offset) = &self.offset {
            let offset = offset.interpret_at(with, place).vector();
            point = [0, 1].map(|axis| with.binary(Operation::Add, point[axis], offset[axis]));
        }
        if !self.is_gradient {
            return Value::Number(self.value(with, point, [0, 0]));
        }
        let cell = if let FieldSource::Cells(cell) = self.source { cell } else { 1.0 };
        Value::Vector([[1, 0], [0, 1]].map(|step: [i8; 2]| {
            let [on, back] = [step, step.map(|cells| -cells)].map(|step| self.value(with, point, step));
            let rise = with.binary(Operation::Subtract, on, back);
            with.with_constant(Operation::Divide, rise, 2.0 * cell)
        }))
    }

    /// The value a `step` of cells from a point.
    fn value<I: Interpreter>(&self, with: &mut I, point: [I::Number; 2], step: [i8; 2]) -> I::Number {
        use Operation::{Add, Max, Min, Remainder};
        let FieldSource::Formula { tree, domain, world } = &self.source else {
            return with.cell(self.field, point, step);
        };
        let inside = [(0, world.width), (1, world.height)].map(|(axis, side)| {
            let moved = match step[axis] {
                0 if self.offset.is_none() => return point[axis],
                0 => point[axis],
                cells => with.with_constant(Add, point[axis], cells.into()),
            };
            if world.edges == Edges::Wrap {
                return with.with_constant(Remainder, moved, side);
            }
            let not_before = with.with_constant(Max, moved, 0.0);
            with.with_constant(Min, not_before, side)
        });
        let result = tree.interpret_at(with, Some(inside)).number();
        domain.fit(with, result)
    }
}
