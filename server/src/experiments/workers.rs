//! Doing the runs, which rest while a room here is short of time.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use flockd_lab::experiment::Row;
use flockd_protocol::Problem;
use flockd_protocol::api::{ExperimentState, RoomSummary};
use flockd_room::Read;
use flockd_room::people::Actor;
use flockd_sim::CancelToken;
use futures_util::future::join_all;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::oneshot;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::experiment::{Entry, Progress};
use super::lab::Lab;
use super::queue::{Claim, Ticket};
use crate::rooms::Rooms;

/// How often a server with an unfinished experiment looks for what other nodes have written, such as a cancel.
const POLL: Duration = Duration::from_secs(1);
/// Polls from one check of the queue to the next.
const POLLS_PER_CHECK: u32 = 3;
/// While a room cannot keep its pace, a run rests this many times as long as it works.
const REST: u32 = 15;
/// How long that goes on after the room has caught up, so that it is not slowed again at once.
const LINGER: Duration = Duration::from_secs(5);

/// Runs that this server does at a time.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Works on experiments until the server stops.
pub async fn run(lab: Arc<Lab>, rooms: Arc<Rooms>, stopping: CancellationToken) {
    let overloaded = Arc::<AtomicBool>::default();
    let workers = join_all((0..cores()).map(|_| work(&lab, Thread { pool: None, overloaded: overloaded.clone() })));
    stopping
        .run_until_cancelled(async {
            tokio::join!(workers, requeue_stalled(&lab), watch_rooms(&lab, &rooms, &overloaded))
        })
        .await;
    lab.known().iter().for_each(|progress| progress.cancel.cancel());
}

/// Puts back the runs of any experiment that has stood still. That resumes one after a restart or a failed write.
async fn requeue_stalled(lab: &Lab) {
    while lab.all().await.is_err() {
        sleep(POLL).await;
    }
    let mut runs_done = BTreeMap::new();
    for poll in 0_u32.. {
        let mut unfinished = lab.known();
        unfinished.retain(|progress| !progress.has_ended());
        if poll % POLLS_PER_CHECK == 0 {
            for progress in unfinished.iter().filter(|it| poll == 0 || runs_done.get(&it.id) == Some(&it.done())) {
                lab.enqueue(progress).await;
            }
            runs_done = unfinished.iter().map(|progress| (progress.id, progress.done())).collect();
        }
        sleep(POLL).await;
        if !unfinished.is_empty() {
            _ = lab.all().await;
        }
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

async fn work(lab: &Lab, mut thread: Thread) {
    loop {
        let Claim { ticket, keep, finish } = lab.queue.take().await;
        tokio::select! {
            () = keep => {}
            outcome = serve(lab, ticket, &mut thread) => {
                outcome.unwrap_or_else(|problem| lab.set_notice(ticket.experiment, problem.detail));
            }
        }
        finish.await;
    }
}

/// Does a run if it is still needed, saves it, and sends the next of its lane to the back of the queue.
async fn serve(lab: &Lab, Ticket { experiment, run }: Ticket, thread: &mut Thread) -> Result<(), Problem> {
    let mut progress = lab.get(experiment).await?;
    if progress.needs(run) {
        let entry = match thread.perform(&progress, run).await {
            Ok(Some(rows)) => Entry::Run(run, rows),
            Ok(None) => return Ok(()),
            Err(why) => Entry::Cancel(Some(why)),
        };
        progress = lab.note(experiment, entry).await?;
    }
    if let Some(next) = progress.next_in_lane(run) {
        // If this fails, the next check of the queue says why.
        _ = lab.queue.push(next).await;
    }
    Ok(())
}

/// One thread, started when first needed. It is a pool so that a large world's tick stays on it.
struct Thread {
    pool: Option<ThreadPool>,
    overloaded: Arc<AtomicBool>,
}

impl Thread {
    /// The run's rows, unless it is canceled.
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
