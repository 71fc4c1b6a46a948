//! Worlds as pictures: one alone, or several on a contact sheet.

mod cell;
mod density;
mod fields;
mod grass;
mod legend;
mod life;
mod live;
mod segment;
mod strokes;
mod style;
mod timing;
mod view;

use std::io::{self, Write};

pub use cell::Cell;
use cell::Layers;
use flockd_sim::World;
use strokes::Strokes;
use style::Look;
pub use style::Style;
pub use timing::Timing;
use tiny_skia::{Pixmap, Transform};

use crate::file::{Paper, Sheet, png, raster, svg};
use crate::marks::{Area, Mark, Outline, Text};

/// A picture that is being drawn. Each of its [cells](Picture::cells) follows one world. To write it, hand it those worlds
/// in the same order.
pub struct Picture {
    style: Style,
    sheet: Sheet,
    cells: Vec<Cell>,
    /// The frames and captions of a contact sheet.
    captions: Vec<Mark>,
}

impl Picture {
    /// A picture of `size` pixels, with a cell for each caption. A lone cell fills it, and shows no caption.
    pub fn new(style: Style, size: [u32; 2], timing: Timing, captions: &[String]) -> Self {
        let sheet = Sheet { size, background: style.colors().background, paper: None };
        let mut picture = Self { style, sheet, cells: Vec::new(), captions: Vec::new() };
        for (nth, caption) in captions.iter().enumerate() {
            let whole = [[0.0; 2], size.map(|side| side as f32)];
            let area = if captions.len() == 1 { whole } else { picture.lay_out(nth, captions.len(), caption) };
            picture.cells.push(Cell::new(picture.style.clone(), area, timing.clone()));
        }
        picture
    }

    /// Sets the physical size that the files state.
    pub fn on_paper(mut self, paper: Option<Paper>) -> Self {
        self.sheet.paper = paper;
        self
    }

    /// The columns and rows of a sheet of `count` cells.
    pub fn grid(count: usize) -> [usize; 2] {
        let columns = (count as f64).sqrt().ceil() as usize;
        [columns, count.div_ceil(columns)]
    }

    /// Frames and captions the `nth` of `count` cells. Returns the pixels inside the frame.
    fn lay_out(&mut self, nth: usize, count: usize, caption: &str) -> Area {
        let grid = Self::grid(count);
        let cell = [nth % grid[0], nth / grid[0]];
        let pitch = [0, 1].map(|at| self.sheet.size[at] as f32 / grid[at] as f32);
        let corner = |share: [f32; 2]| [0, 1].map(|at| ((cell[at] as f32 + share[at]) * pitch[at]).floor());
        let [low, high] = [[0.06, 0.04], [0.94, 0.92]].map(corner);
        let size = 0.045 * pitch[1];
        let faint = self.style.colors().theme.faint;
        self.captions.push(Mark::Stroke(Outline::rectangle(low, high), faint.with_opacity(0.3), size / 16.0));
        self.captions.push(Mark::Text(Text::new(caption, corner([0.06, 0.98]), size, faint).within(high[0] - low[0])));
        [low, high]
    }

    /// The cells, in the order of their captions.
    pub fn cells(&mut self) -> &mut [Cell] {
        &mut self.cells
    }

    /// The background's red, green, blue and opacity, unless it is transparent.
    pub fn background(&self) -> Option<[u8; 4]> {
        self.sheet.background.map(crate::color::Color::bytes)
    }

    /// The picture as it is now, as rows of red, green, blue and opacity.
    pub fn pixels(&mut self, worlds: &[&World]) -> Vec<u8> {
        let marks = self.finish(worlds);
        let mut pixmap = raster::clear(self.sheet.size);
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
        png::paint(output, &self.sheet, recipe, |band, top| {
            self.paint(band, top, &marks);
            painted(band.height());
        })
    }

    /// Writes a frame of an animation as PNG, from what [`Picture::pixels`] gave.
    pub fn write_frame(&self, output: impl Write, pixels: &[u8]) -> io::Result<()> {
        png::write_whole(output, &self.sheet, pixels)
    }

    /// Writes a picture that was [plotted](Timing::plotted), with the `recipe` that remakes it.
    pub fn write_svg(&mut self, mut output: impl Write, worlds: &[&World], recipe: Option<&str>) -> io::Result<()> {
        let marks = self.finish(worlds);
        svg::open(&mut output, &self.sheet, recipe)?;
        if let (Some(background), Look::Live) = (self.sheet.background, self.style.look) {
            svg::mark(
                &mut output,
                &Mark::Fill(Outline::rectangle([0.0; 2], self.sheet.size.map(|it| it as f32)), background),
            )?;
        }
        marks.under.iter().try_for_each(|mark| svg::mark(&mut output, mark))?;
        Strokes::write(self.cells.iter().map(|cell| &cell.strokes), &self.style.colors().palette(), &mut output)?;
        marks.over.iter().chain(&self.captions).try_for_each(|mark| svg::mark(&mut output, mark))?;
        svg::close(output)
    }

    fn finish(&mut self, worlds: &[&World]) -> Layers {
        let mut marks = Layers::default();
        self.cells.iter_mut().zip(worlds).for_each(|(cell, world)| cell.finish(world, &mut marks));
        marks
    }

    fn paint(&self, band: &mut Pixmap, top: u32, marks: &Layers) {
        let colors = self.style.colors();
        if let Some(background) = colors.background {
            band.fill(raster::color(background));
        }
        let shift = Transform::from_translate(0.0, -(top as f32));
        raster::paint(band, &marks.under, shift);
        for density in self.cells.iter().flat_map(|cell| &cell.density) {
            density.composite(band, top as usize, colors.background.is_some() && colors.theme.is_dark());
        }
        for marks in [&marks.over, &self.captions] {
            raster::paint(band, marks, shift);
        }
    }
}
