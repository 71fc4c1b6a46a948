//! One published moment. Each of its sections is encoded once, by the first viewer who needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use bytes::Bytes;
use flockd_protocol::frame::{
    Chain, Channel, Decoder, Frame, Legend, Owners, Prop, Props, RawBoid, Scale, SeenField, SeenGrass, Traits,
    Variables, assemble, walls_section,
};
use flockd_protocol::state::Wall;

use super::field::{Detail, FieldGrid};
use super::lock;
use super::source::Source;
use super::tiles::Tiles;
use super::window::Window;

/// What one frame carries of a snapshot.
#[derive(Default)]
pub struct Selection {
    pub channels: Vec<Channel>,
    grass: Option<Window>,
    fields: Vec<(String, Window)>,
    /// Whether the viewer could show a finer field than its link takes.
    pub is_coarse: bool,
    /// Whether that is all there is.
    is_whole: bool,
}

impl Selection {
    pub fn field_cells(&self) -> usize {
        self.fields.iter().map(|(_, window)| window.cells()).sum()
    }
}

/// What a viewer knows of some part of a snapshot, and the sections that tell it.
struct Encoded<Known> {
    known: Known,
    /// From the snapshot before, if some viewer had this part then.
    delta: Option<Vec<u8>>,
    key: OnceLock<Vec<u8>>,
}

impl<Known> Encoded<Known> {
    fn new(known: Known, delta: Option<Vec<u8>>) -> Self {
        Self { known, delta, key: OnceLock::new() }
    }

    fn sections(&self, is_held: bool, keyframe: impl FnOnce(&Known) -> Vec<u8>) -> &[u8] {
        self.delta.as_ref().filter(|_| is_held).unwrap_or_else(|| self.key.get_or_init(|| keyframe(&self.known)))
    }
}

/// What a viewer knows of the boids of one channel.
struct Flock {
    chain: Chain,
    traits: Traits,
    owners: Owners,
    variables: Variables,
}

impl Flock {
    fn keyframe(&self) -> Vec<u8> {
        followed_by(
            self.chain.keyframe(),
            [self.traits.keyframe(), self.owners.keyframe(&self.chain), self.variables.keyframe()],
        )
    }
}

type Cache<Part, Known> = Mutex<BTreeMap<Part, Slot<Known>>>;
/// The first viewer who needs it fills it, outside the cache's lock.
type Slot<Known> = Arc<OnceLock<Encoded<Known>>>;

fn slot<Part: Ord, Known>(cache: &Cache<Part, Known>, part: Part) -> Slot<Known> {
    lock(cache).entry(part).or_default().clone()
}

/// The parts that viewers have asked for.
#[derive(Default)]
struct Parts {
    boids: Cache<Channel, Flock>,
    grass: Cache<Window, SeenGrass>,
    fields: Cache<(String, Window), SeenField>,
}

/// What a snapshot keeps of the one before, to make deltas from.
struct Before {
    ticks: u64,
    parts: Arc<Parts>,
    /// The sections for food, obstacles and walls that changed.
    props: Vec<u8>,
}

pub struct Snapshot {
    pub source: Source,
    /// Whether the world is paused.
    pub paused: bool,
    run: u32,
    legend: Legend,
    props: [Vec<Prop>; 2],
    walls: Vec<Wall>,
    before: Option<Before>,
    parts: Arc<Parts>,
    tiles: OnceLock<Tiles>,
    fields: OnceLock<BTreeMap<String, FieldGrid>>,
    /// The scales that those follow on from.
    scales_before: BTreeMap<String, Scale>,
    /// The legend, food, obstacles and walls of a keyframe.
    keyframe_start: OnceLock<Vec<u8>>,
    /// Frames of everything: the delta, and the keyframe.
    whole: [OnceLock<Bytes>; 2],
}

const PROPS: [Props; 2] = [Props::Food, Props::Obstacles];

impl Snapshot {
    pub fn new(run: u32, source: Source, paused: bool, before: Option<&Self>) -> Self {
        let earlier = before.filter(|before| before.run == run && before.source.tick() <= source.tick());
        let legend = source.legend(run, earlier.map(|it| (&it.legend, it.source.scenario())));
        let props = source.props();
        let walls = source.walls();
        let scales_before = earlier.filter(|_| !paused).map(Self::scales).unwrap_or_default();

        let before =
            before.filter(|before| before.legend == legend && before.source.tick() <= source.tick()).map(|before| {
                let [food, obstacles] = [0, 1].map(|kind| PROPS[kind].section(Some(&before.props[kind]), &props[kind]));
                Before {
                    ticks: source.tick() - before.source.tick(),
                    parts: before.parts.clone(),
                    props: [food, obstacles, walls_section(&before.walls, &walls)].concat(),
                }
            });
        let (parts, tiles, fields, keyframe_start, whole) = Default::default();
        Self {
            source,
            paused,
            run,
            legend,
            props,
            walls,
            before,
            parts,
            tiles,
            fields,
            scales_before,
            keyframe_start,
            whole,
        }
    }

