//! The sections that carry the variables by which boids are drawn: that of their color, and `size`. Together they take a
//! byte a boid at most.

use flockd_scenario::Species;

use super::bits::{Reader, Writer};
use super::encode::section;
use super::{Chain, FrameError, Legend, VARIABLE_NAMES, VARIABLES};

/// The highest level of a variable that is drawn alone, and of a color that shares its byte with a size.
const ALONE: u8 = 127;
const SHARED: u8 = 31;

/// A variable in the legend.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct VariableName {
    pub name: String,
    pub range: [f32; 2],
    /// The level that stands for the high end of that range.
    pub top: u8,
}

impl VariableName {
    /// Those of a species. `range_of` is given the name of each, and whether it is that of the color.
    pub fn of(species: &Species, range_of: impl Fn(&str, bool) -> [f32; 2]) -> Vec<Self> {
        let color = species.color_variable();
        let has_size = species.variables.contains_key("size") && color.is_none_or(|(name, _)| name != "size");
        let mut all = Vec::from_iter(color.map(|(name, variable)| {
            let top =
                variable.states.len().checked_sub(1).map_or(if has_size { SHARED } else { ALONE }, |top| top as u8);
            Self { name: name.clone(), range: range_of(name, true), top }
        }));
        let top = ALONE.min(u8::MAX >> width(&all));
        all.extend(has_size.then(|| Self { name: "size".into(), range: range_of("size", false), top }));
        all
    }

    fn bits(&self) -> u32 {
        u8::BITS - self.top.leading_zeros()
    }

    fn level(&self, value: f32) -> u8 {
        let [low, high] = self.range.map(f64::from);
        // A range of one value divides 0 by 0, which the cast makes level 0.
        (((f64::from(value) - low) / (high - low) * f64::from(self.top)).round() as u8).min(self.top)
    }

    fn value(&self, level: u8) -> f32 {
        let [low, high] = self.range.map(f64::from);
        (low + (high - low) * f64::from(level.min(self.top)) / f64::from(self.top.max(1))) as f32
    }
}

/// The bits that a boid's levels take.
fn width(names: &[VariableName]) -> u32 {
    names.iter().map(VariableName::bits).sum()
}

/// The name and the value of each variable in a boid's byte. The first is in its lowest bits.
pub(super) fn values(names: &[VariableName], byte: u8) -> impl Iterator<Item = (&str, f32)> {
    names.iter().enumerate().map(move |(nth, name)| {
        let level = u32::from(byte) >> width(&names[..nth]) & ((1 << name.bits()) - 1);
        (name.name.as_str(), name.value(level as u8))
    })
}

impl Legend {
    /// The names of the variables by which a species is drawn.
    pub fn variable_names(&self, species: usize) -> impl Iterator<Item = &str> {
        self.species.get(species).into_iter().flat_map(|species| &species.variables).map(|it| it.name.as_str())
    }

    /// The range over which one of them travels.
    pub fn variable_range(&self, species: usize, name: &str) -> Option<[f32; 2]> {
        Some(self.species.get(species)?.variables.iter().find(|it| it.name == name)?.range)
    }

    /// Empty if no species is drawn by a variable.
    pub(super) fn variable_names_section(&self) -> Vec<u8> {
        if self.species.iter().all(|species| species.variables.is_empty()) {
            return Vec::new();
        }
        let mut out = Writer::default();
        for species in &self.species {
            out.varint(species.variables.len() as u64);
            for VariableName { name, range, top } in &species.variables {
                out.text(name);
                range.iter().for_each(|&end| out.float(end));
                out.bits((*top).into(), 8);
            }
        }
        section(VARIABLE_NAMES, out)
    }

    pub(super) fn read_variable_names(&mut self, input: &mut Reader) -> Result<(), FrameError> {
        for species in &mut self.species {
            for _ in 0..input.count(2)? {
                let (name, range) = (input.name()?, [input.float()?, input.float()?]);
                species.variables.push(VariableName { name, range, top: input.bits(8)? as u8 });
            }
            if width(&species.variables) > 8 {
                return Err(FrameError("a boid's variables take over a byte"));
            }
        }
        Ok(())
    }
}

