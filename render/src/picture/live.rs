//! Boids, food, obstacles and walls in the shapes that the page gives them.

use std::f32::consts::TAU;

use flockd_scenario::columns::Column;
use flockd_sim::World;

use super::style::{ColorBy, Colors, Hidden};
use super::view::View;
use crate::color::{BLACK, Theme};
use crate::marks::{Mark, Outline, Point};

/// A boid is a kite of length 1 that points along x. Each shape is its wing's x and y, and its tail's x.
const SHAPES: [[f32; 3]; 3] = [[-0.45, 0.33, -0.22], [0.12, 0.27, -0.5], [-0.4, 0.42, -0.41]];
const PREDATOR_SHAPE: [f32; 3] = [-0.5, 0.56, 0.04];
const NOSE: f32 = 0.55;
/// Owners share this many colors. In a game of lineages, those who share one differ in shape.
const OWNER_COLORS: usize = 12;
/// With more foods than this, they are plain dots.
const FEW_FOODS: usize = 24;
/// With more predators than this, they have no halo.
const FEW_PREDATORS: usize = 1_000;

/// The fewest pixels that a boid is long: 7 in a flock, and down to 1.5 in a crowd that would blot the picture.
pub fn least_length(world: &World, view: &View) -> f32 {
    let [low, high] = view.window;
    let room = (high[0] - low[0]) * (high[1] - low[1]) / world.population().max(1) as f32;
    (0.3 * room.sqrt()).clamp(1.5, 7.0)
}

/// Each boid's length in world units, if the `nth` species has that as a trait or a variable.
pub fn own_sizes(world: &World, nth: usize) -> Option<&[f32]> {
    world.column(nth, &Column::of_property(world.scenario().species.values().nth(nth)?, "size")?)
}

pub fn marks(world: &World, view: &View, colors: &Colors, hidden: &[Hidden]) -> Vec<Mark> {
    let mut marks = Vec::new();
    if !hidden.contains(&Hidden::Obstacles) {
        obstacles(&mut marks, world, view, colors.theme);
    }
    if !hidden.contains(&Hidden::Walls) {
        walls(&mut marks, world, view, colors.theme);
    }
    if !hidden.contains(&Hidden::Food) {
        foods(&mut marks, world, view, colors.theme);
    }
    // Predators come last, to lie on top.
    for predators in [false, true] {
        boids(&mut marks, world, view, colors, predators);
    }
    marks
}

/// An obstacle on an edge ends there, and in a world that wraps its other part is on the far side.
fn obstacles(marks: &mut Vec<Mark>, world: &World, view: &View, theme: &Theme) {
    let mut drawn = Vec::new();
    let mut overhangs = false;
    for circle in world.obstacles() {
        let radius = circle.radius * view.scale;
        for center in view.repeats([circle.x, circle.y]).filter(|&center| view.shows(center, radius)) {
            overhangs |= !view.shows(center, -radius);
            obstacle(&mut drawn, center, radius.max(1.0), view.usual_scale.max(0.7), theme);
        }
    }
    if overhangs { marks.push(Mark::Clipped(view.window, drawn)) } else { marks.extend(drawn) }
}

fn walls(marks: &mut Vec<Mark>, world: &World, view: &View, theme: &Theme) {
    let width = (4.0 * view.usual_scale).max(1.5);
    let mut drawn = Vec::new();
    for wall in world.walls() {
        let points: Vec<_> = wall.points.iter().map(|&point| view.pixel(point)).collect();
        let ends = points.first().into_iter().chain(points.last());
        drawn.extend(ends.map(|&end| Mark::Fill(Outline::Circle(end, width / 2.0), theme.wall)));
        drawn.push(Mark::Stroke(Outline::Line(points), theme.wall, width));
    }
    if !drawn.is_empty() {
        marks.push(Mark::Clipped(view.window, drawn));
    }
}

fn foods(marks: &mut Vec<Mark>, world: &World, view: &View, theme: &Theme) {
    let few = world.food().len() <= FEW_FOODS;
    let radius = (8.0 * view.usual_scale).max(if few { 5.0 } else { 2.0 });
    for source in world.food().filter(|it| view.shows(view.pixel([it.x, it.y]), 0.0)) {
        let full = world.scenario().food.get(source.id as usize).map_or(255.0, |listed| listed.amount as f32);
        let share = if full > 0.0 { (source.amount / full).min(1.0) } else { 0.0 };
        food(marks, view.pixel([source.x, source.y]), radius, share, few, theme);
    }
}

