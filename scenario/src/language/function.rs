//! The table of the language's functions, with the types that they take and give.

use Type::{Number, Vector};

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Type {
    Number,
    Vector,
}

/// How a function is called.
pub(crate) struct Signature {
    /// A call with a name for each argument, such as `limit(v, most)`.
    pub usage: &'static str,
    pub arguments: &'static [Type],
    pub result: Type,
}

macro_rules! functions {
    ($($function:ident $usage:literal ($($argument:ident),*) -> $result:ident;)*) => {
        /// A function, or an operator that is not part of a chain.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Function { $(#[doc = concat!("`", $usage, "`")] $function),* }

        impl Function {
            const ALL: &[Self] = &[$(Self::$function),*];

            pub(crate) fn signature(self) -> Signature {
                match self {
                    $(Self::$function => Signature { usage: $usage, arguments: &[$($argument),*], result: $result }),*
                }
            }
        }
    };
}

// `-a` and `if` also work on vectors. `Function::arity` has those whose number of arguments varies. The
// resolver makes a `FieldReading` of each of the last two.
functions! {
    Negative "-a" (Number) -> Number;
    Power "a ^ b" (Number, Number) -> Number;
    X "v.x" (Vector) -> Number;
    Y "v.y" (Vector) -> Number;
    Min "min(a, b)" (Number, Number) -> Number;
    Max "max(a, b)" (Number, Number) -> Number;
    Abs "abs(a)" (Number) -> Number;
    Sqrt "sqrt(a)" (Number) -> Number;
    Exp "exp(a)" (Number) -> Number;
    Log "log(a)" (Number) -> Number;
    Sin "sin(angle)" (Number) -> Number;
    Cos "cos(angle)" (Number) -> Number;
    Floor "floor(a)" (Number) -> Number;
    Sign "sign(a)" (Number) -> Number;
    If "if(condition, a, b)" (Number, Number, Number) -> Number;
    Random "random()" () -> Number;
    Normal "normal()" () -> Number;
    Noise "noise(a, b, c)" (Number, Number, Number) -> Number;
    Vector "vector(x, y)" (Number, Number) -> Vector;
    Direction "direction(angle)" (Number) -> Vector;
    Length "length(v)" (Vector) -> Number;
    Angle "angle(v)" (Vector) -> Number;
    Unit "unit(v)" (Vector) -> Vector;
    Limit "limit(v, most)" (Vector, Number) -> Vector;
    Rotate "rotate(v, angle)" (Vector, Number) -> Vector;
    Dot "dot(u, v)" (Vector, Vector) -> Number;
    Cross "cross(u, v)" (Vector, Vector) -> Number;
    Steer "steer(v)" (Vector) -> Vector;
    Gradient "gradient(field)" (Number) -> Vector;
    At "a field, at an offset" (Number, Vector) -> Number;
}

impl Function {
    /// Each one that has a name, with that name.
    pub(crate) fn named() -> impl Iterator<Item = (&'static str, Self)> {
        Self::ALL.iter().filter_map(|function| Some((function.signature().usage.split_once('(')?.0, *function)))
    }

    /// The fewest and the most arguments that it takes.
    pub(crate) fn arity(self) -> [usize; 2] {
        match self {
            Self::Min | Self::Max => [2, usize::MAX],
            Self::Noise => [1, 3],
            _ => [self.signature().arguments.len(); 2],
        }
    }
}

/// How a total makes one value of many.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Reduction {
    Sum,
    Mean,
    Least,
    Most,
    /// Over neighbors only.
    Nearest,
    /// Over a whole species only.
    StandardDeviation,
}

impl Reduction {
    pub(crate) const NAMED: [(&str, Self); 6] = [
        ("sum", Self::Sum),
        ("mean", Self::Mean),
        ("least", Self::Least),
        ("most", Self::Most),
        ("nearest", Self::Nearest),
        ("sd", Self::StandardDeviation),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    pub(crate) fn takes_vectors(self) -> bool {
        matches!(self, Self::Sum | Self::Mean | Self::Nearest)
    }
}
