//! What a stream needs of its room, whether it comes by socket or by polling.

use axum::extract::ws::Message;
use flockd_protocol::api::{Applied, Role};
use flockd_protocol::message::{ServerMessage, VERSION};
use flockd_protocol::{Command, Problem};

use super::App;
use crate::feed::{Format, Viewer, text};
use crate::room::{Actor, RoomHandle};

#[derive(Clone)]
pub struct Link(pub RoomHandle);

pub fn say(message: &ServerMessage) -> Message {
    Message::Text(text(message))
}

impl Link {
    /// A seat for a new viewer, if the server has one, and the first message for it.
    pub fn admit(&self, app: &App, format: Format) -> Result<(Viewer, Message), Problem> {
        if app.stats().viewers.get() >= app.max_viewers as i64 {
            return Err(crate::full(format!(
                "This server has {} viewers, which is all it holds. Try again soon.",
                app.max_viewers
            )));
        }
        let viewer = Viewer::new(self.0.feed.clone(), format, app.stats().clone());
        self.0.wake();
        let (server, page) = (env!("CARGO_PKG_VERSION").into(), app.page.version());
        Ok((viewer, say(&ServerMessage::Hello { protocol: VERSION, server, page })))
    }

    /// Tells the viewer who it is, and gives the `welcome`.
    pub async fn identify(&self, viewer: &mut Viewer, actor: &Actor) -> Result<Message, Problem> {
        let participant = match actor.clone() {
            Actor::Guest(Some(token)) => Some(self.0.read(move |room, _| room.identify(&token)).await??),
            _ => None,
        };
        viewer.identify(*actor == Actor::Host, participant.as_ref().map(|participant| participant.id));
        Ok(say(&ServerMessage::Welcome {
            role: if *actor == Actor::Host { Role::Host } else { Role::Guest },
            participant,
        }))
    }

    pub async fn change(self, actor: Actor, command: Command) -> Result<Applied, Problem> {
        self.0.change(actor, command.into()).await
    }
}
