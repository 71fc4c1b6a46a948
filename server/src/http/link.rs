//! What a stream needs of its room, whether it comes by socket or by polling, and wherever the room runs.

use axum::extract::ws::Message;
use flockd_protocol::api::{Applied, Participant, Role};
use flockd_protocol::message::{ServerMessage, VERSION};
use flockd_protocol::{Command, Problem};

use super::app::App;
use crate::access::Actor;
use crate::feed::{Format, Viewer, text};
use crate::limits::full;
use crate::rooms::{AnyRoom, Question};

#[derive(Clone)]
pub struct Link(pub AnyRoom);

pub fn say(message: &ServerMessage) -> Message {
    Message::Text(text(message))
}

impl Link {
    /// A seat for a new viewer, if the server has one, and the first message for it.
    pub fn admit(&self, app: &App, format: Format) -> Result<(Viewer, Message), Problem> {
        if app.stats().viewers.get() >= app.max_viewers as i64 {
            return Err(full(format!(
                "This server has {} viewers, which is all it holds. Try again soon.",
                app.max_viewers
            )));
        }
        let viewer = self.0.watch(|feed| Viewer::new(feed, format, app.stats().clone()));
        let server = env!("CARGO_PKG_VERSION").into();
        let page = app.assets.version();
        Ok((viewer, say(&ServerMessage::Hello { protocol: VERSION, server, page })))
    }

    /// Tells the viewer who it is, and gives the `welcome`.
    pub async fn identify(&self, viewer: &mut Viewer, actor: &Actor) -> Result<Message, Problem> {
        let participant: Option<Participant> = match actor {
            Actor::Guest(Some(token)) => Some(self.0.ask(Question::Identify(token.clone())).await?),
            Actor::Guest(None) | Actor::Host => None,
        };
        viewer.identify(*actor == Actor::Host, participant.as_ref().map(|participant| participant.id));
        Ok(say(&ServerMessage::Welcome {
            role: if *actor == Actor::Host { Role::Host } else { Role::Guest },
            participant,
        }))
    }

    pub async fn change(self, actor: Actor, command: Command) -> Result<Applied, Problem> {
        self.0.ask(Question::Change(actor, command)).await
    }
}
