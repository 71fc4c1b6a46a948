//! The handle by which everything else reaches a room on its thread.

use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Batch};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, oneshot};
use tokio_util::sync::CancellationToken;

use super::driver::{Driver, Message};
use super::writer::RoomLog;
use crate::access::Actor;
use crate::feed::{Feed, Publisher};
use crate::room::{Needs, Reply, RetryKey, Room};

/// Requests that may wait for a room. Each connection has one at most.
const QUEUE: usize = 8_192;
/// The host's reads of one room's world that are worked on at once.
const HOST_READS: usize = 2;

#[derive(Clone)]
pub struct RoomHandle {
    pub name: String,
    pub code: String,
    pub feed: Feed,
    /// Turns at slow work for the host. Each room has its own, so that one cannot hold up another's.
    pub host_turns: Arc<Semaphore>,
    /// Makes the changes through this handle safe to retry.
    pub retry_key: Option<RetryKey>,
    /// None for a room that could not be opened.
    thread: Option<Arc<Thread>>,
    /// Why the room has stopped, unless it was closed.
    fault: Arc<OnceLock<String>>,
    /// Fires once the thread has ended and its writes are done.
    ended: CancellationToken,
}

struct Thread {
    inbox: Sender<Message>,
    places: Semaphore,
    log: RoomLog,
}

impl Drop for Thread {
    fn drop(&mut self) {
        _ = self.inbox.send(Message::Close { save: true });
    }
}

impl RoomHandle {
    fn new(name: &str, code: &str, feed: Feed, thread: Option<Thread>) -> Self {
        Self {
            name: name.into(),
            code: code.into(),
            feed,
            host_turns: Semaphore::new(HOST_READS).into(),
            retry_key: None,
            thread: thread.map(Arc::new),
            fault: Arc::default(),
            ended: CancellationToken::new(),
        }
    }

    pub(super) fn spawn(driver: Driver) -> Self {
        let thread = Thread { inbox: driver.inbox.clone(), places: Semaphore::new(QUEUE), log: driver.log() };
        let handle = Self::new(&driver.name, driver.room.code(), driver.feed(), Some(thread));
        let name = handle.name.clone();
        let fault = handle.fault.clone();
        let ending = handle.ended.clone().drop_guard();
        std::thread::spawn(move || {
            driver.run(|why| note_fault(&name, &fault, why));
            drop(ending);
        });
        handle
    }

    /// A room that could not be opened. It says why, and can be removed.
    pub(super) fn unopened(name: &str, why: String) -> Self {
        let handle = Self::new(name, "", Publisher::new().feed(), None);
        note_fault(name, &handle.fault, why);
        handle.ended.cancel();
        handle
    }

    fn stopped(&self) -> Problem {
        let why = self.fault.get().map_or(String::new(), |why| format!(" {why}"));
        Problem::new(503, "stopped", format!("The room `{}` has stopped.{why}", self.name))
    }

    fn thread(&self) -> Result<&Thread, Problem> {
        self.thread.as_deref().ok_or_else(|| self.stopped())
    }

    /// The room's records.
    pub fn log(&self) -> Result<RoomLog, Problem> {
        Ok(self.thread()?.log.clone())
    }

    /// Gives the room a request that it answers in its own time.
    pub async fn request<T: Send + 'static>(
        &self,
        needs: Needs,
        request: impl FnOnce(&mut Room, Reply<T>, Instant) + Send + 'static,
    ) -> Result<T, Problem> {
        let thread = self.thread()?;
        let busy = |_| Problem::new(503, "busy", "The room has too many requests waiting. Try again.").retry_after(1.0);
        let _place = thread.places.try_acquire().map_err(busy)?;
        let (send, answer) = oneshot::channel();
        let reply = Reply::new(self.retry_key.clone(), |outcome| _ = send.send(outcome));
        let request = move |room: Result<&mut Room, Problem>, now| match room {
            Ok(room) => request(room, reply, now),
            Err(problem) => reply.send(Err(problem)),
        };
        _ = thread.inbox.send(Message::Request(needs, Box::new(request)));
        match answer.await {
            Ok(outcome) => outcome,
            Err(_) => Err(self.stopped()),
        }
    }

    /// Reads anything but the room's world. It is answered whatever the room is doing.
    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Room, Instant) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        self.request(Needs::Nothing, |room, reply, now| reply.send(Ok(read(room, now)))).await
    }

    /// Reads the room once its world has caught up.
    pub async fn read_world<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Room) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        self.request(Needs::World, |room, reply, _| reply.send(Ok(read(room)))).await
    }

    /// Makes a change that does not build on the room's world, and answers once it is saved.
    pub async fn write<T: Serialize + DeserializeOwned + Send + 'static>(
        &self,
        change: impl FnOnce(&mut Room, Instant) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.request(Needs::Nothing, |room, reply, now| room.write(reply, |room| change(room, now))).await
    }

    pub async fn change(&self, actor: Actor, batch: Batch) -> Result<Applied, Problem> {
        self.request(Needs::of(&actor, &batch), move |room, reply, now| room.change(&actor, batch, reply, now)).await
    }

    /// Has the room look at its audience now.
    pub fn wake(&self) {
        self.send(Message::Request(Needs::Nothing, Box::new(|_, _| {})));
    }

    fn send(&self, message: Message) {
        if let Some(thread) = &self.thread {
            _ = thread.inbox.send(message);
        }
    }

    /// Ends the room's thread. One that is about to be removed need not `save`.
    pub(super) async fn close(&self, save: bool) {
        self.send(Message::Close { save });
        self.ended().await;
    }

    /// Waits until the room has stopped, for whatever reason.
    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }
}

fn note_fault(room: &str, fault: &OnceLock<String>, why: String) {
    tracing::error!("The room `{room}` has stopped. {why}");
    _ = fault.set(why);
}

#[cfg(test)]
mod tests {
    use flockd_protocol::Command;

    use super::super::driver::Services;
    use super::*;
    use crate::census::Census;
    use crate::room::{Beginning, Defaults, Founding, origin_of};
    use crate::stats::Stats;
    use crate::store::Sqlite;

    #[tokio::test]
    async fn a_room_that_panics_stops_alone_and_can_be_opened_again() {
        let services = Arc::new(Services {
            store: Arc::new(Sqlite::in_memory().unwrap()),
            defaults: tokio::sync::watch::Sender::new(Defaults { policy: Default::default(), history_bytes: 1 << 30 }),
            census: Census::new(10_000),
            stats: Arc::new(Stats::new()),
        });
        let [doomed, other] = ["doomed", "other"].map(|name| {
            let founding = Founding::new(Beginning::new(origin_of(&"meadow".into()).unwrap(), Some(1)), true);
            RoomHandle::spawn(Driver::create(name, "CODE".into(), founding, services.clone()).unwrap())
        });
        doomed.change(Actor::Host, Command::spawn("predator", 1.0, 1.0).into()).await.unwrap();
        assert_eq!(doomed.read::<()>(|_, _| panic!("on purpose")).await.unwrap_err().code, "stopped");
        doomed.ended().await;
        assert!(doomed.read(|_, _| ()).await.unwrap_err().detail.contains("A restart brings it back"));
        other.change(Actor::Host, Command::Step { ticks: Some(5) }.into()).await.unwrap();
        let reopened = RoomHandle::spawn(Driver::open("doomed", services).unwrap().unwrap());
        assert_eq!(reopened.read_world(|room| room.world().population()).await.unwrap(), 402);
    }
}
