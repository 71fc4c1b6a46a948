//! One world's part of a picture, and the trails that it leaves there.

use std::collections::{HashMap, VecDeque};

use flockd_protocol::frame::Scale;
use flockd_scenario::Species;
use flockd_sim::World;

use super::density::DensityBuffer;
use super::life::LifeMarks;
use super::segment::Segment;
use super::strokes::Strokes;
use super::style::{Colors, Hidden, Look, Style};
use super::timing::Timing;
use super::view::View;
use super::{fields, grass, live};
use crate::color::BLACK;
use crate::marks::{Area, Mark, Point};

/// Steps in which a trail fades on paper. Each one lifts the pen.
const PEN_FADE_STEPS: f32 = 8.0;

/// The marks that lie under the trails, and those over them.
#[derive(Default)]
pub struct Layers {
    pub under: Vec<Mark>,
    pub over: Vec<Mark>,
}

/// The part of a [`Picture`](super::Picture) that shows one world.
pub struct Cell {
    style: Style,
    colors: Colors,
    area: Area,
    timing: Timing,
    /// Where each boid with a trail was a tick ago.
    positions: HashMap<u32, Point>,
    /// In an animation, the segments that are still fading, by the tick that they were made in.
    fading: VecDeque<(u64, Vec<Segment>)>,
    life: LifeMarks,
    /// Each field's in the last frame.
    scales: HashMap<String, Scale>,
    pub(super) density: Option<DensityBuffer>,
    pub(super) strokes: Strokes,
}

impl Cell {
    pub(super) fn new(style: Style, area: Area, timing: Timing) -> Self {
        let mut colors = style.colors();
        colors.pens = timing.pens && style.look == Look::Exposure;
        Self {
            style,
            colors,
            area,
            timing,
            positions: HashMap::new(),
            fading: VecDeque::new(),
            life: LifeMarks::default(),
            scales: HashMap::new(),
            density: None,
            strokes: Strokes::default(),
        }
    }

    /// Records the world as it is now. Call it after every tick.
    pub fn follow(&mut self, world: &World) {
        let tick = world.tick();
        let view = self.view(world);
        let before = std::mem::take(&mut self.positions);
        let mut segments = Vec::new();
        let first_seen = *if self.timing.animated { self.timing.ticks.start() } else { self.timing.ticks.end() };
        if self.style.shows(Hidden::Births) {
            self.life.follow(world, first_seen);
        }
        for (nth, species) in world.scenario().species.values().enumerate() {
            let lifetime = self.style.lifetime(species);
            let begun = tick >= self.timing.first_trail(&self.style, species);
            if lifetime == 0.0 || !begun || first_seen.saturating_sub(tick) as f32 > lifetime {
                continue;
            }
            let coloring = self.colors.of(world, nth, species);
            let (width, opacity) = self.line(world, species, view.length_of(species), &view);
            let sizes = live::own_sizes(world, nth).filter(|_| self.style.look == Look::Live);
            for (at, boid) in world.boids(nth).enumerate() {
                self.positions.insert(boid.id, boid.position);
                let Some(&from) = before.get(&boid.id) else { continue };
                // An obstacle lengthens a step by less than the step itself.
                let longest = 2.0 * boid.velocity[0].hypot(boid.velocity[1]) + 0.1;
                let shade = if self.style.look == Look::Live { self.colors.theme.rim / 2.0 } else { 0.0 };
                let width = sizes.map_or(width, |sizes| self.line(world, species, sizes[at] * view.scale, &view).0);
                let color = coloring.color(&boid, at).mix(BLACK, shade).with_opacity(opacity);
                let segment = |ends| segments.push(Segment { boid: boid.id, ends, color, width, lifetime });
                view.segments(from, boid.position, longest, segment);
            }
        }
        if self.timing.animated && segments.iter().any(|segment| segment.lifetime.is_finite()) {
            self.fading.push_back((tick, segments));
        } else {
            self.draw_segments(&segments, self.timing.ticks.end().saturating_sub(tick));
        }
    }

    /// Brings the trails up to date, and adds what lies under and over them.
    pub(super) fn finish(&mut self, world: &World, marks: &mut Layers) {
        let mut fading = std::mem::take(&mut self.fading);
        if !fading.is_empty() {
            self.density.iter_mut().for_each(DensityBuffer::clear);
        }
        fading.retain(|(tick, segments)| self.draw_segments(segments, world.tick() - tick));
        self.fading = fading;
        let view = self.view(world);
        if self.style.shows(Hidden::Grass) {
            marks.under.extend(grass::marks(world, &view, self.colors.theme));
        }
        if self.style.shows(Hidden::Fields) {
            marks.under.extend(fields::marks(world, &view, &self.colors, &mut self.scales));
        }
        if self.style.look == Look::Live {
            let length = (12.0 * view.usual_scale).max(live::least_length(world, &view));
            marks.over.extend(self.life.marks(world, &view, self.colors.theme, length));
            marks.over.extend(live::marks(world, &view, &self.colors, &self.style.hide));
        }
        if self.style.shows(Hidden::Legend) && !self.style.is_of_engine_2 {
            marks.over.extend(super::legend::marks(world, self.area, &self.colors, self.style.shows(Hidden::Fields)));
        }
    }

    fn view(&self, world: &World) -> View {
        View::new(world.scenario(), self.area, self.style.fit)
    }

    /// The width in pixels and the opacity of a new segment of trail, behind a boid that is `length` pixels long.
    fn line(&self, world: &World, species: &Species, length: f32, view: &View) -> (f32, f32) {
        let scenario = world.scenario();
        let chosen = self.style.line_width;
        let (width, opacity) = if self.style.look == Look::Live {
            let length = length.max(live::least_length(world, view));
            (chosen.map_or(0.2 * length, |width| width as f32 * view.scale), 0.5)
        } else {
            // As faint as it takes for the whole exposure to leave some of the background showing.
            let area = scenario.world.width * scenario.world.height;
            let width = chosen.unwrap_or(area.sqrt() / 1_200.0);
            let ticks = (self.timing.ticks.end() - self.timing.ticks.start()) as f64;
            let pace: f64 = scenario.species.values().map(|it| f64::from(it.population()) * it.max_speed).sum();
            let coats = pace * ticks.min(f64::from(self.style.lifetime(species)) / 2.0) * width / area;
            (width as f32 * view.scale, (0.5 / coats).clamp(0.005, 0.6))
        };
        (width, self.style.opacity.unwrap_or(opacity) as f32)
    }

    /// Draws segments as they look after `age` ticks. Returns whether any is left.
    fn draw_segments(&mut self, segments: &[Segment], age: u64) -> bool {
        let mut any = false;
        for segment in segments.iter().filter(|segment| (age as f32) < segment.lifetime) {
            let life = 1.0 - age as f32 / segment.lifetime;
            let life = if self.timing.pens { (life * PEN_FADE_STEPS).ceil() / PEN_FADE_STEPS } else { life };
            let taper = if self.style.look == Look::Live { 0.4 + 0.6 * life } else { 1.0 };
            let color = segment.color.with_opacity(segment.color.opacity() * life);
            let faded = Segment { color, width: segment.width * taper, ..*segment };
            match self.timing.pens {
                true => self.strokes.add(&faded),
                false => self.density.get_or_insert_with(|| DensityBuffer::new(self.area)).add(&faded),
            }
            any = true;
        }
        any
    }
}
