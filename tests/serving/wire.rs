//! A wire between a node and NATS, on which a test can watch, hold back and lose messages.

use std::io;
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use super::{PATIENCE, eventually};

pub struct Wire {
    listener: Arc<TcpListener>,
    broker_port: u16,
    traffic: Arc<Mutex<Traffic>>,
    task: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Traffic {
    /// Every message so far, in either direction.
    seen: Vec<String>,
    /// The words of the message to catch next.
    trap: Option<(Vec<String>, oneshot::Sender<Caught>)>,
}

/// A message that is lost unless it is delivered. Others pass it meanwhile.
pub struct Caught {
    bytes: Vec<u8>,
    onward: mpsc::UnboundedSender<Vec<u8>>,
}

impl Caught {
    pub fn deliver(self) {
        _ = self.onward.send(self.bytes);
    }
}

fn has_all(message: &str, words: &[impl AsRef<str>]) -> bool {
    words.iter().all(|word| message.contains(word.as_ref()))
}

impl Wire {
    pub async fn to(broker_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap().into();
        let mut wire = Self { listener, broker_port, traffic: Arc::default(), task: None };
        wire.plug_in();
        wire
    }

    pub fn url(&self) -> String {
        format!("nats://{}", self.listener.local_addr().unwrap())
    }

    pub fn plug_in(&mut self) {
        let listener = self.listener.clone();
        let traffic = self.traffic.clone();
        let broker = ("127.0.0.1", self.broker_port);
        self.task = Some(tokio::spawn(async move {
            loop {
                let node = listener.accept().await.unwrap().0;
                let nats = TcpStream::connect(broker).await.unwrap();
                node.set_nodelay(true).and(nats.set_nodelay(true)).unwrap();
                let (from_node, to_node) = node.into_split();
                let (from_nats, to_nats) = nats.into_split();
                _ = tokio::try_join!(carry(from_node, to_nats, &traffic), carry(from_nats, to_node, &traffic));
            }
        }));
    }

    pub async fn cut(&mut self) {
        let task = self.task.take().unwrap();
        task.abort();
        task.await.unwrap_err();
    }

    /// Catches the next message that has all these words. The trap is set before the result is awaited.
    pub fn catch(&self, words: &[&str]) -> impl Future<Output = Caught> + use<> {
        let (sender, caught) = oneshot::channel();
        self.traffic.lock().unwrap().trap = Some((words.iter().map(|&word| word.into()).collect(), sender));
        async { tokio::time::timeout(PATIENCE, caught).await.expect("no such message came").unwrap() }
    }

    pub fn count(&self, words: &[&str]) -> usize {
        self.traffic.lock().unwrap().seen.iter().filter(|message| has_all(message, words)).count()
    }

    /// Waits for `more` messages that have all these words.
    pub async fn wait_for(&self, more: usize, words: &[&str]) {
        let wanted = self.count(words) + more;
        eventually(&format!("{more} messages said {words:?}"), async || self.count(words) >= wanted).await;
    }
}

async fn carry(from: OwnedReadHalf, mut to: OwnedWriteHalf, traffic: &Mutex<Traffic>) -> io::Result<()> {
    let (onward, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
    let read = async {
        let mut from = BufReader::new(from);
        loop {
            let bytes = read_message(&mut from).await?;
            let text = String::from_utf8_lossy(&bytes).into_owned();
            let caught = Caught { bytes, onward: onward.clone() };
            let mut traffic = traffic.lock().unwrap();
            match traffic.trap.take_if(|(words, _)| has_all(&text, words)) {
                Some((_, trap)) => _ = trap.send(caught),
                None => caught.deliver(),
            }
            traffic.seen.push(text);
        }
    };
    let write = async {
        while let Some(bytes) = queue.recv().await {
            to.write_all(&bytes).await?;
        }
        Ok(())
    };
    tokio::select! { outcome = read => outcome, outcome = write => outcome }
}

/// A line of the NATS protocol, with its payload if it announces one by a length at its end.
async fn read_message(from: &mut BufReader<OwnedReadHalf>) -> io::Result<Vec<u8>> {
    let mut line = String::new();
    from.read_line(&mut line).await?;
    let mut words = line.split_whitespace();
    let length = match words.next().ok_or(io::ErrorKind::UnexpectedEof)? {
        "PUB" | "HPUB" | "MSG" | "HMSG" => words.last().unwrap().parse::<usize>().unwrap() + "\r\n".len(),
        _ => 0,
    };
    let mut payload = vec![0; length];
    from.read_exact(&mut payload).await?;
    Ok([line.into_bytes(), payload].concat())
}
