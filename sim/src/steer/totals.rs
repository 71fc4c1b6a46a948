//! Totals over neighbors. A block collects the candidates that some boid of it can reach, and runs each step of a pass
//! over a batch of them before the next.
//!
//! A candidate that a boid cannot reach adds nothing to its totals, and the others keep their order. So neither the block
//! nor the batch shows in a result.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::Block;
use super::nearest::wins_tie;
use crate::index::Span;
use crate::math::operations::{Operands, apply, one_where};
use crate::math::random::{Purpose, to_unit};
use crate::math::simd::{Floats, Ints, Vec2};
use crate::model::IndexId;
use crate::model::graph::NeighborInput;
use crate::model::program::{BATCH, BatchStep, Operand, Program, TotalPass};

type Register<S> = Cell<Floats<S>>;

/// A pass under way.
struct Batch<'a, S: Simd> {
    block: &'a Block<'a, S>,
    program: &'a Program,
    pass: &'a TotalPass,
    registers: &'a [Register<S>],
    /// Each boid's squared radius.
    reach: Floats<S>,
    /// The species of the candidates, and the slot of each in its index.
    species: usize,
    slots: [u32; BATCH],
    len: usize,
    counted: Option<&'a mut Vec<(f32, u32)>>,
}

impl<S: Simd> ExtractToken for Batch<'_, S> {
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
    counted: Option<&mut Vec<(f32, u32)>>,
) {
    for &(register, start) in &pass.accumulators {
        registers[register as usize] = block.floats(start);
    }
    let (radius, widest) = block.radius(pass.radius);
    let reach = block.live.select(radius * radius, block.floats(0.0));
    let registers = Cell::from_mut(registers).as_slice_of_cells();
    let mut batch = Batch { block, program, pass, registers, reach, species: 0, slots: [0; BATCH], len: 0, counted };
    for items in pass.among.items() {
        let IndexId::Species(species) = items else { continue };
        let index = &block.scene.flocks[species];
        if index.len == 0 {
            continue;
        }
        batch.species = species;
        index.near(
            &block.area,
            widest,
            #[inline(always)]
            |span| match span.folded {
                true => batch.collect::<true>(span),
                false => batch.collect::<false>(span),
            },
        );
        if batch.len > 0 {
            run_steps(&mut batch);
        }
    }
}

