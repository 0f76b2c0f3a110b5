use std::collections::BTreeMap;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::{Server, eventually};

/// The metrics port of a server.
#[derive(Debug)]
pub struct Metrics(String);

impl Metrics {
    /// Starts a server with these further arguments.
    pub fn serve(arguments: &[&str]) -> (Server, Self) {
        let mut server = Server::start(&[arguments, &["--metrics", "127.0.0.1:0"]].concat());
        let metrics = Self::of(&mut server);
        (server, metrics)
    }

    /// Of a server that has just started, with `--metrics`.
    pub fn of(server: &mut Server) -> Self {
        Self(server.next_line("metrics on http://").trim_end_matches("/metrics").to_owned())
    }

    /// Every sample, by its name and labels. A line that is none fails the test.
    pub async fn scrape(&self) -> BTreeMap<String, f64> {
        let (mut socket, mut reply) = (TcpStream::connect(&self.0).await.expect("it listens"), String::new());
        socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.expect("it reads");
        socket.read_to_string(&mut reply).await.expect("it answers");
        let (head, text) = reply.split_once("\r\n\r\n").expect("an HTTP reply");
        assert!(head.contains(" 200 ") && head.contains("application/openmetrics-text") && text.ends_with("# EOF\n"));
        let sample = |line: &str| {
            let (name, value) = line.strip_prefix("tickd_")?.rsplit_once(' ')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        lines.map(|line| sample(line).unwrap_or_else(|| panic!("{line:?} is no sample"))).collect()
    }

    /// `name` is without `tickd_`.
    pub async fn wait_for(&self, name: &str, holds: impl Fn(f64) -> bool) -> f64 {
        eventually(name, async || self.scrape().await.get(name).copied().filter(|&value| holds(value))).await
    }
}
