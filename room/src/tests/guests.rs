//! Guests: their holds, cooldowns, budgets and quotas.

use flockd_protocol::RoomCommand;
use serde_json::json;

use super::*;

struct Lesson {
    rig: Rig,
    start: Time,
    students: [Actor; 2],
}

impl Lesson {
    fn new() -> Self {
        let mut rig = Rig::new("meadow");
        let students = [rig.join(), rig.join()];
        Self { start: rig.now, rig, students }
    }

    /// A student's command, or with none the host's. Returns the refusal's code and wait.
    fn send(
        &mut self,
        seconds: f64,
        student: Option<usize>,
        command: impl Into<Batch>,
    ) -> Option<(String, Option<f64>)> {
        self.rig.now = self.start + Duration::from_secs_f64(seconds);
        let actor = student.map_or(Actor::Host, |index| self.students[index].clone());
        self.rig.send(&actor, command).err().map(|problem| (problem.code, problem.retry_after))
    }

    fn holders(&self, seconds: f64) -> Vec<(u32, u32)> {
        let status = self.rig.room.summary(self.start + Duration::from_secs_f64(seconds)).status;
        status.holds.iter().map(|hold| (hold.food, hold.by.id)).collect()
    }
}

#[test]
fn one_hand_holds_a_food_until_it_has_been_idle_for_a_second() {
    let mut lesson = Lesson::new();
    assert_eq!(lesson.send(0.0, Some(0), food(0)), None);
    assert_eq!(lesson.send(0.75, Some(0), food(0)), None);
    assert_eq!(lesson.send(1.25, Some(1), food(0)), Some(("held".into(), Some(0.5))));
    assert_eq!(lesson.send(1.25, Some(1), RoomCommand::ReleaseFood { id: 0 }), None);
    assert_eq!(lesson.send(1.25, None, food(0)), None);
    assert_eq!((lesson.holders(1.5), lesson.holders(1.75)), (vec![(0, 1)], vec![]));
    assert_eq!(lesson.send(1.75, Some(1), food(0)), None);
    assert_eq!(lesson.send(1.8, Some(1), food(1)), None);
    assert_eq!(lesson.holders(1.8), [(1, 2)]);
    assert_eq!(lesson.send(1.9, Some(1), RoomCommand::ReleaseFood { id: 1 }), None);
    assert_eq!(lesson.send(1.9, Some(0), food(1)), None);
}

#[test]
fn a_drag_is_one_action_for_the_cooldown_and_for_the_captions() {
    let mut lesson = Lesson::new();
    lesson.send(0.0, None, policy(json!({ "cooldowns": { "set": 10 } })));
    for step in 0..5 {
        assert_eq!(
            lesson.send(f64::from(step) / 2.0, Some(0), Command::set("species.prey.clearance", 50 + step)),
            None
        );
    }
    assert_eq!(lesson.send(2.5, Some(0), Command::set("species.prey.sight", 5)), Some(("cooldown".into(), Some(9.5))));
    assert_eq!(
        lesson.send(4.0, Some(0), Command::set("species.prey.clearance", 5)),
        Some(("cooldown".into(), Some(8.0)))
    );
    assert_eq!(lesson.rig.events(), ["set prey clearance to 54"]);
    assert_eq!(lesson.send(4.0, Some(1), Command::set("species.prey.sight", 5)), None);
    assert_eq!(lesson.send(12.0, Some(0), Command::set("species.prey.sight", 5)), None);
}

#[test]
fn a_budget_runs_out_and_fills_again() {
    let mut lesson = Lesson::new();
    let accepted =
        |lesson: &mut Lesson, seconds| (0..200).filter(|_| lesson.send(seconds, Some(0), food(0)).is_none()).count();
    assert_eq!([accepted(&mut lesson, 0.0), accepted(&mut lesson, 0.5), accepted(&mut lesson, 60.0)], [80, 20, 80]);
}

