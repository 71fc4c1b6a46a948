//! Tournaments: all entries play one round together for each seed, and are ranked by their mean scores.
//!
//! `flockd tournament` and the server both run theirs through this module, so their tables have the same bytes.

mod comparison;
mod entries;
mod standings;

use std::sync::Arc;

pub use entries::{Entrant, entries_table, read_entrants};
use flockd_protocol::{Command, TICKS_PER_SECOND};
use flockd_scenario::message::{Message, counted};
use flockd_scenario::{Checks, Scenario};
use flockd_sim::{CancelToken, World};
pub use standings::Standings;

use crate::messages as msg;

/// The length of a round in a game that states none.
const USUAL_TICKS: u32 = 60 * TICKS_PER_SECOND;
/// The most ticks between two reports of progress.
const STRETCH: u32 = 100;

pub struct Tournament {
    pub scenario: Arc<Scenario>,
    /// In the order of their ids.
    pub entrants: Vec<Entrant>,
    /// The rounds have the seeds from 1 to this.
    pub seeds: u32,
    pub ticks: u32,
    /// The version of the arithmetic that its rounds go by.
    engine: u32,
}

impl Tournament {
    /// Checks that all can enter, so that no round can fail. A rule that does not fit the scenario is skipped, as in a room.
    pub fn new(
        scenario: Arc<Scenario>,
        mut entrants: Vec<Entrant>,
        seeds: u32,
        ticks: Option<u32>,
        engine: u32,
    ) -> Result<Self, Message> {
        let play = scenario.play.as_ref().filter(|play| play.rules).ok_or_else(msg::no_game_of_rules)?;
        if entrants.is_empty() {
            return Err(msg::no_entries());
        }
        entrants.sort_by_key(|entrant| entrant.player.id);
        let ticks = ticks.or(play.round).unwrap_or(USUAL_TICKS);
        let tournament = Self { scenario, entrants, seeds, ticks, engine };
        tournament.begin(1).map(|_| tournament)
    }

    fn begin(&self, seed: u32) -> Result<World, Message> {
        let mut world = World::with_engine(self.scenario.clone(), seed.into(), self.engine);
        let enter = |Entrant { player, entry }: &Entrant| Command::enter(Some(player.id), entry.clone());
        let start = Command::StartRound { ticks: Some(self.ticks), countdown: Some(0) };
        for command in self.entrants.iter().map(enter).chain([start]) {
            world.apply_with(Checks::Stored, &command).map_err(|problem| problem.detail)?;
        }
        Ok(world)
    }

    /// How so many of its rounds were played, in words.
    pub fn method(&self, rounds: usize) -> String {
        let (entries, rounds, ticks) = (self.entrants.len(), counted(rounds, "round"), self.ticks);
        format!("{entries} {} in {rounds} of {ticks} ticks", if entries == 1 { "entry" } else { "entries" })
    }

    /// The world in which the round with this seed begins.
    pub fn world(&self, seed: u32) -> World {
        self.begin(seed).expect("the same entries have begun a round before")
    }

    /// Each entrant's score in one round, unless that is canceled. Tells `ran` of each stretch of ticks.
    pub fn play(&self, seed: u32, cancel: &CancelToken, mut ran: impl FnMut(u64)) -> Option<Vec<f64>> {
        let mut world = self.world(seed);
        for done in (0..self.ticks).step_by(STRETCH as usize) {
            let stretch = STRETCH.min(self.ticks - done).into();
            world = world.try_advance(stretch, cancel)?;
            ran(stretch);
        }
        let mut scores = world.scores().scores;
        scores.sort_by_key(|score| score.id);
        Some(scores.into_iter().map(|score| score.score).collect())
    }
}
