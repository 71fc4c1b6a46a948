//! A test program of its own, since it replaces the allocator.

use flockd_scenario::Scenario;
use flockd_sim::World;

#[test]
fn a_steady_tick_allocates_nothing() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for name in ["meadow", "worksheet", "canvas", "leaders", "benchmark", "reynolds", "epidemic", "startle"] {
        let mut world = World::new(Scenario::built_in(name).unwrap(), 1);
        pool.install(|| {
            assert!(allocation_counter::measure(|| world.advance(1)).count_total > 0);
            assert_eq!(allocation_counter::measure(|| world.advance(400)).count_total, 0, "{name}");
        });
    }
}

#[test]
fn fields_allocate_nothing_once_each_has_its_spare_cells() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for name in ["ants", "slime", "shade", "wind", "portrait"] {
        let mut world = World::new(Scenario::built_in(name).unwrap(), 1);
        pool.install(|| {
            world.advance(60);
            assert_eq!(allocation_counter::measure(|| world.advance(200)).count_total, 0, "{name}");
        });
    }
}

#[test]
fn a_successor_ticks_without_allocating_and_the_world_it_came_from_still_runs_the_same() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let mut world = World::new(Scenario::built_in("meadow").unwrap(), 1);
    pool.install(|| {
        world.advance(1);
        let mut next = world.successor();
        assert_eq!(allocation_counter::measure(|| next.advance(100)).count_total, 0);
        world.advance(100);
        assert_eq!(next.hash(), world.hash());
    });
}

#[test]
fn children_start_their_variables_without_allocating() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let life =
        serde_json::json!({ "count": 300, "death": { "chance": 0.01 }, "breeding": { "chance": 0.1, "limit": 300 } });
    let scenario = Scenario::built_in("fireflies").unwrap().patch(&serde_json::json!({ "species": { "flies": life } }));
    let mut world = World::new(scenario.unwrap(), 1);
    pool.install(|| {
        world.advance(50);
        assert_eq!(allocation_counter::measure(|| world.advance(500)).count_total, 0);
        assert!(world.state().boids.pop().unwrap().id > 1_000);
    });
}

#[test]
fn a_steady_population_allocates_nothing() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for name in ["wolves", "evolution", "arms_race", "ecosystem"] {
        let mut scenario = Scenario::built_in(name).unwrap();
        for species in scenario.species.values_mut() {
            species.breeding.iter_mut().for_each(|breeding| breeding.limit = species.count);
        }
        let mut world = World::new(scenario, 1);
        pool.install(|| {
            world.advance(50);
            let newest = world.state().boids.pop().unwrap().id;
            assert_eq!(allocation_counter::measure(|| world.advance(1_500)).count_total, 0, "{name}");
            assert!(world.state().boids.pop().unwrap().id > newest + 20, "{name} stands still");
        });
    }
}
