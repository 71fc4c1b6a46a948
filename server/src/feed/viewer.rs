//! What one viewer has been sent, and so what it is sent next. Sockets and polls share it.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::Message;
use flockd_protocol::Problem;
use flockd_protocol::frame::Channel;
use flockd_protocol::message::{ServerMessage, View, WINDOW};
use schemars::JsonSchema;
use serde::Deserialize;

use super::allowance::Allowance;
use super::audience::Seat;
use super::picture::Picture;
use super::tiles::HUGE;
use super::{Feed, News, PUBLIC_BOIDS, text};
use crate::room::host_only;
use crate::stats::Stats;

/// A world with more boids than this is encoded on a thread that may block.
const QUICK_BOIDS: usize = 5_000;
/// JSON frames in flight. Each is followed by a ping, whose pong stands for an ack.
const JSON_WINDOW: u64 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Binary,
    Json,
}

/// The room has stopped or been removed.
pub struct Ended;

pub struct Viewer {
    feed: Feed,
    seat: Seat,
    stats: Arc<Stats>,
    format: Format,
    view: View,
    is_host: bool,
    /// Whether it has been told that the world is too large for JSON.
    warned: bool,
    document: Option<u64>,
    news: News,
    /// The number of the last picture sent, and its channels.
    held: Option<(u64, Vec<Channel>)>,
    /// Whether the view has changed since then.
    moved: bool,
    sent: u64,
    acked: u64,
    /// Whether the window has been open since the last frame went out.
    ready: bool,
    allowance: Allowance,
}

impl Viewer {
    pub fn new(mut feed: Feed, format: Format, stats: Arc<Stats>) -> Self {
        stats.viewers.inc();
        feed.latest.mark_changed();
        Self {
            seat: feed.audience.seat(),
            feed,
            stats,
            format,
            view: View::default(),
            is_host: false,
            warned: false,
            document: None,
            news: News::default(),
            held: None,
            moved: false,
            sent: 0,
            acked: 0,
            ready: false,
            allowance: Allowance::new(),
        }
    }

    pub fn view(&self) -> View {
        self.view
    }

    pub fn set_view(&mut self, view: View) {
        let tiled = self.feed.latest.borrow().picture.as_ref().is_some_and(|it| it.source.population() > HUGE);
        self.moved |= view.controls_only != self.view.controls_only || tiled && view.area != self.view.area;
        self.view = view;
        self.seat.read_news(view.activity);
    }

    pub fn identify(&mut self, is_host: bool, participant: Option<u32>) {
        self.is_host = is_host;
        self.seat.belong_to(participant);
    }

    /// Takes the count of frames that the client has had: from an `ack`, or for JSON from a pong.
    pub fn ack(&mut self, frames: u64, by: Format) {
        if by == self.format {
            self.acked = frames.clamp(self.acked, self.sent);
        }
    }

    /// Has the next messages be whole, as for a new viewer.
    pub fn start_over(&mut self) {
        (self.document, self.held, self.news) = Default::default();
    }

    /// Waits until the room has published something.
    pub async fn changed(&mut self) -> Result<(), Ended> {
        let Feed { latest, news, .. } = &mut self.feed;
        if !self.view.activity {
            return latest.changed().await.map_err(|_| Ended);
        }
        tokio::select! {
            outcome = latest.changed() => outcome.map_err(|_| Ended),
            outcome = news.changed() => outcome.map_err(|_| Ended),
        }
    }

    pub fn room_is_removed(&self) -> bool {
        self.feed.audience.is_removed()
    }

    /// Adds to `out` what brings the viewer up to date, as far as its window allows.
    pub async fn catch_up(&mut self, out: &mut Vec<Message>) {
        let latest = self.feed.latest.borrow_and_update().clone();
        // A document may be stale while there is no picture, which is while nobody was watching.
        let (Some(document), Some(picture), false) = (latest.document, latest.picture, self.view.hidden) else {
            self.ready = false;
            return;
        };
        match self.document.replace(document.version).map(|had| document.version - had) {
            Some(0) => {}
            Some(1) => out.push(Message::Text(document.patch.clone())),
            _ => out.push(Message::Text(document.whole.clone())),
        }
        if self.view.activity {
            let News { activity, roster } = self.feed.news.borrow_and_update().clone();
            let topics =
                [Some((activity, &mut self.news.activity)), self.is_host.then_some((roster, &mut self.news.roster))];
            for (new, old) in topics.into_iter().flatten().filter(|(new, old)| new != *old) {
                old.clone_from(&new);
                out.push(Message::Text(new));
            }
        }
        let missed = self.held.as_ref().map_or(1, |(number, _)| picture.number - number);
        // A running world has a new picture soon enough. For a paused one, a new view needs the same picture again.
        let redraw = self.moved && picture.still;
        let window = if self.format == Format::Json { JSON_WINDOW } else { WINDOW };
        if self.sent - self.acked >= window {
            self.ready = false;
        } else if missed > 0 || redraw {
            self.stats.skipped.inc_by(missed.saturating_sub(1));
            if std::mem::replace(&mut self.ready, true) && missed > 0 {
                // One who was ready and still missed a picture has waited a whole round.
                self.feed
                    .audience
                    .served(picture.made.elapsed() + if missed > 1 { picture.after } else { Duration::ZERO });
            }
            self.send_frame(picture, missed, out).await;
        }
    }

    async fn send_frame(&mut self, picture: Arc<Picture>, missed: u64, out: &mut Vec<Message>) {
        let (number, population) = (picture.number, picture.source.population());
        if self.format == Format::Json && population > PUBLIC_BOIDS && !self.is_host {
            let error: Problem =
                host_only(&format!("stream over {PUBLIC_BOIDS} boids as JSON; guests get the binary format"));
            out.extend(
                (!std::mem::replace(&mut self.warned, true))
                    .then(|| Message::Text(text(&ServerMessage::Error { error }))),
            );
            return;
        }
        let continues = self.held.is_some() && missed == 1;
        let held = self.held.take().map(|(_, channels)| channels).unwrap_or_default();
        self.allowance.adapt(self.sent, self.acked, &held);
        let (format, view, mut allowance) = (self.format, self.view, self.allowance);
        let mut build = move || {
            let wanted = match view.area {
                _ if format == Format::Json => return (Message::Text(picture.json()), Vec::new(), allowance),
                _ if view.controls_only => Vec::new(),
                Some(area) if population > HUGE => allowance.choose(picture.atlas(), area, &held, picture.still),
                _ => picture.everything(),
            };
            (Message::Binary(picture.frame(&wanted, continues.then_some(&held))), wanted, allowance)
        };
        let built =
            if population > QUICK_BOIDS { tokio::task::spawn_blocking(build).await.ok() } else { Some(build()) };
        let Some((frame, channels, allowance)) = built else { return };
        self.allowance = allowance;
        (self.held, self.moved, self.sent) = (Some((number, channels)), false, self.sent + 1);
        self.stats.frames.inc();
        out.push(frame);
        if format == Format::Json {
            out.push(Message::Ping(self.sent.to_le_bytes().to_vec().into()));
        }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.stats.viewers.dec();
    }
}
