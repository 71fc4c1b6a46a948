//! The room itself: what it holds, and how it is created, opened and closed.

use std::cell::OnceCell;
use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::Policy;
use flockd_scenario::message::Message;
use flockd_sim::{CancelToken, ENGINE, World};
use rand::rngs::StdRng;
use serde_json::Value;

use crate::building::undo::UndoStack;
use crate::clock::Clock;
use crate::commands::schedule::{Schedule, Steps};
use crate::commands::state::{Defaults, Settings, State};
use crate::commands::steering::SteerQueue;
use crate::history::catalog::LogPosition;
use crate::history::replay::{Log, Restored, play};
use crate::history::transfer::{Past, RunStart};
use crate::history::{History, charts};
use crate::jobs::{Job, Jobs};
use crate::library::{CUSTOM, Library};
use crate::people::guests::Guests;
use crate::people::roster::Roster;
use crate::quota::Reservation;
use crate::storage::journal::{Commit, Journal};
use crate::storage::migrate::migrate;
use crate::storage::receipts::{Receipts, RetryKey};
use crate::storage::stored::{Member, Slot};
use crate::storage::{StorageError, Stored, stored};
use crate::stream::Audience;
use crate::stream::pacing::Pacing;
use crate::waiting::Waiting;
use crate::{Answer, Time, messages as msg};

pub struct Room {
    pub(crate) name: String,
    pub(crate) state: State,
    /// A copy of the world for readers, until it changes.
    pub(crate) snapshot: OnceCell<Arc<World>>,
    pub(crate) reservation: Reservation,
    pub(crate) guests: Guests,
    pub(crate) history: History,
    pub(crate) undo: UndoStack,
    pub(crate) schedule: Schedule,
    pub(crate) steps: Steps,
    pub(crate) steering: SteerQueue,
    pub(crate) clock: Clock,
    pub(crate) pacing: Pacing,
    pub(crate) journal: Journal,
    pub(crate) jobs: Jobs,
    pub(crate) waiting: Waiting,
    pub(crate) rng: StdRng,
    pub(crate) notice: Option<Message>,
}

/// What any room is given when it is created or opened.
pub struct Environment {
    pub name: String,
    pub defaults: Defaults,
    pub library: Arc<Library>,
    pub reservation: Reservation,
    pub audience: Arc<Audience>,
    /// For tokens and names. A server seeds it from the system.
    pub rng: StdRng,
    pub now: Time,
}

/// What a new room is made from.
pub struct RoomArgs {
    pub start: RunStart,
    pub paused: bool,
    /// For a fork: its parent's name, and what the host had set of the policy there.
    pub parent: Option<(String, Value)>,
    /// Whether it is for trying something out, as a fork is. What the host changes in it is not saved to the library.
    pub is_trial: bool,
    /// For a practice room: its one participant.
    pub practice_of: Option<Member>,
    /// A digest of the command line that asked for it.
    pub command_line: Option<String>,
    /// Of the request that asked for it.
    pub retry_key: Option<RetryKey>,
}

/// What a room has for its driver to do.
pub struct Output {
    /// To deliver now.
    pub answers: Vec<Answer>,
    pub commit: Option<Commit>,
    /// They may read what the commit writes.
    pub jobs: Vec<Job>,
}

impl RoomArgs {
    pub fn new(start: RunStart, paused: bool) -> Self {
        Self { start, paused, parent: None, is_trial: false, practice_of: None, command_line: None, retry_key: None }
    }
}

