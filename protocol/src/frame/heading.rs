//! Headings, in 256ths of a turn clockwise from the x axis.

/// A motion whose squared length in grid steps is under this says too little about the heading.
const TELLING: i64 = 16;

/// The heading that a viewer assumes after a boid has moved by `motion`.
///
/// The arc tangent is a parabola in whole numbers, so that every decoder gets the same answer.
pub fn after([x, y]: [i32; 2], before: u8) -> u8 {
    let (across, down) = (i64::from(x).abs(), i64::from(y).abs());
    if across * across + down * down < TELLING {
        return before;
    }
    let (low, high) = (across.min(down), across.max(down));
    let eighth = ((2 * low * (43 * high - 11 * low) + high * high) / (2 * high * high)) as u8;
    let quarter = if down > across { 64 - eighth } else { eighth };
    let half = if x < 0 { 128 - quarter } else { quarter };
    if y < 0 { half.wrapping_neg() } else { half }
}

/// The heading of a velocity, to within a degree, or none for a boid at rest.
pub fn of([x, y]: [f32; 2]) -> Option<u8> {
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()));
    let slope = low / high;
    let eighth = (slope * (43.0 - 11.0 * slope) + 0.5) as u8;
    let quarter = if y.abs() > x.abs() { 64 - eighth } else { eighth };
    let half = if x < 0.0 { 128 - quarter } else { quarter };
    (high > 0.0).then_some(if y < 0.0 { half.wrapping_neg() } else { half })
}
