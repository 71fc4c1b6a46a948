//! A test program of its own, since it replaces the allocator.

use flockd_protocol::Scenario;
use flockd_sim::World;

#[test]
fn a_steady_tick_allocates_nothing() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for name in ["meadow", "worksheet", "canvas", "leaders", "benchmark"] {
        let mut world = World::new(Scenario::built_in(name).unwrap(), 1);
        pool.install(|| {
            assert!(allocation_counter::measure(|| world.advance(1)).count_total > 0);
            assert_eq!(allocation_counter::measure(|| world.advance(400)).count_total, 0, "{name}");
        });
    }
}
