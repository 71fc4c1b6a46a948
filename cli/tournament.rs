//! `flockd tournament`: plays the rules in some files against one another, over many seeds.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::value_parser;
use flockd_lab::table::{encoded, number_cell, text_cell};
use flockd_lab::tournament::{Entrant, Standings, Tournament, read_entrants};
use flockd_scenario::limits;
use flockd_sim::{CancelToken, ENGINE, World};
use rayon::prelude::*;

use crate::failure::{bad_input, refused, tell};
use crate::output::Outputs;
use crate::source::Changes;
use crate::{figure, files, output, source};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, or a .toml or .json file, with `play.rules`
    scenario: String,
    /// Each player's rules, as .json or .toml, or a whole class's entries as the host saves them
    #[arg(value_name = "FILE", required = true)]
    entries: Vec<String>,
    /// Play a round with each of the seeds 1 to N
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=100_000))]
    seeds: u32,
    /// Ticks in each round [default: the scenario's play.round, or else 3600]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::STEP)))]
    ticks: Option<u32>,
    /// Change a value of the scenario, as in species.hawks.count=5. May be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// Threads to run on [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write the ranking, as CSV [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write a row for each seed and entry, as CSV
    #[arg(long, value_name = "FILE")]
    rounds: Option<PathBuf>,
    /// Draw the ranking, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let origin = source::scenario(&args.scenario, &Changes::setting(args.set.clone()))?;
    if origin.scenario.play.as_ref().is_none_or(|play| !play.rules) {
        return Err(refused(flockd_lab::messages::no_game_of_rules()));
    }
    let entrants = entrants(&args.entries, &World::new(origin.scenario.clone(), 1))?;
    let tournament = Tournament::new(origin.scenario, entrants, args.seeds, args.ticks, ENGINE).map_err(refused)?;

    let is_printing = [&args.rounds, &args.plot].into_iter().flatten().any(|path| files::is_standard(path));
    let out = args.out.as_deref().or((!is_printing).then_some(Path::new("-")));
    let named = [("--out", out), ("--rounds", args.rounds.as_deref()), ("--plot", args.plot.as_deref())];
    named[..2].iter().try_for_each(|(flag, path)| files::check_format(flag, *path, "csv"))?;
    figure::check_name(args.plot.as_deref())?;
    args.entries.iter().try_for_each(|input| Outputs::check(input, named).map(drop))?;
    let mut outputs = Outputs::check(&args.scenario, named)?;

    let progress = output::progress("Playing", u64::from(args.seeds) * u64::from(tournament.ticks));
    let play = |seed| tournament.play(seed, &CancelToken::NEVER, |ticks| progress.inc(ticks));
    let rounds: Vec<_> =
        source::on_threads(args.threads, || Ok((1..=args.seeds).into_par_iter().filter_map(play).collect()))?;
    drop(progress);
    let standings = Standings::new(&tournament, &rounds);
    let tables = [(out, standings.rows()), (args.rounds.as_deref(), rows_of_rounds(&tournament, &rounds))];
    for (path, rows) in tables.into_iter().filter_map(|(path, rows)| Some((path?, rows))) {
        let mut file = outputs.create_table(path, rows.iter().flatten())?;
        file.write_all(&encoded(&rows)?).and_then(|()| file.flush())?;
    }
    if let Some(path) = &args.plot {
        figure::write(path, &standings.figure(), &mut outputs)?;
    }
    standings.verdict().iter().for_each(|verdict| tell(format!("note: {}", verdict.sentence)));
    outputs.finish()
}

/// The entries in all files, numbered from 1. One that is alone in its file is named after that.
fn entrants(paths: &[String], world: &World) -> Result<Vec<Entrant>> {
    let stem = |path: &str| Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut all = Vec::new();
    for path in paths {
        let is_unique = paths.iter().filter(|other| stem(other) == stem(path)).count() == 1;
        let name = if is_unique { stem(path) } else { path.clone() };
        let bytes = flockd_lab::files::read(path, limits::DOCUMENT_BYTES).map_err(bad_input)?;
        let (entrants, warnings) = read_entrants(path, &name, &bytes, world).map_err(bad_input)?;
        warnings.list().iter().for_each(|warning| tell(format!("warning: {path}: {warning}")));
        all.extend(entrants);
    }
    for (entrant, id) in all.iter_mut().zip(1..) {
        entrant.player.id = id;
        entrant.player.name = entrant.player.name.replace(char::is_control, " ");
    }
    Ok(all)
}

fn rows_of_rounds(tournament: &Tournament, rounds: &[Vec<f64>]) -> Vec<Vec<String>> {
    let mut rows = vec![["seed", "name", "score"].map(String::from).into()];
    for (scores, seed) in rounds.iter().zip(1_u32..) {
        for (entrant, &score) in tournament.entrants.iter().zip(scores) {
            rows.push(vec![seed.to_string(), text_cell(&entrant.player.name).into(), number_cell(Some(score))]);
        }
    }
    rows
}
