//! Many games, stepped together across threads.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use flockd_lab::tournament::read_entrants;
use flockd_protocol::Command;
use flockd_scenario::{Entry, input, limits};
use flockd_sim::recording::Origin;
use flockd_sim::{CancelToken, SMALL, mix};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray3};
use pyo3::prelude::*;
use rayon::prelude::*;
use serde_json::Value;

use crate::error::{parsed, refusal};
use crate::game::{Game, Report, Setup};
use crate::run::Run;
use crate::scenario::Scenario;
use crate::senses::Senses;
use crate::threads::{Threads, interruptible};
use crate::world::World;

/// The length of an episode in a scenario with no `play.round`: a minute.
const TICKS: u64 = 3_600;
/// How many agents a player whose boids breed has room for, for each boid that they begin with.
const GROWTH: usize = 4;
/// The most boids in all worlds together, which take about 2 GB. A world's other parts count as boids too.
const BOIDS: u64 = 20_000_000;
/// The most numbers in the observations of one step, which take 1 GB.
const NUMBERS: usize = 1 << 28;
/// A step that takes no longer is over before Ctrl-C would be noticed.
const BRIEF: Duration = Duration::from_millis(250);
const NO_EPISODE: &str = "No episode is under way. Call reset() first.";

/// The length of an episode, the ticks of a step, and the most agents of a player.
#[derive(FromPyObject)]
struct Lengths(Option<u64>, u64, Option<usize>);

/// What a step gives, world by world. [`Report`] has the parts.
struct Reports {
    observations: Vec<f32>,
    rewards: Vec<f64>,
    alive: Vec<bool>,
    died: Vec<bool>,
    scores: Vec<f64>,
    over: Vec<bool>,
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Arrays<'py> =
    (Array<'py, f32>, Array<'py, f64>, Array<'py, bool>, Array<'py, bool>, Array<'py, f64>, Array<'py, bool>);

impl Reports {
    fn each(&mut self) -> Vec<Report<'_>> {
        let worlds = self.over.len();
        let Self { observations, rewards, alive, died, scores, over } = self;
        let (numbers, slots, players) = (observations.len() / worlds, alive.len() / worlds, scores.len() / worlds);
        let of_slots = rewards.chunks_mut(slots).zip(alive.chunks_mut(slots)).zip(died.chunks_mut(slots));
        let parts = observations.chunks_mut(numbers).zip(of_slots).zip(scores.chunks_mut(players)).zip(over);
        let report = |(((observations, ((rewards, alive), died)), scores), over)| Report {
            observations,
            rewards,
            alive,
            died,
            scores,
            over,
        };
        parts.map(report).collect()
    }

    fn into_arrays(self, py: Python) -> Arrays {
        (
            self.observations.into_pyarray(py),
            self.rewards.into_pyarray(py),
            self.alive.into_pyarray(py),
            self.died.into_pyarray(py),
            self.scores.into_pyarray(py),
            self.over.into_pyarray(py),
        )
    }
}

#[pyclass(frozen, module = "flockd._engine")]
pub struct Arena {
    setup: Setup,
    origin: Origin,
    features: Vec<String>,
    /// Whether those are the scenario's own, and so have no common scale.
    #[pyo3(get)]
    has_own_features: bool,
    worlds: usize,
    /// The most boids that one of them can come to.
    most_boids: u64,
    /// How long a step of all worlds can come to take on one thread.
    longest_step: Duration,
    threads: Threads,
    /// Empty until the first reset, and after an interrupt.
    games: Mutex<Vec<Game>>,
    /// By world, the next episodes that have values of their own.
    upcoming: Mutex<BTreeMap<usize, Game>>,
}

impl Arena {
    fn games(&self) -> MutexGuard<'_, Vec<Game>> {
        self.games.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The next episode of one world.
    fn game(&self, nth: usize, seed: u64) -> Game {
        let prepared = self.upcoming.lock().unwrap_or_else(PoisonError::into_inner).remove(&nth);
        prepared.filter(|game| game.world.seed() == seed).unwrap_or_else(|| {
            Game::new(&self.setup, self.setup.scenario.clone(), seed)
                .expect("these players have entered a world before")
        })
    }

