//! What each request means: who may send it, what it waits for, and what carries it out.

use std::sync::Arc;

use flockd_protocol::api::{Applied, Cost, Joined, Players};
use flockd_protocol::{AnyCommand, Problem, RoomCommand};
use flockd_scenario::Scenario;
use flockd_scenario::input::Fault;
use flockd_sim::recording::Origin;
use serde::Deserialize;

use crate::commands::terms::{Scope, terms};
use crate::history::events::event_of;
use crate::jobs::Precondition;
use crate::people::guests::Author;
use crate::people::{Actor, host_only};
use crate::storage::journal::ReplyTo;
use crate::{Call, Cause, Change, Read, Request, Response, Room, RunStart, StepResult, Time, messages as msg};

impl Call {
    /// Whether it is the host's alone, and what must hold before it is carried out.
    fn requirements(&self) -> (bool, Precondition) {
        use Precondition::{Nothing, World};
        match &self.request {
            Request::Read(read) => match read {
                Read::Summary | Read::Identify | Read::Scheduled | Read::Runs | Read::Timeline { .. } => {
                    (false, Nothing)
                }
                Read::Players | Read::Scenario { .. } | Read::FindSpecies(_) | Read::Cost { .. } => (false, World),
                Read::Permit(_) | Read::Query(_) => (false, World),
                Read::Roster | Read::CreatedWith(_) | Read::CommandLine | Read::Fork(_) => (true, Nothing),
            },
            Request::Change(change) => match change {
                Change::Join => (false, Nothing),
                Change::Commands(batch) if batch.at_tick.is_some() => (false, World),
                Change::Commands(batch) => (false, self.precondition_of(&batch.commands, false)),
                Change::Step(step) => (true, self.precondition_of(&step.commands, step.state)),
                Change::Edit(_) | Change::Undo(_) => (true, Precondition::HostsTurn),
                Change::CancelScheduled(_) | Change::AddBookmark(_) | Change::RemoveBookmark(_) => (true, Nothing),
                Change::Rewind(_) | Change::StartRun(..) | Change::Reload { .. } => (true, Nothing),
                Change::ClearRoster | Change::Save => (true, Nothing),
            },
        }
    }

    fn precondition_of(&self, commands: &[AnyCommand], reads_world: bool) -> Precondition {
        let changes_world = commands.iter().any(|command| matches!(command, AnyCommand::World(_)));
        match self.actor {
            Actor::Host if changes_world => Precondition::HostsTurn,
            Actor::Guest(_) if changes_world => Precondition::GuestsTurn,
            _ if reads_world || commands.iter().any(|command| terms(command).scope == Scope::World) => {
                Precondition::World
            }
            _ => Precondition::Nothing,
        }
    }
}

impl Room {
    /// Takes in a call. It is carried out at once, or as soon as no job is in its way.
    pub fn submit(&mut self, call: Call, now: Time) {
        match call.requirements() {
            (true, _) if call.actor != Actor::Host => {
                self.journal.answers.push((call.id, Err(host_only(msg::to_do_this()))))
            }
            (_, precondition) if self.jobs.allow(precondition) => self.carry_out(call, now),
            (_, precondition) => self.waiting.add(precondition, call, now),
        }
    }

    pub(crate) fn serve_waiting(&mut self, now: Time) {
        if self.waiting.has_host_waited_enough(now) {
            self.jobs.tick = None;
        }
        for (call, outcome) in self.waiting.take_due(&self.jobs, now) {
            match outcome {
                Ok(()) => self.carry_out(call, now),
                Err(problem) => self.journal.answers.push((call.id, Err(problem))),
            }
        }
    }

    fn carry_out(&mut self, Call { id, actor, retry_key, request }: Call, now: Time) {
        let reply = ReplyTo { id, key: retry_key };
        let outcome = match request {
            Request::Read(read) => self.read(&actor, read, now),
            Request::Change(change) => match self.earlier_answer(&actor, &change, &reply).transpose() {
                Some(outcome) => outcome,
                None => return self.change(&actor, change, reply, now),
            },
        };
        self.journal.answers.push((id, outcome));
    }

    fn read(&self, actor: &Actor, read: Read, now: Time) -> Result<Response, Problem> {
        let world = &self.state.world;
        Ok(match read {
            Read::Summary => self.summary(now).into(),
            Read::Identify => self.guests.participant(self.author(actor)?).cloned().into(),
            Read::Roster => self.roster().into(),
            Read::Players => {
                Players { players: world.player_ids().into_iter().map(|id| self.player(id)).collect() }.into()
            }
            Read::Scheduled => self.scheduled_for(actor).into(),
            Read::Runs => self.history.runs().into(),
            Read::Timeline { run } => self.history.timeline(run)?.into(),
            Read::Scenario { live: true } => Arc::new(world.live_scenario()).into(),
            Read::Scenario { live: false } => world.scenario().clone().into(),
            Read::FindSpecies(name) => world.species_at(&name).map(drop)?.into(),
            Read::Cost { species, traits } => {
                world.species_at(&species)?;
                let species = &world.scenario().species[&species];
                if let Some(message) = traits.iter().find_map(|(name, &value)| species.trait_fault(name, value)) {
                    return Err(Fault::new("traits", message).into());
                }
                Cost { cost: world.scenario().cost(species, &traits) }.into()
            }
            Read::CreatedWith(key) => {
                Response::Json(self.journal.receipts.find(&key)?.map(|receipt| receipt.answer.clone()).into())
            }
            Read::CommandLine => self.state.settings.command_line.clone().into(),
            Read::Permit(query) => self.permit(actor, &query)?.into(),
            Read::Query(query) => self.query_job(actor, query)?.into(),
            Read::Fork(new) => self.fork_job(&new)?.into(),
        })
    }

