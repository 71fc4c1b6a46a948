//! The metrics that a species has written for itself.

use flockd_scenario::language::{Reduction, Sensor, Symbol, Total, Value};

use super::flock::center_of;
use super::group::RunningStats;
use crate::model::compile::Compiler;
use crate::steer::{Boids, Scene, evaluate_each};
use crate::{CancelToken, World};

/// The value of one, if the species has it and it is finite. `scene` must have been indexed.
pub fn own_metric(world: &World, scene: &Scene, species: usize, name: &str, cancel: &CancelToken) -> Option<f64> {
    let columns = &world.model.columns();
    let compiler = Compiler::new(&world.scenario, columns, species);
    let text = world.scenario.species[&world.model.species[species].name].metrics.get(name)?.text();
    let tree = compiler.read(&format!("metrics.{name}"), &text);
    let reads_center = tree.leaves().any(|leaf| *leaf == Symbol::Own(Sensor::FromCenter));
    let scene = &Scene { center: if reads_center { center_of(world, species) } else { [0.0; 2] }, ..*scene };
    let leaf = |symbol: &Symbol| match symbol {
        Symbol::Own(Sensor::Tick) => world.tick as f64,
        Symbol::Seed => scene.noise_seed.into(),
        other => other.constant().unwrap_or(0.0),
    };
    let mut over_species = |total: &Total<Symbol>| {
        let mut program = compiler.program();
        let term = program.value(&total.term);
        let roots = program.roots(term.vector());
        let mut parts = [RunningStats::default(), RunningStats::default()];
        let (mut least, mut most) = (f64::NAN, f64::NAN);
        let take = &mut |_, values: &[f32]| {
            if values.iter().all(|value| value.is_finite()) {
                let [x, y] = [0, 1].map(|axis| f64::from(values[axis]) + 0.0);
                parts[0].add(x);
                parts[1].add(y);
                (least, most) = (least.min(x), most.max(x));
            }
        };
        let boids = Boids::of(&world.flocks, species);
        evaluate_each(world.vectors.0, scene, boids, (&program.finish(), &roots), &|_| true, cancel, take);
        let reduced = parts.map(|part| match total.reduction {
            Reduction::Sum => part.sum,
            Reduction::Mean | Reduction::Nearest => part.mean().unwrap_or(f64::NAN),
            Reduction::StandardDeviation => part.standard_deviation().unwrap_or(f64::NAN),
            Reduction::Least => least,
            Reduction::Most => most,
        });
        if let Value::Vector(_) = term { Value::Vector(reduced) } else { Value::Number(reduced[0]) }
    };
    Some(tree.value_with_totals(&leaf, &mut over_species) + 0.0).filter(|value| value.is_finite())
}
