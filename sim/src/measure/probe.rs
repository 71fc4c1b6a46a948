//! What each part of a species' expressions comes to for one boid. A part is compiled by itself and run by the tick's own
//! code, which gives it the bits that it has in the tick.

use std::collections::BTreeSet;

use fearless_simd::prelude::*;
use flockd_protocol::explanation::{
    DefinitionValue, FieldValue, LISTED_NEIGHBORS, LISTED_READINGS, Reading, TotalValue,
};
use flockd_scenario::language::{Comparison, Node, NodeKind, Radius, Reduction, Scope, Sensor, Symbol, Total};
use flockd_scenario::{Scenario, Species};

use crate::model::compile::Compiler;
use crate::steer::{Block, Evaluator, SensorCache};

/// Works out expressions for the first boid of a block.
pub struct Probe<'a, S: Simd> {
    pub block: &'a Block<'a, S>,
    pub compiler: Compiler<'a>,
    pub scenario: &'a Scenario,
    pub species: &'a Species,
}

impl<S: Simd> Probe<'_, S> {
    /// The one or two numbers of a part, and the squared distance and id of each neighbor that its totals count.
    fn run(&self, part: &Node<Symbol>) -> (Vec<f32>, Vec<(f32, u32)>) {
        let (block, mut program) = (self.block, self.compiler.program());
        let roots = Vec::from_iter(program.value(part).parts().iter().map(|&id| program.root(id)));
        let program = program.finish();
        let (mut evaluator, cache) = (Evaluator::new(&program), &mut SensorCache::new(block));
        let mut values = Vec::new();
        let counted = evaluator.counting(block.simd, |evaluator| {
            values.extend(roots.iter().map(|root| evaluator.number(block, cache, root, block.live)[0]));
        });
        (values, counted)
    }

    fn number(&self, part: &Node<Symbol>) -> f32 {
        self.run(part).0[0]
    }

    /// Each definition that has one value for this boid.
    pub fn definitions(&self) -> Vec<DefinitionValue> {
        let values = self.scenario.definitions.iter().filter_map(|(name, definition)| {
            let resolved = Scope::of_question(self.scenario, self.species).read(name);
            let value = resolved.mistakes.is_empty().then(|| finite(self.run(&resolved.tree).0))?;
            Some(DefinitionValue { name: name.clone(), expression: definition.text().into(), value })
        });
        values.collect()
    }

    /// Visits each part of the steering step's expressions that has one value for this boid, with the key and the text in
    /// which it is written.
    fn visit_steering(&self, mut visit: impl FnMut(&Node<Symbol>, &str, &str)) {
        let is_steering = |key: &str| ["rules.", "behaviors.", "variables."].iter().any(|start| key.starts_with(start));
        for ((key, text), resolved) in self.scenario.read_all(self.species).filter(|((key, _), _)| is_steering(key)) {
            let mut open = vec![(&resolved.tree, key, text)];
            while let Some((node, key, text)) = open.pop() {
                visit(node, &key, &text);
                match &node.kind {
                    NodeKind::Total(_) => {}
                    NodeKind::Field(reading) => open.extend(reading.offset.as_ref().map(|offset| (offset, key, text))),
                    NodeKind::Definition(name, inner) => {
                        open.push((inner, format!("definitions.{name}"), self.scenario.definitions[name].text()));
                    }
                    _ => open.extend(node.parts().into_iter().rev().map(|part| (part, key.clone(), text.clone()))),
                }
            }
        }
    }

    /// Each total in the expressions of the steering step, once for each place at which one is written.
    pub fn totals(&self) -> Vec<TotalValue> {
        let (mut totals, mut places) = (Vec::new(), BTreeSet::new());
        self.visit_steering(|node, key, text| {
            if let NodeKind::Total(total) = &node.kind
                && places.insert((key.to_owned(), node.span.start))
            {
                let expression = text[node.span.clone()].into();
                totals.push(TotalValue { key: key.into(), expression, ..self.total(node, total) });
            }
        });
        totals
    }

    /// Each reading of a field in those expressions, outside the totals. One that is written twice comes once.
    pub fn fields(&self) -> Vec<FieldValue> {
        let (mut all, mut seen) = (Vec::new(), BTreeSet::new());
        self.visit_steering(|node, key, text| {
            let NodeKind::Field(reading) = &node.kind else { return };
            let expression = &text[node.span.clone()];
            // Each place at which a draw is written draws for itself.
            let draws = node.leaves().find_map(|leaf| if let Symbol::Draw(draw) = leaf { Some(*draw) } else { None });
            if all.len() < LISTED_READINGS && seen.insert((expression.to_owned(), draws)) {
                let offset = reading.offset.as_ref().map_or(vec![Some(0.0); 2], |offset| finite(self.run(offset).0));
                all.push(FieldValue {
                    field: self.block.scene.model.fields[reading.field].name.clone(),
                    expression: expression.into(),
                    definition: key
                        .strip_prefix("definitions.")
                        .filter(|_| text.trim() == expression)
                        .map(String::from),
                    offset: offset[0].zip(offset[offset.len() - 1]).map(Into::into),
                    value: finite(self.run(node).0),
                });
            }
        });
        all
    }

    fn total(&self, node: &Node<Symbol>, total: &Total<Symbol>) -> TotalValue {
        let (value, mut counted) = self.run(node);
        if total.reduction == Reduction::Nearest {
            let order = |id: u32| self.block.scene.ties.map_or(id, |draws| draws.bits(id));
            counted.sort_by_key(|&(square, id)| (square.to_bits(), order(id)));
            counted.truncate(1);
        }
        let neighbors = BTreeSet::from_iter(counted.into_iter().map(|(_, id)| id));
        TotalValue {
            value: finite(value),
            radius: match total.neighbors() {
                Some((_, Radius::Fixed(radius))) => radius.max(0.0) as f32,
                _ => self.block.sight[0],
            },
            neighbor_count: neighbors.len() as u32,
            neighbors: neighbors.into_iter().take(LISTED_NEIGHBORS).collect(),
            ..TotalValue::default()
        }
    }

    /// Each test of the condition that is written `text` at `key`.
    pub fn readings(&self, key: &str, text: &str) -> Vec<Reading> {
        let condition = self.compiler.read(key, text);
        condition.tests().into_iter().map(|(test, negated)| Reading { negated, ..self.reading(test, text) }).collect()
    }

    fn reading(&self, test: &Node<Symbol>, text: &str) -> Reading {
        let holds = self.number(test).abs() > 0.0;
        let name = |part: &Node<Symbol>| as_in_the_manual(part, &text[part.span.clone()]);
        let number = |value: f32| value.to_string().parse::<f64>().ok().into();
        let mut reading = Reading { holds, ..Reading::default() };
        let (sensor, value, text) = match &test.kind {
            NodeKind::Compare(comparison, sides) => {
                let (comparison, [sensor, bound]) = match &**sides {
                    [left, right] if is_constant(left) && !is_constant(right) => (comparison.mirrored(), [right, left]),
                    [left, right] => (*comparison, [left, right]),
                };
                let [value, limit] = [sensor, bound].map(|side| self.number(side));
                let [state, bound_state] = [value, limit].map(|number| self.state_of(sensor, number));
                (reading.state, reading.bound_state) = (state.clone(), bound_state.clone());
                reading.comparison = Some(comparison.sign().into());
                reading.bound = limit.to_string().parse().ok().filter(|limit: &f64| limit.is_finite());
                let bound = match bound_state {
                    Some(state) => state,
                    None if is_constant(bound) => limit.to_string(),
                    None => format!("{} = {}", name(bound), rounded(limit, value)),
                };
                let shown = state.unwrap_or_else(|| rounded(value, limit));
                (name(sensor), number(value), format!(" = {shown}, {} {bound}", relation(comparison, holds)))
            }
            NodeKind::Leaf(Symbol::Own(
                Sensor::Sees(_) | Sensor::CollisionAhead | Sensor::ObstacleAhead | Sensor::Resting | Sensor::OnGrass,
            )) => (name(test), holds.into(), if holds { ": yes" } else { ": no" }.into()),
            _ => {
                let value = self.number(test);
                (name(test), number(value), format!(" = {}", rounded(value, 0.0)))
            }
        };
        Reading { text: format!("{sensor}{text}"), sensor, value, ..reading }
    }

    /// The name of a number, if `part` is a variable with states and the number is one of them.
    fn state_of(&self, part: &Node<Symbol>, number: f32) -> Option<String> {
        let Symbol::Own(Sensor::Property(name)) = part.leaf()? else { return None };
        let states = &self.species.variables.get(name)?.states;
        states.get(number as usize).filter(|_| number >= 0.0 && number.fract() == 0.0).cloned()
    }
}

