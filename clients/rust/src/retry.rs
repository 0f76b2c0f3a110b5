//! Sends a call again when its connection is cut. An id makes a change act once, however often it is sent.

use std::sync::atomic::{AtomicUsize, Ordering};

use tickd_proto::{FaultKind, v1};
use tokio::time::{sleep, timeout};
use tonic::{Response, Status};

use crate::client::Stub;
use crate::error::is_cut;
use crate::limits::{MAX_RETRIES, RETRY_INTERVAL, RETRY_WINDOW};
use crate::{Client, Error};

/// 128 random bits, as text.
pub(crate) fn fresh_id() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| Error::BadSetting(format!("cannot make a request id: {cause}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The attempts at one call.
#[derive(Default)]
pub(crate) struct Retries {
    cuts: usize,
}

impl Retries {
    /// Returns once the call is worth sending again, or gives the error that ends it.
    pub async fn after(&mut self, client: &Client, failure: &Status) -> Result<(), Error> {
        self.cuts += 1;
        if !is_cut(failure) || self.cuts > MAX_RETRIES {
            return Err(client.error(failure));
        }
        // The call itself may rightly take long, so the deadline is put on one that never does.
        let reconnect = async {
            while client.stub().get_server_info(v1::GetServerInfoRequest {}).await.is_err_and(|it| is_cut(&it)) {
                sleep(RETRY_INTERVAL).await;
            }
        };
        timeout(RETRY_WINDOW, reconnect).await.map_err(|_| client.error(failure))
    }
}

impl Client {
    /// Makes a call that is safe to repeat: a read, an idempotent change, or one with a request id.
    pub(crate) async fn retrying<Request: Clone, Reply, Call: Future<Output = tonic::Result<Response<Reply>>>>(
        &self,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
    ) -> Result<Reply, Error> {
        let mut retries = Retries::default();
        loop {
            match call(self.stub(), request.clone()).await {
                Ok(reply) => return Ok(reply.into_inner()),
                Err(failure) => retries.after(self, &failure).await?,
            }
        }
    }

    /// Makes a call that removes something and has no request id. `None` if an attempt whose reply was lost did it.
    pub(crate) async fn removing<Request: Clone, Reply, Call: Future<Output = tonic::Result<Response<Reply>>>>(
        &self,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
    ) -> Result<Option<Reply>, Error> {
        let attempts = AtomicUsize::new(0);
        let counted = |stub, request| {
            attempts.fetch_add(1, Ordering::Relaxed);
            call(stub, request)
        };
        match self.retrying(request, counted).await {
            Err(Error::Refused(fault)) if fault.kind() == FaultKind::NotFound && attempts.into_inner() > 1 => Ok(None),
            outcome => outcome.map(Some),
        }
    }
}
