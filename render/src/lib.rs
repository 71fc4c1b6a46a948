//! Pictures, animations and plots of flockd worlds, with no browser.
//!
//! This crate only reads worlds, so how a run is drawn never changes it. It writes to whatever it is handed. The
//! only files that it opens are the system's fonts, for letters that its own font lacks.
//!
//! ```
//! use flockd_scenario::Scenario;
//! use flockd_render::{Picture, Style, Timing};
//! use flockd_sim::World;
//!
//! let mut world = World::new(Scenario::built_in("canvas")?, 1);
//! let mut picture = Picture::new(Style::default(), [640, 360], Timing::still(0..=100), &["canvas".into()]);
//! while world.tick() < 100 {
//!     world.advance(1);
//!     picture.cells()[0].follow(&world);
//! }
//! picture.write_png(std::io::sink(), &[&world], None, |_rows| {})?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod color;
mod drawing;
mod file;
mod marks;
pub mod messages;
mod picture;
pub mod plot;
mod thumbnail;

pub use drawing::Drawing;
pub use file::{Gif, Paper, recipe_in};
pub use picture::{Cell, Picture, Style, Timing};
pub use thumbnail::thumbnail;