    /// The channels that carry every boid.
    pub fn every_boid(&self) -> Vec<Channel> {
        (0..self.source.scenario().species.len() as u8)
            .map(|species| Channel { species, ..Channel::default() })
            .collect()
    }

    /// These channels, and the grass and the fields in so much `detail`.
    pub fn select(&self, channels: Vec<Channel>, detail: Detail) -> Selection {
        let grid = self.source.grass();
        let grass = grid.map(|grid| detail.area.map_or(grid.whole(), |area| grid.window(area)));
        let has_every_boid =
            channels.len() == self.source.scenario().species.len() && channels.iter().all(|it| it.part == 0);
        let is_whole = has_every_boid && grass == grid.map(|grid| grid.whole());
        let mut selection = Selection { channels, grass, is_whole, ..Selection::default() };
        for (name, grid) in self.fields() {
            let (window, is_coarse) = grid.window(Detail { cells: detail.cells / self.fields().len(), ..detail });
            selection.fields.push((name.clone(), window));
            selection.is_coarse |= is_coarse;
            selection.is_whole &= window == grid.whole();
        }
        selection
    }

    fn fields(&self) -> &BTreeMap<String, FieldGrid> {
        self.fields.get_or_init(|| self.source.fields(|name| self.scales_before.get(name).copied()))
    }

    /// The latest scale of each field.
    fn scales(&self) -> BTreeMap<String, Scale> {
        let of =
            |fields: &BTreeMap<String, FieldGrid>| fields.iter().map(|(name, it)| (name.clone(), it.scale)).collect();
        self.fields.get().map_or_else(|| self.scales_before.clone(), of)
    }

    pub fn tiles(&self) -> &Tiles {
        self.tiles.get_or_init(|| Tiles::new(&self.source))
    }

    /// The frame with what is `wanted`, for a viewer who got what is `held` of the snapshot before.
    pub fn frame(&self, wanted: &Selection, held: Option<&Selection>) -> Bytes {
        // A relayed whole frame is on the owner's chains, and any other on this node's, so the two never mix.
        let held = held.filter(|held| self.before.is_some() && held.is_whole == wanted.is_whole);
        let whole = &self.whole[usize::from(held.is_none())];
        match (&self.source, held) {
            _ if !wanted.is_whole => self.assemble(wanted, held),
            (Source::World(_), _) => whole.get_or_init(|| self.assemble(wanted, held)).clone(),
            (Source::Relayed(relayed), Some(_)) => relayed.frame.clone(),
            (Source::Relayed(relayed), None) => whole.get_or_init(|| relayed.decoder.keyframe().into()).clone(),
        }
    }

    fn assemble(&self, wanted: &Selection, held: Option<&Selection>) -> Bytes {
        let start = match self.before.as_ref().filter(|_| held.is_some()) {
            Some(before) => &before.props,
            None => self.keyframe_start.get_or_init(|| {
                let [food, obstacles] = [0, 1].map(|kind| PROPS[kind].section(None, &self.props[kind]));
                [self.legend.section(), food, obstacles, walls_section(&[], &self.walls)].concat()
            }),
        };
        let grass = wanted.grass.map(|window| (window, slot(&self.parts.grass, window)));
        let grass = grass.as_ref().map(|(window, cell)| {
            let is_held = held.is_some_and(|held| held.grass == wanted.grass);
            cell.get_or_init(|| self.encode_grass(*window)).sections(is_held, SeenGrass::keyframe)
        });
        let cells = Vec::from_iter(wanted.fields.iter().map(|part| slot(&self.parts.fields, part.clone())));
        let fields = wanted.fields.iter().zip(&cells).map(|(part, cell)| {
            let is_held = held.is_some_and(|held| held.fields.contains(part));
            cell.get_or_init(|| self.encode_field(part)).sections(is_held, |field| field.keyframe(&part.0))
        });
        let cells: Vec<_> = wanted.channels.iter().map(|&channel| slot(&self.parts.boids, channel)).collect();
        let boids = wanted.channels.iter().zip(&cells).map(|(channel, cell)| {
            let is_held = held.is_some_and(|held| held.channels.contains(channel));
            cell.get_or_init(|| self.encode_boids(*channel)).sections(is_held, Flock::keyframe)
        });
        assemble(self.source.tick(), [&start[..]].into_iter().chain(grass).chain(fields).chain(boids)).into()
    }

