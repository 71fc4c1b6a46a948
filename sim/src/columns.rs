//! Things in the plane, stored as a struct of arrays.

/// Boids of one species. An index of food or obstacles uses the same columns.
#[derive(Clone, Default)]
pub struct Columns {
    /// A boid's id, or the place of a food or obstacle in its list.
    pub id: Vec<u32>,
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub vx: Vec<f32>,
    pub vy: Vec<f32>,
    /// A boid's hunger, or an obstacle's radius.
    pub level: Vec<f32>,
}

/// Some rows of [`Columns`], for one thread to write.
pub struct Rows<'a> {
    /// The place of the first.
    pub first: usize,
    pub id: &'a mut [u32],
    /// As in [`Columns::floats`].
    pub floats: [&'a mut [f32]; 5],
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        self.id.len()
    }

    /// The first `count`, and the rest.
    pub fn split(mut self, count: usize) -> (Self, Self) {
        let floats = self.floats.each_mut().map(|column| column.split_off_mut(count..).expect("it has that many"));
        let (before, id) = self.id.split_at_mut(count);
        (Self { id: before, ..self }, Self { first: self.first + count, id, floats })
    }
}

/// One row of [`Columns`].
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub id: u32,
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    pub level: f32,
}

impl Columns {
    pub fn len(&self) -> usize {
        self.id.len()
    }

    #[inline(always)]
    pub fn position(&self, at: usize) -> [f32; 2] {
        [self.x[at], self.y[at]]
    }

    #[inline]
    pub fn get(&self, at: usize) -> Row {
        Row {
            id: self.id[at],
            position: self.position(at),
            velocity: [self.vx[at], self.vy[at]],
            level: self.level[at],
        }
    }

    pub fn set(&mut self, at: usize, row: Row) {
        self.id[at] = row.id;
        [self.x[at], self.y[at]] = row.position;
        [self.vx[at], self.vy[at]] = row.velocity;
        self.level[at] = row.level;
    }

    pub fn push(&mut self, row: Row) {
        let at = self.len();
        self.resize(at + 1);
        self.set(at, row);
    }

    pub fn resize(&mut self, len: usize) {
        self.id.resize(len, 0);
        self.floats_mut().into_iter().for_each(|column| column.resize(len, 0.0));
    }

    /// The first `count`.
    pub fn rows(&mut self, count: usize) -> Rows<'_> {
        let Self { id, x, y, vx, vy, level } = self;
        Rows { first: 0, id: &mut id[..count], floats: [x, y, vx, vy, level].map(|column| &mut column[..count]) }
    }

    pub fn floats(&self) -> [&Vec<f32>; 5] {
        [&self.x, &self.y, &self.vx, &self.vy, &self.level]
    }

    pub fn floats_mut(&mut self) -> [&mut Vec<f32>; 5] {
        [&mut self.x, &mut self.y, &mut self.vx, &mut self.vy, &mut self.level]
    }
}

/// The `rule` of a boid that followed none.
pub const NO_RULE: u8 = u8::MAX;

/// The boids of one species, in the order that the last tick left them. That order decides the order of sums, so it
/// is part of the state.
#[derive(Clone, Default)]
pub struct Flock {
    pub boids: Columns,
    pub rule: Vec<u8>,
    pub bites: u64,
    pub catches: u64,
}

impl Flock {
    pub fn len(&self) -> usize {
        self.boids.len()
    }

    pub fn push(&mut self, boid: Row) {
        self.boids.push(boid);
        self.rule.push(NO_RULE);
    }

    pub fn find(&self, id: u32) -> Option<usize> {
        self.boids.id.iter().position(|&other| other == id)
    }

    /// Keeps the boids whose ids pass, in their order.
    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        let mut kept = 0;
        for at in 0..self.len() {
            if keep(self.boids.id[at]) {
                self.boids.set(kept, self.boids.get(at));
                self.rule[kept] = self.rule[at];
                kept += 1;
            }
        }
        self.boids.resize(kept);
        self.rule.truncate(kept);
    }
}
