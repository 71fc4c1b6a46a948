//! Which rooms the cluster has and who runs each, as last seen.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use futures_util::future::{join, join_all};

use super::leases::Leases;
use super::nats::{TIMEOUT, broker, connected, id_of, within};
use super::streams::{Description, Streams};
use flockd_service::runtime::lock;
use flockd_service::store::StoreError;

/// How often a node looks for rooms, owners and lapsed leases.
pub const REFRESH: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default, PartialEq)]
struct Listing {
    /// None until the room's stream has answered once.
    description: Option<Description>,
    owner: Option<String>,
    /// Whether its stream did not answer last time. It may have no leader for long, and must not slow every refresh.
    is_silent: bool,
}

/// The rooms by their ids. Refreshes overlap with one another and with this node's changes, and the later one wins.
#[derive(Default)]
struct Listings {
    rooms: BTreeMap<String, Listing>,
    /// When the refresh that filled it began.
    refreshed_at: Option<Instant>,
    /// When this node has made or removed a room since.
    edited: BTreeMap<String, Instant>,
    /// What that refresh could not find out, if it was about the whole cluster.
    error: Option<StoreError>,
}

impl Listings {
    fn edit(&mut self, id: String, listing: Option<Listing>, now: Instant) {
        self.rooms.remove(&id);
        self.rooms.extend(listing.map(|listing| (id.clone(), listing)));
        self.edited.insert(id, now);
    }

    fn merge(&mut self, mut found: BTreeMap<String, Listing>, error: Option<StoreError>, began: Instant) {
        if Some(began) < self.refreshed_at {
            return;
        }
        self.edited.retain(|_, when| *when >= began);
        for id in self.edited.keys() {
            found.remove(id);
            found.extend(self.rooms.remove_entry(id));
        }
        self.rooms = found;
        self.refreshed_at = Some(began);
        self.error = error;
    }
}

pub struct Directory {
    nats: async_nats::Client,
    streams: Streams,
    leases: Leases,
    listings: Mutex<Listings>,
}

impl Directory {
    pub fn new(nats: async_nats::Client, streams: Streams, leases: Leases) -> Self {
        Self { nats, streams, leases, listings: Mutex::default() }
    }

    /// Takes in all that NATS will say, and keeps the rest as it was. Silence never means that a room or its
    /// owner is gone.
    pub async fn refresh(&self) -> Result<(), StoreError> {
        connected(&self.nats)?;
        let began = Instant::now();
        let named = self.streams.ids().await;
        let mut known = lock(&self.listings).rooms.clone();
        for id in named.iter().flatten() {
            known.entry(id.clone()).or_default();
        }
        let looks = known.into_iter().map(async |(id, before)| {
            let limit = if before.is_silent { REFRESH } else { TIMEOUT };
            let (described, holder) = join(within(limit, self.streams.describe(&id)), self.leases.holder(&id)).await;
            (id, before, described, holder)
        });
        let mut found = BTreeMap::new();
        let mut error = named.as_ref().err().cloned();
        for (id, before, described, holder) in join_all(looks).await {
            if !holder.was_read {
                error.get_or_insert_with(|| broker("the leases cannot be read"));
            }
            if described == Err(StoreError::Newer) {
                error = Some(StoreError::Newer);
            }
            let owner = holder.node.or(before.owner.filter(|_| !holder.was_read));
            let is_silent = described.is_err();
            let description = described.ok().flatten();
            if description.is_some() || named.as_ref().ok().is_none_or(|ids| ids.contains(&id)) {
                found.insert(id, Listing { description: description.or(before.description), owner, is_silent });
            }
        }
        lock(&self.listings).merge(found, error.clone(), began);
        error.map_or(Ok(()), Err)
    }

    /// Why this node cannot serve rooms now, if it cannot.
    pub fn health(&self) -> Result<(), StoreError> {
        connected(&self.nats)?;
        lock(&self.listings).error.clone().map_or(Ok(()), Err)
    }

    /// Every room's name and join code.
    pub fn rooms(&self) -> Vec<(String, String)> {
        let listings = lock(&self.listings);
        listings.rooms.values().filter_map(|it| it.description.clone()).map(|it| (it.name, it.code)).collect()
    }

    /// The rooms that nobody runs, and whose streams answer.
    pub fn orphans(&self) -> Vec<String> {
        let listings = lock(&self.listings);
        let orphans = listings.rooms.values().filter(|it| it.owner.is_none() && !it.is_silent);
        orphans.filter_map(|it| Some(it.description.as_ref()?.name.clone())).collect()
    }

    pub fn has(&self, room: &str) -> bool {
        lock(&self.listings).rooms.contains_key(&id_of(room))
    }

    /// Whether there is such a room. One that was made a moment ago on another node is looked up.
    pub async fn knows(&self, room: &str) -> bool {
        if !self.has(room) && connected(&self.nats).is_ok() && self.leases.holder(&id_of(room)).await.node.is_some() {
            _ = self.refresh().await;
        }
        self.has(room)
    }

    pub fn owner(&self, room: &str) -> Option<String> {
        lock(&self.listings).rooms.get(&id_of(room))?.owner.clone()
    }

    pub fn add(&self, room: Description, owner: &str) {
        let id = id_of(&room.name);
        let listing = Listing { description: Some(room), owner: Some(owner.into()), is_silent: false };
        lock(&self.listings).edit(id, Some(listing), Instant::now());
    }

    pub fn remove(&self, room: &str) {
        lock(&self.listings).edit(id_of(room), None, Instant::now());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(ids: &[&str]) -> BTreeMap<String, Listing> {
        ids.iter().map(|&id| (id.into(), Listing::default())).collect()
    }

    #[test]
    fn a_refresh_that_ends_late_does_not_bring_back_a_removed_room() {
        let early = Instant::now();
        let mut listings = Listings::default();
        listings.merge(seen(&["kept"]), None, early + REFRESH);
        listings.merge(seen(&["kept", "removed"]), None, early);
        assert_eq!(listings.rooms, seen(&["kept"]));
    }

    #[test]
    fn what_this_node_did_during_a_refresh_stands_until_the_next() {
        let began = Instant::now();
        let mut listings = Listings::default();
        listings.edit("made".into(), Some(Listing::default()), began + REFRESH);
        listings.edit("removed".into(), None, began + REFRESH);
        listings.merge(seen(&["other", "removed"]), None, began);
        assert_eq!(listings.rooms, seen(&["made", "other"]));
        listings.merge(seen(&["removed"]), None, began + 2 * REFRESH);
        assert_eq!(listings.rooms, seen(&["removed"]));
    }
}
