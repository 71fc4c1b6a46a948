//! The sections of a checkpoint. New state gets a new section: a checkpoint without it leaves that state at its default.

use flockd_scenario::input::excerpt;

use super::bytes::{CheckpointError, Input, Output, damaged};
use crate::world::flock::Flock;
use crate::world::game::Game;
use crate::world::objects::{Food, Obstacle, Wall};
use crate::world::state::{Visit, World};

type Read = Result<(), CheckpointError>;

pub struct Section {
    pub tag: &'static [u8; 4],
    pub write: fn(&World, &mut Output),
    /// It is called until the section is used up, so for a list it reads one entry.
    pub read: fn(&mut World, &mut Input) -> Read,
}

pub const GAME: &[u8; 4] = b"GAME";
pub const SECTIONS: &[Section] = &[
    Section { tag: b"NEXT", write: write_next_ids, read: read_next_ids },
    Section { tag: b"FOOD", write: write_food, read: read_food },
    Section { tag: b"OBST", write: write_obstacles, read: read_obstacle },
    Section { tag: b"WALL", write: write_walls, read: read_wall },
    Section { tag: b"VIST", write: write_visits, read: read_visit },
    Section { tag: b"BOID", write: write_flocks, read: read_flocks },
    Section { tag: b"COLS", write: write_columns, read: read_column },
    Section { tag: b"GRAS", write: write_grass, read: read_grass },
    Section { tag: b"FILD", write: write_fields, read: read_fields },
    Section { tag: GAME, write: write_game, read: read_game },
    Section { tag: b"FORC", write: write_forces, read: read_force },
];

/// The `listed` of a food, obstacle or wall that a command added.
const UNLISTED: u32 = u32::MAX;
/// The `put_at` of a food that no command has moved.
pub const NOWHERE: [f32; 2] = [-1.0; 2];

fn write_next_ids(world: &World, out: &mut Output) {
    out.words([world.next_boid, world.next_food, world.next_obstacle, world.next_wall]);
}

fn read_next_ids(world: &mut World, input: &mut Input) -> Read {
    for next in [&mut world.next_boid, &mut world.next_food, &mut world.next_obstacle, &mut world.next_wall] {
        *next = input.word()?;
    }
    Ok(())
}

pub fn read_id_and_listed(input: &mut Input) -> Result<(u32, Option<u32>), CheckpointError> {
    Ok((input.word()?, Some(input.word()?).filter(|&index| index != UNLISTED)))
}

fn write_food(world: &World, out: &mut Output) {
    for food in &world.food {
        out.words([food.id, food.listed.unwrap_or(UNLISTED)]);
        out.floats(&[food.x, food.y, food.amount, food.full]);
        out.floats(&food.put_at.unwrap_or(NOWHERE));
    }
}

fn read_food(world: &mut World, input: &mut Input) -> Read {
    let ((id, listed), [x, y], [amount, full]) = (read_id_and_listed(input)?, input.point()?, input.point()?);
    let put_at = Some(input.point()?).filter(|&point| point != NOWHERE);
    world.food.push(Food { id, x, y, amount, full, put_at, listed });
    Ok(())
}

fn write_obstacles(world: &World, out: &mut Output) {
    for obstacle in &world.obstacles {
        out.words([obstacle.id, obstacle.listed.unwrap_or(UNLISTED)]);
        out.floats(&[obstacle.x, obstacle.y, obstacle.radius]);
    }
}

pub fn read_obstacle(world: &mut World, input: &mut Input) -> Read {
    let ((id, listed), [x, y]) = (read_id_and_listed(input)?, input.point()?);
    world.obstacles.push(Obstacle { id, x, y, radius: input.float()?, listed });
    Ok(())
}

fn write_walls(world: &World, out: &mut Output) {
    for wall in world.walls.iter() {
        out.words([wall.id, wall.listed.unwrap_or(UNLISTED), wall.points.len() as u32]);
        out.floats(wall.points.as_flattened());
    }
}

pub fn read_wall(world: &mut World, input: &mut Input) -> Read {
    let (id, listed) = read_id_and_listed(input)?;
    let points = (0..input.word()?).map(|_| input.point()).collect::<Result<_, _>>()?;
    world.walls_mut().push(Wall { id, points, listed });
    Ok(())
}

fn write_visits(world: &World, out: &mut Output) {
    for visit in &world.visits {
        out.words([visit.id]);
        out.longs([visit.until]);
    }
}

