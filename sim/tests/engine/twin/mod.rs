//! The model as the manual states it: one boid at a time, against all others, in 64 bits.
//!
//! It shares nothing with the engine but the scenario's types, the reading of expressions and the order of ties. It has
//! no other random numbers, so it leaves open what depends on a draw.

mod expressions;
mod fields;

use std::collections::{BTreeMap, BTreeSet};

use flockd_protocol::state::{FieldCells, State};
use flockd_scenario::{Behavior, Edges, Expression, Falloff, Flocking, Response, Scenario, Species, Variable};
use flockd_sim::{World, tie_order};

use crate::HasColumns;
use crate::plane::{Vector, ZERO};
use crate::solid_twin::Solids;

/// A boid, a food or a green cell. The species of the last two are `food` and `grass`.
#[derive(Clone, Debug, Default)]
pub struct Thing {
    pub id: u32,
    pub species: String,
    pub p: Vector,
    pub v: Vector,
    pub hunger: f64,
    pub traits: BTreeMap<String, f32>,
    pub variables: BTreeMap<String, f32>,
    pub age: u32,
    pub rest: u32,
    pub owner: Option<u32>,
    /// As a thing of the species `goal`.
    pub goal: Option<Box<Thing>>,
}

#[derive(Clone)]
pub struct Twin<'a> {
    pub scenario: &'a Scenario,
    /// The boids in id order, and then the food.
    pub things: Vec<Thing>,
    /// The cells that were green when the tick began.
    pub green: Vec<Thing>,
    /// For each cell that is grazed in this tick, the id of the boid that gets it, which is drawn.
    pub grazers: BTreeMap<u32, u32>,
    /// Those that have cells, as they were when the tick began.
    pub fields: BTreeMap<String, FieldCells>,
    pub tick: u64,
    /// For the order of boids at one distance. With none, their ids give that.
    pub seed: Option<u64>,
    /// Id, center and radius.
    obstacles: Vec<(u32, Vector, f64)>,
    pub solids: Solids,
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
    /// What its variables become, in name order.
    pub variables: Vec<f64>,
    /// What it adds to fields, in name order.
    pub adds: Vec<f64>,
}

/// What one behavior comes to.
#[derive(Debug, Default)]
pub struct Pull {
    /// None where it depends on a draw.
    pub force: Option<Vector>,
    pub scale: f64,
    pub neighbors: Vec<u32>,
    pub target: Option<u32>,
}

impl<'a> Twin<'a> {
    /// It takes the scenario and the seed from `world`.
    pub fn new(world: &'a World, state: &State) -> Self {
        let scenario = &**world.scenario();
        let still = |id, species: &str, p| Thing { id, species: species.into(), p, ..Thing::default() };
        let boids = state.boids.iter().map(|it| Thing {
            id: it.id,
            species: it.species.clone(),
            p: Vector::of([it.x, it.y]),
            v: Vector::of([it.vx, it.vy]),
            hunger: it.energy().unwrap_or(0.0).into(),
            traits: it.traits(),
            variables: it.variables(),
            age: it.age().unwrap_or(0),
            rest: it.rest().unwrap_or(0),
            owner: it.owner(),
            goal: it.goal().map(|goal| still(0, "goal", Vector::of(goal)).into()),
        });
        let food = state.food.iter().map(|food| still(food.id, "food", Vector::of([food.x, food.y])));
        let green = state.grass.iter().flat_map(|grass| {
            let cell = f64::from(grass.cell);
            let middle =
                move |step: u32, side: f64| (f64::from(step) * cell + side.min(f64::from(step + 1) * cell)) / 2.0;
            let center = move |id| {
                Vector(
                    middle(id % grass.columns, scenario.world.width),
                    middle(id / grass.columns, scenario.world.height),
                )
            };
            (0..).zip(&grass.bare).filter(|(_, ticks)| **ticks == 0).map(move |(id, _)| still(id, "grass", center(id)))
        });
        let obstacles = state.obstacles.iter().map(|it| (it.id, Vector::of([it.x, it.y]), it.radius.into()));
        Self {
            scenario,
            things: boids.chain(food).collect(),
            green: green.collect(),
            grazers: BTreeMap::new(),
            fields: state.fields.clone(),
            tick: state.tick,
            seed: Some(world.seed()),
            obstacles: obstacles.collect(),
            solids: Solids::new(&scenario.world, state),
            gap_error: ZERO,
        }
    }

