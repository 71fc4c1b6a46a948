//! The exact, repeatable flocking engine of flockd
