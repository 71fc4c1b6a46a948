//! Living worlds, from a room's snapshots to what a viewer decodes.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use flockd_protocol::Command;
use flockd_protocol::frame::{Chain, Channel, Decoder, Frame, Legend, RawBoid};
use flockd_scenario::Scenario;
use flockd_scenario::columns::Column;
use flockd_sim::World;
use serde_json::json;

use super::cell_budget::FIRST;
use super::field::Detail;
use super::grass::CELLS;
use super::snapshot::{Selection, Snapshot};
use super::tiles::HUGE;
use super::{Relayed, Source};

/// A sequence of snapshots, each of which follows from the last.
#[derive(Default)]
struct Snapshots(Option<Snapshot>);

impl Snapshots {
    fn next(&mut self, source: Source) -> &Snapshot {
        let snapshot = Snapshot::new(1, source, false, self.0.as_ref());
        self.0.insert(snapshot)
    }
}

#[derive(Default)]
struct Watcher {
    decoder: Decoder,
    held: Option<Selection>,
}

impl Watcher {
    /// Takes the frame that a viewer of `area` is sent.
    fn watch(&mut self, snapshot: &Snapshot, area: Option<[f64; 4]>) -> bytes::Bytes {
        self.watch_in(snapshot, Detail { area, pixels: None, cells: FIRST })
    }

    fn watch_in(&mut self, snapshot: &Snapshot, detail: Detail) -> bytes::Bytes {
        let area = detail.area;
        let tiled = area.filter(|_| snapshot.source.population() > HUGE);
        let channels = tiled.map_or(snapshot.every_boid(), |area| snapshot.tiles().choose(area, 2_000, &[]));
        let wanted = snapshot.select(channels, detail);
        let frame = snapshot.frame(&wanted, self.held.as_ref());
        self.decoder.read(&frame).unwrap();
        self.held = Some(wanted);
        frame
    }
}

/// Grazers that are born and die, on 160,000 cells.
fn grass(count: u32) -> World {
    let goats = json!({
        "count": count, "min_speed": 2, "max_speed": 2, "noise": 20, "feeding": { "full": 1e6, "graze": 3 },
        "traits": { "bold": { "start": [0, 1], "mutation": 0.2 } },
        "death": { "chance": 0.01 }, "breeding": { "chance": 0.01, "limit": 2 * count },
    });
    let scenario = json!({
        "world": { "width": 4000, "height": 4000 }, "grass": { "cell": 10, "regrow": 8, "start": 0.5 },
        "walls": [{ "points": [[10, 20], [30, 40]] }], "species": { "goats": goats },
    });
    World::new(Scenario::from_value(scenario).unwrap(), 1)
}

fn assert_shows(frame: &Frame, world: &World) {
    let state = world.state();
    let traits: BTreeMap<_, _> = state.boids.iter().map(|boid| (boid.id, boid.columns.traits()["bold"])).collect();
    assert!(!frame.boids.is_empty() && frame.boids.iter().all(|it| (it.traits["bold"] - traits[&it.id]).abs() < 3e-4));
    assert_eq!(frame.walls, state.walls);
    let (seen, grass) = (frame.grass.as_ref().unwrap(), state.grass.unwrap());
    for (&left, index) in seen.bare.iter().zip(0..) {
        let corner = [(seen.x, index % seen.columns), (seen.y, index / seen.columns)];
        let [column, row] = corner.map(|(start, nth)| ((start + nth as f32 * seen.cell) / grass.cell) as u32);
        assert_eq!(left, grass.bare[(row * grass.columns + column) as usize]);
    }
}

#[test]
fn every_view_of_a_living_world_is_true_on_its_own_node_and_through_a_relay() {
    let [corner, beside, all] = [[0.0, 0.0, 500.0, 300.0], [900.0, 700.0, 1_400.0, 1_000.0], [0.0, 0.0, 4e3, 4e3]];
    for count in [1_000, 24_000] {
        let mut world = grass(count);
        let (mut own, mut relayed) = (Snapshots::default(), Snapshots::default());
        let [mut relay, mut near, mut far] = [(); 3].map(|()| Watcher::default());
        let mut lengths = Vec::new();
        let views = [Some(corner), Some(corner), Some(beside), Some(beside), None, None, Some(all), Some(all)];
        for (nth, area) in views.into_iter().enumerate() {
            world.advance(2);
            if nth == 3 {
                world.apply(&Command::MoveWall { id: 0, points: vec![[50.0, 60.0], [70.0, 80.0]] }).unwrap();
            } else if nth == 5 {
                world.apply(&Command::set("species.goats.traits.bold", json!({ "start": [0.25, 0.5] }))).unwrap();
            }
            let snapshot = own.next(Source::World(Arc::new(world.clone())));
            let passed_on = Relayed::new(relay.watch(snapshot, None), relay.decoder.clone(), world.scenario().clone());
            lengths.push(near.watch(snapshot, area).len());
            far.watch(relayed.next(Source::Relayed(passed_on.into())), area);
            for frame in [near.decoder.frame(), far.decoder.frame()] {
                assert_shows(&frame, &world);
                let grass = frame.grass.unwrap();
                let [left, top, right, bottom] = area.unwrap_or(all).map(|edge| edge as f32);
                let [width, height] = [grass.columns, grass.rows].map(|count| count as f32 * grass.cell);
                assert!(grass.x <= left && grass.y <= top && grass.x + width >= right && grass.y + height >= bottom);
                assert_eq!(grass.bare.len() <= CELLS, area.is_some());
            }
        }
        assert!(lengths[1] < lengths[0] / 2 && lengths[7] < lengths[6] / 2, "{lengths:?}");
    }
}

