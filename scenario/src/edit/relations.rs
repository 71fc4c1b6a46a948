//! Whom a species hunts, flees, flocks with and eats, written as its behaviors, rules and tables.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::input::{Fault, Faults, excerpt};
use crate::{Behavior, FOOD, GRASS, PlacedFood, Rule, Scenario, Species, first_free, messages as msg};

/// Grass that a grazer brings with it has about this many cells.
const GRASS_CELLS: f64 = 2_000.0;

/// How a species stands to another, or to food or grass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// It chases and catches the other, and has energy from that.
    Hunts,
    /// It runs from the other, before all else.
    Flees,
    /// It aligns with the other and stays near it.
    FlocksWith,
    /// It has energy, and seeks `food` or `grass` when that is low.
    Eats,
}

fn typed<T: DeserializeOwned>(table: Value) -> T {
    serde_json::from_value(table).expect("these are keys of the scenario format")
}

/// `stem`, or else the first of `stem_2`, `stem_3` and so on that is not taken.
fn free_name(stem: &str, is_taken: impl Fn(&str) -> bool) -> String {
    first_free(stem, &format!("{stem}_"), is_taken)
}

impl Species {
    /// Adds a behavior under a free name, and returns that. A species with no `rules` gets its one rule written out
    /// first, so that the behavior is not used at all times.
    fn add_behavior(&mut self, stem: &str, behavior: Value) -> String {
        let rules = self.rules().into_owned();
        let name = free_name(stem, |name| self.behaviors.contains_key(name) || rules.iter().any(|it| it.name == name));
        if self.rules.is_none() {
            self.rules = Some(rules.into_iter().map(|rule| Rule { name: "roam".into(), ..rule }).collect());
        }
        self.behaviors.insert(name.clone(), typed(behavior));
        name
    }

    /// Adds a behavior and a rule for it: first if it `is_urgent`, and else before the rule that always holds.
    fn add_rule(&mut self, stem: &str, behavior: Value, when: String, is_urgent: bool) {
        let name = self.add_behavior(stem, behavior);
        let keeps_clear =
            |(_, it): &(_, &Behavior)| matches!(it, Behavior::Separation(_) | Behavior::AvoidObstacles { .. });
        let clearance = self.behaviors.iter().filter(keeps_clear).map(|(name, _)| name.clone());
        let behaviors = [name.clone()].into_iter().chain(clearance).collect();
        let rules = self.rules.get_or_insert_default();
        let last = rules.iter().position(|rule| rule.when.is_none()).unwrap_or(rules.len());
        rules.insert(if is_urgent { 0 } else { last }, Rule::new(name, Some(when), behaviors));
    }

    /// Points these behaviors, and the conditions of the rules that use them, at `new` in place of `old`. With no
    /// `new` it removes the behaviors, and the rules whose conditions sense `old` or that have nothing else to do.
    fn retarget(&mut self, scenario: &Scenario, is_chosen: fn(&Behavior) -> bool, old: &str, new: Option<&str>) {
        let chosen = self.behaviors.iter().filter(|(_, it)| is_chosen(it) && it.target() == Some(old));
        let names = Vec::from_iter(chosen.map(|(name, _)| name.clone()));
        let uses_one = |rule: &Rule| rule.behaviors.iter().any(|name| names.contains(name));
        let Some(new) = new else {
            let senses_old = |when: &String| scenario.with_subject_renamed(when, old, "") != *when;
            self.rules
                .iter_mut()
                .for_each(|rules| rules.retain(|it| !(uses_one(it) && it.when.iter().any(senses_old))));
            return self.remove_behaviors(&names);
        };
        for when in self.rules.iter_mut().flatten().filter(|rule| uses_one(rule)).flat_map(|rule| &mut rule.when) {
            *when = scenario.with_subject_renamed(when, old, new);
        }
        for (_, behavior) in self.behaviors.iter_mut().filter(|(name, _)| names.contains(name)) {
            if let Some(target) = behavior.target_mut() {
                *target = new.into();
            }
        }
    }

    /// Also removes each rule that did nothing else.
    fn remove_behaviors(&mut self, names: &[String]) {
        self.behaviors.retain(|name, _| !names.contains(name));
        if let Some(rules) = &mut self.rules {
            rules.retain_mut(|rule| {
                let had_any = !rule.behaviors.is_empty();
                rule.behaviors.retain(|name| !names.contains(name));
                !had_any || !rule.behaviors.is_empty()
            });
        }
    }

