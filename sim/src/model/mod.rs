//! A scenario compiled for the tick: indexes for names, squares for radii, cosines for angles.

pub mod arithmetic;
pub mod compile;
pub mod field;
pub mod game;
pub mod graph;
pub mod passes;
pub mod program;
pub mod searches;

use field::Field;
use flockd_scenario::columns::Column;
use flockd_scenario::language::{Node, Symbol};
use flockd_scenario::{Domain, Response};
use game::Observations;
use passes::{Cone, Pass, Role};
use program::{Condition, Expression, Program, Root};

use crate::math::space::Space;

pub struct Model {
    pub space: Space,
    /// In name order.
    pub species: Vec<Species>,
    /// In name order too.
    pub fields: Vec<Field>,
    /// What a player's score is worked out from.
    pub score: Option<Node<Symbol>>,
    /// The ticks for which a grazed cell is bare.
    pub regrow: u32,
    /// Whether some boid steers by its neighbors' energy, so that all must feed before any steers.
    pub feeds_first: bool,
}

/// A species.
pub struct Species {
    pub name: String,
    /// A boid's own `max_speed` wins where it is lower.
    pub min_speed: f32,
    pub max_speed: Attribute,
    pub max_force: Attribute,
    /// The cosine and sine of the sharpest turn, if there is a limit.
    pub max_turn: Option<[f32; 2]>,
    /// In turns.
    pub noise: f32,
    pub sight: Attribute,
    pub cone: Cone,
    pub anticipation: f32,
    pub lookahead: f32,
    pub clearance: f32,
    /// In name order, as their columns are.
    pub traits: Vec<Trait>,
    /// In name order too.
    pub variables: Vec<Variable>,
    /// The indexes of the variables, in the order in which they start.
    pub start_order: Vec<usize>,
    /// One for each field that its rules add to.
    pub deposits: Vec<Deposit>,
    /// What each of its columns holds. Those of the traits come first, and then those of the variables.
    pub columns: Vec<Column>,
    /// The lowest and the highest value in each.
    pub ranges: Vec<[f32; 2]>,
    pub feeding: Option<Feeding>,
    pub catching: Option<Catching>,
    pub death: Option<LifeEvent>,
    pub breeding: Option<Breeding>,
    /// The code of its `cost`.
    pub feeding_program: Program,
    /// The code of its rules, its behaviors, its variables' updates and its deposits.
    pub steering_program: Program,
    /// In name order, and then its `goal_behavior`.
    pub behaviors: Vec<Weighted>,
    pub passes: Vec<Pass>,
    pub rules: Vec<Rule>,
    /// Whether players write rules for their own boids of it.
    pub takes_rules: bool,
    /// The game's, if it is played.
    pub reward: Option<Expression>,
    pub observations: Observations,
    /// In a species that never names `goal`, what a boid that has one steers by in place of its rules.
    pub goal_behavior: Option<usize>,
    /// The indexes of the columns that every tick reads, where it has them.
    pub energy: Option<usize>,
    pub owner: Option<usize>,
    pub goal: Option<[usize; 2]>,
    /// The radius that its index is built for, unless that follows a variable.
    pub usual_radius: f32,
    /// Whether some species catches it.
    pub hunted: bool,
    /// All that one of its boids may look for in a tick.
    pub searches: Vec<Search>,
}

/// A key of a species that a trait or a variable can take the place of.
#[derive(Clone, Copy)]
pub struct Attribute {
    /// Every boid's value, or with a column the most that one can have.
    pub most: f32,
    /// The column of that trait or variable.
    pub column: Option<usize>,
}

/// The widest `sight` and the highest `max_speed` in a species.
#[derive(Clone, Copy)]
pub struct Extremes {
    pub sight: f32,
    pub speed: f32,
}

pub struct Variable {
    pub column: usize,
    pub domain: Domain,
    pub start: Expression,
    /// The `set` of each rule that has one, with the rule's index, and last its `next` if it has one.
    pub updates: Vec<(Option<u32>, Root)>,
}

/// What a species adds to one field.
pub struct Deposit {
    pub field: usize,
    /// The `add` of each rule that has one, with the rule's index.
    pub amounts: Vec<(Option<u32>, Root)>,
}