    /// The green cell that a boid would graze if it had it to itself.
    pub fn wanted_cell(&self, at: usize) -> Option<u32> {
        let boid = Boid { fed: false, ..self.boid(at) };
        let wants = |it: &&flockd_scenario::Feeding| it.graze > 0.0 && boid.hunger < it.full && boid.bite().is_none();
        boid.species.feeding.as_ref().filter(wants).and(boid.cell_underfoot())
    }

    /// Step 1: a boid's new energy, if it `grazes` or if it does not.
    pub fn energy(&self, at: usize, grazes: bool) -> f64 {
        let boid = Boid { fed: false, ..self.boid(at) };
        let Some(feeding) = &boid.species.feeding else { return 0.0 };
        let cost = feeding.cost.as_ref().map_or(0.0, |cost| boid.result(cost, -1e7, 1e7));
        let change = match (boid.bite(), grazes) {
            (Some(_), _) => feeding.gain,
            (None, true) => feeding.graze,
            (None, false) => -feeding.decay,
        };
        boid.hunger + change - cost
    }

    /// Steps 1 and 2, as far as the forces.
    pub fn decide(&self, at: usize) -> Decision {
        let mut boid = self.boid(at);
        let bite = boid.bite();
        boid.hunger = self.energy(at, self.grazers.values().any(|&id| id == boid.me.id));
        boid.steers = true;
        let rules = boid.species.rules();
        let rule = rules.iter().find(|rule| rule.when.as_ref().is_none_or(|when| is_yes(boid.value_of(when))));
        let variables = Vec::from_iter(boid.species.variables.iter().map(|(name, variable)| {
            let update = rule.and_then(|rule| rule.set.get(name)).or(variable.next.as_ref());
            update.map_or(boid.me.variables[name].into(), |update| fitted(variable, boid.value_of(&update.text())))
        }));
        let adds = Vec::from_iter(rule.iter().flat_map(|rule| rule.add.values()).map(|it| boid.result(it, -2e7, 2e7)));
        if boid.me.goal.is_some() && !serde_json::json!(boid.species).to_string().contains("goal") {
            let arrive = serde_json::from_str(r#"{ "kind": "arrive", "target": "goal" }"#).unwrap();
            let pulls = vec![Pull { scale: 1.0, ..Boid { victim: None, ..boid }.pull(&arrive) }];
            return Decision { hunger: boid.hunger, bite, rule: None, pulls, variables, adds };
        }
        let pulls = rule.iter().flat_map(|rule| &rule.behaviors).map(|name| {
            let behavior = &boid.species.behaviors[name];
            Pull { scale: behavior.scale().map_or(1.0, |it| boid.result(it, -1e3, 1e3)), ..boid.pull(behavior) }
        });
        let rule = rule.map(|rule| rule.name.clone());
        Decision { hunger: boid.hunger, bite, rule, pulls: pulls.collect(), variables, adds }
    }

    /// A boid's own `max_speed`.
    pub fn max_speed(&self, at: usize) -> f64 {
        self.boid(at).max_speed()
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
        let speed = new.length().max(species.min_speed).min(boid.max_speed());
        let heading = if new.unit() == ZERO { v.unit() } else { new.unit() };
        (heading != ZERO || speed < 1e-15).then(|| heading * speed)
    }

    /// Step 3: the position and velocity after moving at `v`. None where it must find a way out of obstacles.
    pub fn moved(&self, at: usize, v: Vector) -> Option<(Vector, Vector)> {
        let (terrain, mut p) = (&self.scenario.world, self.things[at].p + v);
        for &(_, center, radius) in &self.obstacles {
            let outward = center.to(p, terrain);
            if outward.length() < radius {
                p = p - outward + if outward == ZERO { Vector(radius, 0.0) } else { outward.unit() * radius };
            }
        }
        let (p, v) = self.solids.moved(self.things[at].p, v, p)?;
        let edge = |mut x: f64, mut v: f64, side: f64| {
            while terrain.edges == Edges::Bounce && !(0.0..=side).contains(&x) {
                (x, v) = (if x < 0.0 { -x } else { 2.0 * side - x }, -v);
            }
            (if terrain.edges == Edges::Wrap { x.rem_euclid(side) } else { x }, v)
        };
        let ((x, vx), (y, vy)) = (edge(p.0, v.0, terrain.width), edge(p.1, v.1, terrain.height));
        Some((Vector(x, y), Vector(vx, vy)))
    }

    /// Step 4: the boid that this one attacks, and the chance that it catches it.
    pub fn attack(&self, at: usize) -> Option<(u32, f64)> {
        let boid = self.boid(at);
        let catching = boid.species.catching.as_ref().filter(|_| boid.me.rest == 0)?;
        let targets = boid.named(&catching.target);
        let in_reach = boid.others(&targets, false).filter(|(_, d)| d.length() < catching.reach);
        let open = in_reach.filter(|&(_, d)| !self.solids.shields(boid.me.p, d));
        let (victim, _) = self.nearest_of(open)?;
        let boid = Boid { victim: self.things.iter().position(|it| std::ptr::eq(it, victim)), ..boid };
        Some((victim.id, catching.success.as_ref().map_or(1.0, |success| boid.result(success, 0.0, 1.0))))
    }

    /// Steps 5 and 6: the chance of what has this `when` and `chance`.
    pub fn chance(&self, at: usize, when: Option<&Expression>, chance: &Expression) -> f64 {
        let boid = self.boid(at);
        if when.is_none_or(|when| is_yes(boid.value_of(&when.text()))) { boid.result(chance, 0.0, 1.0) } else { 0.0 }
    }

    /// The nearest of some things, which come in id order with the offsets to them.
    fn nearest_of<'t>(&self, things: impl Iterator<Item = (&'t Thing, Vector)>) -> Option<(&'t Thing, Vector)> {
        let order = |it: &Thing| {
            self.seed
                .filter(|_| self.scenario.species.contains_key(&it.species))
                .map(|seed| tie_order(seed, self.tick, it.id))
        };
        things.min_by(|a, b| a.1.length().total_cmp(&b.1.length()).then_with(|| order(a.0).cmp(&order(b.0))))
    }

    fn boid(&self, at: usize) -> Boid<'_> {
        let me = &self.things[at];
        Boid {
            twin: self,
            me,
            species: &self.scenario.species[&me.species],
            hunger: me.hunger,
            fed: true,
            steers: false,
            victim: None,
        }
    }
}

