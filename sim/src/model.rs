//! A scenario compiled for the tick: indexes for names, squares for radii, cosines for angles.

use flockd_protocol::Scenario;
use flockd_protocol::condition::{self, Comparison};
use flockd_protocol::scenario::{self as written, Behavior, Falloff, Flocking, Response, Species, Targeting};

use crate::space::Space;

pub struct Model {
    pub space: Space,
    /// In name order.
    pub kinds: Vec<Kind>,
}

/// A species.
pub struct Kind {
    pub name: String,
    pub min_speed: f32,
    pub max_speed: f32,
    pub max_force: f32,
    /// The cosine and sine of the sharpest turn, if there is a limit.
    pub max_turn: Option<[f32; 2]>,
    /// In turns.
    pub noise: f32,
    pub sight: f32,
    pub cone: Cone,
    pub anticipation: f32,
    pub lookahead: f32,
    pub clearance: f32,
    pub feeding: Option<Feeding>,
    pub catching: Option<Catching>,
    /// In name order, each with its weight.
    pub urges: Vec<(Urge, f32)>,
    pub passes: Vec<Pass>,
    pub rules: Vec<Rule>,
    /// The radius that its index is built for.
    pub usual_radius: f32,
    /// Whether some species catches it.
    pub hunted: bool,
}

/// A view cone, as c × |c| for the cosine c of its angle. Comparing against that needs no root.
#[derive(Clone, Copy, PartialEq)]
pub struct Cone(pub f32);

pub struct Feeding {
    pub full: f32,
    pub reach: f32,
    pub gain: f32,
    pub bite: f32,
    pub decay: f32,
}

pub struct Catching {
    pub target: usize,
    pub reach: f32,
    pub respawn: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Food,
    Species(usize),
}

/// A behavior.
#[derive(Clone, Copy)]
pub enum Urge {
    Flock { pass: usize, role: Role, response: Response, include_self: bool },
    Chase { target: Target, in_sight: bool, away: bool, predict: bool, slowing_radius: f32 },
    Wander { ahead: f32, radius: f32 },
    Avoid { obstacles: bool, brake: f32 },
    StayInside { margin: f32 },
    Drift([f32; 2]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Separation,
    Alignment,
    Cohesion,
}

/// One walk over neighbors, which feeds up to one behavior of each [`Role`].
pub struct Pass {
    pub with: Vec<usize>,
    /// By role.
    pub zones: [Option<Zone>; 3],
    /// The widest radius.
    pub reach: f32,
    /// Some if it needs nothing but default settings, and so can take the short loop.
    pub plain: Option<Plain>,
}

/// A pass whose zones share a cone, and have no inner radius, no anticipation and their usual falloff.
#[derive(Clone, Copy)]
pub struct Plain {
    pub cone: Cone,
    /// By role, and squared. Zero for a role that nothing plays.
    pub radii: [f32; 3],
    /// Whether alignment and cohesion have one radius and no use for a count, so that one test serves both.
    pub twinned: bool,
}

/// Where a flocking behavior looks. Its radii are squared.
#[derive(Clone, Copy)]
pub struct Zone {
    pub inner: f32,
    pub outer: f32,
    pub cone: Cone,
    pub falloff: Falloff,
}

pub struct Rule {
    pub name: String,
    pub when: Option<Check>,
    /// Indexes into the species' urges.
    pub urges: Vec<usize>,
}

/// A condition.
pub enum Check {
    Compare(Gauge, Comparison, f32),
    Sees(Target),
    Threat { obstacles: bool },
    Not(Box<Check>),
    All(Vec<Check>),
    Any(Vec<Check>),
}

/// A numeric sensor.
#[derive(Clone, Copy)]
pub enum Gauge {
    Distance(Target),
    Hunger,
    Speed,
    Neighbors,
}

impl Cone {
    /// Below any cosine, so that everything passes.
    pub const ALL_ROUND: Self = Self(-2.0);

