//! Whether each of a species' rules can ever be the first to hold.
//!
//! A sensor matters only by which side of each number it is on, and so does a parameter that a slider moves. Trying a
//! value from each stretch between the numbers therefore decides it. Any other test may come out either way.

use std::collections::BTreeMap;

use crate::edit::path::Sliders;
use crate::language::{Comparison, Node, NodeKind, Sensor, Symbol};
use crate::message::Message;
use crate::{Scenario, messages as msg};

/// Tests evaluated for one species. Past this, its rules get the benefit of the doubt.
const EFFORT: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reachability {
    Never,
    Shadowed,
    Fires,
}

impl Reachability {
    pub fn warning(self) -> Option<Message> {
        match self {
            Self::Fires => None,
            Self::Never => Some(msg::rule_never_holds()),
            Self::Shadowed => Some(msg::rule_shadowed()),
        }
    }
}

/// The values to try for each of some parameters or sensors.
type Choices = BTreeMap<String, Vec<f64>>;
/// One value for each of them.
type Case<'a> = BTreeMap<&'a str, f64>;

type Condition = Node<Symbol>;

/// One of the things that a condition's `not`, `and` and `or` join.
struct Test<'a> {
    /// The same for tests that read the same.
    reading: String,
    /// For a sensor that is held against a number or a parameter.
    comparison: Option<(&'a Sensor, Comparison, &'a Condition)>,
}

impl<'a> Test<'a> {
    fn of(node: &'a Condition) -> Self {
        let against = |sensor: &'a Condition, comparison, bound: &'a Condition| match (sensor.leaf()?, &bound.kind) {
            // A count's radius may be on a slider too.
            (Symbol::Own(Sensor::Within(..)), _) => None,
            (
                Symbol::Own(sensor),
                NodeKind::Number(_) | NodeKind::Leaf(Symbol::Parameter(..) | Symbol::Constant(_)),
            ) => Some((sensor, comparison, bound)),
            _ => None,
        };
        let comparison = match &node.kind {
            NodeKind::Compare(than, sides) => {
                against(&sides[0], *than, &sides[1]).or(against(&sides[1], than.mirrored(), &sides[0]))
            }
            _ => None,
        };
        let reading = match (comparison, node.leaf()) {
            (Some((sensor, ..)), _) => format!("{sensor:?}"),
            (None, Some(leaf)) => format!("{leaf:?}"),
            (None, None) => format!("{node:p}"),
        };
        Self { reading, comparison }
    }
}

/// The reach of each rule of the species `name`, wherever the sliders stand. A rule with no condition always holds.
pub fn reach(
    scenario: &Scenario,
    sliders: &Sliders,
    name: &str,
    conditions: &[Option<Condition>],
) -> Vec<Reachability> {
    let species = &scenario.species[name];
    let tests: Vec<Test> = conditions.iter().flatten().flat_map(Node::tests).map(|(test, _)| Test::of(test)).collect();
    let [_, max_speed] = sliders.span(&format!("species.{name}.max_speed"), species.max_speed);
    // Placed boids may start faster than the limit.
    let is_limit = species.boids.is_empty() && !species.has_property("max_speed");
    let top_speed = if is_limit { max_speed } else { f64::MAX };

    let mut reach = vec![Reachability::Never; conditions.len()];
    let mut effort = 0_usize;
    for parameters in cases(&parameter_choices(sliders, &tests, max_speed)) {
        let sensors = sensor_choices(&tests, &parameters, top_speed);
        effort = effort.saturating_add(count(&sensors).saturating_mul(tests.len()));
        if effort > EFFORT {
            let last = conditions.iter().position(Option::is_none).unwrap_or(conditions.len());
            return (0..conditions.len())
                .map(|at| if at > last { Reachability::Shadowed } else { Reachability::Fires })
                .collect();
        }
        for readings in cases(&sensors) {
            let mut outcome = Reachability::Fires;
            for (reach, condition) in reach.iter_mut().zip(conditions) {
                if condition.as_ref().is_none_or(|condition| holds(condition, &parameters, &readings)) {
                    *reach = outcome.max(*reach);
                    outcome = Reachability::Shadowed;
                }
            }
        }
        if reach.iter().all(|reach| *reach == Reachability::Fires) {
            break;
        }
    }
    reach
}

/// For each parameter that the tests use, its present value and those that its sliders can give it.
fn parameter_choices(sliders: &Sliders, tests: &[Test], max_speed: f64) -> Choices {
    let mut numbers = vec![0.0, max_speed];
    let mut spans = BTreeMap::new();
    for (_, _, bound) in tests.iter().flat_map(|test| test.comparison) {
        if let Some(Symbol::Parameter(name, now)) = bound.leaf() {
            let span = sliders.span(&format!("parameters.{name}"), *now);
            numbers.extend(span);
            spans.insert(name.clone(), span);
        } else {
            numbers.push(bound.value(&|_| 0.0));
        }
    }
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    // Two values in each stretch let two parameters stand there in either order.
    let between = numbers.windows(2).flat_map(|pair| [0.3, 0.7].map(|share| pair[0] + (pair[1] - pair[0]) * share));
    let tried: Vec<f64> = numbers.iter().copied().chain(between).collect();
    let within = |[low, high]: [f64; 2]| tried.iter().copied().filter(|value| (low..=high).contains(value)).collect();
    spans.into_iter().map(|(name, span)| (name, within(span))).collect()
}

fn sensor_choices(tests: &[Test], parameters: &Case, top_speed: f64) -> Choices {
    let mut choices = Choices::new();
    for test in tests {
        let tried = choices.entry(test.reading.clone()).or_default();
        let values = match bound(test, parameters) {
            None => vec![0.0, 1.0],
            Some((_, bound)) => vec![bound.next_down(), bound, bound.next_up(), 0.0],
        };
        let possible = match test.comparison {
            Some((Sensor::Energy | Sensor::Property(_), ..)) => f64::MIN..=f64::MAX,
            Some((Sensor::Speed, ..)) => 0.0..=top_speed,
            _ => 0.0..=f64::MAX,
        };
        tried.extend(values.into_iter().filter(|value| possible.contains(value)));
    }
    for tried in choices.values_mut() {
        tried.sort_by(f64::total_cmp);
        tried.dedup();
    }
    choices
}

fn count(choices: &Choices) -> usize {
    choices.values().fold(1, |product, tried| product.saturating_mul(tried.len()))
}

/// Every combination of the choices.
fn cases(choices: &Choices) -> impl Iterator<Item = Case<'_>> {
    (0..count(choices)).map(move |mut number| {
        let mut case = Case::new();
        for (name, tried) in choices {
            case.insert(name, tried[number % tried.len()]);
            number /= tried.len();
        }
        case
    })
}

fn bound(test: &Test, parameters: &Case) -> Option<(Comparison, f64)> {
    let value = |leaf: &Symbol| if let Symbol::Parameter(name, _) = leaf { parameters[name.as_str()] } else { 0.0 };
    test.comparison.map(|(_, comparison, bound)| (comparison, bound.value(&value)))
}

fn holds(condition: &Condition, parameters: &Case, readings: &Case) -> bool {
    match &condition.kind {
        NodeKind::Not(inner) => !holds(inner, parameters, readings),
        NodeKind::All(parts) => parts.iter().all(|part| holds(part, parameters, readings)),
        NodeKind::Any(parts) => parts.iter().any(|part| holds(part, parameters, readings)),
        _ => {
            let test = Test::of(condition);
            let value = readings[test.reading.as_str()];
            bound(&test, parameters).map_or(value > 0.0, |(comparison, bound)| comparison.holds(value, bound))
        }
    }
}
