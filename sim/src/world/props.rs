//! Food and obstacles.

use flockd_protocol::Scenario;
use flockd_protocol::scenario::{PlacedFood, PlacedObstacle};

use super::{Patch, Rock, World};
use crate::chance::Purpose;

/// How far from the edges food appears.
const FOOD_MARGIN: f32 = 50.0;
/// Spots tried for a food. If obstacles cover them all, the last will do.
const ATTEMPTS: u32 = 64;

impl World {
    /// Step 5 of a tick. Tells whether any food moved.
    pub(crate) fn refill_food(&mut self) -> bool {
        let mut moved = false;
        for at in 0..self.food.len() {
            if self.food[at].amount < 0.0 {
                let [x, y] = self.spot_for_food(self.food[at].id, [None; 2]);
                self.food[at] = Patch { x, y, amount: self.food[at].full, ..self.food[at] };
                moved = true;
            }
        }
        moved
    }

    /// The coordinates that are `given`, and for the others random ones that keep clear of edges and obstacles.
    fn spot_for_food(&self, id: u32, given: [Option<f64>; 2]) -> [f32; 2] {
        let (space, chance) = (self.model.space, self.chance());
        let attempt = |nth: u32| {
            space.inside([0, 1].map(|axis| {
                let (side, draw) = (space.size[axis], chance.draws(Purpose::Food, 2 * nth + axis as u32).uniform(id));
                let margin = FOOD_MARGIN.min(side / 4.0);
                given[axis].map_or(margin + draw * (side - 2.0 * margin), |x| x as f32)
            }))
        };
        let covers = |rock: &Rock, spot| {
            let [x, y] = space.offset([rock.x, rock.y], spot);
            x * x + y * y < rock.radius * rock.radius
        };
        let attempts = if given.contains(&None) { ATTEMPTS } else { 0 };
        let clear = (0..attempts).map(attempt).find(|&spot| !self.obstacles.iter().any(|rock| covers(rock, spot)));
        clear.unwrap_or_else(|| attempt(attempts))
    }

    pub(super) fn add_food(&mut self, given: [Option<f64>; 2], amount: f32, listed: Option<u32>) -> u32 {
        let id = self.next_food;
        self.next_food += 1;
        let [x, y] = self.spot_for_food(id, given);
        self.food.push(Patch { id, x, y, amount, full: amount, listed });
        id
    }

    pub(super) fn add_obstacle(&mut self, spot: [f32; 2], radius: f32, listed: Option<u32>) -> u32 {
        let (id, [x, y]) = (self.next_obstacle, self.model.space.inside(spot));
        self.next_obstacle += 1;
        self.obstacles.push(Rock { id, x, y, radius, listed });
        id
    }

    /// Carries over to the state what has changed in the scenario's lists since `old`, and nothing else.
    pub(super) fn follow_props(&mut self, old: Option<&Scenario>) {
        let (new, space) = (self.scenario.clone(), self.model.space);
        let (old_obstacles, old_food) = old.map_or((&[][..], &[][..]), |old| (&old.obstacles, &old.food));
        let follow = |value: &mut f32, old: Option<f64>, new: Option<f64>| {
            *value = new.filter(|_| new != old).map_or(*value, |new| new as f32);
        };

        self.obstacles.retain_mut(|rock| {
            if let Some(at) = rock.listed.map(|at| at as usize) {
                let (Some(old), Some(new)) = (old_obstacles.get(at), new.obstacles.get(at)) else { return false };
                follow(&mut rock.x, Some(old.x), Some(new.x));
                follow(&mut rock.y, Some(old.y), Some(new.y));
                follow(&mut rock.radius, Some(old.radius), Some(new.radius));
            }
            [rock.x, rock.y] = space.inside([rock.x, rock.y]);
            true
        });
        for (&PlacedObstacle { x, y, radius, .. }, at) in new.obstacles.iter().zip(0..).skip(old_obstacles.len()) {
            self.add_obstacle([x as f32, y as f32], radius as f32, Some(at));
        }

        self.food.retain_mut(|food| {
            if let Some(at) = food.listed.map(|at| at as usize) {
                let (Some(old), Some(new)) = (old_food.get(at), new.food.get(at)) else { return false };
                follow(&mut food.x, old.x, new.x);
                follow(&mut food.y, old.y, new.y);
                follow(&mut food.amount, Some(old.amount), Some(new.amount));
                food.full = new.amount as f32;
            }
            [food.x, food.y] = space.inside([food.x, food.y]);
            true
        });
        for (&PlacedFood { x, y, amount, .. }, at) in new.food.iter().zip(0..).skip(old_food.len()) {
            self.add_food([x, y], amount as f32, Some(at));
        }
    }
}
