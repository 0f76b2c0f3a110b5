//! What every call passes before its request is read: the token, the role and the limits. It counts calls too.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use http::{HeaderMap, Request, Response, header::AUTHORIZATION};
use http_body::{Frame, SizeHint};
use tickd_proto::limits::REQUEST_BYTES;
use tickd_proto::{Fault, FaultKind};
use tonic::body::Body;
use tonic::codegen::{BoxFuture, Bytes};
use tonic::{Code, Status};
use tower::Service;

use super::connection::Peer;
use super::methods::{Method, Methods, Needs};
use crate::access::{Role, Tokens};
use crate::metrics::{CallMetrics, OpenCall};
use crate::tally::{Share, Tally};

pub struct Gate {
    pub tokens: Tokens,
    pub methods: Methods,
    /// By role, so that watchers cannot shut out whoever controls.
    pub connections: [Tally; 2],
    pub metrics: Option<CallMetrics>,
}

impl Gate {
    /// Gives the call's share of its connection's streams, and leaves its role in the request.
    fn admit(&self, method: &Method, request: &mut Request<Body>) -> Result<Share, Fault> {
        let peer = request.extensions().get::<Arc<Peer>>().cloned();
        let peer = peer.ok_or_else(|| Fault::new(FaultKind::Internal, "the call has no connection"))?;
        if method.needs == Needs::Nothing {
            return peer.count_call();
        }
        // Taken out, so that nothing further in can log it.
        let authorization = request.headers_mut().remove(AUTHORIZATION);
        let role = self.tokens.role(authorization.as_ref().map(|header| header.as_bytes()))?;
        peer.admit(&self.connections[role as usize])?;
        if role == Role::Watch && method.needs == Needs::Control {
            let fault = Fault::new(FaultKind::PermissionDenied, "this token may only watch").within(&method.name);
            return Err(fault.with_remedy("connect with the control token"));
        }
        request.extensions_mut().insert(role);
        peer.count_call()
    }
}

#[derive(Clone)]
pub struct Gated<S> {
    pub gate: Arc<Gate>,
    pub inner: S,
}

impl<S> Service<Request<Body>> for Gated<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send + 'static>,
{
    type Response = Response<Counted>;
    type Error = S::Error;
    type Future = BoxFuture<Self::Response, S::Error>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let method = self.gate.methods.get(request.uri().path());
        let call = self.gate.metrics.as_ref().map(|metrics| metrics.open(&method.name, method.is_unary));
        let is_ours = method.is_ours;
        let admitted = self.gate.admit(method, &mut request).map(|share| (share, self.inner.call(request)));
        Box::pin(async move {
            let (share, response) = match admitted {
                Ok((share, answering)) => (Some(share), answering.await?),
                Err(fault) => (None, Status::from(fault).into_http()),
            };
            let (mut head, body) = response.into_parts();
            let mut body = Counted { body, call, is_ours, _share: share };
            body.pass_status(&mut head.headers);
            Ok(Response::from_parts(head, body))
        })
    }
}

/// A reply that keeps its call open until it has been sent or given up.
pub struct Counted {
    body: Body,
    call: Option<OpenCall>,
    is_ours: bool,
    _share: Option<Share>,
}

impl Counted {
    /// The status is in the headers of a call that fails at once, and in the trailers of any other.
    fn pass_status(&mut self, headers: &mut HeaderMap) {
        let Some(mut code) = headers.get(Status::GRPC_STATUS).map(|it| Code::from_bytes(it.as_bytes())) else { return };
        // tonic refuses a message that is too large in words and with a code of its own.
        let is_foreign = || Status::from_header_map(headers).is_some_and(|it| Fault::from_status(&it).is_none());
        if code == Code::OutOfRange && self.is_ours && is_foreign() {
            let status = Status::from(REQUEST_BYTES.exceeded());
            code = status.add_header(headers).map_or(code, |()| status.code());
        }
        if let Some(call) = &mut self.call {
            call.code = code;
        }
    }
}

impl http_body::Body for Counted {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let mut frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if let Some(trailers) = frame.as_mut().and_then(|frame| frame.as_mut().ok()?.trailers_mut()) {
            self.pass_status(trailers);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
