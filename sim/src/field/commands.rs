//! The commands that change a field's cells.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_scenario::input::{Fault, excerpt, suggest};
use flockd_scenario::limits;

use super::cut_one;
use crate::math::lattice::Lattice;
use crate::world::within;
use crate::{World, messages as msg};

impl World {
    /// The index of a field in name order.
    pub fn field_at(&self, name: &str) -> Result<usize, Problem> {
        let unknown = || msg::no_such_field(excerpt(name), suggest(name, self.scenario.fields.keys()));
        self.scenario.field_at(name).ok_or_else(|| Problem::not_found(unknown()))
    }

    /// The same for one that must have cells, and those.
    fn field_with_cells(&self, name: &str) -> Result<(usize, Lattice), Problem> {
        let field = self.field_at(name)?;
        let has_none = || Fault::new("field", flockd_scenario::messages::cannot_add_to_formula(name));
        Ok((field, self.model.fields[field].lattice.ok_or_else(has_none)?))
    }

    pub(crate) fn paint(&mut self, name: &str, [x, y]: [f64; 2], radius: f64, amount: f64) -> Result<(), Problem> {
        let (field, lattice) = self.field_with_cells(name)?;
        let (point, radius) = (self.checked_point(x, y)?, within("radius", radius, limits::SIDE)?);
        if !(-limits::MAGNITUDE..=limits::MAGNITUDE).contains(&amount) {
            return Err(Fault::new(
                "amount",
                flockd_scenario::messages::out_of_range(-limits::MAGNITUDE, limits::MAGNITUDE),
            )
            .into());
        }
        let (values, range) = (Arc::make_mut(&mut self.fields[field]), self.model.fields[field].range);
        let mut add = |cell: usize| values[cell] = cut_one(values[cell] + amount as f32, range);
        let mut is_empty = true;
        lattice.near(point, radius, |cell, [x, y]| {
            if x * x + y * y <= radius * radius {
                add(cell);
                is_empty = false;
            }
        });
        if is_empty {
            add(lattice.step(1, point[1]) * lattice.dimensions()[0] + lattice.step(0, point[0]));
        }
        Ok(())
    }

    pub(crate) fn set_field(&mut self, name: &str, values: &[f32], first: Option<u32>) -> Result<(), Problem> {
        let (field, lattice) = self.field_with_cells(name)?;
        let start = first.unwrap_or(0) as usize;
        if start.saturating_add(values.len()) > lattice.cells() || first.is_none() && values.len() < lattice.cells() {
            return Err(Fault::new("values", msg::wrong_cell_count(values.len(), lattice.columns, lattice.rows)).into());
        }
        let range @ [low, high] = self.model.fields[field].range;
        if let Some(at) = values.iter().position(|value| !(low..=high).contains(value)) {
            return Err(Fault::new(
                format!("values.{}", start + at),
                msg::outside_field_range(values[at].to_string(), low.to_string(), high.to_string()),
            )
            .into());
        }
        let cells = &mut Arc::make_mut(&mut self.fields[field])[start..];
        cells.iter_mut().zip(values).for_each(|(cell, &value)| *cell = cut_one(value, range));
        Ok(())
    }
}