    /// An episode with some values changed. `changes` is a table from paths to values.
    fn varied(&self, seed: u64, changes: &str) -> PyResult<Game> {
        let changes = parsed(changes)?;
        let changes = changes.as_object().into_iter().flatten().map(|(path, value)| (path.as_str(), value.clone()));
        let scenario = self.setup.scenario.set_all(changes).map_err(|faults| refusal(format!("vary: {faults}")))?;
        if scenario.most_boids_within(self.setup.ticks) > self.most_boids.max(BOIDS / self.worlds as u64) {
            return Err(refusal("vary: so many boids in each world would take too much memory. Give fewer."));
        }
        let game = Game::new(&self.setup, scenario.into(), seed).map_err(|why| refusal(format!("vary: {why}")))?;
        match self.setup.senses.features(&game.world) == self.features {
            true => Ok(game),
            false => {
                Err(refusal("vary: that changes the features of an observation. Vary values, and leave the names."))
            }
        }
    }

    /// Runs `work` on the games, where Ctrl-C can end it if it may take long.
    fn work<'py>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&mut Vec<Game>, Vec<Report>, &CancelToken) -> PyResult<()> + Send,
    ) -> PyResult<Arrays<'py>> {
        let with = |cancel: &CancelToken| {
            let slots = self.worlds * self.slots();
            let mut reports = Reports {
                observations: vec![0.0; slots * self.features.len()],
                rewards: vec![0.0; slots],
                alive: vec![false; slots],
                died: vec![false; slots],
                scores: vec![0.0; self.worlds * self.setup.players.len()],
                over: vec![false; self.worlds],
            };
            let games = &mut *self.games();
            let each = reports.each();
            match self.worlds == 1 && self.most_boids <= SMALL as u64 {
                true => work(games, each, cancel)?,
                false => self.threads.run(|| work(games, each, cancel))??,
            }
            Ok(reports)
        };
        if self.longest_step < BRIEF {
            return Ok(py.detach(|| with(&CancelToken::NEVER))?.into_arrays(py));
        }
        // Some worlds may have been left in the middle of their step.
        let interrupted = |_: &PyErr| py.detach(|| self.games().clear());
        Ok(interruptible(py, with).inspect_err(interrupted)?.into_arrays(py))
    }
}

fn next_seed(game: &Game) -> u64 {
    mix(!game.world.seed()) % (limits::WHOLE + 1)
}

/// The entries in a list of entries and paths.
fn opponents_in(list: &Value, origin: &Origin) -> PyResult<Vec<Entry>> {
    let mut entries = Vec::new();
    for given in list.as_array().into_iter().flatten() {
        let Value::String(path) = given else {
            entries.push(input::conform(given.clone()).map_err(|faults| refusal(format!("opponents: {faults}")))?);
            continue;
        };
        let bytes = flockd_lab::files::read(path, limits::DOCUMENT_BYTES).map_err(refusal)?;
        let world = flockd_sim::World::new(origin.scenario.clone(), 1);
        entries.extend(read_entrants(path, path, &bytes, &world).map_err(refusal)?.0.into_iter().map(|it| it.entry));
    }
    Ok(entries)
}

/// Runs `work` on each game. A lone one stays on the calling thread.
fn each_of(games: &mut [Game], mut reports: Vec<Report>, work: impl Fn(usize, &mut Game, Report) + Sync) {
    match games {
        [game] => work(0, game, reports.remove(0)),
        _ => games.par_iter_mut().zip(reports).enumerate().for_each(|(nth, (game, report))| work(nth, game, report)),
    }
}

