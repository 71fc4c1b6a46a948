//! Rounds, and players' totals and scores.

use std::sync::atomic::AtomicU32;

use flockd_protocol::api::Participant;
use flockd_protocol::play::{Score, Scores, Standing};
use flockd_protocol::{Problem, play};
use flockd_scenario::columns::Column;
use flockd_scenario::language::{PlayerTotal, Symbol};
use flockd_scenario::{Play, limits};

use super::game::{Player, Round, Totals};
use super::state::World;
use crate::cancel::CancelToken;
use crate::math::random::noise_seed;
use crate::measure::metrics::Measurer;
use crate::messages as msg;

/// The ticks until a player who steers gets a new boid for one that they have lost.
pub(crate) const RESPAWN_TICKS: u64 = 60;
const COUNTDOWN: u32 = 180;
/// A score is cut to this either way, up to which JSON holds every whole number.
const HIGHEST: f64 = limits::WHOLE as f64;

/// Commands.
impl World {
    pub(crate) fn table(&self) -> Result<&Play, Problem> {
        let detail = msg::no_game();
        self.scenario.play.as_ref().ok_or_else(|| Problem::conflict(detail))
    }

    /// Returns the ids of the players' new boids, in the order of the players' ids.
    pub(crate) fn start_round(&mut self, ticks: Option<u32>, countdown: Option<u32>) -> Result<Vec<u32>, Problem> {
        let table = self.table()?;
        let length = ticks.or(table.round);
        let boids = table.boids as usize;
        let theirs = boids * self.game.players.len();
        let most = self.scenario.most_boids() as usize + theirs * (1 + usize::from(table.steer));
        self.check_room_for(most, self.scenario.population() as usize + theirs)?;

        let scenario = self.scenario.clone();
        self.visits.clear();
        self.game.absent.clear();
        self.start_fields();
        for (species, written) in scenario.species.values().enumerate() {
            self.flocks[species].retain(|_| false);
            self.populate(species, written);
        }
        self.grass = None;
        self.follow_grass();
        let starts = self.tick + u64::from(countdown.unwrap_or(COUNTDOWN));
        self.game.round = Some(Round { starts, ends: length.map(|ticks| starts + u64::from(ticks)), result: None });
        self.game.rounds = self.game.rounds.saturating_add(1);
        let mut ids = Vec::new();
        for at in 0..self.game.players.len() {
            let player = &mut self.game.players[at];
            player.clear_totals();
            player.rests_until = 0;
            ids.extend(self.give_boids(at, self.species_of(at), boids));
        }
        Ok(ids)
    }

    pub(crate) fn end_round(&mut self) -> Result<(), Problem> {
        match self.game.round.as_ref().map(|round| round.result.is_some()) {
            None => return Err(Problem::conflict(msg::no_round())),
            Some(true) => self.game.round = None,
            Some(false) => self.finish_round(&CancelToken::NEVER),
        }
        Ok(())
    }
}

/// In a tick.
impl World {
    /// The boids of each player, if they get new ones for those that they lose, and else 0.
    pub(crate) fn boids_kept_up(&self) -> u32 {
        self.scenario.play.as_ref().filter(|play| play.steer).map_or(0, |play| play.boids)
    }

    /// The most boids that may yet come back.
    pub(crate) fn boids_to_come_back(&self) -> usize {
        self.boids_kept_up() as usize * self.game.players.len()
    }

    /// Adds a tick for each living boid to its owner's totals, and their `player_bites`.
    pub(crate) fn count_lives(&mut self, player_bites: &mut [AtomicU32]) {
        if self.game.players.is_empty() {
            return;
        }
        let mut game = std::mem::take(&mut self.game);
        game.players.iter_mut().for_each(|player| player.totals.alive = 0);
        for (owner, _, has_goal) in self.owned() {
            if let Some(Player { totals, .. }) = game.player(Some(owner)) {
                totals.alive += 1;
                totals.steered += u64::from(has_goal);
            }
        }
        for (Player { totals, .. }, player_bites) in game.players.iter_mut().zip(player_bites) {
            totals.lifetime += u64::from(totals.alive);
            totals.bites += u64::from(std::mem::take(player_bites.get_mut()));
        }
        self.game = game;
    }

    /// The end of a tick: lost boids come back, rewards are added, and a round whose time is up ends.
    pub(crate) fn advance_game(&mut self, cancel: &CancelToken) {
        let wanted = self.boids_kept_up();
        for at in 0..self.game.players.len() {
            let player = &mut self.game.players[at];
            let missing = wanted.saturating_sub(player.totals.alive).min(u32::MAX - self.next_boid);
            player.back_at = (missing > 0).then(|| player.back_at.unwrap_or(self.tick + RESPAWN_TICKS));
            if player.back_at.is_some_and(|tick| tick <= self.tick)
                && self.population() + (missing as usize) <= limits::BOIDS as usize
            {
                self.give_boids(at, self.species_of(at), missing as usize);
            }
        }
        self.add_rewards(cancel);
        if self.game.round.as_ref().is_some_and(|round| round.result.is_none() && round.ends == Some(self.tick)) {
            self.finish_round(cancel);
        }
    }

    fn finish_round(&mut self, cancel: &CancelToken) {
        let result = Some(self.standings(cancel));
        let starts = self.game.round.as_ref().map_or(self.tick, |round| round.starts.min(self.tick));
        self.game.round = Some(Round { starts, ends: Some(self.tick), result });
    }
}

/// Reading.
impl World {
    /// How many are in the game.
    pub fn players(&self) -> usize {
        self.game.players.len()
    }

