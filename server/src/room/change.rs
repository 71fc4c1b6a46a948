//! The one path by which commands reach a room, from REST and from sockets alike.

use std::time::Instant;

use flockd_protocol::api::{Applied, Batch, Scheduled};
use flockd_protocol::{Command, Problem};

use super::class::{Actor, Author};
use super::state::State;
use super::{Reply, Room, slots};

/// Commands that may wait for their tick in one room.
const SCHEDULED_COMMANDS: usize = 5_000;
/// `step` requests that may be under way in one room.
const STEPS: usize = 64;

impl Room {
    /// Applies a batch whole or not at all, and answers once that is durable.
    pub fn change(&mut self, actor: &Actor, batch: Batch, now: Instant, reply: Reply<Applied>) {
        let outcome = self.check_storage().and_then(|()| self.class.admit(actor, &batch, &self.state, now));
        let author = match outcome {
            Ok(author) => author,
            Err(problem) => return reply(Err(problem)),
        };
        let outcome = match (batch.at_tick.filter(|&tick| tick != self.tick()), &batch.commands[..]) {
            (Some(tick), _) => self.schedule(tick, batch.commands, now),
            (None, [Command::Step { ticks }]) if author == Author::Host => return self.step(ticks.unwrap_or(1), reply),
            (None, commands) => self.apply(author, commands, now).inspect(|_| {
                if commands.contains(&Command::Pause {}) {
                    self.cancel_steps("the room was paused");
                }
            }),
        };
        self.answer(outcome, reply);
    }

