//! From a file's bytes to a row for each time and animal.

use std::collections::HashMap;

use csv::StringRecord;
use flockd_protocol::input::excerpt;

use crate::header::{self, Header};
use crate::numbers::{self, Numbers, is_gap};
use crate::options::Options;
use crate::plane::Plane;

/// One animal at one time.
pub struct Row {
    pub time: f64,
    pub position: [f64; 2],
    pub velocity: Option<[f64; 2]>,
    /// Its place in [`Tracks::species`].
    pub species: u32,
    /// The same for all rows with one id. With no ids, each row has its own.
    animal: u32,
    /// Its place among the rows of the file.
    pub nth: u32,
    /// Where it begins in the text.
    at: u32,
}

/// A table with one row or more.
pub struct Tracks {
    /// By time, species and animal.
    pub(crate) rows: Vec<Row>,
    /// Empty if the table names none.
    pub species: Vec<String>,
    /// What the reader should know about how it was read.
    pub notes: Vec<String>,
    pub(crate) time_column: Option<String>,
    pub(crate) plane: Plane,
    /// For each of the further columns that were asked for, its values in the file's order, if it is there.
    pub(crate) further: Vec<Option<Vec<Option<f64>>>>,
}

impl Tracks {
    /// Bytes in a file at most.
    pub const BYTES: usize = 1 << 30;

    pub fn read(bytes: &[u8], options: &Options, plane: Plane) -> Result<Self, String> {
        let mut tracks = Self::with_further(&text_of(bytes)?, options, plane, &[])?;
        // A slip in a name makes a species or an animal of its own, which these two notes bring to light.
        if tracks.species.len() > 1 {
            let names = Vec::from_iter(tracks.species.iter().take(10).map(|name| excerpt(name))).join("`, `");
            tracks.notes.push(format!("it has {} species, which are measured apart: `{names}`.", tracks.species.len()));
        }
        match tracks.rows.iter().filter(|row| row.velocity.is_none()).count() {
            0 => {}
            all if all == tracks.rows.len() => tracks.notes.push(
                "it has neither vx and vy nor an id at two times, so what takes a velocity is left empty.".into(),
            ),
            some => tracks.notes.push(format!("ids that are seen only once have no velocity: {some} of them.")),
        }
        Ok(tracks)
    }

    /// Also reads the numbers in `further` columns, each of which goes by one of two names.
    pub(crate) fn with_further(
        text: &str,
        options: &Options,
        plane: Plane,
        further: &[[String; 2]],
    ) -> Result<Self, String> {
        let chosen = header::choices(options)?;
        let header = Header::find(text, &chosen, options.dashes)?;
        let mut reading = Reading::new(text, &header, options, further)?;
        let mut reader = header::reader(&text[header.at..], header.delimiter);
        let mut record = StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| format!("it is not CSV: {error}."))? {
            let at = header.at + record.position().map_or(0, |it| it.byte() as usize);
            reading.add(&record, at).map_err(|why| format!("line {}: {why}", line_of(text, at)))?;
        }
        reading.numbers.check(header.delimiter, options, |at| line_of(text, at))?;
        reading.finish(plane)
    }

    /// The rows of each time.
    pub(crate) fn moments(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.time == b.time)
    }
}

pub fn text_of(bytes: &[u8]) -> Result<std::borrow::Cow<'_, str>, String> {
    if bytes.len() > Tracks::BYTES {
        return Err(format!("it is over the limit of {} GiB. Split it by time.", Tracks::BYTES >> 30));
    }
    Ok(encoding_rs::UTF_8.decode(bytes).0)
}

/// The line of the row that begins `at`, or after the empty lines there.
fn line_of(text: &str, at: usize) -> usize {
    let before = &text[..text.len() - text[at..].trim_start_matches(['\r', '\n']).len()];
    1 + before.matches('\n').count().max(before.matches('\r').count() - before.matches("\r\r\n").count())
}

/// Numbers for names, in the order in which they come.
#[derive(Default)]
struct Names(HashMap<String, u32>);

