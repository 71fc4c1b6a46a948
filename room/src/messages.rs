//! The English for each code of this crate.

flockd_scenario::messages! {
    // Events. Each follows a name.
    the_host(): "The host",
    a_guest(): "A guest",
    moved_food(): "moved the food",
    added_food(): "added food",
    removed_food(): "removed a food",
    added_obstacle(): "added an obstacle",
    moved_obstacle(): "moved an obstacle",
    removed_obstacle(): "removed an obstacle",
    added_wall(): "added a wall",
    moved_wall(): "moved a wall",
    removed_wall(): "removed a wall",
    painted(field): "painted {field}",
    erased(field): "rubbed out some {field}",
    added_boid(species): "added one {species}",
    added_boids(count, species): "added {count} x {species}",
    set_variables(id): "set variables of boid {id}",
    added_boids_with_traits(count, species): "added {count} x {species} with chosen traits",
    moved_boid(id): "moved boid {id}",
    removed_boid(id): "removed boid {id}",
    released_design(): "released a design",
    entered_rules(): "entered their rules",
    entered_game(): "entered the game",
    left_game(): "left the game",
    started_round(round): "started round {round}",
    ended_round(round): "ended round {round}",
    cleared_predators(): "cleared the guests' predators",
    set_value(name, value): "set {name} to {value}",
    changed_value(name): "changed {name}",
    changed_scenario(): "changed the scenario",
    added_species(name): "added the species {name}",
    renamed_species(old, new): "renamed {old} to {new}",
    removed_part(name): "removed {name}",
    undid(action): "took back a change: {action}",
    redid(action): "put back a change: {action}",
    opened_recording(): "opened a recording",
    reset_world(): "reset the world",
    loaded(name): "loaded {name}",
    loaded_custom(): "loaded a scenario",

    // queries
    read_large_state(limit): "read the state of over {limit} boids",
    download_large_recording(limit): "download a recording of over {limit} boids",
    read_many_cells(limit): "read fields of over {limit} cells",
    download_while_hidden(): "download the recording while the leaderboard is hidden",
    too_large_for_experiment(room, boids, most_boids): "`{room}` has {boids} boids, and an experiment can start from {most_boids}. Use `flockd sweep`.",

    // building
    nothing_to_undo(): "There is nothing to undo.",
    nothing_to_redo(): "There is nothing to redo.",
    run_no_longer_kept(): "The run that this would go back to is no longer kept.",
    not_in_library(why): "This has applied, but is not saved in the library. {why}",

    // library
    no_such_world(name, hint): "There is no world `{name}` in the library. {hint}",
    no_such_scenario(name, hint): "`{name}` is neither a built-in scenario nor in the library. {hint}",
    name_is_built_in(name): "`{name}` is a built-in scenario. Choose another name.",
    library_is_full(limit): "The library holds {limit} worlds at most. Remove one first.",
    too_large_for_library(listed, limit): "This world lists {listed} boids, foods, obstacles and points of walls, and the library takes {limit}. Keep it as a file.",

    // commands
    batch_too_slow(index) in "commands": "in so large a world, this batch would stall the room. Send {index} at a time at most.",
    seconds(count): "{count} seconds",
    minutes(count): "{count} minutes",
    ticks_are_slow(time): "One tick will now take about {time} on one core. Change it back to speed the world up.",
    ticks_may_get_slow(time): "With the births or formulas to come, one tick may take about {time} on one core. Change it back to speed the world up.",
    to_stream_json(limit): "stream over {limit} boids as JSON; guests get the binary format",
    room_was_paused(): "the room was paused",
    tick_is_past(at_tick, tick) in "at_tick": "{at_tick} is past, as the room is at {tick}. Give a later one.",
    to_move_food(): "move food",
    to_add_predator(): "add a predator",
    to_change_value(): "change a value",
    to_paint(): "paint",
    to_paint_hidden(name): "paint into `{name}`, which is hidden",
    to_send_command(kind): "send `{kind}`",
    action_not_allowed(action): "The host does not let guests {action} just now.",
    world_is_the_hosts(): "In a game of rules only the host changes the world, so that it is the same for all.",
    round_under_way(action): "A round is under way. You can {action} when it is over.",
    to_choose_variables(): "choose the `variables` in a `spawn`",
    to_choose_traits(): "choose the `traits` in a `spawn`",
    controls_frozen(): "The host has frozen the controls. Wait until they are given back.",
    only_participants_play(): "Only a participant can play and steer. Join the room, and send its token.",
    to_play_for_another(): "play for another participant",
    play_not_allowed(): "The host does not let guests play just now.",
    steered_entry_not_admitted() in "rules": "they are missing. Give a list of rules, or ask the host to admit entries that are steered.",
    entries_too_heavy(): "The rules that have been entered take all the time that this room has. Wait for someone to leave.",
    too_heavy_to_practice(): "This world is too large for everyone to have a copy of. The host can make it smaller.",
    download_with_rules(): "download a recording that holds players' rules",
    boid_not_yours(id) in "id": "boid {id} is not yours. Steer one that you own.",
    cannot_be_steered(): "These boids follow their own rules just now, and cannot be steered.",
    no_predator_species(): " (this scenario has no predator)",
    to_spawn_non_predator(species, none): "spawn `{species}`, which is not a predator species{none}",
    predators_not_allowed(): "The host does not let guests add predators just now.",
    over_predator_quota(count, quota) in "count": "{count} is over this room's quota of {quota} {quota:predator:predators} from guests. Ask for fewer.",
    predator_quota_full(present, quota, until): "Guests have added {present} {present:predator:predators}, and this room allows {quota}. {until}",
    host_can_clear(): "The host can clear them.",
    none_leaves_while_paused(): "None leaves while the world is paused.",
    room_again_in(seconds): "There is room again in {seconds} s.",
    too_many_boids_to_steer(limit): "With over {limit} boids a change could stall the room, so only the host steers.",
    change_too_heavy(): "That could make the world too slow for everyone. Try a value nearer to the present one.",
    to_set_value(path): "set `{path}` like this: guests set steering values, to numbers",
    beyond_guest_range(path, value, low, high): "{path}: {value} is beyond what guests may set. Give {low} to {high}.",
    boids_too_heavy(): "More of these boids could make the world too slow for everyone. Only the host can add them.",
    too_many_scheduled(limit): "{limit} commands at most may wait. Cancel some first.",
    no_such_batch(id) in "id": "no batch {id} is waiting. It may have applied already.",
    too_many_steps(limit): "{limit} steps are under way already. Wait for their answers.",
    step_cut_short(tick, why): "The step did not reach tick {tick}: {why}.",
    no_boid_to_spotlight(id) in "id": "there is no boid {id}. The state lists those alive.",
    step_in_batch() in "commands": "`step` takes time, so it cannot be batched or scheduled. Send it alone.",

    // dispatch
    to_do_this(): "do this",
    watched_file_has_mistake(name, fault): "{name} has a mistake, so the old world runs on: {fault}",

    // history
    no_such_run(run) in "run": "there is no run {run}, or no longer. `runs` lists those that are kept.",
    tick_not_on_record(run, tick, first, last) in "tick": "run {run} has no tick {tick} on record. Give {first} to {last}.",
    no_such_bookmark(field, id): "{field}: there is no bookmark {id}. The timeline lists them.",
    too_many_bookmarks(limit): "A room keeps {limit} bookmarks at most. Remove one first.",
    bookmarks_left_out(name, problem): "Not every bookmark was taken over, such as `{name}`. {problem}",
    moment_missing(): "it is missing. Give a `tick`, a `bookmark` or `before`.",
    no_such_change(record) in "before": "no change on record is number {record}. The timeline lists them.",
    several_moments(): "it names a moment by itself. Give only one of `tick` (with its `run`), `bookmark` and `before`.",
    history_unplayable(why): "That part of the history cannot be played: {why}.",
    work_given_up(): "The work was given up, since the room or the server is stopping.",
    other_engine(engine, limit): "Engine {engine} made this history, and this is engine {limit}. Checkpoints and commands are whole, but the ticks between checkpoints may differ from what was seen.",
    history_just_thinned(): "Retention has just thinned that part of the history. Try again.",
    cannot_open_recording(why): "cannot open the recording: {why}.",

    // jobs
    rewind_superseded(): "A later rewind, reset or load came first, so this rewind was dropped.",

    // people
    closed_to_newcomers(): "The host has closed this room to newcomers. You can still watch.",
    too_many_joins(): "Too many are joining at once",
    sending_too_fast(): "You are sending too fast",
    to_schedule(): "schedule commands with `at_tick`",
    you_were_removed(): "The host has removed you. You can watch until they readmit you.",
    closed_to_anonymous(): "The host has closed this room to guests who have not joined.",
    one_predator_at_a_time() in "count": "under a cooldown, guests add one predator at a time.",
    guests_too_busy(): "The room's guests are too busy",
    no_such_participant(id) in "id": "there is no participant {id}. The roster lists them.",
    food_is_held(name): "{name} is holding that food. It is free a second after they stop moving it.",
    cooldown(seconds, action): "Wait {seconds} s before you {action} again.",
    try_again_in(why, seconds): "{why}. Try again in {seconds} s.",
    host_only(what): "Only the host may {what}. Send the key as `Authorization: Bearer KEY`.",
    bad_credentials(): "That is neither the host's key nor a token of this room. Check the key, or join again.",
    room_is_full(limit): "This room has {limit} participants. You can still watch.",

    // quota
    no_room_for_boids(cap, room, wanted): "This server holds {cap} boids in all, and has room for {room}, not {wanted}. Remove a room.",

    // reads
    catching_up(tick): "This room is catching up to tick {tick}, where it was left.",

    // response
    answer_unreadable(): "The room's answer cannot be read.",

    // room
    room_not_saved(): "the room could not be saved",
    room_closing(): "the room is closing",
    new_run_began(): "a new run began",

    // storage
    applied_but_unsaved(error): "This has applied, but is not saved yet: {error}.",
    storage_failed(error): "The room's storage has failed: {error}.",
    key_reused() in "Idempotency-Key": "this key was used for another request. Use a new one.",

    // ticking
    paused_by_formula(why): "A formula asks for too many boids, so the room has paused. {why}",
    formula_asks_too_many(): "a formula asks for too many boids",
    scheduled_batch_refused(tick, problem): "The batch scheduled for tick {tick} was refused: {problem}",

    // waiting
    too_slow_to_change(): "This world is too slow to be changed just now. Try again, or ask the host.",
}
