//! Totals over neighbors. A block filters the candidates near it into a buffer, and runs each step of a pass over a batch
//! of them before the next.
//!
//! A candidate that a boid cannot reach adds nothing to its totals, and the others keep their order. So neither the block
//! nor the batch shows in a result.

use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::batch::{Batch, Mapping, Register};
use super::block::{Block, Scene};
use super::candidates::{Region, RegionFilter};
use super::nearest::wins_tie;
use crate::index::Span;
use crate::math::operations::{Operands, apply, one_where};
use crate::math::random::{Purpose, to_unit};
use crate::math::simd::{Floats, Ints, Vec2, WIDEST, first_lanes, load};
use crate::model::IndexId;
use crate::model::graph::NeighborInput;
use crate::model::program::{BATCH, BatchStep, Program, TotalPass};

/// The candidates that a buffer holds before it is emptied, and its room with a last vector.
const BUFFER: usize = 8 * BATCH;
const ROOM: usize = BUFFER + WIDEST;
/// The candidates that are filtered at once: one for each bit of a word.
const CHUNK: usize = 64;

/// Candidates, by species and then in the order of its index.
pub struct TotalBuffer {
    len: usize,
    /// Whether an offset to one of them may cross an edge of the world.
    is_folded: bool,
    id: [u32; ROOM],
    x: [f32; ROOM],
    y: [f32; ROOM],
    /// One for each of a pass's columns.
    columns: Vec<[f32; ROOM]>,
    /// If it is Some, it is given the squared distance and the id of each neighbor that counts for the first boid.
    pub counted: Option<Vec<(f32, u32)>>,
}

impl Default for TotalBuffer {
    fn default() -> Self {
        Self { len: 0, is_folded: false, id: [0; _], x: [0.0; _], y: [0.0; _], columns: Vec::new(), counted: None }
    }
}

/// A pass under way.
struct Run<'a, S: Simd> {
    block: &'a Block<'a, S>,
    pass: &'a TotalPass,
    registers: &'a [Register<S>],
    /// Each boid's squared radius.
    reach: Floats<S>,
    /// How much of each batch the boids' own values have been copied over.
    spread: usize,
}

impl<S: Simd> ExtractToken for Run<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.block.simd
    }
}

/// Leaves the value of each of a pass's folds in its register.
#[inline(never)]
#[simd]
pub fn run_pass<S: Simd>(
    block: &Block<S>,
    program: &Program,
    pass: &TotalPass,
    registers: &mut [Floats<S>],
    buffer: &mut TotalBuffer,
) {
    for &(register, start) in &pass.accumulators {
        registers[register as usize] = block.floats(start);
    }
    if buffer.columns.len() < pass.columns.len() {
        buffer.columns.resize(pass.columns.len(), [0.0; ROOM]);
    }
    let (radius, widest) = block.radius(pass.radius);
    let registers = Cell::from_mut(registers).as_slice_of_cells();
    let run = &mut Run { block, pass, registers, reach: radius * radius, spread: 0 };
    let filter = &RegionFilter::new(block, &Region { area: block.area, radius: widest });
    (buffer.len, buffer.is_folded) = (0, false);
    for items in pass.among.items() {
        let IndexId::Species(species) = items else { continue };
        if block.scene.flocks[species].len == 0 {
            continue;
        }
        block.scene.flocks[species].near(
            &block.area,
            widest,
            #[inline(always)]
            |Span { mut slots, folded }| {
                while !slots.is_empty() {
                    if buffer.len > BUFFER - CHUNK {
                        empty(run, buffer);
                    }
                    let chunk = slots.start..slots.end.min(slots.start + CHUNK);
                    slots.start = chunk.end;
                    buffer.is_folded |= folded;
                    buffer.add(block, (program, pass), species, filter, Span { slots: chunk, folded });
                }
            },
        );
    }
    if buffer.len > 0 {
        empty(run, buffer);
    }
}

/// What a total reads of each boid of a species, in the order of its index.
#[inline(always)]
pub fn neighbor_column<'a>(scene: &Scene<'a>, program: &Program, species: usize, input: NeighborInput) -> &'a [f32] {
    let index = &scene.flocks[species];
    let column = match input {
        NeighborInput::Velocity(0) => Some(&index.items.vx),
        NeighborInput::Velocity(_) => Some(&index.items.vy),
        NeighborInput::Column(nth) => program.neighbor_columns[nth as usize][species].map(|it| &index.columns[it]),
        _ => scene.energies(species),
    };
    column.unwrap_or(&index.items.x)
}

