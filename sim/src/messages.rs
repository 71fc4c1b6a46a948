//! The English for each code of this crate.

flockd_scenario::messages! {
    // field
    no_such_field(name, hint) in "field": "there is no field `{name}`. {hint}",
    wrong_cell_count(count, columns, rows): "{count} values do not fit {columns} columns and {rows} rows. Give one for each cell.",
    outside_field_range(value, low, high): "{value} is outside this field's `range`. Give {low} to {high}.",
    field_shows_after_reset(name): "fields.{name}.start does not change the field as it now stands: reset to see it.",

    // life
    no_more_births(): "This run has used up its boid ids, so no more boids are born. Reset it.",

    // world
    has_no_predator(): " This scenario has no predator.",
    no_such_species(name, none, hint) in "species": "there is no `{name}`.{none} {hint}",
    wall_too_short(count): "a wall needs two or more points, not {count}. Give each as [x, y].",
    boid_is_gone(): "it was caught or removed, or it died",
    id_never_used(): "no boid has had that id yet",
    no_such_boid(id, why) in "id": "there is no boid {id}: {why}. The state lists those alive.",
    with_breeding_limits(): " with each `breeding.limit`",
    over_capacity(total, counted, limit): "that makes {total} boids{counted}, over the limit of {limit}. Ask for fewer.",
    out_of_boid_ids(): "This run has used up its boid ids. Reset it.",
    too_many_objects(most, name): "A world holds {most} {name} at most. Remove some first.",
    number_out_of_range(value, most): "{value} is not allowed. Give a number from 0 to {most}.",
    none_of_that_kind(kind, id) in "id": "there is no {kind} {id}. This world has no {kind} at all; the host can add one.",
    no_such_object(kind, id, ids) in "id": "there is no {kind} {id}. Choose from: {ids}.",
    shows_after_reset(name, key): "species.{name}.{key} does not change the boids now alive: reset to see it.",
    grass_shows_after_reset(): "grass.start does not change the grass as it now stands: reset to see it.",
    goal_half_missing(): "it is missing. Give both x and y, or neither to take the goal away.",
    force_out_of_range(part, id, low, high): "{part} is not allowed for boid {id}. Give a number from {low} to {high}.",
    player_out_of_range(id, limit): "{id} is not allowed. Give 1 to {limit}.",
        game_takes_no_rules() in "rules": "players of this game do not write rules. Leave them out, or have the host set `play.rules`.",
    game_needs_rules() in "rules": "they are missing, and boids in this game cannot be steered. Give a list of rules.",
    rules_are_fixed(): "An entry cannot change during a round. Enter it again when the round is over.",
    boid_follows_rules(id) in "id": "boid {id} follows its player's rules, so it cannot be steered.",
    entry_too_costly(share, limit): "these rules would take {share}% of a tick, and an entry may take {limit}%. This one costs most. Give it a smaller radius, fewer totals or less arithmetic.",
    entries_no_longer_fit(count): "The rules of {count} {count:player:players} no longer fit the scenario. Each rule that has a mistake is skipped.",
game_is_full(limit): "A game has {limit} players at most. Wait for one to leave.",
    player_id_taken(new): "{new} is taken. Give each player an id that nobody has.",
    player_missing(): "it is missing. Send this with a participant's token, or give their id.",
    formulas_over_capacity(most, limit): "they lead to {most} boids within an hour, over the limit of {limit}. Ask for fewer.",
    no_game(): "This scenario has no game to play. The host can load one that has, such as `hawks`, or add a `play` table.",
    no_round(): "No round is under way. Start one first.",
    walls_too_long(segments, most): "That makes {segments} segments of wall, over the limit of {most}. Remove some first.",
    out_of_wall_ids(): "This run has used up its wall ids. Reset it.",
    wrong_value_count(count, ids): "{count} values do not fit {ids} ids. Give one for each, or one for all.",
}
