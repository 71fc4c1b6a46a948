//! The checks of variables, of a species' own metrics, and of the names that expressions share.

use std::collections::BTreeMap;

use super::{Checker, MAX_FAULTS, in_use};
use crate::input::{Fault, excerpt, suggest};
use crate::message::Message;
use crate::metrics::is_built_in_column;
use crate::{BODY_TRAITS, Expression, Rule, Species, Variable, VariableStart, messages as msg};

impl Checker<'_> {
    /// Checks that no definition, field, variable or state has the name of something else.
    pub(super) fn namespace(&mut self) {
        let scenario = self.scenario;
        let mut taken = BTreeMap::from_iter(scenario.parameters.keys().map(|name| (name, msg::the_parameter(name))));
        for name in scenario.definitions.keys() {
            self.new_name(format!("definitions.{}", excerpt(name)), name, taken.get(name));
            taken.entry(name).or_insert_with(|| msg::the_definition(name));
        }
        for name in scenario.fields.keys() {
            self.new_name(format!("fields.{}", excerpt(name)), name, taken.get(name));
            taken.entry(name).or_insert_with(|| msg::the_field(name));
        }
        for (owner, species) in &scenario.species {
            let path = |key: &str, name: &str| format!("species.{}.{key}.{}", excerpt(owner), excerpt(name));
            for name in species
                .traits
                .keys()
                .filter(|name| scenario.definitions.contains_key(*name) || scenario.fields.contains_key(*name))
            {
                self.faults.push(Fault::key(path("traits", name), msg::name_taken(&taken[name])));
            }
            for name in species.variables.keys() {
                let of_trait = species.traits.contains_key(name).then(|| msg::the_trait(name));
                self.new_name(path("variables", name), name, of_trait.as_ref().or(taken.get(name)));
            }
        }
        for species in scenario.species.values() {
            taken.extend(species.traits.keys().map(|name| (name, msg::the_trait(name))));
            taken.extend(species.variables.keys().map(|name| (name, msg::the_variable(name))));
        }
        let mut numbers = BTreeMap::new();
        for (owner, species) in &scenario.species {
            for (name, variable) in &species.variables {
                let path = format!("species.{}.variables.{}.states", excerpt(owner), excerpt(name));
                self.no_repeats(&path, &variable.states);
                for (number, state) in variable.states.iter().enumerate() {
                    self.new_name(format!("{path}.{number}"), state, taken.get(state));
                    let first = *numbers.entry(state).or_insert(number);
                    if state == "sd" {
                        self.fault(format!("{path}.{number}"), msg::name_taken(msg::the_metric(state)));
                    } else if first != number && !variable.states[..number].contains(state) {
                        self.fault(
                            format!("{path}.{number}"),
                            msg::state_has_two_numbers(excerpt(state), first, number),
                        );
                    }
                }
            }
        }
    }

    /// `owner` is what else has the name, if anything has.
    fn new_name(&mut self, path: String, name: &str, owner: Option<&Message>) {
        self.faults.extend(owner.map(|owner| Fault::key(&path, msg::name_taken(owner))));
        if ["and", "or", "not"].iter().any(|keyword| name.eq_ignore_ascii_case(keyword)) {
            self.faults.push(Fault::key(&path, msg::name_is_keyword(name)));
        }
        self.value_name(path, name);
    }

    pub(super) fn variables(&mut self, path: &str, species: &Species) {
        let order = self.scenario.start_order(species);
        for (index, (name, variable)) in species.variables.iter().enumerate() {
            let path = format!("{path}.variables.{}", excerpt(name));
            if !order.contains(&index) {
                self.fault(format!("{path}.start"), msg::start_cycle());
            }
            if !self.has_moving_range(&path) {
                self.variable_range(&path, name, variable);
            }
        }
        for (index, boid) in species.boids.iter().enumerate() {
            for (name, value) in &boid.variables {
                let counts = |_: &_| {
                    self.faults.len() < MAX_FAULTS && !self.has_moving_range(&format!("{path}.variables.{name}"))
                };
                if let Some(message) = species.variable_value(name, value).err().filter(counts) {
                    self.out_of_range(format!("{path}.boids.{index}.variables.{}", excerpt(name)), message);
                }
            }
        }
        for name in species.metrics.keys() {
            let path = format!("{path}.metrics.{}", excerpt(name));
            self.faults.extend(is_built_in_column(name).then(|| Fault::key(&path, msg::metric_name_taken(name))));
            self.value_name(path, name);
        }
    }

    fn variable_range(&mut self, path: &str, name: &str, variable: &Variable) {
        let range_path = format!("{path}.range");
        let body = BODY_TRAITS.iter().find(|(key, _)| *key == name);
        match (variable.range, body) {
            (Some(_), _) if !variable.states.is_empty() => return self.fault(range_path, msg::range_with_states()),
            (Some(range), _) if !self.in_order(range_path.clone(), range) => return,
            (Some([low, high]), Some((_, most))) if low < 0.0 || high > *most => {
                return self.fault(range_path, msg::body_trait_range(name, most));
            }
            (None, _) if variable.wraps && variable.states.is_empty() => {
                return self.fault(format!("{path}.wraps"), msg::wraps_needs_range());
            }
            _ => {}
        }
        let [low, high] = variable.domain(name).range;
        let start = match variable.start {
            VariableStart::Between(ends) => ends,
            // The default is cut to the range, as any result is.
            VariableStart::Expression(Expression::Number(number)) if number != 0.0 => [number; 2],
            VariableStart::Expression(_) => return,
        };
        if self.in_order(format!("{path}.start"), start) && !variable.wraps && (start[0] < low || start[1] > high) {
            self.fault(format!("{path}.start"), msg::start_outside_range(low, high));
        }
    }

    /// Checks that a rule of the species `owner` sets only its variables.
    pub(super) fn sets(&mut self, path: &str, rule: &Rule, owner: &str, species: &Species) {
        for name in rule.set.keys().filter(|name| !species.variables.contains_key(*name)) {
            let was_there =
                self.had(|before| before.species.get(owner).is_some_and(|it| it.variables.contains_key(name)));
            let message = match was_there {
                true => in_use(msg::the_variable(name), &msg::the_rule_of(&rule.name, excerpt(owner))),
                false => msg::unknown_variable(excerpt(name), suggest(name, species.variables.keys())),
            };
            self.faults.push(Fault::key(format!("{path}.set.{}", excerpt(name)), message));
        }
    }
}
