//! Guiding boids from outside: their owners, their goals and added forces.

use std::sync::Arc;

use flockd_protocol::Problem;
use flockd_scenario::columns::Column;
use flockd_scenario::input::Fault;
use flockd_scenario::limits;

use super::state::World;
use crate::messages as msg;
use crate::model::Model;

impl World {
    /// Each boid's owner or 0, as [`World::boids`] has them, in a species that may have owners.
    pub fn owners(&self, species: usize) -> Option<&[f32]> {
        Some(&self.flocks[species].columns[self.model.species[species].owner?])
    }

    /// The goal of the boid at one index of [`World::boids`].
    pub fn goal_at(&self, species: usize, at: usize) -> Option<[f32; 2]> {
        let [x, y] = self.model.species[species].goal?.map(|column| self.flocks[species].columns[column][at]);
        Column::GoalX.shown(x).map(|x| [x, y])
    }

    pub(crate) fn owner_at(&self, species: usize, at: usize) -> Option<u32> {
        self.owners(species).map(|owners| owners[at] as u32).filter(|&owner| owner != 0)
    }

    /// Whose a living boid is.
    pub fn owner_of(&self, id: u32) -> Result<Option<u32>, Problem> {
        self.boid_at(id).map(|(species, at)| self.owner_at(species, at))
    }

    /// Each boid that has an owner: that owner, its id, and whether it has a goal.
    pub fn owned(&self) -> impl Iterator<Item = (u32, u32, bool)> {
        (0..self.flocks.len()).flat_map(move |species| {
            let owned = self.owners(species).unwrap_or_default().iter().enumerate().filter(|(_, owner)| **owner != 0.0);
            owned.map(move |(at, &owner)| {
                (owner as u32, self.flocks[species].boids.id[at], self.goal_at(species, at).is_some())
            })
        })
    }

    /// The goal that a `steer` gives, if it gives one.
    pub fn goal(&self, x: Option<f64>, y: Option<f64>) -> Result<Option<[f32; 2]>, Problem> {
        let missing = |field| Fault::new(field, msg::goal_half_missing());
        match (x, y) {
            (Some(x), Some(y)) => self.checked_point(x, y).map(Some),
            (None, None) => Ok(None),
            (None, Some(_)) => Err(missing("x").into()),
            (Some(_), None) => Err(missing("y").into()),
        }
    }

    /// Gives the boid at one index of [`World::boids`] a goal that is in the world, or takes it away.
    pub fn set_goal(&mut self, (species, at): (usize, usize), goal: Option<[f32; 2]>) {
        self.outdate_indexes();
        if goal.is_some() {
            self.make_steerable(species);
        }
        let goal = goal.unwrap_or([Column::GoalX.info().blank; 2]);
        for (column, coordinate) in self.model.species[species].goal.into_iter().flatten().zip(goal) {
            self.flocks[species].columns[column][at] = coordinate;
        }
    }

    /// The `place` of a boid, unless that follows its player's rules.
    pub(crate) fn steerable(&self, id: u32, place: (usize, usize)) -> Result<(usize, usize), Problem> {
        match self.program_at(place.0, place.1) {
            Some(_) => Err(Problem::conflict(msg::boid_follows_rules(id))),
            None => Ok(place),
        }
    }

    pub(crate) fn steer_many(&mut self, goals: &[(u32, f64, f64)], clear: &[u32]) -> Result<(), Problem> {
        let places = self.boids_at(goals.iter().map(|&(id, ..)| id))?;
        goals.iter().zip(&places).try_for_each(|(&(id, ..), &place)| self.steerable(id, place).map(drop))?;
        let cleared = self.boids_at(clear.iter().copied())?;
        let points: Vec<_> = goals.iter().map(|&(_, x, y)| self.checked_point(x, y)).collect::<Result<_, _>>()?;
        cleared.into_iter().for_each(|place| self.set_goal(place, None));
        places.into_iter().zip(points).for_each(|(place, goal)| self.set_goal(place, Some(goal)));
        Ok(())
    }

    pub(crate) fn add_forces(&mut self, forces: &[(u32, f64, f64)]) -> Result<(), Problem> {
        self.boids_at(forces.iter().map(|&(id, ..)| id))?;
        let parts = forces.iter().flat_map(|&(id, x, y)| [(id, "x", x), (id, "y", y)]);
        let allowed = -limits::MAGNITUDE..=limits::MAGNITUDE;
        if let Some((id, axis, part)) = parts.into_iter().find(|(.., part)| !allowed.contains(part)) {
            let message = msg::force_out_of_range(part, id, allowed.start(), allowed.end());
            return Err(Fault::new(axis, message).into());
        }
        self.forces.add(forces.iter().map(|&(id, x, y)| (id, [x as f32, y as f32])));
        Ok(())
    }

    /// Where each of these boids is kept. One walk over the boids finds them all.
    pub(crate) fn boids_at(&self, ids: impl Iterator<Item = u32> + Clone) -> Result<Vec<(usize, usize)>, Problem> {
        let mut wanted = Vec::from_iter(ids.clone().map(|id| (id, None)));
        wanted.sort_unstable();
        wanted.dedup();
        for (species, flock) in self.flocks.iter().enumerate() {
            for (at, id) in flock.boids.id.iter().enumerate() {
                if let Ok(nth) = wanted.binary_search_by_key(id, |it| it.0) {
                    wanted[nth].1 = Some((species, at));
                }
            }
        }
        let place = |id| wanted[wanted.partition_point(|it| it.0 < id)].1.map_or_else(|| self.boid_at(id), Ok);
        ids.map(place).collect()
    }

    pub(crate) fn set_owner(&mut self, id: u32, player: Option<u32>) -> Result<(), Problem> {
        let (species, at) = self.boid_at(id)?;
        let player = player.map(player_id).transpose()?;
        if player.is_some() {
            self.make_steerable(species);
        }
        if let Some(owner) = self.model.species[species].owner {
            self.flocks[species].columns[owner][at] = player.unwrap_or(0) as f32;
        }
        if self.program_at(species, at).is_some() {
            self.set_goal((species, at), None);
        }
        Ok(())
    }

    /// Gives a species the columns for owners and goals, unless it has them.
    fn make_steerable(&mut self, species: usize) {
        self.flocks[species].steerable = true;
        if self.model.species[species].owner.is_none() {
            self.recompile();
            let count = self.flocks[species].len();
            let added = self.model.species[species].columns.iter().skip(self.flocks[species].columns.len());
            self.flocks[species].columns.extend(added.map(|column| vec![column.info().blank; count]));
            self.compile_players();
        }
    }

    /// Compiles the scenario again, for the species that have been steered by now.
    pub(crate) fn recompile(&mut self) {
        self.model = Arc::new(Model::new(&self.scenario, |name| self.is_steerable(name)));
    }

    pub(crate) fn is_steerable(&self, name: &str) -> bool {
        self.scenario.species.keys().zip(&self.flocks).any(|(known, flock)| known == name && flock.steerable)
    }
}

pub(crate) fn player_id(id: u32) -> Result<u32, Problem> {
    match id {
        1..=limits::PLAYER_ID => Ok(id),
        _ => Err(Fault::new("player", msg::player_out_of_range(id, limits::PLAYER_ID)).into()),
    }
}
