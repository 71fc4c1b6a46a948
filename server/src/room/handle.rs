//! The thread that drives a room, and the handle by which everything else reaches it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::time::{Duration, Instant};

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Batch};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::{Actor, Reply, Room};
use crate::feed::Feed;

/// Requests that may wait for a room. Each connection has one at most.
const QUEUE: usize = 8_192;
/// The longest that waiting requests keep the room from its clock.
const TURN: Duration = Duration::from_millis(8);

type Job = Box<dyn FnOnce(&mut Room, Instant) + Send>;

enum Message {
    Job(Job),
    Close,
}

#[derive(Clone)]
pub struct RoomHandle {
    pub name: String,
    pub code: String,
    pub feed: Feed,
    queue: SyncSender<Message>,
    /// Fires once the thread has ended and its writes are done.
    ended: CancellationToken,
}

impl RoomHandle {
    pub fn spawn(mut room: Room) -> Self {
        let (queue, messages) = mpsc::sync_channel(QUEUE);
        let ended = CancellationToken::new();
        let (name, code, feed) = (room.name.clone(), room.code().into(), room.publisher.feed());
        let guard = ended.clone().drop_guard();
        std::thread::spawn(move || {
            // A room that panics stops alone, and what it had half done is not saved.
            if catch_unwind(AssertUnwindSafe(|| drive(&mut room, &messages))).is_err() {
                tracing::error!(
                    room = room.name,
                    "the room has stopped; a restart brings it back as it was last saved"
                );
            }
            drop(messages);
            room.journal.close();
            drop(guard);
        });
        Self { name, code, feed, queue, ended }
    }

    /// Gives the room a job that answers in its own time.
    async fn request<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Room, Instant, Reply<T>) + Send + 'static,
    ) -> Result<T, Problem> {
        let (reply, answer) = oneshot::channel();
        let job = move |room: &mut Room, now| job(room, now, Box::new(|outcome| _ = reply.send(outcome)));
        if let Err(TrySendError::Full(_)) = self.queue.try_send(Message::Job(Box::new(job))) {
            return Err(
                Problem::new(503, "busy", "The room has too many requests waiting. Try again.").retry_after(1.0)
            );
        }
        answer
            .await
            .unwrap_or_else(|_| Err(Problem::new(503, "stopped", format!("The room `{}` has stopped.", self.name))))
    }

    /// Runs `job` between two ticks.
    pub async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Room, Instant) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        self.request(|room, now, reply| reply(Ok(job(room, now)))).await
    }

    /// Runs `job` between two ticks, and answers once all that the room has written is durable.
    pub async fn write<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Room, Instant) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.request(|room, now, reply| {
            let outcome = job(room, now);
            room.answer(outcome, reply);
        })
        .await
    }

    /// Waits until all that the room has written is durable.
    pub async fn saved(&self) -> Result<(), Problem> {
        self.write(|_, _| Ok(())).await
    }

    pub async fn change(&self, actor: Actor, batch: Batch) -> Result<Applied, Problem> {
        self.request(move |room, now, reply| room.change(&actor, batch, now, reply)).await
    }

    /// Has the room look at its audience now.
    pub fn wake(&self) {
        _ = self.queue.try_send(Message::Job(Box::new(|_, _| {})));
    }

    /// Saves the room and ends its thread.
    pub async fn close(&self) {
        let queue = self.queue.clone();
        _ = tokio::task::spawn_blocking(move || queue.send(Message::Close)).await;
        self.ended().await;
    }

    /// Waits until the room has stopped, for whatever reason.
    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }
}

fn drive(room: &mut Room, messages: &Receiver<Message>) {
    loop {
        let wake = room.advance(Instant::now());
        let mut next = messages.recv_timeout(wake.saturating_duration_since(Instant::now()));
        let began = Instant::now();
        loop {
            match next {
                Ok(Message::Job(job)) => job(room, Instant::now()),
                Ok(Message::Close) | Err(RecvTimeoutError::Disconnected) => return room.save_all(),
                Err(RecvTimeoutError::Timeout) => break,
            }
            if began.elapsed() > TURN {
                break;
            }
            next = messages.recv_timeout(Duration::ZERO);
        }
    }
}
