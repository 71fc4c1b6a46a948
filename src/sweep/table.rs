//! The CSV file of a sweep, which is valid after every run and can be taken up again.

use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::plan::{Plan, Row};
use crate::failure::bad_input;
use crate::output::{self, Writer};

/// Without it, Excel reads a file in the local code page and garbles every letter beyond ASCII.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Table(Writer);

impl Table {
    /// Opens the table. Also gives the rows of each run that an earlier sweep of the same plan left in it.
    pub fn open(path: &Path, plan: &Plan, afresh: bool) -> Result<(Self, Vec<Vec<Row>>)> {
        if output::is_standard(path) || path.exists() && !path.is_file() {
            let mut table = Self(output::create(path)?);
            return table.add(&[plan.header()]).map(|()| (table, Vec::new()));
        }
        let mark = if plan.has_wide_letters() { BYTE_ORDER_MARK } else { "" };
        let head = [mark.as_bytes(), &encoded(&[plan.header()])?].concat();
        let recipe = path.with_file_name(format!("{}.sweep", path.file_name().unwrap_or_default().display()));
        let refuse = |why: String| bad_input(format!("--out {}: {why}", path.display()));

        let opened = File::options().read(true).write(true).create(true).truncate(false).open(path);
        let mut file = opened.map_err(|error| output::unwritable(path, error))?;
        // On Windows a lock would also keep out those who only want to look at the table so far.
        if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(refuse("another sweep is writing it. Wait for that one, or choose another name.".into()));
        }
        let mut old = Vec::new();
        if !afresh {
            file.read_to_end(&mut old)?;
        }
        let (runs, length) = if old.is_empty() {
            fs::write(&recipe, format!("{:#}\n", plan.recipe())).map_err(|error| output::unwritable(&recipe, error))?;
            file.write_all(&head)?;
            (Vec::new(), 0)
        } else {
            let advice = "Choose another name, or replace it with --force.";
            earlier_runs(&old, &head, &recipe, plan).map_err(|why| refuse(format!("{why}. {advice}")))?
        };
        let end = file.seek(SeekFrom::Start((head.len() + length) as u64))?;
        file.set_len(end)?;
        Ok((Self(BufWriter::new(Box::new(file))), runs))
    }

    /// A table that keeps nothing, and so has no earlier runs.
    pub fn nowhere() -> (Self, Vec<Vec<Row>>) {
        (Self(BufWriter::new(Box::new(std::io::sink()))), Vec::new())
    }

    /// Adds the rows of one run in one write, so that an interruption leaves no half of them.
    pub fn add(&mut self, rows: &[Row]) -> Result<()> {
        Ok(self.0.write_all(&encoded(rows)?).and_then(|()| self.0.flush())?)
    }
}

pub fn encoded(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    Ok(writer.into_inner()?)
}

/// What [`whole_runs`] finds in an `old` table, or why that is not one to go on with.
fn earlier_runs(old: &[u8], head: &[u8], recipe: &Path, plan: &Plan) -> Result<(Vec<Vec<Row>>, usize), String> {
    let earlier = fs::read(recipe).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let earlier = earlier.ok_or_else(|| format!("it exists, with no {} to resume by", recipe.display()))?;
    let planned = plan.recipe();
    if let Some((key, _)) = planned.as_object().into_iter().flatten().find(|(key, value)| earlier[key] != **value) {
        return Err(format!("it holds another sweep, which differs in its `{key}`"));
    }
    match old.strip_prefix(head).and_then(|body| whole_runs(body, plan)) {
        None => Err("it has been changed since the sweep wrote it".into()),
        Some((runs, _)) if runs.len() as u64 > plan.runs() => Err(format!("it holds more than {} seeds", plan.seeds)),
        Some(found) => Ok(found),
    }
}

/// The complete runs at the start of `body`, and their length in bytes. None if a row is not the one planned.
fn whole_runs(body: &[u8], plan: &Plan) -> Option<(Vec<Vec<Row>>, usize)> {
    // A crash of the whole computer may have cut the last line short.
    let lines = &body[..body.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1)];
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(lines);
    let (mut runs, mut length, width) = (Vec::new(), 0, plan.header().len());
    loop {
        let mut rows = Vec::new();
        for key in plan.keys(runs.len() as u64) {
            let Some(row) = reader.deserialize::<Row>().next() else { return Some((runs, length)) };
            rows.push(row.ok().filter(|row| row.len() == width && row.starts_with(&key))?);
        }
        runs.push(rows);
        length = reader.position().byte() as usize;
    }
}
