//! The small sections, and the frame around them all.

use flockd_scenario::{Edges, Scenario};

use super::bits::Writer;
use super::variables::VariableName;
use super::{FOOD, FORMAT, LEGEND, OBSTACLES, TRAIT_NAMES, WALLS, checksum};
use crate::state::Wall;

/// What gives the other sections their meaning. When it changes, every chain restarts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Legend {
    pub(super) run: u32,
    pub(super) size: [f32; 2],
    pub(super) wrap: bool,
    pub(super) species: Vec<SpeciesNames>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SpeciesNames {
    pub name: String,
    pub feeds: bool,
    /// Only the encoder knows this.
    pub breeds: bool,
    pub rules: Vec<String>,
    pub traits: Vec<TraitName>,
    pub variables: Vec<VariableName>,
}

/// A trait in the legend.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct TraitName {
    pub name: String,
    pub range: [f32; 2],
}

impl Legend {
    /// The legend of a run of a scenario.
    pub fn new(run: u32, scenario: &Scenario) -> Self {
        let species = scenario.species.iter().map(|(name, species)| SpeciesNames {
            name: name.clone(),
            feeds: species.feeding.is_some(),
            breeds: species.breeding.is_some(),
            rules: species.rules().iter().map(|rule| rule.name.clone()).collect(),
            traits: Vec::from_iter(
                species
                    .traits
                    .iter()
                    .map(|(name, it)| TraitName { name: name.clone(), range: it.span().map(|end| end as f32) }),
            ),
            variables: Vec::new(),
        });
        let world = &scenario.world;
        let size = [world.width as f32, world.height as f32];
        Self { run, size, wrap: world.edges == Edges::Wrap, species: species.collect() }
    }

    /// This legend of `scenario`, with the variables by which its boids are drawn. `range_of` is given the index of a
    /// species, the name of a variable, and whether that is of its color.
    pub fn with_variables(mut self, scenario: &Scenario, range_of: impl Fn(usize, &str, bool) -> [f32; 2]) -> Self {
        for (at, (names, species)) in self.species.iter_mut().zip(scenario.species.values()).enumerate() {
            names.variables = VariableName::of(species, |name, is_color| range_of(at, name, is_color));
        }
        self
    }

    /// Its section, and those of the names of traits and variables if there are any.
    pub fn section(&self) -> Vec<u8> {
        let mut out = Writer::default();
        out.varint(self.run.into());
        self.size.into_iter().for_each(|side| out.float(side));
        out.bits(self.wrap.into(), 8);
        out.varint(self.species.len() as u64);
        for species in &self.species {
            out.text(&species.name);
            out.bits(species.feeds.into(), 8);
            out.varint(species.rules.len() as u64);
            species.rules.iter().for_each(|rule| out.text(rule));
        }
        [section(LEGEND, out), self.trait_names_section(), self.variable_names_section()].concat()
    }

    /// Empty if no species has traits.
    fn trait_names_section(&self) -> Vec<u8> {
        if self.species.iter().all(|species| species.traits.is_empty()) {
            return Vec::new();
        }
        let mut out = Writer::default();
        for species in &self.species {
            out.varint(species.traits.len() as u64);
            for TraitName { name, range } in &species.traits {
                out.text(name);
                range.iter().for_each(|&end| out.float(end));
            }
        }
        section(TRAIT_NAMES, out)
    }
}

/// A food or an obstacle: its id, then x, y, and its amount or radius.
pub type Prop = (u32, [f32; 3]);

/// The two kinds of thing that stand still.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Props {
    Food,
    Obstacles,
}

impl Props {
    /// The section that takes a viewer from `old` to `new`, both in id order: a keyframe if there is no `old`, and
    /// empty if nothing changed.
    pub fn section(self, old: Option<&[Prop]>, new: &[Prop]) -> Vec<u8> {
        let kind = if matches!(self, Self::Food) { FOOD } else { OBSTACLES };
        changes(kind, old, new, |prop| prop.0, |out, (_, values)| values.iter().for_each(|&value| out.float(value)))
    }
}

/// The section that takes a viewer from the `old` walls to the `new`, both in id order. It is empty if nothing changed.
/// After a legend a viewer has none.
pub fn walls_section(old: &[Wall], new: &[Wall]) -> Vec<u8> {
    let write = |out: &mut Writer, wall: &Wall| {
        out.varint(wall.points.len() as u64);
        wall.points.as_flattened().iter().for_each(|&value| out.float(value));
    };
    changes(WALLS, Some(old), new, |wall| wall.id, write)
}

fn changes<T: PartialEq>(
    kind: u8,
    old: Option<&[T]>,
    new: &[T],
    id_of: impl Fn(&T) -> u32,
    write: impl Fn(&mut Writer, &T),
) -> Vec<u8> {
    if old == Some(new) {
        return Vec::new();
    }
    let find = |list: &[T], item: &T| list.binary_search_by_key(&id_of(item), &id_of).ok();
    let known = old.unwrap_or_default();
    let removed: Vec<_> = known.iter().filter(|item| find(new, item).is_none()).collect();
    let changed: Vec<_> = new.iter().filter(|&item| find(known, item).is_none_or(|at| known[at] != *item)).collect();
    let mut out = Writer::default();
    out.bits(old.is_none().into(), 8);
    out.varint(removed.len() as u64);
    removed.iter().for_each(|item| out.varint(id_of(item).into()));
    out.varint(changed.len() as u64);
    for item in changed {
        out.varint(id_of(item).into());
        write(&mut out, item);
    }
    section(kind, out)
}

pub(super) fn section(kind: u8, payload: Writer) -> Vec<u8> {
    let mut out = Writer::default();
    let payload = payload.finish();
    out.bits(kind.into(), 8);
    out.varint(payload.len() as u64);
    [out.finish(), payload].concat()
}

/// A frame of encoded sections. A legend, if there is one, comes first.
pub fn assemble<'a>(tick: u64, sections: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut out = Writer::default();
    out.bits(FORMAT.into(), 8);
    out.varint(tick);
    let mut frame = out.finish();
    sections.into_iter().for_each(|section| frame.extend(section));
    frame.extend(checksum(&frame).to_le_bytes());
    frame
}
