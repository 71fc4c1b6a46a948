//! Fields, in cases whose answers are known exactly.

use flockd_protocol::Command;
use flockd_sim::World;
use serde_json::{Value, json};

use crate::{HasColumns, after, built_in, metric, world};

/// A world of 50 by 30, so a `cell` of 10 gives 5 columns and 3 rows.
fn small(edges: &str, fields: Value, birds: Value) -> World {
    let terrain = json!({ "width": 50, "height": 30, "edges": edges });
    world(json!({ "world": terrain, "fields": fields, "species": { "birds": birds } }))
}

fn empty(edges: &str, fields: Value) -> World {
    small(edges, fields, json!({ "count": 0, "max_speed": 1 }))
}

fn values(world: &World, name: &str) -> Vec<f32> {
    world.field(world.field_at(name).unwrap()).values.to_vec()
}

fn send(world: &mut World, command: Value) -> Result<(), String> {
    let outcome = world.apply(&serde_json::from_value(command).unwrap());
    outcome.map(|_| ()).map_err(|problem| json!(problem).to_string())
}

fn paint(x: f64, y: f64, radius: f64, amount: f64) -> Value {
    json!({ "type": "paint", "field": "scent", "x": x, "y": y, "radius": radius, "amount": amount })
}

#[test]
fn a_corner_gives_to_eight_across_edges_that_wrap_and_keeps_five_parts_at_edges_that_bounce() {
    let field = json!({ "scent": { "cell": 10, "start": "16 * (x < 10 and y < 10)", "diffuse": 0.5 } });
    let expected = [
        ("wrap", [[8, 1, 0, 0, 1], [1, 1, 0, 0, 1], [1, 1, 0, 0, 1]]),
        ("bounce", [[13, 1, 0, 0, 0], [1, 1, 0, 0, 0], [0; 5]]),
    ];
    for (edges, rows) in expected {
        let mut world = empty(edges, field.clone());
        world.advance(1);
        assert_eq!(values(&world, "scent"), Vec::from_iter(rows.concat().into_iter().map(|it: u8| f32::from(it))));
    }
}

#[test]
fn diffusion_keeps_the_total_and_nothing_passes_a_wall_until_it_is_taken_away() {
    let mut world = world(json!({
        "world": { "width": 333, "height": 205, "edges": "bounce" },
        "walls": [{ "points": [[100, 0], [140, 90], [100, 205]] }],
        "fields": { "scent": { "cell": 4, "start": "random() * (x < 90)", "diffuse": 0.7 } },
        "species": { "birds": { "count": 0, "max_speed": 1 } },
    }));
    let mean = |world: &World| metric(world, "fields.scent");
    let beyond = |world: &World| values(world, "scent").chunks(84).flat_map(|row| &row[36..]).sum::<f32>();
    let first = mean(&world);
    world.advance(3_000);
    assert!((mean(&world) / first - 1.0).abs() < 1e-4 && beyond(&world) == 0.0);
    world.apply(&Command::RemoveWall { id: 0 }).unwrap();
    world.advance(100);
    assert!((mean(&world) / first - 1.0).abs() < 1e-4 && beyond(&world) > 1.0);
}

#[test]
fn a_boid_adds_where_it_stood_and_the_range_is_applied_only_after_next() {
    let boids = json!([{ "x": 9, "y": 5, "vx": 5 }, { "x": 8, "y": 5, "vx": 5 }]);
    let birds = json!({ "boids": boids, "max_speed": 5, "rules": [{ "name": "lay", "add": { "scent": 3 } }] });
    let mut world = small("wrap", json!({ "scent": { "cell": 10, "next": "scent / 4", "range": [0, 2] } }), birds);
    world.advance(1);
    assert_eq!(values(&world, "scent")[..2], [1.5, 0.0]);
    world.advance(1);
    assert_eq!(values(&world, "scent")[..2], [0.375, 1.5]);
}

#[test]
fn every_next_reads_the_values_from_before_any_next() {
    let fields = json!({ "a": { "cell": 10, "start": 1, "next": "b" }, "b": { "cell": 25, "start": 2, "next": "a" } });
    let mut world = empty("wrap", fields);
    world.advance(3);
    assert_eq!((values(&world, "a"), values(&world, "b")), (vec![2.0; 15], vec![1.0; 4]));
}

#[test]
fn a_reading_goes_across_an_edge_that_wraps_and_else_stops_at_it() {
    let fields = json!({ "cells": { "cell": 10, "start": "x" }, "exact": { "formula": "x" } });
    let readings = [
        ("cells", 45.0, 45.0),
        ("exact", 42.0, 42.0),
        ("cells(vector(120, 0))", 15.0, 45.0),
        ("exact(vector(-45, 0))", 47.0, 0.0),
        ("gradient(cells).x", -1.5, 0.5),
        ("gradient(exact).x", 1.0, 1.0),
        ("gradient(cells).y", 0.0, 0.0),
    ];
    for (reading, wrapped, stopped) in readings {
        let birds =
            json!({ "boids": [{ "x": 42, "y": 3 }], "max_speed": 0, "variables": { "read": { "next": reading } } });
        let read = |edges| after(&mut small(edges, fields.clone(), birds.clone()), 1)[0].variables()["read"];
        assert_eq!([read("wrap"), read("bounce")], [wrapped, stopped], "{reading}");
    }
}

