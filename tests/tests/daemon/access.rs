//! Tokens and roles.

use std::process::Command;

use prost::Message;
use prost_types::FileDescriptorProto;
use tickd_client::v1::{RunPolicy, SceneSource};
use tickd_client::{Client, ConnectOptions, FaultKind, WatchOptions, WorldOptions};
use tickd_tests::scenes::rain;
use tickd_tests::{Credentials, Server, binary, with_token};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, server_reflection_request::MessageRequest};

use crate::refusal;

const TOKEN: &str = Credentials::TOKEN;
const WATCH_TOKEN: &str = Credentials::WATCH_TOKEN;

fn bearing<T>(message: T, token: Option<&str>) -> Request<T> {
    let mut request = Request::new(message);
    if let Some(token) = token {
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    }
    request
}

async fn reflect(channel: &Channel, question: MessageRequest) -> MessageResponse {
    let request = ServerReflectionRequest { message_request: Some(question), ..Default::default() };
    let mut client = ServerReflectionClient::new(channel.clone());
    let replies = client.server_reflection_info(bearing(tokio_stream::once(request), Some(TOKEN))).await;
    replies.unwrap().into_inner().message().await.unwrap().unwrap().message_response.unwrap()
}

/// As `package.Service/Method`, by asking the server.
async fn every_rpc(channel: &Channel) -> Vec<String> {
    let MessageResponse::ListServicesResponse(list) = reflect(channel, MessageRequest::ListServices("".into())).await
    else {
        panic!("no list of services")
    };
    let mut rpcs = vec!["grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo".to_owned()];
    for name in list.service.into_iter().map(|service| service.name) {
        let MessageResponse::FileDescriptorResponse(files) =
            reflect(channel, MessageRequest::FileContainingSymbol(name.clone())).await
        else {
            panic!("no file for {name}")
        };
        let file = FileDescriptorProto::decode(&*files.file_descriptor_proto[0]).unwrap();
        let service = file.service.iter().find(|it| name == format!("{}.{}", file.package(), it.name())).unwrap();
        rpcs.extend(service.method.iter().map(|method| format!("{name}/{}", method.name())));
    }
    rpcs
}

/// Sends one empty message, which names the world `default`, and gives how the first reply went.
async fn call(channel: &Channel, rpc: &str, token: Option<&str>) -> Code {
    let mut grpc = tonic::client::Grpc::new(channel.clone());
    grpc.ready().await.unwrap();
    let (request, path) = (bearing(tokio_stream::once(()), token), format!("/{rpc}").parse().unwrap());
    let replies = grpc.streaming(request, path, tonic_prost::ProstCodec::<(), ()>::default()).await;
    async { replies?.into_inner().message().await }.await.err().map_or(Code::Ok, |status| status.code())
}

async fn all_that_is_held(client: &Client) -> String {
    let (mut worlds, batches) = (client.worlds().await.unwrap(), client.batches().await.unwrap());
    worlds.iter_mut().for_each(|world| (world.watchers, world.frames_served) = (0, 0));
    let (checkpoints, recordings) = (client.checkpoints().await.unwrap(), client.recordings().await.unwrap());
    format!("{worlds:?} {batches:?} {checkpoints:?} {recordings:?} {}", client.world("default").hash().await.unwrap())
}

#[tokio::test]
async fn every_rpc_but_health_needs_a_token_and_the_watch_token_changes_nothing() {
    // Apart from the schema's own marks, so that a change which is wrongly marked as a read is caught.
    const READS: [&str; 11] =
        ["Get", "List", "Watch", "Describe", "Read", "Download", "Subscribe", "Cast", "Overlap", "Forward", "Inverse"];
    let credentials = Credentials::make();
    let server = Server::spawn(credentials.serve().args(["--log", "trace"]));
    let client = Client::connect_with(&server.address, &with_token(TOKEN)).await.unwrap();
    let channel = Endpoint::from_shared(format!("http://{}", server.address)).unwrap().connect().await.unwrap();
    let (rpcs, before) = (every_rpc(&channel).await, all_that_is_held(&client).await);
    assert!(rpcs.len() > 50 && rpcs.contains(&"tickd.v1.SimulationService/Step".to_owned()), "{rpcs:?}");

    for rpc in &rpcs {
        let expected = if rpc.starts_with("grpc.health.v1.") { Code::Ok } else { Code::Unauthenticated };
        for token in [None, Some("the-token-that-guesses"), Some(""), Some(&TOKEN[1..]), Some(&format!("{TOKEN}s"))] {
            assert_eq!(call(&channel, rpc, token).await, expected, "{rpc} with {token:?}");
        }
        let method = rpc.strip_prefix("tickd.v1.SimulationService/");
        // ListReferences parses a scene, which is work that only a load needs.
        let is_a_read = method.is_none_or(|it| READS.iter().any(|verb| it.starts_with(verb)) && it != "ListReferences");
        let code = call(&channel, rpc, Some(WATCH_TOKEN)).await;
        assert!(code != Code::Unauthenticated && (code == Code::PermissionDenied) != is_a_read, "{rpc}: {code:?}");
    }
    assert_eq!(call(&channel, "tickd.v1.SimulationService/NotYet", None).await, Code::Unauthenticated);
    assert_eq!(all_that_is_held(&client).await, before);

    for rpc in &rpcs {
        let code = call(&channel, rpc, Some(TOKEN)).await;
        assert!(
            ![Code::Unauthenticated, Code::PermissionDenied, Code::Unimplemented].contains(&code),
            "{rpc}: {code:?}"
        );
    }
    assert!(client.world("default").status().await.is_err(), "the same calls do act, with the control token");
    let log = server.log();
    assert!(log.contains("TRACE") && !log.contains("the-token"), "a token is in the log");
}

