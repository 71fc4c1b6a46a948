//! Pixels from a PNG or a JPEG, and from text.
//!
//! The only files that this crate opens are the system's fonts, for letters that its own font lacks.

pub mod font;
mod lettering;
mod photo;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbImage, imageops};
pub use lettering::LetteringError;
pub use photo::{MOST_PIXELS, PhotoError};

/// A picture with no transparency.
#[derive(Clone, Debug, PartialEq)]
pub struct Image(RgbImage);

impl Image {
    /// Its width and height, which are 1 or more.
    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    /// The red, green and blue of a pixel.
    pub fn pixel(&self, [x, y]: [u32; 2]) -> [u8; 3] {
        self.0.get_pixel(x, y).0
    }

    /// It as a PNG, made smaller until that has no more than `most_bytes`.
    pub fn to_png(&self, most_bytes: usize) -> Vec<u8> {
        let mut png = encoded(self.0.clone());
        let mut factor = 1.0;
        while png.len() > most_bytes {
            factor *= 0.95 * (most_bytes as f64 / png.len() as f64).sqrt();
            let [width, height] = scaled(self.size(), factor);
            png = encoded(imageops::thumbnail(&self.0, width, height));
        }
        png
    }
}

fn scaled(size: [u32; 2], factor: f64) -> [u32; 2] {
    size.map(|side| ((f64::from(side) * factor).round() as u32).max(1))
}

fn encoded(pixels: RgbImage) -> Vec<u8> {
    let is_gray = pixels.pixels().all(|pixel| pixel.0 == [pixel[0]; 3]);
    let image = DynamicImage::from(pixels);
    let mut png = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Default, FilterType::Adaptive);
    (if is_gray { image.into_luma8().into() } else { image })
        .write_with_encoder(encoder)
        .expect("writing to memory does not fail");
    png
}
