//! `flockd render`: draws a scenario or a recording to a file.

mod destination;
mod interruption;
mod recipe;
mod shoot;
mod size;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ValueEnum, value_parser};
use flockd_protocol::limits;
use flockd_render::{Gif, Picture, Timing};
use flockd_sim::World;

use crate::failure::bad_input;
use crate::output;
use crate::source::Changes;
use destination::{Draft, Format, Numbering, Video, refuse_to_replace};
use recipe::{Recipe, Shot, StyleFlags};
use shoot::Shoot;

/// The most pieces of trail to keep in memory, at up to 44 bytes each.
const PIECES: f64 = 20e6;
/// The most frames in an animation: over four hours of video.
const FRAMES: u64 = 1_000_000;
/// Browsers slow down a GIF that is any faster.
const GIF_FRAMES_PER_SECOND: u8 = 50;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, a scenario file, a .flock recording, or a .png or .svg to make again
    source: String,
    /// A .png, .svg, .gif or .mp4, or numbered frames such as frames/%04d.png
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The format, where the name does not tell it [default: png for standard output]
    #[arg(long)]
    format: Option<Format>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    changes: Changes,
    /// Ticks from one frame to the next [default: 1, but 3 for a GIF]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=limits::WHOLE))]
    every: Option<u64>,
    /// Frames a second [default: 60, but 20 for a GIF]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=240))]
    fps: Option<u8>,
    #[command(flatten)]
    shot: Shot,
    #[command(flatten)]
    style: StyleFlags,
}

/// A picture that has passed every check.
struct Job {
    shoot: Shoot,
    picture: Picture,
    size: [u32; 2],
}

pub fn run(args: Args) -> Result<()> {
    let (format, numbering) = (format(&args)?, Numbering::of(&args.out));
    let animated = numbering.is_some() || matches!(format, Format::Gif | Format::Mp4);
    if numbering.is_some() && format != Format::Png {
        return Err(bad_input(format!("--out {}: numbered frames are .png files.", args.out.display())));
    } else if !animated && (args.every.is_some() || args.fps.is_some()) {
        return Err(bad_input("--every and --fps are for a .gif, an .mp4 or numbered frames. Leave them out."));
    }
    let usual_look = if format == Format::Svg { "exposure" } else { "live" };
    let recipe = Recipe::new(&args.source, &args.changes, &args.shot, &args.style, usual_look)?;
    let mut job = Job::new(&args.source, &recipe, format, animated)?;
    let outcome = match numbering {
        Some(numbering) => numbered_frames(&args, &mut job, &numbering),
        None => one_file(&args, &mut job, &recipe, format),
    };
    interruption::give_way()?;
    outcome.map(|()| job.shoot.finish())
}

fn format(args: &Args) -> Result<Format> {
    let named = Format::from_str(&output::extension(&args.out), true).ok();
    let format = args.format.or(named).or(output::is_standard(&args.out).then_some(Format::Png));
    format.ok_or_else(|| bad_input(format!("--out {}: end the name in .png, .svg, .gif or .mp4.", args.out.display())))
}

fn one_file(args: &Args, job: &mut Job, recipe: &Recipe, format: Format) -> Result<()> {
    // With --force, a picture may be remade in its own place.
    output::check(if args.force { "" } else { &args.source }, [("--out", &Some(args.out.clone()))])?;
    if !args.force {
        refuse_to_replace(&args.out)?;
    }
    let ((draft, mut file), ground) = (Draft::new(&args.out)?, recipe.style.background());
    match format {
        Format::Png => {
            job.expose()?;
            let progress = output::progress("Writing", job.size[1].into());
            let painted = |rows: u32| progress.inc(rows.into());
            job.picture.write_png(&mut file, &job.shoot.worlds(), Some(&recipe.text()), painted)?;
        }
        Format::Svg => {
            job.expose()?;
            job.picture.write_svg(&mut file, &job.shoot.worlds(), Some(&recipe.text()))?;
        }
        Format::Gif => {
            let (frames, fps) = (job.frames(args.every.unwrap_or(3))?, args.fps.unwrap_or(20));
            if fps > GIF_FRAMES_PER_SECOND {
                return Err(bad_input(format!("--fps {fps}: a GIF shows {GIF_FRAMES_PER_SECOND} at most. Lower it.")));
            }
            let mut gif = Gif::new(&mut file, job.size, ground, fps.into())?;
            job.film(&frames, |picture, worlds| Ok(gif.add(picture.pixels(worlds))?))?;
            gif.finish()?;
        }
        Format::Mp4 => {
            let frames = job.frames(args.every.unwrap_or(1))?;
            let ground =
                ground.ok_or_else(|| bad_input("--background: an MP4 cannot be transparent. Give a color."))?;
            let mut video = Video::start(&draft, job.size, args.fps.unwrap_or(60).into(), ground)?;
            job.film(&frames, |picture, worlds| video.add(&picture.pixels(worlds)))?;
            video.finish()?;
        }
    }
    draft.keep(file)
}

