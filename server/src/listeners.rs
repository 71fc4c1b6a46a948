//! The sockets that the server listens on, and the switch between this computer alone and the network.

use std::future::poll_fn;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::task::Poll;

use tokio::net::{TcpListener, TcpSocket, TcpStream};

/// Connections that the system holds until we accept them: a whole lecture hall at once.
const BACKLOG: u32 = 4_096;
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

    /// Listens on every network, or on this computer alone. After a failure it listens as before.
    pub fn switch(&mut self, share: bool) -> io::Result<()> {
        let was_sharing = self.network.is_some();
        self.arrange(share).inspect_err(|_| _ = self.arrange(was_sharing))
    }

    fn arrange(&mut self, share: bool) -> io::Result<()> {
        if share && self.network.is_none() {
            // Where the two cannot stand side by side, which is also so under Wine, the one makes way for the other.
            let network = self.open(EVERY_NETWORK).or_else(|_| {
                self.local = None;
                self.open(EVERY_NETWORK)
            });
            self.network = Some(network?);
        } else if !share {
            self.network = None;
            if self.local.is_none() {
                self.local = Some(self.open(LOCAL)?);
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