    /// The answer to a change that has been made already: a retry's, or that to a join with a valid token.
    fn earlier_answer(&self, actor: &Actor, change: &Change, reply: &ReplyTo) -> Result<Option<Response>, Problem> {
        if let (Change::Join, Actor::Guest(Some(token))) = (change, actor)
            && let Ok(participant) = self.guests.roster.identify(token)
        {
            return Ok(Some(Joined { token: token.clone(), participant: participant.clone() }.into()));
        }
        let Some(answer) = self.journal.finished_receipt(reply)? else { return Ok(None) };
        Ok(Some(match (change, Applied::deserialize(answer)) {
            // The retry of a step that is long done has only the present world to show.
            (Change::Step(step), Ok(applied)) if step.state => StepResult { applied, world: self.world() }.into(),
            _ => Response::Json(answer.clone()),
        }))
    }

    fn change(&mut self, actor: &Actor, change: Change, reply: ReplyTo, now: Time) {
        let journal = &mut self.journal;
        let outcome = match (change, journal.check()) {
            (Change::Commands(batch), _) => return self.submit_batch(actor, batch, reply, now),
            (_, Err(cannot_save)) => Err(cannot_save),
            (Change::Step(step), _) => return self.step(step, reply, now),
            (Change::Rewind(destination), _) => match self.history.locate_given(&destination) {
                Ok(segment) => {
                    self.undo.rewinding = None;
                    return self.jobs.start_rewind(segment, reply, journal, now);
                }
                Err(problem) => Err(problem),
            },
            (Change::Undo(direction), _) => return self.undo_or_redo(direction, reply, now),
            (Change::Edit(edit), _) => self.edit(&edit, now).map(Into::into),
            (Change::CancelScheduled(id), _) => self.schedule.cancel(id, journal).map(|()| self.applied().into()),
            (Change::AddBookmark(new), _) => self.history.add_bookmark(new, journal).map(Into::into),
            (Change::RemoveBookmark(id), _) => {
                self.history.remove_bookmark(id, journal).map(|()| self.applied().into())
            }
            (Change::Join, _) => self.join(actor, now).map(Into::into),
            (Change::ClearRoster, _) => Ok(self.clear_roster().into()),
            (Change::Save, _) => Ok(().into()),
            (Change::StartRun(start, cause), _) => self.start_run_for(*start, cause, now).map(Into::into),
            (Change::Reload { name, saved }, _) => self.reload(name, saved, now).map(Into::into),
        };
        self.journal.reply_when_saved(reply, outcome);
    }

    fn start_run_for(&mut self, start: RunStart, cause: Cause, now: Time) -> Result<Applied, Problem> {
        let before = self.before_change();
        let applied = self.start_run(start, now)?;
        match cause {
            Cause::Recording => self.add_undo_step(before, msg::opened_recording(), None, None),
            Cause::File(name) => {
                self.add_undo_step(before, name.as_ref().map_or_else(msg::loaded_custom, msg::loaded), None, None);
                let command = RoomCommand::Load { scenario: name.into(), seed: None }.into();
                if let Some(event) = event_of(&command, Author::Host, None, &self.state.world, None) {
                    self.history.events.add(applied.run, event, &mut self.journal);
                }
            }
            Cause::Practice => self.state.settings.paused = false,
            Cause::CommandLine { digest, paused } => {
                self.undo.clear_both();
                self.state.settings.command_line = Some(digest);
                self.state.settings.paused = paused;
                self.save_settings();
            }
        }
        Ok(applied)
    }

    fn reload(
        &mut self,
        name: String,
        saved: Result<(Box<Scenario>, String), String>,
        now: Time,
    ) -> Result<bool, Problem> {
        match saved {
            _ if self.state.origin.name != name => return Ok(false),
            Ok((scenario, digest)) => {
                let start = RunStart::new(Origin { name, scenario: scenario.into() }, self.state.world.seed());
                self.start_run_for(start, Cause::CommandLine { digest, paused: self.state.settings.paused }, now)?;
            }
            Err(fault) => self.notice = Some(msg::watched_file_has_mistake(&name, &fault)),
        }
        Ok(true)
    }
}
