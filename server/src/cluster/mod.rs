//! Many servers as one, on NATS.
//!
//! Each room has one owner, which holds its lease in NATS KV and keeps its log in JetStream. Any other node passes
//! requests on to the owner, and takes its frames once for all local viewers. Nothing here votes or tracks members:
//! the lease says who should run a room, and the log's sequence check stops anyone else who thinks that they do.

mod broadcast;
mod calls;
mod chunks;
mod directory;
mod leases;
mod log;
mod nats;
mod node;
mod owner;
mod record_store;
mod relay;
mod requests;
mod streams;
mod work_queue;
mod writes;

pub use nats::Nats;
pub use node::Cluster;
pub use owner::run;
