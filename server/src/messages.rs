//! The English for each code of this crate.

flockd_scenario::messages! {
    // access
    bad_host(host) in "Host": "`{host}` is not a name of this server. Use its IP address, or start it with --public-url.",
    bad_origin(origin) in "Origin": "pages of `{origin}` may not call this server. Start it with --allow-origin {origin}.",

    // cluster
    node_cannot_serve(error): "This node cannot serve rooms: {error}.",
    cluster_versions_differ(): "The nodes of this cluster run different versions of flockd.",

    // connections
    too_many_connections(): "This server has all the connections that it can hold. Try again soon.",

    // http
    for_the_host(): "the host",
    for_a_guest(): "a guest",
    body_too_large(limit, whose): "The body is over the limit of {limit} KiB for {whose}. Send less.",
    body_broke_off(): "The body broke off. Send it again.",
    body_too_slow(seconds): "The body took over {seconds} seconds. Send it again.",
    no_such_route(method, path): "There is no `{method} {path}`. /docs lists every route.",
    no_web_part(): "This flockd was built without its WebAssembly part. Use a released program, or run `scripts/site site` in the source folder and set FLOCKD_SITE to that folder.",
    cannot_read_site(path, error): "FLOCKD_SITE: cannot read {path}: {error}. Give the folder that scripts/site wrote.",
    no_network(): "This computer is on no network. Join the Wi-Fi that the phones are on.",
    not_shared(): "Phones cannot join, since the server listens on this computer only. The host can let them, or start it with --share.",
    no_such_address(address, last) in "address": "there is no address {address}. Give 0 to {last}.",
    address_too_long(): "The server's address is too long for a QR code.",
    wrong_method(path, method): "`{path}` does not take {method}. /docs lists every route.",
    to_read_server_metrics(): "read a shared server's metrics",
    cannot_switch(): "This server runs behind a proxy, in a cluster or on a chosen address. Ask whoever started it.",
    cannot_listen(port, error): "Cannot listen on port {port}: {error}. Quit flockd and start it again.",
    websocket_version() in "Sec-WebSocket-Version": "only 13 is supported.",
    websocket_key_missing() in "Sec-WebSocket-Key": "this header is missing.",
    not_a_websocket(): "This route is a WebSocket, and the request has no `Upgrade`. Where those are blocked, use `poll`.",
    binary_message(): "Clients send JSON text, not binary messages.",
    too_many_waiting_commands(limit): "{limit} commands are waiting on this socket. Wait for their results.",
}
