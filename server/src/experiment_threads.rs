//! The threads that do experiments' runs. They rest while a room here is short of time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use flockd_lab::experiment::Row;
use flockd_protocol::api::{ExperimentState, RoomSummary};
use flockd_room::Read;
use flockd_room::people::Actor;
use flockd_service::experiments::{self, Lab, Progress, Runner};
use flockd_service::rooms::Rooms;
use flockd_service::routes::App;
use flockd_service::runtime::{cores, sleep};
use flockd_sim::CancelToken;
use futures_util::future::join_all;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;

/// How often the rooms are asked whether they keep their pace.
const POLL: Duration = Duration::from_secs(1);
/// While a room cannot keep its pace, a run rests this many times as long as it works.
const REST: u32 = 15;
/// How long that goes on after the room has caught up, so that it is not slowed again at once.
const LINGER: Duration = Duration::from_secs(5);

/// Works on experiments until the server stops.
pub async fn run(app: App) {
    let overloaded = Arc::<AtomicBool>::default();
    let threads = (0..cores()).map(|_| Thread { pool: None, overloaded: overloaded.clone() }).collect();
    tokio::select! {
        () = experiments::run(&app.lab, threads, &app.stopping) => {}
        () = watch_rooms(&app.lab, &app.rooms, &overloaded) => {}
    }
}

/// Tells the runs when a room here is short of time. A low priority would not do in place of this: it gives way to
/// every other program too, and a room's threads wait for one another within each tick.
async fn watch_rooms(lab: &Lab, rooms: &Rooms, overloaded: &AtomicBool) {
    let mut slowed_at = None;
    loop {
        sleep(POLL).await;
        if lab.known().iter().any(|progress| progress.state == ExperimentState::Running) {
            let all = rooms.all();
            let asked = all.iter().map(|room| room.ask::<RoomSummary>(&Actor::Host, Read::Summary));
            let is_slowed = join_all(asked).await.iter().flatten().any(|room| room.status.slowed.is_some());
            slowed_at = is_slowed.then(Instant::now).or(slowed_at);
        }
        overloaded.store(slowed_at.is_some_and(|then| then.elapsed() < LINGER), Relaxed);
    }
}

/// One thread, started when first needed. It is a pool so that a large world's tick stays on it.
struct Thread {
    pool: Option<ThreadPool>,
    overloaded: Arc<AtomicBool>,
}

impl Runner for Thread {
    async fn perform(&mut self, progress: &Progress, run: u32) -> Result<Option<Vec<Row>>, String> {
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => {
                let builder = ThreadPoolBuilder::new().num_threads(1).thread_name(|_| "experiment".into());
                builder.build().map_err(|error| format!("No thread started: {error}."))?
            }
        };
        let (setup, cancel) = (progress.setup.clone(), progress.cancel.clone());
        let (send, outcome) = oneshot::channel();
        let overloaded = self.overloaded.clone();
        self.pool.insert(pool).spawn(move || {
            let mut woke = Instant::now();
            let rest = |_| {
                rest(woke.elapsed() * REST, &overloaded, &cancel);
                woke = Instant::now();
            };
            _ = send.send(catch_unwind(AssertUnwindSafe(|| setup.perform(run, &cancel, rest))));
        });
        outcome.await.ok().and_then(Result::ok).ok_or_else(|| format!("Run {run} failed inside the server."))
    }
}

/// Sleeps for a `time`, but only for as long as the server is `overloaded` and the run is wanted.
fn rest(time: Duration, overloaded: &AtomicBool, cancel: &CancelToken) {
    let began = Instant::now();
    while overloaded.load(Relaxed) && !cancel.is_canceled() && began.elapsed() < time {
        std::thread::sleep(time.saturating_sub(began.elapsed()).min(POLL / 10));
    }
}
