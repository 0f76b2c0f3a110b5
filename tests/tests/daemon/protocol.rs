//! What a tool that knows nothing of tickd relies on.

use tickd_client::v1;
use tickd_tests::Server;
use tonic::transport::{Channel, Endpoint};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, server_reflection_request::MessageRequest};

use crate::watch::stock_client;

async fn channel(server: &Server) -> Channel {
    Endpoint::from_shared(format!("http://{}", server.address)).unwrap().connect().await.unwrap()
}

#[tokio::test]
async fn health_says_serving() {
    let server = Server::start(&["--paused"]);
    for service in ["", "tickd.v1.SimulationService"] {
        let reply =
            HealthClient::new(channel(&server).await).check(HealthCheckRequest { service: service.into() }).await;
        assert_eq!(reply.unwrap().get_ref().status(), ServingStatus::Serving);
    }
}

#[tokio::test]
async fn reflection_knows_the_service_and_the_error_details() {
    let server = Server::start(&["--paused"]);
    for symbol in ["tickd.v1.SimulationService", "tickd.v1.Command", "google.rpc.ErrorInfo"] {
        let message_request = Some(MessageRequest::FileContainingSymbol(symbol.into()));
        let requests = tokio_stream::once(ServerReflectionRequest { message_request, ..Default::default() });
        let replies = ServerReflectionClient::new(channel(&server).await).server_reflection_info(requests).await;
        let reply = replies.unwrap().into_inner().message().await.unwrap().unwrap();
        assert!(matches!(reply.message_response, Some(MessageResponse::FileDescriptorResponse(_))), "{symbol}");
    }
}

#[tokio::test]
async fn an_empty_step_request_runs_one_tick_of_the_default_world_and_answers_in_plain_messages() {
    let server = Server::start(&["--paused"]);
    let state = stock_client(&server).await.step(v1::StepRequest::default()).await.unwrap().into_inner().state.unwrap();
    let packed = server.default_world().await.state().await.unwrap();
    assert_eq!((state.tick, &state.hash), (1, &packed.hash));
    let expected: Vec<_> =
        packed.bodies.iter().zip(packed.names.iter()).map(|(row, name)| row.to_message(name, true)).collect();
    assert_eq!(state.bodies, expected);
}
