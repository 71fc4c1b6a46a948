//! How large experiments may be, and how many. `docs/experiments.md` lists these for users.

use flockd_lab::experiment::{Start, Vary};
use flockd_protocol::Problem;
use flockd_room::people::host_only;
use flockd_scenario::Scenario;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;

use super::design::Design;
use crate::messages as msg;

/// Boids in a room that an experiment starts from. Anyone may read a world of this size.
pub const BOIDS: usize = flockd_room::stream::PUBLIC_BOIDS;
/// Bytes of its design, with what it starts from. That fits into one message of NATS.
const DESIGN_BYTES: usize = 480 << 10;
/// Combinations that a class can choose between on a phone.
const CHOICES: usize = 12;
/// A tick of a small world takes as long as one of this many boids.
const LEAST_BOIDS: u64 = 100;
/// The price of one boid in a plain flock.
const PLAIN_BOID: f64 = 400.0;

/// The host's experiments on a server.
pub const OF_HOST: usize = 100;
/// Participants' experiments on a server, and those of one. A new one takes the place of the oldest that has ended.
pub const OF_PARTICIPANTS: usize = 400;
pub const OF_ONE_PARTICIPANT: usize = 5;

/// The limits on one experiment.
pub struct Limits {
    whose: fn() -> Message,
    combinations: usize,
    runs: u64,
    /// Boids that formulas and births can bring any combination to.
    pub boids: u64,
    ticks: u32,
    /// Runs times ticks times those boids, where one that costs more than a plain one counts as several.
    updates: u64,
    /// Its runs in the queue at a time, and so its share of the cores while others wait.
    pub lanes: u32,
}

const HOST: Limits = Limits {
    whose: msg::a_hosts_experiment,
    combinations: 60,
    runs: 2_000,
    boids: 100_000,
    ticks: u32::MAX,
    updates: 5_000_000_000,
    lanes: 32,
};
const PARTICIPANT: Limits = Limits {
    whose: msg::a_students_experiment,
    combinations: 6,
    runs: 60,
    boids: 20_000,
    ticks: 10_000,
    updates: 500_000_000,
    lanes: 4,
};

impl Limits {
    pub fn of(design: &Design) -> &'static Self {
        if design.author.is_some() { &PARTICIPANT } else { &HOST }
    }

    fn check(&self, amount: u64, most: u64, what: Message, fix: Message) -> Result<(), Problem> {
        if amount <= most {
            return Ok(());
        }
        let [amount, most] = [amount, most].map(grouped);
        let detail = msg::experiment_too_large(&amount, &what, (self.whose)(), &most, &fix);
        Err(Problem::new(400, "too_large", detail))
    }

    /// What can be told before any combination is worked out.
    pub fn check_counts(&self, design: &Design, varied: &[Vary]) -> Result<(), Problem> {
        let combinations = Vary::combinations(varied).saturating_mul(design.files.len()) as u64;
        let most = if design.predict { CHOICES } else { self.combinations };
        let what = if design.predict { msg::choices_to_vote_on() } else { msg::combinations() };
        self.check(combinations, most as u64, what, msg::give_fewer_values())?;
        self.check(combinations * u64::from(design.seeds), self.runs, msg::runs(), msg::give_fewer_runs())?;
        self.check(design.ticks.into(), self.ticks.into(), msg::ticks_in_a_run(), msg::make_it_shorter())?;
        let bytes = design.write().len();
        self.check(bytes as u64 >> 10, DESIGN_BYTES as u64 >> 10, msg::kib_to_start_from(), msg::use_sweep())
    }

    /// `starts` has each combination's.
    pub fn check_work(&self, design: &Design, starts: &[Start]) -> Result<(), Problem> {
        let ticks = design.ticks.into();
        let most = Vec::from_iter(starts.iter().map(|start| start.most_boids_within(ticks)));
        self.check(
            most.iter().copied().max().unwrap_or(0),
            self.boids,
            msg::boids_in_a_run(),
            msg::take_smaller_world(),
        )?;
        let weight = |(start, most): (&Start, u64)| {
            let price = start.world(1, design.engine).peak_price(ticks);
            most.max(LEAST_BOIDS).max((price.0 / PLAIN_BOID) as u64)
        };
        let boids: u64 = starts.iter().zip(most).map(weight).sum();
        let updates = boids.saturating_mul(u64::from(design.seeds) * ticks);
        self.check(updates, self.updates, msg::boid_updates(), msg::give_less_work())
    }
}

fn grouped(number: u64) -> String {
    let digits = number.to_string();
    Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy)).join(",")
}

/// A participant may try what guests may set, and a rule on and off. They write no text that others would read.
pub fn check_rights(design: &Design, scenario: &Scenario) -> Result<(), Problem> {
    if design.title.is_some() || design.predict {
        return Err(host_only(msg::to_title_or_predict()));
    }
    for (path, values) in &design.vary {
        if let ["species", _, "rules", _, "when"] = path.split('.').collect::<Vec<_>>()[..] {
            let written = scenario.get(path)?;
            if !values.iter().all(|value| value == "0" || value == "1" || written == **value) {
                return Err(host_only(msg::to_rewrite_condition()));
            }
            continue;
        }
        let [low, high] = scenario.guest_range(path)?.ok_or_else(|| host_only(msg::to_vary(excerpt(path))))?;
        if let Some(value) = values.iter().find(|it| !it.parse().is_ok_and(|number| (low..=high).contains(&number))) {
            let detail = msg::value_not_for_students(path, excerpt(value), low, high);
            return Err(Problem::new(403, "not_allowed", detail));
        }
    }
    Ok(())
}
