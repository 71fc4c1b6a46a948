//! Running a room's queries off its thread, a few at a time.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use flockd_protocol::Problem;
use flockd_room::people::Actor;
use flockd_room::stream::PUBLIC_BOIDS;
use flockd_room::{Download, Query, QueryJob, Read, Response};
use serde::Serialize;

use super::app::{App, acquire};
use super::extract::{InRoom, Who};
use super::openapi::Describe;
use super::reply::{File, Json, Refusal, Result};
use crate::messages as msg;
use crate::rooms::RoomHandle;
use crate::runtime::{MEASURING, measuring, timeout};

/// The room that the path names, and who reads it.
pub struct Reader {
    app: App,
    room: RoomHandle,
    actor: Actor,
}

impl FromRequestParts<App> for Reader {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let (InRoom(room), Who(actor)) =
            (InRoom::from_request_parts(parts, app).await?, Who::from_request_parts(parts, app).await?);
        Ok(Self { app: app.clone(), room, actor })
    }
}

impl Describe for Reader {}

impl Reader {
    /// `T` is the type that the query names.
    pub async fn json<T: TryFrom<Response, Error = Problem> + Serialize + 'static>(
        self,
        query: Query,
    ) -> Result<Json<T>> {
        self.run(query, |response| T::try_from(response).map(Json::from)).await
    }

    pub async fn download(self, query: Query, media_type: &'static str) -> Result<File> {
        let Download { name, bytes } = self.run(query, Download::try_from).await?;
        Ok(File { media_type, name: Some(name), bytes })
    }

    /// `T` is the type that the query names.
    pub async fn value<T: TryFrom<Response, Error = Problem> + Send + 'static>(self, query: Query) -> Result<T> {
        self.run(query, T::try_from).await
    }

    /// `finish` runs on the query's thread, since turning a large state into JSON takes long too.
    async fn run<T: Send + 'static>(
        self,
        query: Query,
        finish: fn(Response) -> std::result::Result<T, Problem>,
    ) -> Result<T> {
        let Self { app, room, actor } = self;
        let is_large = room.feed.audience.population() > PUBLIC_BOIDS || matches!(query, Query::Recording);
        let permits = if actor == Actor::Host {
            &room.host_permits
        } else if is_large {
            &app.permits.large
        } else {
            &app.permits.small
        };
        let has_scores =
            matches!(query, Query::Scores { .. } | Query::ScoresTable | Query::Entries | Query::EntriesTable);
        let measures = has_scores || matches!(query, Query::Metrics { .. } | Query::MetricsTable);
        let too_slow = || Problem::new(503, "busy", msg::too_slow_to_measure(MEASURING.as_secs()));
        let work = async {
            // A room that is catching up must not hold a permit that guests of other rooms share.
            room.ask::<()>(&actor, Read::Permit(query.clone())).await?;
            // The world is copied only once the request has its permit, so waiting requests hold no memory.
            let permit = acquire(permits).await;
            let (job, log) = (room.ask::<QueryJob>(&actor, Read::Query(query)).await?, room.log()?);
            let run = move |cancel: &_| match measures {
                true => finish(measuring(|| job.run(&log, cancel)).ok_or_else(too_slow)??),
                false => finish(job.run(&log, cancel)?),
            };
            app.work(permit, run).await
        };
        if !measures {
            return Ok(work.await?);
        }
        Ok(timeout(MEASURING, work).await.ok_or_else(too_slow)??)
    }
}
