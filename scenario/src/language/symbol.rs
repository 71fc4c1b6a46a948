//! What a name in an expression can stand for, and the names that are built in.

use super::Type;
use crate::input::american;

/// The sensors that take nothing in parentheses. A parameter of the same name hides any but the first [`RESERVED`].
pub(super) const SENSORS: [(&str, Sensor); 17] = [
    ("hunger", Sensor::Energy),
    ("speed", Sensor::Speed),
    ("neighbors", Sensor::Neighbors),
    ("collision_ahead", Sensor::CollisionAhead),
    ("obstacle_ahead", Sensor::ObstacleAhead),
    ("energy", Sensor::Energy),
    ("age", Sensor::Age),
    ("tick", Sensor::Tick),
    ("x", Sensor::X),
    ("y", Sensor::Y),
    ("resting", Sensor::Resting),
    ("on_grass", Sensor::OnGrass),
    ("id", Sensor::Id),
    ("position", Sensor::Position),
    ("velocity", Sensor::Velocity),
    ("heading", Sensor::Heading),
    ("sight", Sensor::Sight),
];
const RESERVED: usize = 5;

/// What can follow `other.`, besides a trait or a variable.
pub(super) const OF_NEIGHBORS: [(&str, Neighbor); 12] = [
    ("offset", Neighbor::Offset),
    ("distance", Neighbor::Distance),
    ("direction", Neighbor::Direction),
    ("seen", Neighbor::Seen),
    ("id", Neighbor::Id),
    ("velocity", Neighbor::Velocity),
    ("heading", Neighbor::Heading),
    ("speed", Neighbor::Speed),
    ("energy", Neighbor::Energy),
    ("hunger", Neighbor::Energy),
    ("age", Neighbor::Age),
    ("teammate", Neighbor::Teammate),
];

pub(super) const PLAYER_TOTALS: [(&str, PlayerTotal); 8] = [
    ("alive", PlayerTotal::Alive),
    ("lifetime", PlayerTotal::Lifetime),
    ("steered", PlayerTotal::Steered),
    ("catches", PlayerTotal::Catches),
    ("bites", PlayerTotal::Bites),
    ("births", PlayerTotal::Births),
    ("caught", PlayerTotal::Caught),
    ("points", PlayerTotal::Points),
];

/// Whether it is the name of a sensor that a parameter does not hide.
pub(crate) fn is_reserved(name: &str) -> bool {
    SENSORS[..RESERVED].iter().any(|(known, _)| *known == american(name))
}

/// What a name in an expression stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    /// A parameter, and its value.
    Parameter(String, f64),
    /// A state of a variable, or `pi`.
    Constant(f64),
    /// What the boid senses.
    Own(Sensor),
    /// What the boid under attack senses.
    Target(Sensor),
    /// Something about the neighbor that a total is at.
    Other(Neighbor),
    /// A random number from 0 up to 1.
    Draw(Draw),
    /// A number from 0 up to 1 that follows from the seed alone.
    Seed,
    /// In a score, what has been counted for the player.
    Player(PlayerTotal),
    /// In a score, a species' metric.
    #[allow(missing_docs)]
    Metric { species: String, metric: String },
}

/// What a boid can look for.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The food.
    Food,
    /// The green cells.
    Grass,
    /// The point that the boid has been sent to.
    Goal,
    /// The boids of the species at these places in name order.
    Boids(Vec<usize>),
}

/// How far a boid looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Radius {
    /// The same for every boid.
    Fixed(f64),
    /// Its own `sight`.
    Sight,
}

/// What a boid can sense.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Sensor {
    Distance(Subject),
    Offset(Subject),
    Sees(Subject),
    /// `neighbors(X, R)`.
    Within(Subject, Radius),
    Neighbors,
    Energy,
    Speed,
    CollisionAhead,
    ObstacleAhead,
    Age,
    Tick,
    X,
    Y,
    Resting,
    OnGrass,
    Id,
    Position,
    Velocity,
    Heading,
    Sight,
    /// This and the next have no name. `steer` reads them.
    MaxSpeed,
    MaxForce,
    FromCenter,
    /// A trait or a variable.
    Property(String),
}

/// What a total can read of a neighbor.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Neighbor {
    Offset,
    Distance,
    Direction,
    Seen,
    Id,
    Velocity,
    Heading,
    Speed,
    Energy,
    Age,
    /// Whether it has the same owner as the boid, or neither has one.
    Teammate,
    /// A trait or a variable.
    Property(String),
}

/// One place in a scenario at which a random number is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Draw {
    /// A hash of the key of its expression, and of how many draws come before it there.
    pub place: u32,
    /// Whether it is drawn for each neighbor, rather than for each boid.
    pub per_neighbor: bool,
}

/// What is counted for each player.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum PlayerTotal {
    Alive,
    Lifetime,
    Steered,
    Catches,
    Bites,
    Births,
    Caught,
    Points,
}

impl Symbol {
    /// The type of its value.
    pub fn kind(&self) -> Type {
        use Sensor::{FromCenter, Heading, Offset, Position, Velocity};
        match self {
            Self::Own(sensor) | Self::Target(sensor)
                if matches!(sensor, Offset(_) | Position | Velocity | Heading | FromCenter) =>
            {
                Type::Vector
            }
            Self::Other(Neighbor::Offset | Neighbor::Direction | Neighbor::Velocity | Neighbor::Heading) => {
                Type::Vector
            }
            _ => Type::Number,
        }
    }

    /// Its value, if that is the same for every boid and tick.
    pub fn constant(&self) -> Option<f64> {
        match self {
            Self::Parameter(_, value) | Self::Constant(value) => Some(*value),
            _ => None,
        }
    }
}

impl Sensor {
    /// Its X, if it has one.
    pub fn subject(&self) -> Option<&Subject> {
        match self {
            Self::Distance(subject) | Self::Offset(subject) | Self::Sees(subject) | Self::Within(subject, _) => {
                Some(subject)
            }
            _ => None,
        }
    }
}
