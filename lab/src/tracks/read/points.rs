//! The positions in one row of a table: one, or one for each animal and body part.

use std::collections::{HashMap, HashSet};

use flockd_protocol::tracks::Choice;
use flockd_scenario::input::excerpt;
use flockd_scenario::message::Message;

use super::columns::{COORDINATES, Columns};
use super::guess::ask_for_columns;
use super::heading::{CENTERS, Heading, Role, words};
use super::units::has_word;
use crate::messages as msg;
use crate::tracks::remark::{Remark, listed};

/// Words that tell a body part from an animal's name.
const BODY: &str = "head nose snout beak mouth eye ear neck shoulder spine back thorax abdomen hip tail tailbase \
                    base tip wing fin leg paw foot hand antenna left right front rear mid";
/// The most body parts that a question offers.
const OFFERED: usize = 200;

/// The columns of one position.
#[derive(Clone, Default)]
pub struct Point {
    /// The animal whose columns these are, unless the rows say.
    pub animal: Option<String>,
    pub position: [usize; 2],
    pub z: Option<usize>,
    pub velocity: Option<[usize; 2]>,
    pub vz: Option<usize>,
    pub valid: Option<usize>,
}

/// Whose a column is: the animal and the body part that rows above it name, and the other words of its headings.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Owner {
    animal: String,
    part: String,
    words: Vec<String>,
    /// How many columns before it have the same heading.
    repeat: usize,
}

/// The roles of a group's columns after those of its position.
const FURTHER: [Role; 5] = [Role::Z, Role::Vx, Role::Vy, Role::Vz, Role::Valid];

/// An owner's column for x, for y, and for each of the further roles.
type Group = (Owner, [Option<usize>; 7]);

/// The positions to read: one for each animal in a row, of one body part.
pub fn points(
    columns: &Columns,
    coordinates: [Role; 2],
    part: Option<&str>,
    notes: &mut Vec<Remark>,
) -> Result<Vec<Point>, Remark> {
    let (groups, halves): (Vec<_>, Vec<_>) =
        groups(columns, coordinates).into_iter().partition(|(_, [x, y, ..])| x.is_some() && y.is_some());
    let has_id = columns.with(Role::Id).next().is_some();
    let is_twice = |(owner, [x, y, ..]): &Group| owner.repeat > 0 && x.or(*y).is_some();
    if groups.is_empty() || halves.iter().any(is_twice) || has_id && groups.iter().any(is_twice) {
        return Err(ask_for_columns(columns));
    }
    let owners = animals_and_parts(&groups, has_id);
    let mut seen = HashSet::new();
    let parts = Vec::from_iter(owners.iter().map(|(_, part)| &**part).filter(|part| seen.insert(*part)));
    let is_wanted = |name: &str| part.is_some_and(|part| is_same_name(part, name));
    let mut taken = Vec::from_iter((0..groups.len()).filter(|&nth| is_wanted(&owners[nth].0)));
    if taken.is_empty() {
        let part = choose_part(&parts, part, notes).map_err(|mut why| {
            // The id may only number the rows.
            if let Some(question) = why
                .questions
                .first_mut()
                .filter(|_| has_id && !parts.iter().flat_map(|part| words(part)).any(|word| has_word(BODY, &word)))
            {
                question.choices.push(Choice::new("column", "id=", msg::each_is_an_animal()));
            }
            why
        })?;
        taken.extend((0..groups.len()).filter(|&nth| owners[nth].1 == part));
    }
    if taken.len() > 1 {
        let is_numbered = |(owner, _): &&Group| owner.words.iter().any(|word| word.starts_with(char::is_numeric));
        if let Some(column) = halves.iter().filter(is_numbered).find_map(|(_, [x, y, ..])| x.or(*y)) {
            return Err(msg::half_a_position(columns.table.title(column)).into());
        }
        let names = taken.iter().map(|&nth| &owners[nth].0);
        if !names.clone().all(|name| name.is_empty() || name.contains(char::is_numeric)) {
            notes.push(msg::animals_in_columns(taken.len(), listed(names)).into());
        }
    }
    let point = |nth: usize| {
        let [x, y, z, vx, vy, vz, valid] = groups[nth].1;
        if vx.is_some() != vy.is_some() && !columns.chosen.settles(Role::Vx) && !columns.chosen.settles(Role::Vy) {
            return Err(msg::half_a_velocity().into());
        }
        // A column that is empty beside a filled one is no third dimension.
        let is_filled = |column: Option<usize>| column.is_some_and(|column| columns.table.is_filled(column));
        let [z, vz] = [(z, x), (vz, vx)].map(|(third, first)| third.filter(|_| is_filled(third) || !is_filled(first)));
        let animal = (taken.len() > 1 || !owners[nth].0.is_empty()).then(|| owners[nth].0.clone());
        let position = [x, y].map(Option::unwrap_or_default);
        Ok(Point { animal, position, z, velocity: vx.zip(vy).map(Into::into), vz, valid })
    };
    taken.iter().map(|&nth| point(nth)).collect()
}

