//! `flockd sweep`: runs a scenario for each combination of some values and each of several seeds.

mod plan;
mod summary;
mod table;
mod vary;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use anyhow::Result;
use clap::value_parser;
use flockd_protocol::limits;

use crate::failure::bad_input;
use crate::source::{self, Changes};
use crate::{figure, output};
use plan::{Plan, Row, Sampling};
use summary::Summary;
use table::Table;
use vary::Vary;

/// Ticks between samples, unless a run is too short for that.
const USUAL_EVERY: u64 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, or a .toml or .json file
    scenario: String,
    /// A path and its values: a,b,c or from:to:step, ends included. May be repeated
    #[arg(long, value_name = "PATH=VALUES", required = true, value_parser = Vary::parse)]
    vary: Vec<Vary>,
    /// Repeat each combination with the seeds 1 to N
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u64).range(1..=1_000_000))]
    seeds: u64,
    /// Ticks in each run, the skipped ones included
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=limits::WHOLE))]
    ticks: u64,
    /// Warm-up ticks that do not count
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Sample at each multiple of this many ticks [default: 10]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=limits::WHOLE))]
    every: Option<u64>,
    #[command(flatten)]
    changes: Changes,
    /// Threads to run on [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Write a row for each run and species, as CSV. The same command resumes it [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write each --metric's mean over the seeds, and its 95% interval, as CSV
    #[arg(long, value_name = "FILE", group = "shown")]
    means: Option<PathBuf>,
    /// Start over, in place of resuming or refusing a table that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    figure: figure::Args,
}

pub fn run(args: Args) -> Result<()> {
    let origin = source::scenario(&args.scenario, &args.changes)?;
    if origin.scenario.species.is_empty() {
        return Err(bad_input(format!("{} has no species, so there is nothing to measure.", args.scenario)));
    }
    let plan = Plan::new((*origin.scenario).clone(), args.vary.clone(), args.seeds, sampling(&args)?)?;
    let mut summary = Summary::new(&plan, &args.figure)?;
    let printing = [&args.means, &args.figure.plot].into_iter().flatten().any(|path| output::is_standard(path));
    let out = args.out.clone().or((!printing).then(|| "-".into()));
    output::check(&args.scenario, [("--out", &out), ("--means", &args.means), ("--plot", &args.figure.plot)])?;

    let (mut table, earlier) =
        out.map_or_else(|| Ok(Table::nowhere()), |path| Table::open(&path, &plan, args.force))?;
    (0..).zip(&earlier).for_each(|(run, rows)| summary.add(run, rows));
    let done = earlier.len() as u64;
    args.out.iter().for_each(|path| report_resuming(path, done, plan.runs()));
    perform(&plan, done, args.threads, |run, rows| {
        summary.add(run, &rows);
        table.add(&rows)
    })?;
    args.means.iter().try_for_each(|path| summary.write_means(path))?;
    summary.write_plot(&origin.name)
}

fn sampling(&Args { ticks, skip, every, .. }: &Args) -> Result<Sampling> {
    let has_samples = |every: u64| ticks / every > skip / every;
    match every.unwrap_or(if has_samples(USUAL_EVERY) { USUAL_EVERY } else { 1 }) {
        _ if skip >= ticks => {
            Err(bad_input(format!("--skip {skip} leaves none of --ticks {ticks}, which includes it. Run more ticks.")))
        }
        every if has_samples(every) => Ok(Sampling { ticks, skip, every }),
        every => {
            Err(bad_input(format!("--every {every} samples none of the ticks {} to {ticks}. Lower it.", skip + 1)))
        }
    }
}

fn report_resuming(path: &Path, done: u64, runs: u64) {
    if done == runs {
        eprintln!("note: {} already holds all {runs} runs. To do them again, add --force.", path.display());
    } else if done > 0 {
        eprintln!("note: resuming {} after {done} of {runs} runs.", path.display());
    }
}

/// Does the runs from `first` on, one to a thread. Hands each to `take` as soon as those before it are done.
fn perform(
    plan: &Plan,
    first: u64,
    threads: Option<u16>,
    mut take: impl FnMut(u64, Vec<Row>) -> Result<()>,
) -> Result<()> {
    let progress = output::progress("Sweeping", (plan.runs() - first).saturating_mul(plan.sampling.ticks));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build()?;
    let (next, progress) = (&AtomicU64::new(first), &progress);
    pool.in_place_scope(|scope| {
        let (sender, finished) = mpsc::channel();
        scope.spawn_broadcast(move |_, _| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let mut runs = claims.take_while(|&run| run < plan.runs());
            // Sending fails once the table cannot be written, which ends the work.
            _ = runs.try_for_each(|run| sender.send((run, plan.perform(run, |ticks| progress.inc(ticks)))).ok());
        });
        let (mut due, mut early) = (first, BTreeMap::new());
        for (run, rows) in finished {
            early.insert(run, rows?);
            while let Some(rows) = early.remove(&due) {
                progress.suspend(|| take(due, rows))?;
                due += 1;
            }
        }
        Ok(())
    })
}
