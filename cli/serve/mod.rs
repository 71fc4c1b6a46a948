//! `flockd serve`: runs the server.

mod awake;
mod banner;
mod cluster;
mod desktop;
mod folder;
mod signals;
mod watcher;

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use flockd_protocol::Problem;
use flockd_server::{Config, DataFolder, Key, Opened, Opening, Server, StoreError, WebAddress, listen};
use tokio::net::TcpListener;
use tokio::sync::watch;

pub use self::awake::keep_awake;
use self::banner::Banner;
use self::desktop::Claim;
pub use self::desktop::hold_window;
use self::folder::Saving;
use self::watcher::Watched;
use crate::failure::{bad_input, tell};
use crate::host::{LinkFiles, default_folder};
use crate::source::{self, Changes};

/// The ports tried in turn when none is given.
const USUAL_PORTS: std::ops::Range<u16> = 8080..8180;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in name, a .toml or .json file, or a recording [default: the saved world, or meadow]
    scenario: Option<String>,
    /// The port; 0 for any [default: 8080 or the next free]
    #[arg(long)]
    port: Option<u16>,
    /// Listen on the network, so that phones can join
    #[arg(long)]
    share: bool,
    /// Open the host's page in a browser, as a double click does. If flockd is running already, open that one's page
    #[arg(long)]
    open: bool,
    /// The address under which a proxy or another name reaches this server
    #[arg(long, value_name = "URL")]
    public_url: Option<WebAddress>,
    /// Let pages of another origin call the API and frame guests' views, or * for any. May be repeated
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    allow_origin: Vec<String>,
    /// The host's key [default: a random one, kept in the data folder]
    #[arg(long, env = "FLOCKD_KEY", hide_env_values = true)]
    key: Option<String>,
    /// Random seed [default: random]
    #[arg(long, value_parser = source::seed)]
    seed: Option<u64>,
    #[command(flatten)]
    changes: Changes,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Keep rooms in this folder [default: flockd in your data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Keep nothing
    #[arg(long, conflicts_with = "data")]
    no_save: bool,
    /// Start a new run even if the saved one could go on
    #[arg(long)]
    fresh: bool,
    /// Refuse viewers beyond this many [default: 10000]
    #[arg(long, value_name = "N", help_heading = "Operating")]
    max_viewers: Option<u32>,
    /// Refuse rooms beyond this many [default: 100]
    #[arg(long, value_name = "N", help_heading = "Operating")]
    max_rooms: Option<u16>,
    /// Refuse boids beyond this many, in all rooms together [default: 4000000]
    #[arg(long, value_name = "N", help_heading = "Operating")]
    max_boids: Option<u32>,
    /// How much to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", env = "FLOCKD_LOG", default_value = "warn", help_heading = "Operating")]
    log: tracing::Level,
    #[command(flatten)]
    cluster: cluster::Args,
}

fn origin(text: &str) -> Result<String, String> {
    if text == "*" { Ok(text.into()) } else { text.parse::<WebAddress>().map(|_| text.into()) }
}

pub async fn run(mut args: Args) -> Result<()> {
    args.changes.is_kept = true;
    // The logger would report a line that it cannot write on standard error too, and panic at that.
    let logger = tracing_subscriber::fmt().log_internal_errors(false);
    logger.with_max_level(args.log).with_target(false).with_writer(std::io::stderr).init();
    let stop = signals::stop()?;
    let file = args.scenario.as_deref().filter(|it| source::is_file(it) && !source::is_recording(it));
    let watched = file.map(Watched::new);
    let opening = args.opening()?;
    let given_key = args.key.as_deref().map(Key::new).transpose().map_err(|why| bad_input(format!("--key: {why}.")))?;
    let opens_page = args.open || desktop::is_double_click();
    let is_bare = args.scenario.is_none() && args.seed.is_none() && args.changes.is_empty() && !args.fresh;
    let claimed = match args.folder().filter(|_| opens_page && is_bare) {
        Some(path) => match desktop::claim_or_open(&path)? {
            Claim::Opened => return Ok(()),
            Claim::Folder(folder) => Some(*folder),
        },
        None => None,
    };
    let listener = args.bind()?;
    let saving = args.open_folder(claimed)?;
    let is_spare = saving.as_ref().is_some_and(|it| it.is_spare);
    let (saved_in, data) = saving.map(|it| (it.path, it.folder)).unzip();
    let in_folder = |error| folder::unusable(saved_in.as_deref().unwrap_or(Path::new("")), error);
    let key = match (given_key, &data) {
        (Some(key), _) => key,
        (None, Some(data)) => data.key().map_err(in_folder)?,
        (None, None) => Key::random(),
    };
    let server = Server::new(args.config(key.clone(), data), listener).await;
    let in_cluster = args.cluster.settings().is_some();
    let server = server
        .map_err(|error| if in_cluster { anyhow!("cannot join the cluster: {error}.") } else { in_folder(error) })?;

    let main = server.main_room();
    let refused = |problem: Problem| if problem.code == "not_saved" { problem.into() } else { bad_input(problem) };
    let (opened, room) = match if is_bare { main.resume(args.paused).await? } else { None } {
        Some(room) => (Opened::Resumed, room),
        None => main.open(opening, args.paused, args.fresh).await.map_err(refused)?,
    };

    let local = format!("http://127.0.0.1:{}/", server.port());
    let fragment = format!("#key={}", crate::host::escaped(key.reveal()));
    let host_link = format!("{local}{fragment}");
    let first_page = format!("{local}{}{fragment}", if is_bare && opened == Opened::Created { "?welcome" } else { "" });
    let files = LinkFiles::write(&host_link, server.port(), saved_in.as_deref());
    // A shared server's terminal may be on the projector, and output that is no terminal may be a log.
    // The window of a double click stays open all through a lesson.
    let is_private = !opens_page && std::io::stdout().is_terminal() && !args.share && args.public_url.is_none();
    let host = match (is_private, &files) {
        (true, _) => host_link,
        (false, Ok(_)) if opens_page => "in your browser. To open that page again, start flockd again".into(),
        (false, Ok(_)) => "run `flockd host` to open your controls".into(),
        (false, Err(error)) => {
            format!("the host's link could not be kept ({error}); start with --key to choose the key")
        }
    };
    let addresses = server.addresses();
    let spares =
        saved_in.as_deref().filter(|_| args.data.is_none() && !is_spare).map(folder::used_spares).unwrap_or_default();
    let share = args.share;
    Banner { local, host, opened, room, addresses, share, opens_page, in_cluster, saved_in, is_spare, spares }.print();

    if opens_page && let Err(error) = crate::host::open_page(&first_page) {
        tell(format!("warning: {error}."));
    }

    // Behind a proxy, phones may join at any time.
    let (_always, always) = watch::channel(true);
    tokio::spawn(keep_awake(if args.public_url.is_some() { always } else { server.sharing() }));
    if let Some(file) = watched {
        tokio::spawn(file.follow(args.changes, args.seed, main));
    }
    server.run(stop).await;
    Ok(())
}