/// The grass world as a game, with 40 players.
fn game(count: u32, steer: bool) -> World {
    let scenario = grass(count).scenario().set("play", json!({ "species": ["goats"], "steer": steer })).unwrap();
    let mut world = World::new(scenario, 1);
    for player in 1..=40 {
        world.apply(&Command::play(Some(player))).unwrap();
    }
    world
}

#[test]
fn owners_reach_every_view_through_a_relay_too_and_a_flown_boid_is_never_left_out() {
    for (count, steer) in [(1_000, false), (24_000, true), (24_000, false)] {
        let mut world = game(count, steer);
        let (mut own, mut relayed) = (Snapshots::default(), Snapshots::default());
        let [mut relay, mut near, mut far] = [(); 3].map(|()| Watcher::default());
        for (nth, side) in [4e3, 4e3, 900.0, 900.0, 4e3].into_iter().enumerate() {
            world.advance(3);
            if nth == 3 {
                let id = world.state().boids[0].id;
                world.apply(&Command::SetOwner { id, player: Some(41) }).unwrap();
            }
            let truth = BTreeMap::from_iter(
                world.state().boids.iter().filter_map(|it| Some((it.id, it.columns.get(&Column::Owner)? as u32))),
            );
            let area = Some([0.0, 0.0, side, side]);
            let snapshot = own.next(Source::World(Arc::new(world.clone())));
            let passed_on = Relayed::new(relay.watch(snapshot, None), relay.decoder.clone(), world.scenario().clone());
            near.watch(snapshot, area);
            far.watch(relayed.next(Source::Relayed(passed_on.into())), area);
            for boids in [near.decoder.frame().boids, far.decoder.frame().boids] {
                assert!(boids.len() < 3_000 && boids.iter().all(|it| it.owner == truth.get(&it.id).copied()));
                let owned = boids.iter().filter(|it| it.owner.is_some()).count();
                assert_eq!(owned == truth.len(), steer || count == 1_000, "{owned} of {}", truth.len());
            }
        }
    }
}

#[test]
fn a_json_frame_has_traits_walls_and_a_sample_of_much_grass() {
    let world = grass(50);
    let frame = Snapshots::default().next(Source::World(Arc::new(world.clone()))).decoded();
    assert_shows(&frame, &world);
    assert_eq!(frame.grass.map(|it| (it.cell, it.columns, it.rows)), Some((40.0, 100, 100)));
}

#[test]
fn a_species_that_has_died_out_in_a_huge_world_comes_whole() {
    let moths = json!({ "max_speed": 1, "count": 5, "death": {} });
    let mut world = World::new(grass(24_000).scenario().set("species.moths", moths).unwrap(), 1);
    world.advance(1);
    let channels =
        Snapshots::default().next(Source::World(world.into())).tiles().choose([0.0, 0.0, 9.0, 9.0], 500, &[]);
    assert_eq!(channels.last(), Some(&Channel { species: 1, ..Channel::default() }));
}

/// The bytes of the same motion with no life. Boids have no energy, and a child costs what any other boid does.
fn lifeless_bytes(chains: &mut Vec<(Chain, Vec<RawBoid>)>, world: &World, ticks: u64) -> usize {
    let (legend, population) = (Legend::new(1, world.scenario()), world.population());
    let mut bytes = 0;
    let before = std::mem::take(chains);
    for species in 0..world.scenario().species.len() {
        let mut now: Vec<_> = world.boids(species).map(|boid| RawBoid { energy: 0.0, ..boid }).collect();
        now.sort_by_key(|boid| boid.id);
        let advanced = before.get(species).and_then(|(chain, then)| {
            let [old, new] = [then, &now].map(|boids| HashSet::<u32>::from_iter(boids.iter().map(|boid| boid.id)));
            let [from, to] = [then, &now].map(|boids| {
                Vec::from_iter(boids.iter().copied().filter(|it| old.contains(&it.id) && new.contains(&it.id)))
            });
            let (chain, _) = chain.advance(&legend, population, &from, 0, false)?;
            let (chain, moves) = chain.advance(&legend, population, &to, ticks, false)?;
            bytes += moves.len() * now.len().max(1) / to.len().max(1);
            Some(chain.advance(&legend, population, &now, 0, false)?.0)
        });
        let chain = advanced.unwrap_or_else(|| {
            let chain =
                Chain::start(&legend, Channel { species: species as u8, ..Channel::default() }, population, &now);
            bytes += chain.keyframe().len();
            chain
        });
        chains.push((chain, now));
    }
    bytes + flockd_protocol::frame::assemble(world.tick(), []).len()
}

