//! Sums over neighbors: the loop in which a large world spends most of its time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::scenario::Falloff;

use super::Block;
use crate::chance::Purpose;
use crate::columns::Columns;
use crate::index::Span;
use crate::lanes::{Floats, Ints, Mask, Pair};
use crate::model::{Cone, Pass, Plain, Role, Zone};

/// A falloff takes no squared distance to be under this.
const CLOSEST: f32 = 0.001 * 0.001;

/// What one [`Pass`] adds up for each boid.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd> {
    /// By role: scaled offsets for separation and cohesion, velocities for alignment.
    pub total: [Pair<S>; 3],
    /// By role. The short loop leaves out those that no behavior reads.
    pub count: [Ints<S>; 3],
    /// The candidates on each boid's very spot, itself included.
    on_spot: Floats<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn zero(block: &Block<S>) -> Self {
        let none = Ints::<S>::splat(block.simd, 0);
        Self { total: [Pair::zero(block.simd); 3], count: [none; 3], on_spot: block.floats(0.0) }
    }

    #[inline(always)]
    fn add(&mut self, role: Role, inside: Mask<S>, term: Pair<S>) {
        self.total[role as usize].add_where(inside, term);
        self.count[role as usize] = inside.select(self.count[role as usize] + 1, self.count[role as usize]);
    }

    /// Takes note of a candidate at this squared distance.
    #[inline(always)]
    fn note_spot(&mut self, square: Floats<S>) {
        self.on_spot = square.simd_eq(0.0).select(self.on_spot + 1.0, self.on_spot);
    }
}

/// Adds up every neighbor of every boid in the block.
#[inline(always)]
pub fn survey<S: Simd>(block: &Block<S>, pass: &Pass, sums: &mut Sums<S>) {
    *sums = Sums::zero(block);
    let mut itself = 0.0;
    for &species in &pass.with {
        itself += f32::from(species == block.species);
        match pass.plain.map(|plain| (plain, plain.cone != Cone::ALL_ROUND, plain.twinned)) {
            Some((plain, false, false)) => add_plain::<S, false, false>(block, pass, plain, species, sums),
            Some((plain, false, true)) => add_plain::<S, false, true>(block, pass, plain, species, sums),
            Some((plain, true, false)) => add_plain::<S, true, false>(block, pass, plain, species, sums),
            Some((plain, true, true)) => add_plain::<S, true, true>(block, pass, plain, species, sums),
            None => add_any(block, pass, species, sums),
        }
    }
    let parts = pass.zones[Role::Separation as usize].is_some_and(|zone| zone.inner == 0.0 && zone.outer > 0.0);
    if parts && (sums.on_spot.simd_gt(itself) & block.live).any_true() {
        part_stacked(block, pass, &mut sums.total[Role::Separation as usize]);
    }
}

/// Adds the neighbors of one species to `sums` by the short loop. It gives the bits that [`add_any`] would.
#[simd]
fn add_plain<S: Simd, const CONE: bool, const TWINNED: bool>(
    block: &Block<S>,
    pass: &Pass,
    plain: Plain,
    species: usize,
    sums: &mut Sums<S>,
) {
    let (index, mut local) = (&block.scene.flocks[species], *sums);
    index.near(
        &block.area,
        block.reach(pass, species),
        #[inline(always)]
        |Span { slots, folded }| {
            // In its own species, only the span that holds the block can hold a boid's very spot, and so the boid itself.
            let (home, others) = (species != block.species || slots.contains(&block.at), &index.things);
            match (home, folded) {
                (false, false) => short_loop::<S, CONE, TWINNED, false, false>(block, plain, others, slots, &mut local),
                (true, false) => short_loop::<S, CONE, TWINNED, true, false>(block, plain, others, slots, &mut local),
                (_, true) => short_loop::<S, CONE, TWINNED, true, true>(block, plain, others, slots, &mut local),
            }
        },
    );
    *sums = local;
}

/// It divides for every candidate, which is quicker than finding out which are close enough to need it.
#[inline(always)]
fn short_loop<S: Simd, const CONE: bool, const TWINNED: bool, const HOME: bool, const FOLD: bool>(
    block: &Block<S>,
    Plain { cone, radii: [apart, aligned, together], .. }: Plain,
    others: &Columns,
    slots: Range<usize>,
    sums: &mut Sums<S>,
) {
    let (id, x, y) = (&others.id[slots.clone()], &others.x[slots.clone()], &others.y[slots.clone()]);
    let (vx, vy, view) = (&others.vx[slots.clone()], &others.vy[slots], block.view(cone));
    for at in 0..id.len() {
        let d = offset::<S, FOLD>(block, [x[at], y[at]]);
        let (square, velocity) = (d.square(), Pair::splat(block.simd, vx[at], vy[at]));
        let mut seen = if CONE { view.contains(d, square) } else { !block.nobody() };
        if HOME {
            sums.note_spot(square);
            seen &= block.id.simd_ne(id[at]);
        }
        let [crowding, headings, offsets] = &mut sums.total;
        crowding.add_where(seen & square.simd_lt(apart), scaled(d, square, Falloff::Inverse));
        if TWINNED {
            let inside = seen & square.simd_lt(aligned.max(together));
            headings.add_where(inside, velocity);
            offsets.add_where(inside, d);
        } else {
            sums.add(Role::Alignment, seen & square.simd_lt(aligned), velocity);
            sums.add(Role::Cohesion, seen & square.simd_lt(together), d);
        }
    }
}

