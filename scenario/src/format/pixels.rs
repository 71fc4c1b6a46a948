//! The pixels that a scenario stores for a field's `picture` or `text`.

use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flockd_imaging::Image;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Terrain, limits};

/// Bytes in a stored PNG. In Base64, those of all fields fit into a scenario file.
const PNG_BYTES: usize = 330_000;
/// Pixels in one.
const MOST_PIXELS: u64 = 2 * limits::FIELD_CELLS;

/// A picture or a text, as pixels.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pixels {
    /// The `picture` or the `text` that they were made from.
    #[schemars(length(max = limits::CONDITION_LENGTH))]
    pub of: String,
    /// A PNG file, in Base64.
    #[schemars(length(max = PNG_BYTES / 3 * 4))]
    png: Arc<str>,
    #[serde(skip)]
    image: Arc<OnceLock<Option<Image>>>,
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        self.of == other.of && (Arc::ptr_eq(&self.png, &other.png) || self.png == other.png)
    }
}

impl std::fmt::Debug for Pixels {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Pixels of {:?}", self.of)
    }
}

impl Pixels {
    pub(crate) fn new(of: &str, image: &Image) -> Self {
        Self { of: of.into(), png: BASE64_STANDARD.encode(image.to_png(PNG_BYTES)).into(), image: Arc::default() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.png.len()
    }

    /// The picture as it lies in a world: whole, centered, and as large as fits. None if it is damaged.
    pub fn fitted(&self, world: &Terrain) -> Option<FittedImage<'_>> {
        let decode = || {
            // Decoders of JPEG round differently, and a run must not depend on that.
            let png = BASE64_STANDARD.decode(&*self.png).ok().filter(|bytes| bytes.starts_with(b"\x89PNG"))?;
            Image::read(&png, [f64::INFINITY; 2], MOST_PIXELS).ok()
        };
        let image = self.image.get_or_init(decode).as_ref()?;
        let [columns, rows] = image.size().map(f64::from);
        let scale = (columns / world.width).max(rows / world.height);
        let origin = [(columns - world.width * scale) / 2.0, (rows - world.height * scale) / 2.0];
        Some(FittedImage { image, scale, origin })
    }
}

/// A picture in a world, with black around it.
#[derive(Clone, Copy)]
pub struct FittedImage<'a> {
    image: &'a Image,
    /// Pixels to a world unit, and the world's top left corner in pixels.
    scale: f64,
    origin: [f64; 2],
}

impl FittedImage<'_> {
    /// The red, green and blue at a point of the world.
    pub fn color(&self, point: [f32; 2]) -> [u8; 3] {
        let at = [0, 1].map(|axis| self.origin[axis] + f64::from(point[axis]) * self.scale);
        let is_inside = (0..2).all(|axis| (0.0..self.image.size()[axis].into()).contains(&at[axis]));
        if is_inside { self.image.pixel(at.map(|at| at as u32)) } else { [0; 3] }
    }

    /// The mean brightness between two corners, from 0 to 1: the luma of ITU-R BT.709.
    pub fn brightness(&self, corners: [[f64; 2]; 2]) -> f64 {
        let [across, down] = [0, 1].map(|axis| {
            let [low, high] = corners.map(|corner| self.origin[axis] + corner[axis] * self.scale);
            let share = move |pixel: u32| (high.min(f64::from(pixel) + 1.0) - low.max(pixel.into())) / (high - low);
            (low as u32..(high.ceil() as u32).min(self.image.size()[axis])).map(move |pixel| (pixel, share(pixel)))
        });
        let pixels = down.flat_map(|(y, height)| across.clone().map(move |(x, width)| ([x, y], width * height)));
        let luma = |[red, green, blue]: [f64; 3]| (2126.0 * red + 7152.0 * green + 722.0 * blue) / 2_550_000.0;
        pixels.map(|(pixel, share)| share * luma(self.image.pixel(pixel).map(f64::from))).sum()
    }
}
