use std::path::PathBuf;
use std::process::Command;

use tickd_client::ConnectOptions;

use crate::{Folder, binary};

/// Tokens, and a certificate for the name `localhost` alone, in files.
#[derive(Debug)]
pub struct Credentials {
    pub token_file: PathBuf,
    pub watch_token_file: PathBuf,
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub folder: Folder,
}

impl Credentials {
    pub const TOKEN: &str = "the-token-that-controls";
    pub const WATCH_TOKEN: &str = "the-token-that-watches";

    pub fn make() -> Self {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).expect("a certificate");
        let folder = Folder::empty();
        Self {
            token_file: folder.write("token", format!("{}\n", Self::TOKEN)),
            watch_token_file: folder.write("watch-token", format!("{}\r\n", Self::WATCH_TOKEN)),
            certificate: folder.write("certificate.pem", made.cert.pem()),
            key: folder.write("key.pem", made.signing_key.serialize_pem()),
            folder,
        }
    }

    /// A paused server with both tokens, on a free port.
    pub fn serve(&self) -> Command {
        let mut command = binary("tickd");
        command.args(["serve", "--paused", "--token-file"]).arg(&self.token_file).env("TICKD_LISTEN", "127.0.0.1:0");
        command.env("TICKD_WATCH_TOKEN_FILE", &self.watch_token_file);
        command
    }

    pub fn serve_tls(&self) -> Command {
        let mut command = self.serve();
        command.arg("--tls-cert").arg(&self.certificate).arg("--tls-key").arg(&self.key);
        command
    }
}

pub fn with_token(token: &str) -> ConnectOptions {
    ConnectOptions::default().token(token.to_owned())
}
