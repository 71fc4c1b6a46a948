//! `flockd render` of grass, walls, traits, owners, births and deaths.

use flockd_protocol::Command;
use flockd_render::{Picture, Style, Timing};
use flockd_scenario::Scenario;
use flockd_sim::World;
use serde_json::json;

use crate::drawing::{GROUND, Image, one_boid};
use crate::folder::Folder;

fn is_grass([red, green, blue, _]: [u8; 4]) -> bool {
    green > red + 30 && green > blue + 15 && green < 100
}

#[test]
fn grass_is_drawn_under_the_boids_and_is_gone_where_they_graze() {
    let grazer = "feeding = { graze = 1, start = [0, 0] }\n[grass]\ncell = 30\nregrow = 1000";
    let folder = one_boid("x = 45, y = 45, vx = 0", grazer);
    let image = |flags: &str| Image::rendered(&folder, &format!("one.toml --size 100 {flags}"));
    let [before, after] = [image("--ticks 0"), image("--ticks 1")];
    assert_eq!((before.marked().len(), before.at(45, 45)), (100 * 100, [0, 255, 0, 255]));
    assert_eq!([after.at(30, 30), after.at(59, 59)], [GROUND; 2]);
    assert!([after.at(29, 30), after.at(60, 59), after.at(99, 99)].into_iter().all(is_grass));
    assert!(image("--ticks 1 --hide grass").marked().len() < 100);
    let svg = folder.output("render one.toml --size 100 --ticks 1 --look live --format svg --out -");
    assert!(svg.contains("M90 90H100V100H90Z") && !svg.contains("M30 30H60V60H30Z"), "{svg}");
}

#[test]
fn walls_are_drawn_unless_hidden() {
    let folder = one_boid("x = 90, y = 90, vx = 0", "[[walls]]\npoints = [[10, 20], [60, 20], [60, 70]]");
    let image = Image::rendered(&folder, "one.toml --size 100 --ticks 0");
    assert_eq!(
        [image.at(35, 20), image.at(60, 45), image.at(35, 45)],
        [[0x84, 0x96, 0xc4, 255], [0x84, 0x96, 0xc4, 255], GROUND]
    );
    assert_eq!(Image::rendered(&folder, "one.toml --size 100 --ticks 0 --hide grass,walls").at(35, 20), GROUND);
}

#[test]
fn traits_give_a_boid_its_color_and_its_size() {
    let folder = Folder::new();
    folder.write(
        "two.toml",
        "world = { width = 200, height = 100 }
         [species.birds]
         max_speed = 1
         color = 'bold'
         traits = { bold = { start = [2, 4] }, size = { start = [10, 40] } }
         boids = [
           { x = 50, y = 50, vx = 1, traits = { bold = 2, size = 15 } },
           { x = 150, y = 50, vx = 1, traits = { bold = 4, size = 30 } },
         ]",
    );
    let image = Image::rendered(&folder, "two.toml --size 400 --ticks 0");
    assert_eq!([image.at(100, 100), image.at(300, 100)], [[0x6f, 0x83, 0xff, 255], [0xff, 0xe4, 0x5e, 255]]);
    let (small, large): (Vec<[u32; 2]>, _) = image.marked().into_iter().partition(|&[x, _]| x < 200);
    assert_eq!((large.len() as f64 / small.len() as f64).sqrt().round(), 2.0);
}

#[test]
fn variables_and_rules_give_a_boid_its_color_and_a_legend_says_which() {
    let folder = Folder::new();
    folder.write(
        "two.toml",
        "world = { width = 200, height = 100 }
         [species.birds]
         max_speed = 0
         boids = [{ x = 50, y = 50 }, { x = 150, y = 50 }]
         rules = [{ name = 'left', when = 'x < 100', color = '#ff00ff' }, { name = 'right' }]
         colors = ['#ff0000', '#00ff00']
         [species.birds.variables]
         mood = { states = ['sad', 'glad'], start = 'id' }
         heat = { range = [0, 8], start = '8 - 8 * id' }
         phase = { range = [0, 360], wraps = true, start = '180 * id' }
         size = { start = 20, next = '20 + 20 * id' }",
    );
    let flags = |color: &str| format!("two.toml --size 800 --ticks 1 --set species.birds.color={color}");
    let [red, green] = [[255, 0, 0, 255], [0, 255, 0, 255]];
    let cases = [
        ("mood", [red, green], "glad"),
        ("heat", [green, red], "heat"),
        ("phase", [red, green], "270"),
        ("rule", [[255, 0, 255, 255], green], "left"),
    ];
    for (color, expected, word) in cases {
        let image = Image::rendered(&folder, &flags(color));
        assert_eq!([image.at(200, 200), image.at(600, 200)], expected, "{color}");
        let svg =
            |more: &str| folder.output(&format!("render {} --look live --format svg --out - {more}", flags(color)));
        assert!(svg("").contains(&format!("{word}</text>")) && !svg("--hide legend").contains("</text>"), "{color}");
    }
    let image = Image::rendered(&folder, &format!("{} --hide legend", flags("heat")));
    let (small, large): (Vec<[u32; 2]>, _) = image.marked().into_iter().partition(|&[x, _]| x < 400);
    assert_eq!((large.len() as f64 / small.len() as f64).sqrt().round(), 2.0);
}

#[test]
fn a_birth_and_a_death_leave_a_mark_for_half_a_second() {
    let life = "size = 0\nbreeding = { when = 'tick == 10' }\ndeath = { when = 'tick == 100' }";
    let folder = one_boid("x = 50, y = 50, vx = 0", life);
    let image = |flags: &str| Image::rendered(&folder, &format!("one.toml --size 200 --ticks {flags}"));
    let [birth, death] = [image("15"), image("105")];
    assert!(!birth.marked().is_empty() && birth.at(100, 100) == GROUND && death.at(100, 100) != GROUND);
    for flags in ["5", "45", "135", "105 --hide births"] {
        assert!(image(flags).marked().is_empty(), "{flags}");
    }
}

#[test]
fn an_animation_keeps_the_pace_of_a_slow_scenario() {
    let folder = one_boid("x = 50, y = 50, vx = 2", "");
    folder.assert_ends("render one.toml --set speed=0.1 --ticks 12 --size 100 --out slow.gif", 0, "");
    assert_eq!(Image::frames(&folder, "slow.gif", [100, 100]).len(), 12);
}

#[test]
fn an_owned_boid_has_its_owners_color_unless_the_artist_chooses() {
    let birds = json!({ "max_speed": 1, "size": 30, "color": "#00ff00", "boids": [{ "x": 50, "y": 50, "vx": 1 }] });
    let scenario = json!({ "world": { "width": 100, "height": 100 }, "species": { "birds": birds } });
    let mut world = World::new(Scenario::from_value(scenario).unwrap(), 1);
    let middle = |world: &World, style| {
        let style = Style::from_value(style).unwrap();
        let pixels = Picture::new(style, [100, 100], Timing::still(0..=0), &[String::new()]).pixels(&[world]);
        let [red, green, blue, _] = pixels.as_chunks::<4>().0[50 * 100 + 50];
        format!("#{red:02x}{green:02x}{blue:02x}")
    };
    assert_eq!(middle(&world, json!({})), "#00ff00");
    world.apply(&Command::SetOwner { id: 0, player: Some(7) }).unwrap();
    assert_eq!(middle(&world, json!({})), flockd_protocol::play::color(7));
    assert_eq!(middle(&world, json!({ "color_by": "species" })), "#00ff00");
}
