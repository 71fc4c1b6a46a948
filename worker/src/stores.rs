//! What the page keeps in IndexedDB. docs/sharing.md has the layout, which every later release must open.
//!
//! A workspace is one tab's rooms and experiments. All of it is in memory here, and the page is told of each change.
//! The library is shared by all tabs, so it is read and written there.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

use flockd_room::storage::{Stored, Write};
use flockd_service::runtime::lock;
use flockd_service::store::{KeyedRecord, RecordStore, Store, StoreError};
use flockd_sim::recording::Record;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use serde_json::json;

use crate::abi;
use crate::calls::call;

pub static WORKSPACE: Workspace = Workspace(Mutex::new(BTreeMap::new()));

/// Numbers in keys have a fixed width, so that they sort.
pub struct Workspace(Mutex<BTreeMap<String, Vec<u8>>>);

impl Workspace {
    pub fn load(&self, key: String, value: Vec<u8>) {
        lock(&self.0).insert(key, value);
    }

    /// The page stores all changes of one turn together, or none.
    fn put(&self, key: String, value: Vec<u8>) {
        abi::send(&json!({ "type": "put", "key": key }), &value);
        self.load(key, value);
    }

    fn delete(&self, keys: Range<String>, is_chosen: impl Fn(&str) -> bool) {
        for (key, _) in lock(&self.0).extract_if(keys, |key, _| is_chosen(key)) {
            abi::send(&json!({ "type": "delete", "key": key }), &[]);
        }
    }

    /// The entries with these `keys`, each by the rest of its key after `prefix`.
    fn entries(&self, prefix: &str, keys: Range<String>) -> Vec<(String, Vec<u8>)> {
        lock(&self.0).range(keys).map(|(key, value)| (key[prefix.len()..].into(), value.clone())).collect()
    }

    fn number(&self, key: &str) -> u64 {
        lock(&self.0).get(key).and_then(|value| serde_json::from_slice(value).ok()).unwrap_or(0)
    }
}

/// All keys that begin with `prefix`.
fn under(prefix: &str) -> Range<String> {
    prefix.into()..format!("{prefix}{}", char::MAX)
}

fn numbered(prefix: &str, numbers: Range<u64>) -> Range<String> {
    format!("{prefix}{:020}", numbers.start)..format!("{prefix}{:020}", numbers.end.max(numbers.start))
}

fn only(key: String) -> Range<String> {
    key.clone()..key + "\0"
}

fn damaged(key: &str) -> StoreError {
    StoreError::Damaged(format!("`{key}` cannot be read"))
}

pub struct Rooms;

impl Rooms {
    pub fn has(room: &str) -> bool {
        WORKSPACE.number(&format!("room/{room}")) > 0
    }
}

impl Store for Rooms {
    fn rooms(&self) -> Result<Vec<String>, StoreError> {
        Ok(WORKSPACE.entries("room/", under("room/")).into_iter().map(|(name, _)| name).collect())
    }

    fn open(&self, room: &str) -> Result<Stored, StoreError> {
        let prefix = format!("slot/{room}/");
        let text =
            |(name, value): (String, _)| String::from_utf8(value).map_err(|_| damaged(&name)).map(|it| (name, it));
        let slots = WORKSPACE.entries(&prefix, under(&prefix)).into_iter().map(text).collect::<Result<_, _>>()?;
        Ok(Stored { next: WORKSPACE.number(&format!("room/{room}")), slots })
    }

    fn append(&self, room: &str, mut next: u64, writes: &[Write]) -> Result<(), StoreError> {
        let records = format!("record/{room}/");
        for write in writes {
            match write {
                Write::Record(Record(body)) => {
                    WORKSPACE.put(format!("{records}{next:020}"), body.clone());
                    next += 1;
                }
                Write::Slot(name, Some(body)) => WORKSPACE.put(format!("slot/{room}/{name}"), body.clone().into()),
                Write::Slot(name, None) => WORKSPACE.delete(only(format!("slot/{room}/{name}")), |_| true),
                Write::Forget(numbers) => WORKSPACE.delete(numbered(&records, numbers.clone()), |_| true),
                Write::SkipTo(number) => next = *number,
            }
        }
        WORKSPACE.put(format!("room/{room}"), next.to_string().into());
        Ok(())
    }

