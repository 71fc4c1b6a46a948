//! Food and obstacles.

use flockd_protocol::Scenario;
use flockd_protocol::scenario::{PlacedFood, PlacedObstacle, PlacedWall};

use super::state::World;
use crate::chance::Purpose;
use crate::props::{Food, Obstacle};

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
                self.food[at] = Food { x, y, amount: self.food[at].full, ..self.food[at] };
                moved = true;
            }
        }
        moved
    }

    /// The coordinates that are `given`, and for the others random ones that keep clear of edges and obstacles.
    fn spot_for_food(&self, id: u32, given: [Option<f64>; 2]) -> [f32; 2] {
        let space = self.model.space;
        let chance = self.chance();
        let attempt = |nth: u32| {
            space.inside([0, 1].map(|axis| {
                let side = space.size[axis];
                let draw = chance.draws(Purpose::Food, 2 * nth + axis as u32).uniform(id);
                let margin = FOOD_MARGIN.min(side / 4.0);
                given[axis].map_or(margin + draw * (side - 2.0 * margin), |x| x as f32)
            }))
        };
        let covers = |obstacle: &Obstacle, spot| {
            let [x, y] = space.offset([obstacle.x, obstacle.y], spot);
            x * x + y * y < obstacle.radius * obstacle.radius
        };
        let attempts = if given.contains(&None) { ATTEMPTS } else { 0 };
        let clear =
            (0..attempts).map(attempt).find(|&spot| !self.obstacles.iter().any(|obstacle| covers(obstacle, spot)));
        clear.unwrap_or_else(|| attempt(attempts))
    }

    pub(super) fn add_food(&mut self, given: [Option<f64>; 2], amount: f32, listed: Option<u32>) -> u32 {
        let id = self.next_food;
        self.next_food += 1;
        let [x, y] = self.spot_for_food(id, given);
        self.food.push(Food { id, x, y, amount, full: amount, listed });
        id
    }

    pub(super) fn add_obstacle(&mut self, spot: [f32; 2], radius: f32, listed: Option<u32>) -> u32 {
        let id = self.next_obstacle;
        let [x, y] = self.model.space.inside(spot);
        self.next_obstacle += 1;
        self.obstacles.push(Obstacle { id, x, y, radius, listed });
        id
    }

    /// The scenario with the food, obstacles and walls as they now stand, each food with the amount that it refills to.
    pub fn live_scenario(&self) -> Scenario {
        // The shortest decimal that reads back as the same 32 bits.
        let written = |value: f32| value.to_string().parse().unwrap_or(f64::from(value));
        let mut scenario = Scenario::clone(&self.scenario);
        let food = self.food.iter().map(|food| {
            let mut placed = PlacedFood::default();
            (placed.x, placed.y) = (Some(written(food.x)), Some(written(food.y)));
            placed.amount = written(food.full);
            placed
        });
        scenario.food = food.collect();
        let obstacles =
            self.obstacles.iter().map(|it| PlacedObstacle::new(written(it.x), written(it.y), written(it.radius)));
        scenario.obstacles = obstacles.collect();
        let walls = self.walls.iter().map(|wall| wall.points.iter().map(|point| point.map(written)).collect());
        scenario.walls = walls.map(PlacedWall::new).collect();
        scenario.sliders.retain_mut(|slider| self.live_path(&slider.path).map(|path| slider.path = path).is_some());
        let formulas = self.scenario.formulas.iter();
        scenario.formulas = formulas.filter_map(|(path, it)| Some((self.live_path(path)?, it.clone()))).collect();
        scenario
    }

    /// A path names a food, obstacle or wall by its place in the list, and that one or those before it may be gone.
    fn live_path(&self, path: &str) -> Option<String> {
        let steps: Vec<&str> = path.splitn(3, '.').collect();
        let [list, place, key] = steps[..] else { return Some(path.into()) };
        let listed = place.parse().ok();
        let place = match list {
            "food" => self.food.iter().position(|food| food.listed == listed),
            "obstacles" => self.obstacles.iter().position(|obstacle| obstacle.listed == listed),
            "walls" => self.walls.iter().position(|wall| {
                let point = key.split('.').nth(1).and_then(|nth| nth.parse().ok());
                wall.listed == listed && point.is_some_and(|nth: usize| nth < wall.points.len())
            }),
            _ => return Some(path.into()),
        }?;
        Some(format!("{list}.{place}.{key}"))
    }

    /// Carries over to the state what has changed in the scenario's lists since `old`, and nothing else.
    pub(super) fn follow_props(&mut self, old: Option<&Scenario>) {
        let new = self.scenario.clone();
        let space = self.model.space;
        let (old_obstacles, old_food) = old.map_or((&[][..], &[][..]), |old| (&old.obstacles, &old.food));
        let follow = |value: &mut f32, old: Option<f64>, new: Option<f64>| {
            *value = new.filter(|_| new != old).map_or(*value, |new| new as f32);
        };

        self.obstacles.retain_mut(|obstacle| {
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
