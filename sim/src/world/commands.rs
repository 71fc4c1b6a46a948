//! The one way to change a world between ticks.

use std::collections::BTreeMap;

use flockd_protocol::{Command, Problem};
use flockd_scenario::input::{Fault, excerpt, suggest};
use flockd_scenario::message::{Arg, Message};
use flockd_scenario::{Checks, PlacedFood, VariableValues, limits};

use super::population::Site;
use super::state::{Visit, World};
use crate::messages as msg;

/// What a command did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The ids of what it added.
    pub ids: Vec<u32>,
    /// What shows only after a reset.
    pub notes: Vec<Message>,
    /// If it has made pixels of a text, the same change with those in it. A log keeps this, since fonts differ between computers.
    pub with_pixels: Option<Command>,
}

impl World {
    /// Applies a command. A refused one changes nothing.
    pub fn apply(&mut self, command: &Command) -> Result<Outcome, Problem> {
        self.apply_with(Checks::All, command)
    }

    /// Like [`World::apply`]. A command that is played again is not held to checks that came after it.
    pub fn apply_with(&mut self, checks: Checks, command: &Command) -> Result<Outcome, Problem> {
        let mut outcome = Outcome::default();
        let before = self.scenario.clone();
        self.outdate_indexes();
        match *command {
            Command::MoveFood { id, x, y } | Command::PlaceFood { id, x, y } => {
                let at = self.food_at(id)?;
                let target = self.checked_point(x, y)?;
                [self.food[at].x, self.food[at].y] = target;
                self.food[at].put_at = Some(target);
            }
            Command::AddFood { x, y, amount } => {
                self.checked_point(x.unwrap_or(0.0), y.unwrap_or(0.0))?;
                self.check_props(1, 0)?;
                let amount = within("amount", amount.unwrap_or(PlacedFood::default().amount), limits::MAGNITUDE)?;
                outcome.ids.push(self.add_food([x, y], amount, None));
            }
            Command::RemoveFood { id } => _ = self.food.remove(self.food_at(id)?),
            Command::AddObstacle { x, y, radius } => {
                self.check_props(0, 1)?;
                outcome.ids.push(self.add_obstacle(
                    self.checked_point(x, y)?,
                    within("radius", radius, limits::SIDE)?,
                    None,
                ));
            }
            Command::MoveObstacle { id, x, y, radius } => {
                let at = self.obstacle_at(id)?;
                let target = self.checked_point(x, y)?;
                let obstacle = &mut self.obstacles_mut()[at];
                obstacle.radius = within("radius", radius.unwrap_or(obstacle.radius.into()), limits::SIDE)?;
                [obstacle.x, obstacle.y] = target;
            }
            Command::RemoveObstacle { id } => {
                let at = self.obstacle_at(id)?;
                self.obstacles_mut().remove(at);
            }
            Command::AddWall { ref points } => {
                let points = self.wall_through(points, None)?;
                outcome.ids.push(self.add_wall(points, None));
            }
            Command::MoveWall { id, ref points } => {
                let at = self.wall_at(id)?;
                self.walls_mut()[at].points = self.wall_through(points, Some(at))?;
            }
            Command::RemoveWall { id } => {
                let at = self.wall_at(id)?;
                self.walls_mut().remove(at);
            }
            Command::Paint { ref field, x, y, radius, amount } => self.paint(field, [x, y], radius, amount)?,
            Command::SetField { ref field, ref values, first } => self.set_field(field, values, first)?,
            Command::Spawn { ref species, x, y, count, visit, ref traits, ref variables } => {
                let given = (traits.clone().unwrap_or_default(), variables.clone().unwrap_or_default());
                outcome.ids = self.spawn(species, [x, y], count, visit, &given)?
            }
            Command::SetVariables { id, ref variables } => self.set_variables(id, variables)?,
            Command::SetVariablesOfMany { ref ids, ref variables } => self.set_variables_of_many(ids, variables)?,
            Command::MoveBoid { id, x, y } => {
                let (species, at) = self.boid_at(id)?;
                let target = self.checked_point(x, y)?;
                let boids = &mut self.flocks[species].boids;
                [boids.x[at], boids.y[at]] = target;
            }
            Command::RemoveBoid { id } => {
                let (species, at) = self.boid_at(id)?;
                let counts = !self.is_visitor(id) && !self.is_uncounted(species, at);
                self.flocks[species].added = self.flocks[species].added.saturating_sub(counts.into());
                self.remove_boids(species, &[at as u32]);
            }
            Command::Steer { id, x, y } => match self.goal(x, y)? {
                Some(goal) => self.set_goal(self.steerable(id, self.boid_at(id)?)?, Some(goal)),
                None => self.set_goal(self.boid_at(id)?, None),
            },
            Command::SteerMany { ref goals, ref clear } => self.steer_many(goals, clear)?,
            Command::AddForces { ref forces } => self.add_forces(forces)?,
            Command::SetOwner { id, player } => self.set_owner(id, player)?,
            Command::Play { player, ref species, ref traits, ref rules } => {
                outcome.ids = self.enter(checks, player, (species.as_deref(), traits, rules.as_deref()))?
            }
            Command::Leave { player } => self.leave(player)?,
            Command::StartRound { ticks, countdown } => outcome.ids = self.start_round(ticks, countdown)?,
            Command::RenumberPlayers { ref ids } => self.renumber_players(ids)?,
            Command::EndRound {} => self.end_round()?,
            Command::ClearPredators {} => self.expire_visitors(u64::MAX),
            Command::Set { ref path, ref value } => {
                let new = self.scenario.set_with(checks, vec![(path, value.clone())])?;
                outcome.notes = self.edit(checks, new, |name| *path == format!("species.{name}.count"))?;
            }
            Command::Patch { ref patch } => {
                let patch = patch.clone().into();
                let new = self.scenario.patch_with(checks, &patch)?;
                outcome.notes = self.edit(checks, new, |name| patch["species"][name].get("count").is_some())?;
            }
            Command::Replace { ref scenario } => {
                let new = self.scenario.replace_with(checks, scenario.clone().into())?;
                outcome.notes = self.edit(checks, new, |_| false)?;
            }
        }
        self.start_variables();
        self.list_places(command);
        if self.scenario.has_other_pixels(&before) {
            outcome.with_pixels = Some(command.with_fields_of(&self.scenario, &before));
        }
        if let Some(scratch) = &mut self.scratch {
            scratch.food_indexed &= command.is_steering();
        }
        Ok(outcome)
    }

