//! TLS, Unix sockets, and the health check over each.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use rustix::process::Signal;
use tickd_client::{Client, Error, WatchOptions};
use tickd_tests::{Credentials, Folder, Server, binary, with_token};

use crate::access::assert_fails;

fn verb(name: &str, server: &Server) -> Command {
    let mut command = binary("tickd");
    command.arg(name).env("TICKD_ADDRESS", &server.address);
    command
}

#[track_caller]
fn assert_succeeds(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

async fn assert_steps_and_streams(client: Client) {
    let world = client.world("default");
    let mut watcher = world.watch(WatchOptions::default()).await.unwrap();
    let tick = world.step(5).await.unwrap().tick;
    while watcher.next().await.unwrap().status.tick < tick {}
}

#[tokio::test]
async fn tls_serves_those_who_trust_its_certificate_and_tells_the_others_what_to_do() {
    let (credentials, strangers) = (Credentials::make(), Credentials::make());
    let server = Server::spawn(&mut credentials.serve_tls());
    let plain = server.address.strip_prefix("tls://").unwrap();
    let nameless = with_token(Credentials::TOKEN).tls_ca(credentials.certificate.clone());
    let good = nameless.clone().tls_name("localhost".into());
    assert_steps_and_streams(Client::connect_with(&server.address, &good).await.unwrap()).await;

    let open = Server::start(&["--paused"]);
    let cases = [
        (server.address.clone(), nameless, "TICKD_TLS_NAME"),
        (server.address.clone(), good.clone().tls_ca(strangers.certificate.clone()), "TICKD_TLS_CA"),
        (server.address.clone(), good.clone().tls_ca(credentials.key.clone()), "no PEM certificate"),
        (plain.to_owned(), good.clone(), "need an address of tls://"),
        (format!("tls://{}", open.address), good.clone(), "leave out tls://"),
    ];
    for (address, options, remedy) in cases {
        let error = Client::connect_with(&address, &options).await.unwrap_err();
        assert!(matches!(&error, Error::BadSetting(message) if message.contains(remedy)), "{error}");
    }
    assert_fails(verb("status", &server).args(["--address", plain]), &format!("give {}", server.address));

    let trusting = [("TICKD_TLS_CA", credentials.certificate.to_str().unwrap()), ("TICKD_TLS_NAME", "localhost")];
    assert_succeeds(verb("health", &server).envs(trusting));
    assert_fails(verb("status", &server).envs(trusting), "needs a token");
    assert_succeeds(verb("status", &server).envs(trusting).arg("--token-file").arg(&credentials.token_file));
    assert_succeeds(verb("status", &open).envs(trusting));
}

#[test]
fn a_certificate_that_cannot_serve_is_refused_at_the_start() {
    let (credentials, strangers) = (Credentials::make(), Credentials::make());
    for key in [&strangers.key, &credentials.certificate] {
        let mut command = credentials.serve();
        command.arg("--tls-cert").arg(&credentials.certificate).arg("--tls-key").arg(key);
        assert_fails(&mut command, "not a PEM certificate and its key");
    }
    let socket = format!("unix:{}", credentials.folder.path("socket").display());
    assert_fails(credentials.serve_tls().args(["--listen", &socket]), "TLS is for a TCP address");
}

#[tokio::test]
async fn a_unix_socket_is_its_owners_alone_and_takes_the_place_of_nothing_but_a_dead_one() {
    let folder = Folder::empty();
    let (path, address) = (folder.path("socket"), format!("unix:{}", folder.path("socket").display()));
    let killed = Server::start_at(&address, &["--paused"]);
    assert_eq!((&killed.address, fs::metadata(&path).unwrap().permissions().mode() & 0o777), (&address, 0o600));
    assert_fails(binary("tickd").args(["serve", "--listen", &address]), "already in use");
    assert_steps_and_streams(killed.client().await).await;
    drop(killed);

    let mut server = Server::start_at(&address, &["--paused"]);
    assert_steps_and_streams(Client::connect(&address.replace("unix:", "unix://")).await.unwrap()).await;
    assert_succeeds(&mut verb("health", &server));
    server.process.signal(Signal::TERM);
    assert!(server.process.exit().await.success() && !path.exists());
    assert_fails(&mut verb("health", &server), "cannot reach tickd");

    folder.write("socket", "notes");
    assert_fails(binary("tickd").args(["serve", "--listen", &address]), "no socket");
    assert_eq!(fs::read_to_string(path).unwrap(), "notes");
}

#[test]
fn a_frozen_server_is_not_healthy() {
    let server = Server::start(&["--paused"]);
    assert_succeeds(&mut verb("health", &server));
    server.process.signal(Signal::STOP);
    assert_fails(&mut verb("health", &server), "does not answer");
}
