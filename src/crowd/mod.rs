//! `flockd crowd`: pretend viewers, to rehearse a class or to load a server.

mod tally;
mod viewer;

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Result, bail};
use clap::value_parser;
use flockd_client::{Command, Room};
use flockd_protocol::Scenario;
use flockd_protocol::message::View;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::time::{Instant, sleep};

use self::tally::Tally;
use crate::remote::explained;

/// How often a command is sent to see how soon the viewers get it. It is no multiple of a frame's time.
const PROBE: Duration = Duration::from_millis(237);
/// Viewers that connect at once while the crowd gathers.
const DOOR: usize = 64;
/// How long the crowd is given to come back after `--storm`.
const STORM_LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// The server's address, or a room's. Use a server of your own
    url: String,
    /// How many join and watch
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    viewers: u32,
    /// How long to measure, once all have joined
    #[arg(long, default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    seconds: u32,
    /// Have each drag food, add a predator or move a slider this often, in seconds
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, default_missing_value = "10", value_parser = value_parser!(u32).range(1..))]
    act: Option<u32>,
    /// Have this percentage of them reconnect each minute
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u32).range(1..=6_000))]
    churn: Option<u32>,
    /// Have this many of them read only ten frames a second, and report on them apart
    #[arg(long, value_name = "N", default_value_t = 0)]
    slow: u32,
    /// At the end, have all reconnect at once, and time it
    #[arg(long)]
    storm: bool,
    /// Have each look at its own part of the world, this many units wide, as a page does
    #[arg(long, value_name = "UNITS", value_parser = value_parser!(u32).range(1..))]
    view: Option<u32>,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

/// What all the viewers share.
struct Crowd {
    args: Args,
    room: Room,
    scenario: Scenario,
    tally: Tally,
    door: Semaphore,
    /// Changes when all are to reconnect.
    storm: watch::Sender<()>,
}

pub async fn run(args: Args) -> Result<()> {
    _ = rlimit::increase_nofile_limit(u64::from(args.viewers) + 256);
    // As guests, even if the address is the host's link.
    let room = Room::at(args.url.split('#').next().unwrap_or_default()).await.map_err(explained)?;
    let scenario = room.scenario().await.map_err(explained)?;
    let (door, storm) = (Semaphore::new(DOOR), watch::Sender::new(()));
    let crowd = Arc::new(Crowd { args, room, scenario, tally: Tally::default(), door, storm });
    let (arrived, mut arrivals) = mpsc::unbounded_channel();
    for number in 0..crowd.args.viewers {
        tokio::spawn(viewer::attend(crowd.clone(), number, arrived.clone()));
    }
    let mut refusals = Vec::new();
    for _ in 0..crowd.args.viewers {
        refusals.extend(arrivals.recv().await.and_then(Result::err));
    }
    let seated = crowd.args.viewers as usize - refusals.len();
    if let Some(first) = refusals.first() {
        if seated == 0 {
            bail!("no viewer got in: {first}");
        }
        eprintln!("{} viewers did not get in: {first}", refusals.len());
    }

    let mut report = measure(&crowd, seated).await?;
    report["refused"] = refusals.len().into();
    if crowd.args.storm {
        while arrivals.try_recv().is_ok() {}
        let began = Instant::now();
        crowd.storm.send_replace(());
        let mut back = 0;
        while back < seated
            && matches!(tokio::time::timeout_at(began + STORM_LIMIT, arrivals.recv()).await, Ok(Some(Ok(()))))
        {
            back += 1;
        }
        report["storm"] = json!({ "back": back, "seconds": (began.elapsed().as_secs_f64() * 100.0).round() / 100.0 });
    }
    Ok(writeln!(std::io::stdout(), "{}", if crowd.args.json { report.to_string() } else { in_words(&report) })?)
}

async fn measure(crowd: &Crowd, seated: usize) -> Result<Value> {
    let mut probe = crowd.room.stream_with(View { controls_only: true, ..View::default() }).await.map_err(explained)?;
    probe.frame().await?;
    let (tally, first_tick, began) = (&crowd.tally, crowd.room.summary().await?.tick, Instant::now());
    tally.counting.store(true, Relaxed);
    while began.elapsed().as_secs() < crowd.args.seconds.into() {
        // A real change that changes nothing. Where there is no food, or someone holds it, letting go always works.
        let food = probe.world().food.last().copied();
        let nudge = food.map(|it| Command::MoveFood { id: it.id, x: it.x.into(), y: it.y.into() });
        for command in nudge.into_iter().chain([Command::ReleaseFood { id: 0 }]) {
            let sent = Instant::now();
            if let Ok(applied) = probe.command(command).await {
                tally.answered.add(sent.elapsed());
                tally.add_probe(sent, applied.tick);
                break;
            }
        }
        let mut pause = std::pin::pin!(sleep(PROBE));
        while tokio::select! { event = probe.next() => event.map(|_| true)?, () = &mut pause => false } {}
    }
    tally.counting.store(false, Relaxed);
    let (seconds, last_tick) = (began.elapsed().as_secs_f64(), crowd.room.summary().await?.tick);
    let rounded = |value: f64| (value * 10.0).round() / 10.0;
    Ok(json!({
        "viewers": seated,
        "seconds": rounded(seconds),
        "ticks_per_second": rounded(last_tick.saturating_sub(first_tick) as f64 / seconds),
        "frames": tally.frames.load(Relaxed),
        "frames_per_second": rounded(tally.frames.load(Relaxed) as f64 / seconds / seated as f64),
        "bytes": tally.bytes.load(Relaxed),
        "megabits_per_second": rounded(tally.bytes.load(Relaxed) as f64 * 8e-6 / seconds),
        "frame_age_ms": tally.age.summary(),
        "slow_frame_age_ms": tally.slow_age.summary(),
        "command_answered_ms": tally.answered.summary(),
        "command_visible_ms": tally.visible.summary(),
        "actions": tally.actions.load(Relaxed),
        "actions_refused": tally.refused.load(Relaxed),
        "drops": tally.drops.load(Relaxed),
    }))
}

fn in_words(report: &Value) -> String {
    let spread = |label: &str, key: &str| {
        let it = &report[key];
        it.is_object().then(|| format!("{label:<18}p50 {} ms, p99 {} ms, worst {} ms", it["p50"], it["p99"], it["max"]))
    };
    let row = |label: &str, text: String| Some(format!("{label:<18}{text}"));
    let rows = [
        row(
            "viewers",
            format!(
                "{} for {} s, {} refused, {} dropped",
                report["viewers"], report["seconds"], report["refused"], report["drops"]
            ),
        ),
        row(
            "rates",
            format!("{} ticks and {} frames a second", report["ticks_per_second"], report["frames_per_second"]),
        ),
        row("traffic", format!("{} Mbit/s in all", report["megabits_per_second"])),
        spread("frame age", "frame_age_ms"),
        spread("  slow readers", "slow_frame_age_ms"),
        spread("command answered", "command_answered_ms"),
        spread("command visible", "command_visible_ms"),
        row("actions", format!("{}, of which {} were refused", report["actions"], report["actions_refused"])),
        report
            .get("storm")
            .and_then(|it| row("all at once", format!("{} were back in {} s", it["back"], it["seconds"]))),
    ];
    rows.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
