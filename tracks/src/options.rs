//! What people may say about a table that could be read in two ways.

#[derive(Clone, Default)]
pub struct Options {
    /// Each is `ROLE=NAME`, as in `id=track`.
    pub columns: Vec<String>,
    /// `point` or `comma`.
    pub decimal: Option<String>,
    /// What stands before an option's name in a message: `--` on a command line.
    pub dashes: &'static str,
}
