//! Values of a scenario that follow from its parameters and the tick.

use std::ops::RangeInclusive;

use super::draft::outline;
use super::numbers::SetNumber;
use super::path::{PathTarget, find};
use crate::input::{Fault, excerpt};
use crate::language::{Bounds, Node, Scope, Sensor, Symbol};
use crate::message::Arg;
use crate::{Edges, Scenario, limits, messages as msg};

/// A stretch of ticks is bounded in this many pieces, which are shortest at its start.
const PIECES: u32 = 64;

/// A scenario's formulas, each after those that it needs.
#[derive(Clone, Default)]
pub struct Formulas {
    all: Vec<Formula>,
    /// The value of [`Symbol::Seed`].
    seed: f64,
}

#[derive(Clone)]
struct Formula {
    /// Its key in `formulas`.
    written: String,
    /// That in the usual spelling, and its steps.
    path: String,
    steps: Vec<String>,
    expression: Node<Symbol>,
    range: RangeInclusive<f64>,
    whole: bool,
    reads_tick: bool,
    /// For a coordinate, the world's side along it, and whether a result beyond that wraps around.
    side: Option<(f64, bool)>,
    /// What stands at the path now, if that is a number.
    now: Option<f64>,
}

impl Scenario {
    /// The most boids that it starts with, breeds to, or is given by formulas in its first `ticks` ticks.
    pub fn most_boids_within(&self, ticks: u64) -> u64 {
        Formulas::of(self).at_peak(self, 0..=ticks.saturating_sub(1)).as_ref().unwrap_or(self).most_boids()
    }
}

impl Formulas {
    /// Those of a scenario that can be worked out.
    pub fn of(scenario: &Scenario) -> Self {
        Self::checked(scenario).0
    }

    /// Also returns what is wrong with the paths of the others, and with their order.
    pub(crate) fn checked(scenario: &Scenario) -> (Self, Vec<Fault>) {
        let mut faults = Vec::new();
        let mut waiting: Vec<Formula> = Vec::new();
        if scenario.formulas.is_empty() {
            return (Self::default(), faults);
        }
        let mut value = outline(scenario, &Vec::from_iter(scenario.formulas.keys().map(String::as_str)));
        for (written, expression) in &scenario.formulas {
            if scenario.parse(&expression.text()).is_err() {
                continue;
            }
            let expression = Scope::of_formulas(scenario).read(&expression.text()).tree;
            let refusal = match find(&mut value, written, false) {
                Err(fault) => fault.message,
                Ok(PathTarget { schema, .. }) if !schema.allows("number") && !schema.allows("integer") => {
                    msg::formula_needs_number()
                }
                Ok(PathTarget { path, .. })
                    if ["world.", "formulas.", "sliders."].iter().any(|it| path.starts_with(it))
                        || path.starts_with("fields.") && path.ends_with(".cell") =>
                {
                    msg::formula_not_allowed()
                }
                Ok(PathTarget { path, .. }) if waiting.iter().any(|other| other.path == path) => {
                    msg::two_formulas(&path)
                }
                Ok(PathTarget { value, schema, path }) => {
                    let now = if value.is_null() { &schema.0["default"] } else { value }.as_f64();
                    let whole = schema.allows("integer");
                    let steps = Vec::from_iter(path.split('.').map(String::from));
                    let side = side_along(&steps, scenario);
                    let range = schema.range();
                    let reads_tick = expression.leaves().any(|leaf| *leaf == Symbol::Own(Sensor::Tick));
                    waiting.push(Formula {
                        written: written.clone(),
                        path,
                        steps,
                        expression,
                        range,
                        whole,
                        reads_tick,
                        side,
                        now,
                    });
                    continue;
                }
            };
            faults.push(Fault::key(place_of(written), refusal));
        }
        share_capacity(scenario, &mut waiting);
        let mut ordered = Vec::new();
        while let Some(at) = waiting.iter().position(|it| !waiting.iter().any(|other| it.needs(other))) {
            ordered.push(waiting.remove(at));
        }
        faults.extend(cycle(&waiting));
        (Self { all: ordered, seed: 0.0 }, faults)
    }

    /// Whether any of them reads the tick.
    pub fn are_timed(&self) -> bool {
        self.all.iter().any(|formula| formula.reads_tick)
    }

