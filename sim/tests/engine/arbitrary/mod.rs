//! Random scenarios and commands that reach every part of the model.

mod expressions;
mod fields;

use flockd_protocol::Command;
use flockd_scenario::Scenario;
use flockd_sim::World;
use rand::prelude::*;
use serde_json::{Value, json};

pub const KINDS: [&str; 14] = [
    "separation",
    "alignment",
    "cohesion",
    "seek",
    "flee",
    "pursue",
    "evade",
    "arrive",
    "wander",
    "avoid_collision",
    "avoid_obstacles",
    "stay_inside",
    "drift",
    "force",
];
const SPECIES: [&str; 3] = ["a", "b", "c"];

/// The sort of numbers to draw.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    /// As people write them, with boids spread out or in clumps.
    Usual,
    /// Boids and radii on a coarse lattice: ties everywhere, and nothing to round.
    Lattice,
    /// Often the least or the most that is legal.
    Extreme,
}

pub struct Arbitrary {
    rng: StdRng,
    numbers: Numbers,
    size: [f64; 2],
    species: usize,
    /// Whether the scenario has grass, a group, traits and the rest of life.
    lives: bool,
    /// Whether it also has definitions, variables and totals.
    has_variables: bool,
    has_fields: bool,
    /// The species made so far that have energy.
    feeders: Vec<&'static str>,
}

/// What a species has for its expressions to read.
#[derive(Clone, Default)]
struct Senses {
    feeds: bool,
    catches: bool,
    traits: Vec<String>,
    place: Place,
    /// Whether the neighbors of the total that it stands in have energy.
    among_feeders: bool,
}

/// Where in an expression a part stands.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Outside,
    InTotal,
    /// A `start`, or a definition that others use.
    NoTotals,
    /// A definition that is used inside totals.
    ReadsOther,
}

impl Arbitrary {
    pub fn new(seed: u64, numbers: Numbers) -> Self {
        Self {
            rng: StdRng::seed_from_u64(seed),
            numbers,
            size: [0.0; 2],
            species: 1,
            lives: false,
            has_variables: false,
            has_fields: false,
            feeders: Vec::new(),
        }
    }

    /// A scenario with up to `most` boids of each species.
    pub fn scenario(&mut self, most: usize) -> Scenario {
        let sides: &[f64] = match self.numbers {
            Numbers::Extreme => &[1.0, 1.5, 800.0, 999_999.9, 1e6],
            _ => &[100.0, 320.0, 500.0, 800.0, 1500.0],
        };
        (self.size, self.species) = ([self.pick(sides), self.pick(sides)], self.rng.random_range(1..=3));
        self.lives = self.rng.random_bool(0.6);
        self.has_variables = self.lives && self.rng.random_bool(0.5);
        // On a lattice boids sit right on the borders of cells.
        self.has_fields = self.lives && self.numbers != Numbers::Lattice && self.rng.random_bool(0.5);
        let mut species = json!({});
        for name in SPECIES.into_iter().take(self.species) {
            species[name] = self.one_species(most);
            self.feeders.extend(species[name]["feeding"].is_object().then_some(name));
        }
        let food = self.several(&[0, 1, 3, 40], |it| {
            let [x, y] = it.spot();
            json!({ "x": x, "y": y, "amount": it.number(20.0, 1e7) })
        });
        let obstacles = self.several(&[0, 0, 2, 30], |it| {
            let [x, y] = it.spot();
            json!({ "x": x, "y": y, "radius": it.number(40.0, 1e6) })
        });
        let mut scenario = json!({
            "world": { "width": self.size[0], "height": self.size[1], "edges": self.pick(&["wrap", "bounce"]) },
            "parameters": { "near": self.radius() }, "food": food, "obstacles": obstacles, "species": species,
        });
        // On a lattice boids sit right on walls, which leaves their side to rounding.
        if self.numbers != Numbers::Lattice {
            scenario["walls"] = self.several(&[0, 0, 1, 6], |it| json!({ "points": it.wall() })).into();
        }
        if self.lives {
            scenario["grass"] = self.grass();
            let play = json!({ "species": &SPECIES[..self.species], "steer": self.rng.random_bool(0.5), "boids": 3, "round": 4 });
            self.maybe(&mut scenario, "play", |_| play);
            scenario["groups"] = json!({ "some": &SPECIES[self.species / 3..self.species] });
            self.maybe(
                &mut scenario,
                "formulas",
                |it| json!({ "parameters.near": format!("{:e} + 10 * tick", it.radius()) }),
            );
        }
        if self.has_variables {
            scenario["definitions"] = self.definitions();
        }
        if self.has_fields {
            scenario["fields"] = self.fields();
        }
        crate::scenario(scenario)
    }

