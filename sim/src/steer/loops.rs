//! The loop over a batch of candidates, in which a large world spends most of its time.
//!
//! It is written once, as [`Accumulators::add`]. The compiler makes a copy for each cell of a table, whose rows are in
//! [`row`] and whose columns are in [`add_up`], so that none holds work that its settings do not need. Every copy gives
//! the same bits.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::{Block, View};
use super::candidates::{Batch, Candidates};
use crate::math::simd::{Floats, Ints, Mask, Vec2, WIDEST, larger_square, smaller_square};
use crate::math::space::Space;
use crate::model::passes::{Cone, Loop, Role};

/// A falloff takes no squared distance to be under this.
const CLOSEST: f32 = 0.001 * 0.001;

/// The columns of the table: what a loop checks besides distance, as bits.
pub mod flags {
    pub const NONE: usize = 0;
    /// That a candidate may be the boid itself, or at its exact position.
    pub const SELF: usize = 1;
    /// The view cone.
    pub const VIEW: usize = 2;
    pub const BOTH: usize = SELF | VIEW;
    /// Those, the world's edges, and anticipating a candidate unless it is at the boid's exact position.
    pub const ALL: usize = 7;
}

// The rows of the table are made of these, which stand for the fields of a `Loop`.
const INVERSE: u8 = 1;
const VELOCITIES: u8 = 2;
const LINEAR: u8 = 4;
const UNIT: u8 = 8;
const BARE: u8 = 16;
const SHARED_TEST: u8 = 32;
/// The terms of Reynolds' three rules, as they are by default.
const USUAL: u8 = INVERSE | VELOCITIES | LINEAR;

/// What one pass adds up for each boid.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd> {
    /// By role: scaled offsets for separation and cohesion, velocities for alignment.
    pub total: [Vec2<S>; 3],
    /// By role. Those that no behavior reads may be left out.
    pub count: [Ints<S>; 3],
    /// The least squared distance that a loop has come across. It is exact where it is zero.
    pub closest: Floats<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn zero(block: &Block<S>) -> Self {
        Self {
            total: [Vec2::zero(block.simd); 3],
            count: [Ints::<S>::splat(block.simd, 0); 3],
            closest: block.floats(f32::INFINITY),
        }
    }
}

/// The squared distances at which a neighbor counts for each boid: from `inner` up to but not including `outer`.
#[derive(Clone, Copy)]
pub struct Ring<S: Simd> {
    pub inner: Floats<S>,
    pub outer: Floats<S>,
}

impl<S: Simd> Ring<S> {
    /// No square is negative, so their bits sort as they do. Counted from `inner`, one comparison tests both ends.
    #[inline(always)]
    pub fn contains(&self, square: Floats<S>) -> Mask<S> {
        let start = self.inner.bitcast::<S::i32s>() ^ i32::MIN;
        (square.bitcast::<S::i32s>() - start).simd_lt(self.outer.max(self.inner).bitcast::<S::i32s>() - start)
    }

    /// The same, for a ring without a hole.
    #[inline(always)]
    fn reaches(&self, square: Floats<S>) -> Mask<S> {
        // The widest vectors join masks for nothing when they compare whole numbers.
        match Floats::<S>::LEN {
            WIDEST => square.bitcast::<S::i32s>().simd_lt(self.outer.bitcast::<S::i32s>()),
            _ => square.simd_lt(self.outer),
        }
    }
}

/// How the boids of a block see candidates.
pub struct Viewpoint<'a, S: Simd> {
    pub block: &'a Block<'a, S>,
    view: View<S>,
    all_round: bool,
}

impl<S: Simd> ExtractToken for Viewpoint<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.block.simd
    }
}

impl<'a, S: Simd> Viewpoint<'a, S> {
    #[inline(always)]
    pub fn new(block: &'a Block<S>, cone: Cone) -> Self {
        Self { block, view: block.view(cone), all_round: cone == Cone::ALL_ROUND }
    }

