//! Players' rules in a room: who may enter, try and read them, and what they survive.

use flockd_protocol::play::{Entries, PlayerEntry};
use flockd_scenario::Entry;
use flockd_sim::recording::Replay;
use serde_json::json;

use super::play::play;
use super::*;

fn entry(distance: u32) -> Entry {
    let rules = json!([{ "when": format!("distance(predator) < {distance}"), "do": ["evade"] }, { "do": ["arrive"] }]);
    serde_json::from_value(json!({ "rules": rules })).unwrap()
}

fn enter(distance: u32) -> Command {
    Command::enter(None, entry(distance))
}

fn round(ticks: u32) -> Command {
    Command::StartRound { ticks: Some(ticks), countdown: Some(0) }
}

impl Rig {
    /// A new participant whose boids flee at this distance.
    fn author(&mut self, distance: u32) -> Actor {
        let student = self.join();
        self.act(&student, enter(distance)).unwrap();
        student
    }

    fn entries(&mut self, actor: &Actor) -> Vec<PlayerEntry> {
        self.query::<Entries>(actor, Query::Entries).unwrap().entries
    }

    /// The players whose rules are in the checkpoint that an actor downloads.
    fn rules_in_checkpoint(&mut self, actor: &Actor) -> Vec<u32> {
        let file = self.query::<Download>(actor, Query::Checkpoint).unwrap().bytes;
        let entries = RunStart::from_file(&file).unwrap().restored.world.entries(&CancelToken::NEVER);
        entries.into_iter().filter(|entry| entry.rules.is_some()).map(|entry| entry.player.id).collect()
    }
}

#[test]
fn a_round_replays_rewinds_and_survives_a_crash() {
    let mut rig = Rig::new("worksheet_cup");
    let [ann, _] = [70, 120].map(|distance| rig.author(distance));
    rig.host(round(400));
    rig.step(150);
    let (tick, halfway) = (rig.room.tick(), rig.room.world().save());
    assert_eq!(rig.act(&ann, enter(71)).unwrap_err().code, "in_round");
    rig.step(300);
    let (end, entries) = (rig.hash(), rig.entries(&Actor::Host));
    assert!(entries.iter().all(|entry| entry.score.is_some() && entry.tallies[0].fired > 0), "{entries:?}");
    rig.restart();
    assert_eq!((rig.hash(), rig.entries(&Actor::Host)), (end, entries.clone()));

    let file = rig.recording();
    let mut replay = Replay::new(flockd_sim::recording::Recording::read(&file).unwrap().records).unwrap();
    replay.play_to(rig.room.tick()).unwrap();
    assert!(replay.world().save() == rig.room.world().save());

    rig.act(&ann, enter(71)).unwrap();
    rig.rewind(&Destination::tick(tick, None));
    assert!(rig.room.world().save() == halfway);
    rig.step(300);
    assert_eq!((rig.hash(), rig.entries(&Actor::Host)), (end, entries));
}

#[test]
fn entries_stay_through_a_reset_and_go_with_their_author() {
    let mut rig = Rig::new("worksheet_cup");
    let [ann, _] = [70, 120].map(|distance| rig.author(distance));
    rig.host(RoomCommand::Reset { seed: Some(2), restore: false });
    assert_eq!(rig.entries(&ann)[0].rules, Some(entry(70).rules));
    rig.host(RoomCommand::RemoveParticipant { id: 1 });
    assert_eq!(Vec::from_iter(rig.entries(&Actor::Host).iter().map(|entry| entry.player.id)), [2]);
}

