//! The flockd server: rooms, HTTP, WebSocket and the page
