//! What each part of an expression means, as operations on plain numbers.
//!
//! This is the one place at which vectors are split into numbers. Working an expression out, bounding it and compiling
//! it are each an [`Interpreter`].

use super::{Function, Node, NodeKind, Operation, Operator, Radius, Sensor, Subject, Symbol, Total, Type};

/// The points of `noise` that have a random value, to a unit. Every third one, on average, is the top of a hill.
const NOISE_POINTS: f64 = 2.5;
/// Of any function but `min` and `max`, with those that the resolver adds.
const MOST_ARGUMENTS: usize = 4;

/// Inside a field's formula, the point that it is worked out for.
pub(super) type Place<I> = Option<[<I as Interpreter>::Number; 2]>;

/// A number or a vector, made of numbers of the type `N`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value<N> {
    Number(N),
    Vector([N; 2]),
}

impl<N: Copy> Value<N> {
    /// The number, or the x of a vector.
    pub fn number(self) -> N {
        self.vector()[0]
    }

    /// The vector, or a number twice.
    pub fn vector(self) -> [N; 2] {
        match self {
            Self::Number(number) => [number; 2],
            Self::Vector(vector) => vector,
        }
    }

    /// Its one or two numbers.
    pub fn parts(&self) -> &[N] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::Vector(vector) => vector,
        }
    }

    /// The same with each of its numbers changed.
    pub fn map<M>(self, mut change: impl FnMut(N) -> M) -> Value<M> {
        match self {
            Self::Number(number) => Value::Number(change(number)),
            Self::Vector(vector) => Value::Vector(vector.map(change)),
        }
    }

    /// It is a vector if either is.
    fn zip(self, other: Self, mut join: impl FnMut(N, N) -> N) -> Self {
        match (self, other) {
            (Self::Number(one), Self::Number(other)) => Self::Number(join(one, other)),
            _ => Self::Vector([0, 1].map(|axis| join(self.vector()[axis], other.vector()[axis]))),
        }
    }
}

/// Something that can be done with an expression, one operation at a time.
pub trait Interpreter: Sized {
    /// What stands for a number.
    type Number: Copy;

    /// A number that is known.
    fn constant(&mut self, number: f64) -> Self::Number;
    /// An operation. One that takes fewer than three arguments is given its last one again.
    fn apply(&mut self, operation: Operation, arguments: [Self::Number; 3]) -> Self::Number;
    /// What a name stands for.
    fn read(&mut self, symbol: &Symbol) -> Value<Self::Number>;
    /// The value of a total.
    fn total(&mut self, total: &Total<Symbol>) -> Value<Self::Number>;

    /// The value of a field in the cell that is a `step` from the one under a point. It is undefined where there is no world.
    fn cell(&mut self, _field: usize, _point: [Self::Number; 2], _step: [i8; 2]) -> Self::Number {
        self.constant(f64::NAN)
    }

    /// An operation on one number.
    fn unary(&mut self, operation: Operation, a: Self::Number) -> Self::Number {
        self.apply(operation, [a; 3])
    }

    /// An operation on two.
    fn binary(&mut self, operation: Operation, a: Self::Number, b: Self::Number) -> Self::Number {
        self.apply(operation, [a, b, b])
    }

    /// An operation on a number and a known one.
    fn with_constant(&mut self, operation: Operation, a: Self::Number, b: f64) -> Self::Number {
        let b = self.constant(b);
        self.binary(operation, a, b)
    }

    /// A vector times a number.
    fn scaled(&mut self, vector: [Self::Number; 2], factor: Self::Number) -> [Self::Number; 2] {
        vector.map(|part| self.binary(Operation::Multiply, part, factor))
    }

    /// A vector at length 1, or zero for zero.
    fn unit(&mut self, [x, y]: [Self::Number; 2]) -> [Self::Number; 2] {
        let factor = self.binary(Operation::InverseLength, x, y);
        self.scaled([x, y], factor)
    }