impl TotalBuffer {
    /// Adds those of up to [`CHUNK`] candidates that pass the filter.
    #[inline(always)]
    fn add<S: Simd>(
        &mut self,
        block: &Block<S>,
        (program, pass): (&Program, &TotalPass),
        species: usize,
        filter: &RegionFilter<S>,
        Span { slots, folded }: Span,
    ) {
        let (simd, lanes, index) = (block.simd, Floats::<S>::LEN, &block.scene.flocks[species]);
        // Slices of one length need one bounds check between them.
        let (ids, all) = (&index.items.id[..], index.items.id.len());
        let (xs, ys) = (&index.items.x[..all], &index.items.y[..all]);
        let (mut len, mut kept_bits) = (self.len, 0_u64);
        for at in slots.clone().step_by(lanes) {
            let [x, y] = [
                Floats::<S>::from_slice(simd, &xs[at..at + lanes]),
                Floats::<S>::from_slice(simd, &ys[at..at + lanes]),
            ];
            let kept = filter.passes(Vec2 { x, y }, folded) & first_lanes(simd, slots.end - at);
            let places = len % BUFFER..len % BUFFER + lanes;
            Ints::<S>::from_slice(simd, &ids[at..at + lanes]).compress(kept).store_slice(&mut self.id[places.clone()]);
            x.compress(kept).store_slice(&mut self.x[places.clone()]);
            y.compress(kept).store_slice(&mut self.y[places]);
            kept_bits |= kept.to_bitmask() << ((at - slots.start) % CHUNK);
            len += kept.to_bitmask().count_ones() as usize;
        }
        for (&input, column) in pass.columns.iter().zip(&mut self.columns) {
            let (source, mut len) = (neighbor_column(block.scene, program, species, input), self.len);
            for at in slots.clone().step_by(lanes) {
                let bits = kept_bits >> ((at - slots.start) % CHUNK) & ((1 << lanes) - 1);
                let kept = load::<S, Floats<S>>(simd, source, at).compress(SimdMask::from_bitmask(simd, bits));
                kept.store_slice(&mut column[len % BUFFER..len % BUFFER + lanes]);
                len += bits.count_ones() as usize;
            }
        }
        self.len = len;
    }
}

/// Runs a pass's steps over each batch of a buffer, and empties it.
#[inline(never)]
#[simd]
fn empty<S: Simd>(run: &mut Run<S>, buffer: &mut TotalBuffer) {
    let (all, pass) = (buffer.len.min(BUFFER), run.pass);
    for &(source, batch) in &pass.spread {
        let value = run.registers[source as usize].get();
        run.batch(batch)[run.spread..all.clamp(run.spread, BATCH)].iter().for_each(|register| register.set(value));
    }
    run.spread = run.spread.max(all.min(BATCH));
    // Batches of one length keep the loops' branches easy to foresee.
    let each = all.div_ceil(all.div_ceil(BATCH).max(1)).max(1);
    for first in (0..all).step_by(each) {
        let len = each.min(all - first).min(BATCH);
        let some = first..first + len;
        match buffer.is_folded {
            true => run.locate::<true>(buffer, some.clone()),
            false => run.locate::<false>(buffer, some.clone()),
        }
        for step in &pass.steps {
            run.step(step, buffer, some.clone());
        }
        if buffer.counted.is_some() {
            note_counted(run, buffer, some);
        }
    }
    (buffer.len, buffer.is_folded) = (0, false);
}

