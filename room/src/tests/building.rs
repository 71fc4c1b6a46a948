//! What the host builds: undo and redo, and saving to the library.

use flockd_protocol::api::{EditApplied, Undone};
use flockd_scenario::{Edit, Relation, Scenario};
use serde_json::json;

use super::*;

impl Rig {
    fn scenario(&self) -> Scenario {
        Scenario::clone(self.room.state.world.scenario())
    }

    #[track_caller]
    pub(super) fn undo(&mut self) -> Undone {
        self.as_host(Change::Undo(Direction::Undo))
    }

    #[track_caller]
    fn redo(&mut self) -> Undone {
        self.as_host(Change::Undo(Direction::Redo))
    }

    #[track_caller]
    fn edit(&mut self, edit: Edit) -> EditApplied {
        self.as_host(Change::Edit(edit))
    }

    fn load(&mut self, name: &str) {
        self.host(RoomCommand::Load { scenario: name.into(), seed: None });
    }

    fn worlds(&self) -> Vec<String> {
        self.room.state.library.list().into_iter().map(|entry| entry.name).collect()
    }

    fn saved(&self, name: &str) -> Scenario {
        Scenario::clone(&self.room.state.library.get(name).unwrap().scenario)
    }

    fn neighbor(&self, scenario: &str) -> Self {
        let library = self.room.state.library.clone();
        let start = RunStart::new(library.origin_of(&scenario.into()).unwrap(), 1);
        Self::with_library(library, "OTHER", RoomArgs::new(start, true))
    }
}

fn rock(x: f64) -> Command {
    Command::AddObstacle { x, y: 50.0, radius: 9.0 }
}

fn reset() -> RoomCommand {
    RoomCommand::Reset { seed: None, restore: false }
}

#[test]
fn what_the_host_places_outlasts_a_reset_and_what_guests_move_does_not() {
    let mut rig = Rig::new("worksheet");
    rig.host(Command::AddFood { x: Some(10.0), y: Some(20.0), amount: None });
    rig.host(Command::AddFood { x: Some(30.0), y: Some(40.0), amount: None });
    rig.host(Command::RemoveFood { id: 0 });
    rig.host(Command::MoveFood { id: 1, x: 11.0, y: 21.0 });
    rig.host(Command::AddWall { points: vec![[0.0, 0.0], [9.0, 9.0]] });
    rig.host(rock(70.0));
    rig.send(&Actor::Guest(None), Command::MoveFood { id: 2, x: 500.0, y: 500.0 }).unwrap();
    rig.host(reset());
    let state = rig.room.state.world.state();
    assert_eq!(Vec::from_iter(state.food.iter().map(|it| (it.x, it.y))), [(11.0, 21.0), (30.0, 40.0)]);
    assert_eq!((state.obstacles.len(), state.walls.len()), (1, 1));
    assert_eq!(rig.saved("worksheet-2"), rig.scenario());
}

#[test]
fn a_formula_keeps_its_wall_when_an_earlier_one_is_removed() {
    let walls = json!([{ "points": [[1, 1], [2, 2]] }, { "points": [[5, 5], [6, 6]] }]);
    let formulas = json!({ "walls.1.points.1.0": "10 + tick" });
    let mut rig = Rig::new(json!({ "world": { "width": 99, "height": 99 }, "walls": walls, "formulas": formulas }));
    rig.host(Command::RemoveWall { id: 0 });
    rig.step(8);
    let points = rig.room.state.world.state().walls[0].points.clone();
    assert!(points[0] == [5.0, 5.0] && points[1][0] >= 17.0, "{points:?}");
    rig.undo();
    assert_eq!(rig.scenario().formulas.keys().next().unwrap(), "walls.1.points.1.0");
    assert_eq!(rig.room.state.world.state().walls.len(), 2);
}

#[test]
fn undo_restores_the_whole_scenario_and_redo_puts_it_back() {
    let mut rig = Rig::new("wolves");
    let mut versions = vec![rig.scenario()];
    rig.host(Command::set("formulas.species.sheep.max_speed", "1 + tick / 10"));
    rig.step(20);
    assert_ne!(rig.scenario().species["sheep"].max_speed, versions[0].species["sheep"].max_speed);
    assert_eq!(rig.undo().action.code, "changed_value");
    assert_eq!(rig.scenario(), versions[0]);

    assert!(
        rig.edit(Edit::Remove { path: "grass".into() })
            .removed
            .contains(&"sliders.Ticks for grass to grow back".into())
    );
    versions.push(rig.scenario());
    rig.host(rock(70.0));
    versions.push(rig.scenario());
    for version in versions.iter().rev().skip(1) {
        rig.undo();
        assert_eq!(&rig.scenario(), version);
    }
    assert_eq!(rig.ask::<Undone>(&Actor::Host, Change::Undo(Direction::Undo)).unwrap_err().code, "conflict");
    for version in &versions[1..] {
        rig.redo();
        assert_eq!(&rig.scenario(), version);
    }
    assert_eq!(rig.ask::<Undone>(&Actor::Guest(None), Change::Undo(Direction::Undo)).unwrap_err().code, "host_only");
    let hash = rig.room.state.world.state().hash;
    rig.restart();
    assert_eq!(rig.room.state.world.state().hash, hash);
}

