//! The space that the animals move in.

/// A rectangle: its lowest and its highest x and y.
pub type Area = [[f64; 2]; 2];

/// An endless plane, or one that wraps round after this width and height.
#[derive(Clone, Copy, Default)]
pub struct Plane(pub Option<[f64; 2]>);

impl Plane {
    /// The spot within the width and height that stands for `spot`.
    pub(crate) fn inside(self, spot: [f64; 2]) -> [f64; 2] {
        self.0.map_or(spot, |sides| [0, 1].map(|axis| spot[axis].rem_euclid(sides[axis])))
    }

    /// The shortest offset from one spot inside to another.
    pub(crate) fn offset(self, from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| match (to[axis] - from[axis], self.0) {
            (d, Some(sides)) if d.abs() > sides[axis] / 2.0 => d - sides[axis].copysign(d),
            (d, _) => d,
        })
    }

    pub(crate) fn square(self, from: [f64; 2], to: [f64; 2]) -> f64 {
        let [x, y] = self.offset(from, to);
        x * x + y * y
    }

    /// The least and the most that the squared distance from a spot in one area to a spot in another can be.
    pub(crate) fn squares(self, [low, high]: &Area, [other_low, other_high]: &Area) -> [f64; 2] {
        let [x, y] = [0, 1].map(|axis| {
            let near = (low[axis] - other_high[axis]).max(other_low[axis] - high[axis]).max(0.0);
            let far = (high[axis] - other_low[axis]).max(other_high[axis] - low[axis]);
            self.0.map_or([near, far], |sides| [near.min(sides[axis] - far), far.min(sides[axis] - near)])
        });
        [0, 1].map(|end| x[end] * x[end] + y[end] * y[end])
    }
}
