//! What is legal in a scenario but surely a mistake.

use std::collections::BTreeSet;

use super::reachability::reach;
use crate::columns::Column;
use crate::edit::formulas::{Formulas, place_of};
use crate::edit::path::Sliders;
use crate::input::{Fault, Faults, excerpt};
use crate::language::{PlayerTotal, Resolved, Scope, Symbol, is_reserved};
use crate::message::Message;
use crate::{Behavior, Expression, Field, Rule, Scenario, Species, messages as msg};

impl Scenario {
    /// Rules that can never fire, behaviors that no rule uses, and settings without effect. What one of the
    /// scenario's sliders can bring into play draws no warning.
    pub fn warnings(&self) -> Faults {
        let mut found = Vec::new();
        let sliders = Sliders::of(self).and(Formulas::of(self).ranges());
        for (name, species) in &self.species {
            let path = format!("species.{name}");
            let rules = species.rules();
            let condition = |rule: &Rule| {
                Some(Scope::of(self, species, &format!("rules.{}.when", rule.name)).read(rule.when.as_ref()?).tree)
            };
            let conditions = Vec::from_iter(rules.iter().map(condition));
            for (rule, reach) in rules.iter().zip(reach(self, &sliders, name, &conditions)) {
                found.extend(reach.warning().map(|why| Fault::new(format!("{path}.rules.{}.name", rule.name), why)));
            }
            let [_, sight] = sliders.span(&format!("{path}.sight"), species.sight);
            let sight = Column::of_property(species, "sight").map_or(sight, |column| column.range(species)[1]);
            let is_open = self.takes_rules(name);
            for (name, behavior) in &species.behaviors {
                let path = format!("{path}.behaviors.{name}");
                if !is_open && !rules.iter().any(|rule| rule.behaviors.contains(name)) {
                    found.push(Fault::key(&path, msg::behavior_unused()));
                }
                let idle = ineffective_setting(behavior, sight, |key, now| sliders.span(&format!("{path}.{key}"), now));
                found.extend(idle.map(|(key, why)| Fault::new(format!("{path}.{key}"), why)));
            }
            found.extend(
                self.ineffective_life_keys(species)
                    .into_iter()
                    .map(|(key, why)| Fault::new(format!("{path}.{key}"), why)),
            );
        }
        found.extend(self.undefined_at_present());
        let used = self.names_in_use();
        // Players' rules may use any name.
        let is_unused = |name: &&String| !used.contains(*name) && self.play.as_ref().is_none_or(|play| !play.rules);
        for name in self.parameters.keys().filter(is_unused) {
            found.push(Fault::key(format!("parameters.{name}"), msg::parameter_unused()));
        }
        for name in self.parameters.keys().filter(|name| is_reserved(name)) {
            found.push(Fault::key(format!("parameters.{name}"), msg::sensor_hides_parameter(name)));
        }
        for name in self.definitions.keys().filter(is_unused) {
            found.push(Fault::key(format!("definitions.{name}"), msg::definition_unused()));
        }
        let counts_points = |score: Resolved| score.tree.leaves().any(|it| *it == Symbol::Player(PlayerTotal::Points));
        match (self.play.as_ref().is_some_and(|play| play.reward.is_some()), self.score().is_some_and(counts_points)) {
            (true, false) => found.push(Fault::new("play.reward", msg::reward_not_in_score())),
            (false, true) => found.push(Fault::new("play.score", msg::points_need_reward())),
            _ => {}
        }
        if self.species.is_empty() {
            found.push(Fault::new("species", msg::world_empty()));
        }
        found.into()
    }

    /// The expressions with a part that the parameters' present values make undefined.
    fn undefined_at_present(&self) -> Vec<Fault> {
        let of_species = self.species.iter().flat_map(|(name, species)| {
            self.read_all(species).map(move |((key, text), resolved)| (format!("species.{name}.{key}"), text, resolved))
        });
        let formulas = self
            .formulas
            .iter()
            .map(|(path, formula)| (place_of(path), formula.text(), Scope::of_formulas(self).read(&formula.text())));
        let warnings = of_species.chain(formulas).filter_map(|(path, text, Resolved { tree, .. })| {
            let span = tree.undefined_part(&Symbol::constant)?.span.clone();
            Some(Fault::new(path, msg::undefined_at_present(excerpt(&text[span.clone()]))).within(span))
        });
        warnings.collect()
    }

