//! Running an operation over a row of registers: for a block's neighbors, or for the cells of a field.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::math::operations::Operands;
use crate::math::simd::Floats;
use crate::model::program::BATCH;

pub type Register<S> = Cell<Floats<S>>;
pub type Batch<S> = [Register<S>; BATCH];

/// The operands of one operation on the first `len` registers of some batches.
pub struct Mapping<'a, S: Simd> {
    pub result: &'a Batch<S>,
    pub arguments: [&'a Batch<S>; 3],
    pub len: usize,
}

impl<S: Simd> Operands<S> for Mapping<'_, S> {
    #[inline(always)]
    fn map(self, operation: impl Fn(Floats<S>, Floats<S>, Floats<S>) -> Floats<S>) {
        map_batch(self.result[0].get().token(), self, operation);
    }
}

/// As a function of its own, each loop keeps its constants in registers.
#[inline(never)]
#[simd]
fn map_batch<S: Simd>(_: S, mapping: Mapping<S>, operation: impl Fn(Floats<S>, Floats<S>, Floats<S>) -> Floats<S>) {
    let Mapping { result, arguments: [a, b, c], len } = mapping;
    for nth in 0..len.min(BATCH) {
        result[nth].set(operation(a[nth].get(), b[nth].get(), c[nth].get()));
    }
}
