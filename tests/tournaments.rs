//! `flockd tournament`.

use crate::folder::{Folder, column, rows};

const CAREFUL: &str = "[[rules]]\nwhen = 'distance(predator) < 90'\ndo = ['evade']\n\n[[rules]]\ndo = ['arrive']\n";
const SHORT: &str = "--seeds 12 --ticks 400";

fn class() -> Folder {
    let folder = Folder::new();
    folder.write("careful.toml", CAREFUL);
    folder
        .write("twin.json", r#"{"rules": [{"when": "distance(predator) < 90", "do": ["evade"]}, {"do": ["arrive"]}]}"#);
    folder.write("=idle.json", r#"{"rules": []}"#);
    folder
}

#[test]
fn the_ranking_tells_a_real_lead_from_luck_and_follows_from_the_rounds() {
    let (folder, files) = (class(), "worksheet_cup =idle.json careful.toml twin.json");
    let command = format!("tournament {files} {SHORT} --out table.csv --rounds rounds.csv --plot ranking.svg");
    folder.assert_notes(&command, "the lead over 1 other could be luck");
    let (table, rounds) = (rows(&folder.text("table.csv")), rows(&folder.text("rounds.csv")));
    assert_eq!(["place", "best_place", "worst_place"].map(|name| column(&table, name)), ["1 2 3", "1 1 3", "2 2 3"]);
    assert!(table[2]["name"] == "'=idle" && folder.text("ranking.svg").contains("3. =idle"));
    for row in &table {
        let own = rounds.iter().filter(|round| round["name"] == row["name"]);
        let scores = Vec::from_iter(own.map(|round| round["score"].parse::<f64>().unwrap()));
        let mean = scores.iter().sum::<f64>() / 12.0;
        let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / 11.0).sqrt();
        // Student's t for 11 degrees of freedom.
        let margin = 2.200985 * deviation / 12_f64.sqrt();
        for (name, expected) in [("mean", mean), ("low", mean - margin), ("high", mean + margin)] {
            assert!((row[name].parse::<f64>().unwrap() - expected).abs() < 0.01, "{name}: {row:?}");
        }
    }
    assert_eq!(folder.output(&format!("tournament {files} {SHORT} --threads 1")), folder.text("table.csv"));
    folder.assert_notes(&format!("tournament {files} --seeds 3 --ticks 50"), "10 rounds or more");
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_table() {
    let (folder, command) = (class(), "tournament worksheet_cup careful.toml --seeds 2 --ticks 99");
    let (clean, text) = (folder.output(command), format!("\u{feff}{}", CAREFUL.replace('\n', "\r\n")));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        folder.write("careful.toml", bytes);
        assert_eq!(folder.output(command), clean);
    }
}

#[test]
fn a_mistake_names_its_file_and_line_and_nothing_is_played() {
    let folder = class();
    folder.write("typo.toml", CAREFUL.replace("arrive", "arive"));
    folder.write("late.toml", format!("{CAREFUL}[[rules]]\ndo = ['wander']\n"));
    for (arguments, words) in [
        ("worksheet_cup careful.toml typo.toml --out table.csv", "typo.toml:6"),
        ("worksheet_cup typo.toml", "Did you mean `arrive`?"),
        ("worksheet_cup missing.json", "missing.json"),
        ("pack careful.toml", "careful.toml"),
        ("hawks careful.toml", "do not write rules"),
        ("worksheet_cup careful.toml --seeds 0", "--seeds"),
        ("worksheet_cup twin.json --out twin.json", "twin.json"),
    ] {
        folder.assert_refuses(&format!("tournament {arguments}"), words);
    }
    folder.assert_notes("tournament worksheet_cup late.toml --seeds 1 --ticks 1", "warning: late.toml: rules.2");
}
