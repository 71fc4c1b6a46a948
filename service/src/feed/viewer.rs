//! What one viewer has been sent, and so what it is sent next. Sockets and polls share it.

use std::sync::Arc;
use std::time::Duration;

use flockd_protocol::FRAMES_PER_SECOND;
use flockd_protocol::message::{ServerMessage, View, WINDOW};
use flockd_room::people::host_only;
use flockd_room::stream::{CellBudget, Detail, HUGE, PUBLIC_BOIDS, SampleSize, Seat, Selection};
use schemars::JsonSchema;
use serde::Deserialize;

use super::message::Message;
use super::publisher::{Feed, News, Published};
use crate::runtime::{blocking, now};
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
    /// The number of the last snapshot sent, and what it got of that.
    held: Option<(u64, Selection)>,
    /// Whether the view or the size of its sample has changed since then.
    moved: bool,
    sent: u64,
    acked: u64,
    /// Whether the window has been open since the last frame went out.
    ready: bool,
    sample_size: SampleSize,
    cell_budget: CellBudget,
    /// For a viewer who polls: how many frames' time the last reply took to reach it.
    poll_lag: u64,
    /// The paused snapshot for which the sample was last made fuller again.
    recovered: Option<u64>,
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
            sample_size: SampleSize::new(),
            cell_budget: CellBudget::default(),
            poll_lag: 0,
            recovered: None,
        }
    }

    pub fn view(&self) -> View {
        self.view
    }

    pub fn set_view(&mut self, view: View) {
        let tiled = self
            .feed
            .latest
            .borrow()
            .published
            .as_ref()
            .is_some_and(|it| it.snapshot.source.population() > HUGE || it.snapshot.has_many_cells());
        self.moved |= view.controls_only != self.view.controls_only
            || tiled && (view.area, view.pixels) != (self.view.area, self.view.pixels);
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

    /// Takes a poll, which shows that the client has had all before, this long after it was sent.
    pub fn polled(&mut self, round_trip: Duration) {
        self.acked = self.sent;
        self.poll_lag = (round_trip.as_secs_f64() * f64::from(FRAMES_PER_SECOND)) as u64;
    }

    /// How many frames it is behind.
    fn behind(&self) -> u64 {
        self.poll_lag.max(self.sent - self.acked)
    }

    /// Makes the next messages whole, as for a new viewer.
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
        // A document may be stale while there is no snapshot, which is while nobody was watching.
        let (Some(document), Some(published), false) = (latest.document, latest.published, self.view.hidden) else {
            self.ready = false;
            return;
        };
        out.extend(document.since(&mut self.document).iter().cloned().map(Message::Text));
        if self.view.activity {
            let News { activity, roster } = self.feed.news.borrow_and_update().clone();
            let topics =
                [Some((activity, &mut self.news.activity)), self.is_host.then_some((roster, &mut self.news.roster))];
            for (new, old) in topics.into_iter().flatten().filter(|(new, old)| new != *old) {
                old.clone_from(&new);
                out.push(Message::Text(new));
            }
        }
        let missed = self.held.as_ref().map_or(1, |(number, _)| published.number - number);
        if published.snapshot.paused
            && self.recovered != Some(published.number)
            && self.sample_size.recover(self.behind())
        {
            self.recovered = Some(published.number);
            self.moved = true;
        }
        // A running world has a new snapshot soon enough. For a paused one, a new view needs the same snapshot again.
        let redraw = self.moved && published.snapshot.paused;
        let window = if self.format == Format::Json { JSON_WINDOW } else { WINDOW };
        if self.sent - self.acked >= window {
            self.ready = false;
        } else if missed > 0 || redraw {
            self.stats.skipped.inc_by(missed.saturating_sub(1));
            if std::mem::replace(&mut self.ready, true) && missed > 0 {
                // A viewer who was ready and still missed a snapshot has waited for a whole frame.
                self.feed
                    .audience
                    .served(now() - published.made + if missed > 1 { published.after } else { Duration::ZERO });
            }
            self.send_frame(published, missed, out).await;
        }
    }

    async fn send_frame(&mut self, published: Arc<Published>, missed: u64, out: &mut Vec<Message>) {
        let number = published.number;
        let population = published.snapshot.source.population();
        if self.format == Format::Json && population > PUBLIC_BOIDS && !self.is_host {
            if !std::mem::replace(&mut self.warned, true) {
                let error = host_only(flockd_room::messages::to_stream_json(PUBLIC_BOIDS));
                out.push(ServerMessage::Error { error }.into());
            }
            return;
        }
        let continues = self.held.is_some() && missed == 1;
        let held = self.held.take().map(|(_, selection)| selection).unwrap_or_default();
        self.sample_size.adapt(self.sent, self.acked, self.behind(), &held.channels);
        self.cell_budget.adapt(self.sent, self.acked, self.behind(), &held);
        let format = self.format;
        let view = self.view;
        let detail =
            Detail { area: view.area, pixels: view.pixels, cells: self.cell_budget.cells(published.snapshot.paused) };
        let mut sample_size = self.sample_size;
        let is_slow = population > QUICK_BOIDS || published.snapshot.has_many_cells();
        let mut build = move || {
            let wanted = match view.area {
                _ if format == Format::Json => {
                    return (Message::Text(published.json()), Selection::default(), sample_size);
                }
                _ if view.controls_only => Selection::default(),
                Some(area) if population > HUGE => published.snapshot.select(
                    sample_size.choose(published.snapshot.tiles(), area, &held.channels, published.snapshot.paused),
                    detail,
                ),
                _ => published.snapshot.select(published.snapshot.every_boid(), detail),
            };
            (Message::Binary(published.snapshot.frame(&wanted, continues.then_some(&held))), wanted, sample_size)
        };
        let (frame, selection, sample_size) = if is_slow { blocking(build).await } else { build() };
        self.sample_size = sample_size;
        self.held = Some((number, selection));
        self.moved = false;
        self.sent += 1;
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

#[cfg(test)]
mod tests {
    use flockd_protocol::frame::Decoder;
    use flockd_room::stream::Source;
    use flockd_scenario::Scenario;
    use flockd_sim::World;

    use super::*;
    use crate::feed::Publisher;

    #[tokio::test]
    async fn a_viewer_whose_polls_are_slow_gets_a_thinner_sample_and_a_full_one_again_in_a_pause() {
        let scenario = Scenario::built_in("benchmark").unwrap().set("species.birds.count", 32_000.into()).unwrap();
        let world = Arc::new(World::new(scenario, 1));
        let mut publisher = Publisher::default();
        let mut viewer = Viewer::new(publisher.feed(), Format::Binary, Arc::new(Stats::default()));
        viewer.set_view(View { area: Some([0.0, 0.0, 2_000.0, 2_000.0]), ..View::default() });
        let mut publish = |paused| {
            publisher.publish(Default::default(), world.scenario(), Some(Source::World(world.clone())), paused);
        };
        let mut decoder = Decoder::default();
        let mut poll = async |milliseconds| {
            let mut out = Vec::new();
            viewer.polled(Duration::from_millis(milliseconds));
            viewer.catch_up(&mut out).await;
            let Some(Message::Binary(frame)) = out.pop() else { return None };
            decoder.read(&frame).unwrap();
            Some((decoder.population() + 500) / 1_000)
        };
        let mut thousands = Vec::new();
        for (milliseconds, paused) in [(50, false), (900, false), (900, false), (900, true)] {
            publish(paused);
            thousands.push(poll(milliseconds).await);
        }
        thousands.extend([poll(50).await, poll(900).await, poll(50).await]);
        assert_eq!(thousands, [Some(8), Some(4), Some(2), Some(1), Some(8), None, None]);
    }
}
