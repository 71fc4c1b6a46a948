//! What one name stands for at one place in an expression, or why it stands for nothing.

use super::parse::SEARCHES;
use super::scope::Context;
use super::symbol::{OF_NEIGHBORS, PLAYER_TOTALS, SENSORS, is_reserved};
use super::{Identifier, Missing, Neighbor, Operand, Radius, Reference, Scope, Sensor, Subject, Symbol};
use crate::input::{american, excerpt, suggest};
use crate::message::Message;
use crate::{FOOD, GRASS, Scenario, Species, messages as msg};

/// The sensors that a field's expressions have.
const OF_POINTS: [&str; 4] = ["x", "y", "position", "tick"];

/// Why a name stands for nothing.
pub(super) struct Unknown {
    pub word: Identifier,
    pub message: Message,
    pub missing: Option<Missing>,
}

type Lookup<T> = Result<T, Box<Unknown>>;

fn unknown<T>(word: &Identifier, message: Message, missing: Option<Missing>) -> Lookup<T> {
    Err(Unknown { word: word.clone(), message, missing }.into())
}

/// A scope, and the totals that are open at some point of its expression.
#[derive(Clone)]
pub(super) struct Names<'a> {
    pub scope: Scope<'a>,
    /// The species that a total over neighbors goes over.
    pub among: Option<Vec<usize>>,
    pub in_species_total: bool,
}