/// Adds the neighbors of one species to `sums`, for any settings.
#[simd]
fn add_any<S: Simd>(block: &Block<S>, pass: &Pass, species: usize, sums: &mut Sums<S>) {
    let (index, mut local) = (&block.scene.flocks[species], *sums);
    // Where a boid will be may lie across an edge, though the boid does not.
    let looks_across = block.kind.anticipation > 0.0 && block.scene.model.space.wrap;
    index.near(
        &block.area,
        block.reach(pass, species),
        #[inline(always)]
        |Span { slots, folded }| match folded || looks_across {
            true => long_loop::<S, true>(block, pass, &index.things, slots, &mut local),
            false => long_loop::<S, false>(block, pass, &index.things, slots, &mut local),
        },
    );
    *sums = local;
}

#[inline(always)]
fn long_loop<S: Simd, const FOLD: bool>(
    block: &Block<S>,
    pass: &Pass,
    others: &Columns,
    slots: Range<usize>,
    sums: &mut Sums<S>,
) {
    let (id, x, y) = (&others.id[slots.clone()], &others.x[slots.clone()], &others.y[slots.clone()]);
    let (vx, vy) = (&others.vx[slots.clone()], &others.vy[slots]);
    let (space, anticipation) = (&block.scene.model.space, block.kind.anticipation);
    for at in 0..id.len() {
        let (mut d, other) = (offset::<S, FOLD>(block, [x[at], y[at]]), block.id.simd_ne(id[at]));
        sums.note_spot(d.square());
        if anticipation > 0.0 {
            let ahead = [x[at] + anticipation * vx[at], y[at] + anticipation * vy[at]];
            let ahead = if FOLD && space.wrap { space.inside(ahead) } else { ahead };
            d = offset::<S, FOLD>(block, ahead).only(d.square().simd_ne(0.0));
        }
        let (square, velocity) = (d.square(), Pair::splat(block.simd, vx[at], vy[at]));
        let [separation, alignment, cohesion] = &pass.zones;
        if let Some(zone) = separation {
            sums.add(Role::Separation, other & in_zone(block, zone, d, square), scaled(d, square, zone.falloff));
        }
        if let Some(zone) = alignment {
            sums.add(Role::Alignment, other & in_zone(block, zone, d, square), velocity);
        }
        if let Some(zone) = cohesion {
            sums.add(Role::Cohesion, other & in_zone(block, zone, d, square), scaled(d, square, zone.falloff));
        }
    }
}

#[inline(always)]
fn offset<S: Simd, const FOLD: bool>(block: &Block<S>, [x, y]: [f32; 2]) -> Pair<S> {
    if FOLD { block.offset_to([x, y]) } else { Pair::splat(block.simd, x, y) - block.p }
}

#[inline(always)]
fn in_zone<S: Simd>(block: &Block<S>, zone: &Zone, d: Pair<S>, square: Floats<S>) -> Mask<S> {
    let ring = square.simd_lt(zone.outer) & square.simd_ge(zone.inner);
    if zone.cone == Cone::ALL_ROUND { ring } else { ring & block.view(zone.cone).contains(d, square) }
}

#[inline(always)]
fn scaled<S: Simd>(d: Pair<S>, square: Floats<S>, falloff: Falloff) -> Pair<S> {
    match falloff {
        Falloff::Unit => d.times(square.max(CLOSEST).sqrt().recip()),
        Falloff::Inverse => d.times(square.max(CLOSEST).recip()),
        _ => d,
    }
}

/// Takes each pair on one spot to be a unit apart, in a direction drawn for that pair.
#[cold]
#[simd]
fn part_stacked<S: Simd>(block: &Block<S>, pass: &Pass, crowding: &mut Pair<S>) {
    let draws = block.scene.chance.draws(Purpose::Parting, 0);
    for &species in &pass.with {
        let index = &block.scene.flocks[species];
        index.near(
            &block.area,
            0.0,
            #[inline(always)]
            |span| {
                for slot in span.slots {
                    let id = index.things.id[slot];
                    let stacked =
                        block.offset_to(index.things.position(slot)).square().simd_eq(0.0) & block.id.simd_ne(id);
                    let direction = draws.directions::<S>(block.id.min(id) * 0x9e37_79b9 + block.id.max(id));
                    crowding.add_where(stacked, direction.or(block.id.simd_lt(id), -direction));
                }
            },
        );
    }
}

/// How many of its own species each boid sees.
#[simd]
pub fn count_seen<S: Simd>(block: &Block<S>) -> Floats<S> {
    let (index, sight, view) = (&block.scene.flocks[block.species], block.kind.sight, block.view(block.kind.cone));
    let mut count = block.floats(0.0);
    index.near(
        &block.area,
        sight,
        #[inline(always)]
        |span| {
            for slot in span.slots {
                let d = block.offset_to(index.things.position(slot));
                let square = d.square();
                let seen = square.simd_lt(sight * sight) & view.contains(d, square) & block.slot.simd_ne(slot as u32);
                count = seen.select(count + 1.0, count);
            }
        },
    );
    count
}

/// Whether the boid at `slot` of `species` counts for the first boid of the block, in one role of a pass.
#[simd]
pub fn is_neighbor<S: Simd>(block: &Block<S>, pass: &Pass, role: Role, species: usize, slot: usize) -> bool {
    let mut sums = Sums::zero(block);
    long_loop::<S, true>(block, pass, &block.scene.flocks[species].things, slot..slot + 1, &mut sums);
    sums.count[role as usize][0] > 0
}
