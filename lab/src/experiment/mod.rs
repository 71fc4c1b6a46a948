//! Experiments: which runs they have, what each measures, and the means, figure and verdict that follow.
//!
//! `flockd sweep`, Python and the server all run theirs through this module, so their tables have the same bytes.

mod differences;
mod figure;
mod labels;
mod plan;
mod run;
mod start;
mod summary;
mod vary;
mod verdict;

pub use differences::differences;
pub use figure::Figure;
pub use labels::{Label, metric_label, metric_label_in};
pub use plan::{Plan, Row, Sampling};
pub use run::Ending;
pub use start::{Source, Start};
pub use summary::{Summary, chosen, metric_index, species_index};
pub use vary::Vary;
pub(crate) use verdict::short;
pub use verdict::{Group, verdict};
