//! Players entering and leaving, and who they are.

use std::collections::{BTreeMap, BTreeSet};

use flockd_protocol::{Command, Problem};
use flockd_scenario::columns::Column;
use flockd_scenario::input::Fault;
use flockd_scenario::{Checks, limits};

use super::entries::Choices;
use super::game::{Game, Player};
use super::goals::player_id;
use super::population::Site;
use super::rounds::RESPAWN_TICKS;
use super::state::World;
use crate::messages as msg;

impl World {
    /// Returns the ids of the player's boids, which are none if they must first wait.
    pub(crate) fn enter(&mut self, checks: Checks, id: Option<u32>, choices: Choices) -> Result<Vec<u32>, Problem> {
        let table = self.table()?;
        let (boids, steers, takes_rules) = (table.boids as usize, table.steer, table.rules);
        let id = named(id)?;
        let new = Player { id, ..self.checked_entry(checks, choices)? };
        let species = self.species_at(&new.species)?;
        let place = self.game.players.binary_search_by_key(&id, |player| player.id);
        if place.is_err() && self.game.players.len() >= limits::PLAYERS {
            return Err(Problem::conflict(msg::game_is_full(limits::PLAYERS)));
        }
        let earlier = self.game.players.iter().chain(&self.game.absent).find(|player| player.id == id);
        let is_changed = earlier.is_some_and(|earlier| !earlier.has_entry_of(&new));
        if takes_rules && is_changed && self.is_in_round() {
            return Err(Problem::new(409, "in_round", msg::rules_are_fixed()));
        }
        if (steers || takes_rules) && self.arithmetic.remembers_players && place.is_ok() && !is_changed {
            let mut ids = Vec::from_iter(self.slots_of(id, species).map(|slot| self.flocks[species].boids.id[slot]));
            ids.sort_unstable();
            return Ok(ids);
        }
        self.check_room_for(self.most_by_breeding() + boids * (1 + usize::from(steers)), boids)?;
        self.withdraw_boids_of(id);
        let at = place.unwrap_or_else(|at| {
            let earlier = self.game.absent.extract_if(.., |player| player.id == id).next();
            self.game.players.insert(at, earlier.unwrap_or(Player { id, ..Player::default() }));
            at
        });
        let player = &mut self.game.players[at];
        let starts_afresh = takes_rules && (is_changed || player.tallies.is_empty() && new.rules.is_some());
        (player.species, player.traits, player.rules, player.program) =
            (new.species, new.traits, new.rules, new.program);
        if starts_afresh {
            player.clear_totals();
        }
        if steers && self.arithmetic.remembers_players && player.back_at.is_some_and(|tick| tick > self.tick) {
            return Ok(Vec::new());
        }
        Ok(self.give_boids(at, species, boids))
    }

    pub(crate) fn leave(&mut self, player: Option<u32>) -> Result<(), Problem> {
        let id = named(player)?;
        self.withdraw_boids_of(id);
        let left = self.game.place_of(id).map(|at| self.game.players.remove(at));
        self.game.absent.extend(left.filter(|_| self.arithmetic.remembers_players));
        self.game.absent.drain(..self.game.absent.len().saturating_sub(limits::PLAYERS));
        Ok(())
    }

    /// Gives each player who is first in a pair the id that is second.
    pub(crate) fn renumber_players(&mut self, pairs: &[[u32; 2]]) -> Result<(), Problem> {
        let mut taken = self.known_players();
        for &[_, new] in pairs {
            if !taken.insert(player_id(new)?) {
                return Err(Fault::new("ids", msg::player_id_taken(new)).into());
            }
        }
        let new_ids = BTreeMap::from_iter(pairs.iter().filter(|[old, _]| *old != 0).map(|&[old, new]| (old, new)));
        let renumbered = |id: u32| new_ids.get(&id).copied().unwrap_or(id);
        for (flock, species) in self.flocks.iter_mut().zip(&self.model.species) {
            let Some(owners) = species.owner else { continue };
            flock.columns[owners].iter_mut().for_each(|owner| *owner = renumbered(*owner as u32) as f32);
        }
        for player in self.game.entries_mut() {
            player.id = renumbered(player.id);
            if let Some((_, Some(hunter))) = &mut player.caught_by {
                *hunter = renumbered(*hunter);
            }
        }
        self.game.players.sort_unstable_by_key(|player| player.id);
        Ok(())
    }

    /// Every player's id that it holds anywhere.
    pub fn known_players(&self) -> BTreeSet<u32> {
        let ids =
            self.game.entries().flat_map(|player| [Some(player.id), player.caught_by.as_ref().and_then(|it| it.1)]);
        ids.flatten().chain(self.owned().map(|(owner, ..)| owner)).collect()
    }

