//! A command's way through a room: from [`Room::submit_batch`] to the log.
//!
//! 1. `Guests::admit` finds its author and charges their rate limit.
//! 2. `Guests::authorize` checks its author's rights, by its row in [`terms`].
//! 3. `State::apply` changes the world or the settings.
//! 4. `History::log` writes a world command to the journal, and `Journal::reply_when_saved` answers once that is stored.
//! 5. If it is the host's and has changed the scenario, `building` makes a step of undo, and saves it to the library.

pub mod cost;
pub mod rights;
pub mod schedule;
pub mod state;
pub mod steering;
pub mod terms;

use cost::{SLOW, STALLING, dry_run, warning};
use flockd_protocol::api::{self, Applied, Batch, Scheduled};
use flockd_protocol::{AnyCommand, Command, Problem, RoomCommand};
use flockd_scenario::limits::HORIZON;
use flockd_scenario::message::Message;
use flockd_sim::Outcome;
use schedule::Step;
use state::State;
use steering::Steer;
use terms::{Scope, terms};

use crate::history::events::{event_of, summary_of};
use crate::history::transfer::{Past, RunStart};
use crate::people::Actor;
use crate::people::guests::Author;
use crate::storage::journal::ReplyTo;
use crate::{Restored, Room, Time, messages as msg};

/// What a change is for, where its commands do not say.
#[derive(Default)]
pub struct Intent {
    /// The drag that it is one step of.
    pub drag: Option<u32>,
    /// Its caption.
    pub action: Option<Message>,
    /// Whether it is an undo or a redo, and so no new step.
    pub is_undo: bool,
}

impl Room {
    /// Applies a batch whole or not at all, or schedules it.
    pub(crate) fn submit_batch(&mut self, actor: &Actor, batch: Batch, reply: ReplyTo, now: Time) {
        let at_tick = batch.at_tick.filter(|&tick| tick != self.tick());
        let only_sets_clock =
            at_tick.is_none() && batch.commands.iter().all(|command| terms(command).scope == Scope::Clock);
        let can_save = if only_sets_clock { Ok(()) } else { self.journal.check() };
        let author = match can_save.and_then(|()| self.guests.admit(actor, &batch, &self.state, now)) {
            Ok(author) => author,
            Err(problem) => return self.journal.refuse(reply, problem),
        };
        let outcome = match (at_tick, author, &batch.commands[..]) {
            (Some(tick), ..) => self.schedule(tick, batch.commands, now),
            (None, _, [command @ AnyCommand::Room(RoomCommand::Step { ticks })]) => {
                match self.guests.authorize(author, command, &self.state, now) {
                    Ok(_) => return self.step(api::Step { ticks: *ticks, ..api::Step::default() }, reply, now),
                    Err(problem) => Err(problem),
                }
            }
            (None, Author::Participant(participant), [command @ AnyCommand::World(Command::Steer { .. })]) => {
                return self.steering.add(Steer { participant, command: command.clone(), reply }, now);
            }
            (None, _, commands) => {
                self.apply_with(author, commands, &Intent { drag: batch.drag, ..Intent::default() }, now)
            }
        };
        match outcome {
            Ok(applied) if only_sets_clock => self.journal.reply_saved_or_not(reply, applied.into()),
            outcome => self.journal.reply_when_saved(reply, outcome.map(Into::into)),
        }
    }

    pub(crate) fn apply(&mut self, author: Author, commands: &[AnyCommand], now: Time) -> Result<Applied, Problem> {
        self.apply_with(author, commands, &Intent::default(), now)
    }