    fn spawn(
        &mut self,
        name: &str,
        target: [Option<f64>; 2],
        count: Option<u32>,
        visit: Option<u32>,
        (traits, variables): &(BTreeMap<String, f64>, VariableValues),
    ) -> Result<Vec<u32>, Problem> {
        let species = self.species_at(name)?;
        let given = self.checked_point(target[0].unwrap_or(0.0), target[1].unwrap_or(0.0))?;
        let count = count.unwrap_or(1) as usize;
        for (key, &value) in traits {
            if let Some(message) = self.scenario.species[name].trait_fault(key, value) {
                return Err(Fault::new(format!("traits.{}", excerpt(key)), message).into());
            }
        }
        let variables = self.variable_values(species, variables)?;
        let most = |more| self.model.species[species].most(self.flocks[species].len() + more);
        self.check_room_for(self.most_by_breeding() - most(0) + most(count), count)?;
        if visit.is_none() {
            self.flocks[species].added = self.flocks[species].added.saturating_add(count as i32);
        }
        let spawn = |_| {
            let given = [0, 1].map(|axis| target[axis].map(|_| given[axis]));
            let mut columns = self.with_traits(species, traits);
            variables.iter().for_each(|&(column, value)| columns[column] = value);
            let new_boid = self.new_boid(species, Site::Anywhere, given, columns);
            self.flocks[species].push(&new_boid);
            let boid = new_boid.particle;
            let until = |ticks| if ticks == 0 { u64::MAX } else { self.tick + u64::from(ticks) };
            self.visits.extend(visit.map(|ticks| Visit { id: boid.id, until: until(ticks) }));
            boid.id
        };
        Ok((0..count).map(spawn).collect())
    }

    /// The index of a species in name order.
    pub fn species_at(&self, name: &str) -> Result<usize, Problem> {
        let species = &self.scenario.species;
        species.keys().position(|known| known == name).ok_or_else(|| {
            let none = if species.values().any(|it| it.predator) { Message::default() } else { msg::has_no_predator() };
            Problem::not_found(msg::no_such_species(excerpt(name), &none, suggest(name, species.keys())))
        })
    }

