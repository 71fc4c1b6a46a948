//! `flockd sweep`.

use std::thread::sleep;
use std::time::Duration;

use crate::folder::{Folder, Row, column, rows};

const NOISE: &str = "sweep vicsek --set species.particles.count=60 --vary species.particles.noise";

fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap()
}

#[test]
fn rows_come_seed_by_seed_with_values_as_typed() {
    let csv = Folder::new().output(&format!("{NOISE}=0:0.3:0.1 --vary world.edges=wrap,bounce --seeds 5 --ticks 10"));
    assert!(csv.starts_with("species.particles.noise,world.edges,seed,species,population,speed,"), "{csv}");
    let rows = rows(&csv);
    assert_eq!(column(&rows[..8], "species.particles.noise"), "0 0 0.1 0.1 0.2 0.2 0.3 0.3");
    assert_eq!(column(&rows, "world.edges"), ["wrap bounce"; 20].join(" "));
    assert_eq!(column(&rows, "seed"), ["1", "2", "3", "4", "5"].map(|seed| [seed; 8].join(" ")).join(" "));
}

#[test]
fn states_and_a_species_own_metrics_are_columns_and_a_definition_can_be_varied() {
    let folder = Folder::new();
    let rows = rows(&folder.output("sweep epidemic --vary parameters.risk=0,0.1 --seeds 1 --ticks 60"));
    assert!(number(&rows[0], "ever_ill") == 0.01 && number(&rows[1], "ever_ill") > 0.05, "{rows:?}");
    assert!((number(&rows[1], "variables.health.well") + number(&rows[1], "ever_ill") - 1.0).abs() < 1e-5);
    let means = folder.output(
        "sweep lanes --vary definitions.forward=1,-1 --seeds 2 --skip 40 --ticks 60 --means - --metric progress",
    );
    assert!(crate::folder::rows(&means).iter().all(|row| number(row, "mean") > 1.2), "{means}");
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    // The large runs finish long after the small ones that follow them.
    let sweep = "sweep benchmark --vary species.birds.count=5000,3,40 --seeds 3 --ticks 10";
    let [one, eight] = [1, 8].map(|threads| Folder::new().output(&format!("{sweep} --threads {threads}")));
    assert!(one == eight && rows(&one).len() == 9);
}

#[test]
fn a_row_is_the_run_that_set_and_seed_give() {
    let (folder, change) = (Folder::new(), "parameters.escape_distance=90");
    let swept = rows(&folder.output(&format!("sweep worksheet --vary {change} --seeds 2 --skip 395 --ticks 603")));
    let run = rows(&folder.output(&format!("run worksheet --set {change} --seed 2 --ticks 603 --metrics -")));
    let (row, prey) = (&swept[3], |tick: usize| &run[2 * tick + 1]);
    for metric in ["speed", "polarization", "flocks", "rules.escape"] {
        let mean = (400..=600).step_by(10).map(|tick| number(prey(tick), metric)).sum::<f64>() / 21.0;
        assert!((number(row, metric) - mean).abs() < 2e-6, "{metric}");
    }
    assert_eq!(number(row, "bites"), number(prey(603), "bites") - number(prey(395), "bites"));
    assert_eq!([&row["rules.hunt"], &swept[2]["nearest"]], ["", ""]);
}

#[test]
fn text_stays_text_in_a_spreadsheet() {
    let folder = Folder::new();
    folder.write("odd.toml", "world = { width = 9, height = 9 }\nspecies.'-é'.max_speed = 1\nparameters.p = 0");
    folder.output("sweep odd.toml --vary description==1+1,@a --vary parameters.p=-5 --ticks 1 --seeds 1 --out odd.csv");
    let text = folder.text("odd.csv");
    let rows = rows(text.strip_prefix('\u{feff}').expect("Excel needs the mark to read é"));
    assert_eq!(
        ["description", "parameters.p", "species"].map(|name| column(&rows, name)),
        ["'=1+1 '@a", "-5 -5", "'-é '-é"]
    );
}

