//! Random expressions that are well typed. Only those with extreme numbers draw, since the twin cannot.

use flockd_scenario::language::Scope;
use rand::prelude::*;
use serde_json::{Value, json};

use super::{Arbitrary, Numbers, Place, Senses};

/// Whether a number is undefined whatever it reads.
fn is_refused(text: &str) -> bool {
    let scenario = crate::scenario(json!({}));
    let read = Scope::of_formulas(&scenario).read(text);
    let is_known = read.mistakes.is_empty() && read.tree.leaves().all(|leaf| leaf.constant().is_some());
    is_known && read.tree.value(&|_| 0.0).is_nan()
}

impl Arbitrary {
    pub(super) fn definitions(&mut self) -> Value {
        let at = |place| Senses { place, ..Senses::default() };
        json!({
            "glow": format!("x / 700 + {}", self.amount(1, &at(Place::NoTotals))),
            "gap": format!("other.distance / 100 + {}", self.amount(1, &at(Place::ReadsOther))),
            "crowd": format!("mean({}, near, {})", self.boids(), self.vector(1, &at(Place::InTotal))),
        })
    }

    /// An expression that is usually within a few either way, and may be undefined or infinite.
    pub(super) fn amount(&mut self, depth: u32, senses: &Senses) -> String {
        let text = self.any_amount(depth, senses);
        if is_refused(&text) { "sqrt(-1 - x)".into() } else { text }
    }

    fn any_amount(&mut self, depth: u32, senses: &Senses) -> String {
        let part = |it: &mut Self| it.amount(depth - 1, senses);
        if self.has_fields && self.rng.random_bool(0.2) {
            return self.reading(depth, senses);
        }
        if self.has_variables && self.rng.random_bool(0.6) {
            return self.of_variables(depth, senses);
        }
        match self.rng.random_range(0..if depth == 0 { 10 } else { 17 }) {
            0 if !senses.traits.is_empty() => format!("min({}, 3)", self.pick(&senses.traits)),
            1 if senses.feeds => "energy / 50".into(),
            2 if senses.catches => "resting".into(),
            3 => format!("neighbors({}, {:e}) / 20", self.target(), self.radius()),
            4 => format!("100 / (distance({}) + 30)", self.target()),
            5 => self.pick(&["age / 8", "tick / 8", "x / 700", "y / 700", "speed", "on_grass", "near / 100"]).into(),
            6 => format!("({})", self.condition(0, senses)),
            7 if self.numbers == Numbers::Extreme => self.pick(&["0 * x / 0", "1 / 0", "-1 / 0", "1e30 * 1e30"]).into(),
            0..10 => format!("{:e}", self.signed(2.0, 1e30)),
            10 => format!("{}({})", self.pick(&["abs", "sqrt", "-"]), part(self)),
            11 | 12 => format!("{}({}, {})", self.pick(&["min", "max"]), part(self), part(self)),
            13 => format!("{} / (1 + abs({}))", part(self), part(self)),
            _ => format!("({} {} {})", part(self), self.pick(&["+", "-", "*"]), part(self)),
        }
    }

    /// An amount that uses variables, vectors, totals or the functions that came with them.
    fn of_variables(&mut self, depth: u32, senses: &Senses) -> String {
        let part = |it: &mut Self| it.amount(depth - 1, senses);
        let vector = |it: &mut Self| it.vector(depth - 1, senses);
        let has_other = matches!(senses.place, Place::InTotal | Place::ReadsOther);
        match self.rng.random_range(if depth == 0 { 0..6 } else { 3..22 }) {
            0..3 if has_other => self
                .pick(&[
                    "other.distance / 50",
                    "other.seen",
                    "other.id % 3",
                    "other.speed",
                    "other.age / 8",
                    "other.phase",
                    "(other.mood == mood)",
                ])
                .into(),
            3 if senses.place == Place::InTotal && senses.among_feeders => "other.energy / 50".into(),
            3 if senses.place == Place::InTotal => self.pick(&["gap", "glow", "other.charge"]).into(),
            4 if self.numbers == Numbers::Extreme => {
                self.pick(&["random()", "normal()", "noise(x, y, tick)", "noise(id)"]).into()
            }
            0..6 if senses.place == Place::NoTotals => {
                self.pick(&["id % 4", "phase", "pi * mood / 3", "heading.x"]).into()
            }
            0..6 => self.pick(&["glow", "charge", "phase", "(mood == glad)", "sight / 100", "position.y / 700"]).into(),
            6..10 if senses.place == Place::Outside => {
                let reduction = self.pick(&["sum", "mean", "least", "most", "nearest"]);
                self.total(reduction, depth, senses, Self::amount)
            }
            10 if self.numbers == Numbers::Extreme => match self.pick(&["^", "%", "/"]) {
                "/" => format!("{}(x * {})", self.pick(&["exp", "log", "sin", "noise"]), part(self)),
                operator => format!("((x * {}) {operator} ({}))", part(self), part(self)),
            },
            6..11 => format!("{}(90 * {})", self.pick(&["sin", "cos"]), part(self)),
            11 => format!("exp(-abs({}))", part(self)),
            12 => format!("log(0.1 + abs({}))", part(self)),
            13 => format!("{}(x / 300 + {})", self.pick(&["floor", "sign"]), part(self)),
            14 => format!("((y / 300 + {}) % {})", part(self), self.pick(&[0.7, -1.5])),
            15 => {
                format!("(0.5 + min(abs({}), 2, 3)) ^ {}", part(self), self.pick(&["2", "-3", "0.7", "mood", "phase"]))
            }
            16 => format!("if({}, {}, {})", self.condition(depth - 1, senses), part(self), part(self)),
            17 => format!("{}({})", self.pick(&["length", "angle"]), vector(self)) + " / 50",
            18 | 19 => format!("({}).{}", vector(self), self.pick(&["x", "y"])),
            _ => format!("{}({}, {})", self.pick(&["dot", "cross"]), vector(self), vector(self)),
        }
    }

