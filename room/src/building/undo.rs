//! Undo and redo of the host's changes. A step holds the whole scenario to go back to, or the moment at which a run
//! was left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flockd_protocol::api::{Applied, Destination, Undone};
use flockd_protocol::{Command, Problem};
use flockd_scenario::Scenario;
use flockd_scenario::message::{Coded, Message};
use flockd_sim::World;
use serde::{Deserialize, Serialize};

use crate::commands::Intent;
use crate::history::catalog::LogPosition;
use crate::people::guests::Author;
use crate::storage::journal::{Journal, ReplyTo};
use crate::storage::stored::Slot;
use crate::storage::{Stored, stored};
use crate::{Room, Time, messages as msg};

/// The changes that can be taken back.
const STEPS: usize = 50;
/// A scenario that lists more than this would make each step a large write, so its steps end with the server.
const STORED_LISTED: usize = 2_000;
/// The same, for the bytes of its pixels.
const STORED_PIXELS: usize = 100_000;
/// A species that has less than this share of its boids left has been harmed.
const UNHARMED: f64 = 0.9;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    Undo,
    Redo,
}

#[derive(Clone)]
struct Step {
    /// It rises with each.
    id: u64,
    action: Message,
    drag: Option<u32>,
    target: Target,
}

#[derive(Clone)]
enum Target {
    Scenario {
        restore: Arc<Scenario>,
        /// The scenario as the change left it. What differs from that now is guests' tuning, or a formula's doing.
        left: Arc<Scenario>,
        /// The change's first record, and the boids of each species just before that.
        boids: Option<(u64, BTreeMap<String, usize>)>,
    },
    Run(LogPosition),
}

/// A room just before a change of the host's.
pub struct Before {
    scenario: Arc<Scenario>,
    position: LogPosition,
    boids: BTreeMap<String, usize>,
}

#[derive(Default)]
pub struct UndoStack {
    /// For each direction, with the next step last.
    steps: [Vec<Step>; 2],
    last_id: u64,
    /// The steps that have changed or gone since they were last written.
    unsaved: BTreeSet<u64>,
    /// The step that the rewind under way is for.
    pub rewinding: Option<(Direction, u64)>,
}

impl Direction {
    fn opposite(self) -> Self {
        if self == Self::Undo { Self::Redo } else { Self::Undo }
    }
}

impl UndoStack {
    /// The change that the next step in a direction is about.
    pub fn next(&self, direction: Direction) -> Option<Coded> {
        self.steps[direction as usize].last().map(|step| step.action.coded())
    }

    fn push(&mut self, direction: Direction, action: Message, drag: Option<u32>, target: Target) {
        self.last_id += 1;
        let steps = &mut self.steps[direction as usize];
        steps.push(Step { id: self.last_id, action, drag, target });
        self.unsaved.insert(self.last_id);
        self.unsaved.extend(steps.drain(..steps.len().saturating_sub(STEPS)).map(|step| step.id));
    }

    fn pop(&mut self, direction: Direction) -> Option<Step> {
        self.steps[direction as usize].pop().inspect(|step| _ = self.unsaved.insert(step.id))
    }

    fn clear(&mut self, direction: Direction) {
        while self.pop(direction).is_some() {}
    }

    pub fn clear_both(&mut self) {
        self.clear(Direction::Undo);
        self.clear(Direction::Redo);
    }
}