#[test]
fn a_full_quota_is_explained_in_words_that_are_true() {
    let mut rig = Rig::new("meadow");
    let student = rig.join();
    rig.host(policy(json!({ "predator_quota": 0, "predator_seconds": 7 })));
    assert_eq!(
        rig.send(&student, hawk()).unwrap_err().to_string(),
        "The host does not let guests add predators just now."
    );
    rig.host(policy(json!({ "predator_quota": 1 })));
    rig.send(&student, hawk()).unwrap();
    let paused = rig.send(&student, hawk()).unwrap_err();
    assert_eq!(
        paused.to_string(),
        "Guests have added 1 predator, and this room allows 1. None leaves while the world is paused."
    );
    assert_eq!(paused.retry_after, None);
    rig.host(batch([RoomCommand::SetSpeed { speed: 0.5 }, RoomCommand::Resume {}], None));
    assert_eq!(rig.send(&student, hawk()).unwrap_err().retry_after, Some(14.0));
}

#[test]
fn a_guests_change_is_weighed_against_the_living_boids() {
    let mut rig = Rig::new("benchmark");
    let student = rig.join();
    rig.host(Command::set("species.birds.count", 1_000));
    let wider = || Command::set("species.birds.sight", 400);
    rig.send(&student, wider()).unwrap();
    rig.host(Command::set("species.birds.sight", 20));
    for count in [9_000, 21_000] {
        rig.host(Command::Spawn {
            species: "birds".into(),
            x: None,
            y: None,
            count: Some(count),
            visit: None,
            traits: None,
            variables: None,
        });
        assert_eq!(rig.send(&student, wider()).unwrap_err().code, "too_heavy");
    }
}

#[test]
fn clearing_the_roster_keeps_those_who_are_connected_or_removed() {
    let mut rig = Rig::new("meadow");
    let [gone, ..] = [(); 3].map(|()| rig.join());
    let mut seat = rig.room.pacing.audience.seat();
    seat.belong_to(Some(2));
    rig.host(RoomCommand::RemoveParticipant { id: 3 });
    rig.as_host::<Applied>(Change::ClearRoster);
    rig.save();
    rig.restart();
    assert_eq!(Vec::from_iter(rig.room.roster().iter().map(|entry| entry.participant.id)), [2, 3]);
    assert_eq!(rig.send(&gone, food(0)).unwrap_err().code, "bad_credentials");
}

#[test]
fn a_change_of_a_value_and_the_charts_outlast_a_class_that_drags_food_and_a_restart() {
    let mut rig = Rig::new("worksheet");
    let student = rig.join();
    rig.send(&student, Command::set("species.prey.sight", 77)).unwrap();
    for _ in 0..1_500 {
        rig.now += Duration::from_secs(2);
        rig.send(&student, food(0)).unwrap();
    }
    rig.step(600);
    let before = rig.charts();
    rig.restart();
    let MetricsReport { changes: events, history: samples, .. } = rig.charts();
    assert_eq!((&events[0].what[..], events.len()), ("set prey sight to 77", 501));
    assert!(samples.iter().map(|sample| sample.tick).eq((0..=600).step_by(15)));
    assert_eq!((events, samples), (before.changes, before.history));
}

#[test]
fn the_last_change_to_a_paused_world_always_gets_a_frame() {
    let mut rig = Rig::new("worksheet");
    let audience = rig.room.pacing.audience.clone();
    let _seat = audience.seat();
    let mut shown = Vec::new();
    let mut show = |rig: &mut Rig| {
        if let Some(world) = rig.room.take_update(rig.now).and_then(|update| update.world) {
            shown.push(world.tick());
            audience.set_has_snapshot(true);
        }
    };
    for _ in 0..200 {
        rig.step(1);
        rig.now += Duration::from_millis(5);
        show(&mut rig);
    }
    for _ in 0..4 {
        rig.turn((rig.room.next_turn(rig.now) - rig.now).min(PERIOD));
        show(&mut rig);
    }
    assert!(shown.starts_with(&[1, 2, 3, 4, 5]) && shown.ends_with(&[200]) && shown.len() < 35, "{shown:?}");
}