pub struct Trait {
    pub name: String,
    pub start: [f32; 2],
    pub range: [f32; 2],
    pub mutation: f32,
}

/// One way in which a boid looks at others, from which a tick is priced.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// Every boid of a species within a radius, each for about `effort` times the work of the short loop.
    Around { species: usize, radius: f32, effort: f32 },
    /// The nearest few of a species, for which it weighs about this many.
    Ranked { species: usize, candidates: f32 },
    /// The nearest food or boid.
    Nearest(IndexId),
    /// The nearest in a view cone, for which it may have to look at all within `sight`.
    NearestSeen { target: IndexId, sight: f32 },
    /// Every obstacle up to this far from its rim.
    Obstacles(f32),
    /// Every segment of a wall up to this far off.
    Walls(f32),
    /// Every cell of grass within this radius.
    Grass(f32),
    /// No search, but expressions that take as long as this many pairs.
    Arithmetic(f32),
}

pub struct Feeding {
    pub start: [f32; 2],
    pub full: f32,
    pub reach: f32,
    pub gain: f32,
    pub bite: f32,
    pub decay: f32,
    /// 0 in a world with no grass.
    pub graze: f32,
    pub cost: Option<Root>,
}

pub struct Catching {
    pub prey: Vec<Prey>,
    pub reach: f32,
    pub respawn: bool,
    pub gain: f32,
    pub rest: f32,
}

/// A species that a hunter catches.
pub struct Prey {
    pub species: usize,
    /// With `target.` reading this species' columns. None where every attack catches.
    pub success: Option<Expression>,
}

/// What happens to a boid with some chance while a condition holds.
pub struct LifeEvent {
    pub program: Program,
    pub when: Option<Condition>,
    pub chance: Root,
}

pub struct Breeding {
    pub event: LifeEvent,
    pub share: f32,
    pub limit: usize,
}

/// What a boid can look for.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Food,
    Grass,
    Goal,
    /// A bit for each species.
    Boids(u32),
}

/// What has an index of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum IndexId {
    Food,
    Species(usize),
}

/// A behavior, and what its force is multiplied by.
pub struct Weighted {
    pub behavior: Behavior,
    pub weight: f32,
    pub scale: Option<Root>,
}

/// A behavior.
pub enum Behavior {
    Flock { pass: usize, role: Role, response: Response, include_self: bool },
    Chase { target: Target, in_sight: bool, away: bool, predict: bool, slowing_radius: f32 },
    Wander { ahead: f32, radius: f32 },
    Avoid { obstacles: bool, brake: f32 },
    StayInside { margin: f32 },
    Drift([f32; 2]),
    Force([Root; 2]),
}

pub struct Rule {
    pub name: String,
    pub when: Option<Condition>,
    /// Indexes into the species' behaviors.
    pub behaviors: Vec<usize>,
}

/// How far a boid looks.
#[derive(Clone, Copy, PartialEq)]
pub enum Radius {
    Fixed(f32),
    Sight,
}

/// One number that a boid senses. A vector is two of these, each with its axis.
#[derive(PartialEq)]
pub enum Sensor {
    /// It is exact only up to the limit.
    Distance(Target, f32),
    Offset(Target, usize),
    Sees(Target),
    /// `neighbors(X, R)`.
    Within(Target, Radius),
    Neighbors,
    Threat {
        obstacles: bool,
    },
    Energy,
    Speed,
    Tick,
    Seed,
    Id,
    Position(usize),
    Velocity(usize),
    FromCenter(usize),
    Sight,
    MaxSpeed,
    MaxForce,
    OnGrass,
    /// A trait, a variable or the age. For a cell, its value in the field with this index.
    Column(usize),
    /// Whether this column is above 0.
    Resting(usize),
    /// What the boid under attack reads.
    OfTarget(Box<Sensor>),
}

impl Species {
    /// The index of one of its columns, if it has that.
    pub fn column(&self, wanted: &Column) -> Option<usize> {
        self.columns.iter().position(|column| column == wanted)
    }

