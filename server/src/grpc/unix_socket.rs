//! A Unix socket that only its owner can use, and that leaves no file behind.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{self, Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rustix::process::geteuid;
use tokio::net::{UnixListener, UnixStream};
use tokio_stream::Stream;

pub struct UnixSocket {
    listener: UnixListener,
    path: PathBuf,
}

impl UnixSocket {
    /// Takes the place of a socket that a killed server left, and of nothing else.
    pub async fn bind(given: &Path) -> io::Result<Self> {
        let path = path::absolute(given)?;
        if let Ok(found) = fs::symlink_metadata(&path) {
            if !found.file_type().is_socket() {
                return Err(io::Error::other("a file that is no socket has that name"));
            }
            if UnixStream::connect(&path).await.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused) {
                fs::remove_file(&path)?;
            }
        }
        let socket = Self { listener: UnixListener::bind(&path)?, path };
        fs::set_permissions(&socket.path, Permissions::from_mode(0o600))?;
        Ok(socket)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Stream for UnixSocket {
    type Item = io::Result<UnixStream>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            let accepted = ready!(self.listener.poll_accept(context)).map(|(stream, _)| stream);
            // Anyone could connect in the moment before the file's mode was set.
            if accepted.as_ref().map_or(true, is_from_the_owner_or_root) {
                return Poll::Ready(Some(accepted));
            }
        }
    }
}

fn is_from_the_owner_or_root(stream: &UnixStream) -> bool {
    stream.peer_cred().is_ok_and(|peer| [geteuid().as_raw(), 0].contains(&peer.uid()))
}

impl Drop for UnixSocket {
    fn drop(&mut self) {
        // The next server replaces one that is left.
        let _ = fs::remove_file(&self.path);
    }
}
