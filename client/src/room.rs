use flockd_protocol::RoomCommand;
use flockd_protocol::api::{
    Applied, Batch, Bookmark, Destination, Joined, MetricsReport, NewBookmark, NewFork, NewRoom, Participant,
    RoomSummary, RosterEntry, Run, Scheduled, Timeline,
};
use flockd_protocol::explanation::Explanation;
use flockd_protocol::state::{FieldCells, State};
use flockd_scenario::Scenario;
use reqwest::{Method, RequestBuilder};

use crate::client::{bytes, json};
use crate::{Address, Client, Error};

/// One room of a server, over REST. Every change is a [`Command`] given to [`Room::send`].
///
/// ```no_run
/// use flockd_client::{Command, Room};
///
/// # async fn example() -> Result<(), flockd_client::Error> {
/// let room = Room::at("http://127.0.0.1:8080/").await?;
/// let hawk = room.send(Command::spawn("predator", 100.0, 200.0)).await?.ids[0];
/// println!("It follows the rule {:?}.", room.explain(hawk).await?.rule);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Room {
    pub(crate) client: Client,
    pub(crate) name: String,
}

impl Client {
    /// A room by name. Nothing is sent until it is used.
    pub fn room(&self, name: &str) -> Room {
        Room { client: self.clone(), name: name.into() }
    }

    /// Creates a room.
    pub async fn create_room(&self, new: &NewRoom) -> Result<Room, Error> {
        json::<RoomSummary>(self.request(Method::POST, &["rooms"]).json(new))
            .await
            .map(|made| self.room(&made.status.name))
    }
}

