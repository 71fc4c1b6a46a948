//! A running world, written as a scenario. Food, obstacles and walls that commands place are part of that.

use std::sync::Arc;

use flockd_protocol::Command;
use flockd_scenario::{Expression, PlacedFood, PlacedObstacle, PlacedWall, Scenario};

use super::objects::Food;
use super::state::World;
use super::walls::points_of;

impl World {
    /// The scenario whose start has all that people have done to this world: its values, the obstacles and walls, the
    /// food where it was put, and the boids that were added or removed. What the world has done by itself is left out.
    pub fn edited_scenario(&self) -> Scenario {
        let mut scenario = self.live_scenario();
        for (placed, food) in Arc::make_mut(&mut scenario.food).iter_mut().zip(&self.food) {
            match (food.put_at, food.listed.and_then(|at| self.scenario.food.get(at as usize))) {
                (Some(position), _) => [placed.x, placed.y] = position.map(|x| Some(written(x))),
                (None, Some(listed)) => placed.clone_from(listed),
                (None, None) => {}
            }
        }
        for (at, (name, species)) in scenario.species.iter_mut().enumerate() {
            let more = self.flocks[at].added.saturating_add(self.visitors_of(at) as i32);
            let path = format!("species.{name}.count");
            match scenario.formulas.get_mut(&path) {
                _ if more == 0 => {}
                Some(formula) => *formula = Expression::Text(format!("({}) + {more}", formula.text())),
                None => {
                    species.count = species.population().saturating_add_signed(more);
                    Arc::make_mut(&mut species.boids).truncate(species.count as usize);
                }
            }
        }
        scenario.at_start()
    }

    pub(crate) fn visitors_of(&self, species: usize) -> usize {
        self.flocks[species].boids.id.iter().filter(|&&id| self.is_visitor(id)).count()
    }

    /// The scenario with the food, obstacles and walls as they now stand, each food with the amount that it refills to.
    pub fn live_scenario(&self) -> Scenario {
        let mut scenario = self.placed_scenario();
        scenario.food = Arc::new(self.food.iter().map(standing).collect());
        scenario
    }

    /// The scenario with all that commands have placed. It differs from [`World::scenario`] only in a world that an
    /// earlier engine has run.
    pub fn placed_scenario(&self) -> Scenario {
        let (food, obstacles, walls) = (self.placed_food(None), self.placed_obstacles(), self.placed_walls());
        self.with_live_paths(Scenario { food, obstacles, walls, ..Scenario::clone(&self.scenario) }, "")
    }

    /// Writes into the scenario what a command that has applied did to the food, the obstacles or the walls.
    pub(crate) fn list_places(&mut self, command: &Command) {
        use Command::*;
        let (list, moved_food) = match *command {
            _ if !self.arithmetic.lists_places => return,
            PlaceFood { id, .. } => ("food", Some(id)),
            AddFood { .. } | RemoveFood { .. } => ("food", None),
            AddObstacle { .. } | MoveObstacle { .. } | RemoveObstacle { .. } => ("obstacles", None),
            AddWall { .. } | MoveWall { .. } | RemoveWall { .. } => ("walls", None),
            _ => return,
        };
        let mut scenario = self.with_live_paths(Scenario::clone(&self.scenario), list);
        match list {
            "food" => {
                scenario.food = self.placed_food(moved_food);
                self.food.iter_mut().zip(0..).for_each(|(food, at)| food.listed = Some(at));
            }
            "obstacles" => {
                scenario.obstacles = self.placed_obstacles();
                self.obstacles.iter_mut().zip(0..).for_each(|(obstacle, at)| obstacle.listed = Some(at));
            }
            _ => {
                scenario.walls = self.placed_walls();
                self.walls_mut().iter_mut().zip(0..).for_each(|(wall, at)| wall.listed = Some(at));
            }
        }
        if !scenario.formulas.is_empty() {
            self.formulas = self.formulas_of(&scenario);
        }
        self.scenario = scenario.into();
    }

