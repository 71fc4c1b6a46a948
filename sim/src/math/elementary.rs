//! The elementary functions in each lane, built from exactly rounded operations so that every CPU gives the same bits.
//!
//! Each polynomial is a minimax fit of the relative error, apart from the series of the logarithm.
//!
//! An undefined value is NaN. Its sign and its payload differ between CPUs, so no result may depend on them.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use flockd_scenario::language::SHORTEST;

use super::simd::{Floats, Ints, Mask, lanes_of};

/// Adding this rounds a small number to a whole one, which is then in the lowest bits of the sum.
const ROUNDER: f32 = 12_582_912.0;
/// Up to these, taking whole multiples from an angle or a dividend is exact.
const LARGEST_ANGLE: f32 = 1.6e7;
const LARGEST_QUOTIENT: f32 = 4_096.0;

#[inline(always)]
fn all<S: Simd>(like: Floats<S>, value: f32) -> Floats<S> {
    Floats::<S>::splat(like.token(), value)
}

/// `value` where `mask` holds, and `otherwise` elsewhere.
#[inline(always)]
fn set<S: Simd>(mask: Mask<S>, value: f32, otherwise: Floats<S>) -> Floats<S> {
    mask.select(all::<S>(otherwise, value), otherwise)
}

/// By Horner's method, with the highest power first.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Floats<S>, coefficients: [f32; N]) -> Floats<S> {
    let mut sum = x * coefficients[0] + coefficients[1];
    for coefficient in &coefficients[2..] {
        sum = sum * x + *coefficient;
    }
    sum
}

/// e to the power `rest` times 2 to the power of the whole number in `rounded`. `rest` is within half of ln 2.
#[inline(always)]
fn scaled_exp<S: Simd>(rounded: Floats<S>, rest: Floats<S>) -> Floats<S> {
    // The polynomial is doubled and the power halved, so that the highest power still fits into a float.
    // It is taken in pairs, after Estrin (1960), so that fewer operations wait for one another.
    let (high, middle, low) = (rest * 0.016_625_05 + 0.083_780_62, rest * 0.333_342_3 + 0.999_984_6, rest + rest + 2.0);
    let twice = (high * (rest * rest) + middle) * (rest * rest) + low;
    twice * ((rounded.bitcast::<Ints<S>>() + 126) << 23).bitcast::<Floats<S>>()
}

#[inline(always)]
pub fn exp<S: Simd>(x: Floats<S>) -> Floats<S> {
    let rounded = x * LOG2_E + ROUNDER;
    let halvings = rounded - ROUNDER;
    // Cody and Waite (1980): the first part of ln 2 is short, so its product is exact.
    let rest = x - halvings * 0.693_359_4 + halvings * 2.121_944_4e-4;
    set::<S>(x.simd_gt(88.722_83), f32::INFINITY, set::<S>(x.simd_lt(-86.6), 0.0, scaled_exp::<S>(rounded, rest)))
}

/// A positive number as a power of 2, and the natural logarithm of what is left, which is within half of ln 2.
#[inline(always)]
fn split_log<S: Simd>(x: Floats<S>) -> (Floats<S>, Floats<S>) {
    let is_tiny = x.simd_lt(f32::MIN_POSITIVE);
    let bits = is_tiny.select(x * 8_388_608.0, x).bitcast::<S::i32s>();
    let power = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let left = (bits - (power << 23)).bitcast::<Floats<S>>();
    let ratio = (left - 1.0) / (left + 1.0);
    let square = ratio * ratio;
    let tail = polynomial::<S, _>(square, [2.0 / 9.0, 2.0 / 7.0, 2.0 / 5.0, 2.0 / 3.0]) * square;
    (power.to_float::<Floats<S>>() - set::<S>(is_tiny, 23.0, all::<S>(x, 0.0)), ratio * tail + (ratio + ratio))
}

#[inline(always)]
pub fn log<S: Simd>(x: Floats<S>) -> Floats<S> {
    let (power, rest) = split_log::<S>(x);
    let usual = (x.simd_gt(0.0) & x.simd_lt(f32::INFINITY)).select(power * LN_2 + rest, x);
    set::<S>(x.simd_lt(0.0), f32::NAN, set::<S>(x.simd_eq(0.0), f32::NEG_INFINITY, usual))
}