pub fn read_visit(world: &mut World, input: &mut Input) -> Read {
    world.visits.push(Visit { id: input.word()?, until: input.long()? });
    Ok(())
}

fn write_flocks(world: &World, out: &mut Output) {
    for flock in &world.flocks {
        out.longs([flock.bites, flock.catches, flock.births, flock.deaths, flock.caught]);
        out.words([flock.steerable.into(), flock.added as u32, flock.len() as u32]);
        out.words(flock.boids.id.iter().copied());
        flock.boids.floats().into_iter().for_each(|column| out.floats(column));
        out.0.extend(&flock.rule);
    }
}

fn read_flocks(world: &mut World, input: &mut Input) -> Read {
    for flock in &mut world.flocks {
        for total in [&mut flock.bites, &mut flock.catches, &mut flock.births, &mut flock.deaths, &mut flock.caught] {
            *total = input.long()?;
        }
        flock.steerable = input.word()? != 0;
        flock.added = input.word()? as i32;
        let count = read_motion(flock, input)?;
        flock.rule = input.bytes(count)?.to_vec();
    }
    reset_columns(world);
    if input.0.is_empty() { Ok(()) } else { Err(damaged()) }
}

/// Reads a count, and that many ids, positions and velocities. Returns the count.
pub fn read_motion(flock: &mut Flock, input: &mut Input) -> Result<usize, CheckpointError> {
    let count = input.word()? as usize;
    flock.boids.id = input.words(count)?.collect();
    for column in flock.boids.floats_mut() {
        *column = input.floats(count)?;
    }
    Ok(count)
}

/// Gives each flock the columns of its species, with blank values.
pub fn reset_columns(world: &mut World) {
    if world.flocks.iter().any(|flock| flock.steerable) {
        world.recompile();
    }
    for (flock, species) in world.flocks.iter_mut().zip(&world.model.species) {
        flock.columns = species.columns.iter().map(|column| vec![column.info().blank; flock.len()]).collect();
    }
}

fn write_columns(world: &World, out: &mut Output) {
    for species in 0..world.flocks.len() {
        for (column, values) in world.columns(species) {
            out.words([species as u32]);
            out.block(column.name().as_bytes());
            out.floats(values);
        }
    }
}

fn read_column(world: &mut World, input: &mut Input) -> Read {
    let (species, name) = (input.word()? as usize, input.block()?);
    let columns = &world.model.species.get(species).ok_or_else(damaged)?.columns;
    let unknown = || {
        CheckpointError(format!(
            "has a column `{}`, which needs a newer flockd",
            excerpt(&String::from_utf8_lossy(name))
        ))
    };
    let index = columns.iter().position(|column| column.name().as_bytes() == name).ok_or_else(unknown)?;
    world.flocks[species].columns[index] = input.floats(world.flocks[species].len())?;
    Ok(())
}

fn write_grass(world: &World, out: &mut Output) {
    out.words(world.grass.iter().flat_map(|grass| grass.bare.iter().copied()));
}

pub fn read_grass(world: &mut World, input: &mut Input) -> Read {
    world.grass = world.empty_grass();
    if let Some(grass) = &mut world.grass {
        grass.bare = input.words((grass.columns * grass.rows) as usize)?.collect();
    }
    Ok(())
}

fn write_fields(world: &World, out: &mut Output) {
    world.fields.iter().for_each(|values| out.floats(values));
}

fn read_fields(world: &mut World, input: &mut Input) -> Read {
    for (values, field) in world.fields.iter_mut().zip(&world.model.fields) {
        *values = input.floats(field.cells())?.into();
    }
    Ok(())
}

fn write_game(world: &World, out: &mut Output) {
    out.block(&serde_json::to_vec(&world.game).expect("a game has only text keys"));
}

pub fn read_game(world: &mut World, input: &mut Input) -> Read {
    world.game = game_in(input)?;
    Ok(())
}

pub fn game_in(input: &mut Input) -> Result<Game, CheckpointError> {
    serde_json::from_slice(input.block()?).map_err(|_| damaged())
}

fn write_forces(world: &World, out: &mut Output) {
    for (id, force) in &world.forces.0 {
        out.words([*id]);
        out.floats(force);
    }
}

pub fn read_force(world: &mut World, input: &mut Input) -> Read {
    world.forces.0.push((input.word()?, input.point()?));
    Ok(())
}
