//! One episode of a scenario with a `play` table, whose players' boids are agents.

use std::collections::BTreeMap;
use std::sync::Arc;

use flockd_protocol::{Command, Problem};
use flockd_scenario::{Entry, Scenario};
use flockd_sim::{CancelToken, World};

use crate::senses::{Location, Senses, goal_of, owned};

/// What all episodes share.
pub struct Setup {
    pub scenario: Arc<Scenario>,
    /// What each player plays. Their ids are their positions in this list, from 1.
    pub players: Vec<(Option<String>, BTreeMap<String, f64>)>,
    /// Those who play beside them by rules of their own, with the ids after theirs.
    pub opponents: Vec<Entry>,
    /// The most boids of one player that are agents at a time. Any more follow their own rules.
    pub slots_each: usize,
    /// The length of an episode, and of a step.
    pub ticks: u64,
    pub every: u64,
    pub senses: Senses,
}

/// One world's share of the arrays that a step fills in. All begin as zeros.
pub struct Report<'a> {
    /// For each slot.
    pub observations: &'a mut [f32],
    pub rewards: &'a mut [f64],
    pub alive: &'a mut [bool],
    pub died: &'a mut [bool],
    /// For each player.
    pub scores: &'a mut [f64],
    pub over: &'a mut bool,
}

pub struct Game {
    pub world: World,
    pub is_over: bool,
    /// The id and the location of the boid in each slot.
    slots: Vec<Option<(u32, Location)>>,
    /// The slots as they were a step ago.
    before: Vec<Option<(u32, Location)>>,
    /// Each player's score when they last had an agent to reward.
    rewarded: Vec<f64>,
}

impl Game {
    /// `scenario` is the setup's, or that with some values changed.
    pub fn new(setup: &Setup, scenario: Arc<Scenario>, seed: u64) -> Result<Self, Problem> {
        let mut world = World::new(scenario, seed);
        for ((species, traits), id) in setup.players.iter().cloned().zip(1..) {
            world.apply(&Command::Play { player: Some(id), species, traits, rules: None })?;
        }
        for (entry, id) in setup.opponents.iter().zip(setup.players.len() as u32 + 1..) {
            world.apply(&Command::enter(Some(id), entry.clone()))?;
        }
        let slots = vec![None; setup.players.len() * setup.slots_each];
        Ok(Self { rewarded: world.present_scores(), world, is_over: false, before: slots.clone(), slots })
    }

    /// Sends each agent in its direction, and runs a step's ticks.
    pub fn act(&mut self, setup: &Setup, directions: &[[f32; 2]], cancel: &CancelToken) {
        for (slot, &direction) in self.slots.iter().zip(directions) {
            let Some((_, location)) = *slot else { continue };
            self.world.set_goal(location, Some(goal_of(&self.world, location, direction, setup.every)));
        }
        let ticks = setup.every.min(setup.ticks - self.world.tick());
        (0..ticks).take_while(|_| !cancel.is_canceled()).for_each(|_| self.world.advance(1));
    }

    /// Tells what has become of the agents since the last report.
    pub fn report(&mut self, setup: &Setup, report: Report) {
        let has_boids = self.follow_boids(setup);
        let come_back = self.world.scenario().play.as_ref().is_some_and(|play| play.steer);
        self.is_over = self.world.tick() >= setup.ticks || !has_boids && !come_back;
        *report.over = self.is_over;
        report.scores.copy_from_slice(&self.world.present_scores()[..setup.players.len()]);
        let mut agents = Vec::with_capacity(self.slots.len());
        for (slot, agent) in self.slots.iter().enumerate() {
            report.alive[slot] = agent.is_some();
            report.died[slot] = self.before[slot].is_some() && agent.is_none();
            agents.extend(agent.map(|(_, location)| (slot, location)));
        }
        setup.senses.observe(&mut self.world, &mut agents, report.observations);
        for (player, (&score, rewarded)) in report.scores.iter().zip(&mut self.rewarded).enumerate() {
            let change = score - *rewarded;
            for slot in (player * setup.slots_each..).take(setup.slots_each).filter(|&it| self.before[it].is_some()) {
                report.rewards[slot] = change;
                *rewarded = score;
            }
        }
    }

    /// Finds each agent's boid again, and gives new boids the slots that have been empty for a step. Returns whether
    /// any player has a boid.
    fn follow_boids(&mut self, setup: &Setup) -> bool {
        std::mem::swap(&mut self.slots, &mut self.before);
        self.slots.fill(None);
        let slots_of = |owner: u32| (owner as usize - 1) * setup.slots_each..owner as usize * setup.slots_each;
        let mut new = Vec::new();
        let mut has_boids = false;
        for (owner, id, location) in owned(&self.world).filter(|&(owner, ..)| owner as usize <= setup.players.len()) {
            has_boids = true;
            match slots_of(owner).find(|&slot| self.before[slot].is_some_and(|(known, _)| known == id)) {
                Some(slot) => self.slots[slot] = Some((id, location)),
                None => new.push((id, owner, location)),
            }
        }
        new.sort_unstable();
        for (id, owner, location) in new {
            if let Some(slot) = slots_of(owner).find(|&slot| self.before[slot].or(self.slots[slot]).is_none()) {
                self.slots[slot] = Some((id, location));
            }
        }
        has_boids
    }
}
