//! A world as bytes, exactly. `docs/history.md` gives the format.

use flockd_protocol::{Scenario, limits};

use super::{Patch, Rock, Visit, World};
use crate::columns::NO_RULE;

const MAGIC: &[u8; 4] = b"FLKC";
const FORMAT: u32 = 1;
/// The `listed` of a food or obstacle that a command added.
const UNLISTED: u32 = u32::MAX;

/// Why bytes are not a checkpoint.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the checkpoint {0}")]
pub struct CheckpointError(String);

fn damaged() -> CheckpointError {
    CheckpointError("is cut off or damaged".into())
}

impl World {
    /// All that is needed to go on from here to the same bits.
    pub fn save(&self) -> Vec<u8> {
        let scenario = self.scenario.to_value().to_string();
        let mut out = Output(Vec::with_capacity(scenario.len() + 25 * self.population() + 1_024));
        out.0.extend(MAGIC);
        out.words([FORMAT, scenario.len() as u32]);
        out.0.extend(scenario.as_bytes());
        out.longs([self.seed, self.tick, self.hash()]);
        out.words([self.next_boid, self.next_food, self.next_obstacle, self.food.len() as u32]);
        for food in &self.food {
            out.words([food.id, food.listed.unwrap_or(UNLISTED)]);
            out.floats(&[food.x, food.y, food.amount, food.full]);
        }
        out.words([self.obstacles.len() as u32]);
        for rock in &self.obstacles {
            out.words([rock.id, rock.listed.unwrap_or(UNLISTED)]);
            out.floats(&[rock.x, rock.y, rock.radius]);
        }
        out.words([self.visits.len() as u32]);
        for visit in &self.visits {
            out.words([visit.id]);
            out.longs([visit.until]);
        }
        for flock in &self.flocks {
            out.longs([flock.bites, flock.catches]);
            out.words([flock.len() as u32]);
            out.words(flock.boids.id.iter().copied());
            flock.boids.floats().into_iter().for_each(|column| out.floats(column));
            out.0.extend(&flock.rule);
        }
        out.words([checksum(&out.0)]);
        out.0
    }

    /// The world that [`World::save`] wrote, with this or an earlier version.
    pub fn load(bytes: &[u8]) -> Result<Self, CheckpointError> {
        let mut input = Input(bytes.strip_prefix(MAGIC).ok_or_else(damaged)?);
        match input.word()? {
            FORMAT => {}
            format => return Err(CheckpointError(format!("has format {format}, which needs a newer flockd"))),
        }
        let sum = input.0.split_off(input.0.len().saturating_sub(4)..).ok_or_else(damaged)?;
        if sum != checksum(&bytes[..bytes.len() - 4]).to_le_bytes() {
            return Err(damaged());
        }
        let length = input.word()? as usize;
        let value = serde_json::from_slice(input.bytes(length)?).map_err(|_| damaged())?;
        let scenario =
            Scenario::from_value(value).map_err(|faults| CheckpointError(format!("has a bad scenario: {faults}")))?;
        let mut world = Self::empty(scenario.into(), input.long()?);
        world.tick = input.long()?;
        let hash = input.long()?;
        (world.next_boid, world.next_food, world.next_obstacle) = (input.word()?, input.word()?, input.word()?);
        for _ in 0..input.word()? {
            let (id, listed) = (input.word()?, Some(input.word()?).filter(|&at| at != UNLISTED));
            let (x, y, amount, full) = (input.float()?, input.float()?, input.float()?, input.float()?);
            world.food.push(Patch { id, x, y, amount, full, listed });
        }
        for _ in 0..input.word()? {
            let (id, listed) = (input.word()?, Some(input.word()?).filter(|&at| at != UNLISTED));
            world.obstacles.push(Rock { id, x: input.float()?, y: input.float()?, radius: input.float()?, listed });
        }
        for _ in 0..input.word()? {
            world.visits.push(Visit { id: input.word()?, until: input.long()? });
        }
        for flock in &mut world.flocks {
            (flock.bites, flock.catches) = (input.long()?, input.long()?);
            let count = input.word()? as usize;
            flock.boids.id = input.words(count)?.collect();
            for column in flock.boids.floats_mut() {
                *column = input.words(count)?.map(f32::from_bits).collect();
            }
            flock.rule = input.bytes(count)?.to_vec();
        }
        if input.0.is_empty() && world.is_sound() && world.hash() == hash { Ok(world) } else { Err(damaged()) }
    }

    /// Whether the state keeps the promises that the tick and the stream rely on.
    fn is_sound(&self) -> bool {
        let [width, height] = self.model.space.size;
        let inside = |x: f32, y: f32| x.is_sign_positive() && y.is_sign_positive() && x < width && y < height;
        let modest = |value: f32| value.abs() <= 2.0 * limits::MAGNITUDE as f32;
        let rising = |mut ids: Vec<u32>, next: u32| {
            ids.push(next);
            ids.is_sorted_by(|a, b| a < b)
        };
        let mut ids: Vec<u32> = self.flocks.iter().flat_map(|flock| flock.boids.id.iter().copied()).collect();
        ids.sort_unstable();
        let boids = self.flocks.iter().zip(&self.model.kinds).all(|(flock, kind)| {
            let mut boids = (0..flock.len()).map(|at| flock.boids.get(at));
            boids.all(|it| {
                inside(it.position[0], it.position[1]) && it.velocity.into_iter().all(modest) && it.level.is_finite()
            }) && flock.rule.iter().all(|&rule| rule == NO_RULE || usize::from(rule) < kind.rules.len())
                && flock.bites.max(flock.catches) < 1 << 62
        });
        boids
            && self.tick.max(self.seed) <= limits::WHOLE
            && self.check_room_for(ids.len(), 0).and(self.check_props(0, 0)).is_ok()
            && self.food.iter().all(|food| inside(food.x, food.y) && modest(food.amount) && modest(food.full))
            && self.obstacles.iter().all(|rock| inside(rock.x, rock.y) && rock.radius >= 0.0 && modest(rock.radius))
            && rising(ids, self.next_boid)
            && rising(self.food.iter().map(|food| food.id).collect(), self.next_food)
            && rising(self.obstacles.iter().map(|rock| rock.id).collect(), self.next_obstacle)
            && rising(self.visits.iter().map(|visit| visit.id).collect(), self.next_boid)
    }
}

/// The CRC-32 that ends a checkpoint. It covers what the state's hash does not, such as the scenario and the seed.
fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

struct Output(Vec<u8>);

impl Output {
    fn words(&mut self, words: impl IntoIterator<Item = u32>) {
        self.0.extend(words.into_iter().flat_map(u32::to_le_bytes));
    }

    fn longs(&mut self, longs: impl IntoIterator<Item = u64>) {
        self.0.extend(longs.into_iter().flat_map(u64::to_le_bytes));
    }

    fn floats(&mut self, floats: &[f32]) {
        self.words(floats.iter().map(|float| float.to_bits()));
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], CheckpointError> {
        self.0.split_off(..count).ok_or_else(damaged)
    }

    fn words(&mut self, count: usize) -> Result<impl Iterator<Item = u32> + use<'a>, CheckpointError> {
        Ok(self.bytes(count.saturating_mul(4))?.as_chunks().0.iter().copied().map(u32::from_le_bytes))
    }

    fn word(&mut self) -> Result<u32, CheckpointError> {
        self.words(1)?.next().ok_or_else(damaged)
    }

    fn long(&mut self) -> Result<u64, CheckpointError> {
        Ok(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    fn float(&mut self) -> Result<f32, CheckpointError> {
        self.word().map(f32::from_bits)
    }
}
