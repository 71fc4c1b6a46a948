//! Values of a scenario that follow from its parameters and the tick.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::Scenario;
use super::draft::{Draft, outline, touches_boids};
use super::path::{Place, find};
use super::scope::{Meaning, Scope};
use crate::expression::Node;
use crate::input::{Fault, excerpt};
use crate::limits;

/// A scenario's formulas, each after those that it needs.
#[derive(Default)]
pub struct Formulas(Vec<Formula>);

struct Formula {
    /// Its key in `formulas`.
    written: String,
    /// That in the usual spelling.
    path: String,
    expression: Node<Meaning>,
    range: RangeInclusive<f64>,
    whole: bool,
    /// What stands at the path now, if that is a number.
    now: Option<f64>,
}

impl Formulas {
    /// Those of a scenario that can be worked out.
    pub fn of(scenario: &Scenario) -> Self {
        Self::checked(scenario).0
    }

    /// Also gives what is wrong with the paths of the others, and with their order.
    pub(super) fn checked(scenario: &Scenario) -> (Self, Vec<Fault>) {
        let mut faults = Vec::new();
        let mut waiting: Vec<Formula> = Vec::new();
        if scenario.formulas.is_empty() {
            return (Self::default(), faults);
        }
        let mut value = outline(scenario, &Vec::from_iter(scenario.formulas.keys().map(String::as_str)));
        for (written, expression) in &scenario.formulas {
            let Ok(expression) = Scope::of_formulas(scenario).read(&expression.text()) else { continue };
            let refusal = match find(&mut value, written, false) {
                Err(fault) => fault.message,
                Ok(Place { schema, .. }) if !schema.allows("number") && !schema.allows("integer") => {
                    "this is not a number. Name a value that is.".into()
                }
                Ok(Place { path, .. }) if ["world.", "formulas.", "sliders."].iter().any(|it| path.starts_with(it)) => {
                    "the world's size, a slider and a formula cannot have a formula. Remove it.".into()
                }
                Ok(Place { path, .. }) if waiting.iter().any(|other| other.path == path) => {
                    format!("`{path}` has another formula. Keep one.")
                }
                Ok(Place { value, schema, path }) => {
                    let now = if value.is_null() { &schema.0["default"] } else { value }.as_f64();
                    let whole = schema.allows("integer");
                    waiting.push(Formula {
                        written: written.clone(),
                        path,
                        expression,
                        range: schema.range(),
                        whole,
                        now,
                    });
                    continue;
                }
            };
            faults.push(Fault::key(place_of(written), refusal));
        }
        share_the_room(scenario, &mut waiting);
        let mut ordered = Vec::new();
        while let Some(at) = waiting.iter().position(|it| !waiting.iter().any(|other| it.needs(other))) {
            ordered.push(waiting.remove(at));
        }
        faults.extend(circle(&waiting));
        (Self(ordered), faults)
    }

    /// Whether any of them reads the tick.
    pub fn are_timed(&self) -> bool {
        self.0.iter().flat_map(|it| it.expression.leaves()).any(|leaf| matches!(leaf, Meaning::Own(_)))
    }

    /// The key in `formulas` of the one for `path`, which is in its usual spelling.
    pub(super) fn key_for(&self, path: &str) -> Option<&str> {
        self.0.iter().find(|formula| formula.path == path).map(|formula| formula.written.as_str())
    }

    /// The keys of the formulas that `other` has too, but for a value that stands at another number there.
    pub(super) fn overridden_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let differs = |own: &&Formula| other.0.iter().any(|it| it.written == own.written && it.now != own.now);
        self.0.iter().filter(differs).map(|formula| formula.written.as_str())
    }

    /// The path of each, and the values that it may come to.
    pub(super) fn ranges(&self) -> impl Iterator<Item = (String, [f64; 2])> {
        self.0.iter().map(|it| (it.path.clone(), [*it.range.start(), *it.range.end()]))
    }

    /// The `scenario` that they are of, with their results after `tick` ticks. None if it has those already.
    pub fn applied(&self, scenario: &Scenario, tick: u64) -> Option<Scenario> {
        let mut changes: Vec<(&Formula, f64)> = Vec::new();
        for formula in &self.0 {
            let result = formula.expression.value(&|leaf| match leaf {
                Meaning::Parameter(name, now) => changes.iter().find(|(it, _)| it.sets(name)).map_or(*now, |it| it.1),
                Meaning::Own(_) => tick as f64,
                Meaning::Target(_) | Meaning::Lacks(..) => 0.0,
            });
            let result = if result.is_nan() { 0.0 } else { result }.clamp(*formula.range.start(), *formula.range.end());
            let result = if formula.whole { result.round() } else { result } + 0.0;
            changes.extend((formula.now != Some(result)).then_some((formula, result)));
        }
        if changes.is_empty() {
            return None;
        }
        let mut draft = Draft::of(scenario, |species| changes.iter().any(|(it, _)| touches_boids(&it.path, species)));
        for (formula, result) in changes {
            *find(&mut draft.value, &formula.path, false).ok()?.value =
                if formula.whole { Value::from(result as u64) } else { result.into() };
        }
        let mut changed = serde_json::from_value(draft.value).ok()?;
        draft.aside.put_back(&mut changed);
        Some(changed)
    }
}

impl Formula {
    fn sets(&self, parameter: &str) -> bool {
        self.path.strip_prefix("parameters.") == Some(parameter)
    }

    fn needs(&self, other: &Self) -> bool {
        self.expression.leaves().any(|leaf| matches!(leaf, Meaning::Parameter(name, _) if other.sets(name)))
    }

    /// The species whose `count` or `limit` it sets, if it does.
    fn populates(&self) -> Option<&str> {
        let (species, key) = self.path.strip_prefix("species.")?.split_once('.')?;
        matches!(key, "count" | "breeding.limit").then_some(species)
    }
}

/// The path of a formula itself.
pub(super) fn place_of(written: &str) -> String {
    format!("formulas.{}", excerpt(written))
}

/// Narrows the ranges of counts and limits, so that together they never pass what a world can hold.
fn share_the_room(scenario: &Scenario, formulas: &mut [Formula]) {
    let varies = |name: &String| formulas.iter().any(|formula| formula.populates() == Some(name));
    let taken: u64 = scenario.species.iter().filter(|(name, _)| !varies(name)).map(|it| u64::from(it.1.most())).sum();
    let sharers = scenario.species.keys().filter(|name| varies(name)).count().max(1);
    let each = u64::from(limits::BOIDS).saturating_sub(taken) / sharers as u64;
    formulas.iter_mut().filter(|it| it.populates().is_some()).for_each(|it| it.range = 0.0..=each as f64);
}

/// The fault of formulas that each wait for another of them.
fn circle(waiting: &[Formula]) -> Option<Fault> {
    let mut trail = vec![waiting.first()?];
    loop {
        let next = waiting.iter().find(|other| trail[trail.len() - 1].needs(other))?;
        if let Some(at) = trail.iter().position(|earlier| earlier.path == next.path) {
            let names: Vec<_> = trail[at..].iter().chain([&next]).map(|it| format!("`{}`", it.path)).collect();
            let message = format!("the formulas go in a circle: {}. Change one of them.", names.join(" needs "));
            return Some(Fault::new(place_of(&next.written), message));
        }
        trail.push(next);
    }
}
