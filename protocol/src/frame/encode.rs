//! The small sections, and the frame around them all.

use super::bits::Writer;
use super::{FOOD, FORMAT, LEGEND, OBSTACLES, checksum};
use crate::Scenario;
use crate::scenario::Edges;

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
    pub rules: Vec<String>,
}

impl Legend {
    /// The legend of a run of a scenario.
    pub fn new(run: u32, scenario: &Scenario) -> Self {
        let species = scenario.species.iter().map(|(name, species)| SpeciesNames {
            name: name.clone(),
            feeds: species.feeding.is_some(),
            rules: species.rules().iter().map(|rule| rule.name.clone()).collect(),
        });
        let world = &scenario.world;
        let size = [world.width as f32, world.height as f32];
        Self { run, size, wrap: world.edges == Edges::Wrap, species: species.collect() }
    }

    /// Its section.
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
        section(LEGEND, out)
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
        if old == Some(new) {
            return Vec::new();
        }
        let find = |list: &[Prop], id: u32| list.binary_search_by_key(&id, |prop| prop.0).ok().map(|at| list[at]);
        let known = old.unwrap_or_default();
        let removed: Vec<_> = known.iter().filter(|prop| find(new, prop.0).is_none()).collect();
        let changed: Vec<_> = new.iter().filter(|&&prop| find(known, prop.0) != Some(prop)).collect();
        let mut out = Writer::default();
        out.bits(old.is_none().into(), 8);
        out.varint(removed.len() as u64);
        removed.iter().for_each(|prop| out.varint(prop.0.into()));
        out.varint(changed.len() as u64);
        for (id, values) in changed {
            out.varint((*id).into());
            values.iter().for_each(|&value| out.float(value));
        }
        section(if matches!(self, Self::Food) { FOOD } else { OBSTACLES }, out)
    }
}

pub(super) fn section(kind: u8, payload: Writer) -> Vec<u8> {
    let (mut out, payload) = (Writer::default(), payload.finish());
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
