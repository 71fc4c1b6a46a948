//! What can be known of a formula's value before its leaves are, by interval arithmetic.

use super::{Comparison, Interpreter, Node, Operation, Symbol, Total, Value};

/// The least and the most that a value can be. With either at NaN, it may be anything, or undefined.
pub type Bounds = [f64; 2];

const UNKNOWN: Bounds = [f64::NAN; 2];

impl Node<Symbol> {
    /// Bounds of its value, given those of each leaf, which is a number. They may be wider than it gets.
    pub fn bounds(&self, leaf: &dyn Fn(&Symbol) -> Bounds) -> Bounds {
        self.interpret(&mut Intervals(leaf)).number()
    }
}

struct Intervals<'a>(&'a dyn Fn(&Symbol) -> Bounds);

impl Interpreter for Intervals<'_> {
    type Number = Bounds;

    fn constant(&mut self, number: f64) -> Bounds {
        [number; 2]
    }

    fn read(&mut self, symbol: &Symbol) -> Value<Bounds> {
        Value::Number(self.0(symbol))
    }

    fn total(&mut self, _: &Total<Symbol>) -> Value<Bounds> {
        Value::Number(UNKNOWN)
    }

    fn apply(&mut self, operation: Operation, arguments @ [a, b, c]: [Bounds; 3]) -> Bounds {
        use Operation::*;
        if arguments.iter().all(|[low, high]| low == high) {
            return [operation.apply([a[0], b[0], c[0]]); 2];
        }
        let has_zero = |[low, high]: Bounds| low <= 0.0 && high >= 0.0;
        let is_whole = |[low, high]: Bounds| low == high && low.fract() == 0.0;
        match operation {
            Compare(comparison) => compared(comparison, a, b),
            Not => [1.0 - truth(a)[1], 1.0 - truth(a)[0]],
            And => at_corners(Min, truth(a), truth(b)),
            Or => at_corners(Max, truth(a), truth(b)),
            Select if truth(a) == [1.0; 2] => b,
            Select if truth(a) == [0.0; 2] => c,
            Select => [Min.apply([b[0], c[0], 0.0]), Max.apply([b[1], c[1], 0.0])],
            Hash => [0.0, 1.0],
            _ if a.iter().chain(&b).any(|end| !end.is_finite()) && matches!(operation, Sin | Cos | Remainder) => {
                UNKNOWN
            }
            _ if a.iter().chain(&b).any(|end| end.is_nan()) => UNKNOWN,
            Sin | Cos => [-1.0, 1.0],
            Angle => [-180.0, 180.0],
            Shrink => [0.0, 1.0],
            Divide | Remainder if has_zero(b) => UNKNOWN,
            Remainder => [b[0].min(0.0), b[1].max(0.0)],
            Abs => magnitude(a),
            InverseLength if has_zero(a) && has_zero(b) => UNKNOWN,
            Length | InverseLength => at_corners(operation, magnitude(a), magnitude(b)),
            Power if is_whole(b) && b[0] % 2.0 == 0.0 => at_corners(Power, magnitude(a), b),
            Power if a[0] < 0.0 && !(is_whole(b) && b[0] > 0.0) => UNKNOWN,
            Negate | Sqrt | Exp | Log | Floor | Sign | Add | Subtract | Multiply | Divide | Power | Min | Max => {
                at_corners(operation, a, b)
            }
        }
    }
}

fn truth([low, high]: Bounds) -> Bounds {
    [(low > 0.0 || high < 0.0).into(), (low != 0.0 || high != 0.0).into()]
}

fn magnitude([low, high]: Bounds) -> Bounds {
    [low.max(-high).max(0.0), high.max(-low)]
}

/// For an operation that only rises or only falls with each argument.
fn at_corners(operation: Operation, a: Bounds, b: Bounds) -> Bounds {
    let corners = [0, 1, 2, 3].map(|corner| operation.apply([a[corner / 2], b[corner % 2], 0.0]));
    match corners.iter().any(|corner| corner.is_nan()) {
        true => UNKNOWN,
        false => [f64::min, f64::max].map(|pick| corners.into_iter().fold(corners[0], pick)),
    }
}

fn compared(comparison: Comparison, left: Bounds, right: Bounds) -> Bounds {
    // The difference of the sides is at its least in the first of these, and at its most in the second.
    let ends = [comparison.holds(left[0], right[1]), comparison.holds(left[1], right[0])];
    let is_unknown = left.iter().chain(&right).any(|end| end.is_nan());
    let may_be_equal = left[0] <= right[1] && right[0] <= left[1];
    let is_mixed = ends[0] != ends[1] || (may_be_equal && comparison.holds(0.0, 0.0) != ends[0]);
    if is_unknown || is_mixed { [0.0, 1.0] } else { [ends[0].into(); 2] }
}