fn is_yes(value: f64) -> bool {
    value != 0.0 && !value.is_nan()
}

/// The value that a variable takes for a result.
fn fitted(variable: &Variable, result: f64) -> f64 {
    let value = if result.is_nan() { 0.0 } else { result };
    let [low, high] = variable.range.unwrap_or([-1e7, 1e7]);
    match variable.states.len() as f64 {
        0.0 if variable.wraps && value.is_finite() => low + (value - low).rem_euclid(high - low),
        0.0 => value.clamp(low, high),
        states => (value + 0.5).floor().clamp(0.0, states - 1.0),
    }
}

/// The species of some things.
type Sort<'a> = BTreeSet<&'a str>;

/// The world as one boid senses it.
struct Boid<'a> {
    twin: &'a Twin<'a>,
    me: &'a Thing,
    species: &'a Species,
    hunger: f64,
    /// Whether this tick's grazing is over.
    fed: bool,
    /// Whether this is step 2, in which the others too have the energy that step 1 gave them.
    steers: bool,
    /// The place of the boid that it attacks.
    victim: Option<usize>,
}

impl<'a> Boid<'a> {
    fn own(&self, key: &str, species: f64) -> f64 {
        self.me.traits.get(key).or(self.me.variables.get(key)).map_or(species, |&own| own.into())
    }

