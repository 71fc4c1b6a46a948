//! The people in a room: who they are, and how fast they may act.

pub(crate) mod entries;
pub(crate) mod guests;
pub mod names;
mod players;
pub(crate) mod roster;

use flockd_protocol::Problem;
use flockd_scenario::message::Message;
use rand::CryptoRng;
use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::messages as msg;

/// Who a request says it is from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Actor {
    Host,
    /// With a token, which only the room can judge.
    Guest(Option<String>),
}

/// The refusal of a guest who asks for what only the host may do.
pub fn host_only(what: Message) -> Problem {
    Problem::new(403, "host_only", msg::host_only(&what))
}

/// 130 random bits as text.
pub fn secret(rng: &mut impl CryptoRng) -> String {
    Alphanumeric.sample_string(rng, 22)
}

/// The first half of the SHA-256, in hex.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