impl<'a> Names<'a> {
    fn scenario(&self) -> &'a Scenario {
        self.scope.scenario
    }

    pub fn is_lenient(&self) -> bool {
        self.scope.context == Context::Definition
    }

    /// Whether there is a boid, whose sensors can be read.
    pub fn has_boid(&self) -> bool {
        match self.scope.context {
            Context::Formula | Context::Score | Context::Cell | Context::FieldFormula => false,
            Context::Metric => self.in_species_total,
            _ => true,
        }
    }

    /// Whether there is a point of the world, at which fields can be read.
    pub fn has_point(&self) -> bool {
        self.has_boid() || matches!(self.scope.context, Context::Cell | Context::FieldFormula)
    }

    /// Whether a field can be read here, where the name is written as in `reference`.
    pub fn check_field(&self, Reference { name, of_target, .. }: &Reference) -> Lookup<()> {
        match self.scope.context {
            Context::Success | Context::Definition => Ok(()),
            _ if *of_target => unknown(name, msg::no_attack(), None),
            _ if self.has_point() => Ok(()),
            Context::Metric => unknown(name, msg::outside_species_total(&name.text), None),
            _ => unknown(name, msg::field_needs_a_place(&name.text), None),
        }
    }

    fn species_at(&self, places: &[usize]) -> Vec<&'a Species> {
        places.iter().filter_map(|&at| self.scenario().species.values().nth(at)).collect()
    }

    /// The species whose boid it is. For a definition by itself, that may be any.
    fn own(&self) -> Vec<&'a Species> {
        self.scope.species.map_or_else(|| self.scenario().species.values().collect(), |species| vec![species])
    }

    /// Whether these species have something: each of them, or for a definition by itself any.
    fn have(&self, species: &[&Species], has: impl Fn(&Species) -> bool) -> bool {
        let mut species = species.iter().map(|species| has(species));
        if self.is_lenient() { species.any(|has| has) } else { species.all(|has| has) }
    }

    fn is_played(&self, species: &Species) -> bool {
        let names = self.scenario().play.iter().flat_map(|play| &play.species);
        names.filter_map(|name| self.scenario().species.get(name)).any(|played| std::ptr::eq(played, species))
    }

    /// The metric that a dotted name in a score stands for.
    pub fn metric(&self, path: &str) -> Option<Symbol> {
        let (species, metric) = path.split_once('.')?;
        let is_metric = match self.scope.context {
            Context::Score => !self.scenario().definitions.contains_key(species) || !matches!(metric, "x" | "y"),
            Context::Definition => self.scenario().species.contains_key(species) && !matches!(metric, "x" | "y"),
            _ => false,
        };
        is_metric.then(|| Symbol::Metric { species: species.into(), metric: metric.into() })
    }

    /// A name with nothing before it, which is no definition.
    pub fn plain(&self, reference: &Reference) -> Lookup<Symbol> {
        let (word, scenario) = (&reference.name, self.scenario());
        let name = word.text.as_str();
        if reference.subject.is_none() {
            let is_hidden = self.has_boid()
                && (self.have(&self.own(), |species| species.has_property(name))
                    || is_reserved(name) && !reference.is_bound);
            let of_player = PLAYER_TOTALS.iter().find(|(known, _)| *known == name);
            match (scenario.parameters.get(name), scenario.state(name), of_player, self.scope.context) {
                (Some(parameter), ..) if !is_hidden => return Ok(Symbol::Parameter(name.into(), parameter.0)),
                (_, Some(state), ..) => return Ok(Symbol::Constant(state as f64)),
                (None, _, Some((_, total)), Context::Score | Context::Definition) if !is_hidden => {
                    return Ok(Symbol::Player(*total));
                }
                _ if name == "pi" && !is_hidden => return Ok(Symbol::Constant(std::f64::consts::PI)),
                (.., Context::Formula | Context::Metric) if name == "tick" && !is_hidden => {
                    return Ok(Symbol::Own(Sensor::Tick));
                }
                (.., Context::Cell | Context::FieldFormula) if OF_POINTS.contains(&name) => {
                    return self.sensor(reference, &[]).map(Symbol::Own);
                }
                _ if name == "from_center" && !is_hidden => {
                    return match self.in_species_total || self.is_lenient() {
                        true => Ok(Symbol::Own(Sensor::FromCenter)),
                        false => unknown(word, msg::from_center_misplaced(), None),
                    };
                }
                _ => {}
            }
        }
        if !self.has_boid() {
            return unknown(word, self.without_a_boid(name), Some(Missing::Name(name.into())));
        }
        self.sensor(reference, &self.own()).map(Symbol::Own)
    }

    /// A name after `target.`.
    pub fn of_target(&self, reference: &Reference) -> Lookup<Symbol> {
        let prey = match (self.scope.context, self.scope.species) {
            (Context::Success, Some(hunter)) => self.species_at(&self.scenario().prey_of(hunter)),
            (Context::Definition, _) => self.own(),
            _ => return unknown(&reference.name, msg::no_attack(), None),
        };
        self.sensor(reference, &prey).map(Symbol::Target)
    }

    /// The `name` after `other.`, which `word` is the whole of.
    pub fn of_neighbor(&self, word: &Identifier, name: &str) -> Lookup<Symbol> {
        let species = match &self.among {
            Some(among) => self.species_at(among),
            None if self.is_lenient() => self.own(),
            None => return unknown(word, msg::other_outside_total(excerpt(&word.text)), None),
        };
        let built_in = OF_NEIGHBORS.into_iter().find(|(known, _)| *known == name).map(|(_, neighbor)| neighbor);
        let is_property = |species: &Species| species.has_property(name);
        match built_in {
            None if self.have(&species, is_property) => Ok(Symbol::Other(Neighbor::Property(name.into()))),
            Some(_) if !species.is_empty() && self.have(&species, is_property) => {
                Ok(Symbol::Other(Neighbor::Property(name.into())))
            }
            Some(Neighbor::Energy) if !self.have(&species, |species| species.feeding.is_some()) => {
                let message = msg::sensor_needs_key(msg::a_neighbor(), name, "feeding");
                unknown(word, message, Some(Missing::Key("feeding", name.into())))
            }
            Some(Neighbor::Teammate) if !self.have(&species, |species| self.is_played(species)) => {
                unknown(word, msg::teammates_are_played(), Some(Missing::Key("play", name.into())))
            }
            Some(neighbor) => Ok(Symbol::Other(neighbor)),
            None => {
                let properties = species.iter().flat_map(|species| species.properties()).filter(|known| *known != name);
                let hint = || suggest(name, properties.chain(OF_NEIGHBORS.map(|(name, _)| name)));
                let message =
                    unspaced_minus(&word.text).unwrap_or_else(|| msg::unknown_neighbor_name(excerpt(name), hint()));
                unknown(word, message, Some(Missing::Name(name.into())))
            }
        }
    }

    /// The X and R of a total.
    pub fn among(&self, reference: &Reference) -> Lookup<(Vec<usize>, Radius)> {
        let (Some(word), Some(radius)) = (&reference.subject, &reference.radius) else {
            return Ok((Vec::new(), Radius::Sight));
        };
        match self.scenario().subject(&word.text) {
            Some(Subject::Boids(species)) => Ok((species, self.radius(radius)?)),
            Some(_) => unknown(word, msg::total_needs_boids(&word.text), None),
            None => {
                let message = self.scenario().unknown_subject(&word.text, false);
                unknown(word, message, Some(Missing::Subject(word.text.clone())))
            }
        }
    }

    fn radius(&self, radius: &Operand) -> Lookup<Radius> {
        let parameters = &self.scenario().parameters;
        let word = match radius {
            Operand::Number(number) => return Ok(Radius::Fixed(*number)),
            Operand::Name(word) => word,
        };
        match parameters.get(&word.text) {
            Some(parameter) => Ok(Radius::Fixed(parameter.0)),
            None if word.text == "sight" => Ok(Radius::Sight),
            None => {
                let hint = suggest(&word.text, parameters.keys().map(String::as_str).chain(["sight"]));
                let message = unspaced_minus(&word.text).unwrap_or(msg::unknown_radius(excerpt(&word.text), hint));
                unknown(word, message, Some(Missing::Name(word.text.clone())))
            }
        }
    }

    /// A sensor, trait or variable, which must mean the same for each of these species.
    fn sensor(&self, reference: &Reference, species: &[&Species]) -> Lookup<Sensor> {
        let (word, scenario) = (&reference.name, self.scenario());
        let name = word.text.as_str();
        if let Some(written) = &reference.subject {
            let Some(subject) = scenario.subject(&written.text) else {
                let message = scenario.unknown_subject(&written.text, true);
                return unknown(written, message, Some(Missing::Subject(written.text.clone())));
            };
            return Ok(match (&reference.radius, name) {
                (Some(radius), _) => Sensor::Within(subject, self.radius(radius)?),
                (None, "sees") => Sensor::Sees(subject),
                (None, "offset") => Sensor::Offset(subject),
                (None, _) => Sensor::Distance(subject),
            });
        }
        if self.has_boid() && self.have(species, |species| species.has_property(name)) {
            return Ok(Sensor::Property(name.into()));
        }
        let whose = || if reference.of_target { msg::its_target() } else { msg::this_species() };
        let lacks = |key, message| unknown(word, message, Some(Missing::Key(key, name.into())));
        let is_partly_hidden = species.iter().any(|species| species.has_property(name));
        match SENSORS.into_iter().find(|(known, _)| *known == american(name) && !is_partly_hidden) {
            None => unknown(word, self.unknown_name(reference, species), Some(Missing::Name(name.into()))),
            Some((_, Sensor::Energy)) if !self.have(species, |species| species.feeding.is_some()) => {
                lacks("feeding", msg::sensor_needs_key(whose(), name, "feeding"))
            }
            Some((_, Sensor::Resting)) if !self.have(species, |species| species.catching.is_some()) => {
                lacks("catching", msg::never_rests(whose()))
            }
            Some((_, Sensor::OnGrass)) if scenario.grass.is_none() => lacks(GRASS, msg::grass_missing()),
            Some((_, sensor)) => Ok(sensor),
        }
    }

    /// The parameters, definitions, fields and states.
    fn shared_names(&self) -> impl Iterator<Item = &'a str> {
        let scenario = self.scenario();
        let variables = scenario.species.values().flat_map(|species| species.variables.values());
        let states = std::collections::BTreeSet::from_iter(variables.flat_map(|variable| &variable.states));
        scenario
            .parameters
            .keys()
            .chain(scenario.definitions.keys())
            .chain(scenario.fields.keys())
            .chain(states)
            .map(String::as_str)
    }

    fn unknown_name(&self, reference: &Reference, species: &[&Species]) -> Message {
        let name = reference.name.text.as_str();
        let properties = species.iter().flat_map(|species| species.properties()).filter(|known| *known != name);
        let sensors = SENSORS.map(|(name, _)| name);
        unspaced_minus(name).unwrap_or_else(|| match name {
            _ if SEARCHES.contains(&name) && self.among.is_some() => msg::did_you_mean_other(name),
            _ if SEARCHES.contains(&name) => msg::sensor_needs_subject(name),
            _ if reference.of_target => {
                msg::unknown_target_name(excerpt(name), suggest(name, properties.chain(sensors)))
            }
            _ => msg::unknown_name(excerpt(name), suggest(name, properties.chain(self.shared_names()).chain(sensors))),
        })
    }

    fn without_a_boid(&self, name: &str) -> Message {
        let hint = |built_in: &[&'a str]| suggest(name, built_in.iter().copied().chain(self.shared_names()));
        unspaced_minus(name).unwrap_or_else(|| match self.scope.context {
            Context::Score => msg::unknown_score_term(excerpt(name), hint(&PLAYER_TOTALS.map(|(name, _)| name))),
            Context::Metric => msg::outside_species_total(excerpt(name)),
            Context::Cell | Context::FieldFormula => msg::unknown_in_field(excerpt(name), hint(&OF_POINTS)),
            _ => msg::unknown_in_formula(excerpt(name), hint(&["tick"])),
        })
    }
}

/// The message for a name that was surely meant as a subtraction.
fn unspaced_minus(name: &str) -> Option<Message> {
    name.contains('-').then(|| msg::minus_needs_spaces(excerpt(name), excerpt(name.replace('-', " - ").trim_end())))
}

impl Scenario {
    /// The message that `name` is no species or group, and with `or_food` neither the food nor the grass.
    pub(crate) fn unknown_subject(&self, name: &str, or_food: bool) -> Message {
        if or_food && name == GRASS {
            return msg::grass_missing();
        }
        let others = [FOOD].into_iter().chain(self.grass.as_ref().map(|_| GRASS)).filter(|_| or_food);
        let known = self.species.keys().chain(self.groups.keys()).map(String::as_str).chain(others);
        msg::unknown_species(excerpt(name), suggest(name, known))
    }
}
