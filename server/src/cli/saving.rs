use anyhow::bail;

use super::listening::stop_signal;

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
