//! Participants' practice rooms. They are in no list and no store, and each runs on the node of the room that it is from.
//!
//! A name is that room's, a `~` and a secret, so only the participant who asked for it can find it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::runtime::sleep;
use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, RoomSummary};
use flockd_room::limits::full;
use flockd_room::people::{Actor, secret};
use flockd_room::{BoidQuota, Cause, Change, Practice, Read};
use futures_util::future::join_all;

use super::driver::{Driver, Services};
use super::handle::RoomHandle;
use crate::runtime::{blocking, lock};
use crate::store::Unsaved;
use crate::{messages as msg, runtime};

/// No other room's name has this.
const MARK: char = '~';
/// Practice rooms on one server, and the boids in all of them. Those do not count against the other rooms' cap.
const MOST_ROOMS: usize = 300;
const MOST_BOIDS: usize = 500_000;
/// A room that has had no viewer and no new try at two looks this far apart is closed.
const LOOK: Duration = Duration::from_secs(60);

/// A room's name and join code, and the id of one of its participants.
type Owner = (String, String, u32);

pub struct PracticeRooms {
    services: Arc<Services>,
    /// Each with whether it has been used since the last look.
    open: Mutex<HashMap<Owner, (RoomHandle, bool)>>,
    /// Held while one is made, so that a double click makes only one.
    making: tokio::sync::Mutex<()>,
}

/// The room that a practice room is from, or else the room itself.
pub fn home_of(name: &str) -> &str {
    name.split_once(MARK).map_or(name, |(home, _)| home)
}

impl PracticeRooms {
    pub fn new(Services { library, defaults, stats, .. }: &Services) -> Self {
        let (library, defaults, stats) = (library.clone(), defaults.clone(), stats.clone());
        let services =
            Services { store: Arc::new(Unsaved), library, defaults, quota: BoidQuota::new(MOST_BOIDS), stats };
        Self { services: services.into(), open: Mutex::default(), making: ().into() }
    }

    pub fn get(&self, name: &str) -> Result<RoomHandle, Problem> {
        let found = lock(&self.open).values().map(|(room, _)| room).find(|room| room.name == name).cloned();
        found.ok_or_else(|| Problem::not_found(msg::no_such_practice()))
    }

    /// Starts a try in its participant's practice room, which is opened if they have none.
    pub async fn start(&self, home: &RoomHandle, practice: Practice) -> Result<RoomSummary, Problem> {
        let owner = (home.name.clone(), home.code.clone(), practice.participant());
        let making = self.making.lock().await;
        let known = lock(&self.open).get_mut(&owner).map(|(room, is_used)| {
            *is_used = true;
            room.clone()
        });
        let room = match known {
            Some(room) => {
                drop(making);
                room.ask::<Applied>(&Actor::Host, Change::StartRun(practice.start.into(), Cause::Practice)).await?;
                room
            }
            None if lock(&self.open).len() >= MOST_ROOMS => return Err(full(msg::too_many_practices(MOST_ROOMS))),
            None => {
                let (name, services) =
                    (format!("{}{MARK}{}", home.name, secret(&mut runtime::rng())), self.services.clone());
                let driver =
                    blocking(move || Driver::create(&name, String::new(), practice.into_room(), services)).await?;
                let room = RoomHandle::spawn(driver.giving_way());
                lock(&self.open).insert(owner, (room.clone(), true));
                room
            }
        };
        room.ask(&Actor::Host, Read::Summary).await
    }

    /// Closes the rooms that nobody uses, for as long as it is polled.
    pub async fn sweep(&self) {
        loop {
            sleep(LOOK).await;
            let all = Vec::from_iter(lock(&self.open).iter().map(|(owner, (room, _))| (owner.clone(), room.clone())));
            for (owner, room) in all {
                let summary = room.ask::<RoomSummary>(&Actor::Host, Read::Summary).await;
                let is_watched = summary.as_ref().is_ok_and(|summary| summary.status.viewers > 0);
                let was_used =
                    lock(&self.open).get_mut(&owner).is_some_and(|it| std::mem::replace(&mut it.1, is_watched));
                if summary.is_err() || !is_watched && !was_used {
                    self.close(|other| *other == owner).await;
                }
            }
        }
    }

    /// Closes those that are from the room `home`, or with none all.
    pub async fn close_those_of(&self, home: Option<&str>) {
        self.close(|(name, ..)| home.is_none_or(|home| home == name)).await;
    }

    async fn close(&self, is_chosen: impl Fn(&Owner) -> bool) {
        let chosen =
            Vec::from_iter(lock(&self.open).extract_if(|owner, _| is_chosen(owner)).map(|(_, (room, _))| room));
        chosen.iter().for_each(|room| room.feed.audience.mark_removed());
        join_all(chosen.iter().map(|room| room.close(false))).await;
    }
}
