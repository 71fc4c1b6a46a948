//! What time and finished jobs do to a room.

use std::time::Duration;

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Undone};
use flockd_sim::World;

use crate::clock::PERIOD;
use crate::commands::cost::SLOW;
use crate::commands::schedule::Step;
use crate::commands::state::State;
use crate::history::replay::Restored;
use crate::jobs::{Done, Finished, Precondition};
use crate::people::guests::Author;
use crate::room::Room;
use crate::{StepResult, Time, messages as msg};

/// A small world's tick that is priced under this is not worth handing to other threads.
const BRIEF: Duration = Duration::from_millis(2);

/// How much of the machine a room's ticks take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    Light,
    /// As much as they can get, so they should give way to other rooms'.
    Heavy,
}

impl Room {
    /// Does what is due at `now`, for about a period at most. `run_tick` runs one tick, and says how long that took.
    pub fn advance(&mut self, run_tick: &mut dyn FnMut(&mut World, Load) -> Duration, now: Time) {
        self.clock.begin_turn();
        self.jobs.cancel_overdue(now);
        self.serve_waiting(now);
        if self.jobs.allow(Precondition::GuestsTurn) && self.steering.due.is_some_and(|due| due <= now) {
            self.steer(now);
        }
        let speed = self.state.settings.speed;
        if !self.jobs.allow(Precondition::GuestsTurn) {
            self.clock.ran(0, speed, now);
        } else if !self.run_schedule(now) || self.is_paused() {
            self.clock.pause(now);
        } else if let Some(until) = self.steps.next() {
            self.run_ticks(until - self.tick(), f64::INFINITY, run_tick, now);
            self.clock.pause(now);
        } else if let Some(ticks) = self.clock.period(speed, now) {
            let ran = self.run_ticks(ticks, speed, run_tick, now);
            self.clock.ran(ran, speed, now);
        }
        self.check_spotlight();
        let is_saved = self.history.is_clock_saved() && self.undo.is_saved();
        if self.journal.failure.is_none() && !is_saved && self.clock.is_save_due(now) {
            self.history.save_clock(&mut self.journal);
            self.undo.save(&mut self.journal);
        }
    }

    /// When [`Room::advance`] has more to do, unless a request or a job's end comes first.
    pub fn next_turn(&self, now: Time) -> Time {
        match self.jobs.allow(Precondition::GuestsTurn) {
            false => now + PERIOD,
            true if self.steps.next().is_some() || self.schedule.is_due(self.tick()) => now,
            true if self.is_paused() && !self.pacing.owes_snapshot() => {
                self.steering.due.map_or(self.pacing.news_due, |due| due.min(self.pacing.news_due))
            }
            true => self.clock.next_period(),
        }
    }

    /// Whether no tick is to come until the host asks for one.
    pub(crate) fn is_paused(&self) -> bool {
        self.state.settings.paused && self.steps.next().is_none()
    }

    /// Runs up to `ticks` of a room that wants `speed` of them in each period. Returns how many ran.
    fn run_ticks(
        &mut self,
        ticks: u64,
        speed: f64,
        run_tick: &mut dyn FnMut(&mut World, Load) -> Duration,
        now: Time,
    ) -> u64 {
        let run = self.history.run();
        for ran in 0..ticks {
            if ran > 0 && (!self.clock.has_time() || self.is_paused() || self.history.run() != run) {
                return ran;
            }
            if !self.check_boid_quota() {
                return ran;
            }
            self.steer(now);
            let time = self.state.world.price().time();
            if time.max(self.clock.last_tick) > SLOW {
                self.jobs.start_tick(&mut self.state.world, now);
                return ran;
            }
            let is_heavy =
                (self.state.world.is_large() || time > BRIEF) && time.as_secs_f64() * speed > PERIOD.as_secs_f64();
            let took = run_tick(&mut self.state.world, if is_heavy { Load::Heavy } else { Load::Light });
            self.ticked(took, now);
        }
        ticks
    }

    fn ticked(&mut self, took: Duration, now: Time) {
        self.clock.last_tick = took;
        self.clock.spend(took);
        self.history.work += took;
        self.history.ticked(self.state.world.tick(), &self.journal);
        let State { world, settings, .. } = &mut self.state;
        settings.paused |= settings.is_practice && !world.is_in_round();
        self.changed();
        self.sample(now);
        self.run_schedule(now);
        self.checkpoint_if_due();
    }

    /// Pauses the room, and returns false, if a formula would take it past the server's cap in the next tick.
    fn check_boid_quota(&mut self) -> bool {
        let Err(problem) = self.reservation.check(self.state.world.most_boids_within(1)) else { return true };
        self.notice = Some(msg::paused_by_formula(&problem.detail));
        self.steps.cancel(self.tick() + 1, msg::formula_asks_too_many(), &mut self.journal);
        self.state.settings.paused = true;
        self.save_settings();
        false
    }

    /// Applies the batches whose tick has come, and then answers the steps that have reached theirs. Returns false if
    /// the turn has run out first.
    fn run_schedule(&mut self, now: Time) -> bool {
        while let Some(commands) = self.schedule.take_due(self.tick(), &mut self.journal) {
            if let Err(problem) = self.apply(Author::Host, &commands, now) {
                tracing::warn!(room = self.name, "a scheduled batch was refused: {problem}");
                self.notice = Some(msg::scheduled_batch_refused(self.tick(), problem.detail));
            }
            if !self.clock.has_time() && self.schedule.is_due(self.tick()) {
                return false;
            }
        }
        while let Some(Step { goal, has_changes, wants_state, reply }) = self.steps.take_done(self.tick()) {
            self.history.save_clock(&mut self.journal);
            let applied = Applied { tick: self.tick(), ..goal };
            let response =
                if wants_state { StepResult { applied, world: self.world() }.into() } else { applied.into() };
            match has_changes {
                true => self.journal.reply_when_saved(reply, Ok(response)),
                false => self.journal.reply_saved_or_not(reply, response),
            }
        }
        true
    }

    /// Takes in what a job has come to. Fails if the room's own history does not lead to where it was left.
    pub fn finish(&mut self, done: Done, now: Time) -> Result<(), Problem> {
        match done.wanted() {
            None => {}
            Some(Finished::Tick(world)) => {
                let took = self.jobs.tick.take().map_or(Duration::ZERO, |handle| now - handle.began);
                self.state.world = world;
                self.clock.ran(1, self.state.settings.speed, now);
                self.ticked(took, now);
            }
            Some(Finished::CatchUp(restored)) => {
                let Restored { world, note, .. } = restored?;
                self.jobs.catch_up = None;
                self.state.world = world;
                if let Some(note) = &note {
                    tracing::warn!(room = self.name, "{note}");
                }
                self.notice = note;
                self.changed();
                self.caught_up();
            }
            Some(Finished::Rewind(start)) => {
                let Some((_, reply)) = self.jobs.rewind.take() else { return Ok(()) };
                let before = self.before_change();
                let outcome = self.journal.check().and(start).and_then(|start| self.start_run(start, now));
                let outcome = outcome.map(|applied| match self.follow_rewind(before) {
                    Some(action) => Undone { applied, action, rewind: None }.into(),
                    None => applied.into(),
                });
                self.journal.reply_when_saved(reply, outcome);
            }
            Some(Finished::Measure(sample)) => {
                self.jobs.measure = None;
                self.history.charts.add(self.history.run(), [sample.into()], &self.history.lineage());
            }
        }
        self.serve_waiting(now);
        Ok(())
    }
}
