//! Experiments, tournaments, the tracks of real animals, and the CSV tables that they write.
//!
//! This crate starts no thread and reads no clock, and only [`files`] opens a file.
#![allow(missing_docs)]

pub mod experiment;
pub mod files;
pub mod messages;
pub mod table;
pub mod tournament;
pub mod tracks;
