//! A scenario at another size, for timing it.

use serde_json::{Value, json};

use crate::input::Faults;
use crate::{Scenario, limits};

impl Scenario {
    /// This scenario with about `boids` boids, and everything else in proportion.
    pub fn scaled(&self, boids: u32) -> Result<Self, Faults> {
        let factor = f64::from(boids) / self.population().max(1) as f64;
        let [width, height] = [self.world.width, self.world.height].map(|side| (side * factor.sqrt()).round());
        let stretched = |[x, y]: [f64; 2]| [x / self.world.width * width, y / self.world.height * height];
        let mut value = self.to_value();
        (value["world"]["width"], value["world"]["height"]) = (width.into(), height.into());
        value["sliders"] = json!([]);
        for (name, species) in &self.species {
            let written = &mut value["species"][name];
            written["count"] = (f64::from(species.population()) * factor).round().into();
            written["boids"] = json!([]);
            if let Some(breeding) = &species.breeding {
                let room = f64::from(limits::BOIDS) / self.most_boids() as f64;
                written["breeding"]["limit"] = (f64::from(breeding.limit) * factor.min(room)).floor().into();
            }
            written["start_radius"] = species.start_radius.map(|radius| radius * factor.sqrt()).into();
            if let Some([left, top, right, bottom]) = species.start_area {
                written["start_area"] = [stretched([left, top]), stretched([right, bottom])].concat().into();
            }
        }
        // Fields that would have too many cells get larger ones.
        let coarser = (1.01 * self.cells() as f64 * factor / limits::FIELD_CELLS as f64).sqrt().max(1.0);
        for (name, cell) in self.fields.iter().filter_map(|(name, field)| Some((name, field.cell?))) {
            value["fields"][name]["cell"] = (cell * coarser).into();
        }
        let more =
            |count: usize| ((count as f64 * factor).round() as usize).min(limits::FOOD.max(limits::OBSTACLES) + 1);
        let food = self.food.iter().cycle().take(more(self.food.len()));
        value["food"] = food.map(|food| json!({ "amount": food.amount })).collect();
        // Multiples of these two numbers cover a rectangle evenly, without lining up.
        let spread = |nth: usize, step: f64| (0.5 + nth as f64 * step).fract();
        let obstacles = self.obstacles.iter().cycle().take(more(self.obstacles.len())).enumerate().map(|(nth, it)| {
        json!({ "x": spread(nth, 0.754_877_666) * width, "y": spread(nth, 0.569_840_291) * height, "radius": it.radius })
    });
        value["obstacles"] = obstacles.collect();
        let walls = self
            .walls
            .iter()
            .map(|wall| json!({ "points": Vec::from_iter(wall.points.iter().map(|&it| stretched(it))) }));
        value["walls"] = walls.collect();
        // These would put back what has just been scaled.
        let is_scaled = |path: &str| {
            path.ends_with(".count") || ["walls", "food", "obstacles"].iter().any(|list| path.starts_with(list))
        };
        if let Some(formulas) = value.get_mut("formulas").and_then(Value::as_object_mut) {
            formulas.retain(|path, _| !is_scaled(path));
        }
        Self::from_value(value)
    }
}
