//! Random numbers as a pure function of the seed, the tick, an id and what the draw is for.

use fearless_simd::prelude::*;
use flockd_scenario::language::HASH_ROUNDS as ROUNDS;

use super::simd::{Floats, Ints, Vec2};

/// What a draw is for. The numbers are part of every run's outcome.
#[derive(Clone, Copy)]
pub enum Purpose {
    Position = 1,
    Velocity = 2,
    Energy = 3,
    Heading = 4,
    Noise = 5,
    Wander = 6,
    Unstacking = 7,
    Food = 8,
    Trait = 9,
    Mutation = 10,
    Grass = 11,
    Grazing = 12,
    Attack = 13,
    Parent = 14,
    Death = 15,
    Birth = 16,
    /// Who breeds at the limit.
    Crowding = 17,
    /// Which of several hunters gets a boid.
    Contest = 18,
    /// Which of several boids at one distance is the nearest.
    Tie = 19,
    /// A `random()` or a `normal()`, by its place.
    Expression = 20,
}

/// The draws of one tick.
#[derive(Clone, Copy)]
pub struct TickRng(u64);

/// One draw for each id.
#[derive(Clone, Copy)]
pub struct Draws([u32; 2]);

/// The finalizer of SplitMix64 (Steele, Lea and Flood 2014): every bit of the input moves every bit of the output.
pub fn mix(mut x: u64) -> u64 {
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

impl TickRng {
    pub fn new(seed: u64, tick: u64) -> Self {
        Self(mix(mix(seed ^ 0x9e37_79b9_7f4a_7c15).wrapping_add(tick)))
    }

    /// The `nth` draw for a purpose.
    #[inline(always)]
    pub fn draws(self, purpose: Purpose, nth: u32) -> Draws {
        let key = mix(self.0 ^ ((purpose as u64) << 32 | u64::from(nth)));
        Draws([key as u32, (key >> 32) as u32])
    }
}

/// A boid's index in the tick after `tick` ticks. Of several at one distance, the lowest counts as the nearest.
pub fn tie_order(seed: u64, tick: u64, id: u32) -> u32 {
    TickRng::new(seed, tick).draws(Purpose::Tie, 0).bits(id)
}

const TO_UNIT: f32 = 1.0 / (1 << 24) as f32;

/// The number from 0 up to 1 that `noise` starts from.
pub fn noise_seed(seed: u64) -> f32 {
    (mix(!seed) >> 40) as f32 * TO_UNIT
}

/// Random bits as a number from 0 up to 1, in each lane.
#[inline(always)]
pub fn to_unit<S: Simd>(bits: Ints<S>) -> Floats<S> {
    (bits >> 8).bitcast::<S::i32s>().to_float::<Floats<S>>() * TO_UNIT
}

impl Draws {
    /// Uniform from 0 up to 1.
    pub fn uniform(self, id: u32) -> f32 {
        (self.bits(id) >> 8) as f32 * TO_UNIT
    }

    /// 32 random bits, which no two ids share.
    pub fn bits(self, id: u32) -> u32 {
        let mut x = id;
        for key in self.0 {
            x ^= key;
            x = (x ^ x >> 16).wrapping_mul(ROUNDS[0]);
            x = (x ^ x >> 15).wrapping_mul(ROUNDS[1]);
        }
        x
    }

    /// A whole number from 0 up to `count`.
    pub fn below(self, count: usize, id: u32) -> usize {
        let bits = mix((u64::from(self.0[0]) << 32 | u64::from(self.0[1])) ^ u64::from(id));
        ((u128::from(bits) * count as u128) >> 64) as usize
    }

    /// A place in a contest, which no two ids share. The id is its lower half, and it is never 0.
    pub fn rank(self, id: u32) -> u64 {
        (self.below(u32::MAX as usize, id) as u64 + 1) << 32 | u64::from(id)
    }

    /// A unit vector.
    pub fn direction(self, id: u32) -> [f32; 2] {
        let (sine, cosine) = libm::sincosf(self.uniform(id) * std::f32::consts::TAU);
        [cosine, sine]
    }

    /// Uniform from −0.5 up to 0.5, in each lane.
    #[inline(always)]
    pub fn centered<S: Simd>(self, ids: Ints<S>) -> Floats<S> {
        to_unit::<S>(self.bits_of::<S>(ids)) - 0.5
    }

    /// [`Draws::bits`], in each lane.
    #[inline(always)]
    pub fn bits_of<S: Simd>(self, ids: Ints<S>) -> Ints<S> {
        Self::round::<S>(Self::round::<S>(ids ^ self.0[0]) ^ self.0[1])
    }

    /// One round of the mixer, in each lane.
    #[inline(always)]
    pub fn round<S: Simd>(x: Ints<S>) -> Ints<S> {
        let x = (x ^ (x >> 16)) * ROUNDS[0];
        (x ^ (x >> 15)) * ROUNDS[1]
    }

    /// A unit vector in each lane.
    #[inline(always)]
    pub fn directions<S: Simd>(self, ids: Ints<S>) -> Vec2<S> {
        Vec2::at_angle(self.centered::<S>(ids))
    }
}