    fn max_speed(&self) -> f64 {
        self.own("max_speed", self.species.max_speed)
    }

    fn max_force(&self) -> f64 {
        self.own("max_force", self.species.max_force.unwrap_or(f64::INFINITY))
    }

    fn sight(&self) -> f64 {
        self.own("sight", self.species.sight)
    }

    /// A species, a group, the food or the grass.
    fn named(&self, name: &'a str) -> Sort<'a> {
        self.twin.scenario.groups.get(name).map_or([name].into(), |group| group.iter().map(String::as_str).collect())
    }

    fn green(&self) -> impl Iterator<Item = &'a Thing> {
        self.twin.green.iter().filter(|cell| !(self.fed && self.twin.grazers.contains_key(&cell.id)))
    }

    fn cell_underfoot(&self) -> Option<u32> {
        let (Scenario { grass, world, .. }, Vector(x, y)) = (self.twin.scenario, self.me.p);
        let cell = grass.as_ref()?.cell;
        let id = ((y / cell).floor() * (world.width / cell).ceil() + (x / cell).floor()) as u32;
        self.green().any(|it| it.id == id).then_some(id)
    }

    fn bite(&self) -> Option<u32> {
        let feeding = self.species.feeding.as_ref().filter(|feeding| self.hunger < feeding.full)?;
        let food = ["food"].into();
        let in_reach = self.others(&food, false).filter(|(_, d)| d.length() < feeding.reach);
        let solids = &self.twin.solids;
        let open =
            in_reach.filter(|&(_, d)| !solids.shields(self.me.p, d.unit() * (d.length() - 2.0 * solids.skin).max(0.0)));
        self.twin.nearest_of(open).map(|(food, _)| food.id)
    }

    fn offset(&self, point: Vector) -> Vector {
        self.me.p.to(point, &self.twin.scenario.world)
    }

    fn faces(&self, d: Vector, view_angle: f64) -> bool {
        self.me.v.unit() == ZERO || self.me.v.turn_to(d).abs() <= view_angle
    }

    /// The others of some species and the offsets to them, in id order.
    fn others(&self, sort: &Sort, in_sight: bool) -> impl Iterator<Item = (&'a Thing, Vector)> {
        let all = self
            .twin
            .things
            .iter()
            .chain(self.me.goal.as_deref())
            .chain(self.green().take_while(|_| sort.contains("grass")));
        let all = all.filter(|it| sort.contains(&*it.species) && !std::ptr::eq(*it, self.me));
        let sees = |d: Vector| d.length() < self.sight() && self.faces(d, self.species.view_angle);
        all.map(|other| (other, self.offset(other.p))).filter(move |&(_, d)| !in_sight || sees(d))
    }

    fn nearest(&self, sort: &Sort, in_sight: bool) -> Option<(&'a Thing, Vector)> {
        let found = self.others(sort, in_sight).filter(|(it, d)| it.species != "grass" || d.length() < self.sight());
        self.twin.nearest_of(found)
    }

    fn result(&self, expression: &Expression, low: f64, high: f64) -> f64 {
        Some(self.value_of(&expression.text())).filter(|value| !value.is_nan()).unwrap_or(0.0).clamp(low, high)
    }

    fn collision(&self) -> Option<Threat> {
        soonest(self.others(&self.named(&self.me.species), true).filter_map(|(other, d)| {
            let c = self.me.v - other.v;
            let time = d.dot(c) / c.dot(c);
            let gap = c * time - d;
            let soon = c != ZERO && time > 0.0 && time <= self.species.lookahead;
            (soon && gap.length() < self.species.clearance).then_some(Threat { id: other.id, time, gap })
        }))
    }

