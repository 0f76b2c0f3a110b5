use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{ChildStdout, Command, Stdio};

use tempfile::NamedTempFile;
use tickd_client::{Client, World};

use crate::{Process, binary};

/// A real `tickd serve`, on loopback.
#[derive(Debug)]
pub struct Server {
    pub address: String,
    pub process: Process,
    log: NamedTempFile,
    stdout: BufReader<ChildStdout>,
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
        let mut process = Process::spawn(command);
        let stdout = BufReader::new(process.0.stdout.take().expect("stdout is piped"));
        let mut server = Self { address: String::new(), process, log, stdout };
        server.address = server.next_line("listening on ");
        server
    }

    /// The rest of the next line on its stdout, which must start so.
    pub fn next_line(&mut self, start: &str) -> String {
        let mut line = String::new();
        self.stdout.read_line(&mut line).expect("stdout can be read");
        let rest = line.trim().strip_prefix(start);
        rest.unwrap_or_else(|| panic!("the server said {line:?}, not {start:?}: {}", self.log())).to_owned()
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
