//! The checks of the `play` table.

use std::collections::BTreeSet;

use super::Checker;
use super::expressions::Site;
use crate::input::{Fault, excerpt, suggest};
use crate::language::{Node, NodeKind, Scope, Symbol};
use crate::message::Message;
use crate::metrics::MetricColumns;
use crate::{limits, messages as msg};

impl Checker<'_> {
    pub(crate) fn play(&mut self) {
        let scenario = self.scenario;
        let Some(play) = &scenario.play else { return };
        self.species_list("play.species", &play.species, &msg::quoted("play"));
        let played = play.species.iter().filter_map(|name| scenario.species.get(name));
        let traits = Vec::from_iter(played.flat_map(|species| species.traits.keys()));
        for (index, name) in play.traits.iter().enumerate().filter(|(_, name)| !traits.contains(name)) {
            let message = msg::unknown_played_trait(excerpt(name), suggest(name, &traits));
            self.fault(format!("play.traits.{index}"), message);
        }
        self.no_repeats("play.traits", &play.traits);

        for name in play.observe.keys() {
            self.value_name(format!("play.observe.{}", excerpt(name)), name);
        }
        for name in &play.species {
            self.expressions_of_players(name);
        }

        let (path, text) = ("play.score", &play.score.text());
        let score = Scope::of_score(scenario).read(text);
        self.metrics_in_score(text, &score.tree);
        let before = self.before.map(Scope::of_score);
        self.expression(Site { path, text, user: msg::the_key(path), before }, score);
    }

    /// Checks the `reward` and each `observe` for a boid of the species `name`. A fault is named for one species only.
    fn expressions_of_players(&mut self, name: &str) {
        let Some(species) = self.scenario.species.get(name) else { return };
        let mut totals = BTreeSet::new();
        for ((path, text), mut resolved) in self.scenario.read_for_players(species) {
            totals.append(&mut resolved.totals);
            if self.faults.iter().all(|fault| fault.path != path) {
                let before = self.before.and_then(|before| Some(Scope::of(before, before.species.get(name)?, &path)));
                self.expression(
                    Site { path: &path, text: &text, user: msg::the_key(excerpt(&path)), before },
                    resolved,
                );
            }
        }
        if totals.len() > limits::TOTALS_OF_SPECIES {
            self.fault("play.observe", msg::too_many_totals_in_species(totals.len(), limits::TOTALS_OF_SPECIES));
        }
    }

    /// Checks the metrics that a part of the score's `text` names.
    fn metrics_in_score(&mut self, text: &str, part: &Node<Symbol>) {
        if !matches!(part.kind, NodeKind::Leaf(_) | NodeKind::Definition(..)) {
            return part.parts().into_iter().for_each(|part| self.metrics_in_score(text, part));
        }
        if let Some(message) = part.leaves().find_map(|leaf| self.unknown_metric(leaf)) {
            let message = msg::in_expression(excerpt(text), &message);
            self.faults.push(Fault::new("play.score", message).within(part.span.clone()));
        }
    }

    fn unknown_metric(&self, symbol: &Symbol) -> Option<Message> {
        let Symbol::Metric { species: name, metric } = symbol else { return None };
        let scenario = self.scenario;
        let Some(species) = scenario.species.get(name) else {
            return Some(msg::unknown_species(excerpt(name), suggest(name, scenario.species.keys())));
        };
        let known = self.columns.get_or_init(|| MetricColumns::of(scenario)).of_species(scenario, species);
        (!known.contains(&metric.as_str())).then(|| msg::unknown_metric(excerpt(metric), name, suggest(metric, known)))
    }
}
