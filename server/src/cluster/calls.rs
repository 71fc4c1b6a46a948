//! Request and reply between nodes, for messages of any size that may take any time to answer.
//!
//! Each direction is a row of pieces, and each piece is a NATS request that the receiver acknowledges at once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_nats::Subscriber;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::{PIECE, TIMEOUT, broker};
use crate::lock;
use crate::store::StoreError;

/// What comes before the bytes of a piece, as a line of JSON.
#[derive(Clone, Serialize, Deserialize)]
struct Label {
    /// The node that made the call, and its number for it.
    call: (String, u64),
    is_reply: bool,
    is_last: bool,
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

/// A value as a line of JSON, and then bytes as they are.
pub fn pack(head: &impl Serialize, tail: &[u8]) -> Vec<u8> {
    [serde_json::json!(head).to_string().as_bytes(), b"\n", tail].concat()
}

pub fn unpack<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    let end = bytes.iter().position(|&byte| byte == b'\n')?;
    Some((serde_json::from_slice(&bytes[..end]).ok()?, &bytes[end + 1..]))
}

async fn send(nats: &async_nats::Client, node: &str, label: Label, bytes: &[u8]) -> Option<()> {
    for (index, piece) in bytes.chunks(PIECE).enumerate() {
        let label = Label { is_last: (index + 1) * PIECE >= bytes.len(), ..label.clone() };
        nats.request(subject_of(node), pack(&label, piece).into()).await.ok()?;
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
        let (number, (reply, answer)) = (rand::random(), oneshot::channel());
        lock(&self.waiting).insert(number, reply);
        send(&self.nats, node, Label { call: (self.node.clone(), number), is_reply: false, is_last: false }, request)
            .await?;
        answer.await.ok()
    }

    /// Takes in requests, which `answer` replies to, and the replies to this node's own.
    pub async fn serve<F: Future<Output = Vec<u8>> + Send + 'static>(&self, answer: impl Fn(Vec<u8>) -> F) {
        let (mut incoming, mut partial) = (self.incoming.lock().await, HashMap::<_, (Vec<u8>, Instant)>::new());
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
            let (Some(ack), Some((label, piece))) = (message.reply, unpack::<Label>(&message.payload)) else {
                continue;
            };
            let key = (label.call.clone(), label.is_reply);
            let (mut bytes, _) = partial.remove(&key).unwrap_or((Vec::new(), Instant::now()));
            bytes.extend(piece);
            _ = self.nats.publish(ack, Default::default()).await;
            if !label.is_last {
                partial.insert(key, (bytes, Instant::now()));
            } else if label.is_reply {
                lock(&self.waiting)
                    .remove(&label.call.1)
                    .into_iter()
                    .for_each(|reply| _ = reply.send(std::mem::take(&mut bytes)));
            } else {
                let (nats, reply) = (self.nats.clone(), answer(bytes));
                tokio::spawn(async move {
                    send(&nats, &label.call.0.clone(), Label { is_reply: true, ..label }, &reply.await).await
                });
            }
        }
    }
}
