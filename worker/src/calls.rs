//! What the worker asks of the page, and waits for.

use std::collections::BTreeMap;
use std::sync::Mutex;

use flockd_service::runtime::lock;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::abi;

type Caller = oneshot::Sender<(Value, Vec<u8>)>;

/// The last call's number, and those who wait.
static CALLS: Mutex<(u32, BTreeMap<u32, Caller>)> = Mutex::new((0, BTreeMap::new()));

/// Tells the page that a call is no longer wanted, if it is dropped before its reply.
struct Pending(u32);

impl Drop for Pending {
    fn drop(&mut self) {
        if lock(&CALLS).1.remove(&self.0).is_some() {
            abi::send(&json!({ "type": "cancel", "call": self.0 }), &[]);
        }
    }
}

/// Has the page call its function `name`. Returns the value and the body of its reply, or what went wrong there.
pub async fn call<T: DeserializeOwned>(name: &str, argument: Value, body: &[u8]) -> Result<(T, Vec<u8>), String> {
    let (caller, reply) = oneshot::channel();
    let pending = {
        let (last, callers) = &mut *lock(&CALLS);
        *last += 1;
        callers.insert(*last, caller);
        Pending(*last)
    };
    abi::send(&json!({ "type": "call", "call": pending.0, "name": name, "argument": argument }), body);
    let (value, body) = reply.await.map_err(|error| error.to_string())?;
    match value["error"].as_str() {
        Some(error) => Err(error.into()),
        None => Ok((serde_json::from_value(value).map_err(|error| error.to_string())?, body)),
    }
}

pub fn settle(call: u32, value: Value, body: Vec<u8>) {
    let caller = lock(&CALLS).1.remove(&call);
    if let Some(caller) = caller {
        _ = caller.send((value, body));
    }
}
