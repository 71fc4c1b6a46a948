//! The commonest totals, which only add up what the neighbors have, in one loop straight over the index.
//!
//! They give the same bits as the steps of their pass would, in about half the time.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::Block;
use super::totals::neighbor_column;
use crate::index::Span;
use crate::math::simd::{Floats, Vec2};
use crate::model::IndexId;
use crate::model::program::{PlainSums, Program, TotalPass};

/// Leaves the value of each of the `sums` in its register.
#[inline(never)]
#[simd]
pub fn add_plain_sums<S: Simd>(
    block: &Block<S>,
    program: &Program,
    pass: &TotalPass,
    sums: &PlainSums,
    registers: &mut [Floats<S>],
) {
    let (radius, widest) = block.radius(pass.radius);
    // Of the offset's x and y, and of the two columns.
    let mut totals = [block.floats(0.0); 4];
    let mut count = S::i32s::splat(block.simd, 0);
    for items in pass.among.items() {
        let IndexId::Species(species) = items else { continue };
        let index = &block.scene.flocks[species];
        let column = |nth: usize| {
            sums.columns.get(nth).map_or(&index.items.x[..], |it| neighbor_column(block.scene, program, species, it.0))
        };
        let columns = [&index.items.x[..], &index.items.y, column(0), column(1)];
        index.near(
            &block.area,
            widest,
            #[inline(always)]
            |Span { slots, folded }| {
                let [xs, ys, firsts, seconds] = columns;
                let points = xs[slots.clone()].iter().zip(&ys[slots.clone()]);
                let values = firsts[slots.clone()].iter().zip(&seconds[slots.clone()]);
                for (((&x, &y), (&first, &second)), &id) in points.zip(values).zip(&index.items.id[slots]) {
                    let d = if folded { block.offset_to([x, y]) } else { Vec2::splat(block.simd, x, y) - block.p };
                    let counts = (d.square().simd_lt(radius * radius) & block.id.simd_ne(id)).to_vector();
                    count -= counts;
                    for (total, term) in totals.iter_mut().zip([d.x, d.y, block.floats(first), block.floats(second)]) {
                        *total += (counts & term.bitcast::<S::i32s>()).bitcast::<Floats<S>>();
                    }
                }
            },
        );
    }
    let wanted = sums.offsets.into_iter().chain(sums.columns.iter().map(|(_, register)| *register));
    wanted.zip(totals).for_each(|(register, total)| registers[register as usize] = total);
    registers[sums.count as usize] = count.to_float();
}
