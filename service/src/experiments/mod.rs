//! The server's experiments. `flockd_lab` knows what their runs are; this part keeps them, and gets them run.
//!
//! All that is known of an experiment is records in a `RecordStore`. A change is a record that is written and then read back,
//! so one server and the nodes of a cluster work alike. Runs wait in a `Queue`. A run has the same rows wherever and
//! however often it is done, so it is safe to hand it out again whenever it is not known to be done.

mod design;
mod experiment;
mod lab;
mod limits;
mod queue;
mod setup;
mod sweep;
mod workers;

pub use design::{Design, ENTRIES, File};
pub use experiment::Progress;
pub use lab::Lab;
pub use limits::BOIDS;
pub use queue::{Claim, LocalQueue, Queue, Ticket};
pub use setup::{Setup, Work};
pub use workers::{Runner, run};
