//! Players in a room: who may steer what, what is logged of it, and what survives.

use flockd_protocol::RoomCommand;
use flockd_protocol::play::Scores;
use flockd_scenario::columns::Column;
use flockd_sim::recording::Replay;
use serde_json::json;

use super::*;

pub fn play() -> Command {
    Command::play(None)
}

impl Rig {
    /// Sends a guest's command, and lets the ticks pass that a steer may wait for.
    pub(crate) fn act(&mut self, actor: &Actor, command: Command) -> Result<Applied, Problem> {
        let answer = self.submit(actor, command, None);
        self.turn(2 * PERIOD);
        self.wait(&answer)
    }

    /// A new participant who plays, and their boid.
    pub(crate) fn player(&mut self) -> (Actor, u32) {
        let student = self.join();
        let boid = self.act(&student, play()).unwrap().ids[0];
        (student, boid)
    }

    fn goal(&self, id: u32) -> Option<[f32; 2]> {
        let columns = self.room.world().explain(id).unwrap().columns;
        Some([columns.get(&Column::GoalX)?, columns.get(&Column::GoalY)?])
    }
}

#[test]
fn nobody_steers_another_s_boid_and_the_host_s_switches_all_apply() {
    let mut rig = Rig::new("hawks");
    let [(ann, hers), (bob, _)] = [(); 2].map(|()| rig.player());
    let steer = || Command::steer(hers, 5.0, 6.0);
    let refusal = |rig: &mut Rig, actor: &Actor, command| rig.act(actor, command).unwrap_err().code;
    assert_eq!(refusal(&mut rig, &bob, steer()), "not_yours");
    assert_eq!(refusal(&mut rig, &bob, Command::steer(0, 1.0, 1.0)), "not_yours");
    assert_eq!(refusal(&mut rig, &Actor::Guest(None), steer()), "not_allowed");
    let hosts = [
        Command::Leave { player: Some(1) },
        Command::SteerMany { goals: vec![(hers, 1.0, 1.0)], clear: vec![] },
        Command::SetOwner { id: hers, player: Some(2) },
    ];
    for command in hosts.into_iter().chain([Command::EndRound {}]) {
        assert_eq!(refusal(&mut rig, &bob, command), "host_only");
    }
    let both = batch([play(), steer()], None);
    assert!(rig.send(&bob, both).is_err() && rig.goal(hers).is_none());
    for (switch, on, code) in [("frozen", true, "frozen"), ("play", false, "not_allowed")] {
        rig.host(policy(json!({ switch: on })));
        assert_eq!([steer(), play()].map(|command| refusal(&mut rig, &ann, command)), [code; 2]);
        rig.host(policy(json!({ switch: !on })));
    }
    rig.act(&ann, steer()).unwrap();
    assert_eq!(rig.goal(hers), Some([5.0, 6.0]));
    rig.host(RoomCommand::RemoveParticipant { id: 1 });
    assert_eq!((refusal(&mut rig, &ann, play()), rig.room.world().contains(hers)), ("removed".into(), false));
}

#[test]
fn designers_cannot_be_steered_and_dropped_predators_only_if_the_host_allows_it() {
    let mut rig = Rig::new("designers");
    let (ann, hers) = rig.player();
    assert_eq!(rig.act(&ann, Command::steer(hers, 1.0, 1.0)).unwrap_err().code, "not_allowed");

    rig.host(RoomCommand::Load { scenario: "meadow".into(), seed: None });
    let dropped = rig.act(&ann, hawk()).unwrap().ids[0];
    assert_eq!(rig.act(&ann, Command::steer(dropped, 1.0, 1.0)).unwrap_err().code, "not_yours");
    rig.host(policy(json!({ "fly_predators": true })));
    let dropped = rig.act(&ann, hawk()).unwrap().ids[0];
    rig.act(&ann, Command::steer(dropped, 1.0, 1.0)).unwrap();
    rig.crash();
    rig.run_jobs();
    assert_eq!((rig.goal(dropped), rig.players().len()), (Some([1.0, 1.0]), 1));
}

#[test]
fn a_boid_follows_its_own_rules_once_its_player_has_been_away_a_while() {
    let mut rig = Rig::new("hawks");
    let players = [(); 2].map(|()| rig.player());
    let mut seat = rig.room.pacing.audience.seat();
    seat.belong_to(Some(1));
    players.iter().for_each(|(student, boid)| _ = rig.act(student, Command::steer(*boid, 1.0, 1.0)).unwrap());
    rig.host(RoomCommand::Resume {});
    let mut goals_after = |seconds| {
        (0..seconds).for_each(|_| rig.turn(Duration::from_secs(1)));
        players.each_ref().map(|(_, boid)| rig.goal(*boid).is_some())
    };
    assert_eq!([goals_after(12), goals_after(5)], [[true, true], [true, false]]);
}

