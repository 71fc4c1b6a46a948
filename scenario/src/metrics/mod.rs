//! The metrics: what they are, which of them a scenario has, and their values at one tick.

mod sample;
mod table;

use std::borrow::Cow;

pub use sample::{Metrics, Sample};
pub use table::{Kind, METRICS, Metric, MetricInfo, Needs, Unit};

use crate::{Scenario, Species};

/// Whether a table or a chart can have this name for something other than a species' own metric.
pub(crate) fn is_built_in_column(name: &str) -> bool {
    const OTHERS: [&str; 5] = ["tick", "seed", "species", "histogram", "predators_against_prey"];
    OTHERS.contains(&name) || METRICS.iter().any(|info| info.name.split('.').next() == Some(name))
}

impl Scenario {
    /// The metrics that a species' rules, traits, variables and `metrics` bring, and those of the fields, each with the
    /// subject in its name.
    pub fn named_metrics(&self, species: &Species) -> Vec<(Metric, String)> {
        let mut all = Vec::from_iter(species.rules().iter().map(|rule| (Metric::Rule, rule.name.clone())));
        all.extend(
            species.traits.keys().flat_map(|name| [Metric::Trait, Metric::TraitSd].map(|it| (it, name.clone()))),
        );
        for (name, variable) in &species.variables {
            all.extend(variable.states.iter().map(|state| (Metric::State, format!("{name}.{state}"))));
            if variable.states.is_empty() && !variable.wraps {
                all.extend([Metric::Variable, Metric::VariableSd].map(|metric| (metric, name.clone())));
            }
        }
        all.extend(self.fields.keys().map(|name| (Metric::Field, name.clone())));
        all.extend(species.metrics.keys().map(|name| (Metric::Own, name.clone())));
        all
    }
}

impl Metric {
    /// Its row in the table.
    pub fn info(self) -> &'static MetricInfo {
        &METRICS[self as usize]
    }

    /// The metric with this name, and the subject that the name includes, if any. That of a state is `VARIABLE.STATE`.
    /// Any other name without a dot is taken for a species' own metric.
    pub fn parse(name: &str) -> Option<(Self, &str)> {
        METRICS.iter().find_map(|info| {
            let subject = match info.name.split_once('*').zip(info.name.rsplit_once('*')) {
                Some(((before, _), (_, after))) => {
                    let subject = name.strip_prefix(before)?.strip_suffix(after)?;
                    (subject.split('.').count() == info.name.matches('*').count()).then_some(subject)?
                }
                None => (name == info.name).then_some("")?,
            };
            Some((info.metric, subject))
        })
    }

    /// Its name, for the `subject` if it has one for each.
    pub fn name(self, subject: &str) -> Cow<'static, str> {
        let name = self.info().name;
        if name.contains('*') { name.replace("*.*", "*").replace('*', subject).into() } else { name.into() }
    }
}

/// The names of the metrics in a table, in order.
#[derive(Clone, Debug)]
pub struct MetricColumns(Vec<String>);

impl Default for MetricColumns {
    /// Those that every table has.
    fn default() -> Self {
        let always = METRICS.iter().filter(|info| !info.optional && !info.name.contains('*'));
        Self(always.map(|info| info.name.into()).collect())
    }
}

impl MetricColumns {
    /// Those of a scenario.
    pub fn of(scenario: &Scenario) -> Self {
        let mut columns = Self::default();
        columns.add_scenario(scenario);
        columns
    }

    /// Adds those of another scenario.
    pub fn add_scenario(&mut self, scenario: &Scenario) {
        for (species, has_age) in scenario.species.values().zip(scenario.ages()) {
            let is_met = |needs| match needs {
                Needs::Feeding => species.feeding.is_some(),
                Needs::Catching | Needs::Hunters => species.catching.is_some(),
                Needs::Breeding => species.breeding.is_some(),
                Needs::Death => species.death.is_some(),
                Needs::Age => has_age,
                Needs::Grass => scenario.grass.is_some(),
                Needs::Rules | Needs::Traits | Needs::Variables | Needs::Fields | Needs::Metrics => false,
            };
            METRICS.iter().filter(|info| info.needs.is_some_and(is_met)).for_each(|info| self.add(info.name));
            scenario.named_metrics(species).into_iter().for_each(|(metric, subject)| self.add(&metric.name(&subject)));
        }
    }

    /// The names of those that one of the scenario's species has.
    pub(crate) fn of_species(&self, scenario: &Scenario, species: &Species) -> Vec<&str> {
        let own = scenario.named_metrics(species);
        let is_own = |name: &&str| {
            Metric::parse(name).is_some_and(|(metric, subject)| {
                // A score may name another species' trait, which is undefined.
                subject.is_empty()
                    || matches!(metric, Metric::Trait | Metric::TraitSd)
                    || own.contains(&(metric, subject.into()))
            })
        };
        self.0.iter().map(String::as_str).filter(is_own).collect()
    }

    /// Adds those that a sample has.
    pub fn add_sample(&mut self, sample: &Sample) {
        sample.species.values().flat_map(Metrics::iter).for_each(|(name, _)| self.add(name));
    }

    fn add(&mut self, name: &str) {
        // A standard deviation follows its own mean, and the variables keep their order.
        let rank = |name: &str| {
            Metric::parse(name).map(|(metric, _)| match metric {
                Metric::TraitSd => Metric::Trait,
                Metric::VariableSd | Metric::State => Metric::Variable,
                other => other,
            })
        };
        if !self.0.iter().any(|known| known == name) && rank(name).is_some() {
            self.0.insert(self.0.partition_point(|known| rank(known) <= rank(name)), name.into());
        }
    }

    /// Removes those that are not among `names`.
    pub fn retain(&mut self, names: &[&str]) {
        self.0.retain(|name| names.contains(&name.as_str()));
    }

    /// The name of each.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// The kind of the metric at this index.
    pub fn kind(&self, index: usize) -> Kind {
        Metric::parse(&self.0[index]).map_or(Kind::Statistic, |(metric, _)| metric.info().kind)
    }

    /// One species' value for each.
    pub fn values(&self, metrics: &Metrics) -> Vec<Option<f64>> {
        self.0.iter().map(|name| metrics.get(name)).collect()
    }
}
