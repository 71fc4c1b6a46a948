//! A table's columns with their roles: those that the headings name, and those that people chose.

use std::collections::HashSet;

use flockd_protocol::tracks::{Choice, Question};
use flockd_scenario::input::{excerpt, suggest};
use flockd_scenario::message::Message;

use super::clock::{is_clock, serial};
use super::heading::{Heading, Role, words};
use super::sheet::legible;
use super::table::{Positions, Table};
use super::units::Unit;
use crate::messages as msg;
use crate::tracks::options::Options;
use crate::tracks::remark::{Remark, is_quotable};

/// The roles that the option `column` gives.
const ROLES: [(&str, Role); 16] = [
    ("x", Role::X),
    ("y", Role::Y),
    ("z", Role::Z),
    ("lon", Role::Longitude),
    ("lat", Role::Latitude),
    ("time", Role::Time),
    ("frame", Role::Frame),
    ("date", Role::Date),
    ("id", Role::Id),
    ("species", Role::Species),
    ("part", Role::Part),
    ("vx", Role::Vx),
    ("vy", Role::Vy),
    ("vz", Role::Vz),
    ("heading", Role::Heading),
    ("valid", Role::Valid),
];
/// The pairs of columns that give a position, with the one to take first.
pub const COORDINATES: [[Role; 2]; 3] =
    [[Role::X, Role::Y], [Role::Easting, Role::Northing], [Role::Longitude, Role::Latitude]];
/// The most columns that a question offers.
const OFFERED: usize = 60;

/// The roles that people have given to columns, each with a column's name or number.
pub struct Chosen<'a>(Vec<(Role, &'a str)>);

impl<'a> Chosen<'a> {
    pub fn new(options: &'a Options) -> Result<Self, Remark> {
        let mut chosen: Vec<(Role, &str)> = Vec::new();
        for text in &options.columns {
            let (role, name) = text.split_once('=').unwrap_or_default();
            let Some(&(_, role)) = ROLES.iter().find(|(known, _)| known.eq_ignore_ascii_case(role.trim())) else {
                let roles = ROLES.map(|(role, _)| role).join(", ");
                return Err(options.refusal("column", text, msg::give_role(roles)));
            };
            chosen.retain(|(earlier, _)| *earlier != role);
            chosen.push((role, name.trim()));
        }
        Ok(Self(chosen))
    }

    /// Whether people have said which column has a role, or that none has.
    pub fn settles(&self, role: Role) -> bool {
        self.0.iter().any(|&(chosen, _)| displaces(chosen, role))
    }

    /// Where some headings put the position, if they do.
    pub fn positions(&self, names: &[String]) -> Option<Positions> {
        let mut headings = Heading::read_all(names);
        // Numbers fit any line, so they do not tell the header from a title.
        let by_name = self.0.iter().filter_map(|&(role, name)| Some((role, called(names, &headings, name)?)));
        for (role, column) in Vec::from_iter(by_name) {
            (headings[column].role, headings[column].owner) = (Some(role), Vec::new());
        }
        let owners = |role: Role| headings.iter().enumerate().filter(move |(_, heading)| heading.role == Some(role));
        let pairs = COORDINATES.into_iter().filter_map(|[x, y]| {
            let [one, other] = [x, y].map(|role| owners(role).min_by_key(|(_, heading)| &heading.owner));
            let ((x, one), (y, other)) = one.zip(other)?;
            (one.owner == other.owner).then_some(([x, y], one.owner.is_empty()))
        });
        pairs.rev().max_by_key(|(_, is_plain)| *is_plain)
    }
}

/// Whether choosing a column for one role takes another role from the columns whose headings name it.
fn displaces(chosen: Role, other: Role) -> bool {
    let alike: [&[Role]; 3] = [
        &[Role::X, Role::Easting, Role::Longitude],
        &[Role::Y, Role::Northing, Role::Latitude],
        &[Role::Time, Role::Frame],
    ];
    chosen == other || alike.iter().any(|roles| roles.contains(&chosen) && roles.contains(&other))
}

/// The first column of a name: as it is spelled, in another case, or without its punctuation and unit.
fn called(names: &[String], headings: &[Heading], name: &str) -> Option<usize> {
    let bare = words(name).concat();
    let loosely = || headings.iter().position(|heading| !bare.is_empty() && heading.words.concat() == bare);
    let in_any_case = || names.iter().position(|known| !name.is_empty() && known.to_lowercase() == name.to_lowercase());
    names.iter().position(|known| !name.is_empty() && known == name).or_else(in_any_case).or_else(loosely)
}

pub struct Columns<'a> {
    pub table: &'a Table<'a>,
    pub chosen: &'a Chosen<'a>,
    pub headings: Vec<Heading>,
    /// The columns that were chosen for a role.
    picked: HashSet<usize>,
    /// Whether each row was said to be the next frame.
    pub counts_rows: bool,
}