    fn targets_of(&self, is_chosen: fn(&Behavior) -> bool) -> Vec<String> {
        self.behaviors.values().filter(|it| is_chosen(it)).filter_map(|it| it.target().map(String::from)).collect()
    }
}

fn chases(behavior: &Behavior) -> bool {
    matches!(behavior, Behavior::Pursue(_))
}

fn flees(behavior: &Behavior) -> bool {
    matches!(behavior, Behavior::Flee(_) | Behavior::Evade(_))
}

fn approaches(behavior: &Behavior) -> bool {
    matches!(behavior, Behavior::Seek(_) | Behavior::Arrive { .. } | Behavior::Pursue(_))
}

fn flocks(behavior: &Behavior) -> bool {
    matches!(behavior, Behavior::Alignment(_) | Behavior::Cohesion(_))
}

impl Scenario {
    pub(super) fn with_relation(&self, name: &str, relation: Relation, other: &str, on: bool) -> Result<Self, Faults> {
        if relation != Relation::Eats {
            self.check_species("other", other)?;
        } else if other != FOOD && other != GRASS {
            return Err(Fault::new("other", msg::cannot_be_eaten(excerpt(other))).into());
        }
        let mut draft = self.clone();
        let mut species = self.species[name].clone();
        match relation {
            Relation::Hunts => draft.set_hunting(&mut species, other, on),
            Relation::Flees => draft.set_fleeing(&mut species, other, on),
            Relation::FlocksWith => draft.set_flocking(&mut species, name, other, on),
            Relation::Eats => draft.set_eating(&mut species, other, on),
        }
        draft.species.insert(name.into(), species);

        // Removing these again takes the sliders, formulas and conditions that used them.
        let (before, after) = (&self.species[name], &draft.species[name]);
        let gone = before.behaviors.keys().filter(|key| !after.behaviors.contains_key(*key));
        let mut gone = Vec::from_iter(gone.map(|key| format!("species.{name}.behaviors.{key}")));
        gone.extend(
            (before.catching.is_some() && after.catching.is_none()).then(|| format!("species.{name}.catching")),
        );
        let mut whole = draft.clone();
        if let Some(species) = whole.species.get_mut(name) {
            species.catching = species.catching.take().or(before.catching.clone());
            species.behaviors = before.behaviors.clone().into_iter().chain(after.behaviors.clone()).collect();
        }
        let draft = whole.without(&gone)?.scenario;
        // A group that this has made unnecessary goes too.
        let old_targets =
            before.targets_of(|_| true).into_iter().chain(before.catching.iter().map(|it| it.target.clone()));
        let groups = old_targets.filter(|target| self.groups.contains_key(target));
        Ok(groups.fold(draft, |draft, group| draft.set(&format!("groups.{group}"), Value::Null).unwrap_or(draft)))
    }

    /// The species that these names stand for, with or without `other`.
    fn members_with(&self, names: &[String], other: &str, on: bool) -> Vec<String> {
        let places = self.members(names);
        let is_member = |&(at, name): &(usize, &String)| if name == other { on } else { places.contains(&at) };
        self.species.keys().enumerate().filter(is_member).map(|(_, name)| name.clone()).collect()
    }

    /// One name for these species: that of the only one, or of a group, which is made if there is none.
    fn name_for(&mut self, mut members: Vec<String>, stem: &str) -> Option<String> {
        if members.len() < 2 {
            return members.pop();
        }
        let same =
            self.groups.iter().find(|(_, it)| it.len() == members.len() && members.iter().all(|one| it.contains(one)));
        let name = same.map_or_else(|| free_name(stem, |name| self.subject(name).is_some()), |(name, _)| name.clone());
        self.groups.entry(name.clone()).or_insert(members);
        Some(name)
    }

