//! Rooms in JetStream: a stream for each, of the writes that its owners have made.
//!
//! An owner reads the stream once, into a database in memory that then answers its reads. Each message states the
//! sequence number that it expects to follow, and a new owner appends before it reads, so an old one's next write fails.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::stream::{RawMessageError, RawMessageErrorKind};
use bytes::Bytes;
use flockd_room::storage::{Stored, Write};
use flockd_sim::recording::Record;
use futures_util::StreamExt;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::chunks::{ChunkPosition, Joiner, split};
use super::nats::{broker, retry_until_answered};
use super::streams::{Streams, failure, is_wrong_sequence, subject_of};
use super::writes::{decode, encode};
use crate::store::Sqlite;
use flockd_service::runtime::lock;
use flockd_service::store::{Store, StoreError};

/// The flags in the first byte of a message: it begins an append; it ends one; that append replaces all before it.
const FIRST: u8 = 1;
const LAST: u8 = 2;
const SNAPSHOT: u8 = 4;
/// What reading one more message costs a new owner, in bytes of a large one.
const MESSAGE_COST: usize = 4 << 10;
/// A stream is replaced by a snapshot once it has grown by the last snapshot's size, and by this at least.
const SLACK: usize = 4 << 20;

pub struct Logs {
    streams: Streams,
    runtime: Handle,
    copy: Sqlite,
    loaded: Mutex<HashMap<String, Arc<Loaded>>>,
}

#[derive(Default)]
struct Loaded {
    tail: Mutex<Tail>,
    overtaken: CancellationToken,
}

#[derive(Default)]
struct Tail {
    /// Of the stream's last message.
    sequence: u64,
    snapshot_bytes: usize,
    grown: usize,
}

impl Logs {
    pub fn new(streams: Streams) -> Result<Self, StoreError> {
        Ok(Self { streams, runtime: Handle::current(), copy: Sqlite::in_memory()?, loaded: Mutex::default() })
    }

    /// Starts the log of a room whose stream has just been made.
    pub fn begin(&self, room: &str) {
        lock(&self.loaded).insert(room.into(), Arc::default());
    }

    pub async fn until_overtaken(&self, room: &str) {
        let loaded = lock(&self.loaded).get(room).cloned().unwrap_or_default();
        loaded.overtaken.cancelled().await;
    }

    /// Forgets this node's copy of a room that it no longer runs.
    pub fn unload(&self, room: &str) {
        lock(&self.loaded).remove(room);
        _ = self.copy.remove(room);
    }

    /// Returns the message's sequence number. Sending it twice is harmless, since only one copy can follow `after`.
    async fn publish(&self, room: &str, after: u64, payload: &Bytes) -> Result<u64, StoreError> {
        let send = || async move {
            let message = PublishMessage::build().payload(payload.clone()).expected_last_sequence(after);
            self.streams.jetstream.send_publish(subject_of(room), message).await?.await
        };
        let sent = retry_until_answered(send).await.map(|ack| ack.sequence);
        sent.map_err(|error| if is_wrong_sequence(&error) { StoreError::Overtaken } else { failure(error) })
    }

    async fn publish_next(&self, room: &str, tail: &mut Tail, payload: Bytes) -> Result<(), StoreError> {
        let mut outcome = self.publish(room, tail.sequence, &payload).await;
        if outcome == Err(StoreError::Overtaken) && self.skip_gap(room, tail).await? {
            outcome = self.publish(room, tail.sequence, &payload).await;
        }
        if outcome == Err(StoreError::BrokerFull) {
            self.streams.grow(room).await?;
            outcome = self.publish(room, tail.sequence, &payload).await;
        }
        tail.sequence = outcome?;
        Ok(())
    }

    /// A message that JetStream refuses for lack of space may still use up a number. Returns whether that is all it
    /// was.
    async fn skip_gap(&self, room: &str, tail: &mut Tail) -> Result<bool, StoreError> {
        let stream = self.streams.get(room).await?;
        let last_number = stream.cached_info().state.last_sequence;
        let last_kept = unless_missing(stream.get_last_raw_message_by_subject(&subject_of(room)).await)?;
        let is_gap = last_number > tail.sequence && last_kept.is_none_or(|message| message.sequence <= tail.sequence);
        if is_gap {
            tail.sequence = last_number;
        }
        Ok(is_gap)
    }

    /// Appends `bytes` in chunks. Readers drop an append whose last chunk never came.
    async fn publish_all(&self, room: &str, tail: &mut Tail, flags: u8, bytes: &[u8]) -> Result<(), StoreError> {
        let mut stored = Vec::new();
        for (position, chunk) in split(bytes) {
            let flags = flags | if position.is_first { FIRST } else { 0 } | if position.is_last { LAST } else { 0 };
            let outcome = self.publish_next(room, tail, [&[flags], chunk].concat().into()).await;
            if outcome == Err(StoreError::BrokerFull) {
                self.delete_chunks(room, &stored).await;
            }
            outcome?;
            stored.push(tail.sequence);
        }
        tail.grown += bytes.len() + stored.len() * MESSAGE_COST;
        Ok(())
    }

