//! Vectors, random numbers and the geometry of the world, all with the same bits on every CPU.

pub mod elementary;
pub mod lattice;
pub mod operations;
pub mod random;
pub mod simd;
pub mod space;
pub mod vectors;