    /// The key in `formulas` of the one for `path`, which is in its usual spelling.
    pub(crate) fn key_for(&self, path: &str) -> Option<&str> {
        self.all.iter().find(|formula| formula.path == path).map(|formula| formula.written.as_str())
    }

    /// Whether one of them sets the number at `path`, which is in its usual spelling, or one in the list there.
    pub(crate) fn governs(&self, path: &str) -> bool {
        self.all
            .iter()
            .any(|it| it.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    /// The keys of the formulas that `other` has too, but for a value that stands at another number there.
    pub(crate) fn overridden_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let differs = |own: &&Formula| other.all.iter().any(|it| it.written == own.written && it.now != own.now);
        self.all.iter().filter(differs).map(|formula| formula.written.as_str())
    }

    /// The path of each, and the values that it may come to.
    pub(crate) fn ranges(&self) -> impl Iterator<Item = (String, [f64; 2])> {
        self.all.iter().map(|it| (it.path.clone(), [*it.range.start(), *it.range.end()]))
    }

    /// These formulas, with the `noise` of a world: `seed` is its value of [`Symbol::Seed`].
    pub fn seeded(self, seed: f64) -> Self {
        Self { seed, ..self }
    }

    /// These formulas, with coordinates that may leave the world.
    pub fn unconfined(mut self) -> Self {
        self.all.iter_mut().for_each(|formula| formula.side = None);
        self
    }

    /// The `scenario` that they are of, with their results after `tick` ticks. None if it has those already.
    pub fn applied(&self, scenario: &Scenario, tick: u64) -> Option<Scenario> {
        self.with_results(scenario, &self.results(tick))
    }

    /// Notes that their scenario now has their results after `tick` ticks.
    pub fn mark_applied(&mut self, tick: u64) {
        let results = self.results(tick);
        self.all.iter_mut().zip(results).for_each(|(formula, result)| formula.now = Some(result));
    }

    /// The `scenario` that they are of, with each value at least as costly as it is at any of these `ticks`: the
    /// highest, or for a cell of grass the smallest. None if it has those values already.
    pub fn at_peak(&self, scenario: &Scenario, ticks: RangeInclusive<u64>) -> Option<Scenario> {
        let (first, last) = ticks.into_inner();
        let peaks = |bounds: Vec<Bounds>| {
            Vec::from_iter(
                self.all.iter().zip(bounds).map(|(it, bounds)| bounds[usize::from(!it.is_costlier_when_low())]),
            )
        };
        let costlier = |one: Vec<f64>, other: Vec<f64>| {
            peaks(one.into_iter().zip(other).map(|(one, other)| [one.min(other), one.max(other)]).collect())
        };
        let at_ends = costlier(self.results(first), self.results(last));
        if peaks(self.bounds([first as f64, last as f64])) == at_ends {
            return self.with_results(scenario, &at_ends);
        }
        let start_of = |piece: u32| {
            let share = f64::from(piece) / f64::from(PIECES);
            first as f64 + ((last - first) as f64 * share * share * share).round()
        };
        let pieces = (0..PIECES).map(|piece| peaks(self.bounds([start_of(piece), start_of(piece + 1)])));
        self.with_results(scenario, &pieces.fold(at_ends, costlier))
    }

    /// The result of each after `tick` ticks.
    fn results(&self, tick: u64) -> Vec<f64> {
        let mut results = Vec::with_capacity(self.all.len());
        for formula in &self.all {
            let value = formula.expression.value(&|leaf| self.read(leaf, &results, tick as f64, |number| number));
            results.push(formula.confined(formula.cut(value)));
        }
        results
    }

    /// Bounds of the result of each, between two ticks.
    fn bounds(&self, ticks: Bounds) -> Vec<Bounds> {
        let mut all = Vec::with_capacity(self.all.len());
        for formula in &self.all {
            let bounds = formula.expression.bounds(&|leaf| self.read(leaf, &all, ticks, |number| [number; 2]));
            let is_unknown = bounds.iter().any(|end| end.is_nan());
            let bounds = if is_unknown { [*formula.range.start(), *formula.range.end()] } else { bounds };
            all.push(bounds.map(|end| formula.cut(end).min(formula.side.map_or(f64::INFINITY, |(side, _)| side))));
        }
        all
    }

    /// What a leaf stands for, given what the `earlier` formulas have come to.
    fn read<T: Copy>(&self, leaf: &Symbol, earlier: &[T], tick: T, constant: fn(f64) -> T) -> T {
        match leaf {
            Symbol::Parameter(name, written) => {
                self.all.iter().zip(earlier).find(|(it, _)| it.sets(name)).map_or(constant(*written), |(_, it)| *it)
            }
            Symbol::Own(Sensor::Tick) => tick,
            Symbol::Seed => constant(self.seed),
            _ => constant(0.0),
        }
    }

    fn with_results(&self, scenario: &Scenario, results: &[f64]) -> Option<Scenario> {
        let mut changed = None;
        for (formula, &result) in self.all.iter().zip(results).filter(|(it, result)| it.now != Some(**result)) {
            changed.get_or_insert_with(|| scenario.clone()).set_number(&formula.steps, result);
        }
        changed
    }
}

impl Formula {
    /// A value within the range of its key.
    fn cut(&self, value: f64) -> f64 {
        let value = if value.is_nan() { 0.0 } else { value }.clamp(*self.range.start(), *self.range.end());
        (if self.whole { value.round() } else { value }) + 0.0
    }

