//! The model as the manual states it: one boid at a time, against all others, in 64 bits.
//!
//! It shares nothing with the engine but the scenario's types. It has no random numbers, so it leaves open what
//! depends on a draw.

use flockd_protocol::Scenario;
use flockd_protocol::condition::{Comparison, Condition, Sensor};
use flockd_protocol::scenario::{Behavior, Edges, Falloff, Flocking, Response, Species};
use flockd_protocol::state::State;

use crate::plane::{Vector, ZERO};

/// A boid, or a food, whose species is `food`.
#[derive(Clone, Debug)]
pub struct Thing {
    pub id: u32,
    pub species: String,
    pub p: Vector,
    pub v: Vector,
    pub hunger: f64,
}

#[derive(Clone)]
pub struct Twin<'a> {
    pub scenario: &'a Scenario,
    /// The boids in id order, and then the food.
    pub things: Vec<Thing>,
    /// Id, center and radius.
    obstacles: Vec<(u32, Vector, f64)>,
    /// Added to a threat's gap, which is a small difference of long offsets. It is zero except to mimic rounding.
    pub gap_error: Vector,
}

/// What a boid makes of one tick.
#[derive(Debug)]
pub struct Decision {
    pub hunger: f64,
    /// The food that it bites.
    pub bite: Option<u32>,
    pub rule: Option<String>,
    pub pulls: Vec<Pull>,
}

/// What one behavior comes to.
#[derive(Debug, Default)]
pub struct Pull {
    /// None where it depends on a draw.
    pub force: Option<Vector>,
    pub neighbors: Vec<u32>,
    pub target: Option<u32>,
}

impl<'a> Twin<'a> {
    pub fn new(scenario: &'a Scenario, state: &State) -> Self {
        let thing = |id, species: &str, p, v, hunger: f32| Thing {
            id,
            species: species.into(),
            p: Vector::of(p),
            v: Vector::of(v),
            hunger: hunger.into(),
        };
        let boids =
            state.boids.iter().map(|b| thing(b.id, &b.species, [b.x, b.y], [b.vx, b.vy], b.hunger.unwrap_or(0.0)));
        let food = state.food.iter().map(|food| thing(food.id, "food", [food.x, food.y], [0.0; 2], 0.0));
        let obstacles = state.obstacles.iter().map(|it| (it.id, Vector::of([it.x, it.y]), it.radius.into()));
        Self { scenario, things: boids.chain(food).collect(), obstacles: obstacles.collect(), gap_error: ZERO }
    }

    /// Steps 1 and 2, as far as the forces.
    pub fn decide(&self, at: usize) -> Decision {
        let mut boid = self.boid(at);
        let mut bite = None;
        if let Some(feeding) = &boid.species.feeding {
            let in_reach = boid.nearest("food", false).filter(|(_, d)| d.length() < feeding.reach);
            bite = in_reach.filter(|_| boid.hunger < feeding.full).map(|(food, _)| food.id);
            boid.hunger += if bite.is_some() { feeding.gain } else { -feeding.decay };
        }
        let rules = boid.species.rules();
        let holds = |when: &String| boid.holds(&Condition::parse(when).unwrap());
        let rule = rules.iter().find(|rule| rule.when.as_ref().is_none_or(holds));
        let pulls = rule.iter().flat_map(|rule| &rule.behaviors).map(|name| boid.pull(&boid.species.behaviors[name]));
        Decision { hunger: boid.hunger, bite, rule: rule.map(|rule| rule.name.clone()), pulls: pulls.collect() }
    }

    /// The rest of step 2, without noise. None where a heading must be drawn.
    pub fn velocity(&self, at: usize, weighted_sum: Vector) -> Option<Vector> {
        let boid = self.boid(at);
        let (species, v) = (boid.species, boid.me.v);
        let mut new = v + weighted_sum.limit(boid.max_force());
        let turn = v.turn_to(new);
        if v.unit() != ZERO && turn.abs() > species.max_turn {
            new = v.unit().turned(species.max_turn.copysign(turn)) * new.length();
        }
        let speed = new.length().max(species.min_speed).min(species.max_speed);
        let heading = if new.unit() == ZERO { v.unit() } else { new.unit() };
        (heading != ZERO || speed < 1e-15).then(|| heading * speed)
    }

    /// Step 3: the position and velocity after moving at `v`.
    pub fn moved(&self, at: usize, v: Vector) -> (Vector, Vector) {
        let (terrain, mut p) = (&self.scenario.world, self.things[at].p + v);
        for &(_, center, radius) in &self.obstacles {
            let outward = center.to(p, terrain);
            if outward.length() < radius {
                p = center + if outward == ZERO { Vector(radius, 0.0) } else { outward.unit() * radius };
            }
        }
        let edge = |mut x: f64, mut v: f64, side: f64| {
            while terrain.edges == Edges::Bounce && !(0.0..=side).contains(&x) {
                (x, v) = (if x < 0.0 { -x } else { 2.0 * side - x }, -v);
            }
            (if terrain.edges == Edges::Wrap { x.rem_euclid(side) } else { x }, v)
        };
        let ((x, vx), (y, vy)) = (edge(p.0, v.0, terrain.width), edge(p.1, v.1, terrain.height));
        (Vector(x, y), Vector(vx, vy))
    }

