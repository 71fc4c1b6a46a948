//! The table of the numbers that a boid may have besides its id, position, velocity and rule.
//!
//! The engine stores a column for each that a species uses. Checkpoints, the hash, the state, Ask why, `--trajectories`
//! and Python all walk those columns, so a new one takes a row here and the code that changes its value.

use std::sync::Arc;

use crate::limits::{MAGNITUDE, PLAYER_ID, SIDE};
use crate::{BODY_TRAITS, Scenario, Species};

/// What is known about one column.
#[derive(Clone, Copy)]
pub struct ColumnInfo {
    /// Its name in tables and in checkpoints.
    pub name: &'static str,
    /// What it holds.
    pub help: &'static str,
    /// How it is written.
    pub kind: Kind,
    /// The value of a boid that has been given none.
    pub blank: f32,
    /// Whether `blank` means that the boid has no value, rather than that number.
    pub blank_is_none: bool,
    /// Whether a child takes its parent's value.
    pub inherited: bool,
    /// Whether a species has it.
    applies: fn(&Holder) -> bool,
    /// The lowest and the highest value.
    range: fn(&Species) -> [f64; 2],
}

/// How a column's values are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// As they are.
    Real,
    /// As whole numbers.
    Whole,
    /// One half of a point. Tables have `NAME_x` and `NAME_y`, and JSON has `NAME: [x, y]`.
    Coordinate,
}

/// A species, as far as its columns depend on it.
struct Holder<'a> {
    species: &'a Species,
    has_age: bool,
    is_steerable: bool,
}

const DEFAULTS: ColumnInfo = ColumnInfo {
    name: "traits",
    help: "By name. Left out in a species that has none.",
    kind: Kind::Real,
    blank: 0.0,
    blank_is_none: false,
    inherited: false,
    applies: |_| false,
    range: |_| [f32::MIN.into(), f32::MAX.into()],
};

macro_rules! columns {
    ($(#[doc = $help:literal] $column:ident($name:literal) { $($field:ident: $value:expr),* })*) => {
        /// One number that each boid of a species has.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Column {
            $(#[doc = $help] $column,)*
            /// One of the species' `traits`.
            Trait(Arc<str>),
            /// One of the species' `variables`.
            Variable(Arc<str>),
        }

        impl Column {
            /// Every column but the traits and the variables, in the order in which they are stored and hashed.
            pub const FIXED: &[Self] = &[$(Self::$column),*];

            /// Its row in the table.
            pub fn info(&self) -> &'static ColumnInfo {
                match self {
                    $(Self::$column => &const {
                        ColumnInfo { name: $name, help: $help.trim_ascii(), $($field: $value,)* ..DEFAULTS }
                    },)*
                    Self::Trait(_) => &DEFAULTS,
                    Self::Variable(_) => &const { ColumnInfo { name: "variables", ..DEFAULTS } },
                }
            }
        }
    };
}

columns! {
    /// Its energy: null in a species with no `feeding`.
    Energy("hunger") { applies: |holder| holder.species.feeding.is_some() }
    /// Ticks lived. Left out in a species that has no traits, death or breeding, unless an expression reads it.
    Age("age") {
        kind: Kind::Whole,
        applies: |holder| holder.has_age,
        // Past this, adding 1 no longer changes a 32-bit float.
        range: |_| [0.0, 16_777_216.0]
    }
    /// The ticks that it still rests. Left out in a species with no `catching.rest`.
    Rest("rest") {
        kind: Kind::Whole,
        applies: |holder| rest_ticks(holder.species) > 0,
        range: |species| [0.0, rest_ticks(species).into()]
    }
    /// The id of the participant whose boid it is.
    Owner("owner") {
        kind: Kind::Whole, blank_is_none: true, inherited: true,
        applies: |holder| holder.is_steerable, range: |_| [0.0, PLAYER_ID.into()]
    }
    /// The point that it has been sent to.
    GoalX("goal_x") {
        kind: Kind::Coordinate, blank: -1.0, blank_is_none: true,
        applies: |holder| holder.is_steerable, range: |_| [-1.0, SIDE]
    }
    /// The point that it has been sent to.
    GoalY("goal_y") {
        kind: Kind::Coordinate, blank: -1.0, blank_is_none: true,
        applies: |holder| holder.is_steerable, range: |_| [-1.0, SIDE]
    }
}

fn rest_ticks(species: &Species) -> u32 {
    species.catching.as_ref().map_or(0, |catching| catching.rest)
}

impl Column {
    /// The columns of each species in name order: its traits by name, its variables by name, and then the others.
    /// `was_steered` says whether a boid of the named species has had a goal or an owner.
    pub fn of_all(scenario: &Scenario, was_steered: impl Fn(&str) -> bool) -> Vec<Vec<Self>> {
        let of_species = |((name, species), has_age): ((&String, &Species), bool)| {
            let is_played = scenario.play.iter().any(|play| play.species.contains(name));
            let is_steerable = was_steered(name) || is_played || scenario.names_goal(species);
            let holder = Holder { species, has_age, is_steerable };
            let properties = species.properties().filter_map(|name| Self::of_property(species, name));
            properties.chain(Self::FIXED.iter().filter(|column| (column.info().applies)(&holder)).cloned()).collect()
        };
        scenario.species.iter().zip(scenario.ages()).map(of_species).collect()
    }

    /// The column of a species' trait or variable, if it has one of this name.
    pub fn of_property(species: &Species, name: &str) -> Option<Self> {
        match species.traits.contains_key(name) {
            true => Some(Self::Trait(name.into())),
            false => species.variables.contains_key(name).then(|| Self::Variable(name.into())),
        }
    }

    /// The name of the trait or the variable, if it holds one.
    pub fn property(&self) -> Option<&str> {
        match self {
            Self::Trait(name) | Self::Variable(name) => Some(name),
            _ => None,
        }
    }

    /// Its name in tables and in checkpoints, such as `age` or `traits.size`.
    pub fn name(&self) -> String {
        let name = self.info().name;
        self.property().map_or(name.into(), |property| format!("{name}.{property}"))
    }

    /// The lowest and the highest value that it can have in a species.
    pub fn range(&self, species: &Species) -> [f64; 2] {
        let Some(name) = self.property() else { return (self.info().range)(species) };
        if let Some(variable) = species.variables.get(name) {
            return variable.domain(name).range;
        }
        let span = species.traits.get(name).map_or([-MAGNITUDE, MAGNITUDE], |it| it.span());
        let body = BODY_TRAITS.iter().find(|(key, _)| *key == name);
        body.map_or(span, |(_, highest)| span.map(|end| end.clamp(0.0, *highest)))
    }

    /// A stored number as people see it: None if it stands for no value.
    pub fn shown(&self, stored: f32) -> Option<f32> {
        let info = self.info();
        (!info.blank_is_none || stored != info.blank).then_some(stored)
    }
}