    /// The least that a loop over a batch must check.
    #[inline(always)]
    pub fn flags(&self, candidates: &Candidates, batch: &Batch) -> usize {
        match batch.span.folded || candidates.anticipation > 0.0 {
            true => flags::ALL,
            false => usize::from(batch.itself) * flags::SELF + usize::from(!self.all_round) * flags::VIEW,
        }
    }

    /// Calls `visit` with each of the candidates in `slots`.
    #[inline(always)]
    pub fn each<const FLAGS: usize>(
        &self,
        candidates: &Candidates,
        slots: Range<usize>,
        mut visit: impl FnMut(Candidate<S>),
    ) {
        let block = self.block;
        let space = &block.scene.model.space;
        let &Candidates { id, x, y, vx, vy, anticipation } = candidates;
        let id = &id[slots.clone()];
        let (x, y) = (&x[slots.clone()], &y[slots.clone()]);
        let (vx, vy) = (&vx[slots.clone()], &vy[slots.clone()]);
        for at in 0..id.len() {
            let velocity = Vec2::splat(block.simd, vx[at], vy[at]);
            let mut d = Vec2::splat(block.simd, x[at], y[at]) - block.p;
            if FLAGS == flags::ALL {
                d = space.fold(d);
                if anticipation > 0.0 {
                    let ahead = anticipated(space, [x[at], y[at]], [vx[at], vy[at]], anticipation);
                    d = block.offset_to(ahead).only(d.square().simd_ne(0.0));
                }
            }
            let square = d.square();
            let mut by = if FLAGS & flags::SELF != 0 { block.id.simd_ne(id[at]) } else { !block.nobody() };
            if FLAGS & flags::VIEW != 0 && !(FLAGS == flags::ALL && self.all_round) {
                by &= self.view.contains(d, square);
            }
            visit(Candidate { id: id[at], by, d, square, velocity });
        }
    }
}

#[inline(always)]
fn anticipated(space: &Space, [x, y]: [f32; 2], [vx, vy]: [f32; 2], ticks: f32) -> [f32; 2] {
    let ahead = [x + ticks * vx, y + ticks * vy];
    if space.wrap { space.inside(ahead) } else { ahead }
}

/// One candidate, as each boid of a block sees it.
pub struct Candidate<S: Simd> {
    pub id: u32,
    /// The boids that have it in view, however far off it is.
    pub by: Mask<S>,
    pub d: Vec2<S>,
    pub square: Floats<S>,
    pub velocity: Vec2<S>,
}

/// What a copy of the loop is given besides its candidates.
pub struct Task<'a, S: Simd> {
    pub viewpoint: Viewpoint<'a, S>,
    pub places: &'a Loop,
    /// By role.
    pub rings: &'a [Ring<S>; 3],
}

impl<S: Simd> ExtractToken for Task<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.viewpoint.token()
    }
}

/// The rows of the table of all that is specialized.
#[inline(always)]
pub fn row<S: Simd>(it: &Loop) -> fn(&Task<S>, &Candidates, &[Batch], &mut Sums<S>) {
    match it {
        Loop { unit: true, velocities: None, .. } => add_up::<S, UNIT>,
        Loop { unit: true, .. } => add_up::<S, { VELOCITIES | UNIT }>,
        Loop { velocities: None, offsets: None, .. } => add_up::<S, INVERSE>,
        Loop { inverse: None, bare: true, shared_test: true, .. } => {
            add_up::<S, { VELOCITIES | LINEAR | BARE | SHARED_TEST }>
        }
        Loop { inverse: None, .. } => add_up::<S, { VELOCITIES | LINEAR }>,
        Loop { bare: false, .. } => add_up::<S, USUAL>,
        Loop { shared_test: false, .. } => add_up::<S, { USUAL | BARE }>,
        Loop { shared_test: true, .. } => add_up::<S, { USUAL | BARE | SHARED_TEST }>,
    }
}