    pub(crate) fn checked_point(&self, x: f64, y: f64) -> Result<[f32; 2], Problem> {
        let world = &self.scenario.world;
        Ok(self.model.space.inside([within("x", x, world.width)?, within("y", y, world.height)?]))
    }

    fn food_at(&self, id: u32) -> Result<usize, Problem> {
        place_of("food", id, self.food.iter().map(|food| food.id))
    }

    fn obstacle_at(&self, id: u32) -> Result<usize, Problem> {
        place_of("obstacle", id, self.obstacles.iter().map(|obstacle| obstacle.id))
    }

    fn wall_at(&self, id: u32) -> Result<usize, Problem> {
        place_of("wall", id, self.walls.iter().map(|wall| wall.id))
    }

    /// The points of a new wall, or of one that takes the place of another.
    fn wall_through(&self, points: &[[f64; 2]], replaced: Option<usize>) -> Result<Vec<[f32; 2]>, Problem> {
        if points.len() < 2 {
            let message = msg::wall_too_short(points.len());
            return Err(Fault::new("points", message).into());
        }
        let freed = replaced.map_or(0, |at| self.walls[at].points.len() - 1);
        self.check_walls(self.segments() - freed + points.len() - 1, usize::from(replaced.is_none()))?;
        let world = &self.scenario.world;
        let point = |(nth, &[x, y]): (usize, &[f64; 2])| {
            let x = within(&format!("points.{nth}.0"), x, world.width)?;
            Ok([x + 0.0, within(&format!("points.{nth}.1"), y, world.height)? + 0.0])
        };
        points.iter().enumerate().map(point).collect()
    }

    pub(crate) fn boid_at(&self, id: u32) -> Result<(usize, usize), Problem> {
        self.locate(id).ok_or_else(|| {
            let why = if id < self.next_boid { msg::boid_is_gone() } else { msg::id_never_used() };
            Problem::not_found(msg::no_such_boid(id, &why))
        })
    }

    /// Whether the world may hold or breed to `total` boids, and have `born` new ones now.
    pub(crate) fn check_room_for(&self, total: usize, born: usize) -> Result<(), Problem> {
        if total > self.capacity && total > self.most_by_breeding().min(limits::BOIDS as usize) {
            let breeds = self.model.species.iter().any(|species| species.breeding.is_some());
            let counted = if breeds { msg::with_breeding_limits() } else { Message::default() };
            let message = msg::over_capacity(total, &counted, self.capacity);
            return Err(Fault::new("count", message).into());
        }
        if born as u64 > u64::from(u32::MAX - self.next_boid) {
            return Err(Problem::conflict(msg::out_of_boid_ids()));
        }
        Ok(())
    }

    /// Whether the world may hold this much more food and this many more obstacles.
    pub(crate) fn check_props(&self, food: usize, obstacles: usize) -> Result<(), Problem> {
        let props = [
            ("foods", self.food.len(), self.next_food, food, limits::FOOD),
            ("obstacles", self.obstacles.len(), self.next_obstacle, obstacles, limits::OBSTACLES),
        ];
        match props
            .into_iter()
            .find(|&(_, held, next, more, most)| held + more > most || next.checked_add(more as u32).is_none())
        {
            Some((name, .., most)) => Err(Problem::conflict(msg::too_many_objects(most, name))),
            None => Ok(()),
        }
    }
}

pub(crate) fn within(field: &str, value: f64, most: f64) -> Result<f32, Problem> {
    if (0.0..=most).contains(&value) {
        return Ok(value as f32);
    }
    Err(Fault::new(field, msg::number_out_of_range(value, most)).into())
}

fn place_of(kind: &str, id: u32, ids: impl Iterator<Item = u32> + Clone) -> Result<usize, Problem> {
    ids.clone().position(|known| known == id).ok_or_else(|| {
        let known: Vec<_> = ids.take(20).map(|id| id.to_string()).collect();
        Problem::not_found(match known.is_empty() {
            true => msg::none_of_that_kind(kind, id),
            false => msg::no_such_object(kind, id, Arg::list(known, ", ")),
        })
    })
}
