//! One published moment. Each of its sections is encoded once, by the first viewer who needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use axum::extract::ws::Utf8Bytes;
use bytes::Bytes;
use flockd_protocol::frame::{Chain, Channel, Decoder, Legend, Prop, Props, assemble};
use flockd_protocol::message::ServerMessage;

use super::Source;
use super::tiles::Atlas;
use crate::lock;

type Channels = Mutex<BTreeMap<Channel, Arc<OnceLock<Encoded>>>>;

struct Encoded {
    chain: Chain,
    /// From the picture before, if some viewer had this channel then.
    delta: Option<Vec<u8>>,
    key: OnceLock<Vec<u8>>,
}

/// What a picture keeps of the one before, to make deltas from.
struct Before {
    ticks: u64,
    channels: Arc<Channels>,
    /// The sections for food and obstacles that changed.
    props: Vec<u8>,
}

pub struct Picture {
    /// One more than the picture before.
    pub number: u64,
    pub made: Instant,
    /// How long after the picture before it was made.
    pub after: Duration,
    pub source: Source,
    /// Whether the world's clock stands.
    pub still: bool,
    legend: Legend,
    props: [Vec<Prop>; 2],
    before: Option<Before>,
    channels: Arc<Channels>,
    atlas: OnceLock<Atlas>,
    /// The legend, food and obstacles of a keyframe.
    opening: OnceLock<Vec<u8>>,
    /// Frames of every boid: the delta, and the keyframe.
    whole: [OnceLock<Bytes>; 2],
    json: OnceLock<Utf8Bytes>,
}

const PROPS: [Props; 2] = [Props::Food, Props::Obstacles];

impl Picture {
    pub fn new(number: u64, run: u32, source: Source, still: bool, before: Option<&Self>) -> Self {
        let (legend, props) = (Legend::new(run, source.scenario()), source.props());
        let after = before.map_or(Duration::ZERO, |before| before.made.elapsed());
        let before =
            before.filter(|before| before.legend == legend && before.source.tick() <= source.tick()).map(|before| {
                Before {
                    ticks: source.tick() - before.source.tick(),
                    channels: before.channels.clone(),
                    props: [0, 1].map(|kind| PROPS[kind].section(Some(&before.props[kind]), &props[kind])).concat(),
                }
            });
        let (channels, atlas, opening, whole, json) = Default::default();
        Self {
            number,
            made: Instant::now(),
            after,
            source,
            still,
            legend,
            props,
            before,
            channels,
            atlas,
            opening,
            whole,
            json,
        }
    }

    /// The channels that carry every boid.
    pub fn everything(&self) -> Vec<Channel> {
        (0..self.source.scenario().species.len() as u8)
            .map(|species| Channel { species, ..Channel::default() })
            .collect()
    }

    pub fn atlas(&self) -> &Atlas {
        self.atlas.get_or_init(|| Atlas::new(&self.source))
    }

    /// The frame with the `wanted` channels, for a viewer who got the `held` ones of the picture before.
    pub fn frame(&self, wanted: &[Channel], held: Option<&[Channel]>) -> Bytes {
        let held = held.filter(|_| self.before.is_some());
        let species = self.source.scenario().species.len();
        let is_whole = |channels: &[Channel]| channels.len() == species && channels.iter().all(|it| it.part == 0);
        // A relayed whole frame is on the owner's chains, and any other on this node's, so the two never mix.
        let held = held.filter(|held| is_whole(held) == is_whole(wanted));
        let whole = &self.whole[usize::from(held.is_none())];
        match (&self.source, held) {
            _ if !is_whole(wanted) => self.assemble(wanted, held),
            (Source::World(_), _) => whole.get_or_init(|| self.assemble(wanted, held)).clone(),
            (Source::Relayed(relayed), Some(_)) => relayed.frame.clone(),
            (Source::Relayed(relayed), None) => whole.get_or_init(|| relayed.decoder.keyframe().into()).clone(),
        }
    }

    fn assemble(&self, wanted: &[Channel], held: Option<&[Channel]>) -> Bytes {
        let start = match self.before.as_ref().filter(|_| held.is_some()) {
            Some(before) => &before.props,
            None => self.opening.get_or_init(|| {
                [self.legend.section(), PROPS[0].section(None, &self.props[0]), PROPS[1].section(None, &self.props[1])]
                    .concat()
            }),
        };
        let cells: Vec<_> =
            wanted.iter().map(|&channel| lock(&self.channels).entry(channel).or_default().clone()).collect();
        let sections = wanted.iter().zip(&cells).map(|(channel, cell)| {
            let encoded = cell.get_or_init(|| self.encode(*channel));
            let delta = encoded.delta.as_ref().filter(|_| held.is_some_and(|held| held.contains(channel)));
            &delta.unwrap_or_else(|| encoded.key.get_or_init(|| encoded.chain.keyframe()))[..]
        });
        assemble(self.source.tick(), [&start[..]].into_iter().chain(sections)).into()
    }

    fn encode(&self, channel: Channel) -> Encoded {
        let mut boids = match channel.part {
            0 => self.source.boids(channel.species.into()).collect(),
            _ => self.atlas().boids(&self.source, channel),
        };
        boids.sort_unstable_by_key(|boid| boid.id);
        let population = self.source.population();
        let advanced = self.before.as_ref().and_then(|before| {
            let earlier = lock(&before.channels).get(&channel)?.clone();
            earlier.get()?.chain.advance(&self.legend, population, &boids, before.ticks, self.still)
        });
        let (chain, delta) = advanced.unzip();
        Encoded {
            chain: chain.unwrap_or_else(|| Chain::start(&self.legend, channel, population, &boids)),
            delta,
            key: OnceLock::new(),
        }
    }

    /// The frame as text. It is decoded from the keyframe, so that both formats show the very same.
    pub fn json(&self) -> Utf8Bytes {
        let decode = || {
            let mut decoder = Decoder::default();
            decoder.read(&self.frame(&self.everything(), None)).expect("our own keyframe decodes");
            super::text(&ServerMessage::Frame(decoder.frame()))
        };
        self.json.get_or_init(decode).clone()
    }
}
