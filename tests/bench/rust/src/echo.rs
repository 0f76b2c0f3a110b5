//! The least that a lockstep loop could cost: a message on a gRPC stream, to a worker thread and back.

use std::convert::Infallible;

use anyhow::{Result, ensure};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codegen::http;
use tonic::transport::Endpoint;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status, Streaming, body::Body};
use tonic_prost::ProstCodec;
use tower::service_fn;

/// A `google.protobuf.BytesValue`.
type Message = Vec<u8>;

/// About as long as a cartpole's observation.
const MESSAGE_BYTES: usize = 56;

pub async fn serve() -> Result<()> {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    println!("listening on {}", incoming.local_addr()?);
    let service = service_fn(|request: http::Request<Body>| async {
        Ok::<_, Infallible>(tonic::server::Grpc::new(ProstCodec::default()).streaming(service_fn(echo), request).await)
    });
    Ok(Server::builder().serve_with_incoming(service, incoming).await?)
}

async fn echo(
    request: Request<Streaming<Message>>,
) -> Result<Response<ReceiverStream<tonic::Result<Message>>>, Status> {
    let ((to_worker, inbox), (out, replies)) = (std::sync::mpsc::sync_channel(1), mpsc::channel(1));
    std::thread::spawn(move || inbox.iter().try_for_each(|message| out.blocking_send(Ok(message)).ok()));
    let mut messages = request.into_inner();
    tokio::spawn(async move {
        while let Ok(Some(message)) = messages.message().await {
            let _ = to_worker.try_send(message);
        }
    });
    Ok(Response::new(ReceiverStream::new(replies)))
}

pub async fn call(address: &str) -> Result<()> {
    let mut client = tonic::client::Grpc::new(Endpoint::from_shared(format!("http://{address}"))?.connect().await?);
    client.ready().await?;
    let (out, messages) = mpsc::channel::<Message>(1);
    let (request, path) = (Request::new(ReceiverStream::new(messages)), "/bench.Echo/Echo".parse()?);
    let mut replies: Streaming<Message> = client.streaming(request, path, ProstCodec::default()).await?.into_inner();
    crate::take_turns(async |trips| {
        for _ in 0..trips {
            out.send(vec![0; MESSAGE_BYTES]).await?;
            ensure!(replies.message().await?.is_some(), "the echo has ended");
        }
        Ok(())
    })
    .await
}
