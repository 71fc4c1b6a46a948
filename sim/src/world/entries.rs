//! What players enter: checking, pricing and compiling their rules, and keeping those from others.

use std::collections::BTreeMap;
use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::Participant;
use flockd_protocol::play::{EntryReview, PlayerEntry};
use flockd_scenario::input::{Fault, Faults};
use flockd_scenario::{Checks, Entry, PlayerRule, Scenario, Species};

use super::flock::{NO_RULE, PLAYERS_RULE};
use super::game::Player;
use super::state::World;
use crate::cancel::CancelToken;
use crate::messages as msg;
use crate::model::Model;
use crate::model::game::PlayerProgram;

/// The share of a tick that a player's rules may take for each of their boids.
const SHARE_OF_TICK: f64 = 1.0 / 2_000.0;

/// The species, the traits and the rules of a `play`.
pub type Choices<'a> = (Option<&'a str>, &'a BTreeMap<String, f64>, Option<&'a [PlayerRule]>);

impl World {
    /// A player with these choices and no id, if the game allows them.
    pub(super) fn checked_entry(&self, checks: Checks, (species, traits, rules): Choices) -> Result<Player, Problem> {
        let table = self.table()?;
        let name = self.scenario.played(table, species, traits)?;
        let player = Player { species: name.into(), traits: traits.clone(), ..Player::default() };
        let rules = match rules {
            None if table.rules && !table.steer => return Err(Problem::invalid(msg::game_needs_rules())),
            Some(_) if !table.rules => return Err(Problem::invalid(msg::game_takes_no_rules())),
            None => return Ok(player),
            Some(rules) => rules,
        };
        let species = self.species_at(name)?;
        let program = self.compile_rules(species, rules);
        let faults = match (checks, program.has_faults) {
            (Checks::Stored, _) => Vec::new(),
            (Checks::All, true) => self.scenario.entry_faults(name, rules),
            (Checks::All, false) => Vec::from_iter(self.cost_fault(&program, rules, table.boids)),
        };
        match faults.is_empty() {
            true => Ok(Player { rules: Some(rules.into()), program: Some(program.into()), ..player }),
            false => Err(Faults::from(faults).into()),
        }
    }

    fn compile_rules(&self, species: usize, rules: &[PlayerRule]) -> PlayerProgram {
        PlayerProgram::new(&self.scenario, &self.model.columns(), species, &self.model.species[species], rules)
    }

    /// The refusal of rules that would take too much of a tick, at the rule that costs most.
    fn cost_fault(&self, program: &PlayerProgram, rules: &[PlayerRule], boids: u32) -> Option<Fault> {
        let share = self.share_of_tick(program);
        let of_rule = |index: usize| self.share_of_tick(&self.compile_rules(program.species, &rules[index..=index]));
        let hundredths_of_percent = |share: f64| 1e4 * share * f64::from(boids);
        (share > SHARE_OF_TICK).then(|| {
            let shares = (0..rules.len()).map(|index| (index, of_rule(index)));
            let (costliest, _) = shares.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            let [needed, allowed] = [hundredths_of_percent(share).ceil(), hundredths_of_percent(SHARE_OF_TICK).round()];
            Fault::new(format!("rules.{costliest}"), msg::entry_too_costly(needed / 100.0, allowed / 100.0))
        })
    }

    /// What the game makes of an entry. It changes nothing.
    pub fn review(&self, entry: Entry) -> Result<EntryReview, Problem> {
        let choices = (entry.species.as_deref(), &entry.traits, Some(&entry.rules[..]));
        let (errors, warnings) = match self.checked_entry(Checks::All, choices) {
            Ok(player) => (Vec::new(), self.scenario.entry_warnings(&player.species, &entry.rules).list().into()),
            Err(problem) if problem.errors.is_empty() => return Err(problem),
            Err(problem) => (problem.errors, Vec::new()),
        };
        Ok(EntryReview { entry, errors, warnings })
    }

    /// Compiles every player's rules for the scenario as it now is.
    pub(crate) fn compile_players(&mut self) {
        self.compile_players_that(|_| true);
    }

    pub(super) fn compile_players_that(&mut self, is_chosen: impl Fn(&[PlayerRule]) -> bool) {
        for at in 0..self.game.players.len() {
            let Player { species, rules, .. } = &self.game.players[at];
            if rules.as_deref().is_some_and(&is_chosen) {
                let rules = rules.as_ref().filter(|_| self.scenario.takes_rules(species));
                let program = rules.map(|rules| Arc::new(self.compile_rules(self.species_of(at), rules)));
                self.game.players[at].program = program;
            }
        }
    }