/// Runs the loop over each batch. Only the rows that gain by it have every column.
#[inline(never)]
#[simd]
fn add_up<S: Simd, const TERMS: u8>(task: &Task<S>, candidates: &Candidates, batches: &[Batch], sums: &mut Sums<S>) {
    use flags::{ALL, BOTH, NONE, SELF, VIEW};
    let mut accumulators = Accumulators::<S, TERMS>::take(task, sums);
    // Only the widest vectors have the registers for all copies of a row to share one function.
    macro_rules! run {
        ($flags:ident, $slots:expr) => {
            if const { Floats::<S>::LEN == WIDEST } {
                accumulators.add::<$flags>(&task.viewpoint, candidates, $slots)
            } else {
                add_apart::<S, TERMS, $flags>(task, candidates, $slots, sums)
            }
        };
    }
    for batch in batches {
        let slots = batch.span.slots.clone();
        match task.viewpoint.flags(candidates, batch) {
            NONE if const { TERMS & USUAL == USUAL } => run!(NONE, slots),
            NONE | SELF if const { TERMS != UNIT } => run!(SELF, slots),
            VIEW if const { TERMS & !SHARED_TEST == USUAL | BARE } => run!(VIEW, slots),
            ALL => run!(ALL, slots),
            _ => run!(BOTH, slots),
        }
    }
    if Floats::<S>::LEN == WIDEST {
        accumulators.put_back(task.places, sums);
    }
}

#[inline(never)]
#[simd]
fn add_apart<S: Simd, const TERMS: u8, const FLAGS: usize>(
    task: &Task<S>,
    candidates: &Candidates,
    slots: Range<usize>,
    sums: &mut Sums<S>,
) {
    let mut accumulators = Accumulators::<S, TERMS>::take(task, sums);
    accumulators.add::<FLAGS>(&task.viewpoint, candidates, slots);
    accumulators.put_back(task.places, sums);
}

/// The sums of one row of the table, while they are in registers.
struct Accumulators<S: Simd, const TERMS: u8> {
    inverse: Accumulator<S>,
    velocities: Accumulator<S>,
    offsets: Accumulator<S>,
    closest: Floats<S>,
}

impl<S: Simd, const TERMS: u8> Accumulators<S, TERMS> {
    #[inline(always)]
    fn take(Task { places, rings, .. }: &Task<S>, sums: &Sums<S>) -> Self {
        Self {
            inverse: Accumulator::take(places.inverse, rings, sums),
            velocities: Accumulator::take(places.velocities.or(places.offsets), rings, sums),
            offsets: Accumulator::take(places.offsets, rings, sums),
            closest: sums.closest,
        }
    }

    #[inline(always)]
    fn put_back(self, places: &Loop, sums: &mut Sums<S>) {
        if TERMS & INVERSE != 0 {
            // Only alone does it serve a role that reads its count.
            self.inverse.put_back(places.inverse, TERMS == INVERSE, sums);
        }
        if TERMS & VELOCITIES != 0 {
            self.velocities.put_back(places.velocities, TERMS & BARE == 0, sums);
        }
        if TERMS & (LINEAR | UNIT) != 0 {
            self.offsets.put_back(places.offsets, TERMS & BARE == 0, sums);
        }
        sums.closest = self.closest;
    }

