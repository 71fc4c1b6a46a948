//! Random fields, and the ways to read them. `scent` and `soil` have cells, and `hill` has a formula.

use rand::prelude::*;
use serde_json::{Value, json};

use super::{Arbitrary, Numbers, Senses};

const NAMES: [&str; 3] = ["scent", "soil", "hill"];

impl Arbitrary {
    pub(super) fn fields(&mut self) -> Value {
        let hill = format!("sin(x) * cos(y / 2 + tick) + {}", self.of_cells(1, &NAMES[..2]));
        let [scent, soil] = [(); 2].map(|()| self.cells());
        json!({ "scent": scent, "soil": soil, "hill": { "formula": hill, "range": [-2, self.pick(&[1, 9])] } })
    }

    pub(super) fn cells(&mut self) -> Value {
        let cell = self.pick(&[8.0, 16.0, 36.0, 300.0_f64]).max((self.size[0].max(self.size[1]) / 45.0).ceil());
        let mut field = json!({ "cell": cell, "start": format!("2 * random() + {}", self.of_cells(1, &[])) });
        if self.rng.random_bool(0.7) {
            field["diffuse"] = self.pick(&[json!(0.3), json!(1), json!("near / 200")]);
        }
        self.maybe(&mut field, "range", |it| json!([-it.number(1.0, 1e7), it.number(6.0, 1e7) + 1.0]));
        self.maybe(&mut field, "next", |it| format!("0.9 * {}", it.pick(&NAMES[..2])));
        self.maybe(&mut field, "next", |it| it.of_cells(2, &NAMES));
        if self.numbers == Numbers::Extreme {
            field["range"] = self.pick(&[json!(null), json!([0, 1e-35]), json!([1e7, 1e7])]);
        }
        field
    }

    /// An expression of a place, which may read some `fields`.
    fn of_cells(&mut self, depth: u32, fields: &[&str]) -> String {
        let part = |it: &mut Self| it.of_cells(depth - 1, fields);
        match self.rng.random_range(if depth == 0 { 0..6 } else { 3..10 }) {
            0..3 if !fields.is_empty() => self.pick(fields).into(),
            3 if !fields.is_empty() => {
                format!("{}(vector({:.1}, {:.1}))", self.pick(fields), self.signed(90.0, 1e7), self.signed(900.0, 1e7))
            }
            4 if !fields.is_empty() => format!("gradient({}).{}", self.pick(fields), self.pick(&["x", "y"])),
            5 if self.numbers == Numbers::Extreme => self.pick(&["sqrt(-x)", "1 / (0 * x)", "noise(x, y)"]).into(),
            0..6 => self.pick(&["x / 700", "position.y / 700", "tick / 8", "near / 100"]).into(),
            6 => format!("min({}, {})", part(self), part(self)),
            7 => format!("sin(90 * {})", part(self)),
            _ => format!("({} {} {})", part(self), self.pick(&["+", "-", "* 0.3 *"]), part(self)),
        }
    }

    /// A boid's reading of a field.
    pub(super) fn reading(&mut self, depth: u32, senses: &Senses) -> String {
        let name = self.pick(&NAMES);
        match self.rng.random_range(0..4) {
            0 => format!("gradient({name}).{} * 10", self.pick(&["x", "y"])),
            1 | 2 if depth > 0 => format!("{name}({} * {})", self.pick(&[9, 300]), self.vector(depth - 1, senses)),
            _ => name.into(),
        }
    }
}