#[test]
fn a_killed_sweep_leaves_a_valid_table_and_resumes_to_the_same_bytes() {
    let folder = Folder::new();
    let sweep = |seeds: usize| format!("{NOISE}=0,90,180 --ticks 50 --seeds {seeds}");
    let mut child = folder.command(&format!("{} --out a.csv", sweep(1_000_000))).spawn().unwrap();
    while child.try_wait().unwrap().is_none() && folder.path("a.csv").metadata().map_or(0, |file| file.len()) < 1_000 {
        sleep(Duration::from_millis(2));
    }
    let rival = cfg!(unix).then(|| folder.run(&format!("{} --out a.csv --force", sweep(1))));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(rival.is_none_or(|rival| String::from_utf8_lossy(&rival.stderr).contains("another sweep is writing it")));

    let left = rows(&folder.text("a.csv"));
    let repeats = ["0", "180"].map(|value| left.iter().filter(|row| row["species.particles.noise"] == value).count());
    assert!(repeats[1] > 0 && repeats[0] - repeats[1] <= 1, "{repeats:?}");
    let whole = sweep(repeats[0] + 2);
    folder.assert_notes(&format!("{whole} --out a.csv --plot a.svg"), &format!("after {} of", left.len()));
    assert_eq!(folder.text("a.csv"), folder.output(&format!("{whole} --plot b.svg")));
    assert_eq!(folder.text("a.svg"), folder.text("b.svg"));
}

#[test]
fn a_table_that_is_cut_off_inside_a_run_resumes_too() {
    let (folder, sweep) =
        (Folder::new(), "sweep worksheet --vary world.width=700,800 --ticks 10 --seeds 2 --out a.csv");
    folder.output(sweep);
    let whole = folder.text("a.csv");
    folder.write("a.csv", &whole[..whole.len() - 9]);
    folder.assert_notes(sweep, "after 3 of 4 runs");
    folder.assert_notes(sweep, "already holds all 4 runs");
    assert_eq!(folder.text("a.csv"), whole);
}

#[test]
fn a_table_that_a_spreadsheet_saved_resumes_unless_its_cells_have_changed() {
    let folder = Folder::new();
    let sweep = |seeds: usize| format!("{NOISE}=0,9.50 --ticks 10 --seeds {seeds}");
    folder.output(&format!("{} --out a.csv", sweep(1)));
    let begun = folder.text("a.csv");
    let resume = format!("{} --out a.csv", sweep(2));
    for (changed, words) in [
        (begun.replace(',', ";"), "row 1 should have 19 cells with commas between"),
        (begun.replace(",60,", ",#N/A,"), "row 2 has `#N/A` for population"),
    ] {
        folder.write("a.csv", changed);
        folder.assert_refuses(&resume, words);
    }
    let saved = begun.replace("9.50,", "9.5,").replace(",particles,", ",\"particles\",").replace('\n', "\r\n");
    folder.write("a.csv", format!("\u{feff}{saved},,,\r\n"));
    folder.assert_notes(&resume, "after 2 of 4 runs");
    assert_eq!(folder.text("a.csv"), folder.output(&sweep(2)));
}

#[test]
fn a_file_that_is_not_this_sweeps_is_left_alone() {
    let (folder, sweep) = (Folder::new(), format!("{NOISE}=0,90 --out a.csv"));
    folder.write("a.csv", "precious");
    folder.assert_refuses(&format!("{sweep} --ticks 10"), "--force");
    folder.output(&format!("{sweep} --ticks 10 --force"));
    folder.assert_refuses(&format!("{sweep} --ticks 20"), "differs in its `ticks`");
    folder.assert_refuses(&format!("{sweep} --ticks 10 --set world.width=700"), "differs in its `scenario`");
    folder.assert_refuses(&format!("{sweep} --ticks 10 --seeds 2"), "more than 2 seeds");
    folder.write("a.csv", folder.text("a.csv").replace("\n90,1,", "\n91,1,"));
    folder.assert_refuses(&format!("{sweep} --ticks 10"), "has been changed");
}

