//! The server's log: one line for each event, whatever the names in it hold.

use std::fmt::{self, Write};
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use clap::{Args, ValueEnum};
use tracing::field::Field;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt::format::{Writer, debug_fn};

static IS_JSON: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
pub struct LogFlags {
    /// What to log to stderr: a level, or a tracing filter
    #[arg(long, env = "TICKD_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
    /// How to write each line of the log
    #[arg(long, env = "TICKD_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl LogFlags {
    pub fn start(&self) -> anyhow::Result<()> {
        let filter = EnvFilter::try_new(&self.log).with_context(|| format!("--log {:?}", self.log))?;
        let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
        let log = log.with_target(false).log_internal_errors(false);
        match self.log_format {
            Format::Text => log.with_ansi(io::stderr().is_terminal()).fmt_fields(debug_fn(field).delimited(" ")).init(),
            Format::Json => {
                log.json().flatten_event(true).init();
                IS_JSON.store(true, Ordering::Relaxed);
            }
        }
        // The usual hook would write a panic's message as it is, over several lines.
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        Ok(())
    }
}

/// Whether stderr is a log that has no room for plain text.
pub fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed) && tracing::enabled!(tracing::Level::ERROR)
}

fn field(out: &mut Writer<'_>, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(out, "{field}=")?;
    }
    write!(Escaped(out), "{value:?}")
}

/// Spells out the characters that could end a line or steer a terminal.
struct Escaped<W>(W);

impl<W: Write> Write for Escaped<W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|it| match it {
            _ if it.is_control() || matches!(it, '\u{2028}' | '\u{2029}') => write!(self.0, "{}", it.escape_default()),
            _ => self.0.write_char(it),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_ends_a_line_or_steers_a_terminal_is_spelt_out() {
        let mut line = Escaped(String::new());
        line.write_str("é\n\r\u{1b}[0m\u{85}\u{2028}").unwrap();
        assert_eq!(line.0, r"é\n\r\u{1b}[0m\u{85}\u{2028}");
    }
}
