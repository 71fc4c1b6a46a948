//! Where a room's answers go. The room knows each caller only by an id.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use flockd_protocol::Problem;
use flockd_room::{Answer, CallId, Response};
use tokio::sync::oneshot;

use crate::runtime::lock;

pub type Caller = oneshot::Sender<Result<Response, Problem>>;

/// The callers who wait for an answer. When the room's threads drop it, they learn that the room has stopped.
#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<(CallId, HashMap<CallId, Caller>)>>);

impl Mailbox {
    pub fn register(&self, caller: Caller) -> CallId {
        let (last_id, callers) = &mut *lock(&self.0);
        *last_id += 1;
        callers.insert(*last_id, caller);
        *last_id
    }

    pub fn deliver(&self, (id, outcome): Answer) {
        let caller = lock(&self.0).1.remove(&id);
        if let Some(caller) = caller {
            _ = caller.send(outcome);
        }
    }
}
