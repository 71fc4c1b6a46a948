//! A world as bytes, exactly. `docs/history.md` describes the format.

mod bytes;
mod sections;
mod untagged;
mod validate;

pub use bytes::CheckpointError;
use bytes::{Input, Output, damaged};
use flockd_scenario::Scenario;
use sections::SECTIONS;

use crate::model::arithmetic::Arithmetic;
use crate::{ENGINE, World};

const MAGIC: &[u8; 4] = b"FLKC";
const FORMAT: u32 = 3;
/// The section that every checkpoint begins with: the scenario, the seed, the tick and the hash.
const HEAD: &[u8; 4] = b"HEAD";

impl World {
    /// All that is needed to go on from here to the same bits.
    pub fn save(&self) -> Vec<u8> {
        let scenario = serde_json::to_vec(&self.scenario).expect("a scenario has only text keys");
        let mut out = Output(Vec::with_capacity(scenario.len() + 25 * self.population() + 4 * self.cells() + 1_024));
        out.0.extend(MAGIC);
        out.words([FORMAT]);
        write_section(&mut out, HEAD, |out| {
            out.block(&scenario);
            out.longs([self.seed, self.tick, self.hash()]);
        });
        for section in SECTIONS {
            write_section(&mut out, section.tag, |out| (section.write)(self, out));
        }
        out.words([checksum(&out.0)]);
        out.0
    }

    /// The world that [`World::save`] wrote, in this or an earlier version.
    pub fn load(bytes: &[u8]) -> Result<Self, CheckpointError> {
        let (body, sum) = bytes.split_last_chunk().ok_or_else(damaged)?;
        let mut input = Input(body);
        let (format, is_tagged) = read_format(&mut input)?;
        if u32::from_le_bytes(*sum) != checksum(body) {
            return Err(damaged());
        }
        let mut json = serde_json::Deserializer::from_slice(input.block()?);
        let scenario = Scenario::from_stored(&mut json)
            .map_err(|faults| CheckpointError(format!("has a bad scenario: {faults}")))?;
        let mut world = Self::empty(scenario.into(), input.long()?, Arithmetic::of(ENGINE));
        world.tick = input.long()?;
        let hash = input.long()?;
        if is_tagged {
            read_sections(&mut world, input)?
        } else {
            untagged::read(&mut world, input, format)?
        }
        world.validate().map_err(|part| CheckpointError(format!("is damaged in its {part}")))?;
        world.compile_players();
        if world.hash() == hash { Ok(world) } else { Err(damaged()) }
    }
}

/// The seed in a checkpoint, without loading it.
pub(crate) fn seed_of(bytes: &[u8]) -> Result<u64, CheckpointError> {
    let mut input = Input(bytes);
    read_format(&mut input)?;
    input.block()?;
    input.long()
}

/// Whether a checkpoint holds the rules of any player, without loading it.
pub(crate) fn has_players_rules(bytes: &[u8]) -> Result<bool, CheckpointError> {
    let mut input = Input(bytes.split_last_chunk::<4>().ok_or_else(damaged)?.0);
    let (_, is_tagged) = read_format(&mut input)?;
    input.block()?;
    input.bytes(3 * size_of::<u64>())?;
    while is_tagged && !input.0.is_empty() {
        let (tag, mut content) = (input.bytes(HEAD.len())?, Input(input.block()?));
        if tag == sections::GAME {
            return Ok(sections::game_in(&mut content)?.has_rules());
        }
    }
    Ok(false)
}

/// Reads up to the scenario. Returns the format, and whether the checkpoint has tagged sections.
fn read_format(input: &mut Input) -> Result<(u32, bool), CheckpointError> {
    input.0 = input.0.strip_prefix(MAGIC).ok_or_else(damaged)?;
    let format = input.word()?;
    if !(1..=FORMAT).contains(&format) {
        return Err(CheckpointError(format!("has format {format}, which needs a newer flockd")));
    }
    // An untagged one has its scenario's length here, and these four bytes as a length would be over a gigabyte.
    let is_tagged = input.0.starts_with(HEAD);
    input.bytes(if is_tagged { HEAD.len() + size_of::<u32>() } else { 0 })?;
    Ok((format, is_tagged))
}

/// Writes a tag, a length and the content. A section with no content is left out.
fn write_section(out: &mut Output, tag: &[u8; 4], write: impl FnOnce(&mut Output)) {
    let start = out.0.len();
    out.0.extend(tag);
    out.words([0]);
    let content = out.0.len();
    write(out);
    match out.0.len() - content {
        0 => out.0.truncate(start),
        length => out.0[start + tag.len()..content].copy_from_slice(&(length as u32).to_le_bytes()),
    }
}

fn read_sections(world: &mut World, mut input: Input) -> Result<(), CheckpointError> {
    // Sections come in the order of the table, so a later one can rely on the earlier ones.
    let mut remaining = SECTIONS.iter();
    while !input.0.is_empty() {
        let tag = input.bytes(HEAD.len())?;
        let Some(section) = remaining.find(|section| section.tag == tag) else {
            return Err(CheckpointError(format!("has a section `{}`, which needs a newer flockd", tag.escape_ascii())));
        };
        let mut content = Input(input.block()?);
        while !content.0.is_empty() {
            let left = content.0.len();
            (section.read)(world, &mut content)?;
            if content.0.len() == left {
                return Err(damaged());
            }
        }
    }
    Ok(())
}

/// The CRC-32 that ends a checkpoint. It covers what the state's hash does not, such as the scenario and the seed.
fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}