    /// How many players have a rule that is skipped, since it no longer fits the scenario.
    pub(crate) fn broken_entries(&self) -> usize {
        self.programs().filter(|program| program.has_faults).count()
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = &PlayerProgram> {
        self.game.players.iter().filter_map(|player| player.program.as_deref())
    }

    /// The rules that the boid at one index of [`World::boids`] follows in place of its species' own.
    pub(crate) fn program_at(&self, species: usize, at: usize) -> Option<&PlayerProgram> {
        self.game.program_of(self.owner_at(species, at)?, species)
    }

    /// The player whose rules a living boid follows, if it follows any.
    pub fn author_of(&self, id: u32) -> Result<Option<u32>, Problem> {
        let (species, at) = self.boid_at(id)?;
        Ok(self.program_at(species, at).and(self.owner_at(species, at)))
    }

    /// Whether this player is in the game, with no rules of their own.
    pub fn is_steered(&self, player: u32) -> bool {
        self.game.place_of(player).is_some_and(|at| self.game.players[at].program.is_none())
    }

    /// Whether it holds the rules of any player.
    pub fn has_players_rules(&self) -> bool {
        self.game.has_rules()
    }

    /// A copy with the rules of only those players that are `kept`. The others' boids follow their species' rules in it.
    pub fn without_rules(&self, kept: impl Fn(u32) -> bool) -> Self {
        let mut copy = self.clone();
        for player in copy.game.entries_mut().filter(|player| !kept(player.id)) {
            (player.rules, player.program, player.tallies) = (None, None, Vec::new());
        }
        let rules = copy.flocks.iter_mut().flat_map(|flock| &mut flock.rule);
        rules.filter(|rule| **rule >= PLAYERS_RULE).for_each(|rule| *rule = NO_RULE);
        copy
    }

    /// What each player in the game has entered. A world knows no names, so each is `Player ID`.
    pub fn entries(&self, cancel: &CancelToken) -> Vec<PlayerEntry> {
        let result = self.game.round.as_ref().and_then(|round| round.result.clone());
        let standings = result.unwrap_or_else(|| self.standings(cancel));
        let entry = |player: &Player| {
            let scored = standings.iter().find(|(scored, _)| scored.id == player.id && scored.has_entry_of(player));
            PlayerEntry {
                player: Participant::unnamed(player.id),
                species: player.species.clone(),
                traits: player.traits.clone(),
                rules: player.rules.as_deref().map(Vec::from),
                score: scored.map(|(_, score)| *score),
                tallies: scored.map_or(&player.tallies, |(scored, _)| &scored.tallies).clone(),
            }
        };
        self.game.players.iter().map(entry).collect()
    }

    /// Counts the rule that each player's boid has just followed.
    pub(crate) fn tally_rules(&mut self) {
        for (flock, species) in self.flocks.iter().zip(&self.model.species).filter(|(_, it)| it.takes_rules) {
            let owners = species.owner.iter().flat_map(|&column| &flock.columns[column]);
            for (&owner, &rule) in owners.zip(&flock.rule).filter(|(owner, _)| **owner != 0.0) {
                if let Some(tally) = self.game.player(Some(owner as u32)).and_then(|player| player.tally(rule)) {
                    tally.fired += 1;
                }
            }
        }
    }
}

/// Tells which rules may read a number that the formulas have changed from `old` to `new`. Only those are compiled again,
/// since formulas apply in every tick, and compiling 200 entries takes longer than one.
pub(super) fn outdated<'a>(
    (old, old_model): (&Scenario, &Model),
    (new, model): (&'a Scenario, &Model),
) -> impl Fn(&[PlayerRule]) -> bool + use<'a> {
    let is_alike =
        |(old, new): (&Species, &Species)| (old.view_angle, &old.variables) == (new.view_angle, &new.variables);
    let reads_alike = (&old.definitions, &old.fields) == (&new.definitions, &new.fields)
        && old.species.values().zip(new.species.values()).all(is_alike)
        && old_model.species.iter().zip(&model.species).all(|(old, new)| old.columns == new.columns);
    let changed = new.parameters.iter().filter(|(name, value)| old.parameters.get(*name) != Some(value));
    let mut names = Vec::from_iter(changed.map(|(name, _)| name));
    let definitions = new.definitions.values().map(|it| it.text());
    let mut shared = definitions.chain(new.fields.values().filter_map(|it| Some(it.formula.as_ref()?.text())));
    if shared.any(|text| names.iter().any(|name| text.contains(*name))) {
        names.extend(new.definitions.keys().chain(new.fields.keys()));
    }
    move |rules| {
        let mut texts = rules.iter().flat_map(PlayerRule::texts);
        !reads_alike || texts.any(|text| names.iter().any(|name| text.contains(*name)))
    }
}
