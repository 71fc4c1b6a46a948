//! A room that another node runs, for this node's viewers: its stream comes in once, and is published again here.
//!
//! The relay outlives a change of owner, so its viewers stay connected through one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flockd_protocol::api::{Event, RoomStatus, RosterEntry};
use flockd_protocol::frame::Decoder;
use flockd_protocol::message::{RoomView, ServerMessage};
use flockd_room::stream::{Relayed, Source};
use flockd_scenario::{Scenario, merge_patch};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::broadcast::{ChunkHeader, ViewerReport, subject_of};
use super::chunks::{Joiner, unpack};
use super::directory::Directory;
use super::requests::{Owners, Request};
use flockd_service::feed::{Feed, Publisher};
use flockd_service::runtime::{blocking, lock};

/// How often the owner is told who is watching here.
const REPORT: Duration = Duration::from_millis(400);
/// How long a relay waits for a viewer who has asked for it.
const LINGER: Duration = Duration::from_secs(2);
/// A longer frame is decoded on a thread that may block.
const QUICK_BYTES: usize = 16 << 10;

/// The rooms that this node follows.
pub struct Relays {
    nats: async_nats::Client,
    node: String,
    directory: Arc<Directory>,
    owners: Arc<Owners>,
    relays: Mutex<HashMap<String, Relay>>,
}

struct Relay {
    feed: Feed,
    wanted: Instant,
}

/// The stream as it has come so far.
#[derive(Default)]
struct Follower {
    /// The owner and number of the last chunk.
    last: Option<(String, u64)>,
    joiner: Joiner,
    document: Value,
    room: Option<(RoomStatus, Arc<Scenario>)>,
    /// None until a keyframe has come.
    decoder: Option<Decoder>,
    events: Vec<Event>,
    roster: Vec<RosterEntry>,
}

impl Relays {
    pub fn new(nats: async_nats::Client, node: String, directory: Arc<Directory>, owners: Arc<Owners>) -> Arc<Self> {
        Arc::new(Self { nats, node, directory, owners, relays: Mutex::default() })
    }

    /// The feed of a room that another node runs.
    pub fn feed(self: &Arc<Self>, room: &str) -> Feed {
        let mut relays = lock(&self.relays);
        let relay = relays.entry(room.into()).or_insert_with(|| {
            let publisher = Publisher::default();
            let feed = publisher.feed();
            tokio::spawn(self.clone().follow(room.into(), publisher));
            Relay { feed, wanted: Instant::now() }
        });
        relay.wanted = Instant::now();
        relay.feed.clone()
    }

    async fn follow(self: Arc<Self>, room: String, mut publisher: Publisher) {
        let Ok(mut chunks) = self.nats.subscribe(subject_of(&room)).await else {
            return drop(lock(&self.relays).remove(&room));
        };
        let mut follower = Follower::default();
        let mut reports = interval(REPORT);
        reports.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(message) = chunks.next() => {
                    // An owner that has lost its lease may not know it yet.
                    if let Some((header, bytes)) = unpack::<ChunkHeader>(&message.payload)
                        && self.directory.owner(&room).as_ref() == Some(&header.owner)
                    {
                        follower.take(header, bytes, &mut publisher).await;
                    }
                }
                _ = reports.tick() => if !self.report(&room, &follower, &publisher) { return },
            }
        }
    }

    /// Tells the owner who is watching. Returns false, and ends the relay, if nobody is or the room is gone.
    fn report(self: &Arc<Self>, room: &str, follower: &Follower, publisher: &Publisher) -> bool {
        let audience = &publisher.audience;
        let mut relays = lock(&self.relays);
        let gone = !self.directory.has(room);
        if gone {
            audience.mark_removed();
        }
        if gone || audience.viewers() == 0 && relays.get(room).is_none_or(|relay| relay.wanted.elapsed() > LINGER) {
            relays.remove(room);
            return false;
        }
        let same_owner = follower.last.as_ref().map(|(owner, _)| owner) == self.directory.owner(room).as_ref();
        let lost = !same_owner || follower.decoder.is_none() || !publisher.audience.has_snapshot();
        let viewer_report = ViewerReport {
            node: self.node.clone(),
            viewers: audience.viewers(),
            present: Vec::from_iter(audience.present()),
            lost,
        };
        let owners = self.owners.clone();
        let room = room.to_owned();
        tokio::spawn(async move { owners.ask::<()>(&room, Request::Attend(viewer_report), &[]).await });
        true
    }
}

impl Follower {
    async fn take(&mut self, header: ChunkHeader, bytes: &[u8], publisher: &mut Publisher) {
        if self.last.as_ref().is_none_or(|(owner, number)| (owner, number + 1) != (&header.owner, header.number)) {
            *self = Self::default();
        }
        self.last = Some((header.owner, header.number));
        if let Some(message) = self.joiner.add(header.position, bytes) {
            if header.is_frame {
                self.take_frame(message, publisher).await
            } else {
                self.take_text(&message, publisher)
            };
        }
    }

    fn take_text(&mut self, message: &[u8], publisher: &mut Publisher) -> Option<()> {
        let written = self.document["scenario"].clone();
        match serde_json::from_slice(message).ok()? {
            ServerMessage::Room { room } => self.document = serde_json::json!(room),
            ServerMessage::RoomPatch { patch } if self.room.is_some() => merge_patch::apply(&mut self.document, &patch),
            ServerMessage::Activity { events } => self.events = events,
            ServerMessage::Roster { participants } => self.roster = participants,
            _ => return None,
        }
        publisher.announce(self.events.clone(), self.roster.clone());
        let RoomView { status, scenario, .. } = RoomView::deserialize(&self.document).ok()?;
        let unchanged = self.room.take().map(|(_, known)| known).filter(|_| scenario == written);
        let (status, scenario) =
            self.room.insert((status, unchanged.or_else(|| Scenario::from_stored(scenario).ok().map(Arc::new))?));
        publisher.publish(status.clone(), scenario, None, status.paused);
        Some(())
    }

    async fn take_frame(&mut self, frame: Vec<u8>, publisher: &mut Publisher) -> Option<()> {
        let (status, scenario) = self.room.clone()?;
        let mut decoder = self.decoder.take().unwrap_or_default();
        let is_quick = frame.len() < QUICK_BYTES;
        let shown = scenario.clone();
        let decode = move || {
            decoder.read(&frame).ok()?;
            Some((Relayed::new(frame.into(), decoder.clone(), shown), decoder))
        };
        let (relayed, decoder) = if is_quick { decode() } else { blocking(decode).await }?;
        self.decoder = Some(decoder);
        publisher.publish(status.clone(), &scenario, Some(Source::Relayed(relayed.into())), status.paused);
        Some(())
    }
}
