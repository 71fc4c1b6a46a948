//! Making pixels of each `picture` and `text` as it enters a scenario.

use flockd_imaging::{Image, LetteringError, MOST_PIXELS, PhotoError};
use serde_json::json;

use crate::input::{Fault, Faults, excerpt};
use crate::message::Message;
use crate::{Field, Pixels, Scenario, Terrain, limits, messages as msg, name_fault};

/// Lettering is at least this many pixels along the world's longer side, so that it outlasts a change of `cell`.
const LETTERING_SIDE: f64 = 800.0;
/// About the cells of a field that is added for a picture.
const NEW_CELLS: f64 = 60_000.0;

/// Gives the bytes of the file that a `picture` names. Only what runs for the file's owner has one.
pub type OpenPicture<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, Message>;

impl Scenario {
    /// This scenario, with a `field` that starts from a file's `bytes`, which are called `name`. It adds the field if that is new.
    pub fn with_picture(&self, field: &str, name: &str, bytes: &[u8]) -> Result<Self, Faults> {
        if let Some(message) = name_fault(field, false) {
            return Err(Fault::new("field", message).into());
        }
        let cell = ((self.world.width * self.world.height / NEW_CELLS).sqrt() * 100.0).ceil() / 100.0;
        let (path, value) = match self.fields.contains_key(field) {
            true => (format!("fields.{field}.picture"), name.into()),
            false => (format!("fields.{field}"), json!({ "cell": cell, "picture": name })),
        };
        self.set_opening(vec![(&path, value)], &|_| Ok(bytes.into()))
    }

    /// Gives each field the pixels of its `picture` or `text`, unless it has them. `before` is the scenario that this is a
    /// change of, if it is one.
    pub(crate) fn make_pixels(&mut self, before: Option<&Self>, open: Option<OpenPicture>) -> Vec<Fault> {
        // The checks refuse so many cells.
        let is_within_limit = self.cells() <= limits::FIELD_CELLS;
        let mut faults = Vec::new();
        for (name, field) in &mut self.fields {
            if let Some(old) = before.and_then(|before| before.fields.get(name)) {
                field.drop_replaced_start(old);
                if field.pixels == old.pixels {
                    // Those may have been unpacked already.
                    field.pixels.clone_from(&old.pixels);
                }
            }
            let source = field.source().cloned();
            field.pixels.take_if(|pixels| Some(&pixels.of) != source.as_ref());
            let (Some(source), None, Some((cell, _)), true) =
                (source, &field.pixels, field.layout(&self.world), is_within_limit)
            else {
                continue;
            };
            let (key, image) = match field.picture {
                Some(_) => ("picture", photo(&source, open, [self.world.width, self.world.height].map(|it| it / cell))),
                None => ("text", lettering(&source, &self.world, cell)),
            };
            match image {
                Ok(image) => {
                    // Whoever sees the scenario need not learn its author's folders.
                    field.picture =
                        field.picture.as_ref().and_then(|path| path.rsplit(['/', '\\']).next()).map(String::from);
                    field.pixels = field.source().map(|source| Pixels::new(source, &image));
                }
                Err(message) => faults.push(Fault::new(format!("fields.{}.{key}", excerpt(name)), message)),
            }
        }
        faults
    }

    /// Whether a field has other pixels than it had in a scenario `before`, or has lost them.
    pub fn has_other_pixels(&self, before: &Self) -> bool {
        self.fields
            .iter()
            .any(|(name, it)| it.pixels.as_ref() != before.fields.get(name).and_then(|it| it.pixels.as_ref()))
    }
}

impl Field {
    /// A new `start`, `picture` or `text` takes the place of whichever of those the `old` field had.
    fn drop_replaced_start(&mut self, old: &Self) {
        let has_new_start = self.start.is_some() && self.start != old.start && old.source().is_some();
        let has_new_picture = self.picture.is_some() && self.picture != old.picture;
        if has_new_start || has_new_picture || self.text.is_some() && self.text != old.text {
            self.start.take_if(|start| Some(&*start) == old.start.as_ref());
            self.picture.take_if(|picture| Some(&*picture) == old.picture.as_ref());
            self.text.take_if(|text| Some(&*text) == old.text.as_ref());
        }
    }
}

fn photo(name: &str, open: Option<OpenPicture>, room: [f64; 2]) -> Result<Image, Message> {
    let shown = excerpt(name);
    let bytes = open.ok_or_else(|| msg::picture_not_opened(&shown))?(name)?;
    if bytes.len() > limits::PICTURE_BYTES {
        return Err(msg::picture_file_too_large(shown, limits::PICTURE_BYTES >> 20));
    }
    Image::read(&bytes, room, MOST_PIXELS).map_err(|error| match error {
        PhotoError::OtherFormat(Some(format)) => msg::picture_in_other_format(shown, format),
        PhotoError::OtherFormat(None) => msg::not_a_picture(shown),
        PhotoError::TooLarge([width, height]) => msg::picture_too_large(shown, width, height, MOST_PIXELS / 1_000_000),
        PhotoError::Damaged => msg::picture_damaged(shown),
    })
}

fn lettering(text: &str, world: &Terrain, cell: f64) -> Result<Image, Message> {
    let pixel = cell.min(world.width.max(world.height) / LETTERING_SIDE);
    let size = [world.width, world.height].map(|side| ((side / pixel).round() as u32).max(1));
    Image::lettering(text, size).map_err(|error| match error {
        LetteringError::Missing(letters) => msg::letters_missing(excerpt(&letters)),
        LetteringError::Blank => msg::text_empty(),
    })
}
