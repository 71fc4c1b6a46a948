//! From a scenario to its [`Model`].

use flockd_scenario as written;
use flockd_scenario::columns::Column;
use flockd_scenario::language::{Node, Scope, Symbol};
use flockd_scenario::{Domain, Falloff, Flocking, Scenario, Targeting, VariableStart};

use super::field::Field;
use super::graph::{Graph, Owner, target};
use super::passes::{Cone, FlockingDefaults, Pass, Role};
use super::program::{Expression, Program, ProgramBuilder, Root};
use super::{
    Attribute, Behavior, Breeding, Catching, Deposit, Extremes, Feeding, LifeEvent, Model, Prey, Rule, Species, Target,
    Trait, Variable, Weighted,
};
use crate::math::space::Space;

impl Model {
    /// Compiles a checked scenario. `steerable` says whether a boid of the named species has had a goal or an owner.
    pub fn new(scenario: &Scenario, steerable: impl Fn(&str) -> bool) -> Self {
        let columns = &Column::of_all(scenario, steerable);
        let compile = |(own, name): (usize, &String)| Compiler::new(scenario, columns, own).compile(name);
        let mut species: Vec<Species> = scenario.species.keys().enumerate().map(compile).collect();
        for own in 0..species.len() {
            let extremes = Extremes { sight: species[own].sight.most, speed: species[own].max_speed.most };
            species[own].searches = species[own].list_searches(own, &species, extremes);
        }
        Self {
            space: Space::new(&scenario.world),
            fields: Field::all(scenario),
            score: scenario.score().map(|score| score.tree),
            regrow: scenario.grass.as_ref().map_or(1, |grass| grass.regrow),
            feeds_first: species.iter().any(|species| species.steering_program.reads_energy_of_neighbors()),
            species,
        }
    }

    /// The columns of each species.
    pub fn columns(&self) -> Vec<Vec<Column>> {
        self.species.iter().map(|species| species.columns.clone()).collect()
    }
}

/// Compiles the parts of one species.
pub struct Compiler<'a> {
    pub(super) scenario: &'a Scenario,
    /// Those of every species.
    columns: &'a [Vec<Column>],
    own: usize,
    pub(super) species: &'a written::Species,
}

impl<'a> Compiler<'a> {
    pub fn new(scenario: &'a Scenario, columns: &'a [Vec<Column>], own: usize) -> Self {
        Self { scenario, columns, own, species: scenario.species.values().nth(own).expect("it is a species' index") }
    }

    /// The same for the species as it is under a player's rules.
    pub fn with(self, species: &'a written::Species) -> Self {
        Self { species, ..self }
    }

    /// An empty program of this species.
    pub fn program(&self) -> ProgramBuilder<'a> {
        self.program_against(self.own)
    }

    /// The same, in which `target.` is a boid of the species `prey`.
    fn program_against(&self, prey: usize) -> ProgramBuilder<'a> {
        ProgramBuilder::new(Graph::new(Owner {
            scenario: self.scenario,
            columns: self.columns,
            species: self.own,
            prey,
            cell: None,
        }))
    }

    /// A program for the term of each total over the whole species in its `metrics`.
    pub fn metric_programs(&self) -> Vec<Program> {
        let mut programs = Vec::new();
        for (name, metric) in &self.species.metrics {
            self.read(&format!("metrics.{name}"), &metric.text()).value_with_totals(&|_| 0.0, &mut |total| {
                let mut program = self.program();
                let term = program.value(&total.term);
                program.roots(term.vector());
                programs.push(program.finish());
                term.map(|_| 0.0)
            });
        }
        programs
    }

    /// The expression at `key` of this species.
    pub fn read(&self, key: &str, text: &str) -> Node<Symbol> {
        Scope::of(self.scenario, self.species, key).read(text).tree
    }
}

