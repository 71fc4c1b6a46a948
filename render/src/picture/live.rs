//! Boids, food and obstacles in the shapes that the page gives them.

use std::f32::consts::TAU;

use flockd_sim::World;

use super::style::{ColorBy, Inks};
use super::view::View;
use crate::color::{BLACK, Theme};
use crate::marks::{Mark, Outline, Point};

/// A boid is a kite of length 1 that points along x. Each shape is its wing's x and y, and its tail's x.
const SHAPES: [[f32; 3]; 3] = [[-0.45, 0.33, -0.22], [0.12, 0.27, -0.5], [-0.4, 0.42, -0.41]];
const PREDATOR_SHAPE: [f32; 3] = [-0.5, 0.56, 0.04];
const NOSE: f32 = 0.55;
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

pub fn marks(world: &World, view: &View, inks: &Inks) -> Vec<Mark> {
    let mut marks = Vec::new();
    for rock in world.obstacles() {
        let (center, radius) = (view.pixel([rock.x, rock.y]), rock.radius * view.scale);
        if view.shows(center, radius) {
            obstacle(&mut marks, center, radius.max(1.0), view.scale.max(0.7), inks.theme);
        }
    }
    let few = world.food().len() <= FEW_FOODS;
    for patch in world.food().filter(|patch| view.shows(view.pixel([patch.x, patch.y]), 0.0)) {
        let full = world.scenario().food.get(patch.id as usize).map_or(255.0, |listed| listed.amount as f32);
        let share = if full > 0.0 { (patch.amount / full).min(1.0) } else { 0.0 };
        let radius = (8.0 * view.scale).max(if few { 5.0 } else { 2.0 });
        food(&mut marks, view.pixel([patch.x, patch.y]), radius, share, few, inks.theme);
    }
    // Predators come last, to lie on top.
    for predators in [false, true] {
        boids(&mut marks, world, view, inks, predators);
    }
    marks
}

fn boids(marks: &mut Vec<Mark>, world: &World, view: &View, inks: &Inks, predators: bool) {
    let least = least_length(world, view) * if predators { 1.8 } else { 1.0 };
    let group = world.scenario().species.values().enumerate().filter(|(_, species)| species.predator == predators);
    for (nth, (at, species)) in group.enumerate().filter(|(_, (_, species))| species.size > 0.0) {
        let (coloring, length) = (inks.of(at, species), (species.size as f32 * view.scale).max(least));
        for boid in world.boids(at).filter(|boid| view.shows(view.pixel(boid.position), 0.0)) {
            let (center, color) = (view.pixel(boid.position), coloring.color(&boid));
            // Species and rules differ in shape as well as in color: each kite filled, and then each one hollow.
            let mark = boid
                .rule
                .filter(|_| coloring.by == ColorBy::Rule)
                .map_or(nth, |rule| coloring.ranks[usize::from(rule)]);
            let hollow = if coloring.by == ColorBy::Hunger { boid.hunger <= 0.0 } else { mark % 6 >= 3 && !predators };
            let [wing_x, wing_y, tail] = if predators { PREDATOR_SHAPE } else { SHAPES[mark % SHAPES.len()] };
            let (sine, cosine) = boid.velocity[1].atan2(boid.velocity[0]).sin_cos();
            let place = |[x, y]: Point| {
                [center[0] + (x * cosine - y * sine) * length, center[1] + (x * sine + y * cosine) * length]
            };
            let kite =
                Outline::Polygon([[NOSE, 0.0], [wing_x, wing_y], [tail, 0.0], [wing_x, -wing_y]].map(place).into());
            if predators && world.boids(at).len() <= FEW_PREDATORS {
                marks.push(Mark::Glow(center, 1.6 * length, color.with_opacity(0.55)));
            }
            let rim = (hollow || inks.theme.rim > 0.0).then(|| kite.clone());
            marks.push(Mark::Fill(kite, color.with_opacity(if hollow { 0.2 } else { 1.0 })));
            let width = (0.07 * length).max(0.12 * least);
            marks.extend(rim.map(|kite| Mark::Stroke(kite, color.mix(BLACK, inks.theme.rim), width)));
        }
    }
}

fn obstacle(marks: &mut Vec<Mark>, [x, y]: Point, radius: f32, line: f32, theme: &Theme) {
    marks.push(Mark::Fill(Outline::Circle([x, y], radius), theme.rock));
    if radius >= 4.0 * line {
        marks.push(Mark::Stroke(Outline::Circle([x, y], radius), theme.rock_rim, 1.5 * line));
    }
    // Contour lines, as on a map.
    for share in [0.74, 0.5, 0.27].into_iter().filter(|_| radius >= 16.0 * line) {
        let shift = 0.22 * (1.0 - share) * radius;
        let contour = Outline::Circle([x - shift, y - shift], share * radius);
        marks.push(Mark::Stroke(contour, theme.rock_rim.with_opacity(0.2 + 0.45 * share), line));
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
