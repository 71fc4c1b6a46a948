//! The size of a picture.

use anyhow::Result;
use flockd_protocol::input::excerpt;

use crate::failure::bad_input;

const SHORTEST_SIDE: u32 = 16;
/// The longest side and the most pixels of a still, which takes 8 bytes for each.
const STILL: (u32, u64) = (32_000, 250_000_000);
/// The same for an animation: enough for 8K.
const ANIMATED: (u32, u64) = (8_192, 36_000_000);

/// Reads `WxH` or a width. Without either, the long side is `usual`. `shape` is the width and height of the subject.
pub fn resolve(text: Option<&str>, shape: [f64; 2], usual: u32, animated: bool) -> Result<[u32; 2]> {
    let scaled = |factor: f64| shape.map(|side| ((side * factor).round() as u32).max(SHORTEST_SIDE));
    let Some(text) = text else { return Ok(scaled(f64::from(usual) / shape[0].max(shape[1]))) };
    let refuse = |why: String| bad_input(format!("--size {}: {why}", excerpt(text)));
    let sides: Result<Vec<u32>, _> = text.split(['x', 'X', '×']).map(|side| side.trim().parse()).collect();
    let size = match sides.as_deref() {
        Ok(&[width]) => [width, scaled(f64::from(width) / shape[0])[1]],
        Ok(&[width, height]) => [width, height],
        _ => return Err(refuse("give whole pixels, as in 1920x1080, or a width alone.".into())),
    };
    let ((longest, most), what) = if animated { (ANIMATED, "an animation") } else { (STILL, "a picture") };
    let sides_fit = size.iter().all(|side| (SHORTEST_SIDE..=longest).contains(side));
    if !sides_fit || u64::from(size[0]) * u64::from(size[1]) > most {
        let millions = most / 1_000_000;
        return Err(refuse(format!(
            "{what} has {SHORTEST_SIDE} to {longest} pixels a side, and {millions} million at most."
        )));
    }
    Ok(size)
}
