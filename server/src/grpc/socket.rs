//! The socket that the server listens on: TCP, or a Unix socket for its owner alone.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::{fmt, io};

use anyhow::anyhow;
use tokio::net::TcpListener;

#[cfg(unix)]
use super::unix_socket::UnixSocket;

pub enum Socket {
    Tcp(TcpListener, SocketAddr),
    #[cfg(unix)]
    Unix(UnixSocket),
}

impl Socket {
    pub async fn bind(address: &str) -> anyhow::Result<Self> {
        #[cfg(unix)]
        if let Some(path) = address.strip_prefix("unix://").or_else(|| address.strip_prefix("unix:")) {
            let bound = UnixSocket::bind(path.as_ref()).await;
            return bound.map(Self::Unix).map_err(|error| cannot_listen(address, "--listen", &error));
        }
        let listener = bind_tcp(address, "--listen").await?;
        let address = listener.local_addr()?;
        Ok(Self::Tcp(listener, address))
    }

    pub fn tcp_address(&self) -> Option<SocketAddr> {
        match self {
            Self::Tcp(_, address) => Some(*address),
            #[cfg(unix)]
            Self::Unix(_) => None,
        }
    }

    /// Where a client on this machine finds it.
    pub fn local_address(&self) -> String {
        match self.tcp_address().filter(|address| address.ip().is_unspecified()) {
            Some(SocketAddr::V4(any)) => SocketAddr::from((Ipv4Addr::LOCALHOST, any.port())).to_string(),
            Some(SocketAddr::V6(any)) => SocketAddr::from((Ipv6Addr::LOCALHOST, any.port())).to_string(),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for Socket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(_, address) => address.fmt(f),
            #[cfg(unix)]
            Self::Unix(socket) => write!(f, "unix:{}", socket.path().display()),
        }
    }
}

/// `flag` is the one that gave the address.
pub async fn bind_tcp(address: &str, flag: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| cannot_listen(address, flag, &error))
}

fn cannot_listen(address: &str, flag: &str, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("{address} is already in use; stop what listens there, or pick another with {flag}")
        }
        _ => anyhow!("cannot listen on {address}: {error}"),
    }
}
