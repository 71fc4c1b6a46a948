//! The two ends of a feed: a room publishes its latest state, and viewers watch for it.

use std::sync::Arc;

use axum::extract::ws::Utf8Bytes;
use flockd_protocol::api::{Event, RoomStatus, RosterEntry};
use flockd_protocol::message::ServerMessage;
use flockd_protocol::{Scenario, merge_patch};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::audience::Audience;
use super::message::text;
use super::picture::Picture;
use super::source::Source;

/// The viewers' end.
#[derive(Clone)]
pub struct Feed {
    pub(super) latest: watch::Receiver<Publication>,
    pub(super) news: watch::Receiver<News>,
    pub audience: Arc<Audience>,
}

#[derive(Clone, Default)]
pub(super) struct Publication {
    pub(super) document: Option<Arc<Document>>,
    /// None while nobody watches.
    pub(super) picture: Option<Arc<Picture>>,
}

/// The room's settings and scenario, as messages.
pub(super) struct Document {
    pub(super) version: u64,
    pub(super) whole: Utf8Bytes,
    /// What brings a viewer here from the version before.
    pub(super) patch: Utf8Bytes,
}

/// What only the projector and the host are sent.
#[derive(Clone, Default, PartialEq)]
pub(super) struct News {
    pub(super) activity: Utf8Bytes,
    pub(super) roster: Utf8Bytes,
}

/// What the latest document was made from. As JSON it is a `RoomView`.
#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    status: RoomStatus,
    #[serde(skip)]
    scenario: Arc<Scenario>,
    #[serde(rename = "scenario")]
    scenario_json: Box<RawValue>,
}

/// The room's end.
pub struct Publisher {
    latest: watch::Sender<Publication>,
    news: watch::Sender<News>,
    pub audience: Arc<Audience>,
    shown: Option<Shown>,
    pictures: u64,
}

impl Publisher {
    pub fn new() -> Self {
        let latest = watch::Sender::default();
        let news = watch::Sender::default();
        Self { latest, news, audience: Arc::default(), shown: None, pictures: 0 }
    }

    pub fn feed(&self) -> Feed {
        Feed { latest: self.latest.subscribe(), news: self.news.subscribe(), audience: self.audience.clone() }
    }

    /// Publishes what has changed. `world` is a new moment to show, and `paused` says that it is paused.
    pub fn publish(&mut self, status: RoomStatus, scenario: &Arc<Scenario>, world: Option<Source>, paused: bool) {
        if world.is_none() && self.audience.viewers() == 0 {
            self.latest.send_if_modified(|latest| latest.picture.take().is_some());
            self.audience.set_has_picture(false);
            return;
        }
        let before = self.latest.borrow().clone();
        let picture = world.map(|world| {
            self.pictures += 1;
            self.audience.set_has_picture(true);
            Arc::new(Picture::new(self.pictures, status.run, world, paused, before.picture.as_deref()))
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
        if self.shown.as_ref().is_some_and(|shown| shown.status == status && Arc::ptr_eq(&shown.scenario, scenario)) {
            return None;
        }
        let old = self.shown.take();
        let patch = old.as_ref().and_then(|old| patch_between(old, &status, scenario));
        // The status changes often and a scenario can be megabytes, so that is written out only when it is new.
        let scenario_json = match old.filter(|old| Arc::ptr_eq(&old.scenario, scenario)) {
            Some(old) => old.scenario_json,
            None => to_raw_value(scenario).expect("a scenario has only text keys"),
        };
        let shown = self.shown.insert(Shown { status, scenario: scenario.clone(), scenario_json });
        if patch == Some(json!({})) {
            return None;
        }
        let room = serde_json::to_string(shown).expect("a room has only text keys");
        let whole = Utf8Bytes::from(format!(r#"{{"type":"room","room":{room}}}"#));
        let patch = patch.map_or(whole.clone(), |patch| text(&ServerMessage::RoomPatch { patch }));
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

/// The merge patch from what was shown. There is none if the placed boids differ, since those can be so many that
/// comparing them as JSON would hold the room up.
fn patch_between(old: &Shown, status: &RoomStatus, scenario: &Arc<Scenario>) -> Option<Value> {
    let mut patch = merge_patch::between(&json!(old.status), &json!(status)).unwrap_or(json!({}));
    if !Arc::ptr_eq(&old.scenario, scenario) {
        let [(before, placed_before), (now, placed_now)] = [&old.scenario, scenario].map(|scenario| {
            let mut rest = Scenario::clone(scenario);
            let placed = rest.species.iter_mut().filter(|(_, species)| !species.boids.is_empty());
            let placed: Vec<_> =
                placed.map(|(name, species)| (name.clone(), std::mem::take(&mut species.boids))).collect();
            (rest.to_value(), placed)
        });
        if placed_before != placed_now {
            return None;
        }
        merge_patch::between(&before, &now).into_iter().for_each(|changes| patch["scenario"] = changes);
    }
    Some(patch)
}
