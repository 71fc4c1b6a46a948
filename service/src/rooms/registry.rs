//! The rooms of a server, by name: making, finding, removing and closing them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, RoomStatus, RoomSummary};
use flockd_room::limits::full;
use flockd_room::people::{Actor, names};
use flockd_room::storage::{RetryKey, StorageError};
use flockd_room::{Change, Query, Read, RoomArgs};
use flockd_scenario::input::{Fault, excerpt, suggest};
use flockd_scenario::{limits, name_fault};
use futures_util::future::join_all;
use rand::Rng;

use super::driver::{Driver, Services};
use super::handle::RoomHandle;
use super::peers::{AnyRoom, Peers};
use super::practice::{PracticeRooms, home_of};
use crate::runtime::{blocking, lock};
use crate::store::StoreError;
use crate::{messages as msg, runtime};

/// How long a server that starts waits for its rooms to catch up. Slower ones go on with that while it serves.
const CATCHING_UP: Duration = Duration::from_millis(500);

pub struct Rooms {
    pub services: Arc<Services>,
    most: usize,
    /// The other nodes, in a cluster.
    pub peers: Option<Arc<dyn Peers>>,
    pub practice: PracticeRooms,
    /// Those that this node runs.
    open: Mutex<BTreeMap<String, RoomHandle>>,
    /// Whether the server has stopped. Held while a room comes or goes, so that two requests never work on one name.
    closed: tokio::sync::Mutex<bool>,
}

impl Rooms {
    pub fn new(services: Services, most: usize, peers: Option<Arc<dyn Peers>>) -> Self {
        let practice = PracticeRooms::new(&services);
        Self {
            services: services.into(),
            most,
            peers,
            practice,
            open: Mutex::default(),
            closed: tokio::sync::Mutex::default(),
        }
    }

    /// Opens every stored room, `paused` or else as it was left. One that is damaged stays stopped, and says so.
    pub async fn recover(&self, paused: bool) -> Result<(), StoreError> {
        let store = self.services.store.clone();
        for name in blocking(move || store.rooms()).await? {
            self.open_stored(&name, paused).await;
        }
        let all = self.all();
        _ = runtime::timeout(
            CATCHING_UP,
            join_all(all.iter().map(|room| room.ask::<()>(&Actor::Host, Read::Permit(Query::State)))),
        )
        .await;
        Ok(())
    }

    async fn open_stored(&self, name: &str, paused: bool) {
        let handle = match self.load(name).await {
            Ok(None) => return,
            Ok(Some(mut driver)) => {
                if paused {
                    driver.pause();
                }
                RoomHandle::spawn(driver)
            }
            Err(StorageError::Damaged(why)) => RoomHandle::unopened(name, msg::room_damaged(&why)),
            Err(error) => RoomHandle::unopened(name, msg::room_cannot_be_opened(error.to_string())),
        };
        lock(&self.open).insert(name.into(), handle);
    }

    async fn load(&self, name: &str) -> Result<Option<Driver>, StorageError> {
        let services = self.services.clone();
        let name = name.to_owned();
        blocking(move || match Driver::open(&name, services.clone())? {
            // The server that made it stopped before the first write, and so never said that it was made.
            None => Ok(services.store.remove(&name).map(|()| None)?),
            driver => Ok(driver),
        })
        .await
    }

    fn start(&self, driver: Driver) -> RoomHandle {
        let handle = RoomHandle::spawn(driver);
        lock(&self.open).insert(handle.name.clone(), handle.clone());
        handle
    }

    pub fn all(&self) -> Vec<RoomHandle> {
        lock(&self.open).values().cloned().collect()
    }

    pub fn get(&self, name: &str) -> Result<RoomHandle, Problem> {
        if home_of(name) != name {
            return self.practice.get(name);
        }
        let open = lock(&self.open);
        let unknown = || Problem::not_found(msg::no_such_room(excerpt(name), suggest(name, open.keys())));
        open.get(name).cloned().ok_or_else(unknown)
    }

    /// The room of that name, on any node.
    pub async fn find(&self, name: &str) -> Result<AnyRoom, Problem> {
        match (self.get(name), &self.peers) {
            (Err(_), Some(peers)) if home_of(name) == name && peers.knows(name).await => {
                Ok(AnyRoom::Elsewhere(peers.clone(), name.into()))
            }
            (found, _) => found.map(AnyRoom::Here),
        }
    }

    /// The name and join code of every room, on any node.
    pub async fn directory(&self) -> Vec<(String, String)> {
        match &self.peers {
            Some(peers) => peers.rooms().await,
            None => self.all().into_iter().map(|room| (room.name, room.code)).collect(),
        }
    }

    pub async fn summaries(&self) -> Vec<RoomSummary> {
        let summary = async |(name, code): (String, String)| {
            let asked = async { self.find(&name).await?.ask(&Actor::Host, Read::Summary).await };
            asked.await.unwrap_or_else(|problem| stand_in(name, code, problem))
        };
        // This node's own rooms are listed even when it cannot reach the others.
        let mut all = BTreeMap::from_iter(self.directory().await);
        all.extend(self.all().into_iter().map(|room| (room.name, room.code)));
        join_all(all.into_iter().map(summary)).await
    }