#[test]
fn rules_are_read_by_their_author_and_the_host_and_by_all_only_while_they_are_shown() {
    let mut rig = Rig::new("worksheet_cup");
    let [ann, bob] = [70, 120].map(|distance| rig.author(distance));
    let hers = rig.host(round(20)).ids[0];
    rig.step(30);
    let askers = [ann.clone(), bob.clone(), Actor::Guest(None), Actor::Host];
    let readable = |rig: &mut Rig| {
        askers.each_ref().map(|asker| {
            let listed = Vec::from_iter(rig.entries(asker).iter().map(|entry| entry.player.id));
            let why = rig.query::<flockd_protocol::explanation::Explanation>(asker, Query::Explain(hers)).unwrap();
            assert_eq!(rig.rules_in_checkpoint(asker), listed);
            assert_eq!([why.private, why.conditions.is_empty(), why.forces.is_empty()], [!listed.contains(&1); 3]);
            listed
        })
    };
    let private = [vec![1], vec![2], vec![], vec![1, 2]];
    assert_eq!(readable(&mut rig), private);
    rig.host(policy(json!({ "shown_entry": 1 })));
    assert_eq!(readable(&mut rig), [vec![1], vec![1, 2], vec![1], vec![1, 2]]);
    assert_eq!(rig.fork(&Destination::default(), None).entries(&Actor::Guest(None)), []);
    rig.host(RoomCommand::Reset { seed: Some(1), restore: false });
    assert_eq!(rig.status().policy.shown_entry, None);

    // They are still in the run's history, and in the world's memory of who has left.
    [&ann, &bob].into_iter().for_each(|player| _ = rig.act(player, Command::Leave { player: None }).unwrap());
    assert_eq!(rig.query::<Download>(&bob, Query::Recording).err().unwrap().code, "host_only");
    rig.host(Command::set("play", Value::Null));
    assert_eq!(rig.query::<Download>(&bob, Query::Recording).err().unwrap().code, "host_only");
}

#[test]
fn a_guest_steers_in_a_game_of_rules_only_if_the_host_admits_that() {
    let mut rig = Rig::new("worksheet_cup");
    let [ann, bob] = [(); 2].map(|()| rig.join());
    assert!(rig.act(&ann, play()).unwrap_err().to_string().contains("ask the host to admit"));
    let hers = rig.host(Command::play(Some(1))).ids[0];
    rig.act(&ann, Command::steer(hers, 1.0, 1.0)).unwrap();
    assert!(rig.act(&bob, play()).is_err());
    rig.host(policy(json!({ "steered_entries": true })));
    rig.act(&bob, play()).unwrap();

    let his = rig.act(&bob, enter(70)).unwrap().ids[0];
    assert_eq!(rig.act(&bob, Command::steer(his, 1.0, 1.0)).unwrap_err().code, "not_allowed");
    assert_eq!(rig.act(&bob, Command::enter(Some(1), entry(5))).unwrap_err().code, "host_only");
}

#[test]
fn no_guest_changes_the_world_that_all_practice_in() {
    let mut rig = Rig::new("worksheet_cup");
    let ann = rig.author(70);
    for command in [Command::set("species.predator.max_speed", 1), food(0)] {
        assert!(rig.act(&ann, command).unwrap_err().to_string().contains("only the host changes the world"));
    }
}

#[test]
fn a_practice_is_one_round_of_her_rules_alone_whose_clock_she_works() {
    let mut rig = Rig::new("worksheet_cup");
    let [ann, bob] = [70, 120].map(|distance| rig.author(distance));
    rig.host(Command::set("species.predator.count", 3));
    rig.host(Command::set("play.round", 100));
    rig.host(round(9_999));
    let (before, query) = (rig.room.world().save(), Query::Practice { entry: entry(90), seed: 4 });
    assert_eq!(rig.query::<Practice>(&Actor::Guest(None), query.clone()).err().unwrap().code, "not_allowed");
    let mut own = Rig::create("", rig.query::<Practice>(&ann, query.clone()).unwrap().into_room());
    assert!(rig.room.world().save() == before);
    assert_eq!(own.boids(), 20 + 3 + 5);

    own.act(&ann, Command::set("species.predator.count", 0)).unwrap_err();
    own.act(&ann, enter(5)).unwrap_err();
    own.send(&bob, RoomCommand::Pause {}).unwrap_err();
    own.send(&ann, RoomCommand::Pause {}).unwrap();
    let tick = own.room.tick();
    assert_eq!(own.send(&ann, RoomCommand::Step { ticks: Some(7) }).unwrap().tick, tick + 7);
    assert_eq!(own.send(&ann, RoomCommand::Step { ticks: Some(61) }).unwrap_err().code, "guest_range");
    assert_eq!(own.send(&ann, RoomCommand::SetSpeed { speed: 8.0 }).unwrap_err().code, "guest_range");
    own.send(&ann, RoomCommand::Resume {}).unwrap();
    (0..150).for_each(|_| own.turn(PERIOD));
    assert_eq!((own.room.tick(), own.status().paused), (100, true));
    let [tried] = &own.entries(&ann)[..] else { panic!("she is not alone") };
    assert!(tried.rules == Some(entry(90).rules) && tried.score.is_some());

    rig.host(policy(json!({ "play": false })));
    assert_eq!(rig.query::<Practice>(&ann, query).err().unwrap().code, "not_allowed");
}