    fn total(
        &mut self,
        reduction: &str,
        depth: u32,
        senses: &Senses,
        term: fn(&mut Self, u32, &Senses) -> String,
    ) -> String {
        let radii = [format!("{:e}", self.radius()), "near".into(), "near".into(), "sight".into()];
        let (among, radius) = (self.boids(), self.pick(&radii));
        let among_feeders = self.feeders.contains(&among) && self.rng.random_bool(0.5);
        let inside = &Senses { place: Place::InTotal, among_feeders, ..senses.clone() };
        let term = term(self, depth - 1, inside);
        let condition = match self.rng.random_range(0..4) {
            0 => format!(", {}", self.condition(1, inside)),
            1 => format!(", {}", self.pick(&["other.seen", "other.mood != sad", "other.distance > 20"])),
            _ => String::new(),
        };
        format!("({reduction}({among}, {radius}, {term}{condition}){})", if reduction == "sum" { " / 10" } else { "" })
    }

    /// A vector that is usually a few long.
    pub(super) fn vector(&mut self, depth: u32, senses: &Senses) -> String {
        let text = self.any_vector(depth, senses);
        let is_undefined = ["x", "y"].iter().any(|axis| is_refused(&format!("({text}).{axis}")));
        if is_undefined { "direction(sqrt(-1 - x))".into() } else { text }
    }

    fn any_vector(&mut self, depth: u32, senses: &Senses) -> String {
        let part = |it: &mut Self| it.vector(depth - 1, senses);
        let amount = |it: &mut Self| it.amount(depth - 1, senses);
        let may_total = self.has_variables && senses.place == Place::Outside;
        match self.rng.random_range(if depth == 0 { 0..4 } else { 3..17 }) {
            0..3 if matches!(senses.place, Place::InTotal | Place::ReadsOther) => self
                .pick(&["other.offset / 50", "other.direction", "-other.direction", "other.velocity", "other.heading"])
                .into(),
            0 if may_total => "crowd".into(),
            1 => format!("offset({}) / 100", self.target()),
            0..4 => self.pick(&["velocity", "heading", "position / 700"]).into(),
            4..8 if may_total => {
                let reduction = self.pick(&["sum", "mean", "nearest"]);
                self.total(reduction, depth, senses, Self::vector)
            }
            4..9 => format!("vector({}, {})", amount(self), amount(self)),
            9 => format!("direction(100 * {})", amount(self)),
            10 => format!("{}({})", self.pick(&["unit", "steer", "-"]), part(self)),
            11 => format!("limit({}, {})", part(self), amount(self)),
            12 => format!("rotate({}, 100 * {})", part(self), amount(self)),
            13 => format!("if({}, {}, {})", self.condition(depth - 1, senses), part(self), part(self)),
            14 => format!("({} * {})", amount(self), part(self)),
            15 => format!("({} / (1 + abs({})))", part(self), amount(self)),
            _ => format!("({} {} {})", part(self), self.pick(&["+", "-"]), part(self)),
        }
    }

    pub(super) fn condition(&mut self, depth: u32, senses: &Senses) -> String {
        let than = self.pick(&["<", "<=", ">", ">="]);
        if self.lives && depth > 0 && self.rng.random_bool(0.3) {
            let [left, right] = [(); 2].map(|()| self.amount(depth - 1, senses));
            return match self.rng.random_range(0..4) {
                0 => left,
                1 => format!("neighbors {} age", self.pick(&["==", "!="])),
                _ => format!("{left} {than} {right}"),
            };
        }
        match self.rng.random_range(0..if depth == 0 { 8 } else { 13 }) {
            0 => format!("distance({}) {than} {:e}", self.target(), self.radius()),
            1 => format!("distance({}) {than} near", self.target()),
            2 => format!("sees({})", self.target()),
            3 if senses.feeds => format!("hunger {than} {:e}", self.signed(30.0, 1e30)),
            3 | 4 => format!("speed {than} {:e}", self.number(4.0, 1e30)),
            5 => format!("neighbors {than} {}", self.rng.random_range(0..9)),
            6 => "collision_ahead".into(),
            7 => "obstacle_ahead".into(),
            8 => format!("not {}", self.condition(depth - 1, senses)),
            _ => {
                let [left, right] = [(); 2].map(|()| self.condition(depth - 1, senses));
                format!("({left} {} {right})", self.pick(&["and", "or"]))
            }
        }
    }
}
