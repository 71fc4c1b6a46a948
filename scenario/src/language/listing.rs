//! The expressions that a scenario has, and what follows from the names that they read.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Neighbor, Node, NodeKind, Resolved, Scope, Sensor, Subject, Symbol};
use crate::{BODY_TRAITS, Behavior, Expression, GOAL, Play, Scenario, Species, limits};

/// An expression of a species: its path from the species on, and its text.
pub type Written<'a> = (String, Cow<'a, str>);

impl Species {
    /// Each of its expressions.
    pub fn expressions(&self) -> Vec<Written<'_>> {
        let mut all = Vec::new();
        for rule in self.rules.iter().flatten() {
            all.extend(rule.when.as_ref().map(|when| (format!("rules.{}.when", rule.name), when.into())));
            all.extend(rule.set.iter().map(|(name, value)| (format!("rules.{}.set.{name}", rule.name), value.text())));
            all.extend(rule.add.iter().map(|(name, value)| (format!("rules.{}.add.{name}", rule.name), value.text())));
        }
        for (name, behavior) in &self.behaviors {
            if let Behavior::Force { formula, .. } = behavior {
                all.push((format!("behaviors.{name}.formula"), formula.into()));
            }
            all.extend(behavior.scale().map(|scale| (format!("behaviors.{name}.scale"), scale.text())));
        }
        for (name, variable) in &self.variables {
            all.extend(variable.start.expression().map(|start| (format!("variables.{name}.start"), start.text())));
            all.extend(variable.next.as_ref().map(|next| (format!("variables.{name}.next"), next.text())));
        }
        all.extend(self.expressions_of_life().into_iter().map(|(key, expression)| (key.into(), expression.text())));
        all.extend(self.metrics.iter().map(|(name, metric)| (format!("metrics.{name}"), metric.text())));
        all
    }

    /// Those of its feeding, catching, death and breeding, in the order of a tick.
    pub fn expressions_of_life(&self) -> Vec<(&'static str, &Expression)> {
        let all = [
            ("feeding.cost", self.feeding.as_ref().and_then(|it| it.cost.as_ref())),
            ("catching.success", self.catching.as_ref().and_then(|it| it.success.as_ref())),
            ("death.when", self.death.as_ref().and_then(|it| it.when.as_ref())),
            ("death.chance", self.death.as_ref().map(|it| &it.chance)),
            ("breeding.when", self.breeding.as_ref().and_then(|it| it.when.as_ref())),
            ("breeding.chance", self.breeding.as_ref().map(|it| &it.chance)),
        ];
        all.into_iter().filter_map(|(key, expression)| Some((key, expression?))).collect()
    }
}

