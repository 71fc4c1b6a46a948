//! Request and reply between nodes, for messages of any size that may take any time to answer.
//!
//! Each direction is a row of chunks, and each chunk is a NATS request that the receiver acknowledges at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_nats::Subscriber;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::chunks::{ChunkPosition, Joiner, pack, split, unpack};
use super::nats::{TIMEOUT, broker};
use flockd_service::runtime::lock;
use flockd_service::store::StoreError;

/// How often a reply is sent. The tries last longer than an owner that is cut off keeps its room.
const REPLY_TRIES: u32 = 8;

/// What comes before the bytes of a chunk, as a line of JSON.
#[derive(Clone, Serialize, Deserialize)]
struct ChunkHeader {
    /// The node that made the call, and its number for it.
    call: (String, u64),
    is_reply: bool,
    #[serde(flatten)]
    position: ChunkPosition,
}

pub struct Calls {
    nats: async_nats::Client,
    node: String,
    incoming: tokio::sync::Mutex<Subscriber>,
    waiting: Arc<Mutex<HashMap<u64, oneshot::Sender<Vec<u8>>>>>,
}

fn subject_of(node: &str) -> String {
    format!("flockd.node.{node}")
}

async fn send(nats: &async_nats::Client, node: &str, call: (String, u64), is_reply: bool, bytes: &[u8]) -> Option<()> {
    for (position, chunk) in split(bytes) {
        let header = ChunkHeader { call: call.clone(), is_reply, position };
        nats.request(subject_of(node), pack(&header, chunk).into()).await.ok()?;
    }
    Some(())
}

impl Calls {
    pub async fn new(nats: async_nats::Client, node: &str) -> Result<Self, StoreError> {
        let incoming = nats.subscribe(subject_of(node)).await.map_err(broker)?.into();
        Ok(Self { nats, node: node.into(), incoming, waiting: Arc::default() })
    }

    /// Sends a request to a node and waits for its reply, for as long as the caller cares to.
    pub async fn call(&self, node: &str, request: &[u8]) -> Option<Vec<u8>> {
        let number = rand::random();
        let (reply, answer) = oneshot::channel();
        lock(&self.waiting).insert(number, reply);
        send(&self.nats, node, (self.node.clone(), number), false, request).await?;
        answer.await.ok()
    }

    /// Takes in requests, which `answer` replies to, and the replies to this node's own.
    pub async fn serve<F: Future<Output = Vec<u8>> + Send + 'static>(&self, answer: impl Fn(Vec<u8>) -> F) {
        let mut incoming = self.incoming.lock().await;
        let mut partial = HashMap::<_, (Joiner, Instant)>::new();
        let mut tidy = tokio::time::interval(TIMEOUT);
        loop {
            let message = tokio::select! {
                message = incoming.next() => message,
                now = tidy.tick() => {
                    lock(&self.waiting).retain(|_, reply| !reply.is_closed());
                    partial.retain(|_, (_, since)| now < *since + 2 * TIMEOUT);
                    continue;
                }
            };
            let Some(message) = message else { return };
            let (Some(ack), Some((header, chunk))) = (message.reply, unpack::<ChunkHeader>(&message.payload)) else {
                continue;
            };
            let key = (header.call.clone(), header.is_reply);
            let (mut joiner, _) = partial.remove(&key).unwrap_or((Joiner::default(), Instant::now()));
            _ = self.nats.publish(ack, Default::default()).await;
            let Some(bytes) = joiner.add(header.position, chunk) else {
                partial.insert(key, (joiner, Instant::now()));
                continue;
            };
            if !header.is_reply {
                let nats = self.nats.clone();
                let reply = answer(bytes);
                tokio::spawn(async move {
                    let reply = reply.await;
                    // The caller waits for as long as this node has the room, so a lost reply must be sent again.
                    for _ in 0..REPLY_TRIES {
                        let pause = sleep(TIMEOUT);
                        if send(&nats, &header.call.0, header.call.clone(), true, &reply).await.is_some() {
                            break;
                        }
                        pause.await;
                    }
                });
            } else if let Some(reply) = lock(&self.waiting).remove(&header.call.1) {
                _ = reply.send(bytes);
            }
        }
    }
}
