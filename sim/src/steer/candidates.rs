//! The boids that a loop runs over: straight from the index, or filtered down to those that some lane can reach.
//!
//! A candidate that no lane can reach adds nothing to any sum. Leaving it out changes no bit, as long as the others
//! keep their order.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::block::Block;
use crate::index::grid::Area;
use crate::index::particles::Particles;
use crate::index::{Index, Span};
use crate::math::simd::{Floats, Ints, Mask, Vec2, WIDEST, first_lanes, lanes_of, load};

/// The most filtered candidates in a batch. They stay in the fastest cache.
const BATCH: usize = 192;
/// The most batches that are shown at once: three rows, each on both sides of an edge.
const AT_ONCE: usize = 6;

/// Boids of one species, in the order of their index.
pub struct Candidates<'a> {
    pub id: &'a [u32],
    pub x: &'a [f32],
    pub y: &'a [f32],
    pub vx: &'a [f32],
    pub vy: &'a [f32],
    /// The ticks by which they have yet to be anticipated.
    pub anticipation: f32,
}

/// Some of [`Candidates`] that lie side by side.
pub struct Batch {
    pub span: Span,
    /// Whether a boid of the block, or one at its exact position, can be among them.
    pub itself: bool,
}

/// Shown some columns, and the next batches of them.
pub trait Visit: FnMut(&Candidates, &[Batch]) {}

impl<F: FnMut(&Candidates, &[Batch])> Visit for F {}

/// How candidates are to be gathered.
#[derive(Clone, Copy, PartialEq)]
pub enum Gathering {
    /// All in the cells nearby. It costs nothing.
    Whole,
    /// Only those in the region, already anticipated. It pays where a candidate is costly or most are out of reach.
    Filtered { velocities: bool },
}

/// Room for a batch of filtered candidates. It is made when it is first needed.
pub struct CandidateBuffer {
    id: [u32; BATCH + WIDEST],
    floats: [[f32; BATCH + WIDEST]; 4],
}

/// All that is within a radius of a rectangle.
#[derive(Clone, Copy)]
pub struct Region {
    pub area: Area,
    pub radius: f32,
}

impl Region {
    /// How far from the rectangle a boid of `species` can be now, and be anticipated in the region.
    #[inline(always)]
    pub fn reach<S: Simd>(&self, block: &Block<S>, species: usize) -> f32 {
        self.radius + block.species.anticipation * block.scene.fastest[species]
    }
}

/// A [`Region`], a little widened against rounding, for testing one candidate in each lane.
pub struct RegionFilter<S: Simd> {
    center: Vec2<S>,
    half: Vec2<S>,
    /// The way around the world.
    around: Vec2<S>,
    square: f32,
}

impl<S: Simd> RegionFilter<S> {
    #[inline(always)]
    pub fn new(block: &Block<S>, &Region { area: [low, high], radius }: &Region) -> Self {
        let space = &block.scene.model.space;
        let margin = space.margin();
        let low = Vec2::splat(block.simd, low[0], low[1]);
        let high = Vec2::splat(block.simd, high[0], high[1]);
        Self {
            center: (low + high) * 0.5,
            half: (high - low) * 0.5 + Vec2::splat(block.simd, margin, margin),
            around: Vec2::splat(block.simd, space.size[0], space.size[1]),
            square: radius * radius * 1.0001,
        }
    }

    #[inline(always)]
    pub fn passes(&self, points: Vec2<S>, folded: bool) -> Mask<S> {
        let d = points - self.center;
        let mut d = Vec2::<S> { x: d.x.abs(), y: d.y.abs() };
        if folded {
            d = Vec2 { x: d.x.min(self.around.x - d.x), y: d.y.min(self.around.y - d.y) };
        }
        let gap = d - self.half;
        Vec2::<S> { x: gap.x.max(0.0), y: gap.y.max(0.0) }.square().simd_le(self.square)
    }

