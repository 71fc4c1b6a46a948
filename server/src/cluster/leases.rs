//! Which node should run each room: a key in NATS KV that expires unless its holder keeps writing it.

use std::time::Duration;

use async_nats::jetstream::kv::{self, CreateErrorKind};
use async_nats::jetstream::{Context, stream};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{broker, id_of};
use crate::store::StoreError;

const BUCKET: &str = "flockd_leases";
/// How long NATS keeps a lease after its last renewal.
const TERM: Duration = Duration::from_secs(5);
/// How long its holder counts on it, from when it asked. The difference covers the clocks' rates.
const TRUSTED: Duration = Duration::from_secs(4);
const RENEWAL: Duration = Duration::from_secs(1);

pub struct Leases(kv::Store);

pub struct Lease {
    pub room: String,
    node: String,
    bucket: kv::Store,
    revision: u64,
    until: Instant,
}

impl Leases {
    pub async fn open(jetstream: &Context, replicas: usize) -> Result<Self, StoreError> {
        // A bucket is a stream of this shape. The library's own call for making one needs NATS 2.10.
        let config = stream::Config {
            name: format!("KV_{BUCKET}"),
            subjects: vec![format!("$KV.{BUCKET}.>")],
            max_messages_per_subject: 1,
            max_age: TERM,
            duplicate_window: TERM,
            allow_rollup: true,
            deny_delete: true,
            discard: stream::DiscardPolicy::New,
            num_replicas: replicas,
            ..Default::default()
        };
        jetstream.get_or_create_stream(config).await.map_err(broker)?;
        jetstream.get_key_value(BUCKET).await.map(Self).map_err(broker)
    }

    pub async fn owner(&self, room: &str) -> Result<Option<String>, StoreError> {
        Ok(self.0.get(id_of(room)).await.map_err(broker)?.map(|node| String::from_utf8_lossy(&node).into()))
    }

    /// The room's lease, unless someone has it.
    pub async fn take(&self, room: &str, node: &str) -> Result<Option<Lease>, StoreError> {
        let until = Instant::now() + TRUSTED;
        match self.0.create(id_of(room), node.to_owned().into()).await {
            Ok(revision) => {
                Ok(Some(Lease { room: room.into(), node: node.into(), bucket: self.0.clone(), revision, until }))
            }
            Err(error) if error.kind() == CreateErrorKind::AlreadyExists => Ok(None),
            Err(error) => Err(broker(error)),
        }
    }
}

impl Lease {
    /// Renews it again and again. Ends when it can no longer be counted on.
    pub async fn keep(&mut self) {
        while Instant::now() < self.until {
            let asked = Instant::now();
            if let Ok(Some(revision)) = timeout_at(self.until, self.renew()).await {
                (self.revision, self.until) = (revision, asked + TRUSTED);
            }
            sleep_until(self.until.min(asked + RENEWAL)).await;
        }
    }

    /// Writes it again, and gives its new revision.
    async fn renew(&self) -> Option<u64> {
        let write = async |after| self.bucket.update(id_of(&self.room), self.node.clone().into(), after).await.ok();
        if let Some(revision) = write(self.revision).await {
            return Some(revision);
        }
        // A renewal whose answer was lost has moved the revision on.
        let entry = self.bucket.entry(id_of(&self.room)).await.ok()?;
        write(entry.filter(|entry| entry.value == self.node)?.revision).await
    }

    /// Lets another node take the room at once, if this one still has it.
    pub async fn release(self) {
        _ = self.bucket.delete_expect_revision(id_of(&self.room), Some(self.revision)).await;
    }
}
