//! A small picture of a scenario, for a gallery.

use flockd_scenario::Scenario;
use flockd_sim::{CancelToken, World};
use serde_json::json;

use crate::{Picture, Style, Timing};

const SIZE: [u32; 2] = [400, 250];
/// Long enough for flocks to form.
const TICKS: u64 = 240;
/// A larger world is shown with fewer boids.
const BOIDS: u64 = 2_000;
/// The seconds of one core that its ticks may be priced at.
const BUDGET: f64 = 0.3;
/// The least length of a boid, in pixels.
const LEAST_LENGTH: f64 = 8.0;

/// A PNG of a scenario's world soon after its start. None if it is canceled.
pub fn thumbnail(scenario: &Scenario, cancel: &CancelToken) -> Option<Vec<u8>> {
    let mut shown = scenario.at_start();
    shown.formulas.clear();
    let population = shown.population().max(BOIDS);
    let pixel = (shown.world.width / f64::from(SIZE[0])).max(shown.world.height / f64::from(SIZE[1]));
    for species in shown.species.values_mut() {
        species.count = (u64::from(species.count) * BOIDS).div_ceil(population) as u32;
        species.breeding.iter_mut().for_each(|breeding| breeding.limit = breeding.limit.min(BOIDS as u32));
        species.size = species.size.max(LEAST_LENGTH * pixel * (species.size / 12.0).clamp(0.5, 1.6)).min(10_000.0);
        species.trail = species.trail.min(30.0);
    }
    let mut world = World::new(shown, 1);
    let ticks = TICKS.min((BUDGET / world.price().time().as_secs_f64()) as u64);
    let style =
        Style::from_value(json!({ "hide": ["legend"] })).expect("each key has a default").suited_to(world.scenario());
    let mut picture = Picture::new(style, SIZE, Timing::still(ticks..=ticks), &[String::new()]);
    picture.cells()[0].follow(&world);
    for _ in 0..ticks {
        world = world.try_advance(1, cancel)?;
        picture.cells()[0].follow(&world);
    }
    let mut png = Vec::new();
    picture.write_png(&mut png, &[&world], None, |_| {}).expect("writing to memory does not fail");
    Some(png)
}
