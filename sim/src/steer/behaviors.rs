//! The force of each behavior, before its weight.

use fearless_simd::prelude::*;
use flockd_protocol::scenario::Response;

use super::neighbors::Sums;
use super::threats::{LONGEST, Threat};
use super::{Block, Memo, nearest};
use crate::chance::Purpose;
use crate::lanes::{Floats, Ints, Mask, Pair, lanes_of};
use crate::model::{Cone, Role, Target, Urge};

/// A threat that would pass closer than this is dead ahead.
const DEAD_AHEAD: f32 = 0.001;

/// The force of the species' behavior number `urge`, in the `asked` lanes.
#[inline(always)]
pub fn force<S: Simd>(block: &Block<S>, memo: &mut Memo<S>, urge: usize, asked: Mask<S>) -> Pair<S> {
    match block.kind.urges[urge].0 {
        Urge::Flock { pass, role, response, include_self } => {
            flock(block, memo.sums(block, pass), role, response, include_self)
        }
        Urge::Chase { target, in_sight, away, predict, slowing_radius } => {
            chase(block, &quarry(block, target, in_sight, asked), away, predict, slowing_radius)
        }
        Urge::Wander { ahead, radius } => {
            let whim = block.scene.chance.draws(Purpose::Wander, urge as u32).directions::<S>(block.id);
            toward(block, block.v * ahead + whim * radius)
        }
        Urge::Avoid { obstacles, brake } => swerve(block, memo.threat(block, obstacles), brake),
        Urge::StayInside { margin } => {
            let [width, height] = block.scene.model.space.size;
            Pair { x: inward(block, block.p.x, width, margin), y: inward(block, block.p.y, height, margin) }
        }
        Urge::Drift([x, y]) => Pair::splat(block.simd, x, y),
    }
}

/// The change that would make the velocity full speed along `wish`.
#[inline(always)]
fn toward<S: Simd>(block: &Block<S>, wish: Pair<S>) -> Pair<S> {
    wish.unit() * block.kind.max_speed - block.v
}

#[inline(always)]
fn flock<S: Simd>(block: &Block<S>, sums: &Sums<S>, role: Role, response: Response, include_self: bool) -> Pair<S> {
    let count: S::i32s = (sums.count[role as usize] + u32::from(include_self)).bitcast();
    let (total, count) = (sums.total[role as usize], count.to_float::<Floats<S>>());
    let any = count.simd_gt(0.0);
    let (wish, raw) = match role {
        Role::Separation => (-total, -total),
        Role::Cohesion => (total, total.over(count).only(any)),
        Role::Alignment => {
            let total = if include_self { total + block.v } else { total };
            (total, (total.over(count) - block.v).only(any))
        }
    };
    match response {
        // Steering needs only the direction of the wish, which dividing by the count would not change.
        Response::Steer => toward(block, wish).limit(block.kind.max_force).only(!wish.is_zero()),
        Response::Direction => raw.unit(),
        _ => raw,
    }
}

/// The target that each boid heads for or flees.
pub struct Quarry<S: Simd> {
    pub found: Mask<S>,
    pub id: Ints<S>,
    pub offset: Pair<S>,
    velocity: Pair<S>,
}

#[inline(always)]
pub fn quarry<S: Simd>(block: &Block<S>, target: Target, in_sight: bool, asked: Mask<S>) -> Quarry<S> {
    let (limit, cone) = if in_sight { (block.kind.sight, block.kind.cone) } else { (f32::INFINITY, Cone::ALL_ROUND) };
    let best = nearest(block, target, asked, limit, cone);
    let found = asked & best.square.simd_lt(limit * limit);
    let things = &block.scene.index(target).things;
    let (mut spot, mut velocity) = (block.p, Pair::<S>::zero(block.simd));
    for lane in lanes_of(found) {
        let slot = best.slot[lane] as usize;
        (spot.x[lane], spot.y[lane]) = (things.x[slot], things.y[slot]);
        (velocity.x[lane], velocity.y[lane]) = (things.vx[slot], things.vy[slot]);
    }
    Quarry { found, id: best.id, offset: block.scene.model.space.fold(spot - block.p), velocity }
}

#[inline(always)]
fn chase<S: Simd>(block: &Block<S>, quarry: &Quarry<S>, away: bool, predict: bool, slowing_radius: f32) -> Pair<S> {
    let (mut aim, distance, max_speed) = (quarry.offset, quarry.offset.length(), block.kind.max_speed);
    if predict {
        let time = distance / (quarry.velocity.length() + max_speed);
        aim.add_where(time.simd_lt(LONGEST) & !quarry.velocity.is_zero(), quarry.velocity.times(time));
    }
    let share = distance.simd_lt(slowing_radius).select(distance / slowing_radius, block.floats(1.0));
    (aim.unit().times(share * if away { -max_speed } else { max_speed }) - block.v).only(quarry.found)
}

#[inline(always)]
fn swerve<S: Simd>(block: &Block<S>, threat: &Threat<S>, brake: f32) -> Pair<S> {
    let right = Pair { x: -block.v.y, y: block.v.x };
    let gap = right.or(threat.gap.square().simd_le(DEAD_AHEAD * DEAD_AHEAD), threat.gap);
    (gap.unit() * block.kind.max_force.min(block.kind.max_speed) - block.v * brake).only(threat.exists())
}

#[inline(always)]
fn inward<S: Simd>(block: &Block<S>, x: Floats<S>, side: f32, margin: f32) -> Floats<S> {
    let (one, zero) = (block.floats(1.0), block.floats(0.0));
    x.simd_lt(margin).select(one, zero) - x.simd_gt(side - margin).select(one, zero)
}