    /// Answers a success once all that the room has written is durable, and a refusal at once.
    pub fn answer<T: Send + 'static>(&mut self, outcome: Result<T, Problem>, reply: Reply<T>) {
        match outcome {
            Ok(value) => self.journal.commit_then(|saved| reply(saved.map(|()| value).map_err(Problem::from))),
            Err(problem) => reply(Err(problem)),
        }
    }

    pub(super) fn check_storage(&self) -> Result<(), Problem> {
        self.journal.failure().map_or(Ok(()), |error| Err(error.into()))
    }

    pub fn applied(&self) -> Applied {
        let mut applied = Applied::default();
        (applied.run, applied.tick) = (self.catalog.run(), self.tick());
        applied
    }

    /// Tries commands on `draft`.
    fn rehearse(&self, draft: &mut State, author: Author, commands: &[Command], now: Instant) -> Result<(), Problem> {
        commands.iter().enumerate().try_for_each(|(index, command)| {
            let vetted = self.class.vet(author, command, draft, now);
            vetted.and_then(|command| draft.apply(&command, &self.site, self.share.held())).map(drop).map_err(
                |mut problem| {
                    problem.detail = format!("commands.{index}: {}", problem.detail);
                    problem
                },
            )
        })
    }

    fn apply(&mut self, author: Author, commands: &[Command], now: Instant) -> Result<Applied, Problem> {
        if commands.len() > 1 {
            self.rehearse(&mut self.state.clone(), author, commands, now)?;
        }
        let (settings, mut ids, mut notes) = (self.state.settings.clone(), Vec::new(), Vec::new());
        for command in commands {
            let command = self.class.vet(author, command, &self.state, now)?;
            let outcome = self.state.apply(&command, &self.site, self.share.held())?;
            ids.extend(outcome.ids);
            notes.extend(outcome.notes);
            if command.changes_world() {
                self.log(&command);
                self.changed();
            } else if matches!(command, Command::Reset { .. } | Command::Load { .. }) {
                self.begin_run(None, Vec::new());
            }
            let (run, who) = (self.catalog.run(), self.class.name_of(author));
            self.chronicle.note(run, who, &command, &self.state.world, now);
        }
        self.class.remember(author, commands, now);
        if self.state.settings != settings {
            self.journal.slot(slots::SETTINGS, &self.state.settings);
            self.save_clock();
            // A world that has just stopped gets a frame with exact headings.
            self.changed();
        }
        self.checkpoint_if_due();
        let mut applied = self.applied();
        (applied.ids, applied.notes) = (ids, notes);
        Ok(applied)
    }

    fn step(&mut self, ticks: u32, reply: Reply<Applied>) {
        if self.steps.len() >= STEPS {
            let detail = format!("{STEPS} steps are under way already. Wait for their answers.");
            return reply(Err(Problem::new(429, "rate", detail).retry_after(1.0)));
        }
        let start = self.steps.back().map_or(self.tick(), |(until, _)| *until);
        self.steps.push_back((start + u64::from(ticks), reply));
    }

    pub(super) fn cancel_steps(&mut self, why: &str) {
        for (until, reply) in self.steps.drain(..) {
            reply(Err(Problem::conflict(format!("The step did not reach tick {until}: {why}."))));
        }
    }

    fn schedule(&mut self, at_tick: u64, commands: Vec<Command>, now: Instant) -> Result<Applied, Problem> {
        let tick = self.tick();
        if at_tick < tick {
            return Err(Problem::conflict(format!(
                "at_tick: {at_tick} is past, as the room is at {tick}. Give a later one."
            )));
        }
        if self.schedule.iter().map(|it| it.commands.len()).sum::<usize>() + commands.len() > SCHEDULED_COMMANDS {
            return Err(Problem::conflict(format!(
                "{SCHEDULED_COMMANDS} commands at most may wait. Cancel some first."
            )));
        }
        let place = self.schedule.partition_point(|earlier| earlier.at_tick <= at_tick);
        // Which boids will be alive then cannot be known. Anything else must fit, if need be after what comes earlier.
        let of_boids = |it: &Command| {
            matches!(it, Command::MoveBoid { .. } | Command::RemoveBoid { .. } | Command::Spotlight { .. })
        };
        let foreseeable: Vec<_> = commands.iter().filter(|it| !of_boids(it)).cloned().collect();
        self.rehearse(&mut self.state.clone(), Author::Host, &foreseeable, now).or_else(|_| {
            let mut draft = self.state.clone();
            self.schedule[..place].iter().for_each(|it| _ = self.rehearse(&mut draft, Author::Host, &it.commands, now));
            self.rehearse(&mut draft, Author::Host, &foreseeable, now)
        })?;
        self.state.settings.batches += 1;
        self.journal.slot(slots::SETTINGS, &self.state.settings);
        let id = self.state.settings.batches;
        self.schedule.insert(place, Scheduled { id, at_tick, commands });
        self.journal.slot(slots::SCHEDULE, &self.schedule);
        let mut applied = self.applied();
        applied.scheduled = Some(id);
        Ok(applied)
    }

    /// The batches that wait for their tick, soonest first.
    pub fn scheduled(&self) -> Vec<Scheduled> {
        self.schedule.clone()
    }

    pub fn cancel(&mut self, id: u32) -> Result<Applied, Problem> {
        self.check_storage()?;
        let at = self.schedule.iter().position(|batch| batch.id == id);
        let gone = || Problem::not_found(format!("id: no batch {id} is waiting. It may have applied already."));
        self.schedule.remove(at.ok_or_else(gone)?);
        self.journal.slot(slots::SCHEDULE, &self.schedule);
        Ok(self.applied())
    }

    /// Applies the batches whose tick has come.
    pub(super) fn keep_schedule(&mut self, now: Instant) {
        while self.schedule.first().is_some_and(|batch| batch.at_tick <= self.tick()) {
            let Scheduled { id, commands, .. } = self.schedule.remove(0);
            self.journal.slot(slots::SCHEDULE, &self.schedule);
            if let Err(problem) = self.apply(Author::Host, &commands, now) {
                tracing::warn!(room = self.name, id, "a scheduled batch was refused: {problem}");
                self.notice = Some(format!("The batch scheduled for tick {} was refused: {problem}", self.tick()));
            }
        }
    }
}
