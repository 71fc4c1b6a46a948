//! Trails building up, as light does on a photographic plate.
//!
//! A path library would round each faint stroke to 8 bits, and leave a bead where two pieces of a trail meet. Here
//! each piece adds its exact share of a pixel to that pixel's density, so pieces join without a seam, and thousands of
//! faint ones still add up. It takes 8 bytes a pixel.

use tiny_skia::{Pixmap, PremultipliedColorU8};

use super::piece::Piece;
use crate::color::{Color, WHITE};
use crate::marks::Area;

/// A density of 1 lets 37% of the ground show through. 16 bits hold up to 16.
const DENSITY_STEPS: f32 = 4096.0;
const FULL: f32 = u16::MAX as f32;

pub struct Plate {
    /// The picture's pixel at its top left.
    corner: [usize; 2],
    size: [usize; 2],
    /// The mean color of all that fell on each pixel, and its density.
    grains: Vec<[u16; 4]>,
}

impl Plate {
    pub fn new([low, high]: Area) -> Self {
        let size = [0, 1].map(|axis| (high[axis] - low[axis]) as usize);
        Self { corner: low.map(|at| at as usize), size, grains: vec![[0; 4]; size[0] * size[1]] }
    }

    pub fn wipe(&mut self) {
        self.grains.fill([0; 4]);
    }

    pub fn expose(&mut self, piece: &Piece) {
        let [from, to] = piece.ends.map(|end| [0, 1].map(|axis| end[axis] - self.corner[axis] as f32));
        let length = (to[0] - from[0]).hypot(to[1] - from[1]).max(f32::MIN_POSITIVE);
        let way = [0, 1].map(|axis| (to[axis] - from[axis]) / length);
        let half = piece.width / 2.0;
        let density = -(1.0 - piece.color.opacity().min(0.99)).ln() * DENSITY_STEPS;
        let [columns, rows] = [0, 1].map(|axis| {
            let reach = (half + 0.5) * way[1 - axis].abs() + 0.5 * way[axis].abs();
            let (low, high) = (from[axis].min(to[axis]) - reach, from[axis].max(to[axis]) + reach);
            (low + 0.5) as usize..((high + 0.5) as usize).min(self.size[axis])
        });
        // How much of a pixel's width, around `middle`, lies between two bounds.
        let overlap = |middle: f32, low: f32, high: f32| ((middle + 0.5).min(high) - (middle - 0.5).max(low)).max(0.0);
        for row in rows {
            let y = row as f32 + 0.5 - from[1];
            for column in columns.clone() {
                let x = column as f32 + 0.5 - from[0];
                let (along, across) = (x * way[0] + y * way[1], y * way[0] - x * way[1]);
                let added = density * overlap(along, 0.0, length) * overlap(across, -half, half);
                if added >= 0.5 {
                    let grain = &mut self.grains[row * self.size[0] + column];
                    let total = f32::from(grain[3]) + added;
                    for (part, ink) in grain[..3].iter_mut().zip(piece.color.0) {
                        *part = (f32::from(*part) + (ink * FULL - f32::from(*part)) * (added / total) + 0.5) as u16;
                    }
                    grain[3] = (total + 0.5) as u16;
                }
            }
        }
    }

    /// Lays the plate over a band of the picture that begins at row `top`. With `glow`, dense spots burn white.
    pub fn develop(&self, band: &mut Pixmap, top: usize, glow: bool) {
        let width = band.width() as usize;
        for (row, pixels) in (top..).zip(band.pixels_mut().chunks_mut(width)) {
            let Some(row) = row.checked_sub(self.corner[1]).filter(|&row| row < self.size[1]) else { continue };
            let grains = &self.grains[row * self.size[0]..][..self.size[0]];
            for (pixel, grain) in pixels[self.corner[0]..].iter_mut().zip(grains).filter(|(_, grain)| grain[3] > 0) {
                let density = f32::from(grain[3]) / DENSITY_STEPS;
                let ink = Color(grain.map(|part| f32::from(part) / FULL)).with_opacity(1.0);
                let ink = if glow { ink.mix(WHITE, 0.8 * density.powi(2) / (density.powi(2) + 25.0)) } else { ink };
                let under =
                    [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()].map(|part| f32::from(part) / 255.0);
                let [red, green, blue, alpha] = ink.mix(Color(under), (-density).exp()).bytes();
                *pixel = PremultipliedColorU8::from_rgba(red.min(alpha), green.min(alpha), blue.min(alpha), alpha)
                    .unwrap_or(*pixel);
            }
        }
    }
}
