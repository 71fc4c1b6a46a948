//! The file formats: PNG, SVG and GIF, and the recipe that the first two carry.

mod gif;
pub mod raster;
pub mod svg;

use std::io::{self, BufRead, Read, Seek, Write};

use tiny_skia::Pixmap;

pub use gif::Gif;

/// The keyword of the PNG text chunk that holds a recipe.
const KEYWORD: &str = "flockd";
/// Pixels that are painted at once. A large print never has to be in memory twice.
const BAND_PIXELS: u32 = 4 << 20;
/// The most bytes of a file that are searched for its recipe.
const RECIPE_BYTES: usize = 768 << 20;

/// Writes a PNG band by band. `paint` is handed each clear band and the row at its top.
pub fn write_png(
    output: impl Write,
    [width, height]: [u32; 2],
    opaque: bool,
    recipe: Option<&str>,
    mut paint: impl FnMut(&mut Pixmap, u32),
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(output, width, height);
    encoder.set_color(if opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    if let Some(recipe) = recipe {
        encoder.add_itxt_chunk(KEYWORD.into(), recipe.into())?;
    }
    let mut writer = encoder.write_header()?;
    let mut rows = writer.stream_writer_with_size(1 << 20)?;
    let step = BAND_PIXELS / width;
    for top in (0..height).step_by(step as usize) {
        let mut band = raster::clear([width, step.min(height - top)]);
        paint(&mut band, top);
        let bytes = match opaque {
            true => band.pixels().iter().flat_map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect(),
            false => band.take_demultiplied(),
        };
        rows.write_all(&bytes)?;
    }
    rows.finish()?;
    Ok(writer.finish()?)
}

/// The recipe that is stored in a PNG or SVG file, if it has one.
pub fn recipe_in(mut file: impl BufRead + Seek) -> io::Result<Option<String>> {
    if file.fill_buf()?.starts_with(b"\x89PNG") {
        let reader = png::Decoder::new_with_limits(file, png::Limits { bytes: RECIPE_BYTES }).read_info()?;
        let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD && !chunk.compressed);
        return Ok(chunk.map(|chunk| chunk.get_text()).transpose()?);
    }
    let mut text = String::new();
    file.take(RECIPE_BYTES as u64).read_to_string(&mut text)?;
    Ok(svg::recipe_in(&text))
}
