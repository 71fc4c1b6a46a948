//! A world that any Python thread may step, change and read.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use flockd_protocol::{AnyCommand, Command};
use flockd_scenario::metrics::MetricColumns;
use flockd_scenario::{input, limits};
use flockd_sim::recording::Recording;
use flockd_sim::{CancelToken, Neighborhood, SMALL};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyBytes;
use serde_json::{Value, json};

use crate::arrays::Table;
use crate::error::{parsed, refusal};
use crate::run::Run;
use crate::scenario::Scenario;
use crate::senses::{Senses, goal_of};
use crate::threads::{MOMENT, Threads, interruptible};
use crate::{arrays, pictures, senses};

/// With no grass, no fields and no more boids than this, no tick is slow enough to be worth pricing.
const FEW: usize = 10_000;
/// A tick that may take longer runs on a copy, which Ctrl-C can drop.
const SLOW: Duration = Duration::from_millis(250);

#[pyclass(frozen, module = "flockd._engine")]
pub struct World {
    run: Mutex<Run>,
    threads: Threads,
}

impl World {
    pub fn of(run: Run, threads: Threads) -> Self {
        Self { run: run.into(), threads }
    }

    /// For a thread that does not hold the interpreter's lock.
    pub fn run(&self) -> MutexGuard<'_, Run> {
        self.run.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a brief use by a thread that holds it.
    fn lock_attached(&self, py: Python) -> MutexGuard<'_, Run> {
        self.run.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a reading that searches the world, and so may take long in a large one.
    fn search<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&flockd_sim::World, &CancelToken) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        if !self.lock_attached(py).world.is_large() {
            return py.detach(|| work(&self.run().world, &CancelToken::default()));
        }
        interruptible(py, |cancel| {
            let world = &self.run().world;
            self.threads.run(|| work(world, cancel))?
        })
    }

    /// Runs up to `most` ticks, for about a moment, and says how many. It runs none if the next is slow.
    fn step_briefly(&self, most: u64) -> PyResult<u64> {
        let world = &mut self.run().world;
        let most_boids = world.most_boids_within(most);
        let may_be_slow = most_boids > FEW || world.grass().is_some() || world.cells() > 0;
        let is_large = world.is_large();
        let began = Instant::now();
        let mut steps = || {
            let mut done = 0;
            while done < most && (done == 0 || began.elapsed() < MOMENT) {
                if may_be_slow && world.price().time() > SLOW {
                    break;
                }
                world.advance(1);
                done += 1;
            }
            done
        };
        if most_boids > SMALL || is_large { self.threads.run(steps) } else { Ok(steps()) }
    }

    fn step_on_a_copy(&self, cancel: &CancelToken) -> PyResult<u64> {
        let world = &mut self.run().world;
        if let Some(next) = self.threads.run(|| world.successor().try_advance(1, cancel))? {
            *world = next;
        }
        Ok(1)
    }
}