/// The kinds of coordinates that a table has: first those of no one body part, and those that are not empty.
pub fn coordinates(columns: &Columns) -> Vec<[Role; 2]> {
    let has = |role: Role, is_it: &dyn Fn(usize) -> bool| columns.with(role).any(is_it);
    let mut found =
        Vec::from_iter(COORDINATES.into_iter().filter(|roles| roles.iter().all(|&role| has(role, &|_| true))));
    found.sort_by_key(|&[x, _]| {
        let is_filled = has(x, &|column| columns.table.is_filled(column));
        (!has(x, &|column| columns.headings[column].owner.is_empty()), !is_filled)
    });
    found
}

pub fn is_same_name(one: &str, other: &str) -> bool {
    one == other || words(one).concat() == words(other).concat() && !words(one).is_empty()
}

/// The part that is `wanted`, or else the only one, the one with no name, or the body's center.
pub fn choose_part<'a>(parts: &[&'a str], wanted: Option<&str>, notes: &mut Vec<Remark>) -> Result<&'a str, Remark> {
    let named = || parts.iter().copied().filter(|part| !part.is_empty());
    let ask = |text: Message, first: Option<&'a str>| {
        let all = first.into_iter().chain(named().filter(|part| Some(*part) != first)).take(OFFERED);
        let choices = all.map(|part| Choice::new("part", words(part).join("_"), Message::verbatim(excerpt(part))));
        Remark::asking(text, msg::which_body_part(), choices)
    };
    let centers = Vec::from_iter(named().filter(|part| words(part).iter().any(|word| has_word(CENTERS, word))));
    match (wanted, parts, &centers[..]) {
        (Some(wanted), [""], _) => Err(msg::no_body_parts(excerpt(wanted)).into()),
        (Some(wanted), ..) => named()
            .find(|part| is_same_name(part, wanted))
            .ok_or_else(|| ask(msg::no_such_body_part(excerpt(wanted), listed(named())), None)),
        (None, [only], _) => Ok(only),
        _ if parts.contains(&"") => Ok(""),
        (None, _, [center]) => {
            notes.push(ask(msg::body_part_chosen(excerpt(center)), Some(center)));
            Ok(center)
        }
        _ => Err(ask(msg::body_part_ambiguous(parts.len(), listed(parts)), None)),
    }
}

