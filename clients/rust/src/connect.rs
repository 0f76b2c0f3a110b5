//! From an address and its settings to a channel: TCP, TLS or a Unix socket, and the token.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt, fs};

use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::Error;

pub(crate) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Pings find a server that vanished without closing the socket. The timeout outlasts a debugger's short stop.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(20);

/// What a connection needs besides its address. What is left unset comes from the `TICKD_*` variable of that name.
#[derive(Clone, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct ConnectOptions {
    /// An empty one sends none.
    // Never a flag, since other users can read a process's arguments.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub token: Option<String>,
    /// A file that holds the token [env: TICKD_TOKEN_FILE, or the token itself in TICKD_TOKEN]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub token_file: Option<PathBuf>,
    /// For tls://, the PEM certificates to trust in place of the system's [env: TICKD_TLS_CA]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub tls_ca: Option<PathBuf>,
    /// For tls://, the name in the server's certificate, if it is not the host [env: TICKD_TLS_NAME]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub tls_name: Option<String>,
}

impl fmt::Debug for ConnectOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { token: _, token_file, tls_ca, tls_name } = self;
        let mut shown = f.debug_struct("ConnectOptions");
        shown.field("token_file", token_file).field("tls_ca", tls_ca).field("tls_name", tls_name);
        shown.finish_non_exhaustive()
    }
}

impl ConnectOptions {
    setters!(token: String, token_file: PathBuf, tls_ca: PathBuf, tls_name: String);

    pub(crate) fn credential(&self) -> Result<Token, Error> {
        let token = match (&self.token, &self.token_file) {
            (Some(_), Some(_)) => return Err(Error::BadSetting("give a token or a token file, not both".to_owned())),
            (Some(token), None) => token.clone(),
            (None, Some(file)) => read_token(file)?,
            (None, None) => match (variable("TICKD_TOKEN"), variable::<PathBuf>("TICKD_TOKEN_FILE")) {
                (None, Some(file)) => read_token(&file)?,
                (token, _) => token.unwrap_or_default(),
            },
        };
        Token::new(&token)
    }

    pub(crate) async fn channel(&self, address: &str) -> Result<Channel, Error> {
        let endpoint = self
            .endpoint(address)?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        endpoint.connect().await.map_err(|cause| with_tls_remedy(Error::unreachable(address, &cause)))
    }

    fn endpoint(&self, address: &str) -> Result<Endpoint, Error> {
        let malformed = || {
            Error::BadSetting(format!("{address:?} is not an address; give HOST:PORT, tls://HOST:PORT or unix:PATH"))
        };
        let over_tcp = |scheme: &str, host_and_port: &str| {
            let endpoint = Endpoint::from_shared(format!("{scheme}://{host_and_port}")).ok();
            endpoint.filter(|it| it.uri().port().is_some() && it.uri().path() == "/").ok_or_else(malformed)
        };
        if let Some(host_and_port) = address.strip_prefix("tls://") {
            let unusable = |cause| Error::BadSetting(format!("cannot set up TLS: {}", Error::root_cause(&cause)));
            return over_tcp("https", host_and_port)?.tls_config(self.tls()?).map_err(unusable);
        }
        if self.tls_ca.is_some() || self.tls_name.is_some() {
            return Err(Error::BadSetting(format!("TLS settings need an address of tls://HOST:PORT, not {address:?}")));
        }
        match address.strip_prefix("unix:") {
            Some("") => Err(malformed()),
            Some(_) => Endpoint::from_shared(address.to_owned()).map_err(|_| malformed()),
            None => over_tcp("http", address.strip_prefix("http://").unwrap_or(address)),
        }
    }

    fn tls(&self) -> Result<ClientTlsConfig, Error> {
        let config = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        let config = match self.tls_name.clone().or_else(|| variable("TICKD_TLS_NAME")) {
            Some(name) => config.domain_name(name),
            None => config,
        };
        let Some(file) = self.tls_ca.clone().or_else(|| variable("TICKD_TLS_CA")) else {
            return Ok(config.with_native_roots());
        };
        let pem = read_setting("the CA", &file)?;
        if !pem.contains("-----BEGIN CERTIFICATE-----") {
            return Err(Error::BadSetting(format!("{} holds no PEM certificate", file.display())));
        }
        Ok(config.ca_certificate(Certificate::from_pem(pem)))
    }
}

/// Asks the standard health service, which needs no token, whether tickd is serving.
pub async fn check_health(address: &str, options: &ConnectOptions) -> Result<(), Error> {
    let unwell = |reason: &str| Error::Unreachable { address: address.to_owned(), reason: reason.to_owned() };
    let mut health = HealthClient::new(options.channel(address).await?);
    let request = HealthCheckRequest { service: "tickd.v1.SimulationService".to_owned() };
    let reply = tokio::time::timeout(CONNECT_TIMEOUT, health.check(request)).await;
    let reply = reply.map_err(|_| unwell("it does not answer"))?;
    match reply.map_err(|status| Error::from_status(&status, address).suggesting_tls())?.get_ref().status() {
        ServingStatus::Serving => Ok(()),
        _ => Err(unwell("it is not serving")),
    }
}

/// The token in a file, without the white space around it.
pub fn read_token(file: &Path) -> Result<String, Error> {
    match read_setting("the token", file)?.trim_start_matches('\u{feff}').trim() {
        "" => Err(Error::BadSetting(format!("the token file {} is empty", file.display()))),
        token => Ok(token.to_owned()),
    }
}

fn read_setting(what: &str, file: &Path) -> Result<String, Error> {
    fs::read_to_string(file)
        .map_err(|cause| Error::BadSetting(format!("cannot read {what} {}: {cause}", file.display())))
}

/// An empty one counts as unset.
fn variable<T: From<String>>(name: &str) -> Option<T> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned().into())
}

/// Trying again cannot mend these. tonic passes on only the words of rustls's errors.
fn with_tls_remedy(error: Error) -> Error {
    let remedy = match &error {
        Error::Unreachable { reason, .. } if reason.contains("not valid for name") => {
            "connect by a name that it has, or give one in TICKD_TLS_NAME"
        }
        Error::Unreachable { reason, .. } if reason.contains("CaUsedAsEndEntity") => {
            "make the server's certificate with basicConstraints=CA:FALSE"
        }
        Error::Unreachable { reason, .. } if reason.contains("certificate") => {
            "give the certificate that signed it in TICKD_TLS_CA"
        }
        Error::Unreachable { reason, .. } if reason.contains("corrupt message") => {
            "the server does not speak TLS, so leave out tls://"
        }
        _ => return error,
    };
    Error::BadSetting(format!("{error}; {remedy}"))
}

#[derive(Clone)]
pub(crate) struct Token(Option<AsciiMetadataValue>);

impl Token {
    fn new(token: &str) -> Result<Self, Error> {
        if token.is_empty() {
            return Ok(Self(None));
        }
        let header = format!("Bearer {token}").parse::<AsciiMetadataValue>().ok().filter(|_| token.is_ascii());
        let mut header = header.ok_or_else(|| Error::BadSetting("the token must be printable ASCII".to_owned()))?;
        header.set_sensitive(true);
        Ok(Self(Some(header)))
    }
}

impl Interceptor for Token {
    fn call(&mut self, mut request: tonic::Request<()>) -> tonic::Result<tonic::Request<()>> {
        if let Some(header) = &self.0 {
            request.metadata_mut().insert("authorization", header.clone());
        }
        Ok(request)
    }
}
