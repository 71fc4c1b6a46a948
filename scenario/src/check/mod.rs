//! The checks that a schema cannot state: names, references between parts, and places inside the world.

mod entry;
mod expressions;
mod fields;
mod life;
mod play;
mod reachability;
mod runnable;
mod variables;
mod warnings;

use std::cell::OnceCell;

use crate::edit::draft::outline;
use crate::edit::formulas::Formulas;
use crate::edit::path::{PathTarget, find};
use crate::input::{Fault, Faults, excerpt, suggest};
use crate::language::{Subject, is_name_character};
use crate::message::Message;
use crate::metrics::MetricColumns;
use crate::{COLOR_MODES, FOOD, GRASS, Rule, Scenario, Species, limits, messages as msg};

/// Past this many faults, places outside the world are no longer listed. There can be one for each placed boid.
const MAX_FAULTS: usize = 1_000;

/// What is wrong with a scenario that fits its schema. `before` is the scenario that it is a change of, if it is one.
pub fn faults(scenario: &Scenario, before: Option<&Scenario>) -> Vec<Fault> {
    let (formulas, of_formulas) = Formulas::checked(scenario);
    let mut checker = Checker::new(scenario, before, formulas);
    checker.all(of_formulas);
    checker.faults
}

struct Checker<'a> {
    scenario: &'a Scenario,
    before: Option<&'a Scenario>,
    formulas: Formulas,
    columns: OnceCell<MetricColumns>,
    has_faulty_definitions: bool,
    faults: Vec<Fault>,
}

/// The message for a change that removes something which `user` still needs.
fn in_use(removed: Message, user: &Message) -> Message {
    msg::still_in_use(&removed, user)
}

impl<'a> Checker<'a> {
    fn new(scenario: &'a Scenario, before: Option<&'a Scenario>, formulas: Formulas) -> Self {
        Self { scenario, before, formulas, columns: OnceCell::new(), has_faulty_definitions: false, faults: Vec::new() }
    }

    fn fault(&mut self, path: impl Into<String>, message: Message) {
        self.faults.push(Fault::new(path, message));
    }

    /// Notes that a number does not fit the others, unless it has a formula. A formula's result need only be in its
    /// key's range, and a running world's scenario holds that result.
    fn out_of_range(&mut self, path: impl Into<String>, message: Message) {
        let path = path.into();
        if !self.formulas.governs(&path) {
            self.fault(path, message);
        }
    }

    /// Whether the scenario had something before the change.
    fn had(&self, has: impl FnOnce(&Scenario) -> bool) -> bool {
        self.before.is_some_and(has)
    }

    fn all(&mut self, of_formulas: Vec<Fault>) {
        let scenario = self.scenario;
        if scenario.population() > limits::BOIDS.into() {
            let total = scenario.population();
            let limit = limits::BOIDS;
            self.fault("species", msg::too_many_boids(total, limit));
        } else if scenario.most_boids() > limits::BOIDS.into() {
            let message = msg::could_breed_too_many(scenario.most_boids(), limits::BOIDS);
            self.fault("species", message);
        }
        for name in scenario.parameters.keys() {
            self.value_name(format!("parameters.{}", excerpt(name)), name);
        }
        self.namespace();
        self.definitions();
        for (index, food) in scenario.food.iter().enumerate() {
            self.place(|| format!("food.{index}"), [food.x, food.y]);
        }
        for (index, obstacle) in scenario.obstacles.iter().enumerate() {
            self.place(|| format!("obstacles.{index}"), [obstacle.x, obstacle.y].map(Some));
        }
        for (index, sign) in scenario.signs.iter().enumerate() {
            self.place(|| format!("signs.{index}"), [sign.x, sign.y].map(Some));
        }
        for (name, species) in &scenario.species {
            let path = format!("species.{}", excerpt(name));
            self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
            if name == FOOD {
                self.faults.push(Fault::key(&path, msg::food_is_reserved()));
            }
            self.species(&path, name, species);
        }
        self.walls();
        self.groups();
        self.fields();
        self.grass();
        self.charts();
        self.play();
        self.formulas();
        self.faults.extend(of_formulas);
        if !scenario.sliders.is_empty() {
            self.sliders();
        }
    }

