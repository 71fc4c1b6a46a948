//! The people in a room, and what they may do.

use flockd_scenario::limits;
use flockd_scenario::message::Coded;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a connection may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Has the server's key, and may do everything.
    Host,
    /// May do what the policy allows.
    #[default]
    Guest,
}

/// What guests may do in a room. None of it binds the host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Policy {
    /// Refuse all of guests' changes. The world runs on.
    pub frozen: bool,
    /// Refuse newcomers, and changes from guests who have not joined.
    pub closed: bool,
    /// Guests may move food.
    pub move_food: bool,
    /// Guests may spawn predators.
    pub spawn: bool,
    /// Guests may change steering values.
    pub set: bool,
    /// Guests may paint into the fields that are drawn.
    pub paint: bool,
    /// Participants may enter the game of a scenario that has one, and steer their boids.
    pub play: bool,
    /// Participants own the predators that they spawn, and may steer them.
    pub fly_predators: bool,
    /// Guests see the others' scores.
    pub leaderboard: bool,
    /// How long each guest waits between actions.
    pub cooldowns: Cooldowns,
    /// The most predators that guests may have in the world at once.
    #[schemars(range(max = 200), extend("x-usual" = [0, 50]))]
    pub predator_quota: u32,
    /// Seconds of world time that a guest's predator stays. 0 is for good.
    #[schemars(range(max = 3600), extend("x-unit" = "seconds", "x-usual" = [0, 120]))]
    pub predator_seconds: u32,
    /// In a game of rules, participants may also enter without any and steer, as a trained agent does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub steered_entries: bool,
    /// The id of the player whose rules everyone may read, and the projector and the phones show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown_entry: Option<u32>,
    /// Participants may run small experiments of their own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub experiments: bool,
    /// The id of the experiment that the projector and the phones show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown_experiment: Option<u32>,
    /// They show that experiment without its verdict.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hide_verdict: bool,
    /// A room that they show beside this one. It goes before `shown_experiment`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::NAME_LENGTH))]
    pub compared_room: Option<String>,
    /// A room that they show in place of this one, such as one run of an experiment. It goes before both others.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::NAME_LENGTH))]
    pub shown_room: Option<String>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            frozen: false,
            closed: false,
            move_food: true,
            spawn: true,
            set: true,
            paint: false,
            play: true,
            fly_predators: false,
            leaderboard: true,
            cooldowns: Cooldowns::default(),
            predator_quota: 100,
            predator_seconds: 0,
            steered_entries: false,
            shown_entry: None,
            experiments: false,
            shown_experiment: None,
            hide_verdict: false,
            compared_room: None,
            shown_room: None,
        }
    }
}

/// Seconds that each guest waits between actions of one kind. A whole drag of one food or slider is one action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cooldowns {
    /// Between drags of food.
    #[schemars(range(min = 0, max = 3600), extend("x-unit" = "seconds", "x-usual" = [0, 60]))]
    pub move_food: f64,
    /// Between predators.
    #[schemars(range(min = 0, max = 3600), extend("x-unit" = "seconds", "x-usual" = [0, 60]))]
    pub spawn: f64,
    /// Between changes of steering values.
    #[schemars(range(min = 0, max = 3600), extend("x-unit" = "seconds", "x-usual" = [0, 60]))]
    pub set: f64,
}

/// A guest who has joined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Participant {
    /// Unique in the room.
    pub id: u32,
    /// Generated, and unique in the room.
    pub name: String,
    /// Generated: `#rrggbb`.
    pub color: String,
}

impl Participant {
    /// The stand-in for a player who is on no roster.
    pub fn unnamed(id: u32) -> Self {
        Self { id, name: format!("Player {id}"), color: crate::play::color(id).into() }
    }
}

/// The answer to a join.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Joined {
    /// To send as `Authorization: Bearer TOKEN`, or in an `auth` message. Joining with it gives the same participant.
    pub token: String,
    /// Who the guest is.
    #[serde(flatten)]
    pub participant: Participant,
}

/// A participant as the host sees one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RosterEntry {
    /// Who it is.
    #[serde(flatten)]
    pub participant: Participant,
    /// Whether they have a stream open.
    pub present: bool,
    /// Whether the host has removed them.
    pub removed: bool,
}

/// Everyone who has a boid or a score.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Players {
    /// In id order. One who is not on the roster is called `Player` and their id.
    pub players: Vec<Participant>,
}

/// A food in someone's hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hold {
    /// The food's id.
    pub food: u32,
    /// Who has it.
    pub by: Participant,
}

/// Who did something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventAuthor {
    /// The host.
    Host,
    /// A guest who has joined.
    Participant,
    /// A guest who has not.
    #[default]
    Guest,
}

/// Something that someone did. A whole drag is one event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// Ticks completed when it began.
    pub tick: u64,
    /// Who did it.
    #[serde(default)]
    pub by: EventAuthor,
    /// A participant's name, `The host` or `A guest`.
    pub who: String,
    /// The participant's color.
    pub color: Option<String>,
    /// The `type` of the command.
    pub kind: String,
    /// The rest of the sentence, such as `moved the food`.
    pub what: String,
    /// The same as a code. Left out in an event that an earlier flockd stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Coded>,
    /// The number of its first record in the room's history, by which a rewind or a fork goes to just `before` it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<u64>,
    /// Whether it happened in the room that this one is a fork of.
    #[serde(default)]
    pub inherited: bool,
}

/// The server, as far as a page needs to know it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ServerInfo {
    /// The version of flockd.
    pub version: String,
    /// Whether other devices can join.
    pub shared: bool,
    /// Where they may reach it, the likeliest first. Empty if they cannot.
    pub addresses: Vec<Address>,
    /// Whether any request has come from another device since sharing began.
    pub reached: bool,
    /// Whether rooms survive a restart.
    pub saved: bool,
    /// What the asker's `Authorization` makes them.
    pub role: Role,
    /// Why no phone has arrived. Left out once one has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_phones: Option<NoPhones>,
    /// Whether the host can start and stop sharing, and quit. Not behind a proxy or in a cluster.
    #[serde(default)]
    pub switchable: bool,
    /// The server's operating system, such as `windows`, `macos` or `linux`. For the host only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
}

/// Why no phone has arrived, as far as the server can tell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NoPhones {
    /// The server listens on this computer only.
    NotShared,
    /// This computer is on no network.
    NoNetwork,
    /// This computer is only on networks that phones are seldom on: a VPN, a virtual one, or one with no router.
    UnlikelyNetwork,
    /// Nothing has come through. Nobody has tried, or the phones are on another network, or a firewall is between.
    NotReached,
}

/// A request to start or stop sharing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sharing {
    /// True lets other devices join. False disconnects them.
    pub on: bool,
}

/// An address at which other devices may reach the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Address {
    /// Ends in a slash. A room's `code` after it opens that room.
    pub url: String,
    /// The network in words, such as `Wi-Fi (wlan0)`.
    pub network: String,
}
