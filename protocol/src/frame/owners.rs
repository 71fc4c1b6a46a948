//! The section that carries owners. A boid has none until a section says otherwise, so only changes travel.

use super::bits::{Reader, Writer};
use super::encode::section;
use super::{Chain, FrameError, OWNERS};

/// The owners that a viewer of one channel knows after a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owners {
    /// The id of each boid that has an owner, and that of the owner. In id order.
    boids: Vec<(u32, u32)>,
}

impl Owners {
    /// Those of `boids`: each is an id, and its owner or 0.
    pub fn new(boids: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut boids: Vec<_> = boids.filter(|&(_, owner)| owner != 0).collect();
        boids.sort_unstable();
        Self { boids }
    }

    /// A boid's owner, or 0.
    pub(super) fn of(&self, id: u32) -> u32 {
        self.boids.binary_search_by_key(&id, |&(id, _)| id).map_or(0, |at| self.boids[at].1)
    }

    /// The section that follows a keyframe of `chain`.
    pub fn keyframe(&self, chain: &Chain) -> Vec<u8> {
        self.delta(&Self::default(), chain)
    }

    /// The section that follows the delta to `chain`, for a viewer who knew `old`. It is empty if nothing changed.
    pub fn delta(&self, old: &Self, chain: &Chain) -> Vec<u8> {
        if self == old {
            return Vec::new();
        }
        let changed = |(index, id)| Some((index, self.of(id))).filter(|&(_, owner)| owner != old.of(id));
        let (indexes, owners): (Vec<u32>, Vec<u32>) = (0..).zip(chain.ids()).filter_map(changed).unzip();
        if indexes.is_empty() {
            return Vec::new();
        }
        let mut out = Writer::default();
        out.rising(indexes.into_iter());
        out.column(&owners);
        section(OWNERS, out)
    }

    /// What is still known once a section has brought `chain`, with these rising ids as its newcomers.
    pub(super) fn carried_to(&self, chain: &Chain, newcomers: &[u32]) -> Self {
        Self::new(chain.ids().filter(|id| newcomers.binary_search(id).is_err()).map(|id| (id, self.of(id))))
    }

    /// What is known after a section that follows `chain`.
    pub(super) fn read(&self, input: &mut Reader, chain: &Chain) -> Result<Self, FrameError> {
        let mut boids: Vec<_> = chain.ids().map(|id| (id, self.of(id))).collect();
        let indexes = input.rising(boids.len(), boids.len() as u64)?;
        for (&index, owner) in indexes.iter().zip(input.column(indexes.len())?) {
            boids[index as usize].1 = owner;
        }
        Ok(Self::new(boids.into_iter()))
    }
}
