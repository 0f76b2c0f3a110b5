//! What the handlers share: all that the server holds, and the way to make a request act once.

use std::sync::Arc;

use prost::Message;
use tickd_proto::v1::{self, RunPolicy};
use tickd_proto::{Fault, limits};
use tonic::Response;

use crate::names;
use super::requests::{Abandoned, Requests};
use crate::access::Role;
use crate::checkpoints::Checkpoints;
use crate::leases::Leases;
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
            durable_instance: if self.worlds.are_stored() { format!("{:016x}", *names::INSTANCE) } else { String::new() },
            watch_only: role == Some(Role::Watch),
            limits: limits::ALL.iter().map(|limit| (limit.name().to_owned(), limit.get())).collect(),
        }
    }

    pub async fn set_policy(&self, world: &str, policy: RunPolicy) -> Result<Changed, Fault> {
        self.worlds.get(world)?.call(move |runner, now| runner.set_policy(now, policy)).await
    }

    pub async fn once<T: Message + Clone + 'static>(
        &self,
        id: &str,
        abandoned: Abandoned,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Answer<T> {
        Ok(Response::new(self.requests.once(id, abandoned, work).await?))
    }

    /// A step that nobody can retry stops as soon as its client has gone.
    pub async fn step_once<T: Message + Clone + 'static>(
        &self,
        id: &str,
        has_expectation: bool,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Answer<T> {
        if id.is_empty() && !has_expectation {
            Ok(Response::new(work.await?))
        } else {
            self.once(id, Abandoned::Cancel, work).await
        }
    }
}
