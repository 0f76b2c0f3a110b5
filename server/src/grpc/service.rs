//! What the handlers share: all that the server holds, and the way to make a request act once.

use std::sync::Arc;

use prost::Message;
use tickd_proto::v1::{self, RunPolicy};
use tickd_proto::{Fault, limits};
use tonic::{Request, Response};

use super::requests::{Abandoned, Requests};
use crate::access::Role;
use crate::checkpoints::Checkpoints;
use crate::leases::Leases;
use crate::names;
use crate::recording::Recordings;
use crate::runner::Changed;
use crate::tally::Tally;
use crate::uploads::Uploads;
use crate::worlds::Worlds;

pub type Answer<T> = tonic::Result<Response<T>>;

#[derive(Clone)]
pub struct Service {
    pub(super) worlds: Arc<Worlds>,
    pub(super) uploads: Arc<Uploads>,
    /// The bytes of uploads that have not ended.
    pub(super) uploading: Tally,
    pub(super) checkpoints: Arc<Checkpoints>,
    pub(super) recordings: Arc<Recordings>,
    pub(super) leases: Arc<Leases>,
    requests: Requests,
}

impl Service {
    pub fn new(worlds: Arc<Worlds>, recordings: Arc<Recordings>) -> Self {
        let (uploads, uploading, requests) = Default::default();
        let checkpoints = Arc::<Checkpoints>::default();
        let leased = (worlds.clone(), checkpoints.clone());
        let leases = Arc::new(Leases::new(move |lease| {
            leased.0.delete_leased(lease);
            leased.1.delete_leased(lease);
        }));
        Self { worlds, uploads, uploading, checkpoints, recordings, leases, requests }
    }

    pub fn info(&self, role: Option<Role>) -> v1::GetServerInfoResponse {
        v1::GetServerInfoResponse {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            engine: tickd_engine::FINGERPRINT.to_owned(),
            durable_instance: if self.worlds.are_stored() {
                format!("{:016x}", *names::INSTANCE)
            } else {
                String::new()
            },
            watch_only: role == Some(Role::Watch),
            limits: limits::ALL.iter().map(|limit| (limit.name().to_owned(), limit.get())).collect(),
        }
    }

    pub async fn set_policy(&self, world: &str, policy: RunPolicy) -> Result<Changed, Fault> {
        self.worlds.get(world)?.call(move |runner, now| runner.set_policy(now, policy)).await
    }

    /// Does `work` to the end, and only once for the id that `id` picks out of the request.
    pub async fn once<R, T, W>(&self, request: Request<R>, id: fn(&R) -> &str, work: fn(Self, R) -> W) -> Answer<T>
    where
        T: Message + Clone + 'static,
        W: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        let id = id(request.get_ref()).to_owned();
        let work = work(self.clone(), request.into_inner());
        Ok(Response::new(self.requests.once(&id, Abandoned::Finish, work).await?))
    }

    /// A step that nobody can retry stops as soon as its client has gone.
    pub async fn step_once<T: Message + Clone + 'static>(
        &self,
        id: &str,
        has_expectation: bool,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Answer<T> {
        let may_retry = !id.is_empty() || has_expectation;
        Ok(Response::new(if may_retry { self.requests.once(id, Abandoned::Cancel, work).await? } else { work.await? }))
    }
}
