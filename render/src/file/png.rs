//! Pixels as PNG.

use std::io::{self, BufRead, Seek, Write};
use std::ops::Range;

use png::{ColorType, Decoder, Encoder, Limits, PixelDimensions, SrgbRenderingIntent, Unit};
use tiny_skia::Pixmap;

use super::{Sheet, raster};

/// The keyword of the text chunk that holds a recipe.
const KEYWORD: &str = "flockd";
/// Pixels that are painted at once. A large print never has to be in memory twice.
const BAND_PIXELS: u32 = 4 << 20;
const METERS_PER_INCH: f64 = 0.0254;

/// Writes a PNG band by band. `paint` is handed each clear band and the row at its top.
pub fn paint(
    output: impl Write,
    sheet: &Sheet,
    recipe: Option<&str>,
    mut paint: impl FnMut(&mut Pixmap, u32),
) -> io::Result<()> {
    write(output, sheet, recipe, |rows| {
        let mut band = raster::clear([sheet.size[0], rows.len() as u32]);
        paint(&mut band, rows.start);
        // Where all is opaque, there is nothing to divide by.
        if sheet.background.is_some() { band.take() } else { band.take_demultiplied() }
    })
}

/// Writes a PNG band by band. `pixels` gives the red, green, blue and opacity of each range of rows.
pub fn write(
    output: impl Write,
    sheet: &Sheet,
    recipe: Option<&str>,
    mut pixels: impl FnMut(Range<u32>) -> Vec<u8>,
) -> io::Result<()> {
    let [width, height] = sheet.size;
    let mut encoder = Encoder::new(output, width, height);
    encoder.set_color(if sheet.background.is_some() { ColorType::Rgb } else { ColorType::Rgba });
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    encoder.set_pixel_dims(sheet.paper.map(|paper| {
        let per_meter = (f64::from(paper.dpi) / METERS_PER_INCH).round() as u32;
        PixelDimensions { xppu: per_meter, yppu: per_meter, unit: Unit::Meter }
    }));
    if let Some(recipe) = recipe {
        encoder.add_itxt_chunk(KEYWORD.into(), recipe.into())?;
    }
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 20)?;
    let step = BAND_PIXELS / width;
    for top in (0..height).step_by(step as usize) {
        let mut bytes = pixels(top..height.min(top + step));
        if sheet.background.is_some() {
            bytes = bytes.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        }
        stream.write_all(&bytes)?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

/// Writes a PNG with no recipe, from the red, green, blue and opacity of all its pixels.
pub fn write_whole(output: impl Write, sheet: &Sheet, pixels: &[u8]) -> io::Result<()> {
    let start_of = |row: u32| row as usize * sheet.size[0] as usize * 4;
    write(output, sheet, None, |rows| pixels[start_of(rows.start)..start_of(rows.end)].into())
}

pub fn recipe_in(file: impl BufRead + Seek, most_bytes: usize) -> io::Result<Option<String>> {
    let reader = Decoder::new_with_limits(file, Limits { bytes: most_bytes }).read_info()?;
    let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD && !chunk.compressed);
    Ok(chunk.map(|chunk| chunk.get_text()).transpose()?)
}
