//! The owner's side of streaming to other nodes: one viewer, whose messages NATS delivers to each of them.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::Message;
use flockd_protocol::message::{ServerMessage, View};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};

use super::calls::pack;
use super::{Cluster, PIECE, id_of};
use crate::feed::{Format, Viewer, text};
use crate::lock;
use crate::room::RoomHandle;
use crate::stats::Stats;

/// How long a node's viewers count after it last spoke of them.
const ATTENDANCE: Duration = Duration::from_secs(3);
/// After this long with nothing to send, a heartbeat goes out. Its number tells a node that it missed the last piece.
const QUIET: Duration = Duration::from_secs(1);

/// Who is watching a room on one node.
#[derive(Serialize, Deserialize)]
pub struct Attendance {
    pub node: String,
    pub viewers: u32,
    pub present: Vec<u32>,
    /// Whether the node needs the stream to start again from a keyframe.
    pub lost: bool,
}

/// What comes before the bytes of a piece of the stream.
#[derive(Serialize, Deserialize)]
pub struct Piece {
    pub owner: String,
    /// One more than the piece before.
    pub number: u64,
    pub is_frame: bool,
    pub is_last: bool,
}

pub type Inbox = mpsc::Sender<Attendance>;

pub fn subject_of(room: &str) -> String {
    format!("flockd.stream.{}", id_of(room))
}

impl Cluster {
    /// Notes a node's viewers, and streams the room for as long as any node has some.
    pub(super) fn attend(self: &Arc<Self>, room: RoomHandle, attendance: Attendance) {
        let mut broadcasts = lock(&self.broadcasts);
        broadcasts.retain(|_, inbox| !inbox.is_closed());
        let inbox = broadcasts.entry(room.name.clone()).or_insert_with(|| {
            let (inbox, reports) = mpsc::channel(256);
            tokio::spawn(self.clone().broadcast(room, reports));
            inbox
        });
        _ = inbox.try_send(attendance);
    }

    async fn broadcast(self: Arc<Self>, room: RoomHandle, mut reports: mpsc::Receiver<Attendance>) {
        // Its frames count where they reach people, so its own figures go nowhere.
        let mut viewer = Viewer::new(room.feed.clone(), Format::Binary, Arc::new(Stats::new()));
        viewer.set_view(View { activity: true, ..View::default() });
        room.wake();
        let (mut nodes, mut seats, mut out) = (HashMap::new(), Vec::new(), Vec::new());
        let (mut number, mut spoke) = (rand::random::<u32>().into(), Instant::now());
        loop {
            tokio::select! {
                Some(report) = reports.recv() => {
                    if report.lost {
                        viewer.start_over();
                    }
                    nodes.insert(report.node.clone(), (report, Instant::now()));
                    nodes.retain(|_, (_, since)| since.elapsed() < ATTENDANCE);
                    // A seat for each viewer elsewhere, of which this one's own is the first.
                    let viewers: u32 = nodes.values().map(|(report, _)| report.viewers).sum();
                    seats.resize_with(viewers.saturating_sub(1) as usize, || room.feed.audience.seat());
                    let mut present = BTreeSet::from_iter(nodes.values().flat_map(|(report, _)| report.present.clone())).into_iter();
                    viewer.identify(true, present.next());
                    seats.iter_mut().for_each(|seat| seat.belong_to(present.next()));
                }
                changed = viewer.changed() => if changed.is_err() { return },
                () = sleep(ATTENDANCE) => {}
            }
            if nodes.values().all(|(report, since)| report.viewers == 0 || since.elapsed() > ATTENDANCE)
                && reports.is_empty()
            {
                return;
            }
            viewer.ack(u64::MAX, Format::Binary);
            viewer.catch_up(&mut out).await;
            if out.is_empty() && spoke.elapsed() > QUIET {
                out.push(Message::Text(text(&ServerMessage::Heartbeat {})));
            }
            for message in out.drain(..) {
                spoke = Instant::now();
                let (is_frame, bytes) = (matches!(message, Message::Binary(_)), message.into_data());
                for (index, part) in bytes.chunks(PIECE).enumerate() {
                    number += 1;
                    let piece = Piece {
                        owner: self.node.clone(),
                        number,
                        is_frame,
                        is_last: (index + 1) * PIECE >= bytes.len(),
                    };
                    _ = self.nats.publish(subject_of(&room.name), pack(&piece, part).into()).await;
                }
            }
        }
    }
}