#[test]
fn the_whole_sweep_is_checked_before_the_first_run() {
    let cases = [
        ("=0,90,400", "--vary species.particles.noise=400"),
        ("e=0,90", "Did you mean `noise`?"),
        ("=0:90", "from:to:step"),
        ("=0,5,1,5", "with a point"),
        ("=0 --vary species.particles.noise=1", "given twice"),
        ("=0:360:1 --vary world.width=1:999:1", "combinations"),
        ("=0 --skip 1000000000", "leaves none"),
        ("=0 --every 2000000000", "samples none"),
        ("=0 --plot a.svg --metric order", "Choose from: population"),
        ("=0 --plot a.svg --species birds", "Choose from: particles"),
        ("=0 --plot nowhere/a.svg", "no folder"),
        ("=0 --plot a.svg --vary world.width=9 --vary world.height=9", "one or two"),
        ("=0 --plot a.svg --vary world.width=9 --heat-map --metric speed,flocks", "one --metric"),
        ("=0 --plot a.svg --heat-map", "two --vary paths"),
        ("=0 --last --every 5", "Leave out --every"),
        ("=0 --against vicsek", "two of the scenarios are named vicsek"),
    ];
    for (rest, words) in cases {
        Folder::new().assert_refuses(&format!("{NOISE}{rest} --ticks 1000000000 --out a.csv"), words);
    }
}

#[test]
fn means_and_intervals_are_those_of_the_rows() {
    let folder = Folder::new();
    let means = rows(&folder.output(&format!("{NOISE}=90,180 --ticks 50 --seeds 2 --out a.csv --means -")));
    let [first, second] = [1, 3].map(|at| number(&rows(&folder.text("a.csv"))[at], "polarization"));
    let (mean, margin) = ((first + second) / 2.0, 12.7062 * (first - second).abs() / 2.0);
    for (name, expected) in [("mean", mean), ("low", mean - margin), ("high", mean + margin)] {
        assert!((number(&means[1], name) - expected).abs() < 1e-5, "{name}: {means:?}");
    }
}

#[test]
fn one_parameter_is_plotted_as_a_line_and_two_as_a_heat_map() {
    let folder = Folder::new();
    let line = folder.output(&format!("{NOISE}=0:360:120 --ticks 100 --seeds 2 --plot -"));
    assert!(line.matches("<circle").count() == 4 + 8 && line.contains("95% confidence interval of 2 seeds"), "{line}");
    let map =
        format!("{NOISE}=0,9 --vary species.particles.max_speed=0.3,1.7 --ticks 9 --metric speed --heat-map --plot");
    let svg = folder.output(&format!("{map} -"));
    assert_eq!([">0.30<", ">1.70<"].map(|label| svg.matches(label).count()), [2, 2], "{svg}");
    folder.output(&format!("{map} map.png"));
    assert_eq!(crate::drawing::Image::png(&folder.bytes("map.png")).size, [2160, 1569]);
}

#[test]
fn means_count_the_seeds_that_had_a_value_and_one_value_has_no_interval() {
    let folder = Folder::new();
    let hawk = "hawk = { count = 1, max_speed = 0, catching = { target = 'prey', reach = 50, respawn = false } }";
    folder.write(
        "a.toml",
        format!("world = {{ width = 99, height = 99 }}\n[species]\nprey = {{ count = 1, max_speed = 0 }}\n{hawk}"),
    );
    let mut counts = Vec::new();
    for seeds in 2..=20 {
        let sweep =
            format!("sweep a.toml --vary world.width=99 --ticks 1 --seeds {seeds} --metric speed --species prey");
        let means = &rows(&folder.output(&format!("{sweep} --out a.csv --means -")))[0];
        let all = rows(&folder.text("a.csv"));
        let survivors = all.iter().filter(|row| row["species"] == "prey" && !row["speed"].is_empty()).count();
        assert_eq!(means["n"], survivors.to_string());
        assert_eq!(
            ["mean", "low", "high"].map(|name| means[name].is_empty()),
            [survivors < 1, survivors < 2, survivors < 2]
        );
        counts.push(survivors);
    }
    assert!(counts.contains(&1) && counts.contains(&2), "{counts:?}");
}

#[test]
fn a_list_of_names_can_be_varied() {
    let sweep =
        "sweep worksheet --vary 'species.prey.rules.roam.do=[separation],[wander,cohesion]' --ticks 20 --seeds 1";
    let rows = rows(&Folder::new().output(sweep));
    assert_eq!(rows[3]["species.prey.rules.roam.do"], "[wander,cohesion]");
    assert_ne!(rows[1]["speed"], rows[3]["speed"]);
}

