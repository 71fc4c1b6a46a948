//! The fields, as the page draws them.

use std::collections::HashMap;

use flockd_protocol::frame::Scale;
use flockd_sim::World;
use tiny_skia::{IntSize, Pixmap};

use super::style::Colors;
use super::view::View;
use crate::marks::Mark;

/// A field with a formula is worked out for cells of this many pixels, or for larger ones if there would be too many.
const SAMPLE_PIXELS: f32 = 1.5;
const SAMPLES: f32 = 2e6;

/// `scales` has each field's scale in the frame before, and is given those of this one.
pub fn marks(world: &World, view: &View, colors: &Colors, scales: &mut HashMap<String, Scale>) -> Vec<Mark> {
    let (scenario, terrain) = (world.scenario(), &world.scenario().world);
    let [width, height] = [terrain.width as f32, terrain.height as f32];
    let side = (SAMPLE_PIXELS / view.scale).max((width * height / SAMPLES).sqrt());
    let marks = scenario.drawn_fields().filter_map(|(nth, name, field)| {
        let cells = world.field_sampled(nth, side);
        let scale = Scale::of(field, &cells.values, scales.get(name).copied());
        scales.insert(name.clone(), scale);
        let inks = Vec::from_iter(
            (0..=u8::MAX).map(|step| colors.of_field(scenario, nth, f32::from(step) / 255.0).premultiplied().bytes()),
        );
        let bytes = cells.values.iter().flat_map(|&value| inks[(scale.strength(value) * 255.0 + 0.5) as usize]);
        let pixels = Pixmap::from_vec(bytes.collect(), IntSize::from_wh(cells.columns, cells.rows)?)?;
        let covered = [[0.0; 2], [cells.columns, cells.rows].map(|count| count as f32 * cells.cell)];
        Some(Mark::Image { pixels, area: covered.map(|corner| view.pixel(corner)), window: view.window })
    });
    marks.collect()
}
