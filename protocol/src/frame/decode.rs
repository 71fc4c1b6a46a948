use std::collections::BTreeMap;

use flockd_scenario::limits;

use super::bits::{CUT_OFF, Reader};
use super::boids::ENERGY_STEP;
use super::encode::SpeciesNames;
use super::variables::values;
use super::{
    BOIDS, Chain, Channel, FIELD, FOOD, FORMAT, Frame, FrameError, GRASS, LEGEND, Legend, NO_KEYFRAME, OBSTACLES,
    OWNERS, Owners, Prop, Props, RawBoid, SeenBoid, SeenField, SeenGrass, TRAIT_NAMES, TRAITS, Traits, VARIABLE_NAMES,
    VARIABLES, Variables, WALLS, assemble, checksum, walls_section,
};
use crate::state::{Food, Obstacle, Wall};

/// Sections of boids in one frame.
const CHANNELS: usize = 1_024;
const TOO_MANY: FrameError = FrameError("it has too many sections");

/// Follows a stream of binary frames.
#[derive(Clone, Debug, Default)]
pub struct Decoder {
    tick: u64,
    legend: Legend,
    food: BTreeMap<u32, [f32; 3]>,
    obstacles: BTreeMap<u32, [f32; 3]>,
    walls: BTreeMap<u32, Vec<[f32; 2]>>,
    grass: Option<SeenGrass>,
    fields: BTreeMap<String, SeenField>,
    chains: Vec<Chain>,
    /// Of the channels whose species has any.
    traits: BTreeMap<Channel, Traits>,
    variables: BTreeMap<Channel, Variables>,
    /// Of the channels that have had any.
    owners: BTreeMap<Channel, Owners>,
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
    pub fn props(&self) -> [Vec<Prop>; 2] {
        [&self.food, &self.obstacles].map(|props| props.iter().map(|(&id, &values)| (id, values)).collect())
    }

    /// The boids of the species at this index in the legend, as far as a viewer knows them, for encoding them again.
    pub fn raw_boids(&self, species: usize) -> impl Iterator<Item = RawBoid> {
        self.chains_of(species).flat_map(Chain::raw_boids)
    }

    /// A column for each trait of that species, in the order of [`Decoder::raw_boids`].
    pub fn trait_values(&self, species: usize) -> Vec<Vec<f32>> {
        let names = self.legend.species.get(species).into_iter().flat_map(|species| &species.traits);
        let boids = || self.chains_of(species).flat_map(|chain| self.traits[&chain.channel()].levels());
        names.enumerate().map(|(nth, name)| boids().map(|levels| name.value(levels[nth])).collect()).collect()
    }

    /// What gives its frames their meaning.
    pub fn legend(&self) -> &Legend {
        &self.legend
    }

    /// The values of a variable by which that species is drawn, in the order of [`Decoder::raw_boids`].
    pub fn variable_values(&self, species: usize, name: &str) -> Vec<f32> {
        let bytes =
            self.chains_of(species).filter_map(|chain| self.variables.get(&chain.channel())).flat_map(Variables::bytes);
        let value = |byte| values(&self.legend.species[species].variables, byte).find(|(known, _)| *known == name);
        bytes.filter_map(value).map(|(_, value)| value).collect()
    }

    /// The owner of each boid of that species or 0, in the order of [`Decoder::raw_boids`].
    pub fn owners(&self, species: usize) -> impl Iterator<Item = u32> {
        self.chains_of(species).flat_map(|chain| chain.ids().map(|id| self.owner(chain, id)))
    }

    fn owner(&self, chain: &Chain, id: u32) -> u32 {
        self.owners.get(&chain.channel()).map_or(0, |owners| owners.of(id))
    }

    fn chains_of(&self, species: usize) -> impl Iterator<Item = &Chain> {
        self.chains.iter().filter(move |chain| usize::from(chain.channel().species) == species)
    }

    /// The walls, in id order.
    pub fn walls(&self) -> Vec<Wall> {
        self.walls.iter().map(|(&id, points)| Wall { id, points: points.clone() }).collect()
    }

    /// The grass of the last frame.
    pub fn grass(&self) -> Option<&SeenGrass> {
        self.grass.as_ref()
    }