    fn read(&self, room: &str, numbers: Range<u64>) -> Result<Vec<(u64, Record)>, StoreError> {
        let prefix = format!("record/{room}/");
        let record = |(number, body): (String, _)| Ok((number.parse().map_err(|_| damaged(&number))?, Record(body)));
        WORKSPACE.entries(&prefix, numbered(&prefix, numbers)).into_iter().map(record).collect()
    }

    fn remove(&self, room: &str) -> Result<(), StoreError> {
        for keys in [only(format!("room/{room}")), under(&format!("slot/{room}/")), under(&format!("record/{room}/"))] {
            WORKSPACE.delete(keys, |_| true);
        }
        Ok(())
    }
}

/// Each record is at `experiment/NUMBER/ID/KEY`.
pub struct Experiments;

const EXPERIMENT: &str = "experiment/";
const LAST_NUMBER: &str = "experiments";

impl RecordStore for Experiments {
    fn since(&self, after: u64) -> BoxFuture<'_, Result<Vec<(u64, KeyedRecord)>, StoreError>> {
        let record = |(path, body): (String, _)| {
            let [number, id, key] = path.split('/').collect::<Vec<_>>()[..] else { return None };
            Some((number.parse().ok()?, KeyedRecord { id: id.parse().ok()?, key: key.into(), body }))
        };
        let entries = WORKSPACE.entries(EXPERIMENT, numbered(EXPERIMENT, after + 1..u64::MAX));
        ready(Ok(entries.into_iter().filter_map(record).collect())).boxed()
    }

    fn write(
        &self,
        KeyedRecord { id, key, body }: KeyedRecord,
        replace: bool,
    ) -> BoxFuture<'_, Result<bool, StoreError>> {
        let ending = format!("/{id}/{key}");
        let is_written = replace || !lock(&WORKSPACE.0).range(under(EXPERIMENT)).any(|(it, _)| it.ends_with(&ending));
        if is_written {
            let number = WORKSPACE.number(LAST_NUMBER) + 1;
            WORKSPACE.delete(under(EXPERIMENT), |it| it.ends_with(&ending));
            WORKSPACE.put(format!("{EXPERIMENT}{number:020}{ending}"), body);
            WORKSPACE.put(LAST_NUMBER.into(), number.to_string().into());
        }
        ready(Ok(is_written)).boxed()
    }

    fn erase(&self, id: u32) -> BoxFuture<'_, Result<(), StoreError>> {
        WORKSPACE.delete(under(EXPERIMENT), |key| key.split('/').nth(2) == Some(&id.to_string()));
        ready(Ok(())).boxed()
    }
}

/// All its records have the id 0, and each takes the place of the one before it with its key.
pub struct Library;

impl RecordStore for Library {
    fn since(&self, after: u64) -> BoxFuture<'_, Result<Vec<(u64, KeyedRecord)>, StoreError>> {
        Box::pin(async move {
            let (listed, bodies): (Vec<(u64, String, usize)>, _) =
                call("worldsSince", json!(after), &[]).await.map_err(StoreError::Browser)?;
            let mut rest = &bodies[..];
            let record = |(number, key, length)| {
                (number, KeyedRecord { id: 0, key, body: rest.split_off(..length).unwrap_or_default().into() })
            };
            Ok(listed.into_iter().map(record).collect())
        })
    }

    fn write(&self, KeyedRecord { key, body, .. }: KeyedRecord, _: bool) -> BoxFuture<'_, Result<bool, StoreError>> {
        Box::pin(
            async move { call("putWorld", json!(key), &body).await.map(|((), _)| true).map_err(StoreError::Browser) },
        )
    }

    fn erase(&self, _: u32) -> BoxFuture<'_, Result<(), StoreError>> {
        ready(Err(StoreError::Browser("the library is never erased whole".into()))).boxed()
    }
}