#[test]
fn life_adds_at_most_half_to_the_bytes_of_a_stream() {
    const FRAMES: usize = 400;
    for (name, ticks) in [("wolves", 1), ("wolves", 3), ("evolution", 6), ("ecosystem", 3), ("arms_race", 6)] {
        let mut world = World::new(Scenario::built_in(name).unwrap(), 1);
        world.advance(500);
        let (mut snapshots, mut watcher, mut chains) = Default::default();
        let [mut living, mut lifeless] = [0; 2];
        for _ in 0..FRAMES {
            world.advance(ticks);
            let snapshot = Snapshots::next(&mut snapshots, Source::World(Arc::new(world.clone())));
            living += Watcher::watch(&mut watcher, snapshot, None).len();
            lifeless += lifeless_bytes(&mut chains, &world, ticks);
        }
        let ratio = living as f64 / lifeless as f64;
        println!(
            "{name}, {ticks} ticks a frame: {} bytes against {}, {ratio:.2} times",
            living / FRAMES,
            lifeless / FRAMES
        );
        assert!(ratio <= 1.5);
    }
}

#[test]
fn a_field_comes_as_fine_as_the_screen_shows_and_the_link_takes_also_through_a_relay() {
    let slope = json!({ "cell": 1, "start": "x + y / 2", "next": "slope + 1", "range": [0, 1_260] });
    let fields = json!({ "slope": slope, "unseen": { "cell": 50, "color": "none" } });
    let scenario = json!({ "world": { "width": 600, "height": 600 }, "fields": fields });
    let mut world = World::new(Scenario::from_value(scenario).unwrap(), 1);
    let (mut own, mut relayed) = (Snapshots::default(), Snapshots::default());
    let [mut relay, mut near, mut far] = [(); 3].map(|()| Watcher::default());
    let [all, corner] = [[0.0, 0.0, 600.0, 600.0], [400.0, 400.0, 500.0, 500.0]];
    let views =
        [(all, 1_000, 1 << 19, 1.0), (all, 390, 1 << 19, 4.0), (all, 390, 2_000, 16.0), (corner, 390, FIRST, 1.0)];
    for (area, pixels, cells, side) in views.into_iter().flat_map(|view| [view; 2]) {
        world.advance(3);
        let snapshot = own.next(Source::World(Arc::new(world.clone())));
        let whole = relay.watch_in(snapshot, Detail { area: None, pixels: None, cells: 1 << 19 });
        let passed_on = Relayed::new(whole, relay.decoder.clone(), world.scenario().clone());
        let detail = Detail { area: Some(area), pixels: Some(pixels), cells };
        near.watch_in(snapshot, detail);
        far.watch_in(relayed.next(Source::Relayed(passed_on.into())), detail);
        for frame in [near.decoder.frame(), far.decoder.frame()] {
            assert!(frame.fields.keys().eq(["slope"]));
            let seen = &frame.fields["slope"];
            let [left, top, right, bottom] = area.map(|edge| edge as f32);
            let [width, height] = [seen.columns, seen.rows].map(|count| count as f32 * seen.cell);
            assert!(seen.x <= left && seen.y <= top && seen.x + width >= right && seen.y + height >= bottom);
            assert_eq!((seen.cell, seen.shades.len() <= cells), (side, true));
            for (&shade, at) in seen.shades.iter().zip(0..) {
                let [x, y] = [(seen.x, at % seen.columns), (seen.y, at / seen.columns)]
                    .map(|(start, nth)| start + (nth as f32 + 0.5) * seen.cell);
                let truth = x + y / 2.0 + world.tick() as f32;
                assert!((seen.scale.value(shade) - truth).abs() <= 20.0 + side / 2.0, "{shade} at {x}, {y}");
            }
        }
    }
}

#[test]
fn ants_take_under_300_kilobits_a_second() {
    let mut world = World::new(Scenario::built_in("ants").unwrap(), 1);
    let (mut snapshots, mut phone) = (Snapshots::default(), Watcher::default());
    // At the scenario's own speed there is a frame for each tick, and at full speed for every third.
    for ticks in [1, 3] {
        let mut second = || {
            let frame = |_| {
                world.advance(ticks);
                phone.watch(snapshots.next(Source::World(Arc::new(world.clone()))), None).len()
            };
            8 * (0..20).map(frame).sum::<usize>()
        };
        let most = (0..8).map(|_| second()).max().unwrap();
        println!("{most} bits in the busiest second");
        assert!(most < 300_000);
    }
}
