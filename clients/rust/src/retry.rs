//! Sends a call again when its connection is cut. An id makes a change act once, however often it is sent.

use std::sync::Arc;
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
#[derive(Debug, Default)]
pub(crate) struct Retries {
    cuts: usize,
    /// For a change: the durable instance that it was first sent to.
    sent_to: Option<Arc<str>>,
}

impl Retries {
    /// Before a change is first sent.
    pub fn of_change(client: &Client) -> Self {
        Self { cuts: 0, sent_to: Some(client.durable_instance().clone().unwrap_or_default()) }
    }

    /// Returns once the call is worth sending again, or gives the error that ends it.
    pub async fn after(&mut self, client: &Client, failure: &Status) -> Result<(), Error> {
        self.cuts += 1;
        if !is_cut(failure) || self.cuts > MAX_RETRIES {
            return Err(client.error(failure));
        }
        // The call itself may rightly take long, so the deadline is put on one that never does.
        let reconnect = async {
            while client.greet().await.is_err_and(|it| is_cut(&it)) {
                sleep(RETRY_INTERVAL).await;
            }
        };
        timeout(RETRY_WINDOW, reconnect).await.map_err(|_| client.error(failure))?;
        let instance = client.durable_instance().clone().unwrap_or_default();
        if !instance.is_empty() && self.sent_to.as_ref().is_some_and(|it| *it != instance) {
            let reason = "it restarted during the call, which may or may not have been carried out".to_owned();
            return Err(Error::Unreachable { address: client.address().to_owned(), reason });
        }
        Ok(())
    }
}

impl Client {
    /// Asks once who is there.
    pub(crate) async fn greet(&self) -> tonic::Result<()> {
        let info = self.stub().get_server_info(v1::GetServerInfoRequest {}).await?.into_inner();
        *self.durable_instance() = Some(info.durable_instance.into());
        Ok(())
    }

    /// Makes a call that is safe to repeat: a read, or an idempotent change.
    pub(crate) async fn retrying<Request: Clone, Reply, Call: Future<Output = tonic::Result<Response<Reply>>>>(
        &self,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
    ) -> Result<Reply, Error> {
        self.attempt(Retries::default(), request, call).await
    }

    /// Makes a call that has a request id.
    pub(crate) async fn retrying_change<
        Request: Clone,
        Reply,
        Call: Future<Output = tonic::Result<Response<Reply>>>,
    >(
        &self,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
    ) -> Result<Reply, Error> {
        self.attempt(Retries::of_change(self), request, call).await
    }

    async fn attempt<Request: Clone, Reply, Call: Future<Output = tonic::Result<Response<Reply>>>>(
        &self,
        mut retries: Retries,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
    ) -> Result<Reply, Error> {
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
