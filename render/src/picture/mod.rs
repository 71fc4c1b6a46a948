//! Worlds as pictures: one alone, or several on a contact sheet.

mod cell;
mod live;
mod plate;
mod strokes;
mod style;
mod view;

use std::io::{self, Write};
use std::ops::RangeInclusive;

use flockd_protocol::Scenario;
use flockd_protocol::scenario::Species;
use flockd_sim::World;
use tiny_skia::{Pixmap, Transform};

pub use cell::Cell;
use cell::Piece;
use strokes::Strokes;
pub use style::Style;
use style::{Fit, Look};
use view::Area;

use crate::file::{self, raster, svg};
use crate::marks::{Mark, Outline, Text};

/// The ticks that a picture covers, and when it is looked at.
#[derive(Clone, Debug)]
pub struct Timing {
    ticks: RangeInclusive<u64>,
    animated: bool,
    pens: bool,
}

impl Timing {
    /// For one PNG at the last of these ticks.
    pub fn still(ticks: RangeInclusive<u64>) -> Self {
        Self { ticks, animated: false, pens: false }
    }

    /// For one SVG at the last of these ticks.
    pub fn plotted(ticks: RangeInclusive<u64>) -> Self {
        Self { pens: true, ..Self::still(ticks) }
    }

    /// For frames at any of these ticks.
    pub fn animated(ticks: RangeInclusive<u64>) -> Self {
        Self { animated: true, ..Self::still(ticks) }
    }

    /// How many pieces of trail a cell has to keep in memory, one for a boid and tick. A still PNG keeps none.
    pub fn pieces_kept(&self, style: &Style, scenario: &Scenario) -> f64 {
        let start = if style.look == Look::Live { 0 } else { *self.ticks.start() };
        let of_species = |species: &Species| {
            let lifetime = f64::from(style.lifetime(species));
            let kept = self.pens || self.animated && lifetime.is_finite();
            f64::from(kept) * f64::from(species.population()) * lifetime.min((self.ticks.end() - start) as f64)
        };
        scenario.species.values().map(of_species).sum()
    }
}

/// A picture in the making. Each of its [cells](Picture::cells) follows one world. To write it, hand it those worlds
/// in the same order.
pub struct Picture {
    style: Style,
    size: [u32; 2],
    cells: Vec<Cell>,
    /// The frames and captions of a contact sheet.
    captions: Vec<Mark>,
}

impl Picture {
    /// A picture of `size` pixels, with a cell for each caption. A lone cell fills it, and shows no caption.
    pub fn new(style: Style, size: [u32; 2], timing: Timing, captions: &[String]) -> Self {
        let mut picture = Self { style, size, cells: Vec::new(), captions: Vec::new() };
        for (nth, caption) in captions.iter().enumerate() {
            let whole = [[0.0; 2], size.map(|side| side as f32)];
            let area = if captions.len() == 1 { whole } else { picture.lay_out(nth, captions.len(), caption) };
            picture.cells.push(Cell::new(picture.style.clone(), area, timing.clone()));
        }
        picture
    }

    /// The columns and rows of a sheet of `count` cells.
    pub fn grid(count: usize) -> [usize; 2] {
        let columns = (count as f64).sqrt().ceil() as usize;
        [columns, count.div_ceil(columns)]
    }

    /// Frames and captions the `nth` of `count` cells. Gives the pixels inside the frame.
    fn lay_out(&mut self, nth: usize, count: usize, caption: &str) -> Area {
        let (grid, faint) = (Self::grid(count), self.style.inks().theme.faint);
        let (place, pitch) = ([nth % grid[0], nth / grid[0]], [0, 1].map(|at| self.size[at] as f32 / grid[at] as f32));
        let corner = |share: [f32; 2]| [0, 1].map(|at| ((place[at] as f32 + share[at]) * pitch[at]).floor());
        let (low, high, size) = (corner([0.06, 0.04]), corner([0.94, 0.92]), 0.045 * pitch[1]);
        self.captions.push(Mark::Stroke(Outline::rectangle(low, high), faint.with_opacity(0.3), size / 16.0));
        self.captions.push(Mark::Text(Text::new(caption, corner([0.06, 0.98]), size, faint).within(high[0] - low[0])));
        [low, high]
    }

    /// The cells, in the order of their captions.
    pub fn cells(&mut self) -> &mut [Cell] {
        &mut self.cells
    }

    /// The picture as it is now, as rows of red, green, blue and opacity.
    pub fn pixels(&mut self, worlds: &[&World]) -> Vec<u8> {
        let (marks, mut pixmap) = (self.finish(worlds), raster::clear(self.size));
        self.paint(&mut pixmap, 0, &marks);
        pixmap.take_demultiplied()
    }

    /// Writes the picture as it is now, with the `recipe` that remakes it. Tells `painted` each number of rows done.
    pub fn write_png(
        &mut self,
        output: impl Write,
        worlds: &[&World],
        recipe: Option<&str>,
        mut painted: impl FnMut(u32),
    ) -> io::Result<()> {
        let marks = self.finish(worlds);
        file::write_png(output, self.size, self.style.background().is_some(), recipe, |band, top| {
            self.paint(band, top, &marks);
            painted(band.height());
        })
    }

    /// Writes a picture that was [plotted](Timing::plotted), with the `recipe` that remakes it.
    pub fn write_svg(&mut self, mut output: impl Write, worlds: &[&World], recipe: Option<&str>) -> io::Result<()> {
        let (marks, ground) = (self.finish(worlds), self.style.inks().ground);
        svg::open(&mut output, self.size, ground, recipe)?;
        if let (Some(ground), Look::Live) = (ground, self.style.look) {
            svg::mark(&mut output, &Mark::Fill(Outline::rectangle([0.0; 2], self.size.map(|it| it as f32)), ground))?;
        }
        Strokes::write(self.cells.iter().map(|cell| &cell.strokes), &mut output)?;
        marks.iter().chain(&self.captions).try_for_each(|mark| svg::mark(&mut output, mark))?;
        svg::close(output)
    }

    fn finish(&mut self, worlds: &[&World]) -> Vec<Mark> {
        self.cells.iter_mut().zip(worlds).flat_map(|(cell, world)| cell.finish(world)).collect()
    }

    fn paint(&self, band: &mut Pixmap, top: u32, marks: &[Mark]) {
        let inks = self.style.inks();
        if let Some(ground) = inks.ground {
            band.fill(raster::color(ground));
        }
        for plate in self.cells.iter().flat_map(|cell| &cell.plate) {
            plate.develop(band, top as usize, inks.ground.is_some() && inks.theme.is_dark());
        }
        for marks in [marks, &self.captions] {
            raster::paint(band, marks, Transform::from_translate(0.0, -(top as f32)));
        }
    }
}
