//! Finding a table's header, and what each column holds.

use csv::{Reader, ReaderBuilder};
use flockd_protocol::input::{excerpt, suggest};

use crate::options::Options;

/// The header is looked for in this many lines, and bytes.
const LINES: usize = 200;
const BYTES: usize = 1 << 20;

/// What a column can hold, and the usual names for that.
const ROLES: [(&str, &str); 7] = [
    ("x", "x posx xpos positionx xposition centroidx centerx"),
    ("y", "y posy ypos positiony yposition centroidy centery"),
    ("vx", "vx velx xvel velocityx xvelocity"),
    ("vy", "vy vely yvel velocityy yvelocity"),
    ("time", "tick frame time t timestamp datetime step framenumber frameid frameidx"),
    ("id", "id track trackid trackfixed animal animalid individual individualid fishid birdid particle"),
    ("species", "species"),
];
/// Units that may end a name, as in `x_cm`.
const UNITS: [&str; 10] = ["px", "pixels", "um", "mm", "cm", "m", "km", "ms", "s", "sec"];

/// A name without its case, punctuation and unit: `Position X (cm)` is `positionx`.
fn bare(name: &str) -> String {
    let name = name.split(['(', '[']).next().unwrap_or_default().to_lowercase();
    let mut words = Vec::from_iter(name.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()));
    while words.len() > 1 && words.last().is_some_and(|last| UNITS.contains(last)) {
        words.pop();
    }
    words.concat()
}

pub fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

pub struct Header<'a> {
    pub delimiter: u8,
    /// Where its line begins in the text.
    pub at: usize,
    pub names: Vec<String>,
    bare: Vec<String>,
    /// The roles for which a column has been chosen, each with that column's name.
    chosen: &'a [(&'a str, &'a str)],
    dashes: &'a str,
}

/// The roles and names of the option `column`.
pub fn choices(options: &Options) -> Result<Vec<(&str, &str)>, String> {
    let each = options.columns.iter().map(|text| {
        let pair = text.split_once('=').map(|(role, name)| (role.trim(), name.trim()));
        pair.filter(|(role, _)| ROLES.iter().any(|(known, _)| known == role)).ok_or_else(|| {
            let roles = ROLES.map(|(role, _)| role).join(", ");
            let (dashes, text) = (options.dashes, excerpt(text));
            format!("{dashes}column `{text}`: write one of {roles}, then = and the column's name, as in id=track.")
        })
    });
    each.collect()
}

impl<'a> Header<'a> {
    /// The first line that names an x and a y.
    pub fn find(text: &str, chosen: &'a [(&'a str, &'a str)], dashes: &'a str) -> Result<Self, String> {
        let lines = text[..text.floor_char_boundary(BYTES)].split_inclusive(['\n', '\r']).scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len(), line))
        });
        let readings = lines.filter(|(_, line)| !line.trim().is_empty()).take(LINES).flat_map(|(at, line)| {
            b",;\t".map(|delimiter| {
                let cells = reader(line, delimiter).records().flatten().next().unwrap_or_default();
                let names = Vec::from_iter(cells.iter().map(|name| name.trim().trim_matches('"').to_owned()));
                Self { delimiter, at, bare: names.iter().map(|name| bare(name)).collect(), names, chosen, dashes }
            })
        });
        let mut widest: Option<Self> = None;
        for header in readings {
            if ["x", "y"].iter().all(|role| !header.candidates(role).is_empty()) {
                return Ok(header);
            }
            if widest.as_ref().is_none_or(|widest| header.names.len() > widest.names.len()) {
                widest = Some(header);
            }
        }
        Err(match widest {
            None => "it is empty. Give a table with the columns x and y.".into(),
            Some(_) if text.bytes().take(1024).any(|byte| byte == 0) => {
                "it is not a table in text. Save or export it as CSV, in UTF-8.".into()
            }
            Some(widest) => widest.lack_of_positions(),
        })
    }

    fn lack_of_positions(&self) -> String {
        let why = if self.has(&["lon", "long", "longitude", "locationlong"]) {
            "Degrees of longitude and latitude differ in length, so convert them to meters first, as in UTM.".into()
        } else if self.has(&["x1"]) {
            "It seems to have columns for each animal. Give it a row for each time and animal instead.".into()
        } else {
            let dashes = self.dashes;
            format!("Part the cells by commas, semicolons or tabs, and name those two, or give {dashes}column x=NAME.")
        };
        let line = self.names.join(&char::from(self.delimiter).to_string());
        format!("it has no header with the columns x and y, only `{}`. {why}", excerpt(&line))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.called(name).is_some())
    }

    /// The first column of this name, however it is spelled.
    pub fn called(&self, name: &str) -> Option<usize> {
        let wanted = bare(name);
        self.names.iter().position(|it| it == name).or_else(|| self.bare.iter().position(|it| *it == wanted))
    }

    fn choice(&self, role: &str) -> Option<&str> {
        self.chosen.iter().rfind(|(known, _)| *known == role).map(|(_, name)| *name)
    }

    fn candidates(&self, role: &str) -> Vec<usize> {
        let all = 0..self.names.len();
        if let Some(name) = self.choice(role) {
            let is_named = |&at: &usize| !name.is_empty() && self.names[at].eq_ignore_ascii_case(name);
            return all.filter(is_named).collect();
        }
        let usual = || ROLES.iter().filter(|(known, _)| *known == role).flat_map(|(_, names)| names.split(' '));
        let is_free = |at: usize| !self.chosen.iter().any(|(_, name)| self.names[at].eq_ignore_ascii_case(name));
        all.filter(|&at| usual().any(|name| name == self.bare[at]) && is_free(at)).collect()
    }

    /// The column that has a role, if any has.
    pub fn column(&self, role: &str) -> Result<Option<usize>, String> {
        let dashes = self.dashes;
        match (&self.candidates(role)[..], self.choice(role)) {
            ([], None | Some("")) => Ok(None),
            ([], Some(name)) => Err(format!("it has no column `{}`. {}", excerpt(name), suggest(name, &self.names))),
            (&[only], _) => Ok(Some(only)),
            (&[first, .., last], _) if self.names[first].eq_ignore_ascii_case(&self.names[last]) => {
                Err(format!("two columns are called `{}`. Rename or remove one.", excerpt(&self.names[first])))
            }
            (several, _) => {
                let names = Vec::from_iter(several.iter().take(8).map(|&at| excerpt(&self.names[at]).to_string()));
                let (all, last) = (names.join("` or `"), &names[names.len() - 1]);
                Err(format!("the {role} could be in `{all}`. Choose one, as in {dashes}column {role}={last}."))
            }
        }
    }
}
