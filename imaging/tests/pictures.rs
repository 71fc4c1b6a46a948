//! Photographs as phones save them, files that are refused, and lettering.

use std::io::Cursor;

use flockd_imaging::{Image, LetteringError, MOST_PIXELS, PhotoError};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage, imageops};
use jpeg_encoder::{ColorType, Encoder};

/// Its red grows to the right and its green downward, and its blue is grainy.
fn scene() -> RgbImage {
    RgbImage::from_fn(512, 256, |x, y| Rgb([(x / 2) as u8, y as u8, (100 + (x * 7 + y * 13) % 9) as u8]))
}

fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, ImageFormat::Png).unwrap();
    file.into_inner()
}

fn jpeg(image: &RgbImage, is_progressive: bool, orientation: u8) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 92);
    encoder.set_progressive(is_progressive);
    let tag = [1, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0, 0, 0, 0, 0];
    encoder.add_app_segment(1, &[&b"Exif\0\0MM\0*\0\0\0\x08\0\x01"[..], &tag].concat()).unwrap();
    encoder.encode(image, image.width() as u16, image.height() as u16, ColorType::Rgb).unwrap();
    file
}

fn read(file: &[u8]) -> Result<Image, PhotoError> {
    Image::read(file, [60.0, 40.0], MOST_PIXELS)
}

fn pixels(image: &Image) -> Vec<[u8; 3]> {
    let [width, height] = image.size();
    (0..width * height).map(|at| image.pixel([at % width, at / width])).collect()
}

#[test]
fn every_way_to_save_a_photograph_gives_the_same_picture() {
    let clean = read(&png(scene())).unwrap();
    assert_eq!(clean.size(), [60, 30]);
    let plain = jpeg(&scene(), false, 1);
    let files = [
        ("progressive", jpeg(&scene(), true, 1)),
        ("mirrored", jpeg(&imageops::flip_horizontal(&scene()), false, 2)),
        ("upside down", jpeg(&imageops::rotate180(&scene()), false, 3)),
        ("on its left side", jpeg(&imageops::rotate270(&scene()), true, 6)),
        ("on its right side", jpeg(&imageops::rotate90(&scene()), false, 8)),
        ("with a film after it", [&plain[..], b"\0\0\0\x18ftypmp42\xff\xd8\xff\xda"].concat()),
        ("with stray bytes", [&plain[..20], &[0; 9], &plain[20..]].concat()),
        ("of 16 bits, with opacity", png(DynamicImage::from(scene()).into_rgba16())),
    ];
    for (name, file) in files {
        let (found, expected) = (pixels(&read(&file).expect(name)).concat(), pixels(&clean).concat());
        assert!(found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 4), "{name}");
    }
}

#[test]
fn what_is_clear_is_black_and_a_black_shape_on_it_is_white() {
    let row =
        |colors: [[u8; 4]; 3]| pixels(&read(&png(RgbaImage::from_fn(3, 1, |x, _| Rgba(colors[x as usize])))).unwrap());
    assert_eq!(row([[255, 255, 255, 0], [200, 0, 0, 128], [0, 0, 0, 255]]), [[0; 3], [100, 0, 0], [0; 3]]);
    assert_eq!(row([[255, 255, 255, 0], [0, 0, 0, 128], [9, 9, 9, 255]]), [[0; 3], [128; 3], [255; 3]]);
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    for file in [png(scene()), jpeg(&scene(), false, 1), jpeg(&scene(), true, 1)] {
        for tenth in 1..10 {
            assert_eq!(read(&file[..file.len() * tenth / 10]).err(), Some(PhotoError::Damaged), "{tenth} tenths");
        }
    }
}

#[test]
fn a_flipped_byte_never_panics() {
    let small = imageops::thumbnail(&scene(), 24, 16);
    for file in [png(small.clone()), jpeg(&small, false, 6), jpeg(&small, true, 1)] {
        let refused = (0..file.len()).filter(|&at| {
            let flipped = [&file[..at], &[file[at] ^ 1 << (at % 8)], &file[at + 1..]].concat();
            Image::read(&flipped, [9.0; 2], 10_000).is_err()
        });
        assert!(refused.count() > 20);
    }
}

#[test]
fn a_claim_of_a_billion_pixels_and_another_format_are_refused_by_name() {
    let mut file = jpeg(&scene(), false, 1);
    let frame = file.windows(2).position(|it| it == [0xff, 0xc0]).unwrap();
    file[frame + 5..frame + 9].copy_from_slice(&[40_000_u16.to_be_bytes(); 2].concat());
    assert_eq!(read(&file), Err(PhotoError::TooLarge([40_000; 2])));
    assert_eq!(Image::read(&png(scene()), [9.0; 2], 1_000), Err(PhotoError::TooLarge([512, 256])));
    for (file, format) in
        [(&b"RIFF\0\0\0\0WEBPVP8 "[..], Some("WEBP")), (b"\0\0\0\x18ftypheic", Some("HEIC")), (b"", None)]
    {
        assert_eq!(read(file), Err(PhotoError::OtherFormat(format.map(String::from))));
    }
}

#[test]
fn a_stored_picture_is_exact_if_it_fits_and_else_smaller() {
    let whole = |file: &[u8]| Image::read(file, [f64::INFINITY; 2], MOST_PIXELS).unwrap();
    let image = whole(&jpeg(&scene(), false, 1));
    assert!(whole(&image.to_png(usize::MAX)) == image);
    let small = image.to_png(5_000);
    assert!(small.len() <= 5_000 && whole(&small).size()[0] > 40);
}

#[test]
fn lettering_fills_its_picture_and_breaks_into_lines_where_that_makes_it_larger() {
    let inked_rows = |text, size: [u32; 2]| {
        let image = Image::lettering(text, size).unwrap();
        pixels(&image).chunks(size[0] as usize).filter(|row| row.contains(&[255; 3])).count()
    };
    assert!((80..=88).contains(&inked_rows("H", [400, 100])));
    assert!(inked_rows("HHH HHH HHH", [200, 200]) > 4 * inked_rows("HHHHHHHHH", [200, 200]));
    assert_eq!(Image::lettering(" \n", [9, 9]), Err(LetteringError::Blank));
    assert_eq!(Image::lettering("a\u{10fffd}", [9, 9]), Err(LetteringError::Missing("\u{10fffd}".into())));
}
