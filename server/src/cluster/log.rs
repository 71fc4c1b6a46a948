//! Rooms in JetStream: a stream for each, of the writes that its owners have made.
//!
//! An owner reads the stream once, into a database in memory that then answers its reads. Each message states the
//! sequence number that it expects to follow, and a new owner appends before it reads, so an old one's next write fails.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use async_nats::jetstream::context::PublishErrorKind;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::{Context, stream};
use flockd_sim::recording::Record;
use futures_util::{StreamExt, TryStreamExt};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::{PIECE, broker, id_of};
use crate::lock;
use crate::store::{Sqlite, Store, StoreError, Stored, Write};

const PREFIX: &str = "flockd_room_";
const FORMAT: u64 = 1;
/// The flags in the first byte of a message: it begins an append; it ends one; that append replaces all before it.
const FIRST: u8 = 1;
const LAST: u8 = 2;
const SNAPSHOT: u8 = 4;
/// What reading one more message costs a new owner, in bytes of a large one.
const MESSAGE_COST: usize = 4 << 10;
/// A stream is replaced by a snapshot once it has grown by the last snapshot's size, and by this at least.
const SLACK: usize = 4 << 20;

pub struct Logs {
    jetstream: Context,
    runtime: Handle,
    replicas: usize,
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

fn stream_of(room: &str) -> String {
    format!("{PREFIX}{}", id_of(room))
}

fn subject_of(room: &str) -> String {
    format!("flockd.log.{}", id_of(room))
}

impl Logs {
    pub fn new(jetstream: Context, replicas: usize) -> Result<Self, StoreError> {
        Ok(Self {
            jetstream,
            runtime: Handle::current(),
            replicas,
            copy: Sqlite::in_memory()?,
            loaded: Mutex::default(),
        })
    }

    /// Each room's name and join code, which its stream has as its description.
    pub async fn list(&self) -> Result<Vec<(String, String)>, StoreError> {
        let streams: Vec<stream::Info> = self.jetstream.streams().try_collect().await.map_err(broker)?;
        let ours = streams.into_iter().map(|info| info.config).filter(|config| config.name.starts_with(PREFIX));
        let describe = |config: stream::Config| match serde_json::from_str(&config.description.unwrap_or_default()) {
            Ok((FORMAT, name, code)) => Ok((name, code)),
            _ => Err(StoreError::Newer),
        };
        ours.map(describe).collect()
    }

    pub async fn exists(&self, room: &str) -> bool {
        self.jetstream.get_stream(stream_of(room)).await.is_ok()
    }

    /// Makes a room's stream, unless it has one. The caller holds its lease.
    pub async fn create(&self, room: &str, code: &str) -> Result<bool, StoreError> {
        if self.list().await?.iter().any(|(name, _)| name == room) {
            return Ok(false);
        }
        let description = Some(serde_json::json!([FORMAT, room, code]).to_string());
        let (name, subjects, num_replicas) = (stream_of(room), vec![subject_of(room)], self.replicas);
        let config = stream::Config { name, subjects, description, num_replicas, ..Default::default() };
        self.jetstream.create_stream(config).await.map_err(broker)?;
        lock(&self.loaded).insert(room.into(), Arc::default());
        Ok(true)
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

    async fn publish(&self, room: &str, after: Option<u64>, payload: Vec<u8>) -> Result<u64, StoreError> {
        let message = after
            .into_iter()
            .fold(PublishMessage::build().payload(payload.into()), PublishMessage::expected_last_sequence);
        let stored = async { self.jetstream.send_publish(subject_of(room), message).await?.await };
        stored.await.map(|ack| ack.sequence).map_err(|error| match error.kind() {
            PublishErrorKind::WrongLastSequence => StoreError::Overtaken,
            _ => broker(error),
        })
    }

    /// Appends `bytes` in pieces. Readers drop an append whose last piece never came.
    async fn publish_all(&self, room: &str, tail: &mut Tail, flags: u8, bytes: &[u8]) -> Result<(), StoreError> {
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            let flags =
                flags | if index == 0 { FIRST } else { 0 } | if (index + 1) * PIECE >= bytes.len() { LAST } else { 0 };
            tail.sequence = self.publish(room, Some(tail.sequence), [&[flags], piece].concat()).await?;
            tail.grown += piece.len() + MESSAGE_COST;
        }
        Ok(())
    }

