//! Where results and progress go.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::bad_input;

pub type Writer = BufWriter<Box<dyn Write + Send>>;

/// Whether `path` stands for standard output.
pub fn is_standard(path: &Path) -> bool {
    path == "-"
}

/// A path's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Checks, before any work is done, that each flag names a file of its own that can be made, and none the `input`.
pub fn check<'a>(input: &str, outputs: impl IntoIterator<Item = (&'a str, &'a Option<PathBuf>)>) -> Result<()> {
    let mut taken: Vec<_> = fs::canonicalize(input).map(|path| ("the input", path)).into_iter().collect();
    for (flag, path) in outputs.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?))) {
        let refuse = |why: String| bad_input(format!("{flag} {}: {why}", path.display()));
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let Some(name) = path.file_name().filter(|_| !path.is_dir()) else {
            return Err(refuse("this is a folder. Name a file.".into()));
        };
        let Some(folder) = fs::canonicalize(folder).ok().filter(|folder| folder.is_dir()) else {
            return Err(refuse(format!("there is no folder {}. Make it first.", folder.display())));
        };
        let whole = fs::canonicalize(path).unwrap_or_else(|_| folder.join(name));
        if let Some((other, _)) = taken.iter().find(|(_, known)| *known == whole) {
            return Err(refuse(format!("this is also {other}. Give it a file of its own.")));
        }
        taken.push((flag, whole));
    }
    Ok(())
}

/// Opens a file or standard output, and says so if that replaces a file.
pub fn create(path: &Path) -> Result<Writer> {
    if is_standard(path) {
        return Ok(BufWriter::new(Box::new(io::stdout())));
    }
    let replaces = fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0);
    let file = File::create(path).map_err(|error| unwritable(path, error))?;
    if replaces {
        eprintln!("note: replacing {}", path.display());
    }
    Ok(BufWriter::new(Box::new(file)))
}

pub fn unwritable(path: &Path, error: io::Error) -> anyhow::Error {
    bad_input(format!("cannot write {}: {error}. Choose another place.", path.display()))
}

/// A progress bar with the time left. It shows only on a terminal.
pub fn progress(label: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    let bar = ProgressBar::new(steps).with_style(style.expect("the template is valid"));
    bar.with_message(label).with_finish(ProgressFinish::AndClear)
}
