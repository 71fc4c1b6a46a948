//! Obstacles and walls as the manual states them, for the twin.
//!
//! Where the engine cuts a step at the edges of the world and solves equations, this lays copies of the world side by
//! side, mirrored if its edges bounce, and finds each contact by halving.

use flockd_protocol::state::State;
use flockd_scenario::{Edges, Terrain};

use crate::plane::{Vector, ZERO};

/// An obstacle, whose ends are one, or a segment of a wall, which has no radius.
#[derive(Clone, Copy)]
pub struct Solid {
    pub id: u32,
    ends: [Vector; 2],
    radius: f64,
    is_wall: bool,
}

impl Solid {
    /// From its nearest point to a point, taking an obstacle for its center.
    pub fn away(&self, point: Vector) -> Vector {
        let [start, end] = self.ends;
        let along = end - start;
        let share = if along == ZERO { 0.0 } else { (point - start).dot(along) / along.dot(along) };
        point - start - along * share.clamp(0.0, 1.0)
    }

    fn gap(&self, point: Vector) -> f64 {
        self.away(point).length() - self.radius
    }

    /// The share of a step after which the gap is first `berth` or less.
    pub fn met(&self, from: Vector, step: Vector, berth: f64) -> Option<f64> {
        if self.gap(from) > step.length() + berth {
            return None;
        }
        let gap = |share: f64| self.gap(from + step * share);
        // The gap falls and then rises, so halving finds its least, and then the first touch before that.
        let halve = |end: f64, is_before: &dyn Fn(f64) -> bool| {
            let narrowed = |(low, high): (f64, f64), _| {
                let middle = low.midpoint(high);
                if is_before(middle) { (middle, high) } else { (low, middle) }
            };
            (0..50).fold((0.0, end), narrowed).1
        };
        let closest = halve(1.0, &|share| self.away(from + step * share).dot(step) < 0.0);
        (gap(closest) <= berth).then(|| halve(closest, &|share| gap(share) > berth))
    }
}

#[derive(Clone)]
pub struct Solids {
    /// Those of the world and of the eight copies around it.
    all: Vec<Solid>,
    wraps: bool,
    /// How far short of a solid a boid stops.
    pub skin: f64,
}

impl Solids {
    pub fn new(terrain: &Terrain, state: &State) -> Self {
        let wraps = terrain.edges == Edges::Wrap;
        let obstacles = state.obstacles.iter().map(|it| (it.id, [[it.x, it.y]; 2], it.radius.into(), false));
        let walls = state.walls.iter().flat_map(|it| it.points.array_windows().map(|&ends| (it.id, ends, 0.0, true)));
        let copy =
            |x: f64, side: f64, lap: f64| if wraps || lap == 0.0 { x + lap * side } else { (lap + 1.0) * side - x };
        let mut all = Vec::new();
        for (id, ends, radius, is_wall) in obstacles.chain(walls) {
            for [across, down] in [0.0, -1.0, 1.0].map(|down| [0.0, -1.0, 1.0].map(|across| [across, down])).concat() {
                let ends = ends
                    .map(Vector::of)
                    .map(|Vector(x, y)| Vector(copy(x, terrain.width, across), copy(y, terrain.height, down)));
                all.push(Solid { id, ends, radius, is_wall });
            }
        }
        Self { all, wraps, skin: 5e-7 * terrain.width.max(terrain.height) }
    }

    /// The segments of walls that a boid can sense, which it does not in a mirror.
    pub fn walls(&self) -> impl Iterator<Item = &Solid> {
        self.all.iter().step_by(if self.wraps { 1 } else { 9 }).filter(|it| it.is_wall)
    }

    pub fn has_wall_across(&self, from: Vector, offset: Vector) -> bool {
        self.walls().any(|wall| cross([from, from + offset], wall.ends))
    }

    /// Whether something solid keeps a boid from biting or attacking what is at `offset`.
    pub fn shields(&self, from: Vector, offset: Vector) -> bool {
        let mut obstacles = self.all.iter().filter(|it| !it.is_wall);
        self.has_wall_across(from, offset)
            || (obstacles.any(|it| self.is_passed_through(it, from, offset))
                && !self.holds(from)
                && !self.holds(from + offset))
    }

    pub fn holds(&self, point: Vector) -> bool {
        self.all.iter().any(|it| it.gap(point) < -self.skin - 5e-7 * it.radius)
    }

    /// The position and velocity after a step at `v`, before the edges. `rim` is where obstacles would put it. None
    /// for a boid that has to look for a way out of them.
    pub fn moved(&self, from: Vector, v: Vector, rim: Vector) -> Option<(Vector, Vector)> {
        let step = rim - from;
        let inside = self.holds(from);
        let stops = |it: &Solid| match it.is_wall {
            true => it.met(from, step, self.skin).is_some(),
            false => !inside && self.is_passed_through(it, from, step),
        };
        if !self.holds(rim) && !self.all.iter().any(stops) {
            return Some((rim, v));
        }
        (!inside).then(|| self.slide(from, v))
    }

    fn is_passed_through(&self, obstacle: &Solid, from: Vector, step: Vector) -> bool {
        let center = obstacle.ends[0];
        let is_seam = |other: &Solid| {
            other.gap(center) <= obstacle.radius && cross([from, from + step], [center, center - other.away(center)])
        };
        obstacle.met(from, step, 2.0 * self.skin).is_some()
            && (obstacle.met(from, step, obstacle.radius * (0.5_f64.sqrt() - 1.0)).is_some()
                || self.all.iter().any(is_seam))
    }

    fn slide(&self, mut at: Vector, mut v: Vector) -> (Vector, Vector) {
        let mut left = v;
        for _ in 0..4 {
            let contact = |it: &Solid| match it.gap(at) {
                gap if gap <= 1.001 * self.skin => {
                    (left.dot(it.away(at).unit()) < 1.5 * self.skin - gap).then_some(0.0)
                }
                _ => it.met(at, left, self.skin),
            };
            let contacts = self.all.iter().filter_map(|it| Some((contact(it)?, it)));
            let Some((share, it)) = contacts.min_by(|a, b| a.0.total_cmp(&b.0)) else { return (at + left, v) };
            at = at + left * share;
            left = left * (1.0 - share);
            let outward = it.away(at).unit();
            left = left + outward * (2.0 * self.skin - it.gap(at) - left.dot(outward));
            if it.is_wall {
                v = v - outward * v.dot(outward).min(0.0);
            }
        }
        (at, v)
    }
}

/// Whether two lines cross.
fn cross(one: [Vector; 2], other: [Vector; 2]) -> bool {
    let parts = |[start, end]: [Vector; 2], [a, b]: [Vector; 2]| {
        (end - start).cross(a - start) * (end - start).cross(b - start) < 0.0
    };
    parts(one, other) && parts(other, one)
}