    /// The products of the x's and of the y's of two vectors, joined by an operation.
    fn products(&mut self, join: Operation, one: [Self::Number; 2], other: [Self::Number; 2]) -> Self::Number {
        let [first, second] = [0, 1].map(|axis| self.binary(Operation::Multiply, one[axis], other[axis]));
        self.binary(join, first, second)
    }
}

impl Total<Symbol> {
    /// The species and the radius of a total over neighbors.
    pub fn neighbors(&self) -> Option<(&[usize], Radius)> {
        match self.among.as_ref()?.leaf()? {
            Symbol::Own(Sensor::Within(Subject::Boids(species), radius)) => Some((species, *radius)),
            _ => None,
        }
    }
}

impl Node<Symbol> {
    /// What an interpreter makes of it.
    pub fn interpret<I: Interpreter>(&self, with: &mut I) -> Value<I::Number> {
        self.interpret_at(with, None)
    }

    pub(super) fn interpret_at<I: Interpreter>(&self, with: &mut I, place: Place<I>) -> Value<I::Number> {
        let mut join = |operation, parts: &[Self]| Value::Number(fold(with, place, operation, parts));
        match &self.kind {
            NodeKind::All(parts) => join(Operation::And, parts),
            NodeKind::Any(parts) => join(Operation::Or, parts),
            NodeKind::Compare(comparison, sides) => join(Operation::Compare(*comparison), &sides[..]),
            NodeKind::Call(Function::Min, parts) => join(Operation::Min, parts),
            NodeKind::Call(Function::Max, parts) => join(Operation::Max, parts),
            NodeKind::Number(number) => Value::Number(with.constant(*number)),
            NodeKind::Leaf(Symbol::Constant(number)) => Value::Number(with.constant(*number)),
            NodeKind::Leaf(symbol) => match (symbol, place) {
                (Symbol::Own(Sensor::Position), Some(point)) => Value::Vector(point),
                (Symbol::Own(Sensor::X), Some([x, _])) => Value::Number(x),
                (Symbol::Own(Sensor::Y), Some([_, y])) => Value::Number(y),
                _ => with.read(symbol),
            },
            NodeKind::Field(reading) => reading.interpret(with, place),
            NodeKind::Not(inner) => inner.interpret_at(with, place).map(|inner| with.unary(Operation::Not, inner)),
            NodeKind::Call(function, arguments) => {
                // A formula is worked out in every tick, which must not allocate.
                let mut values = [arguments[0].interpret_at(with, place); MOST_ARGUMENTS];
                values
                    .iter_mut()
                    .zip(arguments)
                    .skip(1)
                    .for_each(|(value, argument)| *value = argument.interpret_at(with, place));
                call(with, *function, &values[..arguments.len()])
            }
            NodeKind::Chain(first, rest) => {
                rest.iter().fold(first.interpret_at(with, place), |left, (operator, right)| {
                    let operation = match operator {
                        Operator::Add => Operation::Add,
                        Operator::Subtract => Operation::Subtract,
                        Operator::Multiply => Operation::Multiply,
                        Operator::Divide => Operation::Divide,
                        Operator::Remainder => Operation::Remainder,
                    };
                    left.zip(right.interpret_at(with, place), |a, b| with.binary(operation, a, b))
                })
            }
            NodeKind::Total(total) => with.total(total),
            NodeKind::Definition(_, inner) => inner.interpret_at(with, place),
        }
    }

    /// Its value in 64 bits, given that of each leaf, or the x of one that is a vector. It is NaN where it is undefined.
    pub fn value(&self, leaf: &dyn Fn(&Symbol) -> f64) -> f64 {
        self.value_with_totals(leaf, &mut |_| Value::Number(0.0))
    }

    /// The same, given the value of each total too.
    pub fn value_with_totals(&self, leaf: &dyn Fn(&Symbol) -> f64, total: &mut TotalValue) -> f64 {
        self.interpret(&mut Calculator { leaf, total }).number()
    }

