//! The CSV file of a sweep, which is valid after every run and can be taken up again.

use std::fs::{self, OpenOptions};
use std::io::{BufWriter, Write};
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
        let is_file = !output::is_standard(path) && (path.is_file() || !path.exists());
        let mark = if is_file && plan.has_wide_letters() { BYTE_ORDER_MARK } else { "" };
        let head = [mark.as_bytes(), &encoded(&[plan.header()])?].concat();
        let recipe = path.with_file_name(format!("{}.sweep", path.file_name().unwrap_or_default().display()));
        let old = if is_file && !afresh && path.exists() { fs::read(path)? } else { Vec::new() };
        if old.is_empty() {
            let mut table = Self(output::create(path)?);
            if is_file {
                let text = format!("{:#}\n", plan.recipe());
                fs::write(&recipe, text).map_err(|error| output::unwritable(&recipe, error))?;
            }
            return table.write(&head).map(|()| (table, Vec::new()));
        }

        let refuse = |why: String| {
            bad_input(format!("--out {}: {why}. Choose another name, or replace it with --force.", path.display()))
        };
        let earlier = fs::read(&recipe).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        let earlier = earlier.ok_or_else(|| refuse(format!("it exists, with no {} to resume by", recipe.display())))?;
        let planned = plan.recipe();
        if let Some((key, _)) = planned.as_object().into_iter().flatten().find(|(key, value)| earlier[key] != **value) {
            return Err(refuse(format!("it holds another sweep, which differs in its `{key}`")));
        }
        let edited = || refuse("it has been changed since the sweep wrote it".into());
        let (runs, length) = old.strip_prefix(&*head).and_then(|body| whole_runs(body, plan)).ok_or_else(edited)?;
        if runs.len() as u64 > plan.runs() {
            return Err(refuse(format!("it holds more than {} seeds", plan.seeds)));
        }
        let unwritable = |error| output::unwritable(path, error);
        OpenOptions::new().write(true).open(path).map_err(unwritable)?.set_len((head.len() + length) as u64)?;
        let file = OpenOptions::new().append(true).open(path).map_err(unwritable)?;
        Ok((Self(BufWriter::new(Box::new(file))), runs))
    }

    /// A table that keeps nothing, and so has no earlier runs.
    pub fn nowhere() -> (Self, Vec<Vec<Row>>) {
        (Self(BufWriter::new(Box::new(std::io::sink()))), Vec::new())
    }

    /// Adds the rows of one run in one write, so that an interruption leaves no half of them.
    pub fn add(&mut self, rows: &[Row]) -> Result<()> {
        self.write(&encoded(rows)?)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.0.write_all(bytes).and_then(|()| self.0.flush())?)
    }
}

pub fn encoded(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.iter().try_for_each(|row| writer.write_record(row))?;
    Ok(writer.into_inner()?)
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