    /// The columns of its variables.
    pub fn variable_columns(&self) -> std::ops::Range<usize> {
        self.traits.len()..self.traits.len() + self.variables.len()
    }

    /// How far and how fast its boids can see and fly in the coming tick, given their `columns`, if either is a variable.
    /// The range of a variable tells little, so it counts by the highest value that a boid has.
    pub fn extremes(&self, columns: &[Vec<f32>]) -> Option<Extremes> {
        let highest = |key: Attribute| {
            let values = key.column.filter(|column| self.variable_columns().contains(column)).map(|it| &columns[it]);
            values.map(|values| values.iter().copied().fold(0.0, f32::max))
        };
        match [self.sight, self.max_speed].map(highest) {
            [None, None] => None,
            [sight, speed] => {
                Some(Extremes { sight: sight.unwrap_or(self.sight.most), speed: speed.unwrap_or(self.max_speed.most) })
            }
        }
    }

    /// The radius that the index of the species at `own` is built for in the coming tick.
    pub fn index_radius(&self, own: usize, extremes: Option<Extremes>) -> f32 {
        extremes.map_or(self.usual_radius, |it| self.radius_for(own, it.sight, self.anticipation * it.speed))
    }

    /// The same for the widest `sight`, and the farthest that a neighbor is `anticipated` to move.
    fn radius_for(&self, own: usize, sight: f32, anticipated: f32) -> f32 {
        let flocking = self.passes.iter().filter(|pass| pass.with.contains(&own));
        let totals = self.steering_program.passes.iter();
        let totals = totals.filter(|pass| pass.among.items().any(|items| items == IndexId::Species(own)));
        let radii = flocking.map(|pass| pass.fixed_reach(sight) + anticipated);
        radii.chain(totals.map(|pass| pass.radius.at_most(sight))).fold(0.0, f32::max)
    }

    /// Whether its boids age, die or breed.
    pub fn lives(&self) -> bool {
        self.death.is_some() || self.breeding.is_some() || self.column(&Column::Age).is_some()
    }

    pub fn grazes(&self) -> bool {
        self.feeding.as_ref().is_some_and(|feeding| feeding.graze > 0.0)
    }

    /// The most boids that it may come to by itself, from `alive`.
    pub fn most(&self, alive: usize) -> usize {
        self.breeding.as_ref().map_or(alive, |breeding| breeding.limit.max(alive))
    }
}

impl Radius {
    /// Its length for a boid with this `sight`.
    pub fn at_most(self, sight: f32) -> f32 {
        if let Self::Fixed(radius) = self { radius } else { sight }
    }
}

impl Trait {
    pub fn within_range(&self, value: f32) -> f32 {
        value.clamp(self.range[0], self.range[1]) + 0.0
    }
}

impl Target {
    /// The indexes that hold it.
    #[inline(always)]
    pub fn items(self) -> impl Iterator<Item = IndexId> {
        let mut species = if let Self::Boids(species) = self { species } else { 0 };
        let mut food = self == Self::Food;
        std::iter::from_fn(move || {
            let next = (species != 0).then_some(IndexId::Species(species.trailing_zeros() as usize));
            species &= species.wrapping_sub(1);
            next.or(std::mem::take(&mut food).then_some(IndexId::Food))
        })
    }
}

impl Sensor {
    /// Whether it looks at other things.
    pub fn searches(&self) -> bool {
        match self {
            Self::Distance(..) | Self::Offset(..) | Self::Sees(_) | Self::Within(..) => true,
            Self::Neighbors | Self::Threat { .. } => true,
            Self::OfTarget(sensor) => sensor.searches(),
            Self::Energy | Self::Speed | Self::Tick | Self::Seed | Self::Id | Self::OnGrass => false,
            Self::Position(_) | Self::Velocity(_) | Self::FromCenter(_) | Self::Column(_) | Self::Resting(_) => false,
            Self::Sight | Self::MaxSpeed | Self::MaxForce => false,
        }
    }

    /// Whether it is read only for the boids that need it.
    pub fn is_lazy(&self) -> bool {
        self.searches() || *self == Self::OnGrass
    }
}
