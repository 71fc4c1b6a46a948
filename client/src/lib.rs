//! A typed async client for a flockd server
