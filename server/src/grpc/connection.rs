//! One client's connection: its share of the limits, and the end of one that never shows a token.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use tickd_proto::Fault;
use tickd_proto::limits::{CONNECTIONS, STREAMS};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::Connected;

use crate::limits::ACCEPT_RETRY_INTERVAL;
use crate::tally::{Share, Tally};

/// What the calls on one connection have in common.
#[derive(Default)]
pub struct Peer {
    /// Taken at its first admitted call, so that strangers cannot use up the connections.
    seat: OnceLock<Share>,
    calls: Tally,
}

impl Peer {
    /// For a call that has shown its token.
    pub fn admit(&self, connections: &Tally) -> Result<(), Fault> {
        if self.seat.get().is_none() {
            let _ = self.seat.set(connections.take(1, &CONNECTIONS)?);
        }
        Ok(())
    }

    /// It counts for as long as the share is kept.
    pub fn count_call(&self) -> Result<Share, Fault> {
        self.calls.take(1, &STREAMS)
    }
}

pub struct Connection<Io> {
    io: Io,
    peer: Arc<Peer>,
    /// When it is closed, unless it has been admitted by then.
    deadline: Option<Pin<Box<Sleep>>>,
}

/// `patience` is how long each may go without an admitted call.
pub fn accept<Io>(
    incoming: impl Stream<Item = io::Result<Io>>,
    patience: Option<Duration>,
) -> impl Stream<Item = io::Result<Connection<Io>>> {
    incoming.then(move |accepted| async move {
        // Out of descriptors, it would fail again at once and spin a core.
        if let Err(error) = &accepted {
            tracing::warn!("cannot accept a connection: {error}");
            sleep(ACCEPT_RETRY_INTERVAL).await;
        }
        accepted.map(|io| Connection { io, peer: Arc::default(), deadline: patience.map(|it| Box::pin(sleep(it))) })
    })
}

impl<Io> Connection<Io> {
    fn in_time(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> io::Result<Pin<&mut Io>>
    where
        Io: Unpin,
    {
        if self.peer.seat.get().is_some() {
            self.deadline = None;
        }
        if self.deadline.as_mut().is_some_and(|deadline| deadline.as_mut().poll(context).is_ready()) {
            return Err(io::Error::new(io::ErrorKind::TimedOut, "it showed no token"));
        }
        Ok(Pin::new(&mut self.get_mut().io))
    }
}

impl<Io> Connected for Connection<Io> {
    type ConnectInfo = Arc<Peer>;

    fn connect_info(&self) -> Arc<Peer> {
        self.peer.clone()
    }
}

impl<Io: AsyncRead + Unpin> AsyncRead for Connection<Io> {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.in_time(context)?.poll_read(context, buffer)
    }
}

impl<Io: AsyncWrite + Unpin> AsyncWrite for Connection<Io> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, data: &[u8]) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write(context, data)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        data: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.in_time(context)?.poll_write_vectored(context, data)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use super::*;

    #[tokio::test]
    async fn only_a_connection_that_was_admitted_outlasts_the_patience() {
        let sockets = tokio_stream::iter([Ok(&b"a"[..]), Ok(&b"b"[..])]);
        let connections: io::Result<Vec<_>> = accept(sockets, Some(Duration::ZERO)).collect().await;
        let (mut connections, seats, mut outcomes) = (connections.unwrap(), Tally::default(), Vec::new());
        connections[0].peer.admit(&seats).unwrap();
        for connection in &mut connections {
            connection.deadline.as_mut().unwrap().await;
            let read = poll_fn(|context| Pin::new(&mut *connection).poll_read(context, &mut ReadBuf::new(&mut [0])));
            outcomes.push(read.await.map_err(|error| error.kind()));
        }
        assert_eq!(outcomes, [Ok(()), Err(io::ErrorKind::TimedOut)]);
        assert_eq!(seats.total(), 1);
        drop(connections);
        assert_eq!(seats.total(), 0);
    }
}
