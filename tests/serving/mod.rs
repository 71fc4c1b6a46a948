//! Tests against the real binary, serving on a port of its own.

#[cfg(target_os = "linux")]
mod awake;
mod broker;
mod classroom;
mod cluster;
mod contests;
mod desktop;
mod durability;
mod examples;
mod experiments;
mod fields;
mod formats;
mod history;
mod http;
mod library;
mod limits;
mod openapi;
mod outages;
mod playing;
mod races;

mod rest;
mod stalling;
mod storage;
mod streams;
mod subcommands;
mod wire;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use flockd_client::{Client, Room};
use flockd_protocol::AnyCommand;
use flockd_protocol::api::Batch;
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::net::{TcpSocket, TcpStream};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::folder::Folder;

const KEY: &str = "host-s3cret";
/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A running `flockd serve`, which ends when this is dropped.
struct Server {
    process: Daemon,
    folder: Arc<Folder>,
    /// Ends in a slash.
    url: String,
    banner: String,
}

/// `flockd` at home in `folder`, so that it never touches the user's own data.
fn at_home(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(arguments);
    command.env("HOME", folder.path("home"));
    let settings = ["FLOCKD_KEY", "FLOCKD_URL", "FLOCKD_LOG", "FLOCKD_NATS", "FLOCKD_WEB_DIR"];
    for name in ["XDG_DATA_HOME", "XDG_CACHE_HOME"].into_iter().chain(settings) {
        command.env_remove(name);
    }
    command
}

impl Server {
    /// A server that keeps nothing, with seed 1.
    fn start(arguments: &str) -> Self {
        Self::start_in(&Arc::new(Folder::new()), &format!("serve {arguments} --no-save --seed 1 --port 0 --key {KEY}"))
    }

    fn start_in(folder: &Arc<Folder>, arguments: &str) -> Self {
        Self::spawn(folder, at_home(folder, arguments))
    }

    /// A server that a shell starts after `setup`, such as a `ulimit`.
    fn start_after(folder: &Arc<Folder>, setup: &str, arguments: &str) -> Self {
        let (plain, mut shell) = (at_home(folder, arguments), Command::new("sh"));
        shell.args(["-c", &format!(r#"{setup}; exec "$0" "$@""#)]).arg(plain.get_program()).args(plain.get_args());
        for (name, value) in plain.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        shell.current_dir(folder.path(""));
        Self::spawn(folder, shell)
    }

    fn spawn(folder: &Arc<Folder>, mut command: Command) -> Self {
        let log = std::fs::File::options().create(true).append(true).open(folder.path("server.log")).unwrap();
        let mut process = Daemon(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let lines = BufReader::new(process.0.stdout.take().unwrap()).lines().map(Result::unwrap);
        let banner = lines.take_while(|line| !line.contains("Ctrl-C")).collect::<Vec<_>>().join("\n");
        let url = banner.split_whitespace().find(|word| word.starts_with("http"));
        let url = url.unwrap_or_else(|| panic!("the server did not start: {}", folder.text("server.log"))).to_owned();
        assert!(url.starts_with("http://127.0.0.1:"), "{banner}");
        Self { process, folder: folder.clone(), url, banner }
    }

    fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches('/')
    }

    fn guest(&self) -> Room {
        Client::new(&self.url).unwrap().room("main")
    }

    fn host(&self) -> Room {
        Client::new(&self.url).unwrap().with_key(KEY).room("main")
    }

    /// Sends a request such as `PUT food/0`, as `curl -d` would. A path with no slash in front is under the room `main`.
    async fn ask(&self, request: &str, headers: &[(&str, &str)], body: impl ToString) -> Reply {
        // Making a client of ours installs the TLS provider that reqwest asks for.
        self.guest();
        let (method, path) = request.split_once(' ').unwrap();
        let path = path.strip_prefix('/').map_or(format!("api/v1/rooms/main/{path}"), String::from);
        let client =
            reqwest::Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
        let request = client.build().unwrap().request(method.parse().unwrap(), format!("{}{path}", self.url));
        let request = request.header("content-type", "application/x-www-form-urlencoded").body(body.to_string());
        let response =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = String::from_utf8_lossy(&response.bytes().await.unwrap()).into_owned();
        Reply { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    async fn as_guest(&self, request: &str, body: impl ToString) -> Reply {
        self.ask(request, &[], body).await
    }

    async fn as_host(&self, request: &str, body: impl ToString) -> Reply {
        self.ask(request, &[("authorization", &format!("Bearer {KEY}"))], body).await
    }

    /// A bare socket on the room `main`.
    async fn socket(&self, query: &str) -> Socket {
        let url = format!("ws://{}/api/v1/rooms/main/stream{query}", self.address());
        Socket(tokio_tungstenite::connect_async(url).await.unwrap().0)
    }

    /// The value of one of the server's Prometheus metrics.
    async fn metric(&self, name: &str) -> f64 {
        let text = self.as_host("GET /metrics", "").await.text;
        let line = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        line.unwrap_or_else(|| panic!("no {name} in {text}")).parse().unwrap()
    }

    fn signal(&self, name: &str) {
        crate::folder::signal(&self.process.0, name);
    }

    /// Stops it as Ctrl-C does.
    fn interrupt(mut self) -> ExitStatus {
        self.signal("INT");
        self.process.0.wait().unwrap()
    }
}

/// A process that is killed when this is dropped.
struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A port that stays free, also while its server is down: the system gives other sockets ports from 32,768 up.
fn spare_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| rand::random_range(10_000..30_000).into());
    // It never listens, so a copy that another test's child process holds for a moment is in no server's way.
    let is_free = |&port: &u16| {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).and_then(|()| socket.bind(([127, 0, 0, 1], port).into())).is_ok()
    };
    std::iter::repeat_with(|| NEXT.fetch_add(1, Relaxed)).find(is_free).unwrap()
}

async fn until_listening(program: &str, port: u16) {
    eventually(&format!("{program} listens"), async || TcpStream::connect(("127.0.0.1", port)).await.is_ok()).await;
}

/// Writes `cert.pem` and `key.pem` for `localhost`.
fn certify(folder: &Folder) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost \
        -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE -keyout key.pem -out cert.pem";
    let made = Command::new("openssl").args(request.split_whitespace()).current_dir(folder.path("")).output();
    assert!(made.expect("openssl must be installed").status.success());
}

#[derive(Debug)]
struct Reply {
    status: u16,
    headers: reqwest::header::HeaderMap,
    text: String,
    json: Value,
}

impl Reply {
    #[track_caller]
    fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.json
    }