    /// Visits the slots of a span whose items pass.
    #[inline(always)]
    pub fn each_in(
        &self,
        block: &Block<S>,
        index: &Index,
        Span { slots, folded }: Span,
        visit: &mut impl FnMut(usize),
    ) {
        for at in slots.clone().step_by(Floats::<S>::LEN) {
            let points = Vec2 { x: load(block.simd, &index.items.x, at), y: load(block.simd, &index.items.y, at) };
            for lane in lanes_of(self.passes(points, folded) & first_lanes(block.simd, slots.end - at)) {
                visit(at + lane);
            }
        }
    }
}

/// Visits the slots of an index whose items are in the region, and hardly any beyond.
#[inline(always)]
pub fn each_within<S: Simd>(block: &Block<S>, index: &Index, region: &Region, mut visit: impl FnMut(usize)) {
    let filter = RegionFilter::new(block, region);
    index.near(
        &region.area,
        region.radius,
        #[inline(always)]
        |span| filter.each_in(block, index, span, &mut visit),
    );
}

/// Makes `subset` an index of those same items, in their order.
#[inline(always)]
pub fn copy_within<S: Simd>(block: &Block<S>, index: &Index, region: &Region, subset: &mut Index) {
    let filter = RegionFilter::new(block, region);
    let to = &mut subset.items;
    let mut len = 0;
    index.near(
        &region.area,
        region.radius,
        #[inline(always)]
        |mut span| {
            to.resize(to.len().max(len + span.slots.len() + WIDEST));
            let slices = BufferSlices {
                id: &mut to.id,
                floats: [&mut to.x, &mut to.y, &mut to.vx, &mut to.vy],
                velocities: true,
            };
            len = filter.filter_into(block, index, 0.0, &mut span, slices, len);
        },
    );
    subset.make_single_cell(len, block.scene.model.space);
}

/// Where filtered items go: their ids, and their x, y, vx and vy.
struct BufferSlices<'a> {
    id: &'a mut [u32],
    floats: [&'a mut [f32]; 4],
    /// Whether the last two are wanted.
    velocities: bool,
}

impl<S: Simd> RegionFilter<S> {
    /// Adds those of a span that pass, once anticipated, to the `len` in the buffer, until it is full. What is left of
    /// the span stays in it. Returns the new `len`.
    #[inline(always)]
    fn filter_into(
        &self,
        block: &Block<S>,
        from: &Index,
        ticks: f32,
        span: &mut Span,
        slices: BufferSlices,
        mut len: usize,
    ) -> usize {
        let (simd, lanes) = (block.simd, Floats::<S>::LEN);
        let Range { start: mut at, end } = span.slots;
        // Slices of one length need one bounds check between them.
        let Particles { id: ids, x: xs, y: ys, vx: vxs, vy: vys, .. } = &from.items;
        let (ids, all) = (&ids[..], ids.len());
        let [xs, ys, vxs, vys] = [&xs[..all], &ys[..all], &vxs[..all], &vys[..all]];
        let BufferSlices { id, floats: [x, y, vx, vy], velocities } = slices;
        let room = id.len();
        let [x, y, vx, vy] = [&mut x[..room], &mut y[..room], &mut vx[..room], &mut vy[..room]];
        while at < end && len + WIDEST <= room {
            let floats = {
                #[inline(always)]
                |column: &[f32]| Floats::<S>::from_slice(simd, &column[at..at + lanes])
            };
            let mut points = Vec2::<S> { x: floats(xs), y: floats(ys) };
            let v = Vec2::<S> { x: floats(vxs), y: floats(vys) };
            if ticks > 0.0 {
                points = points + v * ticks;
                if span.folded {
                    points = block.scene.model.space.confine(points, points).0;
                }
            }
            let kept = self.passes(points, span.folded) & first_lanes(simd, end - at);
            let places = len..len + lanes;
            Ints::<S>::from_slice(simd, &ids[at..at + lanes]).compress(kept).store_slice(&mut id[places.clone()]);
            points.x.compress(kept).store_slice(&mut x[places.clone()]);
            points.y.compress(kept).store_slice(&mut y[places.clone()]);
            if velocities {
                v.x.compress(kept).store_slice(&mut vx[places.clone()]);
                v.y.compress(kept).store_slice(&mut vy[places]);
            }
            len += kept.to_bitmask().count_ones() as usize;
            at += lanes;
        }
        span.slots.start = at;
        len
    }
}