    /// Checks a name that expressions use.
    fn value_name(&mut self, path: String, name: &str) {
        self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
        if name.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            self.faults.push(Fault::key(path, msg::name_reads_as_number()));
        }
    }

    fn in_order(&mut self, path: String, [low, high]: [f64; 2]) -> bool {
        if low > high {
            self.out_of_range(path, msg::ends_out_of_order(low, high));
        }
        low <= high
    }

    /// Checks points that are lists: `[x, y]`, or two of those in one.
    fn corners(&mut self, path: impl Fn() -> String, numbers: &[f64]) {
        let world = &self.scenario.world;
        for (index, (&value, side)) in numbers.iter().zip([world.width, world.height].into_iter().cycle()).enumerate() {
            if value > side && self.faults.len() < MAX_FAULTS {
                self.out_of_range(format!("{}.{index}", path()), msg::outside_world(value, side));
            }
        }
    }

    fn walls(&mut self) {
        let walls = &self.scenario.walls;
        let segments: usize = walls.iter().map(|wall| wall.points.len().saturating_sub(1)).sum();
        if segments > limits::WALL_SEGMENTS {
            let limit = limits::WALL_SEGMENTS;
            self.fault("walls", msg::too_many_segments(segments, limit));
        }
        for (index, wall) in walls.iter().enumerate() {
            for (nth, point) in wall.points.iter().enumerate() {
                self.corners(|| format!("walls.{index}.points.{nth}"), point);
            }
        }
    }

    fn groups(&mut self) {
        let scenario = self.scenario;
        for (name, members) in &scenario.groups {
            let path = format!("groups.{}", excerpt(name));
            self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
            if name == FOOD || scenario.species.contains_key(name) {
                self.faults.push(Fault::key(&path, msg::group_name_taken()));
            }
            self.species_list(&path, members, &msg::the_group(excerpt(name)));
        }
    }

    /// Checks a list of species, in which no group may stand.
    fn species_list(&mut self, path: &str, names: &[String], user: &Message) {
        let known = &self.scenario.species;
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !known.contains_key(*name)) {
            let unknown = || msg::unknown_species(excerpt(name), suggest(name, known.keys()));
            self.fault(format!("{path}.{index}"), self.removed_subject(name, user).unwrap_or_else(unknown));
        }
        self.no_repeats(path, names);
    }

    fn place(&mut self, path: impl Fn() -> String, position: [Option<f64>; 2]) {
        let world = &self.scenario.world;
        for ((axis, side), value) in [("x", world.width), ("y", world.height)].into_iter().zip(position) {
            if let Some(value) = value.filter(|&value| value > side && self.faults.len() < MAX_FAULTS) {
                self.out_of_range(format!("{}.{axis}", path()), msg::outside_world(value, side));
            }
        }
    }

    /// If the change removed the species, group or grass `name`, the message that `user` needs it.
    fn removed_subject(&self, name: &str, user: &Message) -> Option<Message> {
        let before =
            self.before.filter(|before| before.subject(name).is_some() && self.scenario.subject(name).is_none())?;
        let removed = match (before.species.contains_key(name), before.groups.contains_key(name)) {
            (true, _) => msg::the_species(name),
            (_, true) => msg::the_group(name),
            _ => msg::quoted(GRASS),
        };
        Some(in_use(removed, user))
    }

    /// Checks that `name` is a species or a group, or also the food or the grass.
    fn target(&mut self, path: String, name: &str, or_food: bool, user: &Message) {
        if !self.scenario.subject(name).is_some_and(|subject| or_food || matches!(subject, Subject::Boids(_))) {
            self.fault(
                path,
                self.removed_subject(name, user).unwrap_or_else(|| self.scenario.unknown_subject(name, or_food)),
            );
        }
    }

    fn no_repeats(&mut self, path: &str, names: &[String]) {
        for (index, name) in names.iter().enumerate().filter(|(index, name)| names[..*index].contains(name)) {
            self.fault(format!("{path}.{index}"), msg::listed_twice(excerpt(name)));
        }
    }

    /// Checks that a color is `#rrggbb` or one of the `modes`.
    fn color(&mut self, path: String, color: &str, modes: Vec<&str>) {
        let digits = color.strip_prefix('#').unwrap_or_default();
        if !modes.contains(&color) && (digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit())) {
            let hint = suggest(color, ["#rrggbb"].into_iter().chain(modes));
            self.fault(path, msg::not_a_color(excerpt(color), &hint));
        }
    }

    fn species(&mut self, path: &str, owner: &str, species: &Species) {
        if let Some(color) = &species.color {
            let pictures = self.scenario.fields.iter().filter(|(_, field)| field.source().is_some());
            let modes = COLOR_MODES.into_iter().chain(species.properties()).chain(pictures.map(|(name, _)| &**name));
            self.color(format!("{path}.color"), color, modes.collect());
        }
        for (index, color) in species.colors.iter().enumerate() {
            self.color(format!("{path}.colors.{index}"), color, Vec::new());
        }
        for (index, boid) in species.boids.iter().enumerate() {
            self.place(|| format!("{path}.boids.{index}"), [boid.x, boid.y].map(Some));
        }
        if let Some(area @ [left, top, right, bottom]) = species.start_area {
            self.corners(|| format!("{path}.start_area"), &area);
            if left > right || top > bottom {
                self.out_of_range(format!("{path}.start_area"), msg::corners_swapped());
            } else if species.start_radius.is_some() {
                self.fault(format!("{path}.start_area"), msg::two_start_areas());
            }
        }
        if let Some(feeding) = &species.feeding {
            self.in_order(format!("{path}.feeding.start"), feeding.start);
        }
        self.traits(path, species);
        self.variables(path, species);
        if let Some(catching) = &species.catching {
            let user = msg::the_catching(excerpt(owner));
            self.target(format!("{path}.catching.target"), &catching.target, false, &user);
        }
        for (name, behavior) in &species.behaviors {
            let path = format!("{path}.behaviors.{}", excerpt(name));
            self.faults.extend(name_fault(name, false).map(|message| Fault::key(&path, message)));
            let user = msg::the_behavior_of(excerpt(name), excerpt(owner));
            if let Some(target) = behavior.target() {
                self.target(format!("{path}.target"), target, true, &user);
            }
            let with = behavior.flocking().and_then(|flocking| flocking.with.as_deref()).unwrap_or_default();
            for (index, other) in with.iter().enumerate() {
                self.target(format!("{path}.with.{index}"), other, false, &user);
            }
            self.no_repeats(&format!("{path}.with"), with);
        }
        let rules = species.rules.as_deref().unwrap_or_default();
        for (index, rule) in rules.iter().enumerate() {
            let repeated = rules[..index].iter().any(|earlier| earlier.name == rule.name);
            let repeat = || repeated.then(|| msg::rule_name_taken(&rule.name));
            match name_fault(&rule.name, true).or_else(repeat) {
                Some(message) => self.fault(format!("{path}.rules.{index}.name"), message),
                None => self.rule(&format!("{path}.rules.{}", rule.name), rule, owner, species),
            }
        }
        self.expressions(path, owner, species);
    }

    fn rule(&mut self, path: &str, rule: &Rule, owner: &str, species: &Species) {
        self.behaviors(path, &rule.behaviors, owner, species, &msg::the_rule_of(&rule.name, excerpt(owner)));
        self.sets(path, rule, owner, species);
        self.adds(path, rule, owner);
        if let Some(color) = &rule.color {
            self.color(format!("{path}.color"), color, Vec::new());
        }
    }

    /// Checks the `do` of the rule at `path`.
    fn behaviors(&mut self, path: &str, names: &[String], owner: &str, species: &Species, user: &Message) {
        for (index, name) in names.iter().enumerate() {
            if species.behaviors.contains_key(name) {
                continue;
            }
            let message =
                if self.had(|before| before.species.get(owner).is_some_and(|it| it.behaviors.contains_key(name))) {
                    in_use(msg::the_behavior(name), user)
                } else {
                    let hint = suggest(name, species.behaviors.keys());
                    msg::unknown_behavior(excerpt(name), &hint)
                };
            self.fault(format!("{path}.do.{index}"), message);
        }
        self.no_repeats(&format!("{path}.do"), names);
    }

    fn sliders(&mut self) {
        let sliders = &self.scenario.sliders;
        let mut value = outline(self.scenario, &Vec::from_iter(sliders.iter().map(|slider| slider.path.as_str())));
        for (index, slider) in sliders.iter().enumerate() {
            let path = format!("sliders.{index}");
            let [low, high] = slider.range;
            match find(&mut value, &slider.path, false) {
                Err(fault) => self.fault(format!("{path}.path"), Faults::from(fault).into()),
                Ok(PathTarget { schema, .. }) if !schema.allows("number") && !schema.allows("integer") => {
                    self.fault(format!("{path}.path"), msg::slider_needs_number(&slider.path));
                }
                Ok(_) if low >= high => {
                    self.fault(format!("{path}.range"), msg::slider_range_out_of_order(low, high));
                }
                Ok(PathTarget { schema, .. }) => {
                    let out_of_range =
                        slider.range.into_iter().find_map(|end| schema.check_number(&mut end.into()).err());
                    self.faults.extend(out_of_range.map(|message| Fault::new(format!("{path}.range"), message)));
                }
            }
        }
    }
}

/// What is wrong with `name` as a name, if anything. Only rules may have `spaces`.
pub fn name_fault(name: &str, spaces: bool) -> Option<Message> {
    let allowed = if spaces { msg::name_characters_with_spaces() } else { msg::name_characters() };
    let fits = name.chars().all(|c| is_name_character(c) || spaces && c == ' ');
    (!fits || name.trim().is_empty() || name.chars().count() > limits::NAME_LENGTH)
        .then(|| msg::invalid_name(excerpt(name), limits::NAME_LENGTH, &allowed))
}
