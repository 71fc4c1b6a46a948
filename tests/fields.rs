//! Fields and their pictures on the command line.

use crate::drawing::{GROUND, Image, one_boid};
use crate::folder::{Folder, column, rows};

/// A PNG of two pixels: a red one and a white one.
pub fn flag() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 2, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[255, 0, 0, 255, 255, 255]).unwrap();
    bytes
}

/// A folder with `art/flag.toml`, whose two boids take their colors from `art/flag.png`.
fn studio() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("art")).unwrap();
    folder.write("art/flag.png", flag());
    folder.write(
        "art/flag.toml",
        "world = { width = 200, height = 100 }
         fields.flag = { cell = 50, picture = 'flag.png', color = 'none' }
         species.birds = { max_speed = 0, size = 20, color = 'flag', boids = [{ x = 50, y = 50 }, { x = 150, y = 50 }] }",
    );
    folder
}

#[test]
fn a_field_is_drawn_smoothly_under_the_boids_unless_it_is_hidden() {
    let folder = one_boid("x = 85, y = 50, vx = 0", "[fields.heat]\ncell = 50\nstart = 'x > 50'\ncolor = '#ff0000'");
    let image = |flags: &str| Image::rendered(&folder, &format!("one.toml --size 100 --ticks 0 {flags}"));
    let drawn = image("");
    let reds = [10, 40, 50, 60, 90].map(|x| drawn.at(x, 10)[0]);
    assert!(drawn.at(10, 10) == GROUND && reds.is_sorted_by(|a, b| a < b) && reds[4] > 180, "{reds:?}");
    assert_eq!(drawn.at(85, 50), [0, 255, 0, 255]);
    assert!(
        image("--hide fields") == image("--set fields.heat.color=none") && image("--hide fields").marked().len() < 100
    );
    assert!(folder.output("render one.toml --ticks 0 --look live --format svg --out -").contains("data:image/png"));
}

#[test]
fn a_picture_is_read_from_beside_its_scenario_and_what_is_made_from_it_needs_the_file_no_more() {
    let folder = studio();
    folder.output("render art/flag.toml --size 200 --ticks 0 --out print.png");
    let print = Image::png(&folder.bytes("print.png"));
    assert_eq!([print.at(50, 50), print.at(150, 50)], [[255, 0, 0, 255], [255; 4]]);

    std::fs::remove_file(folder.path("art/flag.png")).unwrap();
    folder.assert_refuses("run art/flag.toml --ticks 5", "flag.png");
    assert!(Image::rendered(&folder, "print.png") == print);
}

#[test]
fn a_file_that_is_no_picture_is_refused_by_its_name() {
    let folder = studio();
    folder.write("art/flag.png", &flag()[..50]);
    folder.assert_refuses("check art/flag.toml", "`flag.png` is damaged or cut short");
    folder.write("cat.gif", b"GIF89a");
    folder.assert_refuses(
        "check portrait --set fields.image.picture=cat.gif",
        "is in the format GIF. Save it as JPEG or PNG",
    );
}

#[test]
fn a_sweep_varies_and_measures_fields() {
    let folder = studio();
    let swept = folder.output("sweep art/flag.toml --vary fields.flag.next=0.25,flag --seeds 1 --ticks 10");
    assert_eq!(column(&rows(&swept), "fields.flag"), "0.25 0.6063");
    let words = rows(&folder.output("sweep portrait --vary fields.image.text=I,WWW --seeds 1 --ticks 10"));
    assert_ne!(words[0]["fields.image"], words[2]["fields.image"]);
}