    fn encode_grass(&self, window: Window) -> Encoded<SeenGrass> {
        let grass = self.source.grass().expect("only grass has windows").seen_through(window);
        let delta = self.before.as_ref().and_then(|before| {
            let earlier = lock(&before.parts.grass).get(&window)?.clone();
            grass.delta(&earlier.get()?.known, before.ticks)
        });
        Encoded::new(grass, delta)
    }

    fn encode_field(&self, part @ (name, window): &(String, Window)) -> Encoded<SeenField> {
        let field = self.fields()[name].seen_through(*window);
        let delta = self.before.as_ref().and_then(|before| {
            let earlier = lock(&before.parts.fields).get(part)?.clone();
            field.delta(name, &earlier.get()?.known)
        });
        Encoded::new(field, delta)
    }

    fn encode_boids(&self, channel: Channel) -> Encoded<Flock> {
        let species = usize::from(channel.species);
        let (boids, traits, owners, variables) = match channel.part {
            0 => self.gather(channel, || 0..self.source.boids(species).len()),
            _ => self.gather(channel, || self.tiles().places(channel)),
        };
        let population = self.source.population();
        let advanced = self.before.as_ref().and_then(|before| {
            let earlier = lock(&before.parts.boids).get(&channel)?.clone();
            let known = &earlier.get()?.known;
            let newcomers = traits.delta(&known.traits)?;
            let (chain, moves) = known.chain.advance(&self.legend, population, &boids, before.ticks, self.paused)?;
            let delta =
                followed_by(moves, [newcomers, owners.delta(&known.owners, &chain), variables.delta(&known.variables)]);
            Some((chain, delta))
        });
        let (chain, delta) = advanced.unzip();
        let chain = chain.unwrap_or_else(|| Chain::start(&self.legend, channel, population, &boids));
        Encoded::new(Flock { chain, traits, owners, variables }, delta)
    }

    /// The boids at some indexes of a channel's species, in id order, and their traits, owners and variables.
    fn gather<Places>(&self, channel: Channel, places: impl Fn() -> Places) -> (Vec<RawBoid>, Traits, Owners, Variables)
    where
        Places: Iterator<Item = usize>,
    {
        let species = usize::from(channel.species);
        let mut boids: Vec<_> = places().map(|at| self.source.boid(species, at)).collect();
        let traits = match &self.source.traits(species)[..] {
            [] => Traits::default(),
            values => Traits::new(&self.legend, channel.species, boids.iter().map(|it| it.id).zip(places()), values),
        };
        let owners = match self.source.owners(species) {
            [] => Owners::default(),
            owners => Owners::new(boids.iter().zip(places()).map(|(boid, at)| (boid.id, owners[at] as u32))),
        };
        let columns = self.legend.variable_names(species).map_while(|name| self.source.variable(species, name));
        let variables = match &Vec::from_iter(columns)[..] {
            [] => Variables::default(),
            columns => {
                Variables::new(&self.legend, channel.species, boids.iter().map(|it| it.id).zip(places()), columns)
            }
        };
        boids.sort_unstable_by_key(|boid| boid.id);
        (boids, traits, owners, variables)
    }

    /// What a keyframe of everything decodes to. The JSON format sends this, so that both formats show the same.
    pub fn decoded(&self) -> Frame {
        let world = &self.source.scenario().world;
        let area = Some([0.0, 0.0, world.width, world.height]);
        let wanted = self.select(self.every_boid(), Detail { area, pixels: None, cells: super::cell_budget::FIRST });
        let mut decoder = Decoder::default();
        decoder.read(&self.frame(&wanted, None)).expect("our own keyframe decodes");
        decoder.frame()
    }

    /// Whether its grass or its fields have so many cells that a frame may carry only a part of them.
    pub fn has_many_cells(&self) -> bool {
        let scenario = self.source.scenario();
        let has_formula = scenario.drawn_fields().any(|(.., field)| field.formula.is_some());
        has_formula
            || scenario.cells() > super::field::FEW as u64
            || self.source.grass().is_some_and(|grass| grass.bare.len() > super::grass::CELLS)
    }
}

fn followed_by(mut first: Vec<u8>, others: [Vec<u8>; 3]) -> Vec<u8> {
    others.into_iter().for_each(|section| first.extend(section));
    first
}