    /// A value that, if it is a coordinate, is in the world.
    fn confined(&self, value: f64) -> f64 {
        match self.side {
            Some((side, true)) if value > side => value % side,
            Some((side, _)) => value.min(side),
            None => value,
        }
    }

    fn is_costlier_when_low(&self) -> bool {
        self.path == "grass.cell"
    }

    fn sets(&self, parameter: &str) -> bool {
        self.path.strip_prefix("parameters.") == Some(parameter)
    }

    fn needs(&self, other: &Self) -> bool {
        self.expression.leaves().any(|leaf| matches!(leaf, Symbol::Parameter(name, _) if other.sets(name)))
    }

    /// The species whose `count` or `limit` it sets, if it does.
    fn populates(&self) -> Option<&str> {
        let (species, key) = self.path.strip_prefix("species.")?.split_once('.')?;
        matches!(key, "count" | "breeding.limit").then_some(species)
    }
}

/// For the path of a coordinate, the world's side along it, and whether what it places wraps around the edges.
fn side_along(steps: &[String], scenario: &Scenario) -> Option<(f64, bool)> {
    let world = &scenario.world;
    let (axis, wraps) = match Vec::from_iter(steps.iter().map(String::as_str))[..] {
        ["food" | "obstacles", _, axis] | ["species", _, "boids", _, axis] => (axis, world.edges == Edges::Wrap),
        ["walls", _, "points", _, axis] | ["species", _, "start_area", axis] => (axis, false),
        _ => return None,
    };
    match axis {
        "x" | "0" | "2" => Some((world.width, wraps)),
        "y" | "1" | "3" => Some((world.height, wraps)),
        _ => None,
    }
}

/// The path of a formula itself.
pub(crate) fn place_of(written: &str) -> String {
    format!("formulas.{}", excerpt(written))
}

/// Narrows the ranges of counts and limits, so that together they never pass what a world can hold.
fn share_capacity(scenario: &Scenario, formulas: &mut [Formula]) {
    let varies = |name: &String| formulas.iter().any(|formula| formula.populates() == Some(name));
    let taken: u64 = scenario.species.iter().filter(|(name, _)| !varies(name)).map(|it| u64::from(it.1.most())).sum();
    let sharers = scenario.species.keys().filter(|name| varies(name)).count().max(1);
    let each = u64::from(limits::BOIDS).saturating_sub(taken) / sharers as u64;
    formulas.iter_mut().filter(|it| it.populates().is_some()).for_each(|it| it.range = 0.0..=each as f64);
}

/// The fault of formulas that each wait for another of them.
fn cycle(waiting: &[Formula]) -> Option<Fault> {
    let mut trail = vec![waiting.first()?];
    loop {
        let next = waiting.iter().find(|other| trail[trail.len() - 1].needs(other))?;
        if let Some(at) = trail.iter().position(|earlier| earlier.path == next.path) {
            let names: Vec<_> = trail[at..].iter().chain([&next]).map(|it| msg::quoted(&it.path)).collect();
            let message = msg::formula_cycle(Arg::list(names, " needs "));
            return Some(Fault::new(place_of(&next.written), message));
        }
        trail.push(next);
    }
}
