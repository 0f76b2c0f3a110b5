//! The viewer that `serve --view` starts.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Stdio};

use anyhow::anyhow;
use tokio::sync::oneshot;

const PROGRAM_VARIABLE: &str = "TICKD_VIEWER_BIN";

/// Its window closes when this is dropped.
pub struct Viewer {
    process: Child,
    ended: oneshot::Receiver<()>,
}

impl Viewer {
    pub fn start(address: &str, token: Option<&str>) -> anyhow::Result<Self> {
        let program = program();
        let mut command = Command::new(&program);
        command.arg(address).envs(token.map(|token| ("TICKD_TOKEN", token)));
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().map_err(|error| {
            anyhow!(
                "--view cannot start {program:?}: {error}; put tickd-viewer beside tickd or on the PATH, or name it \
                 in {PROGRAM_VARIABLE}"
            )
        })?;
        // Its stdout ends when it does, which can be waited for without holding the process.
        let ((end, ended), stdout) = (oneshot::channel(), process.stdout.take());
        std::thread::spawn(move || {
            let _ = stdout.map(|mut stdout| io::copy(&mut stdout, &mut io::stderr()));
            let _ = end.send(());
        });
        Ok(Self { process, ended })
    }

    /// Ends when someone closes the window. A viewer that fails must not take the worlds with it.
    pub async fn closed(&mut self) {
        let _ = (&mut self.ended).await;
        match self.process.wait() {
            Ok(status) if status.success() => return tracing::info!("stopping, as the viewer was closed"),
            Ok(status) => tracing::warn!("the viewer has failed ({status}); the server goes on"),
            Err(error) => tracing::warn!("the viewer has gone ({error}); the server goes on"),
        }
        std::future::pending().await
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        // Both fail only if it has already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn program() -> OsString {
    let name = format!("tickd-viewer{EXE_SUFFIX}");
    let beside = || env::current_exe().ok().map(|own| own.with_file_name(&name)).filter(|path| path.is_file());
    env::var_os(PROGRAM_VARIABLE).or_else(|| beside().map(Into::into)).unwrap_or_else(|| name.clone().into())
}
