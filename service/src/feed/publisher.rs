//! The two ends of a feed: a room publishes its latest state, and viewers watch for it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use flockd_protocol::api::{Event, RoomStatus, RosterEntry};
use flockd_protocol::message::ServerMessage;
use flockd_room::Time;
use flockd_room::stream::{Audience, Snapshot, Source};
use flockd_scenario::{Scenario, merge_patch};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::message::text;
use crate::runtime::now;

/// A viewer who has missed more patches than this, or more bytes of them, gets the whole document.
const PATCHES: usize = 16;
const PATCH_BYTES: usize = 2_048;
/// A longer list of food, obstacles or walls is sent empty. The frames have them, and a drag changes the whole list.
const LISTED: usize = 500;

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
    pub(super) published: Option<Arc<Published>>,
}

/// A snapshot, and when it came.
pub(super) struct Published {
    pub snapshot: Snapshot,
    /// One more than the one before.
    pub number: u64,
    pub made: Time,
    /// How long after the one before it was made.
    pub after: Duration,
    json: OnceLock<Bytes>,
}

impl Published {
    /// Its frame as text.
    pub fn json(&self) -> Bytes {
        self.json.get_or_init(|| text(&ServerMessage::Frame(self.snapshot.decoded()))).clone()
    }
}

/// The room's settings and scenario.
pub(super) struct Document {
    version: u64,
    status: RoomStatus,
    scenario: Arc<Scenario>,
    /// The status changes often and a scenario can be megabytes, so that is written out once for all that share it.
    scenario_json: Arc<OnceLock<Box<RawValue>>>,
    whole: OnceLock<Bytes>,
    /// What brings a viewer here from each of the last few versions in turn, oldest first.
    patches: Vec<Bytes>,
}

impl Document {
    /// The messages that bring a viewer here from the version that it `had`, which becomes this one.
    pub(super) fn since(&self, had: &mut Option<u64>) -> &[Bytes] {
        let behind = had.replace(self.version).map_or(usize::MAX, |had| (self.version - had) as usize);
        match self.patches.len().checked_sub(behind) {
            Some(first) => &self.patches[first..],
            None => std::slice::from_ref(self.whole.get_or_init(|| self.write())),
        }
    }

    /// As JSON it holds a `RoomView`.
    fn write(&self) -> Bytes {
        #[derive(Serialize)]
        struct Room<'a> {
            #[serde(flatten)]
            status: &'a RoomStatus,
            scenario: &'a RawValue,
        }
        let scenario =
            self.scenario_json.get_or_init(|| to_raw_value(&self.scenario).expect("a scenario has only text keys"));
        let room = serde_json::to_string(&Room { status: &self.status, scenario }).expect("a room has only text keys");
        format!(r#"{{"type":"room","room":{room}}}"#).into()
    }
}

/// What only the projector and the host are sent.
#[derive(Clone, Default, PartialEq)]
pub(super) struct News {
    pub(super) activity: Bytes,
    pub(super) roster: Bytes,
}

/// The room's end.
#[derive(Default)]
pub struct Publisher {
    latest: watch::Sender<Publication>,
    news: watch::Sender<News>,
    pub audience: Arc<Audience>,

    published: u64,
    /// The last scenario that had a long list, and the same without those.
    shortened: Option<[Arc<Scenario>; 2]>,
}

impl Publisher {
    pub fn feed(&self) -> Feed {
        Feed { latest: self.latest.subscribe(), news: self.news.subscribe(), audience: self.audience.clone() }
    }

    /// Publishes what has changed. `world` is a new moment to show, and `paused` says that it is paused.
    pub fn publish(&mut self, status: RoomStatus, scenario: &Arc<Scenario>, world: Option<Source>, paused: bool) {
        if world.is_none() && self.audience.viewers() == 0 {
            self.latest.send_if_modified(|latest| latest.published.take().is_some());
            self.audience.set_has_snapshot(false);
            return;
        }
        let before = self.latest.borrow().clone();
        let published = world.map(|world| {
            self.published += 1;
            self.audience.set_has_snapshot(true);
            let last = before.published.as_deref();
            let snapshot = Snapshot::new(status.run, world, paused, last.map(|last| &last.snapshot));
            let after = last.map_or(Duration::ZERO, |last| now() - last.made);
            Arc::new(Published { snapshot, number: self.published, made: now(), after, json: OnceLock::new() })
        });
        let document = revised(before.document.as_deref(), status, &self.shortened(scenario));
        if published.is_some() || document.is_some() {
            self.latest.send_replace(Publication {
                document: document.or(before.document),
                published: published.or(before.published),
            });
        }
    }