    pub(crate) fn apply_with(
        &mut self,
        author: Author,
        commands: &[AnyCommand],
        intent: &Intent,
        now: Time,
    ) -> Result<Applied, Problem> {
        if commands.len() > 1 {
            dry_run(&mut self.state.clone(), author, commands, &self.guests, &self.reservation, now)?;
        }
        let settings = self.state.settings.clone();
        let may_warn = author == Author::Host && commands.iter().any(|command| terms(command).may_slow_ticks);
        let price = may_warn.then(|| self.state.world.peak_price(HORIZON));
        let (mut ids, mut notes) = (Vec::new(), Vec::new());
        let before = (author == Author::Host).then(|| self.before_change());
        let mut saved = self.state.world.scenario().clone();
        let mut first_record = None;
        for command in commands {
            let command = self.guests.authorize(author, command, &self.state, now)?;
            let begins_run = matches!(command, AnyCommand::Room(RoomCommand::Reset { .. } | RoomCommand::Load { .. }));
            if begins_run {
                notes.extend(self.save_edit(&saved, false));
            }
            let (outcome, record) = self.apply_one(author, &command, intent, now)?;
            if begins_run {
                saved = self.state.world.scenario().clone();
            }
            first_record = first_record.or(record);
            ids.extend(outcome.ids);
            notes.extend(outcome.notes);
        }
        if let Some(before) = before {
            notes.extend(self.save_edit(&saved, intent.is_undo));
            if !intent.is_undo && self.has_changed_since(&before) {
                let action = intent.action.clone().unwrap_or_else(|| summary_of(commands, &self.state.world));
                self.add_undo_step(before, action, intent.drag, first_record);
            }
        }
        notes.extend(price.and_then(|before| warning(before, &self.state.world)));
        self.guests.remember(author, commands, self.state.world.scenario(), now);
        if self.state.settings != settings {
            self.save_settings();
            self.history.save_clock(&mut self.journal);
            // A world that has just stopped gets a frame with exact headings.
            self.pacing.unseen = true;
        }
        self.check_spotlight();
        self.checkpoint_if_due();
        Ok(Applied { ids, ..self.applied() }.with_notes(notes))
    }

    /// Returns what it did, and the number of its record.
    fn apply_one(
        &mut self,
        author: Author,
        asked: &AnyCommand,
        intent: &Intent,
        now: Time,
    ) -> Result<(Outcome, Option<u64>), Problem> {
        let placing = match (author, asked) {
            (Author::Host, &AnyCommand::World(Command::MoveFood { id, x, y })) => {
                Some(Command::PlaceFood { id, x, y }.into())
            }
            _ => None,
        };
        let command = placing.as_ref().unwrap_or(asked);
        let before = (self.history.work > SLOW && terms(command).may_slow_ticks).then(|| self.world());
        let is_reset = matches!(command, AnyCommand::Room(RoomCommand::Reset { .. }));
        let players = if is_reset { self.state.world.play_commands() } else { Vec::new() };
        let (outcome, took) = self.state.apply(command, &self.reservation)?;
        self.clock.spend(took);
        let record = match command {
            AnyCommand::World(command) => {
                // Going back to before a change that stalls the world must not need a long replay.
                if let Some(before) = before.filter(|_| self.state.world.price().time() > STALLING) {
                    self.history.checkpoint(&before, &self.state.origin, &mut self.journal);
                }
                self.history.work += took;
                Some(self.log(author, outcome.with_pixels.as_ref().unwrap_or(command)))
            }
            AnyCommand::Room(command) => {
                self.follow_room_command(command, players, now);
                None
            }
        };
        if let Some(mut event) = event_of(asked, author, self.guests.participant(author), &self.state.world, record) {
            if let Some(action) = &intent.action {
                (event.what, event.action) = (action.to_string(), Some(action.coded()));
            }
            let dragged = rights::dragged(command, self.state.world.scenario());
            self.history.events.note(self.history.run(), author, dragged, event, &mut self.journal, now);
        }
        self.follow_up(author, command, &outcome.ids);
        Ok((outcome, record))
    }

    /// Logs a world command that has applied, and returns its record's number.
    fn log(&mut self, author: Author, command: &Command) -> u64 {
        let record = self.history.log(std::slice::from_ref(command), &mut self.journal);
        if author == Author::Host && !command.is_steering() {
            self.history.keep_run(&mut self.journal);
        }
        if !matches!(command, Command::MoveFood { .. } | Command::Paint { .. }) && !command.is_steering() {
            self.schedule.invalidate();
        }
        self.jobs.tick = None;
        self.changed();
        record
    }

