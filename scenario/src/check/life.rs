//! The checks of traits, grass and charts.

use super::{Checker, MAX_FAULTS};
use crate::input::{excerpt, suggest};
use crate::message::Message;
use crate::metrics::{METRICS, Metric};
use crate::{BODY_TRAITS, Scenario, Species, limits, messages as msg};

/// The charts that show no single metric.
const OTHER_CHARTS: [&str; 2] = ["predators_against_prey", "rules"];

impl Scenario {
    /// Every name that its `charts` may have.
    pub(crate) fn known_charts(&self) -> Vec<String> {
        let mut known = Vec::from_iter(self.fields.keys().map(|name| Metric::Field.name(name).into()));
        for species in self.species.values() {
            known.extend(species.metrics.keys().cloned());
            known.extend(species.traits.keys().map(|name| Metric::Trait.name(name).into()));
            for (name, variable) in species.variables.iter().filter(|(_, it)| !it.wraps || !it.states.is_empty()) {
                known.push(Metric::Variable.name(name).into());
                known.extend(variable.states.iter().map(|state| Metric::State.name(&format!("{name}.{state}")).into()));
            }
            // A page counts the boids that it is sent, which have only the variables by which they are drawn.
            let is_sent = |name: &&str| match species.variables.get(*name) {
                Some(variable) => {
                    variable.states.is_empty() && (*name == "size" || species.color.as_deref() == Some(name))
                }
                None => true,
            };
            known.extend(species.properties().filter(is_sent).map(|name| format!("histogram.{name}")));
        }
        let metrics = METRICS.iter().map(|info| info.name).filter(|name| !name.contains('*'));
        known.extend(metrics.chain(OTHER_CHARTS).map(String::from));
        known
    }
}

impl Checker<'_> {
    pub(crate) fn traits(&mut self, path: &str, species: &Species) {
        for (name, written) in &species.traits {
            let path = format!("{path}.traits.{}", excerpt(name));
            self.value_name(path.clone(), name);
            if self.has_moving_range(&path) {
                continue;
            }
            let start = written.start.ends();
            let is_ordered = self.in_order(format!("{path}.start"), start);
            if !written.range.is_none_or(|range| self.in_order(format!("{path}.range"), range)) || !is_ordered {
                continue;
            }
            let [low, high] = written.span();
            if start[0] < low || start[1] > high {
                self.fault(format!("{path}.start"), msg::start_outside_range(low, high));
            } else if let Some((_, most)) =
                BODY_TRAITS.iter().find(|(key, most)| key == name && (low < 0.0 || high > *most))
            {
                let key = if written.range.is_some() { "range" } else { "start" };
                self.fault(format!("{path}.{key}"), msg::body_trait_range(name, most));
            }
        }
        for (index, boid) in species.boids.iter().enumerate() {
            for (name, &value) in &boid.traits {
                let counts = |_: &Message| {
                    self.faults.len() < MAX_FAULTS && !self.has_moving_range(&format!("{path}.traits.{name}"))
                };
                if let Some(message) = species.trait_fault(name, value).filter(counts) {
                    self.out_of_range(format!("{path}.boids.{index}.traits.{}", excerpt(name)), message);
                }
            }
        }
    }

    /// Whether a formula sets an end of the `start` or the `range` of the trait or variable at `path`.
    pub(super) fn has_moving_range(&self, path: &str) -> bool {
        ["start", "range"].iter().any(|key| self.formulas.governs(&format!("{path}.{key}")))
    }

    pub(crate) fn grass(&mut self) {
        let Some(grass) = &self.scenario.grass else { return };
        let (side, _) = grass.layout([self.scenario.world.width, self.scenario.world.height]);
        if side > grass.cell {
            let least = (side * 100.0).ceil() / 100.0;
            let limit = limits::GRASS_CELLS;
            let message = msg::too_many_grass_cells(grass.cell, limit, least);
            self.out_of_range("grass.cell", message);
        }
    }

    pub(crate) fn charts(&mut self) {
        let scenario = self.scenario;
        let known = scenario.known_charts();
        for (index, chart) in scenario.charts.iter().enumerate() {
            if !known.contains(chart) {
                let message = msg::unknown_chart(excerpt(chart), suggest(chart, &known));
                self.fault(format!("charts.{index}"), message);
            }
        }
        self.no_repeats("charts", &scenario.charts);
    }
}
