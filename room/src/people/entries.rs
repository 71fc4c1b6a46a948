//! Who may read a player's rules: the host, that player, and everyone while the host shows them.

use std::sync::Arc;

use flockd_protocol::api::Scheduled;
use flockd_protocol::{AnyCommand, Command, Problem};
use flockd_sim::World;

use super::Actor;
use super::guests::Author;
use crate::Room;

/// Whose rules one asker may read.
#[derive(Clone, Copy)]
pub struct Readable {
    pub asker: Author,
    shown: Option<u32>,
}

impl Readable {
    pub fn includes(self, player: u32) -> bool {
        self.asker == Author::Host || self.asker == Author::Participant(player) || self.shown == Some(player)
    }
}

impl Room {
    /// A token that the room does not know reads what anyone may.
    pub(crate) fn readable_by(&self, actor: &Actor) -> Readable {
        Readable { asker: self.author(actor).unwrap_or(Author::Anonymous), shown: self.state.policy.shown_entry }
    }

    /// What of the world an actor may read: all but others' rules, and while the leaderboard is hidden, their scores and
    /// whose their boids are.
    pub(crate) fn world_for(&self, actor: &Actor) -> Arc<World> {
        let (world, readable) = (&self.state.world, self.readable_by(actor));
        match readable.asker {
            Author::Host => self.world(),
            Author::Participant(id) if !self.state.policy.leaderboard => world.as_seen_by(Some(id)).into(),
            Author::Anonymous if !self.state.policy.leaderboard => world.as_seen_by(None).into(),
            _ if world.has_players_rules() => world.without_rules(|id| readable.includes(id)).into(),
            _ => self.world(),
        }
    }

    /// Whether an actor may read why a boid steers as it does.
    pub(crate) fn may_explain(&self, actor: &Actor, boid: u32) -> Result<bool, Problem> {
        Ok(self.state.world.author_of(boid)?.is_none_or(|player| self.readable_by(actor).includes(player)))
    }

    /// The batches that wait. For a guest, any rules in them are an empty list.
    pub(crate) fn scheduled_for(&self, actor: &Actor) -> Vec<Scheduled> {
        let mut batches = self.schedule.list();
        for command in batches.iter_mut().flat_map(|batch| &mut batch.commands).filter(|_| *actor != Actor::Host) {
            if let AnyCommand::World(Command::Play { rules: Some(rules), .. }) = command {
                rules.clear();
            }
        }
        batches
    }
}
