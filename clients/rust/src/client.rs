use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, path::PathBuf, time::Duration};

use tickd_proto::v1::{self, simulation_service_client::SimulationServiceClient};
use tonic::Streaming;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Channel, Endpoint};

use crate::error::required;
use crate::lease::Lease;
use crate::retry::fresh_id;
use crate::values::next_message;
use crate::{Error, World};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Pings find a server that vanished without closing the socket. The timeout outlasts a debugger's short stop.
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) type Stub = SimulationServiceClient<InterceptedService<Channel, Token>>;

/// A connection to a server. Clones share it, and it reconnects by itself.
#[derive(Clone)]
pub struct Client {
    pub(crate) stub: Stub,
    pub(crate) address: Arc<str>,
    pub(crate) package_path: Arc<[PathBuf]>,
    /// As the server last gave it.
    pub(crate) durable_instance: Arc<Mutex<Arc<str>>>,
    pub(crate) lease: Option<Arc<Lease>>,
}

/// What to change about a world as its scene is loaded.
#[derive(Clone, Debug, Default)]
pub struct WorldOptions {
    /// Overrides the scene's timing, field by field.
    pub timing: v1::Timing,
    pub policy: v1::RunPolicy,
    /// No tick runs until controllers of these names have all joined. The world must be client-driven.
    pub controllers: Vec<String>,
}

/// A world that has just been given a scene or a state.
#[derive(Debug)]
pub struct Loaded {
    pub world: World,
    pub status: v1::WorldStatus,
    pub warnings: Vec<String>,
}

/// The names of a server's worlds and batches, as they change. Dropping it ends the stream.
#[derive(Debug)]
pub struct WorldsWatcher {
    client: Client,
    stream: Streaming<v1::WatchWorldsResponse>,
}

impl WorldsWatcher {
    /// The first call returns at once, and each later one waits for a change. It is safe to cancel.
    pub async fn next(&mut self) -> Result<v1::WatchWorldsResponse, Error> {
        next_message(&mut self.stream).await.map_err(|status| self.client.error(&status))
    }
}

impl Client {
    /// Connects to `host:port`, with the token in `TICKD_TOKEN` if it is set.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::connect_with_token(address, env::var("TICKD_TOKEN").ok().as_deref()).await
    }

    /// Connects to `host:port`. The token goes with every call.
    pub async fn connect_with_token(address: &str, token: Option<&str>) -> Result<Self, Error> {
        let uri = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
        let endpoint = Endpoint::from_shared(uri)
            .ok()
            .filter(|endpoint| endpoint.uri().port().is_some())
            .ok_or_else(|| Error::BadSetting(format!("{address:?} is not an address; give HOST:PORT")))?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        let token = Token::new(token)?;
        let channel = endpoint.connect().await.map_err(|cause| Error::unreachable(address, &cause))?;
        let stub = SimulationServiceClient::with_interceptor(channel, token).max_decoding_message_size(usize::MAX);
        let client = Self {
            stub,
            address: address.into(),
            package_path: Arc::default(),
            durable_instance: Arc::default(),
            lease: None,
        };
        // Whatever is wrong with a server that does not answer, the first call will say.
        let _ = tokio::time::timeout(CONNECT_TIMEOUT, client.greet()).await;
        Ok(client)
    }

    pub(crate) fn durable_instance(&self) -> MutexGuard<'_, Arc<str>> {
        self.durable_instance.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Looks for `package://` files in these folders first, here and in every world that this client then gives.
    #[must_use]
    pub fn with_package_path(self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { package_path: folders.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn package_path(&self) -> &[PathBuf] {
        &self.package_path
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// The server's version and engine fingerprint.
    pub async fn server_info(&self) -> Result<v1::GetServerInfoResponse, Error> {
        send!(self, get_server_info, v1::GetServerInfoRequest {})
    }

    /// A handle to a world by name. Whether it exists shows at the first call.
    pub fn world(&self, name: &str) -> World {
        World::new(self.clone(), name)
    }

    /// The status of every world that is not in a batch, in order of name.
    pub async fn worlds(&self) -> Result<Vec<v1::WorldStatus>, Error> {
        Ok(self.list().await?.worlds)
    }

    /// Every world and every batch, each in order of name.
    pub async fn list(&self) -> Result<v1::ListWorldsResponse, Error> {
        send!(self, list_worlds, v1::ListWorldsRequest {})
    }

    /// Follows worlds and batches as they are made and deleted.
    pub async fn watch_worlds(&self) -> Result<WorldsWatcher, Error> {
        Ok(WorldsWatcher { client: self.clone(), stream: send!(self, watch_worlds, v1::WatchWorldsRequest {})? })
    }

    /// Makes a world, by default client-driven and as fast as possible. With an empty name the server picks one.
    ///
    /// It uploads the files that the scene names.
    pub async fn create_world(
        &self,
        name: &str,
        source: v1::SceneSource,
        options: WorldOptions,
    ) -> Result<Loaded, Error> {
        let (timing, policy, controllers) = (Some(options.timing), Some(options.policy), options.controllers);
        let (source, request_id) = (Some(self.upload(source).await?), fresh_id()?);
        let (world, lease) = (name.to_owned(), self.lease());
        let request = v1::CreateWorldRequest { world, source, timing, policy, controllers, request_id, lease };
        let reply = send_change!(self, create_world, request)?;
        self.loaded(reply.status, reply.warnings)
    }

    /// Replaces a world's scene, or makes the world if there is none. Its watchers stay attached.
    ///
    /// It uploads the files that the scene names.
    pub async fn load(&self, name: &str, source: v1::SceneSource, options: WorldOptions) -> Result<Loaded, Error> {
        let (timing, policy, controllers) = (Some(options.timing), Some(options.policy), options.controllers);
        let (source, request_id) = (Some(self.upload(source).await?), fresh_id()?);
        let request = v1::LoadSceneRequest { world: name.to_owned(), source, timing, policy, controllers, request_id };
        let reply = send_change!(self, load_scene, request)?;
        self.loaded(reply.status, reply.warnings)
    }

    pub(crate) fn loaded(&self, status: Option<v1::WorldStatus>, warnings: Vec<String>) -> Result<Loaded, Error> {
        let status = required(status, "status")?;
        Ok(Loaded { world: self.world(&status.world), status, warnings })
    }

    pub(crate) fn stub(&self) -> Stub {
        self.stub.clone()
    }

    pub(crate) fn error(&self, status: &tonic::Status) -> Error {
        Error::from_status(status, &self.address)
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Client").field(&self.address).finish()
    }
}

#[derive(Clone)]
pub(crate) struct Token(Option<AsciiMetadataValue>);

impl Token {
    fn new(token: Option<&str>) -> Result<Self, Error> {
        let header = token.filter(|token| !token.is_empty()).map(|token| format!("Bearer {token}").parse());
        header.transpose().map(Self).map_err(|_| Error::BadSetting("the token must be printable ASCII".to_owned()))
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