    /// The latest round, if there has been one.
    pub fn round(&self) -> Option<play::Round> {
        let Round { starts, ends, result } = self.game.round.as_ref()?;
        Some(play::Round { number: self.game.rounds, starts: *starts, ends: *ends, over: result.is_some() })
    }

    /// Whether a round has been started, and is not over.
    pub fn is_in_round(&self) -> bool {
        self.game.is_in_round()
    }

    /// The ids of all who have a boid or a score, rising.
    pub fn player_ids(&self) -> Vec<u32> {
        let finished = self.game.round.iter().flat_map(|round| &round.result).flatten().map(|(player, _)| player);
        let scored = self.game.players.iter().chain(finished).map(|player| player.id);
        let mut ids = Vec::from_iter(scored.chain(self.owned().map(|(owner, ..)| owner)));
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// How the players stand: now, or once a round is over at its end. A world knows no names, so each is `Player ID`.
    pub fn scores(&self) -> Scores {
        self.try_scores(&CancelToken::NEVER)
    }

    /// The same. If it is canceled, the scores are wrong and must be dropped.
    pub fn try_scores(&self, cancel: &CancelToken) -> Scores {
        let mut standings =
            self.game.round.as_ref().and_then(|it| it.result.clone()).unwrap_or_else(|| self.standings(cancel));
        standings.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut scores: Vec<Score> = Vec::new();
        for ((player, score), place) in standings.into_iter().zip(1..) {
            let Player { id, species, traits, totals, caught_by, .. } = player;
            let Totals { alive, lifetime, steered, catches, bites, births, caught, points } = totals;
            let (caught_by, hunter) = caught_by.unzip();
            let place = scores.last().filter(|above| above.score == score).map_or(place, |above| above.place);
            let Participant { name, color, .. } = Participant::unnamed(id);
            scores.push(Score {
                id,
                name,
                color,
                place,
                score,
                alive,
                lifetime,
                steered,
                catches,
                bites,
                births,
                caught,
                points,
                species,
                traits,
                caught_by,
                caught_by_player: hunter.flatten(),
            });
        }
        Scores { tick: self.tick, round: self.round(), players: scores.len() as u32, hidden: false, scores, now: None }
    }

    /// How a player stands at this tick, if they are in the game.
    pub fn standing(&self, id: u32) -> Option<Standing> {
        let Player { totals, caught_by, .. } = &self.game.players[self.game.place_of(id)?];
        let mut rests = Vec::new();
        for species in 0..self.flocks.len() {
            let column = self.column(species, &Column::Rest);
            rests.extend(self.slots_of(id, species).map(|slot| column.map_or(0, |rests| rests[slot] as u32)));
        }
        let (caught_by, hunter) = caught_by.clone().unzip();
        Some(Standing {
            alive: rests.len() as u32,
            catches: totals.catches,
            caught: totals.caught,
            caught_by,
            caught_by_player: hunter.flatten().map(Participant::unnamed),
            rest: rests.into_iter().min().unwrap_or(0),
        })
    }

    /// Each player's score as it is now, in the order of their ids.
    pub fn present_scores(&self) -> Vec<f64> {
        self.accumulators(&CancelToken::NEVER).into_iter().map(|(_, points)| points).collect()
    }

    /// Each player as they stand now, with their score.
    pub(super) fn standings(&self, cancel: &CancelToken) -> Vec<(Player, f64)> {
        let tallied = self.game.players.iter().zip(self.accumulators(cancel));
        tallied.map(|(player, (totals, points))| (Player { totals, ..player.clone() }, points)).collect()
    }

    /// Each player's totals and score.
    fn accumulators(&self, cancel: &CancelToken) -> Vec<(Totals, f64)> {
        let Some(score) = self.model.score.as_ref().filter(|_| self.players() > 0) else { return Vec::new() };
        let measurer = Measurer::new(self, cancel);
        // What is the same for all is worked out once.
        let shared = Vec::from_iter(score.leaves().filter_map(|symbol| match symbol {
            Symbol::Metric { species, metric } => Some((symbol, measurer.by_name(species, metric).unwrap_or(f64::NAN))),
            Symbol::Seed => Some((symbol, noise_seed(self.seed).into())),
            _ => None,
        }));
        let mut accumulators =
            Vec::from_iter(self.game.players.iter().map(|it| (Totals { alive: 0, ..it.totals }, 0.0)));
        self.owned().filter_map(|(owner, ..)| self.game.place_of(owner)).for_each(|at| accumulators[at].0.alive += 1);
        for (totals, points) in &mut accumulators {
            let value = score.value(&|symbol| match symbol {
                Symbol::Player(total) => total_of(totals, *total),
                _ => shared
                    .iter()
                    .find(|(known, _)| *known == symbol)
                    .map(|it| it.1)
                    .or(symbol.constant())
                    .unwrap_or(0.0),
            });
            *points = if value.is_nan() { 0.0 } else { value.clamp(-HIGHEST, HIGHEST) + 0.0 };
        }
        accumulators
    }
}

fn total_of(totals: &Totals, total: PlayerTotal) -> f64 {
    match total {
        PlayerTotal::Alive => totals.alive.into(),
        PlayerTotal::Lifetime => totals.lifetime as f64,
        PlayerTotal::Steered => totals.steered as f64,
        PlayerTotal::Catches => totals.catches as f64,
        PlayerTotal::Bites => totals.bites as f64,
        PlayerTotal::Births => totals.births as f64,
        PlayerTotal::Caught => totals.caught as f64,
        PlayerTotal::Points => totals.points,
    }
}