#[test]
fn two_spellings_of_a_path_are_one_path() {
    let folder = Folder::new();
    let [american, british] =
        ["behaviors", "behaviours"].map(|it| format!("--vary species.fish.{it}.cohesion.weight=1,2"));
    folder.assert_refuses(&format!("sweep mill --ticks 1 {american} {british}"), "given twice");
    folder.assert_refuses(&format!("sweep mill --ticks 1 {american} --out a.csv --means a.csv.sweep"), "this is also");
    folder.assert_refuses(&format!("sweep mill --ticks 1 {american} --out a.xlsx"), "this writes CSV");
    folder.output(&format!("sweep mill --ticks 1 {american} --out a.csv --seeds 1"));
    folder.assert_notes(&format!("sweep mill --ticks 1 {british} --out ./a.csv --seeds 2"), "after 2 of 4");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.csv", folder.path("link.csv")).unwrap();
        folder.assert_notes(&format!("sweep mill --ticks 1 {american} --out link.csv --seeds 3"), "after 4 of 6");
    }
}

#[test]
fn one_scenario_is_repeated_and_last_takes_the_last_tick() {
    let folder = Folder::new();
    let swept = rows(&folder.output("sweep worksheet --seeds 2 --skip 100 --ticks 253 --last"));
    let run = rows(&folder.output("run worksheet --seed 2 --ticks 253 --metrics -"));
    assert_eq!(column(&swept, "seed"), "1 1 2 2");
    for metric in ["speed", "polarization", "flocks", "rules.escape"] {
        assert_eq!(swept[3][metric], run[2 * 253 + 1][metric], "{metric}");
    }
    assert_eq!(number(&swept[3], "bites"), number(&run[2 * 253 + 1], "bites") - number(&run[2 * 100 + 1], "bites"));

    let plot = folder.output("sweep worksheet --seeds 2 --ticks 20 --last --species prey --out a.csv --plot -");
    assert!(plot.contains(">Polarization of prey in worksheet<") && plot.contains("after 20 ticks"), "{plot}");
    folder.assert_refuses("sweep worksheet --seeds 3 --ticks 20 --out a.csv", "differs in its `last`");
}

#[test]
fn against_gives_each_scenario_its_own_rows() {
    let folder = Folder::new();
    let rest = "--vary world.width=900,1000 --ticks 10 --seeds 1";
    let both = rows(&folder.output(&format!("sweep vicsek --against mill {rest}")));
    assert_eq!(column(&both, "scenario"), "vicsek vicsek mill mill");
    let alone =
        ["vicsek", "mill"].map(|name| column(&rows(&folder.output(&format!("sweep {name} {rest}"))), "nearest"));
    assert_eq!(column(&both, "nearest"), alone.join(" "));
}

#[test]
fn a_figure_speaks_in_labels_and_units() {
    let folder = Folder::new();
    let plot =
        |rest: &str| folder.output(&format!("sweep worksheet --ticks 30 --seeds 3 --species prey {rest} --plot -"));
    let lines = plot("--vary species.prey.max_speed=1,2,3 --vary species.prey.sight=100,25 --metric nearest");
    let words = [
        ">Nearest-neighbor distance of prey by prey speed and sight of prey<",
        ">Prey speed (units a tick)<",
        ">Nearest-neighbor distance of prey (units)<",
        ">Sight of prey (units):<",
    ];
    assert!(words.iter().all(|words| lines.contains(words)) && lines.matches("<circle").count() == 6, "{lines}");
    assert!(lines.find(">100<") < lines.find(">25<"), "the legend keeps the order given: {lines}");

    let dots = plot("--vary 'species.prey.rules.escape.when=distance(predator) < 250,0' --title 'Run & hide'");
    let words = [">Run &amp; hide<", ">The “escape” rule of prey<", ">on<", ">off<"];
    assert!(words.iter().all(|words| dots.contains(words)) && dots.matches("<circle").count() == 2 + 6, "{dots}");
}
