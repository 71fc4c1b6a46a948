//! A room: a state machine that takes commands and the time, and gives frames, answers and writes.
//!
//! One thread owns it (see [`handle`]). It never waits for a socket or a disk.

mod budget;
mod catalog;
mod change;
mod chronicle;
mod class;
mod clock;
mod handle;
mod history;
mod journal;
pub mod names;
mod opening;
mod rights;
mod state;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flockd_protocol::api::{
    Applied, Event, Joined, Participant, Policy, RoomStatus, RoomSummary, RosterEntry, Scheduled,
};
use flockd_protocol::metrics::Sample;
use flockd_protocol::{Problem, Scenario};
use flockd_sim::World;
use flockd_sim::recording::Origin;

pub use budget::{Budget, Rate};
pub use class::Actor;
pub use handle::RoomHandle;
pub use opening::Beginning;
pub use rights::host_only;
pub use state::origin_of;

use self::catalog::Catalog;
use self::chronicle::Chronicle;
use self::class::Class;
use self::clock::{BEAT, Clock};
use self::journal::Journal;
use self::state::State;
use crate::census::{Census, Share};
use crate::feed::{Publisher, Source};
use crate::stats::Stats;
use crate::store::Store;

/// How often the tick is saved. A crash sets the clock back by this and one commit at most.
const SAVE_CLOCK: Duration = Duration::from_secs(1);
/// How often events are saved. They only label the timeline; the commands are saved at once.
const SAVE_EVENTS: Duration = Duration::from_secs(5);
/// How often head counts, captions and the roster go out.
const NEWS: Duration = Duration::from_millis(250);
/// Frames of a paused world: one after each change, until the changes come faster than frames do.
const STILL_FRAMES: Rate = Rate { per_second: 20.0, burst: 10.0 };
/// Events in an `activity` message.
const CAPTIONS: usize = 20;

/// The names under which a room keeps its values.
mod slots {
    pub const SETTINGS: &str = "settings";
    pub const CATALOG: &str = "catalog";
    pub const CLOCK: &str = "clock";
    pub const SCHEDULE: &str = "schedule";
    pub const EVENTS: &str = "events";
    pub const MEMBER: &str = "member.";

    pub fn member(id: u32) -> String {
        format!("{MEMBER}{id}")
    }
}

/// Takes the answer to a request.
pub type Reply<T> = Box<dyn FnOnce(Result<T, Problem>) + Send>;

/// What the rooms of one server have in common.
pub struct Site {
    pub store: Arc<dyn Store>,
    /// What retention leaves of one room's history, bookmarks aside.
    pub history_bytes: u64,
    /// The policy before the host changes it.
    pub policy: Policy,
    pub census: Arc<Census>,
    pub stats: Arc<Stats>,
}

pub struct Room {
    name: String,
    site: Arc<Site>,
    state: State,
    /// A copy of the world for readers, until it changes.
    snapshot: Option<Arc<World>>,
    share: Share,
    class: Class,
    catalog: Catalog,
    journal: Journal,
    chronicle: Chronicle,
    clock: Clock,
    publisher: Publisher,
    /// Soonest first.
    schedule: Vec<Scheduled>,
    /// The ticks that `step` requests wait for.
    steps: VecDeque<(u64, Reply<Applied>)>,
    pub notice: Option<String>,
    /// Time spent ticking since the last checkpoint.
    work: Duration,
    /// Whether the world has changed since the last frame.
    unseen: bool,
    still_frames: Budget,
    saved_tick: u64,
    saved_revision: u64,
    /// Viewers, and participants present, as last announced.
    head_count: (u32, u32),
    due: Chores,
}

/// When each chore is next due.
struct Chores {
    clock: Instant,
    events: Instant,
    news: Instant,
}

/// Whether a chore is due. If so, it is next due a `period` from now.
fn is_due(due: &mut Instant, period: Duration, now: Instant) -> bool {
    now >= *due && std::mem::replace(due, now + period) <= now
}

