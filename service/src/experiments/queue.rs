//! Runs that wait for a core, first come first served.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, pending, ready};
use tokio::sync::mpsc;

use crate::runtime::lock;
use crate::store::StoreError;

/// One run of one experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    pub experiment: u32,
    pub run: u32,
}

/// A ticket that a worker has taken.
pub struct Claim {
    pub ticket: Ticket,
    /// Keeps it from other workers for as long as this is polled. It never ends.
    pub keep: BoxFuture<'static, ()>,
    /// Takes it out of the queue.
    pub finish: BoxFuture<'static, ()>,
}

pub trait Queue: Send + Sync {
    /// Adds a ticket, unless it is waiting or being worked on. One that gets lost is missed, and is added again.
    fn push(&self, ticket: Ticket) -> BoxFuture<'_, Result<(), StoreError>>;

    /// Waits for the next ticket.
    fn take(&self) -> BoxFuture<'_, Claim>;
}

/// The queue of a server on its own. After a restart it is filled again from the store.
pub struct LocalQueue {
    unfinished: Arc<Mutex<BTreeSet<Ticket>>>,
    back: mpsc::UnboundedSender<Ticket>,
    front: tokio::sync::Mutex<mpsc::UnboundedReceiver<Ticket>>,
}

impl Default for LocalQueue {
    fn default() -> Self {
        let (back, front) = mpsc::unbounded_channel();
        Self { unfinished: Arc::default(), back, front: front.into() }
    }
}

impl Queue for LocalQueue {
    fn push(&self, ticket: Ticket) -> BoxFuture<'_, Result<(), StoreError>> {
        if lock(&self.unfinished).insert(ticket) {
            _ = self.back.send(ticket);
        }
        ready(Ok(())).boxed()
    }

    fn take(&self) -> BoxFuture<'_, Claim> {
        Box::pin(async {
            let ticket = self.front.lock().await.recv().await.expect("the queue holds the sender");
            let unfinished = self.unfinished.clone();
            let finish = async move { _ = lock(&unfinished).remove(&ticket) };
            Claim { ticket, keep: pending().boxed(), finish: finish.boxed() }
        })
    }
}
