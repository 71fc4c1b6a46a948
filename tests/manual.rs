//! The examples in the manual work.
//!
//! A page's blocks are taken in order, in one folder. A `toml` block is added to the file that its first line names in
//! a comment, or with none stands alone. Each `flockd` line of an `sh` block is run, scaled down. A `console` block is
//! one command and exactly what it prints.

use std::path::Path;

use flockd_scenario::Scenario;
use serde_json::Value;

use crate::folder::Folder;
use crate::replaying;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name)).unwrap().replace('\r', "")
}

fn follow(name: &str) -> Folder {
    follow_text(&page(name), |printed, expected| assert_eq!(printed, expected))
}

/// Returns the folder with all that the blocks made. `compare` gets what a `console` block printed, and what it shows.
fn follow_text(text: &str, compare: fn(&str, &str)) -> Folder {
    let (folder, text) = (Folder::new(), text.replace("\\\n", ""));
    replaying::record(&folder, flockd_protocol::Command::spawn("predator", 9.0, 9.0), str::to_owned);
    std::fs::create_dir_all(folder.path("docs/gallery")).unwrap();
    let blocks: Vec<_> = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect();
    assert!(blocks.len() > 3);
    for (language, block) in blocks {
        match language {
            "toml" => save(&folder, block),
            "sh" => block.lines().filter_map(|line| line.strip_prefix("flockd ")).for_each(|line| run(&folder, line)),
            "console" => {
                let (command, expected) = block.strip_prefix("$ flockd ").unwrap().split_once('\n').unwrap();
                let output = folder.run(command);
                compare(&String::from_utf8([output.stderr, output.stdout].concat()).unwrap(), expected);
            }
            // tests/browser/rules.test.js types it into the page.
            "rules" => {}
            _ => panic!("nothing checks a `{language}` block"),
        }
    }
    folder
}

fn save(folder: &Folder, block: &str) {
    let named = block.lines().next().and_then(|line| line.split(' ').find(|word| word.ends_with(".toml")));
    let before = named.and_then(|name| std::fs::read_to_string(folder.path(name)).ok()).unwrap_or_default();
    let name = named.unwrap_or("example.toml");
    folder.write(name, before + block);
    // The page goes on to show what is wrong with the first, and to play a file of rules.
    if name != "faulty.toml" && !block.contains("\n[[rules]]") {
        assert!(folder.output(&format!("check {name}")).contains("nothing is wrong"), "{block}");
    }
}

fn run(folder: &Folder, line: &str) {
    let (line, redirect) = line.split_once(" > ").map_or((line, None), |(line, file)| (line, Some(file)));
    let mut words = shlex::split(line).unwrap();
    for at in 1..words.len() {
        let shrunk = |word: &str, by: u64| (word.parse::<u64>().unwrap() / by).to_string();
        match &*words[at - 1] {
            "--ticks" | "--skip" | "--from" if !line.contains(".flock") => words[at] = shrunk(&words[at], 20),
            "--size" if words[at].ends_with(char::is_alphabetic) => words.extend(["--dpi", "30"].map(String::from)),
            "--size" => words[at] = Vec::from_iter(words[at].split('x').map(|side| shrunk(side, 8))).join("x"),
            "--seeds" => words[at] = "2".into(),
            "--every" => words[at] = "1".into(),
            _ => {}
        }
    }
    // A server would not end. `run` reads the same scenario, --set and --seed.
    if words[0] == "serve" {
        words.splice(..1, ["run", "--ticks", "9"].map(String::from));
    }
    let output = folder.output(&shlex::try_join(words.iter().map(|word| &**word)).unwrap());
    if let Some(file) = redirect {
        folder.write(file, &output);
    }
}

#[test]
fn the_tutorial_builds_worksheet_and_swarmalators() {
    let folder = follow("tutorial.md");
    let [mine, built_in] = ["mine.toml", "worksheet"].map(|source| folder.output(&format!("run {source} --ticks 500")));
    assert_eq!(mine, built_in);
    let [mine, built_in] =
        ["paper.toml", "swarmalators"].map(|source| folder.output(&format!("run {source} --ticks 50")));
    assert_eq!(mine.lines().next(), built_in.lines().next());
}

#[test]
fn the_reference_works_and_names_every_key_and_kind() {
    follow("scenarios.md");
    let (text, schema) = (page("scenarios.md"), Scenario::schema());
    let mut open = vec![&schema];
    while let Some(part) = open.pop() {
        let keys = part["properties"].as_object().into_iter().flat_map(|table| table.keys().map(|key| &**key));
        for word in keys.chain(part["const"].as_str()) {
            assert!(text.contains(&format!("`{word}`")), "scenarios.md leaves out `{word}`");
        }
        open.extend(part.as_object().into_iter().flat_map(|table| table.values()));
        open.extend(part.as_array().into_iter().flatten());
    }
}

#[test]
fn the_tournament_of_the_page_on_rules_works() {
    assert!(follow("rules.md").text("ranking.svg").contains("1. careful"));
}

#[test]
fn the_validation_commands_work() {
    follow("validation.md");
}

#[test]
fn the_experiments_work() {
    follow("experiments.md");
}

#[test]
fn the_tracks_work() {
    follow("tracks.md");
}

#[test]
fn the_pictures_work() {
    follow("pictures.md");
}

/// Each file has the blocks of one page of the released manual. Numbers and wording may have changed since.
#[test]
fn the_examples_of_the_released_manual_still_work() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-2/manual");
    for name in ["tutorial", "scenarios", "validation", "experiments", "tracks", "pictures"] {
        let text = std::fs::read_to_string(folder.join(name).with_extension("txt")).unwrap().replace('\r', "");
        follow_text(&text, |printed, shown| {
            assert_eq!(printed.contains("error: "), shown.contains("error: "), "{printed}")
        });
    }
}

#[test]
fn the_published_schema_is_current() {
    let published: Value = serde_json::from_str(&page("scenario.schema.json")).unwrap();
    let current: Value = serde_json::from_str(&Folder::new().output("scenarios --schema")).unwrap();
    assert!(published == current, "run: cargo run -- scenarios --schema > docs/scenario.schema.json");
}
