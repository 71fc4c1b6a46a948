//! The checks of a player's entry: its species, its traits and its rules.

use std::collections::{BTreeMap, BTreeSet};

use super::Checker;
use super::expressions::Site;
use super::reachability::{Reachability, reach};
use crate::edit::formulas::Formulas;
use crate::edit::path::Sliders;
use crate::input::{Fault, Faults, excerpt, suggest};
use crate::language::Scope;
use crate::message::Message;
use crate::{BODY_TRAITS, Play, PlayerRule, Rule, Scenario, Species, limits, messages as msg};

impl Scenario {
    /// The name of the species that a player of this `game` asks for, if they may play that with these traits.
    pub fn played<'a>(
        &self,
        game: &'a Play,
        species: Option<&'a str>,
        traits: &BTreeMap<String, f64>,
    ) -> Result<&'a str, Fault> {
        let name = species.or(game.species.first().map(String::as_str)).unwrap_or_default();
        let Some(played) = self.species.get(name).filter(|_| game.species.iter().any(|known| known == name)) else {
            return Err(Fault::new("species", msg::not_playable(excerpt(name), suggest(name, &game.species))));
        };
        for (key, &value) in traits {
            let fault = match game.traits.contains(key) {
                true => played.trait_fault(key, value),
                false => Some(msg::trait_not_offered(excerpt(key), suggest(key, &game.traits))),
            };
            if let Some(message) = fault {
                return Err(Fault::new(format!("traits.{}", excerpt(key)), message));
            }
        }
        Ok(name)
    }

    /// What is wrong with a player's rules for the species `name`. Each path begins `rules.INDEX`, counted from 0, unless
    /// the rules are at fault as a whole.
    pub fn entry_faults(&self, name: &str, rules: &[PlayerRule]) -> Vec<Fault> {
        let length: usize = rules.iter().map(PlayerRule::length).sum();
        if length > limits::ENTRY_LENGTH {
            return vec![Fault::new("rules", msg::entry_too_long(length, limits::ENTRY_LENGTH))];
        } else if rules.len() > limits::RULES {
            return vec![Fault::new("rules", msg::over_count_limit(limits::RULES))];
        }
        let species = &self.species[name];
        let mut checker = Checker::new(self, None, Formulas::default());
        let (mut room, mut totals) = (limits::EXPANDED_PARTS_OF_SPECIES, BTreeSet::new());
        for (index, rule) in rules.iter().enumerate() {
            let path = format!("rules.{index}");
            checker.behaviors(&path, &rule.behaviors, name, species, &Message::default());
            let mut expressions = Vec::from_iter(rule.when.iter().map(|when| (format!("{path}.when"), when.into())));
            for (variable, expression) in &rule.set {
                let path = format!("{path}.set.{}", excerpt(variable));
                match variable_fault(species, variable) {
                    Some(message) => checker.faults.push(Fault::key(path, message)),
                    None => expressions.push((path, expression.text())),
                }
            }
            for (path, text) in &expressions {
                let mut resolved = Scope::of(self, species, path).read_within(text, room.min(limits::EXPANDED_PARTS));
                room -= resolved.expanded;
                totals.append(&mut resolved.totals);
                checker.expression(Site { path, text, user: Message::default(), before: None }, resolved);
            }
        }
        if totals.len() > limits::TOTALS_OF_SPECIES {
            checker.fault("rules", msg::too_many_totals_in_species(totals.len(), limits::TOTALS_OF_SPECIES));
        }
        checker.faults
    }

    /// Those of a player's sound rules that can never fire.
    pub fn entry_warnings(&self, name: &str, rules: &[PlayerRule]) -> Faults {
        let scope = Scope::of(self, &self.species[name], "rules.when");
        let conditions = Vec::from_iter(rules.iter().map(|rule| Some(scope.read(rule.when.as_ref()?).tree)));
        let sliders = Sliders::of(self).and(Formulas::of(self).ranges());
        let reaches = reach(self, &sliders, name, &conditions).into_iter().enumerate();
        let warning =
            |(index, reach): (usize, Reachability)| Some(Fault::new(format!("rules.{index}"), reach.warning()?));
        Vec::from_iter(reaches.filter_map(warning)).into()
    }

    /// The species `name` with a player's rules in place of its own, which are named by their places from 1. A rule with
    /// a fault never holds: the host may have changed the scenario since it was entered.
    pub fn under_rules(&self, name: &str, rules: &[PlayerRule]) -> (Species, Vec<Fault>) {
        let faults = self.entry_faults(name, rules);
        let rule = |(index, written): (usize, &PlayerRule)| {
            let (name, start) = ((index + 1).to_string(), format!("rules.{index}."));
            match faults.iter().any(|fault| fault.path == "rules" || fault.path.starts_with(&start)) {
                true => Rule::new(name, Some("0".into()), Vec::new()),
                false => Rule {
                    set: written.set.clone(),
                    ..Rule::new(name, written.when.clone(), written.behaviors.clone())
                },
            }
        };
        let rules = Some(rules.iter().take(limits::RULES).enumerate().map(rule).collect());
        (Species { rules, ..self.species[name].clone() }, faults)
    }
}

/// Why a player may not set this variable, if they may not.
fn variable_fault(species: &Species, name: &str) -> Option<Message> {
    let is_of_body = |name: &str| BODY_TRAITS.iter().any(|(key, _)| *key == name);
    let open = species.variables.keys().filter(|name| !is_of_body(name));
    match is_of_body(name) {
        true => Some(msg::body_is_fixed(name)),
        false => {
            (!species.variables.contains_key(name)).then(|| msg::unknown_variable(excerpt(name), suggest(name, open)))
        }
    }
}