/// The columns of each owner, in the order in which the owners first come.
fn groups(columns: &Columns, coordinates: [Role; 2]) -> Vec<Group> {
    let roles = Vec::from_iter(coordinates.into_iter().chain(FURTHER));
    let levels = levels(columns, coordinates[0]);
    let (mut groups, mut indexes, mut repeats) = (Vec::<Group>::new(), HashMap::new(), HashMap::new());
    let meters = |column: usize| columns.headings[column].unit.length.and_then(|length| length.meters);
    for (column, heading) in columns.headings.iter().enumerate() {
        let Some(slot) = roles.iter().position(|&role| heading.role == Some(role)) else { continue };
        let mut owner = Owner::default();
        for (role, labels) in levels.iter().filter(|_| !columns.is_picked(column)) {
            match role {
                Some(Role::Id) => owner.animal = labels[column].into(),
                Some(Role::Part) => owner.part = labels[column].into(),
                _ => owner.words.extend(words(labels[column])),
            }
        }
        owner.words.extend_from_slice(&heading.owner);
        // The same heading in another unit is the same position again.
        let count = repeats.entry((owner.clone(), slot, heading.unit.length.map(|length| length.name))).or_insert(0);
        owner.repeat = std::mem::replace(count, *count + 1);
        let index = *indexes.entry(owner.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((owner, [None; 7]));
        }
        let known = &mut groups[index].1[slot];
        if known.is_none_or(|known| meters(known).is_none() && meters(column).is_some()) {
            *known = Some(column);
        }
    }
    groups
}

/// The rows above the headings that say whose a column is, each with the role that its first cell names. An empty cell
/// has the label to its left, as merged cells do.
fn levels<'a>(columns: &'a Columns, x: Role) -> Vec<(Option<Role>, Vec<&'a str>)> {
    let levels = columns.table.above.iter().filter_map(|row| {
        let labels = (0..columns.headings.len()).scan("", |last, column| {
            *last = row.get(column).filter(|label| !label.is_empty()).map_or(*last, String::as_str);
            Some(*last)
        });
        let labels = Vec::from_iter(labels);
        let role = Heading::read(&row[0], false).role.filter(|role| matches!(role, Role::Id | Role::Part));
        let over_x = Vec::from_iter(columns.with(x).map(|column| labels[column]));
        // Labels that are the same for all are a title, and so are labels over headings that differ by themselves.
        let is_needed = || {
            let mut owners = HashSet::new();
            !columns.with(x).all(|column| owners.insert(&columns.headings[column].owner))
        };
        let is_named = role.is_some() && row.len() >= columns.headings.len() && columns.with(Role::Id).next().is_none();
        (is_named || over_x.iter().any(|label| *label != over_x[0]) && is_needed()).then_some((role, labels))
    });
    levels.collect()
}

/// The animal and the body part of each group. Either may be empty.
fn animals_and_parts(groups: &[Group], has_id: bool) -> Vec<(String, String)> {
    let owners = || groups.iter().map(|(owner, _)| owner);
    let is_of_body = |word: &&String| has_word(BODY, word) || has_word(CENTERS, word);
    let is_number = |word: &String| word.starts_with(char::is_numeric);
    let has_both = |owner: &Owner| {
        owner.words.iter().any(|word| is_of_body(&word)) && !owner.words.iter().all(|word| is_of_body(&word))
    };
    // Beside a plain x, other columns are of animals only if they are numbered, as `x.1` and `x2` are.
    let has_plain = owners().any(|owner| owner.words.is_empty());
    let are_parts = has_id
        || groups.len() == 1
        || has_plain && !owners().all(|owner| owner.words.iter().all(is_number))
        || owners().any(|owner| owner.words.iter().any(|word| is_of_body(&word)));
    let splits = !has_id && groups.len() > 1 && owners().all(has_both);
    let has_part_row = owners().any(|owner| !owner.part.is_empty());
    let each = owners().map(|owner| {
        let (part, animal): (Vec<_>, Vec<_>) =
            owner.words.iter().partition(|word| !has_part_row && if splits { is_of_body(word) } else { are_parts });
        let repeat = (owner.repeat > 0).then(|| owner.repeat.to_string());
        (
            joined([&owner.animal].into_iter().chain(animal).chain(&repeat)),
            joined([&owner.part].into_iter().chain(part)),
        )
    });
    each.collect()
}

fn joined<'a>(words: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(words.map(String::as_str).filter(|word| !word.is_empty())).join("_")
}
