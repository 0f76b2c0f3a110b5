use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tempfile::NamedTempFile;
use tickd_client::{Client, World};

use crate::{Process, binary};

/// A real `tickd serve`, on loopback.
#[derive(Debug)]
pub struct Server {
    pub address: String,
    pub process: Process,
    log: NamedTempFile,
}

impl Server {
    /// Serves on a free port, with these further arguments.
    pub fn start(arguments: &[&str]) -> Self {
        Self::start_at("127.0.0.1:0", arguments)
    }

    pub fn start_at(address: &str, arguments: &[&str]) -> Self {
        Self::spawn(binary("tickd").args(["serve", "--listen", address]).args(arguments))
    }

    /// Runs a command that becomes a server.
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().expect("a temporary file");
        command.stdout(Stdio::piped()).stderr(log.reopen().expect("the log opens"));
        let mut server = Self { address: String::new(), process: Process::spawn(command), log };

        let mut line = String::new();
        let stdout = server.process.0.stdout.take().expect("stdout is piped");
        BufReader::new(stdout).read_line(&mut line).expect("stdout can be read");
        let listening = line.trim().strip_prefix("listening on ");
        server.address = listening.unwrap_or_else(|| panic!("the server did not start: {}", server.log())).to_owned();
        server
    }

    pub async fn client(&self) -> Client {
        Client::connect(&self.address).await.expect("the server answers")
    }

    pub async fn default_world(&self) -> World {
        self.client().await.world("default")
    }

    /// What it has written to stderr.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).expect("the log can be read")
    }
}