impl CandidateBuffer {
    #[inline(always)]
    fn slices(&mut self, velocities: bool) -> BufferSlices<'_> {
        let [x, y, vx, vy] = &mut self.floats;
        BufferSlices { id: &mut self.id, floats: [x, y, vx, vy], velocities }
    }

    #[inline(always)]
    fn candidates(&self) -> Candidates<'_> {
        let [x, y, vx, vy] = &self.floats;
        Candidates { id: &self.id, x, y, vx, vy, anticipation: 0.0 }
    }
}

/// Calls `visit` with every boid of `species` in the region, and perhaps some beyond, in batches.
#[inline(always)]
pub fn gather<S: Simd>(
    block: &Block<S>,
    species: usize,
    region: &Region,
    how: Gathering,
    buffer: &mut Option<CandidateBuffer>,
    mut visit: impl Visit,
) {
    match how {
        Gathering::Whole => gather_whole(block, species, region, visit),
        Gathering::Filtered { velocities } => gather_filtered(block, species, region, velocities, buffer, &mut visit),
    }
}

/// Where a boid will be may lie across an edge, though the boid does not.
#[inline(always)]
fn looks_across<S: Simd>(block: &Block<S>, species: usize, region: &Region) -> bool {
    let grid = &block.scene.flocks[species].grid;
    block.species.anticipation > 0.0
        && block.scene.model.space.wrap
        && grid.nears_edge(&region.area, region.reach(block, species))
}

#[inline(always)]
fn gather_whole<S: Simd>(block: &Block<S>, species: usize, region: &Region, mut visit: impl Visit) {
    let index = &block.scene.flocks[species];
    let others = &index.items;
    let anticipation = block.species.anticipation;
    let all = Candidates { id: &others.id, x: &others.x, y: &others.y, vx: &others.vx, vy: &others.vy, anticipation };
    let across = looks_across(block, species, region);
    let mut batches = [const { Batch { span: Span { slots: 0..0, folded: false }, itself: false } }; AT_ONCE];
    let mut held = 0;
    index.near(
        &region.area,
        region.reach(block, species),
        #[inline(always)]
        |Span { slots, folded }| {
            if held == AT_ONCE {
                visit(&all, &batches);
                held = 0;
            }
            let holds_block = (slots.start < block.at + Floats::<S>::LEN) & (slots.end > block.at);
            let itself = holds_block | (species != block.species_at);
            batches[held] = Batch { span: Span { slots, folded: folded | across }, itself };
            held += 1;
        },
    );
    if held > 0 {
        visit(&all, &batches[..held]);
    }
}

#[inline(never)]
#[simd]
fn gather_filtered<S: Simd>(
    block: &Block<S>,
    species: usize,
    region: &Region,
    velocities: bool,
    buffer: &mut Option<CandidateBuffer>,
    visit: &mut dyn Visit,
) {
    let buffer = match buffer {
        Some(buffer) => buffer,
        None => buffer.insert(const { CandidateBuffer { id: [0; _], floats: [[0.0; _]; 4] } }),
    };
    let filter = RegionFilter::new(block, region);
    let across = looks_across(block, species, region);
    let mut held = Span { slots: 0..0, folded: false };
    let index = &block.scene.flocks[species];
    index.near(
        &region.area,
        region.reach(block, species),
        #[inline(always)]
        |mut span| {
            span.folded |= across;
            while !span.slots.is_empty() {
                if held.slots.end > BATCH || (held.slots.end > 0 && held.folded != span.folded) {
                    visit(&buffer.candidates(), &[Batch { span: held.clone(), itself: true }]);
                    held.slots.end = 0;
                }
                held.folded = span.folded;
                held.slots.end = filter.filter_into(
                    block,
                    index,
                    block.species.anticipation,
                    &mut span,
                    buffer.slices(velocities),
                    held.slots.end,
                );
            }
        },
    );
    visit(&buffer.candidates(), &[Batch { span: held, itself: true }]);
}
