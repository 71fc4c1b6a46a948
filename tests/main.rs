//! End to end: the real binary, and real servers.

mod drawing;
mod drawing_life;
mod exporting;
mod fields;
mod folder;
mod manual;
mod measuring;
mod messages;
mod printing;
mod released;
mod replaying;
mod running;
#[cfg(unix)]
mod serving;
mod sweeping;
mod tournaments;