#[tokio::test]
async fn a_client_learns_its_role_and_each_refusal_gives_the_remedy() {
    let credentials = Credentials::make();
    // Each role has that one.
    let server = Server::spawn(credentials.serve().args(["--limit", "connections=1"]));
    for (token, message) in [("", "needs a token; give it in TICKD_TOKEN"), ("guess", "the token is wrong")] {
        let fault = refusal(Client::connect_with(&server.address, &with_token(token)).await);
        assert!(fault.kind() == FaultKind::Unauthenticated && fault.to_string().contains(message), "{fault}");
    }
    let from_file = ConnectOptions::default().token_file(credentials.watch_token_file.clone());
    let watcher = Client::connect_with(&server.address, &from_file).await.unwrap();
    let controller = Client::connect_with(&server.address, &with_token(TOKEN)).await.unwrap();
    assert!(watcher.server_info().await.unwrap().watch_only && !controller.server_info().await.unwrap().watch_only);
    assert!(!format!("{controller:?} {:?}", with_token(TOKEN)).contains(TOKEN));

    let mut frames = watcher.world("default").watch(WatchOptions::default()).await.unwrap();
    controller.world("default").step(3).await.unwrap();
    while frames.next().await.unwrap().status.tick < 3 {}
    let denied = refusal(watcher.world("default").play().await).to_string();
    assert_eq!(denied, "Play: this token may only watch; connect with the control token");
}

#[tokio::test]
async fn a_watcher_that_reads_the_past_does_not_shorten_the_history() {
    let credentials = Credentials::make();
    let server = Server::spawn(&mut credentials.serve());
    let connect = async |token| Client::connect_with(&server.address, &with_token(token)).await.unwrap();
    let (controller, watcher, mut histories) = (connect(TOKEN).await, connect(WATCH_TOKEN).await, Vec::new());
    for name in ["read", "unread"] {
        let policy = RunPolicy { history_bytes: Some(1 << 20), ..Default::default() };
        let options = WorldOptions::default().policy(policy);
        let world = controller.create_world(name, SceneSource::text(rain(10)), options).await.unwrap().world;
        while world.status().await.unwrap().history.unwrap().first_tick == 0 {
            world.step(100).await.unwrap();
        }
        if name == "read" {
            watcher.world(name).at(world.status().await.unwrap().tick - 1).state().await.unwrap();
        }
        world.step(1).await.unwrap();
        histories.push(world.status().await.unwrap().history);
    }
    assert_eq!(histories[0], histories[1]);
}

#[track_caller]
pub fn assert_fails(command: &mut Command, message: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && output.stdout.is_empty() && said.contains(message), "{said}");
}

fn serve_everywhere() -> Command {
    let mut command = binary("tickd");
    command.args(["serve", "cartpole", "--paused", "--listen", "0.0.0.0:0"]);
    command
}

#[test]
fn an_open_address_needs_a_token_and_settings_that_contradict_are_refused() {
    let credentials = Credentials::make();
    let empty = credentials.folder.write("empty", " \n");
    assert_fails(&mut serve_everywhere(), "needs a token");
    assert_fails(serve_everywhere().env("TICKD_TOKEN", "").env("TICKD_ALLOW_ANONYMOUS", "0"), "needs a token");
    assert_fails(serve_everywhere().arg("--token-file").arg(empty), "is empty");
    assert_fails(serve_everywhere().env("TICKD_TOKEN_FILE", credentials.folder.path("none")), "cannot read the token");
    assert_fails(serve_everywhere().env("TICKD_TOKEN", "two words"), "one word");
    assert_fails(serve_everywhere().env("TICKD_TOKEN", TOKEN).arg("--allow-anonymous"), "contradict");
    assert_fails(serve_everywhere().env("TICKD_WATCH_TOKEN", TOKEN).arg("--allow-anonymous"), "give TICKD_TOKEN too");
    assert_fails(serve_everywhere().env("TICKD_WATCH_TOKEN", TOKEN).env("TICKD_TOKEN", TOKEN), "the same");
}

#[tokio::test]
async fn an_open_address_is_served_anonymously_on_request_or_with_a_token_that_is_printed_once() {
    let on_loopback = |server: &Server| server.address.replace("0.0.0.0", "127.0.0.1");
    let open =
        Server::spawn(serve_everywhere().args(["--allow-anonymous", "--generate-token"]).env("TICKD_STATE_DIR", ""));
    Client::connect(&on_loopback(&open)).await.unwrap().world("default").step(1).await.unwrap();
    assert!(open.log().contains("anyone who can reach"), "{}", open.log());

    let mut servers = [(); 2].map(|()| Server::spawn(serve_everywhere().env("TICKD_GENERATE_TOKEN", "1")));
    let [token, other] = servers.each_mut().map(|server| server.next_line("token: "));
    assert!(token.len() == 32 && !servers[0].log().contains(&token));
    let address = on_loopback(&servers[0]);
    assert_eq!(refusal(Client::connect_with(&address, &with_token(&other)).await).kind(), FaultKind::Unauthenticated);
    let status = || {
        let mut command = binary("tickd");
        command.args(["status", "--address", &address]);
        command
    };
    assert_fails(&mut status(), "needs a token");
    assert!(status().env("TICKD_TOKEN", token).output().unwrap().status.success());
}
