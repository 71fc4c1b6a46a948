//! Entries as files: reading them, and writing them as a table.

use flockd_protocol::api::Participant;
use flockd_protocol::play::{Entries, PlayerEntry};
use flockd_scenario::Entry;
use flockd_scenario::input::{Fault, Faults, conform, from_file};
use flockd_sim::World;

use crate::table::{encoded, marked, number_cell, text_cell};

/// One who takes part in a tournament.
#[derive(Clone)]
pub struct Entrant {
    pub player: Participant,
    pub entry: Entry,
}

impl Entrant {
    /// None for a player who steers.
    pub fn of(PlayerEntry { player, species, traits, rules, .. }: PlayerEntry) -> Option<Self> {
        Some(Self { player, entry: Entry { species: Some(species), traits, rules: rules? } })
    }
}

/// The entry in the file at `path`, under a `name`, or all that have rules in a file of a class's entries. Each must be one
/// that could enter the game of this `world`. Returns the warnings too.
pub fn read_entrants(path: &str, name: &str, bytes: &[u8], world: &World) -> Result<(Vec<Entrant>, Faults), Faults> {
    let mut warnings = Vec::new();
    let mut checked = |start: String, entrant: Entrant| -> Result<Entrant, Faults> {
        let review = world.review(entrant.entry.clone());
        let review = review.map_err(|problem| Fault::new("", problem.detail))?;
        let [errors, of_entry] = [review.errors, review.warnings].map(|mut faults| {
            faults.iter_mut().for_each(|fault| fault.path.insert_str(0, &start));
            faults
        });
        warnings.extend(of_entry);
        if errors.is_empty() { Ok(entrant) } else { Err(errors.into()) }
    };
    let entrants = from_file(path, bytes, |value| {
        if value.get("entries").is_none() {
            let player = Participant { name: name.into(), ..Participant::default() };
            return Ok(vec![checked(String::new(), Entrant { player, entry: conform(value)? })?]);
        }
        let entrants = conform::<Entries>(value)?.entries.into_iter().map(Entrant::of).enumerate();
        entrants.filter_map(|(at, entrant)| Some(checked(format!("entries.{at}."), entrant?))).collect()
    })?;
    Ok((entrants, warnings.into()))
}

/// A CSV file with a row for each rule of each entry, and one for an entry that has none.
pub fn entries_table(entries: &[PlayerEntry]) -> Vec<u8> {
    let header = ["id", "name", "species", "score", "rule", "when", "do", "set", "fired", "caught", "catches"];
    let mut rows = vec![header.map(String::from).into()];
    for PlayerEntry { player, species, rules, score, tallies, .. } in entries {
        let who =
            [player.id.to_string(), text_cell(&player.name).into(), text_cell(species).into(), number_cell(*score)];
        let mut parts = Vec::new();
        for (at, rule) in rules.iter().flatten().enumerate() {
            let sets = Vec::from_iter(rule.set.iter().map(|(name, value)| format!("{name} = {}", value.text())));
            let texts = [rule.when.clone().unwrap_or_default(), rule.behaviors.join(", "), sets.join("; ")];
            let counts = tallies.get(at).map(|it| [it.fired, it.caught, it.catches].map(|count| count.to_string()));
            let cells = [(at + 1).to_string()].into_iter().chain(texts.map(|text| text_cell(&text).into()));
            parts.push(Vec::from_iter(cells.chain(counts.unwrap_or_default())));
        }
        if parts.is_empty() {
            parts.push(vec![String::new(); header.len() - who.len()]);
        }
        rows.extend(parts.into_iter().map(|part| [&who[..], &part].concat()));
    }
    marked(encoded(&rows).expect("writing to memory does not fail"))
}
