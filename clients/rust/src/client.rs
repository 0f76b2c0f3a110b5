use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickd_proto::v1::{self, simulation_service_client::SimulationServiceClient};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Code, Streaming};

use crate::connect::{CONNECT_TIMEOUT, ConnectOptions, Token};
use crate::error::required;
use crate::lease::Lease;
use crate::retry::fresh_id;
use crate::values::next_message;
use crate::{Error, World};

pub(crate) type Stub = SimulationServiceClient<InterceptedService<Channel, Token>>;

/// A connection to a server. Clones share it, and it reconnects by itself.
#[derive(Clone)]
pub struct Client {
    pub(crate) stub: Stub,
    pub(crate) address: Arc<str>,
    pub(crate) package_path: Arc<[PathBuf]>,
    /// As the server last gave it. `None` until it has answered.
    pub(crate) durable_instance: Arc<Mutex<Option<Arc<str>>>>,
    pub(crate) lease: Option<Arc<Lease>>,
}

/// What to change about a world as its scene is loaded.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WorldOptions {
    /// Overrides the scene's timing, field by field.
    pub timing: v1::Timing,
    pub policy: v1::RunPolicy,
    /// No tick runs until controllers of these names have all joined. The world must be client-driven.
    pub controllers: Vec<String>,
}

impl WorldOptions {
    setters!(timing: v1::Timing, policy: v1::RunPolicy, controllers: Vec<String>);
}

/// A world that has just been given a scene or a state.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    pub world: World,
    pub status: v1::WorldStatus,
    pub warnings: Vec<String>,
}

/// The names of a server's worlds and batches, as they change. Dropping it ends the stream.
#[derive(Debug)]
pub struct WorldListWatcher {
    client: Client,
    stream: Streaming<v1::WatchWorldsResponse>,
}

impl WorldListWatcher {
    /// The first call returns at once, and each later one waits for a change. It is safe to cancel.
    pub async fn next(&mut self) -> Result<v1::WatchWorldsResponse, Error> {
        next_message(&mut self.stream).await.map_err(|status| self.client.error(&status))
    }
}

impl Client {
    /// Connects to `HOST:PORT`, `tls://HOST:PORT` or `unix:PATH`, with the settings in the `TICKD_*` variables.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::connect_with(address, &ConnectOptions::default()).await
    }

    /// Connects with a token or TLS settings of its own. A token that the server refuses is an error here.
    pub async fn connect_with(address: &str, options: &ConnectOptions) -> Result<Self, Error> {
        let (token, channel) = (options.credential()?, options.channel(address).await?);
        let stub = SimulationServiceClient::with_interceptor(channel, token).max_decoding_message_size(usize::MAX);
        let (package_path, durable_instance, lease) = Default::default();
        let client = Self { stub, address: address.into(), package_path, durable_instance, lease };
        match tokio::time::timeout(CONNECT_TIMEOUT, client.greet()).await {
            Ok(Err(status)) if status.code() == Code::Unauthenticated => Err(client.error(&status)),
            // Whatever is wrong with a server that does not answer, the first call will say.
            _ => Ok(client),
        }
    }

    pub(crate) fn durable_instance(&self) -> MutexGuard<'_, Option<Arc<str>>> {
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

    /// The server's version, engine fingerprint and limits, and whether this client may only watch.
    pub async fn server_info(&self) -> Result<v1::GetServerInfoResponse, Error> {
        send!(self, get_server_info, v1::GetServerInfoRequest {})
    }

    /// A handle to a world by name. Whether it exists shows at the first call.
    pub fn world(&self, name: &str) -> World {
        World::new(self.clone(), name)
    }

    /// The status of every world that is not in a batch, in order of name.
    pub async fn worlds(&self) -> Result<Vec<v1::WorldStatus>, Error> {
        Ok(send!(self, list_worlds, v1::ListWorldsRequest {})?.worlds)
    }

    /// The status of every batch, in order of name.
    pub async fn batches(&self) -> Result<Vec<v1::BatchStatus>, Error> {
        Ok(send!(self, list_worlds, v1::ListWorldsRequest {})?.batches)
    }

    /// Follows worlds and batches as they are made and deleted.
    pub async fn watch_worlds(&self) -> Result<WorldListWatcher, Error> {
        Ok(WorldListWatcher { client: self.clone(), stream: send!(self, watch_worlds, v1::WatchWorldsRequest {})? })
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
    /// Unless the options say otherwise it is client-driven, paced and not paused, so that a viewer shows each step at
    /// life speed, and it gets up to 256 MiB of history if it has none. It uploads the files that the scene names.
    pub async fn load(&self, name: &str, source: v1::SceneSource, mut options: WorldOptions) -> Result<Loaded, Error> {
        let policy = &mut options.policy;
        if policy.driver == i32::from(v1::Driver::Unspecified) {
            policy.set_driver(v1::Driver::Client);
        }
        if policy.run_mode == i32::from(v1::RunMode::Unspecified) {
            policy.set_run_mode(v1::RunMode::Paced);
        }
        policy.paused.get_or_insert(false);
        policy.ensure_history.get_or_insert(true);
        self.load_keeping_policy(name, source, options).await
    }

    /// As [`Self::load`], but the world goes on being run as it was, apart from what the options set.
    #[doc(hidden)]
    pub async fn load_keeping_policy(
        &self,
        name: &str,
        source: v1::SceneSource,
        options: WorldOptions,
    ) -> Result<Loaded, Error> {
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
        let error = Error::from_status(status, &self.address);
        if self.durable_instance().is_some() { error } else { error.suggesting_tls() }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Client").field(&self.address).finish()
    }
}
