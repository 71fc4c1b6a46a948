//! End to end: the real binary, and real servers.

mod drawing;
mod folder;
mod manual;
mod replaying;
mod running;
#[cfg(unix)]
mod serving;
mod sweeping;
