//! Each [`Operation`] of the language, for a vector of boids in 32 bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use flockd_scenario::language::{Comparison, Operation};

use super::elementary;
use super::random::{Draws, to_unit};
use super::simd::{Floats, Ints, Mask};

/// Where an operation takes its arguments from and puts its results: one vector, or one for each of many neighbors.
pub trait Operands<S: Simd> {
    fn map(self, operation: impl Fn(Floats<S>, Floats<S>, Floats<S>) -> Floats<S>);
}

/// One vector of each.
pub struct Single<'a, S: Simd> {
    pub arguments: [Floats<S>; 3],
    pub result: &'a mut Floats<S>,
}

impl<S: Simd> Operands<S> for Single<'_, S> {
    #[inline(always)]
    fn map(self, operation: impl Fn(Floats<S>, Floats<S>, Floats<S>) -> Floats<S>) {
        *self.result = operation(self.arguments[0], self.arguments[1], self.arguments[2]);
    }
}

/// Whether each value counts as yes: it is defined, and not 0.
#[inline(always)]
pub fn holds<S: Simd>(value: Floats<S>) -> Mask<S> {
    value.abs().simd_gt(0.0)
}

/// 1 for yes, and 0 for no.
#[inline(always)]
pub fn one_where<S: Simd>(yes: Mask<S>) -> Floats<S> {
    (yes.to_vector() & 1.0_f32.to_bits() as i32).bitcast()
}

/// With an undefined value, no comparison holds.
#[inline(always)]
pub fn compare<S: Simd>(comparison: Comparison, a: Floats<S>, b: Floats<S>) -> Mask<S> {
    match comparison {
        Comparison::Less => a.simd_lt(b),
        Comparison::LessOrEqual => a.simd_le(b),
        Comparison::Greater => a.simd_gt(b),
        Comparison::GreaterOrEqual => a.simd_ge(b),
        Comparison::Equal => a.simd_eq(b),
        Comparison::NotEqual => a.simd_lt(b) | a.simd_gt(b),
    }
}

#[inline(always)]
pub fn apply<S: Simd>(simd: S, operation: Operation, operands: impl Operands<S>) {
    use Comparison::*;
    let [zero, one] = [Floats::<S>::splat(simd, 0.0), Floats::<S>::splat(simd, 1.0)];
    macro_rules! operations {
        ($($operation:pat => |$a:pat_param, $b:pat_param, $c:pat_param| $result:expr,)*) => {
            match operation {
                $($operation => operands.map(#[inline(always)] |$a, $b, $c| $result),)*
            }
        };
    }
    operations! {
        Operation::Negate => |a, _, _| -a,
        Operation::Abs => |a, _, _| a.abs(),
        Operation::Sqrt => |a, _, _| a.sqrt(),
        Operation::Exp => |a, _, _| elementary::exp::<S>(a),
        Operation::Log => |a, _, _| elementary::log::<S>(a),
        Operation::Sin => |a, _, _| elementary::sin::<S>(a),
        Operation::Cos => |a, _, _| elementary::cos::<S>(a),
        Operation::Floor => |a, _, _| a.floor() + 0.0,
        Operation::Sign => |a, _, _| holds::<S>(a).select(one.copysign(a), a),
        Operation::Not => |a, _, _| one_where::<S>(!holds::<S>(a)),
        Operation::Add => |a, b, _| a + b,
        Operation::Subtract => |a, b, _| a - b,
        Operation::Multiply => |a, b, _| a * b,
        Operation::Divide => |a, b, _| a / b,
        Operation::Remainder => |a, b, _| elementary::remainder::<S>(a, b),
        Operation::Power => |a, b, _| elementary::power::<S>(a, b),
        // CPUs differ in what their own minimum makes of NaN and of two zeros.
        Operation::Min => |a, b, _| (a.simd_le(b) | !a.simd_eq(a)).select(a, b),
        Operation::Max => |a, b, _| (a.simd_ge(b) | !a.simd_eq(a)).select(a, b),
        Operation::Compare(Less) => |a, b, _| one_where::<S>(compare::<S>(Less, a, b)),
        Operation::Compare(LessOrEqual) => |a, b, _| one_where::<S>(compare::<S>(LessOrEqual, a, b)),
        Operation::Compare(Greater) => |a, b, _| one_where::<S>(compare::<S>(Greater, a, b)),
        Operation::Compare(GreaterOrEqual) => |a, b, _| one_where::<S>(compare::<S>(GreaterOrEqual, a, b)),
        Operation::Compare(Equal) => |a, b, _| one_where::<S>(compare::<S>(Equal, a, b)),
        Operation::Compare(NotEqual) => |a, b, _| one_where::<S>(compare::<S>(NotEqual, a, b)),
        Operation::And => |a, b, _| one_where::<S>(holds::<S>(a) & holds::<S>(b)),
        Operation::Or => |a, b, _| one_where::<S>(holds::<S>(a) | holds::<S>(b)),
        Operation::Length => |a, b, _| elementary::length::<S>(a, b),
        Operation::InverseLength => |a, b, _| elementary::inverse_length::<S>(a, b),
        Operation::Angle => |a, b, _| elementary::angle::<S>(a, b),
        Operation::Shrink => |a, b, _| {
            let most = b.simd_lt(0.0).select(zero, b);
            a.simd_le(most).select(one, most / a)
        },
        // The hash of a NaN differs between CPUs, but what `noise` makes of it is undefined on all.
        Operation::Hash => |a, b, _| {
            let first = Draws::round::<S>((a + 0.0).bitcast::<Ints<S>>() ^ 0x9e37_79b9);
            to_unit::<S>(Draws::round::<S>(first ^ (b + 0.0).bitcast::<Ints<S>>()))
        },
        Operation::Select => |a, b, c| holds::<S>(a).select(b, c),
    }
}

/// An operation on numbers that are known.
pub fn apply_once(operation: Operation, arguments: [f32; 3]) -> f32 {
    dispatch!(Level::new(), simd => apply_to_one(simd, operation, arguments))
}

#[inline(never)]
#[simd]
fn apply_to_one<S: Simd>(simd: S, operation: Operation, numbers: [f32; 3]) -> f32 {
    let [a, b, c] = numbers;
    let arguments = [Floats::<S>::splat(simd, a), Floats::<S>::splat(simd, b), Floats::<S>::splat(simd, c)];
    let mut result = arguments[0];
    apply(simd, operation, Single { arguments, result: &mut result });
    result[0]
}

/// About the work of an operation, where that of an addition is 1.
pub fn effort(operation: Operation) -> f32 {
    use Operation::*;
    match operation {
        Power => 25.0,
        Log | Sin | Cos | Angle | Remainder | InverseLength => 8.0,
        Exp | Length | Hash => 5.0,
        Sqrt | Divide | Shrink => 3.0,
        Negate | Abs | Floor | Sign | Not | Add | Subtract | Multiply | Min | Max | Compare(_) | And | Or | Select => {
            1.0
        }
    }
}