/// Storing.
impl UndoStack {
    /// Steps that cannot be read are dropped: the history still has all that they led to.
    pub fn open(stored: &Stored) -> Self {
        let mut all = stored::UndoStep::read_all(stored).unwrap_or_default();
        all.sort_by_key(|step| step.id);
        let mut stack = Self::default();
        for stored::UndoStep { id, is_redo, what, action, scenarios, boids, position } in all {
            let read = |json| Scenario::from_stored(json).ok().map(Arc::new);
            let scenarios = scenarios.and_then(|[restore, left]| read(restore).zip(read(left)));
            let target = scenarios.map(|(restore, left)| Target::Scenario { restore, left, boids });
            let steps = &mut stack.steps[usize::from(is_redo)];
            match target.or(position.map(|position| Target::Run(position.into()))) {
                Some(target) => steps.push(Step { id, action: Message::received(action, &what), drag: None, target }),
                // Those before it cannot be reached without it.
                None => stack.unsaved.extend(steps.drain(..).map(|step| step.id).chain([id])),
            }
            stack.last_id = id;
        }
        stack
    }

    pub fn is_saved(&self) -> bool {
        self.unsaved.is_empty()
    }

    pub fn save(&mut self, journal: &mut Journal) {
        for id in std::mem::take(&mut self.unsaved) {
            let find =
                |is_redo: bool| Some(self.steps[usize::from(is_redo)].iter().find(|it| it.id == id)?.stored(is_redo));
            let step = find(false).or_else(|| find(true));
            journal.write(step.map_or_else(|| stored::UndoStep::erase(id), |step| step.write_as(id)));
        }
    }
}

impl Step {
    fn stored(&self, is_redo: bool) -> stored::UndoStep {
        let is_large = |it: &Scenario| it.listed() > STORED_LISTED || it.pixel_bytes() > STORED_PIXELS;
        let (scenarios, boids, position) = match &self.target {
            Target::Scenario { restore, left, .. } if is_large(restore) || is_large(left) => (None, None, None),
            Target::Scenario { restore, left, boids } => {
                (Some([restore, left].map(|it| it.to_value())), boids.clone(), None)
            }
            Target::Run(position) => (None, None, Some((*position).into())),
        };
        let (what, action) = (self.action.to_string(), self.action.coded());
        stored::UndoStep { id: self.id, is_redo, what, action, scenarios, boids, position }
    }
}

impl Room {
    pub(crate) fn before_change(&self) -> Before {
        let world = &self.state.world;
        let boids = world.scenario().species.keys().map(|name| (name.clone(), world.alive(name))).collect();
        Before { scenario: world.scenario().clone(), position: self.history.open_segment().end(), boids }
    }

    /// Whether the scenario is another one, or the run.
    pub(crate) fn has_changed_since(&self, before: &Before) -> bool {
        let scenario = self.state.world.scenario();
        before.position.run != self.history.run()
            || !Arc::ptr_eq(&before.scenario, scenario) && before.scenario != *scenario
    }

    /// Makes a step of what the host has just done. `record` is its first.
    pub(crate) fn add_undo_step(&mut self, before: Before, action: Message, drag: Option<u32>, record: Option<u64>) {
        let left = self.state.world.scenario().clone();
        let target = match before.position.run == self.history.run() {
            true => Target::Scenario { restore: before.scenario, left, boids: record.map(|it| (it, before.boids)) },
            false => Target::Run(before.position),
        };
        let stack = &mut self.undo;
        stack.clear(Direction::Redo);
        match (stack.steps[Direction::Undo as usize].last_mut(), target) {
            (
                Some(Step { id, drag: last, target: Target::Scenario { restore, left, .. }, .. }),
                Target::Scenario { restore: reached, left: now, .. },
            ) if drag.is_some() && *last == drag => {
                *restore = restore.with_tuning(left, &reached).into();
                *left = now;
                stack.unsaved.insert(*id);
            }
            (_, target) => stack.push(Direction::Undo, action, drag, target),
        }
    }