    /// It must be a problem with this status whose code or detail has these words.
    #[track_caller]
    fn assert_refused(&self, status: u16, words: &str) {
        let said = format!("{} {}", self.json["code"], self.json["detail"].as_str().unwrap_or_default());
        assert!(
            self.status == status && self.json["status"] == status && said.contains(words),
            "wanted {status} {words}: {self:?}"
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
    }
}

/// The code of a refusal that the client reports.
#[track_caller]
fn code_of<T: std::fmt::Debug>(outcome: Result<T, flockd_client::Error>) -> String {
    outcome.unwrap_err().problem().expect("a refusal").code.clone()
}

struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    async fn send(&mut self, message: impl ToString) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    async fn next(&mut self) -> Message {
        tokio::time::timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap()
    }

    /// The next message of this `type`.
    async fn expect(&mut self, kind: &str) -> Value {
        let wait = async {
            loop {
                if let Message::Text(text) = self.next().await
                    && let Some(message) = serde_json::from_str::<Value>(&text).ok().filter(|it| it["type"] == kind)
                {
                    return message;
                }
            }
        };
        tokio::time::timeout(PATIENCE, wait).await.unwrap_or_else(|_| panic!("no `{kind}` came"))
    }

    async fn close_code(&mut self) -> u16 {
        loop {
            if let Message::Close(frame) = self.next().await {
                return frame.unwrap().code.into();
            }
        }
    }
}

/// Asks until the answer is yes.
async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, wait).await.unwrap_or_else(|_| panic!("it never came true that {what}"));
}

/// Reads frames until one fits.
async fn frame_where(
    stream: &mut flockd_client::Stream,
    fits: impl Fn(&flockd_client::Frame) -> bool,
) -> flockd_client::Frame {
    let wait = async {
        while !fits(&stream.frame().await.unwrap()) {}
        stream.world()
    };
    tokio::time::timeout(PATIENCE, wait).await.expect("no such frame came")
}

pub fn batch(commands: impl IntoIterator<Item = impl Into<AnyCommand>>, at_tick: Option<u64>) -> Batch {
    Batch { commands: commands.into_iter().map(Into::into).collect(), at_tick, drag: None }
}
