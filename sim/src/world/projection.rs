//! What a world can become by itself, through formulas and births. Limits and prices go by that.

use std::ops::RangeInclusive;
use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_scenario::input::Fault;
use flockd_scenario::{Formulas, Scenario, limits};

use super::state::World;
use crate::messages as msg;
use crate::model::Model;

/// A world as it may be at some later tick, which is enough to price it by.
pub struct Projection {
    /// Its scenario, food, obstacles and walls, with no boids and no values in any cells.
    pub projected: World,
    /// For each species, the boids that are alive now or are placed anew, and those with all that may be born.
    pub placed: Vec<usize>,
    pub counts: Vec<usize>,
}

impl World {
    /// The most boids that it can have within the [horizon](limits::HORIZON).
    pub fn most_boids(&self) -> usize {
        self.most_boids_within(limits::HORIZON)
    }

    /// The most boids that formulas, births and players who come back can bring it to in so many ticks.
    pub fn most_boids_within(&self, ticks: u64) -> usize {
        match self.formulas.are_timed() && ticks > 0 {
            true => self.most_boids_under(&self.scenario, &self.formulas, ticks),
            false => self.most_by_breeding(),
        }
    }

    fn most_boids_under(&self, scenario: &Scenario, formulas: &Formulas, ticks: u64) -> usize {
        let peak = formulas.at_peak(scenario, self.coming(ticks));
        let peak = peak.as_ref().unwrap_or(scenario);
        let limits = peak.species.values().map(|species| species.breeding.as_ref().map_or(0, |it| it.limit as usize));
        let bred = self.most_placed(peak).into_iter().zip(limits).map(|(placed, limit)| placed.max(limit));
        bred.sum::<usize>() + self.boids_to_come_back()
    }

    /// For each species, the more of those alive now and those that it has if a formula sets its `count` anew.
    fn most_placed(&self, peak: &Scenario) -> Vec<usize> {
        let recounted = self.counts_under(peak, |_| true);
        peak.species.keys().zip(recounted).map(|(name, count)| count.max(self.alive(name))).collect()
    }

    /// Whether the world has room for all that the formulas of a `new` scenario will ask for.
    pub(crate) fn check_room_ahead(&self, new: &Scenario, formulas: &Formulas) -> Result<(), Problem> {
        let most = self.most_boids_under(new, formulas, limits::HORIZON);
        if most > self.capacity && most > self.most_boids() {
            let limit = self.capacity;
            let message = msg::formulas_over_capacity(most, limit);
            return Err(Fault::new("formulas", message).into());
        }
        Ok(())
    }

    /// Moves the clock on by so many ticks with no boid moving, so that the formulas give their later values.
    pub fn skip_to_formulas_after(&mut self, ticks: u64) {
        self.tick += ticks;
        self.follow_formulas();
    }

    /// The values that `tick` has in formulas during so many more ticks.
    fn coming(&self, ticks: u64) -> RangeInclusive<u64> {
        self.tick..=self.tick.saturating_add(ticks.saturating_sub(1))
    }

    /// The world as the formulas will make it for the next tick, if they change it.
    pub(crate) fn next_projection(&self) -> Option<Projection> {
        let next = self.formulas.are_timed().then(|| self.formulas.applied(&self.scenario, self.tick))??;
        let placed = self.counts_under(&next, |_| false);
        Some(Projection { projected: self.setting_under(next), counts: placed.clone(), placed })
    }

    /// The world at its costliest in so many ticks, under a `changed` scenario with the same species if one is given.
    pub(crate) fn peak_projection(&self, changed: Option<&Scenario>, ticks: u64) -> Projection {
        let of_changed = changed.map(|scenario| self.formulas_of(scenario));
        let (scenario, formulas) = (changed.unwrap_or(&self.scenario), of_changed.as_ref().unwrap_or(&self.formulas));
        let peak = formulas.at_peak(scenario, self.coming(ticks)).unwrap_or_else(|| scenario.clone());
        let placed = if formulas.are_timed() { self.most_placed(&peak) } else { self.counts_under(&peak, |_| false) };
        let projected = self.setting_under(peak);
        let counts =
            projected.model.species.iter().zip(&placed).map(|(species, &placed)| species.most(placed)).collect();
        Projection { projected, placed, counts }
    }

    fn setting_under(&self, scenario: Scenario) -> Self {
        let mut projected = Self {
            model: Arc::new(Model::new(&scenario, |_| false)),
            scenario: scenario.into(),
            formulas: Formulas::default(),
            flocks: Vec::new(),
            food: self.food.clone(),
            obstacles: self.obstacles.clone(),
            walls: self.walls.clone(),
            solids: self.solids.clone(),
            grass: None,
            fields: Vec::new(),
            game: Default::default(),
            forces: Default::default(),
            visits: Vec::new(),
            scratch: None,
            ..*self
        };
        projected.follow_lists(&self.scenario);
        projected.grass = projected.empty_grass();
        projected
    }
}
