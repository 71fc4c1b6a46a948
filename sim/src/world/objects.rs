//! Food, obstacles and walls, as a world holds them.

/// A food.
#[derive(Clone, Copy)]
pub struct Food {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    pub amount: f32,
    /// What it refills to.
    pub full: f32,
    /// Where a command last put it, if one has.
    pub put_at: Option<[f32; 2]>,
    /// Its index in the scenario's list, unless a command added it under an earlier engine.
    pub listed: Option<u32>,
}

/// An obstacle.
#[derive(Clone, Copy)]
pub struct Obstacle {
    pub id: u32,
    pub x: f32,
    pub y: f32,
    pub radius: f32,
    /// Its index in the scenario's list, unless a command added it under an earlier engine.
    pub listed: Option<u32>,
}

/// A wall.
#[derive(Clone)]
pub struct Wall {
    pub id: u32,
    /// Two or more. Unlike a boid, they may lie on the world's far edges.
    pub points: Vec<[f32; 2]>,
    /// Its index in the scenario's list, unless a command added it under an earlier engine.
    pub listed: Option<u32>,
}
