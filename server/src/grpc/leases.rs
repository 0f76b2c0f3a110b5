//! The calls on leases.

use tickd_proto::{Fault, v1};
use tokio::sync::mpsc;

use super::bind::Replies;
use super::offload;
use super::requests::check_id;
use super::service::Service;
use crate::leases::{self, Hold};
use crate::worlds::Worlds;

impl Service {
    /// For a request that makes something, to keep until that has its mark. An empty id is no lease.
    pub fn lease(&self, id: &str) -> Result<Option<Hold>, Fault> {
        check_id("lease", id)?;
        (!id.is_empty()).then(|| self.leases.hold(id)).transpose()
    }

    pub fn do_hold_lease(&self, id: &str) -> Result<Replies<v1::HoldLeaseResponse>, Fault> {
        let mut hold = self.lease(id)?.ok_or_else(required)?;
        let ((out, stream), mut changes) = (mpsc::channel(2), self.worlds.changes());
        tokio::spawn(async move {
            let _ = out.try_send(Ok(v1::HoldLeaseResponse { grace: leases::grace().as_secs_f64() }));
            tokio::select! {
                () = out.closed() => {}
                () = hold.ended() => {}
                _ = changes.wait_for(|is_shutting_down| *is_shutting_down) => {
                    let _ = out.try_send(Err(Worlds::shutting_down().into()));
                }
            }
        });
        Ok(stream.into())
    }

    pub async fn do_end_lease(self, id: String) -> Result<v1::EndLeaseResponse, Fault> {
        if id.is_empty() {
            return Err(required());
        }
        offload(move || self.leases.end(&id)).await.map(|()| v1::EndLeaseResponse {})
    }
}

fn required() -> Fault {
    Fault::invalid("lease", "is required")
}