    /// The fields of the last frame, by name.
    pub fn fields(&self) -> &BTreeMap<String, SeenField> {
        &self.fields
    }

    /// The frame that lets another viewer join this stream here.
    pub fn keyframe(&self) -> Vec<u8> {
        let [food, obstacles] = self.props();
        let mut sections =
            vec![self.legend.section(), Props::Food.section(None, &food), Props::Obstacles.section(None, &obstacles)];
        sections.push(walls_section(&[], &self.walls()));
        sections.extend(self.grass.iter().map(SeenGrass::keyframe));
        sections.extend(self.fields.iter().map(|(name, field)| field.keyframe(name)));
        for chain in &self.chains {
            sections.push(chain.keyframe());
            sections.extend(self.traits.get(&chain.channel()).map(Traits::keyframe));
            sections.extend(self.owners.get(&chain.channel()).map(|owners| owners.keyframe(chain)));
            sections.extend(self.variables.get(&chain.channel()).map(Variables::keyframe));
        }
        assemble(self.tick, sections.iter().map(Vec::as_slice))
    }

    /// The world after the last frame.
    pub fn frame(&self) -> Frame {
        let mut boids = Vec::new();
        for chain in &self.chains {
            let species = &self.legend.species[usize::from(chain.channel().species)];
            let mut levels = self.traits.get(&chain.channel()).into_iter().flat_map(Traits::levels);
            let mut bytes = self.variables.get(&chain.channel()).into_iter().flat_map(Variables::bytes);
            boids.extend(chain.boids.iter().map(|boid| {
                let [x, y] = boid.square.map(|square| (square as f32 + 0.5) / chain.scale());
                // Adding 0 turns -0 into 0.
                let [vx, vy] = chain.velocity(boid, 0.0).map(|speed| (speed * 1e3).round() / 1e3 + 0.0);
                let traits = species.traits.iter().zip(levels.next().into_iter().flatten());
                SeenBoid {
                    id: boid.id,
                    species: species.name.clone(),
                    x,
                    y,
                    vx,
                    vy,
                    heading: f32::from(boid.heading) * (360.0 / 256.0),
                    hunger: species.feeds.then_some(boid.energy as f32 * ENERGY_STEP),
                    rule: boid.rule.checked_sub(1).map(|index| species.rules[usize::from(index)].clone()),
                    traits: traits.map(|(it, &level)| (it.name.clone(), it.value(level))).collect(),
                    variables: values(&species.variables, bytes.next().unwrap_or(0))
                        .map(|(name, value)| (name.into(), value))
                        .collect(),
                    owner: Some(self.owner(chain, boid.id)).filter(|&owner| owner != 0),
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
            walls: self.walls(),
            grass: self.grass.clone(),
            fields: self.fields.clone(),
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
        let mut known_traits = std::mem::take(&mut self.traits);
        let mut known_owners = std::mem::take(&mut self.owners);
        let mut known_variables = std::mem::take(&mut self.variables);
        let mut known_grass = self.grass.take();
        let mut known_fields = std::mem::take(&mut self.fields);
        // The kind of the section before, and if that was of boids, its channel and the ids of its newcomers.
        let mut previous = 0;
        let mut arrival = (Channel::default(), Vec::new());
        while input.bytes_left() > 0 {
            let kind = input.bits(8)? as u8;
            let section = &mut Reader::new(input.block()?);
            match kind {
                LEGEND => {
                    *self = Self { tick: self.tick, legend: read_legend(section)?, ..Self::default() };
                    known.clear();
                    known_grass = None;
                    known_fields.clear();
                }
                FOOD => read_changes(section, &mut self.food, read_prop)?,
                OBSTACLES => read_changes(section, &mut self.obstacles, read_prop)?,
                WALLS => read_changes(section, &mut self.walls, read_points)?,
                GRASS if self.grass.is_some() => return Err(TOO_MANY),
                GRASS => self.grass = Some(SeenGrass::read(section, known_grass.take())?),
                FIELD => {
                    let (name, field) = SeenField::read(section, &mut known_fields)?;
                    if self.fields.insert(name, field).is_some() || self.fields.len() > limits::FIELDS {
                        return Err(TOO_MANY);
                    }
                }
                BOIDS => {
                    let (chain, newcomers) = Chain::read(section, &self.legend, &mut known)?;
                    let channel = chain.channel();
                    if self.chains.len() == CHANNELS || self.chains.iter().any(|it| it.channel() == channel) {
                        return Err(TOO_MANY);
                    }
                    if let count @ 1.. = self.legend.species[usize::from(channel.species)].traits.len() {
                        let old = known_traits.remove(&channel).unwrap_or_default();
                        self.traits.insert(channel, old.carried_to(count, chain.ids()));
                    }
                    if let Some(old) = known_owners.remove(&channel) {
                        self.owners.insert(channel, old.carried_to(&chain, &newcomers));
                    }
                    if let names @ [_, ..] = &self.legend.species[usize::from(channel.species)].variables[..] {
                        let old = known_variables.remove(&channel).unwrap_or_default();
                        self.variables.insert(channel, old.carried_to(names, &chain, &newcomers));
                    }
                    self.chains.push(chain);
                    arrival = (channel, newcomers);
                }
                TRAIT_NAMES if previous == LEGEND => self.legend.read_trait_names(section)?,
                TRAITS if previous == BOIDS => {
                    self.traits.get_mut(&arrival.0).map_or(Ok(()), |traits| traits.read(section, &arrival.1))?
                }
                OWNERS if matches!(previous, BOIDS | TRAITS) => {
                    let chain = self.chains.last().expect("a section of boids came before");
                    let owners = self.owners.entry(chain.channel()).or_default();
                    *owners = owners.read(section, chain)?;
                }
                VARIABLE_NAMES if matches!(previous, LEGEND | TRAIT_NAMES) => {
                    self.legend.read_variable_names(section)?
                }
                VARIABLES if matches!(previous, BOIDS | TRAITS | OWNERS) => {
                    self.variables.get_mut(&arrival.0).map_or(Ok(()), |variables| variables.read(section))?
                }
                TRAIT_NAMES | TRAITS | OWNERS | VARIABLE_NAMES | VARIABLES => {
                    return Err(FrameError("a section is out of place"));
                }
                _ => {}
            }
            previous = kind;
        }
        if self.legend.size[0] > 0.0 { Ok(()) } else { Err(NO_KEYFRAME) }
    }
}

fn read_legend(input: &mut Reader) -> Result<Legend, FrameError> {
    let run = input.count(u32::MAX as usize)? as u32;
    let size = [input.float()?, input.float()?];
    if size[0].min(size[1]) <= 0.0 {
        return Err(FrameError("the world has no size"));
    }
    let mut legend = Legend { run, size, wrap: input.bits(8)? & 1 == 1, species: Vec::new() };
    for _ in 0..input.count(255)? {
        let name = input.name()?;
        let feeds = input.bits(8)? & 1 == 1;
        let rules = (0..input.count(255)?).map(|_| input.name()).collect::<Result<_, _>>()?;
        legend.species.push(SpeciesNames {
            name,
            feeds,
            breeds: false,
            rules,
            traits: Vec::new(),
            variables: Vec::new(),
        });
    }
    Ok(legend)
}

fn read_changes<T>(
    input: &mut Reader,
    items: &mut BTreeMap<u32, T>,
    read: fn(&mut Reader) -> Result<T, FrameError>,
) -> Result<(), FrameError> {
    if input.bits(8)? & 1 == 1 {
        items.clear();
    }
    for _ in 0..input.varint()? {
        items.remove(&(input.count(u32::MAX as usize)? as u32));
    }
    for _ in 0..input.varint()? {
        items.insert(input.count(u32::MAX as usize)? as u32, read(input)?);
    }
    Ok(())
}

fn read_prop(input: &mut Reader) -> Result<[f32; 3], FrameError> {
    Ok([input.float()?, input.float()?, input.float()?])
}

fn read_points(input: &mut Reader) -> Result<Vec<[f32; 2]>, FrameError> {
    (0..input.count(input.bytes_left() / 8)?).map(|_| Ok([input.float()?, input.float()?])).collect()
}
