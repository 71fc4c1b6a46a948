//! Which node should run each room: a key in NATS KV that expires unless its holder keeps writing it.
//!
//! The key also expires while JetStream is full or is electing a leader, through no fault of the holder. So a holder
//! answers a ping too, which needs no storage, and it keeps its room unless it learns that another has the key.
//! Two nodes that both think so do no harm, since the room's log takes the writes of only one.

use std::time::Duration;

use async_nats::jetstream::kv::{self, CreateErrorKind, Operation};
use async_nats::jetstream::stream;
use futures_util::StreamExt;
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

use super::nats::{broker, connected, id_of, within};
use super::streams::{Streams, failure, is_wrong_sequence};
use flockd_service::store::StoreError;

const BUCKET: &str = "flockd_leases";
/// The bucket's size, where the account demands one. It is enough for thousands of rooms.
const BUCKET_BYTES: i64 = 1 << 20;
/// How long NATS keeps a lease after its last renewal.
const TERM: Duration = Duration::from_secs(5);
const RENEWAL: Duration = Duration::from_secs(1);
/// How long a holder goes on with no connection. That is enough to move from a frozen server to another.
const UNCONNECTED: Duration = Duration::from_secs(3);
/// How long a holder goes on with no answer about its key. An election in JetStream takes up to nine seconds.
const UNCONFIRMED: Duration = Duration::from_secs(14);
/// How long a look for a room's owner waits for the key, and then for the ping.
const LOOKUP: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Leases {
    nats: async_nats::Client,
    bucket: kv::Store,
}

pub struct Lease {
    pub room: String,
    node: String,
    leases: Leases,
    revision: u64,
}

/// Who runs a room.
pub struct Holder {
    pub node: Option<String>,
    /// Whether the bucket answered.
    pub was_read: bool,
}

fn owner_ping_subject(id: &str) -> String {
    format!("flockd.owner.{id}")
}

impl Leases {
    pub async fn open(nats: async_nats::Client, streams: &Streams) -> Result<Self, StoreError> {
        // A bucket is a stream of this shape. The library's own call for making one needs NATS 2.10.
        let config = stream::Config {
            name: format!("KV_{BUCKET}"),
            subjects: vec![format!("$KV.{BUCKET}.>")],
            max_messages_per_subject: 1,
            max_age: TERM,
            duplicate_window: TERM,
            allow_rollup: true,
            deny_delete: true,
            ..Default::default()
        };
        streams.ensure(config, BUCKET_BYTES).await?;
        Ok(Self { nats, bucket: streams.jetstream.get_key_value(BUCKET).await.map_err(broker)? })
    }

    /// The holder of the room with this id: whom its key names, or else who answers its ping.
    pub async fn holder(&self, id: &str) -> Holder {
        let read = within(LOOKUP, async { self.bucket.get(id).await.map_err(broker) }).await;
        let was_read = read.is_ok();
        let name = match read {
            Ok(Some(name)) => Some(name),
            Ok(None) | Err(_) => {
                let answer = timeout(LOOKUP, self.nats.request(owner_ping_subject(id), Default::default())).await;
                answer.ok().and_then(Result::ok).map(|message| message.payload)
            }
        };
        Holder { node: name.map(|name| String::from_utf8_lossy(&name).into()), was_read }
    }

    /// The room's lease, unless someone has it.
    pub async fn take(&self, room: &str, node: &str) -> Result<Option<Lease>, StoreError> {
        connected(&self.nats)?;
        match self.bucket.create(id_of(room), node.to_owned().into()).await {
            Ok(revision) => Ok(Some(Lease { room: room.into(), node: node.into(), leases: self.clone(), revision })),
            Err(error) if error.kind() == CreateErrorKind::AlreadyExists || is_wrong_sequence(&error) => Ok(None),
            Err(error) => Err(failure(error)),
        }
    }

    async fn answer_owner_pings(&self, id: &str, node: &str) {
        let Ok(mut calls) = self.nats.subscribe(owner_ping_subject(id)).await else { return };
        while let Some(call) = calls.next().await {
            if let Some(reply) = call.reply {
                _ = self.nats.publish(reply, node.to_owned().into()).await;
            }
        }
    }

    async fn until_cut_off(&self) {
        let mut seen = Instant::now();
        while seen.elapsed() < UNCONNECTED {
            sleep(RENEWAL / 10).await;
            if connected(&self.nats).is_ok() {
                seen = Instant::now();
            }
        }
    }
}

impl Lease {
    /// Renews the lease, and returns when it is lost.
    pub async fn keep(&mut self) {
        let leases = self.leases.clone();
        let id = id_of(&self.room);
        let node = self.node.clone();
        tokio::select! {
            () = self.renew_until_lost() => {}
            () = leases.answer_owner_pings(&id, &node) => {}
            () = leases.until_cut_off() => {}
        }
    }

    async fn renew_until_lost(&mut self) {
        let mut until = Instant::now() + UNCONFIRMED;
        while Instant::now() < until {
            let asked = Instant::now();
            match timeout_at(until, self.renew()).await {
                Ok(Some(true)) => until = asked + UNCONFIRMED,
                Ok(Some(false)) => return,
                Ok(None) | Err(_) => {}
            }
            sleep_until(asked + RENEWAL).await;
        }
    }

    /// Writes the key again if it can. Returns whether no other node has it, unless NATS does not say.
    async fn renew(&mut self) -> Option<bool> {
        if self.write(self.revision).await {
            return Some(true);
        }
        // The key may have expired, or a renewal whose answer was lost may have moved its revision on.
        let entry = self.leases.bucket.entry(id_of(&self.room)).await.ok()?;
        if entry.as_ref().is_some_and(|entry| entry.operation != Operation::Put || entry.value != self.node) {
            return Some(false);
        }
        self.write(entry.map_or(0, |entry| entry.revision)).await;
        Some(true)
    }

    async fn write(&mut self, after: u64) -> bool {
        let written = self.leases.bucket.update(id_of(&self.room), self.node.clone().into(), after).await;
        written.map(|revision| self.revision = revision).is_ok()
    }

    /// Lets another node take the room at once, if this one still has it.
    pub async fn release(self) {
        // A renewal that was under way when the holder stopped may have moved the revision on.
        let id = id_of(&self.room);
        if connected(&self.leases.nats).is_ok()
            && let Ok(Some(entry)) = self.leases.bucket.entry(&id).await
            && entry.value == self.node
        {
            _ = self.leases.bucket.delete_expect_revision(id, Some(entry.revision)).await;
        }
    }
}