    fn shortened(&mut self, scenario: &Arc<Scenario>) -> Arc<Scenario> {
        fn shorten<T>(list: &Arc<Vec<T>>) -> Arc<Vec<T>> {
            if list.len() > LISTED { Arc::default() } else { list.clone() }
        }
        self.shortened.take_if(|[whole, _]| !Arc::ptr_eq(whole, scenario));
        let Scenario { food, obstacles, walls, .. } = &**scenario;
        if food.len().max(obstacles.len()).max(walls.len()) <= LISTED {
            return scenario.clone();
        }
        let short = || Scenario {
            food: shorten(food),
            obstacles: shorten(obstacles),
            walls: shorten(walls),
            ..Scenario::clone(scenario)
        };
        self.shortened.get_or_insert_with(|| [scenario.clone(), short().into()])[1].clone()
    }

    pub fn announce(&mut self, events: Vec<Event>, participants: Vec<RosterEntry>) {
        let news = News {
            activity: text(&ServerMessage::Activity { events }),
            roster: text(&ServerMessage::Roster { participants }),
        };
        self.news.send_if_modified(|old| std::mem::replace(old, news.clone()) != news);
    }
}

/// The document that follows an `old` one, unless nothing has changed.
fn revised(old: Option<&Document>, status: RoomStatus, scenario: &Arc<Scenario>) -> Option<Arc<Document>> {
    let with_same_scenario = old.filter(|old| Arc::ptr_eq(&old.scenario, scenario));
    if with_same_scenario.is_some_and(|old| old.status == status) {
        return None;
    }
    let mut patches = Vec::new();
    if let Some((old, patch)) = old.and_then(|old| Some((old, patch_between(old, &status, scenario)?))) {
        if patch == json!({}) {
            // Viewers need nothing, and the next comparison is with this very scenario.
            let Document { version, scenario_json, whole, patches, .. } = old;
            let (scenario_json, whole, patches) = (scenario_json.clone(), whole.clone(), patches.clone());
            return Some(
                Document { version: *version, status, scenario: scenario.clone(), scenario_json, whole, patches }
                    .into(),
            );
        }
        let mut bytes = 0;
        let few = old.patches.iter().rev().take(PATCHES - 1).take_while(|patch| {
            bytes += patch.len();
            bytes <= PATCH_BYTES
        });
        patches.extend(few.cloned());
        patches.reverse();
        patches.push(text(&ServerMessage::RoomPatch { patch }));
    }
    let version = old.map_or(1, |old| old.version + 1);
    let scenario_json = with_same_scenario.map_or_else(Arc::default, |old| old.scenario_json.clone());
    Some(
        Document { version, status, scenario: scenario.clone(), scenario_json, whole: OnceLock::new(), patches }.into(),
    )
}

/// The merge patch from an `old` document. There is none if the placed boids differ, since those can be so many that
/// comparing them as JSON would hold the room up.
fn patch_between(old: &Document, status: &RoomStatus, scenario: &Arc<Scenario>) -> Option<Value> {
    let mut patch = merge_patch::between(&json!(old.status), &json!(status)).unwrap_or(json!({}));
    if !Arc::ptr_eq(&old.scenario, scenario) {
        let [before, now] = Scenario::without_common_lists([&old.scenario, scenario]);
        if before.species.values().chain(now.species.values()).any(|species| !species.boids.is_empty()) {
            return None;
        }
        if let Some(changes) = merge_patch::between(&before.to_value(), &now.to_value()) {
            patch["scenario"] = changes;
        }
    }
    Some(patch)
}
