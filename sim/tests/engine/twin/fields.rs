//! Fields as the manual states them: each cell gives to its neighbors, and a formula is read from its text.

use std::collections::BTreeMap;
use std::sync::Arc;

use flockd_protocol::state::FieldCells;
use flockd_scenario::language::Scope;
use flockd_scenario::{Edges, Expression};

use super::{Boid, Thing, Twin};
use crate::plane::Vector;

impl Twin<'_> {
    /// A field's value at a point, or so many cells from there. A formula has cells of side 1 for this.
    pub(super) fn field(&self, name: &str, Vector(x, y): Vector, [across, down]: [f64; 2]) -> f64 {
        let (terrain, written) = (&self.scenario.world, &self.scenario.fields[name]);
        let wraps = terrain.edges == Edges::Wrap;
        let inside = |at: f64, most: f64| if wraps { at.rem_euclid(most) } else { at.clamp(0.0, most) };
        if let Some(formula) = &written.formula {
            let point = Vector(inside(x + across, terrain.width), inside(y + down, terrain.height));
            return self.cut(name, self.value_there(name, "formula", formula, point));
        }
        let cells = &self.fields[name];
        let step = |at: f64, by: f64, side: f64, count: u32| {
            let last = f64::from(count - 1);
            let under = (inside(at, side) / f64::from(cells.cell)).floor().clamp(0.0, last);
            if wraps { (under + by).rem_euclid(last + 1.0) } else { (under + by).clamp(0.0, last) }
        };
        let cell = step(y, down, terrain.height, cells.rows) * f64::from(cells.columns)
            + step(x, across, terrain.width, cells.columns);
        if cell.is_nan() { cell } else { cells.values[cell as usize].into() }
    }

    /// Step 7, as far as `next`: every field takes what is `added` at some points, and diffuses.
    pub fn spread(&self, added: &[(&str, Vector, f64)]) -> Self {
        let spread = |(name, cells): (&String, &FieldCells)| {
            let mut old = Vec::from_iter(cells.values.iter().map(|&value| f64::from(value)));
            for &(_, Vector(x, y), amount) in added.iter().filter(|it| it.0 == name) {
                let [column, row] = [x, y].map(|at| (at as f32 / cells.cell) as u32);
                old[(row * cells.columns + column) as usize] += amount;
            }
            let share = self.scenario.fields[name].diffuse.as_ref();
            let share = share.map_or(0.0, |it| self.value_there(name, "diffuse", it, Vector(0.0, 0.0)).clamp(0.0, 1.0));
            let mut new = old.clone();
            for (cell, value) in old.iter().enumerate() {
                for other in self.open_neighbors(cells, cell) {
                    new[cell] -= value * share / 8.0;
                    new[other] += value * share / 8.0;
                }
            }
            let values = Arc::new(new.into_iter().map(|value| value as f32).collect());
            (name.clone(), FieldCells { values, ..*cells })
        };
        Self { fields: BTreeMap::from_iter(self.fields.iter().map(spread)), ..self.clone() }
    }

    /// The rest of it: what a cell becomes, with its center moved by a slight `nudge`.
    pub fn next(&self, name: &str, cell: usize, nudge: Vector) -> f64 {
        let (cells, next) = (&self.fields[name], self.scenario.fields[name].next.as_ref());
        let center = self.center(cells, cell) + nudge;
        self.cut(name, next.map_or(cells.values[cell].into(), |next| self.value_there(name, "next", next, center)))
    }

    fn cut(&self, name: &str, result: f64) -> f64 {
        let [low, high] = self.scenario.fields[name].range.unwrap_or([-1e7, 1e7]);
        (if result.is_nan() { 0.0 } else { result }).clamp(low, high)
    }

    fn center(&self, cells: &FieldCells, cell: usize) -> Vector {
        let side = f64::from(cells.cell);
        let middle = |step: usize, end: f64| (step as f64 * side).midpoint(end.min((step + 1) as f64 * side));
        let columns = cells.columns as usize;
        Vector(middle(cell % columns, self.scenario.world.width), middle(cell / columns, self.scenario.world.height))
    }

    /// Those of a cell's eight that no edge or wall parts it from.
    fn open_neighbors(&self, cells: &FieldCells, cell: usize) -> Vec<usize> {
        let (terrain, [columns, rows]) = (&self.scenario.world, [cells.columns, cells.rows].map(i64::from));
        let steps = (0..9).filter(|&nth| nth != 4).filter_map(|nth| {
            let (column, row) = (cell as i64 % columns + nth % 3 - 1, cell as i64 / columns + nth / 3 - 1);
            let other = (row.rem_euclid(rows) * columns + column.rem_euclid(columns)) as usize;
            let laps = [column.div_euclid(columns), row.div_euclid(rows)].map(|laps| laps as f64);
            let to = self.center(cells, other) + Vector(laps[0] * terrain.width, laps[1] * terrain.height);
            let from = self.center(cells, cell);
            let is_inside = terrain.edges == Edges::Wrap || laps == [0.0; 2];
            (is_inside && !self.solids.has_wall_across(from, to - from)).then_some(other)
        });
        steps.collect()
    }

    fn value_there(&self, name: &str, key: &str, expression: &Expression, p: Vector) -> f64 {
        let read = Scope::of_field(self.scenario, &format!("fields.{name}.{key}")).read(&expression.text());
        assert!(read.mistakes.is_empty(), "{expression:?} passed the checks");
        let (me, species) = (&Thing { p, ..Thing::default() }, self.scenario.species.values().next().unwrap());
        Boid { twin: self, me, species, hunger: 0.0, fed: true, steers: false, victim: None }.number(&read.tree)
    }
}
