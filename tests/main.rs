//! End to end: the real binary, and real servers.

mod drawing;
mod drawing_life;
mod folder;
mod layers;
mod manual;
mod measuring;
mod printing;
mod released;
mod replaying;
mod running;
#[cfg(unix)]
mod serving;
mod sweeping;
