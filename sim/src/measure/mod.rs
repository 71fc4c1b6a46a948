//! Looking at a world without changing it: metrics, explanations and lists of neighbors.

mod explain;
mod flock;
mod probe;
pub mod group;
pub(crate) mod metrics;
pub(crate) mod neighbors;
mod own_metrics;
mod union_find;