#[test]
fn a_class_s_steers_make_one_short_record_a_tick_and_no_event_and_replay_exactly() {
    let mut rig = Rig::new("hawks");
    let players = Vec::from_iter((0..200).map(|_| rig.player()));
    rig.host(Command::set("parameters.confusion", 0.5));
    rig.host(RoomCommand::Resume {});
    let (first, events) = (rig.disk.next, rig.timeline(None).events);
    let mut answers = Vec::new();
    for tick in 0..400 {
        for (student, boid) in players.iter().skip(tick % 6).step_by(6) {
            answers.push(rig.submit(
                student,
                Command::steer(*boid, (tick * 3) as f64, (boid * 7 % 1_000).into()),
                None,
            ));
        }
        rig.turn(PERIOD);
    }
    rig.turn(2 * PERIOD);
    assert!(answers.iter().all(|answer| answer.take().unwrap().is_ok()));
    let records = rig.disk.read(first..rig.disk.next).unwrap();
    let bytes: usize = records.iter().map(|(_, record)| record.0.len()).sum();
    assert!(records.len() <= 402 && bytes < 17 * answers.len(), "{bytes} bytes in {} records", records.len());
    assert_eq!(rig.timeline(None).events, events);

    let mut replay =
        Replay::new(rig.disk.read(0..rig.disk.next).unwrap().into_iter().map(|it| it.1).collect()).unwrap();
    replay.play_to(rig.room.tick()).unwrap();
    assert!(replay.world().save() == rig.room.world().save());
}

#[test]
fn players_stay_through_a_reset_and_a_newcomer_to_a_fork_takes_over_nobody() {
    let mut rig = Rig::new("hawks");
    let (ann, _) = rig.player();
    rig.host(RoomCommand::Reset { seed: Some(2), restore: false });
    rig.as_host::<Applied>(Change::ClearRoster);
    assert_eq!(rig.room.world().scores().scores[0].alive, 1);
    rig.act(&ann, play()).unwrap();

    let mut fork = rig.fork(&Destination::default(), None);
    fork.player();
    assert_eq!(Vec::from_iter(fork.players().iter().map(|it| it.name.starts_with("Player"))), [true, false]);
}

#[test]
fn a_hidden_leaderboard_shows_a_guest_only_their_own_score() {
    let mut rig = Rig::new("hawks");
    let [.., (third, _)] = [(); 3].map(|()| rig.player());
    let seen = |rig: &mut Rig, asker, top| {
        let scores = rig.query::<Scores>(asker, Query::Scores { top: Some(top) }).unwrap().scores;
        Vec::from_iter(scores.iter().map(|score| (score.id, score.place)))
    };
    assert_eq!(seen(&mut rig, &third, 1), [(1, 1), (3, 1)]);
    rig.host(policy(json!({ "leaderboard": false })));
    assert_eq!([&third, &Actor::Guest(None)].map(|asker| seen(&mut rig, asker, 9)), [vec![(3, 0)], vec![]]);
    assert_eq!(seen(&mut rig, &Actor::Host, 9).len(), 3);
}

#[test]
fn a_hidden_leaderboard_is_not_in_a_guest_s_copy_of_the_world() {
    let mut rig = Rig::new("hawks");
    let [(ann, hers), _] = [(); 2].map(|()| rig.player());
    rig.step(5);
    let copy = |rig: &mut Rig, actor: &Actor| {
        let file = rig.query::<Download>(actor, Query::Checkpoint).unwrap().bytes;
        RunStart::from_file(&file).unwrap().restored.world
    };
    let seen = |rig: &mut Rig, actor: &Actor| {
        let world = copy(rig, actor);
        (world.player_ids(), world.owned().count())
    };
    assert_eq!(seen(&mut rig, &ann), (vec![1, 2], 2));
    rig.host(policy(json!({ "leaderboard": false })));
    assert_eq!(
        [&ann, &Actor::Guest(None), &Actor::Host].map(|it| seen(&mut rig, it)),
        [(vec![1], 1), (vec![], 0), (vec![1, 2], 2)]
    );
    assert_eq!(copy(&mut rig, &ann).owner_of(hers).unwrap(), Some(1));
}

#[test]
fn in_a_round_guests_play_and_change_nothing_else() {
    let mut rig = Rig::new("survive");
    let (student, boid) = rig.player();
    let changes = || [Command::set("species.hawks.max_speed", 1), Command::spawn("hawks", 1.0, 1.0), food(0)];
    let boid = rig.host(Command::StartRound { ticks: None, countdown: None }).ids.first().copied().unwrap_or(boid);
    for command in changes() {
        assert_eq!(rig.act(&student, command).unwrap_err().code, "in_round");
    }
    rig.act(&student, Command::steer(boid, 1.0, 1.0)).unwrap();
    rig.host(Command::EndRound {});
    rig.act(&student, changes()[0].clone()).unwrap();
}
