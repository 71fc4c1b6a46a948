//! What depends on the time, on a clock that the tests set.

use std::sync::mpsc;

use flockd_protocol::Command;
use flockd_sim::recording::Record;
use serde_json::json;

use super::*;
use crate::store::{Sqlite, Write};

fn site() -> Arc<Site> {
    let (store, stats) = (Arc::new(Sqlite::in_memory().unwrap()), Arc::new(Stats::new()));
    Site { store, history_bytes: 1 << 30, policy: Policy::default(), census: Census::new(10_000), stats }.into()
}

fn meadow(site: &Arc<Site>, name: &str) -> Room {
    Room::create(
        name,
        "CODE".into(),
        false,
        site.clone(),
        Beginning::new(origin_of(&"meadow".into()).unwrap(), Some(1)),
    )
    .unwrap()
}

fn recover(site: &Arc<Site>, name: &str) -> Room {
    Room::recover(name, site.clone(), site.store.open(name).unwrap()).unwrap()
}

struct Lesson {
    room: Room,
    start: Instant,
    students: [Actor; 2],
}

impl Lesson {
    fn new() -> Self {
        let (mut room, start) = (meadow(&site(), "main"), Instant::now());
        let students = [0; 2].map(|_| Actor::Guest(Some(room.join(&Actor::Guest(None), start).unwrap().token)));
        Self { room, start, students }
    }

    fn at(&self, seconds: f64) -> Instant {
        self.start + Duration::from_secs_f64(seconds)
    }

    /// A student's command, or with none the host's. Gives the refusal's code and wait.
    fn send(&mut self, seconds: f64, student: Option<usize>, command: Command) -> Option<(String, Option<f64>)> {
        let ((reply, answer), now) = (mpsc::channel(), self.at(seconds));
        let actor = student.map_or(Actor::Host, |index| self.students[index].clone());
        self.room.change(&actor, command.into(), now, Box::new(move |outcome| reply.send(outcome).unwrap()));
        answer.recv().unwrap().err().map(|problem| (problem.code, problem.retry_after))
    }

    fn holders(&self, seconds: f64) -> Vec<(u32, u32)> {
        self.room.summary(self.at(seconds)).status.holds.iter().map(|hold| (hold.food, hold.by.id)).collect()
    }
}

fn food(id: u32) -> Command {
    Command::MoveFood { id, x: 1.0, y: 1.0 }
}

#[test]
fn one_hand_holds_a_food_until_it_has_been_idle_for_a_second() {
    let mut lesson = Lesson::new();
    assert_eq!(lesson.send(0.0, Some(0), food(0)), None);
    assert_eq!(lesson.send(0.75, Some(0), food(0)), None);
    assert_eq!(lesson.send(1.25, Some(1), food(0)), Some(("held".into(), Some(0.5))));
    assert_eq!(lesson.send(1.25, Some(1), Command::ReleaseFood { id: 0 }), None);
    assert_eq!(lesson.send(1.25, None, food(0)), None);
    assert_eq!((lesson.holders(1.5), lesson.holders(1.75)), (vec![(0, 1)], vec![]));
    assert_eq!(lesson.send(1.75, Some(1), food(0)), None);
    assert_eq!(lesson.send(1.8, Some(1), food(1)), None);
    assert_eq!(lesson.holders(1.8), [(1, 2)]);
    assert_eq!(lesson.send(1.9, Some(1), Command::ReleaseFood { id: 1 }), None);
    assert_eq!(lesson.send(1.9, Some(0), food(1)), None);
}

#[test]
fn a_drag_is_one_action_for_the_cooldown_and_for_the_captions() {
    let mut lesson = Lesson::new();
    let policy = serde_json::from_value(json!({ "cooldowns": { "set": 10 } })).unwrap();
    lesson.send(0.0, None, Command::SetPolicy { policy });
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
    assert_eq!(Vec::from_iter(lesson.room.events().into_iter().map(|event| event.what)), ["set prey clearance to 54"]);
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
fn a_crash_sets_the_clock_back_by_a_second_at_most() {
    let site = site();
    let (mut room, start) = (meadow(&site, "main"), Instant::now());
    for beat in 0..200 {
        room.advance(start + BEAT * beat);
    }
    let reached = room.tick();
    room.journal.close();
    let recovered = recover(&site, "main");
    assert!(reached == 200 && (reached - 61..reached).contains(&recovered.tick()), "{}", recovered.tick());
    let mut world = Beginning::new(recovered.origin().clone(), Some(1)).past.world;
    world.advance(recovered.tick());
    assert_eq!(recovered.state.world.state(), world.state());
}

#[tokio::test]
async fn a_room_that_panics_stops_alone_and_can_be_opened_again() {
    let site = site();
    let [doomed, other] = ["doomed", "other"].map(|name| RoomHandle::spawn(meadow(&site, name)));
    doomed.change(Actor::Host, Command::spawn("predator", 1.0, 1.0).into()).await.unwrap();
    assert_eq!(doomed.read::<()>(|_, _| panic!("on purpose")).await.unwrap_err().code, "stopped");
    assert_eq!(doomed.saved().await.unwrap_err().code, "stopped");
    other.change(Actor::Host, Command::Step { ticks: Some(5) }.into()).await.unwrap();
    doomed.close().await;
    assert_eq!(recover(&site, "doomed").state.world.population(), 402);
}

#[test]
fn data_of_another_engine_resumes_with_its_commands_and_says_that_ticks_may_differ() {
    let mut lesson = Lesson::new();
    lesson.room.run_ticks(1, lesson.start);
    lesson.send(0.0, None, Command::spawn("predator", 1.0, 1.0));
    let (ours, theirs) = (lesson.room.site.clone(), site());
    let older = |text: &[u8]| {
        let at = text.windows(10).position(|it| it == format!("\"engine\":{}", flockd_sim::ENGINE).as_bytes());
        at.map_or(text.into(), |at| [&text[..at + 9], b"0", &text[at + 10..]].concat())
    };
    let stored = ours.store.open("main").unwrap();
    let records =
        ours.store.read("main", 0..stored.next).unwrap().into_iter().map(|(_, it)| Write::Record(Record(older(&it.0))));
    let slots =
        stored.slots.into_iter().map(|(name, it)| Write::Slot(name, String::from_utf8(older(it.as_bytes())).ok()));
    theirs.store.append("main", 0, &Vec::from_iter(records.chain(slots))).unwrap();

    let room = recover(&theirs, "main");
    assert_eq!((room.tick(), room.state.world.population()), (1, 402));
    assert!(room.notice.as_ref().unwrap().contains("may differ"));
    assert_eq!(room.catalog.open_segment().unwrap().engine, flockd_sim::ENGINE);
}
