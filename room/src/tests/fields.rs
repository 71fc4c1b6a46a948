//! Fields in a room: who may paint, and what history keeps of them.

use serde_json::json;

use super::*;

fn paint(field: &str, radius: f64, amount: f64) -> Command {
    Command::Paint { field: field.into(), x: 355.0, y: 100.0, radius, amount }
}

#[test]
fn a_guest_paints_only_once_allowed_with_a_small_brush_and_into_what_is_drawn() {
    let mut rig = Rig::new("ants");
    let student = rig.join();
    rig.host(Command::set("fields.secret", json!({ "cell": 10, "color": "none" })));
    let hash = rig.hash();
    assert!(rig.refusal(&student, paint("sugar", 20.0, 1.0)).contains("paint"));
    rig.host(policy(json!({ "paint": true })));
    let refused = [
        (paint("sugar", 72.0, 1.0), "guest_range"),
        (paint("sugar", 20.0, -3.0), "guest_range"),
        (paint("scent", 20.0, 1_001.0), "guest_range"),
        (paint("secret", 20.0, 1.0), "host_only"),
        (Command::SetField { field: "sugar".into(), values: vec![1.0], first: Some(0) }, "host_only"),
    ];
    for (command, code) in refused {
        let refusal = rig.refusal(&student, command);
        assert!(refusal.starts_with(code), "{refusal}");
    }
    assert_eq!(rig.hash(), hash);
    (0..5).for_each(|_| _ = rig.send(&student, paint("sugar", 70.0, 2.0)).unwrap());
    assert_ne!(rig.hash(), hash);
    assert_eq!(rig.events().iter().filter(|what| *what == "painted sugar").count(), 1);
}

#[test]
fn paint_and_words_survive_a_restart_a_rewind_a_fork_and_a_recording() {
    let mut rig = Rig::new("ants");
    rig.step(50);
    rig.host(paint("sugar", 40.0, 2.0));
    rig.step(50);
    rig.host(Command::set("fields.sugar.text", "ants"));
    rig.host(Command::SetField { field: "scent".into(), values: vec![9.0; 100], first: Some(2_000) });
    rig.step(50);
    let hash = rig.hash();
    rig.step(50);
    let last = rig.hash();
    // Another computer may draw letters differently, so the log has their pixels.
    assert!(
        rig.disk
            .records
            .values()
            .map(|it| String::from_utf8_lossy(&it.0))
            .any(|it| it.contains(r#""pixels":{"of":"ants""#) && it.contains("commands"))
    );

    rig.restart();
    assert_eq!(rig.hash(), last);
    let file = rig.recording();
    assert_eq!(rig.fork(&Destination::tick(150, None), None).hash(), hash);
    rig.rewind(&Destination::tick(150, None));
    assert_eq!(rig.hash(), hash);
    let mut elsewhere = Rig::new("meadow");
    elsewhere.open_recording(&file);
    assert_eq!(elsewhere.hash(), last);
}

#[test]
fn undo_brings_back_the_word_before() {
    let mut rig = Rig::new("portrait");
    let first = rig.room.world().state().fields.remove("image");
    rig.host(Command::set("fields.image.text", "hello"));
    assert_ne!(rig.room.world().state().fields.remove("image"), first);
    rig.undo();
    assert_eq!(rig.room.world().state().fields.remove("image"), first);
}
