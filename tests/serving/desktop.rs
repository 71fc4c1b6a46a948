//! A host with no terminal: the double click, letting phones join, and quitting.

use flockd_client::Client;
use flockd_protocol::api::NoPhones;
use serde_json::json;
use tokio::io::AsyncReadExt;

use super::*;

/// A loopback address that only a server on every network answers at, and so stands in for a phone's way in.
const NETWORK: &str = "127.0.0.2";

fn as_phone(server: &Server) -> String {
    server.address().replace("127.0.0.1", NETWORK)
}

async fn quota_and_seconds(room: &Room) -> (u32, u32) {
    let policy = room.summary().await.unwrap().status.policy;
    (policy.predator_quota, policy.predator_seconds)
}

#[tokio::test]
async fn the_host_lets_phones_join_and_disconnects_them_again() {
    for flags in ["", "--share"] {
        let server = Server::start(&format!("worksheet --paused {flags}"));
        let host = server.host().client().clone();
        let phone = as_phone(&server);
        assert_eq!(TcpStream::connect(&phone).await.is_ok(), !flags.is_empty());
        let mut own = server.socket("").await;
        for _ in 0..2 {
            assert!(host.set_sharing(true).await.unwrap().shared);
            let url = format!("ws://{phone}/api/v1/rooms/main/stream");
            let mut socket = Socket(tokio_tungstenite::connect_async(url).await.unwrap().0);
            socket.expect("hello").await;
            let mut idle = TcpStream::connect(&phone).await.unwrap();

            // The answer arrives even on a connection that it ends.
            let remote_host = Client::new(&format!("http://{phone}/")).unwrap().with_key(KEY);
            let info = remote_host.set_sharing(false).await.unwrap();
            assert_eq!((info.shared, info.no_phones, info.addresses), (false, Some(NoPhones::NotShared), vec![]));
            let ends = async {
                while let Some(Ok(_)) = socket.0.next().await {}
                assert_eq!(idle.read(&mut [0]).await.unwrap_or(0), 0);
            };
            tokio::time::timeout(PATIENCE, ends).await.expect("the phone stayed connected");
            assert!(TcpStream::connect(&phone).await.is_err());
        }
        own.send(json!({ "type": "auth", "key": KEY })).await;
        own.expect("welcome").await;
    }
}

#[tokio::test]
async fn guests_limits_and_the_metrics_follow_sharing_but_the_hosts_choices_stay() {
    let server = Server::start("worksheet --paused");
    let main = server.host();
    let private = quota_and_seconds(&main).await;
    server.as_guest("GET /metrics", "").await.ok();

    main.client().set_sharing(true).await.unwrap();
    assert_eq!(quota_and_seconds(&main).await, (5, 30));
    server.as_guest("GET /metrics", "").await.assert_refused(403, "host_only");
    server.as_host("POST /api/v1/rooms", json!({ "name": "late", "paused": true })).await.ok();
    let late = main.client().room("late");
    assert_eq!(quota_and_seconds(&late).await, (5, 30));
    server.as_host("PATCH policy", json!({ "predator_quota": 2 })).await.ok();

    main.client().set_sharing(false).await.unwrap();
    assert_eq!(quota_and_seconds(&main).await, (2, private.1));
    assert_eq!(quota_and_seconds(&late).await, private);
    server.as_guest("GET /metrics", "").await.ok();
}

#[tokio::test]
async fn the_server_says_why_no_phone_has_arrived_since_sharing_began() {
    let server = Server::start("worksheet --paused");
    let host = server.host().client().clone();
    assert_eq!(host.info().await.unwrap().system.as_deref(), Some(std::env::consts::OS));
    assert_eq!(server.guest().client().info().await.unwrap().system, None);
    for _ in 0..2 {
        let info = host.set_sharing(true).await.unwrap();
        assert!(!info.reached && info.no_phones.is_some_and(|why| why != NoPhones::NotShared), "{info:?}");
        server.ask("GET /healthz", &[("x-forwarded-for", "127.0.0.3")], "").await.ok();
        let info = host.info().await.unwrap();
        assert_eq!((info.reached, info.no_phones), (true, info.addresses.is_empty().then_some(NoPhones::NoNetwork)));
        host.set_sharing(false).await.unwrap();
    }
    server.as_host("PUT /api/v1/server/sharing", "{}").await.assert_refused(400, "on");
}

