use std::collections::BTreeMap;

use super::bits::{CUT_OFF, Reader};
use super::boids::HUNGER_STEP;
use super::encode::SpeciesNames;
use super::{
    BOIDS, Chain, FOOD, FORMAT, Frame, FrameError, LEGEND, Legend, OBSTACLES, Prop, Props, SeenBoid, Sighting,
    assemble, checksum,
};
use crate::state::{Food, Obstacle};

/// Sections of boids in one frame.
const CHANNELS: usize = 1_024;

/// Follows a stream of binary frames.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    tick: u64,
    legend: Legend,
    food: BTreeMap<u32, [f32; 3]>,
    obstacles: BTreeMap<u32, [f32; 3]>,
    chains: Vec<Chain>,
}

impl Decoder {
    /// Takes in the next frame. After an error it holds nothing, until a keyframe comes.
    pub fn read(&mut self, frame: &[u8]) -> Result<(), FrameError> {
        self.read_sections(frame).inspect_err(|_| *self = Self::default())
    }

    /// The tick of the last frame.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The boids of the last frame.
    pub fn population(&self) -> usize {
        self.chains.iter().map(|chain| chain.boids.len()).sum()
    }

    /// The food and the obstacles, for passing them on.
    #[doc(hidden)]
    pub fn props(&self) -> [Vec<Prop>; 2] {
        [&self.food, &self.obstacles].map(|props| props.iter().map(|(&id, &values)| (id, values)).collect())
    }

    /// The boids of the species at this place in the legend, as far as a viewer knows them, for encoding them again.
    #[doc(hidden)]
    pub fn sightings(&self, species: usize) -> impl Iterator<Item = Sighting> {
        self.chains
            .iter()
            .filter(move |chain| usize::from(chain.channel().species) == species)
            .flat_map(Chain::sightings)
    }

    /// The frame that lets another viewer join this stream here.
    #[doc(hidden)]
    pub fn keyframe(&self) -> Vec<u8> {
        let [food, obstacles] = self.props();
        let mut sections =
            vec![self.legend.section(), Props::Food.section(None, &food), Props::Obstacles.section(None, &obstacles)];
        sections.extend(self.chains.iter().map(Chain::keyframe));
        assemble(self.tick, sections.iter().map(Vec::as_slice))
    }

    /// The world after the last frame.
    pub fn frame(&self) -> Frame {
        let mut boids = Vec::new();
        for chain in &self.chains {
            let species = &self.legend.species[usize::from(chain.channel().species)];
            boids.extend(chain.boids.iter().map(|boid| {
                let [x, y] = boid.square.map(|square| (square as f32 + 0.5) / chain.scale());
                SeenBoid {
                    id: boid.id,
                    species: species.name.clone(),
                    x,
                    y,
                    heading: f32::from(boid.heading) * (360.0 / 256.0),
                    hunger: species.feeds.then_some(boid.hunger as f32 * HUNGER_STEP),
                    rule: boid.rule.checked_sub(1).map(|index| species.rules[usize::from(index)].clone()),
                }
            }));
        }
        boids.sort_by_key(|boid| boid.id);
        Frame {
            tick: self.tick,
            run: self.legend.run,
            food: self.food.iter().map(|(&id, &[x, y, amount])| Food { id, x, y, amount }).collect(),
            obstacles: self.obstacles.iter().map(|(&id, &[x, y, radius])| Obstacle { id, x, y, radius }).collect(),
            boids,
        }
    }

    fn read_sections(&mut self, frame: &[u8]) -> Result<(), FrameError> {
        let (body, sum) = frame.split_last_chunk().ok_or(CUT_OFF)?;
        if checksum(body) != u32::from_le_bytes(*sum) {
            return Err(FrameError("its checksum does not match"));
        }
        let mut input = Reader::new(body);
        if input.bits(8)? != u32::from(FORMAT) {
            return Err(FrameError("its format is unknown"));
        }
        self.tick = input.varint()?;
        let mut known = std::mem::take(&mut self.chains);
        while input.bytes_left() > 0 {
            let kind = input.bits(8)? as u8;
            let section = &mut Reader::new(input.block()?);
            match kind {
                LEGEND => {
                    *self = Self { tick: self.tick, legend: read_legend(section)?, ..Self::default() };
                    known.clear();
                }
                FOOD => read_props(section, &mut self.food)?,
                OBSTACLES => read_props(section, &mut self.obstacles)?,
                BOIDS => {
                    let chain = Chain::read(section, &self.legend, &mut known)?;
                    if self.chains.len() == CHANNELS || self.chains.iter().any(|it| it.channel() == chain.channel()) {
                        return Err(FrameError("it has too many sections"));
                    }
                    self.chains.push(chain);
                }
                _ => {}
            }
        }
        if self.legend.size[0] > 0.0 { Ok(()) } else { Err(FrameError("a delta has no keyframe before it")) }
    }
}

fn read_legend(input: &mut Reader) -> Result<Legend, FrameError> {
    let (run, size) = (input.count(u32::MAX as usize)? as u32, [input.float()?, input.float()?]);
    if size[0].min(size[1]) <= 0.0 {
        return Err(FrameError("the world has no size"));
    }
    let mut legend = Legend { run, size, wrap: input.bits(8)? & 1 == 1, species: Vec::new() };
    // Each boid gets a copy of its names, so their length must be bounded.
    let name = |input: &mut Reader| {
        Some(input.text()?).filter(|name| name.len() <= 256).ok_or(FrameError("a name is too long"))
    };
    for _ in 0..input.count(255)? {
        let (species, feeds) = (name(input)?, input.bits(8)? & 1 == 1);
        let rules = (0..input.count(255)?).map(|_| name(input)).collect::<Result<_, _>>()?;
        legend.species.push(SpeciesNames { name: species, feeds, rules });
    }
    Ok(legend)
}

fn read_props(input: &mut Reader, props: &mut BTreeMap<u32, [f32; 3]>) -> Result<(), FrameError> {
    if input.bits(8)? & 1 == 1 {
        props.clear();
    }
    for _ in 0..input.varint()? {
        props.remove(&(input.count(u32::MAX as usize)? as u32));
    }
    for _ in 0..input.varint()? {
        props.insert(input.count(u32::MAX as usize)? as u32, [input.float()?, input.float()?, input.float()?]);
    }
    Ok(())
}