    /// Step 4: each boid that is caught, and its hunter.
    pub fn catches(&self) -> Vec<(&Thing, &Thing)> {
        let mut catches: Vec<(&Thing, &Thing)> = Vec::new();
        for (at, hunter) in self.things.iter().enumerate().filter(|(_, thing)| thing.species != "food") {
            let boid = self.boid(at);
            if let Some(catching) = &boid.species.catching
                && let Some((victim, d)) = boid.nearest(&catching.target, false)
                && d.length() < catching.reach
                && catches.iter().all(|(caught, _)| caught.id != victim.id)
            {
                catches.push((victim, hunter));
            }
        }
        catches
    }

    fn boid(&self, at: usize) -> Boid<'_> {
        let me = &self.things[at];
        Boid { twin: self, me, species: &self.scenario.species[&me.species], hunger: me.hunger }
    }
}

/// The world as one boid senses it.
struct Boid<'a> {
    twin: &'a Twin<'a>,
    me: &'a Thing,
    species: &'a Species,
    hunger: f64,
}

impl<'a> Boid<'a> {
    fn max_force(&self) -> f64 {
        self.species.max_force.unwrap_or(f64::INFINITY)
    }

    fn offset(&self, spot: Vector) -> Vector {
        self.me.p.to(spot, &self.twin.scenario.world)
    }

    fn faces(&self, d: Vector, view_angle: f64) -> bool {
        self.me.v.unit() == ZERO || self.me.v.turn_to(d).abs() <= view_angle
    }

    /// The others of a species and the offsets to them, in id order.
    fn others(&self, species: &str, in_sight: bool) -> impl Iterator<Item = (&'a Thing, Vector)> {
        let all = self.twin.things.iter().filter(move |it| it.species == species && !std::ptr::eq(*it, self.me));
        let sees = |d: Vector| d.length() < self.species.sight && self.faces(d, self.species.view_angle);
        all.map(|other| (other, self.offset(other.p))).filter(move |&(_, d)| !in_sight || sees(d))
    }

    fn nearest(&self, species: &str, in_sight: bool) -> Option<(&'a Thing, Vector)> {
        self.others(species, in_sight).min_by(|a, b| a.1.length().total_cmp(&b.1.length()))
    }

    fn holds(&self, condition: &Condition) -> bool {
        let test = match condition {
            Condition::Not(inner) => return !self.holds(inner),
            Condition::All(parts) => return parts.iter().all(|part| self.holds(part)),
            Condition::Any(parts) => return parts.iter().any(|part| self.holds(part)),
            Condition::Test(test) => test,
        };
        let subject = test.subject.as_ref().map_or("", |word| &word.text);
        let value = match test.sensor {
            Sensor::Sees => return self.nearest(subject, true).is_some(),
            Sensor::CollisionAhead => return self.collision().is_some(),
            Sensor::ObstacleAhead => return self.obstacle().is_some(),
            Sensor::Distance => self.nearest(subject, false).map_or(f64::INFINITY, |(_, d)| d.length()),
            Sensor::Hunger => self.hunger,
            Sensor::Speed => self.me.v.length(),
            Sensor::Neighbors => self.others(&self.me.species, true).count() as f64,
        };
        let (comparison, operand) = test.comparison.as_ref().unwrap();
        let bound = self.twin.scenario.number(operand);
        match comparison {
            Comparison::Under => value < bound,
            Comparison::AtMost => value <= bound,
            Comparison::Over => value > bound,
            Comparison::AtLeast => value >= bound,
        }
    }

    fn collision(&self) -> Option<Threat> {
        soonest(self.others(&self.me.species, true).filter_map(|(other, d)| {
            let c = self.me.v - other.v;
            let time = d.dot(c) / c.dot(c);
            let gap = c * time - d;
            let soon = c != ZERO && time > 0.0 && time <= self.species.lookahead;
            (soon && gap.length() < self.species.clearance).then_some(Threat { id: other.id, time, gap })
        }))
    }

    fn obstacle(&self) -> Option<Threat> {
        soonest(self.twin.obstacles.iter().filter_map(|&(id, center, radius)| {
            let (d, c) = (self.offset(center), self.me.v);
            let time = d.dot(c) / c.dot(c);
            let gap = c * time.min(self.species.lookahead) - d;
            let close = gap.length() < radius + self.species.clearance;
            (c.unit() != ZERO && time > 0.0 && close).then_some(Threat { id, time, gap })
        }))
    }