impl<'a> Columns<'a> {
    pub fn new(table: &'a Table, chosen: &'a Chosen) -> Result<Self, Remark> {
        let mut headings = Heading::read_all(&table.names);
        for (column, heading) in headings.iter_mut().enumerate() {
            let labels = |rows: &'a [Vec<String>]| rows.iter().rev().filter_map(move |row| row.get(column));
            if table.names[column].is_empty() {
                let mut named = labels(&table.below).chain(labels(&table.above)).map(|name| Heading::read(name, false));
                *heading =
                    named.find(|heading| matches!(heading.role, Some(Role::Time | Role::Frame))).unwrap_or_default();
            }
            if heading.role.is_some() {
                labels(&table.below).chain([&table.names[column]]).try_for_each(|label| legible(label).map(drop))?;
            }
            if let Some(unit) = labels(&table.below).find_map(|label| Unit::parse(label)) {
                *heading = std::mem::take(heading).with_unit(unit);
            }
        }
        let (mut picks, mut counts_rows) = (Vec::new(), false);
        for &(role, name) in chosen.0.iter().filter(|(_, name)| !name.is_empty()) {
            let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < headings.len());
            let Some(column) = called(&table.names, &headings, name).or_else(numbered) else {
                if (role, name) == (Role::Time, "row") {
                    counts_rows = true;
                    continue;
                }
                let named = table.names.iter().filter(|name| !name.is_empty()).take(OFFERED);
                let hint = named.clone().next().map(|_| format!("{} ", suggest(name, named)));
                return Err(msg::no_such_column(excerpt(name), hint, headings.len()).into());
            };
            if picks.iter().any(|&(_, taken)| taken == column) {
                return Err(msg::column_has_two_roles(table.title(column)).into());
            }
            // A column that is chosen as x is still a longitude, and one that is chosen as the time still a frame.
            let is_general = matches!(role, Role::X | Role::Y | Role::Time);
            let own = headings[column]
                .role
                .filter(|&own| is_general && own != Role::Easting && own != Role::Northing && displaces(role, own));
            picks.push((own.unwrap_or(role), column));
        }
        for heading in &mut headings {
            heading.role = heading.role.filter(|&role| !chosen.settles(role));
        }
        for &(role, column) in &picks {
            (headings[column].role, headings[column].owner) = (Some(role), Vec::new());
        }
        Ok(Self { table, chosen, headings, counts_rows, picked: picks.into_iter().map(|(_, column)| column).collect() })
    }

    pub fn is_picked(&self, column: usize) -> bool {
        self.picked.contains(&column)
    }

    /// The columns that have a role.
    pub fn with(&self, role: Role) -> impl Iterator<Item = usize> {
        (0..self.headings.len()).filter(move |&column| self.headings[column].role == Some(role))
    }

    /// The columns with no role that have something in their first rows.
    pub fn spare(&self) -> impl Iterator<Item = usize> {
        let is_spare = |&column: &usize| self.headings[column].role.is_none() && self.table.is_filled(column);
        (0..self.headings.len()).filter(is_spare).take(OFFERED)
    }

    /// Whether a column holds dates or times of day. A spreadsheet may have saved dates as numbers of days.
    pub fn holds_clock(&self, column: usize) -> bool {
        let is_serial = |cell: &str| match &*self.headings[column].words.concat() {
            "date" | "datetime" => serial(cell).is_some(),
            // These could also be seconds from midnight, which have fewer decimals.
            "timestamp" => serial(cell).is_some() && self.table.sampled(column).any(|cell| cell.len() > 13),
            _ => false,
        };
        self.table.sampled(column).next().is_some_and(|cell| is_clock(cell) || is_serial(cell))
    }

    pub fn called(&self, name: &str) -> Option<usize> {
        called(&self.table.names, &self.headings, name)
    }

    /// The answer that gives a role to a column. It goes by its name where that is safe to type, and else by its number.
    pub fn choice(&self, role: &str, column: usize) -> Choice {
        let name = &self.table.names[column];
        let is_typable = is_quotable(name) && name.len() <= 40 && self.called(name) == Some(column);
        let value = if is_typable { name.clone() } else { (column + 1).to_string() };
        let title = if name.is_empty() { msg::numbered_column(column + 1) } else { Message::verbatim(excerpt(name)) };
        let examples = Vec::from_iter(self.table.sampled(column).take(3).map(excerpt)).join("; ");
        Choice::new("column", format!("{role}={value}"), msg::column_with_examples(&title, examples))
    }

    /// The answers that give a role to one of some columns, or last to none.
    pub fn choices(&self, role: &str, columns: impl IntoIterator<Item = usize>) -> Vec<Choice> {
        let each = columns.into_iter().take(OFFERED).map(|column| self.choice(role, column));
        each.chain([Choice::new("column", format!("{role}="), msg::none_of_them())]).collect()
    }

    /// The question which column has a role, with the `likeliest` first. Only a position cannot be done without.
    pub fn question(&self, role: &str, prompt: Message, likeliest: Option<usize>) -> Question {
        let others = (0..self.headings.len()).filter(|&column| Some(column) != likeliest);
        let mut choices = self.choices(role, likeliest.into_iter().chain(others));
        match role {
            "x" | "y" => drop(choices.pop()),
            _ if likeliest.is_none() => choices.rotate_right(1),
            _ => {}
        }
        Question::new(prompt, choices)
    }
}
