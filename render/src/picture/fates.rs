//! Births and deaths, each as a brief mark where it happened: a ring that widens, or a small cross.

use std::collections::{BTreeMap, VecDeque};

use flockd_protocol::scenario::Species;
use flockd_protocol::{Scenario, TICKS_PER_SECOND};
use flockd_sim::World;

use super::view::View;
use crate::color::Theme;
use crate::marks::{Mark, Outline, Point};

/// How long a mark lasts, at the speed at which the scenario's room starts.
const SECONDS: f64 = 0.5;
/// More marks than this would be a blizzard, so then there are none.
const MOST: usize = 300;

struct Fate {
    tick: u64,
    spot: Point,
    is_birth: bool,
}

#[derive(Default)]
pub struct Fates {
    /// Where each boid was a tick ago.
    spots: Option<BTreeMap<u32, Point>>,
    recent: VecDeque<Fate>,
}

/// Ticks that a mark lasts.
fn lifetime(scenario: &Scenario) -> u64 {
    (SECONDS * f64::from(TICKS_PER_SECOND) * scenario.speed.unwrap_or(1.0)).clamp(2.0, 120.0) as u64
}

fn has_life(species: &Species) -> bool {
    let attacks = species.catching.as_ref().is_some_and(|it| it.gain != 0.0 || it.rest != 0);
    attacks || species.death.is_some() || species.breeding.is_some() || !species.traits.is_empty()
}

impl Fates {
    /// Takes in the world after a tick. `first_seen` is the first tick that will be looked at.
    pub fn follow(&mut self, world: &World, first_seen: u64) {
        let scenario = world.scenario();
        let tick = world.tick();
        let before = self.spots.take();
        self.recent.retain(|fate| tick - fate.tick < lifetime(scenario));
        if !scenario.species.values().any(has_life) || tick + lifetime(scenario) < first_seen {
            return;
        }
        let boids = (0..scenario.species.len()).flat_map(|species| world.boids(species));
        let now = self.spots.insert(boids.map(|boid| (boid.id, boid.position)).collect());
        let Some(before) = before else { return };
        for (these, those, is_birth) in [(&before, &*now, false), (&*now, &before, true)] {
            let only_here = these.iter().filter(|(id, _)| !those.contains_key(id));
            self.recent.extend(only_here.map(|(_, &spot)| Fate { tick, spot, is_birth }));
        }
    }

    /// `length` is the pixels that a mark is across.
    pub fn marks(&self, world: &World, view: &View, theme: &Theme, length: f32) -> Vec<Mark> {
        let shown =
            self.recent.iter().filter(|fate| self.recent.len() <= MOST && view.shows(view.pixel(fate.spot), 0.0));
        let mut marks = Vec::new();
        for fate in shown {
            let age = ((world.tick() - fate.tick) as f32 + 0.5) / lifetime(world.scenario()) as f32;
            let ink = theme.ink.with_opacity(0.55 * (1.0 - age).max(0.0));
            let [x, y] = view.pixel(fate.spot);
            let reach = 0.3 * length;
            let outlines = match fate.is_birth {
                true => vec![Outline::Circle([x, y], length * (0.3 + 0.6 * age.sqrt()))],
                false => {
                    [reach, -reach].map(|rise| Outline::Line(vec![[x - reach, y - rise], [x + reach, y + rise]])).into()
                }
            };
            marks.extend(outlines.into_iter().map(|outline| Mark::Stroke(outline, ink, length / 10.0)));
        }
        marks
    }
}