    /// A behavior's force, before its weight.
    fn pull(&self, behavior: &Behavior) -> Pull {
        let (top, Thing { p, v, .. }) = (self.species.max_speed, self.me);
        let plain = |force| Pull { force: Some(force), ..Pull::default() };
        let chase = |target: &str, in_sight, desire: &dyn Fn(Vector, Vector) -> Vector| {
            self.nearest(target, in_sight)
                .map_or(plain(ZERO), |(it, d)| Pull { target: Some(it.id), ..plain(desire(d, it.v) - *v) })
        };
        let ahead = |d: Vector, w: Vector| if w == ZERO { d } else { d + w * (d.length() / (top + w.length())) };
        let swerve = |threat: Option<Threat>, brake: f64| {
            threat.map_or(plain(ZERO), |Threat { id, gap, .. }| {
                let gap = if gap.length() <= 0.001 { Vector(-v.1, v.0) } else { gap + self.twin.gap_error };
                Pull { target: Some(id), ..plain(gap.unit() * self.max_force().min(top) - *v * brake) }
            })
        };
        match behavior {
            Behavior::Separation(it) | Behavior::Alignment(it) | Behavior::Cohesion(it) => self.flock(behavior, it),
            Behavior::Seek(it) => chase(&it.target, it.in_sight, &|d, _| d.unit() * top),
            Behavior::Flee(it) => chase(&it.target, it.in_sight, &|d, _| d.unit() * -top),
            Behavior::Pursue(it) => chase(&it.target, it.in_sight, &|d, w| ahead(d, w).unit() * top),
            Behavior::Evade(it) => chase(&it.target, it.in_sight, &|d, w| ahead(d, w).unit() * -top),
            Behavior::Arrive { target, in_sight, slowing_radius, .. } => {
                chase(target, *in_sight, &|d, _| d.unit() * top * (d.length() / slowing_radius).min(1.0))
            }
            Behavior::Wander { .. } => Pull::default(),
            Behavior::AvoidCollision { brake, .. } => swerve(self.collision(), *brake),
            Behavior::AvoidObstacles { brake, .. } => swerve(self.obstacle(), *brake),
            Behavior::StayInside { margin, .. } => {
                let inward = |x: f64, side: f64| f64::from(x < *margin) - f64::from(side - x < *margin);
                let terrain = &self.twin.scenario.world;
                plain(Vector(inward(p.0, terrain.width), inward(p.1, terrain.height)))
            }
            Behavior::Drift { x, y, .. } => plain(Vector(*x, *y)),
            other => panic!("the twin lacks {other:?}"),
        }
    }

    fn flock(&self, behavior: &Behavior, settings: &Flocking) -> Pull {
        let (species, Thing { p, v, .. }) = (self.species, self.me);
        let ring = settings.inner_radius..settings.radius.unwrap_or(species.sight);
        let own = [self.me.species.clone()];
        let others = settings.with.as_deref().unwrap_or(&own).iter().flat_map(|name| self.others(name, false));
        let neighbors: Vec<_> = others
            .map(|(it, _)| (it, if it.p == *p { ZERO } else { self.offset(it.p + it.v * species.anticipation) }))
            .filter(|&(_, d)| ring.contains(&d.length()))
            .filter(|&(_, d)| self.faces(d, settings.view_angle.unwrap_or(species.view_angle)))
            .collect();
        let n = neighbors.len() as f64 + f64::from(settings.include_self);
        let offsets = |usual| {
            let power = match settings.falloff.unwrap_or(usual) {
                Falloff::Linear => 0,
                Falloff::Unit => -1,
                Falloff::Inverse => -2,
                other => panic!("the twin lacks {other:?}"),
            };
            neighbors.iter().map(|&(_, d)| d * d.length().max(0.001).powi(power)).sum::<Vector>()
        };
        let velocities = neighbors.iter().map(|(it, _)| it.v).chain(settings.include_self.then_some(*v));
        let (wish, less) = match behavior {
            _ if n == 0.0 => (ZERO, ZERO),
            Behavior::Separation(_) => (offsets(Falloff::Inverse) * -1.0, ZERO),
            Behavior::Cohesion(_) => (offsets(Falloff::Linear) * n.recip(), ZERO),
            _ => (velocities.sum::<Vector>() * n.recip(), *v),
        };
        let force = match settings.response {
            Response::Steer if wish.unit() == ZERO => ZERO,
            Response::Steer => (wish.unit() * species.max_speed - *v).limit(self.max_force()),
            Response::Raw => wish - less,
            Response::Direction => (wish - less).unit(),
            other => panic!("the twin lacks {other:?}"),
        };
        let drawn = matches!(behavior, Behavior::Separation(_)) && neighbors.iter().any(|(it, _)| it.p == *p);
        let mut neighbors: Vec<_> = neighbors.iter().map(|(it, _)| it.id).collect();
        neighbors.sort_unstable();
        Pull { force: (!drawn).then_some(force), neighbors, target: None }
    }
}

struct Threat {
    id: u32,
    time: f64,
    gap: Vector,
}

fn soonest(threats: impl Iterator<Item = Threat>) -> Option<Threat> {
    threats.min_by(|a, b| a.time.total_cmp(&b.time))
}