impl Room {
    /// The room that an [address](Address) names, or else the server's `main`.
    pub async fn at(address: &str) -> Result<Self, Error> {
        let (Address { server, room, code, .. }, client) = (address.parse()?, Client::new(address)?);
        if let (None, Some(code), Ok(above)) = (&room, code, server.join("..")) {
            let mut above = Client::new(above.as_str())?;
            above.secret.clone_from(&client.secret);
            if let Some(found) = above.rooms().await.unwrap_or_default().iter().find(|room| room.status.code == code) {
                return Ok(above.room(&found.status.name));
            }
        }
        Ok(client.room(room.as_deref().unwrap_or("main")))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its server.
    pub fn client(&self) -> &Client {
        &self.client
    }

    pub(crate) fn request(&self, method: Method, steps: &[&str]) -> RequestBuilder {
        self.client.request(method, &[&["rooms", &self.name], steps].concat())
    }

    pub(crate) fn get(&self, step: &str) -> RequestBuilder {
        self.request(Method::GET, &[step])
    }

    pub(crate) fn post(&self, step: &str, body: &impl serde::Serialize) -> RequestBuilder {
        self.request(Method::POST, &[step]).json(body)
    }

    /// Joins as a participant. Returns the room as that participant has it, with a budget of their own.
    pub async fn join(&self) -> Result<(Self, Participant), Error> {
        let Joined { token, participant } = json(self.request(Method::POST, &["join"])).await?;
        Ok((self.client.clone().with_key(token).room(&self.name), participant))
    }

    /// Applies a command, or a [`Batch`] as one change, now or at its tick.
    pub async fn send(&self, commands: impl Into<Batch>) -> Result<Applied, Error> {
        json(self.post("commands", &commands.into())).await
    }

    /// Like [`Room::send`], but safe to call again after an error: the same `key` changes nothing twice.
    pub async fn send_once(&self, key: &str, commands: impl Into<Batch>) -> Result<Applied, Error> {
        json(self.post("commands", &commands.into()).header("Idempotency-Key", key)).await
    }

    /// Runs this many ticks, and answers when they are done.
    pub async fn step(&self, ticks: u32) -> Result<Applied, Error> {
        self.send(RoomCommand::Step { ticks: Some(ticks) }).await
    }

    /// Starts a new run from the text of a TOML or JSON scenario.
    pub async fn load(&self, text: impl Into<Vec<u8>>, seed: Option<u64>) -> Result<Applied, Error> {
        json(self.request(Method::PUT, &["scenario"]).query(&[("seed", seed)]).body(text.into())).await
    }

    /// The batches that wait for their tick.
    pub async fn scheduled(&self) -> Result<Vec<Scheduled>, Error> {
        json(self.get("commands")).await
    }

    /// Cancels a batch that waits.
    pub async fn cancel(&self, id: u32) -> Result<Applied, Error> {
        json(self.request(Method::DELETE, &["commands", &id.to_string()])).await
    }

    /// The room at a glance.
    pub async fn summary(&self) -> Result<RoomSummary, Error> {
        json(self.request(Method::GET, &[])).await
    }

    /// Removes the room and its history.
    pub async fn remove(self) -> Result<Applied, Error> {
        json(self.request(Method::DELETE, &[])).await
    }

    /// The exact state.
    pub async fn state(&self) -> Result<State, Error> {
        json(self.get("state")).await
    }

    /// The scenario as it now is.
    pub async fn scenario(&self) -> Result<Scenario, Error> {
        Scenario::from_stored(json::<serde_json::Value>(self.get("scenario")).await?).map_err(Error::garbled)
    }

    /// The scenario with the food and obstacles as they now stand.
    pub async fn live_scenario(&self) -> Result<Scenario, Error> {
        let request = self.get("scenario").query(&[("live", true)]);
        Scenario::from_stored(json::<serde_json::Value>(request).await?).map_err(Error::garbled)
    }

    /// The values of a field.
    pub async fn field(&self, name: &str) -> Result<FieldCells, Error> {
        json(self.request(Method::GET, &["fields", name])).await
    }

    /// Starts a field from the bytes of a PNG or a JPEG, which is to be called `name`.
    pub async fn set_picture(&self, field: &str, name: &str, file: impl Into<Vec<u8>>) -> Result<Applied, Error> {
        json(self.request(Method::PUT, &["fields", field, "picture"]).query(&[("name", name)]).body(file.into())).await
    }

    /// A boid, and why it steers as it does.
    pub async fn explain(&self, id: u32) -> Result<Explanation, Error> {
        json(self.request(Method::GET, &["boids", &id.to_string()])).await
    }

    /// The metrics now, with their history after the tick `since`.
    pub async fn metrics(&self, since: Option<u64>) -> Result<MetricsReport, Error> {
        json(self.get("metrics").query(&[("since", since)])).await
    }

    /// That history as CSV.
    pub async fn metrics_csv(&self) -> Result<String, Error> {
        let table = String::from_utf8(bytes(self.get("metrics.csv")).await?).map_err(Error::garbled)?;
        Ok(table.trim_start_matches('\u{feff}').into())
    }

    /// Everyone who has joined.
    pub async fn roster(&self) -> Result<Vec<RosterEntry>, Error> {
        json(self.get("participants")).await
    }

    /// Forgets everyone who is neither connected nor removed.
    pub async fn clear_roster(&self) -> Result<Applied, Error> {
        json(self.request(Method::DELETE, &["participants"])).await
    }

    /// A QR code of the room's short address, as SVG. `address` picks among the server's, from 0.
    pub async fn qr_code(&self, address: u32) -> Result<String, Error> {
        String::from_utf8(bytes(self.get("qr.svg").query(&[("address", address)])).await?).map_err(Error::garbled)
    }

    /// The runs that can be reached.
    pub async fn runs(&self) -> Result<Vec<Run>, Error> {
        json(self.get("runs")).await
    }

    /// A run's span, events and bookmarks: the present run's, unless one is given.
    pub async fn timeline(&self, run: Option<u32>) -> Result<Timeline, Error> {
        json(self.get("timeline").query(&[("run", run)])).await
    }

    /// Goes on from an earlier moment, in a new run.
    pub async fn rewind(&self, destination: &Destination) -> Result<Applied, Error> {
        json(self.post("rewind", destination)).await
    }

    /// Starts a new run from the bytes of a `.flock` file, with all of it as the past.
    pub async fn open_recording(&self, file: impl Into<Vec<u8>>) -> Result<Applied, Error> {
        json(self.request(Method::PUT, &["recording"]).body(file.into())).await
    }

    /// Makes a new room from a moment of this one.
    pub async fn fork(&self, fork: &NewFork) -> Result<Self, Error> {
        json::<RoomSummary>(self.post("fork", fork)).await.map(|made| self.client.room(&made.status.name))
    }

    /// Names a moment, and keeps it.
    pub async fn add_bookmark(&self, bookmark: &NewBookmark) -> Result<Bookmark, Error> {
        json(self.post("bookmarks", bookmark)).await
    }

    /// Forgets a bookmark.
    pub async fn remove_bookmark(&self, id: u32) -> Result<Applied, Error> {
        json(self.request(Method::DELETE, &["bookmarks", &id.to_string()])).await
    }

    /// The present run, as the bytes of a `.flock` file.
    pub async fn recording(&self) -> Result<Vec<u8>, Error> {
        bytes(self.get("recording")).await
    }

    /// The present moment alone, as a recording with no past.
    pub async fn checkpoint(&self) -> Result<Vec<u8>, Error> {
        bytes(self.get("checkpoint")).await
    }
}
