//! What a game compiles to: a player's rules, and the `reward` and `observe` of a species that is played.

use flockd_scenario::columns::Column;
use flockd_scenario::language::Value;
use flockd_scenario::{PlayerRule, Scenario};

use super::compile::Compiler;
use super::program::{Expression, Program, Root};
use super::{Rule, Search, Species};

/// A rule takes as long to compile as this many characters do.
const LENGTH_OF_RULE: usize = 20;

/// One player's rules.
pub struct PlayerProgram {
    /// The index of the species whose boids follow them.
    pub species: usize,
    pub program: Program,
    pub rules: Vec<Rule>,
    /// For each rule, the index of each variable that it sets, with the value.
    pub sets: Vec<Vec<(usize, Root)>>,
    pub searches: Vec<Search>,
    /// The characters that were compiled, with some for each rule.
    pub length: usize,
    /// Whether a rule is skipped, since it does not fit the scenario.
    pub has_faults: bool,
}

/// What a learning agent senses.
#[derive(Default)]
pub struct Observations {
    pub program: Program,
    /// One for each number, in the order of `names`.
    pub roots: Vec<Root>,
    pub names: Vec<String>,
}

impl PlayerProgram {
    /// `columns` are those of every species, and `compiled` is the species at the index `own`.
    pub fn new(
        scenario: &Scenario,
        columns: &[Vec<Column>],
        own: usize,
        compiled: &Species,
        rules: &[PlayerRule],
    ) -> Self {
        let (written, faults) = scenario.under_rules(&compiled.name, rules);
        let length = rules.iter().map(|rule| rule.length() + LENGTH_OF_RULE).sum();
        let compiler = Compiler::new(scenario, columns, own).with(&written);
        let mut program = compiler.program();
        let (mut rules, mut sets) = (Vec::new(), Vec::new());
        for rule in written.rules.iter().flatten() {
            rules.push(compiler.rule(rule, &mut program));
            let variables = written.variables.keys().zip(&compiled.variables).enumerate();
            sets.push(Vec::from_iter(variables.filter_map(|(index, (name, variable))| {
                let (key, text) = (format!("rules.{}.set.{name}", rule.name), rule.set.get(name)?.text());
                Some((index, compiler.fitted(&mut program, variable.domain, &key, &text)))
            })));
        }
        let program = program.finish();
        let searches = compiled.list_searches_of(own, std::slice::from_ref(&program), None);
        Self { species: own, program, rules, sets, searches, length, has_faults: !faults.is_empty() }
    }
}

impl Compiler<'_> {
    /// The game's `reward` and `observe` for this species.
    pub fn of_game(&self) -> (Option<Expression>, Observations) {
        let (mut reward, mut program) = (None, self.program());
        let (mut roots, mut names) = (Vec::new(), Vec::new());
        for ((path, _), resolved) in self.scenario.read_for_players(self.species) {
            let Some(name) = path.strip_prefix("play.observe.") else {
                let mut program = self.program();
                let root = program.number(&resolved.tree);
                reward = Some(Expression { program: program.finish(), root });
                continue;
            };
            match program.value(&resolved.tree) {
                Value::Number(number) => {
                    roots.push(program.root(number));
                    names.push(name.into());
                }
                Value::Vector(parts) => {
                    roots.extend(program.roots(parts));
                    names.extend(["x", "y"].map(|axis| format!("{name}.{axis}")));
                }
            }
        }
        (reward, Observations { program: program.finish(), roots, names })
    }
}