impl Compiler<'_> {
    fn compile(&self, name: &str) -> Species {
        let species = self.species;
        let mut passes = Vec::new();
        let (mut steering, mut feeding_program) = (self.program(), self.program());
        let weighted = |(name, it): (&String, &written::Behavior)| Weighted {
            behavior: self.behavior(name, it, &mut passes, &mut steering),
            weight: it.weight() as f32,
            scale: it
                .scale()
                .map(|scale| steering.number(&self.read(&format!("behaviors.{name}.scale"), &scale.text()))),
        };
        let mut behaviors = species.behaviors.iter().map(weighted).collect();
        let columns = &self.columns[self.own];
        let index_of = |wanted: Column| columns.iter().position(|column| *column == wanted);
        let owner = index_of(Column::Owner);
        let goal_behavior =
            (owner.is_some() && !self.scenario.names_goal(species)).then(|| add_arrival(&mut behaviors));
        let (sine, cosine) = libm::sincos(species.max_turn.to_radians());
        let top_speed = self.range_of("max_speed").map_or(species.max_speed, |[_, most]| most);
        let hunters = self.scenario.species.values().flat_map(|other| &other.catching);
        let is_played = self.scenario.play.iter().any(|play| play.species.iter().any(|played| played == name));
        let (reward, observations) = if is_played { self.of_game() } else { Default::default() };
        let mut compiled = Species {
            name: name.into(),
            min_speed: species.min_speed.min(top_speed) as f32,
            max_speed: self.key("max_speed", species.max_speed),
            max_force: self.key("max_force", species.max_force.unwrap_or(f64::INFINITY)),
            max_turn: (species.max_turn < 180.0).then_some([cosine as f32, sine as f32]),
            noise: (species.noise / 360.0) as f32,
            sight: self.key("sight", species.sight),
            cone: Cone::new(species.view_angle),
            anticipation: species.anticipation as f32,
            lookahead: species.lookahead as f32,
            clearance: species.clearance as f32,
            traits: species.traits.iter().map(|(name, it)| self.one_trait(name, it)).collect(),
            variables: species.variables.iter().map(|(name, it)| self.variable(name, it, &mut steering)).collect(),
            deposits: self.deposits(&mut steering),
            start_order: self.scenario.start_order(species),
            columns: columns.clone(),
            ranges: columns.iter().map(|column| column.range(species).map(|end| end as f32)).collect(),
            feeding: species.feeding.as_ref().map(|it| self.feeding(it, &mut feeding_program)),
            catching: species.catching.as_ref().map(|it| self.catching(it)),
            death: species.death.as_ref().map(|it| self.event("death", it.when.as_ref(), &it.chance)),
            breeding: species.breeding.as_ref().map(|it| Breeding {
                event: self.event("breeding", it.when.as_ref(), &it.chance),
                share: it.share as f32,
                limit: it.limit as usize,
            }),
            behaviors,
            passes,
            rules: species.rules().iter().map(|rule| self.rule(rule, &mut steering)).collect(),
            feeding_program: feeding_program.finish(),
            steering_program: steering.finish(),
            takes_rules: self.scenario.takes_rules(name),
            reward,
            observations,
            goal_behavior,
            energy: index_of(Column::Energy),
            owner,
            goal: index_of(Column::GoalX).zip(index_of(Column::GoalY)).map(Into::into),
            usual_radius: 0.0,
            hunted: self.scenario.members(hunters.map(|catching| &catching.target)).contains(&self.own),
            searches: Vec::new(),
        };
        compiled.usual_radius =
            compiled.radius_for(self.own, compiled.sight.most, (species.anticipation * top_speed) as f32);
        compiled
    }

    /// The range of a trait or a variable, within that of the key which it takes the place of.
    fn range_of(&self, name: &str) -> Option<[f64; 2]> {
        Column::of_property(self.species, name).map(|column| column.range(self.species))
    }

    fn key(&self, name: &str, written: f64) -> Attribute {
        let most = self.range_of(name).map_or(written, |[_, most]| most) as f32;
        Attribute { most, column: self.species.properties().position(|known| known == name) }
    }

    fn one_trait(&self, name: &str, written: &written::Trait) -> Trait {
        Trait {
            name: name.into(),
            start: written.start.ends().map(|end| end as f32),
            range: self.range_of(name).unwrap_or_default().map(|end| end as f32),
            mutation: written.mutation as f32,
        }
    }

    fn variable(&self, name: &str, written: &written::Variable, steering: &mut ProgramBuilder) -> Variable {
        let domain = written.domain(name);
        let mut updates = Vec::new();
        for (rule, index) in self.species.rules.iter().flatten().zip(0..) {
            let key = format!("rules.{}.set.{name}", rule.name);
            updates
                .extend(rule.set.get(name).map(|set| (Some(index), self.fitted(steering, domain, &key, &set.text()))));
        }
        let key = format!("variables.{name}.next");
        updates.extend(written.next.as_ref().map(|next| (None, self.fitted(steering, domain, &key, &next.text()))));
        let mut program = self.program();
        let root =
            self.fitted(&mut program, domain, &format!("variables.{name}.start"), &start_text(&written.start, domain));
        let column = self.species.properties().position(|known| known == name).unwrap_or_default();
        Variable { column, domain, start: Expression { program: program.finish(), root }, updates }
    }

    /// The expression at `key`, as a value of a variable.
    pub(super) fn fitted(&self, program: &mut ProgramBuilder, domain: Domain, key: &str, text: &str) -> Root {
        let result = program.value(&self.read(key, text)).number();
        let value = domain.fit(&mut program.graph, result);
        program.root(value)
    }

    fn deposits(&self, steering: &mut ProgramBuilder) -> Vec<Deposit> {
        let mut deposits = Vec::new();
        for (field, (name, _)) in self.scenario.fields.iter().enumerate().filter(|(_, (_, it))| it.formula.is_none()) {
            let amounts = self.species.rules.iter().flatten().zip(0..).filter_map(|(rule, index)| {
                let amount = self.read(&format!("rules.{}.add.{name}", rule.name), &rule.add.get(name)?.text());
                Some((Some(index), steering.number(&amount)))
            });
            deposits.extend(Some(Deposit { field, amounts: amounts.collect() }).filter(|it| !it.amounts.is_empty()));
        }
        deposits
    }

    fn feeding(&self, written: &written::Feeding, program: &mut ProgramBuilder) -> Feeding {
        Feeding {
            start: written.start.map(|end| end as f32),
            full: written.full as f32,
            reach: written.reach as f32,
            gain: written.gain as f32,
            bite: written.bite as f32,
            decay: written.decay as f32,
            graze: self.scenario.grass.as_ref().map_or(0.0, |_| written.graze as f32),
            cost: written.cost.as_ref().map(|cost| program.number(&self.read("feeding.cost", &cost.text()))),
        }
    }

    fn catching(&self, written: &written::Catching) -> Catching {
        let prey = |species| {
            let success = written.success.as_ref().map(|success| {
                let mut program = self.program_against(species);
                let root = program.number(&self.read("catching.success", &success.text()));
                Expression { program: program.finish(), root }
            });
            Prey { species, success }
        };
        Catching {
            prey: self.scenario.members([&written.target]).into_iter().map(prey).collect(),
            reach: written.reach as f32,
            respawn: written.respawn,
            gain: written.gain as f32,
            rest: written.rest as f32,
        }
    }

    fn event(&self, key: &str, when: Option<&written::Expression>, chance: &written::Expression) -> LifeEvent {
        let mut program = self.program();
        let when = when.map(|when| program.condition(&self.read(&format!("{key}.when"), &when.text())));
        let chance = program.number(&self.read(&format!("{key}.chance"), &chance.text()));
        LifeEvent { program: program.finish(), when, chance }
    }

    fn target(&self, name: &str) -> Target {
        target(&self.scenario.subject(name).expect("the scenario was checked"))
    }

    fn behavior(
        &self,
        name: &str,
        behavior: &written::Behavior,
        passes: &mut Vec<Pass>,
        program: &mut ProgramBuilder,
    ) -> Behavior {
        let chase = |aim: &Targeting, away, predict| Behavior::Chase {
            target: self.target(&aim.target),
            in_sight: aim.in_sight,
            away,
            predict,
            slowing_radius: 0.0,
        };
        match behavior {
            written::Behavior::Separation(it) => self.flocking(it, behavior.falloff(), Role::Separation, passes),
            written::Behavior::Alignment(it) => self.flocking(it, Falloff::Linear, Role::Alignment, passes),
            written::Behavior::Cohesion(it) => self.flocking(it, behavior.falloff(), Role::Cohesion, passes),
            written::Behavior::Seek(aim) => chase(aim, false, false),
            written::Behavior::Flee(aim) => chase(aim, true, false),
            written::Behavior::Pursue(aim) => chase(aim, false, true),
            written::Behavior::Evade(aim) => chase(aim, true, true),
            &written::Behavior::Arrive { ref target, in_sight, slowing_radius, .. } => {
                let target = self.target(target);
                let slowing_radius = slowing_radius as f32;
                Behavior::Chase { target, in_sight, away: false, predict: false, slowing_radius }
            }
            &written::Behavior::Wander { ahead, radius, .. } => {
                Behavior::Wander { ahead: ahead as f32, radius: radius as f32 }
            }
            &written::Behavior::AvoidCollision { brake, .. } => {
                Behavior::Avoid { obstacles: false, brake: brake as f32 }
            }
            &written::Behavior::AvoidObstacles { brake, .. } => {
                Behavior::Avoid { obstacles: true, brake: brake as f32 }
            }
            &written::Behavior::StayInside { margin, .. } => Behavior::StayInside { margin: margin as f32 },
            &written::Behavior::Drift { x, y, .. } => Behavior::Drift([x as f32, y as f32]),
            written::Behavior::Force { formula, .. } => {
                let force = program.value(&self.read(&format!("behaviors.{name}.formula"), formula));
                Behavior::Force(program.roots(force.vector()))
            }
        }
    }

    fn flocking(&self, flocking: &Flocking, falloff: Falloff, role: Role, passes: &mut Vec<Pass>) -> Behavior {
        let with = flocking.with.as_ref().map_or(vec![self.own], |names| self.scenario.members(names));
        let sight = self.range_of("sight");
        let defaults =
            FlockingDefaults::of(self.species, sight.map_or(self.species.sight, |[_, most]| most), sight.is_some());
        let pass = defaults.join(passes, flocking, with, role, falloff);
        Behavior::Flock { pass, role, response: flocking.response, include_self: flocking.include_self }
    }

    pub(super) fn rule(&self, rule: &written::Rule, program: &mut ProgramBuilder) -> Rule {
        let behavior = |name| self.species.behaviors.keys().position(|known| known == name);
        Rule {
            name: rule.name.clone(),
            when: rule
                .when
                .as_ref()
                .map(|when| program.condition(&self.read(&format!("rules.{}.when", rule.name), when))),
            behaviors: rule.behaviors.iter().filter_map(behavior).collect(),
        }
    }
}

/// Adds an `arrive` at the goal to a species' behaviors, and returns its index.
fn add_arrival(behaviors: &mut Vec<Weighted>) -> usize {
    let arrive =
        Behavior::Chase { target: Target::Goal, in_sight: false, away: false, predict: false, slowing_radius: 100.0 };
    behaviors.push(Weighted { behavior: arrive, weight: 1.0, scale: None });
    behaviors.len() - 1
}

/// A `start` as an expression. In a draw between two states, each state is as likely as the next.
fn start_text(start: &VariableStart, domain: Domain) -> String {
    match start {
        VariableStart::Expression(expression) => expression.text().into(),
        VariableStart::Between([low, high]) if domain.is_whole => {
            format!("min({high:e}, floor({low:e} + {:e} * random()))", high - low + 1.0)
        }
        VariableStart::Between([low, high]) => format!("min({high:e}, {low:e} + {:e} * random())", high - low),
    }
}
