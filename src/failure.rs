//! How the command ends when something is wrong: status 2 for bad input, and 1 for anything else.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

/// A mistake in what the user typed or wrote.
#[derive(Debug)]
struct BadInput(String);

impl Display for BadInput {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

/// An error that is the user's to mend.
pub fn bad_input(message: impl Display) -> anyhow::Error {
    BadInput(message.to_string()).into()
}

pub fn report(error: anyhow::Error) -> ExitCode {
    // The reader has had enough, as `head` does.
    if error.chain().any(|cause| cause.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe))
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<BadInput>() { 2 } else { 1 })
}