    fn obstacle(&self) -> Option<Threat> {
        let obstacles = self.twin.obstacles.iter().filter_map(|&(id, center, radius)| {
            let (d, c) = (self.offset(center), self.me.v);
            let time = d.dot(c) / c.dot(c);
            let gap = c * time.min(self.species.lookahead) - d;
            let close = gap.length() < radius + self.species.clearance;
            (c.unit() != ZERO && time > 0.0 && close).then_some(Threat { id, time, gap })
        });
        let Thing { p, v, .. } = *self.me;
        let berth = self.species.clearance + 8.0 * self.twin.solids.skin;
        let walls = self.twin.solids.walls().filter(|wall| v.unit() != ZERO && wall.away(p).dot(v) < 0.0);
        let walls = walls.filter_map(|wall| {
            let time = match wall.away(p).length() - berth {
                room @ ..=0.0 => room / v.length(),
                _ => wall.met(p, v * self.species.lookahead, berth)? * self.species.lookahead,
            };
            // However near a wall is, the way from it is clear.
            let gap = wall.away(p + v * time.max(0.0));
            Some(Threat { id: wall.id, time, gap: gap.unit() * gap.length().max(0.002) })
        });
        soonest(obstacles.chain(walls))
    }

    /// A behavior's force, before its weight.
    fn pull(&self, behavior: &'a Behavior) -> Pull {
        let (top, Thing { p, v, .. }) = (self.max_speed(), self.me);
        let plain = |force| Pull { force: Some(force), ..Pull::default() };
        let chase = |target: &'a str, in_sight, desire: &dyn Fn(Vector, Vector) -> Vector| {
            self.nearest(&self.named(target), in_sight)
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
            Behavior::Force { formula, .. } => {
                plain(Some(self.force_of(formula)).filter(|force| force.length().is_finite()).unwrap_or(ZERO))
            }
        }
    }

    fn flock(&self, behavior: &Behavior, settings: &'a Flocking) -> Pull {
        let (species, Thing { p, v, .. }) = (self.species, self.me);
        let ring = settings.inner_radius..settings.radius.unwrap_or(self.sight());
        let names = settings.with.as_deref().unwrap_or(std::slice::from_ref(&self.me.species));
        let with = names.iter().flat_map(|name| self.named(name)).collect();
        let others = self.others(&with, false);
        let mut neighbors: Vec<_> = others
            .map(|(it, _)| (it, if it.p == *p { ZERO } else { self.offset(it.p + it.v * species.anticipation) }))
            .filter(|&(_, d)| ring.contains(&d.length()))
            .filter(|&(_, d)| self.faces(d, settings.view_angle.unwrap_or(species.view_angle)))
            .collect();
        let mut squares: Vec<_> = neighbors.iter().map(|(_, d)| d.dot(*d)).collect();
        squares.sort_by(f64::total_cmp);
        if let Some(&last) = settings.nearest.and_then(|k| squares.get(k as usize - 1)) {
            neighbors.retain(|(_, d)| d.dot(*d) <= last);
        }
        let n = neighbors.len() as f64 + f64::from(settings.include_self);
        let offsets = |usual| {
            let power = match settings.falloff.unwrap_or(usual) {
                Falloff::Linear => 0,
                Falloff::Unit => -1,
                Falloff::Inverse => -2,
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
            Response::Steer => (wish.unit() * self.max_speed() - *v).limit(self.max_force()),
            Response::Raw => wish - less,
            Response::Direction => (wish - less).unit(),
        };
        let drawn = matches!(behavior, Behavior::Separation(_)) && neighbors.iter().any(|(it, _)| it.p == *p);
        let mut neighbors: Vec<_> = neighbors.iter().map(|(it, _)| it.id).collect();
        neighbors.sort_unstable();
        Pull { force: (!drawn).then_some(force), neighbors, ..Pull::default() }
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
