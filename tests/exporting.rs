//! `flockd export`. tests/browser/handouts.test.js opens what it writes.

use flockd_scenario::Scenario;
use flockd_service::handout::Handout;

use crate::folder::Folder;

const BLANK: &str = r#"<head><meta name="flockd-world" content=""></head>"#;

/// Whether it succeeded, and what it said. The folder is the site too.
fn export(folder: &Folder, arguments: &str) -> (bool, String) {
    let output = folder.command(&format!("export {arguments}")).env("FLOCKD_SITE", folder.path("")).output().unwrap();
    (output.status.success(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_build_without_the_webassembly_part_says_how_to_get_it() {
    let folder = Folder::new();
    folder.assert_refuses("export meadow --out a.html", "run `scripts/site site`");
    assert!(export(&folder, "meadow --out a.html").1.contains("FLOCKD_SITE: cannot read"));
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn every_built_in_comes_back_whole_from_its_page() {
    let folder = Folder::new();
    folder.write("flockd.html", BLANK);
    for name in flockd_scenario::built_in_names() {
        assert!(export(&folder, &format!("{name} --out a.html --seed 9 --question '\"<¿Por qué?>' --paused")).0);
        let page = folder.text("a.html");
        let handout = Handout::read(page.split('"').nth(3).unwrap()).unwrap();
        assert!(handout.scenario == Scenario::built_in(name).unwrap().at_start(), "{name}");
        assert_eq!((handout.seed, &*handout.options.question, handout.options.paused), (9, "\"<¿Por qué?>", true));
    }
}

#[test]
fn what_no_browser_would_open_is_refused_and_replaces_nothing() {
    let folder = Folder::new();
    folder.write("flockd.html", BLANK);
    folder.write("a.html", "mine");
    for (arguments, words) in [
        ("meadow --out a.png".into(), "End the name in .html"),
        ("meadow --out a.html --set species.prey.count=1500000".into(), "a browser takes 1100000"),
        (format!("meadow --out a.html --question {}", "?".repeat(501)), "question"),
    ] {
        let (succeeded, said) = export(&folder, &arguments);
        assert!(!succeeded && said.contains(words), "{said}");
    }
    assert_eq!(folder.text("a.html"), "mine");
}

#[test]
fn a_link_that_is_cut_anywhere_is_refused() {
    let link = include_str!("fixtures/format-3/link.txt").trim().strip_prefix("#world=").unwrap();
    assert_eq!(Handout::read(link).unwrap().seed, 12);
    for end in 0..link.len() {
        assert!(Handout::read(&link[..end]).is_err_and(|it| it.to_string().contains("cut short")), "{end}");
    }
}
