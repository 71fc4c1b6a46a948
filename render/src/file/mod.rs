//! The file formats: PNG, SVG and GIF, and the recipe that the first two carry.

mod gif;
pub mod png;
pub mod raster;
mod sheet;
pub mod svg;

use std::io::{self, BufRead, Read, Seek};

pub use gif::Gif;
pub use sheet::{Paper, Sheet};

/// The most bytes of a file that are searched for its recipe.
const RECIPE_BYTES: usize = 768 << 20;

/// The recipe that is stored in a PNG or SVG file, if it has one.
pub fn recipe_in(mut file: impl BufRead + Seek) -> io::Result<Option<String>> {
    if file.fill_buf()?.starts_with(b"\x89PNG") {
        return png::recipe_in(file, RECIPE_BYTES);
    }
    let mut text = String::new();
    file.take(RECIPE_BYTES as u64).read_to_string(&mut text)?;
    Ok(svg::recipe_in(&text))
}
