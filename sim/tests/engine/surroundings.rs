//! The built-in worlds with fields do what they are said to. `docs/validation.md` gives the references.

use flockd_protocol::Command;
use flockd_sim::World;

use crate::validation::{by_seed, mean, means, with};
use crate::{built_in, each_seed, metric};

#[test]
fn ants_with_a_scent_empty_the_nearest_pile_three_times_as_soon() {
    let gone = |mut world: World| {
        let sugar = world.field_at("sugar").unwrap();
        // The other two piles are left of the nest.
        while world.field(sugar).values.chunks(71).any(|row| row[36..].iter().any(|&it| it > 0.0)) {
            assert!(world.tick() < 5_000);
            world.advance(1);
        }
        world.tick() as f64
    };
    let [scented, blind] = [60.0, 0.0].map(|drop| each_seed(&with("ants", "parameters.drop", drop), gone));
    println!("with a scent {scented:?}\nwithout {blind:?}");
    assert!((192.0..226.0).contains(&mean(scented)) && (561.0..774.0).contains(&mean(blind)));
}

#[test]
fn slime_weaves_a_network_and_with_no_cap_on_its_trail_shrinks_to_a_few_lines() {
    let contrast = |mut world: World| {
        world.advance(600);
        let trail = Vec::from_iter(world.field(0).values.iter().map(|&it| f64::from(it)));
        let middle = mean(trail.iter().copied());
        mean(trail.iter().map(|it| (it - middle).powi(2))).sqrt() / middle
    };
    let [network, lines] = [10.0, 1e3].map(|enough| each_seed(&with("slime", "parameters.enough", enough), contrast));
    println!("a network {network:.2?}\nlines {lines:.2?}");
    assert!(network.iter().all(|it| (1.5..2.1).contains(it)) && (3.5..5.2).contains(&mean(lines)));
}

#[test]
fn a_school_finds_the_shade_better_than_a_lone_fish_though_none_steers_toward_it() {
    let changes = [
        ("species.fish.count", 200.0),
        ("species.fish.count", 1.0),
        ("parameters.company", 0.0),
        ("parameters.slowest", 1.0),
    ];
    let [school, alone, apart, unslowed] = changes.map(|(path, value)| {
        let read = |world: &World| [metric(world, "in_the_dark"), 1.0 - metric(world, "fields.light")];
        let [at_fish, overall] = by_seed(&with("shade", path, value), 1_001..=8_000, read);
        let ratios = Vec::from_iter(at_fish.iter().zip(overall).map(|(at_fish, overall)| at_fish / overall));
        println!("{path} = {value}: {:.2} of {ratios:.2?}", mean(ratios.clone()));
        ratios
    });
    assert!((0..10).all(|seed| school[seed] > alone[seed].max(apart[seed])));
    assert!(mean(school) > 1.4 * mean(alone) && (mean(unslowed) - 1.0).abs() < 0.15);
}

#[test]
fn birds_ride_the_wind() {
    let [with_the_wind] = means(&built_in("wind"), 201..=400, ["with_the_wind"]);
    println!("{with_the_wind:.2}");
    assert!(with_the_wind > 0.8);
}

#[test]
fn a_flock_spells_its_word_scatters_before_the_hawk_and_forms_again() {
    let mut world = World::new(built_in("portrait"), 1);
    let phases = [(0, 100), (500, 100), (100, 2_000), (700, 100)].map(|(ticks, fright)| {
        world.apply(&Command::set("parameters.fright", fright)).unwrap();
        world.advance(ticks);
        metric(&world, "on_the_picture")
    });
    println!("{phases:.2?}");
    let [start, formed, scattered, again] = phases;
    assert!(start < 0.3 && formed > 0.7 && scattered < 0.3 && again > 0.7);
}
