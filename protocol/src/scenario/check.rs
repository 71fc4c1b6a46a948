//! The checks that a schema cannot state: names, references between parts, and places inside the world.

use std::ops::Range;

use super::species::COLOR_MODES;
use super::{FOOD, Rule, Scenario, Species};
use crate::condition::{Condition, Operand, Sensor, is_name_character};
use crate::input::{Fault, excerpt, suggest};
use crate::limits;

impl Scenario {
    /// What is wrong with a scenario that fits its schema.
    pub(super) fn faults(&self) -> Vec<Fault> {
        let mut checker = Checker { scenario: self, faults: Vec::new() };
        checker.all();
        checker.faults
    }
}

struct Checker<'a> {
    scenario: &'a Scenario,
    faults: Vec<Fault>,
}

impl Checker<'_> {
    fn fault(&mut self, path: impl Into<String>, message: impl Into<String>) {
        self.faults.push(Fault::new(path, message));
    }

    fn all(&mut self) {
        let scenario = self.scenario;
        if scenario.population() > limits::BOIDS.into() {
            let (total, limit) = (scenario.population(), limits::BOIDS);
            self.fault("species", format!("{total} boids in all are over the limit of {limit}. Lower a `count`."));
        }
        for name in scenario.parameters.keys() {
            let path = format!("parameters.{}", excerpt(name));
            self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
            if name.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
                self.faults.push(Fault::key(path, "this would read as a number. Start the name with a letter."));
            }
        }
        for (index, food) in scenario.food.iter().enumerate() {
            self.place(|| format!("food.{index}"), [food.x, food.y]);
        }
        for (index, obstacle) in scenario.obstacles.iter().enumerate() {
            self.place(|| format!("obstacles.{index}"), [obstacle.x, obstacle.y].map(Some));
        }
        for (name, species) in &scenario.species {
            let path = format!("species.{}", excerpt(name));
            self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
            if name == FOOD {
                self.faults.push(Fault::key(&path, "`food` is kept for the food. Give the species another name."));
            }
            self.species(&path, species);
        }
        if !scenario.sliders.is_empty() {
            self.sliders();
        }
    }

    fn place(&mut self, path: impl Fn() -> String, position: [Option<f64>; 2]) {
        let world = &self.scenario.world;
        for ((axis, side), value) in [("x", world.width), ("y", world.height)].into_iter().zip(position) {
            if let Some(value) = value.filter(|&value| value > side) {
                self.fault(format!("{}.{axis}", path()), format!("{value} is outside the world. Give 0 to {side}."));
            }
        }
    }

    /// What is wrong with `name` as a reference to a species, or also to food.
    fn unknown_target(&self, name: &str, or_food: bool) -> Option<String> {
        let known = || self.scenario.species.keys().map(String::as_str).chain(or_food.then_some(FOOD));
        let message = || format!("`{}` is not a species. {}", excerpt(name), suggest(name, known()));
        (!known().any(|known| known == name)).then(message)
    }

    fn target(&mut self, path: String, name: &str, or_food: bool) {
        self.faults.extend(self.unknown_target(name, or_food).map(|message| Fault::new(path, message)));
    }

    fn no_repeats(&mut self, path: &str, names: &[String]) {
        for (index, name) in names.iter().enumerate().filter(|(index, name)| names[..*index].contains(name)) {
            self.fault(format!("{path}.{index}"), format!("`{}` is listed twice. Keep one.", excerpt(name)));
        }
    }

    fn species(&mut self, path: &str, species: &Species) {
        if let Some(color) = species.color.as_deref().filter(|color| !COLOR_MODES.contains(color)) {
            let digits = color.strip_prefix('#').unwrap_or_default();
            if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                let hint = suggest(color, ["#rrggbb"].into_iter().chain(COLOR_MODES));
                self.fault(format!("{path}.color"), format!("`{}` is not a color. {hint}", excerpt(color)));
            }
        }
        for (index, boid) in species.boids.iter().enumerate() {
            self.place(|| format!("{path}.boids.{index}"), [boid.x, boid.y].map(Some));
        }
        if let Some([low, high]) = species.feeding.as_ref().map(|feeding| feeding.start).filter(|[a, b]| a > b) {
            self.fault(format!("{path}.feeding.start"), format!("{low} is above {high}. Put the lower one first."));
        }
        if let Some(catching) = &species.catching {
            self.target(format!("{path}.catching.target"), &catching.target, false);
        }
        for (name, behavior) in &species.behaviors {
            let path = format!("{path}.behaviors.{}", excerpt(name));
            self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
            if let Some(target) = behavior.target() {
                self.target(format!("{path}.target"), target, true);
            }
            let with = behavior.flocking().and_then(|flocking| flocking.with.as_deref()).unwrap_or_default();
            for (index, other) in with.iter().enumerate() {
                self.target(format!("{path}.with.{index}"), other, false);
            }
            self.no_repeats(&format!("{path}.with"), with);
        }
        let rules = species.rules.as_deref().unwrap_or_default();
        for (index, rule) in rules.iter().enumerate() {
            let repeated = rules[..index].iter().any(|earlier| earlier.name == rule.name);
            let repeat = || repeated.then(|| format!("an earlier rule is also called `{}`. Rename one.", rule.name));
            match name_fault(&rule.name, true).or_else(repeat) {
                Some(message) => self.fault(format!("{path}.rules.{index}.name"), message),
                None => self.rule(&format!("{path}.rules.{}", rule.name), rule, species),
            }
        }
    }

    fn rule(&mut self, path: &str, rule: &Rule, species: &Species) {
        for (index, name) in rule.behaviors.iter().enumerate() {
            if !species.behaviors.contains_key(name) {
                let (name, hint) = (excerpt(name), suggest(name, species.behaviors.keys()));
                self.fault(
                    format!("{path}.do.{index}"),
                    format!("`{name}` is not among this species' `behaviors`. {hint}"),
                );
            }
        }
        self.no_repeats(&format!("{path}.do"), &rule.behaviors);
        let Some(when) = &rule.when else { return };
        for (message, span) in self.condition(when, species) {
            let fault = Fault::new(format!("{path}.when"), format!("in \"{}\", {message}", excerpt(when)));
            self.faults.push(fault.within(span));
        }
    }

    fn condition(&self, when: &str, species: &Species) -> Vec<(String, Range<usize>)> {
        let condition = match Condition::parse(when) {
            Ok(condition) => condition,
            Err(error) => return vec![(error.message, error.span)],
        };
        let mut found = Vec::new();
        for test in condition.tests() {
            if let Some(subject) = &test.subject {
                found.extend(self.unknown_target(&subject.text, true).map(|message| (message, subject.span.clone())));
            }
            if test.sensor == Sensor::Hunger && species.feeding.is_none() {
                let at = when.find("hunger").unwrap_or(0);
                found.push(("this species has no `hunger`. Give it `feeding = {}`.".into(), at..at + "hunger".len()));
            }
            if let Some((_, Operand::Parameter(word))) = &test.comparison
                && !self.scenario.parameters.contains_key(&word.text)
            {
                let (name, known) = (excerpt(&word.text), &self.scenario.parameters);
                let hint =
                    if known.is_empty() { "Add it under [parameters].".into() } else { suggest(&name, known.keys()) };
                found.push((format!("`{name}` is not a number or one of the `parameters`. {hint}"), word.span.clone()));
            }
        }
        found
    }

    fn sliders(&mut self) {
        let mut value = self.scenario.with_rules_written();
        for (index, slider) in self.scenario.sliders.iter().enumerate() {
            let (path, [low, high]) = (format!("sliders.{index}"), slider.range);
            match super::edit::find(&mut value, &slider.path, false) {
                Err(fault) => self.fault(format!("{path}.path"), fault.to_string()),
                Ok((_, schema)) if !schema.allows("number") && !schema.allows("integer") => {
                    self.fault(format!("{path}.path"), format!("`{}` is not a number. Name one that is.", slider.path));
                }
                Ok(_) if low >= high => {
                    self.fault(format!("{path}.range"), format!("{low} is not below {high}. Put the lower end first."));
                }
                Ok((_, schema)) => {
                    let misfit = slider.range.into_iter().find_map(|end| schema.check_number(&mut end.into()).err());
                    self.faults.extend(misfit.map(|message| Fault::new(format!("{path}.range"), message)));
                }
            }
        }
    }
}

/// What is wrong with `name` as a name, if anything. Only rules may have `spaces`.
pub fn name_fault(name: &str, spaces: bool) -> Option<String> {
    let allowed = if spaces { "letters, digits, spaces, `_` and `-`" } else { "letters, digits, `_` and `-`" };
    let fits = name.chars().all(|c| is_name_character(c) || spaces && c == ' ');
    (!fits || name.trim().is_empty() || name.chars().count() > limits::NAME_LENGTH)
        .then(|| format!("`{}` is not a valid name. Use 1 to {} {allowed}.", excerpt(name), limits::NAME_LENGTH))
}