    /// The names that any expression reads.
    fn names_in_use(&self) -> BTreeSet<String> {
        let of_species = self.species.values().flat_map(Species::expressions).map(|(_, text)| text);
        let of_game = self.play.iter().flat_map(|play| play.expressions_of_boids().map(|it| it.1).chain([&play.score]));
        let of_species = of_species.chain(of_game.map(Expression::text));
        let of_fields = self.fields.values().flat_map(Field::expressions).map(|(_, expression)| expression);
        self.names_reached_from(of_species.chain(self.formulas.values().chain(of_fields).map(Expression::text)))
    }

    /// The keys of a species' energy, traits and life that do not do what they say, and why.
    fn ineffective_life_keys(&self, species: &Species) -> Vec<(String, Message)> {
        let mut found = Vec::new();
        let mut warn = |applies: bool, key: &str, why: Message| found.extend(applies.then(|| (key.into(), why)));
        let has_no_energy = species.feeding.is_none();
        if let Some(mode @ ("hunger" | "energy")) = species.color.as_deref().filter(|it| !species.has_property(it)) {
            warn(has_no_energy, "color", msg::color_needs_energy(mode));
        }
        let color = species.color.as_deref().unwrap_or_default();
        warn(
            !species.colors.is_empty()
                && !species.has_property(color)
                && color != "rule"
                && !self.fields.contains_key(color),
            "colors",
            msg::colors_unused(),
        );
        for rule in species.rules.iter().flatten().filter(|rule| rule.color.is_some()) {
            warn(color != "rule", &format!("rules.{}.color", rule.name), msg::rule_color_unused());
        }
        let gains = species.catching.as_ref().is_some_and(|it| it.gain > 0.0);
        warn(gains && has_no_energy, "catching.gain", msg::gain_needs_energy());
        let grazes = species.feeding.as_ref().is_some_and(|it| it.graze > 0.0);
        warn(grazes && self.grass.is_none(), "feeding.graze", msg::graze_needs_grass());
        for (name, it) in &species.traits {
            let is_stuck = it.mutation > 0.0 && it.range.is_none() && it.span()[0] == it.span()[1];
            warn(is_stuck, &format!("traits.{name}.mutation"), msg::trait_cannot_mutate());
            let hides = self.parameters.contains_key(name);
            warn(hides, &format!("traits.{name}"), msg::trait_hides_parameter());
        }
        for (key, expression) in species.expressions_of_life() {
            let is_chance = key.ends_with("chance") || key.ends_with("success");
            let constant = Some(Scope::of(self, species, key).read(&expression.text()).tree)
                .filter(|it| it.leaves().next().is_none());
            let is_cut = constant.is_some_and(|it| !(0.0..=1.0).contains(&it.value(&|_| 0.0)));
            warn(is_chance && is_cut, key, msg::chance_out_of_range());
        }
        found
    }
}

/// A key of a flocking behavior that does nothing, and why. `span` tells how far sliders can move one of its keys.
fn ineffective_setting(
    behavior: &Behavior,
    sight: f64,
    span: impl Fn(&str, f64) -> [f64; 2],
) -> Option<(&'static str, Message)> {
    let flocking = behavior.flocking()?;
    let [inner_radius, _] = span("inner_radius", flocking.inner_radius);
    let [_, radius] = span("radius", flocking.radius.unwrap_or(sight));
    match behavior {
        Behavior::Alignment(_) if flocking.falloff.is_some() => Some(("falloff", msg::falloff_unused())),
        Behavior::Separation(_) if flocking.include_self => Some(("include_self", msg::include_self_unused())),
        _ if inner_radius > 0.0 && inner_radius >= radius => Some(("inner_radius", msg::inner_radius_too_large())),
        _ => None,
    }
}
