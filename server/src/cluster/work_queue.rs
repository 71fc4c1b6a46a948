//! The runs of experiments in a JetStream work queue, from which every node takes one for each free core.
//!
//! A node says every second that it is still at a run, and acknowledges it once its rows are saved. If it falls
//! silent, JetStream hands the run to another.

use std::time::Duration;

use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{Config, RetentionPolicy};
use async_nats::jetstream::{AckKind, Message};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};

use super::nats::{TIMEOUT, connected, within};
use super::streams::{Streams, failure, is_wrong_sequence};
use flockd_service::experiments::{Claim, Queue, Ticket};
use flockd_service::runtime::lock;
use flockd_service::store::StoreError;

const STREAM: &str = "flockd_runs";
const PREFIX: &str = "flockd.runs.";
/// The one consumer that all nodes share.
const CONSUMER: &str = "nodes";
/// The stream's size, where the account demands one.
const BYTES: i64 = 1 << 20;
/// How long a silent node keeps a run.
const TERM: Duration = Duration::from_secs(5);
/// How often a node speaks up, and how often it looks for a queue that the first experiment has yet to make.
const HEARTBEAT: Duration = Duration::from_secs(1);

pub struct WorkQueue {
    nats: async_nats::Client,
    streams: Streams,
    consumer: Mutex<Option<PullConsumer>>,
    /// Why this node's last look for the consumer failed.
    error: std::sync::Mutex<Option<StoreError>>,
}

impl WorkQueue {
    pub fn new(nats: async_nats::Client, streams: Streams) -> Self {
        Self { nats, streams, consumer: None.into(), error: None.into() }
    }

    /// Waits until there is a queue.
    async fn consumer(&self) -> PullConsumer {
        let mut known = self.consumer.lock().await;
        loop {
            if let Some(consumer) = &*known {
                return consumer.clone();
            }
            let found = within(2 * TIMEOUT, self.find()).await;
            *lock(&self.error) = found.as_ref().err().cloned();
            *known = found.ok().flatten();
            if known.is_none() {
                sleep(HEARTBEAT).await;
            }
        }
    }

    async fn find(&self) -> Result<Option<PullConsumer>, StoreError> {
        connected(&self.nats)?;
        let Some(stream) = self.streams.named(STREAM).await? else { return Ok(None) };
        let config = pull::Config { durable_name: Some(CONSUMER.into()), ack_wait: TERM, ..pull::Config::default() };
        stream.get_or_create_consumer(CONSUMER, config).await.map(Some).map_err(failure)
    }

    fn claim(&self, message: Message) -> Option<Claim> {
        let (experiment, run) = message.subject.strip_prefix(PREFIX)?.split_once('.')?;
        let ticket = Ticket { experiment: experiment.parse().ok()?, run: run.parse().ok()? };
        let again = message.info().ok().filter(|info| info.delivered > 1).map(|info| info.stream_sequence);
        let held = message.clone();
        let keep = async move {
            loop {
                sleep(HEARTBEAT).await;
                _ = held.ack_with(AckKind::Progress).await;
            }
        };
        let jetstream = self.streams.jetstream.clone();
        let finish = async move {
            _ = message.ack().await;
            // An account that may not acknowledge would otherwise be given its finished runs forever.
            if let (Some(sequence), Ok(stream)) = (again, jetstream.get_stream_no_info(STREAM).await) {
                _ = stream.delete_message(sequence).await;
            }
        };
        Some(Claim { ticket, keep: keep.boxed(), finish: finish.boxed() })
    }
}

impl Queue for WorkQueue {
    fn push(&self, Ticket { experiment, run }: Ticket) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async move {
            connected(&self.nats)?;
            let send = async || {
                let message = PublishMessage::build().expected_last_subject_sequence(0);
                self.streams.jetstream.send_publish(format!("{PREFIX}{experiment}.{run}"), message).await?.await
            };
            let mut outcome = send().await;
            if outcome.as_ref().is_err_and(|error| error.kind() == PublishErrorKind::StreamNotFound) {
                let subjects = vec![format!("{PREFIX}>")];
                let config = Config {
                    name: STREAM.into(),
                    subjects,
                    retention: RetentionPolicy::WorkQueue,
                    ..Config::default()
                };
                self.streams.ensure(config, BYTES).await?;
                outcome = send().await;
            }
            match outcome {
                Err(error) if !is_wrong_sequence(&error) => Err(failure(error)),
                // A ticket that nobody can take is not queued either.
                _ => lock(&self.error).clone().map_or(Ok(()), Err),
            }
        })
    }

    fn take(&self) -> BoxFuture<'_, Claim> {
        Box::pin(async move {
            loop {
                let consumer = self.consumer().await;
                let next =
                    async { consumer.batch().max_messages(1).expires(TERM).messages().await.ok()?.next().await?.ok() };
                if let Some(claim) = timeout(TERM + HEARTBEAT, next).await.ok().flatten().and_then(|it| self.claim(it))
                {
                    return claim;
                }
                // The queue is empty, or NATS has lost it.
                *self.consumer.lock().await = None;
                sleep(HEARTBEAT / 20).await;
            }
        })
    }
}
