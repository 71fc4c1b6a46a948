//! `flockd run`, `check`, `scenarios` and `completions`.

use std::process::Stdio;

use flockd_protocol::Scenario;
use flockd_protocol::scenario::built_in_names;
use flockd_protocol::state::State;
use flockd_sim::World;

use crate::folder::{Folder, column, rows};

#[test]
fn the_state_reads_back_exactly_however_the_run_was_threaded_or_measured() {
    let mut world = World::new(Scenario::built_in("murmuration").unwrap(), 9_007_199_254_740_991);
    world.advance(20);
    for flags in ["--threads 1", "--threads 8 --metrics m.csv --trajectories t.csv --every 10 --plot p.svg"] {
        let json =
            Folder::new().output(&format!("run murmuration --ticks 20 --seed 9007199254740991 --state - {flags}"));
        assert!(serde_json::from_str::<State>(&json).unwrap() == world.state(), "{flags}");
    }
}

#[test]
fn metrics_have_a_row_for_each_species_at_each_multiple_and_empty_cells_where_undefined() {
    let csv = Folder::new().output("run worksheet --ticks 25 --every 10 --metrics -");
    let header = "tick,species,population,speed,polarization,milling,nearest,neighbors,flocks,hungry,\
                  rules.hunt,rules.roam,rules.escape,rules.dodge,rules.feed,bites,catches\n";
    assert!(csv.starts_with(header), "{csv}");
    let rows = rows(&csv);
    assert_eq!((&*column(&rows, "tick"), &*column(&rows[..2], "species")), ("0 0 10 10 20 20", "predator prey"));
    assert_eq!([&rows[1]["rules.roam"], &rows[2]["nearest"], &rows[2]["hungry"], &rows[3]["rules.hunt"]], [""; 4]);
    let numbers = rows.iter().flatten().filter(|(name, cell)| *name != "species" && !cell.is_empty());
    assert!(numbers.into_iter().all(|(_, cell)| cell.parse::<f64>().is_ok_and(f64::is_finite)));
}

#[test]
fn trajectories_end_on_the_final_state() {
    let folder = Folder::new();
    let rows = rows(&folder.output("run canvas --ticks 6 --every 3 --trajectories - --state state.json"));
    let last = serde_json::from_str::<State>(&folder.text("state.json")).unwrap().boids.pop().unwrap();
    let row = &rows[149];
    assert_eq!((rows.len(), &*row["tick"], &*row["id"], &*row["rule"], &*row["hunger"]), (150, "6", "49", "flock", ""));
    assert_eq!(
        ["x", "y", "vx", "vy"].map(|name| row[name].parse::<f32>().unwrap()),
        [last.x, last.y, last.vx, last.vy]
    );
}

#[test]
fn a_plot_over_time_has_a_panel_for_each_metric() {
    let svg = Folder::new().output("run worksheet --ticks 50 --plot - --metric polarization,rules.escape");
    assert!([">polarization<", ">rules.escape<", ">tick<", ">prey<"].iter().all(|label| svg.contains(label)), "{svg}");
    assert!(!svg.contains(">predator<") && !svg.contains("NaN"));
}

#[test]
fn a_printed_scenario_runs_as_the_built_in_does_and_set_changes_it() {
    let folder = Folder::new();
    folder.write("mine.toml", folder.output("scenarios meadow"));
    folder.write("mine.json", folder.output("scenarios meadow --json"));
    let run = |source: &str| folder.output(&format!("run {source} --ticks 40"));
    assert!(run("mine.toml") == run("meadow") && run("mine.json") == run("meadow"));
    assert_ne!(run("meadow --set parameters.alarm_distance=300"), run("meadow"));
    let listed = folder.output("scenarios");
    assert!(listed.lines().map(|line| line.split(' ').next().unwrap()).eq(built_in_names()));
}

#[test]
fn bad_input_is_refused_before_any_file_is_touched() {
    let folder = Folder::new();
    folder.write("old.csv", "precious");
    folder.write("mine.toml", folder.output("scenarios mill"));
    let cases = [
        ("medow", "Did you mean `meadow`?"),
        ("missing.toml", "cannot read missing.toml"),
        ("meadow --seed 9007199254740993", "0 to 9007199254740991"),
        ("meadow --set species.prey.sight=9 --set species.prey.max_sped=5", "Did you mean `max_speed`?"),
        ("meadow --set species.prey.max_speed=nan", "not a finite number"),
        ("meadow --set species.prey.max_speed", "has no value"),
        ("meadow --every 0", "--every"),
        ("meadow --state nowhere/state.json", "there is no folder nowhere"),
        ("meadow --state .", "this is a folder"),
        ("meadow --state ./old.csv", "this is also --state"),
        ("mine.toml --state mine.toml", "this is also the input"),
        ("meadow --plot p.jpg", ".svg or .png"),
        ("meadow --plot p.svg --metric polarisation", "Did you mean `polarization`?"),
        ("meadow --metric speed", "--plot"),
    ];
    for (arguments, words) in cases {
        folder.assert_refuses(&format!("run {arguments} --ticks 5 --metrics old.csv"), words);
    }
    folder.assert_notes("run meadow --ticks 5 --metrics old.csv", "replacing old.csv");
}

#[test]
fn every_verb_reports_a_faulty_file_as_check_does() {
    let folder = Folder::new();
    folder.write("mine.toml", folder.output("scenarios mill").replace("noise = 10", "nois = 10"));
    let report = String::from_utf8(folder.run("check mine.toml").stderr).unwrap();
    assert!(report.contains("mine.toml:13:1") && report.contains("Did you mean `noise`?"), "{report}");
    for verb in ["check", "run --ticks 1", "render --out a.png", "sweep --ticks 1 --vary world.width=9"] {
        folder.assert_refuses(&format!("{verb} mine.toml"), &report);
    }
}

#[test]
fn check_passes_a_sound_file_and_one_with_warnings() {
    let folder = Folder::new();
    assert!(folder.output("check meadow").starts_with("meadow: nothing is wrong"));
    folder.assert_notes("check meadow --set 'species.prey.rules.feed.when=speed > 9'", "can never fire");
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let verbs = [
        "run meadow --ticks 1000000 --metrics -",
        "run meadow --ticks 1000000 --trajectories -",
        "sweep canvas --vary world.width=900 --ticks 10 --seeds 1000000",
        "render meadow --ticks 1000000 --out - --format gif",
    ];
    for arguments in verbs {
        let folder = Folder::new();
        let mut child = folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn completions_know_the_verbs_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().output(&format!("completions {shell}"));
        assert!(script.contains("sweep") && script.contains("line-width"), "{shell}");
    }
}
