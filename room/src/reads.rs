//! What can be read of a room, and what it shows its viewers.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Destination, Event, ForkedFrom, RoomStatus, RoomSummary, RosterEntry};
use flockd_scenario::Scenario;
use flockd_scenario::message::Message;
use flockd_sim::World;

use crate::commands::state::State;
use crate::history::transfer::HistorySlice;
use crate::people::guests::Author;
use crate::people::{Actor, digest};
use crate::room::Room;
use crate::stream::pacing::HeadCount;
use crate::{Direction, Time, messages as msg};

/// Events in an `activity` message.
const CAPTIONS: usize = 20;

/// What viewers are to be shown.
pub struct Update {
    pub status: RoomStatus,
    pub scenario: Arc<Scenario>,
    /// None if they have seen it, or nobody watches.
    pub world: Option<Arc<World>>,
    pub is_paused: bool,
}

impl Room {
    pub fn code(&self) -> &str {
        &self.state.settings.code
    }

    /// The tick of the present run. While the room catches up, its world has yet to get there.
    pub fn tick(&self) -> u64 {
        self.history.tick()
    }

    pub(crate) fn applied(&self) -> Applied {
        Applied { run: self.history.run(), tick: self.tick(), ..Applied::default() }
    }

    fn status(&self, heads: HeadCount, now: Time) -> RoomStatus {
        let State { world, origin, settings, policy, .. } = &self.state;
        let catching_up = || msg::catching_up(self.tick());
        let notice = (self.journal.check().err().map(|problem| problem.detail))
            .or_else(|| self.jobs.catch_up.is_some().then(catching_up))
            .or_else(|| self.notice.clone())
            .or_else(|| world.is_out_of_ids().then(flockd_sim::messages::no_more_births));
        let (saved_as, title) = self.saved_as_and_title();
        RoomStatus {
            saved_as,
            title,
            undo: self.undo.next(Direction::Undo),
            redo: self.undo.next(Direction::Redo),
            name: self.name.clone(),
            code: settings.code.clone(),
            run: self.history.run(),
            seed: world.seed(),
            scenario_name: origin.name.clone(),
            description: world.scenario().description.clone(),
            paused: settings.paused,
            speed: settings.speed,
            slowed: self.clock.slowed.filter(|_| !settings.paused),
            viewers: heads.viewers,
            present: heads.present,
            policy: policy.clone(),
            holds: self.guests.holds(now),
            spotlight: settings.spotlight,
            guest_predators: world.visitors().len() as u32,
            removed: settings.removed.clone(),
            notice_reason: notice.as_ref().map(Message::coded),
            notice: notice.map(|notice| notice.to_string()),
            forked_from: settings.forked_from.clone().map(|(room, tick)| ForkedFrom { room, tick }),
            players: world.players() as u32,
            round: world.round(),
        }
    }

    pub fn summary(&self, now: Time) -> RoomSummary {
        let status = self.status(self.pacing.count_heads(&self.state.settings.removed), now);
        RoomSummary { status, tick: self.tick(), boids: self.state.world.population() as u32 }
    }

    /// A copy of the world, to be read on another thread.
    pub(crate) fn world(&self) -> Arc<World> {
        self.snapshot.get_or_init(|| self.state.world.clone().into()).clone()
    }

    /// What stands for this room in its recordings. Another room of the same name has another join code.
    pub(crate) fn digest(&self) -> String {
        digest(format!("{} {}", self.name, self.code()).as_bytes())
    }

    /// Who an actor is here.
    pub(crate) fn author(&self, actor: &Actor) -> Result<Author, Problem> {
        Ok(match actor {
            Actor::Host => Author::Host,
            Actor::Guest(None) => Author::Anonymous,
            Actor::Guest(Some(token)) => Author::Participant(self.guests.roster.identify(token)?.id),
        })
    }

    pub(crate) fn roster(&self) -> Vec<RosterEntry> {
        self.guests.roster.entries(&self.pacing.audience.present(), &self.state.settings.removed)
    }

    /// All that is kept of the way to a destination, or to the present if that names none.
    pub(crate) fn slice(&self, destination: &Destination) -> Result<HistorySlice, Problem> {
        self.history.slice(destination, self.digest())
    }

    /// What viewers are to be shown now, if a frame is due.
    pub fn take_update(&mut self, now: Time) -> Option<Update> {
        let is_paused = self.is_paused();
        let is_new = self.pacing.next_frame(is_paused, &mut self.clock, now)?;
        let status = self.status(self.pacing.head_count, now);
        Some(Update {
            status,
            scenario: self.state.world.scenario().clone(),
            world: is_new.then(|| self.world()),
            is_paused,
        })
    }

    /// The latest captions and the roster, if they are due and someone reads them.
    pub fn take_news(&mut self, now: Time) -> Option<(Vec<Event>, Vec<RosterEntry>)> {
        self.pacing.is_news_due(&self.state.settings.removed, now).then(|| {
            let lineage = self.history.lineage();
            let latest = self.history.events.within(&lineage).rev().take(CAPTIONS);
            let mut captions: Vec<_> = latest.map(|event| Event::clone(event)).collect();
            captions.reverse();
            (captions, self.roster())
        })
    }
}
