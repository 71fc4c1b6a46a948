//! The key to colors that stand for rules, variables or fields.

use flockd_sim::World;

use super::style::{ColorBy, Colors};
use crate::color::Color;
use crate::marks::{Area, Mark, Outline, Text};

/// The height of its letters, as a share of the picture's diagonal.
const SIZE: f32 = 0.011;
/// Smaller letters than this many pixels cannot be read, and a picture that small has no legend.
const SMALLEST: f32 = 7.0;

/// A line for each species that is colored by its rules or by a variable, and one for several fields, in the lower left corner of `area`.
pub fn marks(world: &World, [low, high]: Area, colors: &Colors, shows_fields: bool) -> Vec<Mark> {
    let size = SIZE * (high[0] - low[0]).hypot(high[1] - low[1]);
    let species = &world.scenario().species;
    let lines = species.iter().enumerate().filter_map(|(nth, (name, written))| {
        let coloring = colors.of(world, nth, written);
        let (title, entries): (_, Vec<(Color, String)>) = match (coloring.by, written.color_variable()) {
            (ColorBy::Rule, _) => (
                name.clone(),
                coloring.of_rules.iter().copied().zip(written.rules().iter().map(|it| it.name.clone())).collect(),
            ),
            (ColorBy::State, Some((_, variable))) => {
                let states = variable.states.iter().zip(0_u8..);
                (
                    name.clone(),
                    states.map(|(state, number)| (coloring.color_of(number.into()), state.clone())).collect(),
                )
            }
            (ColorBy::Wheel | ColorBy::Ramp, Some((variable, _))) => {
                let ([low, high], steps) = (coloring.range, if coloring.by == ColorBy::Wheel { 4 } else { 5 });
                let values = (0..steps).map(|step: u8| low + (high - low) * f32::from(step) / 4.0);
                (format!("{name}, {variable}"), values.map(|value| (coloring.color_of(value), short(value))).collect())
            }
            _ => return None,
        };
        (world.boids(nth).len() > 0 && size >= SMALLEST).then_some((title, entries))
    });
    let fields = world.scenario().drawn_fields();
    let fields = Vec::from_iter(
        fields.map(|(nth, name, _)| (colors.of_field(world.scenario(), nth, 0.7).with_opacity(1.0), name.clone())),
    );
    let lines = lines.chain((shows_fields && fields.len() > 1 && size >= SMALLEST).then(|| ("fields".into(), fields)));
    let (mut marks, mut baseline) = (Vec::new(), high[1] - 1.6 * size);
    for (title, entries) in Vec::from_iter(lines).into_iter().rev() {
        let (left, first) = (low[0] + 1.6 * size, marks.len());
        let mut x = left;
        for (color, words) in
            [(None, title)].into_iter().chain(entries.into_iter().map(|(color, words)| (Some(color), words)))
        {
            let indent = if color.is_some() { 1.1 * size } else { 0.0 };
            let text = Text::new(words.replace('_', " "), [x + indent, baseline], size, colors.theme.faint);
            if x + indent + text.length() > high[0] - size {
                break;
            }
            marks.extend(
                color.map(|color| {
                    Mark::Fill(Outline::Circle([x + 0.4 * size, baseline - 0.35 * size], 0.4 * size), color)
                }),
            );
            x += indent + text.length() + size;
            marks.push(Mark::Text(text));
        }
        let ground =
            Outline::rectangle([left - 0.7 * size, baseline - 1.35 * size], [x - 0.3 * size, baseline + 0.65 * size]);
        marks
            .insert(first, Mark::Fill(ground, colors.background.unwrap_or(colors.theme.background).with_opacity(0.85)));
        baseline -= 2.0 * size;
    }
    marks
}

/// With four significant digits at most.
fn short(value: f32) -> String {
    format!("{value:.3e}").parse::<f64>().unwrap_or_default().to_string()
}
