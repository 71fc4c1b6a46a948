//! Fields: their mistakes, their limits, their edits, and their pictures.

use flockd_scenario::{Edit, Scenario};
use serde_json::json;

use crate::{assert_says, built_in, faults, prey, read};

/// A file with `lines` on the species `prey`, and these `fields`.
fn with(lines: &str, fields: &str) -> String {
    prey(&format!("{lines}\n[fields]\n{fields}"))
}

#[test]
fn each_slip_is_met_with_its_place_and_its_fix() {
    const SCENT: &str = "scent.cell = 10";
    let when = |condition: &str| format!("rules = [{{ name = 'a', when = '{condition}' }}]");
    let nine = String::from_iter((0..9).map(|nth| format!("f{nth}.formula = 1\n")));
    let slips = [
        (with("", "scent = {}"), "fields.scent", "cell = 10"),
        (with("", "scent = { formula = 'x', diffuse = 0.5 }"), "scent.diffuse", "Keep one"),
        (with("", "scent = { cell = 10, start = 1, text = 'hi' }"), "fields.scent", "Keep one"),
        (with("", "scent = { cell = 10, start = 'scent + 1' }"), "scent.start", "circle"),
        (with("", "a.formula = 'b'\nb.formula = 'a'"), "formula", "circle"),
        (with("", "scent.cell = 0.3"), "scent.cell", "limit of 4000000"),
        (with("", "scent = { cell = 10, next = 'speed' }"), "scent.next", "all that a field reads"),
        (with("", "scent = { cell = 10, diffuse = 'x / 800' }"), "scent.diffuse", "parameter"),
        (with("", "scent = { cell = 10, diffuse = 50 }"), "scent.diffuse", "0 to 1"),
        (with("", "scent = { cell = 10, color = 'teal' }"), "scent.color", "none"),
        (with("", &nine), "fields", "8"),
        (with("variables.scent = {}", SCENT), "scent", "has this name too"),
        (with(&when("sent > 1"), SCENT), "when", "Did you mean `scent`?"),
        (with(&when("scent(10) > 1"), SCENT), "when", "vector"),
        (with(&when("scent(1, 2) > 1"), SCENT), "when", "vector(x, y)"),
        (with(&when("gradient(scent) > 1"), SCENT), "when", "a number is needed"),
        (with(&when("gradient(speed).x > 1"), SCENT), "when", "`fields`"),
        (with("rules = [{ name = 'a', add = { sent = 1 } }]", SCENT), "add.sent", "Did you mean `scent`?"),
        (with("rules = [{ name = 'a', add = { sun = 1 } }]", "sun.formula = 1"), "add.sun", "stores nothing"),
        (with("color = 'scent'", SCENT), "prey.color", "is not a color"),
        (with("[formulas]\n'species.prey.sight' = 'scent'", SCENT), "species.prey.sight", "no place here"),
        (with("", "a = { cell = 10, picture = '/etc/hostname' }"), "a.picture", "only the command line opens"),
        (with("", "a = { cell = 10, text = ' ' }"), "a.text", "empty"),
        (with("", "a = { cell = 10, text = 'a', pixels = { of = 'a', png = 'AAAA' } }"), "a.pixels", "damaged"),
    ];
    let missed = slips.iter().filter_map(|(file, place, words)| {
        let report = Scenario::read("test", file.as_bytes()).err();
        let is_right =
            |it: &flockd_scenario::input::Faults| it.list()[0].path.contains(place) && it.to_string().contains(words);
        (!report.as_ref().is_some_and(is_right))
            .then(|| format!("{place}, {words}: {:?}", report.map(|it| it.to_string())))
    });
    assert_eq!(Vec::from_iter(missed), [""; 0]);
}

#[test]
fn formulas_that_read_formulas_cannot_grow_without_bound() {
    let many = |name: String| vec![format!("gradient({name}).x"); 9].join(" + ");
    let chain = String::from_iter((1..8).map(|nth| format!("f{nth}.formula = '{}'\n", many(format!("f{}", nth - 1)))));
    assert_says(faults(with("", &format!("f0.formula = 'sin(x)'\n{chain}"))), "limit");
}

#[test]
fn a_text_becomes_pixels_once_and_a_new_start_takes_their_place() {
    let scenario = read(with("", "word = { cell = 10, text = 'Größe' }"));
    let pixels = scenario.fields["word"].pixels.clone().unwrap();
    assert_eq!(read(scenario.to_toml()), scenario);
    let finer = scenario.set("fields.word.cell", json!(5)).unwrap();
    assert_eq!(finer.fields["word"].pixels.as_ref(), Some(&pixels));
    let other = scenario.set("fields.word.text", json!("other")).unwrap();
    assert_eq!(other.fields["word"].pixels.as_ref().unwrap().of, "other");
    let plain = &scenario.set("fields.word.start", json!("x")).unwrap().fields["word"];
    assert!(plain.text.is_none() && plain.pixels.is_none());
}

#[test]
fn a_picture_is_fitted_whole_into_the_middle_and_needs_its_file_no_more() {
    let png = flockd_imaging::Image::lettering("█", [40, 80]).unwrap().to_png(usize::MAX);
    let scenario = read(prey("")).with_picture("photo", "C:\\Users\\ann\\block.png", &png).unwrap();
    assert_eq!(scenario.fields["photo"].picture.as_deref(), Some("block.png"));
    let again = read(scenario.to_toml());
    let image = again.fields["photo"].pixels.as_ref().unwrap().fitted(&again.world).unwrap();
    let brightness = |x: f64| image.brightness([[x, 390.0], [x + 20.0, 410.0]]);
    assert_eq!([150.0, 390.0, 630.0].map(|x| (100.0 * brightness(x)).round()), [0.0, 100.0, 0.0]);
    assert_says(again.set("fields.photo.picture", json!("other.png")).unwrap_err(), "only the command line opens");
}

#[test]
fn removing_a_field_takes_along_what_cannot_do_without_it() {
    let ants = built_in("ants");
    assert_says(ants.set("fields.sugar", json!(null)).unwrap_err(), "sugar");
    let left = ants.after(&Edit::Remove { path: "fields.sugar".into() }).unwrap().scenario;
    let rules = Vec::from_iter(left.species["ants"].rules().iter().map(|rule| rule.name.clone()));
    assert_eq!(rules, ["deliver", "carry", "follow", "search"]);
    assert_eq!(left.charts, ["variables.load"]);
    for name in ["ants", "slime", "shade", "wind", "portrait"] {
        for field in built_in(name).fields.keys() {
            let left = built_in(name).after(&Edit::Remove { path: format!("fields.{field}") }).unwrap().scenario;
            assert!(!left.fields.contains_key(field) && left.species.len() == built_in(name).species.len());
        }
    }
}
