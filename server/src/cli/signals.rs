//! SIGINT and SIGTERM, for the verbs that must not die in the middle of a file.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::bail;

/// Catches the signals from now on, not from when the future is first polled.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => tracing::info!("stopping on SIGINT"),
            _ = terminate.recv() => tracing::info!("stopping on SIGTERM"),
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
        tracing::info!("stopping on Ctrl-C");
    })
}

/// Tells work that has no runtime that it should stop. A second signal ends the process, in case it cannot.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (first, has_come) = (runtime.block_on(async { stop_signal() })?, Arc::<AtomicBool>::default());
        let flag = has_come.clone();
        std::thread::Builder::new().name("signals".to_owned()).spawn(move || {
            runtime.block_on(async {
                first.await;
                let second = stop_signal();
                flag.store(true, Ordering::Relaxed);
                if let Ok(second) = second {
                    second.await;
                    std::process::exit(1);
                }
            });
        })?;
        Ok(Self(has_come))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A writer that fails once the interrupt has come.
pub struct Interruptible<W>(pub W, pub Interrupt);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Not `ErrorKind::Interrupted`, which callers take as a reason to try again.
        if self.1.has_come() { Err(io::Error::other("interrupted")) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Awaits a download to a file. A signal that killed the process would leave the half-written draft behind.
pub async fn saving<T>(download: impl Future<Output = Result<T, tickd_client::Error>>) -> anyhow::Result<T> {
    // Once this is caught, a write past `ulimit -f` fails as one to a full disk does.
    #[cfg(unix)]
    let _too_large = tokio::signal::unix::signal(rustix::process::Signal::XFSZ.as_raw().into())?;
    let stop = stop_signal()?;
    tokio::select! {
        saved = download => Ok(saved?),
        () = stop => bail!("interrupted"),
    }
}
