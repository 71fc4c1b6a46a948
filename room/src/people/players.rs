//! What a room does for its players, beyond the commands that they send.

use flockd_protocol::api::{Applied, Joined, Participant};
use flockd_protocol::{AnyCommand, Command, Problem, RoomCommand};

use super::Actor;
use super::guests::Author;
use crate::Time;
use crate::commands::state::State;
use crate::commands::steering::{Steer, coalesce};
use crate::room::Room;
use crate::stream::Audience;

impl Room {
    /// Applies the steers that wait, and takes away the goals of those who are away.
    pub(crate) fn steer(&mut self, now: Time) {
        let state = &self.state;
        let audience = &self.pacing.audience;
        let may_steer = |id| !state.policy.frozen && !state.settings.removed.contains(&id);
        let mut commands =
            self.steering.clear_absent_goals(&state.world, |id| may_steer(id).then(|| audience.is_present(id)), now);
        let mut replies = Vec::new();
        for Steer { participant, command, reply } in self.steering.take() {
            match self
                .journal
                .check()
                .and_then(|()| self.guests.authorize(Author::Participant(participant), &command, state, now))
            {
                Ok(command) => {
                    commands.push(command);
                    replies.push(reply);
                }
                Err(problem) => self.journal.refuse(reply, problem),
            }
        }
        if self.journal.failure.is_none() {
            self.apply_own(coalesce(commands));
        }
        replies.into_iter().for_each(|reply| self.journal.reply_when_saved(reply, Ok(self.applied().into())));
    }

    /// Applies those of the room's own commands that the world takes, as one record and with no event.
    pub(crate) fn apply_own(&mut self, mut commands: Vec<Command>) {
        commands.retain(|command| self.state.apply(&command.clone().into(), &self.reservation).is_ok());
        if !commands.is_empty() {
            self.history.log(&commands, &mut self.journal);
            self.jobs.tick = None;
            self.changed();
        }
    }

    /// What follows from a command that has applied, and has added these `ids`.
    pub(crate) fn follow_up(&mut self, author: Author, command: &AnyCommand, ids: &[u32]) {
        let named = match command {
            AnyCommand::World(Command::Play { player, .. } | Command::SetOwner { player, .. }) => {
                Vec::from_iter(*player)
            }
            AnyCommand::World(Command::RenumberPlayers { ids }) => ids.iter().map(|[_, new]| *new).collect(),
            _ => Vec::new(),
        };
        named.into_iter().for_each(|id| self.guests.roster.reserve(id, &mut self.journal));
        let commands = match (command, author) {
            (AnyCommand::World(Command::Spawn { .. }), Author::Participant(player))
                if self.state.policy.fly_predators =>
            {
                ids.iter().map(|&id| Command::SetOwner { id, player: Some(player) }).collect()
            }
            (AnyCommand::Room(RoomCommand::RemoveParticipant { .. }), _) if self.jobs.catch_up.is_none() => {
                self.leaves_of_removed()
            }
            _ => return,
        };
        self.apply_own(commands);
    }

    /// Reconciles the players of a world that has just arrived with the roster. One whose id is above `known_up_to` is
    /// not the participant who has that id here, and gets another. Those whom the host has removed leave.
    pub(crate) fn reconcile_players(&mut self, known_up_to: u32) {
        let (roster, journal) = (&mut self.guests.roster, &mut self.journal);
        let players = self.state.world.known_players();
        players.iter().rev().for_each(|&id| roster.reserve(id, journal));
        let strangers = Vec::from_iter(players.into_iter().filter(|&id| id > known_up_to && roster.get(id).is_some()));
        let ids = Vec::from_iter(strangers.into_iter().map(|id| [id, roster.new_id(journal)]));
        self.apply_own(Vec::from_iter((!ids.is_empty()).then_some(Command::RenumberPlayers { ids })));
        self.apply_own(self.leaves_of_removed());
    }

    fn leaves_of_removed(&self) -> Vec<Command> {
        let playing = self.state.settings.removed.iter().filter(|&&id| self.state.world.has_player(id));
        playing.map(|&id| Command::Leave { player: Some(id) }).collect()
    }

    pub(crate) fn join(&mut self, actor: &Actor, now: Time) -> Result<Joined, Problem> {
        let needed = must_keep(&self.state, &self.pacing.audience);
        self.guests.join(actor, &self.state.policy, needed, &mut self.rng, &mut self.journal, now)
    }

    pub(crate) fn clear_roster(&mut self) -> Applied {
        self.guests.roster.clear(must_keep(&self.state, &self.pacing.audience), &mut self.journal);
        self.applied()
    }

    /// A player as the roster has them, or else by their id.
    pub(crate) fn player(&self, id: u32) -> Participant {
        self.guests.roster.get(id).cloned().unwrap_or_else(|| Participant::unnamed(id))
    }
}

/// Whether the roster must keep a participant: one who is connected, who plays, or whom the host has removed.
fn must_keep(state: &State, audience: &Audience) -> impl Fn(u32) -> bool {
    let players = state.world.player_ids();
    move |id| players.binary_search(&id).is_ok() || state.settings.removed.contains(&id) || audience.is_present(id)
}