/// Only Linux refuses a port for every network because another program has it on one.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_that_cannot_share_says_so_and_serves_on() {
    let server = Server::start("worksheet --paused");
    let _other = std::net::TcpListener::bind(as_phone(&server)).unwrap();
    let refusal = server.as_host("PUT /api/v1/server/sharing", json!({ "on": true })).await;
    refusal.assert_refused(409, "Cannot listen on port");
    assert!(!server.guest().client().info().await.unwrap().shared);
}

#[test]
fn sharing_never_takes_a_port_that_another_program_has_on_this_computer() {
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = other.local_addr().unwrap().port();
    Folder::new().assert_ends(&format!("serve --share --no-save --port {port}"), 1, "cannot listen");
}

#[tokio::test]
async fn quitting_saves_and_the_next_start_is_not_shared() {
    let folder = Arc::new(Folder::new());
    let line = format!("serve --paused --port 0 --key {KEY}");
    let mut server = Server::start_in(&folder, &line);
    server.host().step(7).await.unwrap();
    server.host().client().set_sharing(true).await.unwrap();
    assert_eq!(code_of(server.guest().client().quit().await), "host_only");
    server.host().client().quit().await.unwrap();
    assert!(server.process.0.wait().unwrap().success());

    let server = Server::start_in(&folder, &line);
    assert_eq!(server.host().summary().await.unwrap().tick, 7);
    assert!(TcpStream::connect(as_phone(&server)).await.is_err());
}

#[cfg(target_os = "linux")]
mod double_click {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    /// A desktop whose browser writes down what it is asked to open.
    struct Desktop(Arc<Folder>);

    impl Desktop {
        fn new() -> Self {
            let folder = Folder::new();
            let browser = folder.path("xdg-open");
            std::fs::write(&browser, "#!/bin/sh\necho \"$1\" >>opened\n").unwrap();
            std::fs::set_permissions(browser, PermissionsExt::from_mode(0o755)).unwrap();
            std::fs::write(folder.path("opened"), "").unwrap();
            Self(folder.into())
        }

        /// `flockd` with no arguments and no terminal, as a file manager starts it, after a shell's `setup`.
        fn command(&self, setup: &str) -> Command {
            let mut command = Command::new("setsid");
            command.args(["sh", "-c", &format!(r#"{setup} exec "$0""#), env!("CARGO_BIN_EXE_flockd")]);
            command.current_dir(self.0.path("")).env_clear().env("HOME", self.0.path("home")).env("DISPLAY", ":99");
            command.env("PATH", format!("{}:/usr/bin:/bin", self.0.path("").display()));
            command.stdin(Stdio::null()).stdout(Stdio::null());
            command
        }

        async fn opened(&self, count: usize) -> Vec<String> {
            eventually("the page opens", async || self.0.text("opened").lines().count() >= count).await;
            self.0.text("opened").lines().map(String::from).collect()
        }
    }

    #[tokio::test]
    async fn it_opens_the_hosts_page_and_then_that_of_the_running_server() {
        let desktop = Desktop::new();
        // An impatient second click comes while the first is starting.
        let mut both = [(); 2].map(|()| Daemon(desktop.command("").spawn().unwrap()));
        let mut links = desktop.opened(2).await;
        links.sort();
        assert_eq!(links[1].replace("?welcome#key=", "#key="), links[0]);
        assert_ne!(links[0], links[1], "a first visit is welcomed");
        let host = Client::new(&links[0]).unwrap();
        let info = host.info().await.unwrap();
        assert!(info.saved && !info.shared && info.system.is_some(), "{info:?}");

        host.quit().await.unwrap();
        assert!(both.iter_mut().all(|it| it.0.wait().unwrap().success()));
        let _next_day = Daemon(desktop.command("").spawn().unwrap());
        assert!(!desktop.opened(3).await[2].contains("welcome"));
    }

    #[tokio::test]
    async fn a_terminal_a_service_and_a_pipe_open_nothing() {
        let desktop = Desktop::new();
        let others = ["export TERM=xterm;", "export INVOCATION_ID=1 SYSTEMD_EXEC_PID=$$;", "unset DISPLAY;"];
        for setup in others {
            std::fs::write(desktop.0.path("banner"), "").unwrap();
            let _server = Daemon(desktop.command(&format!("{setup} exec >banner;")).spawn().unwrap());
            eventually("it starts", async || desktop.0.text("banner").contains("Ctrl-C")).await;
            assert!(desktop.0.text("banner").contains("run `flockd host`"), "{setup}");
        }
        let piped = Server::spawn(&desktop.0, desktop.command(""));
        assert!(piped.banner.contains("run `flockd host`"), "{}", piped.banner);
        assert_eq!(desktop.0.text("opened"), "");
    }
}
