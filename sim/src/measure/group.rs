//! The shape and motion of a group, by the same arithmetic for boids and for the tracks of animals.

use std::f64::consts::TAU;

/// A share of a sum under which only rounding is left.
const NOISE: f64 = 1e-12;

/// An x, a y and a z. A boid's z is 0, which changes no bit of any result.
pub type Vector = [f64; 3];

pub(crate) fn flat([x, y]: [f32; 2]) -> Vector {
    [x.into(), y.into(), 0.0]
}

/// The scalar product.
#[inline]
pub fn dot([a, b, c]: Vector, [x, y, z]: Vector) -> f64 {
    a * x + b * y + c * z
}

fn cross([a, b, c]: Vector, [x, y, z]: Vector) -> Vector {
    [b * z - c * y, c * x - a * z, a * y - b * x]
}

/// The Euclidean length.
#[inline]
pub fn length(vector: Vector) -> f64 {
    dot(vector, vector).sqrt()
}

fn sum([a, b, c]: Vector, [x, y, z]: Vector) -> Vector {
    [a + x, b + y, c + z]
}

/// A vector at length 1 (or zero), and the length that it had.
fn unit(vector: Vector) -> (Vector, f64) {
    let length = length(vector);
    (if length > 0.0 { vector.map(|part| part / length) } else { [0.0; 3] }, length)
}

/// The mean of some coordinates: on an axis that wraps around after a length, the circular mean.
pub fn middle(places: impl ExactSizeIterator<Item = f64>, wraps_after: Option<f64>) -> f64 {
    let count = places.len().max(1);
    let Some(side) = wraps_after else { return places.sum::<f64>() / count as f64 };
    let (sine, cosine) = places.map(|x| libm::sincos(x / side * TAU)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    (libm::atan2(sine, cosine) / TAU).rem_euclid(1.0) * side
}

/// The mean and the standard deviation of values that are not kept, by the method of Welford (1962).
#[derive(Default)]
pub struct RunningStats {
    count: usize,
    pub(super) sum: f64,
    squared_deviations: f64,
}

impl RunningStats {
    pub(super) fn add(&mut self, value: f64) {
        let before = self.mean().unwrap_or(value);
        self.count += 1;
        self.sum += value;
        self.squared_deviations += (value - before) * (value - self.sum / self.count as f64);
    }

    pub(super) fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// Of the whole population, so it divides by n.
    pub(super) fn standard_deviation(&self) -> Option<f64> {
        (self.count > 0).then(|| (self.squared_deviations.max(0.0) / self.count as f64).sqrt())
    }
}

/// Sums over the members of a group, from which its metrics follow.
#[derive(Default)]
pub struct Group {
    pub(super) members: usize,
    pub(super) to_center: f64,
    /// Of the offsets from the center: x and y, and then x², xy and y².
    moments: [f64; 5],
    /// Members whose velocity is known.
    pub(super) moving: usize,
    /// Of their speeds. It is empty where only their headings are known.
    pub speeds: RunningStats,
    pub(super) heading: Vector,
    pub(super) spin: Vector,
    /// Members that move, and whose nearest neighbor is not at their own position.
    pub(super) bearings: usize,
    pub(super) degrees: f64,
    pub(super) beside: usize,
    /// Of each member's distance to its nearest.
    pub nearest: f64,
    /// Of the others that each member has within sight.
    pub neighbors: u64,
    /// Sets of two or more that are linked by sight.
    pub flocks: u32,
}

impl Group {
    /// Adds a member at this offset from the center.
    pub fn add(&mut self, offset @ [x, y, _]: Vector, velocity: Option<Vector>) {
        let (outward, distance) = unit(offset);
        self.members += 1;
        self.to_center += distance;
        self.moments.iter_mut().zip([x, y, x * x, x * y, y * y]).for_each(|(sum, term)| *sum += term);
        let Some((way, speed)) = velocity.map(unit) else { return };
        self.moving += 1;
        self.speeds.add(speed);
        self.heading = sum(self.heading, way);
        self.spin = sum(self.spin, cross(outward, way));
    }

    /// Adds the offset from a member with this velocity to its nearest neighbor.
    pub fn add_nearest(&mut self, offset: Vector, velocity: Vector) {
        let (ahead, aside) = (dot(velocity, offset), length(cross(velocity, offset)));
        if ahead != 0.0 || aside != 0.0 {
            self.bearings += 1;
            self.degrees += libm::atan2(aside, ahead).to_degrees();
            self.beside += usize::from(aside > ahead.abs());
        }
    }

    /// As seen from above.
    pub(super) fn elongation(&self) -> Option<f64> {
        let ([heading @ .., _], length) = unit([self.heading[0], self.heading[1], 0.0]);
        let [x, y, xx, xy, yy] = self.moments.map(|sum| sum / self.members as f64);
        let variance = |[a, b]: [f64; 2]| {
            let mean = a * x + b * y;
            (a * a * xx + 2.0 * a * b * xy + b * b * yy - mean * mean).max(0.0)
        };
        let across = variance([-heading[1], heading[0]]);
        let is_defined = self.members > 2 && length > NOISE * self.moving as f64 && across > NOISE * (xx + yy);
        is_defined.then(|| (variance(heading) / across).sqrt())
    }
}
