//! What a stream needs of its room, whether it comes by socket or by polling, and wherever the room runs.

use axum::extract::ws::Message;
use flockd_protocol::Problem;
use flockd_protocol::api::{Applied, Batch, Participant, Role};
use flockd_protocol::message::{ServerMessage, VERSION};
use flockd_room::limits::full;
use flockd_room::people::Actor;
use flockd_room::{Change, Read};

use super::app::App;
use crate::feed::{Format, Viewer, text};
use crate::messages as msg;
use crate::rooms::AnyRoom;

#[derive(Clone)]
pub struct Link(pub AnyRoom);

pub fn to_socket_message(message: &ServerMessage) -> Message {
    Message::Text(text(message))
}

impl Link {
    /// A seat for a new viewer, if the server has one, and the first message for it.
    pub fn admit(&self, app: &App, format: Format) -> Result<(Viewer, Message), Problem> {
        if app.stats().viewers.get() >= app.max_viewers as i64 {
            return Err(full(msg::too_many_viewers(app.max_viewers)));
        }
        let viewer = self.0.watch(|feed| Viewer::new(feed, format, app.stats().clone()));
        let server = env!("CARGO_PKG_VERSION").into();
        let page = app.assets.version();
        Ok((viewer, to_socket_message(&ServerMessage::Hello { protocol: VERSION, server, page })))
    }

    /// Tells the viewer who it is, and gives the `welcome`.
    pub async fn identify(&self, viewer: &mut Viewer, actor: &Actor) -> Result<Message, Problem> {
        let has_token = matches!(actor, Actor::Guest(Some(_)));
        let participant: Option<Participant> = if has_token { self.0.ask(actor, Read::Identify).await? } else { None };
        viewer.identify(*actor == Actor::Host, participant.as_ref().map(|participant| participant.id));
        Ok(to_socket_message(&ServerMessage::Welcome {
            role: if *actor == Actor::Host { Role::Host } else { Role::Guest },
            participant,
        }))
    }

    pub async fn change(self, actor: Actor, batch: Batch) -> Result<Applied, Problem> {
        self.0.ask(&actor, Change::Commands(batch)).await
    }
}
