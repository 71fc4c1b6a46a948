//! Generated names and colors for participants, and join codes for rooms.

use rand::seq::IndexedRandom;

const QUALITIES: &str = "Agile Bold Brave Breezy Bright Calm Cheery Clever Cosmic Curious Daring Dashing Eager Fearless \
    Fleet Gallant Gentle Glad Graceful Happy Jolly Keen Kind Lively Loyal Lucky Mellow Merry Mighty Nimble Noble Plucky \
    Quick Radiant Snappy Soaring Spry Sunny Witty Zesty";
const BIRDS: &str = "Albatross Avocet Canary Condor Crane Curlew Dove Egret Finch Flamingo Heron Hoopoe Ibis Jay Kestrel \
    Kingfisher Kiwi Lark Linnet Macaw Magpie Oriole Osprey Owl Pelican Penguin Petrel Plover Puffin Quail Raven Robin \
    Sandpiper Sparrow Starling Swan Tern Toucan Warbler Wren";
/// Each shows against both a dark and a light page.
const COLORS: [&str; 12] = [
    "#e5484d", "#e8730c", "#b58a00", "#5c9e1f", "#1fa06b", "#0f9fa8", "#2b8fe6", "#6478f0", "#9066ee", "#c050d8",
    "#e0479e", "#a6805a",
];
/// No vowels, so no words, and none of 0 O, 1 I L, 2 Z, 5 S, 6 G, 8 B or U V.
const CODE_CHARACTERS: &[u8] = b"3479CDFHJKMNPRTWX";
pub const CODE_LENGTH: usize = 4;

/// A name that is not `taken`. After a few misses it gets the participant's id as well.
pub fn name(id: u32, taken: impl Fn(&str) -> bool) -> String {
    let pick = |words: &'static str| words.split_whitespace().collect::<Vec<_>>().choose(&mut rand::rng()).copied();
    let draw = || [QUALITIES, BIRDS].map(|words| pick(words).unwrap_or_default()).join(" ");
    std::iter::repeat_with(draw).take(8).find(|name| !taken(name)).unwrap_or_else(|| format!("{} {id}", draw()))
}

pub fn color(id: u32) -> String {
    // Five steps at a time, so that those who join together differ most.
    COLORS[id as usize * 5 % COLORS.len()].into()
}

pub fn code() -> String {
    (0..CODE_LENGTH).filter_map(|_| CODE_CHARACTERS.choose(&mut rand::rng())).map(|&byte| char::from(byte)).collect()
}
