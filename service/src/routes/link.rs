//! What a stream needs of its room, whether it comes by socket or by polling, and wherever the room runs.

use std::time::Duration;

use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Batch, Participant, Role};
use flockd_protocol::message::{ServerMessage, VERSION};
use flockd_room::limits::full;
use flockd_room::people::Actor;
use flockd_room::{Change, Read};

use super::app::App;
use crate::feed::{Format, Message, Viewer};
use crate::messages as msg;
use crate::rooms::AnyRoom;

/// How long a stream may be silent.
pub const HEARTBEAT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Link(pub AnyRoom);

impl Link {
    /// A seat for a new viewer, if the server has one, and the first message for it.
    pub fn admit(&self, app: &App, format: Format) -> Result<(Viewer, Message), Problem> {
        if app.stats().viewers.get() >= app.max_viewers as i64 {
            return Err(full(msg::too_many_viewers(app.max_viewers)));
        }
        let viewer = self.0.watch(|feed| Viewer::new(feed, format, app.stats().clone()));
        let server = env!("CARGO_PKG_VERSION").into();
        let page = app.page.clone();
        Ok((viewer, ServerMessage::Hello { protocol: VERSION, server, page }.into()))
    }

    /// Tells the viewer who it is, and gives the `welcome`.
    pub async fn identify(&self, viewer: &mut Viewer, actor: &Actor) -> Result<Message, Problem> {
        let has_token = matches!(actor, Actor::Guest(Some(_)));
        let participant: Option<Participant> = if has_token { self.0.ask(actor, Read::Identify).await? } else { None };
        viewer.identify(*actor == Actor::Host, participant.as_ref().map(|participant| participant.id));
        let role = if *actor == Actor::Host { Role::Host } else { Role::Guest };
        Ok(ServerMessage::Welcome { role, participant }.into())
    }

    pub async fn change(self, actor: Actor, batch: Batch) -> Result<Applied, Problem> {
        self.0.ask(&actor, Change::Commands(batch)).await
    }
}