    fn set_hunting(&mut self, hunter: &mut Species, other: &str, on: bool) {
        let mut old = hunter.targets_of(chases);
        old.extend(hunter.catching.iter().map(|catching| catching.target.clone()));
        old.retain(|target| !self.members([target]).is_empty());
        let new = self.name_for(self.members_with(&old, other, on), "prey");
        old.iter().for_each(|old| hunter.retarget(self, chases, old, new.as_deref()));
        let Some(target) = new else { return hunter.catching = None };
        match &mut hunter.catching {
            Some(catching) => catching.target.clone_from(&target),
            None if on => {
                // A catch is a meal of as much energy as a hunter starts with, and its rest uses little of that.
                let feeding = hunter.feeding.get_or_insert_with(|| typed(json!({ "reach": 0 })));
                let start = feeding.start[0].midpoint(feeding.start[1]);
                let gain = if start > 0.0 { start } else { (feeding.full / 2.0).max(1.0) };
                let rest = (gain / (4.0 * feeding.decay)).min(60.0) as u32;
                let respawn = self.species[other].breeding.is_none();
                let catching = json!({ "target": target, "reach": 12, "gain": gain, "rest": rest, "respawn": respawn });
                hunter.catching = Some(typed(catching));
            }
            None => {}
        }
        if on && !hunter.targets_of(chases).contains(&target) {
            hunter.predator = true;
            let pursue = json!({ "kind": "pursue", "target": target, "weight": 2 });
            hunter.add_rule("hunt", pursue, format!("sees({target}) and not resting"), false);
        }
    }

    fn set_fleeing(&mut self, species: &mut Species, other: &str, on: bool) {
        let mut threats = species.targets_of(flees);
        threats.retain(|threat| {
            self.members([threat]).iter().any(|&at| self.species.keys().nth(at).is_some_and(|it| it == other))
        });
        if on && threats.is_empty() {
            let flee = json!({ "kind": "flee", "target": other, "weight": 2 });
            species.add_rule("flee", flee, format!("distance({other}) < {}", (0.7 * species.sight).round()), true);
        } else if !on {
            for threat in threats {
                let rest = self.name_for(self.members_with(std::slice::from_ref(&threat), other, false), "threats");
                species.retarget(self, flees, &threat, rest.as_deref());
            }
        }
    }

    fn set_flocking(&self, species: &mut Species, name: &str, other: &str, on: bool) {
        if on && !species.behaviors.values().any(flocks) {
            let names = ["alignment", "cohesion"]
                .map(|kind| species.add_behavior(kind, json!({ "kind": kind, "with": [other] })));
            let rules = species.rules.get_or_insert_default();
            match rules.iter_mut().find(|rule| rule.when.is_none()) {
                Some(rule) => rule.behaviors.extend(names),
                None => {
                    let name = free_name("flock", |name| rules.iter().any(|rule| rule.name == name));
                    rules.push(Rule::new(name, None, names.into()));
                }
            }
        }
        let mut emptied = Vec::new();
        for (key, behavior) in species.behaviors.iter_mut().filter(|(_, it)| flocks(it)) {
            let Some(flocking) = behavior.flocking_mut() else { continue };
            let with = self.members_with(&flocking.with.clone().unwrap_or(vec![name.into()]), other, on);
            if with.is_empty() {
                emptied.push(key.clone());
            }
            flocking.with = Some(with).filter(|with| *with != [name]);
        }
        species.remove_behaviors(&emptied);
    }

    fn set_eating(&mut self, species: &mut Species, meal: &str, on: bool) {
        if !on {
            species.retarget(self, approaches, meal, None);
            if let Some(feeding) = &mut species.feeding {
                *(if meal == FOOD { &mut feeding.reach } else { &mut feeding.graze }) = 0.0;
            }
            return;
        }
        let feeding = species.feeding.get_or_insert_with(|| typed(json!({ "reach": 0 })));
        let (amount, usual) = if meal == FOOD { (&mut feeding.reach, 10.0) } else { (&mut feeding.graze, 30.0) };
        if *amount == 0.0 {
            *amount = usual;
        }
        let hungry = format!("energy < {}", feeding.full / 2.0);
        if meal == GRASS {
            let cell = (self.world.width * self.world.height / GRASS_CELLS).sqrt().ceil();
            self.grass.get_or_insert_with(|| typed(json!({ "cell": cell, "regrow": 600 })));
        } else if self.food.is_empty() {
            self.food = vec![PlacedFood::default()].into();
        }
        if !species.targets_of(approaches).iter().any(|target| target == meal) {
            let name = if meal == FOOD { "feed" } else { "graze" };
            species.add_rule(name, json!({ "kind": "seek", "target": meal }), hungry, false);
        }
    }
}
