//! Ties what a client makes to the client's life.

use std::sync::Arc;

use tickd_proto::v1;
use tokio::task::JoinHandle;
use tokio::time::sleep;
use tonic::{Code, Status, Streaming};

use crate::client::Stub;
use crate::error::is_cut;
use crate::limits::LEASE_RETRY_INTERVAL;
use crate::retry::fresh_id;
use crate::{Client, Error};

pub(crate) struct Lease {
    id: String,
    holding: JoinHandle<()>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.holding.abort();
    }
}

impl Client {
    /// A client on the same connection whose new worlds, forks, batches and checkpoints are temporary.
    ///
    /// The server deletes them at [`Client::delete_temporaries`], or some seconds after this client and every handle
    /// that it gave have been dropped, or have died with their process.
    pub async fn temporary(&self) -> Result<Self, Error> {
        let request = v1::HoldLeaseRequest { lease: fresh_id()? };
        let (id, stream) = (request.lease.clone(), send!(self, hold_lease, request.clone())?);
        let holding = tokio::spawn(hold(self.stub(), request, stream));
        Ok(Self { lease: Some(Arc::new(Lease { id, holding })), ..self.clone() })
    }

    /// Deletes all that a [temporary](Client::temporary) client has made, now.
    pub async fn delete_temporaries(self) -> Result<(), Error> {
        let Some(lease) = &self.lease else { return Ok(()) };
        send!(self, end_lease, v1::EndLeaseRequest { lease: lease.id.clone() }).map(drop)
    }

    /// For a request that makes something.
    pub(crate) fn lease(&self) -> String {
        self.lease.as_ref().map(|lease| lease.id.clone()).unwrap_or_default()
    }
}

/// Opens the stream again whenever it is cut.
async fn hold(mut stub: Stub, request: v1::HoldLeaseRequest, first: Streaming<v1::HoldLeaseResponse>) {
    let mut opened = Ok(first);
    loop {
        let read = async {
            let mut stream = opened?;
            while stream.message().await?.is_some() {}
            Ok(())
        };
        if !read.await.is_err_and(|status| is_passing(&status)) {
            return;
        }
        sleep(LEASE_RETRY_INTERVAL).await;
        opened = stub.hold_lease(request.clone()).await.map(tonic::Response::into_inner);
    }
}

/// A server that is shutting down may come back, and the client goes on making things under this lease.
fn is_passing(status: &Status) -> bool {
    is_cut(status) || matches!(status.code(), Code::Unavailable | Code::ResourceExhausted)
}