fn numbered_frames(args: &Args, job: &mut Job, numbering: &Numbering) -> Result<()> {
    let frames = job.frames(args.every.unwrap_or(1))?;
    if !args.force {
        (1..=frames.len() as u64).try_for_each(|frame| refuse_to_replace(&numbering.path(frame)))?;
    }
    let folder = args.out.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).map_err(|error| output::unwritable(folder, error))?;
    let mut frame = 0;
    job.film(&frames, |picture, worlds| {
        frame += 1;
        let (draft, mut file) = Draft::new(&numbering.path(frame))?;
        picture.write_png(&mut file, worlds, None, |_| {})?;
        draft.keep(file)
    })
}

impl Job {
    fn new(source: &str, recipe: &Recipe, format: Format, animated: bool) -> Result<Self> {
        let shoot = Shoot::new(source, recipe)?;
        let worlds = shoot.worlds();
        let (scenario, [columns, rows]) = (worlds[0].scenario(), Picture::grid(worlds.len()));
        let shape = [scenario.world.width * columns as f64, scenario.world.height * rows as f64];
        let usual = if format == Format::Gif { 960 } else { 1920 };
        let size = size::resolve(recipe.shot.size.as_deref(), shape, usual, animated)?;
        let timing = match format {
            Format::Svg => Timing::plotted(shoot.ticks.clone()),
            _ if animated => Timing::animated(shoot.ticks.clone()),
            _ => Timing::still(shoot.ticks.clone()),
        };
        let pieces = timing.pieces_kept(&recipe.style, scenario) * worlds.len() as f64;
        if pieces > PIECES {
            return Err(bad_input(format!(
                "the trails would have {pieces} pieces, one for a boid and tick, and an SVG or an animation holds \
                 {PIECES}. Give fewer --ticks or a shorter --fade, or write a .png."
            )));
        }
        let captions: Vec<_> = worlds.iter().map(|world| format!("seed {}", world.seed())).collect();
        Ok(Self { picture: Picture::new(recipe.style.clone(), size, timing, &captions), size, shoot })
    }

    /// The tick of each frame.
    fn frames(&self, every: u64) -> Result<Vec<u64>> {
        let (from, to) = self.shoot.ticks.clone().into_inner();
        match (to - from) / every {
            count @ 1..=FRAMES => Ok((1..=count).map(|nth| from + nth * every).collect()),
            count => Err(bad_input(format!(
                "ticks {from} to {to} make {count} frames, one every {every}. Choose --ticks for 1 to {FRAMES}."
            ))),
        }
    }

    fn expose(&mut self) -> Result<()> {
        self.film(&[*self.shoot.ticks.end()], |_, _| Ok(()))
    }

    /// Runs the worlds to each of these ticks, and calls `shoot` there.
    fn film(&mut self, ticks: &[u64], mut shoot: impl FnMut(&mut Picture, &[&World]) -> Result<()>) -> Result<()> {
        let progress = output::progress("Drawing", self.shoot.work());
        ticks.iter().try_for_each(|&tick| {
            self.shoot.run_to(tick, &mut self.picture, &progress)?;
            shoot(&mut self.picture, &self.shoot.worlds())
        })
    }
}
