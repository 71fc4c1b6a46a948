//! Reading a PNG or a JPEG.

use std::io::Cursor;

use image::imageops::FilterType;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, RgbImage, imageops};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::{Image, scaled};

/// Pixels in a file. A phone's camera of 64 megapixels stays under it.
pub const MOST_PIXELS: u64 = 70_000_000;
/// Bytes that its pixels may take once they are unpacked.
const MOST_BYTES: u64 = 4 * MOST_PIXELS;
/// No part of a color that counts as black is brighter.
const BLACK: u8 = 48;

/// Why a file gives no picture.
#[derive(Debug, PartialEq)]
pub enum PhotoError {
    /// It is no PNG or JPEG. This names its format, if that is another for pictures.
    OtherFormat(Option<String>),
    /// It claims this width and height.
    TooLarge([u32; 2]),
    /// It is cut short, or does not decode.
    Damaged,
}

impl From<ImageError> for PhotoError {
    fn from(_: ImageError) -> Self {
        Self::Damaged
    }
}

impl Image {
    /// The picture in a file: upright, over black, and shrunk until it fits into a width and a height. One with over
    /// `most_pixels` is refused before it is unpacked.
    pub fn read(bytes: &[u8], mut room: [f64; 2], most_pixels: u64) -> Result<Self, PhotoError> {
        let format = format_of(bytes)?;
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.limits(Limits::default());
        let mut decoder = reader.into_decoder()?;
        let size: [u32; 2] = decoder.dimensions().into();
        if u64::from(size[0]) * u64::from(size[1]) > most_pixels || decoder.total_bytes() > MOST_BYTES {
            return Err(PhotoError::TooLarge(size));
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut probe = DynamicImage::new_luma8(2, 1);
        probe.apply_orientation(orientation);
        if probe.width() == 1 {
            room.reverse();
        }
        let pixels = match format {
            ImageFormat::Jpeg => whole_jpeg(bytes, size).ok_or(PhotoError::Damaged)?,
            _ => over_black(DynamicImage::from_decoder(decoder)?),
        };
        let factor = (room[0] / f64::from(size[0])).min(room[1] / f64::from(size[1]));
        let mut image = DynamicImage::from(if factor < 1.0 { shrunk(pixels, factor) } else { pixels });
        image.apply_orientation(orientation);
        Ok(Self(image.into_rgb8()))
    }
}

fn format_of(bytes: &[u8]) -> Result<ImageFormat, PhotoError> {
    match image::guess_format(bytes) {
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => Ok(format),
        Ok(other) => Err(PhotoError::OtherFormat(other.extensions_str().first().map(|name| name.to_uppercase()))),
        // An iPhone's own format.
        Err(_) => Err(PhotoError::OtherFormat((bytes.get(4..11) == Some(b"ftyphei")).then(|| "HEIC".into()))),
    }
}

/// The `image` crate fills in what a JPEG lacks with gray. This forgives only stray bytes between its headers, which some
/// cameras write.
fn whole_jpeg(bytes: &[u8], [width, height]: [u32; 2]) -> Option<RgbImage> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().ok()?;
    decoder.set_options(decoder.options().set_strict_mode(true));
    RgbImage::from_raw(width, height, decoder.decode().ok()?)
}

fn shrunk(mut pixels: RgbImage, factor: f64) -> RgbImage {
    let size = pixels.dimensions().into();
    // A thumbnail is quick, but is off by up to half of its own pixel.
    if factor < 1.0 / 16.0 {
        let [width, height] = scaled(size, 4.0 * factor);
        pixels = imageops::thumbnail(&pixels, width, height);
    }
    let [width, height] = scaled(size, factor);
    imageops::resize(&pixels, width, height, FilterType::Triangle)
}

/// A black shape on a clear ground would vanish, so it is made white.
fn over_black(image: DynamicImage) -> RgbImage {
    if !image.has_alpha() {
        return image.into_rgb8();
    }
    let (width, height) = (image.width(), image.height());
    let mut bytes = image.into_rgba8().into_raw();
    let all = || bytes.as_chunks::<4>().0.iter();
    let is_shape =
        all().any(|it| it[3] == 0) && all().all(|it| it[3] == 0 || it[..3].iter().all(|&part| part <= BLACK));
    for pixel in 0..bytes.len() / 4 {
        let opacity = u16::from(bytes[4 * pixel + 3]);
        for part in 0..3 {
            let color = if is_shape { u8::MAX } else { bytes[4 * pixel + part] };
            bytes[3 * pixel + part] = ((u16::from(color) * opacity + 127) / 255) as u8;
        }
    }
    bytes.truncate(bytes.len() / 4 * 3);
    RgbImage::from_raw(width, height, bytes).expect("there are three bytes for each pixel")
}
