//! Plane geometry with one boid in each lane of a vector. No operation here crosses lanes.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;

/// A number for each boid.
pub type Floats<S> = <S as Simd>::f32s;
/// An id or index for each boid.
pub type Ints<S> = <S as Simd>::u32s;
/// A yes or no for each boid.
pub type Mask<S> = <S as Simd>::mask32s;

/// Lanes in the widest vector.
pub const WIDEST: usize = 16;
/// A squared length under this is too coarsely rounded to give a direction, and counts as zero.
const NEGLIGIBLE: f32 = 1e-30;

/// The vector that starts at `column[at]`. Lanes past the column's end are 0.
#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S, Element: Default>>(simd: S, column: &[V::Element], at: usize) -> V {
    match column.get(at..at + V::LEN) {
        Some(whole) => V::from_slice(simd, whole),
        None => V::from_slice(simd, &padded(&column[at..])[..V::LEN]),
    }
}

#[cold]
#[inline(never)]
fn padded<T: Copy + Default>(end: &[T]) -> [T; WIDEST] {
    let mut lanes = [T::default(); WIDEST];
    lanes[..end.len()].copy_from_slice(end);
    lanes
}

/// Writes as many lanes as fit from `column[at]` on.
#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, column: &mut [V::Element], at: usize) {
    match column.get_mut(at..at + V::LEN) {
        Some(whole) => vector.store_slice(whole),
        None => column[at..].iter_mut().zip(vector.as_slice()).for_each(|(slot, lane)| *slot = *lane),
    }
}

#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    S::i32s::from_fn(simd, |lane| lane as i32).simd_lt(count as i32)
}

/// The lanes in which `mask` holds, lowest first.
#[inline(always)]
pub fn lanes_of<S: Simd>(mask: impl SimdMask<S>) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask();
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// A position, velocity or force for each boid.
#[derive(Clone, Copy)]
pub struct Vec2<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

impl<S: Simd> Vec2<S> {
    #[inline(always)]
    pub fn splat(simd: S, x: f32, y: f32) -> Self {
        Self { x: Floats::<S>::splat(simd, x), y: Floats::<S>::splat(simd, y) }
    }

    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self::splat(simd, 0.0, 0.0)
    }

    /// The unit vector at `turns` of a full turn, from −0.5 to 0.5.
    #[inline(always)]
    pub fn at_angle(turns: Floats<S>) -> Self {
        // Taylor series of the half angle, which converge fast enough there, and then the double-angle rule.
        let half = turns * std::f32::consts::PI;
        let square = half * half;
        let (mut sine, mut cosine) = (square * 0.0 + 1.0, square * 0.0 + 1.0);
        for n in [12.0, 10.0, 8.0, 6.0, 4.0, 2.0_f32] {
            sine = sine * square * (-1.0 / (n * (n + 1.0))) + 1.0;
            cosine = cosine * square * (-1.0 / (n * (n - 1.0))) + 1.0;
        }
        let sine = sine * half;
        Self { x: cosine * cosine - sine * sine, y: sine * cosine * 2.0 }
    }

    #[inline(always)]
    pub fn lane(self, lane: usize) -> [f32; 2] {
        [self.x[lane], self.y[lane]]
    }

    #[inline(always)]
    pub fn times(self, factor: Floats<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }

    #[inline(always)]
    pub fn over(self, divisor: Floats<S>) -> Self {
        Self { x: self.x / divisor, y: self.y / divisor }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Floats<S> {
        self.x * other.x + self.y * other.y
    }

    /// Positive where `other` points to the right of this, with y running down.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Floats<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn square(self) -> Floats<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> Floats<S> {
        self.square().sqrt()
    }

    #[inline(always)]
    pub fn is_zero(self) -> Mask<S> {
        self.square().simd_lt(NEGLIGIBLE)
    }

    /// This at length 1, or zero for zero.
    #[inline(always)]
    pub fn unit(self) -> Self {
        self.times(self.length().recip()).only(!self.is_zero())
    }

    /// This, shortened to `most` where it is longer.
    #[inline(always)]
    pub fn limit(self, most: Floats<S>) -> Self {
        let length = self.length();
        self.times(most / length).or(length.simd_gt(most), self)
    }

    /// This turned by the angle of the unit vector `turn`.
    #[inline(always)]
    pub fn rotated(self, turn: Self) -> Self {
        Self { x: self.x * turn.x - self.y * turn.y, y: self.x * turn.y + self.y * turn.x }
    }

    /// This where `mask` holds, and `other` elsewhere.
    #[inline(always)]
    pub fn or(self, mask: Mask<S>, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), y: mask.select(self.y, other.y) }
    }

    /// This where `mask` holds, and zero elsewhere.
    #[inline(always)]
    pub fn only(self, mask: Mask<S>) -> Self {
        self.or(mask, Self::zero(mask.token()))
    }

    /// Adds `term` where `mask` holds. The other lanes keep their very bits.
    #[inline(always)]
    pub fn add_where(&mut self, mask: Mask<S>, term: Self) {
        *self = (*self + term).or(mask, *self);
    }
}

impl<S: Simd> Add for Vec2<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Vec2<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32> for Vec2<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl<S: Simd> Neg for Vec2<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y }
    }
}

/// The smaller of two squares, which are neither negative nor NaN. WebAssembly's own `min` takes eight instructions on
/// x86 to get those cases right, and the bits of squares sort as they do.
#[inline(always)]
pub fn smaller_square<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    if cfg!(target_family = "wasm") { a.bitcast::<S::i32s>().min(b.bitcast::<S::i32s>()).bitcast() } else { a.min(b) }
}

/// Likewise the larger.
#[inline(always)]
pub fn larger_square<S: Simd>(a: Floats<S>, b: Floats<S>) -> Floats<S> {
    if cfg!(target_family = "wasm") { a.bitcast::<S::i32s>().max(b.bitcast::<S::i32s>()).bitcast() } else { a.max(b) }
}