    fn new(degrees: f64) -> Self {
        // The sine of the complement is exactly 0 at a right angle, where the cosine is not.
        let cosine = libm::sin((90.0 - degrees).to_radians());
        if degrees < 180.0 { Self((cosine * cosine.abs()) as f32) } else { Self::ALL_ROUND }
    }
}

impl Model {
    /// Compiles a scenario that has passed its checks.
    pub fn new(scenario: &Scenario) -> Self {
        let kinds = scenario.species.iter().map(|(name, species)| Compiler { scenario, name, species }.kind());
        Self { space: Space::new(&scenario.world), kinds: kinds.collect() }
    }
}

struct Compiler<'a> {
    scenario: &'a Scenario,
    name: &'a str,
    species: &'a Species,
}

impl Compiler<'_> {
    fn kind(&self) -> Kind {
        let species = self.species;
        let mut passes = Vec::new();
        let urges = species.behaviors.values().map(|b| (self.urge(b, &mut passes), b.weight() as f32)).collect();
        let (sine, cosine) = libm::sincos(species.max_turn.to_radians());
        let own = self.index(self.name);
        let widest = passes.iter().filter(|pass| pass.with.contains(&own)).map(|pass| pass.reach).reduce(f32::max);
        let catches_it = |other: &Species| other.catching.as_ref().is_some_and(|it| it.target == self.name);
        Kind {
            name: self.name.into(),
            min_speed: species.min_speed.min(species.max_speed) as f32,
            max_speed: species.max_speed as f32,
            max_force: species.max_force.map_or(f32::INFINITY, |force| force as f32),
            max_turn: (species.max_turn < 180.0).then_some([cosine as f32, sine as f32]),
            noise: (species.noise / 360.0) as f32,
            sight: species.sight as f32,
            cone: Cone::new(species.view_angle),
            anticipation: species.anticipation as f32,
            lookahead: species.lookahead as f32,
            clearance: species.clearance as f32,
            feeding: species.feeding.as_ref().map(|it| {
                let [full, reach, gain, bite, decay] =
                    [it.full, it.reach, it.gain, it.bite, it.decay].map(|x| x as f32);
                Feeding { full, reach, gain, bite, decay }
            }),
            catching: species.catching.as_ref().map(|it| Catching {
                target: self.index(&it.target),
                reach: it.reach as f32,
                respawn: it.respawn,
            }),
            urges,
            passes,
            rules: species.rules().iter().map(|rule| self.rule(rule)).collect(),
            usual_radius: widest.map_or(0.0, |reach| reach + (species.anticipation * species.max_speed) as f32),
            hunted: self.scenario.species.values().any(catches_it),
        }
    }

    fn index(&self, species: &str) -> usize {
        self.scenario.species.keys().position(|name| name == species).expect("the scenario was checked")
    }

    fn target(&self, name: &str) -> Target {
        if name == written::FOOD { Target::Food } else { Target::Species(self.index(name)) }
    }

    fn urge(&self, behavior: &Behavior, passes: &mut Vec<Pass>) -> Urge {
        let chase = |aim: &Targeting, away, predict| Urge::Chase {
            target: self.target(&aim.target),
            in_sight: aim.in_sight,
            away,
            predict,
            slowing_radius: 0.0,
        };
        match behavior {
            Behavior::Separation(it) => self.flocking(it, behavior.falloff(), Role::Separation, passes),
            Behavior::Alignment(it) => self.flocking(it, Falloff::Linear, Role::Alignment, passes),
            Behavior::Cohesion(it) => self.flocking(it, behavior.falloff(), Role::Cohesion, passes),
            Behavior::Seek(aim) => chase(aim, false, false),
            Behavior::Flee(aim) => chase(aim, true, false),
            Behavior::Pursue(aim) => chase(aim, false, true),
            Behavior::Evade(aim) => chase(aim, true, true),
            &Behavior::Arrive { ref target, in_sight, slowing_radius, .. } => {
                let (target, slowing_radius) = (self.target(target), slowing_radius as f32);
                Urge::Chase { target, in_sight, away: false, predict: false, slowing_radius }
            }
            &Behavior::Wander { ahead, radius, .. } => Urge::Wander { ahead: ahead as f32, radius: radius as f32 },
            &Behavior::AvoidCollision { brake, .. } => Urge::Avoid { obstacles: false, brake: brake as f32 },
            &Behavior::AvoidObstacles { brake, .. } => Urge::Avoid { obstacles: true, brake: brake as f32 },
            &Behavior::StayInside { margin, .. } => Urge::StayInside { margin: margin as f32 },
            &Behavior::Drift { x, y, .. } => Urge::Drift([x as f32, y as f32]),
            _ => unreachable!("the engine has no urge for {behavior:?}"),
        }
    }

    /// Gives a flocking behavior a place in the first pass that has room for it.
    fn flocking(&self, flocking: &Flocking, falloff: Falloff, role: Role, passes: &mut Vec<Pass>) -> Urge {
        let with: Vec<usize> = match &flocking.with {
            Some(names) => names.iter().map(|name| self.index(name)).collect(),
            None => vec![self.index(self.name)],
        };
        let (inner, radius) = (flocking.inner_radius as f32, flocking.radius.unwrap_or(self.species.sight) as f32);
        let cone = Cone::new(flocking.view_angle.unwrap_or(self.species.view_angle));
        let free = passes.iter().position(|pass| pass.with == with && pass.zones[role as usize].is_none());
        let index = free.unwrap_or_else(|| {
            let plain = (self.species.anticipation == 0.0).then_some(Plain { cone, radii: [0.0; 3], twinned: true });
            passes.push(Pass { with, zones: [None; 3], reach: 0.0, plain });
            passes.len() - 1
        });
        let pass = &mut passes[index];
        pass.zones[role as usize] = Some(Zone { inner: inner * inner, outer: radius * radius, cone, falloff });
        pass.reach = pass.reach.max(radius);
        let usual = falloff == if role == Role::Separation { Falloff::Inverse } else { Falloff::Linear };
        pass.plain.take_if(|plain| plain.cone != cone || !usual || inner > 0.0);
        if let Some(Plain { radii, twinned, .. }) = &mut pass.plain {
            if role != Role::Separation {
                let twin = pass.zones[if role == Role::Alignment { Role::Cohesion } else { Role::Alignment } as usize];
                *twinned &= flocking.response == Response::Steer && twin.is_none_or(|it| it.outer == radius * radius);
            }
            radii[role as usize] = radius * radius;
        }
        Urge::Flock { pass: index, role, response: flocking.response, include_self: flocking.include_self }
    }

    fn rule(&self, rule: &written::Rule) -> Rule {
        let urge = |name| self.species.behaviors.keys().position(|known| known == name);
        let parse = |when: &String| condition::Condition::parse(when).expect("the scenario was checked");
        Rule {
            name: rule.name.clone(),
            when: rule.when.as_ref().map(|when| self.check(&parse(when))),
            urges: rule.behaviors.iter().filter_map(urge).collect(),
        }
    }

    fn check(&self, condition: &condition::Condition) -> Check {
        use condition::{Condition, Sensor};
        let test = match condition {
            Condition::Not(inner) => return Check::Not(Box::new(self.check(inner))),
            Condition::All(parts) => return Check::All(parts.iter().map(|part| self.check(part)).collect()),
            Condition::Any(parts) => return Check::Any(parts.iter().map(|part| self.check(part)).collect()),
            Condition::Test(test) => test,
        };
        let subject = test.subject.as_ref().map_or(Target::Food, |word| self.target(&word.text));
        let gauge = match test.sensor {
            Sensor::Sees => return Check::Sees(subject),
            Sensor::CollisionAhead => return Check::Threat { obstacles: false },
            Sensor::ObstacleAhead => return Check::Threat { obstacles: true },
            Sensor::Distance => Gauge::Distance(subject),
            Sensor::Hunger => Gauge::Hunger,
            Sensor::Speed => Gauge::Speed,
            Sensor::Neighbors => Gauge::Neighbors,
        };
        let (comparison, operand) = test.comparison.as_ref().expect("a numeric sensor is always compared");
        Check::Compare(gauge, *comparison, self.scenario.number(operand) as f32)
    }
}
