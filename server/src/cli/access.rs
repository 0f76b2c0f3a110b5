//! The flags that say who may reach a server: tokens and TLS.

use std::env::{self, VarError};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use tickd_client::internal::read_token;
use tonic::transport::Identity;

use crate::access::Tokens;
use crate::grpc::Socket;

/// Anything shorter is within reach of guessing over a network.
const SHORT_TOKEN_CHARS: usize = 16;

#[derive(Args)]
#[command(next_help_heading = "Access")]
pub struct AccessFlags {
    /// A file that holds the token that clients must give [env: TICKD_TOKEN_FILE, or the token itself in TICKD_TOKEN]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// The same for a second token, which may only watch [env: TICKD_WATCH_TOKEN_FILE, TICKD_WATCH_TOKEN]
    #[arg(long, value_name = "FILE")]
    watch_token_file: Option<PathBuf>,
    /// Serve an address other than loopback with no token
    #[arg(long, env = "TICKD_ALLOW_ANONYMOUS", value_parser = BoolishValueParser::new())]
    allow_anonymous: bool,
    /// Given neither a token nor --allow-anonymous, make a token and print it once
    #[arg(long, env = "TICKD_GENERATE_TOKEN", value_parser = BoolishValueParser::new())]
    generate_token: bool,
    /// Serve TLS, with the certificate chain in this PEM file
    #[arg(long, env = "TICKD_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// That certificate's private key, in a PEM file
    #[arg(long, env = "TICKD_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

/// What the flags and the variables come to.
pub struct Access {
    pub token: Option<String>,
    pub is_token_generated: bool,
    watch_token: Option<String>,
    allows_anonymous: bool,
    pub tls: Option<Identity>,
}

impl AccessFlags {
    pub fn read(&self) -> anyhow::Result<Access> {
        let given = secret("TICKD_TOKEN", self.token_file.as_deref())?;
        ensure!(
            given.is_none() || !self.allow_anonymous,
            "--allow-anonymous and a token contradict each other; give one"
        );
        let is_token_generated = given.is_none() && self.generate_token && !self.allow_anonymous;
        let token = if is_token_generated { Some(random_token()?) } else { given };
        let watch_token = secret("TICKD_WATCH_TOKEN", self.watch_token_file.as_deref())?;
        if watch_token.is_some() {
            ensure!(token.is_some(), "a watch token means nothing while anyone may control; give TICKD_TOKEN too");
            ensure!(token != watch_token, "the watch token is the same as the token, and so could control");
        }
        let pem = |file: &PathBuf| fs::read(file).with_context(|| format!("cannot read {}", file.display()));
        let tls = match (&self.tls_cert, &self.tls_key) {
            (Some(certificate), Some(key)) => Some(Identity::from_pem(pem(certificate)?, pem(key)?)),
            _ => None,
        };
        Ok(Access { token, is_token_generated, watch_token, allows_anonymous: self.allow_anonymous, tls })
    }
}

impl Access {
    pub fn tokens(&self) -> Tokens {
        self.token.as_ref().map(|token| Tokens::new(token, self.watch_token.as_deref())).unwrap_or_default()
    }

    /// Refuses to serve a socket that other machines could reach by accident.
    pub fn check(&self, socket: &Socket) -> anyhow::Result<()> {
        let Some(address) = socket.tcp_address() else {
            ensure!(self.tls.is_none(), "TLS is for a TCP address; a Unix socket is open to its owner alone");
            return Ok(());
        };
        if address.ip().to_canonical().is_loopback() {
            return Ok(());
        }
        if self.token.is_none() {
            ensure!(
                self.allows_anonymous,
                "other machines can reach {address}, so it needs a token: set TICKD_TOKEN, or give --token-file, \
                 --generate-token or --allow-anonymous"
            );
            tracing::warn!("anyone who can reach {address} can control this server");
        } else if self.tls.is_none() {
            tracing::warn!("tokens reach {address} unencrypted; on a network that you do not trust, give --tls-cert");
        }
        if self.token.iter().chain(&self.watch_token).any(|token| token.len() < SHORT_TOKEN_CHARS) {
            tracing::warn!("a token of under {SHORT_TOKEN_CHARS} characters can be guessed");
        }
        Ok(())
    }
}

/// From the flag's file, or else the variable, or else the file in the variable's `_FILE` twin.
fn secret(variable: &str, file: Option<&Path>) -> anyhow::Result<Option<String>> {
    let named_file = env::var_os(format!("{variable}_FILE")).filter(|path| !path.is_empty());
    let token = match (file, env::var(variable), named_file) {
        (Some(file), ..) => read_token(file)?,
        (None, Ok(token), _) if !token.trim().is_empty() => token.trim().to_owned(),
        // Its own message would quote the token.
        (None, Err(VarError::NotUnicode(_)), _) => bail!("{variable} must be printable ASCII"),
        (None, _, Some(file)) => read_token(file.as_ref())?,
        (None, _, None) => return Ok(None),
    };
    let is_plain = token.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(is_plain, "{variable}, or its file, must hold one word of printable ASCII");
    Ok(Some(token))
}

fn random_token() -> anyhow::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).context("cannot make a token")?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
