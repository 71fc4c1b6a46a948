//! From a room to its viewers.
//!
//! The room publishes only its latest state. Each viewer takes that when it is ready for it: as a delta if it had the
//! one before, and else as a keyframe. So there is no queue to grow, and a slow viewer costs the others nothing.

mod allowance;
mod audience;
mod picture;
mod source;
mod tiles;
mod viewer;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::Utf8Bytes;
use flockd_protocol::api::{Event, RoomStatus, RosterEntry};
use flockd_protocol::message::{RoomView, ServerMessage};
use flockd_protocol::{Scenario, merge_patch};
use serde_json::{Value, json};
use tokio::sync::watch;

pub use audience::Audience;
pub use source::{Relayed, Source};
pub use viewer::{Format, Viewer};

use self::picture::Picture;

/// Above this many boids, the exact state and JSON frames are the host's alone.
pub const PUBLIC_BOIDS: usize = 10_000;

/// The viewers' end.
#[derive(Clone)]
pub struct Feed {
    latest: watch::Receiver<Publication>,
    news: watch::Receiver<News>,
    pub audience: Arc<Audience>,
}

#[derive(Clone, Default)]
struct Publication {
    document: Option<Arc<Document>>,
    /// None while nobody watches.
    picture: Option<Arc<Picture>>,
}

/// The room's settings and scenario, as messages.
struct Document {
    version: u64,
    whole: Utf8Bytes,
    /// From the version before.
    patch: Utf8Bytes,
}

/// What only the projector and the host are sent.
#[derive(Clone, Default, PartialEq)]
struct News {
    activity: Utf8Bytes,
    roster: Utf8Bytes,
}

pub fn text(message: &ServerMessage) -> Utf8Bytes {
    serde_json::to_string(message).expect("a message has only text keys").into()
}

/// The room's end.
pub struct Publisher {
    latest: watch::Sender<Publication>,
    news: watch::Sender<News>,
    pub audience: Arc<Audience>,
    /// What the latest document was made from, and its JSON.
    shown: Option<(RoomStatus, Arc<Scenario>, Value)>,
    pictures: u64,
}

impl Publisher {
    pub fn new() -> Self {
        let (latest, news) = (watch::Sender::default(), watch::Sender::default());
        Self { latest, news, audience: Arc::default(), shown: None, pictures: 0 }
    }

    pub fn feed(&self) -> Feed {
        Feed { latest: self.latest.subscribe(), news: self.news.subscribe(), audience: self.audience.clone() }
    }

    pub fn has_picture(&self) -> bool {
        self.latest.borrow().picture.is_some()
    }

    /// How long the latest picture has taken to reach the viewers who were ready for it.
    pub fn fan_out(&self) -> Duration {
        self.audience.take_fan_out()
    }

    /// Publishes what has changed. `world` is a new moment to show, and `still` says that its clock stands.
    pub fn publish(&mut self, status: RoomStatus, scenario: &Arc<Scenario>, world: Option<Source>, still: bool) {
        if world.is_none() && self.audience.viewers() == 0 {
            self.latest.send_if_modified(|latest| latest.picture.take().is_some());
            return;
        }
        let before = self.latest.borrow().clone();
        let picture = world.map(|world| {
            self.pictures += 1;
            Arc::new(Picture::new(self.pictures, status.run, world, still, before.picture.as_deref()))
        });
        let document = self.revise(status, scenario, before.document.as_ref().map_or(0, |it| it.version));
        if picture.is_some() || document.is_some() {
            self.latest.send_replace(Publication {
                document: document.or(before.document),
                picture: picture.or(before.picture),
            });
        }
    }

    fn revise(&mut self, status: RoomStatus, scenario: &Arc<Scenario>, version: u64) -> Option<Arc<Document>> {
        if self.shown.as_ref().is_some_and(|(shown, old, _)| *shown == status && Arc::ptr_eq(old, scenario)) {
            return None;
        }
        let mut room = Box::<RoomView>::default();
        (room.status, room.scenario) = (status.clone(), scenario.to_value());
        let value = json!(room);
        let old = self.shown.take().map_or(Value::Null, |(.., old)| old);
        let patch = merge_patch::between(&old, &value);
        self.shown = Some((status, scenario.clone(), value));
        let (patch, whole) = (text(&ServerMessage::RoomPatch { patch: patch? }), text(&ServerMessage::Room { room }));
        Some(Arc::new(Document { version: version + 1, whole, patch }))
    }

    pub fn announce(&mut self, events: Vec<Event>, participants: Vec<RosterEntry>) {
        let news = News {
            activity: text(&ServerMessage::Activity { events }),
            roster: text(&ServerMessage::Roster { participants }),
        };
        self.news.send_if_modified(|old| std::mem::replace(old, news.clone()) != news);
    }
}