fn boids(marks: &mut Vec<Mark>, world: &World, view: &View, colors: &Colors, predators: bool) {
    let steers = world.scenario().play.as_ref().is_none_or(|play| play.steer);
    let group = world.scenario().species.values().enumerate().filter(|(_, species)| species.predator == predators);
    for (nth, (at, species)) in group.enumerate() {
        let coloring = colors.of(world, at, species);
        // Predators that breed are many, and would outshine their prey.
        let stands_out = predators && species.breeding.is_none();
        let least = least_length(world, view);
        let sizes = own_sizes(world, at);
        for (slot, boid) in world.boids(at).enumerate() {
            let center = view.pixel(boid.position);
            let length = sizes.map_or(view.length_of(species), |sizes| sizes[slot] * view.scale);
            if length <= 0.0 || !view.shows(center, 0.0) {
                continue;
            }
            let owner = coloring.owner(slot);
            let stands_out = stands_out || steers && owner.is_some();
            let least = least * if stands_out { 1.8 } else { 1.0 };
            let length = length.max(least);
            let color = coloring.color(&boid, slot);
            // Species, rules and states differ in shape as well as in color: each kite filled, and then each one hollow.
            let mark = coloring.mark(&boid, slot).unwrap_or(nth);
            let hollow = if coloring.by == ColorBy::Energy { boid.energy <= 0.0 } else { mark % 6 >= 3 && !predators };
            let hollow = hollow && owner.is_none();
            let mark = owner.filter(|_| !steers).map_or(mark, |owner| owner as usize / OWNER_COLORS);
            let [wing_x, wing_y, tail] = if predators { PREDATOR_SHAPE } else { SHAPES[mark % SHAPES.len()] };
            let (sine, cosine) = boid.velocity[1].atan2(boid.velocity[0]).sin_cos();
            let transform = |[x, y]: Point| {
                [center[0] + (x * cosine - y * sine) * length, center[1] + (x * sine + y * cosine) * length]
            };
            let kite =
                Outline::Polygon([[NOSE, 0.0], [wing_x, wing_y], [tail, 0.0], [wing_x, -wing_y]].map(transform).into());
            if stands_out && (owner.is_some() || world.boids(at).len() <= FEW_PREDATORS) {
                marks.push(Mark::Glow(center, 1.6 * length, color.with_opacity(0.55)));
            }
            let rim = (hollow || colors.theme.rim > 0.0).then(|| kite.clone());
            marks.push(Mark::Fill(kite, color.with_opacity(if hollow { 0.2 } else { 1.0 })));
            let width = (0.07 * length).max(0.12 * least);
            marks.extend(rim.map(|kite| Mark::Stroke(kite, color.mix(BLACK, colors.theme.rim), width)));
        }
    }
}

fn obstacle(marks: &mut Vec<Mark>, [x, y]: Point, radius: f32, line: f32, theme: &Theme) {
    marks.push(Mark::Fill(Outline::Circle([x, y], radius), theme.obstacle));
    if radius >= 4.0 * line {
        marks.push(Mark::Stroke(Outline::Circle([x, y], radius), theme.obstacle_rim, 1.5 * line));
    }
    // Contour lines, as on a map.
    for share in [0.74, 0.5, 0.27].into_iter().filter(|_| radius >= 16.0 * line) {
        let shift = 0.22 * (1.0 - share) * radius;
        let contour = Outline::Circle([x - shift, y - shift], share * radius);
        marks.push(Mark::Stroke(contour, theme.obstacle_rim.with_opacity(0.2 + 0.45 * share), line));
    }
}

/// A food of which `share` is left.
fn food(marks: &mut Vec<Mark>, [x, y]: Point, radius: f32, share: f32, one_of_few: bool, theme: &Theme) {
    let opacity = 0.25 + 0.75 * share;
    marks.push(Mark::Fill(Outline::Circle([x, y], radius * (0.55 + 0.45 * share)), theme.food.with_opacity(opacity)));
    if one_of_few {
        marks.push(Mark::Glow([x, y], 5.5 * radius, theme.food.with_opacity(0.35 * opacity)));
        let ring = (0..=96_u8).map(|step| (f32::from(step) / 96.0 * share * TAU).sin_cos());
        let ring = ring.map(|(sine, cosine)| [x + 1.75 * radius * sine, y - 1.75 * radius * cosine]);
        marks.push(Mark::Stroke(Outline::Line(ring.collect()), theme.food.with_opacity(0.9), radius / 4.0));
    }
}
