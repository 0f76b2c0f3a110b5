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
        let is_open = method.needs == Needs::Nothing;
        let admitted = self.gate.admit(method, &mut request).map(|share| (share, self.inner.call(request)));
        Box::pin(async move {
            let (share, response) = match admitted {
                Ok((share, answering)) if is_open => (Some(share), answering.await?),
                Ok((share, answering)) => (Some(share), naming_the_limit(answering.await?)),
                Err(fault) => (None, Status::from(fault).into_http()),
            };
            let (head, body) = response.into_parts();
            let mut body = Counted { body, call, _share: share };
            body.note_status(&head.headers);
            Ok(Response::from_parts(head, body))
        })
    }
}

/// tonic refuses a message that is too large in words and with a code of its own.
fn naming_the_limit(response: Response<Body>) -> Response<Body> {
    let is_too_large = |it: Status| it.code() == Code::OutOfRange && Fault::from_status(&it).is_none();
    if Status::from_header_map(response.headers()).is_some_and(is_too_large) {
        return Status::from(REQUEST_BYTES.exceeded()).into_http();
    }
    response
}

/// A reply that keeps its call open until it has been sent or given up.
pub struct Counted {
    body: Body,
    call: Option<OpenCall>,
    _share: Option<Share>,
}

impl Counted {
    fn note_status(&mut self, headers: &HeaderMap) {
        if let Some((call, status)) = self.call.as_mut().zip(headers.get(Status::GRPC_STATUS)) {
            call.code = Code::from_bytes(status.as_bytes());
        }
    }
}

impl http_body::Body for Counted {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        if let Some(trailers) = frame.as_ref().and_then(|frame| frame.as_ref().ok()?.trailers_ref()) {
            self.note_status(trailers);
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
