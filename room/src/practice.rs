//! Practice: a room of one participant's own, in which their rules play a round against the scenario's boids.
//!
//! The room that they are in makes a [`Practice`]. A driver opens a room with that, or starts it in the one that they have.

use flockd_protocol::{AnyCommand, Command, Problem, RoomCommand, TICKS_PER_SECOND};
use flockd_scenario::Entry;
use flockd_sim::World;
use flockd_sim::recording::Origin;

use crate::commands::rights::{AFFORDABLE, STEERABLE_BOIDS, authorize_guest};
use crate::people::guests::Author;
use crate::people::{Actor, host_only};
use crate::storage::stored;
use crate::{Restored, Room, RoomArgs, RunStart, messages as msg};

/// The length of a try in a game whose rounds have none, and of the longest.
const USUAL_TICKS: u32 = 60 * TICKS_PER_SECOND;
const MOST_TICKS: u32 = 10 * USUAL_TICKS;
/// How fast a participant may run their practice room, and how many ticks they may step at once.
const FASTEST: f64 = 4.0;
const LONGEST_STEP: u32 = TICKS_PER_SECOND;

/// One try, ready to start.
pub struct Practice {
    pub start: RunStart,
    member: stored::Member,
}

/// The work of making one.
pub(crate) struct PracticeTask {
    member: stored::Member,
    entry: Entry,
    seed: u64,
}

impl Practice {
    /// The id of the participant whose it is.
    pub fn participant(&self) -> u32 {
        self.member.participant.id
    }

    /// A room that knows only that participant, by the same token.
    pub fn into_room(self) -> RoomArgs {
        RoomArgs { practice_of: Some(self.member), is_trial: true, ..RoomArgs::new(self.start, false) }
    }
}

impl Room {
    /// Whoever may enter these rules may try them, also during a round.
    pub(crate) fn practice_task(&self, actor: &Actor, entry: Entry, seed: u64) -> Result<PracticeTask, Problem> {
        let member = match self.author(actor)? {
            Author::Participant(id) if self.state.settings.removed.contains(&id) => {
                return Err(Problem::new(403, "removed", msg::you_were_removed()));
            }
            Author::Participant(id) => self.guests.roster.stored(id),
            Author::Host | Author::Anonymous => None,
        };
        let member = member.ok_or_else(|| Problem::new(403, "not_allowed", msg::only_participants_play()))?;
        authorize_guest(&Command::enter(None, entry.clone()).into(), Some(member.participant.id), &self.state)?;
        match self.state.world.scenario().most_boids_within(MOST_TICKS.into()) as usize {
            ..=STEERABLE_BOIDS => Ok(PracticeTask { member, entry, seed }),
            _ => Err(too_heavy()),
        }
    }
}

impl PracticeTask {
    /// `world` and `origin` are those of the participant's room.
    pub fn run(self, world: &World, origin: Origin) -> Result<Practice, Problem> {
        let Self { member, entry, seed } = self;
        let mut world = World::new(world.placed_scenario(), seed);
        world.apply(&Command::enter(Some(member.participant.id), entry))?;
        let round = world.scenario().play.as_ref().and_then(|play| play.round);
        world.apply(&Command::StartRound {
            ticks: Some(round.unwrap_or(USUAL_TICKS).min(MOST_TICKS)),
            countdown: Some(0),
        })?;
        if world.peak_price(MOST_TICKS.into()) > AFFORDABLE {
            return Err(too_heavy());
        }
        Ok(Practice { start: Restored { world, origin, note: None }.into(), member })
    }
}

fn too_heavy() -> Problem {
    Problem::new(403, "too_heavy", msg::too_heavy_to_practice())
}

/// In a practice room its participant works the clock, and nothing else.
pub(crate) fn authorize_practice(command: &AnyCommand) -> Result<AnyCommand, Problem> {
    match *command {
        AnyCommand::Room(RoomCommand::SetSpeed { speed }) if speed > FASTEST => {
            Err(Problem::new(403, "guest_range", msg::beyond_guest_range("speed", speed, 0.01, FASTEST)))
        }
        AnyCommand::Room(RoomCommand::Step { ticks: Some(ticks) }) if ticks > LONGEST_STEP => {
            Err(Problem::new(403, "guest_range", msg::beyond_guest_range("ticks", ticks, 1, LONGEST_STEP)))
        }
        AnyCommand::Room(
            RoomCommand::Pause {} | RoomCommand::Resume {} | RoomCommand::SetSpeed { .. } | RoomCommand::Step { .. },
        ) => Ok(command.clone()),
        _ => Err(host_only(msg::to_send_command(command.kind()))),
    }
}
