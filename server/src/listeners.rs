//! The sockets that the server listens on, and the switch between this computer alone and the network.

use std::future::poll_fn;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::task::Poll;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::{Instant, sleep};

/// Connections that the system holds until we accept them: a whole lecture hall at once.
const BACKLOG: u32 = 4_096;
/// How long a port may stay in use after its listener has closed. Under Wine, that takes a moment.
const RELEASE: Duration = Duration::from_secs(1);
/// The address of the host's link.
pub const LOCAL: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const EVERY_NETWORK: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);
/// Whether one program can listen on 127.0.0.1 while another has the same port on every network. The first would then
/// get the host's link and key. macOS and Windows allow it, and Linux does not.
const PORTS_OVERLAP: bool = !cfg!(target_os = "linux");

/// Listens at `address`, with room for a crowd to connect at once.
///
/// On every system, a port counts as in use both for 127.0.0.1 and for 0.0.0.0 if another program has it on either.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let twin = match address.ip() {
        LOCAL => Some(EVERY_NETWORK),
        EVERY_NETWORK => Some(LOCAL),
        _ => None,
    };
    if let Some(twin) = twin.filter(|_| PORTS_OVERLAP && address.port() != 0) {
        // This socket never listens, so no firewall asks about it.
        bind((twin, address.port()).into())?;
    }
    bind(address)?.listen(BACKLOG)
}

fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // A restart must get its port back at once. On Windows this would instead let two servers share one.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    Ok(socket)
}

/// What listens on the server's port.
pub struct Listeners {
    /// On 127.0.0.1. Where ports overlap it is kept while sharing, so that no other program can take that address.
    local: Option<TcpListener>,
    /// On any other address.
    network: Option<TcpListener>,
    address: SocketAddr,
}

impl Listeners {
    pub fn new(listener: TcpListener) -> io::Result<Self> {
        let address = listener.local_addr()?;
        if address.ip() == LOCAL {
            return Ok(Self { local: Some(listener), network: None, address });
        }
        let mut listeners = Self { local: None, network: Some(listener), address };
        if PORTS_OVERLAP && address.ip() == EVERY_NETWORK {
            // A program that made its own listener may have set options that keep the address for it already.
            listeners.local = listeners.open(LOCAL).ok();
        }
        Ok(listeners)
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// A program that listens on an address of its own choosing is left with that.
    pub fn can_switch(&self) -> bool {
        [LOCAL, EVERY_NETWORK].contains(&self.address.ip())
    }

    fn open(&self, ip: IpAddr) -> io::Result<TcpListener> {
        bind((ip, self.port()).into())?.listen(BACKLOG)
    }

    /// Opens the port after one of our own listeners has closed it.
    async fn reopen(&self, ip: IpAddr) -> io::Result<TcpListener> {
        let deadline = Instant::now() + RELEASE;
        loop {
            match self.open(ip) {
                Err(error) if error.kind() == io::ErrorKind::AddrInUse && Instant::now() < deadline => {}
                outcome => return outcome,
            }
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// Listens on every network, or on this computer alone. After a failure it listens as before.
    pub async fn switch(&mut self, share: bool) -> io::Result<()> {
        let was_sharing = self.network.is_some();
        let outcome = self.arrange(share).await;
        if outcome.is_err() {
            _ = self.arrange(was_sharing).await;
        }
        outcome
    }

    async fn arrange(&mut self, share: bool) -> io::Result<()> {
        if share && self.network.is_none() {
            self.network = self.open(EVERY_NETWORK).ok();
            // Where the two cannot stand side by side, which is also so under Wine, the one makes way for the other.
            if self.network.is_none() {
                self.local = None;
                self.network = Some(self.reopen(EVERY_NETWORK).await?);
            }
        } else if !share {
            self.network = None;
            if self.local.is_none() {
                self.local = Some(self.reopen(LOCAL).await?);
            }
        }
        Ok(())
    }

    /// The next connection. The host's own come first.
    pub async fn accept(&self) -> io::Result<(TcpStream, SocketAddr)> {
        poll_fn(|context| {
            let mut polled = self.local.iter().chain(&self.network).map(|listener| listener.poll_accept(context));
            polled.find(Poll::is_ready).unwrap_or(Poll::Pending)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_switch_waits_for_a_port_that_is_freed_late() {
        for (from, share) in [(LOCAL, true), (EVERY_NETWORK, false)] {
            let listener = listen((from, 0).into()).unwrap().into_std().unwrap();
            let lingering = listener.try_clone().unwrap();
            let mut listeners = Listeners::new(TcpListener::from_std(listener).unwrap()).unwrap();
            let (outcome, ()) = tokio::join!(biased; listeners.switch(share), async { drop(lingering) });
            outcome.unwrap();
            assert_eq!(listeners.network.is_some(), share);
            TcpStream::connect((LOCAL, listeners.port())).await.unwrap();
        }
    }
}
