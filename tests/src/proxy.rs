use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tickd_client::Client;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, copy};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use crate::Server;

/// A bad link to a server. Dropping it closes its sockets, as the death of its client would.
#[derive(Debug)]
pub struct Proxy {
    pub address: String,
    cuts: Arc<AtomicUsize>,
    task: JoinHandle<()>,
}

impl Proxy {
    /// It never cuts a connection while it lives.
    pub async fn steady(server: &Server) -> Self {
        Self::cutting(server, 0, u64::MAX - 1..u64::MAX).await
    }

    /// It cuts each connection after a random number of `bytes` has gone one way or the other.
    pub async fn cutting(server: &Server, seed: u64, bytes: Range<u64>) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self::limiting(server, move || {
            // A request that is lost has not acted, and one whose reply is lost has.
            let limit = random.u64(bytes.clone());
            if random.bool() { [limit, u64::MAX] } else { [u64::MAX, limit] }
        })
        .await
    }

    /// It cuts each of its first `connections` once the server has sent this many bytes on it.
    pub async fn cutting_replies(server: &Server, connections: usize, bytes: u64) -> Self {
        let mut limits = std::iter::repeat_n(bytes, connections);
        Self::limiting(server, move || [u64::MAX, limits.next().unwrap_or(u64::MAX)]).await
    }

    /// `limits` gives the bytes that the next connection may carry to the server, and from it.
    async fn limiting(server: &Server, mut limits: impl FnMut() -> [u64; 2] + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("the port").to_string();
        let (target, cuts) = (server.address.clone(), Arc::<AtomicUsize>::default());
        let counter = cuts.clone();
        let task = tokio::spawn(async move {
            let mut relays = JoinSet::new();
            while let Ok((near, _)) = listener.accept().await {
                let far = TcpStream::connect(&target).await.expect("the server answers");
                relays.spawn(relay(near, far, limits(), counter.clone()));
            }
        });
        Self { address, cuts, task }
    }

    pub async fn client(&self) -> Client {
        Client::connect(&self.address).await.expect("the proxy answers")
    }

    pub fn cuts(&self) -> usize {
        self.cuts.load(Ordering::Relaxed)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn relay(mut near: TcpStream, mut far: TcpStream, [up, down]: [u64; 2], cuts: Arc<AtomicUsize>) {
    near.set_nodelay(true).and(far.set_nodelay(true)).expect("the sockets are open");
    let ((from_near, to_near), (from_far, to_far)) = (near.split(), far.split());
    let reached_its_limit = tokio::select! {
        reached = pass(from_near, to_far, up) => reached,
        reached = pass(from_far, to_near, down) => reached,
    };
    cuts.fetch_add(reached_its_limit.into(), Ordering::Relaxed);
}

async fn pass(from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin, limit: u64) -> bool {
    copy(&mut from.take(limit), &mut to).await.is_ok_and(|bytes| bytes == limit)
}
