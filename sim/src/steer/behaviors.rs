//! The force of each behavior, before its weight. They follow Reynolds (1987) for flocking, and Reynolds (1999) for the
//! rest.

use fearless_simd::prelude::*;
use flockd_scenario::Response;

use super::block::Block;
use super::cache::SensorCache;
use super::evaluator::Evaluator;
use super::neighbors::Sums;
use super::threats::{LONGEST, Threat};
use crate::math::random::Purpose;
use crate::math::simd::{Floats, Ints, Mask, Vec2, lanes_of};
use crate::model::passes::{Cone, Role};
use crate::model::{Behavior, IndexId, Target};

/// A formula's force is cut to this on each axis, so that the square of a sum of weighted forces stays finite.
const LONGEST_FORMULA: f32 = 1e11;
/// A threat that would pass closer than this is dead ahead.
const DEAD_AHEAD: f32 = 0.001;

/// The force of the species' behavior number `behavior`, in the `asked` lanes.
#[inline(always)]
pub fn force<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    evaluator: &mut Evaluator<S>,
    behavior: usize,
    asked: Mask<S>,
) -> Vec2<S> {
    match block.species.behaviors[behavior].behavior {
        Behavior::Flock { pass, role, response: Response::Steer, include_self: false } => {
            if cache.steering.0 != Some(pass) {
                // Each waits for roots and divisions, so all three side by side take little longer than one.
                let [apart, along, together] = cache.sums(block, pass).total;
                cache.steering = (Some(pass), [steer(block, -apart), steer(block, along), steer(block, together)]);
            }
            cache.steering.1[role as usize]
        }
        Behavior::Flock { pass, role, response, include_self } => {
            flock(block, cache.sums(block, pass), role, response, include_self)
        }
        Behavior::Chase { target, in_sight, away, predict, slowing_radius } => {
            chase(block, &aim(block, cache, target, in_sight, asked), away, predict, slowing_radius)
        }
        Behavior::Wander { ahead, radius } => {
            let turn = block.scene.rng.draws(Purpose::Wander, behavior as u32).directions::<S>(block.id);
            toward(block, block.v * ahead + turn * radius)
        }
        Behavior::Avoid { obstacles, brake } => swerve(block, cache.threat(block, obstacles), brake),
        Behavior::StayInside { margin } => {
            let [width, height] = block.scene.model.space.size;
            Vec2 { x: inward(block, block.p.x, width, margin), y: inward(block, block.p.y, height, margin) }
        }
        Behavior::Drift([x, y]) => Vec2::splat(block.simd, x, y),
        Behavior::Force(ref formula) => bounded(evaluator.vector(block, cache, formula, asked)),
    }
}

/// A force that is undefined or infinite is zero. A huge one keeps its direction.
#[inline(always)]
fn bounded<S: Simd>(force: Vec2<S>) -> Vec2<S> {
    let (x, y) = (force.x.abs(), force.y.abs());
    if (x.simd_le(LONGEST_FORMULA) & y.simd_le(LONGEST_FORMULA)).all_true() {
        return force;
    }
    let larger = x.simd_gt(y).select(x, y);
    let shortened = force.over(larger) * LONGEST_FORMULA;
    shortened.or(larger.simd_gt(LONGEST_FORMULA), force).only(x.simd_lt(f32::INFINITY) & y.simd_lt(f32::INFINITY))
}

/// The change that would make the velocity full speed along `wish`.
#[inline(always)]
fn toward<S: Simd>(block: &Block<S>, wish: Vec2<S>) -> Vec2<S> {
    wish.unit().times(block.max_speed) - block.v
}

/// The same cut to `max_force`, or zero for no wish.
#[inline(always)]
fn steer<S: Simd>(block: &Block<S>, wish: Vec2<S>) -> Vec2<S> {
    toward(block, wish).limit(block.max_force).only(!wish.is_zero())
}

#[inline(always)]
fn flock<S: Simd>(block: &Block<S>, sums: &Sums<S>, role: Role, response: Response, include_self: bool) -> Vec2<S> {
    let count: S::i32s = (sums.count[role as usize] + u32::from(include_self)).bitcast();
    let total = sums.total[role as usize];
    let count = count.to_float::<Floats<S>>();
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
        Response::Steer => steer(block, wish),
        Response::Direction => raw.unit(),
        Response::Raw => raw,
    }
}

/// The target that each boid heads for or flees.
pub struct Aim<S: Simd> {
    pub found: Mask<S>,
    pub id: Ints<S>,
    pub offset: Vec2<S>,
    velocity: Vec2<S>,
}

#[inline(always)]
pub fn aim<S: Simd>(
    block: &Block<S>,
    cache: &mut SensorCache<S>,
    target: Target,
    in_sight: bool,
    asked: Mask<S>,
) -> Aim<S> {
    let (limit, cone) =
        if in_sight { (block.widest_sight, block.species.cone) } else { (f32::INFINITY, Cone::ALL_ROUND) };
    let best = cache.nearest(block, target, asked, limit, cone);
    let within = if in_sight { block.sight * block.sight } else { block.floats(f32::INFINITY) };
    let found = asked & best.square.simd_lt(within);
    let (mut point, listed) = match (target, &block.scene.grass) {
        (Target::Goal, _) => (block.goal().0, block.nobody()),
        (Target::Grass, Some(grass)) => (grass.centers(best.slot).or(found, block.p), block.nobody()),
        _ => (block.p, found),
    };
    let mut velocity = Vec2::<S>::zero(block.simd);
    for lane in lanes_of(listed) {
        let slot = best.slot[lane] as usize;
        let items = if target == Target::Food { IndexId::Food } else { IndexId::Species(best.species[lane] as usize) };
        let items = &block.scene.index(items).items;
        (point.x[lane], point.y[lane]) = (items.x[slot], items.y[slot]);
        (velocity.x[lane], velocity.y[lane]) = (items.vx[slot], items.vy[slot]);
    }
    Aim { found, id: best.id, offset: block.scene.model.space.fold(point - block.p), velocity }
}

#[inline(always)]
fn chase<S: Simd>(block: &Block<S>, aim: &Aim<S>, away: bool, predict: bool, slowing_radius: f32) -> Vec2<S> {
    let mut offset = aim.offset;
    let distance = aim.offset.length();
    let max_speed = block.max_speed;
    if predict {
        let time = distance / (aim.velocity.length() + max_speed);
        offset.add_where(time.simd_lt(LONGEST) & !aim.velocity.is_zero(), aim.velocity.times(time));
    }
    let share = distance.simd_lt(slowing_radius).select(distance / slowing_radius, block.floats(1.0));
    (offset.unit().times(share * if away { -max_speed } else { max_speed }) - block.v).only(aim.found)
}

#[inline(always)]
fn swerve<S: Simd>(block: &Block<S>, threat: &Threat<S>, brake: f32) -> Vec2<S> {
    let right = Vec2 { x: -block.v.y, y: block.v.x };
    let gap = right.or(threat.gap.square().simd_le(DEAD_AHEAD * DEAD_AHEAD), threat.gap);
    (gap.unit().times(block.max_force.min(block.max_speed)) - block.v * brake).only(threat.exists())
}

#[inline(always)]
fn inward<S: Simd>(block: &Block<S>, x: Floats<S>, side: f32, margin: f32) -> Floats<S> {
    let (one, zero) = (block.floats(1.0), block.floats(0.0));
    x.simd_lt(margin).select(one, zero) - x.simd_gt(side - margin).select(one, zero)
}