/// The levels that a viewer of one channel knows after a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables {
    width: u32,
    /// Each boid's id and byte, in id order. It is empty in a species that is not drawn by a variable.
    boids: Vec<(u32, u8)>,
}

impl Variables {
    /// Those of `boids`: each is an id, and its index in `columns`, which has one for each of the legend's variables.
    pub fn new(legend: &Legend, species: u8, boids: impl Iterator<Item = (u32, usize)>, columns: &[&[f32]]) -> Self {
        let names = &legend.species[usize::from(species)].variables;
        let byte = |place: usize| {
            let levels = names.iter().zip(columns).rev();
            levels.fold(0_u32, |byte, (name, column)| byte << name.bits() | u32::from(name.level(column[place]))) as u8
        };
        let mut boids = Vec::from_iter(boids.map(|(id, place)| (id, byte(place))));
        boids.sort_unstable();
        Self { width: width(names), boids }
    }

    /// The section that follows a keyframe of these boids.
    pub fn keyframe(&self) -> Vec<u8> {
        self.delta(&Self::default())
    }

    /// The section that follows a delta from the `old` boids: the changes, or every byte if that is shorter. It is empty
    /// if nothing changed.
    pub fn delta(&self, old: &Self) -> Vec<u8> {
        let before = old.bytes_of(self.boids.iter().map(|&(id, _)| id));
        let changed = (0..).zip(self.bytes()).zip(before).filter(|((_, byte), before)| byte != before);
        let (indexes, bytes): (Vec<u32>, Vec<u8>) = changed.map(|(change, _)| change).unzip();
        if indexes.is_empty() {
            return Vec::new();
        }
        let write = |indexes: Option<&[u32]>, bytes: &mut dyn Iterator<Item = u8>| {
            let mut out = Writer::default();
            out.bits(indexes.is_none().into(), 1);
            if let Some(indexes) = indexes {
                out.rising(indexes.iter().copied());
            }
            bytes.for_each(|byte| out.bits(byte.into(), self.width));
            section(VARIABLES, out)
        };
        let changes = write(Some(&indexes), &mut bytes.into_iter());
        if changes.len() * 8 <= self.boids.len() * self.width as usize {
            changes
        } else {
            write(None, &mut self.bytes())
        }
    }

    /// Each boid's byte, in id order.
    pub(super) fn bytes(&self) -> impl Iterator<Item = u8> {
        self.boids.iter().map(|&(_, byte)| byte)
    }

    /// The byte of each of some rising ids, or 0 if it is not known.
    fn bytes_of(&self, ids: impl Iterator<Item = u32>) -> impl Iterator<Item = u8> {
        let mut known = self.boids.iter().peekable();
        ids.map(move |id| {
            while known.next_if(|(other, _)| *other < id).is_some() {}
            known.next_if(|(other, _)| *other == id).map_or(0, |&(_, byte)| byte)
        })
    }

    /// What is still known once a section has brought `chain`, with these rising ids as its newcomers.
    pub(super) fn carried_to(&self, names: &[VariableName], chain: &Chain, newcomers: &[u32]) -> Self {
        let kept = |(id, byte)| (id, if newcomers.binary_search(&id).is_ok() { 0 } else { byte });
        Self { width: width(names), boids: chain.ids().zip(self.bytes_of(chain.ids())).map(kept).collect() }
    }

    pub(super) fn read(&mut self, input: &mut Reader) -> Result<(), FrameError> {
        let count = self.boids.len();
        let indexes =
            if input.bits(1)? == 1 { (0..count as u32).collect() } else { input.rising(count, count as u64)? };
        for index in indexes {
            self.boids[index as usize].1 = input.bits(self.width)? as u8;
        }
        Ok(())
    }
}