impl Room {
    fn tick(&self) -> u64 {
        self.state.world.tick()
    }

    fn changed(&mut self) {
        (self.snapshot, self.unseen) = (None, true);
        self.share.set(self.state.world.population());
        self.publisher.audience.set_population(self.state.world.population());
    }

    /// Does what is due at `now`, for about a beat at most, and says when to call again.
    fn advance(&mut self, now: Instant) -> Instant {
        let speed = self.state.settings.speed;
        if let Some(&(until, _)) = self.steps.front() {
            self.run_ticks(until - self.tick(), now);
            self.clock.stand(now);
        } else if self.state.settings.paused {
            self.clock.stand(now);
        } else if let Some(ticks) = self.clock.beat(speed, now) {
            let ran = self.run_ticks(ticks, now);
            self.clock.ran(ran, speed, now);
        }
        self.do_chores(now);
        self.publish(now);
        self.journal.commit();
        match (self.steps.is_empty(), self.state.settings.paused) {
            (false, _) => now,
            (true, true) if !self.unseen => self.due.news,
            _ => self.clock.next_beat(),
        }
    }

    /// Runs up to `ticks`, but stops after a beat of real time so that commands get their turn. Gives how many ran.
    fn run_ticks(&mut self, ticks: u64, now: Instant) -> u64 {
        let (began, mut ran) = (Instant::now(), 0);
        while ran < ticks
            && (ran == 0 || began.elapsed() < BEAT)
            && (!self.state.settings.paused || !self.steps.is_empty())
        {
            let started = Instant::now();
            self.state.world.advance(1);
            self.work += started.elapsed();
            self.site.stats.ticked(started.elapsed(), now.saturating_duration_since(self.clock.next_beat() - BEAT));
            ran += 1;
            self.changed();
            self.catalog.extend(self.tick(), self.journal.next(), 0);
            self.chronicle.sample(&self.catalog, &self.state.world);
            self.keep_schedule(now);
            self.checkpoint_if_due();
            if self.steps.front().is_some_and(|(until, _)| *until <= self.tick()) {
                self.save_clock();
                let (applied, reply) = (self.applied(), self.steps.pop_front());
                reply.into_iter().for_each(|(_, reply)| self.answer(Ok(applied.clone()), reply));
                break;
            }
        }
        ran
    }

    fn do_chores(&mut self, now: Instant) {
        if self.journal.failure().is_none() {
            if self.saved_tick != self.tick() && is_due(&mut self.due.clock, SAVE_CLOCK, now) {
                self.save_clock();
            }
            if self.saved_revision != self.chronicle.revision && is_due(&mut self.due.events, SAVE_EVENTS, now) {
                self.save_events();
            }
        }
        // Every viewer is told each new head count, so a crowd hears it less often.
        if is_due(&mut self.due.news, NEWS * (1 + self.head_count.0 / 250).min(8), now) {
            self.head_count = self.count_heads();
            if self.publisher.audience.wants_news() {
                let mut events = self.events();
                self.publisher.announce(events.split_off(events.len().saturating_sub(CAPTIONS)), self.roster());
            }
        }
    }

    fn save_events(&mut self) {
        self.saved_revision = self.chronicle.revision;
        self.journal.slot(slots::EVENTS, &self.chronicle.entries);
    }

    fn publish(&mut self, now: Instant) {
        let still = self.state.settings.paused && self.steps.is_empty();
        let watched = self.publisher.audience.viewers() > 0;
        let due = match still {
            _ if watched && !self.publisher.has_picture() => true,
            true => self.still_frames.spend(STILL_FRAMES, f64::from(self.unseen), now).is_ok(),
            false => self.clock.frame_is_due(now),
        };
        if !due {
            return;
        }
        let fresh = self.unseen || !self.publisher.has_picture();
        let world = (watched && fresh).then(|| Source::World(self.world()));
        self.clock.framed(self.publisher.fan_out(), now);
        let status = self.status(self.head_count, now);
        self.publisher.publish(status, self.state.world.scenario(), world, still);
        // A viewer who arrives just now keeps an old picture from being dropped, and is owed a new one.
        self.unseen &= !watched && self.publisher.has_picture();
    }

