//! How the entries of a tournament stand after some of its rounds: a ranking, a verdict, a table and a figure.

use flockd_protocol::api::{Ranked, Verdict};
use flockd_render::Drawing;
use flockd_render::plot::{Estimate, Ranking};
use flockd_scenario::message::Message;

use super::Tournament;
use super::comparison::{FEWEST_ROUNDS, clear_leads};
use crate::experiment::short;
use crate::messages as msg;
use crate::table::{number_cell, rounded, text_cell};

pub struct Standings<'a> {
    tournament: &'a Tournament,
    rounds: usize,
    /// The best first. It is empty before the first round.
    pub ranking: Vec<Ranked>,
}

impl<'a> Standings<'a> {
    /// `rounds` has each entrant's score in each round that is done.
    pub fn new(tournament: &'a Tournament, rounds: &[Vec<f64>]) -> Self {
        let entrants = tournament.entrants.len();
        let scores = Vec::from_iter((0..entrants).map(|at| Vec::from_iter(rounds.iter().map(|round| round[at]))));
        // Nothing is claimed before the end, since stopping when it looks clear would make chance look like a lead.
        let leads = (rounds.len() == tournament.seeds as usize).then(|| clear_leads(&scores));
        let count_of = |at: usize, side: usize| Some(leads.as_ref()?.iter().filter(|pair| pair[side] == at).count());
        let highest = Vec::from_iter(rounds.iter().map(|round| round.iter().copied().fold(f64::MIN, f64::max)));
        let mut ranking =
            Vec::from_iter(tournament.entrants.iter().zip(&scores).enumerate().filter_map(|(at, (entrant, own))| {
                let estimate = Estimate::of(own)?;
                let [low, high] = estimate.interval().map(|end| (own.len() > 1).then(|| rounded(end, 6)));
                Some(Ranked {
                    player: entrant.player.clone(),
                    place: 0,
                    mean: rounded(estimate.mean, 6),
                    low,
                    high,
                    best_place: count_of(at, 1).map(|ahead| 1 + ahead as u32),
                    worst_place: count_of(at, 0).map(|behind| (entrants - behind) as u32),
                    wins: own.iter().zip(&highest).filter(|(score, highest)| score == highest).count() as u32,
                })
            }));
        ranking.sort_by(|a, b| b.mean.total_cmp(&a.mean));
        for at in 0..ranking.len() {
            ranking[at].place = 1 + ranking.partition_point(|other| other.mean > ranking[at].mean) as u32;
        }
        Self { tournament, rounds: rounds.len(), ranking }
    }

    /// Who is ahead, once every round is done.
    pub fn verdict(&self) -> Option<Verdict> {
        let top = self.ranking.first()?;
        let rivals = top.worst_place? - 1;
        let (name, mean) = (&top.player.name, short(top.mean, 0));
        let finding: Message = match self.ranking.len() {
            1 => msg::lone_entry(name, mean),
            _ if self.rounds < FEWEST_ROUNDS => msg::too_few_rounds(name, mean, FEWEST_ROUNDS),
            _ if rivals == 0 => msg::clearly_ahead(name, mean),
            _ => msg::lead_could_be_chance(name, mean, rivals),
        };
        Some(Verdict { sentence: finding.to_string(), findings: vec![finding.coded()], p: None, answer: None })
    }

    /// A header, and a row for each entry.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let header = ["place", "name", "mean", "low", "high", "best_place", "worst_place", "wins", "rounds"];
        let row = |it: &Ranked| {
            let counts = [it.best_place, it.worst_place, Some(it.wins), Some(self.rounds as u32)];
            let numbers = [Some(it.mean), it.low, it.high].into_iter().chain(counts.map(|count| count.map(f64::from)));
            [it.place.to_string(), text_cell(&it.player.name).into()]
                .into_iter()
                .chain(numbers.map(number_cell))
                .collect()
        };
        [header.map(String::from).into()].into_iter().chain(self.ranking.iter().map(row)).collect()
    }

    pub fn figure(&self) -> Drawing {
        let row = |it: &Ranked| {
            let margin = it.high.map_or(0.0, |high| high - it.mean);
            (format!("{}. {}", it.place, it.player.name), Estimate { mean: it.mean, margin })
        };
        let counts = self.tournament.scenario.play.as_ref().and_then(|play| play.counts.as_ref());
        let ranking = Ranking {
            title: "Tournament".into(),
            note: format!("Means and 95% intervals of {}", self.tournament.method(self.rounds)),
            across: counts.map_or("Score".into(), |counts| format!("Score ({counts})")),
            rows: self.ranking.iter().map(row).collect(),
        };
        ranking.draw().with_footnotes(&Vec::from_iter(self.verdict().map(|verdict| verdict.sentence)))
    }
}
