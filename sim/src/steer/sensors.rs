//! What each boid of a block senses.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::behaviors::aim;
use super::block::Block;
use super::cache::SensorCache;
use super::nearest::count;
use crate::math::operations::one_where;
use crate::math::simd::{Floats, Mask, Vec2, lanes_of};
use crate::model::passes::Cone;
use crate::model::{Sensor, Target};

/// Its value in the `asked` lanes. Unless it [is lazy](Sensor::is_lazy), the others have theirs too.
#[inline(always)]
pub fn read<S: Simd>(block: &Block<S>, cache: &mut SensorCache<S>, sensor: &Sensor, asked: Mask<S>) -> Floats<S> {
    match *sensor {
        Sensor::Column(column) => block.column(column),
        Sensor::Energy => block.energy,
        Sensor::Position(axis) => along(block.p, axis),
        Sensor::Velocity(axis) => along(block.v, axis),
        Sensor::MaxSpeed => block.max_speed,
        Sensor::MaxForce => block.max_force,
        Sensor::Distance(target, limit) => cache.nearest(block, target, asked, limit, Cone::ALL_ROUND).square.sqrt(),
        _ => read_other(block, cache, sensor, asked),
    }
}

#[inline(always)]
fn along<S: Simd>(vector: Vec2<S>, axis: usize) -> Floats<S> {
    if axis == 0 { vector.x } else { vector.y }
}

#[inline(never)]
#[simd]
fn read_other<S: Simd>(block: &Block<S>, cache: &mut SensorCache<S>, sensor: &Sensor, asked: Mask<S>) -> Floats<S> {
    match *sensor {
        Sensor::Offset(target, axis) => {
            let aim = aim(block, cache, target, false, asked);
            along(aim.offset.only(aim.found), axis)
        }
        Sensor::Sees(target) => {
            let found = cache.nearest(block, target, asked, block.widest_sight, block.species.cone);
            one_where::<S>(found.square.simd_lt(block.sight * block.sight))
        }
        Sensor::Within(target, radius) => {
            let (radius, widest) = block.radius(radius);
            match target {
                Target::Grass => green_cells(block, asked, Some(radius)),
                Target::Goal => one_where::<S>(
                    cache.nearest(block, target, asked, widest, Cone::ALL_ROUND).square.simd_lt(radius * radius),
                ),
                Target::Food | Target::Boids(_) => {
                    let mut total = block.floats(0.0);
                    for items in target.items() {
                        total += count(block, items, radius, Cone::ALL_ROUND);
                    }
                    total
                }
            }
        }
        Sensor::Neighbors => cache.seen(block),
        Sensor::Threat { obstacles } => one_where::<S>(cache.threat(block, obstacles).exists()),
        Sensor::Speed => block.v.length(),
        Sensor::Sight => block.sight,
        Sensor::Tick => block.floats(block.scene.tick),
        Sensor::Seed => block.floats(block.scene.noise_seed),
        Sensor::Id => {
            let mut ids = block.floats(0.0);
            ids.as_mut_slice().iter_mut().zip(block.id.as_slice()).for_each(|(number, id)| *number = *id as f32);
            ids
        }
        Sensor::FromCenter(axis) => along(-block.offset_to(block.scene.center), axis) + 0.0,
        Sensor::OnGrass => green_cells(block, asked, None),
        Sensor::Resting(column) => one_where::<S>(block.column(column).simd_gt(0.0)),
        Sensor::OfTarget(ref sensor) => of_victim(block, sensor),
        Sensor::Column(_)
        | Sensor::Energy
        | Sensor::Position(_)
        | Sensor::Velocity(_)
        | Sensor::MaxSpeed
        | Sensor::MaxForce
        | Sensor::Distance(..) => read(block, cache, sensor, asked),
    }
}

#[cold]
#[simd]
fn of_victim<S: Simd>(block: &Block<S>, sensor: &Sensor) -> Floats<S> {
    match block.victim {
        Some(victim) => read(victim, &mut SensorCache::new(victim), sensor, victim.live),
        None => block.floats(0.0),
    }
}

/// How many green cells have their center closer than `radius` to each boid, or with none are under it.
#[simd]
fn green_cells<S: Simd>(block: &Block<S>, asked: Mask<S>, radius: Option<Floats<S>>) -> Floats<S> {
    let mut counts = block.floats(0.0);
    let Some(grass) = &block.scene.grass else { return counts };
    let cells = grass.lattice.cells_at(block.p);
    for lane in lanes_of(asked) {
        let point = block.p.lane(lane);
        let mut count = 0;
        match radius.map(|radius| radius[lane]) {
            Some(it) => grass.lattice.near(point, it, |cell, [x, y]| {
                count += u32::from(grass.is_green(cell, block.fed) && x * x + y * y < it * it)
            }),
            None => count = grass.is_green(cells[lane] as usize, block.fed).into(),
        }
        counts[lane] = count as f32;
    }
    counts
}
