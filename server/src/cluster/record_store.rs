//! A collection of records in JetStream: one stream with a subject for each record. It is made with the first of them.

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::{PublishMessage, StreamMessage};
use async_nats::jetstream::stream::{Config, RawMessageErrorKind};
use futures_util::future::{BoxFuture, join_all};

use super::nats::{TIMEOUT, broker, connected, within};
use super::streams::{Streams, failure, is_wrong_sequence};
use flockd_service::store::{Collection, KeyedRecord, RecordStore, StoreError};

/// The stream's size, where the account demands one.
const BYTES: i64 = 64 << 20;
/// Records that are asked for at once.
const AT_ONCE: u64 = 32;

pub struct JetStreamRecords {
    nats: async_nats::Client,
    streams: Streams,
    stream: String,
    /// What each subject begins with.
    prefix: String,
}

impl JetStreamRecords {
    pub fn new(nats: async_nats::Client, streams: Streams, collection: Collection) -> Box<Self> {
        let name = match collection {
            Collection::Experiments => "experiments",
            Collection::Library => "library",
        };
        Box::new(Self { nats, streams, stream: format!("flockd_{name}"), prefix: format!("flockd.{name}.") })
    }

    fn subjects(&self) -> String {
        format!("{}>", self.prefix)
    }

    fn subject_of(&self, id: u32, key: &str) -> String {
        format!("{}{id}.{key}", self.prefix)
    }

    fn record_of(&self, message: &StreamMessage) -> Option<KeyedRecord> {
        let (id, key) = message.subject.strip_prefix(&self.prefix)?.split_once('.')?;
        Some(KeyedRecord { id: id.parse().ok()?, key: key.into(), body: message.payload.to_vec() })
    }
}

impl RecordStore for JetStreamRecords {
    fn since(&self, mut after: u64) -> BoxFuture<'_, Result<Vec<(u64, KeyedRecord)>, StoreError>> {
        Box::pin(async move {
            connected(&self.nats)?;
            let mut records = Vec::new();
            let Some(stream) = within(TIMEOUT, self.streams.named(&self.stream)).await? else { return Ok(records) };
            let last = stream.cached_info().state.last_sequence;
            while after < last {
                // Each asks for the first record from its number on, so a long gap takes one round.
                let numbers = after + 1..=last.min(after + AT_ONCE);
                for found in
                    join_all(numbers.map(|from| stream.get_first_raw_message_by_subject(self.subjects(), from))).await
                {
                    match found {
                        Ok(message) if message.sequence > after => {
                            after = message.sequence;
                            records.extend(self.record_of(&message).map(|record| (after, record)));
                        }
                        Ok(_) => {}
                        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => return Ok(records),
                        Err(error) => return Err(broker(error)),
                    }
                }
            }
            Ok(records)
        })
    }

    fn write(
        &self,
        KeyedRecord { id, key, body }: KeyedRecord,
        replace: bool,
    ) -> BoxFuture<'_, Result<bool, StoreError>> {
        Box::pin(async move {
            connected(&self.nats)?;
            let message = PublishMessage::build().payload(body.into());
            let message = if replace { message } else { message.expected_last_subject_sequence(0) };
            let send =
                async || self.streams.jetstream.send_publish(self.subject_of(id, &key), message.clone()).await?.await;
            let mut outcome = send().await;
            if outcome.as_ref().is_err_and(|error| error.kind() == PublishErrorKind::StreamNotFound) {
                let subjects = vec![self.subjects()];
                let config =
                    Config { name: self.stream.clone(), subjects, max_messages_per_subject: 1, ..Config::default() };
                self.streams.ensure(config, BYTES).await?;
                outcome = send().await;
            }
            match outcome {
                Ok(_) => Ok(true),
                Err(error) if is_wrong_sequence(&error) => Ok(false),
                Err(error) => Err(failure(error)),
            }
        })
    }

    fn erase(&self, id: u32) -> BoxFuture<'_, Result<(), StoreError>> {
        Box::pin(async move {
            connected(&self.nats)?;
            let Some(stream) = within(TIMEOUT, self.streams.named(&self.stream)).await? else { return Ok(()) };
            stream.purge().filter(self.subject_of(id, "*")).await.map(drop).map_err(broker)
        })
    }
}