/// Creating, opening and closing.
impl Room {
    pub fn create(environment: Environment, code: String, args: RoomArgs) -> Result<Self, Problem> {
        let RoomArgs { start, paused, parent, is_trial, practice_of, command_line, retry_key } = args;
        let RunStart { restored: Restored { world, origin, note }, past, .. } = start;
        environment.reservation.check(world.most_boids())?;
        let mut settings = Settings { command_line, is_trial, ..Settings::new(code, paused) };
        settings.speed = world.scenario().speed.unwrap_or(settings.speed);
        if let Some((parent, policy_patch)) = parent {
            settings.forked_from = Some((parent, world.tick()));
            settings.policy_patch = policy_patch;
        }
        if practice_of.is_some() {
            (settings.is_practice, settings.policy_patch) = (true, serde_json::json!({ "closed": true }));
        }
        let state = State::new(world, origin, settings, &environment)
            .map_err(|error| Problem::invalid(Message::verbatim(error)))?;
        let history = History::new(environment.defaults.history_bytes);
        let now = environment.now;
        let mut room = Self::assemble(environment, state, history);
        if let Some(member) = practice_of {
            room.guests.roster.enroll(member);
        }
        room.guests.roster.save_last_id(&mut room.journal);
        room.begin_run(None, past, now);
        room.label_run(None);
        room.keep_if_custom();
        room.notice = note;
        room.journal.keep_receipt(retry_key.as_ref(), &room.summary(now), false);
        Ok(room)
    }

    /// The room as it was stored. It stands at its last checkpoint until a job has applied all that came after.
    pub fn open(environment: Environment, mut stored: Stored, log: &dyn Log) -> Result<Self, StorageError> {
        let now = environment.now;
        let mut journal = Journal::open(stored.next, Receipts::open(&stored)?);
        migrate(&mut stored)?.into_iter().for_each(|write| journal.write(write));
        let history = History::open(&stored, log, environment.defaults.history_bytes)?;
        let open = history.open_segment().clone();
        let checkpoint = log.read(open.records.start..open.records.start + 1)?;
        if checkpoint.is_empty() {
            return Err(StorageError::Damaged("records are missing".into()));
        }
        let restored = play(checkpoint, open.first_tick, &CancelToken::NEVER)
            .map_err(|it| StorageError::Damaged(it.to_string()))?;
        let state = State::new(restored.world, restored.origin, stored::Settings::read(&stored)?.into(), &environment);
        let state = state.map_err(|error| StorageError::Damaged(format!("its policy cannot be read: {error}")))?;
        let mut room = Self {
            guests: Guests::new(Roster::open(&stored)?),
            undo: UndoStack::open(&stored),
            schedule: Schedule::open(&stored)?,
            journal,
            ..Self::assemble(environment, state, history)
        };
        match room.history.since_checkpoint() {
            (0, 0) => room.caught_up(),
            _ => room.jobs.start_catch_up(open, now),
        }
        room.changed();
        Ok(room)
    }

    fn assemble(
        Environment { name, reservation, audience, rng, now, .. }: Environment,
        state: State,
        history: History,
    ) -> Self {
        Self {
            name,
            state,
            snapshot: OnceCell::new(),
            reservation,
            guests: Guests::default(),
            history,
            undo: UndoStack::default(),
            schedule: Schedule::default(),
            steps: Steps::default(),
            steering: SteerQueue::default(),
            clock: Clock::new(now),
            pacing: Pacing::new(audience, now),
            journal: Journal::default(),
            jobs: Jobs::default(),
            waiting: Waiting::default(),
            rng,
            notice: None,
        }
    }

    /// Takes the place of a room whose last changes could not be saved. Only its clock stays as the host set it.
    pub fn replace(&mut self, mut unsaved: Self, error: StorageError) {
        unsaved.steps.cancel(0, msg::room_not_saved(), &mut self.journal);
        if let Some((_, reply)) = unsaved.jobs.rewind.take() {
            self.journal.refuse(reply, error.clone().into());
        }
        self.waiting = std::mem::take(&mut unsaved.waiting);
        self.steering = std::mem::take(&mut unsaved.steering);
        self.state.settings.paused = unsaved.state.settings.paused;
        self.state.settings.speed = unsaved.state.settings.speed;
        self.save_settings();
        self.set_failure(Some(error));
    }

    /// Says why writes fail, or that they succeed again.
    pub fn set_failure(&mut self, failure: Option<StorageError>) {
        self.journal.failure = failure;
    }