#[test]
fn a_field_that_fades_reaches_zero_and_an_undefined_next_gives_zero() {
    let fading = json!({ "cell": 10, "start": 1, "diffuse": 0.5, "next": "0.5 * scent" });
    let mut world = empty("wrap", json!({ "scent": fading, "odd": { "cell": 10, "start": 1, "next": "sqrt(-x)" } }));
    world.advance(10);
    assert_eq!((values(&world, "scent"), values(&world, "odd")), (vec![1.0 / 1024.0; 15], vec![0.0; 15]));
    world.advance(100);
    assert_eq!(values(&world, "scent"), [0.0; 15]);
}

#[test]
fn paint_fills_a_disc_or_the_cell_under_a_small_one_and_a_refusal_changes_nothing() {
    let mut world = empty("wrap", json!({ "scent": { "cell": 10, "range": [0, 3] }, "light": { "formula": "x" } }));
    send(&mut world, paint(5.0, 15.0, 10.0, 2.0)).unwrap();
    send(&mut world, paint(1.0, 11.0, 0.5, 2.0)).unwrap();
    send(&mut world, json!({ "type": "set_field", "field": "scent", "values": [1, 0.5], "first": 13 })).unwrap();
    let painted = [[2.0, 0.0, 0.0, 0.0, 0.0], [3.0, 2.0, 0.0, 0.0, 2.0], [2.0, 0.0, 0.0, 1.0, 0.5]].concat();
    assert_eq!(values(&world, "scent"), painted);

    let set = |field, values: Value| json!({ "type": "set_field", "field": field, "values": values });
    let refusals = [
        (paint(60.0, 5.0, 1.0, 1.0), "60"),
        (paint(5.0, 5.0, -1.0, 1.0), "radius"),
        (paint(5.0, 5.0, 1.0, 1e9), "amount"),
        (set("scent", json!([1, 2])), "5 columns and 3 rows"),
        (set("scent", [vec![1; 14], vec![4]].concat().into()), "values.14"),
        (set("light", json!([1])), "stores nothing"),
        (set("sent", json!([1])), "Did you mean `scent`?"),
    ];
    for (command, says) in refusals {
        let refusal = send(&mut world, command).unwrap_err();
        assert!(refusal.contains(says), "{refusal}");
    }
    assert_eq!(values(&world, "scent"), painted);
}

#[test]
fn an_edit_keeps_the_values_unless_the_cells_change_and_a_round_starts_them_afresh() {
    let mut world = empty("wrap", json!({ "scent": { "cell": 10, "start": 1 } }));
    let first_after = |world: &mut World, path: &str, value: Value| {
        world.apply(&Command::set(path, value)).unwrap();
        values(world, "scent")[0]
    };
    send(&mut world, paint(5.0, 5.0, 1.0, 8.0)).unwrap();
    assert_eq!(first_after(&mut world, "fields.before", json!({ "cell": 5 })), 9.0);
    assert_eq!(first_after(&mut world, "fields.scent.start", json!(2)), 9.0);
    assert_eq!(first_after(&mut world, "fields.scent.range", json!([0, 7])), 7.0);
    assert_eq!(first_after(&mut world, "fields.scent.cell", json!(5)), 2.0);
    send(&mut world, paint(2.0, 2.0, 1.0, 1.0)).unwrap();
    assert_eq!(first_after(&mut world, "play", json!({ "species": ["birds"] })), 3.0);
    send(&mut world, json!({ "type": "start_round" })).unwrap();
    assert_eq!(values(&world, "scent")[0], 2.0);
}

#[test]
fn a_copy_shares_the_cells_and_keeps_them_as_they_were() {
    let mut world = World::new(built_in("ants"), 1);
    world.advance(100);
    let (copy, hash) = (world.clone(), world.hash());
    assert!(std::sync::Arc::ptr_eq(&copy.field(0).values, &world.field(0).values));
    world.advance(20);
    send(&mut world, paint(5.0, 5.0, 1.0, 8.0)).unwrap();
    assert_eq!(copy.hash(), hash);
}

#[test]
fn one_cell_changes_the_hash() {
    let mut world = World::new(built_in("ants"), 1);
    let hash = world.hash();
    send(&mut world, paint(705.0, 705.0, 0.0, 1e-3)).unwrap();
    assert_ne!(world.hash(), hash);
}

#[test]
fn an_explanation_says_what_was_sensed_and_where() {
    let birds = json!({
        "boids": [{ "x": 5, "y": 5, "vx": 1 }], "max_speed": 1,
        "rules": [{ "name": "lay", "when": "scent(20 * heading) > scent", "add": { "scent": "gradient(scent).x" } }],
    });
    let why = small("bounce", json!({ "scent": { "cell": 10, "start": "x" } }), birds).explain(0).unwrap();
    let read = Vec::from_iter(why.fields.iter().map(|it| json!([it.expression, it.offset, it.value])));
    let expected = json!([
        ["scent(20 * heading)", [20.0, 0.0], [25.0]],
        ["scent", [0.0, 0.0], [5.0]],
        ["gradient(scent)", [0.0, 0.0], [0.5, 0.0]]
    ]);
    assert_eq!(Value::from(read), expected);
    assert_eq!((&*why.adds[0].key, why.adds[0].value), ("scent", Some(0.5)));
}