impl<'a, S: Simd> Run<'a, S> {
    #[inline(always)]
    fn batch(&self, first: u32) -> &'a Batch<S> {
        self.registers[first as usize..].first_chunk().expect("a program has registers for its batches")
    }

    /// Writes the offset and the squared distance to each of `some` candidates.
    #[inline(always)]
    fn locate<const FOLDED: bool>(&self, buffer: &TotalBuffer, some: Range<usize>) {
        let (block, first) = (self.block, self.pass.batches as u32);
        let (xs, ys, squares) =
            (self.batch(first), self.batch(first + BATCH as u32), self.batch(first + 2 * BATCH as u32));
        let (x, y, id) = (&buffer.x[some.clone()], &buffer.y[some.clone()], &buffer.id[some]);
        let (p, own, space) = (block.p, block.id, block.scene.model.space);
        for nth in 0..id.len().min(BATCH) {
            let mut d = Vec2::splat(block.simd, x[nth], y[nth]) - p;
            if FOLDED {
                d = space.fold(d);
            }
            xs[nth].set(d.x);
            ys[nth].set(d.y);
            // A lane of all ones is NaN.
            squares[nth].set((d.square().bitcast::<S::i32s>() | own.simd_eq(id[nth]).to_vector()).bitcast());
        }
    }

    #[inline(always)]
    fn step(&self, step: &BatchStep, buffer: &TotalBuffer, some: Range<usize>) {
        let (block, len) = (self.block, some.len().min(BATCH));
        let mapping = {
            #[inline(always)]
            |result, [a, b, c]: [u32; 3]| Mapping {
                result: self.batch(result),
                arguments: [self.batch(a), self.batch(b), self.batch(c)],
                len,
            }
        };
        match *step {
            BatchStep::Apply { operation, result, arguments } => {
                apply(block.simd, operation, mapping(result, arguments))
            }
            BatchStep::Finite { result, arguments } => mapping(result, arguments).map(
                #[inline(always)]
                |gate, x, y| gate + (x * 0.0 + y * 0.0),
            ),
            BatchStep::Cell { field, step, result, arguments } => mapping(result, arguments).map(
                #[inline(always)]
                |x, y, _| block.scene.fields().read::<S>(field, Vec2 { x, y }, step),
            ),
            BatchStep::Load { column, result } => {
                for (register, &value) in self.batch(result).iter().zip(&buffer.columns[column][some]) {
                    register.set(block.floats(value));
                }
            }
            BatchStep::Id { result } => {
                for (register, &id) in self.batch(result).iter().zip(&buffer.id[some]) {
                    register.set(block.floats(id as f32));
                }
            }
            BatchStep::Draw { place, result } => {
                let draws = block.scene.expression_rng.draws(Purpose::Expression, place);
                let own = draws.bits_of::<S>(block.id);
                for (register, &id) in self.batch(result).iter().zip(&buffer.id[some]) {
                    register.set(to_unit::<S>(draws.bits_of::<S>(own + id)));
                }
            }
            BatchStep::Sums { gate, ref terms, count } => match terms.len() {
                0 => self.add::<0>(gate, terms, count, len),
                1 => self.add::<1>(gate, terms, count, len),
                2 => self.add::<2>(gate, terms, count, len),
                _ => self.add::<4>(gate, terms, count, len),
            },
            BatchStep::Least { gate, term, result } => {
                let mut least = self.registers[result as usize].get();
                for (gate, value) in self.batch(gate)[..len].iter().zip(self.batch(term)) {
                    least = (gate.get().simd_lt(self.reach) & value.get().simd_lt(least)).select(value.get(), least);
                }
                self.registers[result as usize].set(least);
            }
            BatchStep::Nearest { gate, term, result, best } => {
                self.keep_nearest(
                    [self.batch(gate), self.batch(term)],
                    &buffer.id[some],
                    result as usize,
                    best as usize,
                );
            }
        }
    }

    /// Adds up to `N` terms at once, so that no addition waits for the one before.
    #[inline(always)]
    fn add<const N: usize>(&self, gate: u32, terms: &[(u32, u32)], count: u32, len: usize) {
        let (gates, reach) = (self.batch(gate), self.reach);
        let (mut batches, mut sums) = ([gates; N], [reach; N]);
        for nth in 0..N {
            let (term, sum) = terms[nth.min(terms.len() - 1)];
            (batches[nth], sums[nth]) = (self.batch(term), self.registers[sum as usize].get());
        }
        let mut counted = self.registers[count as usize].get();
        for candidate in 0..len {
            let counts = gates[candidate].get().simd_lt(reach);
            counted += one_where::<S>(counts);
            for nth in 0..N {
                // A sum from +0 is never −0, so adding +0 leaves it as it is.
                sums[nth] +=
                    (counts.to_vector() & batches[nth][candidate].get().bitcast::<S::i32s>()).bitcast::<Floats<S>>();
            }
        }
        self.registers[count as usize].set(counted);
        for (&(_, register), sum) in terms.iter().zip(sums) {
            self.registers[register as usize].set(sum);
        }
    }

    #[inline(always)]
    fn keep_nearest(&self, [gates, terms]: [&Batch<S>; 2], ids: &[u32], result: usize, best: usize) {
        let (block, registers) = (self.block, self.registers);
        let (mut value, mut least) = (registers[result].get(), registers[best].get());
        let mut winner = registers[best + 1].get().bitcast::<Ints<S>>();
        for ((square, term), &id) in gates.iter().zip(terms).zip(ids) {
            let (square, id) = (square.get(), Ints::<S>::splat(block.simd, id));
            let (counts, tied) = (square.simd_lt(self.reach), square.simd_eq(least));
            let mut is_nearer = counts & square.simd_lt(least);
            if (counts & tied).any_true() {
                is_nearer |= counts & tied & wins_tie(block, IndexId::Species(block.species_at), id, winner);
            }
            value = is_nearer.select(term.get(), value);
            (least, winner) = (is_nearer.select(square, least), is_nearer.select(id, winner));
        }
        registers[result].set(value);
        registers[best].set(least);
        registers[best + 1].set(winner.bitcast());
    }
}

/// For a pass of one total.
#[cold]
fn note_counted<S: Simd>(run: &Run<S>, buffer: &mut TotalBuffer, some: Range<usize>) {
    let gate = run.pass.steps.iter().find_map(|step| match *step {
        BatchStep::Sums { gate, .. } | BatchStep::Nearest { gate, .. } => Some(run.batch(gate)),
        _ => None,
    });
    if let (Some(gates), Some(counted)) = (gate, &mut buffer.counted) {
        let all = gates.iter().zip(&buffer.id[some]).map(|(gate, &id)| (gate.get()[0], id));
        counted.extend(all.filter(|(square, _)| *square < run.reach[0]));
    }
}
