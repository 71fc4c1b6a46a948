//! The checks of expressions: definitions, those of each species, formulas and the score.

use std::collections::BTreeSet;

use super::{Checker, in_use};
use crate::edit::formulas::place_of;
use crate::input::{Fault, excerpt};
use crate::language::{Missing, Mistake, Resolved, Scope};
use crate::message::Message;
use crate::{Species, limits, messages as msg};

/// An expression that is being checked.
pub(super) struct Site<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// Its place, in words.
    pub user: Message,
    /// Its scope before the change, if there was one.
    pub before: Option<Scope<'a>>,
}

impl Checker<'_> {
    /// Checks each definition and each field's formula by itself. That must come before the expressions that use them.
    pub(super) fn definitions(&mut self) {
        let sound = self.faults.len();
        for (name, definition) in &self.scenario.definitions {
            let (path, text) = (&format!("definitions.{}", excerpt(name)), &definition.text());
            let mut resolved = Scope::of_definition(self.scenario, path).read(text);
            let is_sound = resolved.mistakes.is_empty();
            resolved.mistakes.retain(|mistake| !mistake.is_in_definition);
            if is_sound || !resolved.mistakes.is_empty() {
                let before = self.before.map(|before| Scope::of_definition(before, path));
                self.expression(Site { path, text, user: msg::the_definition(excerpt(name)), before }, resolved);
            }
        }
        self.has_faulty_definitions = self.faults.len() > sound;
        self.field_expressions(true);
        self.has_faulty_definitions = self.faults.len() > sound;
    }

    /// Checks every expression of the species `owner`.
    pub(super) fn expressions(&mut self, path: &str, owner: &str, species: &Species) {
        let mut totals = BTreeSet::new();
        for ((key, text), mut resolved) in self.scenario.read_all(species) {
            let part = match key.split('.').collect::<Vec<_>>()[..] {
                ["rules", name, ..] => msg::the_rule(excerpt(name)),
                ["behaviors", name, _] => msg::the_behavior(excerpt(name)),
                ["variables", name, _] => msg::the_variable(excerpt(name)),
                ["metrics", name] => msg::the_metric(excerpt(name)),
                _ => msg::the_key(excerpt(&key)),
            };
            let before = self.before.and_then(|before| Some(Scope::of(before, before.species.get(owner)?, &key)));
            let user = msg::part_of_species(&part, excerpt(owner));
            totals.append(&mut resolved.totals);
            self.expression(Site { path: &format!("{path}.{key}"), text: &text, user, before }, resolved);
        }
        if totals.len() > limits::TOTALS_OF_SPECIES {
            self.fault(path, msg::too_many_totals_in_species(totals.len(), limits::TOTALS_OF_SPECIES));
        }
    }

    pub(super) fn formulas(&mut self) {
        for (path, formula) in &self.scenario.formulas {
            let (text, user) = (&formula.text(), msg::the_formula(excerpt(path)));
            let site = Site { path: &place_of(path), text, user, before: self.before.map(Scope::of_formulas) };
            self.expression(site, Scope::of_formulas(self.scenario).read(text));
        }
    }

    pub(super) fn expression(&mut self, site: Site, Resolved { tree, mistakes, .. }: Resolved) {
        let Site { path, text, user, before } = site;
        if mistakes.is_empty() {
            if let Some(part) = tree.undefined_part(&|_| None) {
                let message = msg::always_undefined(excerpt(text), excerpt(&text[part.span.clone()]));
                self.faults.push(Fault::new(path, message).within(part.span.clone()));
            }
            return;
        }
        let earlier = before.map(|before| before.read(text).mistakes);
        for Mistake { message, span, is_in_definition, missing } in mistakes {
            if is_in_definition && self.has_faulty_definitions {
                continue;
            }
            let is_new = earlier.as_ref().is_some_and(|earlier| earlier.iter().all(|it| it.span != span));
            let message = missing
                .filter(|_| is_new)
                .and_then(|missing| self.removed(&missing, &user))
                .unwrap_or_else(|| msg::in_expression(excerpt(text), &message));
            self.faults.push(Fault::new(path, message).within(span));
        }
    }

    /// If the change removed what is `missing`, the message that `user` needs it.
    fn removed(&self, missing: &Missing, user: &Message) -> Option<Message> {
        let before = self.before?;
        let name = match missing {
            Missing::Subject(name) => return self.removed_subject(name, user),
            Missing::Key(key, sensor) => return Some(in_use(msg::quoted(key), &msg::which_reads(user, sensor))),
            Missing::Name(name) | Missing::Function(name) => name,
        };
        let removed = match name {
            _ if before.species.values().any(|species| species.traits.contains_key(name)) => msg::the_trait(name),
            _ if before.species.values().any(|species| species.variables.contains_key(name)) => msg::the_variable(name),
            _ if before.parameters.contains_key(name) => msg::the_parameter(name),
            _ if before.fields.contains_key(name) => msg::the_field(name),
            _ if before.definitions.contains_key(name) => msg::the_definition(name),
            _ => before.state(name).map(|_| msg::the_state(name))?,
        };
        Some(in_use(removed, user))
    }
}
