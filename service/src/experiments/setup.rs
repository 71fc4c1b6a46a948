//! What follows from an experiment's design, and never changes.

use flockd_lab::experiment::{Row, Source, Start};
use flockd_lab::tournament::Tournament;
use flockd_protocol::Problem;
use flockd_protocol::api::{Experiment, ExperimentDesign, ExperimentSummary};
use flockd_scenario::message::Message;
use flockd_sim::{CancelToken, World};

use super::design::{Design, ENTRIES};
use super::limits::Limits;
use super::sweep::{self, Sweep};

pub struct Setup {
    pub design: Design,
    pub work: Work,
    /// The experiment as it looks before any run or vote.
    pub(super) blank: Experiment,
}

/// What its runs are.
pub enum Work {
    Sweep(Sweep),
    /// With what its rounds begin from. A run is the round with the next seed, and its one row has each entry's score.
    Tournament(Tournament, Source),
}

impl Setup {
    /// Holds a new design to the limits, and to what its author may do.
    pub fn new(mut design: Design) -> Result<Self, Problem> {
        if design.entrants.is_none() {
            let sweep = Sweep::checked(&design)?;
            design.columns = Some(sweep.plan.column_names());
            return Ok(Self { blank: sweep::blank(&design, &sweep), work: Work::Sweep(sweep), design });
        }
        let size = Limits::of(&design);
        size.check_counts(&design, &[])?;
        let setup = Self::of(design).map_err(Problem::invalid)?;
        size.check_work(&setup.design, &[Start::World(setup.world(0).into())])?;
        Ok(setup)
    }

    /// Works out a design, whatever the limits are today.
    pub fn of(design: Design) -> Result<Self, Message> {
        let (Some(entrants), [file]) = (design.entrants(), &design.files[..]) else {
            let sweep = Sweep::within(&design, usize::MAX, |_| {})?;
            return Ok(Self { blank: sweep::blank(&design, &sweep), work: Work::Sweep(sweep), design });
        };
        let source = file.open(0)?;
        let scenario = source.start.scenario().clone();
        let tournament = Tournament::new(scenario, entrants, design.seeds, Some(design.ticks), design.engine)?;
        Ok(Self { blank: blank_tournament(&design, &tournament), work: Work::Tournament(tournament, source), design })
    }

    pub fn runs(&self) -> u32 {
        self.blank.summary.runs
    }

    /// What the runs begin from, in the order of the design's files.
    pub fn sources(&self) -> &[Source] {
        match &self.work {
            Work::Sweep(sweep) => &sweep.plan.sources,
            Work::Tournament(_, source) => std::slice::from_ref(source),
        }
    }

    pub fn source_of(&self, run: u32) -> &Source {
        match &self.work {
            Work::Sweep(Sweep { plan, .. }) => plan.source(plan.combination_of(run.into())),
            Work::Tournament(_, source) => source,
        }
    }

    /// The world in which a run begins.
    pub fn world(&self, run: u32) -> World {
        match &self.work {
            Work::Sweep(sweep) => sweep.plan.world(run.into()),
            Work::Tournament(tournament, _) => tournament.world(run + 1),
        }
    }

    /// Does one run, unless it is canceled. Tells `ran` of each stretch of ticks.
    pub fn perform(&self, run: u32, cancel: &CancelToken, ran: impl FnMut(u64)) -> Option<Vec<Row>> {
        match &self.work {
            Work::Sweep(sweep) => sweep.plan.perform(run.into(), cancel, ran),
            Work::Tournament(tournament, _) => {
                Some(vec![tournament.play(run + 1, cancel, ran)?.iter().map(f64::to_string).collect()])
            }
        }
    }
}

fn blank_tournament(design: &Design, tournament: &Tournament) -> Experiment {
    let files = design.files.iter().filter(|file| !file.is_built_in()).map(|file| file.name.clone());
    Experiment {
        summary: ExperimentSummary {
            room: design.room.clone(),
            title: "Tournament".into(),
            runs: design.seeds,
            created: design.created,
            design: ExperimentDesign {
                metric: design.metric.clone(),
                seeds: design.seeds,
                ticks: design.ticks,
                entries: Some(tournament.entrants.len() as u32),
                ..ExperimentDesign::default()
            },
            ..ExperimentSummary::default()
        },
        changed: "Entry".into(),
        measured: "Score".into(),
        method: tournament.method(design.seeds as usize),
        notes: design.notes(),
        files: files.chain([ENTRIES.into()]).collect(),
        command: design.command_of_tournament(),
        ..Experiment::default()
    }
}