    /// It divides for every candidate, which is quicker than finding out which are close enough to need it.
    #[inline(always)]
    fn add<const FLAGS: usize>(&mut self, viewpoint: &Viewpoint<S>, candidates: &Candidates, slots: Range<usize>) {
        let Self { inverse, velocities, offsets, closest } = self;
        viewpoint.each::<FLAGS>(
            candidates,
            slots,
            #[inline(always)]
            |Candidate { by, d, square, velocity, .. }| {
                if FLAGS & flags::SELF != 0 {
                    *closest = by.select(smaller_square::<S>(*closest, square), *closest);
                }
                if TERMS & INVERSE != 0 {
                    let inside = inverse.admit::<TERMS>(by, square);
                    inverse.add_scaled(inside, d, larger_square::<S>(square, viewpoint.block.floats(CLOSEST)).recip());
                }
                if TERMS & VELOCITIES != 0 {
                    let inside = velocities.admit::<TERMS>(by, square);
                    velocities.add(inside, velocity);
                    if TERMS & SHARED_TEST != 0 {
                        return offsets.add(inside, d);
                    }
                }
                if TERMS & LINEAR != 0 {
                    let inside = offsets.admit::<TERMS>(by, square);
                    offsets.add(inside, d);
                }
                if TERMS & UNIT != 0 {
                    let inside = offsets.admit::<TERMS>(by, square);
                    offsets.add_scaled(
                        inside,
                        d,
                        larger_square::<S>(square, viewpoint.block.floats(CLOSEST)).sqrt().recip(),
                    );
                }
            },
        );
    }
}

/// `value` where `inside` holds and zero elsewhere, in one instruction.
#[inline(always)]
fn only<S: Simd>(inside: Mask<S>, value: Floats<S>) -> Floats<S> {
    (inside.to_vector() & value.bitcast::<S::i32s>()).bitcast()
}

/// One role's sum, while a loop runs.
struct Accumulator<S: Simd> {
    ring: Ring<S>,
    total: Vec2<S>,
    count: Ints<S>,
}

impl<S: Simd> Accumulator<S> {
    /// For a place that no role has, it takes up what there is and is never put back.
    #[inline(always)]
    fn take(role: Option<Role>, rings: &[Ring<S>; 3], sums: &Sums<S>) -> Self {
        let role = role.map_or(0, |role| role as usize);
        Self { ring: rings[role], total: sums.total[role], count: sums.count[role] }
    }

    #[inline(always)]
    fn put_back(self, role: Option<Role>, counted: bool, sums: &mut Sums<S>) {
        if let Some(role) = role {
            sums.total[role as usize] = self.total;
            if counted {
                sums.count[role as usize] = self.count;
            }
        }
    }

    /// Adds `term` where `inside` holds, in the fewest instructions.
    #[inline(always)]
    #[expect(clippy::disallowed_methods, reason = "fusing changes no bit here")]
    fn add(&mut self, inside: Mask<S>, term: Vec2<S>) {
        if Floats::<S>::LEN == WIDEST {
            return self.total.add_where(inside, term);
        }
        if cfg!(target_family = "wasm") {
            self.total = self.total + Vec2 { x: only::<S>(inside, term.x), y: only::<S>(inside, term.y) };
            return;
        }
        // A product with 1 or 0 is exact, fused or not, and a zero of either sign leaves a sum from +0 as it is.
        let share = only::<S>(inside, Floats::<S>::splat(inside.token(), 1.0));
        self.total = Vec2 { x: term.x.mul_add(share, self.total.x), y: term.y.mul_add(share, self.total.y) };
    }

    /// The same for `d` × `scale`.
    #[inline(always)]
    fn add_scaled(&mut self, inside: Mask<S>, d: Vec2<S>, scale: Floats<S>) {
        if Floats::<S>::LEN == WIDEST {
            return self.total.add_where(inside, d.times(scale));
        }
        self.total = self.total + d.times(only::<S>(inside, scale));
    }

    /// Counts a candidate for those who see it in their ring, and says who they are.
    #[inline(always)]
    fn admit<const TERMS: u8>(&mut self, seen: Mask<S>, square: Floats<S>) -> Mask<S> {
        let inside = seen & if TERMS & BARE != 0 { self.ring.reaches(square) } else { self.ring.contains(square) };
        // A lane that holds is all ones, which is minus one.
        self.count -= inside.to_vector().bitcast::<Ints<S>>();
        inside
    }
}
