//! Writing one number into a scenario by its path, without a trip through JSON. Formulas do that in every tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::*;

/// A part of a scenario.
pub(crate) trait SetNumber {
    /// Puts `number` where the steps of a `path` lead from here. Gives `None` if no number can stand there.
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()>;
}

/// A value that can be one number.
trait FromNumber {
    fn from_number(number: f64) -> Self;
}

macro_rules! numbers {
    ($($type:ty: $convert:expr;)*) => {$(
        impl FromNumber for $type {
            fn from_number(number: f64) -> Self {
                $convert(number)
            }
        }

        impl SetNumber for $type {
            fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
                path.is_empty().then(|| *self = Self::from_number(number))
            }
        }

        impl SetNumber for Option<$type> {
            fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
                path.is_empty().then(|| *self = Some(<$type>::from_number(number)))
            }
        }
    )*};
}

numbers! {
    f64: std::convert::identity;
    u32: |number| number as u32;
    Parameter: Parameter;
    Expression: Expression::Number;
    VariableValue: VariableValue::Number;
}

/// The arms for one table's keys. The pattern names every key, so a new one does not compile until it is listed.
macro_rules! set_key {
    ($table:expr, $path:expr, $number:expr, $($variant:ident)::+ { $($key:ident),* $(; $($other:ident),*)? }) => {
        if let $($variant)::+ { $($key,)* $($($other: _),*)? } = $table {
            let (step, rest) = $path.split_first()?;
            return match step.as_str() {
                $(stringify!($key) => $key.set_number(rest, $number),)*
                _ => None,
            };
        }
    };
}

/// For each table, the keys that hold numbers, and after a semicolon those that a formula cannot set.
macro_rules! tables {
    ($($type:ident $keys:tt)*) => {$(
        impl SetNumber for $type {
            #[allow(irrefutable_let_patterns)]
            fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
                set_key!(self, path, number, $type $keys);
                None
            }
        }

        impl SetNumber for Option<$type> {
            fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
                self.as_mut()?.set_number(path, number)
            }
        }
    )*};
}

tables! {
    Scenario {
        parameters, definitions, fields, grass, food, obstacles, walls, species, play, speed;
        title, description, world, formulas, signs, groups, sliders, charts
    }
    Field { formula, start, diffuse, next, range; cell, picture, text, color, pixels }
    Grass { cell, regrow, start }
    PlacedFood { x, y, amount }
    PlacedObstacle { x, y, radius }
    PlacedWall { points }
    Play { boids, reward, observe, score, round; species, steer, traits, rules, counts }
    Species {
        count, size, trail, min_speed, max_speed, max_force, max_turn, noise, sight, view_angle, anticipation,
        lookahead, clearance, start_radius, start_area, start_speed, boids, traits, variables, feeding, catching, death, breeding,
        behaviors, rules, metrics;
        predator, color, colors
    }
    Trait { start, range, mutation; description }
    Variable { start, next, range; wraps, states }
    Rule { set, add; name, when, behaviors, color }
    Feeding { start, full, reach, gain, bite, decay, graze, cost }
    Catching { reach, gain, success, rest; target, respawn }
    Death { when, chance }
    Breeding { when, chance, share, limit }
    Flocking { weight, scale, radius, inner_radius, view_angle, nearest; with, include_self, falloff, response }
    Targeting { weight, scale; target, in_sight }
}

impl SetNumber for Behavior {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        use Behavior::*;
        match self {
            Separation(flocking) | Alignment(flocking) | Cohesion(flocking) => {
                return flocking.set_number(path, number);
            }
            Seek(aim) | Flee(aim) | Pursue(aim) | Evade(aim) => return aim.set_number(path, number),
            Arrive { .. } => set_key!(self, path, number, Arrive { weight, scale, slowing_radius; target, in_sight }),
            Wander { .. } => set_key!(self, path, number, Wander { weight, scale, ahead, radius }),
            AvoidCollision { .. } => set_key!(self, path, number, AvoidCollision { weight, scale, brake }),
            AvoidObstacles { .. } => set_key!(self, path, number, AvoidObstacles { weight, scale, brake }),
            StayInside { .. } => set_key!(self, path, number, StayInside { weight, scale, margin }),
            Drift { .. } => set_key!(self, path, number, Drift { weight, scale, x, y }),
            Force { .. } => set_key!(self, path, number, Force { weight, scale; formula }),
        }
        None
    }
}

impl SetNumber for PlacedBoid {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        if path == ["hunger"] {
            return self.energy.set_number(&[], number);
        }
        let PlacedBoid { x, y, vx, vy, traits, variables, energy: _ } = self;
        match path.split_first()? {
            (key, rest) if key == "traits" => traits.set_number(rest, number),
            (key, rest) if key == "variables" => variables.set_number(rest, number),
            (key, rest) => [("x", x), ("y", y), ("vx", vx), ("vy", vy)]
                .into_iter()
                .find(|(name, _)| name == key)?
                .1
                .set_number(rest, number),
        }
    }
}

impl SetNumber for Start {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        match self {
            Self::Between(ends) if !path.is_empty() => ends.set_number(path, number),
            _ => path.is_empty().then(|| *self = Self::Number(number)),
        }
    }
}

impl SetNumber for VariableStart {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        match self {
            Self::Between(ends) if !path.is_empty() => ends.set_number(path, number),
            _ => path.is_empty().then(|| *self = Self::Expression(Expression::Number(number))),
        }
    }
}

impl SetNumber for Option<Vec<Rule>> {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        let (name, rest) = path.split_first()?;
        self.iter_mut().flatten().find(|rule| rule.name == *name)?.set_number(rest, number)
    }
}

impl<T: SetNumber> SetNumber for [T] {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        let (index, rest) = path.split_first()?;
        self.get_mut(index.parse::<usize>().ok()?)?.set_number(rest, number)
    }
}

impl<T: SetNumber, const N: usize> SetNumber for [T; N] {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        self[..].set_number(path, number)
    }
}

impl<const N: usize> SetNumber for Option<[f64; N]> {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        self.as_mut()?.set_number(path, number)
    }
}

impl<T: SetNumber + Clone> SetNumber for Arc<Vec<T>> {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        Arc::make_mut(self).set_number(path, number)
    }
}

impl<T: SetNumber> SetNumber for BTreeMap<String, T> {
    fn set_number(&mut self, path: &[String], number: f64) -> Option<()> {
        let (name, rest) = path.split_first()?;
        self.get_mut(name)?.set_number(rest, number)
    }
}
