//! The owner's side of streaming to other nodes: one viewer, whose messages NATS delivers to each of them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flockd_protocol::message::{ServerMessage, View};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

use super::chunks::{ChunkPosition, pack, split};
use super::nats::id_of;
use flockd_service::feed::{Format, Message, Viewer};
use flockd_service::rooms::RoomHandle;
use flockd_service::runtime::lock;
use flockd_service::stats::Stats;

/// How long a node's viewers count after it last spoke of them.
const REPORT_LIFETIME: Duration = Duration::from_secs(3);
/// After this long with nothing to send, a heartbeat goes out. Its number tells a node that it missed the last chunk.
const QUIET: Duration = Duration::from_secs(1);

/// Who is watching a room on one node.
#[derive(Serialize, Deserialize)]
pub struct ViewerReport {
    pub node: String,
    pub viewers: u32,
    pub present: Vec<u32>,
    /// Whether the node needs the stream to start again from a keyframe.
    pub lost: bool,
}

/// What comes before the bytes of a chunk of the stream.
#[derive(Serialize, Deserialize)]
pub struct ChunkHeader {
    pub owner: String,
    /// One more than the chunk before.
    pub number: u64,
    pub is_frame: bool,
    #[serde(flatten)]
    pub position: ChunkPosition,
}

/// The rooms that this node streams to others.
pub struct Broadcasts {
    nats: async_nats::Client,
    node: String,
    inboxes: Mutex<HashMap<String, mpsc::Sender<ViewerReport>>>,
}

pub fn subject_of(room: &str) -> String {
    format!("flockd.stream.{}", id_of(room))
}

impl Broadcasts {
    pub fn new(nats: async_nats::Client, node: String) -> Arc<Self> {
        Arc::new(Self { nats, node, inboxes: Mutex::default() })
    }

    /// Notes a node's viewers, and streams the room for as long as any node has some.
    pub fn report_viewers(self: &Arc<Self>, room: RoomHandle, viewer_report: ViewerReport) {
        let mut broadcasts = lock(&self.inboxes);
        broadcasts.retain(|_, inbox| !inbox.is_closed());
        let inbox = broadcasts.entry(room.name.clone()).or_insert_with(|| {
            let (inbox, reports) = mpsc::channel(256);
            tokio::spawn(self.clone().broadcast(room, reports));
            inbox
        });
        _ = inbox.try_send(viewer_report);
    }

    async fn broadcast(self: Arc<Self>, room: RoomHandle, mut reports: mpsc::Receiver<ViewerReport>) {
        // Its frames count where they reach people, so its own figures go nowhere.
        let mut viewer = Viewer::new(room.feed.clone(), Format::Binary, Arc::new(Stats::default()));
        viewer.set_view(View { activity: true, ..View::default() });
        room.wake();
        let mut nodes = HashMap::new();
        let mut seats = Vec::new();
        let mut out = Vec::new();
        let mut number = rand::random::<u32>().into();
        let mut spoke = Instant::now();
        loop {
            tokio::select! {
                Some(report) = reports.recv() => {
                    if report.lost {
                        viewer.start_over();
                    }
                    nodes.insert(report.node.clone(), (report, Instant::now()));
                    nodes.retain(|_, (_, since)| since.elapsed() < REPORT_LIFETIME);
                    // A seat for each viewer elsewhere, of which this one's own is the first.
                    let viewers: u32 = nodes.values().map(|(report, _)| report.viewers).sum();
                    seats.resize_with(viewers.saturating_sub(1) as usize, || room.feed.audience.seat());
                    let mut present = BTreeSet::from_iter(nodes.values().flat_map(|(report, _)| report.present.clone())).into_iter();
                    viewer.identify(true, present.next());
                    seats.iter_mut().for_each(|seat| seat.belong_to(present.next()));
                }
                changed = viewer.changed() => if changed.is_err() { return },
                () = sleep(REPORT_LIFETIME) => {}
            }
            if nodes.values().all(|(report, since)| report.viewers == 0 || since.elapsed() > REPORT_LIFETIME)
                && reports.is_empty()
            {
                return;
            }
            viewer.ack(u64::MAX, Format::Binary);
            viewer.catch_up(&mut out).await;
            if out.is_empty() && spoke.elapsed() > QUIET {
                out.push(ServerMessage::Heartbeat {}.into());
            }
            for message in out.drain(..) {
                spoke = Instant::now();
                let is_frame = matches!(message, Message::Binary(_));
                for (position, chunk) in split(message.data()) {
                    number += 1;
                    let header = ChunkHeader { owner: self.node.clone(), number, is_frame, position };
                    _ = self.nats.publish(subject_of(&room.name), pack(&header, chunk).into()).await;
                }
            }
        }
    }
}
