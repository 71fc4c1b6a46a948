//! `flockd run`, `check`, `scenarios` and `completions`.

use std::process::Stdio;

use flockd_protocol::state::State;
use flockd_scenario::{Scenario, built_in_names};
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
                  rules.hunt,rules.roam,rules.escape,rules.dodge,rules.feed,bites,catches,energy,\
                  to_center,elongation,bearing,beside,speed_sd\n";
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
    assert!(
        [">Polarization (0 to 1)<", ">Share following “escape” (0 to 1)<", ">Tick<", ">prey<"]
            .iter()
            .all(|label| svg.contains(label)),
        "{svg}"
    );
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
        ("meadow --trajectories a.parquet", "this writes CSV, not .parquet"),
        ("meadow --state a.csv", "this writes JSON, not .csv"),
        ("meadow --state - --trajectories /dev/stdout", "this is also --state"),
        ("meadow --title Flocks", "--plot"),
        ("meadow --plot p.jpg", ".svg or .png"),
        ("meadow --plot p.svg --metric polarisation", "Did you mean `polarization`?"),
        ("meadow --metric speed", "--plot"),
    ];
    for (arguments, words) in cases {
        folder.assert_refuses(&format!("run {arguments} --ticks 5 --metrics old.csv"), words);
    }
    folder.assert_notes("run meadow --ticks 5 --metrics old.csv", "replaced old.csv");
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_only_by_a_whole_one() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let names = ["a.csv", "a.json", "b.csv"];
    names.iter().for_each(|name| folder.write(name, "a week's work"));
    std::fs::set_permissions(folder.path("a.csv"), PermissionsExt::from_mode(0o600)).unwrap();
    let line = |ticks: u64| format!("run meadow --ticks {ticks} --metrics a.csv --trajectories b.csv --state a.json");
    let mut endless = folder.command(&line(1 << 40)).spawn().unwrap();
    while folder.names().len() < 5 {
        std::thread::yield_now();
    }
    crate::folder::signal(&endless, "INT");
    assert!(!endless.wait().unwrap().success());
    assert!(folder.names() == names && names.iter().all(|name| folder.text(name) == "a week's work"));

    folder.output(&line(2));
    assert!(folder.names() == names && names.iter().all(|name| folder.text(name).contains("tick")));
    assert_eq!(folder.path("a.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn every_subcommand_reports_a_faulty_file_as_check_does() {
    let folder = Folder::new();
    folder.write("mine.toml", folder.output("scenarios mill").replace("noise = 10", "nois = 10"));
    let report = String::from_utf8(folder.run("check mine.toml").stderr).unwrap();
    assert!(report.contains("mine.toml:13:1") && report.contains("Did you mean `noise`?"), "{report}");
    for subcommand in ["check", "run --ticks 1", "render --out a.png", "sweep --ticks 1 --vary world.width=9"] {
        folder.assert_refuses(&format!("{subcommand} mine.toml"), &report);
    }
}

#[test]
fn check_passes_a_sound_file_and_one_with_warnings() {
    let folder = Folder::new();
    assert!(folder.output("check meadow").starts_with("meadow: nothing is wrong"));
    folder.assert_notes("check meadow --set 'species.prey.rules.feed.when=speed > 9'", "can never fire");
}

#[test]
fn a_warning_is_dropped_when_a_flag_makes_it_untrue() {
    let folder = Folder::new();
    let species = "[species.a]\nmax_speed = 3\nrules = [{ name = 'fast', when = 'speed > 5', do = [] }]";
    folder.write("slow.toml", format!("world = {{ width = 99, height = 99 }}\n{species}"));
    let subcommands = ["check", "run --ticks 1", "render --ticks 1 --size 16 --out -", "bench --warm-up 0 --ticks 1"];
    let changes = subcommands.map(|subcommand| format!("{subcommand} slow.toml --set species.a.max_speed="));
    for start in changes.into_iter().chain(["sweep slow.toml --ticks 1 --vary species.a.max_speed=1,".into()]) {
        folder.assert_notes(&format!("{start}4"), "can never fire");
        let said = folder.assert_ends(&format!("{start}6"), 0, "").stderr;
        assert!(!String::from_utf8_lossy(&said).contains("warning"), "{start}");
    }
}

#[cfg(unix)]
#[test]
fn two_names_of_one_file_are_one_file() {
    let folder = Folder::new();
    folder.write("old.csv", "precious");
    std::fs::hard_link(folder.path("old.csv"), folder.path("hard.csv")).unwrap();
    std::os::unix::fs::symlink("new.csv", folder.path("soft.csv")).unwrap();
    for (one, other) in [("old.csv", "hard.csv"), ("new.csv", "soft.csv")] {
        folder.assert_refuses(&format!("run mill --ticks 1 --metrics {one} --trajectories {other}"), "this is also");
    }
    folder.output("run mill --ticks 1 --metrics /dev/null --trajectories /dev/null");
}

#[test]
fn a_table_is_marked_as_utf_8_if_it_is_a_file_that_needs_it() {
    let folder = Folder::new();
    for (name, marked) in [("mésange", true), ("tit", false)] {
        let species = format!("species.'{name}' = {{ max_speed = 1, count = 2 }}");
        folder.write("a.toml", format!("world = {{ width = 9, height = 9 }}\n{species}"));
        folder.output("run a.toml --ticks 1 --metrics m.csv --trajectories t.csv");
        folder.output("sweep a.toml --ticks 1 --vary world.width=9 --out s.csv --means n.csv --force");
        for file in ["m.csv", "t.csv", "s.csv", "n.csv"] {
            assert_eq!(folder.text(file).starts_with('\u{feff}'), marked, "{file}");
        }
        assert!(folder.output("run a.toml --ticks 1 --metrics -").starts_with("tick,"));
    }
}

#[test]
fn a_small_number_does_not_print_as_zero() {
    let folder = Folder::new();
    let slow = |speed| format!("run vicsek --ticks 0 --set species.particles.max_speed={speed}");
    assert!(folder.output(&slow("0.0003")).contains(" 0.0003\n"));
    assert_eq!(rows(&folder.output(&format!("{} --metrics -", slow("2e-7"))))[0]["speed"], "0.0000002");
}

#[test]
fn a_plot_takes_a_title_and_warns_of_letters_that_a_png_cannot_show() {
    let folder = Folder::new();
    let subcommands =
        ["run mill", "sweep mill --vary world.width=900", "sweep mill --vary world.width=900 --vary world.height=900"];
    for subcommand in subcommands {
        assert!(
            folder
                .output(&format!("{subcommand} --ticks 1 --plot - --title 'Fish <&>'"))
                .contains(">Fish &lt;&amp;&gt;<")
        );
    }
    folder
        .assert_notes("run mill --ticks 1 --plot a.png --title \u{10fff0}", "no font on this computer has the letters");
    // Boxes would all look the same. These need fonts for Chinese and Thai on this computer.
    let pictures = ["鸟群", "鱼群", "นก", "มด"].map(|title| {
        let name = format!("{title}.png");
        assert_eq!(folder.run(&format!("run mill --ticks 1 --plot {name} --title {title}")).stderr, b"");
        folder.bytes(&name)
    });
    assert!(pictures[0] != pictures[1] && pictures[2] != pictures[3]);
    assert!(folder.run("run mill --ticks 1 --plot b.png --title 'ציפור طائر'").stderr.is_empty());
}

#[test]
fn a_reader_that_leaves_early_cuts_no_other_file_short() {
    let subcommands = [
        "run canvas --ticks 300 --trajectories - --metrics a.csv --state a.json --plot a.svg",
        "sweep canvas --vary world.width=900,901 --ticks 10 --means a.csv --plot a.svg",
    ];
    for arguments in subcommands {
        let [read, unread] = [Folder::new(), Folder::new()];
        read.output(arguments);
        // As with `2>&1 | head`, there is nobody to tell that this file is replaced.
        unread.write("a.csv", "old");
        let status = unread.command(arguments).stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap();
        assert!(status.success() && unread.names() == read.names(), "{arguments}");
        read.names().iter().for_each(|name| assert!(unread.bytes(name) == read.bytes(name), "{name}"));
    }
    assert_eq!(Folder::new().command("check medow").stderr(closed_pipe()).status().unwrap().code(), Some(2));
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let subcommands = [
        "run meadow --ticks 1000000 --metrics -",
        "run meadow --ticks 1000000 --trajectories -",
        "sweep canvas --vary world.width=900 --ticks 10 --seeds 1000000",
        "render meadow --ticks 1000000 --out - --format gif",
        "render meadow --ticks 1 --out -",
        "render canvas --ticks 99 --out - --format svg",
        "run meadow --ticks 1",
        "bench --boids 9",
        "check meadow",
        "scenarios",
        "completions bash",
    ];
    for arguments in subcommands {
        let output = Folder::new().command(arguments).stdout(closed_pipe()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

#[test]
fn completions_know_the_subcommands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Folder::new().output(&format!("completions {shell}"));
        assert!(script.contains("sweep") && script.contains("line-width"), "{shell}");
    }
}

#[test]
fn an_unknown_subcommand_or_function_is_called_that() {
    let folder = Folder::new();
    folder.assert_ends("fit", 2, "`fit` is not a subcommand");
    folder.assert_ends("swep meadow --ticks 9", 2, "Did you mean `sweep`?");
    folder.assert_ends("check meadow --set formulas.species.prey.sight=tan(tick)", 2, "`tan` is not a function");
}

#[test]
fn trajectories_the_state_and_ask_why_agree_on_a_boid_s_columns() {
    for name in ["meadow", "hawks", "designers", "arms_race"] {
        let folder = Folder::new();
        let table = rows(&folder.output(&format!("run {name} --ticks 0 --trajectories -")));
        let world = World::new(Scenario::built_in(name).unwrap(), 1);
        let boids = world.state().boids;
        assert_eq!(table.len(), boids.len());
        for (row, boid) in table.iter().zip(&boids).step_by(7).chain(table.last().zip(boids.last())) {
            assert_eq!(world.explain(boid.id).unwrap().columns, boid.columns);
            let species = world.species_at(&boid.species).unwrap();
            for (column, _) in world.columns(species) {
                assert_eq!(row[&column.name()].parse().ok(), boid.columns.get(column), "{name}: {column:?}");
            }
        }
    }
}