    fn count_heads(&self) -> (u32, u32) {
        let (audience, removed) = (&self.publisher.audience, &self.state.settings.removed);
        (audience.viewers(), audience.present().iter().filter(|id| !removed.contains(id)).count() as u32)
    }

    fn status(&self, head_count: (u32, u32), now: Instant) -> RoomStatus {
        let State { world, origin, settings, policy } = &self.state;
        let mut status = RoomStatus::default();
        (status.name, status.code, status.run) = (self.name.clone(), settings.code.clone(), self.catalog.run());
        (status.seed, status.scenario_name) = (world.seed(), origin.name.clone());
        status.description = world.scenario().description.clone();
        (status.paused, status.speed, status.slowed) = (settings.paused, settings.speed, self.clock.slowed);
        (status.viewers, status.present) = head_count;
        (status.policy, status.holds, status.spotlight) = (policy.clone(), self.class.holds(now), settings.spotlight);
        (status.guest_predators, status.removed) = (world.visitors().len() as u32, settings.removed.clone());
        status.notice = self.check_storage().err().map(|problem| problem.detail).or_else(|| self.notice.clone());
        status
    }

    pub fn summary(&self, now: Instant) -> RoomSummary {
        let mut summary = RoomSummary::default();
        summary.status = self.status(self.count_heads(), now);
        (summary.tick, summary.boids) = (self.tick(), self.state.world.population() as u32);
        summary
    }

    /// A copy of the world, to be read on another thread.
    pub fn world(&mut self) -> Arc<World> {
        self.snapshot.get_or_insert_with(|| self.state.world.clone().into()).clone()
    }

    pub fn scenario(&self) -> Arc<Scenario> {
        self.state.world.scenario().clone()
    }

    pub fn find_species(&self, name: &str) -> Result<usize, Problem> {
        self.state.world.species_at(name)
    }

    pub fn origin(&self) -> &Origin {
        &self.state.origin
    }

    pub fn run(&self) -> u32 {
        self.catalog.run()
    }

    /// What has happened in the present run.
    pub fn events(&self) -> Vec<Event> {
        self.chronicle.events(&self.catalog.lineage(self.run()))
    }

    /// The events and samples of a run, up to a tick.
    pub fn story(&self, run: u32, until: u64) -> (Vec<Event>, Vec<Arc<Sample>>) {
        let lineage = self.catalog.lineage(run);
        let (mut events, mut samples) = (self.chronicle.events(&lineage), self.chronicle.samples(&lineage));
        events.retain(|event| event.tick <= until);
        samples.retain(|sample| sample.tick <= until);
        (events, samples)
    }

    pub fn join(&mut self, actor: &Actor, now: Instant) -> Result<Joined, Problem> {
        self.check_storage()?;
        let (audience, removed) = (&self.publisher.audience, &self.state.settings.removed);
        let needed = |id| removed.contains(&id) || audience.is_present(id);
        self.class.join(actor, &self.state.policy, needed, &mut self.journal, now)
    }

    pub fn identify(&self, token: &str) -> Result<Participant, Problem> {
        self.class.identify(token).cloned()
    }

    pub fn roster(&self) -> Vec<RosterEntry> {
        self.class.roster(&self.publisher.audience.present(), &self.state.settings.removed)
    }

    /// Saves all, so that the room opens again without a replay.
    fn save_all(&mut self) {
        self.cancel_steps("the room is closing");
        self.checkpoint();
        self.save_events();
        self.journal.commit();
    }
}
