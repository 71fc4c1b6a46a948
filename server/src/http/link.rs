//! What a stream needs of its room, whether it comes by socket or by polling, and wherever the room runs.

use std::sync::Arc;

use axum::extract::ws::Message;
use flockd_protocol::api::{Applied, Participant, Role};
use flockd_protocol::message::{ServerMessage, VERSION};
use flockd_protocol::{Command, Problem};

use super::App;
use crate::cluster::{Cluster, Request};
use crate::feed::{Format, Viewer, text};
use crate::room::{Actor, RoomHandle};

#[derive(Clone)]
pub enum Link {
    Here(RoomHandle),
    /// The room of that name, on another node.
    Elsewhere(Arc<Cluster>, String),
}

pub fn say(message: &ServerMessage) -> Message {
    Message::Text(text(message))
}

impl Link {
    pub async fn to(app: &App, room: String) -> Result<Self, Problem> {
        match (app.rooms.get(&room), &app.rooms.cluster) {
            (Err(_), Some(cluster)) if cluster.knows(&room).await => Ok(Self::Elsewhere(cluster.clone(), room)),
            (found, _) => found.map(Self::Here),
        }
    }

    /// A seat for a new viewer, if the server has one, and the first message for it.
    pub fn admit(&self, app: &App, format: Format) -> Result<(Viewer, Message), Problem> {
        if app.stats().viewers.get() >= app.max_viewers as i64 {
            return Err(crate::full(format!(
                "This server has {} viewers, which is all it holds. Try again soon.",
                app.max_viewers
            )));
        }
        let seat = |feed| Viewer::new(feed, format, app.stats().clone());
        let viewer = match self {
            Self::Here(room) => (seat(room.feed.clone()), room.wake()).0,
            Self::Elsewhere(cluster, room) => seat(cluster.relay(room)),
        };
        let (server, page) = (env!("CARGO_PKG_VERSION").into(), app.page.version());
        Ok((viewer, say(&ServerMessage::Hello { protocol: VERSION, server, page })))
    }

    /// Tells the viewer who it is, and gives the `welcome`.
    pub async fn identify(&self, viewer: &mut Viewer, actor: &Actor) -> Result<Message, Problem> {
        let participant: Option<Participant> = match (actor.clone(), self) {
            (Actor::Guest(Some(token)), Self::Here(room)) => {
                Some(room.read(move |room, _| room.identify(&token)).await??)
            }
            (Actor::Guest(Some(token)), Self::Elsewhere(cluster, room)) => {
                Some(cluster.ask(room, Request::Identify(token)).await?)
            }
            _ => None,
        };
        viewer.identify(*actor == Actor::Host, participant.as_ref().map(|participant| participant.id));
        Ok(say(&ServerMessage::Welcome {
            role: if *actor == Actor::Host { Role::Host } else { Role::Guest },
            participant,
        }))
    }

    pub async fn change(self, actor: Actor, command: Command) -> Result<Applied, Problem> {
        match self {
            Self::Here(room) => room.change(actor, command.into()).await,
            Self::Elsewhere(cluster, room) => cluster.ask(&room, Request::Change(actor, command)).await,
        }
    }
}