    pub(crate) fn undo_or_redo(&mut self, direction: Direction, reply: ReplyTo, now: Time) {
        let outcome = match self.undo.steps[direction as usize].last().cloned() {
            None if direction == Direction::Undo => Err(Problem::conflict(msg::nothing_to_undo())),
            None => Err(Problem::conflict(msg::nothing_to_redo())),
            Some(Step { id, target: Target::Run(position), .. }) => match self.history.locate_position(position) {
                Ok(segment) => {
                    self.undo.rewinding = Some((direction, id));
                    return self.jobs.start_rewind(segment, reply, &mut self.journal, now);
                }
                Err(_) => {
                    self.undo.clear(direction);
                    Err(Problem::conflict(msg::run_no_longer_kept()))
                }
            },
            Some(Step { action, target: Target::Scenario { restore, left, boids }, .. }) => {
                let world = &self.state.world;
                let is_harmed = |(_, boids): &_| is_harmed(world, boids) || alters_boids(&restore, &left);
                let rewind = boids.filter(is_harmed).map(|(record, _)| Destination::before(record));
                let rewind = rewind.filter(|rewind| self.history.locate(rewind).is_ok());
                let scenario = restore.with_tuning(&left, world.scenario());
                self.restore(direction, &scenario, &action, now).map(|applied| Undone {
                    applied,
                    action: action.coded(),
                    rewind,
                })
            }
        };
        self.journal.reply_when_saved(reply, outcome.map(Into::into));
    }

    fn restore(
        &mut self,
        direction: Direction,
        scenario: &Scenario,
        action: &Message,
        now: Time,
    ) -> Result<Applied, Problem> {
        let (before, record) = (self.before_change(), self.journal.next());
        let caption = if direction == Direction::Undo { msg::undid(action) } else { msg::redid(action) };
        let intent = Intent { action: Some(caption), is_undo: true, drag: None };
        let applied = self.apply_with(Author::Host, &[Command::replace(scenario).into()], &intent, now)?;
        let boids = (direction == Direction::Redo).then_some((record, before.boids));
        let target = Target::Scenario { restore: before.scenario, left: self.state.world.scenario().clone(), boids };
        self.undo.pop(direction);
        self.undo.push(direction.opposite(), action.clone(), None, target);
        Ok(applied)
    }

    /// Brings the steps in line with a rewind that has just left `before`. Returns the change that it has taken back or
    /// put back, if it was for a step.
    pub(crate) fn follow_rewind(&mut self, before: Before) -> Option<Coded> {
        let stack = &mut self.undo;
        let Some((direction, id)) = stack.rewinding.take() else {
            if !before.scenario.has_same_build(self.state.world.scenario()) {
                stack.clear_both();
            }
            return None;
        };
        // Changes that came while it was under way stay behind with the run that it has left.
        let step = std::iter::from_fn(|| stack.pop(direction)).find(|step| step.id == id);
        let action = step.map(|step| step.action).unwrap_or_else(msg::changed_scenario);
        stack.push(direction.opposite(), action.clone(), None, Target::Run(before.position));
        Some(action.coded())
    }
}

fn is_harmed(world: &World, boids: &BTreeMap<String, usize>) -> bool {
    boids.iter().any(|(name, &had)| (world.alive(name) as f64) < UNHARMED * had as f64)
}

/// Whether going from one scenario to the other overwrites what living boids have: places, energy, traits or variables.
fn alters_boids(before: &Scenario, after: &Scenario) -> bool {
    let has_shrunk = after.world.width < before.world.width || after.world.height < before.world.height;
    has_shrunk
        || before.species.iter().any(|(name, old)| {
            let Some(new) = after.species.get(name) else { return true };
            let is_cut = |(name, old): (&String, &flockd_scenario::Trait)| {
                new.traits.get(name).is_none_or(|new| new.span()[0] > old.span()[0] || new.span()[1] < old.span()[1])
            };
            let is_refitted = |(name, old): (&String, &flockd_scenario::Variable)| {
                new.variables
                    .get(name)
                    .is_none_or(|new| new.domain(name) != old.domain(name) || new.states != old.states)
            };
            old.feeding.is_some() && new.feeding.is_none()
                || old.traits.iter().any(is_cut)
                || old.variables.iter().any(is_refitted)
        })
}
