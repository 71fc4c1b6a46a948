//! The shape and motion of a group, by the same arithmetic for boids and for the tracks of animals.

use std::f64::consts::TAU;

use flockd_protocol::metrics::Metrics;

/// A share of a sum under which only rounding is left.
const NOISE: f64 = 1e-12;

/// A vector at length 1 (or zero), and the length that it had.
fn unit([x, y]: [f64; 2]) -> ([f64; 2], f64) {
    let length = (x * x + y * y).sqrt();
    (if length > 0.0 { [x / length, y / length] } else { [0.0; 2] }, length)
}

fn mean(total: f64, count: usize) -> Option<f64> {
    (count > 0).then(|| total / count as f64)
}

/// The mean of some coordinates: on an axis that wraps round after a length, the circular mean.
pub fn middle(places: impl ExactSizeIterator<Item = f64>, wraps_after: Option<f64>) -> f64 {
    let count = places.len().max(1);
    let Some(side) = wraps_after else { return places.sum::<f64>() / count as f64 };
    let (sine, cosine) = places.map(|x| libm::sincos(x / side * TAU)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    (libm::atan2(sine, cosine) / TAU).rem_euclid(1.0) * side
}

/// Sums over the members of a group.
#[derive(Default)]
pub struct Shape {
    members: usize,
    to_center: f64,
    /// Of the offsets from the center: x and y, and then x², xy and y².
    moments: [f64; 5],
    /// Members whose velocity is known.
    known: usize,
    speed: f64,
    heading: [f64; 2],
    spin: f64,
    /// Members that move, and have a nearest neighbor on another spot.
    bearings: usize,
    degrees: f64,
    beside: usize,
}

impl Shape {
    /// Adds a member at this offset from the center.
    pub fn add(&mut self, [x, y]: [f64; 2], velocity: Option<[f64; 2]>) {
        let ([out_x, out_y], distance) = unit([x, y]);
        self.members += 1;
        self.to_center += distance;
        self.moments.iter_mut().zip([x, y, x * x, x * y, y * y]).for_each(|(sum, term)| *sum += term);
        let Some(([way_x, way_y], speed)) = velocity.map(unit) else { return };
        self.known += 1;
        self.speed += speed;
        self.heading = [self.heading[0] + way_x, self.heading[1] + way_y];
        self.spin += out_x * way_y - out_y * way_x;
    }

    /// Adds the offset from a member with this velocity to its nearest neighbor.
    pub fn add_nearest(&mut self, [x, y]: [f64; 2], [vx, vy]: [f64; 2]) {
        let (ahead, aside) = (vx * x + vy * y, (vx * y - vy * x).abs());
        if ahead != 0.0 || aside != 0.0 {
            self.bearings += 1;
            self.degrees += libm::atan2(aside, ahead).to_degrees();
            self.beside += usize::from(aside > ahead.abs());
        }
    }

    /// The metrics that follow from these sums.
    pub fn metrics(&self) -> Metrics {
        let mut metrics = Metrics::default();
        metrics.population = self.members as u32;
        metrics.speed = mean(self.speed, self.known);
        metrics.polarization = mean(unit(self.heading).1, self.known);
        metrics.milling = mean(self.spin.abs(), self.known).filter(|_| self.members > 1);
        metrics.to_center = mean(self.to_center, self.members).filter(|_| self.members > 1);
        metrics.elongation = self.elongation();
        metrics.bearing = mean(self.degrees, self.bearings);
        metrics.beside = mean(self.beside as f64, self.bearings);
        metrics
    }

    fn elongation(&self) -> Option<f64> {
        let (heading, length) = unit(self.heading);
        let [x, y, xx, xy, yy] = self.moments.map(|sum| sum / self.members as f64);
        let variance = |[a, b]: [f64; 2]| {
            let mean = a * x + b * y;
            (a * a * xx + 2.0 * a * b * xy + b * b * yy - mean * mean).max(0.0)
        };
        let across = variance([-heading[1], heading[0]]);
        let is_defined = self.members > 2 && length > NOISE * self.known as f64 && across > NOISE * (xx + yy);
        is_defined.then(|| (variance(heading) / across).sqrt())
    }
}
