//! flockd's `benchmark` rules as a krABMaga model. Arguments: boids, side, radius, steps. Prints a line of JSON.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::time::Instant;

use krabmaga::engine::agent::Agent;
use krabmaga::engine::fields::field::Field;
use krabmaga::engine::fields::field_2d::{Field2D, Location2D, toroidal_distance, toroidal_transform};
use krabmaga::engine::location::Real2D;
use krabmaga::engine::schedule::Schedule;
use krabmaga::engine::state::State;

const MAX_SPEED: f32 = 3.0;
const MAX_FORCE: f32 = 0.1;

#[derive(Clone, Copy)]
struct Bird {
    id: u32,
    at: Real2D,
    velocity: [f32; 2],
}

struct Sky {
    field: Field2D<Bird>,
    count: u32,
    side: f32,
    radius: f32,
    neighbors: u64,
}

fn limit([x, y]: [f32; 2], most: f32) -> [f32; 2] {
    let scale = (most / (x * x + y * y).sqrt()).min(1.0);
    [x * scale, y * scale]
}

impl Bird {
    fn steer(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let scale = MAX_SPEED / (x * x + y * y).sqrt();
        if scale.is_finite() {
            limit([x * scale - self.velocity[0], y * scale - self.velocity[1]], MAX_FORCE)
        } else {
            [0.0; 2]
        }
    }
}

impl Agent for Bird {
    fn step(&mut self, state: &mut dyn State) {
        let sky = state.as_any_mut().downcast_mut::<Sky>().unwrap();
        let (mut wishes, close) = ([[0.0; 2]; 3], (0.4 * sky.radius).powi(2));
        for other in sky.field.get_neighbors_within_distance(self.at, sky.radius).iter().filter(|it| it.id != self.id) {
            let d = [
                toroidal_distance(other.at.x, self.at.x, sky.side),
                toroidal_distance(other.at.y, self.at.y, sky.side),
            ];
            let square = d[0] * d[0] + d[1] * d[1];
            for axis in 0..2 {
                wishes[0][axis] += other.velocity[axis];
                wishes[1][axis] += d[axis];
                if square < close {
                    wishes[2][axis] -= d[axis] / square.max(1e-6);
                }
            }
            sky.neighbors += 1;
        }
        let [align, gather, part] = wishes.map(|wish| self.steer(wish));
        let force = limit([0, 1].map(|axis| align[axis] + gather[axis] + 1.5 * part[axis]), MAX_FORCE);
        self.velocity = limit([0, 1].map(|axis| self.velocity[axis] + force[axis]), MAX_SPEED);
        let [x, y] =
            [self.at.x + self.velocity[0], self.at.y + self.velocity[1]].map(|it| toroidal_transform(it, sky.side));
        self.at = Real2D { x, y };
        sky.field.set_object_location(*self, self.at);
    }
}

impl State for Sky {
    fn init(&mut self, schedule: &mut Schedule) {
        let mut chance = fastrand::Rng::with_seed(1);
        for id in 0..self.count {
            let at = Real2D { x: chance.f32() * self.side, y: chance.f32() * self.side };
            let bird = Bird { id, at, velocity: [0; 2].map(|_| 2.0 * chance.f32() - 1.0) };
            self.field.set_object_location(bird, at);
            schedule.schedule_repeating(Box::new(bird), 0.0, 0);
        }
    }

    fn update(&mut self, _: u64) {
        self.field.lazy_update();
    }

    fn reset(&mut self) {}

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        self
    }

    fn as_state(&self) -> &dyn State {
        self
    }

    fn as_state_mut(&mut self) -> &mut dyn State {
        self
    }
}

impl Location2D<Real2D> for Bird {
    fn get_location(self) -> Real2D {
        self.at
    }

    fn set_location(&mut self, at: Real2D) {
        self.at = at;
    }
}

impl PartialEq for Bird {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Bird {}

impl Hash for Bird {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.id.hash(hasher);
    }
}

impl std::fmt::Display for Bird {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "bird {}", self.id)
    }
}

fn main() {
    let numbers: Vec<f32> = std::env::args().skip(1).map(|text| text.parse().expect("a number")).collect();
    let [count, side, radius, steps] = numbers[..] else { panic!("give boids, side, radius and steps") };
    // Its search looks a whole number of cells out, rounded down, so a cell must divide the radius or it misses some.
    let field = Field2D::new(side, side, radius, true);
    let (mut sky, mut schedule) = (Sky { field, count: count as u32, side, radius, neighbors: 0 }, Schedule::new());
    sky.init(&mut schedule);
    let began = Instant::now();
    (0..steps as u32).for_each(|_| schedule.step(&mut sky));
    let updates = f64::from(count) * f64::from(steps);
    let (rate, neighbors) = (updates / began.elapsed().as_secs_f64(), sky.neighbors as f64 / updates);
    println!(r#"{{"updates_per_second": {rate}, "mean_neighbors": {neighbors}}}"#);
}