impl<'a, S: Simd> Batch<'a, S> {
    #[inline(always)]
    fn row(&self, first: u32) -> &'a [Register<S>; BATCH] {
        self.registers[first as usize..].first_chunk().expect("a batch follows every register")
    }

    #[inline(always)]
    fn reader(&self, Operand { first, mask }: Operand) -> Reader<'a, S> {
        Reader { row: self.row(first), mask: mask as usize % BATCH }
    }

    /// The numbers of the candidates.
    #[inline(always)]
    fn each(&self) -> std::ops::Range<usize> {
        0..self.len.min(BATCH)
    }

    /// Adds those of a span that some boid reaches, and runs the steps whenever the batch is full.
    #[inline(always)]
    fn collect<const FOLDED: bool>(&mut self, Span { mut slots, .. }: Span) {
        let block = self.block;
        let items = &block.scene.flocks[self.species].items;
        let first = self.pass.batches as u32;
        let (xs, ys, squares) = (self.row(first), self.row(first + BATCH as u32), self.row(first + 2 * BATCH as u32));
        while !slots.is_empty() {
            // Each candidate is written, and kept only if it is in reach, which takes no branch.
            let some = slots.start..slots.end.min(slots.start + BATCH - self.len);
            let (x, y, id) = (&items.x[some.clone()], &items.y[some.clone()], &items.id[some.clone()]);
            let (p, own, reach, mut len) = (block.p, block.id, self.reach, self.len);
            for nth in 0..id.len() {
                let mut d = Vec2::splat(block.simd, x[nth], y[nth]) - p;
                if FOLDED {
                    d = block.scene.model.space.fold(d);
                }
                // A lane of all ones is NaN.
                let square = (d.square().bitcast::<S::i32s>() | own.simd_eq(id[nth]).to_vector()).bitcast::<Floats<S>>();
                xs[len % BATCH].set(d.x);
                ys[len % BATCH].set(d.y);
                squares[len % BATCH].set(square);
                self.slots[len % BATCH] = (some.start + nth) as u32;
                len += usize::from(square.simd_lt(reach).any_true());
            }
            (self.len, slots.start) = (len, some.end);
            if self.len > BATCH * 3 / 4 && !slots.is_empty() || self.len == BATCH {
                run_steps(self);
            }
        }
    }

    #[inline(always)]
    fn mapping(&self, result: u32, [a, b, c]: [Operand; 3]) -> Mapping<'a, S> {
        Mapping { result: self.row(result), arguments: [self.reader(a), self.reader(b), self.reader(c)], len: self.len }
    }

    #[inline(always)]
    fn load(&self, input: NeighborInput, result: &[Register<S>; BATCH]) {
        let (block, scene) = (self.block, self.block.scene);
        let index = &scene.flocks[self.species];
        let slots = &self.slots[self.each()];
        let column = match input {
            NeighborInput::Velocity(0) => Some(&index.items.vx),
            NeighborInput::Velocity(_) => Some(&index.items.vy),
            NeighborInput::Energy => scene.energies(self.species),
            NeighborInput::Column(nth) => {
                self.program.neighbor_columns[nth as usize][self.species].map(|column| &index.columns[column])
            }
            NeighborInput::Id => {
                for (result, &slot) in result.iter().zip(slots) {
                    result.set(block.floats(index.items.id[slot as usize] as f32));
                }
                return;
            }
            NeighborInput::Draw(place) => {
                let draws = scene.expression_rng.draws(Purpose::Expression, place);
                let own = draws.bits_of::<S>(block.id);
                for (result, &slot) in result.iter().zip(slots) {
                    result.set(to_unit::<S>(draws.bits_of::<S>(own + index.items.id[slot as usize])));
                }
                return;
            }
            NeighborInput::Offset(_) | NeighborInput::Square => None,
        };
        let column = column.map_or(&[][..], Vec::as_slice);
        for (result, &slot) in result.iter().zip(slots) {
            result.set(block.floats(column.get(slot as usize).copied().unwrap_or(0.0)));
        }
    }

    /// Adds up to `N` terms at once, so that no addition waits for the one before.
    #[inline(always)]
    fn add<const N: usize>(&self, gate: Operand, terms: &[(Operand, u32)], count: u32) {
        let gate = self.reader(gate);
        let (mut readers, mut sums) = ([gate; N], [self.reach; N]);
        for nth in 0..N {
            let (term, sum) = terms[nth.min(terms.len() - 1)];
            (readers[nth], sums[nth]) = (self.reader(term), self.registers[sum as usize].get());
        }
        let mut counted = self.registers[count as usize].get();
        for candidate in self.each() {
            let counts = gate.get(candidate).simd_lt(self.reach);
            counted += one_where::<S>(counts);
            for nth in 0..N {
                // A sum from +0 is never −0, so adding +0 leaves it as it is.
                sums[nth] += (counts.to_vector() & readers[nth].get(candidate).bitcast::<S::i32s>()).bitcast::<Floats<S>>();
            }
        }
        self.registers[count as usize].set(counted);
        for (&(_, register), sum) in terms.iter().zip(sums) {
            self.registers[register as usize].set(sum);
        }
    }

    #[inline(always)]
    fn keep_least(&self, gate: Reader<S>, term: Reader<S>, result: &Register<S>) {
        let mut least = result.get();
        for candidate in self.each() {
            let value = term.get(candidate);
            least = (gate.get(candidate).simd_lt(self.reach) & value.simd_lt(least)).select(value, least);
        }
        result.set(least);
    }

    #[inline(always)]
    fn keep_nearest(&self, gate: Reader<S>, term: Reader<S>, result: &Register<S>, best: usize) {
        let (block, items) = (self.block, IndexId::Species(self.species));
        let (mut value, mut least) = (result.get(), self.registers[best].get());
        let mut winner = self.registers[best + 1].get().bitcast::<Ints<S>>();
        for candidate in self.each() {
            let square = gate.get(candidate);
            let id = Ints::<S>::splat(block.simd, block.scene.index(items).items.id[self.slots[candidate] as usize]);
            let (counts, tied) = (square.simd_lt(self.reach), square.simd_eq(least));
            let mut is_nearer = counts & square.simd_lt(least);
            if (counts & tied).any_true() {
                is_nearer |= counts & tied & wins_tie(block, items, id, winner);
            }
            value = is_nearer.select(term.get(candidate), value);
            (least, winner) = (is_nearer.select(square, least), is_nearer.select(id, winner));
        }
        result.set(value);
        self.registers[best].set(least);
        self.registers[best + 1].set(winner.bitcast());
    }
}