    /// Deletes the chunks of an append that did not fit, so that they do not take the last space from other rooms.
    async fn delete_chunks(&self, room: &str, sequences: &[u64]) {
        let Ok(stream) = self.streams.get(room).await else { return };
        for &sequence in sequences {
            _ = stream.delete_message(sequence).await;
        }
    }

    async fn load(&self, room: &str) -> Result<Tail, StoreError> {
        let stream = self.streams.get(room).await?;
        self.streams.upgrade(&stream).await?;
        // This message holds nothing, and whatever an earlier owner sends from now on expects a number before it.
        let fence = async { self.streams.jetstream.publish(subject_of(room), vec![0].into()).await?.await };
        let mut tail = Tail { sequence: fence.await.map_err(failure)?.sequence, ..Tail::default() };
        // A look from before the fence may have missed the earlier owner's last compaction.
        let stream = self.streams.get(room).await?;
        let sequences = futures_util::stream::iter(stream.cached_info().state.first_sequence..tail.sequence);
        let mut messages = sequences.map(|sequence| stream.get_raw_message(sequence)).buffered(32);
        let mut joiner = Joiner::default();
        while let Some(outcome) = messages.next().await {
            let Some(message) = unless_missing(outcome)? else { continue };
            let (&flags, chunk) = message.payload.split_first().unwrap_or((&0, &[]));
            tail.grown += chunk.len() + MESSAGE_COST;
            let position = ChunkPosition { is_first: flags & FIRST != 0, is_last: flags & LAST != 0 };
            let Some(append) = joiner.add(position, chunk) else { continue };
            if flags & SNAPSHOT != 0 {
                self.copy.remove(room)?;
                tail.snapshot_bytes = append.len();
                tail.grown = 0;
            }
            let (expected, writes) =
                decode(&append).ok_or_else(|| StoreError::Damaged("a room's log is garbled".into()))?;
            self.copy.append(room, expected, &writes)?;
        }
        Ok(tail)
    }

    /// Appends all that is kept of the room, and then drops the messages before that.
    async fn compact(&self, room: &str, tail: &mut Tail) -> Result<(), StoreError> {
        let Stored { next, slots } = self.copy.open(room)?;
        let records = self
            .copy
            .read(room, 0..next)?
            .into_iter()
            .flat_map(|(seq, record)| [Write::SkipTo(seq), Write::Record(record)]);
        let slots = slots.into_iter().map(|(name, value)| Write::Slot(name, Some(value)));
        let snapshot = encode(0, &records.chain([Write::SkipTo(next)]).chain(slots).collect::<Vec<_>>());
        let first = tail.sequence + 1;
        let published = self.publish_all(room, tail, SNAPSHOT, &snapshot).await;
        // One that failed is not tried again with every write.
        tail.grown = 0;
        published?;
        tail.snapshot_bytes = snapshot.len();
        self.streams.get(room).await?.purge().sequence(first).await.map(drop).map_err(broker)
    }
}

/// A stream may have gaps, where messages were refused or taken back.
fn unless_missing<T>(outcome: Result<T, RawMessageError>) -> Result<Option<T>, StoreError> {
    match outcome {
        Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
        other => other.map(Some).map_err(broker),
    }
}

impl Store for Logs {
    /// A node starts with no rooms, and takes each with its lease.
    fn rooms(&self) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    fn open(&self, room: &str) -> Result<Stored, StoreError> {
        self.unload(room);
        let tail = self.runtime.block_on(self.load(room))?.into();
        lock(&self.loaded).insert(room.into(), Arc::new(Loaded { tail, ..Loaded::default() }));
        self.copy.open(room)
    }

    fn reread(&self, room: &str) -> Result<Stored, StoreError> {
        self.copy.open(room)
    }

    fn append(&self, room: &str, expected: u64, writes: &[Write]) -> Result<(), StoreError> {
        let loaded = lock(&self.loaded).get(room).cloned().ok_or(StoreError::Overtaken)?;
        let tail = &mut *lock(&loaded.tail);
        // A write whose answer was lost also ends up here, when it is tried again. The room then reopens from the log.
        let published = self.runtime.block_on(self.publish_all(room, tail, 0, &encode(expected, writes)));
        if published == Err(StoreError::Overtaken) {
            loaded.overtaken.cancel();
        }
        published?;
        self.copy.append(room, expected, writes)?;
        if tail.grown > tail.snapshot_bytes.max(SLACK)
            && let Err(error) = self.runtime.block_on(self.compact(room, tail))
        {
            tracing::warn!(room, "cannot compact the room's log: {error}");
        }
        Ok(())
    }

    fn read(&self, room: &str, range: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError> {
        self.copy.read(room, range)
    }

    fn remove(&self, room: &str) -> Result<(), StoreError> {
        self.unload(room);
        self.runtime.block_on(self.streams.delete(room))
    }
}