    /// The innermost part of its own text that is undefined whatever the leaves are, other than those that are `known`.
    pub(crate) fn undefined_part(&self, known: &dyn Fn(&Symbol) -> Option<f64>) -> Option<&Self> {
        let is_known = |node: &&Self| match &node.kind {
            NodeKind::Total(_) | NodeKind::Field(_) => false,
            NodeKind::Leaf(leaf) => known(leaf).is_some(),
            _ => true,
        };
        let parts = match &self.kind {
            NodeKind::Definition(..) => Vec::new(),
            NodeKind::Field(reading) => reading.offset.iter().collect(),
            _ => self.parts(),
        };
        parts.into_iter().rev().find_map(|part| part.undefined_part(known)).or_else(|| {
            let is_undefined =
                self.nodes().iter().all(is_known) && self.value(&|leaf| known(leaf).unwrap_or(0.0)).is_nan();
            is_undefined.then_some(self)
        })
    }
}

fn fold<I: Interpreter>(with: &mut I, place: Place<I>, operation: Operation, parts: &[Node<Symbol>]) -> I::Number {
    let first = parts[0].interpret_at(with, place).number();
    parts[1..].iter().fold(first, |left, right| {
        let right = right.interpret_at(with, place).number();
        with.binary(operation, left, right)
    })
}

fn call<I: Interpreter>(with: &mut I, function: Function, arguments: &[Value<I::Number>]) -> Value<I::Number> {
    use Operation::*;
    let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
    let (a, b, [x, y]) = (first.number(), last.number(), first.vector());
    Value::Number(match function {
        Function::Negative => return first.map(|part| with.unary(Negate, part)),
        Function::If => return arguments[1].zip(last, |yes, no| with.apply(Select, [a, yes, no])),
        Function::Vector => return Value::Vector([a, b]),
        Function::Direction => return Value::Vector([Cos, Sin].map(|operation| with.unary(operation, a))),
        Function::Unit => return Value::Vector(with.unit([x, y])),
        Function::Limit => {
            let factor = shrink(with, [x, y], b);
            return Value::Vector(with.scaled([x, y], factor));
        }
        Function::Rotate => {
            let [cosine, sine] = [Cos, Sin].map(|operation| with.unary(operation, b));
            return Value::Vector([
                with.products(Subtract, [x, y], [cosine, sine]),
                with.products(Add, [x, y], [sine, cosine]),
            ]);
        }
        Function::Steer => {
            return Value::Vector(steer(with, [x, y], arguments[1].vector(), [arguments[2].number(), b]));
        }
        Function::X | Function::Random => x,
        Function::Gradient | Function::At => with.constant(f64::NAN),
        Function::Y => y,
        Function::Power => with.binary(Power, a, b),
        Function::Min => with.binary(Min, a, b),
        Function::Max => with.binary(Max, a, b),
        Function::Abs => with.unary(Abs, a),
        Function::Sqrt => with.unary(Sqrt, a),
        Function::Exp => with.unary(Exp, a),
        Function::Log => with.unary(Log, a),
        Function::Sin => with.unary(Sin, a),
        Function::Cos => with.unary(Cos, a),
        Function::Floor => with.unary(Floor, a),
        Function::Sign => with.unary(Sign, a),
        Function::Normal => normal(with, [a, b]),
        Function::Noise => {
            let cells = [0, 1, 2].map(|axis| {
                arguments[..arguments.len() - 1].get(axis).map(|coordinate| noise_cell(with, coordinate.number()))
            });
            let value = noise(with, b, &cells);
            let value = with.with_constant(Max, value, 0.0);
            with.with_constant(Min, value, 1.0)
        }
        Function::Length => with.binary(Length, x, y),
        Function::Angle => with.binary(Angle, x, y),
        Function::Dot => with.products(Add, [x, y], last.vector()),
        Function::Cross => with.products(Subtract, [x, y], [last.vector()[1], b]),
    })
}

fn shrink<I: Interpreter>(with: &mut I, [x, y]: [I::Number; 2], most: I::Number) -> I::Number {
    let length = with.binary(Operation::Length, x, y);
    with.binary(Operation::Shrink, length, most)
}