    /// A name like `name` that no room has.
    pub async fn name_after(&self, name: &str) -> String {
        let all = self.directory().await;
        let mut names = (2..).map(|number| format!("{}{number}", stem_of(name)));
        names.find(|name| all.iter().all(|(other, _)| other != name)).unwrap_or_default()
    }

    /// The room that an earlier request with this key has made, under this `name` or one made after it.
    pub async fn made_with(&self, key: Option<&RetryKey>, name: &str) -> Result<Option<RoomSummary>, Problem> {
        let Some(key) = key else { return Ok(None) };
        for (room, _) in self.directory().await {
            if (room == name.trim() || room.starts_with(&stem_of(name)))
                && let Some(summary) = self.find(&room).await?.ask(&Actor::Host, Read::CreatedWith(key.clone())).await?
            {
                return Ok(Some(summary));
            }
        }
        Ok(None)
    }

    /// Refuses a name that a new room could not have. Returns the name and code of every room.
    pub async fn check_name(&self, name: &str) -> Result<Vec<(String, String)>, Problem> {
        let name = name.trim();
        if let Some(message) = name_fault(name, true) {
            return Err(Fault::new("name", message).into());
        }
        let all = self.directory().await;
        if all.iter().any(|(other, _)| other == name) {
            return Err(name_taken(name));
        }
        if all.len() >= self.most {
            return Err(full(msg::too_many_rooms(self.most)));
        }
        Ok(all)
    }

    pub async fn create(&self, name: &str, args: RoomArgs) -> Result<RoomSummary, Problem> {
        let name = name.trim();
        let _changing = self.closed.lock().await;
        let all = self.check_name(name).await?;
        let mut codes = std::iter::repeat_with(|| names::code(&mut runtime::rng()));
        let code = codes.find(|code| all.iter().all(|(_, other)| other != code)).unwrap_or_default();
        let create = {
            let name = name.to_owned();
            let code = code.clone();
            let services = self.services.clone();
            move || Driver::create(&name, code, args, services)
        };
        let driver = blocking(create).await?;
        let claim = match &self.peers {
            Some(peers) => Some(peers.claim(name, &code).await?),
            None => None,
        };
        let summary = driver.room.summary(runtime::now());
        let handle = self.start(driver);
        drop(claim);
        if let Err(problem) = handle.ask::<()>(&Actor::Host, Change::Save).await {
            _ = self.discard(&handle).await;
            return Err(problem);
        }
        Ok(summary)
    }

    pub async fn remove(&self, name: &str) -> Result<Applied, Problem> {
        let changing = self.closed.lock().await;
        let handle = self.get(name)?;
        if home_of(name) != name {
            return Err(Problem::conflict(msg::practice_closes_itself()));
        }
        let RoomSummary { status, tick, .. } = handle.ask(&Actor::Host, Read::Summary).await.unwrap_or_default();
        if let Err(problem) = self.discard(&handle).await {
            // In a cluster, the next node to look takes the room.
            if self.peers.is_none() {
                self.open_stored(name, false).await;
            }
            return Err(problem);
        }
        drop(changing);
        if let Some(peers) = &self.peers {
            peers.until_released(name).await;
        }
        Ok(Applied { run: status.run, tick, ..Applied::default() })
    }

    async fn discard(&self, handle: &RoomHandle) -> Result<(), Problem> {
        lock(&self.open).remove(&handle.name);
        handle.feed.audience.mark_removed();
        handle.close(false).await;
        self.practice.close_those_of(Some(&handle.name)).await;
        let store = self.services.store.clone();
        let name = handle.name.clone();
        blocking(move || Ok(store.remove(&name)?)).await
    }

    /// Starts a room of the cluster whose lease this node has just taken.
    pub async fn reopen(&self, name: &str) -> Result<(), StorageError> {
        let driver = self.load(name).await?;
        let closed = self.closed.lock().await;
        if let Some(driver) = driver.filter(|_| !*closed) {
            self.start(driver);
        }
        Ok(())
    }

    /// Stops a room here, and leaves it for any node to take.
    pub async fn abandon(&self, name: &str) {
        let handle = {
            let _changing = self.closed.lock().await;
            lock(&self.open).remove(name)
        };
        join_all(handle.iter().map(|room| room.close(true))).await;
    }

    /// Saves every room and stops it.
    pub async fn close(&self) {
        *self.closed.lock().await = true;
        join_all(self.all().iter().map(|room| room.close(true))).await;
        self.practice.close_those_of(None).await;
        let store = self.services.store.clone();
        blocking(move || store.close()).await;
    }
}

/// The summary of a room that does not answer.
fn stand_in(name: String, code: String, problem: Problem) -> RoomSummary {
    let status = RoomStatus { name, code, notice: Some(problem.to_string()), ..RoomStatus::default() };
    RoomSummary { status, ..RoomSummary::default() }
}

/// A random seed that is short enough to type.
pub fn random_seed() -> u64 {
    runtime::rng().random_range(1..1_000_000)
}

pub fn name_taken(name: &str) -> Problem {
    Problem::conflict(msg::room_name_taken(name))
}

/// What the names that are made after `name` begin with.
fn stem_of(name: &str) -> String {
    name.chars().take(limits::NAME_LENGTH - 8).chain(['-']).collect()
}
