//! Measuring a world. It sorts a copy of its own, so a run is the same whether it is measured or not.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flockd_protocol::metrics::{Metrics, Sample};

use crate::halt::Halt;
use crate::lanes::{Floats, Ints, lanes_of};
use crate::model::Target;
use crate::passes::Cone;
use crate::scratch::{Moment, Scratch};
use crate::shape::{Shape, flat, middle};
use crate::steer::{Block, Scene, nearest};
use crate::world::World;

impl World {
    /// The metrics of every species.
    pub fn measure(&self) -> Sample {
        self.sample(&Halt::NEVER)
    }

    /// The metrics of every species, unless it is halted first.
    #[doc(hidden)]
    pub fn try_measure(&self, halt: &Halt) -> Option<Sample> {
        Some(self.sample(halt)).filter(|_| !halt.is_set())
    }

    /// A metric that is defined, if counting is all that it takes: the population, or a rule's share.
    pub(crate) fn counted(&self, species: &str, metric: &str) -> Option<f64> {
        let species = self.model.species.iter().position(|it| it.name == species)?;
        let Some(rule) = metric.strip_prefix("rules.") else {
            return (metric == "population").then(|| self.flocks[species].len() as f64);
        };
        self.followers(species, self.model.species[species].rules.iter().position(|it| it.name == rule)?)
    }

    /// The share of a species that followed a rule in the last tick.
    fn followers(&self, species: usize, rule: usize) -> Option<f64> {
        let chosen = &self.flocks[species].rule;
        let count = chosen.iter().filter(|&&it| usize::from(it) == rule).count();
        (self.tick > 0 && !chosen.is_empty()).then(|| count as f64 / chosen.len() as f64)
    }

    fn sample(&self, halt: &Halt) -> Sample {
        let scratch = Scratch::of(&self.contents());
        // A measurement does not depend on the seed.
        let scene = scratch.scene(&self.model, self.lawn.as_ref(), Moment { ties: None, ..self.moment() });
        let species = self
            .model
            .species
            .iter()
            .enumerate()
            .map(|(at, compiled)| (compiled.name.clone(), self.metrics(&scene, at, halt)));
        Sample { tick: self.tick, species: species.collect() }
    }

    fn metrics(&self, scene: &Scene, species: usize, halt: &Halt) -> Metrics {
        let flock = &self.flocks[species];
        let compiled = &self.model.species[species];
        let mean = |total: f64| (flock.len() > 0).then(|| total / flock.len() as f64);
        let pairs = flock.len() > 1;
        let space = self.model.space;
        let center = [(&flock.boids.x, space.size[0]), (&flock.boids.y, space.size[1])]
            .map(|(column, side)| middle(column.iter().map(|&x| x.into()), space.wrap.then_some(side.into())) as f32);
        let mut shape = Shape::default();
        for boid in self.boids(species) {
            shape.add(flat(space.offset(center, boid.position)), Some(flat(boid.velocity)));
        }
        let is_own = compiled.sight.column.is_some() && scene.arithmetic.measures_own_sight;
        let sight = (!is_own).then(|| self.scenario.species[&compiled.name].sight as f32);
        let crowd = dispatch!(self.vectors.0, simd => crowd(simd, scene, species, sight, &mut shape, halt));
        let hungry = || mean(flock.boids.extra.iter().filter(|&&hunger| hunger <= 0.0).count() as f64);

        let mut metrics = shape.metrics();
        metrics.nearest = mean(crowd.nearest).filter(|_| pairs);
        metrics.neighbors = mean(crowd.neighbors as f64);
        metrics.flocks = crowd.flocks;
        metrics.hungry = compiled.feeding.as_ref().and_then(|_| hungry());
        let rules =
            compiled.rules.iter().enumerate().map(|(at, rule)| (rule.name.clone(), self.followers(species, at)));
        metrics.rules = rules.collect();
        metrics.bites = flock.bites;
        metrics.catches = flock.catches;
        self.measure_life(species, &mut metrics);
        metrics
    }

    /// The metrics from `births` on. A total stays once it has begun to count.
    fn measure_life(&self, species: usize, metrics: &mut Metrics) {
        let flock = &self.flocks[species];
        let compiled = &self.model.species[species];
        let total = |count: u64, applies: bool| (applies || count > 0).then_some(count);
        metrics.births = total(flock.births, self.model.species.iter().any(|it| it.breeding.is_some()));
        metrics.deaths = total(flock.deaths, self.model.species.iter().any(|it| it.death.is_some()));
        metrics.caught = total(flock.caught, self.model.species.iter().any(|it| it.catching.is_some()));
        metrics.energy = compiled.feeding.as_ref().and_then(|_| mean(&flock.boids.extra, |energy| energy));
        metrics.age = self.ages(species).and_then(|ages| mean(ages, |age| age));
        for (it, values) in compiled.traits.iter().zip(&flock.optional) {
            let middle = mean(values, |value| value);
            let variance = middle.and_then(|middle| mean(values, |value| (value - middle) * (value - middle)));
            metrics.traits.extend([(it.name.clone(), middle), (format!("{}.sd", it.name), variance.map(f64::sqrt))]);
        }
        let green = |cells: &[u32]| cells.iter().filter(|&&ticks| ticks == 0).count() as f64 / cells.len() as f64;
        metrics.grass = self.lawn.as_ref().map(|lawn| green(&lawn.bare));
    }
}

/// The mean of what `of` makes of each value, if there are any.
fn mean(values: &[f32], of: impl Fn(f64) -> f64) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().map(|&value| of(value.into())).sum::<f64>() / values.len() as f64)
}

/// What takes a search to measure.
struct Crowd {
    /// Each boid's distance to its nearest, added up.
    nearest: f64,
    /// The others that each boid has within sight, added up.
    neighbors: u64,
    flocks: u32,
}

/// `shared_sight` is that of all its boids, unless each has its own.
#[inline(never)]
#[simd]
fn crowd<S: Simd>(
    simd: S,
    scene: &Scene,
    species: usize,
    shared_sight: Option<f32>,
    shape: &mut Shape,
    halt: &Halt,
) -> Crowd {
    let index = &scene.flocks[species];
    let mut groups = Groups((0..index.len as u32).collect());
    let mut total = 0.0;
    let mut links = 0;
    let mut at = 0;
    while at < index.len && !halt.is_set() {
        let count = Floats::<S>::LEN.min(index.row_of(at).end - at);
        let block = Block::load(simd, scene, species, at, count);
        let closest = nearest(&block, Target::Boids(1 << species), block.live, f32::INFINITY, Cone::ALL_ROUND);
        closest.square.sqrt().as_slice()[..count].iter().for_each(|&distance| total += f64::from(distance));
        for lane in lanes_of(block.live & closest.square.simd_lt(f32::INFINITY)) {
            let boid = index.things.get(at + lane);
            let other = index.things.position(closest.slot.as_slice()[lane] as usize);
            let offset = scene.model.space.offset(boid.position, other);
            shape.add_nearest(flat(offset), flat(boid.velocity));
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
                    let near = block.offset_to(index.things.position(slot)).square().simd_lt(sight * sight);
                    let counts = if shared_sight.is_some() {
                        block.slot.simd_gt(slot as u32)
                    } else {
                        block.slot.simd_ne(slot as u32)
                    };
                    let linked = block.live & near & counts;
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
    Crowd {
        nearest: total,
        neighbors: if shared_sight.is_some() { 2 * links } else { links },
        flocks: groups.of_two_or_more(),
    }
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
