//! Sums over neighbors: the loop in which a large world spends most of its time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::scenario::Falloff;

use super::{Block, View};
use crate::chance::Purpose;
use crate::columns::Columns;
use crate::lanes::{Floats, Ints, Mask, Pair};
use crate::model::{Cone, Pass, Role, Target, Zone};

/// A falloff takes no squared distance to be under this.
const CLOSEST: f32 = 0.001 * 0.001;

/// What one [`Pass`] adds up for each boid.
#[derive(Clone, Copy)]
pub struct Sums<S: Simd> {
    /// By role: scaled offsets for separation and cohesion, velocities for alignment.
    pub total: [Pair<S>; 3],
    /// By role. The short loop leaves out separation's, which has no use for it.
    pub count: [Ints<S>; 3],
    /// The boids that share their very spot with a neighbor.
    stacked: Mask<S>,
}

/// A pass, as the lanes of one block see it.
#[derive(Clone, Copy)]
struct Walk<S: Simd> {
    zones: [Zone; 3],
    views: [View<S>; 3],
    own: Ints<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    pub fn zero(block: &Block<S>) -> Self {
        Self {
            total: [Pair::zero(block.simd); 3],
            count: [Ints::<S>::splat(block.simd, 0); 3],
            stacked: block.nobody(),
        }
    }

    #[inline(always)]
    fn add(&mut self, role: Role, inside: Mask<S>, term: Pair<S>) {
        self.total[role as usize].add_where(inside, term);
        self.count[role as usize] = inside.select(self.count[role as usize] + 1, self.count[role as usize]);
    }
}

impl<S: Simd> Walk<S> {
    #[inline(always)]
    fn new(block: &Block<S>, pass: &Pass, species: usize) -> Self {
        let empty = Zone { inner: 0.0, outer: 0.0, cone: Cone::ALL_ROUND, falloff: Falloff::Linear };
        let zones = pass.zones.map(|zone| zone.unwrap_or(empty));
        let views = match pass.plain {
            Some(cone) => [block.view(cone); 3],
            None => [block.view(zones[0].cone), block.view(zones[1].cone), block.view(zones[2].cone)],
        };
        Self { zones, views, own: block.slot_in(Target::Species(species)) }
    }
}

/// Adds up every neighbor of every boid in the block.
#[simd]
pub fn survey<S: Simd>(block: &Block<S>, pass: &Pass) -> Sums<S> {
    let mut sums = Sums::zero(block);
    for &species in &pass.with {
        let (index, walk) = (&block.scene.flocks[species], Walk::new(block, pass, species));
        let others = &index.things;
        index.near(
            &block.area,
            block.reach(pass, species),
            #[inline(always)]
            |span| {
                // Only the span that holds the block itself can hold a boid of its species on the same spot.
                let home = species != block.species || span.slots.contains(&block.at);
                let (sums, slots) = (&mut sums, span.slots);
                match (pass.plain.map(|cone| cone != Cone::ALL_ROUND), home, span.folded) {
                    (None, ..) => add_any(block, &walk, others, slots, sums),
                    (Some(false), false, false) => {
                        add_plain::<S, false, false, false>(block, &walk, others, slots, sums)
                    }
                    (Some(false), true, false) => add_plain::<S, false, true, false>(block, &walk, others, slots, sums),
                    (Some(false), _, true) => add_plain::<S, false, true, true>(block, &walk, others, slots, sums),
                    (Some(true), false, false) => add_plain::<S, true, false, false>(block, &walk, others, slots, sums),
                    (Some(true), true, false) => add_plain::<S, true, true, false>(block, &walk, others, slots, sums),
                    (Some(true), _, true) => add_plain::<S, true, true, true>(block, &walk, others, slots, sums),
                }
            },
        );
    }
    let parts = pass.zones[Role::Separation as usize].is_some_and(|zone| zone.inner == 0.0 && zone.outer > 0.0);
    if parts && (sums.stacked & block.live).any_true() {
        part_stacked(block, pass, &mut sums.total[Role::Separation as usize]);
    }
    sums
}