#[test]
fn a_drag_is_one_step_and_a_students_slider_stays() {
    let mut rig = Rig::new("worksheet");
    for (drag, speed) in [(1, 4), (1, 5), (2, 6)] {
        rig.host(Batch { drag: Some(drag), ..Command::set("species.prey.max_speed", speed).into() });
        rig.send(&Actor::Guest(None), Command::set("parameters.escape_distance", speed)).unwrap();
    }
    for speed in [5.0, 3.0] {
        rig.undo();
        let scenario = rig.scenario();
        assert_eq!((scenario.species["prey"].max_speed, scenario.parameters["escape_distance"].0), (speed, 6.0));
    }
    assert_eq!(rig.room.summary(rig.now).status.undo, None);
}

#[test]
fn undo_offers_the_boids_that_a_change_has_killed() {
    let mut rig = Rig::new("worksheet");
    rig.step(5);
    let before = rig.room.state.world.state();
    rig.host(Command::set("species.prey.sight", 70));
    assert_eq!(rig.undo().rewind, None);
    rig.host(Command::set("species.prey.death", json!({})));
    rig.step(3);
    let rewind = rig.undo().rewind.unwrap();
    assert_eq!(rig.room.state.world.alive("prey"), 0);
    rig.rewind(&rewind);
    assert_eq!(rig.room.state.world.state().boids, before.boids);
    assert!(rig.room.summary(rig.now).status.redo.is_some());
}

#[test]
fn undo_leads_back_through_a_reset_and_a_load_and_outlasts_a_restart() {
    let mut rig = Rig::new("worksheet");
    rig.host(rock(70.0));
    rig.step(9);
    let built = rig.room.state.world.state();
    rig.host(reset());
    rig.load("mill");
    rig.turn(Duration::from_secs(2));
    rig.restart();
    assert_eq!([rig.undo().action.code, rig.undo().action.code], ["loaded", "reset_world"]);
    assert_eq!(rig.room.state.world.state(), built);
    rig.undo();
    assert_eq!(rig.scenario(), Scenario::built_in("worksheet").unwrap());
    (0..3).for_each(|_| _ = rig.redo());
    assert_eq!(rig.scenario(), Scenario::built_in("mill").unwrap());
}

#[test]
fn a_built_in_becomes_the_hosts_own_only_beyond_its_sliders() {
    let mut rig = Rig::new("worksheet");
    rig.host(Command::set("species.prey.max_speed", 5));
    rig.host(food(0));
    rig.send(&Actor::Guest(None), Command::set("species.prey.sight", 70)).unwrap();
    rig.host(Command::set("parameters.escape_distance", 100));
    assert!(rig.worlds().is_empty());

    rig.host(rock(70.0));
    let status = rig.room.summary(rig.now).status;
    assert_eq!((status.saved_as.unwrap(), status.title.unwrap()), ("worksheet-2".into(), "Worksheet 2".into()));
    rig.send(&Actor::Guest(None), Command::set("species.prey.max_speed", 0.5)).unwrap();
    rig.host(Command::set("title", "Rocks"));
    rig.host(reset());
    rig.restart();
    rig.host(rock(90.0));
    let saved = rig.saved("worksheet-2");
    assert_eq!((saved.species["prey"].max_speed, saved.obstacles.len(), rig.worlds().len()), (5.0, 2, 1));

    rig.load("mill");
    let runs: Vec<Run> = rig.as_host(Read::Runs);
    assert_eq!((runs[1].title.as_deref(), runs[1].began), (Some("Rocks"), Some(1_800_000_000)));
    rig.load("worksheet-2");
    rig.host(rock(110.0));
    assert_eq!((rig.saved("worksheet-2").obstacles.len(), rig.worlds().len()), (3, 1));
}

#[test]
fn undoing_all_that_made_a_world_takes_it_out_of_the_library() {
    let mut rig = Rig::new("worksheet");
    rig.host(Command::set("species.prey.sight", 70));
    rig.undo();
    assert!(rig.worlds().is_empty());
    rig.redo();
    assert_eq!(rig.worlds(), ["worksheet-2"]);

    let mut next_week = rig.neighbor("worksheet-2");
    next_week.host(rock(70.0));
    next_week.undo();
    assert_eq!(next_week.saved("worksheet-2"), rig.scenario());
}

