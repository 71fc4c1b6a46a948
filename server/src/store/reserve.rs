//! Disk space kept back, because SQLite needs some even to delete.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

const BYTES: usize = 8 << 20;
/// The most that file systems compress as one piece.
const BLOCK: usize = 128 << 10;

/// A file that holds nothing but space.
pub struct Reserve(pub PathBuf);

impl Reserve {
    /// Takes the space, if as much again is left for the database.
    pub fn fill(&self) {
        if self.0.metadata().is_ok_and(|file| file.len() == BYTES as u64) {
            return;
        }
        // Zeros would take no space on a disk that compresses.
        let mut block = vec![0u8; BLOCK];
        rand::fill(&mut block[..]);
        let taken = File::create(&self.0).and_then(|mut file| {
            (0..2 * BYTES / BLOCK).try_for_each(|_| file.write_all(&block))?;
            file.set_len(BYTES as u64)
        });
        if taken.is_err() {
            self.release();
        }
    }

    pub fn release(&self) {
        _ = fs::remove_file(&self.0);
    }
}
