//! What is legal in a scenario but surely a mistake.

use std::collections::BTreeMap;

use super::{Behavior, Scenario, Species};
use crate::condition::{Comparison, Condition, Operand, Sensor, Test};
use crate::input::{Fault, Faults};

/// Tests evaluated for one species. Past this, its rules get the benefit of the doubt.
const EFFORT: usize = 100_000;

impl Scenario {
    /// Rules that can never fire, behaviors that no rule uses, and settings without effect.
    pub fn warnings(&self) -> Faults {
        let mut found = Vec::new();
        let mut used_parameters = Vec::new();
        for (name, species) in &self.species {
            let path = format!("species.{name}");
            let rules = species.rules();
            let conditions: Vec<_> = rules.iter().map(|rule| Condition::parse(rule.when.as_ref()?).ok()).collect();
            for test in conditions.iter().flatten().flat_map(Condition::tests) {
                if let Some((_, Operand::Parameter(word))) = &test.comparison {
                    used_parameters.push(word.text.clone());
                }
            }
            for (rule, reach) in rules.iter().zip(self.reach(species, &conditions)) {
                let message = match reach {
                    Reach::Fires => continue,
                    Reach::Never => "this rule can never fire: its condition cannot hold. Check its numbers.",
                    Reach::Shadowed => "this rule can never fire: an earlier one always holds first. Move it up.",
                };
                found.push(Fault::new(format!("{path}.rules.{}.name", rule.name), message));
            }
            for (name, behavior) in &species.behaviors {
                let path = format!("{path}.behaviors.{name}");
                if !rules.iter().any(|rule| rule.behaviors.contains(name)) {
                    found.push(Fault::key(&path, "no rule uses this behavior. Add it to a rule's `do`, or remove it."));
                }
                found
                    .extend(idle_setting(behavior, species).map(|(key, why)| Fault::new(format!("{path}.{key}"), why)));
            }
            if species.color.as_deref() == Some("hunger") && species.feeding.is_none() {
                found.push(Fault::new(format!("{path}.color"), "this species has no hunger. Give it `feeding = {}`."));
            }
        }
        for name in self.parameters.keys().filter(|name| !used_parameters.contains(name)) {
            found.push(Fault::key(format!("parameters.{name}"), "no condition uses this parameter. Use or remove it."));
        }
        if self.species.is_empty() {
            found.push(Fault::new("species", "the world is empty. Add a table such as [species.birds]."));
        }
        found.into()
    }

    /// Whether each rule can be the first to hold. A sensor matters only by which side of each of its numbers it
    /// is on, so trying one value from each stretch decides it.
    fn reach(&self, species: &Species, conditions: &[Option<Condition>]) -> Vec<Reach> {
        let mut values: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        for test in conditions.iter().flatten().flat_map(Condition::tests) {
            let tried = values.entry(test.reading()).or_default();
            match self.bound(test) {
                None => tried.extend([0.0, 1.0]),
                Some((_, bound)) => tried.extend([bound.next_down(), bound, bound.next_up(), 0.0]),
            }
            // Placed boids may start faster than the limit.
            let top_speed = if species.boids.is_empty() { species.max_speed } else { f64::MAX };
            tried.retain(|&value| match test.sensor {
                Sensor::Hunger => true,
                Sensor::Speed => (0.0..=top_speed).contains(&value),
                _ => value >= 0.0,
            });
            tried.sort_by(f64::total_cmp);
            tried.dedup();
        }
        let cases = values.values().try_fold(1_usize, |product, tried| product.checked_mul(tried.len()));
        let tests = conditions.iter().flatten().flat_map(Condition::tests).count();
        let Some(cases) = cases.filter(|&cases| cases.saturating_mul(tests) <= EFFORT) else {
            let last = conditions.iter().position(Option::is_none).unwrap_or(conditions.len());
            return (0..conditions.len()).map(|i| if i > last { Reach::Shadowed } else { Reach::Fires }).collect();
        };
        let mut reach = vec![Reach::Never; conditions.len()];
        for mut case in 0..cases {
            let mut readings = BTreeMap::new();
            for (sensor, tried) in &values {
                readings.insert(sensor.as_str(), tried[case % tried.len()]);
                case /= tried.len();
            }
            let mut outcome = Reach::Fires;
            for (reach, condition) in reach.iter_mut().zip(conditions) {
                if condition.as_ref().is_none_or(|condition| self.holds(condition, &readings)) {
                    *reach = outcome.max(*reach);
                    outcome = Reach::Shadowed;
                }
            }
        }
        reach
    }

    fn bound(&self, test: &Test) -> Option<(Comparison, f64)> {
        let (comparison, operand) = test.comparison.as_ref()?;
        Some((*comparison, self.number(operand)))
    }

    /// The number that an operand of one of this scenario's conditions stands for.
    pub fn number(&self, operand: &Operand) -> f64 {
        match operand {
            Operand::Number(number) => *number,
            Operand::Parameter(word) => self.parameters.get(&word.text).map_or(0.0, |parameter| parameter.0),
        }
    }

    fn holds(&self, condition: &Condition, readings: &BTreeMap<&str, f64>) -> bool {
        match condition {
            Condition::Not(inner) => !self.holds(inner, readings),
            Condition::All(parts) => parts.iter().all(|part| self.holds(part, readings)),
            Condition::Any(parts) => parts.iter().any(|part| self.holds(part, readings)),
            Condition::Test(test) => {
                let value = readings[test.reading().as_str()];
                match self.bound(test) {
                    None => value > 0.0,
                    Some((Comparison::Under, bound)) => value < bound,
                    Some((Comparison::AtMost, bound)) => value <= bound,
                    Some((Comparison::Over, bound)) => value > bound,
                    Some((Comparison::AtLeast, bound)) => value >= bound,
                }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Never,
    Shadowed,
    Fires,
}

/// A key of a flocking behavior that does nothing, and why.
fn idle_setting(behavior: &Behavior, species: &Species) -> Option<(&'static str, &'static str)> {
    let flocking = behavior.flocking()?;
    match behavior {
        Behavior::Alignment(_) if flocking.falloff.is_some() => {
            Some(("falloff", "alignment uses velocities, not distances, so this does nothing. Remove it."))
        }
        Behavior::Separation(_) if flocking.include_self => {
            Some(("include_self", "separation takes no average, so this does nothing. Remove it."))
        }
        _ if flocking.inner_radius > 0.0 && flocking.inner_radius >= flocking.radius.unwrap_or(species.sight) => {
            Some(("inner_radius", "this is not under `radius`, so there can be no neighbors. Lower it."))
        }
        _ => None,
    }
}