    /// What a room command that has applied means beyond the state. `players` enter the new world after a reset.
    fn follow_room_command(&mut self, command: &RoomCommand, players: Vec<Command>, now: Time) {
        match command {
            RoomCommand::Pause {} => {
                self.jobs.tick = None;
                self.steps.cancel(self.tick() + 1, msg::room_was_paused(), &mut self.journal);
            }
            RoomCommand::Reset { restore, .. } => {
                let continues = Some(self.history.run()).filter(|_| !restore);
                self.begin_run(None, Past::default(), now);
                self.label_run(continues);
                self.apply_own(players);
            }
            RoomCommand::Load { .. } => {
                self.begin_run(None, Past::default(), now);
                self.label_run(None);
                self.keep_if_custom();
            }
            RoomCommand::Resume {}
            | RoomCommand::Step { .. }
            | RoomCommand::SetSpeed { .. }
            | RoomCommand::SetPolicy { .. }
            | RoomCommand::Spotlight { .. }
            | RoomCommand::ReleaseFood { .. }
            | RoomCommand::RemoveParticipant { .. }
            | RoomCommand::Readmit { .. } => {}
        }
    }

    /// Applies the host's commands, and queues the ticks after them. [`Room::advance`] runs those and answers.
    pub(crate) fn step(&mut self, step: api::Step, reply: ReplyTo, now: Time) {
        match self.step_goal(&step, &reply, now) {
            Ok(goal) => {
                self.journal.keep_receipt(reply.key.as_ref(), &goal, true);
                self.steps.add(Step { goal, has_changes: !step.commands.is_empty(), wants_state: step.state, reply });
            }
            Err(problem) => self.journal.refuse(reply, problem),
        }
    }

    fn step_goal(&mut self, step: &api::Step, reply: &ReplyTo, now: Time) -> Result<Applied, Problem> {
        self.steps.check_room()?;
        // A retry of a step that was cut short goes on to the tick that the first try was bound for.
        let receipt = reply.key.as_ref().and_then(|key| self.journal.receipts.find(key).ok()?);
        let first_try = receipt.and_then(|receipt| serde_json::from_value::<Applied>(receipt.answer.clone()).ok());
        if let Some(goal) = first_try.filter(|first| first.run == self.history.run()) {
            return Ok(goal);
        }
        let applied = self.apply(Author::Host, &step.commands, now)?;
        let start = self.steps.last().unwrap_or(0).max(applied.tick);
        Ok(Applied { tick: start + u64::from(step.ticks.unwrap_or(1)), ..applied })
    }

    /// Whether a `step` is under way.
    pub fn is_stepping(&self) -> bool {
        self.steps.next().is_some()
    }

    fn schedule(&mut self, at_tick: u64, commands: Vec<AnyCommand>, now: Time) -> Result<Applied, Problem> {
        let tick = self.tick();
        if at_tick < tick {
            return Err(Problem::conflict(msg::tick_is_past(at_tick, tick)));
        }
        let id = self.state.settings.batches + 1;
        let try_on = |draft: &mut State, commands: &[AnyCommand]| {
            dry_run(draft, Author::Host, commands, &self.guests, &self.reservation, now)
        };
        self.schedule.add(Scheduled { id, at_tick, commands }, &self.state, try_on, &mut self.journal)?;
        self.state.settings.batches = id;
        self.save_settings();
        Ok(Applied { scheduled: Some(id), ..self.applied() })
    }

    /// Starts a new run from a world that was made elsewhere.
    pub(crate) fn start_run(&mut self, start: RunStart, now: Time) -> Result<Applied, Problem> {
        let RunStart { restored: Restored { world, origin, note }, from, past } = start;
        self.reservation.check(world.most_boids())?;
        // A rewind within one scenario keeps the speed at which the host was watching it.
        if from.is_none() || world.scenario().speed != self.state.world.scenario().speed {
            self.state.settings.take_speed(world.scenario(), self.state.world.scenario());
        }
        self.state.world = world;
        self.state.origin = origin;
        self.state.settings.is_trial &= from.is_some();
        let notes = self.begin_run(from, past, now);
        self.label_run(from.map(|position| position.run));
        self.notice.clone_from(&note);
        Ok(self.applied().with_notes(note.into_iter().chain(notes)))
    }
}
