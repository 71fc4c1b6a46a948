//! The engine, held to the manual: by a plain twin, by hard cases, and by published results.
//!
//! Random cases come from fixed seeds. `FLOCKD_EFFORT=50 cargo test -p flockd-sim` tries 50 times as many.

// Tests compare within margins, so they may use the standard library's trigonometry.
#![allow(clippy::disallowed_methods)]

mod agreement;
mod arbitrary;
mod contests;
mod corners;
mod entries;
mod fairness;
mod fields;
mod formulas;
mod games;
mod language;
mod life;
mod living;
mod metrics;
mod outside;
mod persistence;
mod pitfalls;
mod plane;
mod playing;
mod price;
mod published;
mod repeatability;
mod rewards;
mod solid;
mod solid_twin;
mod steps;
mod surroundings;
mod twin;
mod unchecked;
mod validation;
mod variables;

use std::collections::BTreeMap;

use flockd_protocol::ColumnValues;
use flockd_protocol::explanation::Explanation;
use flockd_protocol::play::Score;
use flockd_protocol::state::Boid;
use flockd_scenario::Scenario;
use flockd_scenario::columns::Column;
use flockd_sim::World;
use rayon::prelude::*;
use serde_json::{Value, json};

/// A boid's columns, by name.
trait HasColumns {
    fn values(&self) -> &ColumnValues;

    fn energy(&self) -> Option<f32> {
        self.values().get(&Column::Energy)
    }

    fn age(&self) -> Option<u32> {
        self.values().get(&Column::Age).map(|ticks| ticks as u32)
    }

    fn rest(&self) -> Option<u32> {
        self.values().get(&Column::Rest).map(|ticks| ticks as u32)
    }

    fn owner(&self) -> Option<u32> {
        self.values().get(&Column::Owner).map(|id| id as u32)
    }

    fn goal(&self) -> Option<[f32; 2]> {
        Some([self.values().get(&Column::GoalX)?, self.values().get(&Column::GoalY)?])
    }

    fn traits(&self) -> BTreeMap<String, f32> {
        self.values().traits().into_iter().map(|(name, value)| (name.into(), value)).collect()
    }

    fn variables(&self) -> BTreeMap<String, f32> {
        self.values().variables().into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

impl HasColumns for Boid {
    fn values(&self) -> &ColumnValues {
        &self.columns
    }
}

impl HasColumns for Explanation {
    fn values(&self) -> &ColumnValues {
        &self.columns
    }
}

/// The seeds of a test that usually tries `usual` cases.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("FLOCKD_EFFORT").map_or(1, |effort| effort.parse().expect("a whole number"))
}

/// A scenario from JSON. Unless it says otherwise, its world is 800 by 800 and wraps.
fn scenario(mut value: Value) -> Scenario {
    if value["world"].is_null() {
        value["world"] = json!({ "width": 800, "height": 800 });
    }
    Scenario::from_value(value).unwrap_or_else(|faults| panic!("{faults}"))
}

fn world(value: Value) -> World {
    World::new(scenario(value), 1)
}

/// A world whose one species is `birds`.
fn birds(species: Value) -> World {
    world(json!({ "species": { "birds": species } }))
}

fn built_in(name: &str) -> Scenario {
    Scenario::built_in(name).unwrap()
}

/// The ids that a command makes, or the words of its refusal.
fn send(world: &mut World, command: Value) -> Result<Vec<u32>, String> {
    let command = flockd_scenario::input::conform(command).map_err(|faults| faults.to_string())?;
    world.apply(&command).map(|outcome| outcome.ids).map_err(|problem| problem.to_string())
}

fn score(world: &World, player: u32) -> Score {
    world.scores().scores.into_iter().find(|score| score.id == player).unwrap()
}

/// A metric of a world's first species.
fn metric(world: &World, name: &str) -> f64 {
    world.measure().species.values().next().unwrap().get(name).unwrap()
}

/// The boids after `ticks` more ticks.
fn after(world: &mut World, ticks: u64) -> Vec<Boid> {
    world.advance(ticks);
    world.state().boids
}

#[track_caller]
fn assert_near(found: [f32; 2], expected: [f32; 2]) {
    let gap = (found[0] - expected[0]).hypot(found[1] - expected[1]);
    assert!(gap < 1e-3, "found {found:?}, expected {expected:?}");
}

/// What `run` makes of each of the seeds 1 to 10.
fn each_seed<T: Send>(scenario: &Scenario, run: impl Fn(World) -> T + Sync) -> Vec<T> {
    (1..=10_u64).into_par_iter().map(|seed| run(World::new(scenario.clone(), seed))).collect()
}

/// Every number is finite, every variable and field is in its range, and every boid and food is inside the world.
#[track_caller]
fn assert_sound(world: &World) {
    let (state, terrain) = (world.state(), &world.scenario().world);
    let inside = |x, y| (0.0..terrain.width as f32).contains(&x) && (0.0..terrain.height as f32).contains(&y);
    for boid in &state.boids {
        let finite = [boid.vx, boid.vy, boid.energy().unwrap_or(0.0)]
            .iter()
            .chain(boid.traits().values())
            .all(|value| value.is_finite());
        assert!(finite && inside(boid.x, boid.y), "{boid:?} in {}", world.scenario().to_value());
        for (name, variable) in &world.scenario().species[&boid.species].variables {
            let (value, [low, high]) = (boid.variables()[name], variable.domain(name).range.map(|end| end as f32));
            let is_legal = (low..=high).contains(&value) && (variable.states.is_empty() || value.fract() == 0.0);
            assert!(is_legal, "{boid:?} in {}", world.scenario().to_value());
        }
    }
    for (name, cells) in &state.fields {
        let [low, high] = world.scenario().fields[name].domain().range.map(|end| end as f32);
        assert!(cells.values.iter().all(|it| (low..=high).contains(it)), "{name} in {}", world.scenario().to_value());
    }
    for food in &state.food {
        assert!(food.amount >= 0.0 && inside(food.x, food.y), "{food:?} in {}", world.scenario().to_value());
    }
}
