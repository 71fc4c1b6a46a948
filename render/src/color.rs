//! Colors, and the palettes that have names.

use std::fmt;

/// Red, green, blue and opacity, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub [f32; 4]);

pub const WHITE: Color = Color::hex(0xffffff);
pub const BLACK: Color = Color::hex(0x000000);

impl Color {
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0])
    }

    /// Reads `#rrggbb`. The `#` may be left out, since a shell takes it for a comment.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        let valid = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        u32::from_str_radix(digits, 16).ok().filter(|_| valid).map(Self::hex)
    }

    pub fn opacity(self) -> f32 {
        self.0[3]
    }

    pub fn with_opacity(self, opacity: f32) -> Self {
        let [red, green, blue, _] = self.0;
        Self([red, green, blue, opacity])
    }

    /// `share` of the way from this color to another.
    pub fn mix(self, other: Self, share: f32) -> Self {
        Self([0, 1, 2, 3].map(|part| self.0[part] + (other.0[part] - self.0[part]) * share))
    }

    /// With its red, green and blue multiplied by its opacity.
    pub fn premultiplied(self) -> Self {
        Self(self.0.map(|part| part * self.opacity())).with_opacity(self.opacity())
    }

    pub fn luma(self) -> f32 {
        0.2126 * self.0[0] + 0.7152 * self.0[1] + 0.0722 * self.0[2]
    }

    pub fn bytes(self) -> [u8; 4] {
        self.0.map(|part| (part * 255.0 + 0.5) as u8)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue, _] = self.bytes();
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The colors of the live page.
pub struct Theme {
    pub background: Color,
    pub ink: Color,
    pub faint: Color,
    pub food: Color,
    pub obstacle: Color,
    pub obstacle_rim: Color,
    pub wall: Color,
    pub grass: Color,
    /// From the low end of a trait's range to the high end.
    pub ramp: [Color; 3],
    /// How much darker than a boid its rim is. On a light background a dark rim keeps white boids visible.
    pub rim: f32,
    series: [u32; 8],
    lightness: f32,
}

pub const DARK: Theme = Theme {
    background: Color::hex(0x0c1222),
    ink: Color::hex(0xe8edf7),
    faint: Color::hex(0x9aa7c0),
    food: Color::hex(0xb6f05a),
    obstacle: Color::hex(0x1b2540),
    obstacle_rim: Color::hex(0x394870),
    wall: Color::hex(0x8496c4),
    grass: Color::hex(0x1a5034),
    ramp: [Color::hex(0x6f83ff), Color::hex(0x4fdcd0), Color::hex(0xffe45e)],
    rim: 0.0,
    series: flockd_scenario::SPECIES_COLORS,
    lightness: 0.66,
};

pub const LIGHT: Theme = Theme {
    background: Color::hex(0xf7f4ec),
    ink: Color::hex(0x1b2233),
    faint: Color::hex(0x555f75),
    food: Color::hex(0x3d8a0c),
    obstacle: Color::hex(0xddd7c7),
    obstacle_rim: Color::hex(0xa9a18b),
    wall: Color::hex(0x5d5748),
    grass: Color::hex(0xbfdd9f),
    ramp: [Color::hex(0x3a2fa8), Color::hex(0x0f9b9b), Color::hex(0xf0b400)],
    rim: 0.45,
    series: [0xc26a00, 0x0b6fc2, 0xc22f7c, 0x0a8560, 0x857a00, 0x6d4bd1, 0xc93c1c, 0x55607a],
    lightness: 0.48,
};

impl Theme {
    pub fn is_dark(&self) -> bool {
        self.background.luma() < 0.5
    }

    /// The color of the nth species, rule or line.
    pub fn series(&self, nth: usize) -> Color {
        Color::hex(self.series[nth % self.series.len()])
    }

    /// A hue, in turns of the wheel.
    pub fn hue(&self, turns: f32) -> Color {
        let reach = 0.85 * self.lightness.min(1.0 - self.lightness);
        let [red, green, blue] = [0.0, 8.0, 4.0].map(|offset: f32| {
            let sector = (offset + turns * 12.0) % 12.0;
            self.lightness - reach * (sector - 3.0).min(9.0 - sector).clamp(-1.0, 1.0)
        });
        Color([red, green, blue, 1.0])
    }

    /// `color`, lightened if it would be lost on this background.
    pub fn legible(&self, color: Color) -> Color {
        const LEAST_LUMA: f32 = 105.0 / 255.0;
        let lost = self.is_dark() && color.luma() < LEAST_LUMA;
        if lost { color.mix(WHITE, (LEAST_LUMA - color.luma()) / (1.0 - color.luma())) } else { color }
    }
}

/// Each palette's name, the background that it is made for, and its colors.
pub const PALETTES: [(&str, u32, &[u32]); 7] = [
    ("aurora", 0x050a18, &[0x7a4dff, 0x2f8bff, 0x19d3c5, 0x9cf25e]),
    ("ember", 0x0d0608, &[0x9c1a4a, 0xe8442e, 0xff9a2e, 0xffe39a]),
    ("ocean", 0x03101f, &[0x1746c9, 0x1596d6, 0x4fdcd0, 0xe0fff4]),
    ("dusk", 0x0e0a1f, &[0x3f55e0, 0xa04be0, 0xff5c8a, 0xffb85c]),
    ("ink", 0xf7f4ec, &[0x16181f]),
    ("indigo", 0xf7f4ec, &[0x101f4d, 0x1f4e9c, 0x3f8fb5, 0xd1452c]),
    ("moss", 0xf4f1e4, &[0x12352b, 0x2f6b3f, 0x8a9a2b, 0xc9801f]),
];

/// The color at `share` of the way through `stops`.
pub fn gradient(stops: &[Color], share: f32) -> Color {
    let index = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    stops[index as usize].mix(stops[index.ceil() as usize], index.fract())
}
