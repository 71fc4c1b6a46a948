//! Food and obstacles.

use flockd_scenario::{PlacedFood, PlacedObstacle};

use super::objects::{Food, Obstacle};
use super::state::World;
use crate::math::random::Purpose;
use crate::solid::Point;

/// How far from the edges food appears.
const FOOD_MARGIN: f32 = 50.0;
/// Points tried for a food. If obstacles cover them all, the last will do.
const ATTEMPTS: u32 = 64;
/// A food that refills tries this many points anywhere, and then as many in each of ever smaller squares around itself.
const ATTEMPTS_EACH: u32 = 8;
const SQUARES: u32 = 16;

impl World {
    /// The food's part of step 7. Returns whether any food moved.
    pub(crate) fn refill_food(&mut self) -> bool {
        let mut moved = false;
        for at in 0..self.food.len() {
            if self.food[at].amount < 0.0 {
                let [x, y] = self.position_for_refill(&self.food[at]);
                self.food[at] = Food { x, y, amount: self.food[at].full, ..self.food[at] };
                moved = true;
            }
        }
        moved
    }

    /// A random point for a food that has run out, on its own side of every fence. If it finds none, it stays.
    fn position_for_refill(&self, food: &Food) -> [f32; 2] {
        let solids = self.solids();
        if !self.arithmetic.fences_reach || solids.is_empty() {
            return self.position_for_food(food.id, [None; 2]);
        }
        let (space, rng, old) = (self.model.space, self.rng(), [food.x, food.y]);
        let attempt = |nth: u32| {
            space.inside([0, 1].map(|axis| {
                let side = space.size[axis];
                let margin = FOOD_MARGIN.min(side / 4.0);
                let reach = side / (1 << (nth / ATTEMPTS_EACH)) as f32;
                let (mut low, mut high) = ((old[axis] - reach).max(margin), (old[axis] + reach).min(side - margin));
                if low >= high {
                    (low, high) = ((old[axis] - reach).max(0.0), (old[axis] + reach).min(side));
                }
                low + (high - low) * rng.draws(Purpose::Food, 2 * nth + axis as u32).uniform(food.id)
            }))
        };
        let is_open = |&point: &[f32; 2]| {
            !solids.obstacles.covers(Point::of(point), 0.0) && !solids.fences_off_food(point, space.offset(point, old))
        };
        (0..ATTEMPTS_EACH * SQUARES).map(attempt).find(is_open).unwrap_or(old)
    }

    /// The coordinates that are `given`, and for the others random ones that keep clear of edges and obstacles.
    fn position_for_food(&self, id: u32, given: [Option<f64>; 2]) -> [f32; 2] {
        let space = self.model.space;
        let rng = self.rng();
        let attempt = |nth: u32| {
            space.inside([0, 1].map(|axis| {
                let side = space.size[axis];
                let draw = rng.draws(Purpose::Food, 2 * nth + axis as u32).uniform(id);
                let margin = FOOD_MARGIN.min(side / 4.0);
                given[axis].map_or(margin + draw * (side - 2.0 * margin), |x| x as f32)
            }))
        };
        let covers = |obstacle: &Obstacle, point| {
            let [x, y] = space.offset([obstacle.x, obstacle.y], point);
            x * x + y * y < obstacle.radius * obstacle.radius
        };
        let attempts = if given.contains(&None) { ATTEMPTS } else { 0 };
        let clear =
            (0..attempts).map(attempt).find(|&point| !self.obstacles.iter().any(|obstacle| covers(obstacle, point)));
        clear.unwrap_or_else(|| attempt(attempts))
    }

    pub(crate) fn add_food(&mut self, given: [Option<f64>; 2], amount: f32, listed: Option<u32>) -> u32 {
        let id = self.next_food;
        self.next_food += 1;
        let [x, y] = self.position_for_food(id, given);
        self.food.push(Food { id, x, y, amount, full: amount, put_at: listed.is_none().then_some([x, y]), listed });
        id
    }

    /// The obstacles, to be changed.
    pub(crate) fn obstacles_mut(&mut self) -> &mut Vec<Obstacle> {
        self.solids.obstacles.take();
        &mut self.obstacles
    }

    pub(crate) fn add_obstacle(&mut self, point: [f32; 2], radius: f32, listed: Option<u32>) -> u32 {
        let id = self.next_obstacle;
        let [x, y] = self.model.space.inside(point);
        self.next_obstacle += 1;
        self.obstacles_mut().push(Obstacle { id, x, y, radius, listed });
        id
    }

    /// Carries over to the obstacles what has changed in the scenario's list since it was `old_obstacles`.
    pub(crate) fn follow_obstacles(&mut self, old_obstacles: &[PlacedObstacle]) {
        let (new, space) = (self.scenario.clone(), self.model.space);
        self.obstacles_mut().retain_mut(|obstacle| {
            if let Some(at) = obstacle.listed.map(|at| at as usize) {
                let (Some(old), Some(new)) = (old_obstacles.get(at), new.obstacles.get(at)) else { return false };
                follow(&mut obstacle.x, Some(old.x), Some(new.x));
                follow(&mut obstacle.y, Some(old.y), Some(new.y));
                follow(&mut obstacle.radius, Some(old.radius), Some(new.radius));
            }
            [obstacle.x, obstacle.y] = space.inside([obstacle.x, obstacle.y]);
            true
        });
        for (&PlacedObstacle { x, y, radius, .. }, at) in new.obstacles.iter().zip(0..).skip(old_obstacles.len()) {
            self.add_obstacle([x as f32, y as f32], radius as f32, Some(at));
        }
    }

    /// Likewise for the food.
    pub(crate) fn follow_food(&mut self, old_food: &[PlacedFood]) {
        let (new, space) = (self.scenario.clone(), self.model.space);
        if let Some(scratch) = &mut self.scratch {
            scratch.food_indexed = false;
        }
        // A food whose place is no longer written, as after an undo, goes to a random point again.
        for nth in 0..self.food.len() {
            let Food { id, listed, .. } = self.food[nth];
            let entries = listed.and_then(|at| old_food.get(at as usize).zip(new.food.get(at as usize)));
            if let Some((_, new)) = entries.filter(|(old, new)| old.x.is_some() && new.x.is_none())
                && self.arithmetic.lists_places
            {
                [self.food[nth].x, self.food[nth].y] = self.position_for_food(id, [new.x, new.y]);
            }
        }
        self.food.retain_mut(|food| {
            if let Some(at) = food.listed.map(|at| at as usize) {
                let (Some(old), Some(new)) = (old_food.get(at), new.food.get(at)) else { return false };
                food.put_at.take_if(|_| (old.x, old.y) != (new.x, new.y));
                follow(&mut food.x, old.x, new.x);
                follow(&mut food.y, old.y, new.y);
                follow(&mut food.amount, Some(old.amount), Some(new.amount));
                food.full = new.amount as f32;
            }
            [food.x, food.y] = space.inside([food.x, food.y]);
            food.put_at = food.put_at.map(|point| space.inside(point));
            true
        });
        for (&PlacedFood { x, y, amount, .. }, at) in new.food.iter().zip(0..).skip(old_food.len()) {
            self.add_food([x, y], amount as f32, Some(at));
        }
    }
}

/// Takes up a `new` value from the scenario, unless that is the `old` one, from which the state may have moved on.
fn follow(value: &mut f32, old: Option<f64>, new: Option<f64>) {
    *value = new.filter(|_| new != old).map_or(*value, |new| new as f32);
}
