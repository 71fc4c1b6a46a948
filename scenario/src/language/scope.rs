//! Where an expression stands, which decides what it may read and what it must come to.

use super::{Subject, Type};
use crate::{FOOD, GOAL, GRASS, Scenario, Species};

/// The kinds of place at which an expression can stand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    /// Any expression of a boid that has no kind of its own below.
    Boid,
    /// One of a boid whose result may be of either type.
    Question,
    Start,
    Force,
    Success,
    Metric,
    Formula,
    Score,
    /// A field's `start` or `next`.
    Cell,
    FieldFormula,
    /// A definition by itself. It may read whatever some other place can.
    Definition,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) species: Option<&'a Species>,
    pub(super) context: Context,
    /// Its path, from its species on if it has one.
    pub(super) key: &'a str,
}

impl<'a> Scope<'a> {
    /// That of the expression at `key` of a species, such as `rules.flee.when`.
    pub fn of(scenario: &'a Scenario, species: &'a Species, key: &'a str) -> Self {
        let context = match (key.split('.').next(), key.rsplit('.').next()) {
            _ if key.starts_with("play.observe.") => Context::Question,
            (Some("metrics"), _) => Context::Metric,
            (Some("catching"), _) => Context::Success,
            (Some("variables"), Some("start")) => Context::Start,
            (Some("behaviors"), Some("formula")) => Context::Force,
            _ => Context::Boid,
        };
        Self { scenario, species: Some(species), context, key }
    }

    /// That of `formulas`.
    pub fn of_formulas(scenario: &'a Scenario) -> Self {
        Self { scenario, species: None, context: Context::Formula, key: "formulas" }
    }

    /// That of the expression of a field at `path`, such as `fields.scent.next`.
    pub fn of_field(scenario: &'a Scenario, path: &'a str) -> Self {
        let context = match path.rsplit('.').next() {
            Some("formula") => Context::FieldFormula,
            Some("diffuse") => Context::Formula,
            _ => Context::Cell,
        };
        Self { scenario, species: None, context, key: path }
    }

    /// That of `play.score`.
    pub fn of_score(scenario: &'a Scenario) -> Self {
        Self { scenario, species: None, context: Context::Score, key: "play.score" }
    }

    /// That of a definition by itself, which is of no one species.
    pub(crate) fn of_definition(scenario: &'a Scenario, key: &'a str) -> Self {
        Self { scenario, species: None, context: Context::Definition, key }
    }

    /// That of a boid of a species, in which the result may be of either type.
    pub fn of_question(scenario: &'a Scenario, species: &'a Species) -> Self {
        Self { scenario, species: Some(species), context: Context::Question, key: "" }
    }

    /// The type that the expression must have.
    pub(super) fn wanted(self) -> Option<Type> {
        match self.context {
            Context::Force => Some(Type::Vector),
            Context::Definition | Context::Question => None,
            _ => Some(Type::Number),
        }
    }
}

impl Scenario {
    /// What `name` stands for as a `target`, or as the X of a sensor.
    pub fn subject(&self, name: &str) -> Option<Subject> {
        let place = |name: &str| self.species.keys().position(|known| known == name);
        let group = || self.groups.get(name).map(|members| members.iter().filter_map(|it| place(it)).collect());
        match name {
            FOOD => Some(Subject::Food),
            _ => match place(name).map(|at| vec![at]).or_else(group) {
                Some(species) => Some(Subject::Boids(species)),
                None if name == GOAL => Some(Subject::Goal),
                None => (name == GRASS && self.grass.is_some()).then_some(Subject::Grass),
            },
        }
    }

    /// The indexes in name order of the species that these species and groups stand for, each once.
    pub fn members<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Vec<usize> {
        let mut all = Vec::new();
        for name in names {
            let Some(Subject::Boids(species)) = self.subject(name) else { continue };
            species.into_iter().for_each(|at| all.extend((!all.contains(&at)).then_some(at)));
        }
        all
    }

    /// The indexes of the species that a hunter catches.
    pub(crate) fn prey_of(&self, hunter: &Species) -> Vec<usize> {
        self.members(hunter.catching.iter().map(|catching| &catching.target))
    }

    /// The number of the state with this name, in whichever variable of whichever species has it.
    pub fn state(&self, name: &str) -> Option<usize> {
        let mut variables = self.species.values().flat_map(|species| species.variables.values());
        variables.find_map(|variable| variable.states.iter().position(|state| state == name))
    }
}
