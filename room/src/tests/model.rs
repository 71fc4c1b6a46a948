//! Random lessons, in which every moment is checked against a plain list of states.

use flockd_protocol::RoomCommand;
use flockd_sim::recording::{Recording, Replay};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::json;

use super::*;

/// The world after a tick or a command.
#[derive(Clone)]
struct Seen {
    world: World,
    by_command: bool,
}

/// A room, beside what it should remember.
struct Lesson {
    rig: Rig,
    /// For each run from 1, every state from its very start.
    runs: Vec<Vec<Seen>>,
    /// By id, the states that led to each bookmark.
    bookmarks: Vec<(u32, Vec<Seen>)>,
    random: StdRng,
}

fn hashes(states: &[Seen]) -> Vec<u64> {
    states.iter().map(|seen| seen.world.hash()).collect()
}

impl Lesson {
    fn new(seed: u64) -> Self {
        let birds = json!({ "count": 6, "max_speed": 3, "noise": 30, "behaviors": { "seek": { "target": "food" } } });
        let rig =
            Rig::new(json!({ "world": { "width": 99, "height": 99 }, "food": [{}], "species": { "birds": birds } }));
        let start = Seen { world: World::clone(&rig.room.world()), by_command: false };
        Self { rig, runs: vec![vec![start]], bookmarks: Vec::new(), random: StdRng::seed_from_u64(seed) }
    }

    fn present(&mut self) -> &mut Vec<Seen> {
        self.runs.last_mut().unwrap()
    }

    fn world(&mut self) -> World {
        self.present().last().unwrap().world.clone()
    }

    /// Follows the room's clock.
    fn catch_up(&mut self) {
        let mut world = self.world();
        while world.tick() < self.rig.room.tick() {
            world.advance(1);
            self.present().push(Seen { world: world.clone(), by_command: false });
        }
    }

    fn command(&mut self) {
        let x = self.random.random_range(1.0..9.0);
        let commands = [
            Command::PlaceFood { id: 0, x, y: x },
            Command::spawn("birds", x, x),
            Command::set("species.birds.max_speed", x),
        ];
        let command = commands.choose(&mut self.random).unwrap();
        // Long enough that no two commands are one drag.
        self.rig.now += Duration::from_secs(2);
        self.rig.host(command.clone());
        let mut world = self.world();
        world.apply(command).unwrap();
        self.present().push(Seen { world, by_command: true });
    }

    /// Every way to name a moment, each with the states that lead there. Of ticks, only a few.
    fn moments(&mut self) -> Vec<(Destination, Vec<Seen>)> {
        let mut moments =
            Vec::from_iter(self.bookmarks.iter().map(|(id, states)| (Destination::bookmark(*id), states.clone())));
        for run in self.rig.runs() {
            let states = &self.runs[run.run as usize - 1];
            assert_eq!((run.first_tick, run.last_tick), (0, states.last().unwrap().world.tick()));
            let with_command = states.iter().filter(|it| it.by_command).map(|it| it.world.tick());
            for tick in with_command.chain([self.random.random_range(0..=run.last_tick), run.last_tick]) {
                let count = states.partition_point(|seen| seen.world.tick() <= tick);
                moments.push((Destination::tick(tick, Some(run.run)), states[..count].into()));
            }
            let events = self.rig.timeline(Some(run.run)).events;
            let records = Vec::from_iter(events.iter().filter_map(|event| event.record));
            let commands = Vec::from_iter((0..states.len()).filter(|&at| states[at].by_command));
            assert_eq!(records.len(), commands.len());
            moments.extend(
                records.iter().zip(commands).map(|(&record, at)| (Destination::before(record), states[..at].into())),
            );
        }
        moments
    }

    /// Notes that the room has taken over the bookmarks in `states` under new ids.
    fn carry_bookmarks(&mut self, old: Vec<(u32, Vec<Seen>)>, shared: &[u32]) {
        let new = self.rig.timeline(None);
        let carried = new.bookmarks.iter().filter(|it| new.shared_bookmarks.contains(&it.id));
        assert_eq!(carried.clone().count(), shared.len());
        for (bookmark, id) in carried.zip(shared) {
            self.bookmarks.push((bookmark.id, old.iter().find(|(old, _)| old == id).unwrap().1.clone()));
        }
    }

    fn act(&mut self) {
        match self.random.random_range(0..20) {
            0..=5 => self.command(),
            6..=8 => {
                self.rig.step(self.random.random_range(1..4));
                self.catch_up();
            }
            9 => {
                self.rig.host(RoomCommand::Resume {});
                (0..3).for_each(|_| self.rig.turn(PERIOD));
                self.rig.host(RoomCommand::Pause {});
                self.catch_up();
            }
            10 | 11 if self.bookmarks.len() < 12 => {
                let marked = (self.rig.bookmark("here").id, self.present().clone());
                self.bookmarks.push(marked);
            }
            10..=14 => {
                let (destination, states) = self.moments().choose(&mut self.random).unwrap().clone();
                let answer = self.rig.start_rewind(&destination);
                if self.random.random() {
                    self.command();
                }
                self.rig.wait(&answer).unwrap();
                self.runs.push(states);
            }
            15 => {
                let (destination, states) = self.moments().choose(&mut self.random).unwrap().clone();
                let shared =
                    Vec::from_iter(self.rig.room.slice(&destination).unwrap().bookmarks.iter().map(|it| it.id));
                self.rig = self.rig.fork(&destination, None);
                self.runs = vec![states];
                let old = std::mem::take(&mut self.bookmarks);
                self.carry_bookmarks(old, &shared);
            }
            16 => {
                let file = self.rig.recording();
                self.rig.open_recording(&file);
                let states = self.present().clone();
                self.runs.push(states);
                assert_eq!(self.rig.timeline(None).bookmarks.len(), self.bookmarks.len());
            }
            17 => self.rig.restart(),
            18 => {
                let old = self.rig.crash();
                self.rig.deliver(old.close());
                self.rig.restart();
            }
            _ => {
                let world = World::new(self.world().scenario().clone(), 5);
                self.rig.host(RoomCommand::Reset { seed: Some(5), restore: false });
                self.runs.push(vec![Seen { world, by_command: false }]);
            }
        }
    }

    fn check_all(&mut self) {
        for (destination, states) in self.moments() {
            let fork = self.rig.fork(&destination, None);
            assert_eq!(fork.hash(), states.last().unwrap().world.hash(), "{destination:?}");
        }
        let mut replay = Replay::new(Recording::read(&self.rig.recording()).unwrap().records).unwrap();
        let mut ends_of_ticks = self.present().clone();
        ends_of_ticks.reverse();
        ends_of_ticks.dedup_by_key(|seen| seen.world.tick());
        ends_of_ticks.reverse();
        let played = (0..=replay.last_tick()).map(|tick| replay.play_to(tick).map(|()| replay.world().hash()).unwrap());
        assert_eq!(Vec::from_iter(played), hashes(&ends_of_ticks));
    }
}

/// `FLOCKD_EFFORT=50` tries 50 times as many.
#[test]
fn every_moment_of_a_random_lesson_is_as_it_was_seen() {
    for seed in 0..20 * std::env::var("FLOCKD_EFFORT").map_or(1, |effort| effort.parse().unwrap()) {
        let mut lesson = Lesson::new(seed);
        for action in 0..50 {
            lesson.act();
            assert_eq!(lesson.rig.hash(), lesson.world().hash(), "seed {seed}, action {action}");
        }
        lesson.check_all();
    }
}
