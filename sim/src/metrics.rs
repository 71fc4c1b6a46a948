//! Measuring a world. It sorts a copy of its own, so a run is the same whether it is measured or not.

use std::f64::consts::TAU;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::metrics::{Metrics, Sample};

use crate::World;
use crate::columns::Flock;
use crate::lanes::{Floats, Ints, lanes_of};
use crate::model::{Cone, Target};
use crate::space::Space;
use crate::steer::{Block, Scene, nearest};
use crate::tick::Scratch;

impl World {
    /// The metrics of every species.
    pub fn measure(&self) -> Sample {
        let mut scratch = Scratch::default();
        scratch.index(self);
        let scene = scratch.scene(&self.model, self.chance());
        let species =
            self.model.kinds.iter().enumerate().map(|(at, kind)| (kind.name.clone(), self.metrics(&scene, at)));
        Sample { tick: self.tick, species: species.collect() }
    }

    fn metrics(&self, scene: &Scene, species: usize) -> Metrics {
        let (flock, kind) = (&self.flocks[species], &self.model.kinds[species]);
        let mean = |total: f64| (flock.len() > 0).then(|| total / flock.len() as f64);
        let pairs = flock.len() > 1;
        let (mut speed, mut heading, mut spin) = (0.0, [0.0; 2], 0.0);
        let center = center(flock, self.model.space);
        for boid in self.boids(species) {
            let ([x, y], length) = unit(boid.velocity.map(f64::from));
            let ([out_x, out_y], _) = unit(self.model.space.offset(center, boid.position).map(f64::from));
            speed += length;
            heading = [heading[0] + x, heading[1] + y];
            spin += out_x * y - out_y * x;
        }
        let crowd = dispatch!(self.vectors.0, simd => crowd(simd, scene, species));
        let share = |rule: usize| mean(flock.rule.iter().filter(|&&it| usize::from(it) == rule).count() as f64);
        let hungry = || mean(flock.boids.level.iter().filter(|&&hunger| hunger <= 0.0).count() as f64);

        let mut metrics = Metrics::default();
        metrics.population = flock.len() as u32;
        metrics.speed = mean(speed);
        metrics.polarization = mean(unit(heading).1);
        metrics.milling = mean(spin.abs()).filter(|_| pairs);
        metrics.nearest = mean(crowd.nearest).filter(|_| pairs);
        metrics.neighbors = mean(crowd.links as f64 * 2.0);
        metrics.flocks = crowd.flocks;
        metrics.hungry = kind.feeding.as_ref().and_then(|_| hungry());
        let rules =
            kind.rules.iter().enumerate().map(|(at, rule)| (rule.name.clone(), share(at).filter(|_| self.tick > 0)));
        metrics.rules = rules.collect();
        (metrics.bites, metrics.catches) = (flock.bites, flock.catches);
        metrics
    }
}

/// A vector at length 1 (or zero), and the length that it had.
fn unit([x, y]: [f64; 2]) -> ([f64; 2], f64) {
    let length = (x * x + y * y).sqrt();
    (if length > 0.0 { [x / length, y / length] } else { [0.0; 2] }, length)
}

/// The mean position: on a torus, the circular mean.
fn center(flock: &Flock, space: Space) -> [f32; 2] {
    [(&flock.boids.x, space.size[0]), (&flock.boids.y, space.size[1])].map(|(column, side)| {
        let (places, side) = (column.iter().map(|&x| f64::from(x)), f64::from(side));
        if !space.wrap {
            return (places.sum::<f64>() / column.len().max(1) as f64) as f32;
        }
        let (sine, cosine) =
            places.map(|x| libm::sincos(x / side * TAU)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        ((libm::atan2(sine, cosine) / TAU).rem_euclid(1.0) * side) as f32
    })
}

/// What takes a search to measure.
struct Crowd {
    /// Each boid's distance to its nearest, added up.
    nearest: f64,
    /// Pairs within sight.
    links: u64,
    flocks: u32,
}

#[simd]
fn crowd<S: Simd>(simd: S, scene: &Scene, species: usize) -> Crowd {
    let (index, sight) = (&scene.flocks[species], scene.model.kinds[species].sight);
    let mut groups = Groups((0..index.len as u32).collect());
    let (mut total, mut links, mut at) = (0.0, 0, 0);
    while at < index.len {
        let count = Floats::<S>::LEN.min(index.row_of(at).end - at);
        let block = Block::load(simd, scene, species, at, count);
        let closest = nearest(&block, Target::Species(species), block.live, f32::INFINITY, Cone::ALL_ROUND);
        closest.square.sqrt().as_slice()[..count].iter().for_each(|&distance| total += f64::from(distance));
        // A group that each boid is known to be in, which spares most of the joining in a crowd.
        let mut known = block.slot;
        index.near(
            &block.area,
            sight,
            #[inline(always)]
            |span| {
                for slot in span.slots.start..span.slots.end.min(at + count) {
                    let near = block.offset_to(index.things.position(slot)).square().simd_lt(sight * sight);
                    let linked = block.live & near & block.slot.simd_gt(slot as u32);
                    links += u64::from(linked.to_bitmask().count_ones());
                    let mut root = groups.root(slot as u32);
                    for lane in lanes_of(linked & known.simd_ne(root)) {
                        root = groups.join(root, (at + lane) as u32);
                    }
                    known = linked.select(Ints::<S>::splat(simd, root), known);
                }
            },
        );
        at += count;
    }
    Crowd { nearest: total, links, flocks: groups.of_two_or_more() }
}

/// Disjoint sets: each boid's parent, which is itself or a lower slot.
struct Groups(Vec<u32>);

impl Groups {
    #[inline(always)]
    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    /// Joins `member`'s group to that of `root`, and gives the new root.
    fn join(&mut self, root: u32, member: u32) -> u32 {
        let other = self.root(member);
        self.0[root.max(other) as usize] = root.min(other);
        root.min(other)
    }

    fn of_two_or_more(mut self) -> u32 {
        let mut followed = vec![false; self.0.len()];
        for member in 0..self.0.len() as u32 {
            let root = self.root(member);
            followed[root as usize] |= root != member;
        }
        followed.into_iter().map(u32::from).sum()
    }
}
