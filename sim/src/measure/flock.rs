//! The sums of a [`Group`] for the boids of one species.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::group::{Group, flat, middle};
use super::union_find::UnionFind;
use crate::math::simd::{Floats, Ints, lanes_of};
use crate::model::Target;
use crate::model::passes::Cone;
use crate::steer::{Block, Scene, nearest};
use crate::{CancelToken, World};

/// The mean of a species' positions: in a world that wraps, the circular mean.
pub fn center_of(world: &World, species: usize) -> [f32; 2] {
    let (boids, space) = (&world.flocks[species].boids, world.model.space);
    [(&boids.x, space.size[0]), (&boids.y, space.size[1])]
        .map(|(column, side)| middle(column.iter().map(|&x| x.into()), space.wrap.then_some(side.into())) as f32)
}

pub fn group_of(world: &World, scene: &Scene, species: usize, cancel: &CancelToken) -> Group {
    let (boids, compiled, space) = (&world.flocks[species].boids, &world.model.species[species], world.model.space);
    let center = center_of(world, species);
    let mut group = Group::default();
    for boid in (0..boids.len()).map(|slot| boids.get(slot)) {
        group.add(flat(space.offset(center, boid.position)), Some(flat(boid.velocity)));
    }
    let has_own_sight = compiled.sight.column.is_some() && scene.arithmetic.measures_own_sight;
    let sight = (!has_own_sight).then(|| world.scenario.species[&compiled.name].sight as f32);
    dispatch!(world.vectors.0, simd => add_neighbors(simd, scene, species, sight, &mut group, cancel));
    group
}

/// Adds each boid's nearest, its neighbors and the flocks. `shared_sight` is that of all its boids, unless each has its own.
#[inline(never)]
#[simd]
fn add_neighbors<S: Simd>(
    simd: S,
    scene: &Scene,
    species: usize,
    shared_sight: Option<f32>,
    group: &mut Group,
    cancel: &CancelToken,
) {
    let index = &scene.flocks[species];
    let mut sets = UnionFind::new(index.len);

    let mut links = 0;
    let mut at = 0;
    while at < index.len && !cancel.is_canceled() {
        let count = Floats::<S>::LEN.min(index.row_of(at).end - at);
        let block = Block::load(simd, scene, species, at, count);
        let closest = nearest(&block, Target::Boids(1 << species), block.live, f32::INFINITY, Cone::ALL_ROUND);
        closest.square.sqrt().as_slice()[..count].iter().for_each(|&distance| group.nearest += f64::from(distance));
        for lane in lanes_of(block.live & closest.square.simd_lt(f32::INFINITY)) {
            let boid = index.items.get(at + lane);
            let other = index.items.position(closest.slot.as_slice()[lane] as usize);
            let offset = scene.model.space.offset(boid.position, other);
            group.add_nearest(flat(offset), flat(boid.velocity));
        }
        // A group that each boid is known to be in, which spares most of the joining in a crowd.
        let mut known = block.slot;
        // With one sight for all, each pair is looked at from its later boid alone.
        let (sight, widest, end) = match shared_sight {
            Some(sight) => (block.floats(sight), sight, at + count),
            None => (block.sight, block.widest_sight, index.len),
        };
        index.near(
            &block.area,
            widest,
            #[inline(always)]
            |span| {
                for slot in span.slots.start..span.slots.end.min(end) {
                    let near = block.offset_to(index.items.position(slot)).square().simd_lt(sight * sight);
                    let counts = if shared_sight.is_some() {
                        block.slot.simd_gt(slot as u32)
                    } else {
                        block.slot.simd_ne(slot as u32)
                    };
                    let linked = block.live & near & counts;
                    links += u64::from(linked.to_bitmask().count_ones());
                    let mut root = sets.root(slot as u32);
                    for lane in lanes_of(linked & known.simd_ne(root)) {
                        root = sets.join(root, (at + lane) as u32);
                    }
                    known = linked.select(Ints::<S>::splat(simd, root), known);
                }
            },
        );
        at += count;
    }
    group.neighbors = if shared_sight.is_some() { 2 * links } else { links };
    group.flocks = sets.of_two_or_more();
}