    /// Whether a formula sets a number of this entry of a list. The entry then stays as it is written.
    fn has_formula(&self, list: &str, listed: Option<u32>) -> bool {
        let formulas = &self.scenario.formulas;
        listed.is_some_and(|at| {
            !formulas.is_empty() && formulas.keys().any(|path| path.starts_with(&format!("{list}.{at}.")))
        })
    }

    /// Food stays as it is listed wherever it has gone since, apart from one that has just been `moved`.
    fn placed_food(&self, moved: Option<u32>) -> Arc<Vec<PlacedFood>> {
        let placed = |food: &Food| match food.listed.and_then(|at| self.scenario.food.get(at as usize)) {
            Some(listed) if moved != Some(food.id) || self.has_formula("food", food.listed) => listed.clone(),
            Some(listed) => PlacedFood { amount: listed.amount, ..standing(food) },
            None => standing(food),
        };
        Arc::new(self.food.iter().map(placed).collect())
    }

    /// One that has not moved stays as it is written, with any digits that 32 bits do not hold.
    fn placed_obstacles(&self) -> Arc<Vec<PlacedObstacle>> {
        let obstacles = self.obstacles.iter().map(|it| {
            let stays = |listed: &&PlacedObstacle| {
                [listed.x, listed.y, listed.radius].map(|x| x as f32) == [it.x, it.y, it.radius]
                    || self.has_formula("obstacles", it.listed)
            };
            let listed = it.listed.and_then(|at| self.scenario.obstacles.get(at as usize)).filter(stays);
            listed.cloned().unwrap_or_else(|| PlacedObstacle {
                x: written(it.x),
                y: written(it.y),
                radius: written(it.radius),
            })
        });
        Arc::new(obstacles.collect())
    }

    fn placed_walls(&self) -> Arc<Vec<PlacedWall>> {
        let walls = self.walls.iter().map(|wall| {
            let stays =
                |listed: &&PlacedWall| points_of(listed) == wall.points || self.has_formula("walls", wall.listed);
            let listed = wall.listed.and_then(|at| self.scenario.walls.get(at as usize)).filter(stays);
            listed
                .cloned()
                .unwrap_or_else(|| PlacedWall { points: wall.points.iter().map(|point| point.map(written)).collect() })
        });
        Arc::new(walls.collect())
    }

    /// The scenario with the paths of its sliders and formulas that begin with `start` fitted to the world's lists.
    fn with_live_paths(&self, mut scenario: Scenario, start: &str) -> Scenario {
        let live = |path: &str| if path.starts_with(start) { self.live_path(path) } else { Some(path.into()) };
        scenario.sliders.retain_mut(|slider| live(&slider.path).map(|path| slider.path = path).is_some());
        scenario.formulas = scenario.formulas.into_iter().filter_map(|(path, it)| Some((live(&path)?, it))).collect();
        scenario
    }

    /// A path names a food, obstacle or wall by its index in the list, and that one or those before it may be gone.
    fn live_path(&self, path: &str) -> Option<String> {
        let steps: Vec<&str> = path.splitn(3, '.').collect();
        let [list, place, key] = steps[..] else { return Some(path.into()) };
        let listed = place.parse().ok();
        let place = match list {
            "food" => self.food.iter().position(|food| food.listed == listed),
            "obstacles" => self.obstacles.iter().position(|obstacle| obstacle.listed == listed),
            "walls" => self.walls.iter().position(|wall| {
                let point = key.split('.').nth(1).and_then(|nth| nth.parse().ok());
                let has_point = point.is_some_and(|nth: usize| nth < wall.points.len());
                wall.listed == listed && (has_point || self.has_formula("walls", listed))
            }),
            _ => return Some(path.into()),
        }?;
        Some(format!("{list}.{place}.{key}"))
    }
}

fn standing(food: &Food) -> PlacedFood {
    PlacedFood { x: Some(written(food.x)), y: Some(written(food.y)), amount: written(food.full) }
}

/// The shortest decimal that reads back as the same 32 bits.
fn written(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::from(value))
}