    fn wall(&mut self) -> Vec<[f64; 2]> {
        self.several(&[2, 2, 5], Self::spot)
    }

    fn grass(&mut self) -> Value {
        let cell = self.pick(&[40.0, 70.0, 300.0_f64]).max((self.size[0].max(self.size[1]) / 40.0).ceil());
        json!({ "cell": cell, "regrow": self.pick(&[1, 3, 30]), "start": self.pick(&[0.05, 0.5, 1.0]) })
    }

    /// A command for a world that began as the last scenario. Most are accepted.
    pub fn command(&mut self, world: &World) -> Command {
        let ([x, y], id, species) = (self.spot(), self.rng.random_range(0..4), self.name());
        let boid = self.rng.random_range(0..=world.population() as u32);
        let set = |path: &str, value: Value| json!({ "type": "set", "path": path, "value": value });
        let command = match self.rng.random_range(0..if self.has_fields { 38 } else { 31 }) {
            0 => json!({ "type": "move_food", "id": id, "x": x, "y": y }),
            1 => json!({ "type": "add_food", "amount": self.number(9.0, 1e7) }),
            2 => json!({ "type": "add_obstacle", "x": x, "y": y, "radius": self.number(50.0, 1e6) }),
            3 => json!({ "type": "move_obstacle", "id": id, "x": x, "y": y }),
            4 => json!({ "type": self.pick(&["remove_food", "remove_obstacle"]), "id": id }),
            5 => json!({ "type": "spawn", "species": species, "x": x, "y": y, "count": id * 5 + 1 }),
            6 => json!({ "type": "spawn", "species": species, "visit": id * 3 }),
            7 => json!({ "type": self.pick(&["move_boid", "remove_boid"]), "id": boid, "x": x, "y": y }),
            8 => json!({ "type": "clear_predators" }),
            9 => set(&format!("species.{species}"), self.one_species(30)),
            10 => set(&format!("species.{}", self.pick(&["b", "c", "A"])), Value::Null),
            11 => set("species.A", self.one_species(30)),
            12 => set(&format!("species.{species}.count"), self.rng.random_range(0..80).into()),
            13 => set("world.edges", self.pick(&["wrap", "bounce"]).into()),
            14 => set(self.pick(&["food", "obstacles"]), self.several(&[0, 2], |_| json!({})).into()),
            15 => {
                let unplaced: Value = world.scenario().species.keys().map(|it| (it, json!({ "boids": [] }))).collect();
                let terrain = json!({ "width": self.number(900.0, 1e6).max(1.0) });
                let patch =
                    json!({ "world": terrain, "food": [{}], "obstacles": [], "walls": [], "species": unplaced });
                json!({ "type": "patch", "patch": patch })
            }
            16 => set("grass", self.grass()),
            17 => set(&format!("species.{species}.traits.{}", self.pick(&["sight", "new"])), self.one_trait(80.0, 1e7)),
            18 => json!({ "type": "spawn", "species": species, "traits": { "bold": self.number(1.0, 1e7) } }),
            19 => json!({ "type": "add_wall", "points": self.wall() }),
            20 => json!({ "type": "move_wall", "id": id, "points": self.wall() }),
            21 => json!({ "type": "remove_wall", "id": id }),
            24 => json!({ "type": self.pick(&["play", "play", "leave"]), "player": id + 1, "species": species }),
            25 => json!({ "type": self.pick(&["start_round", "end_round"]), "countdown": id }),
            26 => json!({ "type": "set_owner", "id": boid, "player": id + 1 }),
            27 => return self.goals(world),
            28 => {
                json!({ "type": "set_variables", "id": boid, "variables": { "mood": "glad", "phase": self.signed(900.0, 1e7) } })
            }
            29 => {
                json!({ "type": "spawn", "species": species, "count": 3, "variables": { "charge": self.signed(2.0, 1e7) } })
            }
            30 => set(&format!("species.{species}.variables.charge.range"), json!([-self.number(2.0, 1e7), 1])),
            31..34 => {
                let (radius, amount) = (self.radius(), self.signed(3.0, 1e7));
                json!({ "type": "paint", "field": "scent", "x": x, "y": y, "radius": radius, "amount": amount })
            }
            34 => json!({ "type": "set_field", "field": "soil", "values": [0, self.number(1.0, 1e7)], "first": id }),
            35.. => set("fields.soil", self.cells()),
            _ => {
                let other = self.one_species(0);
                let (key, value) = other.as_object().unwrap().iter().choose(&mut self.rng).unwrap();
                set(&format!("species.{species}.{key}"), value.clone())
            }
        };
        serde_json::from_value(command).unwrap()
    }