/// The short loop, for default settings. It gives the bits that [`add_any`] would.
///
/// A division costs as much as all the rest, and most candidates are too far from every boid of the block for
/// separation. So a first loop only marks those that are not, and a second divides for them alone.
#[inline(always)]
fn add_plain<S: Simd, const CONE: bool, const HOME: bool, const FOLD: bool>(
    block: &Block<S>,
    walk: &Walk<S>,
    others: &Columns,
    slots: Range<usize>,
    sums: &mut Sums<S>,
) {
    let (simd, mut local) = (block.simd, *sums);
    let [apart, aligned, together] = [walk.zones[0].outer, walk.zones[1].outer, walk.zones[2].outer];
    for first in slots.clone().step_by(u64::BITS as usize) {
        let batch = first..slots.end.min(first + u64::BITS as usize);
        let (x, y) = (&others.x[batch.clone()], &others.y[batch.clone()]);
        let (vx, vy) = (&others.vx[batch.clone()], &others.vy[batch]);
        // A bit for each candidate so far, the latest lowest.
        let mut close = 0_u64;
        // Written twice, so that the usual case of one radius for both needs only one test and one count.
        if aligned == together {
            for at in 0..x.len() {
                let (d, square, seen) = look::<S, CONE, HOME, FOLD>(block, walk, [x[at], y[at]], first + at);
                close = close << 1 | u64::from(square.simd_lt(apart).any_true());
                let inside = seen & square.simd_lt(aligned);
                local.add(Role::Alignment, inside, Pair::splat(simd, vx[at], vy[at]));
                local.total[Role::Cohesion as usize].add_where(inside, d);
            }
            local.count[Role::Cohesion as usize] = local.count[Role::Alignment as usize];
        } else {
            for at in 0..x.len() {
                let (d, square, seen) = look::<S, CONE, HOME, FOLD>(block, walk, [x[at], y[at]], first + at);
                close = close << 1 | u64::from(square.simd_lt(apart).any_true());
                local.add(Role::Alignment, seen & square.simd_lt(aligned), Pair::splat(simd, vx[at], vy[at]));
                local.add(Role::Cohesion, seen & square.simd_lt(together), d);
            }
        }
        close = close.reverse_bits() >> (u64::BITS as usize - x.len());
        while close != 0 {
            let at = close.trailing_zeros() as usize;
            close &= close - 1;
            let (d, square, seen) = look::<S, CONE, HOME, FOLD>(block, walk, [x[at], y[at]], first + at);
            local.total[0].add_where(seen & square.simd_lt(apart), scaled(d, square, Falloff::Inverse));
            if HOME {
                local.stacked |= seen & square.simd_eq(0.0);
            }
        }
    }
    *sums = local;
}

/// The offset to the candidate at `slot`, its square, and the lanes for which it is another boid in view.
#[inline(always)]
fn look<S: Simd, const CONE: bool, const HOME: bool, const FOLD: bool>(
    block: &Block<S>,
    walk: &Walk<S>,
    [x, y]: [f32; 2],
    slot: usize,
) -> (Pair<S>, Floats<S>, Mask<S>) {
    let d = if FOLD { block.offset_to([x, y]) } else { Pair::splat(block.simd, x, y) - block.p };
    let square = d.square();
    let seen = if CONE { walk.views[0].contains(d, square) } else { !block.nobody() };
    (d, square, if HOME { seen & walk.own.simd_ne(slot as u32) } else { seen })
}

/// The loop for any settings.
#[inline(always)]
fn add_any<S: Simd>(block: &Block<S>, walk: &Walk<S>, others: &Columns, slots: Range<usize>, sums: &mut Sums<S>) {
    let (space, anticipation, mut local) = (&block.scene.model.space, block.kind.anticipation, *sums);
    for slot in slots {
        let ([x, y], w) = (others.position(slot), [others.vx[slot], others.vy[slot]]);
        let mut d = block.offset_to([x, y]);
        let (other, same_spot) = (walk.own.simd_ne(slot as u32), d.square().simd_eq(0.0));
        local.stacked |= other & same_spot;
        if anticipation > 0.0 {
            let ahead = [x + anticipation * w[0], y + anticipation * w[1]];
            d = block.offset_to(if space.wrap { space.inside(ahead) } else { ahead }).only(!same_spot);
        }
        let square = d.square();
        for role in [Role::Separation, Role::Alignment, Role::Cohesion] {
            let zone = &walk.zones[role as usize];
            if zone.outer == 0.0 {
                continue;
            }
            let mut inside = other & square.simd_lt(zone.outer) & square.simd_ge(zone.inner);
            if zone.cone != Cone::ALL_ROUND {
                inside &= walk.views[role as usize].contains(d, square);
            }
            let velocity = Pair::splat(block.simd, w[0], w[1]);
            local.add(role, inside, if role == Role::Alignment { velocity } else { scaled(d, square, zone.falloff) });
        }
    }
    *sums = local;
}

#[inline(always)]
fn scaled<S: Simd>(d: Pair<S>, square: Floats<S>, falloff: Falloff) -> Pair<S> {
    match falloff {
        Falloff::Linear => d,
        Falloff::Unit => d.times(square.max(CLOSEST).sqrt().recip()),
        Falloff::Inverse => d.times(square.max(CLOSEST).recip()),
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
    add_any(block, &Walk::new(block, pass, species), &block.scene.flocks[species].things, slot..slot + 1, &mut sums);
    sums.count[role as usize][0] > 0
}
