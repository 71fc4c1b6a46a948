//! Accepting connections, with the timeouts and caps that `axum::serve` lacks.

use std::io;
use std::net::SocketAddr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

use crate::http::App;

/// Connections that the system holds until we accept them: a whole lecture hall at once.
const BACKLOG: u32 = 4_096;
/// How long a request's headers may take, and how long an idle connection is kept.
const HEADERS: Duration = Duration::from_secs(10);
const HEADER_BYTES: usize = 32 << 10;
/// After this long an HTTP connection finishes its request and closes. One that cannot is dropped after as long again.
const LIFETIME: Duration = Duration::from_secs(30 * 60);
/// Open files that are not connections, or are being refused.
const SPARE_FILES: usize = 64;
/// Connections that are being told that there is no room.
const REFUSALS: usize = 32;

/// Listens at `address`, with room for a crowd to connect at once.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restart must get its port back at once. On Windows this would instead let two servers share one.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Raises the limit on open files as far as the system lets it, and gives how many connections then fit.
pub fn capacity(wanted: usize) -> usize {
    let files = rlimit::increase_nofile_limit((wanted + SPARE_FILES) as u64).unwrap_or(256);
    (files.min(1 << 30) as usize).saturating_sub(SPARE_FILES).clamp(8, wanted)
}

pub async fn accept(listener: TcpListener, app: App, router: Router) {
    let refusals = std::sync::Arc::new(tokio::sync::Semaphore::new(REFUSALS));
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of files, most likely. Those inside carry on, and the backlog waits.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let stats = app.stats();
        if stats.connections.get() + stats.viewers.get() >= app.max_connections as i64 {
            stats.refused("full");
            if let Ok(permit) = refusals.clone().acquire_owned().await {
                tokio::spawn(async move { (refuse(stream).await, permit) });
            }
            continue;
        }
        if !peer.ip().is_loopback() && stream.local_addr().is_ok_and(|own| own.ip() != peer.ip()) {
            app.reached.store(true, Relaxed);
        }
        stats.connections.inc();
        let (app, router) = (app.clone(), router.clone());
        app.tasks.clone().spawn(async move {
            // On a task of its own, so that a panic in a handler still frees the place.
            _ = tokio::spawn(serve(stream, router, app.clone())).await;
            app.stats().connections.dec();
        });
    }
}

async fn serve(stream: TcpStream, router: Router, app: App) {
    _ = stream.set_nodelay(true);
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADERS).max_buf_size(HEADER_BYTES);
    let mut connection =
        std::pin::pin!(http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router)).with_upgrades());
    tokio::select! {
        _ = &mut connection => return,
        () = app.stopping.cancelled() => {}
        () = sleep(LIFETIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    _ = timeout(LIFETIME, connection).await;
}

async fn refuse(mut stream: TcpStream) {
    let body =
        serde_json::json!(crate::full("This server has all the connections that it can hold. Try again soon.".into()));
    let (body, head) =
        (body.to_string(), "content-type: application/problem+json\r\nretry-after: 5\r\nconnection: close");
    let reply = format!("HTTP/1.1 503 Service Unavailable\r\n{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    // Closing with the request unread would reset the connection, and the reply with it.
    let exchange = async {
        _ = stream.read(&mut [0; 4_096]).await;
        _ = stream.write_all(reply.as_bytes()).await;
    };
    _ = timeout(Duration::from_millis(250), exchange).await;
}