    async fn load(&self, room: &str) -> Result<Tail, StoreError> {
        let mut tail = Tail { sequence: self.publish(room, None, vec![0]).await?, ..Tail::default() };
        let stream = self.jetstream.get_stream(stream_of(room)).await.map_err(broker)?;
        let sequences = futures_util::stream::iter(stream.cached_info().state.first_sequence..tail.sequence);
        let (mut messages, mut append) =
            (sequences.map(|sequence| stream.get_raw_message(sequence)).buffered(32), Vec::new());
        while let Some(message) = messages.try_next().await.map_err(broker)? {
            let (&flags, piece) = message.payload.split_first().unwrap_or((&0, &[]));
            if flags & FIRST != 0 {
                append.clear();
            }
            append.extend(piece);
            tail.grown += piece.len() + MESSAGE_COST;
            if flags & (LAST | SNAPSHOT) == LAST | SNAPSHOT {
                self.copy.remove(room)?;
                (tail.snapshot_bytes, tail.grown) = (append.len(), 0);
            }
            if flags & LAST != 0 {
                let (expected, writes) =
                    decode(&append).ok_or_else(|| StoreError::Damaged("a room's log is garbled".into()))?;
                self.copy.append(room, expected, &writes)?;
            }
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
        let (snapshot, first) =
            (encode(0, &records.chain([Write::SkipTo(next)]).chain(slots).collect::<Vec<_>>()), tail.sequence + 1);
        self.publish_all(room, tail, SNAPSHOT, &snapshot).await?;
        (tail.snapshot_bytes, tail.grown) = (snapshot.len(), 0);
        self.jetstream
            .get_stream(stream_of(room))
            .await
            .map_err(broker)?
            .purge()
            .sequence(first)
            .await
            .map(drop)
            .map_err(broker)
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
        self.runtime.block_on(self.jetstream.delete_stream(stream_of(room))).map(drop).map_err(broker)
    }
}

/// The sequence number that the writes expect, then for each a kind, two numbers, and as many bytes as those say.
fn encode(expected: u64, writes: &[Write]) -> Vec<u8> {
    let mut out = expected.to_le_bytes().to_vec();
    for write in writes {
        let (kind, numbers, parts): (u8, _, [&[u8]; 2]) = match write {
            Write::Record(Record(body)) => (0, None, [body, &[]]),
            Write::Slot(name, Some(value)) => (1, None, [name.as_bytes(), value.as_bytes()]),
            Write::Slot(name, None) => (2, None, [name.as_bytes(), &[]]),
            Write::Forget(range) => (3, Some([range.start, range.end]), [&[]; 2]),
            Write::SkipTo(next) => (4, Some([*next, 0]), [&[]; 2]),
        };
        out.push(kind);
        out.extend(numbers.unwrap_or(parts.map(|part| part.len() as u64)).into_iter().flat_map(u64::to_le_bytes));
        parts.into_iter().for_each(|part| out.extend(part));
    }
    out
}

fn decode(mut bytes: &[u8]) -> Option<(u64, Vec<Write>)> {
    let number = |bytes: &mut &[u8]| Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
    let (expected, mut writes) = (number(&mut bytes)?, Vec::new());
    while let Some(&kind) = bytes.split_off_first() {
        let (first, second) = (number(&mut bytes)?, number(&mut bytes)?);
        let mut take = |length: u64| Some(bytes.split_off(..usize::try_from(length).ok()?)?.to_vec());
        let text = |bytes: Option<Vec<u8>>| String::from_utf8(bytes?).ok();
        writes.push(match kind {
            0 => Write::Record(Record(take(first)?)),
            1 => Write::Slot(text(take(first))?, Some(text(take(second))?)),
            2 => Write::Slot(text(take(first))?, None),
            3 => Write::Forget(first..second),
            4 => Write::SkipTo(first),
            _ => return None,
        });
    }
    Some((expected, writes))
}
