//! Getting the runs done.

use std::collections::BTreeMap;
use std::time::Duration;

use flockd_lab::experiment::Row;
use flockd_protocol::Problem;
use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use super::experiment::{Entry, Progress};
use super::lab::Lab;
use super::queue::{Claim, Ticket};
use crate::runtime::sleep;

/// How often a server with an unfinished experiment looks for what other nodes have written, such as a cancel.
const POLL: Duration = Duration::from_secs(1);
/// Polls from one check of the queue to the next.
const POLLS_PER_CHECK: u32 = 3;

/// What does one run at a time: a thread, or a browser's worker.
pub trait Runner {
    /// The run's rows, unless the experiment's `cancel` is set first. Or why the run failed.
    fn perform(&mut self, progress: &Progress, run: u32) -> impl Future<Output = Result<Option<Vec<Row>>, String>>;
}

/// Works on experiments until the server stops.
pub async fn run(lab: &Lab, runners: Vec<impl Runner>, stopping: &CancellationToken) {
    let workers = join_all(runners.into_iter().map(|runner| work(lab, runner)));
    stopping.run_until_cancelled(async { tokio::join!(workers, requeue_stalled(lab)) }).await;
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

async fn work(lab: &Lab, mut runner: impl Runner) {
    loop {
        let Claim { ticket, keep, finish } = lab.queue.take().await;
        tokio::select! {
            () = keep => {}
            outcome = serve(lab, ticket, &mut runner) => {
                outcome.unwrap_or_else(|problem| lab.set_notice(ticket.experiment, problem.detail));
            }
        }
        finish.await;
    }
}

/// Does a run if it is still needed, saves it, and sends the next of its lane to the back of the queue.
async fn serve(lab: &Lab, Ticket { experiment, run }: Ticket, runner: &mut impl Runner) -> Result<(), Problem> {
    let mut progress = lab.get(experiment).await?;
    if progress.needs(run) {
        let entry = match runner.perform(&progress, run).await {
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
