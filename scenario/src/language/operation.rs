//! The operations on plain numbers that every expression comes down to, and their values in 64 bits.
//!
//! An undefined value is NaN. The engine has each of these in 32 bits, for a vector of boids at a time.

use super::Comparison;

/// The multipliers of the 32-bit mixer behind `noise` and the engine's draws.
pub const HASH_ROUNDS: [u32; 2] = [0x21f0_aaad, 0x735a_2d97];
/// A vector that is shorter than this has no direction.
pub const SHORTEST: f64 = 1e-37;

/// What can be done to up to three numbers, here called a, b and c.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Operation {
    Negate,
    Abs,
    Sqrt,
    Exp,
    Log,
    Sin,
    Cos,
    Floor,
    Sign,
    Not,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Compare(Comparison),
    And,
    Or,
    /// The length of the vector (a, b).
    Length,
    /// 1 over that, or 0 if the vector has no direction.
    InverseLength,
    /// The angle of that vector, over −180 and up to 180.
    Angle,
    /// The factor that cuts a vector of the length a to at most b.
    Shrink,
    /// A number from 0 up to 1 that follows from the bits of a and b.
    Hash,
    /// b if a holds, and else c.
    Select,
}

impl Operation {
    /// Its value. It ignores the arguments that it does not take.
    #[inline(always)]
    pub fn apply(self, [a, b, c]: [f64; 3]) -> f64 {
        let holds = |value: f64| value.abs() > 0.0;
        match self {
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => libm::exp(a),
            Self::Log => libm::log(a),
            Self::Sin => sine(a),
            Self::Cos => sine(90.0 - (a % 360.0).abs()),
            Self::Floor => a.floor(),
            Self::Sign if holds(a) => a.signum(),
            Self::Sign => a,
            Self::Not => (!holds(a)).into(),
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Remainder => remainder(a, b),
            Self::Power => power(a, b),
            Self::Min if a <= b || a.is_nan() => a,
            Self::Max if a >= b || a.is_nan() => a,
            Self::Min | Self::Max => b,
            Self::Compare(comparison) => comparison.holds(a, b).into(),
            Self::And => (holds(a) && holds(b)).into(),
            Self::Or => (holds(a) || holds(b)).into(),
            Self::Length => (a * a + b * b).sqrt(),
            Self::InverseLength if (a * a + b * b).sqrt() < SHORTEST => 0.0,
            Self::InverseLength => (a * a + b * b).sqrt().recip(),
            Self::Angle if a == 0.0 && b == 0.0 => 0.0,
            Self::Angle => libm::atan2(b + 0.0, a).to_degrees(),
            Self::Shrink if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Shrink if a > b.max(0.0) => b.max(0.0) / a,
            Self::Shrink => 1.0,
            Self::Hash => hash(a as f32, b as f32).into(),
            Self::Select if holds(a) => b,
            Self::Select => c,
        }
    }
}

/// Exact at each quarter turn.
fn sine(degrees: f64) -> f64 {
    let turn = degrees % 360.0;
    let half_turns = (turn / 180.0).round();
    libm::sin((turn - 180.0 * half_turns).to_radians()) * if half_turns.abs() == 1.0 { -1.0 } else { 1.0 }
}

fn remainder(a: f64, b: f64) -> f64 {
    let rest = a % b;
    let rest = if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest };
    match rest == b {
        _ if b.is_infinite() => f64::NAN,
        true => 0.0,
        false => rest + 0.0,
    }
}

fn power(base: f64, exponent: f64) -> f64 {
    if base.is_nan() || exponent.is_nan() {
        return f64::NAN;
    }
    if exponent.fract() != 0.0 || exponent.abs() > u32::MAX.into() {
        return libm::pow(base, exponent);
    }
    let (mut result, mut square, mut bits) = (1.0, base, exponent.abs() as u32);
    while bits > 0 {
        result *= if bits & 1 == 1 { square } else { 1.0 };
        (square, bits) = (square * square, bits >> 1);
    }
    if exponent < 0.0 { result.recip() } else { result }
}

fn hash(a: f32, b: f32) -> f32 {
    let mut bits = 0x9e37_79b9;
    for key in [a, b] {
        bits ^= (key + 0.0).to_bits();
        bits = (bits ^ bits >> 16).wrapping_mul(HASH_ROUNDS[0]);
        bits = (bits ^ bits >> 15).wrapping_mul(HASH_ROUNDS[1]);
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}
