//! Saving the host's changes to the library.
//!
//! A world in the library is overwritten only by a change of that very world. If it has moved on in another room, or
//! this room has gone back in time, the change is saved as a new world, so nothing that was built is lost.

use std::sync::Arc;

use flockd_scenario::Scenario;
use flockd_scenario::message::Message;

use crate::library::title_stem;
use crate::storage::stored::RunLabel;
use crate::{Room, messages as msg};

impl Room {
    /// The name under which the library has this room's scenario, and its title.
    pub(crate) fn saved_as_and_title(&self) -> (Option<String>, Option<String>) {
        let name = self.history.label(self.history.run()).saved_as;
        match name.and_then(|name| Some((self.state.library.get(&name)?.scenario.title_or(&name), name))) {
            Some((title, name)) => (Some(name), Some(title)),
            None => (None, self.state.world.scenario().title.clone()),
        }
    }

    /// The library's world of this name, if `scenario` is that world with no other change than tuning.
    fn saved_version(&self, name: &str, scenario: &Scenario) -> Option<Arc<Scenario>> {
        let saved = self.state.library.get(name).filter(|_| !self.state.settings.is_trial)?.scenario;
        saved.has_same_build(scenario).then_some(saved)
    }

    /// Labels a run that has just begun. It goes on with the saved world of the run that it `continues`, or else with
    /// the one that it was loaded from.
    pub(crate) fn label_run(&mut self, continues: Option<u32>) {
        let names = continues.and_then(|run| self.history.label(run).saved_as).into_iter();
        let mut names = names.chain([self.state.origin.name.clone()]);
        let saved_as = names.find(|name| self.saved_version(name, self.state.world.scenario()).is_some());
        self.set_label(saved_as, Some((self.state.library.calendar)()));
    }

    fn set_label(&mut self, saved_as: Option<String>, began: Option<u64>) {
        let saved = saved_as.as_ref().and_then(|name| Some(self.state.library.get(name)?.scenario.title_or(name)));
        let title = saved.or_else(|| self.state.world.scenario().title.clone());
        self.history.set_label(RunLabel { saved_as, title, began }, &mut self.journal);
    }

    /// Saves what the host has just done to the scenario, which was `before`. Returns why it is not saved, if it
    /// should be. Guests' tuning is left out of a world that is there already.
    pub(crate) fn save_edit(&mut self, before: &Arc<Scenario>, is_undo: bool) -> Option<Message> {
        let (after, origin) = (self.state.world.scenario().clone(), &self.state.origin);
        if Arc::ptr_eq(before, &after) || self.state.settings.is_trial {
            return None;
        }
        let library = self.state.library.clone();
        let RunLabel { saved_as, began, .. } = self.history.label(self.history.run());
        let saved = saved_as.and_then(|name| Some((self.saved_version(&name, before)?, name)));
        let outcome = match saved {
            // All that made it a world of its own has been taken back.
            Some((saved, name))
                if is_undo
                    && name != origin.name
                    && saved.title.as_deref().map(title_stem) == origin.scenario.title.as_deref().map(title_stem)
                    && after.only_slides(&origin.scenario) =>
            {
                library.remove(&name);
                Ok(None)
            }
            Some((saved, name)) => {
                let mut new = after.with_tuning(before, &saved).at_start();
                if before.title == after.title {
                    new.title.clone_from(&saved.title);
                }
                if before.description == after.description {
                    new.description.clone_from(&saved.description);
                }
                library.put(&name, new.into()).map(|_| Some(name))
            }
            None if after.only_slides(before) || is_undo && after.only_slides(&origin.scenario) => return None,
            None => {
                let file_stem = origin.name.split('.').next().unwrap_or_default();
                library.add(after.title.as_deref().unwrap_or(file_stem), after.at_start()).map(Some)
            }
        };
        let failure = match outcome {
            Ok(saved_as) => {
                self.set_label(saved_as, began);
                library.failure()
            }
            Err(problem) => {
                self.set_label(None, began);
                Some(problem.detail)
            }
        };
        failure.map(msg::not_in_library)
    }
}