#[test]
fn a_rewind_another_room_and_a_fork_overwrite_nothing() {
    let mut rig = Rig::new("classic");
    rig.host(rock(10.0));
    rig.step(1);
    let early = rig.bookmark("early");
    let mut group = rig.neighbor("classic-2");
    rig.host(rock(20.0));
    let built = rig.saved("classic-2");

    rig.fork(&Destination::default(), None).host(rock(30.0));
    assert_eq!(rig.worlds(), ["classic-2"]);
    group.host(rock(40.0));
    rig.rewind(&Destination::bookmark(early.id));
    assert_eq!(rig.room.summary(rig.now).status.undo, None);
    rig.host(rock(50.0));
    assert_eq!(rig.saved("classic-2"), built);
    assert_eq!(["classic-3", "classic-4"].map(|name| rig.saved(name).obstacles[1].x), [40.0, 50.0]);
}

#[test]
fn each_new_world_has_a_title_of_its_own() {
    let blank = json!({ "title": "My world", "world": { "width": 900, "height": 600 } });
    let mut rig = Rig::new(blank.clone());
    for x in [10.0, 20.0, 30.0] {
        rig.host(RoomCommand::Load { scenario: blank.clone(), seed: None });
        rig.host(rock(x));
        rig.host(rock(x + 100.0));
    }
    let titles = ["my-world", "my-world-2", "my-world-3"].map(|name| rig.saved(name).title.unwrap());
    assert_eq!(titles, ["My world", "My world 2", "My world 3"]);
    rig.undo();
    rig.undo();
    assert_eq!(rig.worlds().len(), 2);
}

#[test]
fn wolves_that_are_made_to_hunt_again_live_on_their_sheep() {
    let mut rig = Rig::new("wolves");
    for on in [false, true] {
        rig.edit(Edit::Relate { species: "wolves".into(), relation: Relation::Hunts, other: "sheep".into(), on });
    }
    assert!(!rig.scenario().species["wolves"].catching.as_ref().unwrap().respawn);
    // With no meal, the last of them would starve in tick 40.
    rig.step(80);
    assert!(rig.room.state.world.alive("wolves") >= 10);
}

#[test]
fn foxes_that_hunt_rabbits_catch_them_and_none_of_their_own() {
    let mut rig = Rig::new(json!({ "world": { "width": 1200, "height": 750 } }));
    for name in ["rabbits", "red fox"] {
        rig.edit(Edit::AddSpecies { name: name.into() });
    }
    let relations = [
        ("red_fox", Relation::Hunts, "rabbits"),
        ("rabbits", Relation::Flees, "red_fox"),
        ("rabbits", Relation::Eats, "grass"),
    ];
    for (species, relation, other) in relations {
        rig.edit(Edit::Relate { species: species.into(), relation, other: other.into(), on: true });
    }
    rig.step(900);
    let sample = rig.room.state.world.measure();
    let caught = ["rabbits", "red_fox"].map(|name| sample.species[name].get("caught").unwrap_or(0.0));
    assert!(caught[0] >= 10.0 && caught[1] == 0.0, "{caught:?}");
    assert!(sample.species["rabbits"].get("grass").unwrap() < 1.0);
}

#[test]
fn a_recording_that_is_opened_in_its_own_room_doubles_no_bookmark() {
    let mut rig = Rig::new("worksheet");
    rig.step(3);
    let id = rig.bookmark("three").id;
    rig.step(3);
    let file = rig.recording();
    let mut other = rig.neighbor("worksheet");
    for rig in [&mut rig, &mut other] {
        (0..2).for_each(|_| rig.open_recording(&file));
        assert_eq!(rig.as_host::<Timeline>(Read::Timeline { run: None }).bookmarks.len(), 1);
    }
    assert_eq!(rig.as_host::<Timeline>(Read::Timeline { run: None }).shared_bookmarks, [id]);
}

#[test]
fn a_recording_leaves_a_bookmark_of_the_same_name_on_another_branch_where_it_is() {
    let mut rig = Rig::new("worksheet");
    rig.host(rock(70.0));
    rig.step(3);
    let (first, hash) = (rig.bookmark("three").id, rig.hash());
    rig.host(reset());
    rig.host(rock(200.0));
    rig.step(3);
    rig.bookmark("three");
    let file = rig.recording();
    rig.open_recording(&file);
    rig.rewind(&Destination::bookmark(first));
    assert_eq!(rig.hash(), hash);
}