impl Scenario {
    /// Reads each expression of a species. Together they write out no more of the definitions than a species may.
    pub fn read_all<'a>(&'a self, species: &'a Species) -> impl Iterator<Item = (Written<'a>, Resolved)> {
        self.read_those(species, species.expressions())
    }

    /// The same for the game's `reward` and each `observe`, as they are for a player's boid of this species.
    pub fn read_for_players<'a>(&'a self, species: &'a Species) -> impl Iterator<Item = (Written<'a>, Resolved)> {
        let expressions = self.play.iter().flat_map(Play::expressions_of_boids);
        self.read_those(species, expressions.map(|(path, expression)| (path, expression.text())))
    }

    /// Whether players write rules for the species `name`.
    pub fn takes_rules(&self, name: &str) -> bool {
        self.play.as_ref().is_some_and(|play| play.rules && play.species.iter().any(|played| played == name))
    }

    /// The same, less those that cannot come to have `word` in them.
    fn read_with<'a>(&'a self, species: &'a Species, word: &'a str) -> impl Iterator<Item = (Written<'a>, Resolved)> {
        let is_defined = self.definitions.values().any(|definition| definition.text().contains(word));
        self.read_those(species, species.expressions().into_iter().filter(move |it| is_defined || it.1.contains(word)))
    }

    fn read_those<'a>(
        &'a self,
        species: &'a Species,
        expressions: impl IntoIterator<Item = Written<'a>>,
    ) -> impl Iterator<Item = (Written<'a>, Resolved)> {
        let mut room = limits::EXPANDED_PARTS_OF_SPECIES;
        expressions.into_iter().map(move |(key, text)| {
            let resolved = Scope::of(self, species, &key).read_within(&text, room.min(limits::EXPANDED_PARTS));
            room -= resolved.expanded;
            ((key, text), resolved)
        })
    }

    /// Its `play.score`, if it has a `play` table.
    pub fn score(&self) -> Option<Resolved> {
        Some(Scope::of_score(self).read(&self.play.as_ref()?.score.text()))
    }

    /// For each species, whether its boids have an age: it has a life or traits, or something reads it or a player may.
    pub fn ages(&self) -> Vec<bool> {
        let lives = |it: &Species| it.death.is_some() || it.breeding.is_some() || !it.traits.is_empty();
        let is_open = self.play.as_ref().is_some_and(|play| play.rules);
        let mut ages = Vec::from_iter(self.species.values().map(|species| is_open || lives(species)));
        for (own, (name, species)) in self.species.iter().enumerate() {
            let played = self.play.iter().filter(|play| play.species.contains(name));
            let of_players = played.flat_map(|_| self.read_for_players(species));
            for (_, Resolved { tree, .. }) in self.read_with(species, "age").chain(of_players) {
                for node in tree.nodes() {
                    let whose = match &node.kind {
                        NodeKind::Leaf(Symbol::Own(Sensor::Age)) => vec![own],
                        NodeKind::Leaf(Symbol::Target(Sensor::Age)) => self.prey_of(species),
                        NodeKind::Total(total) if node.leaves().any(|leaf| *leaf == Symbol::Other(Neighbor::Age)) => {
                            total.neighbors().map_or(Vec::new(), |(species, _)| species.into())
                        }
                        _ => Vec::new(),
                    };
                    whose.into_iter().for_each(|at| ages[at] = true);
                }
            }
        }
        ages
    }

    /// Whether a species' own behaviors or expressions name `goal`. Its metrics do not count.
    pub fn names_goal(&self, species: &Species) -> bool {
        let is_goal = |name: &str| name == GOAL && self.subject(name) == Some(Subject::Goal);
        let senses_goal = |leaf: &Symbol| matches!(leaf, Symbol::Own(sensor) | Symbol::Target(sensor) if sensor.subject() == Some(&Subject::Goal));
        let mut expressions = self.read_with(species, GOAL).filter(|((key, _), _)| !key.starts_with("metrics."));
        species.behaviors.values().filter_map(Behavior::target).any(is_goal)
            || expressions.any(|(_, resolved)| resolved.tree.leaves().any(senses_goal))
    }

    /// The indexes of a species' variables in the order in which they start: each after those that its `start` reads,
    /// and otherwise those of its body first. One whose `start` goes in a circle is left out.
    pub fn start_order(&self, species: &Species) -> Vec<usize> {
        let mut waiting = Vec::from_iter(species.variables.iter().enumerate().map(|(at, (name, variable))| {
            let key = format!("variables.{name}.start");
            let start =
                variable.start.expression().map(|start| Scope::of(self, species, &key).read(&start.text()).tree);
            (at, name, start)
        }));
        waiting.sort_by_key(|(_, name, _)| BODY_TRAITS.iter().all(|(key, _)| key != name));
        in_start_order(
            waiting,
            |node, _, name| matches!(node.leaf(), Some(Symbol::Own(Sensor::Property(it))) if it == name),
        )
    }

    /// The `expression` at `key` of the field `name`, resolved.
    pub fn read_of_field(&self, name: &str, key: &str, expression: &Expression) -> Resolved {
        Scope::of_field(self, &format!("fields.{name}.{key}")).read(&expression.text())
    }

    /// Like [`Scenario::start_order`], for the fields.
    pub fn field_start_order(&self) -> Vec<usize> {
        let waiting = self.fields.iter().enumerate().map(|(at, (name, field))| {
            (at, name, field.start.as_ref().map(|start| self.read_of_field(name, "start", start).tree))
        });
        in_start_order(waiting.collect(), |node, at, _| matches!(&node.kind, NodeKind::Field(it) if it.field == at))
    }

    /// Whether a definition reads `other`, itself or through other definitions.
    pub(super) fn definition_reads_other(&self, name: &str) -> bool {
        self.names_reached_from([Cow::from(name)]).iter().any(|name| name.starts_with("other."))
    }

    /// Every name that these expressions have in them, with those in the definitions that they lead to.
    pub(crate) fn names_reached_from<'a>(&'a self, texts: impl IntoIterator<Item = Cow<'a, str>>) -> BTreeSet<String> {
        let (mut names, mut open) = (BTreeSet::new(), Vec::from_iter(texts));
        while let Some(text) = open.pop() {
            for leaf in self.parse(&text).iter().flat_map(Node::leaves) {
                let first =
                    if leaf.of_target { "target" } else { leaf.name.text.split('.').next().unwrap_or_default() };
                if names.insert(first.to_owned()) {
                    open.extend(self.definitions.get(first).map(Expression::text));
                }
                names.insert(leaf.name.text.clone());
                if let Some(super::Operand::Name(radius)) = &leaf.radius {
                    names.insert(radius.text.clone());
                }
            }
        }
        names
    }

    /// The energy that a boid of a species loses in a tick at full speed, with these traits and else middling ones.
    pub fn cost(&self, species: &Species, traits: &std::collections::BTreeMap<String, f64>) -> f64 {
        let Some(feeding) = &species.feeding else { return 0.0 };
        let own = |name: &str| {
            traits.get(name).copied().or(species.traits.get(name).map(|it| it.start.ends().iter().sum::<f64>() / 2.0))
        };
        let value = |leaf: &Symbol| match leaf {
            Symbol::Own(Sensor::Property(name)) => own(name).unwrap_or(0.0),
            Symbol::Own(Sensor::Speed | Sensor::Velocity) => own("max_speed").unwrap_or(species.max_speed),
            Symbol::Own(Sensor::Sight) => own("sight").unwrap_or(species.sight),
            other => other.constant().unwrap_or(0.0),
        };
        let cost = feeding.cost.iter().map(|cost| Scope::of(self, species, "feeding.cost").read(&cost.text()));
        let cost = cost.map(|cost| cost.tree.value(&value)).find(|cost| !cost.is_nan()).unwrap_or(0.0);
        feeding.decay + cost.clamp(-limits::MAGNITUDE, limits::MAGNITUDE)
    }
}

/// Each of `waiting` is an index, a name and a `start`. `reads` tells whether a node reads what has an index and a name.
fn in_start_order(
    mut waiting: Vec<(usize, &String, Option<Node<Symbol>>)>,
    reads: impl Fn(&Node<Symbol>, usize, &String) -> bool,
) -> Vec<usize> {
    let mut order = Vec::new();
    while let Some(next) = waiting.iter().position(|(.., start)| {
        !start.iter().flat_map(Node::nodes).any(|node| waiting.iter().any(|(at, name, _)| reads(node, *at, name)))
    }) {
        order.push(waiting.remove(next).0);
    }
    order
}
