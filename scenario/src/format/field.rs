//! Fields: a number at every place.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::{MAGNITUDE, SIDE};
use crate::{Domain, Expression, Pixels, Scenario, Species, Terrain, limits};

/// The `color` of a field that is not drawn.
pub const HIDDEN: &str = "none";

/// A number at every place, which boids sense and add to. It has a `formula`, or has cells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Field {
    /// Its value at each place, from `x`, `y`, `position`, `tick`, parameters and other fields. It then has no cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formula: Option<Expression>,
    /// The side of a cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.001, max = SIDE), extend("x-unit" = "units", "x-usual" = [1, 50]))]
    pub cell: Option<f64>,
    /// A cell's first value.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = 0))]
    pub start: Option<Expression>,
    /// In place of `start`: the name of a PNG or JPEG file, from 0 for black to 1 for white.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = limits::CONDITION_LENGTH))]
    pub picture: Option<String>,
    /// In place of `start`: lettering, with 1 in the letters and 0 around them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = limits::LETTERING))]
    pub text: Option<String>,
    /// The share that each cell gives to its eight neighbors in a tick: a number, or an expression of parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("default" = 0, "x-usual" = [0, 1]))]
    pub diffuse: Option<Expression>,
    /// A cell's value after each tick. It stays as it is if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Expression>,
    /// The lowest and the highest that it can be. 10,000,000 either way if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(inner(range(min = -MAGNITUDE, max = MAGNITUDE)))]
    pub range: Option<[f64; 2]>,
    /// The `#rrggbb` that it is drawn in, or `none` to hide it. If left out, each field gets a color of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-color" = [HIDDEN]))]
    pub color: Option<String>,
    /// What its `picture` or `text` has become. flockd writes this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pixels: Option<Pixels>,
}

impl Field {
    /// The values that it can have.
    pub fn domain(&self) -> Domain {
        let [low, high] = self.range.unwrap_or([-MAGNITUDE, MAGNITUDE]);
        Domain { range: [low.min(high), low.max(high)], wraps: false, is_whole: false }
    }

    /// The side of a cell, and the columns and rows that cover a world. None if it has no cells.
    pub fn layout(&self, world: &Terrain) -> Option<(f64, [u32; 2])> {
        let cell = self.cell.filter(|_| self.formula.is_none())?;
        // Rounding leaves 2.1 / 0.3 just over 7.
        Some((cell, [world.width, world.height].map(|side| ((side / cell - 1e-9).ceil() as u32).max(1))))
    }

    /// Its `picture`, or else its `text`.
    pub fn source(&self) -> Option<&String> {
        self.picture.as_ref().or(self.text.as_ref())
    }

    /// Whether viewers and pictures show it.
    pub fn is_drawn(&self) -> bool {
        self.color.as_deref() != Some(HIDDEN)
    }

    /// Each of its expressions, with its key.
    pub fn expressions(&self) -> impl Iterator<Item = (&'static str, &Expression)> {
        let all =
            [("formula", &self.formula), ("start", &self.start), ("diffuse", &self.diffuse), ("next", &self.next)];
        all.into_iter().filter_map(|(key, expression)| Some((key, expression.as_ref()?)))
    }
}

impl Scenario {
    /// The cells of all its fields.
    pub fn cells(&self) -> u64 {
        let layouts = self.fields.values().filter_map(|field| field.layout(&self.world));
        layouts.map(|(_, [columns, rows])| u64::from(columns) * u64::from(rows)).fold(0, u64::saturating_add)
    }

    /// The bytes that the pixels of its fields take in a file.
    pub fn pixel_bytes(&self) -> usize {
        self.fields.values().flat_map(|field| &field.pixels).map(Pixels::bytes).sum()
    }

    /// Each field that viewers and pictures show, with its index and its name.
    pub fn drawn_fields(&self) -> impl Iterator<Item = (usize, &String, &Field)> {
        let all = self.fields.iter().enumerate().map(|(at, (name, field))| (at, name, field));
        all.filter(|(.., field)| field.is_drawn())
    }

    /// The index of a field in name order.
    pub fn field_at(&self, name: &str) -> Option<usize> {
        self.fields.keys().position(|known| known == name)
    }

    /// The field with a picture or a text that the `color` of a species names, if it names one.
    pub fn color_field(&self, species: &Species) -> Option<&Field> {
        self.fields.get(species.color.as_ref()?).filter(|field| field.pixels.is_some())
    }
}
