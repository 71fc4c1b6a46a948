//! What the host builds in a room: steps of building, undo and redo, and saving to the library as it goes.

mod saving;
pub mod undo;

use flockd_protocol::api::EditApplied;
use flockd_protocol::{Command, Problem};
use flockd_scenario::message::Message;
use flockd_scenario::{Edit, Edited, Scenario};

use crate::commands::Intent;
use crate::history::events::name_of;
use crate::people::guests::Author;
use crate::{Room, Time, messages as msg};

impl Room {
    /// The log gets the scenario that the step comes to, so a replay does not depend on how that was worked out.
    pub(crate) fn edit(&mut self, edit: &Edit, now: Time) -> Result<EditApplied, Problem> {
        let before = self.state.world.scenario();
        let Edited { scenario, removed } = before.after(edit)?;
        let intent = Intent { action: Some(describe(edit, before)), ..Intent::default() };
        let applied = self.apply_with(Author::Host, &[Command::replace(&scenario).into()], &intent, now)?;
        Ok(EditApplied { applied, removed })
    }
}

fn describe(edit: &Edit, before: &Scenario) -> Message {
    match edit {
        Edit::AddSpecies { name } => msg::added_species(name.trim()),
        Edit::RenameSpecies { species, name } => msg::renamed_species(species, name.trim()),
        Edit::Relate { species, .. } => msg::changed_value(species),
        Edit::Remove { path } => msg::removed_part(name_of(path, before)),
    }
}