    /// Goals for some of a world's boids, or for none.
    pub fn goals(&mut self, world: &World) -> Command {
        let share = self.pick(&[0.0, 0.3, 0.3]);
        let ids =
            Vec::from_iter(world.state().boids.iter().map(|boid| boid.id).filter(|_| self.rng.random_bool(share)));
        Command::SteerMany {
            clear: Vec::new(),
            goals: ids.into_iter().map(|id| (id, self.spot())).map(|(id, [x, y])| (id, x, y)).collect(),
        }
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).unwrap().clone()
    }

    fn several<T>(&mut self, counts: &[usize], mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.pick(counts)).map(|_| make(self)).collect()
    }

    /// Now and then, gives `table` one more key.
    fn maybe<T: Into<Value>>(&mut self, table: &mut Value, key: &str, make: impl FnOnce(&mut Self) -> T) {
        if self.rng.random_bool(0.4) {
            table[key] = make(self).into();
        }
    }

    /// From 0 to `usual`, or as an extreme up to `legal`.
    fn number(&mut self, usual: f64, legal: f64) -> f64 {
        let plain = self.rng.random_range(0.0..usual);
        match self.numbers {
            Numbers::Extreme => self.pick(&[0.0, 1e-44, 1e-20, 3e-15, 1e-7, plain, plain, legal, legal]),
            _ => plain,
        }
    }

    fn signed(&mut self, usual: f64, legal: f64) -> f64 {
        self.number(usual, legal) * self.pick(&[1.0, -1.0])
    }

    fn radius(&mut self) -> f64 {
        let widest = self.pick(&[30.0, 80.0, 80.0, 200.0, 1.2 * self.size[0].min(2000.0)]);
        let radius = self.number(widest, 1e7);
        if self.numbers == Numbers::Lattice { (radius / 10.0).round() * 10.0 } else { radius }
    }

    /// Close to 0 and 180 degrees, a cosine in 32 bits places the edge of a cone less exactly than the twin does.
    fn view_angle(&mut self) -> f64 {
        if self.numbers == Numbers::Extreme { self.number(180.0, 180.0) } else { self.rng.random_range(10.0..170.0) }
    }

    fn spot(&mut self) -> [f64; 2] {
        self.size.map(|side| match self.numbers {
            Numbers::Lattice => f64::from(self.rng.random_range(0..side as u32 / 10)) * 10.0,
            _ => self.number(side, side).min(side),
        })
    }

    fn name(&mut self) -> &'static str {
        self.pick(&SPECIES[..self.species])
    }

    fn target(&mut self) -> &'static str {
        match self.rng.random_range(0..10) {
            0..3 => "food",
            3 | 4 if self.lives => "grass",
            5 if self.lives && self.rng.random_bool(0.3) => "goal",
            _ => self.boids(),
        }
    }

    /// A species or a group.
    fn boids(&mut self) -> &'static str {
        if self.lives && self.rng.random_bool(0.3) { "some" } else { self.name() }
    }

    fn placed(&mut self, count: usize) -> Vec<Value> {
        let clumps = [self.spot(), self.spot(), [0.0; 2]];
        let boid = |_| {
            let (mut spot, mut velocity) = (self.spot(), [self.signed(4.0, 1e7), self.signed(4.0, 1e7)]);
            match self.numbers {
                Numbers::Usual => {
                    let center = self.pick(&clumps);
                    spot = [0, 1].map(|axis| (center[axis] + self.signed(40.0, 0.0)).rem_euclid(self.size[axis]));
                }
                Numbers::Lattice => velocity = velocity.map(f64::round),
                Numbers::Extreme => {}
            }
            let [vx, vy] = if self.rng.random_bool(0.1) { [0.0; 2] } else { velocity };
            json!({ "x": spot[0], "y": spot[1], "vx": vx, "vy": vy })
        };
        (0..count).map(boid).collect()
    }

    fn one_species(&mut self, most: usize) -> Value {
        let count = self.pick(&[0, 1, 9, most / 3, most, most]).min(most);
        let placed = if self.numbers == Numbers::Lattice { count } else { self.pick(&[0, count / 2, count]).min(500) };
        let mut species = json!({ "count": count, "boids": self.placed(placed), "sight": self.radius() });
        species["max_speed"] = self.number(8.0, 1e7).into();
        let numbers = [
            ("min_speed", 3.0, 1e7),
            ("max_force", 2.0, 1e7),
            ("max_turn", 180.0, 180.0),
            ("noise", 90.0, 360.0),
            ("anticipation", 6.0, 1e3),
            ("lookahead", 90.0, 1e7),
            ("clearance", 40.0, 1e7),
            ("start_radius", 300.0, 1e7),
            ("start_speed", 9.0, 1e7),
        ];
        for (key, usual, legal) in numbers {
            self.maybe(&mut species, key, |it| it.number(usual, legal));
        }
        self.maybe(&mut species, "view_angle", Self::view_angle);
        self.maybe(&mut species, "feeding", |it| {
            let [full, gain, bite, decay] = [50.0, 30.0, 3.0, 3.0].map(|usual| it.number(usual, 1e7));
            json!({ "start": [-40, 60], "reach": it.radius(), "full": full, "gain": gain, "bite": bite, "decay": decay })
        });
        self.maybe(
            &mut species,
            "catching",
            |it| json!({ "target": it.boids(), "reach": it.number(25.0, 1e7), "respawn": it.rng.random_bool(0.7) }),
        );
        let names = ["one", "two", "three", "four", "five", "six"];
        species["behaviors"] = names.iter().map(|name| (*name, self.behavior())).collect();
        let senses = &self.life(&mut species);
        let rule = |(nth, name): (usize, &str)| {
            let count = self.rng.random_range(0..=5);
            let mut rule =
                json!({ "name": name, "do": names.choose_multiple(&mut self.rng, count).collect::<Vec<_>>() });
            if nth < 2 || self.rng.random_bool(0.3) {
                rule["when"] = self.condition(2, senses).into();
            }
            if self.has_variables && self.rng.random_bool(0.7) {
                rule["set"] = json!({ self.pick(&["mood", "phase", "charge"]): self.amount(2, senses) });
            }
            if self.has_fields && self.rng.random_bool(0.7) {
                rule["add"] = json!({ self.pick(&["scent", "soil"]): self.amount(1, senses) });
            }
            rule
        };
        let rules: Value = ["first", "second", "third"].into_iter().enumerate().map(rule).collect();
        if self.rng.random_bool(0.7) {
            species["rules"] = rules;
        }
        species
    }

    /// In a scenario that lives, gives a species some traits and expressions.
    fn life(&mut self, species: &mut Value) -> Senses {
        let mut senses = Senses {
            feeds: species["feeding"].is_object(),
            catches: species["catching"].is_object(),
            ..Senses::default()
        };
        if !self.lives {
            return senses;
        }
        let mut traits = json!({});
        for (name, usual) in [("bold", 1.0), ("max_speed", 8.0), ("max_force", 2.0), ("sight", 150.0)] {
            self.maybe(&mut traits, name, |it| it.one_trait(usual, 1e7));
        }
        senses.traits = traits.as_object().unwrap().keys().cloned().collect();
        species["traits"] = traits;
        if self.has_variables {
            species["variables"] = self.variables(&senses);
        }
        for behavior in species["behaviors"].as_object_mut().unwrap().values_mut() {
            self.maybe(behavior, "scale", |it| it.amount(2, &senses));
            if behavior["kind"] == "force" {
                behavior["formula"] = self.vector(3, &senses).into();
            }
        }
        if senses.feeds {
            species["feeding"]["graze"] = self.number(20.0, 1e7).into();
            self.maybe(&mut species["feeding"], "cost", |it| it.amount(2, &senses));
        }
        if senses.catches {
            let field = if self.has_fields { "abs(target.scent)" } else { "target.x / 200" };
            let of_target = self.pick(&["target.speed", "target.age", "target.neighbors(some, near)", field]);
            let success = format!("{} / (1 + {of_target})", self.amount(1, &senses));
            let catching = &mut species["catching"];
            self.maybe(catching, "gain", |it| it.number(30.0, 1e7));
            self.maybe(catching, "rest", |it| it.rng.random_range(1..4));
            self.maybe(catching, "success", |_| success);
        }
        let event = |it: &mut Self| {
            let mut event = json!({ "chance": it.number(0.3, 1.0) });
            it.maybe(&mut event, "when", |it| it.condition(1, &senses));
            it.maybe(&mut event, "chance", |it| format!("{} / 5", it.amount(1, &senses)));
            event
        };
        self.maybe(species, "death", event);
        let limit = species["count"].as_u64().unwrap() + self.pick(&[3, 3, 60]);
        self.maybe(species, "breeding", |it| {
            let mut breeding = event(it);
            (breeding["limit"], breeding["share"]) = (limit.into(), it.number(1.0, 1.0).into());
            breeding
        });
        senses
    }

    /// The three that every species has, and now and then one that takes the place of a key.
    fn variables(&mut self, senses: &Senses) -> Value {
        let mut variables = json!({
            "mood": { "states": ["sad", "calm", "glad"], "start": "id % 3" },
            "phase": { "start": [-1, 2], "range": [-1, 2], "wraps": true },
            "charge": { "range": [-3, 3], "start": self.amount(1, &Senses { place: Place::NoTotals, ..senses.clone() }) },
        });
        let (name, usual) = self.pick(&[("max_speed", 8.0), ("max_force", 2.0), ("sight", 150.0)]);
        if !senses.traits.iter().any(|known| known == name) {
            self.maybe(&mut variables, name, |it| {
                let range = [0.0, it.number(usual, 1e7)];
                json!({ "start": range, "range": range })
            });
        }
        for variable in variables.as_object_mut().unwrap().values_mut() {
            self.maybe(variable, "next", |it| it.amount(2, senses));
        }
        variables
    }

    fn one_trait(&mut self, usual: f64, legal: f64) -> Value {
        let mut ends = [(); 4].map(|()| self.number(usual, legal));
        ends.sort_by(f64::total_cmp);
        json!({ "start": ends[1..3], "range": [ends[0], ends[3]], "mutation": self.number(usual / 10.0, legal) })
    }

    fn behavior(&mut self) -> Value {
        let kinds = self.pick(&[&KINDS[..3], &KINDS, &KINDS[13..]][..2 + usize::from(self.has_variables)]);
        let kind = self.pick(kinds);
        let mut behavior = json!({ "kind": kind, "weight": self.signed(2.0, 1e3) });
        let table = &mut behavior;
        match kind {
            "separation" | "alignment" | "cohesion" => {
                self.maybe(table, "radius", Self::radius);
                self.maybe(table, "include_self", |_| true);
                self.maybe(table, "response", |it| it.pick(&["raw", "direction"]));
                self.maybe(table, "with", |it| {
                    SPECIES[..it.species].choose_multiple(&mut it.rng, 2).copied().collect::<Vec<_>>()
                });
                if self.lives && self.rng.random_bool(0.2) {
                    table["with"] = json!(["some", "a"]);
                }
                if self.rng.random_bool(0.25) {
                    table["nearest"] = self.pick(&[1, 3, 7, 7, 9, 32]).into();
                }
                // The others keep to the settings that share one loop.
                if self.rng.random_bool(0.4) {
                    self.maybe(table, "inner_radius", |it| it.radius() / 2.0);
                    self.maybe(table, "view_angle", Self::view_angle);
                    table["falloff"] = self.pick(&["linear", "unit", "inverse"]).into();
                }
            }
            "force" => table["formula"] = "vector(0.5, y / 700) - velocity".into(),
            "wander" => {
                self.maybe(table, "ahead", |it| it.number(40.0, 1e3));
                self.maybe(table, "radius", Self::radius);
            }
            "avoid_collision" | "avoid_obstacles" => self.maybe(table, "brake", |it| it.number(1.0, 1e3)),
            "stay_inside" => self.maybe(table, "margin", Self::radius),
            "drift" => ["x", "y"].into_iter().for_each(|axis| table[axis] = self.signed(1.0, 1e7).into()),
            _ => {
                table["target"] = if self.lives && self.rng.random_bool(0.1) { "goal" } else { self.target() }.into();
                self.maybe(table, "in_sight", |_| true);
                if kind == "arrive" {
                    self.maybe(table, "slowing_radius", Self::radius);
                }
            }
        }
        behavior
    }
}
