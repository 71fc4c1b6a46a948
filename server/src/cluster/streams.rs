//! The rooms' streams in JetStream: their names, descriptions and sizes. `log` writes what they hold.

use std::collections::BTreeSet;
use std::error::Error;

use async_nats::jetstream::context::{CreateStreamErrorKind, GetStreamError, GetStreamErrorKind};
use async_nats::jetstream::stream::{Config, DiscardPolicy, Stream};
use async_nats::jetstream::{self, Context, ErrorCode};
use futures_util::TryStreamExt;
use serde_json::{Value, json};

use super::nats::{broker, id_of, retry_until_answered};
use flockd_service::store::StoreError;

const PREFIX: &str = "flockd_room_";
/// Later formats have the messages of format 1, with other named values in them.
const FORMAT: u64 = 3;
/// The size that a room's stream starts with, where the account demands one. It doubles when it is reached.
const FIRST_BYTES: i64 = 8 << 20;

/// What a room's stream says of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub name: String,
    pub code: String,
}

impl Description {
    fn of(config: &Config) -> Result<Self, StoreError> {
        match serde_json::from_str(config.description.as_deref().unwrap_or_default()) {
            Ok((1..=FORMAT, name, code)) => Ok(Self { name, code }),
            Ok(_) | Err(_) => Err(StoreError::Newer),
        }
    }

    fn text(&self) -> Option<String> {
        Some(json!([FORMAT, self.name, self.code]).to_string())
    }
}

#[derive(Clone)]
pub struct Streams {
    pub jetstream: Context,
    replicas: usize,
    /// If the account has `max_bytes_required`, the most that a stream may ask for.
    largest: Option<i64>,
}

pub fn subject_of(room: &str) -> String {
    format!("flockd.log.{}", id_of(room))
}

fn name_of(id: &str) -> String {
    format!("{PREFIX}{id}")
}

/// Tells a lack of space from JetStream's other refusals.
fn refusal(error: &jetstream::Error) -> StoreError {
    let full = [
        ErrorCode::ACCOUNT_RESOURCES_EXCEEDED,
        ErrorCode::INSUFFICIENT_RESOURCES,
        ErrorCode::STORAGE_RESOURCES_EXCEEDED,
    ];
    // This code also stands for other failures to store, and only the text tells them apart.
    let at_max_bytes =
        error.error_code() == ErrorCode::STREAM_STORE_FAILED && error.to_string().contains("maximum bytes");
    if at_max_bytes || full.contains(&error.error_code()) { StoreError::BrokerFull } else { broker(error) }
}

/// JetStream's refusal, among the sources of an error of the library.
fn cause(error: &impl Error) -> Option<&jetstream::Error> {
    std::iter::successors(error.source(), |&source| source.source()).find_map(|source| source.downcast_ref())
}

/// An error of the library, in our terms.
pub fn failure(error: impl Error) -> StoreError {
    cause(&error).map_or_else(|| broker(&error), refusal)
}

/// Whether a write was refused because another came first. A replicated stream gives the second code while that other
/// write is still under way.
pub fn is_wrong_sequence(error: &impl Error) -> bool {
    let codes = [ErrorCode::STREAM_WRONG_LAST_SEQUENCE, ErrorCode::STREAM_WRONG_LAST_SEQUENCE_CONSTANT];
    cause(error).is_some_and(|cause| codes.contains(&cause.error_code()))
}

fn config_failure(error: jetstream::context::CreateStreamError) -> StoreError {
    if let CreateStreamErrorKind::JetStream(error) = error.kind() { refusal(&error) } else { broker(error) }
}

/// Makes the absence of a stream an answer rather than an error.
fn optional<T>(outcome: Result<T, GetStreamError>) -> Result<Option<T>, StoreError> {
    outcome.map(Some).or_else(|error| match error.kind() {
        GetStreamErrorKind::JetStream(cause) if cause.error_code() == ErrorCode::STREAM_NOT_FOUND => Ok(None),
        _ => Err(broker(error)),
    })
}

impl Streams {
    pub async fn new(jetstream: Context, replicas: usize) -> Result<Self, StoreError> {
        // The library's type for this reply needs fields that NATS 2.9 does not send.
        let account: Value = jetstream.request("INFO", &()).await.map_err(broker)?;
        let limits = &account["tiers"].get(format!("R{replicas}")).unwrap_or(&account)["limits"];
        let cap = limits["storage_max_stream_bytes"].as_i64().filter(|&bytes| bytes > 0).unwrap_or(i64::MAX);
        Ok(Self { jetstream, replicas, largest: (limits["max_bytes_required"] == true).then_some(cap) })
    }

