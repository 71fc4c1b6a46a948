//! The rooms of a server, by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use flockd_protocol::api::{Applied, RoomSummary};
use flockd_protocol::input::{Fault, excerpt, suggest};
use flockd_protocol::{Problem, limits};
use futures_util::future::join_all;

use crate::cluster::Cluster;
use crate::room::{Beginning, Room, RoomHandle, Site, names};
use crate::store::StoreError;
use crate::{blocking, full, lock};

pub struct Rooms {
    site: Arc<Site>,
    most: usize,
    pub cluster: Option<Arc<Cluster>>,
    /// Those that this node runs.
    open: Mutex<BTreeMap<String, RoomHandle>>,
    /// Whether the server has stopped. Held while a room comes or goes, so that two requests never work on one name.
    closed: tokio::sync::Mutex<bool>,
}

impl Rooms {
    pub fn new(site: Site, most: usize, cluster: Option<Arc<Cluster>>) -> Self {
        Self { site: site.into(), most, cluster, open: Mutex::default(), closed: tokio::sync::Mutex::default() }
    }

    pub fn site(&self) -> &Arc<Site> {
        &self.site
    }

    /// Opens every stored room. None starts unless all can, so that nothing is written to damaged data.
    pub fn recover(&self) -> Result<(), StoreError> {
        let recover = |name: &String| Room::recover(name, self.site.clone(), self.site.store.open(name)?);
        let rooms: Vec<_> = self.site.store.rooms()?.iter().map(recover).collect::<Result<_, _>>()?;
        rooms.into_iter().for_each(|room| _ = self.start(room));
        Ok(())
    }

    fn start(&self, room: Room) -> RoomHandle {
        let handle = RoomHandle::spawn(room);
        lock(&self.open).insert(handle.name.clone(), handle.clone());
        handle
    }

    pub fn all(&self) -> Vec<RoomHandle> {
        lock(&self.open).values().cloned().collect()
    }

    pub fn get(&self, name: &str) -> Result<RoomHandle, Problem> {
        let open = lock(&self.open);
        let unknown =
            || Problem::not_found(format!("There is no room `{}`. {}", excerpt(name), suggest(name, open.keys())));
        open.get(name).cloned().ok_or_else(unknown)
    }

    /// The name and join code of every room, on any node.
    pub async fn directory(&self) -> Vec<(String, String)> {
        match &self.cluster {
            Some(cluster) => cluster.rooms().await,
            None => self.all().into_iter().map(|room| (room.name, room.code)).collect(),
        }
    }

    pub async fn summaries(&self) -> Vec<RoomSummary> {
        let summary = async |room: RoomHandle| {
            room.read(|room, now| room.summary(now))
                .await
                .unwrap_or_else(|problem| stand_in(room.name, room.code, problem))
        };
        let mut summaries = join_all(self.all().into_iter().map(summary)).await;
        if let Some(cluster) = &self.cluster {
            summaries.extend(cluster.summaries(&summaries).await);
            summaries.sort_by(|a, b| a.status.name.cmp(&b.status.name));
        }
        summaries
    }

    /// A name like `name` that no room has.
    pub async fn name_after(&self, name: &str) -> String {
        let (all, stem) = (self.directory().await, name.chars().take(limits::NAME_LENGTH - 8).collect::<String>());
        (2..)
            .map(|number| format!("{stem}-{number}"))
            .find(|name| all.iter().all(|(other, _)| other != name))
            .unwrap_or_default()
    }

    /// Makes a room from what `begin` gives, on a thread that may block.
    pub async fn create(
        self: &Arc<Self>,
        name: String,
        paused: bool,
        begin: impl FnOnce() -> Result<Beginning, Problem> + Send + 'static,
    ) -> Result<RoomSummary, Problem> {
        check_name(&name)?;
        let _changing = self.closed.lock().await;
        let all = self.directory().await;
        if all.iter().any(|(other, _)| *other == name) {
            return Err(name_taken(&name));
        }
        if all.len() >= self.most {
            return Err(full(format!("This server holds {} rooms at most. Remove one first.", self.most)));
        }
        let code = std::iter::repeat_with(names::code)
            .find(|code| all.iter().all(|(_, other)| other != code))
            .unwrap_or_default();
        let (site, own_name, own_code) = (self.site.clone(), name.clone(), code.clone());
        let room = blocking(move || Room::create(&own_name, own_code, paused, site, begin()?)).await?;
        let lease = match &self.cluster {
            Some(cluster) => Some((cluster, cluster.claim(&name, &code).await?)),
            None => None,
        };
        let summary = room.summary(std::time::Instant::now());
        let handle = self.start(room);
        if let Some((cluster, lease)) = lease {
            cluster.keep(self.clone(), lease);
        }
        if let Err(problem) = handle.saved().await {
            _ = self.discard(&handle).await;
            return Err(problem);
        }
        Ok(summary)
    }

    pub async fn remove(&self, name: &str) -> Result<Applied, Problem> {
        let changing = self.closed.lock().await;
        let handle = self.get(name)?;
        let last = handle.read(|room, _| room.applied()).await.unwrap_or_default();
        self.discard(&handle).await?;
        drop(changing);
        if let Some(cluster) = &self.cluster {
            cluster.until_released(name).await;
        }
        Ok(last)
    }

    async fn discard(&self, handle: &RoomHandle) -> Result<(), Problem> {
        lock(&self.open).remove(&handle.name);
        handle.feed.audience.mark_removed();
        handle.close().await;
        let (store, name) = (self.site.store.clone(), handle.name.clone());
        blocking(move || Ok(store.remove(&name)?)).await
    }

    /// Starts a room of the cluster whose lease this node has just taken.
    pub async fn reopen(&self, name: &str) -> Result<(), StoreError> {
        let (site, name) = (self.site.clone(), name.to_owned());
        let room = blocking(move || match site.store.open(&name)? {
            // Its maker died before the first write, and so never said that it was made.
            stored if stored.next == 0 => site.store.remove(&name).map(|()| None),
            stored => Room::recover(&name, site, stored).map(Some),
        });
        let (room, closed) = (room.await?, self.closed.lock().await);
        room.filter(|_| !*closed).into_iter().for_each(|room| _ = self.start(room));
        Ok(())
    }

    /// Stops a room here, and leaves it for any node to take.
    pub async fn abandon(&self, name: &str) {
        let handle = {
            let _changing = self.closed.lock().await;
            lock(&self.open).remove(name)
        };
        join_all(handle.iter().map(RoomHandle::close)).await;
    }

    /// Saves every room and stops it.
    pub async fn close(&self) {
        *self.closed.lock().await = true;
        join_all(self.all().iter().map(RoomHandle::close)).await;
        let store = self.site.store.clone();
        blocking(move || store.close()).await;
    }
}

/// The summary of a room that does not answer.
pub fn stand_in(name: String, code: String, problem: Problem) -> RoomSummary {
    let mut summary = RoomSummary::default();
    (summary.status.name, summary.status.code, summary.status.notice) = (name, code, Some(problem.detail));
    summary
}

pub fn name_taken(name: &str) -> Problem {
    Problem::conflict(format!("name: there is a room `{name}` already. Choose another name."))
}

fn check_name(name: &str) -> Result<(), Problem> {
    flockd_protocol::scenario::name_fault(name, false).map_or(Ok(()), |message| Err(Fault::new("name", message).into()))
}