impl Names {
    fn number(&mut self, name: &str) -> Result<u32, String> {
        if let Some(&known) = self.0.get(name) {
            return Ok(known);
        }
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(format!("`{}` is not UTF-8 text. Save the file with the encoding UTF-8.", excerpt(name)));
        }
        let next = self.0.len() as u32;
        self.0.insert(name.into(), next);
        Ok(next)
    }

    fn list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(name, number)| list[number as usize] = name);
        list
    }
}

struct Reading<'a> {
    text: &'a str,
    header: &'a Header<'a>,
    dashes: &'a str,
    position: [usize; 2],
    velocity: Option<[usize; 2]>,
    time: Option<usize>,
    id: Option<usize>,
    species: Option<usize>,
    /// The column of dates beside times of day, and the first date in it.
    day: Option<(usize, Option<String>)>,
    further: Vec<Option<(usize, Vec<Option<f64>>)>>,
    numbers: Numbers,
    ids: Names,
    kinds: Names,
    rows: Vec<Row>,
    /// Where each row begins that has no position or id.
    gaps: Vec<usize>,
}

impl<'a> Reading<'a> {
    fn new(text: &'a str, header: &'a Header, options: &Options, further: &[[String; 2]]) -> Result<Self, String> {
        let pair = |[x, y]: [&str; 2]| match (header.column(x)?, header.column(y)?) {
            (Some(x), Some(y)) => Ok(Some([x, y])),
            (None, None) => Ok(None),
            _ => Err(format!("it has only one of the columns {x} and {y}. Give both or neither.")),
        };
        let find = |names: &[String; 2]| Some((names.iter().find_map(|name| header.called(name))?, Vec::new()));
        Ok(Self {
            text,
            header,
            dashes: options.dashes,
            position: pair(["x", "y"])?.expect("a header has both"),
            velocity: pair(["vx", "vy"])?,
            time: header.column("time")?,
            id: header.column("id")?,
            species: header.column("species")?,
            day: header.called("date").map(|column| (column, None)),
            further: further.iter().map(find).collect(),
            numbers: Numbers::new(options)?,
            ids: Names::default(),
            kinds: Names::default(),
            rows: Vec::new(),
            gaps: Vec::new(),
        })
    }

    fn add(&mut self, record: &StringRecord, at: usize) -> Result<(), String> {
        let names = &self.header.names;
        // A quote after a space is no quote to the CSV reader, and DOS tools end a file with Ctrl-Z.
        let tidy = |cell| str::trim_matches(cell, |it: char| it.is_whitespace() || matches!(it, '"' | '\u{1a}'));
        let cell = |column: usize| record.get(column).map_or("", tidy);
        let filled = (0..record.len()).rfind(|&column| !cell(column).is_empty()).map_or(0, |last| last + 1);
        let is_header = self.position.iter().all(|&column| cell(column) == names[column]);
        if filled == 0 || is_header || at == self.header.at || filled == 1 && cell(0).starts_with('#') {
            return Ok(());
        }
        if filled > names.len() {
            let fix = "Give each column a name. With decimal commas, part the cells by semicolons.";
            return Err(format!("it has {filled} cells, but the header has {}. {fix}", names.len()));
        }
        if self.position.iter().any(|&column| column >= record.len()) {
            return Err(format!("`{}` ends before its x and y. Complete or remove this line.", excerpt(cell(0))));
        }
        let is_row = |line: &str| line.split(char::from(self.header.delimiter)).count() >= names.len();
        if record.as_slice().split(['\n', '\r']).skip(1).any(is_row) {
            return Err("a quote in it is not closed, and takes in the rows after it. Remove it.".into());
        }
        let wrong = |column: usize, what: &str| {
            let (value, name) = (excerpt(cell(column)), excerpt(&names[column]));
            format!("`{value}` in the column `{name}` is {what}. Mend it, or remove this line.")
        };
        let mut number = |column: usize| self.numbers.read(cell(column), at).map_err(|what| wrong(column, what));
        let mut pair = |[x, y]: [usize; 2]| Ok::<_, String>(number(x)?.zip(number(y)?).map(<[f64; 2]>::from));
        let Some(position) = pair(self.position)?.filter(|_| !self.id.is_some_and(|id| is_gap(cell(id)))) else {
            self.gaps.push(at);
            return Ok(());
        };
        let velocity = self.velocity.map(pair).transpose()?.flatten();
        for (column, values) in self.further.iter_mut().flatten() {
            values.push(number(*column)?);
        }
        let time = match self.time {
            None => 0.0,
            Some(column) if !cell(column).contains(':') => number(column)?.ok_or_else(|| wrong(column, "no time"))?,
            Some(column) => {
                let of_day = numbers::time_of_day(cell(column));
                if let (Some(_), Some((day, first))) = (of_day, &mut self.day)
                    && first.get_or_insert_with(|| cell(*day).into()) != cell(*day)
                {
                    return Err("the date changes. Put it into the column of times: 2024-05-01 07:00:01.".into());
                }
                let seconds = of_day.or_else(|| numbers::date(cell(column)));
                seconds.ok_or_else(|| wrong(column, "not a time such as 1.5, 7:00:01 or 2024-05-01 07:00:01"))?
            }
        };
        let species = match self.species {
            Some(column) if cell(column).is_empty() => return Err("it has no species. Give each row one.".into()),
            Some(column) => self.kinds.number(cell(column))?,
            None => 0,
        };
        let nth = self.rows.len() as u32;
        let animal = self.id.map_or(Ok(nth), |column| self.ids.number(cell(column)))?;
        self.rows.push(Row { time, position, velocity, species, animal, nth, at: at as u32 });
        Ok(())
    }

