//! An id stands for one person, whatever world arrives in the room.

use flockd_protocol::RoomCommand;

use super::play::play;
use super::*;

impl Rig {
    fn player_names(&mut self) -> Vec<String> {
        self.players().into_iter().map(|player| player.name).collect()
    }

    fn names_on_roster(&self) -> Vec<String> {
        self.room.roster().into_iter().map(|entry| entry.participant.name).collect()
    }
}

#[test]
fn the_players_of_another_room_s_recording_are_not_today_s_class() {
    let mut last_week = Rig::new("hawks");
    let hawks = [(); 3].map(|()| last_week.player().1);
    last_week.step(30);
    let file = last_week.recording();

    let mut rig = Rig::create("TODAY", RoomArgs::new(start("hawks"), true));
    let early = [(); 2].map(|()| rig.join());
    rig.open_recording(&file);
    let late = rig.join();
    let start = Destination::tick(0, None);
    for moment in ["opened", "rewound", "restarted"] {
        let names = rig.player_names();
        assert!(names.len() == 3 && names.iter().all(|name| name.starts_with("Player")), "{moment}: {names:?}");
        for (student, hawk) in early.iter().chain([&late]).zip(hawks) {
            assert_eq!(rig.act(student, Command::steer(hawk, 1.0, 1.0)).unwrap_err().code, "not_yours", "{moment}");
        }
        if moment == "opened" { _ = rig.rewind(&start) } else { rig.restart() }
    }
}

#[test]
fn a_room_s_own_recording_and_a_rewind_keep_its_players() {
    let mut rig = Rig::new("hawks");
    let (student, hawk) = rig.player();
    rig.step(30);
    let file = rig.recording();
    rig.open_recording(&file);
    rig.rewind(&Destination::tick(10, None));
    assert_eq!(rig.player_names(), rig.names_on_roster());
    rig.act(&student, Command::steer(hawk, 1.0, 1.0)).unwrap();
}

#[test]
fn an_id_is_never_given_out_again() {
    let mut rig = Rig::new("hawks");
    rig.host(Command::play(Some(7)));
    rig.step(5);
    rig.host(RoomCommand::Load { scenario: "meadow".into(), seed: None });
    rig.restart();
    let newcomer = rig.join();
    rig.rewind(&Destination::tick(5, Some(1)));
    assert_eq!((rig.room.roster()[0].participant.id, rig.player_names()), (8, vec!["Player 7".into()]));
    rig.act(&newcomer, play()).unwrap();
    assert_eq!(rig.players().len(), 2);
}

#[test]
fn one_who_is_removed_stays_out_after_a_catch_up_and_a_rewind() {
    let mut rig = Rig::new("hawks");
    rig.player();
    rig.player();
    rig.step(200);
    rig.crash();
    let answer = rig.submit(&Actor::Host, RoomCommand::RemoveParticipant { id: 1 }, None);
    assert!(answer.take().unwrap().is_ok() && !rig.jobs.is_empty(), "it is removed while the room catches up");
    rig.run_jobs();
    assert_eq!(rig.room.world().player_ids(), [2]);
    rig.rewind(&Destination::tick(100, None));
    assert_eq!(rig.room.world().player_ids(), [2]);
}