/// Listens on the first of the usual ports that it can, or else on any. Windows answers a reserved port with
/// "permission denied", so any error is a reason to try the next.
fn first_free<T>(mut listen_on: impl FnMut(u16) -> io::Result<T>) -> io::Result<T> {
    USUAL_PORTS.into_iter().find_map(|port| listen_on(port).ok()).map_or_else(|| listen_on(0), Ok)
}

impl Args {
    fn opening(&self) -> Result<Opening> {
        let source = self.scenario.as_deref().unwrap_or("meadow");
        if !source::is_recording(source) {
            return Ok(Opening::Scenario(source::scenario(source, &self.changes)?, self.seed));
        }
        if self.seed.is_some() || !self.changes.is_empty() {
            return Err(bad_input("a recording has its own seed and scenario. Leave out --seed, --set and --start."));
        }
        Ok(Opening::Recording(source::recording(source)?))
    }

    fn bind(&self) -> Result<TcpListener> {
        let at = |port| {
            listen(SocketAddr::from((if self.share { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST }, port)))
        };
        match self.port {
            Some(port) => {
                at(port).with_context(|| format!("cannot listen on port {port} (leave out --port to take a free one)"))
            }
            None => first_free(at).context("cannot listen"),
        }
    }

    fn saves(&self) -> bool {
        !self.no_save && self.cluster.settings().is_none()
    }

    /// Where rooms are to be kept.
    fn folder(&self) -> Option<PathBuf> {
        self.data.clone().or_else(default_folder).filter(|_| self.saves())
    }

    /// The data folder, unless nothing is to be saved in one.
    fn open_folder(&self, claimed: Option<Result<DataFolder, StoreError>>) -> Result<Option<Saving>> {
        let Some(path) = self.folder() else {
            let why = "this account has no folder for data. Name one with --data, or add --no-save.";
            return if self.saves() { Err(bad_input(why)) } else { Ok(None) };
        };
        let opened = claimed.unwrap_or_else(|| DataFolder::open(&path));
        folder::take(path, opened, self.data.is_none()).map(Some)
    }

    fn config(&self, key: Key, data: Option<DataFolder>) -> Config {
        let defaults = Config::new(key);
        Config {
            data,
            nats: self.cluster.settings(),
            share: self.share,
            public_url: self.public_url.clone(),
            allow_origins: self.allow_origin.clone(),
            max_viewers: self.max_viewers.map_or(defaults.max_viewers, |most| most as usize),
            max_rooms: self.max_rooms.map_or(defaults.max_rooms, usize::from),
            max_boids: self.max_boids.map_or(defaults.max_boids, |most| most as usize),
            ..defaults
        }
    }
}

#[test]
fn a_reserved_port_is_passed_over_like_a_busy_one() {
    let listen_on = |port| match port {
        8080 => Err(io::ErrorKind::AddrInUse.into()),
        8081..8090 => Err(io::ErrorKind::PermissionDenied.into()),
        _ => Ok(port),
    };
    assert_eq!(first_free(listen_on).unwrap(), 8090);
    assert_eq!(
        first_free(|port| if port == 0 { Ok(0) } else { Err(io::ErrorKind::PermissionDenied.into()) }).unwrap(),
        0
    );
}