/// Reynolds (1987).
fn steer<I: Interpreter>(
    with: &mut I,
    wish: [I::Number; 2],
    velocity: [I::Number; 2],
    [max_speed, max_force]: [I::Number; 2],
) -> [I::Number; 2] {
    let inverse = with.binary(Operation::InverseLength, wish[0], wish[1]);
    let heading = with.scaled(wish, inverse);
    let desired = with.scaled(heading, max_speed);
    let change = [0, 1].map(|axis| with.binary(Operation::Subtract, desired[axis], velocity[axis]));
    let factor = shrink(with, change, max_force);
    // Where `inverse` does not hold it is 0 or undefined, and so is the result.
    let factor = with.apply(Operation::Select, [inverse, factor, inverse]);
    with.scaled(change, factor)
}

/// Box and Muller (1958).
fn normal<I: Interpreter>(with: &mut I, [first, second]: [I::Number; 2]) -> I::Number {
    let one = with.constant(1.0);
    let above_zero = with.binary(Operation::Subtract, one, first);
    let logarithm = with.unary(Operation::Log, above_zero);
    let square = with.with_constant(Operation::Multiply, logarithm, -2.0);
    let radius = with.unary(Operation::Sqrt, square);
    let angle = with.with_constant(Operation::Multiply, second, 360.0);
    let cosine = with.unary(Operation::Cos, angle);
    with.binary(Operation::Multiply, radius, cosine)
}

/// The two points of `noise` that a coordinate lies between, and the weight of the second: the quintic of Perlin (2002).
fn noise_cell<I: Interpreter>(with: &mut I, coordinate: I::Number) -> [I::Number; 3] {
    let place = with.with_constant(Operation::Multiply, coordinate, NOISE_POINTS);
    let low = with.unary(Operation::Floor, place);
    let high = with.with_constant(Operation::Add, low, 1.0);
    let share = with.binary(Operation::Subtract, place, low);
    let mut weight = with.constant(6.0);
    for coefficient in [Some(-15.0), Some(10.0), None, None, None] {
        weight = with.binary(Operation::Multiply, weight, share);
        weight = coefficient.map_or(weight, |coefficient| with.with_constant(Operation::Add, weight, coefficient));
    }
    [low, high, weight]
}

/// Value noise along the axes of these `cells`. An axis with none is at 0.
fn noise<I: Interpreter>(with: &mut I, hash: I::Number, cells: &[Option<[I::Number; 3]>]) -> I::Number {
    let Some((cell, rest)) = cells.split_first() else { return hash };
    let Some([low, high, weight]) = *cell else {
        let hash = with.with_constant(Operation::Hash, hash, 0.0);
        return noise(with, hash, rest);
    };
    let [low, high] = [low, high].map(|point| {
        let hash = with.binary(Operation::Hash, hash, point);
        noise(with, hash, rest)
    });
    let rise = with.binary(Operation::Subtract, high, low);
    let rise = with.binary(Operation::Multiply, rise, weight);
    with.binary(Operation::Add, low, rise)
}

type TotalValue<'a> = dyn FnMut(&Total<Symbol>) -> Value<f64> + 'a;

/// Works an expression out in 64 bits.
pub(crate) struct Calculator<'a, 'b> {
    pub leaf: &'a dyn Fn(&Symbol) -> f64,
    pub total: &'a mut TotalValue<'b>,
}

impl Interpreter for Calculator<'_, '_> {
    type Number = f64;

    fn constant(&mut self, number: f64) -> f64 {
        number
    }

    #[inline]
    fn apply(&mut self, operation: Operation, arguments: [f64; 3]) -> f64 {
        operation.apply(arguments)
    }

    fn read(&mut self, symbol: &Symbol) -> Value<f64> {
        match symbol.kind() {
            Type::Number => Value::Number((self.leaf)(symbol)),
            Type::Vector => Value::Vector([(self.leaf)(symbol), 0.0]),
        }
    }

    fn total(&mut self, total: &Total<Symbol>) -> Value<f64> {
        (self.total)(total)
    }
}
