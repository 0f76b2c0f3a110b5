//! The calls on leases.

use tickd_proto::{Fault, v1};
use tokio::sync::mpsc;

use super::bind::Replies;
use super::offload;
use super::requests::check_id;
use super::service::Service;
use crate::leases::{self, Hold};

impl Service {
    /// For a request that makes something, to keep until that has its mark.
    pub fn lease(&self, id: &str) -> Result<Hold, Fault> {
        check_id("lease", id)?;
        self.leases.hold(id)
    }

    pub fn do_hold_lease(&self, id: &str) -> Result<Replies<v1::HoldLeaseResponse>, Fault> {
        let mut hold = self.lease(required(id)?)?;
        let ((out, stream), worlds) = (mpsc::channel(2), self.worlds.clone());
        tokio::spawn(async move {
            let _ = out.try_send(Ok(v1::HoldLeaseResponse { grace: leases::grace().as_secs_f64() }));
            tokio::select! {
                () = out.closed() => {}
                () = hold.ended() => {}
                fault = worlds.until_shut_down() => drop(out.try_send(Err(fault.into()))),
            }
        });
        Ok(stream.into())
    }

    pub async fn do_end_lease(self, id: String) -> Result<v1::EndLeaseResponse, Fault> {
        required(&id)?;
        offload(move || self.leases.end(&id)).await.map(|()| v1::EndLeaseResponse {})
    }
}

fn required(id: &str) -> Result<&str, Fault> {
    if id.is_empty() { Err(Fault::invalid("lease", "is required")) } else { Ok(id) }
}