    fn finish(self, plane: Plane) -> Result<Tracks, String> {
        let Self { text, header, dashes, mut rows, .. } = self;
        if rows.is_empty() {
            return Err("it has no row with a position. Give one for each time and animal.".into());
        }
        rows.iter_mut().for_each(|row| row.position = plane.inside(row.position));
        let whose = |row: &Row| (row.species, row.animal);
        rows.sort_unstable_by(|a, b| whose(a).cmp(&whose(b)).then(a.time.total_cmp(&b.time)).then(a.nth.cmp(&b.nth)));
        if let Some([a, b]) = rows.array_windows().find(|[a, b]| whose(a) == whose(b) && a.time == b.time) {
            let [one, other] = [a, b].map(|row| line_of(text, row.at as usize));
            let id = &self.ids.list()[a.animal as usize];
            let fix = match self.time {
                Some(_) => format!("at one time. Remove one, or name the right column, as in {dashes}column id=NAME."),
                None => format!("and no column is called tick, frame or time. Name it with {dashes}column time=NAME."),
            };
            return Err(format!("lines {one} and {other} both have the id `{}` {fix}", excerpt(id)));
        }
        rows.chunk_by_mut(|a, b| whose(a) == whose(b)).for_each(|track| fill_in_velocities(track, plane));
        rows.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(whose(a).cmp(&whose(b))));

        let mut notes = Vec::new();
        if let Some(&first) = self.gaps.first() {
            let (count, line) = (self.gaps.len(), line_of(text, first));
            notes.push(format!("rows with no position or id are gaps: {count} of them, the first in line {line}."));
        }
        if header.has(&["z", "pos_z", "position_z"]) {
            notes.push("z is left out, since flockd has two dimensions.".into());
        }
        if self.time.is_none() && self.id.is_none() && header.names.len() > 2 && self.further.is_empty() {
            notes.push("no column is called tick, frame or time, so all rows are taken to be of one time.".into());
        }
        let further = self.further.into_iter().map(|column| Some(column?.1)).collect();
        let time_column = self.time.map(|column| header.names[column].clone());
        Ok(Tracks { rows, species: self.kinds.list(), notes, time_column, plane, further })
    }
}

/// Gives each row that has no velocity that of the step which led to it, as in the engine, and the first that of the
/// step after it.
fn fill_in_velocities(track: &mut [Row], plane: Plane) {
    for at in 1..track.len() {
        let (from, to) = (&track[at - 1], &track[at]);
        let step = plane.offset(from.position, to.position).map(|way| way / (to.time - from.time));
        // Times that all but coincide give none.
        let step = Some(step).filter(|step| step.iter().all(|part| part.abs() < 1e100));
        track[at - 1..=at].iter_mut().for_each(|row| row.velocity = row.velocity.or(step));
    }
}
