//! Looking at a world without changing it: metrics, explanations and lists of neighbors.

mod explain;
mod flock;
pub mod group;
pub(crate) mod metrics;
pub(crate) mod neighbors;
mod own_metrics;
mod probe;
mod union_find;
