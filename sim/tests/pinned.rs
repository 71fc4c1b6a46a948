//! If this fails, the arithmetic has changed. Raise `ENGINE`, and only then pin the new hashes under it.

use flockd_scenario::Scenario;
use flockd_sim::{ENGINE, World};

/// The engine's version, and the hash of each scenario after 200 ticks on seed 1.
const PINNED: (u32, [(&str, &str); 22]) = (
    3,
    [
        ("meadow", "cd5c36572e531af8"),
        ("worksheet", "22a8f9600c230805"),
        ("canvas", "63b142bc96d962be"),
        ("vicsek", "64fe3a5aa26c2ed1"),
        ("mill", "b7402e7e6d380b7b"),
        ("leaders", "5168de8e6f066183"),
        ("benchmark", "a91734d761dba9c6"),
        // Births, deaths, grass and traits.
        ("wolves", "29cb6c56792018b4"),
        ("designers", "f4babb478622e817"),
        // Walls and solid bodies.
        ("doorway", "83c782d17feb5514"),
        // `nearest`.
        ("starlings", "4d58367e41ce8a5a"),
        ("hawks", "dda93febf2f9e928"),
        // Totals, variables, draws and the functions.
        ("vicsek_1995", "55bd1e410530dba8"),
        ("swarmalators", "f41361661d84b237"),
        ("epidemic", "a6957934865680bb"),
        ("lanes", "f556660a427b899e"),
        ("particle_life", "de2166bcee02a8f1"),
        // Fields, and lettering.
        ("ants", "e43bb23b2237d2bc"),
        ("slime", "a1f3f61ab7bab064"),
        ("shade", "27cf7dae2f30fe52"),
        ("wind", "65841cdaa662e8e7"),
        ("portrait", "b02a5fed49a378a8"),
    ],
);

#[test]
fn the_arithmetic_is_that_of_this_engine_version() {
    let hashes = PINNED.1.map(|(name, _)| {
        let mut world = World::new(Scenario::built_in(name).unwrap(), 1);
        world.advance(200);
        (name, world.state().hash)
    });
    assert_eq!((ENGINE, hashes), (PINNED.0, PINNED.1.map(|(name, hash)| (name, hash.to_owned()))));
}
