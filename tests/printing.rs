//! `flockd render`: the size, the edges and the layers of a print, and the two ends of an animation.

use std::io::Cursor;

use crate::drawing::{Image, one_boid};
use crate::folder::Folder;

#[test]
fn an_obstacle_on_an_edge_is_drawn_where_it_blocks_and_not_in_the_margin() {
    let folder = one_boid("x = 50, y = 50", "size = 0\n[[obstacles]]\nx = 2\ny = 2\nradius = 20");
    let corners = |flags: &str| {
        let marked = Image::rendered(&folder, &format!("one.toml --ticks 0 --size 200x100 {flags}")).marked();
        assert!(marked.iter().all(|[x, _]| (50..150).contains(x)));
        [[52, 2], [147, 2], [52, 97], [147, 97]].map(|corner| marked.contains(&corner))
    };
    assert_eq!(corners(""), [true; 4]);
    assert_eq!(corners("--set world.edges=bounce"), [true, false, false, false]);
}

#[test]
fn a_world_in_a_papers_units_shows_its_boids_apart() {
    let folder = Folder::new();
    for (side, count) in [(7, 300), (25, 40), (128, 16_000)] {
        let species = format!("species.a = {{ count = {count}, max_speed = 0.03, sight = 1 }}");
        folder.write("a.toml", format!("world = {{ width = {side}, height = {side} }}\nfood = [{{}}]\n{species}"));
        let share = Image::rendered(&folder, "a.toml --ticks 1 --size 500").marked().len() as f64 / 250_000.0;
        assert!((0.005..0.4).contains(&share), "{side}: {share}");
    }
}

#[test]
fn a_physical_size_is_in_the_file_and_in_its_recipe() {
    let folder = one_boid("x = 10, y = 50, vx = 2", "");
    let pixels_and_dpi = |arguments: &str| {
        let bytes = folder.assert_ends(&format!("render {arguments} --ticks 1 --out -"), 0, "").stdout;
        let reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
        (reader.info().size(), reader.info().pixel_dims.map(|it| (f64::from(it.xppu) * 0.0254).round()))
    };
    assert_eq!(pixels_and_dpi("one.toml --size 1x0.5in"), ((300, 150), Some(300.0)));
    assert_eq!(pixels_and_dpi("one.toml --size 2.54cm --dpi 72"), ((72, 72), Some(72.0)));
    assert_eq!(pixels_and_dpi("one.toml --size 80 --dpi 600"), ((80, 80), Some(600.0)));
    assert_eq!(pixels_and_dpi("one.toml --size 80"), ((80, 80), None));
    folder.output("render one.toml --ticks 9 --size 210x297mm --dpi 10 --out a.svg");
    assert!(folder.text("a.svg").contains(r#"width="210mm" height="297mm" viewBox="0 0 83 117""#));
    assert_eq!(pixels_and_dpi("a.svg"), ((83, 117), Some(10.0)));
}

#[test]
fn layers_follow_the_palette() {
    let svg = Folder::new().output("render canvas --ticks 9 --palette ff0000,000000,0000ff --out - --format svg");
    let labels = svg.split("inkscape:label=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    assert_eq!(Vec::from_iter(labels), ["1 #ff0000", "2 #000000", "3 #0000ff"]);
}

#[test]
fn hidden_things_are_not_drawn_and_can_be_shown_again() {
    let folder =
        one_boid("x = 50, y = 50", "size = 0\n[[food]]\nx = 80\ny = 80\n[[obstacles]]\nx = 15\ny = 15\nradius = 9");
    let shown = |arguments: &str| {
        let marked = Image::rendered(&folder, &format!("{arguments} --ticks 0 --size 100")).marked();
        [[80, 80], [15, 15]].map(|spot| marked.contains(&spot))
    };
    assert_eq!(shown("one.toml --hide food"), [false, true]);
    assert_eq!(shown("one.toml --hide obstacles --threads 1"), [true, false]);
    folder.output("render one.toml --hide food,obstacles --ticks 0 --size 16 --out a.png");
    assert_eq!([shown("a.png"), shown("a.png --hide none")], [[false; 2], [true; 2]]);
}

#[test]
fn a_shorter_animation_leaves_nothing_of_the_longer_one() {
    let folder = one_boid("x = 10, y = 50, vx = 2", "");
    folder.output("render one.toml --size 16 --ticks 5 --out %d.png");
    folder.write("2024.png", "precious");
    folder.assert_notes("render one.toml --size 16 --ticks 2 --out %d.png --force", "from 3.png on");
    assert_eq!(folder.names(), ["1.png", "2.png", "2024.png", "one.toml"]);
}

#[test]
fn fading_trails_are_already_there_in_the_first_frame() {
    let folder = one_boid("x = 10, y = 50, vx = 2", "");
    folder.output(
        "render one.toml --look exposure --line-width 2 --fade 20 --from 30 --ticks 32 --size 100 --out %d.png",
    );
    assert!(Image::png(&folder.bytes("1.png")).marked().contains(&[50, 50]));
}

#[test]
fn a_loop_has_no_jump_where_it_starts_again() {
    let folder = one_boid("x = 10, y = 50, vx = 1", "");
    let green_by_column = |name: &str| {
        let image = Image::png(&folder.bytes(name));
        Vec::from_iter((0..100).map(|x| i32::from(image.at(x, 50)[1])))
    };
    let jump = |one: &str, other: &str| -> i32 {
        green_by_column(one).iter().zip(green_by_column(other)).map(|(a, b)| (a - b).abs()).sum()
    };
    folder.output("render one.toml --ticks 45 --size 100 --out plain/%d.png");
    folder.output("render one.toml --ticks 45 --size 100 --out loop/%d.png --loop");
    let usual = jump("plain/1.png", "plain/2.png");
    assert!(jump("plain/45.png", "plain/1.png") > 4 * usual);
    for frame in 1..=45 {
        assert!(jump(&format!("loop/{frame}.png"), &format!("loop/{}.png", frame % 45 + 1)) < 2 * usual, "{frame}");
    }
    assert!(!folder.path("loop/46.png").exists());
}