    /// Whether this player is in the game, or owns a boid.
    pub fn has_player(&self, id: u32) -> bool {
        self.game.place_of(id).is_some() || self.owned().any(|(owner, ..)| owner == id)
    }

    /// A copy in which no player but `viewer` has a score, or owns a boid.
    pub fn as_seen_by(&self, viewer: Option<u32>) -> Self {
        let mut copy = self.without_rules(|id| Some(id) == viewer);
        for (species, compiled) in self.model.species.iter().enumerate() {
            let Some(owners) = compiled.owner else { continue };
            for slot in 0..self.flocks[species].len() {
                if self.owner_at(species, slot).is_some_and(|owner| Some(owner) != viewer) {
                    copy.flocks[species].columns[owners][slot] = Column::Owner.info().blank;
                    copy.set_goal((species, slot), None);
                }
            }
        }
        let is_viewer = |player: &Player| Some(player.id) == viewer;
        copy.game.players.retain(is_viewer);
        copy.game.absent.retain(is_viewer);
        copy.game
            .round
            .iter_mut()
            .flat_map(|round| &mut round.result)
            .for_each(|it| it.retain(|(player, _)| is_viewer(player)));
        copy
    }

    /// Drops the players whose species the scenario no longer offers, and the game with its table.
    pub(crate) fn follow_play(&mut self) {
        let scenario = &self.scenario;
        match &scenario.play {
            Some(play) => self
                .game
                .players
                .retain(|it| play.species.contains(&it.species) && scenario.species.contains_key(&it.species)),
            None => self.game = Game::default(),
        }
    }

    /// The commands that would enter the same players, with the same choices, in another world.
    pub fn play_commands(&self) -> Vec<Command> {
        let entry = |it: &Player| Command::Play {
            player: Some(it.id),
            species: Some(it.species.clone()),
            traits: it.traits.clone(),
            rules: it.program.as_ref().and(it.rules.as_deref()).map(Vec::from),
        };
        self.game.players.iter().map(entry).collect()
    }

    pub(crate) fn species_of(&self, player: usize) -> usize {
        self.species_at(&self.game.players[player].species).expect("a player whose species goes is dropped")
    }

    pub(crate) fn give_boids(&mut self, player: usize, species: usize, count: usize) -> Vec<u32> {
        self.game.players[player].back_at = None;
        self.flocks[species].steerable = true;
        let give = |_| {
            let Player { id, traits, rests_until, .. } = &self.game.players[player];
            let compiled = &self.model.species[species];
            let mut columns = self.with_traits(species, traits);
            if let Some(column) = compiled.owner {
                columns[column] = *id as f32;
            }
            if let Some(column) = compiled.column(&Column::Rest) {
                columns[column] = (rests_until.saturating_sub(self.tick) as f32).min(compiled.ranges[column][1]);
            }
            let boid = self.new_boid(species, Site::Start, [None; 2], columns);
            self.flocks[species].push(&boid);
            boid.particle.id
        };
        (0..count).map(give).collect()
    }

    pub(crate) fn slots_of(&self, player: u32, species: usize) -> impl Iterator<Item = usize> {
        let owners = self.owners(species).unwrap_or_default().iter().enumerate();
        owners.filter(move |(_, owner)| **owner == player as f32).map(|(slot, _)| slot)
    }

    /// Removes a player's boids. Their next ones finish any rest, and in a round come as late as after a catch.
    fn withdraw_boids_of(&mut self, id: u32) {
        let is_playing =
            self.game.is_in_round() && self.game.round.as_ref().is_some_and(|round| round.starts <= self.tick);
        for species in 0..self.flocks.len() {
            let slots = Vec::from_iter(self.slots_of(id, species).map(|slot| slot as u32));
            let rests = self
                .column(species, &Column::Rest)
                .into_iter()
                .flat_map(|rests| slots.iter().map(|&slot| rests[slot as usize]));
            let rest = rests.fold(0.0, f32::max) as u64;
            if self.arithmetic.remembers_players
                && !slots.is_empty()
                && let Some(player) = self.game.player(Some(id))
            {
                player.rests_until = player.rests_until.max(self.tick + rest);
                player.back_at = player.back_at.max(is_playing.then_some(self.tick + RESPAWN_TICKS));
            }
            self.remove_boids(species, &slots);
        }
    }
}

fn named(player: Option<u32>) -> Result<u32, Problem> {
    let missing = || Fault::new("player", msg::player_missing());
    player_id(player.ok_or_else(missing)?)
}