fn finite(numbers: Vec<f32>) -> Vec<Option<f32>> {
    numbers.into_iter().map(|number| number.is_finite().then_some(number + 0.0)).collect()
}

/// Whether it is a number, a parameter or a state.
fn is_constant(part: &Node<Symbol>) -> bool {
    matches!(part.kind, NodeKind::Number(_)) || part.leaf().is_some_and(|leaf| leaf.constant().is_some())
}

fn relation(comparison: Comparison, holds: bool) -> String {
    let negated = |relation: &str| format!("{}{relation}", if holds { "" } else { "not " });
    match (comparison, holds) {
        (Comparison::NotEqual, true) | (Comparison::Equal, false) => "not equal to".into(),
        (Comparison::Equal, true) => "equal to".into(),
        (Comparison::NotEqual, false) => "not different from".into(),
        (Comparison::Less, _) => negated("under"),
        (Comparison::LessOrEqual, _) => negated("at most"),
        (Comparison::Greater, _) => negated("over"),
        (Comparison::GreaterOrEqual, _) => negated("at least"),
    }
}

/// A lone sensor in one spelling, however it was `written`.
fn as_in_the_manual(part: &Node<Symbol>, written: &str) -> String {
    match part.leaf() {
        Some(Symbol::Own(Sensor::Neighbors)) => "neighbors".into(),
        Some(Symbol::Own(Sensor::Distance(_) | Sensor::Sees(_))) => written.split_whitespace().collect(),
        _ => written.into(),
    }
}

/// A value with few digits, but enough to show which side of `bound` it is on.
fn rounded(value: f32, bound: f32) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "undefined" } else { "infinite (there is none)" }.into();
    }
    let fewest = if value.abs() < 10.0 { 2 } else { 0 };
    let mut tries = (fewest..8).filter_map(|digits| format!("{value:.digits$}").parse::<f32>().ok());
    (tries.find(|shown| shown.partial_cmp(&bound) == value.partial_cmp(&bound)).unwrap_or(value) + 0.0).to_string()
}
