//! The rooms of a server, by name.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use flockd_protocol::api::{Applied, RoomSummary};
use flockd_protocol::input::{Fault, excerpt, suggest};
use flockd_protocol::{Problem, limits};

use crate::room::{Beginning, Room, RoomHandle, Site, names};
use crate::store::StoreError;
use crate::{blocking, full, lock};

pub struct Rooms {
    site: Arc<Site>,
    most: usize,
    open: Mutex<BTreeMap<String, RoomHandle>>,
    /// Held while a room is made or removed, so that two requests never work on one name.
    changing: tokio::sync::Mutex<()>,
}

impl Rooms {
    pub fn new(site: Site, most: usize) -> Self {
        Self { site: site.into(), most, open: Mutex::default(), changing: tokio::sync::Mutex::default() }
    }

    pub fn site(&self) -> &Arc<Site> {
        &self.site
    }

    /// Opens every stored room. None starts unless all can, so that nothing is written to damaged data.
    pub fn recover(&self) -> Result<(), StoreError> {
        let recover = |name: &String| Room::recover(name, self.site.clone());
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

    pub async fn summaries(&self) -> Vec<RoomSummary> {
        let summary = async |room: RoomHandle| match room.read(|room, now| room.summary(now)).await {
            Ok(summary) => summary,
            Err(problem) => {
                let mut summary = RoomSummary::default();
                (summary.status.name, summary.status.code) = (room.name, room.code);
                summary.status.notice = Some(problem.detail);
                summary
            }
        };
        futures_util::future::join_all(self.all().into_iter().map(summary)).await
    }

    /// A name like `name` that no room has.
    pub fn name_after(&self, name: &str) -> String {
        let (open, stem) = (lock(&self.open), name.chars().take(limits::NAME_LENGTH - 8).collect::<String>());
        (2..).map(|number| format!("{stem}-{number}")).find(|name| !open.contains_key(name)).unwrap_or_default()
    }

    /// Makes a room from what `begin` gives, on a thread that may block.
    pub async fn create(
        &self,
        name: String,
        paused: bool,
        begin: impl FnOnce() -> Result<Beginning, Problem> + Send + 'static,
    ) -> Result<RoomSummary, Problem> {
        check_name(&name)?;
        let _changing = self.changing.lock().await;
        let all = self.all();
        if all.iter().any(|room| room.name == name) {
            return Err(Problem::conflict(format!("name: there is a room `{name}` already. Choose another name.")));
        }
        if all.len() >= self.most {
            return Err(full(format!("This server holds {} rooms at most. Remove one first.", self.most)));
        }
        let code = std::iter::repeat_with(names::code).find(|code| all.iter().all(|room| room.code != *code));
        let site = self.site.clone();
        let room = blocking(move || Room::create(&name, code.unwrap_or_default(), paused, site, begin()?)).await?;
        let summary = room.summary(std::time::Instant::now());
        let handle = self.start(room);
        if let Err(problem) = handle.saved().await {
            _ = self.discard(&handle).await;
            return Err(problem);
        }
        Ok(summary)
    }

    pub async fn remove(&self, name: &str) -> Result<Applied, Problem> {
        let _changing = self.changing.lock().await;
        let handle = self.get(name)?;
        let last = handle.read(|room, _| room.applied()).await.unwrap_or_default();
        self.discard(&handle).await.map(|()| last)
    }

    async fn discard(&self, handle: &RoomHandle) -> Result<(), Problem> {
        lock(&self.open).remove(&handle.name);
        handle.feed.audience.mark_removed();
        handle.close().await;
        let (store, name) = (self.site.store.clone(), handle.name.clone());
        blocking(move || Ok(store.remove(&name)?)).await
    }

    /// Saves every room and stops it.
    pub async fn close(&self) {
        let _changing = self.changing.lock().await;
        futures_util::future::join_all(self.all().iter().map(RoomHandle::close)).await;
    }
}

fn check_name(name: &str) -> Result<(), Problem> {
    flockd_protocol::scenario::name_fault(name, false).map_or(Ok(()), |message| Err(Fault::new("name", message).into()))
}