/// Runs a pass's steps over a batch, and empties it.
#[inline(never)]
#[simd]
fn run_steps<S: Simd>(batch: &mut Batch<S>) {
    let mut last_gate = None;
    for step in &batch.pass.steps {
        match *step {
            BatchStep::Apply { operation, result, arguments } => {
                apply(batch.block.simd, operation, batch.mapping(result, arguments));
            }
            BatchStep::Finite { result, arguments } => batch.mapping(result, arguments).map(
                #[inline(always)]
                |gate, x, y| gate + (x * 0.0 + y * 0.0),
            ),
            BatchStep::Load { input, result } => batch.load(input, batch.row(result)),
            BatchStep::Sums { gate, ref terms, count } => {
                match terms.len() {
                    0 => batch.add::<0>(gate, terms, count),
                    1 => batch.add::<1>(gate, terms, count),
                    2 => batch.add::<2>(gate, terms, count),
                    _ => batch.add::<4>(gate, terms, count),
                }
                last_gate = Some(gate);
            }
            BatchStep::Least { gate, term, result } => {
                batch.keep_least(batch.reader(gate), batch.reader(term), &batch.registers[result as usize]);
            }
            BatchStep::Nearest { gate, term, result, best } => {
                let result = &batch.registers[result as usize];
                batch.keep_nearest(batch.reader(gate), batch.reader(term), result, best as usize);
                last_gate = Some(gate);
            }
        }
    }
    if let Some(gate) = last_gate.filter(|_| batch.counted.is_some()) {
        note_counted(batch, gate);
    }
    batch.len = 0;
}

#[cold]
fn note_counted<S: Simd>(batch: &mut Batch<S>, gate: Operand) {
    let (gate, reach, ids) = (batch.reader(gate), batch.reach[0], &batch.block.scene.flocks[batch.species].items.id);
    let all = batch.each().map(|candidate| (gate.get(candidate)[0], ids[batch.slots[candidate] as usize]));
    if let Some(counted) = &mut batch.counted {
        counted.extend(all.filter(|(square, _)| *square < reach));
    }
}

/// An [`Operand`]'s value for each candidate.
#[derive(Clone, Copy)]
struct Reader<'a, S: Simd> {
    row: &'a [Register<S>; BATCH],
    mask: usize,
}

impl<S: Simd> Reader<'_, S> {
    #[inline(always)]
    fn get(&self, candidate: usize) -> Floats<S> {
        self.row[candidate & self.mask].get()
    }
}

struct Mapping<'a, S: Simd> {
    result: &'a [Register<S>; BATCH],
    arguments: [Reader<'a, S>; 3],
    len: usize,
}

impl<S: Simd> Operands<S> for Mapping<'_, S> {
    #[inline(always)]
    fn map(self, operation: impl Fn(Floats<S>, Floats<S>, Floats<S>) -> Floats<S>) {
        let [a, b, c] = self.arguments;
        for candidate in 0..self.len.min(BATCH) {
            self.result[candidate].set(operation(a.get(candidate), b.get(candidate), c.get(candidate)));
        }
    }
}
