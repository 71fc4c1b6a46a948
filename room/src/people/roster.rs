//! Everyone who has joined a room.

use std::collections::{BTreeMap, HashMap, HashSet};

use flockd_protocol::Problem;
use flockd_protocol::api::{Joined, Participant, RosterEntry};
use rand::rngs::StdRng;

use super::{digest, names, secret};
use crate::limits::full;
use crate::messages as msg;
use crate::storage::journal::Journal;
use crate::storage::stored::Slot;
use crate::storage::{StorageError, Stored, stored};

/// Participants that a room remembers. Past this, a newcomer takes the place of the earliest who is absent.
const PARTICIPANTS: usize = 10_000;
/// It takes millions of joins to count up to this. Reserving a higher id, which a script may give, would leave few.
const UNREACHED_ID: u32 = flockd_scenario::limits::PLAYER_ID / 2;

struct Member {
    participant: Participant,
    token_digest: String,
}

#[derive(Default)]
pub struct Roster {
    members: BTreeMap<u32, Member>,
    by_digest: HashMap<String, u32>,
    names: HashSet<String>,
    /// The highest id that has stood for anyone here. None is given out twice.
    last_id: u32,
}

impl Roster {
    pub fn open(stored: &Stored) -> Result<Self, StorageError> {
        let last_id = stored::Roster::read(stored)?.last_id;
        let mut roster = Self { last_id, ..Self::default() };
        stored::Member::read_all(stored)?.into_iter().for_each(|member| _ = roster.enroll(member));
        Ok(roster)
    }

    pub fn enroll(&mut self, member: stored::Member) -> Participant {
        let stored::Member { participant: stored::Participant { id, name, color }, token_digest } = member;
        self.by_digest.insert(token_digest.clone(), id);
        self.names.insert(name.clone());
        let participant = Participant { id, name, color };
        self.members.insert(id, Member { participant: participant.clone(), token_digest });
        participant
    }

    pub fn get(&self, id: u32) -> Option<&Participant> {
        self.members.get(&id).map(|member| &member.participant)
    }

    /// A participant as another roster would enroll them.
    pub fn stored(&self, id: u32) -> Option<stored::Member> {
        let Member { participant: Participant { name, color, .. }, token_digest } = self.members.get(&id)?;
        let participant = stored::Participant { id, name: name.clone(), color: color.clone() };
        Some(stored::Member { participant, token_digest: token_digest.clone() })
    }

    pub fn identify(&self, token: &str) -> Result<&Participant, Problem> {
        self.by_digest.get(&digest(token.as_bytes())).and_then(|&id| self.get(id)).ok_or_else(|| {
            let detail = msg::bad_credentials();
            Problem::new(401, "bad_credentials", detail)
        })
    }

    /// Keeps newcomers from getting the id of a player who is not on the roster.
    pub fn reserve(&mut self, id: u32, journal: &mut Journal) {
        if id > self.last_id && id < UNREACHED_ID {
            self.last_id = id;
            self.save_last_id(journal);
        }
    }

    /// An id that has stood for nobody.
    pub fn new_id(&mut self, journal: &mut Journal) -> u32 {
        self.last_id += 1;
        self.save_last_id(journal);
        self.last_id
    }

    pub fn save_last_id(&self, journal: &mut Journal) {
        journal.write(stored::Roster { last_id: self.last_id }.write());
    }

    /// A new participant. `needed` tells whose place may not be taken.
    pub fn add(
        &mut self,
        needed: impl Fn(u32) -> bool,
        rng: &mut StdRng,
        journal: &mut Journal,
    ) -> Result<Joined, Problem> {
        if self.members.len() >= PARTICIPANTS {
            let refusal = || full(msg::room_is_full(PARTICIPANTS));
            self.forget(self.members.keys().copied().find(|&id| !needed(id)).ok_or_else(refusal)?, journal);
        }
        let id = self.new_id(journal);
        let name = names::name(id, |name| self.names.contains(name), rng);
        let token = secret(rng);
        let participant = stored::Participant { id, name, color: flockd_protocol::play::color(id).into() };
        let member = stored::Member { participant, token_digest: digest(token.as_bytes()) };
        journal.write(member.write_as(id));
        Ok(Joined { token, participant: self.enroll(member) })
    }

    /// Forgets all who are not `needed`.
    pub fn clear(&mut self, needed: impl Fn(u32) -> bool, journal: &mut Journal) {
        let spare: Vec<u32> = self.members.keys().copied().filter(|&id| !needed(id)).collect();
        spare.into_iter().for_each(|id| self.forget(id, journal));
    }

    fn forget(&mut self, id: u32, journal: &mut Journal) {
        let Some(Member { participant, token_digest }) = self.members.remove(&id) else { return };
        self.by_digest.remove(&token_digest);
        self.names.remove(&participant.name);
        journal.write(stored::Member::erase(id));
    }

    pub fn entries(&self, present: &HashSet<u32>, removed: &[u32]) -> Vec<RosterEntry> {
        let entry = |(id, member): (&u32, &Member)| {
            let removed = removed.contains(id);
            RosterEntry { participant: member.participant.clone(), present: present.contains(id) && !removed, removed }
        };
        self.members.iter().map(entry).collect()
    }
}