#[pymethods]
impl Arena {
    /// `players` has a list of `play` commands for the agents, and for their opponents one of entries and of the paths of files with entries.
    #[new]
    fn new(
        scenario: &Scenario,
        worlds: usize,
        players: (String, String),
        lengths: Lengths,
        senses: Senses,
        threads: Threads,
    ) -> PyResult<Self> {
        let origin = scenario.0.clone();
        let Some(play) = &origin.scenario.play else {
            return Err(refusal(format!(
                "{} has no `play` table. Add one, or take a game such as `hawks`.",
                origin.name
            )));
        };
        let entry = |command: &Value| match input::conform(command.clone()).map_err(refusal)? {
            Command::Play { species, traits, .. } => Ok((species, traits)),
            _ => Err(refusal("players: give each one's `species` and `traits`, and nothing else.")),
        };
        let opponents = opponents_in(&parsed(&players.1)?, &origin)?;
        let players = parsed(&players.0)?.as_array().into_iter().flatten().map(entry).collect::<PyResult<_>>()?;
        let Lengths(ticks, every, slots_each) = lengths;
        let breeds = play.species.iter().any(|name| origin.scenario.species[name].breeding.is_some());
        let setup = Setup {
            scenario: origin.scenario.clone(),
            players,
            opponents,
            slots_each: slots_each.unwrap_or(play.boids as usize * if breeds { GROWTH } else { 1 }),
            ticks: ticks.or(play.round.map(u64::from)).unwrap_or(TICKS),
            every,
            senses,
        };
        let trial = Game::new(&setup, setup.scenario.clone(), 1).map_err(refusal)?.world;
        let most_boids = trial.most_boids_within(setup.ticks) as u64;
        let longest_step = trial.peak_price(setup.ticks).time().mul_f64(worlds as f64 * every as f64);
        let weight = most_boids + trial.save().len() as u64 / 16;
        let (features, has_own_features) = (senses.features(&trial), !trial.observed().is_empty());
        let numbers = setup.players.len() * setup.slots_each * features.len();
        let most = (BOIDS / weight).max(1).min((NUMBERS / numbers) as u64);
        if worlds as u64 > most {
            return Err(refusal(format!(
                "worlds: {worlds} would take too much memory. Give {most} at most, or fewer players or neighbors."
            )));
        }
        let (games, upcoming) = Default::default();
        Ok(Self {
            setup,
            origin,
            features,
            has_own_features,
            worlds,
            most_boids,
            longest_step,
            threads,
            games,
            upcoming,
        })
    }

    /// The most agents in one world.
    #[getter]
    fn slots(&self) -> usize {
        self.setup.players.len() * self.setup.slots_each
    }

    #[getter]
    fn ticks(&self) -> u64 {
        self.setup.ticks
    }

    #[getter]
    fn features(&self) -> Vec<String> {
        self.features.clone()
    }

    /// The seed of each world's episode.
    fn seeds(&self, py: Python) -> Vec<u64> {
        py.detach(|| self.games().iter().map(|game| game.world.seed()).collect())
    }

    /// The seed of each world's next episode, unless a reset comes first.
    fn next_seeds(&self, py: Python) -> Vec<u64> {
        py.detach(|| self.games().iter().map(next_seed).collect())
    }

    /// The ticks that each world's episode has run.
    fn ticks_run(&self, py: Python) -> Vec<u64> {
        py.detach(|| self.games().iter().map(|game| game.world.tick()).collect())
    }

    /// Gives the next episodes of some worlds values of their own. Each has its world, its seed and its changes.
    fn prepare(&self, py: Python, episodes: Vec<(usize, u64, String)>) -> PyResult<()> {
        let games = py.detach(|| {
            let game = |(nth, seed, changes): &(usize, u64, String)| Ok((*nth, self.varied(*seed, changes)?));
            self.threads.run(|| episodes.par_iter().map(game).collect::<PyResult<_>>())
        })??;
        *self.upcoming.lock().unwrap_or_else(PoisonError::into_inner) = games;
        Ok(())
    }

    /// Starts every world afresh, each with its seed.
    fn reset<'py>(&self, py: Python<'py>, seeds: Vec<u64>) -> PyResult<Arrays<'py>> {
        self.work(py, |games, reports, _| {
            games.clear();
            games.extend(seeds.iter().enumerate().map(|(nth, &seed)| self.game(nth, seed)));
            each_of(games, reports, |_, game, report| game.report(&self.setup, report));
            Ok(())
        })
    }

    /// Takes a direction for each slot of each world. A world whose episode is over starts its next one instead.
    fn step<'py>(&self, py: Python<'py>, directions: PyReadonlyArray3<f32>) -> PyResult<Arrays<'py>> {
        let directions = directions.as_slice()?.as_chunks::<2>().0.to_vec();
        self.work(py, |games, reports, cancel| {
            if games.is_empty() {
                return Err(refusal(NO_EPISODE));
            }
            each_of(games, reports, |nth, game, report| {
                if game.is_over {
                    *game = self.game(nth, next_seed(game));
                } else {
                    game.act(&self.setup, &directions[nth * self.slots()..], cancel);
                }
                game.report(&self.setup, report);
            });
            Ok(())
        })
    }

    /// A copy of one world.
    fn world(&self, py: Python, nth: usize) -> PyResult<World> {
        py.detach(|| {
            let world = self.games().get(nth).map(|game| game.world.clone());
            let world = world.ok_or_else(|| refusal(NO_EPISODE))?;
            Ok(World::of(Run::new(world, self.origin.clone()), self.threads))
        })
    }
}