#[inline(always)]
pub fn power<S: Simd>(base: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    let is_whole = exponent.floor().simd_eq(exponent) & exponent.abs().simd_lt(2_147_483_648.0);
    let mut result = base;
    if is_whole.any_true() {
        result = whole_power::<S>(base, is_whole.select(exponent, all::<S>(base, 0.0)));
    }
    if is_whole.any_false() {
        result = is_whole.select(result, real_power::<S>(base, exponent));
    }
    (base.simd_eq(base) & exponent.simd_eq(exponent)).select(result, all::<S>(base, f32::NAN))
}

/// By repeated squaring.
#[inline(always)]
fn whole_power<S: Simd>(base: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    let (mut result, mut square, mut bits) = (all::<S>(base, 1.0), base, exponent.abs().to_int::<S::i32s>());
    while bits.simd_gt(0).any_true() {
        result = (bits & 1).simd_eq(1).select(result * square, result);
        (square, bits) = (square * square, bits >> 1);
    }
    exponent.simd_lt(0.0).select(result.recip(), result)
}

#[inline(always)]
fn real_power<S: Simd>(base: Floats<S>, exponent: Floats<S>) -> Floats<S> {
    let size = base.abs();
    let (power, rest) = split_log::<S>(size);
    // The leading half of the exponent times the power is exact, and is most of the result's logarithm.
    let leading = (exponent.bitcast::<Ints<S>>() & 0xffff_f000).bitcast::<Floats<S>>();
    let (most, others) = (leading * power, (exponent - leading) * power + exponent * rest * LOG2_E);
    let logarithm = most + others;
    let rounded = logarithm + ROUNDER;
    let usual = scaled_exp::<S>(rounded, (most - (rounded - ROUNDER) + others) * LN_2);
    let is_usual =
        size.simd_gt(0.0) & size.simd_lt(f32::INFINITY) & logarithm.simd_lt(128.0) & logarithm.simd_gt(-125.0);
    let grows = !(size.simd_gt(1.0) ^ exponent.simd_gt(0.0));
    let extreme = set::<S>(size.simd_eq(1.0), 1.0, set::<S>(grows, f32::INFINITY, all::<S>(base, 0.0)));
    // Every float that is too large for `whole_power` is even.
    set::<S>(base.simd_lt(0.0) & exponent.abs().simd_lt(2_147_483_648.0), f32::NAN, is_usual.select(usual, extreme))
}

/// Takes whole multiples of `divisor` out of the `chosen` lanes, exactly.
#[inline(always)]
fn reduced<S: Simd>(mut x: Floats<S>, divisor: Floats<S>, chosen: Mask<S>) -> Floats<S> {
    if chosen.any_true() {
        reduce_lanes(x.as_mut_slice(), divisor.as_slice(), &mut lanes_of(chosen));
    }
    x
}

#[cold]
#[inline(never)]
fn reduce_lanes(x: &mut [f32], divisor: &[f32], lanes: &mut dyn Iterator<Item = usize>) {
    lanes.for_each(|lane| x[lane] = libm::fmodf(x[lane], divisor[lane]));
}

/// It has the sign of `divisor`, and is always smaller.
#[inline(always)]
pub fn remainder<S: Simd>(x: Floats<S>, divisor: Floats<S>) -> Floats<S> {
    let x = reduced::<S>(x, divisor, x.abs().simd_gt(divisor.abs() * LARGEST_QUOTIENT) & x.abs().simd_gt(8e6));
    let rest = x - (x / divisor).floor() * divisor;
    // Rounding the quotient can take one multiple too many or too few.
    let is_over = divisor.simd_gt(0.0).select(rest.simd_lt(0.0), rest.simd_gt(0.0));
    let rest = is_over.select(rest + divisor, rest);
    let is_outside =
        rest.abs().simd_ge(divisor.abs()) | divisor.simd_gt(0.0).select(rest.simd_lt(0.0), rest.simd_gt(0.0));
    set::<S>(is_outside, 0.0, rest) + 0.0
}

/// An angle as what is left of it within a quarter turn of a half turn, and the sign bit if that half turn is odd.
#[inline(always)]
fn within_quarter_turn<S: Simd>(degrees: Floats<S>) -> (Floats<S>, Ints<S>) {
    let degrees = reduced::<S>(degrees, all::<S>(degrees, 360.0), degrees.abs().simd_gt(LARGEST_ANGLE));
    let rounded = degrees * (1.0 / 180.0) + ROUNDER;
    (degrees - (rounded - ROUNDER) * 180.0, rounded.bitcast::<Ints<S>>() << 31)
}

