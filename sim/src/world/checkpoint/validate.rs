//! The invariants that the tick and the stream rely on, which a world read from bytes must have.

use flockd_scenario::limits;

use crate::World;
use crate::field::Values;
use crate::model::Species;
use crate::model::field::Field;
use crate::world::flock::{Flock, PLAYERS_RULE};
use crate::world::game::Player;
use crate::world::objects::Food;

impl World {
    /// Names the first part of the state that breaks an invariant.
    pub(super) fn validate(&self) -> Result<(), &'static str> {
        let check = |holds: bool, part: &'static str| if holds { Ok(()) } else { Err(part) };
        check(self.tick.max(self.seed) <= limits::WHOLE, "tick or seed")?;
        check(
            self.flocks.iter().zip(&self.model.species).all(|(flock, species)| self.is_valid_flock(flock, species)),
            "boids",
        )?;
        check(self.check_room_for(self.most_by_breeding() - self.boids_to_come_back(), 0).is_ok(), "population")?;
        let mut ids = Vec::from_iter(self.flocks.iter().flat_map(|flock| flock.boids.id.iter().copied()));
        ids.sort_unstable();
        check(are_rising(ids, self.next_boid), "ids of boids")?;
        check(are_rising(self.visits.iter().map(|visit| visit.id), self.next_boid), "visitors")?;

        check(self.check_props(0, 0).is_ok(), "number of foods or obstacles")?;
        check(self.food.iter().all(|food| self.is_valid_food(food)), "food")?;
        check(are_rising(self.food.iter().map(|food| food.id), self.next_food), "ids of food")?;
        let mut obstacles = self.obstacles.iter();
        check(
            obstacles.all(|it| self.is_inside([it.x, it.y]) && it.radius >= 0.0 && is_bounded(it.radius)),
            "obstacles",
        )?;
        check(are_rising(self.obstacles.iter().map(|obstacle| obstacle.id), self.next_obstacle), "ids of obstacles")?;

        let [width, height] = self.model.space.size;
        let is_within_edges = |[x, y]: &[f32; 2]| (0.0..=width).contains(x) && (0.0..=height).contains(y);
        check(self.walls.iter().all(|wall| wall.points.len() > 1 && wall.points.iter().all(is_within_edges)), "walls")?;
        check(self.check_walls(self.segments(), 0).is_ok(), "number of walls")?;
        check(are_rising(self.walls.iter().map(|wall| wall.id), self.next_wall), "ids of walls")?;

        let regrows = self.grass.iter().flat_map(|grass| &grass.bare).all(|&ticks| ticks <= self.model.regrow);
        check(regrows && self.grass.is_some() == self.scenario.grass.is_some(), "grass")?;
        let fits = |(values, field): (&Values, &Field)| {
            values.len() == field.cells()
                && values.iter().all(|value| (field.range[0]..=field.range[1]).contains(value))
        };
        check(self.fields.iter().zip(&self.model.fields).all(fits), "fields")?;
        check(self.forces.are_valid(), "added forces")?;
        check(self.game.is_valid() && self.game.players.iter().all(|player| self.can_play(player)), "game")
    }

    fn is_inside(&self, [x, y]: [f32; 2]) -> bool {
        let [width, height] = self.model.space.size;
        x.is_sign_positive() && y.is_sign_positive() && x < width && y < height
    }

    fn is_valid_flock(&self, flock: &Flock, species: &Species) -> bool {
        let mut boids = (0..flock.len()).map(|slot| flock.boids.get(slot));
        let mut columns = flock.columns.iter().zip(&species.ranges);
        boids.all(|boid| self.is_inside(boid.position) && boid.velocity.into_iter().all(is_bounded))
            && flock.rule.iter().all(|&rule| rule >= PLAYERS_RULE || usize::from(rule) < species.rules.len())
            && columns.all(|(values, &[low, high])| values.iter().all(|value| (low..=high).contains(value)))
            && [flock.bites, flock.catches, flock.births, flock.deaths, flock.caught]
                .iter()
                .all(|&total| total < 1 << 62)
    }

    fn is_valid_food(&self, food: &Food) -> bool {
        let mut put_at = food.put_at.into_iter().flatten();
        self.is_inside([food.x, food.y])
            && is_bounded(food.amount)
            && is_bounded(food.full)
            && put_at.all(|x| x >= 0.0 && is_bounded(x))
    }

    fn can_play(&self, Player { species, .. }: &Player) -> bool {
        self.scenario.play.as_ref().is_some_and(|play| play.species.contains(species))
            && self.scenario.species.contains_key(species)
    }
}

fn is_bounded(value: f32) -> bool {
    value.abs() <= 2.0 * limits::MAGNITUDE as f32
}

/// Whether the ids rise, and are all under the `next` one.
fn are_rising(ids: impl IntoIterator<Item = u32>, next: u32) -> bool {
    ids.into_iter().chain([next]).is_sorted_by(|a, b| a < b)
}