    /// A stream's settings, with the copies that were asked for, and `bytes` as its size if the account demands one.
    fn fitted(&self, config: Config, bytes: i64) -> Config {
        let max_bytes = self.largest.map_or(-1, |largest| bytes.min(largest));
        // By default, a stream that reaches its size drops its oldest messages.
        Config { max_bytes, discard: DiscardPolicy::New, num_replicas: self.replicas, ..config }
    }

    /// Makes a stream that is not a room's, unless it exists.
    pub async fn ensure(&self, config: Config, bytes: i64) -> Result<(), StoreError> {
        self.jetstream.get_or_create_stream(self.fitted(config, bytes)).await.map(drop).map_err(config_failure)
    }

    /// The ids of all rooms. Unlike a list with descriptions, this waits for no stream's leader and leaves none out.
    pub async fn ids(&self) -> Result<BTreeSet<String>, StoreError> {
        let names: Vec<_> =
            retry_until_answered(|| self.jetstream.stream_names().try_collect()).await.map_err(broker)?;
        Ok(names.iter().filter_map(|name| name.strip_prefix(PREFIX)).map(String::from).collect())
    }

    async fn find(&self, id: &str) -> Result<Option<Stream>, StoreError> {
        self.named(&name_of(id)).await
    }

    /// Any stream, if it exists.
    pub async fn named(&self, name: &str) -> Result<Option<Stream>, StoreError> {
        optional(retry_until_answered(|| self.jetstream.get_stream(name)).await)
    }

    pub async fn get(&self, room: &str) -> Result<Stream, StoreError> {
        self.find(&id_of(room)).await?.ok_or_else(|| broker("the room's stream is gone"))
    }

    pub async fn describe(&self, id: &str) -> Result<Option<Description>, StoreError> {
        self.find(id).await?.map(|stream| Description::of(&stream.cached_info().config)).transpose()
    }

    /// Makes a room's stream, unless it has one. The caller holds its lease.
    pub async fn create(&self, room: &Description) -> Result<bool, StoreError> {
        let id = id_of(&room.name);
        if self.ids().await?.contains(&id) {
            return Ok(false);
        }
        let config = Config {
            name: name_of(&id),
            subjects: vec![subject_of(&room.name)],
            description: room.text(),
            ..Config::default()
        };
        self.jetstream.create_stream(self.fitted(config, FIRST_BYTES)).await.map(|_| true).map_err(config_failure)
    }

    /// Marks a stream as being of the present format, so that no earlier release opens what this one will write.
    pub async fn upgrade(&self, stream: &Stream) -> Result<(), StoreError> {
        let config = &stream.cached_info().config;
        let description = Description::of(config)?.text();
        if description != config.description {
            self.jetstream.update_stream(Config { description, ..config.clone() }).await.map_err(config_failure)?;
        }
        Ok(())
    }

    /// Doubles the size of a stream that has little left of the one that the account made it state.
    pub async fn grow(&self, room: &str) -> Result<(), StoreError> {
        let largest = self.largest.ok_or(StoreError::BrokerFull)?;
        let stream = self.get(room).await?;
        let jetstream::stream::Info { config, state, .. } = stream.cached_info();
        if !(1..largest).contains(&config.max_bytes) || (state.bytes as i64) < config.max_bytes / 2 {
            return Err(StoreError::BrokerFull);
        }
        let larger = Config { max_bytes: largest.min(config.max_bytes * 2), ..config.clone() };
        self.jetstream.update_stream(larger).await.map(drop).map_err(config_failure)
    }

    /// This needs no free space. A stream that is gone already counts as deleted.
    pub async fn delete(&self, room: &str) -> Result<(), StoreError> {
        optional(self.jetstream.delete_stream(name_of(&id_of(room))).await).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use async_nats::jetstream::context::{PublishError, PublishErrorKind};
    use async_nats::jetstream::kv::{CreateError, UpdateError};

    use super::*;

    #[test]
    fn both_codes_for_a_wrong_last_sequence_mean_that_another_write_came_first() {
        for (code, expected) in [(10071, true), (10164, true), (10077, false)] {
            let cause: jetstream::Error = serde_json::from_value(json!({ "code": 400, "err_code": code })).unwrap();
            let published = PublishError::with_source(PublishErrorKind::Other, cause);
            assert_eq!(is_wrong_sequence(&published), expected, "{code}");
            assert_eq!(is_wrong_sequence(&CreateError::from(UpdateError::from(published))), expected, "{code}");
        }
    }
}