fn json_of(value: PyResult<serde_json::Result<String>>) -> PyResult<String> {
    value?.map_err(refusal)
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python, scenario: &Scenario, seed: u64, threads: Threads) -> Self {
        let origin = scenario.0.clone();
        py.detach(|| Self::of(Run::new(flockd_sim::World::new(origin.scenario.clone(), seed), origin), threads))
    }

    /// The end of the recording in a file.
    #[staticmethod]
    fn open(py: Python, path: &str, threads: Threads) -> PyResult<Self> {
        let run = py.detach(|| flockd_lab::files::recording(path).map(Run::after)).map_err(refusal)?;
        Ok(Self::of(run.map_err(|why| refusal(format!("cannot open the recording {path}: {why}.")))?, threads))
    }

    /// The end of the recording in these bytes.
    #[staticmethod]
    fn read(py: Python, recording: &[u8], threads: Threads) -> PyResult<Self> {
        let run = py.detach(|| Recording::read(recording).and_then(Run::after));
        Ok(Self::of(run.map_err(|why| refusal(format!("cannot read the world: {why}.")))?, threads))
    }

    /// Its recording, and whether that has lost its beginning.
    fn recording<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>, bool) {
        let (bytes, is_cut) = py.detach(|| {
            let run = self.run();
            (run.recording().write(), run.is_cut)
        });
        (PyBytes::new(py, &bytes), is_cut)
    }

    fn copy(&self, py: Python) -> Self {
        py.detach(|| Self::of(self.run().clone(), self.threads))
    }

    fn step(&self, py: Python, mut ticks: u64) -> PyResult<()> {
        while ticks > 0 {
            ticks -= match py.detach(|| self.step_briefly(ticks))? {
                0 => interruptible(py, |cancel| self.step_on_a_copy(cancel))?,
                done => done,
            };
            py.check_signals()?;
        }
        Ok(())
    }

    /// Applies a list of commands, whole or not at all. Returns the ids of what they added, and their notes.
    fn apply(&self, py: Python, commands: &str) -> PyResult<(Vec<u32>, Vec<String>)> {
        py.detach(|| {
            let Value::Array(commands) = parsed(commands)? else { return Err(refusal("commands: give a list.")) };
            let commands = commands.into_iter().map(world_command).collect::<PyResult<_>>()?;
            let outcomes = self.run().apply(commands).map_err(refusal)?;
            let ids = outcomes.iter().flat_map(|outcome| &outcome.ids).copied().collect();
            Ok((ids, outcomes.into_iter().flat_map(|outcome| outcome.notes).map(|note| note.to_string()).collect()))
        })
    }

    /// Gives `goals`, adds `forces` or does `clear` goals, from a row of id, x and y for each boid.
    fn guide(&self, py: Python, kind: &str, rows: PyReadonlyArray2<f64>) -> PyResult<()> {
        let rows = rows.as_slice()?.as_chunks().0.iter().map(|&[id, x, y]| (id as u32, x, y));
        let command = match kind {
            "goals" => Command::SteerMany { goals: rows.collect(), clear: Vec::new() },
            "clear" => Command::SteerMany { goals: Vec::new(), clear: rows.map(|(id, ..)| id).collect() },
            _ => Command::AddForces { forces: rows.collect() },
        };
        py.detach(|| self.run().apply(vec![command]).map(drop).map_err(refusal))
    }

    /// A field's values row by row, and its columns.
    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Bound<'py, PyArray1<f32>>, u32)> {
        let field = py.detach(|| {
            let world = &self.run().world;
            world.field_at(name).map(|at| world.field(at)).map_err(refusal)
        })?;
        Ok((PyArray1::from_slice(py, &field.values), field.columns))
    }

    /// Sets all of a field's values, in commands that each fit into a record.
    fn set_field(&self, py: Python, name: &str, values: PyReadonlyArray1<f32>) -> PyResult<()> {
        let parts = values.as_slice()?.chunks(limits::FIELD_VALUES).zip((0..).step_by(limits::FIELD_VALUES));
        let set = |(values, first): (&[f32], u32)| Command::SetField {
            field: name.into(),
            values: values.into(),
            first: Some(first),
        };
        let commands = parts.map(set).collect();
        py.detach(|| self.run().apply(commands).map(drop).map_err(refusal))
    }

    #[getter]
    fn tick(&self, py: Python) -> u64 {
        self.lock_attached(py).world.tick()
    }

    #[getter]
    fn seed(&self, py: Python) -> u64 {
        self.lock_attached(py).world.seed()
    }

    #[getter]
    fn name(&self, py: Python) -> String {
        self.lock_attached(py).origin.name.clone()
    }

    #[getter]
    fn threads(&self) -> usize {
        self.threads.0
    }

    fn hash(&self, py: Python) -> String {
        format!("{:016x}", py.detach(|| self.run().world.hash()))
    }

    /// Each species' name, and how many boids it has.
    fn populations(&self, py: Python) -> Vec<(String, usize)> {
        let world = &self.lock_attached(py).world;
        world.scenario().species.keys().enumerate().map(|(at, name)| (name.clone(), world.boids(at).len())).collect()
    }

    fn boids(&self, py: Python, species: &str) -> PyResult<(Table, Vec<String>)> {
        py.detach(|| {
            let world = &self.run().world;
            Ok(arrays::boids(world, world.species_at(species).map_err(refusal)?))
        })
    }

    fn neighbors(
        &self,
        py: Python,
        species: &str,
        among: &str,
        radius: Option<f32>,
        nearest: Option<usize>,
    ) -> PyResult<Table> {
        self.search(py, |world, cancel| {
            let own = world.species_at(species).map_err(refusal)?;
            let among = world.species_at(among).map_err(refusal)?;
            arrays::neighbors(world, own, Neighborhood { among, radius, nearest }, cancel)
        })
    }

    /// The names of a table's metrics, and each species with its values.
    #[expect(clippy::type_complexity, reason = "it is a tuple in Python")]
    fn measure(&self, py: Python) -> PyResult<(Vec<String>, Vec<(String, Vec<Option<f64>>)>)> {
        self.search(py, |world, cancel| {
            let columns = MetricColumns::of(world.scenario());
            let species = world.try_measure(cancel).unwrap_or_default().species;
            Ok((columns.names().to_vec(), species.into_iter().map(|(name, it)| (name, columns.values(&it))).collect()))
        })
    }

    fn metrics(&self, py: Python) -> PyResult<String> {
        json_of(
            self.search(py, |world, cancel| Ok(serde_json::to_string(&world.try_measure(cancel).map(|it| it.species)))),
        )
    }

    fn scores(&self, py: Python) -> PyResult<String> {
        json_of(self.search(py, |world, cancel| Ok(serde_json::to_string(&world.try_scores(cancel).scores))))
    }

    fn explain(&self, py: Python, id: u32) -> PyResult<String> {
        json_of(self.search(py, |world, _| Ok(serde_json::to_string(&world.explain(id).map_err(refusal)?))))
    }

    fn state(&self, py: Python) -> PyResult<String> {
        py.detach(|| serde_json::to_string(&self.run().world.state()).map_err(refusal))
    }

    fn wrap(&self, py: Python) -> Option<String> {
        self.lock_attached(py).world.scenario().world.wrap()
    }

    /// The value at a path of the scenario, or with none all of it.
    fn get(&self, py: Python, path: Option<&str>) -> PyResult<String> {
        let scenario = self.lock_attached(py).world.scenario().clone();
        let value = py.detach(|| path.map_or_else(|| Ok(scenario.to_value()), |path| scenario.get(path)));
        Ok(value.map_err(refusal)?.to_string())
    }

    fn picture<'py>(&self, py: Python<'py>, side: u32, style: &str) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.search(py, |world, _| pictures::still(world, side, style))?))
    }

    /// The rows of its picture, with red, green, blue and opacity for each pixel, and their width.
    fn pixels<'py>(&self, py: Python<'py>, side: u32) -> PyResult<(Bound<'py, PyArray1<u8>>, u32)> {
        let (pixels, width) = self.search(py, |world, _| pictures::pixels(world, side))?;
        Ok((pixels.into_pyarray(py), width))
    }

    fn animation<'py>(&self, py: Python<'py>, ticks: u64, side: u32, style: &str) -> PyResult<Bound<'py, PyBytes>> {
        let film = |cancel: &CancelToken| {
            let world = self.run().world.clone();
            self.threads.run(|| pictures::animation(world, ticks, side, style, cancel))?
        };
        Ok(PyBytes::new(py, &interruptible(py, film)?))
    }

    /// The ids of a player's boids, rising, and their observations one after another.
    fn observe<'py>(&self, py: Python<'py>, player: u32, senses: Senses) -> (Vec<u32>, Bound<'py, PyArray1<f32>>) {
        let (ids, observations) = py.detach(|| senses.of_player(&mut self.run().world, player));
        (ids, observations.into_pyarray(py))
    }

    /// The `steer` commands, as JSON, that send these boids in these directions until they next act.
    fn heading(&self, py: Python, ids: Vec<u32>, directions: PyReadonlyArray2<f32>, every: u64) -> PyResult<String> {
        let world = &self.lock_attached(py).world;
        let steers = ids.iter().zip(directions.as_slice()?.as_chunks().0).filter_map(|(&id, &direction)| {
            let [x, y] = goal_of(world, senses::find(world, id)?, direction, every).map(f64::from);
            Some(Command::steer(id, x, y))
        });
        Ok(json!(Vec::from_iter(steers)).to_string())
    }
}

fn world_command(json: Value) -> PyResult<Command> {
    match input::conform(json).map_err(refusal)? {
        AnyCommand::World(command) => Ok(command),
        other => Err(refusal(format!("`{}` acts on a room, not on its world.", other.kind()))),
    }
}
