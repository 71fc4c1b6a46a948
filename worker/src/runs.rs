//! Experiments' runs, each on a further worker. The room keeps its pace meanwhile, and a run is stopped with its worker.

use std::cell::RefCell;
use std::time::Duration;

use flockd_lab::experiment::Row;
use flockd_service::experiments::{Design, Progress, Runner, Setup};
use flockd_service::runtime::sleep;
use flockd_sim::CancelToken;
use serde_json::{Value, json};

use crate::calls::call;

/// How often a run that is under way is checked for being wanted.
const CHECK: Duration = Duration::from_millis(100);

pub struct OtherWorker;

impl Runner for OtherWorker {
    async fn perform(&mut self, progress: &Progress, run: u32) -> Result<Option<Vec<Row>>, String> {
        let canceled = async {
            while !progress.cancel.is_canceled() {
                sleep(CHECK).await;
            }
        };
        let design = progress.setup.design.write();
        tokio::select! {
            outcome = call("perform", json!(run), &design) => outcome.map(|(rows, _)| Some(rows)),
            () = canceled => Ok(None),
        }
    }
}

thread_local! {
    /// The last design that this worker was given, and what follows from it.
    static LAST: RefCell<Option<(Vec<u8>, Setup)>> = const { RefCell::new(None) };
}

/// On the other worker: the rows of a run.
pub fn perform(design: &[u8], run: u32) -> Value {
    let known = LAST.take().filter(|(last, _)| last == design).map(|(_, setup)| setup);
    let setup = known.or_else(|| Setup::of(Design::read(design)?).ok()).expect("the first worker has read it");
    let rows = setup.perform(run, &CancelToken::NEVER, |_| {});
    LAST.set(Some((design.into(), setup)));
    json!(rows)
}