/// The sine of up to 90 degrees either way, with its sign flipped by `sign`. It is exact at 0 and at 90.
#[inline(always)]
fn signed_sine<S: Simd>(degrees: Floats<S>, sign: Ints<S>) -> Floats<S> {
    let quarters = degrees / 90.0;
    let square = quarters * quarters;
    let excess = polynomial::<S, _>(square, [-0.000_151_280_78, 0.004_522_112_7, -0.075_167_36, 0.570_796_3]);
    let sine = quarters + quarters * ((all::<S>(degrees, 1.0) - square) * excess);
    let sine = sine.abs().simd_gt(1.0).select(all::<S>(sine, 1.0).copysign(sine), sine);
    (sine.bitcast::<Ints<S>>() ^ sign).bitcast::<Floats<S>>() + 0.0
}

#[inline(always)]
pub fn sin<S: Simd>(degrees: Floats<S>) -> Floats<S> {
    let (rest, sign) = within_quarter_turn::<S>(degrees);
    signed_sine::<S>(rest, sign)
}

#[inline(always)]
pub fn cos<S: Simd>(degrees: Floats<S>) -> Floats<S> {
    let (rest, sign) = within_quarter_turn::<S>(degrees);
    signed_sine::<S>(-rest.abs() + 90.0, sign)
}

/// The angle of (x, y) in degrees, over −180 and up to 180. It is 0 for the zero vector.
#[inline(always)]
pub fn angle<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    let is_steep = y.abs().simd_gt(x.abs());
    let (short, long) = (is_steep.select(x.abs(), y.abs()), is_steep.select(y.abs(), x.abs()));
    let slope = short / long;
    // Past a sixteenth of a turn it is measured from the diagonal, which keeps the polynomial short.
    let is_diagonal = slope.simd_gt(0.414_213_57);
    let slope = is_diagonal.select((slope - 1.0) / (slope + 1.0), slope);
    let degrees =
        slope * polynomial::<S, _>(slope * slope, [4.579_885, -7.937_977_3, 11.444_67, -19.098_291, 57.295_78]);
    let degrees = is_diagonal.select(degrees + 45.0, degrees);
    let degrees = is_steep.select(-degrees + 90.0, degrees);
    let degrees = x.simd_lt(0.0).select(-degrees + 180.0, degrees);
    let degrees = (y.simd_lt(0.0) & degrees.simd_lt(180.0)).select(-degrees, degrees);
    set::<S>(x.simd_eq(0.0) & y.simd_eq(0.0), 0.0, degrees + 0.0)
}

/// The length of (x, y) times a factor, and that factor: a power of 2 that keeps the squares within a float.
#[inline(always)]
fn scaled_length<S: Simd>(x: Floats<S>, y: Floats<S>) -> (Floats<S>, Floats<S>) {
    const FAR: f32 = (1_u128 << 90) as f32;
    let square = x * x + y * y;
    let factor = set::<S>(square.simd_gt(1e30), 1.0 / FAR, set::<S>(square.simd_lt(1e-30), FAR, all::<S>(x, 1.0)));
    let (x, y) = (x * factor, y * factor);
    ((x * x + y * y).sqrt(), factor)
}

/// Whether each (x, y) is zero or of a usual length, so that its plain square will do.
#[inline(always)]
fn are_usual<S: Simd>(x: Floats<S>, y: Floats<S>, square: Floats<S>) -> bool {
    (square.simd_gt(1e30) | (square.simd_lt(1e-30) & (x.abs() + y.abs()).simd_gt(0.0))).all_false()
}

#[inline(always)]
pub fn length<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    let square = x * x + y * y;
    if are_usual::<S>(x, y, square) {
        return square.sqrt();
    }
    let (length, factor) = scaled_length::<S>(x, y);
    length / factor
}

/// 1 over the length, or 0 for a vector that has no direction.
#[inline(always)]
pub fn inverse_length<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    let square = x * x + y * y;
    let inverse = match are_usual::<S>(x, y, square) {
        true => square.sqrt().recip(),
        false => {
            let (length, factor) = scaled_length::<S>(x, y);
            factor / length
        }
    };
    set::<S>(inverse.simd_gt(SHORTEST.recip() as f32), 0.0, inverse)
}