    /// Changes the policy wherever the host has not chosen.
    pub fn set_default_policy(&mut self, policy: Policy) {
        self.state.set_default_policy(policy);
    }

    /// Returns its last writes, after which it opens again without a replay.
    pub fn close(mut self) -> Output {
        self.steps.cancel(0, msg::room_closing(), &mut self.journal);
        self.checkpoint();
        self.history.save_clock(&mut self.journal);
        self.undo.save(&mut self.journal);
        self.take_output()
    }

    pub fn take_output(&mut self) -> Output {
        Output {
            answers: std::mem::take(&mut self.journal.answers),
            commit: self.journal.commit(),
            jobs: std::mem::take(&mut self.jobs.new),
        }
    }
}

/// What requests and time both do.
impl Room {
    /// Starts a run from the world as it now is. Nothing of the last run carries over but the settings.
    pub(crate) fn begin_run(&mut self, from: Option<LogPosition>, mut past: Past, now: Time) -> Vec<Message> {
        past.is_imported &= past.room != Some(self.digest());
        let known_players =
            if past.is_imported { 0 } else { from.map_or(u32::MAX, |it| self.history.known_players_at(it)) };
        let State { world, origin, settings, .. } = &mut self.state;
        // An experiment's world may come with an earlier engine, but the checkpoint will name today's.
        world.use_engine(ENGINE);
        let notes = self.history.begin_run(world, origin, from, past, &mut self.journal);
        settings.spotlight = None;
        self.state.hide_entry();
        self.save_settings();
        self.jobs.cancel_all(&mut self.journal);
        self.steps.cancel(0, msg::new_run_began(), &mut self.journal);
        self.schedule.clear(&mut self.journal);
        self.guests.release_all();
        self.notice = None;
        self.changed();
        self.sample(now);
        self.reconcile_players(known_players);
        notes
    }

    /// Keeps a run whose scenario was sent whole, since the host may have it nowhere else.
    pub(crate) fn keep_if_custom(&mut self) {
        if self.state.origin.name == CUSTOM {
            self.history.keep_run(&mut self.journal);
        }
    }

    pub(crate) fn changed(&mut self) {
        self.snapshot.take();
        self.pacing.unseen = true;
        // It holds room for what its formulas will ask for, as far as the server has any.
        let world = &self.state.world;
        self.reservation.set(world.most_boids().min(self.reservation.most()).max(world.most_boids_within(0)));
        self.pacing.audience.set_population(self.state.world.population());
    }

    pub(crate) fn sample(&mut self, now: Time) {
        let world = &self.state.world;
        match world.population() {
            boids if !charts::is_due(world.tick(), boids) => {}
            boids if boids > charts::LARGE || world.price_of_own_metrics().time() > charts::QUICK => {
                if self.jobs.measure.is_none() {
                    self.jobs.start_measure(self.world(), now);
                }
            }
            _ => self.history.charts.add(self.history.run(), [world.measure().into()], &self.history.lineage()),
        }
    }

    pub(crate) fn check_spotlight(&mut self) {
        let State { world, settings, .. } = &mut self.state;
        if self.jobs.catch_up.is_none() && settings.spotlight.take_if(|id| !world.contains(*id)).is_some() {
            self.save_settings();
        }
    }

    /// Goes on from the world that the room was left with.
    pub(crate) fn caught_up(&mut self) {
        self.checkpoint();
        self.reconcile_players(u32::MAX);
    }

    pub(crate) fn checkpoint_if_due(&mut self) {
        if self.history.is_checkpoint_due(&self.state.world) {
            self.checkpoint();
        }
    }

    pub(crate) fn checkpoint(&mut self) {
        if self.jobs.catch_up.is_none() && self.journal.failure.is_none() {
            self.history.checkpoint(&self.state.world, &self.state.origin, &mut self.journal);
        }
    }

    pub(crate) fn save_settings(&mut self) {
        self.journal.write(self.state.settings.stored().write());
    }
}
