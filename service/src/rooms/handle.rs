//! The handle by which everything else reaches a room on its thread.

use std::sync::{Arc, OnceLock};

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Batch};
use flockd_room::people::Actor;
use flockd_room::storage::RetryKey;
use flockd_room::{Change, Request, Response};
use flockd_scenario::message::Message;
use flockd_sim::CancelToken;
use tokio::sync::{Semaphore, oneshot};
use tokio_util::sync::CancellationToken;

use super::driver::{Driver, Mail};
use super::writer::RoomLog;
use crate::feed::{Feed, Publisher};
use crate::library::StoredLibrary;
use crate::messages as msg;
use crate::runtime::{Sender, blocking, spawn_thread};

/// Requests that may wait for a room. Each connection has one at most.
const QUEUE: usize = 8_192;
/// The host's reads of one room's world that are worked on at once.
const HOST_READS: usize = 2;

#[derive(Clone)]
pub struct RoomHandle {
    pub name: String,
    pub code: String,
    pub feed: Feed,
    /// Permits for slow work for the host. Each room has its own, so that one cannot hold up another's.
    pub host_permits: Arc<Semaphore>,
    /// Makes the changes through this handle safe to retry.
    pub retry_key: Option<RetryKey>,
    /// None for a room that could not be opened.
    thread: Option<Arc<Thread>>,
    /// Why the room has stopped, unless it was closed.
    fault: Arc<OnceLock<Message>>,
    /// Fires once the thread has ended and its writes are done.
    ended: CancellationToken,
}

struct Thread {
    inbox: Sender<Mail>,
    permits: Semaphore,
    log: RoomLog,
    library: Arc<StoredLibrary>,
}

impl Drop for Thread {
    fn drop(&mut self) {
        _ = self.inbox.send(Mail::Close { save: true });
    }
}

impl RoomHandle {
    fn new(name: &str, code: &str, feed: Feed, thread: Option<Thread>) -> Self {
        Self {
            name: name.into(),
            code: code.into(),
            feed,
            host_permits: Semaphore::new(HOST_READS).into(),
            retry_key: None,
            thread: thread.map(Arc::new),
            fault: Arc::default(),
            ended: CancellationToken::new(),
        }
    }

    pub(super) fn spawn(driver: Driver) -> Self {
        let library = driver.services.library.clone();
        let thread = Thread { inbox: driver.inbox.clone(), permits: Semaphore::new(QUEUE), log: driver.log(), library };
        let handle = Self::new(&driver.name, driver.room.code(), driver.feed(), Some(thread));
        let name = handle.name.clone();
        let fault = handle.fault.clone();
        let ending = handle.ended.clone().drop_guard();
        spawn_thread(async move {
            driver.run(|why| note_fault(&name, &fault, why)).await;
            drop(ending);
        });
        handle
    }

    /// A room that could not be opened. It says why, and can be removed.
    pub(super) fn unopened(name: &str, why: Message) -> Self {
        let handle = Self::new(name, "", Publisher::default().feed(), None);
        note_fault(name, &handle.fault, why);
        handle.ended.cancel();
        handle
    }

    fn stopped(&self) -> Problem {
        Problem::new(503, "stopped", msg::room_stopped(&self.name, self.fault.get()))
    }

    fn thread(&self) -> Result<&Thread, Problem> {
        self.thread.as_deref().ok_or_else(|| self.stopped())
    }

    /// The room's records.
    pub fn log(&self) -> Result<RoomLog, Problem> {
        Ok(self.thread()?.log.clone())
    }

    /// Sends the room a request, and waits for the answer. `T` is the type that the request names.
    pub async fn ask<T: TryFrom<Response, Error = Problem>>(
        &self,
        actor: &Actor,
        request: impl Into<Request>,
    ) -> Result<T, Problem> {
        self.call(actor, request.into()).await?.try_into()
    }

    pub async fn apply(&self, actor: &Actor, batch: impl Into<Batch>) -> Result<Applied, Problem> {
        self.ask(actor, Change::Commands(batch.into())).await
    }

    /// Like [`RoomHandle::ask`] for any type, and runs a query's job too.
    pub async fn resolve(&self, actor: &Actor, request: Request) -> Result<Response, Problem> {
        match self.call(actor, request).await? {
            Response::Query(job) => {
                let log = self.log()?;
                blocking(move || job.run(&log, &CancelToken::NEVER)).await
            }
            response => Ok(response),
        }
    }

    async fn call(&self, actor: &Actor, request: Request) -> Result<Response, Problem> {
        let thread = self.thread()?;
        let busy = |_| Problem::new(503, "busy", msg::room_busy()).retry_after(1.0);
        let _permit = thread.permits.try_acquire().map_err(busy)?;
        if *actor == Actor::Host && request.reads_library() {
            thread.library.refresh().await;
        }
        let (caller, answer) = oneshot::channel();
        _ = thread.inbox.send(Mail::Call { actor: actor.clone(), retry_key: self.retry_key.clone(), request, caller });
        answer.await.unwrap_or_else(|_| Err(self.stopped()))
    }

    /// Has the room look at its audience now.
    pub fn wake(&self) {
        self.send(Mail::Wake);
    }

    fn send(&self, message: Mail) {
        if let Some(thread) = &self.thread {
            _ = thread.inbox.send(message);
        }
    }

    /// Ends the room's thread. One that is about to be removed need not `save`.
    pub(super) async fn close(&self, save: bool) {
        self.send(Mail::Close { save });
        self.ended().await;
    }

    /// Waits until the room has stopped, for whatever reason.
    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }
}

fn note_fault(room: &str, fault: &OnceLock<Message>, why: Message) {
    tracing::error!("The room `{room}` has stopped. {why}");
    _ = fault.set(why);
}
